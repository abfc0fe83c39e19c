//! Dijkstra's search outward from some cells, which can be resumed and read at any time.

use crate::map::numbering::Numbering;
use std::task::Poll;

use bevy::math::IVec2;

use super::{
    best_first::{ByCost, ClosedNode, Visit},
    cell_path::CellPath,
    paged_store::{NodeRecord, PagedStore},
    scratch::{Scratch, ScratchPool},
    steps::{Pruning, Steps},
    trace::Trace,
};
use crate::{
    graph::{links::Flow, node::NodeId, rules::Rules, view::View, walker_graph::Graph},
    work::budget::WorkBudget,
};

pub struct Dijkstra {
    scratch: Scratch,
    flow: Flow,
    pub pruning: Pruning,
    /// The highest cost, in units, at which a cell is reached.
    limit: u64,
    numbering: Numbering,
    rules: &'static Rules,
}

impl Dijkstra {
    pub fn new(
        graph: &Graph,
        pool: &ScratchPool,
        seeds: impl IntoIterator<Item = NodeId>,
        flow: Flow,
        limit: u64,
    ) -> Self {
        let mut scratch = Scratch::new(graph, pool);
        for seed in seeds {
            scratch.search(&ByCost).start_at(seed);
        }
        Self {
            scratch,
            flow,
            pruning: Pruning::best_for(graph),
            limit,
            numbering: graph.numbering,
            rules: graph.rules,
        }
    }

    /// Shows `visitor` each cell in order of cost, until none is left within the limit.
    #[inline]
    pub fn visit(
        &mut self,
        view: View,
        budget: &mut WorkBudget,
        mut visitor: impl FnMut(&ClosedNode) -> Visit<()>,
    ) -> Poll<()> {
        let steps = Steps::new(view, self.flow, self.pruning);
        let limit = self.limit;
        let mut search = self.scratch.search(&ByCost);
        let within_limit = |reached: &ClosedNode| match reached.g {
            g if g > limit => Visit::Stop(()),
            _ => visitor(reached),
        };
        search.run(&steps, budget, within_limit).map(drop)
    }

    pub fn fill(&mut self, view: View, budget: &mut WorkBudget) -> Poll<()> {
        self.visit(view, budget, |_| Visit::Expand)
    }

    pub fn store(&self) -> &PagedStore {
        &self.scratch.store
    }

    /// The record of a node whose cost is final and within the limit.
    #[inline]
    pub fn settled(&self, node: NodeId) -> Option<&NodeRecord> {
        self.store().get(node).filter(|record| self.counts(record))
    }

    #[inline]
    fn counts(&self, record: &NodeRecord) -> bool {
        record.closed && record.g <= self.limit
    }

    /// Like [`Self::settled`], for a cell that may be out of bounds.
    #[inline]
    pub fn at(&self, cell: IVec2) -> Option<(NodeId, &NodeRecord)> {
        let node = NodeId::of(&self.numbering, cell)?;
        Some((node, self.settled(node)?))
    }

    #[inline]
    pub fn cell(&self, node: NodeId) -> IVec2 {
        self.numbering.cell(node.xy())
    }

    pub fn cells(&self) -> impl Iterator<Item = (IVec2, u64)> {
        let records = self.store().iter();
        let settled = records.filter(|(_, record)| self.counts(record));
        settled.map(|(node, record)| (self.cell(node), record.g))
    }

    pub fn trace(&self, node: NodeId) -> Trace {
        Trace::new(self.store(), node, self.numbering, self.rules, self.flow)
    }

    /// The path between a cell and its nearest seed, in the order of walking.
    pub fn path(&self, cell: IVec2) -> Option<CellPath> {
        Some(self.trace(self.at(cell)?.0).finish(self.store()))
    }
}
