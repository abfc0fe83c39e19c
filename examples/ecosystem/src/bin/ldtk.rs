//! A grid from the IntGrid layer of an LDtk level, in which every painted cell is a wall.
//!
//! The argument names another project among the assets.

use bevy::prelude::*;
use bevy_ecs_ldtk::{ldtk::Type, prelude::*};
use bevy_gridpath::prelude::*;

fn main() -> AppExit {
    App::new()
        .add_plugins((ecosystem::stage, ecosystem::wanderers, LdtkPlugin))
        .insert_resource(LevelSelection::index(0))
        .add_systems(Startup, spawn_project)
        .add_systems(Update, build_grid.run_if(level_is_placed))
        .run()
}

fn spawn_project(assets: Res<AssetServer>, mut commands: Commands) {
    let file = std::env::args().nth(1).unwrap_or("crypt.ldtk".into());
    commands.spawn(LdtkWorldBundle {
        ldtk_handle: assets.load(file).into(),
        transform: Transform::from_xyz(-90.0, 35.0, 0.0),
        ..default()
    });
}

fn level_is_placed(mut events: MessageReader<LevelEvent>) -> bool {
    (events.read()).any(|event| matches!(event, LevelEvent::Transformed(_)))
}

fn build_grid(
    layers: Query<(&LayerMetadata, &GlobalTransform)>,
    walls: Query<&GridCoords, With<IntGridCell>>,
    mut commands: Commands,
) -> Result {
    let int_grid = (layers.iter()).find(|(layer, _)| layer.layer_instance_type == Type::IntGrid);
    let (layer, place) = int_grid.ok_or("the level has no IntGrid layer")?;
    let centre = |x, y| *place * (uvec3(x, y, 0).as_vec3() * layer.grid_size as f32);
    let mut grid = NavGrid::try_new(layer.c_wid as u32, layer.c_hei as u32)?;
    for &wall in &walls {
        grid.set_blocked(wall.into(), true)?;
    }
    commands.insert_resource(grid.with_layout(GridLayout::from_centres(centre)));
    Ok(())
}
