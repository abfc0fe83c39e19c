//! Undoes the overlaps of bodies that touch.

use bevy::prelude::*;

use super::body::{Body, Role};
use crate::{graph::walker_graph::Graph, work::random};

/// Bodies this near may come to overlap within a stride.
pub const TOUCHING: f32 = 0.15;
/// An overlap this small is left, so that a crowd comes to rest.
pub const SLACK: f32 = 0.004;
/// The pressure of a crowd makes no overlap deeper than this.
const PRESSED: f32 = 0.04;
/// Bodies of different teams never get deeper into each other than this.
const FOES_SLACK: f32 = 0.03;
const MOST_PASSES: usize = 8;
/// How readily a body undoes an overlap, against 1 for one that walks right into the other.
const IDLE_YIELDING: f32 = 3.0;
const WALKING_YIELDING: f32 = 0.05;

/// `starts` has where each body began this stride.
pub fn separate(
    bodies: &mut [Body],
    contacts: &[[u32; 2]],
    starts: &[Vec2],
    seconds: f32,
    graphs: &[&Graph],
) {
    for _ in 0..MOST_PASSES {
        let mut deepest: f32 = 0.0;
        for &pair in contacts {
            let pair = pair.map(|index| index as usize);
            let Ok([a, b]) = bodies.get_disjoint_mut(pair) else {
                continue;
            };
            let (apart, spacing) = (a.point - b.point, a.spacing(b));
            if apart.length_squared() >= (spacing - SLACK).max(0.0).powi(2) {
                continue;
            }
            // An overlap that was there before is undone at walking pace.
            let before = starts[pair[0]].distance(starts[pair[1]]);
            let overlap = spacing.min(before + a.speed.max(b.speed) * seconds) - apart.length();
            if overlap <= 0.0 {
                continue;
            }
            let away = apart.try_normalize().unwrap_or_else(|| scatter(pair));
            let share = match [a.stands_firm(pair[0], b), b.stands_firm(pair[1], a)] {
                // Each undoes its own advance, so that neither is pushed.
                [false, false] if a.is_foe_of(b) => share(
                    (starts[pair[0]] - a.point).dot(away).max(f32::EPSILON),
                    (b.point - starts[pair[1]]).dot(away).max(f32::EPSILON),
                ),
                // Those behind press on, which keeps a group dense where it must narrow.
                [false, false] if a.goes_with(b) => share(b.standing.weight, a.standing.weight),
                [false, false] => share(yielding(a, b, -away), yielding(b, a, away)),
                [true, true] => share(
                    f32::from(a.role != Role::Solid),
                    f32::from(b.role != Role::Solid),
                ),
                are_firm => are_firm.map(|it| f32::from(!it)),
            };
            let pushes = [push(a, b, away), push(b, a, -away)];
            for (body, (push, share)) in [a, b].into_iter().zip(pushes.into_iter().zip(share)) {
                if share > 0.0 {
                    body.shift(push * overlap * share, graphs);
                }
            }
            deepest = deepest.max(overlap * (share[0] + share[1]));
        }
        if deepest <= SLACK {
            break;
        }
    }
}

/// Shortens the strides that have pressed bodies that go the same way deeper into each other than a push could mend.
pub fn hold_back(bodies: &mut [Body], contacts: &[[u32; 2]], starts: &[Vec2], graphs: &[&Graph]) {
    let mut passes = 0..MOST_PASSES;
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) && passes.next().is_some() {
        for pair in contacts.iter().map(|pair| pair.map(|index| index as usize)) {
            let Ok([a, b]) = bodies.get_disjoint_mut(pair) else {
                continue;
            };
            let (away, distance) = (a.point - b.point).normalize_and_length();
            let excess = starts[pair[0]]
                .distance(starts[pair[1]])
                .min(a.spacing(b) - PRESSED)
                - distance;
            if excess <= SLACK || !a.goes_with(b) {
                continue;
            }
            let advances = [
                (starts[pair[0]] - a.point).dot(away),
                (b.point - starts[pair[1]]).dot(away),
            ]
            .map(|it| it.max(0.0));
            let kept = (1.0 - excess / (advances[0] + advances[1])).max(0.0);
            for ((body, index), _) in [a, b]
                .into_iter()
                .zip(pair)
                .zip(advances)
                .filter(|it| it.1 > 0.0)
            {
                body.retake_stride(starts[index], (body.point - starts[index]) * kept, graphs);
                has_changed = true;
            }
        }
    }
}

/// Takes back the strides that have left bodies of different teams in each other.
pub fn keep_foes_apart(bodies: &mut [Body], foes: &[[u32; 2]], starts: &[Vec2]) {
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for pair in foes.iter().map(|pair| pair.map(|index| index as usize)) {
            let [a, b] = pair.map(|index| &bodies[index]);
            let least = starts[pair[0]]
                .distance(starts[pair[1]])
                .min(a.radius + b.radius - FOES_SLACK);
            if a.point.distance(b.point) < least {
                for index in pair {
                    let body = &mut bodies[index];
                    if body.role != Role::Solid && body.point != starts[index] {
                        (body.point, body.open_cell, has_changed) = (starts[index], None, true);
                    }
                }
            }
        }
    }
}

/// How much of an overlap a body undoes. One that walks into another gives way, so no pressure
/// builds up in a queue.
fn yielding(body: &Body, other: &Body, towards_other: Vec2) -> f32 {
    other.standing.weight
        * match body.role {
            Role::Walking => {
                WALKING_YIELDING + body.wanted.normalize_or_zero().dot(towards_other).max(0.0)
            }
            Role::Idle | Role::Solid => IDLE_YIELDING,
        }
}

/// The move that takes a body one unit `away` from the other. An idle one goes to the side of a
/// walker, which would otherwise push it along.
fn push(body: &Body, other: &Body, away: Vec2) -> Vec2 {
    if (body.role, other.role) != (Role::Idle, Role::Walking) || body.gathers_with(other) {
        return away;
    }
    let across = away.perp_dot(other.wanted);
    away - away.perp() * across.signum() * away.dot(other.wanted.normalize_or_zero()).max(0.0)
}

pub fn share(a: f32, b: f32) -> [f32; 2] {
    let sum = (a + b).max(f32::MIN_POSITIVE);
    [a / sum, b / sum]
}

/// A direction in which to part two bodies on the very same point.
fn scatter([first, second]: [usize; 2]) -> Vec2 {
    let coordinate = |axis| f32::from(random::hash([first as u64, second as u64, axis]) as i16);
    Vec2::new(coordinate(0), coordinate(1)).normalize_or(Vec2::X)
}
