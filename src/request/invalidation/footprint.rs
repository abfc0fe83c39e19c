//! A coarse picture of some cells, to tell at a glance that a path and an edit are far apart.

use bevy::prelude::*;

const SIDE: usize = 16;

/// One bit for each of 16 × 16 blocks. They repeat without end, so they cover any floor and new land.
#[derive(Clone, Copy, Debug, Default)]
pub struct Footprint {
    rows: [u16; SIDE],
    /// A block has 2 to the power of this many cells along each axis. That rises as the grid grows.
    shift: [u8; 2],
}

impl Footprint {
    /// Of the areas, in a grid whose floors have these bounds.
    #[inline]
    pub fn new(bounds: IRect, areas: impl IntoIterator<Item = IRect>) -> Self {
        let bits = |span: i32| span.unsigned_abs().bit_width().saturating_sub(SIDE.ilog2()) as u8;
        let shift = bounds.size().to_array().map(bits);
        let block = |cell: IVec2| ivec2(cell.x >> shift[0], cell.y >> shift[1]);
        let mut rows = [0; SIDE];
        for area in areas {
            let first = block(area.min);
            let more = (block(area.max) - first).min(IVec2::splat(SIDE as i32 - 1));
            let columns = (((2u32 << more.x) - 1) as u16).rotate_left(first.x as u32);
            (first.y..first.y + more.y + 1).for_each(|row| rows[row as usize % SIDE] |= columns);
        }
        Self { rows, shift }
    }

    pub fn add(&mut self, other: &Self) {
        let is_comparable = self.shift == other.shift || self.rows == [0; SIDE];
        self.rows = std::array::from_fn(|row| {
            if is_comparable {
                self.rows[row] | other.rows[row]
            } else {
                u16::MAX
            }
        });
        self.shift = other.shift;
    }

    #[inline]
    pub fn has(&self, cell: IVec2) -> bool {
        let [x, y] = [0, 1].map(|axis| (cell[axis] >> self.shift[axis]) as usize % SIDE);
        self.rows[y] >> x & 1 == 1
    }

    #[inline]
    pub fn meets(&self, other: &Self) -> bool {
        match self.shift == other.shift {
            true => (0..SIDE).fold(0, |common, row| common | self.rows[row] & other.rows[row]) != 0,
            false => self.rows != [0; SIDE] && other.rows != [0; SIDE],
        }
    }
}
