//! What lies between two cells that share a side.

use bevy::prelude::*;

/// What lies between two cells that share a side. See [`NavGrid::set_edge`](crate::NavGrid::set_edge).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[doc(alias("thin wall", "fence", "ledge", "conveyor"))]
pub enum Edge {
    /// Nothing.
    #[default]
    Open,
    /// A thin wall, which blocks steps both ways, and sight.
    Wall,
    /// A ledge or a conveyor, which allows steps from the first cell to the second only.
    OneWay,
}

impl Edge {
    /// Whether it bars the step from the first cell to the second, and the step back.
    pub(crate) fn bars(self) -> [bool; 2] {
        [self == Self::Wall, self != Self::Open]
    }
}
