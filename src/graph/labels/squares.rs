//! The two kinds of square: a tile of cells, and a block of smaller squares.

use std::ops::Range;

use bevy::math::{IVec2, ivec2};

use super::rim::{Edge, Joiner, Piece, Rim, Span};
use crate::graph::{
    bitboard::{LineAxis, WORD_BITS},
    node::NodeId,
    walker_graph::Graph,
};

type RowBits = u32;

/// The cells on each side of a tile.
pub const TILE_SIDE: i32 = RowBits::BITS as i32;
/// The squares on each side of a block.
pub const BLOCK_SIDE: i32 = 4;

/// Pieces belong to runs of open cells, not to cells, so they take a few bits a cell.
#[derive(Clone)]
pub struct LabelledTile {
    /// The cells that were open when it was read.
    open: [RowBits; TILE_SIDE as usize],
    /// For each row, how many runs lie below it.
    runs_before: [u16; TILE_SIDE as usize],
    /// Each run's piece.
    pieces: Box<[u16]>,
}

impl LabelledTile {
    /// Leaves the tile's rim in `joiner`.
    pub fn read(graph: &Graph, place: IVec2, joiner: &mut Joiner) -> Self {
        let (corner, open) = (place * TILE_SIDE, open_rows(graph, place));
        let mut runs_before = [0; TILE_SIDE as usize];
        for (y, row) in (0..).zip(open) {
            runs_before[y as usize] = joiner.add_parts(0) as u16;
            joiner.lines.swap(0, 1);
            joiner.lines[1].clear();
            for run in runs(row) {
                let piece = joiner.add_parts(1);
                let span = |start: i32, length: usize| Span {
                    start: start as u16,
                    end: start as u16 + length as u16,
                    piece,
                };
                let (along, across) =
                    (span(corner.x + run.start, run.len()), span(corner.y + y, 1));
                joiner.lines[1].push(along);
                for (is_on_rim, edge, span) in [
                    (y == 0, Edge::South, along),
                    (y == TILE_SIDE - 1, Edge::North, along),
                    (run.start == 0, Edge::West, across),
                    (run.end == TILE_SIDE, Edge::East, across),
                ] {
                    if is_on_rim {
                        joiner.extend_rim(edge, span);
                    }
                }
            }
            joiner.join_lines(reach(graph));
        }
        Self {
            open,
            runs_before,
            pieces: joiner.number().iter().map(|&piece| piece as u16).collect(),
        }
    }

    /// `None` if the cell was closed when the tile was read.
    #[inline]
    pub fn piece(&self, node: NodeId) -> Option<Piece> {
        let (x, y) = (node.x() % TILE_SIDE, (node.y() % TILE_SIDE) as usize);
        let row = self.open[y];
        let started = ((row & !(row << 1)) << (TILE_SIDE - 1 - x)).count_ones() as usize;
        (row >> x & 1 == 1)
            .then(|| self.pieces[usize::from(self.runs_before[y]) + started - 1].into())
    }

    pub fn parts(&self) -> usize {
        self.pieces.len()
    }
}

/// The first cell and the length of each run that is open in a tile now, row by row.
pub fn open_runs(graph: &Graph, place: IVec2) -> impl Iterator<Item = (NodeId, u32)> {
    let corner = place * TILE_SIDE;
    let rows = (corner.y..).zip(open_rows(graph, place));
    rows.flat_map(move |(y, row)| {
        runs(row).map(move |run| (NodeId::new(corner.x + run.start, y), run.len() as u32))
    })
}

fn open_rows(graph: &Graph, place: IVec2) -> [RowBits; TILE_SIDE as usize] {
    let (corner, mut rows) = (place * TILE_SIDE, [0; TILE_SIDE as usize]);
    let words = graph.closed(LineAxis::Rows).words_from(corner.y, corner.x);
    for (row, closed) in rows.iter_mut().zip(words) {
        *row = !(closed >> (corner.x % WORD_BITS)) as RowBits;
    }
    rows
}

fn runs(row: RowBits) -> impl Iterator<Item = Range<i32>> {
    let mut edges = u64::from(row) ^ u64::from(row) << 1;
    let mut next_edge = move || {
        let edge = (edges != 0).then(|| edges.trailing_zeros() as i32)?;
        edges &= edges - 1;
        Some(edge)
    };
    std::iter::from_fn(move || Some(next_edge()?..next_edge()?))
}

fn reach(graph: &Graph) -> u16 {
    graph.rules.movement.allows_diagonal(0).into()
}

const SQUARES: usize = (BLOCK_SIDE * BLOCK_SIDE) as usize;

/// Its parts are the pieces that reach the rims of its squares.
#[derive(Clone)]
pub struct Block {
    /// Where each square's parts begin, and where the last one's end.
    parts_before: [u32; SQUARES + 1],
    /// Each part's piece.
    pieces: Box<[Piece]>,
}

impl Block {
    /// Takes the rim of each square by its place in the block. Leaves the block's own in `joiner`.
    pub fn join<'a>(
        graph: &Graph,
        rim_at: impl Fn(IVec2) -> Option<&'a Rim>,
        joiner: &mut Joiner,
    ) -> Self {
        let rims: [_; SQUARES] = std::array::from_fn(|index| {
            rim_at(ivec2(index as i32 % BLOCK_SIDE, index as i32 / BLOCK_SIDE))
        });
        let parts_before = std::array::from_fn(|index| {
            let rim = rims.get(index).copied().flatten();
            joiner.add_parts(rim.map_or(0, |rim| rim.pieces))
        });
        for (axis, low, high) in [
            (LineAxis::Rows, Edge::South, Edge::North),
            (LineAxis::Columns, Edge::West, Edge::East),
        ] {
            // A line runs through the whole block, so squares that meet at a corner are joined too.
            let each_span = |line: i32, edge: Edge, visit: &mut dyn FnMut(Span)| {
                for position in 0..BLOCK_SIDE {
                    let (y, x) = axis.split(position, line);
                    let square = slot(ivec2(x, y));
                    for &span in rims[square].map_or(&[][..], |rim| rim.edge(edge)) {
                        let piece = parts_before[square] + span.piece;
                        visit(Span { piece, ..span });
                    }
                }
            };
            for (line, edge) in [(0, low), (BLOCK_SIDE - 1, high)] {
                each_span(line, edge, &mut |span| joiner.extend_rim(edge, span));
            }
            for line in 1..BLOCK_SIDE {
                let facing = [(line - 1, high), (line, low)];
                for (spans, (line, edge)) in joiner.lines.iter_mut().zip(facing) {
                    spans.clear();
                    each_span(line, edge, &mut |span| spans.push(span));
                }
                joiner.join_lines(reach(graph));
            }
        }
        Self {
            parts_before,
            pieces: joiner.number().into(),
        }
    }

    /// What a piece of the square at `place` belongs to. `None` if it does not reach its rim.
    #[inline]
    pub fn piece(&self, place: IVec2, inner: Piece) -> Option<Piece> {
        let square = slot(place);
        let part = self.parts_before[square] + inner;
        (part < self.parts_before[square + 1]).then(|| self.pieces[part as usize])
    }

    pub fn parts(&self) -> usize {
        self.pieces.len()
    }
}

#[inline]
fn slot(place: IVec2) -> usize {
    let within = place.as_uvec2() % BLOCK_SIDE as u32;
    (within.y * BLOCK_SIDE as u32 + within.x) as usize
}
