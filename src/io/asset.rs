//! Text maps as assets: the grid follows a file.

pub mod events;
pub mod file;
pub mod source;

use bevy::{
    app::{App, Plugin, PreUpdate},
    asset::{AssetApp, AssetServer, AssetTrackingSystems, Assets},
    ecs::schedule::{IntoScheduleConfigs, common_conditions::resource_exists},
};

use super::asset::{
    file::{MapFile, MapFileLoader},
    source::{GridSource, follow_file},
};

/// Loads [`MapFile`]s, and keeps the grid in step with a [`GridSource`].
#[derive(Clone, Copy, Debug, Default)]
pub struct MapAssetPlugin;

impl Plugin for MapAssetPlugin {
    fn build(&self, app: &mut App) {
        let follow_file = follow_file.run_if(resource_exists::<GridSource>);
        app.register_type::<GridSource>()
            .add_systems(PreUpdate, follow_file.after(AssetTrackingSystems));
        register_loader(app);
    }

    /// The game may add Bevy's `AssetPlugin` after this one.
    fn finish(&self, app: &mut App) {
        register_loader(app);
    }
}

fn register_loader(app: &mut App) {
    let world = app.world();
    if let Some(server) = world.get_resource::<AssetServer>()
        && !world.contains_resource::<Assets<MapFile>>()
    {
        let loader = MapFileLoader::new(server);
        app.init_asset::<MapFile>().register_asset_loader(loader);
    }
}
