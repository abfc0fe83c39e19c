//! Straight lines over a model, in cell space.

use bevy::{math::DVec2, prelude::*};
use bevy_gridpath::prelude::*;

use super::{HEX, Model, cell_at, cells, sides};

/// Many lines run along the sides of hexes. The crate takes a point to lie this much further on, so
/// that such a line is in one hex.
const HEX_SHIFT: Vec2 = vec2(0.0021, 0.0008);

/// Where a point of cell space lies if the centres of neighbours are 1 apart.
fn plane(movement: GridMovement, point: Vec2) -> DVec2 {
    let point = point.as_dvec2();
    match movement {
        HEX => DVec2::X * point.x + DVec2::from_angle(60_f64.to_radians()) * point.y,
        _ => point,
    }
}

/// The cell whose centre is nearest.
pub fn cell_under(movement: GridMovement, point: Vec2) -> IVec2 {
    let square = cell_at(point);
    let away = |cell: &IVec2| {
        plane(movement, point - cell.as_vec2() + HEX_SHIFT)
            .length()
            .to_bits()
    };
    let near = cells(IRect::from_corners(square - 1, square + 1));
    near.filter(|_| movement == HEX)
        .min_by_key(away)
        .unwrap_or(square)
}

impl Model {
    fn plane(&self, point: Vec2) -> DVec2 {
        plane(self.movement, point)
    }

    pub fn distance(&self, from: Vec2, to: Vec2) -> f32 {
        self.plane(to - from).length() as f32
    }

    /// How near the line comes to a closed cell, a thin wall or the rim of the grid, up to `most`.
    pub fn clearance(&self, from: Vec2, to: Vec2, most: f32) -> f32 {
        let (line, mut least) = ([from, to].map(|end| self.plane(end)), f64::from(most));
        for cell in self.near(from, to, most) {
            if !self.is_open(cell) && self.share(from, to, cell) > 0.0 {
                return 0.0;
            }
            for next in sides(self.movement).iter().map(|side| cell + side) {
                if !self.is_open(cell) || (self.bars(cell, next) && self.bars(next, cell)) {
                    least = least.min(distance(line, self.side_between(cell, next)));
                }
            }
        }
        least as f32
    }

    /// Whether the line passes an edge in a direction that it bars.
    pub fn crosses_edge(&self, from: Vec2, to: Vec2) -> bool {
        let line = [from, to].map(|end| self.plane(end));
        self.near(from, to, 0.0).any(|cell| {
            sides(self.movement).iter().any(|&side| {
                self.bars(cell, cell + side)
                    && self.plane(side.as_vec2()).dot(line[1] - line[0]) > 0.0
                    && distance(line, self.side_between(cell, cell + side)) < 1e-6
            })
        })
    }

    /// Cell cost integrated along the line. It is infinite if the line enters a closed cell.
    pub fn line_cost(&self, from: Vec2, to: Vec2) -> f64 {
        let shares = self
            .near(from, to, 0.0)
            .map(|cell| (cell, self.share(from, to, cell)));
        let crossed = shares.filter(|&(_, share)| share > 1e-6);
        let costs = crossed.map(|(cell, share)| share * self.cost(cell).unwrap_or(f64::INFINITY));
        costs.sum::<f64>() * self.plane(to - from).length()
    }

    /// At least the cells within `reach` of the line.
    fn near(&self, from: Vec2, to: Vec2, reach: f32) -> impl Iterator<Item = IVec2> {
        let reach = if self.movement == HEX {
            1.5 * reach + 0.3
        } else {
            reach
        };
        let [low, high] =
            [from.min(to) - reach, from.max(to) + reach].map(|at| at.round().as_ivec2());
        let across = (to - from).normalize_or_zero().perp();
        let is_near = move |cell: &IVec2| across.dot(cell.as_vec2() - from).abs() < reach + 0.71;
        cells(IRect::from_corners(low, high)).filter(is_near)
    }

    /// The share of the line that lies in a cell.
    fn share(&self, from: Vec2, to: Vec2, cell: IVec2) -> f64 {
        let shift = if self.movement == HEX {
            HEX_SHIFT
        } else {
            Vec2::ZERO
        };
        let [from, to] = [from, to].map(|end| self.plane(end - cell.as_vec2()) + self.plane(shift));
        let (mut enters, mut leaves) = (0.0_f64, 1.0_f64);
        for side in sides(self.movement) {
            let [a, b] = [from, to].map(|end| end.dot(self.plane(side.as_vec2())) - 0.5);
            match (a > 0.0, b > 0.0) {
                (true, true) => return 0.0,
                (true, false) => enters = enters.max(a / (a - b)),
                (false, true) => leaves = leaves.min(a / (a - b)),
                (false, false) => {}
            }
        }
        (leaves - enters).max(0.0)
    }

    /// The ends of the side that two cells share, in the plane.
    fn side_between(&self, one: IVec2, other: IVec2) -> [DVec2; 2] {
        let [one, other] = [one, other].map(|cell| self.plane(cell.as_vec2()));
        let half = (180.0 / sides(self.movement).len() as f64)
            .to_radians()
            .tan()
            / 2.0;
        [-half, half].map(|along| one.midpoint(other) + (other - one).perp() * along)
    }
}

/// Between two lines: none if they cross, or else at an end of one.
fn distance(one: [DVec2; 2], other: [DVec2; 2]) -> f64 {
    let parts = |[a, b]: [DVec2; 2], [c, d]: [DVec2; 2]| {
        (b - a).perp_dot(c - a) * (b - a).perp_dot(d - a) < -1e-12
    };
    let to_end = |[a, b]: [DVec2; 2], end: DVec2| {
        let along = (end - a).dot(b - a) / a.distance_squared(b).max(1e-12);
        end.distance(a.lerp(b, along.clamp(0.0, 1.0)))
    };
    let ends = [
        other.map(|it| to_end(one, it)),
        one.map(|it| to_end(other, it)),
    ];
    match parts(one, other) && parts(other, one) {
        true => 0.0,
        false => ends.into_iter().flatten().fold(f64::INFINITY, f64::min),
    }
}
