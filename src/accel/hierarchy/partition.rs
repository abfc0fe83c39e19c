//! Cuts a grid into chunks along seams that follow walls where they can.
//!
//! A seam runs right across the grid, through walls too. So no edit can join two chunks, and the
//! partition never has to change. The open cells of the seams are the gates.

use std::task::Poll;

use bevy::math::{IRect, IVec2};

use crate::{
    graph::{bitboard::LineAxis, node::NodeId, walker_graph::Graph},
    topology::area,
    work::budget::WorkBudget,
};

/// Each seam stays in a band of its own, which is this wide.
const BAND: usize = 16;
/// One seam of each group of this many also bounds upper chunks.
const GROUP: usize = 4;
/// What an open cell costs a seam. Each cell that it strays from the band's middle costs one.
const GATE_PRICE: u32 = 4 * BAND as u32;
const CELLS_PER_STEP: usize = 8;
/// The low bits of a label, which say on what kinds of seam the cell lies.
const SEAM_BITS: u32 = 2;

/// The size of a chunk. A gate has the level of the largest chunks that it bounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Leaf = 1,
    Upper = 2,
}

/// The leaves are numbered first, row by row, and then the upper chunks.
pub type ChunkId = usize;

#[derive(Clone)]
pub struct Partition {
    extent: IVec2,
    /// The number of seams across each axis.
    seams: [usize; 2],
    /// For each node, its leaf and its [`SEAM_BITS`].
    labels: Vec<u32>,
    /// Across each axis, the seams that bound upper chunks.
    upper_seams: [Vec<usize>; 2],
    /// The upper chunk of each leaf. Empty until all seams are cut.
    parents: Vec<u32>,
}

/// For each line that a seam crosses, the first and last position of the seam on it.
type Seam = Vec<(usize, usize)>;

impl Partition {
    pub fn new(graph: &Graph) -> Self {
        let extent = graph.extent();
        Self {
            extent,
            seams: extent.to_array().map(|side| side as usize / BAND),
            labels: vec![0; graph.node_count()],
            upper_seams: Default::default(),
            parents: Vec::new(),
        }
    }

    /// Cuts the seams that are still missing.
    pub fn advance(&mut self, graph: &Graph, budget: &mut WorkBudget) -> Poll<()> {
        for axis in [LineAxis::Rows, LineAxis::Columns] {
            while self.upper_seams[axis as usize].len() < self.groups(axis as usize) {
                if budget.is_spent() {
                    return Poll::Pending;
                }
                let cells = self.cut_group(graph, axis);
                budget.spend((cells / CELLS_PER_STEP) as u64);
            }
        }
        let parent = |leaf| {
            let place = self.place_of_leaf(leaf);
            let [x, y] = [0, 1]
                .map(|axis| self.upper_seams[axis].partition_point(|&seam| seam < place[axis]));
            (self.leaves() + y * (self.groups(0) + 1) + x) as u32
        };
        self.parents = (0..self.leaves()).map(parent).collect();
        let ends = graph
            .links()
            .all()
            .iter()
            .flat_map(|it| [it.here, it.there]);
        ends.for_each(|end| self.make_gate(graph, end));
        Poll::Ready(())
    }

    /// Cuts the next group of seams, which cross lines along `axis`. Returns the cells looked at.
    fn cut_group(&mut self, graph: &Graph, axis: LineAxis) -> usize {
        let (seams, side) = (
            self.seams[axis as usize],
            self.extent[axis as usize] as usize,
        );
        let first = self.upper_seams[axis as usize].len() * GROUP;
        let group: Vec<_> = (first..seams.min(first + GROUP))
            .map(|band| (band, cheapest_seam(graph, axis, band)))
            .collect();
        // Chunks of equal size are worth a few more gates.
        let rank = |&&(band, (price, _)): &&(usize, (u32, Seam))| match band % GROUP == GROUP / 2 {
            true => price - price / 4,
            false => price,
        };
        let upper = group.iter().min_by_key(rank).map_or(first, |it| it.0);
        self.upper_seams[axis as usize].push(upper);
        let stride = [1, self.seams[0] + 1][axis as usize];
        for (band, (_, seam)) in &group {
            let level = if *band == upper {
                Level::Upper
            } else {
                Level::Leaf
            };
            let end = if band + 1 == seams {
                side
            } else {
                (band + 1) * BAND
            };
            for (line, &(low, high)) in seam.iter().enumerate() {
                for position in band * BAND..end {
                    let label = &mut self.labels[graph.index(node_at(axis, line, position))];
                    *label +=
                        (((band + usize::from(position > high)) * stride) as u32) << SEAM_BITS;
                    *label |= u32::from((low..=high).contains(&position)) * level as u32;
                }
            }
        }
        group.len() * BAND * self.extent[1 - axis as usize] as usize
    }

    /// Links may lead anywhere, so their ends are gates of every level.
    pub fn make_gate(&mut self, graph: &Graph, node: NodeId) {
        self.labels[graph.index(node)] |= Level::Upper as u32;
    }

    fn groups(&self, axis: usize) -> usize {
        self.seams[axis].div_ceil(GROUP)
    }

    pub fn leaves(&self) -> usize {
        (self.seams[0] + 1) * (self.seams[1] + 1)
    }

    pub fn chunks(&self) -> usize {
        self.leaves() + (self.groups(0) + 1) * (self.groups(1) + 1)
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.labels)
    }

    fn place_of_leaf(&self, leaf: ChunkId) -> [usize; 2] {
        [leaf % (self.seams[0] + 1), leaf / (self.seams[0] + 1)]
    }

    /// `None` for an upper chunk.
    pub fn parent(&self, chunk: ChunkId) -> Option<ChunkId> {
        self.parents.get(chunk).map(|&upper| upper as usize)
    }

    pub fn children(&self, upper: ChunkId) -> impl Iterator<Item = ChunkId> {
        (0..self.leaves()).filter(move |&leaf| self.parent(leaf) == Some(upper))
    }

    /// `None` for a node inside a leaf.
    #[inline]
    pub fn gate_level(&self, graph: &Graph, node: NodeId) -> Option<Level> {
        match self.labels[graph.index(node)] % (1 << SEAM_BITS) {
            0 => None,
            1 => Some(Level::Leaf),
            _ => Some(Level::Upper),
        }
    }

    /// The chunk of this level that the node is inside. `None` if it is a gate at this level.
    #[inline]
    pub fn chunk(&self, graph: &Graph, node: NodeId, level: Level) -> Option<ChunkId> {
        let leaf = (self.labels[graph.index(node)] >> SEAM_BITS) as usize;
        match level {
            _ if self.gate_level(graph, node) >= Some(level) => None,
            Level::Leaf => Some(leaf),
            Level::Upper => self.parent(leaf),
        }
    }

    /// A rectangle of nodes that holds a chunk and its gates.
    pub fn area(&self, chunk: ChunkId) -> IRect {
        let of_leaf = |leaf| {
            let [x, y] = self.place_of_leaf(leaf).map(|it| (it * BAND) as i32);
            area::widened(area::single(IVec2::new(x, y)), BAND as i32)
        };
        let area = match self.parent(chunk) {
            Some(_) => of_leaf(chunk),
            None => (self.children(chunk).map(of_leaf)).fold(IRect::EMPTY, |a, b| a.union(b)),
        };
        area.intersect(IRect::from_corners(IVec2::ZERO, self.extent - 1))
    }
}

fn node_at(axis: LineAxis, line: usize, position: usize) -> NodeId {
    let (y, x) = axis.split(position as i32, line as i32);
    NodeId::new(x, y)
}

/// The seam with the fewest gates in a band, and its price. Its cells touch by their sides, so no
/// diagonal step crosses it.
fn cheapest_seam(graph: &Graph, axis: LineAxis, band: usize) -> (u32, Seam) {
    let lines = graph.extent()[1 - axis as usize] as usize;
    // The price of leaving the last line at each offset, and for each line where that entered it.
    let mut prices = [0; BAND];
    let mut entries = Vec::with_capacity(lines);
    for line in 0..lines {
        let cells: [u32; BAND] = std::array::from_fn(|offset| {
            let is_open = graph.is_open(node_at(axis, line, band * BAND + offset));
            u32::from(is_open) * GATE_PRICE + offset.abs_diff(BAND / 2) as u32
        });
        prices = std::array::from_fn(|offset| prices[offset] + cells[offset]);
        let mut entry: [u8; BAND] = std::array::from_fn(|offset| offset as u8);
        let rightwards = (1..BAND).map(|to| (to - 1, to));
        for (from, to) in rightwards.chain((1..BAND).rev().map(|from| (from, from - 1))) {
            if prices[from] + cells[to] < prices[to] {
                (prices[to], entry[to]) = (prices[from] + cells[to], entry[from]);
            }
        }
        entries.push(entry);
    }
    let mut exit = (0..BAND).min_by_key(|&it| prices[it]).unwrap_or(0);
    let (price, mut seam) = (prices[exit], vec![(0, 0); lines]);
    for (run, entry) in seam.iter_mut().zip(entries).rev() {
        let entry = usize::from(entry[exit]);
        *run = (band * BAND + entry.min(exit), band * BAND + entry.max(exit));
        exit = entry;
    }
    (price, seam)
}
