//! Distances to a few far cells, which give estimates that know about walls (Goldberg and
//! Harrelson's ALT, 2005).
//!
//! The bound holds while no edge is shorter than the difference between its ends' distances. Where a
//! cell opens or grows cheaper, distances are lowered from there, one landmark at a time. Until its
//! turn comes, a landmark's estimates are lessened by the most that the change can save.

pub mod quantizer;
pub mod selection;
pub mod table;

use crate::map::numbering::Numbering;
use std::{
    collections::VecDeque,
    task::{Poll, ready},
};

use super::landmarks::{
    quantizer::TableColumn,
    selection::LandmarkSelection,
    table::{LandmarkTable, MOST_LANDMARKS, Ticks, UNUSABLE},
};
use crate::{
    graph::{node::NodeId, walker_graph::Graph},
    search::open_list::OpenList,
    topology::direction::Directions,
    work::{budget::WorkBudget, threads},
};

/// How many cost decreases one propagation repairs.
const REPAIR_BATCH: usize = 512;
/// Past this many cost decreases, building again is cheaper than repairing.
const MOST_DECREASED: usize = 1 << 14;
/// With this many decreases outstanding, repairs cannot keep up. They wait until none has come for
/// some turns, and leave the budget to the searches.
const HOPELESS_BACKLOG: usize = 32;
const QUIET_TURNS: u32 = 20;
const CLEARED_PER_STEP: usize = 64;
const CLEARING_BATCH: usize = 4096;

#[derive(Clone)]
pub struct Landmarks {
    pub table: LandmarkTable,
    stage: BuildStage,
    landmarks: Vec<Landmark>,
    /// By how much each landmark's bounds may be too high.
    pub slack: Ticks,
    /// The cells whose cost decreased, until every landmark is repaired there.
    decreased: VecDeque<NodeId>,
    /// The turns that a hopeless repair has yet to wait.
    pause: u32,
    open: OpenList,
}

#[derive(Clone)]
enum BuildStage {
    Selecting(LandmarkSelection),
    /// Zeroing the table, up to this entry. The memory is first touched here, a little at a time.
    Clearing(usize),
    /// No propagation is running. This column is checked next.
    Ready(usize),
    Propagating {
        column: usize,
        repairs: usize,
    },
}

#[derive(Clone)]
struct Landmark {
    node: NodeId,
    measured: bool,
    /// How many entries of `decreased` this landmark's distances take into account.
    repaired: usize,
}

impl Landmarks {
    /// An empty table, which [`Self::upkeep`] fills.
    pub fn new(graph: &Graph, seeds: &[NodeId], count: usize) -> Self {
        let mut open = OpenList::default();
        Self {
            table: LandmarkTable::new(graph, count),
            stage: BuildStage::Selecting(LandmarkSelection::new(graph, seeds, &mut open)),
            landmarks: Vec::new(),
            slack: [UNUSABLE; MOST_LANDMARKS],
            decreased: VecDeque::new(),
            pause: 0,
            open,
        }
    }

    /// The memory for this many landmarks, and for the selection that chooses them.
    fn bytes_for(graph: &Graph, count: usize) -> usize {
        LandmarkTable::bytes_for(graph, count + 1)
    }

    pub fn landmarks_within(graph: &Graph, bytes: usize) -> usize {
        let fits = |&count: &usize| Self::bytes_for(graph, count) <= bytes;
        (1..=MOST_LANDMARKS).rfind(fits).unwrap_or(0)
    }

    #[inline]
    pub fn are_usable(&self) -> bool {
        self.slack != [UNUSABLE; MOST_LANDMARKS]
    }

    fn are_measured(&self) -> bool {
        !self.landmarks.is_empty() && self.landmarks.iter().all(|it| it.measured)
    }

    pub fn bytes(&self) -> usize {
        self.table.bytes()
    }

    /// Follows the graph to other nodes. `None` if there is nothing to keep yet.
    pub fn renumber(&mut self, old: &Numbering, graph: &Graph) -> Option<()> {
        matches!(
            self.stage,
            BuildStage::Ready(_) | BuildStage::Propagating { .. }
        )
        .then_some(())?;
        let new = |node: NodeId| node.renumbered(old, &graph.numbering);
        let landmarks = self.landmarks.iter_mut().map(|it| &mut it.node);
        landmarks
            .chain(&mut self.decreased)
            .for_each(|node| *node = new(*node));
        self.open.map_nodes(new);
        self.table = self.table.renumbered(old, graph);
        Some(())
    }

    /// Gives a cell that has opened its first distances.
    pub fn extend_to(&mut self, graph: &Graph, node: NodeId) {
        if !self.landmarks.is_empty() {
            self.table.extend_to(graph, node);
        }
    }

    /// Takes note that a cell opened, grew cheaper or gained a link. `None` if the table is beyond
    /// repair.
    pub fn note_decrease(&mut self, graph: &Graph, node: NodeId) -> Option<()> {
        if self.landmarks.is_empty() {
            return Some(());
        }
        if !self.table.quantizer.suits(graph, node) || self.decreased.len() == MOST_DECREASED {
            return None;
        }
        let savings = self.table.savings(graph, affected_by(graph, node));
        if !matches!(self.stage, BuildStage::Ready(_)) || savings != Ticks::default() {
            self.decreased.push_back(node);
            if self.decreased.len() > HOPELESS_BACKLOG && self.are_measured() {
                self.pause = QUIET_TURNS;
            }
            self.slack = std::array::from_fn(|at| self.slack[at].saturating_add(savings[at]));
        }
        Some(())
    }

    fn is_due(&self, column: usize) -> bool {
        let landmark = &self.landmarks[column];
        !landmark.measured || landmark.repaired < self.decreased.len()
    }

    pub fn upkeep(&mut self, graph: &Graph, budget: &mut WorkBudget) -> Poll<()> {
        if let Some(pause) = self.pause.checked_sub(1) {
            self.pause = pause;
            return Poll::Ready(());
        }
        loop {
            ready!(self.lay_out(graph, budget));
            match self.stage {
                BuildStage::Ready(turn) => {
                    let count = self.landmarks.len();
                    let mut columns = (turn..turn + count).map(|column| column % count);
                    match columns.find(|&column| self.is_due(column)) {
                        None => return Poll::Ready(()),
                        Some(_) if budget.is_spent() => return Poll::Pending,
                        Some(column) => self.begin_propagation(graph, column),
                    }
                }
                BuildStage::Propagating { column, repairs } => {
                    let quantizer = self.table.quantizer;
                    let mut distances = self.table.column(graph, column);
                    ready!(distances.propagate(quantizer, &mut self.open, budget));
                    self.end_propagation(graph, column, repairs);
                }
                _ => return Poll::Ready(()),
            }
        }
    }

    /// Chooses the landmarks and clears the table.
    fn lay_out(&mut self, graph: &Graph, budget: &mut WorkBudget) -> Poll<()> {
        if let BuildStage::Selecting(selection) = &mut self.stage {
            let columns = self.table.columns();
            self.table.quantizer =
                ready!(selection.advance(graph, columns, &mut self.open, budget));
            let unmeasured = |&node| Landmark {
                node,
                measured: false,
                repaired: 0,
            };
            self.landmarks = selection.chosen.iter().map(unmeasured).collect();
            self.stage = BuildStage::Clearing(0);
        }
        while let BuildStage::Clearing(done) = self.stage {
            if budget.is_spent() {
                return Poll::Pending;
            }
            let mut batches = self.table.entries_mut()[done..].chunks_mut(CLEARING_BATCH);
            self.stage = batches.next().map_or(BuildStage::Ready(0), |batch| {
                batch.fill(0);
                budget.spend(batch.len().div_ceil(CLEARED_PER_STEP) as u64);
                BuildStage::Clearing(done + batch.len())
            });
        }
        Poll::Ready(())
    }

    fn begin_propagation(&mut self, graph: &Graph, column: usize) {
        let landmark = &self.landmarks[column];
        let mut distances = self.table.column(graph, column);
        let mut repairs = self.decreased.len() - landmark.repaired;
        self.open.reset(1);
        if landmark.measured {
            repairs = repairs.min(REPAIR_BATCH);
            let decreased = self.decreased.range(landmark.repaired..).take(repairs);
            for node in decreased.flat_map(|&node| affected_by(graph, node)) {
                distances.revisit(node, &mut self.open);
            }
        } else {
            distances.add_source(landmark.node, &mut self.open);
        }
        self.slack[column] = UNUSABLE;
        self.stage = BuildStage::Propagating { column, repairs };
    }

    fn end_propagation(&mut self, graph: &Graph, column: usize, repairs: usize) {
        let landmark = &mut self.landmarks[column];
        landmark.measured = true;
        landmark.repaired += repairs;
        let pending = self.decreased.range(landmark.repaired..);
        if pending.len() <= REPAIR_BATCH {
            let savings = pending.map(|&node| self.table.savings(graph, affected_by(graph, node)));
            self.slack[column] = savings.map(|it| it[column]).fold(0, u16::saturating_add);
        }
        let repaired = self.landmarks.iter().map(|landmark| landmark.repaired);
        let done_by_all = repaired.min().unwrap_or(0);
        self.decreased.drain(..done_by_all);
        for landmark in &mut self.landmarks {
            landmark.repaired -= done_by_all;
        }
        self.stage = BuildStage::Ready(column + 1);
    }

    /// Does all outstanding work now, measuring new landmarks on all threads.
    pub fn finish(&mut self, graph: &Graph) {
        self.pause = 0;
        WorkBudget::finish(|budget| self.lay_out(graph, budget));
        if matches!(self.stage, BuildStage::Ready(_)) {
            let columns = 0..self.landmarks.len();
            let unmeasured: Vec<_> = columns.filter(|&at| !self.landmarks[at].measured).collect();
            self.measure(graph, &unmeasured);
        }
        WorkBudget::finish(|budget| self.upkeep(graph, budget));
    }

    fn measure(&mut self, graph: &Graph, columns: &[usize]) {
        let (quantizer, stride) = (self.table.quantizer, self.table.columns());
        let landmarks = &self.landmarks;
        let table = std::sync::Mutex::new(self.table.entries_mut());
        threads::for_each_on_all_cores(columns.iter(), |&column| {
            let (mut nearness, mut open) = (vec![0; graph.node_count()], OpenList::default());
            let mut distances = TableColumn::new(graph, &mut nearness, 1);
            distances.add_source(landmarks[column].node, &mut open);
            WorkBudget::finish(|budget| distances.propagate(quantizer, &mut open, budget));
            let mut table = table.lock().expect("no holder panics");
            for (entry, near) in table[column..].iter_mut().step_by(stride).zip(nearness) {
                *entry = near;
            }
        });
        for &column in columns {
            let repairs = self.decreased.len() - self.landmarks[column].repaired;
            self.end_propagation(graph, column, repairs);
        }
    }
}

/// The open cells with an edge that may have changed with `node`: diagonals pass beside it too.
fn affected_by(graph: &Graph, node: NodeId) -> impl Iterator<Item = NodeId> {
    let beside = Directions::ALL.map(move |direction| node.step(direction));
    let linked = graph.links().touching(node).map(|edge| edge.there);
    let all = beside.chain(linked).chain([node]);
    all.filter(|&at| graph.is_open(at))
}
