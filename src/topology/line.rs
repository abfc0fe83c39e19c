//! The cells under a straight line.

use bevy::math::{DVec2, IRect, IVec2, Vec2, Vec2Swizzles};

use super::area;

/// A line's passage through one cell, from and to a fraction of the line's length.
#[derive(Clone, Copy, Debug)]
pub struct Crossing {
    pub cell: IVec2,
    pub enters: f32,
    pub leaves: f32,
}

impl Crossing {
    /// Whether the line from `from` to `to` really enters the cell. Rounding can make it touch a
    /// corner.
    pub fn is_entered(&self, from: Vec2, to: Vec2) -> bool {
        const GRAZE: f32 = 0.01;
        self.leaves == 1.0 || (self.leaves - self.enters) * from.distance(to) > GRAZE
    }
}

/// The squares from one point of cell space to another, in order. Where the line passes exactly
/// through a corner, the next cell is the diagonal one.
#[inline]
pub fn crossings(from: Vec2, to: Vec2) -> impl Iterator<Item = Crossing> {
    let (first, last) = (area::cell_at(from), area::cell_at(to));
    let step = last.saturating_sub(first).signum();
    let span = (to.as_dvec2() - from.as_dvec2()).abs();
    let span = DVec2::select(step.cmpeq(IVec2::ZERO), DVec2::ONE, span);
    // Fractions are kept multiplied by both spans: that is exact between cell centres, so corners
    // tie.
    let (per_cell, scale) = (span.yx(), span.element_product().recip());
    let mut borders = (first.as_dvec2() + step.as_dvec2() * 0.5 - from.as_dvec2()).abs() * per_cell;
    let mut next = Some((first, 0.0));
    std::iter::from_fn(move || {
        let (cell, enters) = next.take()?;
        let mut leaves = 1.0;
        if cell != last {
            let ahead = DVec2::select(cell.cmpeq(last), DVec2::INFINITY, borders);
            let crossed = ahead.cmple(ahead.yx());
            leaves = (if crossed.x { ahead.x } else { ahead.y } * scale) as f32;
            borders += DVec2::select(crossed, per_cell, DVec2::ZERO);
            next = Some((cell + IVec2::select(crossed, step, IVec2::ZERO), leaves));
        }
        Some(Crossing {
            cell,
            enters,
            leaves,
        })
    })
}

/// The fraction of the way from `from` to `to` at which the line is nearest to `point`.
#[inline]
pub fn nearest_fraction(from: Vec2, to: Vec2, point: Vec2) -> f32 {
    let along = to - from;
    let length_squared = along.length_squared().max(f32::MIN_POSITIVE);
    ((point - from).dot(along) / length_squared).clamp(0.0, 1.0)
}

/// The fraction of the way at which a line first comes within `margin`, along both axes, of the
/// centre of a cell of `area`.
#[inline]
pub fn entry(from: Vec2, to: Vec2, area: IRect, margin: f32) -> Option<f32> {
    let (low, high) = (area.min.as_vec2() - margin, area.max.as_vec2() + margin);
    if !(from.max(to).cmpge(low) & from.min(to).cmple(high)).all() {
        return None;
    }
    let (mut enters, mut leaves) = (0.0_f32, 1.0_f32);
    for axis in (0..2).filter(|&axis| from[axis] != to[axis]) {
        let [a, b] = [low, high].map(|side| (side[axis] - from[axis]) / (to[axis] - from[axis]));
        (enters, leaves) = (enters.max(a.min(b)), leaves.min(a.max(b)));
    }
    (enters <= leaves).then_some(enters)
}

/// Whether two straight lines come nearer to each other than `distance`.
pub fn come_within([a, b]: [Vec2; 2], [c, d]: [Vec2; 2], distance: f32) -> bool {
    let parts = |from: Vec2, to: Vec2, one: Vec2, other: Vec2| {
        (to - from).perp_dot(one - from) * (to - from).perp_dot(other - from) < 0.0
    };
    let is_near = |from: Vec2, to, point| {
        from.lerp(to, nearest_fraction(from, to, point))
            .distance_squared(point)
            < distance * distance
    };
    (parts(a, b, c, d) && parts(c, d, a, b))
        || is_near(a, b, c)
        || is_near(a, b, d)
        || is_near(c, d, a)
        || is_near(c, d, b)
}
