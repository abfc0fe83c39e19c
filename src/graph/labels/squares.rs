//! The two kinds of square: a tile of cells, and a block of smaller squares.
//!
//! A square also has the first row and column of the next ones. So every step lies within a tile,
//! and squares are joined by the cells that they share, whatever the steps are.

use crate::topology::direction::Direction;
use std::ops::Range;

use bevy::math::{IVec2, ivec2};

use super::rim::{Joiner, Piece, Rim, RimSide, Span};
use crate::graph::{
    bitboard::{LineAxis, WORD_BITS},
    node::NodeId,
    walker_graph::Graph,
};

/// The cells on each side of a tile, without those that it shares.
pub const TILE_SIDE: i32 = u32::BITS as i32;
/// The squares on each side of a block.
pub const BLOCK_SIDE: i32 = 4;
const ROWS: usize = TILE_SIDE as usize + 1;

/// Pieces belong to runs of open cells, not to cells, so they take a few bits a cell.
#[derive(Clone)]
pub struct LabelledTile {
    /// The cells that were open when it was read, and those of them that began a run.
    open: [u32; TILE_SIDE as usize],
    starts: [u32; TILE_SIDE as usize],
    /// For each row, how many runs lie below it.
    runs_before: [u16; TILE_SIDE as usize],
    /// Each run's piece.
    pieces: Box<[u16]>,
}

/// One row of a tile, with a bit for each cell.
#[derive(Clone, Copy, Default)]
struct TileRow {
    open: u64,
    starts: u64,
    /// The cells with a step to the row above and back: to the left, straight up and to the right.
    upward: [u64; 3],
    first_part: u32,
}

impl TileRow {
    fn new(graph: &Graph, first: IVec2, open: u64, above: u64) -> Self {
        const UPWARD: [Direction; 3] = [
            Direction::NORTH.turned(1),
            Direction::NORTH,
            Direction::NORTH.turned(-1),
        ];
        let (mut east, ends) = (open & open >> 1, [above << 1, above, above >> 1]);
        let connects = |at: usize| graph.rules.connecting().has(UPWARD[at]);
        let mut upward: [u64; 3] =
            std::array::from_fn(|at| if connects(at) { open & ends[at] } else { 0 });
        for x in bits(if graph.barriers().exist() { open } else { 0 }) {
            let node = NodeId::new(first.x + x, first.y);
            if graph.is_near_edge(node) {
                let steps = graph.moves(node) & graph.moves_into(node);
                let with = |all: u64, step, ends: u64| {
                    all & !(1 << x) | u64::from(steps.has(step)) << x & ends
                };
                east = with(east, Direction::EAST, open >> 1);
                upward = std::array::from_fn(|at| with(upward[at], UPWARD[at], ends[at]));
            }
        }
        Self {
            open,
            starts: open & !(east << 1),
            upward,
            first_part: 0,
        }
    }

    /// The part of an open cell.
    #[inline]
    fn part(&self, x: i32) -> u32 {
        self.first_part + (self.starts << (63 - x)).count_ones() - 1
    }
}

impl LabelledTile {
    /// Leaves the tile's rim in `joiner`.
    pub fn read(graph: &Graph, place: IVec2, joiner: &mut Joiner) -> Self {
        let (corner, open) = (place * TILE_SIDE, open_rows(graph, place));
        let mut rows = [TileRow::default(); ROWS];
        for y in 0..ROWS {
            let above = open.get(y + 1).copied().unwrap_or(0);
            let mut row = TileRow::new(graph, corner + ivec2(0, y as i32), open[y], above);
            row.first_part = joiner.add_parts(row.starts.count_ones());
            let below = y.checked_sub(1).map_or_default(|y| rows[y]);
            for (shift, steps) in (-1..).zip(below.upward) {
                // Further steps between the same two runs join nothing more.
                let starts_above = if shift < 0 {
                    row.starts << 1
                } else {
                    row.starts >> shift
                };
                for x in bits(steps & (!(steps << 1) | below.starts | starts_above)) {
                    joiner.join(below.part(x), row.part(x + shift));
                }
            }
            let span = |cells: Range<i32>, piece| Span {
                start: cells.start as u16,
                end: cells.end as u16,
                piece,
            };
            for (side, x) in [(RimSide::West, 0), (RimSide::East, TILE_SIDE)] {
                if row.open >> x & 1 == 1 {
                    let (y, is_joined) = (corner.y + y as i32, (below.upward[1] >> x & 1) as i32);
                    joiner.extend_rim(side, span(y - is_joined..y + 1, row.part(x)));
                }
            }
            for (side, _) in [(RimSide::South, 0), (RimSide::North, ROWS - 1)]
                .into_iter()
                .filter(|it| it.1 == y)
            {
                for (run, part) in runs(row.open, row.starts).zip(row.first_part..) {
                    joiner.extend_rim(side, span(corner.x + run.start..corner.x + run.end, part));
                }
            }
            rows[y] = row;
        }
        Self {
            open: std::array::from_fn(|y| rows[y].open as u32),
            starts: std::array::from_fn(|y| rows[y].starts as u32),
            runs_before: std::array::from_fn(|y| rows[y].first_part as u16),
            pieces: joiner.number().iter().map(|&piece| piece as u16).collect(),
        }
    }

    /// `None` if the cell was closed when the tile was read.
    #[inline]
    pub fn piece(&self, node: NodeId) -> Option<Piece> {
        let (x, y) = (node.x() % TILE_SIDE, (node.y() % TILE_SIDE) as usize);
        let started = (self.starts[y] << (TILE_SIDE - 1 - x)).count_ones() as usize;
        (self.open[y] >> x & 1 == 1)
            .then(|| self.pieces[usize::from(self.runs_before[y]) + started - 1].into())
    }

    pub fn parts(&self) -> usize {
        self.pieces.len()
    }

    /// The first cell and the length of each run of its own cells that is open now, row by row.
    pub fn open_runs(&self, graph: &Graph, place: IVec2) -> impl Iterator<Item = (NodeId, u32)> {
        let corner = place * TILE_SIDE;
        let rows = (corner.y..).zip(open_rows(graph, place)).zip(self.starts);
        rows.flat_map(move |((y, open), starts)| {
            let open = open & u64::from(u32::MAX);
            let runs = runs(open, open & (!(open << 1) | u64::from(starts)));
            runs.map(move |run| (NodeId::new(corner.x + run.start, y), run.len() as u32))
        })
    }
}

fn open_rows(graph: &Graph, place: IVec2) -> [u64; ROWS] {
    let (corner, closed, mut rows) = (place * TILE_SIDE, graph.closed(LineAxis::Rows), [0; ROWS]);
    let shared = corner.x + TILE_SIDE;
    for ((y, row), word) in (corner.y..)
        .zip(&mut rows)
        .zip(closed.words_from(corner.y, corner.x))
    {
        let is_shared_open = shared < graph.extent().x && !closed.get(y, shared);
        *row = u64::from(!(word >> (corner.x % WORD_BITS)) as u32)
            | u64::from(is_shared_open) << TILE_SIDE;
    }
    rows
}

fn bits(mut all: u64) -> impl Iterator<Item = i32> {
    std::iter::from_fn(move || {
        let bit = (all != 0).then(|| all.trailing_zeros() as i32)?;
        all &= all - 1;
        Some(bit)
    })
}

fn runs(open: u64, starts: u64) -> impl Iterator<Item = Range<i32>> {
    bits(starts).map(move |start| {
        start..start + 1 + ((open & !starts) >> (start + 1)).trailing_ones() as i32
    })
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
    pub fn join<'a>(rim_at: impl Fn(IVec2) -> Option<&'a Rim>, joiner: &mut Joiner) -> Self {
        let rims: [_; SQUARES] = std::array::from_fn(|index| {
            rim_at(ivec2(index as i32 % BLOCK_SIDE, index as i32 / BLOCK_SIDE))
        });
        let parts_before = std::array::from_fn(|index| {
            let rim = rims.get(index).copied().flatten();
            joiner.add_parts(rim.map_or(0, |rim| rim.pieces))
        });
        for (axis, low, high) in [
            (LineAxis::Rows, RimSide::South, RimSide::North),
            (LineAxis::Columns, RimSide::West, RimSide::East),
        ] {
            let each_span = |line: i32, edge: RimSide, visit: &mut dyn FnMut(Span)| {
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
                joiner.join_lines();
            }
        }
        Self {
            parts_before,
            pieces: joiner.number().into(),
        }
    }

    /// The pieces of the square at `place` that belong to any of these, which are sorted.
    pub fn inner_pieces(&self, place: IVec2, pieces: &[Piece]) -> Vec<Piece> {
        let parts = &self.pieces
            [self.parts_before[slot(place)] as usize..self.parts_before[slot(place) + 1] as usize];
        (0..)
            .zip(parts)
            .filter(|(_, it)| pieces.binary_search(it).is_ok())
            .map(|(inner, _)| inner)
            .collect()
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
