//! Shortcuts across chunks of the grid, on two levels, for ground on which jumps are short.
//!
//! A search that reaches a gate crosses the chunks beside it in one move each. Where a chunk has no
//! clique, it goes by the level below, so an edit slows only the chunks that it touches.

mod builder;
mod chunk_graph;
pub mod clique;
pub mod gate_graph;
pub mod partition;

use std::{
    sync::{Arc, OnceLock},
    task::{Poll, ready},
};

use super::hierarchy::{
    builder::CliqueBuilder,
    clique::Clique,
    gate_graph::GateGraph,
    partition::{ChunkId, Level, Partition},
};
use crate::{
    graph::{node::NodeId, walker_graph::Graph},
    work::{budget::WorkBudget, random, threads},
};

/// Upper chunks leave one byte in this many free, for leaves that grow when they are repaired.
const LEAF_RESERVE_DIVISOR: usize = 16;

const SAMPLED_LEAVES: usize = 64;
/// With more leaves missing, a plain search is faster, and repairs cannot keep up. They wait until no
/// cell has opened for some turns, and leave the budget to the searches.
const MOST_MISSING_LEAVES: usize = 64;
const QUIET_TURNS: u32 = 4;

/// A [`GateGraph`], and the work of completing it.
#[derive(Clone)]
pub struct GateTables {
    gates: Arc<GateGraph>,
    /// The chunks to build for each [`Level`], the next one last.
    missing: [Vec<ChunkId>; 2],
    builders: [Option<CliqueBuilder>; 2],
    /// The turns that a hopeless repair has yet to wait.
    pause: u32,

    bytes: usize,
    /// Zero once the leaves have proved too large.
    pub most_bytes: usize,
}

impl GateTables {
    pub fn new(base: &Graph, most_bytes: usize) -> Self {
        let partition = Partition::new(base);
        Self {
            bytes: partition.bytes(),
            gates: Arc::new(GateGraph {
                partition: Arc::new(partition),
                cliques: Vec::new(),
            }),
            missing: Default::default(),
            builders: Default::default(),
            pause: 0,

            most_bytes,
        }
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// `None` while so many leaves are missing that a plain search is faster.
    pub fn usable(&self) -> Option<&Arc<GateGraph>> {
        let tolerated = MOST_MISSING_LEAVES.min(self.gates.chunks() / 2);
        (self.most_bytes > 0 && self.missing[0].len() < tolerated).then_some(&self.gates)
    }

    /// Takes note that a cell opened, grew cheaper or gained a link.
    pub fn note_decrease(&mut self, base: &Graph, node: NodeId) {
        if self.gates.chunks() == 0 {
            return;
        }
        let gates = Arc::make_mut(&mut self.gates);
        for chunk in gates.chunks_around(base, node).collect::<Vec<_>>() {
            let level = usize::from(gates.partition.parent(chunk).is_none());
            let was_begun = self.builders[level]
                .take_if(|it| it.chunk == chunk)
                .is_some();
            let old = gates.cliques[chunk].take();
            self.bytes -= old.as_ref().map_or(0, |clique| clique.bytes());
            self.missing[level].extend((was_begun || old.is_some()).then_some(chunk));
        }
        if self.missing[0].len() >= MOST_MISSING_LEAVES {
            self.pause = QUIET_TURNS;
        }
        let is_linked = base.links().touching(node).next().is_some();
        if is_linked && gates.partition.gate_level(base, node) != Some(Level::Upper) {
            Arc::make_mut(&mut gates.partition).make_gate(base, node);
        }
    }

    /// Builds a sample of the leaves, and tells from it how much memory all will take.
    pub fn estimate_leaf_bytes(&mut self, base: &Graph, budget: &mut WorkBudget) -> Poll<usize> {
        ready!(self.lay_out(base, budget));
        let leaves = self.gates.partition.leaves();
        let sample = leaves.min(SAMPLED_LEAVES);
        ready!(self.build(base, 0, leaves - sample, budget));
        Poll::Ready((self.bytes - self.gates.partition.bytes()) / sample * leaves)
    }

    /// Builds the missing chunks.
    pub fn upkeep(&mut self, base: &Graph, budget: &mut WorkBudget) -> Poll<()> {
        if let Some(pause) = self.pause.checked_sub(1) {
            self.pause = pause;
            return Poll::Ready(());
        }
        ready!(self.lay_out(base, budget));
        // An upper chunk is made from its leaves, so those come first.
        for level in 0..self.missing.len() {
            ready!(self.build(base, level, 0, budget));
        }
        Poll::Ready(())
    }

    /// Builds chunks of a level until only `left` are missing.
    fn build(
        &mut self,
        base: &Graph,
        level: usize,
        left: usize,
        budget: &mut WorkBudget,
    ) -> Poll<()> {
        ready!(self.resume(level, budget));
        while self.missing[level].len() > left {
            if budget.is_spent() {
                return Poll::Pending;
            }
            let begin = |chunk| CliqueBuilder::new(&self.gates, base, chunk, budget);
            self.builders[level] = self.missing[level].pop().map(begin);
            ready!(self.resume(level, budget));
        }
        Poll::Ready(())
    }

    /// Builds all missing chunks now, on all cores.
    pub fn finish(&mut self, base: &Graph) {
        WorkBudget::finish(|budget| self.lay_out(base, budget));
        for level in 0..self.missing.len() {
            WorkBudget::finish(|budget| self.resume(level, budget));
            let missing = self.missing[level].drain(..);
            let jobs: Vec<_> = missing.map(|chunk| (chunk, OnceLock::new())).collect();
            threads::for_each_on_all_cores(jobs.iter(), |(chunk, clique)| {
                let mut budget = WorkBudget::steps(0);
                let mut builder = CliqueBuilder::new(&self.gates, base, *chunk, &mut budget);
                clique.get_or_init(|| WorkBudget::finish(|it| builder.advance(it)));
            });
            for (chunk, clique) in jobs {
                self.insert(chunk, clique.into_inner().expect("every job has run"));
            }
        }
    }

    fn lay_out(&mut self, base: &Graph, budget: &mut WorkBudget) -> Poll<()> {
        if self.gates.chunks() == 0 {
            let gates = Arc::make_mut(&mut self.gates);
            ready!(Arc::make_mut(&mut gates.partition).advance(base, budget));
            gates.cliques.resize(gates.partition.chunks(), None);
            self.missing = (0..gates.chunks())
                .partition(|&it| gates.partition.parent(it).is_some())
                .into();
            // The first leaves are then a fair sample.
            self.missing[0].sort_by_cached_key(|&leaf| random::hash([leaf as u64]));
        }
        Poll::Ready(())
    }

    fn resume(&mut self, level: usize, budget: &mut WorkBudget) -> Poll<()> {
        if let Some(builder) = &mut self.builders[level] {
            let (chunk, clique) = (builder.chunk, ready!(builder.advance(budget)));
            self.builders[level] = None;
            self.insert(chunk, clique);
        }
        Poll::Ready(())
    }

    /// An upper chunk that does not fit is left out. Without all leaves, the hierarchy is given up.
    fn insert(&mut self, chunk: ChunkId, clique: Clique) {
        let (gates, bytes) = (Arc::make_mut(&mut self.gates), self.bytes + clique.bytes());
        let is_leaf = gates.partition.parent(chunk).is_some();
        let reserved = if is_leaf {
            0
        } else {
            self.most_bytes / LEAF_RESERVE_DIVISOR
        };
        if bytes + reserved <= self.most_bytes {
            (gates.cliques[chunk], self.bytes) = (Some(Arc::new(clique)), bytes);
        } else if is_leaf {
            gates.cliques.fill(None);
            (self.missing, self.builders) = Default::default();
            (self.bytes, self.most_bytes) = (gates.partition.bytes(), 0);
        }
    }
}
