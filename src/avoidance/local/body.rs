//! A soft body as the solver sees it. Lengths are in cells and times in seconds.

use super::lane::Lane;
use crate::avoidance::rules::Standing;
use crate::smoothing::clearance::Disc;
use crate::topology::shape::CellShape;
use bevy::prelude::*;

use crate::{agent::walls::Walls, graph::walker_graph::Graph};

/// A body is jammed while it fails to get this much nearer to its waypoint.
const JAM_RANGE: f32 = 0.6;
/// A body starts to squeeze after the time in which it could have walked this far, and this long at
/// least.
const SQUEEZE_AFTER_CELLS: f32 = 1.5;
const SQUEEZE_AFTER_SECONDS: f32 = 0.5;
/// After this many times as long, a body needs a new path.
const CORNERED_AFTER_JAMS: f32 = 4.0;
/// Beside and behind those that go its way, it waits this many times as long before it squeezes.
const AMONG_JAMS: f32 = 3.0;
const BEHIND_JAMS: f32 = 6.0;
/// A body also squeezes if it stays within this range, whatever its waypoints, ...
const LINGER_RANGE: f32 = 2.0;
/// ... while it walks for this long and this far.
const LINGER_SECONDS: f32 = 3.0;
const LINGER_CELLS: f32 = 8.0;
/// The time that a body takes to shrink to nothing, and to grow back.
const SHRINK_SECONDS: f32 = 0.5;
const SWELL_SECONDS: f32 = 0.5;
/// Walkers can push an idle body this far from where it stood, ...
const LEASH: f32 = 1.8;
/// ... and it stands in a new place once nothing has moved it for this long.
const SETTLING_SECONDS: f32 = 1.0;
/// Two bodies go the same way if the cosine between their headings is above the first, and their
/// paths have one end. With the second, it is enough that ...
const SAME_HEADING: (f32, f32) = (0.2, 0.85);
/// ... their waypoints are this near.
const SAME_BEND: f32 = 3.0;
/// A body that is this far behind walks faster by this share, ...
const HASTY_LAG: f32 = 3.0;
const HASTE: f32 = 0.18;
/// ... and it makes up no more than this.
const LONGEST_LAG: f32 = 60.0;
/// Among others, a body takes this long, or this far a walk, to gain its full speed in a new direction, ...
const RESPONSE_SECONDS: f32 = 0.08;
const RESPONSE_CELLS: f32 = 0.5;
/// ... and stops before a turn whose cosine is below this.
const SHARPEST_TURN: f32 = 0.3;
/// A body that is slower than this share of another one's speed is overtaken.
const SAME_PACE: f32 = 0.9;
/// A body that is this near to a bend is on it.
const AT_BEND: f32 = 0.1;
/// This far from a cell with no wall beside it, along either axis, a body is half a cell from walls.
const OPEN_REACH: f32 = 1.0;

/// The first cache line holds all that is needed to tell that two bodies do not matter to each other.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub struct Body {
    /// The body's centre.
    pub point: Vec2,
    /// The velocity that the body's path asks for. For a solid body, the one that it has.
    pub wanted: Vec2,
    /// Where the body is heading, if it walks.
    pub waypoint: Vec2,
    /// The last cell of its latest path.
    pub end: IVec2,
    pub radius: f32,
    pub speed: f32,
    /// What it could walk at, in the space of its grid.
    pub top_speed: f32,
    pub standing: Standing,
    pub role: Role,
    pub queueing: Queueing,
    /// Whether the body touches another, or nearly.
    pub is_touching: bool,
    /// It has limits on its acceleration or turning, so the follower applies its sidesteps.
    pub is_vehicle: bool,
    /// The index of the body's graph.
    pub walker: usize,
    pub course: Course,
    /// Where the tick found the body.
    pub found_at: Option<Vec2>,
    /// The centre that the body would have on its last square, if no wall is beside that.
    pub open_cell: Option<Vec2>,
    pub memory: BodyMemory,
}

/// What a body knows of its path, beyond the next waypoint.
#[derive(Clone, Copy, Default)]
pub struct Course {
    /// 1 if the path turns left at that waypoint, -1 if right, and 0 if it stops there.
    pub turn: f32,
    /// How far there is room on the outside of that turn.
    pub room: f32,
    /// The index of the body that it chases.
    pub target: Option<u32>,
    /// It has a place in a squad.
    pub keeps_place: bool,
    /// It may walk faster than its speed to catch up.
    pub may_hurry: bool,
    /// It waits at a door, and others queue behind it.
    pub is_at_door: bool,
}

/// What holds a body up. One that only waits its turn has no reason to squeeze.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Queueing {
    #[default]
    Free,
    /// It touches only those who go its way.
    Among,
    /// One of those is right ahead.
    Behind,
    /// Another team is in its way, or in that of those ahead.
    Barred,
    /// It is in the queue of one that waits for a door. However long that takes, it is no jam. The
    /// number is how many bodies further the queue reaches, so that a ring cannot keep itself waiting.
    ForDoor(u8),
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Role {
    Walking,
    /// The body moves aside for others.
    #[default]
    Idle,
    /// Others cannot move the body.
    Solid,
}

/// What a body carries from tick to tick.
#[derive(Clone, Copy, Debug, Default)]
pub struct BodyMemory {
    /// What the body adds to its wanted velocity to miss others.
    pub dodge: Vec2,
    /// From 0 to 1: how much the body ignores others.
    pub squeeze: f32,
    jam_waypoint: Vec2,
    /// The body's distance from `jam_waypoint` when it last made progress.
    jam_distance: f32,
    jam_seconds: f32,
    /// The body's distance from `jam_waypoint` when its last jam ended.
    freed_at: Option<f32>,
    pub lingering: Lingering,
    pub lane: Lane,
    /// Where an idle body stood before it was pushed, and how long it has not moved.
    rest: Option<Vec2>,
    calm_seconds: f32,
    /// For this long it asks for no other way round bodies.
    pub detour_pause: f32,
    /// The velocity of its last stride.
    pub velocity: Vec2,
    /// How far it has fallen behind, for the sake of those who go its way.
    pub lag: f32,
}

/// Notices a body that gets nowhere while a door keeps giving it new waypoints.
#[derive(Clone, Copy, Debug, Default)]
pub struct Lingering {
    anchor: Vec2,
    seconds: f32,
    cells: f32,
}

impl Lingering {
    /// Counts time in which the body walked. Says whether it has stayed for too long.
    fn watch(&mut self, point: Vec2, seconds: f32, speed: f32) -> bool {
        if point.distance_squared(self.anchor) > LINGER_RANGE * LINGER_RANGE {
            (self.anchor, self.seconds, self.cells) = (point, 0.0, 0.0);
        }
        self.seconds += seconds;
        self.cells += seconds * speed;
        self.seconds > LINGER_SECONDS && self.cells > LINGER_CELLS
    }
}

impl Body {
    pub fn set_walker(&mut self, walker: usize) {
        if self.walker != walker {
            (self.walker, self.open_cell) = (walker, None);
        }
    }

    /// Whether this body, of that index, does not make way for the other.
    #[inline]
    pub fn stands_firm(&self, index: usize, other: &Self) -> bool {
        match self.role {
            Role::Walking => false,
            Role::Solid => true,
            Role::Idle => {
                self.is_obstacle_to(other)
                    || other.course.target == Some(index as u32)
                    || (self.is_leashed()
                        && other.role == Role::Walking
                        && !self.gathers_with(other))
            }
        }
    }

    #[inline]
    fn is_leashed(&self) -> bool {
        self.memory
            .rest
            .is_some_and(|it| it.distance_squared(self.point) > LEASH * LEASH)
    }

    /// Whether the two have one goal, round which they must pack.
    #[inline]
    pub fn gathers_with(&self, other: &Self) -> bool {
        self.end == other.end
            || (self.course.target.is_some() && self.course.target == other.course.target)
    }

    /// Whether the other had better plan a way round this one.
    #[inline]
    pub fn is_obstacle_to(&self, other: &Self) -> bool {
        match self.role {
            Role::Walking => self.is_foe_of(other) && self.is_jammed(),
            Role::Solid => self.wanted == Vec2::ZERO && !self.course.is_at_door,
            Role::Idle => self.is_foe_of(other) || self.standing.outweighs(other.standing),
        }
    }

    #[inline]
    pub fn is_foe_of(&self, other: &Self) -> bool {
        self.standing.team != other.standing.team
    }

    #[inline]
    pub fn goes_with(&self, other: &Self) -> bool {
        let least = if self.end == other.end {
            SAME_HEADING.0
        } else if self.waypoint.distance_squared(other.waypoint) <= SAME_BEND * SAME_BEND {
            SAME_HEADING.1
        } else {
            return false;
        };
        (self.role, other.role) == (Role::Walking, Role::Walking)
            && self.wanted.dot(other.wanted) > least * self.wanted.length() * other.wanted.length()
            && !self.is_foe_of(other)
    }

    #[inline]
    pub fn keeps_pace_with(&self, other: &Self) -> bool {
        self.speed.min(other.speed) >= SAME_PACE * self.speed.max(other.speed)
    }

    /// Whether it can leave its waypoint for the one after.
    pub fn has_rounded_bend(&self, after: Vec2, graphs: &[&Graph]) -> bool {
        let (graph, past) = (graphs[self.walker], self.point - self.waypoint);
        let is_past = past.dot(after - self.waypoint) >= 0.0
            && past.length() <= self.memory.lane.offset.abs() + 1.0;
        let [point, after] = [self.point, after].map(|it| Self::in_cell_space(graph, it));
        past.length() <= AT_BEND
            || (is_past
                && Disc {
                    view: graph.into(),
                    radius: 0.0,
                }
                .clears(point, after))
    }

    /// Converts a point of the plane for a kind of walker.
    #[inline]
    pub fn in_cell_space(graph: &Graph, point: Vec2) -> Vec2 {
        graph.shape().to_cell_space(point) - (graph.profile.size - 1) as f32 / 2.0
    }

    /// By how much it walks faster than its speed.
    #[inline]
    pub fn haste(&self) -> f32 {
        1.0 + HASTE * (self.memory.lag / HASTY_LAG).min(1.0)
    }

    /// Counts what a stride has lost or made up on the way to its waypoint.
    #[inline]
    pub fn note_lag(&mut self, start: Vec2, seconds: f32, has_company: bool) {
        let lost = self.speed * seconds
            - (self.point - start).dot((self.waypoint - start).normalize_or_zero());
        let lost = if has_company || self.memory.lane.offset != 0.0 {
            lost
        } else {
            lost.min(0.0)
        };
        self.memory.lag = (self.memory.lag + lost).clamp(0.0, LONGEST_LAG);
    }

    /// The nearest velocity to this one that does not jerk the body about. It may stop at once.
    #[inline]
    pub fn steadied(&self, velocity: Vec2, seconds: f32) -> Vec2 {
        let last = self.memory.velocity;
        let slowed = last
            * (velocity.dot(last) / last.length_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
        let speed = self.speed.max(last.length());
        let steady = slowed.move_towards(
            velocity,
            speed * seconds / RESPONSE_SECONDS.min(RESPONSE_CELLS / speed.max(f32::MIN_POSITIVE)),
        );
        if steady.dot(last) < SHARPEST_TURN * steady.length() * last.length() {
            Vec2::ZERO
        } else {
            steady
        }
    }

    /// Takes note of a stride that began at `start`.
    #[inline]
    pub fn end_stride(&mut self, start: Vec2, seconds: f32) {
        let memory = &mut self.memory;
        memory.velocity = (self.point - start) / seconds;
        if self.role != Role::Idle {
            memory.rest = None;
            // The way round a bend brings it no nearer.
            memory.jam_distance += memory
                .lane
                .progress_round(self.waypoint - start, self.point - start);
        } else if self.point != start {
            (memory.rest, memory.calm_seconds) = (memory.rest.or(Some(start)), 0.0);
        } else if memory.rest.is_some() {
            memory.calm_seconds += seconds;
            memory
                .rest
                .take_if(|_| memory.calm_seconds > SETTLING_SECONDS);
        }
    }

    pub fn is_jammed(&self) -> bool {
        self.has_waited(1.0)
    }

    pub fn is_in_slow_queue(&self) -> bool {
        self.queueing == Queueing::Behind && self.is_jammed()
    }

    /// Whether even squeezing has not helped the body, so that a wall must be in its way.
    pub fn is_cornered(&self) -> bool {
        self.has_waited(CORNERED_AFTER_JAMS) && !self.waits_its_turn()
    }

    /// Steps towards the middle of its cell, from where it catches on no corner, and tries again.
    pub fn back_off(&mut self, graph: &Graph) {
        let point = Self::in_cell_space(graph, self.point);
        let inward = graph
            .shape()
            .to_plane(graph.shape().cell_at(point).as_vec2() - point);
        self.memory.dodge = inward.normalize_or_zero() * self.speed - self.wanted;
        self.memory.jam_seconds /= 2.0;
    }

    /// Bodies may wait for each other in a ring, so only another team makes one wait for ever.
    fn waits_its_turn(&self) -> bool {
        match self.queueing {
            Queueing::Free => false,
            Queueing::Among => !self.has_waited(AMONG_JAMS),
            Queueing::Behind => !self.has_waited(BEHIND_JAMS),
            Queueing::Barred | Queueing::ForDoor(_) => true,
        }
    }

    pub fn has_waited(&self, jams: f32) -> bool {
        let seconds = self.memory.jam_seconds;
        seconds > jams * SQUEEZE_AFTER_SECONDS && seconds * self.speed > jams * SQUEEZE_AFTER_CELLS
    }

    /// `is_in_the_way` says that it is idle, and a walker from elsewhere is pressing on it.
    pub fn watch_for_jam(&mut self, seconds: f32, is_in_the_way: bool) {
        let (was_jammed, memory) = (self.is_jammed(), &mut self.memory);
        let distance = self.point.distance(self.waypoint);
        let is_walking =
            self.role == Role::Walking && !matches!(self.queueing, Queueing::ForDoor(_));
        if memory.jam_waypoint != self.waypoint || !is_walking {
            (memory.jam_waypoint, memory.freed_at) = (self.waypoint, None);
            (memory.jam_distance, memory.jam_seconds) = (distance, 0.0);
        } else if distance < memory.jam_distance - JAM_RANGE {
            // A body that swells where it did before would be pushed back again, for ever.
            let is_further = memory
                .freed_at
                .is_none_or(|it| distance < it - JAM_RANGE.max(self.radius));
            if !was_jammed || is_further {
                memory.freed_at = was_jammed.then_some(distance).or(memory.freed_at);
                (memory.jam_distance, memory.jam_seconds) = (distance, 0.0);
            }
        } else {
            // After a push backwards, walking the same ground again counts as progress.
            memory.jam_distance = memory.jam_distance.max(distance - JAM_RANGE / 2.0);
            memory.jam_seconds += seconds;
        }
        let walked = if is_walking { seconds } else { 0.0 };
        let lingers = memory.lingering.watch(self.point, walked, self.speed);
        // Between walls, one that will be pushed no further lets others by.
        let lets_by = is_in_the_way && self.is_leashed() && self.open_cell.is_none();
        let change = if lets_by || ((lingers || self.is_jammed()) && !self.waits_its_turn()) {
            seconds / SHRINK_SECONDS
        } else {
            -seconds / SWELL_SECONDS
        };
        self.memory.squeeze = (self.memory.squeeze + change).clamp(0.0, 1.0);
    }

    /// Moves the body, sliding along walls.
    #[inline]
    pub fn shift(&mut self, by: Vec2, graphs: &[&Graph]) {
        let reach = |centre: Vec2| (self.point - centre).abs() + by.abs();
        if self
            .open_cell
            .is_some_and(|it| reach(it).cmplt(Vec2::splat(OPEN_REACH)).all())
        {
            self.point += by;
        } else {
            self.shift_by_walls(by, graphs[self.walker]);
        }
    }

    /// Moves the body from where this stride began.
    pub fn retake_stride(&mut self, start: Vec2, by: Vec2, graphs: &[&Graph]) {
        self.point = start;
        self.shift(by, graphs);
    }

    fn shift_by_walls(&mut self, by: Vec2, graph: &Graph) {
        self.point = self.slide(graph, self.point, by);
        let (shape, offset) = (graph.shape(), (graph.profile.size - 1) as f32 / 2.0);
        let cell = shape.cell_at(shape.to_cell_space(self.point) - offset);
        let is_open = shape == CellShape::Square
            && graph.is_walkable(cell)
            && !Walls::new(graph.into(), 0.0).are_beside(cell.as_vec2());
        self.open_cell = is_open.then_some(cell.as_vec2() + offset);
    }

    /// Where the body ends if it tries to move by `shift` from `point`, sliding along walls.
    #[inline]
    pub fn slide(&self, graph: &Graph, point: Vec2, shift: Vec2) -> Vec2 {
        let (shape, offset) = (graph.shape(), (graph.profile.size - 1) as f32 / 2.0);
        let [point, waypoint] = [point, self.waypoint].map(|it| Self::in_cell_space(graph, it));
        let mut walls = Walls::new(graph.into(), self.radius - offset);
        if self.role == Role::Walking {
            walls = walls.heading_for(waypoint);
        }
        shape.to_plane(walls.slide(point, shape.to_cell_space(shift)) + offset)
    }

    /// The distance that two bodies keep between their centres.
    #[inline]
    pub fn spacing(&self, other: &Self) -> f32 {
        let (own, others) = (self.memory.squeeze, other.memory.squeeze);
        let squeeze = match own.max(others) {
            most if most == 0.0
                || self.is_foe_of(other)
                || self.course.is_at_door
                || other.course.is_at_door =>
            {
                0.0
            }
            _ if self.end == other.end && self.goes_with(other) => own.min(others),
            most => most,
        };
        (self.radius + other.radius) * (1.0 - squeeze)
    }
}
