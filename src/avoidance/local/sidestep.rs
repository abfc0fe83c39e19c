//! How a body steps aside from those that it would meet.
//!
//! A sidestep follows from the wanted velocities alone, never from other sidesteps. With no such
//! feedback, two bodies cannot oscillate from side to side.

use bevy::prelude::*;

use super::{
    body::{Body, Role},
    contacts::{SLACK, share},
};
use crate::graph::walker_graph::Graph;

/// Bodies aim to pass with this much between them.
const PASSING_GAP: f32 = 0.08;
/// A sidestep is planned to take at least this long a walk.
const SHORTEST_SIDESTEP: f32 = 0.3;
/// The fastest sidestep, as a multiple of the speed. A body that dodges into a wall still advances.
const SHARPEST_SIDESTEP: f32 = 1.5;
/// A sidestep builds up and fades over a walk of about this length.
const EASING: f32 = 0.25;
/// Bodies that would miss by less than this pass on the right.
const DEAD_AHEAD: f32 = 0.02;
/// The share of their spacing that must be free of walls, for one body to pass beside another.
const ENOUGH_ROOM: f32 = 0.95;

/// Eases a body into a sidestep, or out of it. Returns its velocity.
pub fn dodge(body: &mut Body, sidestep: Vec2, seconds: f32) -> Vec2 {
    let sharpest = SHARPEST_SIDESTEP * body.speed;
    let sidestep = sidestep.clamp_length_max(sharpest);
    let dodge = &mut body.memory.dodge;
    // A body that has slowed down would otherwise drift sideways on the dodge that it had.
    *dodge = dodge
        .clamp_length_max(sharpest)
        .lerp(sidestep, (seconds * body.speed / EASING).min(1.0));
    if sidestep == Vec2::ZERO && dodge.length() <= SLACK * body.speed {
        *dodge = Vec2::ZERO;
    }
    (body.wanted + *dodge).clamp_length_max(body.speed)
}

/// The change in `a`'s velocity, relative to `b`'s, with which the two just miss.
#[inline]
pub fn sidestep(a: &Body, b: &Body, graphs: &[&Graph]) -> Option<Vec2> {
    let (offset, closing) = (b.point - a.point, a.wanted - b.wanted);
    let misses = |spacing: f32| {
        let room = (spacing + PASSING_GAP) * (spacing + PASSING_GAP) * closing.length_squared();
        // Most pairs miss. One branch on that is predicted far better than two.
        (offset.dot(closing) <= 0.0) | (closing.perp_dot(offset).powi(2) >= room)
    };
    if misses(a.radius + b.radius) {
        return None;
    }
    let spacing = Some(a.spacing(b)).filter(|&it| !misses(it))?;
    let speed = closing.length();
    let heading = closing / speed;
    let to_the_left = heading.perp_dot(offset);
    let left = heading.perp();
    let passes_right = to_the_left > -DEAD_AHEAD;
    let mut side = if passes_right { -left } else { left };
    // A body that has to do all of the dodging needs room for it.
    let lone_dodger = match (a.role, b.role) {
        (Role::Walking, Role::Walking) => None,
        (Role::Walking, _) => Some((a, b, 1.0)),
        (_, Role::Walking) => Some((b, a, -1.0)),
        _ => return None,
    };
    if let Some((dodger, other, sign)) = lone_dodger {
        if other.course.is_at_door {
            return None;
        }
        let has_room = |side: &Vec2| {
            let way = *side * sign;
            (dodger.slide(graphs[dodger.walker], other.point, way * spacing) - other.point).dot(way)
                >= ENOUGH_ROOM * spacing
        };
        side = [side, -side].into_iter().find(has_room)?;
    }
    let lacking = spacing + PASSING_GAP + side.dot(offset);
    let run = (offset.dot(heading) - spacing / 2.0).max(SHORTEST_SIDESTEP);
    Some(side * (lacking * speed / run))
}

/// How much of a sidestep each of two bodies takes on.
pub fn dodging(a: &Body, b: &Body) -> [f32; 2] {
    let part =
        |body: &Body, other: &Body| f32::from(body.role == Role::Walking) * other.standing.weight;
    share(part(a, b), part(b, a))
}
