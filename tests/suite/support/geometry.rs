//! Straight lines over a model, in cell space.

use bevy::{math::DVec2, prelude::*};

use super::{Model, cells};

impl Model {
    /// How near the line comes to a closed cell or the edge of the grid, up to `most`.
    pub fn clearance(&self, from: Vec2, to: Vec2, most: f32) -> f32 {
        let walls = near(from, to, most).filter(|&cell| !self.is_open(cell));
        let distances = walls.map(|wall| distance(from.as_dvec2(), to.as_dvec2(), wall) as f32);
        distances.fold(most, f32::min)
    }

    /// Cell cost integrated along the line. It is infinite if the line enters a closed cell.
    pub fn line_cost(&self, from: Vec2, to: Vec2) -> f64 {
        let shares =
            near(from, to, 0.0).map(|cell| (cell, share(from.as_dvec2(), to.as_dvec2(), cell)));
        let crossed = shares.filter(|&(_, share)| share > 1e-6);
        let costs = crossed.map(|(cell, share)| share * self.cost(cell).unwrap_or(f64::INFINITY));
        costs.sum::<f64>() * f64::from(from.distance(to))
    }
}

/// At least the cells within `reach` of the line.
fn near(from: Vec2, to: Vec2, reach: f32) -> impl Iterator<Item = IVec2> {
    let [low, high] = [from.min(to) - reach, from.max(to) + reach].map(|at| at.round().as_ivec2());
    let across = (to - from).normalize_or_zero().perp();
    let is_near = move |cell: &IVec2| across.dot(cell.as_vec2() - from).abs() < reach + 0.71;
    cells(IRect::from_corners(low, high)).filter(is_near)
}

/// The share of the line that lies in a cell.
fn share(from: DVec2, to: DVec2, cell: IVec2) -> f64 {
    let [a, b] = [-0.5, 0.5].map(|side| (cell.as_dvec2() + side - from) / (to - from));
    (a.max(b).min_element().min(1.0) - a.min(b).max_element().max(0.0)).max(0.0)
}

/// Between the line and a cell's square: at an end of the one, or a corner of the other.
fn distance(from: DVec2, to: DVec2, cell: IVec2) -> f64 {
    if from != to && share(from, to, cell) > 0.0 {
        return 0.0;
    }
    let (centre, span) = (cell.as_dvec2(), to - from);
    let ends = [from, to].map(|end| end.distance(end.clamp(centre - 0.5, centre + 0.5)));
    let corners = [(-0.5, -0.5), (-0.5, 0.5), (0.5, -0.5), (0.5, 0.5)].map(|offset| {
        let corner = centre + DVec2::from(offset);
        let along = (corner - from).dot(span) / span.length_squared().max(1e-12);
        corner.distance(from + span * along.clamp(0.0, 1.0))
    });
    ends.into_iter()
        .chain(corners)
        .fold(f64::INFINITY, f64::min)
}
