//! The chunks, their gates, and the ways on from a gate.

use crate::{map::numbering::Numbering, topology::area};
use bevy::math::IVec2;
use std::ops::Range;
use std::sync::Arc;

use bevy::math::IRect;

use super::clique::{Clique, MOST_GATES};
use crate::{
    graph::{node::NodeId, walker_graph::Graph},
    map::cost::Cost,
    topology::direction::Directions,
};

/// The sizes of chunk. Leaves have level 0.
pub const LEVELS: usize = 3;
/// The whole grid, which is one level above the largest chunks and has no shortcuts.
pub const ROOT: ChunkId = 0;
/// Set in the label of a gate, whose other bits are its id.
const GATE_LABEL: u32 = 1 << 31;

/// About what a chunk takes here and with the landmarks. Its true size depends on the width of a
/// pointer, and what fits into memory must not.
const BYTES_PER_CHUNK: usize = 320;

pub type ChunkId = u32;
/// Gates that lie side by side have ids that do too, which keeps a search's reads close together.
pub type GateId = u32;

#[derive(Clone)]
pub struct Chunk {
    pub level: usize,
    pub parent: ChunkId,
    /// A rectangle of nodes that holds it and its gates.
    pub area: IRect,
    /// The gates around it. A new one goes last, so each keeps its place.
    pub rim: Vec<GateId>,
    /// The gates on the seams that cut it.
    pub inner: Vec<GateId>,
    /// Copies of the tables share it.
    pub clique: Option<Arc<Clique>>,
    pub state: ChunkState,
}

/// Whether a chunk's clique describes the base graph.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum ChunkState {
    Current,
    /// It does if the chunks in it prove unchanged.
    Doubtful,
    Outdated,
}

#[derive(Clone)]
pub struct Gate {
    pub node: NodeId,
    /// The smallest chunk that it is inside.
    home: ChunkId,
    first_port: u32,
    /// Its cost in the base graph.
    pub cost: Cost,
    port_count: u8,
    /// The directions of the gates beside it with which it shares no leaf.
    pub loose: Directions,
}

/// A gate's place on the rim of one chunk.
#[derive(Clone, Copy)]
pub struct Port {
    pub chunk: ChunkId,
    pub place: u16,
    /// A bit for the same gate's port on the chunk's parent, if it has one.
    parent_bit: u16,
}

#[derive(Clone)]
pub struct GateGraph {
    /// For each node, its gate, or else the smallest chunk that it is inside.
    labels: Vec<u32>,
    pub chunks: Vec<Chunk>,
    pub gates: Vec<Gate>,
    /// Those of one gate lie together, from the largest chunk down.
    ports: Vec<Port>,
}

impl Chunk {
    pub fn new(level: usize, parent: ChunkId, area: IRect) -> Self {
        Self {
            level,
            parent,
            area,
            rim: Vec::new(),
            inner: Vec::new(),
            clique: None,
            state: ChunkState::Outdated,
        }
    }

    pub fn is_leaf(&self) -> bool {
        self.level == 0
    }

    pub fn can_have_clique(&self) -> bool {
        self.rim.len() <= MOST_GATES
    }
}

impl Gate {
    #[inline]
    fn ports(&self) -> Range<usize> {
        self.first_port as usize..self.first_port as usize + usize::from(self.port_count)
    }
}

impl GateGraph {
    pub fn new(labels: Vec<ChunkId>, chunks: Vec<Chunk>) -> Self {
        Self {
            labels,
            chunks,
            gates: Vec::new(),
            ports: Vec::new(),
        }
    }

    /// Follows the base graph to other nodes. New ones are in no chunk, like those of a seam.
    pub fn renumber(&mut self, old: &Numbering, new: &Numbering) {
        let mut labels = vec![ROOT; new.count()];
        old.copy_to(new, 1, &self.labels, &mut labels);
        self.labels = labels;
        self.gates
            .iter_mut()
            .for_each(|it| it.node = it.node.renumbered(old, new));
        let all = IRect::from_corners(IVec2::ZERO, new.extent() - 1);
        for Chunk { area: nodes, .. } in &mut self.chunks {
            let moved =
                IRect::from_corners(old.place_in(new, nodes.min), old.place_in(new, nodes.max));
            *nodes = area::widened(moved, 1).intersect(all);
        }
    }

    /// Without the cliques.
    pub fn bytes(&self) -> usize {
        let on_rims_and_inside = (self.ports.len() + self.gates.len()) * size_of::<GateId>();
        size_of_val(&*self.labels)
            + self.chunks.len() * BYTES_PER_CHUNK
            + size_of_val(&*self.gates)
            + size_of_val(&*self.ports)
            + on_rims_and_inside
    }

    #[inline]
    pub fn chunk(&self, id: ChunkId) -> &Chunk {
        &self.chunks[id as usize]
    }

    #[inline]
    pub fn gate(&self, id: GateId) -> &Gate {
        &self.gates[id as usize]
    }

    #[inline]
    pub fn ports(&self, id: GateId) -> &[Port] {
        &self.ports[self.gate(id).ports()]
    }

    #[inline]
    pub fn gate_at(&self, base: &Graph, node: NodeId) -> Option<GateId> {
        self.labels[base.index(node)].checked_sub(GATE_LABEL)
    }

    /// The smallest chunk that a node is inside. That is a leaf, unless the node is on a seam.
    #[inline]
    pub fn home(&self, base: &Graph, node: NodeId) -> ChunkId {
        let label = self.labels[base.index(node)];
        self.gate_at(base, node)
            .map_or(label, |gate| self.gate(gate).home)
    }

    /// A chunk and those that hold it, without the root.
    pub fn lineage(&self, chunk: ChunkId) -> impl Iterator<Item = ChunkId> {
        let ancestors = std::iter::successors(Some(chunk), |&it| Some(self.chunk(it).parent));
        ancestors.take_while(|&it| it != ROOT)
    }

    /// The chunks whose shortcuts may pass a node.
    pub fn chunks_at(&self, base: &Graph, node: NodeId) -> impl Iterator<Item = ChunkId> {
        let ports = self
            .gate_at(base, node)
            .map_or(&[][..], |it| self.ports(it));
        ports
            .iter()
            .map(|port| port.chunk)
            .chain(self.lineage(self.home(base, node)))
    }

    /// The gates on a node and next to it, and those at the other ends of its links.
    pub fn gates_beside(&self, base: &Graph, node: NodeId) -> impl Iterator<Item = GateId> {
        let linked = base.links().touching(node).map(|edge| edge.there);
        let nodes = Directions::ALL
            .map(move |step| node.step(step))
            .chain([node])
            .chain(linked);
        nodes.filter_map(|it| self.gate_at(base, it))
    }

    /// The chunks whose edges may depend on a node. Diagonals pass beside it too.
    pub fn chunks_around(&self, base: &Graph, node: NodeId) -> impl Iterator<Item = ChunkId> {
        let is_on_seam = !self.chunk(self.home(base, node)).is_leaf();
        let beside = Directions::STRAIGHT
            .filter(move |_| is_on_seam)
            .map(move |step| node.step(step));
        beside.chain([node]).flat_map(|it| self.chunks_at(base, it))
    }

    /// Makes an open node a gate if it is on a seam, or has a link. Links may lead anywhere, so
    /// their ends are gates of every level. Says whether it has new ports.
    pub fn add_gate(&mut self, base: &Graph, node: NodeId) -> bool {
        let (old, old_home) = (self.gate_at(base, node), self.home(base, node));
        if let Some(old) = old {
            self.gates[old as usize].cost = base.cost(node);
        }
        let is_linked = base.links().touching(node).next().is_some();
        let home = if is_linked { ROOT } else { old_home };
        let level = self.chunk(home).level;
        if level == 0
            || !base.is_open(node)
            || (old.is_some() && self.chunk(old_home).level >= level)
        {
            return false;
        }
        let id = old.unwrap_or(self.gates.len() as GateId);
        let homes = Directions::ALL
            .map(|step| self.home(base, node.step(step)))
            .chain([old_home]);
        let mut beside: Vec<_> = homes
            .flat_map(|it| self.lineage(it))
            .filter(|&it| self.chunk(it).level < level)
            .collect();
        beside.extend(
            old.iter()
                .flat_map(|&it| self.ports(it))
                .map(|port| port.chunk),
        );
        beside.sort_unstable_by_key(|&it| (LEVELS - self.chunk(it).level, it));
        beside.dedup();
        let gate = Gate {
            node,
            home,
            first_port: self.ports.len() as u32,
            cost: base.cost(node),
            port_count: beside.len() as u8,
            loose: Directions::default(),
        };
        for &chunk in &beside {
            let Chunk { rim, parent, .. } = &mut self.chunks[chunk as usize];
            let known = old.and_then(|_| rim.iter().position(|&it| it == id));
            let place = known.unwrap_or(rim.len()) as u16;
            rim.extend(known.is_none().then_some(id));
            let parent_bit = beside
                .iter()
                .position(|it| it == parent)
                .map_or(0, |at| 1 << at);
            self.ports.push(Port {
                chunk,
                place,
                parent_bit,
            });
        }
        match self.gates.get_mut(id as usize) {
            Some(old) => {
                *old = gate;
                self.chunks[old_home as usize].inner.retain(|&it| it != id);
            }
            None => self.gates.push(gate),
        }
        self.chunks[home as usize].inner.push(id);
        self.labels[base.index(node)] = GATE_LABEL + id;
        for step in Directions::ALL {
            if let Some(other) = self
                .gate_at(base, node.step(step))
                .filter(|&it| !self.share_a_leaf(id, it))
            {
                for (gate, step) in [(id, step), (other, step.turned(4))] {
                    let loose = &mut self.gates[gate as usize].loose;
                    *loose = loose.with(step);
                }
            }
        }
        true
    }

    pub fn leaves_of(&self, gate: GateId) -> impl Iterator<Item = ChunkId> {
        let smallest_first = self.ports(gate).iter().rev().map(|port| port.chunk);
        smallest_first.take_while(|&it| self.chunk(it).is_leaf())
    }

    fn share_a_leaf(&self, a: GateId, b: GateId) -> bool {
        self.leaves_of(a)
            .any(|leaf| self.leaves_of(b).any(|it| it == leaf))
    }

    /// Offers `cross` the chunks beside a gate that have a current clique, from the largest down,
    /// except those within one that it has crossed. Returns the single steps that are left to take.
    #[inline(always)]
    pub fn ways_from(
        &self,
        base: &Graph,
        id: GateId,
        mut cross: impl FnMut(Port, &Chunk, &Clique) -> bool,
    ) -> Directions {
        let (gate, ports) = (self.gate(id), self.ports(id));
        let (mut crossed, mut steps) = (0u16, gate.loose);
        for (index, &port) in ports.iter().enumerate() {
            let chunk = self.chunk(port.chunk);
            let mut crosses = || {
                let clique = chunk
                    .clique
                    .as_ref()
                    .filter(|_| chunk.state == ChunkState::Current);
                clique.is_some_and(|clique| cross(port, chunk, clique))
            };
            if crossed & port.parent_bit != 0 || crosses() {
                crossed |= 1 << index;
            } else if chunk.is_leaf() {
                steps = Directions::ALL;
            }
        }
        steps.fold(Directions::default(), |left, step| {
            let home = self.home(base, gate.node.step(step));
            match ports.iter().position(|port| port.chunk == home) {
                Some(index) if crossed >> index & 1 == 1 => left,
                _ => left.with(step),
            }
        })
    }
}
