//! Whether a round body can move along a straight line, and what that costs.

use super::contact::{barred, first_contact};
use crate::topology::line::Crossing;
use crate::topology::{direction::Directions, shape::CellShape};
use bevy::math::{IVec2, Vec2};

use crate::{
    graph::{bitboard::LineAxis, view::View},
    map::cost::CLOSED,
    topology::line,
};

/// Even a point keeps this far from walls, so that it never slips through a corner.
pub const LEAST_RADIUS: f32 = 0.01;
/// An overlap this small comes from rounding, and counts as touching.
const TOUCH: f64 = 1e-4;

#[derive(Clone, Copy)]
pub struct Disc<'a> {
    pub view: View<'a>,
    /// The radius in cells.
    pub radius: f32,
}

impl Disc<'_> {
    /// A quick test of the point where a shortcut passes the bend, which is where most of them
    /// fail.
    #[inline]
    pub fn may_cut(&self, from: Vec2, bend: Vec2, to: Vec2) -> bool {
        let passing = from.lerp(to, line::nearest_fraction(from, to, bend));
        self.view.cost_at(self.view.cell_at(passing)) != CLOSED
    }

    /// Whether the body stays off edges, and off cells that are closed or have a surcharge.
    #[inline]
    pub fn clears(&self, from: Vec2, to: Vec2) -> bool {
        match self.view.shape() {
            CellShape::Square => {
                self.clears_squares(from, to)
                    && (!self.view.graph.barriers().exist() || self.clears_sides(from, to))
            }
            CellShape::Hex => {
                !self.is_obstructed(self.view.cell_at(from))
                    && to.is_finite()
                    && self.clears_sides(from, to)
            }
        }
    }

    fn is_obstructed(&self, cell: IVec2) -> bool {
        let node = self.view.graph.node(cell);
        node.is_none_or(|it| {
            self.view
                .is_obstructed(LineAxis::Rows, it.y(), it.x(), it.x())
        })
    }

    fn clears_sides(&self, from: Vec2, to: Vec2) -> bool {
        let solid = |cell| match self.view.shape() == CellShape::Hex && self.is_obstructed(cell) {
            true => Directions::ALL,
            false => barred(self.view, cell),
        };
        first_contact(
            self.view,
            from,
            to,
            self.radius.max(LEAST_RADIUS) - TOUCH as f32,
            solid,
        )
        .is_none()
    }

    /// Each row, or each column if there are fewer, is one look at a bitboard.
    fn clears_squares(&self, from: Vec2, to: Vec2) -> bool {
        let graph = self.view.graph;
        let offset = graph.numbering.offset_at(from.as_ivec2()).as_dvec2();
        let [from, to] = [from, to].map(|point| point.as_dvec2() - offset);
        let (span, radius) = (to - from, f64::from(self.radius.max(LEAST_RADIUS)) - TOUCH);
        let (low, high) = (from.min(to) - radius + 0.5, from.max(to) + radius + 0.5);
        let inside = low.cmpge([1.0; 2].into()) & high.cmplt((graph.extent() - 1).as_dvec2());
        if !inside.all() {
            return false;
        }
        let axis = if span.x.abs() >= span.y.abs() {
            LineAxis::Rows
        } else {
            LineAxis::Columns
        };
        let split = |cell: IVec2| axis.split(cell.x, cell.y);
        let ((first_line, first), (last_line, last)) =
            (split(low.as_ivec2()), split(high.as_ivec2()));
        let ((rise, run), (line, position)) =
            (axis.split(span.x, span.y), axis.split(from.x, from.y));
        if rise.abs() < TOUCH {
            return (first_line..=last_line)
                .all(|at| !self.view.is_obstructed(axis, at, first, last));
        }
        // A cell is hit if its centre is within this distance, along its line, of the body's track.
        let reach = (radius * span.length() + 0.5 * (run.abs() + rise.abs())) / rise.abs();
        let slope = run / rise;
        (first_line..=last_line).all(|at| {
            let track = position + (f64::from(at) - line) * slope;
            let (near, far) = ((track - reach + 1.0) as i32, (track + reach) as i32);
            !self
                .view
                .is_obstructed(axis, at, near.max(first), far.min(last))
        })
    }

    /// Cell cost integrated along the line, in hundredths.
    pub fn cost(&self, from: Vec2, to: Vec2) -> f32 {
        let part = |crossing: Crossing| {
            f64::from(self.view.cost_at(crossing.cell))
                * f64::from(crossing.leaves - crossing.enters)
        };
        // Smoothing spends most of its time here, so squares get a loop of their own.
        let sum: f64 = match self.view.shape() {
            CellShape::Square => line::crossings(from, to).map(part).sum(),
            shape => shape.crossings(from, to).map(part).sum(),
        };
        sum as f32 * self.view.shape().length(to - from)
    }
}
