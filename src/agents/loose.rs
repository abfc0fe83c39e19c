//! Following for a body that something else moves too: it heads for its next waypoint from
//! wherever it is, and need not touch any.

use bevy::prelude::*;

use super::{
    agent::{Activity, Agent, CellEvents, Gait},
    steering::{Following, Tick, Walk},
};
use crate::{
    grid::NavGrid,
    map::{area, line},
    requests::path::{Ahead, Footing, Path, Stretch},
    smoothing::clearance::Body,
};

/// This near to the end of the path or to a link, it is there. In cells.
const NEAR_STOP: f32 = 0.1;
/// This near to a bend, it turns.
const NEAR_BEND: f32 = 0.2;
/// This near to a bend, or past it, it turns if its body clears the way on.
const APPROACHING_BEND: f32 = 0.5;
/// A line that cuts a corner can bend with less room than this, where walls keep a soft body off.
const CORNER_ROOM: f32 = 0.3;
/// It turns when it is this near to such a bend.
const CORNER_REACH: f32 = 0.6;
/// A bend that is taken is moved on by this much at a time.
const SKIRTING: f32 = 1.0;

/// Steers a soft body that is far from its waypoint and still in its cell, or says that it is not.
#[inline]
pub fn cruise(tick: &Tick, agent: &mut Agent, path: &mut Path, position: Vec3) -> Option<()> {
    let (Ahead::Walk(waypoint), Footing::OnLine) = (path.ahead, path.footing) else {
        return None;
    };
    let here = tick.plane.at_height_of(position, path.at);
    let (length, distance) = (here.distance(waypoint), agent.speed * tick.seconds);
    let is_usual = (agent.activity, agent.gait) == (Activity::Walking, Gait::Even)
        && agent.cell_events == CellEvents::Off
        && 0.0 < distance
        && length > distance.max(APPROACHING_BEND * tick.cell_length)
        && tick.is_one_cell(here, path.at);
    is_usual.then(|| {
        path.at = here;
        (agent.velocity, agent.step) = ((waypoint - here) * (agent.speed / length), None);
    })
}

/// For a body that cannot get to its next bend: moves that on along the line, if it can see the place.
pub fn skirt_bend(path: &mut Path, grid: &NavGrid) -> Option<()> {
    let (
        Stretch {
            index, to: bend, ..
        },
        walker,
    ) = (path.leg(), path.walker(grid));
    let after = point_after(path, index).filter(|_| matches!(path.ahead, Ahead::Walk(_)))?;
    let further = bend.move_towards(after, SKIRTING);
    let sight = Body {
        view: (&walker.atlas.graph).into(),
        radius: 0.0,
    };
    let point = walker.projection().to_cell_space(path.at);
    sight
        .clears(point, further)
        .then(|| match further == after {
            true => path.pass(),
            false => path.shift_bend(grid, further),
        })
}

/// Where the line is walked to from the waypoint of this index.
fn point_after(path: &Path, index: usize) -> Option<Vec2> {
    let after = path.line().points.get(index + 1).copied();
    after.filter(|_| !path.line().is_link_exit(index + 1))
}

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
        let Stretch { index, from, to } = self.path.leg();
        let distance = point.distance(to);
        let Some(after) = point_after(self.path, index) else {
            return distance <= NEAR_STOP;
        };
        let body = Body {
            view: (&self.path.walker(self.tick.grid).atlas.graph).into(),
            radius: self.path.radius,
        };
        if self.following == Following::Jostled
            && distance <= CORNER_REACH
            && !(Body {
                radius: CORNER_ROOM,
                ..body
            })
            .clears(to, to)
        {
            return true;
        }
        let may_turn =
            distance <= APPROACHING_BEND || line::nearest_fraction(from, to, point) == 1.0;
        distance <= NEAR_BEND || (may_turn && body.clears(point, after))
    }
}
