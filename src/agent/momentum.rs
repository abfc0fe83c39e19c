//! Limits on acceleration and turning, for every kind of agent. Vectors are in the space of its grid.

use std::f32::consts::{FRAC_PI_2, PI};

use bevy::prelude::*;

/// Braking and turning are planned with this share of the acceleration. The rest makes up for
/// uneven frames, and lets an agent steer while it brakes.
const PLANNED_SHARE: f32 = 0.85;
/// A turning circle is this much smaller than one on which the agent would orbit its waypoint.
const ORBIT_MARGIN: f32 = 0.8;
/// Stands for no limit, and keeps the arithmetic finite.
const UNLIMITED: f32 = 1e12;
/// An agent that is this near to its way faces it. In radians.
const ALIGNED: f32 = 1e-3;

/// An agent's limits, and how it is moving. This is saved with the agent.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Momentum {
    /// In world units.
    #[cfg_attr(feature = "serde", serde(with = "crate::map::amount"))]
    pub acceleration: f32,
    #[cfg_attr(feature = "serde", serde(with = "crate::map::amount"))]
    pub turn_rate: f32,
    /// A unit vector, or zero while the agent may set off in any direction.
    pub heading: Vec3,
    pub speed: f32,
}

impl Default for Momentum {
    fn default() -> Self {
        Self {
            acceleration: f32::INFINITY,
            turn_rate: f32::INFINITY,
            heading: Vec3::ZERO,
            speed: 0.0,
        }
    }
}

/// The limits for one tick.
#[derive(Clone, Copy)]
pub struct MotionLimits {
    acceleration: f32,
    turn_rate: f32,
    seconds: f32,
    /// Of the grid.
    normal: Vec3,
}

impl Momentum {
    pub fn is_valid(&self) -> bool {
        self.acceleration > 0.0 && self.turn_rate > 0.0
    }

    pub fn velocity(&self) -> Vec3 {
        self.heading * self.speed
    }

    /// `scale` is that of the agent's grid.
    pub fn limits(&self, scale: f32, seconds: f32, normal: Vec3) -> MotionLimits {
        let usable = |limit: f32| {
            if limit > 0.0 {
                limit.min(UNLIMITED)
            } else {
                UNLIMITED
            }
        };
        MotionLimits {
            acceleration: usable(self.acceleration / scale),
            turn_rate: usable(self.turn_rate),
            seconds,
            normal,
        }
    }

    pub fn is_turning_to(&self, limits: MotionLimits, way: Vec3) -> bool {
        limits.angle(self.heading, way).abs() > ALIGNED
    }

    /// The angle through which it must still turn after this tick, to face `way`.
    pub fn angle_left(&self, limits: MotionLimits, way: Vec3) -> f32 {
        let left = limits.angle(self.heading, way).abs()
            - limits.sharpest_turn(self.speed, limits.acceleration * limits.seconds);
        if left > ALIGNED { left } else { 0.0 }
    }

    /// Gets as near as one tick allows to this speed, and to facing the unit vector `way`.
    pub fn steer(&mut self, limits: MotionLimits, way: Option<Vec3>, speed: f32) {
        let most = limits.acceleration * limits.seconds;
        let rest = |used: f32| (most * most - used * used).max(0.0).sqrt();
        // Braking comes first, then turning, then speeding up.
        let braked = (self.speed - speed).clamp(0.0, most);
        let fastest = self.speed.max(speed.min(self.speed + most));
        let mut turned = 0.0;
        if let Some(way) = way {
            let (angle, sharpest) = (
                limits.angle(self.heading, way),
                limits.sharpest_turn((self.speed * fastest).sqrt(), rest(braked)),
            );
            turned = angle.clamp(-sharpest, sharpest);
            let (sin, cos) = ops::sin_cos(turned);
            self.heading = match turned == angle {
                true => way,
                false => (self.heading * cos + limits.normal.cross(self.heading) * sin)
                    .normalize_or_zero(),
            };
        }
        let gained = rest(turned * (self.speed * fastest).sqrt());
        self.speed = speed.clamp(self.speed - braked, self.speed + gained);
    }

    /// Loses the speed that a wall or another body has taken from it.
    pub fn collide(&mut self, limits: MotionLimits, velocity: Vec3, cell_length: f32) {
        /// Rounding takes less than this share.
        const NOTICED: f32 = 0.05;
        /// One that slides along a wall keeps the speed that it gains in this time, or over this many
        /// cells. It would otherwise lose a share in every tick, and crawl.
        const SLIDE_SECONDS: f32 = 0.2;
        const SLIDE_CELLS: f32 = 0.25;
        let speed = velocity.dot(self.heading);
        if speed < self.speed * (1.0 - NOTICED) {
            let is_sliding = speed > self.speed * NOTICED;
            let kept = if is_sliding {
                let by_distance = (2.0 * limits.acceleration * SLIDE_CELLS * cell_length).sqrt();
                self.speed
                    .min(by_distance.max(limits.acceleration * SLIDE_SECONDS))
            } else {
                0.0
            };
            self.speed = speed.max(kept);
        }
    }
}

impl MotionLimits {
    /// From one vector to the other, anticlockwise. Zero if either is.
    pub fn angle(self, from: Vec3, to: Vec3) -> f32 {
        match from == Vec3::ZERO || to == Vec3::ZERO {
            true => 0.0,
            false => ops::atan2(from.cross(to).dot(self.normal), from.dot(to)),
        }
    }

    /// The most that it can turn in this tick, if its velocity may change by `change`.
    fn sharpest_turn(self, speed: f32, change: f32) -> f32 {
        (self.turn_rate * self.seconds)
            .min(change / speed.max(f32::MIN_POSITIVE))
            .min(PI)
    }

    /// The highest speed from which it can slow down to `end_speed` within this distance.
    pub fn braking_speed(self, distance: f32, end_speed: f32) -> f32 {
        let braking = self.acceleration * PLANNED_SHARE;
        // It keeps each speed for a whole tick.
        let (half_step, squared) = (
            braking * self.seconds / 2.0,
            end_speed * end_speed + 2.0 * braking * distance,
        );
        let speed = squared / ((half_step * half_step + squared).sqrt() + half_step);
        speed.min(distance / self.seconds).max(end_speed)
    }

    pub fn braking_distance(self, speed: f32) -> f32 {
        speed * (speed / (2.0 * self.acceleration * PLANNED_SHARE) + self.seconds)
    }

    /// Whether it can stand in the next tick.
    pub fn can_stop(self, speed: f32) -> bool {
        speed <= self.acceleration * self.seconds
    }

    /// The highest speed for a turn through `angle` to a waypoint at this distance, if it may swing
    /// out by `room`. For more than a right angle it stops, and turns on the spot.
    pub fn turning_speed(self, angle: f32, room: f32, distance: f32) -> f32 {
        if angle <= ALIGNED {
            return UNLIMITED;
        } else if angle > FRAC_PI_2 + ALIGNED {
            return 0.0;
        }
        let (sin, cos) = ops::sin_cos(angle);
        let radius =
            (room / (1.0 - cos).max(f32::EPSILON)).min(ORBIT_MARGIN * distance / (2.0 * sin));
        (self.turn_rate * radius).min((self.acceleration * PLANNED_SHARE * radius).sqrt())
    }

    /// A speed that it can average over a cell, even if it must first turn and set off. A test for
    /// headway that went by its top speed would find it stuck.
    pub fn sure_speed(self, speed: f32, cell_length: f32) -> f32 {
        let seconds =
            cell_length / speed + (cell_length / self.acceleration).sqrt() + 2.0 / self.turn_rate;
        cell_length / seconds
    }
}
