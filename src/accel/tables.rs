//! The speed-up tables of one kind of walker, and the graph that they describe.
//!
//! That *base* graph has each cell at the lowest cost that it has had since the tables were begun.
//! Its distances are lower bounds, so a cell that closes, or opens again, needs no repair.

use crate::map::addresses::Addresses;
use crate::{
    map::numbering::Numbering,
    topology::{direction::Directions, shape::CellShape},
};
use std::task::{Poll, ready};

use super::{
    hierarchy::{Hierarchy, partition::Partition},
    landmarks::{
        Landmarks,
        table::{GoalRanges, MOST_LANDMARKS},
    },
};
use crate::{
    graph::{links::Flow, node::NodeId, view::View, walker_graph::Graph},
    map::cost::{CLOSED, Cost},
    work::budget::WorkBudget,
};

/// Below this many open cells, searches are too short for landmarks to pay, ...
const FEWEST_CELLS_FOR_LANDMARKS: u64 = 256;
/// ... and below this many for a hierarchy.
const FEWEST_CELLS_FOR_GATES: u64 = 16_384;
/// Jumps that are longer than this on average beat the hierarchy.
const SHORT_JUMP: u64 = 6;
/// Where costs differ, estimates are poorer and a search by jumps is wider.
const SHORT_JUMP_ACROSS_COSTS: u64 = 12;
/// The most that tables take for each cell.
const MOST_BYTES_PER_CELL: usize = 100;
/// About what the leaves of a hierarchy take on open ground, for each cell and for each open one.
const LEAF_BYTES: (usize, usize) = (5, 50);

/// What is worth building for a graph, and fits.
#[derive(Clone, Copy)]
pub enum TablePlan {
    /// This many, with a distance for every cell.
    Landmarks(usize),
    /// In at most this many bytes.
    Hierarchy(usize),
}

impl TablePlan {
    pub fn within(graph: &Graph, bytes: usize, may_be_hierarchy: bool) -> Option<Self> {
        let (cells, open) = (graph.node_count(), graph.open_cells());
        let bytes = room_beside(graph, bytes)?;
        let short_jump = if graph.has_one_cost() {
            SHORT_JUMP
        } else {
            SHORT_JUMP_ACROSS_COSTS
        };
        let has_room = bytes >= LEAF_BYTES.0 * cells + LEAF_BYTES.1 * open as usize;
        if may_be_hierarchy
            && has_room
            && open >= FEWEST_CELLS_FOR_GATES
            && (graph.shape() == CellShape::Hex || graph.mean_jump() <= short_jump)
        {
            return Some(Self::Hierarchy(bytes));
        }
        let count = Landmarks::landmarks_within(graph, bytes);
        (open >= FEWEST_CELLS_FOR_LANDMARKS && count > 0).then_some(Self::Landmarks(count))
    }

    /// About how many steps it takes to build.
    pub fn price(self, graph: &Graph) -> u64 {
        graph.open_cells()
            * match self {
                Self::Landmarks(count) => count,
                Self::Hierarchy(_) => MOST_LANDMARKS,
            } as u64
    }
}

/// The part of `bytes` that tables may take besides their copy of the graph.
fn room_beside(graph: &Graph, bytes: usize) -> Option<usize> {
    bytes
        .min(graph.node_count().saturating_mul(MOST_BYTES_PER_CELL))
        .checked_sub(graph.bytes())
}

#[derive(Clone)]
pub struct Tables {
    pub base: Graph,
    kind: TableKind,
}

#[derive(Clone)]
enum TableKind {
    Landmarks(Box<Landmarks>),
    /// The first stage of a hierarchy, with the seeds of its landmarks and the memory that it may take.
    Partition(Box<Partition>, Vec<NodeId>, usize),
    Hierarchy(Box<Hierarchy>),
}

impl Tables {
    /// Empty tables, which [`Self::upkeep`] fills.
    pub fn new(base: Graph, seeds: Vec<NodeId>, plan: TablePlan) -> Self {
        let graph = &base;
        let kind = match plan {
            TablePlan::Landmarks(count) => {
                TableKind::Landmarks(Landmarks::new(graph, &seeds, count).into())
            }
            TablePlan::Hierarchy(bytes) => {
                TableKind::Partition(Partition::new(graph).into(), seeds, bytes)
            }
        };
        Self { base, kind }
    }

    pub fn bytes(&self) -> usize {
        self.base.bytes()
            + match &self.kind {
                TableKind::Landmarks(landmarks) => landmarks.bytes(),
                TableKind::Partition(..) => 0,
                TableKind::Hierarchy(hierarchy) => hierarchy.bytes(),
            }
    }

    /// Those for every cell, if estimates can use them.
    #[inline]
    pub fn landmarks(&self) -> Option<&Landmarks> {
        match &self.kind {
            TableKind::Landmarks(landmarks) if landmarks.are_usable() => Some(landmarks),
            _ => None,
        }
    }

    #[inline]
    pub fn hierarchy(&self) -> Option<&Hierarchy> {
        match &self.kind {
            TableKind::Hierarchy(hierarchy) => Some(hierarchy),
            _ => None,
        }
    }

    /// What landmarks of either kind know of these open nodes, for [`Self::lower_bound`].
    pub fn ranges(&self, nodes: impl Iterator<Item = NodeId>) -> Option<GoalRanges> {
        if let Some(Landmarks { table, slack, .. }) = self.landmarks() {
            return Some(table.bounds(&self.base, nodes, slack));
        }
        let hierarchy = self.hierarchy()?;
        Some(
            hierarchy
                .usable_landmarks()?
                .ranges_around(&self.base, &hierarchy.gates, nodes),
        )
    }

    /// No way from an open node to those with these ranges costs less.
    #[inline]
    pub fn lower_bound(&self, from: NodeId, to: &GoalRanges) -> u64 {
        let by_gates = || {
            let from = self.ranges([from].into_iter())?;
            Some(
                self.hierarchy()?
                    .usable_landmarks()?
                    .lower_bound_between(&from, to),
            )
        };
        match self.landmarks() {
            Some(landmarks) => landmarks.table.lower_bound(&self.base, from, to),
            None => by_gates().unwrap_or(0),
        }
    }

    /// Whether the base graph has every way that the query has.
    #[inline]
    pub fn covers(&self, view: View) -> bool {
        view.reopened()
            .iter()
            .all(|&(node, cost)| self.allows(node, cost))
    }

    fn allows(&self, node: NodeId, cost: Cost) -> bool {
        let known = self.base.cost(node);
        cost == CLOSED || (known != CLOSED && known <= cost)
    }

    /// Whether it has every way that a search from the query's start can use. Tables know no way
    /// through cells that were never open, but a single one of those is the start.
    #[inline]
    pub fn serves(&self, view: View) -> bool {
        view.reopened().len() <= 1 || self.covers(view)
    }

    /// Takes over a cell, its edges and its links from the graph, where they are cheaper there. `None` if the
    /// tables are beyond repair.
    pub fn follow(&mut self, graph: &Graph, node: NodeId) -> Option<()> {
        if !self.allows(node, graph.cost(node)) {
            let was_closed = !self.base.is_open(node);
            self.base.set_cost(node, graph.cost(node));
            if was_closed && let TableKind::Landmarks(landmarks) = &mut self.kind {
                landmarks.extend_to(&self.base, node);
            }
            self.note_decrease(node)?;
        }
        let sides = self.base.barriers().sides(node) & graph.barriers().sides(node);
        if self.base.set_sides(node, sides) {
            // A diagonal can pass the sides of a closed cell.
            let beside = if self.base.is_open(node) {
                Directions::NONE
            } else {
                self.base.open_neighbours(node)
            };
            beside
                .map(|step| node.step(step))
                .chain([node])
                .try_for_each(|it| self.note_decrease(it))?;
        }
        for edge in graph.links().at(node, Flow::Forward) {
            if self
                .base
                .links()
                .cost(node, edge.there)
                .is_none_or(|known| known > edge.units)
            {
                self.base
                    .set_link(graph.cell(node), graph.cell(edge.there), Some(edge.units));
                self.note_decrease(node)?;
                self.note_decrease(edge.there)?;
            }
        }
        Some(())
    }

    /// Follows the graph to other nodes. `None` if there is nothing to keep yet.
    pub fn renumber(&mut self, numbering: Numbering) -> Option<()> {
        let old = self.base.numbering;
        self.base = self.base.renumbered(numbering);
        match &mut self.kind {
            TableKind::Landmarks(landmarks) => landmarks.renumber(&old, &self.base),
            TableKind::Partition(..) => None,
            TableKind::Hierarchy(hierarchy) => hierarchy.renumber(&old, &numbering),
        }
    }

    /// Takes in more cells, for which there is room, and the memory that comes with them.
    pub fn grow(&mut self, addresses: Addresses, bytes: usize) {
        self.base.numbering.addresses = addresses;
        if let TableKind::Hierarchy(hierarchy) = &mut self.kind {
            hierarchy.most_bytes = room_beside(&self.base, bytes).unwrap_or(0);
        }
    }

    fn note_decrease(&mut self, node: NodeId) -> Option<()> {
        match &mut self.kind {
            TableKind::Landmarks(landmarks) => landmarks.note_decrease(&self.base, node),
            TableKind::Partition(..) => Some(()),
            TableKind::Hierarchy(hierarchy) => hierarchy.note_decrease(&self.base, node),
        }
    }

    fn finish_partition(&mut self, budget: &mut WorkBudget) -> Poll<()> {
        if let TableKind::Partition(partition, seeds, bytes) = &mut self.kind {
            let chunks = ready!(partition.advance(&self.base, budget));
            self.kind = TableKind::Hierarchy(
                Hierarchy::new(&self.base, chunks, std::mem::take(seeds), *bytes).into(),
            );
        }
        Poll::Ready(())
    }

    /// Builds and repairs. `searched` is the steps of search since the last turn.
    pub fn upkeep(&mut self, searched: u64, budget: &mut WorkBudget) -> Poll<()> {
        ready!(self.finish_partition(budget));
        match &mut self.kind {
            TableKind::Landmarks(landmarks) => landmarks.upkeep(&self.base, budget),
            TableKind::Partition(..) => Poll::Pending,
            TableKind::Hierarchy(hierarchy) => hierarchy.upkeep(&self.base, searched, budget),
        }
    }

    /// A copy that is to be repaired on another thread.
    pub fn copy_for_repair(&self) -> Self {
        let mut copy = self.clone();
        if let TableKind::Hierarchy(hierarchy) = &mut copy.kind {
            hierarchy.hasten_repair();
        }
        copy
    }

    /// For a copy whose original goes on to build them.
    pub fn leave_upper_levels(&mut self) {
        if let TableKind::Hierarchy(hierarchy) = &mut self.kind {
            hierarchy.end_first_build(0);
        }
    }

    /// Does all outstanding work now, on all cores.
    pub fn finish(&mut self) {
        WorkBudget::finish(|budget| self.finish_partition(budget));
        match &mut self.kind {
            TableKind::Landmarks(landmarks) => landmarks.finish(&self.base),
            TableKind::Partition(..) => {}
            TableKind::Hierarchy(hierarchy) => hierarchy.finish(&self.base),
        }
    }
}
