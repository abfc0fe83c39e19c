//! A grid from an IntGrid layer of the selected LDtk level, in which every painted cell is a wall.
//!
//! The arguments name another project among the assets, and its layer of walls.

use bevy::prelude::*;
use bevy_ecs_ldtk::{ldtk::Type, prelude::*};
use ecosystem::layers::IntGrid;

fn main() -> AppExit {
    App::new()
        .add_plugins((ecosystem::stage, ecosystem::wanderers, LdtkPlugin))
        .insert_resource(LevelSelection::index(0))
        .add_systems(Startup, spawn_project)
        .add_systems(Update, build_grid)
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

/// It reads the project, not the spawned cells: those lack `IntGridCell` and `GridCoords` in a game
/// that registers its own bundles, and come from every layer and level.
fn build_grid(
    mut events: MessageReader<LevelEvent>,
    selection: Res<LevelSelection>,
    project: Single<&LdtkProjectHandle>,
    projects: Res<Assets<LdtkProject>>,
    levels: Query<(&LevelIid, &GlobalTransform)>,
    mut commands: Commands,
) -> Result {
    let project = projects.get(project.id());
    let Some(level) = project.and_then(|it| it.find_raw_level_by_level_selection(&selection))
    else {
        return Ok(());
    };
    let placed = LevelEvent::Transformed(LevelIid::new(&level.iid));
    let is_placed = events.read().filter(|&event| *event == placed).count() > 0;
    // A neighbour is in place before it is selected.
    let spawned = levels.iter().find(|(iid, _)| *iid.get() == level.iid);
    let Some((_, place)) = spawned.filter(|_| is_placed || selection.is_changed()) else {
        return Ok(());
    };
    let name = std::env::args().nth(2).unwrap_or("Walls".into());
    let mut layers = level.layer_instances.iter().flatten();
    let layer = layers
        .find(|layer| layer.identifier == name && layer.layer_instance_type == Type::IntGrid)
        .ok_or(format!("the level has no IntGrid layer named {name:?}"))?;
    let walls = IntGrid {
        size: ivec2(layer.c_wid, layer.c_hei).as_uvec2(),
        values: &layer.int_grid_csv,
        cell_size: layer.grid_size as f32,
        offset: ivec2(layer.px_total_offset_x, layer.px_total_offset_y),
    };
    commands.insert_resource(walls.to_grid(place)?);
    Ok(())
}
