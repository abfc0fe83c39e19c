//! Moves soft bodies: each takes its lane and steps aside from others, and then overlaps are undone.

use super::detour;
use super::detour::Alert;
use std::collections::VecDeque;

use bevy::prelude::*;

use super::{
    body::{Body, Queueing, Role},
    contacts::{self, TOUCHING},
    lane::{self, LANE_RANGE, LaneDemand, LaneUser},
    neighbours::Neighbours,
    sidestep::{dodge, dodging, sidestep},
};
use crate::{graph::walker_graph::Graph, smoothing::clearance::Disc};

/// Bodies notice each other when their edges are this near.
const SIGHT: f32 = 1.4;
/// Neighbours are listed again when a body has moved this far. Two such moves and two strides are
/// less than [`SIGHT`], so no two touch unnoticed.
const DRIFT: f32 = 0.35;
/// A tick is cut into parts in which nobody moves further than this.
pub const LONGEST_STRIDE: f32 = 0.2;
const MOST_STRIDES: f32 = 64.0;
/// Pushes and all, no body moves faster than this many times its speed.
const FASTEST: f32 = 1.2;
/// Another body is right ahead if the cosine of its bearing is above this.
const AHEAD: f32 = 0.5;
/// A lane must keep a body's centre this far from walls.
const LANE_CLEARANCE: f32 = 0.25;
/// Ground in a lane may cost this many times as much as that on the straight way.
const COSTLIEST_LANE: f32 = 1.5;
/// The queue for a door reaches this many bodies deep.
const LONGEST_QUEUE: u8 = 8;

/// What the other bodies mean for one, in one stride.
#[derive(Clone, Copy, Default)]
struct Outlook {
    sidestep: Vec2,
    lane: LaneDemand,
    queueing: Queueing,
    has_company: bool,
    /// It touches one that does not go its way to the end.
    meets_stranger: bool,
    is_in_the_way: bool,
    touches: bool,
    /// How many bodies that will not make way it is about to run into.
    obstacles: u8,
}

/// The further waypoints of a body that may pass some within this tick.
pub struct Sprint {
    pub body: usize,
    pub waypoints: VecDeque<Vec2>,
    /// In the space of its grid.
    pub speed: f32,
    pub passed: usize,
}

/// What a tick takes from the grid.
pub struct Arena<'a> {
    pub graphs: &'a [&'a Graph],
    /// The axes of the plane, in the space of the grid.
    pub axes: [Vec3; 2],
}

impl Arena<'_> {
    #[inline]
    fn length(&self, span: Vec2) -> f32 {
        (self.axes[0] * span.x + self.axes[1] * span.y).length()
    }

    /// Whether a body can leave the straight way by `shift`, and still see its waypoint.
    fn is_clear(&self, body: &Body, shift: Vec2) -> bool {
        let (view, end) = (self.graphs[body.walker].into(), body.point + shift);
        let straight = body.point.move_towards(body.waypoint, shift.length());
        let [point, end, straight, waypoint] = [body.point, end, straight, body.waypoint]
            .map(|it| Body::in_cell_space(self.graphs[body.walker], it));
        let (disc, sight) = (
            Disc {
                view,
                radius: LANE_CLEARANCE,
            },
            Disc { view, radius: 0.0 },
        );
        let mean_cost = |to: Vec2| disc.cost(point, to) / view.shape().length(to - point);
        disc.clears(point, end)
            && sight.clears(end, waypoint)
            && (view.has_one_cost() || mean_cost(end) <= COSTLIEST_LANE * mean_cost(straight))
    }
}

#[derive(Default)]
pub struct Solver {
    pub bodies: Vec<Body>,
    pub sprints: Vec<Sprint>,
    /// The pairs that touch, or nearly.
    pub contacts: Vec<[u32; 2]>,
    /// Those of them that are of different teams.
    foes: Vec<[u32; 2]>,
    /// The bodies that may need a new path.
    pub alerts: Vec<(usize, Alert)>,
    outlooks: Vec<Outlook>,
    neighbours: Neighbours,
    starts: Vec<Vec2>,
}

impl Solver {
    /// No body wants to go faster than `fastest`, unless it sprints.
    pub fn tick(&mut self, seconds: f32, fastest: f32, arena: &Arena) {
        self.alerts.clear();
        self.aim_sprinters(f32::MIN_POSITIVE, arena);
        let fastest = self
            .sprints
            .iter()
            .map(|it| self.bodies[it.body].speed)
            .fold(fastest, f32::max);
        let strides = (fastest * seconds / LONGEST_STRIDE)
            .ceil()
            .clamp(1.0, MOST_STRIDES);
        let seconds = seconds / strides;
        for _ in 0..strides as u32 {
            self.aim_sprinters(seconds, arena);
            self.neighbours.refresh(&self.bodies, SIGHT, DRIFT);
            self.look_ahead(2.0 * fastest * seconds, arena.graphs);
            self.stride(seconds, arena);
            contacts::separate(
                &mut self.bodies,
                &self.contacts,
                &self.starts,
                seconds,
                arena.graphs,
            );
            self.end_stride(seconds, arena);
        }
        for &index in self.contacts.as_flattened() {
            self.bodies[index as usize].is_touching = true;
        }
    }

    /// The follower names one waypoint in a tick, so a fast body would lose time at each bend.
    fn aim_sprinters(&mut self, seconds: f32, arena: &Arena) {
        for sprint in &mut self.sprints {
            let body = &mut self.bodies[sprint.body];
            while let Some(&after) = sprint.waypoints.front()
                && body.has_rounded_bend(after, arena.graphs)
            {
                body.waypoint = after;
                sprint.waypoints.pop_front();
                body.course.turn = sprint.waypoints.front().map_or(0.0, |&next| {
                    (after - body.point).perp_dot(next - after).signum()
                });
                sprint.passed += 1;
            }
            let way = body.waypoint - body.point;
            let heading = body.memory.lane.heading(way);
            body.speed = (sprint.speed / arena.length(heading)).min(way.length() / seconds);
            body.wanted = heading * body.speed;
        }
    }

    fn look_ahead(&mut self, closing: f32, graphs: &[&Graph]) {
        self.outlooks.clear();
        self.outlooks.resize(self.bodies.len(), Outlook::default());
        self.contacts.clear();
        self.foes.clear();
        for &pair in &self.neighbours.pairs {
            let indices = pair.map(|index| index as usize);
            let [a, b] = indices.map(|index| &self.bodies[index]);
            let (squared, radii) = (a.point.distance_squared(b.point), a.radius + b.radius);
            let touches = squared < (radii + TOUCHING + closing).powi(2);
            let is_abreast = squared < (radii + LANE_RANGE).powi(2) && a.goes_with(b);
            // Those of one pace keep their distance by their lanes alone.
            let sidestep = sidestep(a, b, graphs).filter(|_| !(is_abreast && a.keeps_pace_with(b)));
            if !(touches || is_abreast || sidestep.is_some()) {
                continue;
            }
            let Ok([first, second]) = self.outlooks.get_disjoint_mut(indices) else {
                continue;
            };
            if touches {
                self.contacts.push(pair);
                (first.touches, second.touches) = (true, true);
                let is_stranger = !is_abreast || a.end != b.end;
                first.meets_stranger |= is_stranger;
                second.meets_stranger |= is_stranger;
                first.is_in_the_way |=
                    (a.role, b.role) == (Role::Idle, Role::Walking) && !a.gathers_with(b);
                second.is_in_the_way |=
                    (b.role, a.role) == (Role::Idle, Role::Walking) && !a.gathers_with(b);
                self.foes.extend(a.is_foe_of(b).then_some(pair));
                first.queueing = first.queueing.max(queueing(a, b, is_abreast));
                second.queueing = second.queueing.max(queueing(b, a, is_abreast));
            }
            if is_abreast {
                (first.has_company, second.has_company) = (true, true);
                let spreads = !a.course.keeps_place && (a.end == b.end || a.course.turn != 0.0);
                lane::keep_apart(
                    [a, b].map(lane_user),
                    squared.sqrt() - radii,
                    spreads,
                    [&mut first.lane, &mut second.lane],
                );
            }
            if let Some(sidestep) = sidestep {
                let share = dodging(a, b);
                first.sidestep += sidestep * share[0];
                second.sidestep -= sidestep * share[1];
                first.obstacles = first.obstacles.saturating_add(b.is_obstacle_to(a).into());
                second.obstacles = second.obstacles.saturating_add(a.is_obstacle_to(b).into());
            } else if touches {
                first.obstacles = first.obstacles.max(b.is_obstacle_to(a).into());
                second.obstacles = second.obstacles.max(a.is_obstacle_to(b).into());
            }
        }
    }

    fn stride(&mut self, seconds: f32, arena: &Arena) {
        self.starts.clear();
        for (body, outlook) in self.bodies.iter_mut().zip(&self.outlooks) {
            self.starts.push(body.point);
            let is_among = outlook.has_company && !outlook.meets_stranger;
            body.queueing = outlook.queueing.max(if is_among {
                Queueing::Among
            } else {
                Queueing::Free
            });
            body.watch_for_jam(seconds, outlook.is_in_the_way);
            if body.memory.lane.is_in_use(outlook.lane)
                && body.role == Role::Walking
                && !body.is_vehicle
            {
                let (mut lane, way) = (body.memory.lane, body.waypoint - body.point);
                lane.adjust(
                    way,
                    (body.course.turn, body.course.room),
                    outlook.lane,
                    body.speed * seconds,
                    |shift| arena.is_clear(body, shift),
                );
                (body.memory.lane, body.wanted) = (lane, lane.heading(way) * body.speed);
            }
            let mut velocity = body.wanted;
            if outlook.sidestep != Vec2::ZERO || body.memory.dodge != Vec2::ZERO {
                let dodged = dodge(body, outlook.sidestep, seconds);
                velocity = if body.is_vehicle { velocity } else { dodged };
            }
            if body.role != Role::Solid && velocity != Vec2::ZERO {
                body.shift(velocity * (seconds * body.haste()), arena.graphs);
            }
        }
    }

    fn end_stride(&mut self, seconds: f32, arena: &Arena) {
        for ((body, &start), outlook) in
            self.bodies.iter_mut().zip(&self.starts).zip(&self.outlooks)
        {
            if outlook.touches && body.role != Role::Solid {
                let velocity = (body.point - start) / seconds;
                let steady = if body.is_vehicle {
                    velocity
                } else {
                    body.steadied(velocity, seconds)
                };
                let steady = steady
                    * (FASTEST * body.top_speed / arena.length(steady).max(f32::MIN_POSITIVE))
                        .min(1.0);
                if steady.distance_squared(velocity) > contacts::SLACK * contacts::SLACK {
                    body.retake_stride(start, steady * seconds, arena.graphs);
                }
            }
        }
        contacts::hold_back(&mut self.bodies, &self.contacts, &self.starts, arena.graphs);
        contacts::keep_foes_apart(&mut self.bodies, &self.foes, &self.starts);
        for (index, ((body, &start), outlook)) in self
            .bodies
            .iter_mut()
            .zip(&self.starts)
            .zip(&self.outlooks)
            .enumerate()
        {
            body.end_stride(start, seconds);
            let mut alert = detour::alert(body, outlook.obstacles, seconds);
            if body.is_cornered() {
                body.back_off(arena.graphs[body.walker]);
                alert = Some(Alert::Cornered);
            }
            self.alerts.extend(alert.map(|it| (index, it)));
            if body.role == Role::Walking
                && body.course.may_hurry
                && (outlook.has_company || body.memory.lag > 0.0)
            {
                body.note_lag(start, seconds, outlook.has_company);
            }
        }
    }
}

fn lane_user(body: &Body) -> LaneUser<'_> {
    LaneUser {
        point: body.point,
        heading: body.wanted.normalize_or_zero(),
        turn: body.course.turn,
        lane: &body.memory.lane,
    }
}

/// What a body that it touches means for this one.
fn queueing(body: &Body, other: &Body, go_together: bool) -> Queueing {
    match other.queueing {
        _ if other.course.is_at_door => return Queueing::ForDoor(LONGEST_QUEUE),
        Queueing::ForDoor(left @ 1..) => return Queueing::ForDoor(left - 1),
        _ => {}
    }
    // By the mean of their headings, so that each cannot be behind the other.
    let heading = if go_together {
        body.wanted + other.wanted
    } else {
        body.wanted
    };
    let is_ahead = || {
        (other.point - body.point)
            .normalize_or_zero()
            .dot(heading.normalize_or_zero())
            > AHEAD
    };
    match go_together {
        true if is_ahead() && other.queueing == Queueing::Barred => Queueing::Barred,
        true if is_ahead() && body.end == other.end => Queueing::Behind,

        false if body.is_foe_of(other) && is_ahead() => Queueing::Barred,
        _ => Queueing::Free,
    }
}
