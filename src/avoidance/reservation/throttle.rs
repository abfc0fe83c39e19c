//! Limits on a holder's acceleration and turning. It steps from centre to centre, so it stops for
//! each bend, and turns on the spot.

use bevy::prelude::*;

use crate::agent::momentum::Momentum;

/// Lets a holder that brakes reach the centre in spite of rounding.
const OVERREACH: f32 = 1.001;

#[derive(Default)]
pub struct Throttle {
    pub momentum: Momentum,
    /// Of its grid.
    pub scale: f32,
}

impl Throttle {
    /// The share of its top speed at which it goes in this tick, with a straight `run` ahead of it.
    pub fn share(&mut self, run: Vec3, top_speed: f32, seconds: f32, normal: Vec3) -> f32 {
        let (limits, (way, length)) = (
            self.momentum.limits(self.scale, seconds, normal),
            run.normalize_and_length(),
        );
        if length == 0.0 || seconds == 0.0 {
            return 1.0;
        }
        // Others may have turned it off its path, and a step cannot be taken back.
        let stops = self.momentum.is_turning_to(limits, way)
            && std::mem::take(&mut self.momentum.speed) > 0.0;
        let is_aligned = !stops && self.momentum.angle_left(limits, way) == 0.0;
        let speed = if is_aligned {
            top_speed.min(limits.braking_speed(length, 0.0) * OVERREACH)
        } else {
            0.0
        };
        self.momentum.steer(limits, Some(way), speed);
        self.momentum.speed / top_speed
    }
}
