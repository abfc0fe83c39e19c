//! A coarse picture of some cells, to tell at a glance that a path and an edit are far apart.

use bevy::math::{IRect, IVec2};

const SIDE: usize = 16;

/// One bit for each of 16 × 16 blocks that cover the grid.
#[derive(Clone, Copy, Debug, Default)]
pub struct Footprint([u16; SIDE]);

impl Footprint {
    /// Of the areas, in a grid with these bounds.
    #[inline]
    pub fn new(bounds: IRect, areas: impl IntoIterator<Item = IRect>) -> Self {
        let bits = |span: i32| (u32::BITS - span.leading_zeros()).saturating_sub(SIDE.ilog2());
        let shift = bounds.size().to_array().map(bits);
        let block = |cell: IVec2| {
            let local = cell.clamp(bounds.min, bounds.max) - bounds.min;
            (local.x >> shift[0], (local.y >> shift[1]) as usize)
        };
        let mut rows = [0; SIDE];
        for area in areas {
            let ((left, bottom), (right, top)) = (block(area.min), block(area.max));
            let columns = ((2u32 << right) - (1 << left)) as u16;
            rows[bottom..=top]
                .iter_mut()
                .for_each(|row| *row |= columns);
        }
        Self(rows)
    }

    pub fn add(&mut self, other: &Self) {
        self.0 = std::array::from_fn(|row| self.0[row] | other.0[row]);
    }

    #[inline]
    pub fn meets(&self, other: &Self) -> bool {
        (0..SIDE).fold(0, |common, row| common | self.0[row] & other.0[row]) != 0
    }
}
