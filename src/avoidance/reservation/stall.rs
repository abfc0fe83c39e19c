//! Notices a holder that gets nowhere, although it may never stand still.

use bevy::math::IVec2;

/// A holder has stalled after this many seconds, and the time that this many steps would take it.
const PATIENCE_SECONDS: f32 = 10.0;
const PATIENCE_STEPS: f32 = 32.0;
/// A holder that has got this many cells away is on a detour, and does not go to and fro.
const DETOUR: u32 = 8;

#[derive(Clone, Copy)]
pub struct Stall {
    /// Where the holder last got on.
    anchor: IVec2,
    /// The fewest cells of its route that it has had left.
    fewest_left: usize,
    seconds: f32,
}

impl Stall {
    pub fn new(anchor: IVec2, cells_left: usize) -> Self {
        Self {
            anchor,
            fewest_left: cells_left,
            seconds: 0.0,
        }
    }

    /// Counts time in which the holder wanted to walk. Says whether it has stalled, and then starts
    /// to count again.
    pub fn watch(&mut self, at: IVec2, cells_left: usize, seconds: f32, step_seconds: f32) -> bool {
        self.seconds += seconds;
        let has_got_on =
            cells_left < self.fewest_left || at.chebyshev_distance(self.anchor) >= DETOUR;
        let is_overdue = self.seconds >= PATIENCE_SECONDS.max(PATIENCE_STEPS * step_seconds);
        if has_got_on || is_overdue {
            *self = Self::new(at, cells_left);
        }
        is_overdue && !has_got_on
    }

    /// Whether the holder is where it last got on.
    pub fn is_at(&self, cell: IVec2) -> bool {
        self.anchor == cell
    }
}
