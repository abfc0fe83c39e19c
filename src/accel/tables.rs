//! The speed-up tables of one kind of walker, and the graph that they describe.
//!
//! That *base* graph has each cell at the lowest cost that it has had since the tables were begun.
//! Its distances are lower bounds, so a cell that closes, or opens again, needs no repair.

use std::{
    sync::Arc,
    task::{Poll, ready},
};

use super::{
    hierarchy::{GateTables, gate_graph::GateGraph, partition::Level},
    landmarks::{Landmarks, table::MOST_LANDMARKS},
};
use crate::{
    graph::{links::Flow, node::NodeId, regions::Regions, view::View, walker_graph::Graph},
    map::cost::{CLOSED, Cost},
    work::budget::WorkBudget,
};

/// Below this many open cells, searches are too short for landmarks to pay, ...
const FEWEST_CELLS_FOR_LANDMARKS: u64 = 256;
/// ... and below this many for a hierarchy.
const FEWEST_CELLS_FOR_GATES: u64 = 4096;
/// Jumps beat the hierarchy unless more than one open cell in this many is uneven.
const UNEVEN_DIVISOR: u64 = 10;
/// The most that tables take for each cell, and the least that a hierarchy is begun with.
const MOST_BYTES_PER_CELL: usize = 100;
const FEWEST_BYTES_PER_CELL_FOR_GATES: usize = 60;
/// A hierarchy leaves room for at least this many landmarks.
const LANDMARKS_WITH_GATES: usize = MOST_LANDMARKS / 2;

/// What is worth building for a graph, and fits.
#[derive(Clone, Copy)]
pub struct TablePlan {
    /// The memory for landmarks and hierarchy together.
    bytes: usize,
    landmarks: usize,
    gate_bytes: Option<usize>,
}

impl TablePlan {
    pub fn within(graph: &Graph, bytes: usize) -> Option<Self> {
        let (cells, open) = (graph.node_count(), graph.open_cells());
        let has_gates = open >= FEWEST_CELLS_FOR_GATES
            && graph.uneven_cells() * UNEVEN_DIVISOR > open
            && bytes / cells >= FEWEST_BYTES_PER_CELL_FOR_GATES;
        let bytes = bytes.min(cells.saturating_mul(MOST_BYTES_PER_CELL));
        let bytes = bytes.checked_sub(graph.bytes())?;
        let most = if has_gates {
            LANDMARKS_WITH_GATES
        } else {
            MOST_LANDMARKS
        };
        let landmarks = Landmarks::landmarks_within(graph, bytes).min(most);
        let gate_bytes = has_gates.then(|| bytes - Landmarks::bytes_for(graph, landmarks));
        (open >= FEWEST_CELLS_FOR_LANDMARKS && landmarks > 0).then_some(Self {
            bytes,
            landmarks,
            gate_bytes,
        })
    }

    /// About how many steps the landmarks take to build.
    pub fn price(self, graph: &Graph) -> u64 {
        graph.open_cells() * self.landmarks as u64
    }
}

#[derive(Clone)]
pub struct Tables {
    pub base: Graph,
    pub landmarks: Landmarks,
    gates: Option<GateTables>,
    /// The memory that is yet to be shared out between landmarks and hierarchy.
    unshared_bytes: Option<usize>,
}

impl Tables {
    /// Empty tables, which [`Self::upkeep`] fills.
    pub fn new(graph: &Graph, regions: &Regions, plan: TablePlan) -> Self {
        Self {
            base: graph.clone(),
            unshared_bytes: Some(plan.bytes),
            landmarks: Landmarks::new(graph, regions, plan.landmarks),
            gates: plan.gate_bytes.map(|bytes| GateTables::new(graph, bytes)),
        }
    }

    pub fn bytes(&self) -> usize {
        self.base.bytes()
            + self.landmarks.bytes()
            + self.gates.as_ref().map_or(0, GateTables::bytes)
    }

    pub fn has_gates(&self) -> bool {
        self.gates.is_some()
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

    /// The hierarchy, if the query's estimates hold for all of its shortcuts.
    #[inline]
    pub fn gates_for(&self, view: View) -> Option<&Arc<GateGraph>> {
        let gates = self.gates.as_ref()?.usable()?;
        (self.covers(view) && self.base.cheapest() == view.cheapest()).then_some(gates)
    }

    /// Takes over a cell and its links from the graph, where they are cheaper there. `None` if the
    /// tables are beyond repair.
    pub fn follow(&mut self, graph: &Graph, node: NodeId) -> Option<()> {
        if !self.allows(node, graph.cost(node)) {
            let was_closed = !self.base.is_open(node);
            self.base.set_cost(node, graph.cost(node));
            if was_closed {
                self.landmarks.extend_to(&self.base, node);
            }
            self.note_decrease(node)?;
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

    fn note_decrease(&mut self, node: NodeId) -> Option<()> {
        if let Some(gates) = &mut self.gates {
            gates.note_decrease(&self.base, node);
        }
        self.landmarks.note_decrease(&self.base, node)
    }

    /// Gives the landmarks what the hierarchy is not expected to need. Upper chunks take about as
    /// much as leaves, and a hierarchy without half of them is no faster than more landmarks.
    fn share_memory(&mut self, budget: &mut WorkBudget) -> Poll<()> {
        if let (Some(gates), Some(bytes)) = (&mut self.gates, self.unshared_bytes) {
            let leaves = ready!(gates.estimate_leaf_bytes(&self.base, budget));
            let expected = gates.bytes() + 2 * leaves + leaves / 4;
            self.gates
                .take_if(|gates| leaves + leaves / 2 >= gates.most_bytes);
            let spare = bytes.saturating_sub(self.gates.as_ref().map_or(0, |_| expected));
            let count = Landmarks::landmarks_within(&self.base, spare).max(LANDMARKS_WITH_GATES);
            self.landmarks.resize(&self.base, count);
            if let Some(gates) = &mut self.gates {
                gates.most_bytes = bytes - Landmarks::bytes_for(&self.base, count);
            }
        }
        self.unshared_bytes = None;
        Poll::Ready(())
    }

    /// Builds and repairs, first what gains the most for its cost.
    pub fn upkeep(&mut self, budget: &mut WorkBudget) -> Poll<()> {
        ready!(self.share_memory(budget));
        let gates = self.gates.as_mut();
        if let Some(gates) = gates.filter(|_| self.landmarks.are_measured()) {
            ready!(gates.upkeep(&self.base, Level::Leaf, budget));
        }
        ready!(self.landmarks.upkeep(&self.base, budget));
        let gates = self.gates.as_mut();
        gates.map_or(Poll::Ready(()), |gates| {
            gates.upkeep(&self.base, Level::Upper, budget)
        })
    }

    /// Does all outstanding work now, on all cores.
    pub fn finish(&mut self) {
        WorkBudget::finish(|budget| self.share_memory(budget));
        self.landmarks.finish(&self.base);
        if let Some(gates) = &mut self.gates {
            gates.finish(&self.base);
        }
    }
}
