//! How a body stands with the cell at the end of its path.

use bevy::prelude::*;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum GoalState {
    #[default]
    None,
    BoundFor(IVec2),
    GatheredAt(IVec2),
    /// The same, once its order has ended.
    RestingAt(IVec2),
    /// It was resting there, and has just been sent there again.
    RecalledTo(IVec2),
}

impl GoalState {
    pub fn gathered_at(self) -> Option<IVec2> {
        match self {
            Self::GatheredAt(cell) | Self::RestingAt(cell) | Self::RecalledTo(cell) => Some(cell),
            Self::None | Self::BoundFor(_) => None,
        }
    }
}
