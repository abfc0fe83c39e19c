//! A* over the hierarchy's gates, whose result is checked against the grid as it is.
//!
//! Shortcuts are those of the base graph, which never costs more than the grid. So a path that can be
//! walked at the cost found is a cheapest one. Where it cannot, the chunks there are searched cell by
//! cell in the next try.

use std::{
    cell::RefCell,
    sync::Arc,
    task::{Poll, ready},
};

use bevy::platform::collections::HashMap;

use super::{astar::AStar, heuristic::GoalHeuristic, path_query::PathQuery, target::Target};
use crate::{
    accel::{
        hierarchy::{
            clique::Gate,
            gate_graph::{GateGraph, Ways},
            partition::ChunkId,
        },
        tables::Tables,
    },
    graph::{links::Flow, node::NodeId, view::View, walker_graph::Graph},
    search::{
        best_first::{Arrival, ClosedNode, NodeStore, PriorityFn, Search, Successors},
        cell_path::{CellPath, Leg},
        steps::offer_links,
    },
    topology::direction::{Direction, Directions},
    work::budget::WorkBudget,
};

/// Goals this many cells away or less are found sooner without the hierarchy.
const NEAR: u32 = 40;
/// Each goal opens the chunks that it is in, so with more than this few are left to cross.
const MOST_GOALS: usize = 1024;
const MOST_TRIES: u32 = 6;
const SHORTCUTS_PER_STEP: usize = 8;
const CHECKED_PER_STEP: usize = 4;

pub struct GateSearch {
    start: NodeId,
    gates: Arc<GateGraph>,
    /// The edition of the tables that `gates` belongs to.
    edition: u32,
    /// For each chunk, whether this query must not take its shortcuts.
    opened: Vec<bool>,
    offers: Offers,

    tries: u32,
}

/// For each gate of the chunks crossed so far, the lowest cost offered from that chunk. Most offers
/// fail, and do so much faster here than in the search's own store.
#[derive(Default)]
struct Offers {
    /// For each chunk, where its gates begin in `costs`.
    firsts: HashMap<ChunkId, usize>,
    costs: Vec<u64>,
    /// Room for the offers that lower a cost, each with its cost and its key.
    lowered: Vec<(NodeId, u64, u64)>,
}

impl Offers {
    /// The shortcuts from a gate that are better than the offers so far.
    #[inline(always)]
    fn lower(&mut self, chunk: ChunkId, gate: Gate, g: u64) -> &mut [(NodeId, u64, u64)] {
        let nodes = gate.all();
        let first = *self.firsts.entry(chunk).or_insert_with(|| {
            self.costs
                .extend(std::iter::repeat_n(u64::MAX, nodes.len()));
            self.lowered
                .resize(self.lowered.len().max(nodes.len()), Default::default());
            self.costs.len() - nodes.len()
        });
        let (costs, mut count) = (&mut self.costs[first..][..nodes.len()], 0);
        // Without a branch, which would often be mispredicted.
        for (to, units) in gate.shortcuts() {
            self.lowered[count] = (nodes[to], g + units, 0);
            count += usize::from(g + units < costs[to]);
            costs[to] = costs[to].min(g + units);
        }
        &mut self.lowered[..count]
    }
}

impl GateSearch {
    /// `None` unless the hierarchy serves the query, and is likely to be faster.
    #[inline]
    pub fn new(query: PathQuery, start: NodeId, target: &Target) -> Option<Box<Self>> {
        let tables = query.layer.tables.as_ref()?;
        let gates = tables.gates_for(query.view())?;
        let goals = match target {
            Target::Cell(goal) => std::slice::from_ref(goal),
            Target::Cells(goals) => goals.nodes(),
            Target::InSight(sight) => &sight.candidates,
        };
        let is_far = |goal: &NodeId| goal.xy().chebyshev_distance(start.xy()) > NEAR;
        let is_plain = query.options.has_own_estimate() && query.options.max_steps.is_none();
        if !(is_plain && (1..=MOST_GOALS).contains(&goals.len()) && goals.iter().all(is_far)) {
            return None;
        }
        let mut opened = vec![false; gates.chunks()];
        for chunk in goals
            .iter()
            .flat_map(|&goal| gates.chunks_of(&tables.base, goal))
        {
            opened[chunk] = true;
        }
        Some(Box::new(Self {
            start,
            gates: gates.clone(),
            edition: query.layer.edition,
            opened,
            offers: Offers::default(),
            tries: 0,
        }))
    }

    /// Gives `None` if a plain search has to decide.
    pub fn advance(
        &mut self,
        query: PathQuery,
        astar: &mut AStar,
        budget: &mut WorkBudget,
    ) -> Poll<Option<CellPath>> {
        let (view, tables) = (query.view(), query.layer.tables.as_ref());
        let tables =
            tables.filter(|it| query.layer.edition == self.edition && it.gates_for(view).is_some());
        while let Some(tables) = tables.filter(|_| self.tries < MOST_TRIES) {
            let estimate = GoalHeuristic::new(view, Some(tables), &astar.target, query.options);
            let successors = GateSteps {
                gates: &self.gates,
                opened: &self.opened,
                offers: RefCell::new(&mut self.offers),
                base: &tables.base,
                view,
            };
            let Some(end) = ready!(astar.run(query, &successors, &estimate, budget)) else {
                break;
            };
            if let Some(path) = self.unpack(view, tables, astar, end, budget) {
                return Poll::Ready(Some(path));
            }
            self.tries += 1;
            self.offers = Offers::default();
            astar.restart(view.graph, self.start);
        }
        Poll::Ready(None)
    }

    /// The path to `end`, if it costs what its shortcuts do. If not, opens the chunks at fault.
    fn unpack(
        &mut self,
        view: View,
        tables: &Tables,
        astar: &AStar,
        end: NodeId,
        budget: &mut WorkBudget,
    ) -> Option<CellPath> {
        let (graph, base, store) = (view.graph, &tables.base, &astar.scratch.store);
        let (mut hops, mut node) = (Vec::new(), end);
        while node != self.start {
            let record = store.get(node)?;
            hops.push((record.parent, node, record.arrival));
            node = record.parent;
        }
        let mut check = PathCheck {
            view,
            base,
            path: CellPath::at(graph.cell(self.start), 4 * hops.len()),
            at: self.start,
            faults: Vec::new(),
            moves: 0,
        };
        for (from, to, arrival) in hops.into_iter().rev() {
            match arrival {
                Arrival::Step(direction) => check.walk(direction, 1),
                Arrival::Link => check.cross(to)?,
                _ => {
                    let ways = Ways::new(&self.gates, base, from, |chunk| !self.opened[chunk]);
                    let all = ways
                        .crossings()
                        .filter_map(|(_, gate)| gate.ways().find(|it| it.0 == to));
                    let (.., runs) = all.min_by_key(|&(_, units, _)| units)?;
                    runs.iter()
                        .for_each(|run| check.walk(run.direction(), run.steps()));
                }
            }
        }
        budget.spend((check.moves / CHECKED_PER_STEP) as u64);
        for chunk in check
            .faults
            .iter()
            .flat_map(|&node| self.gates.chunks_around(base, node))
        {
            self.opened[chunk] = true;
        }
        check.faults.is_empty().then_some(check.path)
    }
}

/// Adds up a path at the query's own costs.
struct PathCheck<'a> {
    view: View<'a>,
    base: &'a Graph,
    path: CellPath,
    at: NodeId,
    /// The ends of the steps that are closed, or cost more than in the base graph.
    faults: Vec<NodeId>,
    moves: usize,
}

impl PathCheck<'_> {
    #[inline]
    fn walk(&mut self, direction: Direction, steps: i32) {
        for _ in 0..steps {
            let next = self.at.step(direction);
            let cost = self.view.cost(next);
            if !self.view.moves(self.at).has(direction) || cost > self.base.cost(next) {
                self.faults.push(next);
            }
            self.path.units += self.base.length(direction) * u64::from(cost);
            self.at = next;
        }
        self.moves += steps as usize;
        self.path.push(self.base.cell(self.at), Leg::Walk);
    }

    fn cross(&mut self, to: NodeId) -> Option<()> {
        self.path.units += self.view.graph.links().cost(self.at, to)?;
        self.path.push(self.base.cell(to), Leg::Link);
        self.at = to;
        Some(())
    }
}

struct GateSteps<'a> {
    gates: &'a GateGraph,
    opened: &'a [bool],
    offers: RefCell<&'a mut Offers>,
    base: &'a Graph,
    view: View<'a>,
}

impl Successors for GateSteps<'_> {
    #[inline]
    fn expand<L: NodeStore, R: PriorityFn>(
        &self,
        from: ClosedNode,
        search: &mut Search<L, R>,
    ) -> u64 {
        let (view, node) = (self.view, from.node);
        let ways = Ways::new(self.gates, self.base, node, |chunk| !self.opened[chunk]);
        let mut offered = 0;
        let mut offers = self.offers.borrow_mut();
        for (chunk, gate) in ways.crossings() {
            offered += gate.shortcuts().len();
            search.offer_all(offers.lower(chunk, gate, from.g), node, Arrival::Shortcut);
        }
        for direction in Directions(view.moves(node).0 & ways.steps.0) {
            let next = node.step(direction);
            let g = from.g + view.graph.length(direction) * u64::from(view.cost(next));
            search.offer(next, g, node, Arrival::Step(direction));
        }
        offer_links(view, Flow::Forward, from, search);
        (offered / SHORTCUTS_PER_STEP) as u64
    }
}
