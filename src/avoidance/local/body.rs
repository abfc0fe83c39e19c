//! A soft body as the solver sees it. Lengths are in cells and times in seconds.

use crate::topology::shape::CellShape;
use bevy::math::Vec2;

use crate::{agent::walls::Walls, graph::walker_graph::Graph};

/// A body is jammed while it fails to get this much nearer to its waypoint.
const JAM_RANGE: f32 = 0.6;
/// A body starts to squeeze after the time in which it could have walked this far, and this long at
/// least.
const SQUEEZE_AFTER_CELLS: f32 = 1.5;
const SQUEEZE_AFTER_SECONDS: f32 = 0.5;
/// After this many times as long, a body needs a new path.
const CORNERED_AFTER_JAMS: f32 = 4.0;
/// A body also squeezes if it stays within this range, whatever its waypoints, ...
const LINGER_RANGE: f32 = 2.0;
/// ... while it walks for this long and this far.
const LINGER_SECONDS: f32 = 3.0;
const LINGER_CELLS: f32 = 8.0;
/// The time that a body takes to shrink to nothing, and to grow back.
const SHRINK_SECONDS: f32 = 0.5;
const SWELL_SECONDS: f32 = 0.5;
/// This far from a cell with no wall beside it, along either axis, a body is half a cell from walls.
const OPEN_REACH: f32 = 1.0;

#[derive(Clone, Copy, Default)]
pub struct Body {
    /// The body's centre.
    pub point: Vec2,
    pub radius: f32,
    /// The velocity that the body's path asks for. For a solid body, the one that it has.
    pub wanted: Vec2,
    pub speed: f32,
    /// Where the body is heading, if it walks.
    pub waypoint: Vec2,
    pub role: Role,
    /// The index of the body's graph.
    pub walker: usize,
    /// Whether the body touches another, or nearly.
    pub is_touching: bool,
    /// Where the tick found the body.
    pub found_at: Option<Vec2>,
    /// The centre that the body would have on its last square, if no wall is beside that.
    pub open_cell: Option<Vec2>,
    pub memory: BodyMemory,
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

    pub fn is_jammed(&self) -> bool {
        self.has_waited(1.0)
    }

    /// Whether even squeezing has not helped the body, so that a wall must be in its way.
    pub fn is_cornered(&self) -> bool {
        self.has_waited(CORNERED_AFTER_JAMS)
    }

    fn has_waited(&self, jams: f32) -> bool {
        let seconds = self.memory.jam_seconds;
        seconds > jams * SQUEEZE_AFTER_SECONDS && seconds * self.speed > jams * SQUEEZE_AFTER_CELLS
    }

    pub fn watch_for_jam(&mut self, seconds: f32) {
        let (was_jammed, memory) = (self.is_jammed(), &mut self.memory);
        let distance = self.point.distance(self.waypoint);
        if memory.jam_waypoint != self.waypoint || self.role != Role::Walking {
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
        let walked = if self.role == Role::Walking {
            seconds
        } else {
            0.0
        };
        let lingers = memory.lingering.watch(self.point, walked, self.speed);
        let change = if lingers || self.is_jammed() {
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
        let [point, waypoint] = [point, self.waypoint].map(|it| shape.to_cell_space(it) - offset);
        let mut walls = Walls::new(graph.into(), self.radius - offset);
        if self.role == Role::Walking {
            walls = walls.heading_for(waypoint);
        }
        shape.to_plane(walls.slide(point, shape.to_cell_space(shift)) + offset)
    }

    /// The distance that two bodies keep between their centres.
    #[inline]
    pub fn spacing(&self, other: &Self) -> f32 {
        (self.radius + other.radius) * (1.0 - self.memory.squeeze.max(other.memory.squeeze))
    }
}
