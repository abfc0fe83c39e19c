//! Lanes, in which bodies that go the same way walk abreast instead of all making for one waypoint.
//!
//! A body aims to pass its waypoint at the distance of its lane, and so goes round a bend on a circle.
//! Where two would close in on each other, the one on the outside of the bend takes a wider lane. That
//! spreads through a group, until a wall stops it. A lane that nothing keeps open narrows again.

use bevy::prelude::*;

use crate::agent::walk::WIDEST_LANE;

/// Bodies whose edges are this near keep their headings apart. In cells, like all lengths here.
pub const LANE_RANGE: f32 = 0.8;
/// Nearer than this, they spread out.
const COMFORT: f32 = 0.15;
/// The angle at which they part for each cell that they are too near. Angles are sines.
const SPREADING: f32 = 0.3;
/// The share of a conflict that is mended in one stride. More would overshoot.
const GAIN: f32 = 0.5;
/// How fast a lane widens and narrows, as an angle for each cell walked.
const WIDENING: f32 = 1.0;
const NARROWING: f32 = 0.1;
/// Lanes close in on a stop by this much for each cell, and end this far before it.
const FUNNEL: f32 = 0.5;
const FUNNEL_END: f32 = 2.0;
/// A body looks for walls in its lane each time that it has walked this far, ...
const LOOK_INTERVAL: f32 = 0.7;
/// ... and at least and at most this far ahead.
const LOOK_AHEAD: (f32, f32) = (1.5, 6.0);
/// The shares of its lane that it tries, if a wall is in the way.
const NARROWER: [f32; 3] = [0.75, 0.5, 0.25];
/// At a larger angle from its waypoint, a body is going round it.
const ROUNDING: f32 = 0.3;

#[derive(Clone, Copy, Debug, Default)]
pub struct Lane {
    /// How far to the left of its waypoint the body aims.
    pub offset: f32,
    /// The widest that walls allowed at the last look, if they did not allow all.
    widest: Option<f32>,
    is_at_wall: bool,
    until_look: f32,
}

/// The least turns to the left and to the right that a body's neighbours need of it.
#[derive(Clone, Copy)]
pub struct LaneDemand([f32; 2]);

impl Default for LaneDemand {
    fn default() -> Self {
        Self([f32::NEG_INFINITY; 2])
    }
}

/// What a lane depends on, of one body of a pair.
pub struct LaneUser<'a> {
    pub point: Vec2,
    pub heading: Vec2,
    /// As in `Course`.
    pub turn: f32,
    pub lane: &'a Lane,
}

impl LaneUser<'_> {
    /// How much of a turn to this side it takes on.
    fn freedom(&self, side: f32) -> f32 {
        let is_at_wall = self.lane.is_at_wall && self.lane.offset * side >= 0.0;
        f32::from(side * self.turn <= 0.0 && !is_at_wall)
    }
}

/// Adds what two bodies that go the same way need of each other. `gap` is between their edges.
#[inline]
pub fn keep_apart([a, b]: [LaneUser; 2], gap: f32, spreads: bool, demands: [&mut LaneDemand; 2]) {
    let left = (a.heading + b.heading).normalize_or_zero().perp();
    let beside = (b.point - a.point).normalize_or_zero().dot(left);
    let parting = SPREADING * (COMFORT - gap);
    let conflict = (a.heading - b.heading).dot(left) * beside
        + if spreads { parting } else { parting.min(0.0) };
    let sides = [-beside.signum(), beside.signum()];
    let freedoms = [a.freedom(sides[0]), b.freedom(sides[1])];
    for ((demand, side), freedom) in demands.into_iter().zip(sides).zip(freedoms) {
        if freedom > 0.0 {
            let least = &mut demand.0[usize::from(side < 0.0)];
            *least = least.max(GAIN * conflict * freedom / (freedoms[0] + freedoms[1]));
        }
    }
}

impl Lane {
    #[inline]
    pub fn is_in_use(&self, demand: LaneDemand) -> bool {
        self.offset != 0.0 || demand.0[0].max(demand.0[1]) > 0.0
    }

    /// Changes the lane for a stride of this length. `way` leads to the waypoint. `is_clear` says
    /// whether the body can make a move, and go on from there.
    pub fn adjust(
        &mut self,
        way: Vec2,
        (turn, room): (f32, f32),
        LaneDemand([left, right]): LaneDemand,
        stride: f32,
        is_clear: impl Fn(Vec2) -> bool,
    ) {
        let distance = way.length().max(f32::MIN_POSITIVE);
        let angle = (self.offset / distance).clamp(-1.0, 1.0);
        let narrowing = -angle.clamp(-NARROWING * stride, NARROWING * stride);
        let change = if left > -right {
            (left - right) / 2.0
        } else {
            narrowing.clamp(left, -right)
        };
        let widest = if turn == 0.0 {
            FUNNEL * (distance - FUNNEL_END).max(0.0)
        } else {
            distance.min(room)
        }
        .min(WIDEST_LANE);
        let offset = (angle + change.clamp(-WIDENING * stride, WIDENING * stride)) * distance;
        self.offset = if offset * turn > 0.0 {
            0.0
        } else {
            offset.clamp(-widest, widest)
        };

        self.until_look -= stride;
        if self.until_look <= 0.0 {
            let fits = |&offset: &f32| {
                let heading = Self { offset, ..*self }.heading(way);
                is_clear(heading * heading.dot(way).clamp(LOOK_AHEAD.0, LOOK_AHEAD.1))
            };
            let mut narrower = NARROWER.into_iter().map(|share| self.offset * share);
            self.widest = (!fits(&self.offset)).then(|| narrower.find(fits).unwrap_or(0.0).abs());
            self.until_look = LOOK_INTERVAL;
        }
        self.offset = self
            .widest
            .map_or(self.offset, |widest| self.offset.clamp(-widest, widest));
        self.is_at_wall = self.widest.is_some() || (turn != 0.0 && self.offset.abs() >= room);
    }

    /// The unit vector along the lane.
    #[inline]
    pub fn heading(&self, way: Vec2) -> Vec2 {
        let (direct, distance) = way.normalize_and_length();
        let sin = (self.offset / distance.max(f32::MIN_POSITIVE)).clamp(-1.0, 1.0);
        direct * (1.0 - sin * sin).sqrt() + direct.perp() * sin
    }

    /// How far a move has taken the body round its waypoint.
    #[inline]
    pub fn progress_round(&self, way: Vec2, moved: Vec2) -> f32 {
        match self.offset * self.offset > ROUNDING * ROUNDING * way.length_squared() {
            true => moved.dot(way.normalize_or_zero().perp()) * self.offset.signum(),
            false => 0.0,
        }
    }
}
