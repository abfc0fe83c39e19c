//! The debug overlay: what the pathfinder sees, drawn with gizmos.

mod chunks;
mod colours;
mod ground;
mod orders;
mod pen;
mod sight;

use bevy::{camera::CameraUpdateSystems, prelude::*};

use crate::NavGrid;

/// Draws the grid and every order over the game. [`GridPathDebug`] switches each part on and off.
///
/// ```no_run
/// # use bevy::prelude::*;
/// # use bevy_gridpath::prelude::*;
/// App::new()
///     .add_plugins((DefaultPlugins, GridPathPlugin::default(), GridPathDebugPlugin))
///     .insert_resource(GridPathDebug { regions: false, ..default() })
///     .run();
/// ```
///
/// It draws only what a camera can see. Where that is too much, it draws the part in the middle of
/// the view.
#[derive(Clone, Copy, Debug, Default)]
pub struct GridPathDebugPlugin;

/// Which parts [`GridPathDebugPlugin`] draws. By default, all.
#[derive(Resource, Clone, Debug, PartialEq, Eq, Reflect)]
#[reflect(Resource, Default)]
pub struct GridPathDebug {
    /// The grid's border, and closed cells, hatched: walls in grey, and in pink those closed by an
    /// obstacle, by their terrain or by the walker's size.
    pub walls: bool,
    /// Cells that do not cost 1, hatched the other way: blue if cheaper, yellow to red if dearer.
    pub costs: bool,
    /// A line just inside the edge of each connected region, in a colour of its own.
    pub regions: bool,
    /// An arrow for each link.
    pub links: bool,
    /// What is left of each path: blue, or yellow if it ends short of its goal.
    pub paths: bool,
    /// A ring round each goal, white while the search is under way.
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

/// The overlay's gizmo group. Its entry in Bevy's `GizmoConfigStore` sets the width of the lines and
/// their render layers. By default they are drawn in front of everything.
#[derive(Clone, Copy, Debug, Default, Reflect, GizmoConfigGroup)]
pub struct GridPathGizmos;

impl Plugin for GridPathDebugPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<GridPathDebug>()
            .register_type::<GridPathDebug>();
    }

    // Only now is it known whether the app has gizmos, whatever the order of its plugins.
    fn finish(&self, app: &mut App) {
        if !app.is_plugin_added::<bevy::gizmos::GizmoPlugin>() {
            log::warn!("`GridPathDebugPlugin` draws nothing without gizmos: add `DefaultPlugins`");
            return;
        }
        let store = app.world().resource::<GizmoConfigStore>();
        if store.get_config::<GridPathGizmos>().is_none() {
            let in_front = GizmoConfig {
                depth_bias: -1.0,
                ..default()
            };
            app.insert_gizmo_config(GridPathGizmos, in_front);
        }
        app.add_systems(
            PostUpdate,
            (chunks::draw, orders::draw_links, orders::draw)
                .chain()
                .after(TransformSystems::Propagate)
                .after(CameraUpdateSystems)
                .run_if(resource_exists::<NavGrid>.and_then(resource_exists::<GridPathDebug>)),
        );
    }
}
