//! Following for a body that something else moves too: it heads for its next waypoint from
//! wherever it is, and need not touch any.

use bevy::prelude::*;

use super::steering::Walk;
use crate::{
    map::{area, line},
    requests::path::{Ahead, Stretch},
    smoothing::clearance::Body,
};

/// This near to the end of the path or to a link, it is there. In cells.
const NEAR_STOP: f32 = 0.1;
/// This near to a bend, it turns.
const NEAR_BEND: f32 = 0.2;
/// This near to a bend, or past it, it turns if its body clears the way on.
const APPROACHING_BEND: f32 = 0.5;

impl Walk<'_> {
    /// Sets the velocity that it wants. Returns where its body is, which only a link changes.
    pub fn walk_loose(&mut self) -> Vec3 {
        loop {
            let point = self.point();
            self.enter(area::cell_at(point));
            match self.path.ahead {
                Ahead::Walk(_) if self.is_done_with_leg(point) => self.path.pass(),
                Ahead::Walk(waypoint) if self.tick.seconds > 0.0 => {
                    let span = waypoint - self.path.at;
                    let speed = self.speed / self.drag(area::cell_at(point));
                    self.agent.velocity = (span / self.tick.seconds).clamp_length_max(speed);
                    return self.path.at;
                }
                Ahead::Link(exit) => return self.take_link(exit),
                Ahead::Walk(_) | Ahead::Nothing => return self.path.at,
            }
        }
    }

    fn is_done_with_leg(&self, point: Vec2) -> bool {
        let (Stretch { index, from, to }, line) = (self.path.leg(), self.path.line());
        let distance = point.distance(to);
        let Some(&after) = line
            .points
            .get(index + 1)
            .filter(|_| !line.is_link_exit(index + 1))
        else {
            return distance <= NEAR_STOP;
        };
        let body = Body {
            view: (&self.path.walker(self.tick.grid).atlas.graph).into(),
            radius: self.path.radius,
        };
        let may_turn =
            distance <= APPROACHING_BEND || line::nearest_fraction(from, to, point) == 1.0;
        distance <= NEAR_BEND || (may_turn && body.clears(point, after))
    }
}
