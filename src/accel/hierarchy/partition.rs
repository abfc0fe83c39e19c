//! Cuts a grid in halves along seams, again and again, until the parts are leaves.
//!
//! A seam runs through walls too. So no edit can join two chunks, and the partition never has to
//! change. The open cells of the seams are the gates.

use std::{ops::RangeInclusive, task::Poll};

use bevy::math::{IRect, IVec2, ivec2};

use super::{
    gate_graph::{Chunk, ChunkId, GateGraph, LEVELS, ROOT},
    seam::{Seam, SeamCell, SeamSearch},
};
use crate::{
    graph::{node::NodeId, walker_graph::Graph},
    topology::area,
    work::budget::WorkBudget,
};

/// The most open cells in a chunk of each level.
const CHUNK_SIZES: [u64; LEVELS] = [128, 1800, 18_000];
/// An open cell counts as much as this many walls, which may open later.
const OPEN_WEIGHT: u32 = 8;
const CELLS_PER_STEP: usize = 8;

/// A partition that is being made.
#[derive(Clone)]
pub struct Partition {
    /// For each node, its chunk. Until it has one, the label of its [`Part`].
    labels: Vec<ChunkId>,
    chunks: Vec<Chunk>,
    /// The cells of one seam after another.
    seams: Vec<NodeId>,
    uncut: Vec<Part>,
    cut: Option<(Part, CutStage)>,
    last_label: ChunkId,
}

/// Some nodes that have yet to be cut, or made a leaf.
#[derive(Clone)]
struct Part {
    label: ChunkId,
    /// The smallest chunk that holds it.
    home: ChunkId,
    bounds: IRect,
    /// The weight of each column and of each row, from `origin` on.
    weights: [Vec<u32>; 2],
    origin: IVec2,
}

#[derive(Clone)]
enum CutStage {
    /// For a seam across each axis.
    Searching([SeamSearch; 2]),
    /// Giving the cells from this row on to the half on their side of the seam.
    Dividing {
        axis: usize,
        seam: Seam,
        halves: [Part; 2],
        row: i32,
    },
}

impl Part {
    fn empty(label: ChunkId, home: ChunkId, within: IRect) -> Self {
        let weights = area::size(within)
            .to_array()
            .map(|side| vec![0; side as usize]);
        Self {
            label,
            home,
            bounds: IRect::EMPTY,
            weights,
            origin: within.min,
        }
    }

    #[inline]
    fn add(&mut self, cell: IVec2, is_open: bool) {
        self.bounds = self.bounds.union_point(cell);
        for axis in 0..2 {
            self.weights[axis][(cell - self.origin)[axis] as usize] +=
                if is_open { OPEN_WEIGHT } else { 1 };
        }
    }

    fn weight(&self) -> u64 {
        self.weights[0].iter().copied().map(u64::from).sum()
    }

    /// The positions along an axis that hold the middle third of the weight.
    fn middle(&self, axis: usize) -> RangeInclusive<i32> {
        let [first, last] = [1, 2].map(|thirds| {
            let mut left = self.weight() * thirds / 3;
            let before = self.weights[axis].iter().take_while(|&&weight| {
                left.checked_sub(weight.into())
                    .map(|rest| left = rest)
                    .is_some()
            });
            self.origin[axis] + before.count() as i32
        });
        first..=last
    }
}

impl Partition {
    pub fn new(graph: &Graph) -> Self {
        let all = IRect::from_corners(IVec2::ZERO, graph.extent() - 1);
        let mut partition = Self {
            labels: vec![ROOT; graph.node_count()],
            chunks: vec![Chunk::new(LEVELS, ROOT, all)],
            seams: Vec::new(),
            uncut: Vec::new(),
            cut: None,
            last_label: ChunkId::MAX,
        };
        // A seam beyond the grid puts all cells into one half, and so weighs them.
        let whole = Part {
            bounds: all,
            ..Part::empty(ROOT, ROOT, all)
        };
        let beyond = vec![(i32::MAX, i32::MAX); graph.extent().y as usize];
        let stage = partition.begin_dividing(&whole, 0, beyond);
        partition.cut = Some((whole, stage));
        partition
    }

    /// Ends with chunks that have no gates yet, and the cells of all seams.
    pub fn advance(
        &mut self,
        graph: &Graph,
        budget: &mut WorkBudget,
    ) -> Poll<(GateGraph, Vec<NodeId>)> {
        while !budget.is_spent() {
            let cells = if let Some((part, stage)) = self.cut.take() {
                self.go_on_cutting(graph, part, stage)
            } else if let Some(part) = self.uncut.pop() {
                self.begin(graph, part)
            } else {
                let gates = GateGraph::new(
                    std::mem::take(&mut self.labels),
                    std::mem::take(&mut self.chunks),
                );
                return Poll::Ready((gates, std::mem::take(&mut self.seams)));
            };
            budget.spend(cells.div_ceil(CELLS_PER_STEP) as u64);
        }
        Poll::Pending
    }

    /// Makes the part a chunk of each level that it fits, and begins to cut it unless it is a leaf.
    /// Returns the cells looked at, as the methods below do.
    fn begin(&mut self, graph: &Graph, mut part: Part) -> usize {
        while let Some(level) = self.chunks[part.home as usize].level.checked_sub(1) {
            if part.weight() > CHUNK_SIZES[level] * u64::from(OPEN_WEIGHT) {
                let searches = [0, 1].map(|axis| SeamSearch::new(part.middle(axis)));
                self.cut = Some((part, CutStage::Searching(searches)));
                return 0;
            }
            let with_rim = area::widened(part.bounds, 1).intersect(self.chunks[ROOT as usize].area);
            self.chunks.push(Chunk::new(level, part.home, with_rim));
            part.home = self.chunks.len() as ChunkId - 1;
        }
        for cell in area::cells(part.bounds) {
            let label = &mut self.labels[graph.index(NodeId::at(cell))];
            if *label == part.label {
                *label = part.home;
            }
        }
        area::count(part.bounds) as usize
    }

    /// Works on one line of a cut.
    fn go_on_cutting(&mut self, graph: &Graph, part: Part, mut stage: CutStage) -> usize {
        let (IRect { min, max }, size) = (part.bounds, area::size(part.bounds));
        let mut cells = size.x as usize;
        match &mut stage {
            CutStage::Searching(searches) => {
                if let Some(axis) =
                    (0..2).find(|&axis| searches[axis].lines() < size[1 - axis] as usize)
                {
                    let line = min[1 - axis] + searches[axis].lines() as i32;
                    cells = searches[axis].add_line(|position| {
                        let node = NodeId::at([ivec2(position, line), ivec2(line, position)][axis]);
                        match graph.is_open(node) {
                            _ if self.labels[graph.index(node)] != part.label => SeamCell::Foreign,
                            true => SeamCell::Open,
                            false => SeamCell::Wall,
                        }
                    });
                } else {
                    let mut seams = searches.each_ref().map(SeamSearch::cheapest);
                    let axis = usize::from(seams[1].0 < seams[0].0);
                    stage = self.begin_dividing(&part, axis, std::mem::take(&mut seams[axis].1));
                }
            }
            CutStage::Dividing { halves, row, .. } if *row > max.y => {
                self.uncut
                    .extend(halves.iter().filter(|half| half.weight() > 0).cloned());
                return cells;
            }
            &mut CutStage::Dividing {
                axis,
                ref seam,
                ref mut halves,
                ref mut row,
            } => {
                for cell in (min.x..=max.x).map(|x| ivec2(x, *row)) {
                    let node = NodeId::at(cell);
                    let (label, (first, last)) = (
                        &mut self.labels[graph.index(node)],
                        seam[(cell - min)[1 - axis] as usize],
                    );
                    if *label == part.label && (first..=last).contains(&cell[axis]) {
                        *label = part.home;
                        self.seams.push(node);
                    } else if *label == part.label {
                        let half = &mut halves[usize::from(cell[axis] > last)];
                        *label = half.label;
                        half.add(cell, graph.is_open(node));
                    }
                }
                *row += 1;
            }
        }
        self.cut = Some((part, stage));
        cells
    }

    fn begin_dividing(&mut self, part: &Part, axis: usize, seam: Seam) -> CutStage {
        // These labels count down from the top, and so are never those of chunks.
        self.last_label -= 2;
        let halves = [0, 1].map(|half| Part::empty(self.last_label + half, part.home, part.bounds));
        CutStage::Dividing {
            axis,
            seam,
            halves,
            row: part.bounds.min.y,
        }
    }
}
