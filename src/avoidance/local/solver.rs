//! Moves soft bodies: each steps aside from those that it would meet, and then overlaps are undone.
//!
//! A sidestep follows from the wanted velocities alone, never from other sidesteps. With no such
//! feedback, two bodies cannot oscillate from side to side.

use bevy::math::Vec2;

use super::{
    body::{Body, Role},
    neighbours::Neighbours,
};
use crate::{graph::walker_graph::Graph, work::random};

/// Bodies notice each other when their edges are this near.
const SIGHT: f32 = 1.4;
/// Neighbours are listed again when a body has moved this far. Two such moves and two strides are
/// less than [`SIGHT`], so no two touch unnoticed.
const DRIFT: f32 = 0.35;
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
/// Bodies this near may come to overlap within a stride.
pub const TOUCHING: f32 = 0.15;
/// An overlap this small is left, so that a crowd comes to rest.
const SLACK: f32 = 0.004;
const MOST_PASSES: usize = 8;
/// A tick is cut into parts in which nobody moves further than this.
const LONGEST_STRIDE: f32 = 0.2;
const MOST_STRIDES: f32 = 16.0;

#[derive(Default)]
pub struct Solver {
    pub bodies: Vec<Body>,
    /// The pairs that touch, or nearly.
    pub contacts: Vec<[u32; 2]>,
    neighbours: Neighbours,
    sidesteps: Vec<Vec2>,
    starts: Vec<Vec2>,
}

impl Solver {
    pub fn tick(&mut self, seconds: f32, graphs: &[&Graph]) {
        let movers = self.bodies.iter().filter(|body| body.role == Role::Walking);
        let squared_speeds = movers.map(|body| body.wanted.length_squared());
        let fastest = squared_speeds.fold(0.0, f32::max).sqrt();
        let needed = fastest * seconds / LONGEST_STRIDE;
        let strides = needed.ceil().clamp(1.0, MOST_STRIDES);
        for _ in 0..strides as u32 {
            self.neighbours.refresh(&self.bodies, SIGHT, DRIFT);
            self.look_ahead(2.0 * fastest * seconds / strides, graphs);
            self.stride(seconds / strides, graphs);
            self.separate(seconds / strides, graphs);
        }
        for &index in self.contacts.as_flattened() {
            self.bodies[index as usize].is_touching = true;
        }
    }

    fn look_ahead(&mut self, closing: f32, graphs: &[&Graph]) {
        self.sidesteps.clear();
        self.sidesteps.resize(self.bodies.len(), Vec2::ZERO);
        self.contacts.clear();
        for &pair in &self.neighbours.pairs {
            let [first, second] = pair.map(|index| index as usize);
            let (a, b) = (&self.bodies[first], &self.bodies[second]);
            let near = a.radius + b.radius + TOUCHING + closing;
            if a.point.distance_squared(b.point) < near * near {
                self.contacts.push(pair);
            }
            if let Some(sidestep) = sidestep(a, b, graphs) {
                let share = share(dodging(a), dodging(b));
                self.sidesteps[first] += sidestep * share[0];
                self.sidesteps[second] -= sidestep * share[1];
            }
        }
    }

    fn stride(&mut self, seconds: f32, graphs: &[&Graph]) {
        self.starts.clear();
        for (body, &sidestep) in self.bodies.iter_mut().zip(&self.sidesteps) {
            self.starts.push(body.point);
            body.watch_for_jam(seconds);
            let velocity = if sidestep == Vec2::ZERO && body.memory.dodge == Vec2::ZERO {
                body.wanted
            } else {
                dodge(body, sidestep, seconds)
            };
            if body.role != Role::Solid && velocity != Vec2::ZERO {
                body.shift(velocity * seconds, graphs);
            }
        }
    }

    fn separate(&mut self, seconds: f32, graphs: &[&Graph]) {
        for _ in 0..MOST_PASSES {
            let mut deepest: f32 = 0.0;
            for &pair in &self.contacts {
                let pair = pair.map(|index| index as usize);
                let Ok([a, b]) = self.bodies.get_disjoint_mut(pair) else {
                    continue;
                };
                let (apart, spacing) = (a.point - b.point, a.spacing(b));
                if apart.length_squared() >= (spacing - SLACK).max(0.0).powi(2) {
                    continue;
                }
                // An overlap that was there before is undone at walking pace.
                let before = self.starts[pair[0]].distance(self.starts[pair[1]]);
                let pace = a.speed.max(b.speed) * seconds;
                let overlap = spacing.min(before + pace) - apart.length();
                if overlap <= 0.0 {
                    continue;
                }
                let away = apart.try_normalize().unwrap_or_else(|| scatter(pair));
                let share = share(yielding(a, -away), yielding(b, away));
                a.shift(away * overlap * share[0], graphs);
                b.shift(-away * overlap * share[1], graphs);
                deepest = deepest.max(overlap * (share[0] + share[1]));
            }
            if deepest <= SLACK {
                break;
            }
        }
    }
}

/// Eases a body into a sidestep, or out of it. Returns its velocity.
fn dodge(body: &mut Body, sidestep: Vec2, seconds: f32) -> Vec2 {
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
fn sidestep(a: &Body, b: &Body, graphs: &[&Graph]) -> Option<Vec2> {
    let (offset, closing) = (b.point - a.point, a.wanted - b.wanted);
    let spacing = a.spacing(b);
    let room = (spacing + PASSING_GAP) * (spacing + PASSING_GAP) * closing.length_squared();
    // Most pairs miss. One branch on that is predicted far better than two.
    if (offset.dot(closing) <= 0.0) | (closing.perp_dot(offset).powi(2) >= room) {
        return None;
    }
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

/// How much of a sidestep a body takes on.
fn dodging(body: &Body) -> f32 {
    match body.role {
        Role::Walking => 1.0,
        Role::Idle | Role::Solid => 0.0,
    }
}

/// How much of an overlap a body undoes. One that walks into another gives way, so no pressure
/// builds up in a queue.
fn yielding(body: &Body, towards_other: Vec2) -> f32 {
    match body.role {
        Role::Walking => 0.05 + body.wanted.normalize_or_zero().dot(towards_other).max(0.0),
        Role::Idle => 3.0,
        Role::Solid => 0.0,
    }
}

fn share(a: f32, b: f32) -> [f32; 2] {
    let sum = (a + b).max(f32::MIN_POSITIVE);
    [a / sum, b / sum]
}

/// A direction in which to part two bodies on the very same point.
fn scatter([first, second]: [usize; 2]) -> Vec2 {
    let coordinate = |axis| f32::from(random::hash([first as u64, second as u64, axis]) as i16);
    Vec2::new(coordinate(0), coordinate(1)).normalize_or(Vec2::X)
}
