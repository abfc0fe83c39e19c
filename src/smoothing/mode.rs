//! The kinds of smoothing.

use bevy::reflect::Reflect;

use crate::{graph::walker_graph::Graph, topology::movement::GridMovement};

/// How a path's cells become waypoints.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[doc(alias("string pulling", "any-angle", "Theta*"))]
pub enum Smoothing {
    /// [`AnyAngle`](Self::AnyAngle), or on a four-way grid [`StraightRuns`](Self::StraightRuns).
    #[default]
    Auto,
    /// A waypoint on every cell.
    Off,
    /// A waypoint wherever the cell path turns.
    StraightRuns,
    /// Straight lines wherever the body clears the walls and the way costs no more.
    AnyAngle,
}

impl Smoothing {
    pub(crate) fn on(self, graph: &Graph) -> Self {
        match (self, graph.rules.movement) {
            (Self::Auto, GridMovement::FourWay) => Self::StraightRuns,
            (Self::Auto, _) => Self::AnyAngle,
            (chosen, _) => chosen,
        }
    }
}
