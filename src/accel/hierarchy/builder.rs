//! Makes a chunk's clique, from several of its gates at once.
//!
//! Bellman and Ford's sweeps take the same steps for every source, so they run on vectors and beat a
//! Dijkstra's search from each gate. Costs are `f64` because every processor has a vector `min` for
//! that. They are whole numbers far below 2^52, and so exact.

use std::task::Poll;

use super::{
    chunk_graph::{ChunkEdge, ChunkGraph},
    clique::Clique,
    gate_graph::GateGraph,
    partition::ChunkId,
};
use crate::{graph::walker_graph::Graph, work::budget::WorkBudget};

const SOURCES: usize = 16;
/// This is added to a way's cost while it has passed no other gate. Of two ways that cost the same,
/// the one past a gate then wins, and needs no shortcut.
const DIRECT: f64 = 0.5;
const UNREACHED: f64 = (1u64 << 52) as f64;
const EDGES_PER_STEP: usize = 8;

/// The cost from each source.
type Costs = [f64; SOURCES];

#[derive(Clone)]
pub struct CliqueBuilder {
    pub chunk: ChunkId,
    graph: ChunkGraph,
    clique: Clique,
    batch: Option<SourceBatch>,
}

#[derive(Clone)]
struct SourceBatch {
    /// For each node, the costs with which a way goes on from it.
    onward: Vec<Costs>,
    is_gate: Vec<bool>,
    /// For each node, the turn in which its costs last fell, and the turn in which it was last looked at.
    lowered: Vec<u32>,
    visited: Vec<u32>,
    turn: u32,
    sweeps: u32,
}

impl CliqueBuilder {
    pub fn new(gates: &GateGraph, base: &Graph, chunk: ChunkId, budget: &mut WorkBudget) -> Self {
        let graph = ChunkGraph::new(gates, base, chunk);
        budget.spend(graph.edges.len() as u64);
        let clique = Clique::new(graph.gates.iter().map(|&it| graph.nodes[it]).collect());
        Self {
            chunk,
            graph,
            clique,
            batch: None,
        }
    }

    pub fn advance(&mut self, budget: &mut WorkBudget) -> Poll<Clique> {
        while let Some(first) = self.clique.next_gate() {
            if budget.is_spent() {
                return Poll::Pending;
            }
            let sources = &self.graph.gates[first..self.graph.gates.len().min(first + SOURCES)];
            let batch = self
                .batch
                .get_or_insert_with(|| SourceBatch::new(&self.graph, sources));
            if !batch.sweep(&self.graph, budget) {
                batch.add_shortcuts(&self.graph, sources, &mut self.clique, budget);
                self.batch = None;
            }
        }
        // A clone has no spare capacity.
        Poll::Ready(self.clique.clone())
    }
}

impl SourceBatch {
    fn new(graph: &ChunkGraph, sources: &[usize]) -> Self {
        let nodes = graph.nodes.len();
        let mut batch = Self {
            onward: vec![[UNREACHED; SOURCES]; nodes],
            is_gate: vec![false; nodes],
            lowered: vec![0; nodes],
            visited: vec![0; nodes],
            turn: 1,
            sweeps: 0,
        };
        graph
            .gates
            .iter()
            .for_each(|&gate| batch.is_gate[gate] = true);
        for (lane, &source) in sources.iter().enumerate() {
            (batch.onward[source][lane], batch.lowered[source]) = (DIRECT, batch.turn);
        }
        batch
    }

    /// The lowest costs by these edges.
    #[inline(always)]
    fn reach<'a>(&self, edges: impl Iterator<Item = &'a ChunkEdge>) -> Costs {
        let mut costs = [UNREACHED; SOURCES];
        for edge in edges {
            let from = &self.onward[usize::from(edge.from)];
            costs = std::array::from_fn(|lane| lower(costs[lane], from[lane] + edge.units));
        }
        costs
    }

    /// Goes through the nodes once, forwards and backwards in turn. Says whether a cost fell.
    fn sweep(&mut self, graph: &ChunkGraph, budget: &mut WorkBudget) -> bool {
        let (nodes, mut has_changed) = (graph.nodes.len(), false);
        self.sweeps += 1;
        for place in 0..nodes {
            let node = if self.sweeps % 2 == 1 {
                place
            } else {
                nodes - 1 - place
            };
            self.turn += 1;
            let visited = std::mem::replace(&mut self.visited[node], self.turn);
            let edges = graph.edges_to(node).iter();
            let mut news = edges
                .filter(|edge| self.lowered[usize::from(edge.from)] > visited)
                .peekable();
            if news.peek().is_none() {
                continue;
            }
            let (mut costs, known) = (self.reach(news), &mut self.onward[node]);
            if self.is_gate[node] {
                costs = costs.map(|cost| cost as i64 as f64);
            }
            if (0..SOURCES).fold(false, |falls, lane| falls | (costs[lane] < known[lane])) {
                *known = std::array::from_fn(|lane| lower(known[lane], costs[lane]));
                (self.lowered[node], has_changed) = (self.turn, true);
            }
        }
        budget.spend((graph.edges.len() / EDGES_PER_STEP + 1) as u64);
        has_changed
    }

    fn add_shortcuts(
        &self,
        graph: &ChunkGraph,
        sources: &[usize],
        clique: &mut Clique,
        budget: &mut WorkBudget,
    ) {
        let reached = |&gate: &usize| self.reach(graph.edges_to(gate).iter());
        let (at_gates, mut way): (Vec<_>, _) =
            (graph.gates.iter().map(reached).collect(), Vec::new());
        for (lane, &source) in sources.iter().enumerate() {
            for (index, (&gate, costs)) in graph.gates.iter().zip(&at_gates).enumerate() {
                let (mut node, mut cost, units) = (gate, costs[lane], costs[lane] as u64);
                if gate == source || cost == units as f64 {
                    continue;
                }
                while node != source {
                    let onward = |edge: &ChunkEdge| self.onward[usize::from(edge.from)][lane];
                    let mut edges = graph.edges_to(node).iter();
                    let edge = edges
                        .find(|edge| onward(edge) + edge.units == cost)
                        .expect("a way has this cost");
                    (node, cost) = (edge.from.into(), onward(edge));
                    way.push(edge);
                }
                budget.spend(way.len() as u64 / 2);
                clique.add_shortcut(
                    index,
                    units,
                    way.drain(..)
                        .rev()
                        .flat_map(|edge| graph.runs(edge))
                        .copied(),
                );
            }
            clique.end_gate();
        }
    }
}

/// Unlike `f64::min`, this needs no test for NaN.
#[inline(always)]
fn lower(a: f64, b: f64) -> f64 {
    if b < a { b } else { a }
}
