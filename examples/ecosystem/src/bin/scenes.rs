//! Saves a game mid-walk as a Bevy scene, and restores it. S saves, L loads, and W builds a wall.

use bevy::{
    input::common_conditions::input_just_pressed,
    prelude::*,
    world_serialization::{DynamicWorldBuilder, serde::WorldDeserializer},
};
use bevy_gridpath::prelude::*;
use ecosystem::{palette, token};

/// A game would write it to a file.
#[derive(Resource)]
struct SavedGame(String);

fn main() -> AppExit {
    App::new()
        .add_plugins(ecosystem::stage)
        .register_type::<Transform>()
        .insert_resource(NavGrid::new(16, 9).with_cell_size(32.0))
        .add_systems(Startup, spawn_walker)
        .add_observer(dress)
        .add_systems(
            Update,
            (
                save.run_if(input_just_pressed(KeyCode::KeyS)),
                load.run_if(input_just_pressed(KeyCode::KeyL)),
                build_wall.run_if(input_just_pressed(KeyCode::KeyW)),
            ),
        )
        .run()
}

fn save(world: &mut World) -> Result {
    let agents = agents(world);
    let registry = world.resource::<AppTypeRegistry>().clone();
    let registry = registry.read();
    let scene = DynamicWorldBuilder::from_world(world, &registry)
        .allow_component::<Transform>()
        .allow_component::<Agent>()
        .allow_component::<PathRequest>()
        .allow_resource::<NavGrid>()
        .extract_entities(agents.into_iter())
        .extract_resources()
        .build();
    world.insert_resource(SavedGame(scene.serialize(&registry)?));
    info!("saved");
    Ok(())
}

fn load(world: &mut World) -> Result {
    let Some(SavedGame(text)) = world.get_resource() else {
        return Ok(());
    };
    let registry = world.resource::<AppTypeRegistry>().clone();
    let scene = ron::Options::default().from_str_seed(
        text,
        WorldDeserializer {
            type_registry: &registry.read(),
            load_from_path: &mut world.resource::<AssetServer>().clone(),
        },
    )?;
    for agent in agents(world) {
        world.despawn(agent);
    }
    scene.write_to_world(world, &mut default())?;
    info!("loaded");
    Ok(())
}

fn agents(world: &mut World) -> Vec<Entity> {
    let mut agents = world.query_filtered::<Entity, With<Agent>>();
    agents.iter(world).collect()
}

fn spawn_walker(grid: Res<NavGrid>, mut commands: Commands) {
    let (_, place) = token(&grid, ivec2(0, 1), palette::ORANGE);
    commands.spawn((place, Agent::new(32.0), PathRequest::to(ivec2(15, 1))));
}

/// Looks are not saved.
fn dress(found: On<PathFound>, grid: Res<NavGrid>, mut commands: Commands) {
    let (sprite, _) = token(&grid, IVec2::ZERO, palette::ORANGE);
    commands.entity(found.entity).insert(sprite);
}

fn build_wall(mut grid: ResMut<NavGrid>) -> Result {
    Ok(grid.set_blocked_rect(IRect::new(13, 0, 13, 6), true)?)
}
