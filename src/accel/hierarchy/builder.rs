//! Makes a chunk's clique, from several of its gates at once.
//!
//! Bellman and Ford's sweeps take the same steps for every source, so they run on vectors and beat a
//! Dijkstra's search from each gate. Costs are `f64` because every processor has a vector `min` for
//! that. They are whole numbers below 2^52, and so exact.

use std::task::{Poll, ready};

use super::{
    chunk_graph::ChunkGraph,
    clique::{Clique, CliqueDraft, Shortcut, StepRun, is_one_step},
    gate_graph::{ChunkId, GateGraph},
};
use crate::{graph::walker_graph::Graph, work::budget::WorkBudget};

const SOURCES: usize = 16;
/// This is added to a way's cost while it has passed no other gate. Of two ways that cost the same,
/// the one past a gate then wins, and needs no shortcut.
const DIRECT: f64 = 0.5;
const UNREACHED: f64 = (1u64 << 51) as f64;
const EDGES_PER_STEP: usize = 4;

/// The cost from each source.
type Costs = [f64; SOURCES];

#[derive(Clone)]
pub struct CliqueBuilder {
    pub chunk: ChunkId,
    graph: ChunkGraph,
    is_gate: Vec<bool>,
    draft: CliqueDraft,
    batch: Option<SourceBatch>,
}

#[derive(Clone)]
struct SourceBatch {
    /// The place on the rim of the first source.
    first: usize,
    costs: Vec<Costs>,
    /// For each node and source, the edge by which the node is reached.
    parents: Vec<[u32; SOURCES]>,
    /// The nodes whose costs have fallen since their edges were relaxed, and how many they are.
    is_lowered: Vec<bool>,
    lowered: usize,
    /// How many nodes the sweeps have come to. They run forwards and backwards in turn.
    turn: usize,
    /// For each node so far, a bit for each source whose ways lead on from it.
    leads_on: Vec<u16>,
}

impl CliqueBuilder {
    pub fn new(gates: &GateGraph, base: &Graph, chunk: ChunkId) -> Self {
        let graph = ChunkGraph::new(gates, base, chunk);
        let mut is_gate = vec![false; graph.nodes.len()];
        graph.rim.iter().for_each(|&gate| is_gate[gate] = true);
        Self {
            chunk,
            graph,
            is_gate,
            draft: CliqueDraft::default(),
            batch: None,
        }
    }

    pub fn advance(
        &mut self,
        gates: &GateGraph,
        base: &Graph,
        budget: &mut WorkBudget,
    ) -> Poll<Clique> {
        ready!(self.graph.read_edges(gates, base, self.chunk, budget));
        let (graph, is_gate) = (&self.graph, &self.is_gate[..]);
        while self.draft.gates() < graph.rim.len() {
            let place = self.draft.gates();
            let batch = self
                .batch
                .get_or_insert_with(|| SourceBatch::new(graph, place));
            ready!(batch.sweep(graph, is_gate, budget));
            ready!(batch.mark_ways(graph, is_gate, budget));
            if budget.is_spent() {
                return Poll::Pending;
            }
            batch.add_shortcuts(graph, &mut self.draft, budget);
            self.batch
                .take_if(|batch| place + 1 == batch.first + SOURCES);
        }
        let divisor = base.cost_divisor();
        Poll::Ready(std::mem::take(&mut self.draft).finish(divisor))
    }
}

impl SourceBatch {
    fn new(graph: &ChunkGraph, first: usize) -> Self {
        let (nodes, sources) = (graph.nodes.len(), graph.rim[first..].iter().take(SOURCES));
        let mut batch = Self {
            first,
            costs: vec![[UNREACHED; SOURCES]; nodes],
            parents: vec![[0; SOURCES]; nodes],
            is_lowered: vec![false; nodes],
            lowered: sources.len(),
            turn: 0,
            leads_on: Vec::new(),
        };
        for (lane, &source) in sources.enumerate() {
            (batch.costs[source][lane], batch.is_lowered[source]) = (DIRECT, true);
        }
        batch
    }

    /// The costs with which ways go on from a node.
    #[inline(always)]
    fn onward(&self, node: usize, is_gate: bool) -> Costs {
        let past_gate = |cost: f64| {
            if cost == DIRECT {
                cost
            } else {
                cost as i64 as f64
            }
        };
        if is_gate {
            self.costs[node].map(past_gate)
        } else {
            self.costs[node]
        }
    }

    /// Relaxes edges until no cost falls.
    fn sweep(&mut self, graph: &ChunkGraph, is_gate: &[bool], budget: &mut WorkBudget) -> Poll<()> {
        let nodes = graph.nodes.len();
        while self.lowered > 0 {
            if budget.is_spent() {
                return Poll::Pending;
            }
            self.turn = if self.turn + 1 == 2 * nodes {
                0
            } else {
                self.turn + 1
            };
            let node = self.turn.min(2 * nodes - 1 - self.turn);
            if !std::mem::take(&mut self.is_lowered[node]) {
                continue;
            }
            self.lowered -= 1;
            let (onward, edges) = (
                self.onward(node, is_gate[node]),
                &graph.edges[graph.edges_from(node)],
            );
            for edge in edges {
                let (to, known) = (edge.to as usize, &mut self.costs[edge.to as usize]);
                let costs = onward.map(|cost| cost + edge.units);
                let falls = (0..SOURCES).fold(false, |any, lane| any | (costs[lane] < known[lane]));
                *known = std::array::from_fn(|lane| lower(known[lane], costs[lane]));
                self.lowered += usize::from(falls & !self.is_lowered[to]);
                self.is_lowered[to] |= falls;
            }
            budget.spend(edges.len().div_ceil(EDGES_PER_STEP) as u64);
        }
        Poll::Ready(())
    }

    /// Finds the edges that lie on cheapest ways, which give the parents and `leads_on`.
    fn mark_ways(
        &mut self,
        graph: &ChunkGraph,
        is_gate: &[bool],
        budget: &mut WorkBudget,
    ) -> Poll<()> {
        while let node = self.leads_on.len()
            && node < graph.nodes.len()
        {
            if budget.is_spent() {
                return Poll::Pending;
            }
            let (onward, mut leads_on) = (self.onward(node, is_gate[node]), 0);
            for index in graph.edges_from(node) {
                let edge = &graph.edges[index];
                let (known, parents) = (
                    &self.costs[edge.to as usize],
                    &mut self.parents[edge.to as usize],
                );
                let is_tight: [bool; SOURCES] =
                    std::array::from_fn(|lane| onward[lane] + edge.units == known[lane]);
                *parents = std::array::from_fn(|lane| {
                    if is_tight[lane] {
                        index as u32
                    } else {
                        parents[lane]
                    }
                });
                if is_gate[node] && !(is_gate[edge.to as usize] && is_one_step(graph.runs(edge))) {
                    leads_on |=
                        (0..SOURCES).fold(0, |bits, lane| bits | u16::from(is_tight[lane]) << lane);
                }
            }
            self.leads_on.push(leads_on);
            budget.spend(graph.edges_from(node).len().div_ceil(EDGES_PER_STEP) as u64);
        }
        Poll::Ready(())
    }

    /// Adds those of the next source.
    fn add_shortcuts(&self, graph: &ChunkGraph, draft: &mut CliqueDraft, budget: &mut WorkBudget) {
        let (lane, source) = (draft.gates() - self.first, graph.rim[draft.gates()]);
        let (mut runs, mut found) = (
            Vec::<StepRun>::with_capacity(graph.nodes.len()),
            Vec::with_capacity(graph.rim.len()),
        );
        for (to, &gate) in graph.rim.iter().enumerate() {
            let (cost, first) = (self.costs[gate][lane], runs.len());
            if gate == source || cost == cost as i64 as f64 {
                continue;
            }
            let mut node = gate;
            while node != source {
                let edge = &graph.edges[self.parents[node][lane] as usize];
                for &run in graph.runs(edge).iter().rev() {
                    match runs[first..].last_mut() {
                        Some(last) if let Some(joined) = last.joined(run) => *last = joined,
                        _ => runs.push(run),
                    }
                }
                node = edge.from as usize;
            }
            runs[first..].reverse();
            let leads_on = self.leads_on[gate] >> lane & 1 == 1;
            found.push((
                first..runs.len(),
                Shortcut {
                    to,
                    units: cost as u64,
                    leads_on,
                },
            ));
        }
        budget.spend((1 + runs.len() / 2 + found.len()) as u64);
        let mut ways: Vec<_> = found
            .into_iter()
            .map(|(range, it)| (&runs[range], it))
            .collect();
        draft.add_gate(&mut ways);
    }
}

/// Unlike `f64::min`, this needs no test for NaN.
#[inline(always)]
fn lower(a: f64, b: f64) -> f64 {
    if b < a { b } else { a }
}
