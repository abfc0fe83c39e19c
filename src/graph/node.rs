//! Cells in the compact form that searches use.

use crate::map::numbering::Numbering;
use bevy::math::{IVec2, ivec2};

use crate::topology::direction::{Direction, OFFSETS};

/// The id of every cell is below this.
const NUMBERED: u32 = 1 << 31;

/// A cell of a graph, counted from the corner of the closed border that surrounds it. Thanks to
/// that border, every neighbour of an open node exists. Ids sort row by row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(u32);

impl NodeId {
    #[inline]
    pub const fn new(x: i32, y: i32) -> Self {
        Self(((y << 16) + x) as u32)
    }

    #[inline]
    pub const fn at(xy: IVec2) -> Self {
        Self::new(xy.x, xy.y)
    }

    /// `None` for a cell that is out of bounds.
    #[inline]
    pub fn of(numbering: &Numbering, cell: IVec2) -> Option<Self> {
        numbering
            .addresses
            .contains(cell)
            .then(|| Self::at(numbering.place(cell)))
    }

    /// The same cell's node in another numbering.
    pub fn renumbered(self, old: &Numbering, new: &Numbering) -> Self {
        Self::at(old.place_in(new, self.xy()))
    }

    /// An id that is no cell's, for a node that its graph knows by a number.
    #[inline]
    pub const fn numbered(number: u32) -> Self {
        Self(NUMBERED + number)
    }

    #[inline]
    pub const fn number(self) -> Option<u32> {
        self.0.checked_sub(NUMBERED)
    }

    #[inline]
    pub const fn x(self) -> i32 {
        (self.0 & 0xffff) as i32
    }

    #[inline]
    pub const fn y(self) -> i32 {
        (self.0 >> 16) as i32
    }

    #[inline]
    pub fn xy(self) -> IVec2 {
        ivec2(self.x(), self.y())
    }

    #[inline]
    pub fn step(self, direction: Direction) -> Self {
        self.steps(direction, 1)
    }

    #[inline]
    pub fn steps(self, direction: Direction, count: i32) -> Self {
        const PACKED: [i32; 8] = {
            let mut packed = [0; 8];
            let mut index = 0;
            while index < 8 {
                packed[index] = (OFFSETS[index].y << 16) + OFFSETS[index].x;
                index += 1;
            }
            packed
        };
        Self(
            self.0
                .wrapping_add_signed(PACKED[direction.index()] * count),
        )
    }
}
