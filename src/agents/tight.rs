//! Following for a body that only the plugin moves: it stays exactly on its line.

use bevy::prelude::*;

use super::{
    agent::{CellEvents, Gait},
    steering::Walk,
};
use crate::{map::line, requests::path::Ahead};

/// A step that falls short of a waypoint by this share, through rounding, reaches it.
pub const ROUNDING: f32 = 1e-5;

/// How a part of a step ended.
struct Stride {
    /// Of the way to the next waypoint.
    fraction: f32,
    /// The distance that is left to walk at full speed.
    left: f32,
    drag: f32,
}

impl Walk<'_> {
    /// Walks for the length of the tick, round any corners. Returns where that leaves its body.
    #[inline]
    pub fn walk_tight(&mut self) -> Vec3 {
        let mut left = self.speed * self.tick.seconds;
        loop {
            match self.path.ahead {
                Ahead::Walk(waypoint) => {
                    let length = self.path.leg_left;
                    let stride = match (self.agent.gait, self.agent.cell_events) {
                        (Gait::Even, CellEvents::Off) => even_stride(length, left),
                        _ => self.stride_by_cells(length, left),
                    };
                    if left > 0.0 && length > 0.0 {
                        self.agent.velocity = self.path.heading * (self.speed / stride.drag);
                    }
                    if stride.fraction < 1.0 - ROUNDING {
                        return self.path.advance(waypoint, length * stride.fraction);
                    }
                    (self.path.at, left) = (waypoint, stride.left);
                    self.path.pass();
                }
                Ahead::Link(exit) if self.speed * self.tick.seconds > 0.0 => {
                    let body = self.take_link(exit);
                    if self.agent.is_paused() {
                        return body;
                    }
                }
                Ahead::Link(_) | Ahead::Nothing => return self.path.at,
            }
        }
    }

    #[inline(never)]
    fn stride_by_cells(&mut self, length: f32, mut left: f32) -> Stride {
        let (from, to, mut drag) = (self.point(), self.path.leg().to, 1.0);
        for crossing in line::crossings(from, to) {
            if crossing.is_entered(from, to) {
                self.enter(crossing.cell);
            }
            drag = self.drag(crossing.cell);
            let share = crossing.leaves - crossing.enters;
            let within = even_stride(length * share * drag, left);
            if within.fraction < 1.0 {
                let fraction = crossing.enters + share * within.fraction;
                return Stride {
                    fraction,
                    drag,
                    ..within
                };
            }
            left = within.left;
        }
        Stride {
            fraction: 1.0,
            left,
            drag,
        }
    }
}

#[inline]
fn even_stride(length: f32, left: f32) -> Stride {
    Stride {
        fraction: if left < length { left / length } else { 1.0 },
        left: (left - length).max(0.0),
        drag: 1.0,
    }
}
