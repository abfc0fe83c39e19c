//! Keeps landmark bounds right, and nearly as tight, while openings wait for their repair.
//!
//! An opening *violates* a landmark if it joins two gates by less than their distances differ. A way
//! either passes no such opening, or reaches a first one. So each counts as one more goal, at the
//! least cost that it can take to go on from there.

use bevy::platform::collections::HashMap;

use super::gate_graph::{GateGraph, GateId};
use crate::{
    accel::landmarks::{
        quantizer::{QuantizedEdges, Quantizer},
        table::{GoalRanges, Ticks},
    },
    graph::{node::NodeId, walker_graph::Graph},
    search::{
        best_first::{Arrival, ByCost, ClosedNode, NodeStore, Search, Visit},
        open_list::OpenList,
    },
    work::budget::WorkBudget,
};

const PAIRS_PER_STEP: usize = 24;

/// For each opening that violates a landmark, the ranges of a goal that lies there.
#[derive(Clone, Default)]
pub struct Violations(Vec<GoalRanges>);

impl Violations {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Returns by how much the opening can lower each landmark's bounds.
    pub fn add(&mut self, ranges: GoalRanges) -> Ticks {
        let savings: Ticks =
            std::array::from_fn(|at| ranges.high[at].saturating_sub(ranges.low[at]));
        self.0
            .extend((savings != Ticks::default()).then_some(ranges));
        savings
    }

    /// Widens the ranges of some goals to allow for the ways through the openings. This is
    /// Dijkstra's search among those, with lower bounds for distances.
    pub fn allow_for(&self, goals: &mut Vec<GoalRanges>, budget: &mut WorkBudget) {
        let to_goal = |it: &GoalRanges| {
            goals
                .iter()
                .map(|goal| it.widest_gap_to(goal))
                .min()
                .unwrap_or(0)
        };
        let mut open = Vec::from_iter(self.0.iter().map(|it| (to_goal(it), it)));
        budget.spend((open.len() * (goals.len() + open.len() / 2) / PAIRS_PER_STEP) as u64);
        // One range for all is quicker to read, and the openings lie all around a goal anyway.
        if goals.len() > 1 && !open.is_empty() {
            goals.push(GoalRanges::EMPTY);
        }
        let Some(all) = goals.last_mut() else { return };
        while let Some(next) = (0..open.len()).min_by_key(|&at| open[at].0) {
            let (onward, nearest) = open.swap_remove(next);
            all.include_range(nearest, onward);
            for (ticks, other) in &mut open {
                *ticks = onward
                    .saturating_add(other.widest_gap_to(nearest))
                    .min(*ticks);
            }
        }
    }
}

/// The first gates on every way from an opening, each with its ticks from there. Gates from
/// `first_new` on are passed. Diagonals run beside the opening too, so the search begins all around it.
pub fn gates_around(
    base: &Graph,
    gates: &GateGraph,
    quantizer: Quantizer,
    node: NodeId,
    first_new: GateId,
    open: &mut OpenList,
    budget: &mut WorkBudget,
) -> Vec<(GateId, u64)> {
    open.reset(1);
    let mut search = Search {
        open,
        store: &mut FewNodes::default(),
        priority: &ByCost,
    };
    let beside = base.open_neighbours(node).map(|step| node.step(step));
    // A step measures at least the potentials of its two ends.
    let beside = beside.map(|next| (next, quantizer.potential(base.cost(next)) / quantizer.tick));
    let linked = base.links().touching(node).map(|edge| (edge.there, 0));
    for (seed, ticks) in beside
        .chain(linked)
        .chain([(node, 0)])
        .filter(|it| base.is_open(it.0))
    {
        search.offer(seed, ticks, seed, Arrival::Start);
    }
    let (mut found, mut whole) = (Vec::new(), WorkBudget::steps(u64::MAX));
    _ = search.run(
        &QuantizedEdges {
            graph: base,
            quantizer,
        },
        &mut whole,
        |reached| {
            let gate = gates
                .gate_at(base, reached.node)
                .filter(|&gate| gate < first_new);
            found.extend(gate.map(|gate| (gate, reached.g)));
            if gate.is_some() && reached.node != node {
                Visit::<()>::Skip
            } else {
                Visit::Expand
            }
        },
    );
    budget.spend(whole.spent());
    found
}

/// The costs of a search that stays in a few leaves.
#[derive(Default)]
struct FewNodes(HashMap<NodeId, u64>);

impl NodeStore for FewNodes {
    fn improve(&mut self, node: NodeId, g: u64, _: NodeId, _: Arrival) -> bool {
        let known = self.0.entry(node).or_insert(u64::MAX);
        g < std::mem::replace(known, g.min(*known))
    }

    fn close(&mut self, node: NodeId, key: u64) -> Option<ClosedNode> {
        (self.0[&node] == key).then_some(ClosedNode {
            node,
            g: key,
            key,
            arrival: Arrival::Start,
        })
    }
}
