//! Landmark distances for gates alone.
//!
//! They are first measured cell by cell. A repair follows the shortcuts of the leaves instead, with
//! all landmarks at once on vectors, and so takes a small part of the time.

use super::violations::{Violations, gates_around};
use std::{
    sync::OnceLock,
    task::{Poll, ready},
};

use super::{
    gate_graph::{ChunkId, GateGraph, GateId},
    sweep_queue::SweepQueue,
};
use crate::{
    accel::landmarks::{
        quantizer::{Quantizer, TableColumn},
        selection::LandmarkSelection,
        table::{GoalRanges, MOST_LANDMARKS, Ticks, UNUSABLE, saturated},
    },
    graph::{node::NodeId, walker_graph::Graph},
    map::cost::{CLOSED, Cost},
    search::open_list::OpenList,
    work::budget::WorkBudget,
};

/// With more violations than this, allowing for them takes longer than it saves.
const MOST_VIOLATIONS: usize = 384;
const EDGES_PER_STEP: usize = 4;
const COPIED_PER_STEP: usize = 4;

/// One gate's nearness to each landmark, in one cache line.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Row(Ticks);

#[derive(Clone)]
enum GateStage {
    Selecting(LandmarkSelection, OpenList),
    /// For the last of these landmarks, with a nearness for each cell.
    Measuring(Vec<NodeId>, Vec<u16>, OpenList),
    Repairing,
    /// Measuring the decreases that came during a repair, from this one on.
    CatchingUp(usize),
    Ready,
}

#[derive(Clone)]
pub struct GateLandmarks {
    rows: Vec<Row>,
    quantizer: Quantizer,
    stage: GateStage,
    /// No gate has cost more.
    costliest: Cost,
    /// The cells whose cost decreased, until a repair begins for them.
    decreased: Vec<NodeId>,
    violations: Violations,
    /// How many repairs have begun.
    pub repairs: u32,
    open: OpenList,
    /// By how much each landmark's bounds may be too high, for those who do not read `violations`.
    slack: Ticks,
    /// For each leaf, the ranges over its gates, once they were asked for.
    ranges: Vec<OnceLock<GoalRanges>>,
    /// The leaves to relax, and the gates whose own steps and links are to be.
    leaves: SweepQueue,
    loose: Vec<GateId>,
    /// For each chunk, the turn in which it was last relaxed.
    visits: Vec<u32>,
    /// For each gate, the turn in which it last came nearer.
    changed: Vec<u32>,
    turn: u32,
}

impl GateLandmarks {
    pub fn new(base: &Graph, gates: &GateGraph, seeds: &[NodeId]) -> Self {
        let mut open = OpenList::default();
        Self {
            rows: vec![Row::default(); gates.gates.len()],
            quantizer: Quantizer::rough(base),
            stage: GateStage::Selecting(LandmarkSelection::new(base, seeds, &mut open), open),
            costliest: base
                .cost_histogram()
                .last()
                .map_or(CLOSED, |(cost, _)| cost),
            decreased: Vec::new(),
            violations: Violations::default(),
            repairs: 0,
            open: OpenList::default(),
            slack: Ticks::default(),
            ranges: vec![OnceLock::new(); gates.chunks.len()],
            leaves: SweepQueue::new(gates.chunks.len()),
            loose: Vec::new(),
            visits: vec![1; gates.chunks.len()],
            changed: vec![0; gates.gates.len()],
            turn: 1,
        }
    }

    /// Of what it keeps for each gate.
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.rows) + size_of_val(&*self.changed)
    }

    pub fn are_ready(&self) -> bool {
        matches!(self.stage, GateStage::Ready)
    }

    pub fn are_usable(&self) -> bool {
        self.are_ready() && self.violations.len() <= MOST_VIOLATIONS
    }

    /// `None` if they are still being measured.
    pub fn map_nodes(&mut self, new: impl Fn(NodeId) -> NodeId) -> Option<()> {
        self.decreased
            .iter_mut()
            .for_each(|node| *node = new(*node));
        matches!(
            self.stage,
            GateStage::Ready | GateStage::Repairing | GateStage::CatchingUp(_)
        )
        .then_some(())
    }

    /// How many decreases wait for a repair.
    pub fn backlog(&self) -> usize {
        self.decreased.len()
    }

    /// The ranges of goals that are each reached through some gates, with the cost from each.
    pub fn ranges_beyond(
        &self,
        gates: &GateGraph,
        goals: &[Vec<(GateId, u64)>],
        budget: &mut WorkBudget,
    ) -> Vec<GoalRanges> {
        let ticks = |&(gate, units): &(GateId, u64)| {
            (
                gate,
                (units + self.quantizer.potential(gates.gate(gate).cost)) / self.quantizer.tick,
            )
        };
        let mut all = Vec::from_iter(
            goals
                .iter()
                .map(|exits| self.ranges_of(exits.iter().map(ticks))),
        );
        self.violations.allow_for(&mut all, budget);
        all
    }

    fn ranges_of(&self, exits: impl IntoIterator<Item = (GateId, u64)>) -> GoalRanges {
        let mut ranges = GoalRanges::EMPTY;
        for (gate, ticks) in exits {
            ranges.include(&self.rows[gate as usize].0, saturated(ticks));
        }
        ranges
    }

    /// No way from a gate to that goal costs less.
    #[inline(always)]
    pub fn lower_bound(&self, gate: GateId, cost: Cost, goal: &GoalRanges) -> u64 {
        let ticks = goal.widest_gap(&self.rows[gate as usize].0);
        (u64::from(ticks) * self.quantizer.tick).saturating_sub(self.quantizer.potential(cost))
    }

    /// The ranges over the gates through which every way from or to these open nodes leads.
    pub fn ranges_around(
        &self,
        base: &Graph,
        gates: &GateGraph,
        nodes: impl Iterator<Item = NodeId>,
    ) -> GoalRanges {
        let mut all = GoalRanges::EMPTY;
        for node in nodes {
            let home = gates.home(base, node);
            match gates.gate_at(base, node) {
                Some(gate) => all.include(&self.rows[gate as usize].0, 0),
                None if gates.chunk(home).is_leaf() && !gates.chunk(home).rim.is_empty() => {
                    all.include_range(self.of_leaf(gates, home), 0)
                }
                None => return GoalRanges::EMPTY.widened(&[UNUSABLE; MOST_LANDMARKS]),
            }
        }
        all
    }

    /// No way between nodes with these ranges costs less.
    pub fn lower_bound_between(&self, from: &GoalRanges, to: &GoalRanges) -> u64 {
        let ticks = from.clone().widened(&self.slack).widest_gap_to(to);
        (u64::from(ticks) * self.quantizer.tick)
            .saturating_sub(self.quantizer.potential(self.costliest))
    }

    fn of_leaf(&self, gates: &GateGraph, leaf: ChunkId) -> &GoalRanges {
        let rim = gates.chunk(leaf).rim.iter().map(|&gate| (gate, 0));
        self.ranges[leaf as usize].get_or_init(|| self.ranges_of(rim))
    }

    /// Takes note that a cell opened, grew cheaper or gained a link. `None` if the table is beyond
    /// repair.
    pub fn note_decrease(&mut self, base: &Graph, gates: &GateGraph, node: NodeId) -> Option<()> {
        self.quantizer.suits(base, node).then_some(())?;
        self.costliest = self.costliest.max(base.cost(node));
        let first_new = self.rows.len() as GateId;
        self.rows.resize(gates.gates.len(), Row::default());
        self.changed.resize(gates.gates.len(), 0);
        for leaf in (first_new..gates.gates.len() as GateId).flat_map(|new| gates.leaves_of(new)) {
            self.ranges[leaf as usize].take();
        }
        self.decreased.push(node);
        // During a repair the violations are of no use, but new gates need their rows all the same.
        let is_measured = !matches!(
            self.stage,
            GateStage::Selecting(..) | GateStage::Measuring(..)
        );
        if self.are_ready() || (is_measured && first_new < self.rows.len() as GateId) {
            self.measure_decrease(
                base,
                gates,
                node,
                first_new,
                &mut WorkBudget::steps(u64::MAX),
            );
        }
        Some(())
    }

    /// Notes what a decrease violates. The gates from `first_new` on came with it, and get their rows.
    fn measure_decrease(
        &mut self,
        base: &Graph,
        gates: &GateGraph,
        node: NodeId,
        first_new: GateId,
        budget: &mut WorkBudget,
    ) {
        if self.violations.len() > MOST_VIOLATIONS {
            return;
        }
        let around = gates_around(
            base,
            gates,
            self.quantizer,
            node,
            first_new,
            &mut self.open,
            budget,
        );
        let mut ranges = self.ranges_of(around);
        for row in &mut self.rows[first_new as usize..] {
            *row = Row(ranges.high);
            ranges.include(&row.0, 0);
        }
        let savings = self.violations.add(ranges);
        self.slack = std::array::from_fn(|at| self.slack[at].saturating_add(savings[at]));
    }

    /// Takes note that a leaf has other shortcuts.
    pub fn note_leaf(&mut self, gates: &GateGraph, leaf: ChunkId) {
        self.visits[leaf as usize] = 0;
        self.leaves.push(leaf, gates.chunk(leaf).area.center());
    }

    /// Begins to take the decreases over. All leaves are current.
    pub fn begin_repair(&mut self, base: &Graph, gates: &GateGraph) {
        for node in std::mem::take(&mut self.decreased) {
            gates
                .gates_beside(base, node)
                .for_each(|gate| self.note_nearer(gates, gate));
        }
        self.ranges
            .iter_mut()
            .filter(|_| !matches!(self.stage, GateStage::Ready))
            .for_each(|it| _ = it.take());
        (self.stage, self.repairs) = (GateStage::Repairing, self.repairs.wrapping_add(1));
    }

    /// Goes on until they are ready.
    pub fn advance(
        &mut self,
        base: &Graph,
        gates: &GateGraph,
        budget: &mut WorkBudget,
    ) -> Poll<()> {
        loop {
            match &mut self.stage {
                GateStage::Selecting(selection, open) => {
                    self.quantizer = ready!(selection.advance(base, MOST_LANDMARKS, open, budget));
                    self.stage = GateStage::Measuring(
                        std::mem::take(&mut selection.chosen),
                        Vec::new(),
                        open.clone(),
                    );
                }
                GateStage::Measuring(landmarks, nearness, open)
                    if let Some(&landmark) = landmarks.last() =>
                {
                    if nearness.is_empty() {
                        nearness.resize(base.node_count(), 0);
                        open.reset(1);
                        TableColumn::new(base, nearness, 1).add_source(landmark, open);
                    }
                    ready!(TableColumn::new(base, nearness, 1).propagate(
                        self.quantizer,
                        open,
                        budget
                    ));
                    landmarks.pop();
                    for (row, gate) in self.rows.iter_mut().zip(&gates.gates) {
                        row.0[landmarks.len()] = nearness[base.index(gate.node)];
                    }
                    budget.spend((self.rows.len() / COPIED_PER_STEP) as u64);
                    nearness.clear();
                }
                GateStage::Measuring(..) => self.begin_repair(base, gates),
                GateStage::Repairing => {
                    ready!(self.relax(base, gates, budget));
                    self.stage = GateStage::CatchingUp(0);
                    (self.slack, self.violations) = Default::default();
                }
                GateStage::CatchingUp(_) if budget.is_spent() => return Poll::Pending,
                &mut GateStage::CatchingUp(done) => {
                    self.stage = GateStage::Ready;
                    if let Some(&node) = self.decreased.get(done) {
                        self.measure_decrease(base, gates, node, self.rows.len() as GateId, budget);
                        self.stage = GateStage::CatchingUp(done + 1);
                    }
                }
                GateStage::Ready => return Poll::Ready(()),
            }
        }
    }

    fn note_nearer(&mut self, gates: &GateGraph, gate: GateId) {
        self.changed[gate as usize] = self.turn;
        for leaf in gates.leaves_of(gate) {
            self.ranges[leaf as usize].take();
            self.leaves.push(leaf, gates.chunk(leaf).area.center());
        }
        self.loose.push(gate);
    }

    /// Goes on until no edge is shorter than the difference between its ends' distances.
    fn relax(&mut self, base: &Graph, gates: &GateGraph, budget: &mut WorkBudget) -> Poll<()> {
        while !budget.is_spent() {
            if let Some(gate) = self.loose.pop() {
                self.relax_loose(base, gates, gate);
                budget.spend(1);
            } else if let Some(leaf) = self.leaves.pop() {
                let edges = self.relax_leaf(gates, leaf);
                budget.spend((1 + edges / EDGES_PER_STEP) as u64);
            } else {
                return Poll::Ready(());
            }
        }
        Poll::Pending
    }

    /// Relaxes the edges of a gate that may be in no leaf.
    fn relax_loose(&mut self, base: &Graph, gates: &GateGraph, id: GateId) {
        let gate = gates.gate(id);
        if gate.loose.0 == 0 && base.links().is_empty() {
            return;
        }
        let quantizer = self.quantizer;
        quantizer.for_each_edge(base, gate.node, |next, ticks| {
            for (to, from) in gates
                .gate_at(base, next)
                .into_iter()
                .flat_map(|it| [(it, id), (id, it)])
            {
                let from = self.rows[from as usize];
                if self.rows[to as usize].approach(&from, saturated(ticks)) {
                    self.note_nearer(gates, to);
                }
            }
        });
    }

    /// Relaxes both ways each shortcut with an end that has come nearer. Returns how many there are.
    fn relax_leaf(&mut self, gates: &GateGraph, leaf: ChunkId) -> usize {
        self.turn += 1;
        let visited = std::mem::replace(&mut self.visits[leaf as usize], self.turn);
        let chunk = gates.chunk(leaf);
        let Some(clique) = &chunk.clique else {
            return 0;
        };
        let (rim, quantizer) = (&chunk.rim[..clique.gates()], self.quantizer);
        let mut rows: Vec<_> = rim.iter().map(|&gate| self.rows[gate as usize]).collect();
        let end = |&gate: &GateId| {
            (
                quantizer.potential(gates.gate(gate).cost),
                self.changed[gate as usize] >= visited,
            )
        };
        let (ends, mut relaxed): (Vec<_>, _) = (rim.iter().map(end).collect(), 0);
        for (from, &(potential, is_new)) in ends.iter().enumerate() {
            let mut here = rows[from];
            for shortcut in clique
                .shortcuts(from, true)
                .filter(|it| is_new | ends[it.to].1)
            {
                let ticks = saturated(
                    (shortcut.units + potential).saturating_sub(ends[shortcut.to].0)
                        / quantizer.tick,
                );
                here.approach(&rows[shortcut.to], ticks);
                rows[shortcut.to].approach(&here, ticks);
                relaxed += 1;
            }
            rows[from] = here;
        }
        for (&gate, row) in rim.iter().zip(&rows) {
            if self.rows[gate as usize].approach(row, 0) {
                self.note_nearer(gates, gate);
            }
        }
        relaxed + rim.len()
    }
}

impl Row {
    /// Comes as near as a neighbour this many ticks away allows. Says whether that is nearer.
    #[inline(always)]
    fn approach(&mut self, other: &Self, ticks: u16) -> bool {
        let gains: Ticks =
            std::array::from_fn(|at| other.0[at].saturating_sub(ticks).saturating_sub(self.0[at]));
        self.0 = std::array::from_fn(|at| self.0[at] + gains[at]);
        gains.iter().fold(0, |any, gain| any | gain) != 0
    }
}
