//! One bit a cell, for scanning 64 cells of a row or a column at once.

use crate::topology::direction::Direction;

pub const WORD_BITS: i32 = u64::BITS as i32;

/// Bits addressed by line and by position along it. All start set, and those of the graph's border
/// stay set, which is what ends every scan.
#[derive(Clone)]
pub struct Bitboard {
    /// The words of neighbouring lines are adjacent, as searches move from line to line.
    words: Vec<u64>,
    lines: usize,
}

impl Bitboard {
    pub fn new(lines: i32, length: i32) -> Self {
        let lines = lines as usize;
        Self {
            words: vec![u64::MAX; lines * (length as usize).div_ceil(WORD_BITS as usize)],
            lines,
        }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.words)
    }

    #[inline]
    fn locate(&self, line: i32, position: i32) -> (usize, u32) {
        let position = position as u32;
        let index = (position / u64::BITS) as usize * self.lines + line as usize;
        (index, position % u64::BITS)
    }

    /// The word that holds `position`, in this line and in each one after it.
    pub fn words_from(&self, line: i32, position: i32) -> &[u64] {
        &self.words[self.locate(line, position).0..][..self.lines - line as usize]
    }

    #[inline]
    pub fn get(&self, line: i32, position: i32) -> bool {
        let (index, bit) = self.locate(line, position);
        self.words[index] >> bit & 1 == 1
    }

    #[inline]
    pub fn set(&mut self, line: i32, position: i32, value: bool) {
        let (index, bit) = self.locate(line, position);
        let word = &mut self.words[index];
        *word = *word & !(1 << bit) | u64::from(value) << bit;
    }

    /// The first set position at or after `position`.
    #[inline]
    pub fn next(&self, line: i32, mut position: i32) -> i32 {
        let (mut index, bit) = self.locate(line, position);
        let mut word = self.words[index] >> bit;
        while word == 0 {
            position = (position | (WORD_BITS - 1)) + 1;
            index += self.lines;
            word = self.words[index];
        }
        position + word.trailing_zeros() as i32
    }

    /// The last set position at or before `position`.
    #[inline]
    pub fn previous(&self, line: i32, mut position: i32) -> i32 {
        let (mut index, bit) = self.locate(line, position);
        let mut word = self.words[index] << (u64::BITS - 1 - bit);
        while word == 0 {
            position = (position & !(WORD_BITS - 1)) - 1;
            index -= self.lines;
            word = self.words[index];
        }
        position - word.leading_zeros() as i32
    }

    /// Whether a bit is set from `first` to `last`.
    #[inline]
    pub fn any(&self, line: i32, mut first: i32, last: i32) -> bool {
        while first <= last {
            let (index, bit) = self.locate(line, first);
            let word = self.words[index] >> bit;
            if word != 0 {
                return first + word.trailing_zeros() as i32 <= last;
            }
            first += WORD_BITS - bit as i32;
        }
        false
    }
}

/// Whether lines are rows or columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineAxis {
    Rows,
    Columns,
}

impl LineAxis {
    /// The axis whose lines run in a straight direction.
    #[inline]
    pub fn along(direction: Direction) -> Self {
        match direction.offset().y {
            0 => Self::Rows,
            _ => Self::Columns,
        }
    }

    /// Splits coordinates into a line and a position along it.
    #[inline]
    pub fn split<T>(self, x: T, y: T) -> (T, T) {
        match self {
            Self::Rows => (y, x),
            Self::Columns => (x, y),
        }
    }
}
