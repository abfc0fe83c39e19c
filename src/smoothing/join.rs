//! Leads a body from where it really stands onto a line, without a step back to a cell centre.

use crate::topology::shape::CellShape;
use bevy::math::Vec2;

use super::{bends::COST_TOLERANCE, clearance::Disc, mode::Smoothing, polyline::Polyline};
use crate::topology::line;

/// Keeps a point on a cell's border inside that cell.
const INSIDE: f32 = 0.49;
/// Points closer than this, in cells, are one.
pub const SAME_POINT: f32 = 1e-3;
/// From further off than this, in cells, another route may be cheaper than getting onto the line.
const FURTHEST_JOIN: f32 = 2.0;

impl Polyline {
    /// Makes the line begin at `position`, which is in the cell of its first point.
    pub(crate) fn join_start(&mut self, body: Disc, smoothing: Smoothing, position: Vec2) {
        let first = self.points[0];
        if first.abs_diff_eq(position, SAME_POINT) {
            return;
        }
        let Some(next) = self.walked_to(1) else {
            return self.replace_start(1, &[position, first]);
        };
        // The step to where the line is one cell further on.
        let stride = (next - first) / (next - first).abs().max_element().max(1.0);
        let beside = first.lerp(next, line::nearest_fraction(first, next, position));
        let aim = match smoothing.on(body.view.graph) {
            Smoothing::AnyAngle => next,
            _ => first + stride,
        };
        let costs_no_more = || {
            let around = body.cost(position, first) + body.cost(first, aim);
            body.cost(position, aim) <= around * (1.0 + COST_TOLERANCE)
        };
        let exit = first + stride * INSIDE;
        let onto = if beside.abs_diff_eq(position, SAME_POINT) {
            next
        } else if body.clears(position, aim) && (body.view.has_one_cost() || costs_no_more()) {
            aim
        } else if body.view.cell_at(exit) == body.view.cell_at(first) && body.clears(position, exit)
        {
            exit
        } else if body.view.shape() == CellShape::Hex
            && body.view.cell_at(beside) != body.view.cell_at(first)
        {
            first
        } else {
            beside
        };
        let lead_in = [position, onto];
        self.replace_start(1, &lead_in[..if onto == next { 1 } else { 2 }]);
    }

    /// Makes the line begin at `position`, which has moved on since the line was planned.
    /// Returns false if the position is too far from the line.
    pub(crate) fn rejoin(&mut self, body: Disc, smoothing: Smoothing, position: Vec2) -> bool {
        let legs = (1..self.points.len()).filter(|&index| !self.is_link_exit(index));
        let nearest = legs.map(|index| {
            let (from, to) = (self.points[index - 1], self.points[index]);
            let beside = from.lerp(to, line::nearest_fraction(from, to, position));
            (beside.distance(position), index, beside)
        });
        // Of equally near legs, take the last: it leaves the least to walk.
        let Some((distance, index, beside)) = nearest.rev().min_by(|a, b| a.0.total_cmp(&b.0))
        else {
            return false;
        };
        let graph = body.view.graph;
        if body.view.cell_at(beside) == body.view.cell_at(position) {
            let is_bend = beside.abs_diff_eq(self.points[index], SAME_POINT);
            let lead_in: &[Vec2] = if is_bend { &[] } else { &[beside] };
            self.replace_start(index, lead_in);
            self.join_start(body, smoothing, position);
        } else if distance <= FURTHEST_JOIN
            && smoothing.on(graph) == Smoothing::AnyAngle
            && body.view.has_one_cost()
            && body.clears(position, self.points[index])
        {
            self.replace_start(index, &[position]);
        } else {
            return false;
        }
        true
    }

    /// Makes the line end at `position`, which is in the cell of its last point.
    pub(crate) fn join_end(&mut self, body: Disc, smoothing: Smoothing, position: Vec2) {
        self.reverse();
        self.join_start(body, smoothing, position);
        self.reverse();
    }
}
