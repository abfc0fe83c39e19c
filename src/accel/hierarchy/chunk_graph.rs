//! One chunk as a small graph of its own, in which a node is an index.

use std::{ops::Range, task::Poll};

use bevy::math::IRect;

use super::{
    clique::StepRun,
    gate_graph::{ChunkId, GateGraph},
};
use crate::{
    graph::{node::NodeId, walker_graph::Graph},
    topology::{area, direction::Directions},
    work::budget::WorkBudget,
};

const EDGES_PER_STEP: usize = 3;

#[derive(Clone)]
pub struct ChunkGraph {
    /// Sorted, so that a sweep through them runs across the chunk.
    pub nodes: Vec<NodeId>,
    /// The indices of the gates on the rim, in its order.
    pub rim: Vec<usize>,
    pub edges: Vec<ChunkEdge>,
    /// For each node whose edges are read, where they begin. There is one more at the end.
    first_edges: Vec<usize>,
    runs: Vec<StepRun>,
    area: IRect,
    /// For each cell of `area`, one more than its index, or zero.
    numbers: Vec<u32>,
}

#[derive(Clone)]
pub struct ChunkEdge {
    pub from: u32,
    pub to: u32,
    runs: Range<u32>,
    pub units: f64,
}

impl ChunkGraph {
    /// A leaf is made of cells, and any other chunk of the gates of the chunks in it.
    pub fn new(gates: &GateGraph, base: &Graph, id: ChunkId) -> Self {
        let chunk = gates.chunk(id);
        let node = |&gate| gates.gate(gate).node;
        let mut nodes: Vec<_> = chunk.rim.iter().chain(&chunk.inner).map(node).collect();
        if chunk.is_leaf() && !nodes.is_empty() {
            let open = area::cells(chunk.area)
                .map(NodeId::at)
                .filter(|&it| base.is_open(it));
            nodes.extend(open.filter(|&it| gates.home(base, it) == id));
        }
        nodes.sort_unstable();
        let mut graph = Self {
            rim: Vec::new(),
            edges: Vec::new(),
            first_edges: vec![0],
            runs: Vec::new(),
            area: chunk.area,
            numbers: vec![0; area::count(chunk.area) as usize],
            nodes,
        };
        for (number, node) in (1..).zip(&graph.nodes) {
            graph.numbers[area::index(chunk.area, node.xy())] = number;
        }
        graph.rim = chunk
            .rim
            .iter()
            .filter_map(|gate| graph.index_of(node(gate)))
            .map(|it| it as usize)
            .collect();
        graph
    }

    #[inline]
    fn index_of(&self, node: NodeId) -> Option<u32> {
        let is_inside = self.area.contains(node.xy());
        is_inside.then(|| self.numbers[area::index(self.area, node.xy())].checked_sub(1))?
    }

    /// Reads the steps between the nodes, and the shortcuts across the chunks in this one.
    pub fn read_edges(
        &mut self,
        gates: &GateGraph,
        base: &Graph,
        id: ChunkId,
        budget: &mut WorkBudget,
    ) -> Poll<()> {
        let (is_leaf, mut runs) = (gates.chunk(id).is_leaf(), Vec::new());
        while let Some(&node) = self.nodes.get(self.first_edges.len() - 1) {
            if budget.is_spent() {
                return Poll::Pending;
            }
            let before = self.edges.len();
            let steps = match gates.gate_at(base, node).filter(|_| !is_leaf) {
                None => Directions::ALL,
                Some(gate) => gates.ways_from(base, gate, |port, child, clique| {
                    child.parent == id
                        && clique
                            .find_route(port.place.into(), &mut runs, |shortcut, runs| {
                                self.add_edge(
                                    gates.gate(child.rim[shortcut.to]).node,
                                    shortcut.units,
                                    runs,
                                );
                                None::<()>
                            })
                            .is_none()
                }),
            };
            for step in Directions(base.moves(node).0 & steps.0) {
                let next = node.step(step);
                self.add_edge(
                    next,
                    base.length(step) * u64::from(base.cost(next)),
                    &[StepRun::single(step)],
                );
            }
            self.first_edges.push(self.edges.len());
            budget.spend((self.edges.len() - before).div_ceil(EDGES_PER_STEP) as u64);
        }
        Poll::Ready(())
    }

    /// From the node whose edges are being read.
    #[inline]
    fn add_edge(&mut self, to: NodeId, units: u64, runs: &[StepRun]) {
        if let Some(to) = self.index_of(to) {
            let (from, first) = (self.first_edges.len() as u32 - 1, self.runs.len() as u32);
            self.runs.extend_from_slice(runs);
            self.edges.push(ChunkEdge {
                from,
                to,
                runs: first..self.runs.len() as u32,
                units: units as f64,
            });
        }
    }

    #[inline]
    pub fn edges_from(&self, node: usize) -> Range<usize> {
        self.first_edges[node]..self.first_edges[node + 1]
    }

    #[inline]
    pub fn runs(&self, edge: &ChunkEdge) -> &[StepRun] {
        &self.runs[edge.runs.start as usize..edge.runs.end as usize]
    }
}
