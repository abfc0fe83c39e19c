//! Whether an agent is getting on, and what it does when it is not.

use bevy::math::Vec2;

use crate::{ecs::serial::Serial, work::random};

/// An agent is stuck if it has not got this far, in cells, ...
const HEADWAY: f32 = 1.0;
/// ... in this many seconds, and in the time in which it could have walked this many cells.
const PATIENCE_SECONDS: f32 = 2.0;
const PATIENCE_CELLS: f32 = 4.0;
/// The fast path hands an agent that stays in one cell back after this many seconds.
pub const LONGEST_UNWATCHED: f32 = 0.25;
/// An agent backs off for the time that up to this many cells would take it.
const LONGEST_BACK_OFF: u64 = 3;

#[derive(Default)]
pub struct Headway {
    /// Where it last got on.
    anchor: Vec2,
    seconds: f32,
    /// How far it could have walked since then, in cells.
    cells: f32,
    is_stuck: bool,
    /// The setbacks of its order that it has backed off for.
    setbacks: u32,
    /// It stands for the time that this many cells would take it.
    back_off: f32,
}

impl Headway {
    /// Counts time in which the agent wanted to walk. Says whether it is stuck from now on.
    pub fn watch(&mut self, point: Vec2, seconds: f32, cells_per_second: f32) -> bool {
        if point.distance(self.anchor) >= HEADWAY {
            self.restart(point);
        }
        self.seconds += seconds;
        self.cells += seconds * cells_per_second;
        self.seconds >= PATIENCE_SECONDS
            && self.cells >= PATIENCE_CELLS
            && !std::mem::replace(&mut self.is_stuck, true)
    }

    /// A new order must be told too, if the agent stays stuck.
    pub fn note_new_order(&mut self) {
        if self.is_stuck {
            self.restart(self.anchor);
        }
    }

    pub fn restart(&mut self, anchor: Vec2) {
        (self.anchor, self.seconds, self.cells, self.is_stuck) = (anchor, 0.0, 0.0, false);
    }

    /// Two agents that are obstacles to each other would sidestep together for ever. So each stands
    /// for a random time when it is blocked again. Says whether it stands in this tick.
    pub fn backs_off(&mut self, serial: Serial, setbacks: u32, cells: f32) -> bool {
        if std::mem::replace(&mut self.setbacks, setbacks) < setbacks && setbacks > 1 {
            self.back_off =
                (random::hash([serial.0, setbacks.into()]) % (LONGEST_BACK_OFF + 1)) as f32;
        }
        self.back_off = (self.back_off - cells).max(0.0);
        self.back_off > 0.0
    }
}
