//! What the overlay draws, and how.

use bevy::prelude::*;

/// Which parts [`GridPathDebugPlugin`](crate::GridPathDebugPlugin) draws. By default, all.
#[derive(Resource, Clone, Debug, PartialEq, Eq, Reflect)]
#[reflect(Resource, Default)]
#[type_path = "bevy_gridpath::debug"]
pub struct GridPathDebug {
    /// The grid's border, and closed cells, hatched: walls in grey, and in pink those closed by an
    /// obstacle, by their terrain or by the walker's size.
    pub walls: bool,
    /// Cells that do not cost 1, hatched the other way: blue if cheaper, yellow to red if more
    /// costly.
    pub costs: bool,
    /// A line just inside the edge of each connected region, in a colour of its own.
    pub regions: bool,
    /// An arrow for each link.
    pub links: bool,
    /// What is left of each path: blue, or yellow if it ends short of its goal.
    pub paths: bool,
    /// A ring around each goal, white while the search is under way.
    pub goals: bool,
    /// For each failed request, a red cross at each end and a line between them.
    pub failures: bool,
    /// The kind of walker whose walls, costs and regions are shown. `None` is the default one.
    pub walker: Option<String>,
}

impl GridPathDebug {
    /// Draws nothing.
    pub const NONE: Self = Self::with_every_part(false);

    const fn with_every_part(shown: bool) -> Self {
        Self {
            walls: shown,
            costs: shown,
            regions: shown,
            links: shown,
            paths: shown,
            goals: shown,
            failures: shown,
            walker: None,
        }
    }
}

impl Default for GridPathDebug {
    fn default() -> Self {
        Self::with_every_part(true)
    }
}

/// The overlay's gizmo group. Its entry in Bevy's `GizmoConfigStore` sets the width of the lines
/// and their render layers. By default they are drawn in front of everything.
#[derive(Clone, Copy, Debug, Default, Reflect, GizmoConfigGroup)]
pub struct GridPathGizmos;
