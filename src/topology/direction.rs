//! The eight directions of a square grid, and sets of them. Hexes use six of them.

use bevy::math::{IVec2, ivec2};
use std::ops::{BitAnd, BitOr, Not};

pub const OFFSETS: [IVec2; 8] = [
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

    #[inline]
    pub const fn opposite(self) -> Self {
        self.turned(4)
    }

    /// This direction, turned anticlockwise by eighths of a circle.
    #[inline]
    pub const fn turned(self, eighths: i8) -> Self {
        Self(self.0.wrapping_add_signed(eighths) & 7)
    }
}

/// A set of directions, one bit each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Directions(pub u8);

impl Directions {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(u8::MAX);
    pub const STRAIGHT: Self = Self(0b0101_0101);
    /// The steps between hexes, in axial coordinates.
    pub const HEX: Self = Self(0b1101_1101);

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

impl BitAnd for Directions {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for Directions {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Not for Directions {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self(!self.0)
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
