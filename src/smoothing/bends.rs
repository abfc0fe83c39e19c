//! A line from whose end needless bends are dropped as it grows.

use bevy::prelude::*;

use super::{clearance::Disc, polyline::Polyline};

pub const ROWS_PER_STEP: u64 = 4;
/// Costs that differ by less than this share are equal.
pub const COST_TOLERANCE: f32 = 1e-6;

pub struct Bends {
    pub line: Polyline,
    /// The cost of each leg since the last fixed point, where that has had to be measured.
    costs: Vec<Option<f32>>,
    /// How many points stay whatever follows: all up to a link's exit.
    fixed: usize,
    /// For a wide body, how far from walls each point since then is. A shortcut must be as far.
    rooms: Vec<f32>,
}

impl Bends {
    /// With room for about this many more points.
    pub fn new(start: Vec2, more: usize) -> Self {
        Self {
            line: Polyline::at(start, more),
            costs: Vec::new(),
            fixed: 1,
            rooms: Vec::new(),
        }
    }

    pub fn link_to(&mut self, exit: Vec2) {
        self.line.links.push(self.line.points.len() as u32);
        self.line.points.push(exit);
        self.pin();
    }

    /// Keeps the line so far as it is.
    pub fn pin(&mut self) {
        self.fixed = self.line.points.len();
        self.costs.clear();
        self.rooms.clear();
    }

    /// Adds a point, and returns about how many rows were checked.
    pub fn add(&mut self, body: Disc, point: Vec2) -> u64 {
        self.add_with_room(body, point, None)
    }

    /// The same for a point that is `room` from the walls.
    pub fn add_with_room(&mut self, body: Disc, point: Vec2, room: Option<f32>) -> u64 {
        let points = &mut self.line.points;
        let weighted = !body.view.has_one_cost();
        let (mut cost, mut rows) = (None, ROWS_PER_STEP);
        while points.len() > self.fixed
            && let [.., before, bend] = points[..]
        {
            let (first, second) = (bend - before, point - bend);
            if first.perp_dot(second) == 0.0 && first.dot(second) >= 0.0 {
                cost = None;
                // A leg that grows cell by cell retries its bend only each time that it doubles.
                let octave = |leg: Vec2| (leg.abs().max_element() as u32).checked_ilog2();
                if octave(first) == octave(first + second) {
                    points.pop();
                    self.costs.pop();
                    self.rooms.pop();
                    break;
                }
            } else if body.may_cut(before, bend, point) && {
                rows += (point - before).abs().max_element() as u64;
                Disc {
                    radius: room.map_or(body.radius, |room| needed_room(&self.rooms, room)),
                    ..body
                }
                .clears(before, point)
            } {
                if weighted && let Some(last) = self.costs.last_mut() {
                    let around = *last.get_or_insert_with(|| body.cost(before, bend))
                        + *cost.get_or_insert_with(|| body.cost(bend, point));
                    let across = body.cost(before, point);
                    if across > around * (1.0 + COST_TOLERANCE) {
                        break;
                    }
                    cost = Some(across);
                }
            } else {
                break;
            }
            points.pop();
            self.costs.pop();
            self.rooms.pop();
        }
        points.push(point);
        self.rooms.extend(room);
        if weighted {
            self.costs.push(cost);
        }
        rows
    }
}

/// How far from walls a shortcut past the last bend must stay. A bulge for one point does not pay.
fn needed_room(rooms: &[f32], next: f32) -> f32 {
    match *rooms {
        [.., before, bend] => bend.min(before.max(next)),
        [bend] => bend,
        [] => next,
    }
}
