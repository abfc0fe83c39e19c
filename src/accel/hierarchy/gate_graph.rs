//! The hierarchy as a search sees it.

use std::sync::Arc;

use super::{
    clique::{Clique, Gate},
    partition::{ChunkId, Level, Partition},
};
use crate::{
    graph::{node::NodeId, walker_graph::Graph},
    topology::direction::Directions,
};

/// The gates and their shortcuts. A search keeps the version that it began with.
#[derive(Clone)]
pub struct GateGraph {
    pub(super) partition: Arc<Partition>,
    pub(super) cliques: Vec<Option<Arc<Clique>>>,
}

impl GateGraph {
    pub fn chunks(&self) -> usize {
        self.cliques.len()
    }

    /// The chunks that a node is inside.
    pub fn chunks_of(&self, base: &Graph, node: NodeId) -> impl Iterator<Item = ChunkId> + use<> {
        let chunks = [Level::Leaf, Level::Upper].map(|it| self.partition.chunk(base, node, it));
        chunks.into_iter().flatten()
    }

    /// The chunks with a shortcut that may depend on a node. Diagonals pass beside it too.
    pub fn chunks_around(&self, base: &Graph, node: NodeId) -> impl Iterator<Item = ChunkId> {
        let beside = Directions::ALL.map(move |step| node.step(step));
        beside.chain([node]).flat_map(|it| self.chunks_of(base, it))
    }
}

/// The ways on from one node: shortcuts across the largest chunks that allow it, and single steps
/// in the other directions.
pub struct Ways<'a> {
    crossings: [Option<(ChunkId, Gate<'a>)>; 8],
    pub steps: Directions,
}

impl<'a> Ways<'a> {
    #[inline(always)]
    pub fn new(
        gates: &'a GateGraph,
        base: &Graph,
        node: NodeId,
        may_cross: impl Fn(ChunkId) -> bool,
    ) -> Self {
        let mut ways = Self {
            crossings: [None; 8],
            steps: Directions::ALL,
        };
        let levels: &[Level] = match gates.partition.gate_level(base, node) {
            None => return ways,
            Some(Level::Leaf) => &[Level::Leaf],
            Some(Level::Upper) => &[Level::Upper, Level::Leaf],
        };
        let mut cross = |chunk: ChunkId| {
            let mut places = ways.crossings.iter_mut();
            let place = places.find(|it| it.is_none_or(|(known, _)| known == chunk))?;
            if place.is_none() {
                let clique = gates.cliques[chunk]
                    .as_deref()
                    .filter(|_| may_cross(chunk))?;
                *place = Some((chunk, clique.gate(node)?));
            }
            Some(())
        };
        for step in base.moves(node) {
            let chunk = |&level| gates.partition.chunk(base, node.step(step), level);
            if levels
                .iter()
                .filter_map(chunk)
                .any(|it| cross(it).is_some())
            {
                ways.steps.0 &= !Directions(0).with(step).0;
            }
        }
        ways
    }

    #[inline]
    pub fn crossings(&self) -> impl Iterator<Item = (ChunkId, Gate<'a>)> {
        self.crossings.iter().map_while(|&it| it)
    }
}
