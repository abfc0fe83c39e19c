//! All that differs between the geometry of squares and that of hexes.
//!
//! In *cell space*, centres have whole coordinates. For hexes that space is skewed, so lengths are
//! measured in *the plane*, where all neighbours are 1 apart. For squares the two are the same.

use bevy::{
    math::{DVec2, I64Vec2, dvec2},
    prelude::*,
};

use super::{
    area,
    direction::{Direction, Directions},
    hex,
    line::{self, Crossing},
};

/// From one row of hexes to the next, in the plane: half the root of 3.
const HEX_ROW: f32 = 0.866_025_4;
/// Many lines between centres run along the sides of hexes, and rounding would take them to and
/// fro between two. So the sides are taken to be off by this much.
const HEX_BIAS: DVec2 = dvec2(0.0021, 0.0008);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CellShape {
    #[default]
    Square,
    Hex,
}

impl CellShape {
    /// The directions in which a cell has a side.
    #[inline]
    pub const fn sides(self) -> Directions {
        match self {
            Self::Square => Directions::STRAIGHT,
            Self::Hex => Directions::HEX,
        }
    }

    /// The side across which one cell lies from the other, if they share one.
    #[inline]
    pub fn side_between(self, from: IVec2, to: IVec2) -> Option<Direction> {
        let span = to.saturating_sub(from);
        Some(Direction::towards(span)).filter(|&it| it.offset() == span && self.sides().has(it))
    }

    /// The cell that holds a point of cell space.
    #[inline]
    pub fn cell_at(self, point: Vec2) -> IVec2 {
        match self {
            Self::Square => area::cell_at(point),
            Self::Hex => hex::cell_at(point.as_dvec2() + HEX_BIAS),
        }
    }

    /// Like [`Self::cell_at`], unless the point is not a number, or is very far outside any grid.
    pub fn cell_in_reach(self, point: Vec2) -> Option<IVec2> {
        let limit = Vec2::splat(2.0 * area::MAX_COORDINATE as f32);
        point.abs().cmple(limit).all().then(|| self.cell_at(point))
    }

    /// The cells from one point of cell space to another, in order.
    #[inline]
    pub fn crossings(self, from: Vec2, to: Vec2) -> impl Iterator<Item = Crossing> {
        let mut squares = line::crossings(from, to);
        let mut hexes = (self == Self::Hex)
            .then(|| hex::crossings(from.as_dvec2() + HEX_BIAS, to.as_dvec2() + HEX_BIAS));
        std::iter::from_fn(move || match &mut hexes {
            Some(hexes) => hexes.next(),
            None => squares.next(),
        })
    }

    /// Converts a point or a displacement of cell space.
    #[inline]
    pub fn to_plane(self, point: Vec2) -> Vec2 {
        match self {
            Self::Square => point,
            Self::Hex => vec2(point.x + point.y / 2.0, point.y * HEX_ROW),
        }
    }

    #[inline]
    pub fn to_cell_space(self, point: Vec2) -> Vec2 {
        match self {
            Self::Square => point,
            Self::Hex => vec2(point.x - point.y / HEX_ROW / 2.0, point.y / HEX_ROW),
        }
    }

    #[inline]
    pub fn length(self, span: Vec2) -> f32 {
        self.to_plane(span).length()
    }

    #[inline]
    pub fn length_squared(self, span: IVec2) -> u64 {
        let I64Vec2 { x, y } = span.as_i64vec2();
        let squares = (x * x) as u64 + (y * y) as u64;
        squares.saturating_add_signed(if self == Self::Hex { x * y } else { 0 })
    }

    /// The shortest way from a cell of one rectangle to a cell of the other. Of equals, it starts on
    /// the lowest, leftmost cell.
    #[inline]
    pub fn span(self, from: IRect, to: IRect) -> IVec2 {
        let span = area::span(from, to);
        if self == Self::Square {
            return span;
        }
        // A row of hexes is nearest half a hex further back for each row between, and so is a column.
        let (least, most) = (
            to.min.saturating_sub(from.max),
            to.max.saturating_sub(from.min),
        );
        let back = (-(span.yx() >> 1_i32)).clamp(least, most);
        let spans = [span.with_x(back.x), span.with_y(back.y)];
        std::cmp::min_by_key(spans[0], spans[1], |&it| {
            (self.length_squared(it), std::cmp::Reverse((it.y, it.x)))
        })
    }

    /// The cell of `body` that is nearest to `cell`.
    #[inline]
    pub fn nearest(self, body: IRect, cell: IVec2) -> IVec2 {
        cell - self.span(body, area::single(cell))
    }

    /// The most by which a coordinate changes over this length.
    #[inline]
    pub fn along_axis(self, length: f32) -> f32 {
        match self {
            Self::Square => length,
            Self::Hex => length / HEX_ROW,
        }
    }

    /// How much further than a square a cell reaches from its centre, along an axis.
    #[inline]
    pub fn overhang(self) -> f32 {
        match self {
            Self::Square => 0.0,
            Self::Hex => 1.0 / 6.0,
        }
    }

    /// The unit vector of the plane that points across a side.
    #[inline]
    pub fn normal(self, side: Direction) -> Vec2 {
        self.to_plane(side.offset().as_vec2())
    }

    /// The two ends of a side, from the centre of its cell, in the plane.
    pub fn ends_of(self, side: Direction) -> [Vec2; 2] {
        let half = match self {
            Self::Square => 0.5,
            Self::Hex => 0.25 / HEX_ROW,
        };
        let normal = self.normal(side);
        [-half, half].map(|along| normal / 2.0 + normal.perp() * along)
    }
}
