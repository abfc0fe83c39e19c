//! Keeps a wide body its distance from walls, where there is room.
//!
//! Each cell of the path is moved away from the walls in half cells, until the body fits or no move
//! gives it more room.

use bevy::prelude::*;

use super::clearance::Disc;
use crate::topology::direction::Directions;

/// From a cell's centre to its sides, and the length of a move.
const HALF_CELL: f32 = 0.5;
/// A wider body keeps this far from walls. In cells.
pub const WIDEST_MARGIN: f32 = 8.0;

/// A point beside a cell of the path.
#[derive(Clone, Copy)]
pub struct Clearing {
    pub centre: Vec2,
    pub point: Vec2,
    /// How far it is from walls, up to the body's radius.
    pub room: f32,
}

impl Clearing {
    pub fn at(centre: Vec2) -> Self {
        Self {
            centre,
            point: centre,
            room: HALF_CELL,
        }
    }

    /// Also gives about how many rows were checked.
    pub fn beside(body: Disc, centre: Vec2) -> (Self, u64) {
        let (view, radius, mut rows) = (body.view, body.radius.min(WIDEST_MARGIN), 0);
        let mut fits = |from, to, radius: f32| {
            rows += (2.0 * radius) as u64;
            Disc { view, radius }.clears(from, to)
        };
        if fits(centre, centre, radius) {
            return (
                Self {
                    room: radius,
                    ..Self::at(centre)
                },
                rows,
            );
        }
        let cost = |point| view.cost_at(view.cell_at(point));
        let mut best = Self::at(centre);
        while best.room < radius {
            let room = radius.min(best.room + HALF_CELL);
            let steps = Directions::STRAIGHT
                .chain(!Directions::STRAIGHT)
                .map(|it| it.offset().as_vec2() * HALF_CELL);
            let mut points = [Vec2::ZERO]
                .into_iter()
                .chain(steps)
                .map(|step| best.point + step);
            match points
                .find(|&it| cost(it) <= cost(centre) && fits(it, it, room) && fits(centre, it, 0.0))
            {
                Some(point) => (best.point, best.room) = (point, room),
                None => break,
            }
        }
        (best, rows)
    }

    /// The points that lead from here to the next cell's clearing, each with its room.
    pub fn way_to(self, body: Disc, next: Self) -> impl Iterator<Item = (Vec2, f32)> {
        let room = self.room.min(next.room);
        let clears = |from, to, radius| Disc { radius, ..body }.clears(from, to);
        let mut mitres = [
            self.point + next.point - next.centre,
            next.point + self.point - self.centre,
        ]
        .into_iter();
        let between = if (self.point, next.point) == (self.centre, next.centre)
            || clears(self.point, next.point, room)
        {
            [None; 2]
        } else if let Some(mitre) =
            mitres.find(|&it| clears(self.point, it, room) && clears(it, next.point, room))
        {
            [Some((mitre, room)), None]
        } else if clears(self.point, next.point, HALF_CELL) {
            [None; 2]
        } else {
            [self.centre, next.centre].map(|it| Some((it, HALF_CELL)))
        };
        between
            .into_iter()
            .flatten()
            .chain([(next.point, next.room)])
    }
}
