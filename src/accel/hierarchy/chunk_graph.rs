//! One chunk as a small graph of its own, in which a node is an index.

use std::ops::Range;

use super::{
    clique::StepRun,
    gate_graph::{GateGraph, Ways},
    partition::{ChunkId, Level},
};
use crate::{
    graph::{node::NodeId, walker_graph::Graph},
    topology::{area, direction::Directions},
};

#[derive(Clone, Default)]
pub struct ChunkGraph {
    /// Sorted, so that a sweep through them runs across the chunk.
    pub nodes: Vec<NodeId>,
    /// The indices of the chunk's gates, in order.
    pub gates: Vec<usize>,
    /// Sorted by the node that they lead to.
    pub edges: Vec<ChunkEdge>,
    /// For each node, where the edges to it begin. There is one more at the end.
    first_edges: Vec<usize>,
    runs: Vec<StepRun>,
}

#[derive(Clone)]
pub struct ChunkEdge {
    pub from: u16,
    to: u16,
    runs: Range<u32>,
    pub units: f64,
}

impl ChunkGraph {
    /// A leaf is made of cells, and an upper chunk of the gates and shortcuts of its leaves.
    pub fn new(gates: &GateGraph, base: &Graph, chunk: ChunkId) -> Self {
        let partition = &*gates.partition;
        let level = partition
            .parent(chunk)
            .map_or(Level::Upper, |_| Level::Leaf);
        let is_inside = |node| partition.chunk(base, node, level) == Some(chunk);
        let (bounds, mut graph) = (partition.area(chunk), Self::default());
        let mut indices = vec![None; area::count(bounds) as usize];
        for (node, index) in area::cells(bounds)
            .map(|it| NodeId::new(it.x, it.y))
            .zip(&mut indices)
        {
            let gate_level = partition.gate_level(base, node);
            if !base.is_open(node) || (level == Level::Upper && gate_level.is_none()) {
                continue;
            }
            let is_gate = gate_level >= Some(level)
                && base.moves(node).any(|step| is_inside(node.step(step)));
            if is_gate || is_inside(node) {
                *index = Some(graph.nodes.len() as u16);
                graph.gates.extend(is_gate.then_some(graph.nodes.len()));
                graph.nodes.push(node);
            }
        }
        let index_of = |node: NodeId| {
            bounds
                .contains(node.xy())
                .then(|| indices[area::index(bounds, node.xy())])?
        };
        for (from, &node) in (0..).zip(&graph.nodes) {
            let mut add = |to, units: u64, runs: &[StepRun]| {
                if let Some(to) = index_of(to) {
                    let first = graph.runs.len() as u32;
                    graph.runs.extend(runs);
                    graph.edges.push(ChunkEdge {
                        from,
                        to,
                        runs: first..graph.runs.len() as u32,
                        units: units as f64,
                    });
                }
            };
            let ways = Ways::new(gates, base, node, |leaf| {
                partition.parent(leaf) == Some(chunk)
            });
            for (to, units, runs) in ways.crossings().flat_map(|(_, gate)| gate.ways()) {
                add(to, units, runs);
            }
            for step in Directions(base.moves(node).0 & ways.steps.0) {
                let next = node.step(step);
                add(
                    next,
                    base.length(step) * u64::from(base.cost(next)),
                    &[StepRun::single(step)],
                );
            }
        }
        graph
            .edges
            .sort_unstable_by_key(|edge| (edge.to, edge.from));
        let first_edge = |node| {
            graph
                .edges
                .partition_point(|edge| usize::from(edge.to) < node)
        };
        graph.first_edges = (0..=graph.nodes.len()).map(first_edge).collect();
        graph
    }

    #[inline]
    pub fn edges_to(&self, node: usize) -> &[ChunkEdge] {
        &self.edges[self.first_edges[node]..self.first_edges[node + 1]]
    }

    pub fn runs(&self, edge: &ChunkEdge) -> &[StepRun] {
        &self.runs[edge.runs.start as usize..edge.runs.end as usize]
    }
}
