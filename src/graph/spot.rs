//! Cells and directions in the compact form that searches use.

use bevy::math::{IVec2, ivec2};

/// A cell of a graph, counted from the corner of the closed border that surrounds it. Thanks to
/// that border, every neighbour of an open spot exists. Spots sort row by row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Spot(u32);

impl Spot {
    #[inline]
    pub const fn new(x: i32, y: i32) -> Self {
        Self(((y << 16) + x) as u32)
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

const OFFSETS: [IVec2; 8] = [
    ivec2(1, 0),
    ivec2(1, 1),
    ivec2(0, 1),
    ivec2(-1, 1),
    ivec2(-1, 0),
    ivec2(-1, -1),
    ivec2(0, -1),
    ivec2(1, -1),
];

/// One of eight directions, anticlockwise from east.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Direction(u8);

impl Direction {
    pub const EAST: Self = Self(0);
    pub const NORTH: Self = Self(2);
    pub const WEST: Self = Self(4);
    pub const SOUTH: Self = Self(6);
    pub const STRAIGHT: [Self; 4] = [Self::EAST, Self::NORTH, Self::WEST, Self::SOUTH];

    /// The direction whose offset has the signs of `delta`; east for none.
    #[inline]
    pub fn towards(delta: IVec2) -> Self {
        const BY_SIGNS: [[u8; 3]; 3] = [[5, 6, 7], [4, 0, 0], [3, 2, 1]];
        let signs = delta.signum() + 1;
        Self(BY_SIGNS[signs.y as usize][signs.x as usize])
    }

    #[inline]
    pub const fn index(self) -> usize {
        (self.0 & 7) as usize
    }

    #[inline]
    pub const fn offset(self) -> IVec2 {
        OFFSETS[self.index()]
    }

    #[inline]
    pub const fn is_diagonal(self) -> bool {
        self.0 & 1 == 1
    }

    /// Turned anticlockwise by eighths of a circle.
    #[inline]
    pub const fn turned(self, eighths: i8) -> Self {
        Self(self.0.wrapping_add_signed(eighths) & 7)
    }
}

/// A set of directions, one bit each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Directions(pub u8);

impl Directions {
    pub const ALL: Self = Self(u8::MAX);
    pub const STRAIGHT: Self = Self(0b0101_0101);

    #[inline]
    pub const fn has(self, direction: Direction) -> bool {
        self.0 >> direction.index() & 1 == 1
    }

    #[inline]
    pub const fn with(self, direction: Direction) -> Self {
        Self(self.0 | 1 << direction.index())
    }

    /// The directions that pass `test`.
    #[inline]
    pub fn such_that(mut test: impl FnMut(Direction) -> bool) -> Self {
        Self((0..8).fold(0, |set, bit| set | u8::from(test(Direction(bit))) << bit))
    }
}

impl Iterator for Directions {
    type Item = Direction;

    #[inline]
    fn next(&mut self) -> Option<Direction> {
        (self.0 != 0).then(|| {
            let direction = Direction(self.0.trailing_zeros() as u8);
            self.0 &= self.0 - 1;
            direction
        })
    }
}
