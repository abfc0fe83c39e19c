//! The debug overlay: what the pathfinder sees, drawn with gizmos.

mod camera;
mod chunks;
mod colours;
mod ground;
mod orders;
mod pen;
mod settings;

use bevy::{camera::CameraUpdateSystems, prelude::*};

pub use self::settings::{GridPathDebug, GridPathGizmos};

/// Draws the grids and every order over the game. [`GridPathDebug`] switches each part on and off.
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
/// The overlay draws only what a camera can see. Where that is too much, it draws the part in the
/// middle of the view.
#[derive(Clone, Copy, Debug, Default)]
pub struct GridPathDebugPlugin;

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
                .run_if(resource_exists::<GridPathDebug>),
        );
    }
}
