//! Four grids in one 3D scene: hexes, thin walls, a deck that moves, and floors with stairs.
//!
//! `cargo run --example worlds --features demo_3d`

#[path = "../common/mod.rs"]
mod common;
mod look;
mod maps;
mod view;

use std::f32::consts::FRAC_PI_2;

use bevy::{input::common_conditions::input_just_pressed, prelude::*};
use bevy_gridpath::prelude::*;

use common::{
    palette,
    screen::{Screen, Status},
};
use look::Models;

const SEA: Vec3 = vec3(7.5, 0.0, 4.6);

/// The walker that a click on its grid sends.
#[derive(Component)]
struct Hero;

#[derive(Component)]
struct Door;

#[derive(Component, Default)]
struct Ship {
    seconds_sailed: f32,
    is_anchored: bool,
}

fn main() {
    let screen = Screen {
        title: "Worlds",
        controls: &[
            ("Click", "send that world's white walker"),
            ("D", "open or shut the door"),
            ("A", "drop or weigh anchor"),
            ("O", "debug overlay"),
        ],
    };
    let systems = (
        send_hero.run_if(input_just_pressed(MouseButton::Left)),
        work_door.run_if(input_just_pressed(KeyCode::KeyD)),
        work_anchor.run_if(input_just_pressed(KeyCode::KeyA)),
        switch_overlay.run_if(input_just_pressed(KeyCode::KeyO)),
        sail,
    );
    App::new()
        .add_plugins((screen.without_camera(), view::plugin))
        .add_plugins((GridPathPlugin::default(), GridPathDebugPlugin))
        .insert_resource(paths_only())
        .insert_resource(Status(
            "The yellow ledge leads out of the yard, but not back in.".into(),
        ))
        .add_systems(Startup, spawn_worlds)
        .add_systems(Update, systems)
        .run();
}

fn spawn_worlds(mut models: Models) -> Result {
    let tiles = [ivec2(7, 0), ivec2(2, 6), ivec2(11, 4)].map(|tile| maps::HEXES.cell(tile));
    spawn_world(
        &mut models,
        "Island",
        maps::island()?,
        vec3(-7.0, 0.0, 6.0),
        &tiles,
    );

    let grid = maps::house()?;
    let [outside, inside] = maps::DOOR.map(|cell| grid.cell_to_world(cell));
    let hinge = outside.midpoint(inside) - Vec3::X / 2.0;
    let cells = [ivec2(3, 2), ivec2(9, 5), ivec2(11, 0)];
    let house = spawn_world(&mut models, "House", grid, vec3(-7.5, 0.0, -5.0), &cells);
    let ajar = Transform::from_translation(hinge).with_rotation(Quat::from_rotation_y(FRAC_PI_2));
    let door = (Door, models.door(), ajar, ChildOf(house));
    models.commands.spawn(door);

    let cells = [ivec2(3, 1), ivec2(0, 0), ivec2(6, 1), ivec2(0, 2)];
    let ship = spawn_world(&mut models, "Ship", maps::ship()?, SEA, &cells);
    models.commands.entity(ship).insert(Ship::default());
    models.hull(ship);
    models.sea(SEA);

    let grid = maps::tower()?;
    let cells = [ivec2(7, 0), ivec2(8, 2), grid.on_floor(2, ivec2(0, 3))];
    spawn_world(&mut models, "Tower", grid, vec3(7.5, 0.0, -3.8), &cells);
    Ok(())
}

/// The hero stands on the first of `cells`, and two others patrol the rest.
fn spawn_world(
    models: &mut Models,
    name: &'static str,
    grid: NavGrid,
    place: Vec3,
    cells: &[IVec2],
) -> Entity {
    let root = (
        Name::new(name),
        Transform::from_translation(place),
        Visibility::default(),
    );
    let world = models.commands.spawn(root).id();
    models.scenery(world, &grid);

    // A child's transform is in its grid's own space, and a moving grid carries it along.
    let walker = |cell, speed| {
        let place = Transform::from_translation(grid.cell_to_world(cell));
        (
            Agent::new(speed).slowed_by_cost(),
            place,
            OnGrid(world),
            ChildOf(world),
        )
    };
    let hero = (Hero, walker(cells[0], 4.0), models.figure(palette::TEXT));
    models
        .commands
        .spawn(hero)
        .observe(announce_arrival)
        .observe(announce_stop);
    let mut posts = cells[1..].to_vec();
    for colour in [palette::ORANGE, palette::PINK] {
        let patrol = Patrol::new(posts.clone()).with_request(PathRequest::or_nearest);
        let guard = (walker(posts[0], 1.8), patrol, models.figure(colour));
        models.commands.spawn(guard);
        posts.rotate_left(1);
    }
    models.commands.entity(world).insert(LocalGrid(grid));
    world
}

/// Only the ship's transform changes. Its grid and the paths on it stay as they are.
fn sail(time: Res<Time>, ship: Single<(&mut Ship, &mut Transform)>) {
    let (mut ship, mut place) = ship.into_inner();
    if !ship.is_anchored {
        ship.seconds_sailed += time.delta_secs();
    }
    let heading = Quat::from_rotation_y(ship.seconds_sailed * 0.25);
    place.translation = SEA + heading * Vec3::Z * 1.8;
    place.rotation = heading * Quat::from_rotation_x(0.06 * ship.seconds_sailed.sin());
}

fn send_hero(
    window: Single<&Window>,
    camera: Single<(&Camera, &GlobalTransform)>,
    grids: Query<(&LocalGrid, &GlobalTransform)>,
    heroes: Query<(Entity, &OnGrid), With<Hero>>,
    mut commands: Commands,
) {
    let cursor = window.cursor_position();
    let Some(ray) = cursor.and_then(|at| camera.0.viewport_to_world(camera.1, at).ok()) else {
        return;
    };
    let hits = heroes.iter().filter_map(|(hero, on_grid)| {
        let (grid, place) = grids.get(on_grid.0).ok()?;
        let (distance, cell) = view::cell_on_ray(&grid.0, place, ray)?;
        Some((distance, hero, cell))
    });
    if let Some((_, hero, cell)) = hits.min_by(|a, b| a.0.total_cmp(&b.0)) {
        commands
            .entity(hero)
            .insert(PathRequest::to(cell).or_nearest());
    }
}

fn work_door(
    door: Single<(&mut Transform, &ChildOf), With<Door>>,
    mut grids: Query<&mut LocalGrid>,
    mut status: ResMut<Status>,
) -> Result {
    let (mut leaf, house) = door.into_inner();
    let grid = &mut grids.get_mut(house.parent())?.0;
    let [outside, inside] = maps::DOOR;
    let (edge, angle, state) = match grid.edge(outside, inside) {
        Some(Edge::Open) => (Edge::Wall, 0.0, "shut"),
        _ => (Edge::Open, FRAC_PI_2, "open"),
    };
    grid.set_edge(outside, inside, edge)?;
    leaf.rotation = Quat::from_rotation_y(angle);
    status.0 = format!("The door is {state}.");
    Ok(())
}

fn work_anchor(mut ship: Single<&mut Ship>, mut status: ResMut<Status>) {
    ship.is_anchored = !ship.is_anchored;
    let state = if ship.is_anchored {
        "at anchor"
    } else {
        "under way"
    };
    status.0 = format!("The ship is {state}.");
}

fn paths_only() -> GridPathDebug {
    GridPathDebug {
        paths: true,
        ..GridPathDebug::NONE
    }
}

fn switch_overlay(mut overlay: ResMut<GridPathDebug>, mut status: ResMut<Status>) {
    let (parts, words) = match overlay.walls {
        true => (paths_only(), "paths only"),
        false => (GridPathDebug::default(), "everything"),
    };
    *overlay = parts;
    status.0 = format!("The overlay shows {words}.");
}

fn announce_arrival(
    arrived: On<Arrived>,
    walkers: Query<(&Transform, &OnGrid)>,
    grids: Query<(&Name, &LocalGrid)>,
    mut status: ResMut<Status>,
) -> Result {
    let (place, on_grid) = walkers.get(arrived.entity)?;
    let (name, LocalGrid(grid)) = grids.get(on_grid.0)?;
    let address = grid.world_to_cell(place.translation);
    if let Some((floor, cell)) = address.and_then(|address| grid.floor_of(address)) {
        status.0 = format!("{name}: you are on cell {cell} of floor {floor}.");
    }
    Ok(())
}

fn announce_stop(_: On<StoppedShort>, mut status: ResMut<Status>) {
    status.0 = "No way leads there, so you wait as near as you can.".into();
}
