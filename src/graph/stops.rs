//! Where straight jumps end, one bit a cell for each direction.
//!
//! Each direction has the grid turned its own way, so that every jump is the same scan towards
//! higher positions, with no branch on the direction to mispredict.

use std::hint::select_unpredictable;

use bevy::math::IVec2;

use super::{bitboard::LineAxis, node::NodeId};
use crate::topology::direction::{Direction, Directions};

/// The bits of 64 cells of a line.
#[derive(Clone, Copy)]
struct StopWord {
    stops: u64,
    closed: u64,
}

#[derive(Clone)]
struct StopBoard {
    /// The words of neighbouring lines are adjacent, as sweeps move from line to line.
    words: Vec<StopWord>,
    lines: usize,
    along_rows: bool,
    /// A position is `origin` plus `sign` times the coordinate.
    origin: i32,
    sign: i32,
}

/// All cells start closed, and those of the graph's border stay so, which ends every scan.
#[derive(Clone)]
pub struct Stops([StopBoard; 4]);

#[derive(Clone, Copy)]
pub struct Jump {
    pub steps: i32,
    /// Whether the cell where the jump ends is open.
    pub lands: bool,
}

impl StopBoard {
    fn new(extent: IVec2, direction: Direction) -> Self {
        let (axis, sign) = (LineAxis::along(direction), direction.offset().element_sum());
        let (lines, length) = axis.split(extent.x as usize, extent.y as usize);
        let closed = StopWord {
            stops: u64::MAX,
            closed: u64::MAX,
        };
        Self {
            words: vec![closed; lines * length.div_ceil(u64::BITS as usize)],
            lines,
            along_rows: axis == LineAxis::Rows,
            origin: if sign > 0 { 0 } else { length as i32 - 1 },
            sign,
        }
    }

    /// The line and the position along it.
    #[inline(always)]
    fn locate(&self, node: NodeId) -> (usize, u32) {
        let line = select_unpredictable(self.along_rows, node.y(), node.x());
        let along = node.x() ^ node.y() ^ line;
        (line as usize, (self.origin + self.sign * along) as u32)
    }
}

impl Stops {
    pub fn bytes(&self) -> usize {
        self.0.iter().map(|board| size_of_val(&*board.words)).sum()
    }

    pub fn new(extent: IVec2) -> Self {
        Self(Direction::STRAIGHT.map(|direction| StopBoard::new(extent, direction)))
    }

    /// Sets the directions whose jumps end on an open cell; `None` closes it. Returns by how many
    /// that raises the stops on open cells.
    #[inline]
    pub fn set(&mut self, node: NodeId, stops: Option<Directions>) -> i64 {
        let mut added = 0;
        for (board, direction) in self.0.iter_mut().zip(Direction::STRAIGHT) {
            let (line, position) = board.locate(node);
            let word = &mut board.words[(position / u64::BITS) as usize * board.lines + line];
            let bit = position % u64::BITS;
            let with = |bits: u64, value: bool| bits & !(1 << bit) | u64::from(value) << bit;
            let count = |word: &StopWord| ((word.stops & !word.closed) >> bit & 1) as i64;
            added -= count(word);
            word.stops = with(word.stops, stops.is_none_or(|stops| stops.has(direction)));
            word.closed = with(word.closed, stops.is_none());
            added += count(word);
        }
        added
    }

    #[inline(always)]
    pub fn jump(&self, from: NodeId, direction: Direction) -> Jump {
        let board = &self.0[direction.index() / 2];
        let (line, start) = board.locate(from);
        let (mut column, bit) = ((start + 1) / u64::BITS, (start + 1) % u64::BITS);
        let mut word = board.words[column as usize * board.lines + line];
        word.stops &= u64::MAX << bit;
        while word.stops == 0 {
            column += 1;
            word = board.words[column as usize * board.lines + line];
        }
        let bit = word.stops.trailing_zeros();
        Jump {
            steps: (column * u64::BITS + bit - start) as i32,
            lands: word.closed >> bit & 1 == 0,
        }
    }
}
