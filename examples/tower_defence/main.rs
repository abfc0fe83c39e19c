//! A horde with one goal, a teleporter, and towers that may never cut the way.
//!
//! `cargo run --example tower_defence --features demo`

#[path = "../common/mod.rs"]
mod common;
mod look;

use std::time::Duration;

use bevy::{
    input::common_conditions::input_just_pressed, math::FloatOrd, prelude::*,
    time::common_conditions::on_timer,
};
use bevy_gridpath::prelude::*;

use common::{
    palette,
    screen::{Hovered, Screen},
    tiles,
};

const TOWER_RANGE: f32 = 2.5;
const SECONDS_TO_STOP_A_CREEP: f32 = 0.4;
const BETWEEN_CREEPS: Duration = Duration::from_millis(200);

#[derive(Resource)]
struct Level {
    gates: Vec<IVec2>,
    base: IVec2,
}

#[derive(Resource, Default)]
struct Score {
    stopped: u32,
    leaked: u32,
    teleported: u32,
}

/// What a click would do.
#[derive(Resource, Default, Clone, Copy)]
enum Site {
    #[default]
    None,
    Free(IVec2),
    Tower(IVec2, Entity),
    Refused(IVec2, &'static str),
}

#[derive(Component)]
struct Tower(IVec2);

#[derive(Component)]
struct Creep {
    health: f32,
}

fn main() -> Result {
    let legend = Legend::default()
        .with_marker('T', Ground::OPEN)
        .with_marker('X', Ground::OPEN);
    let map = TextMap::parse(include_str!("map.txt"), &legend)?;
    let marker = |name| map.marker(name).ok_or("the map lacks a marker");
    let teleporter = Link::one_way(marker('T')?, marker('X')?, 1.0);
    let level = Level {
        gates: map.markers('S').collect(),
        base: marker('G')?,
    };
    let mut grid = map.grid;
    grid.add_link(teleporter)?;

    let screen = Screen {
        title: "Tower defence",
        controls: &[(
            "Click",
            "build or sell a tower. No tower may cut off the way to the base.",
        )],
    };
    let screen = screen.with_legend(look::legend());
    let build = build.run_if(input_just_pressed(MouseButton::Left));
    App::new()
        .add_plugins((screen, GridPathPlugin::default()))
        .insert_resource(grid)
        .insert_resource(level)
        .init_resource::<Score>()
        .init_resource::<Site>()
        .add_systems(Startup, (tiles::spawn, look::spawn_signs))
        .add_systems(
            Update,
            (survey, build).chain().before(GridPathSystems::Obstacles),
        )
        .add_systems(
            Update,
            (
                send_creeps.run_if(on_timer(BETWEEN_CREEPS)),
                shoot,
                look::report,
            ),
        )
        .add_observer(|_: On<LinkReached>, mut score: ResMut<Score>| score.teleported += 1)
        .add_observer(leak)
        .run();
    Ok(())
}

fn send_creeps(mut commands: Commands, grid: Res<NavGrid>, level: Res<Level>) {
    for &gate in &level.gates {
        commands.spawn((
            Creep { health: 1.0 },
            Sprite::from_color(palette::ORANGE, Vec2::splat(0.3)),
            Transform::from_translation(grid.cell_to_world(gate)),
            Agent::new(3.0),
            // A standing order: the creep finds a new way whenever a tower goes up or comes down.
            PathRequest::to(level.base).time_sliced(),
        ));
    }
}

fn leak(arrived: On<Arrived>, mut commands: Commands, mut score: ResMut<Score>) {
    score.leaked += 1;
    commands.entity(arrived.entity).try_despawn();
}

/// Asks whether a tower on the hovered cell would cut a gate or a creep off from the base.
fn survey(
    grid: Res<NavGrid>,
    level: Res<Level>,
    hovered: Res<Hovered>,
    towers: Query<(Entity, &Tower)>,
    creeps: Query<&Transform, With<Creep>>,
    mut site: ResMut<Site>,
) -> Result {
    *site = Site::None;
    let Some(cell) = hovered.0.filter(|&cell| !grid.is_blocked(cell)) else {
        return Ok(());
    };
    if let Some((tower, _)) = towers.iter().find(|(_, tower)| tower.0 == cell) {
        *site = Site::Tower(cell, tower);
        return Ok(());
    }
    let creeps = creeps
        .iter()
        .filter_map(|creep| grid.world_to_cell(creep.translation));
    // A creep that stands on the site steps off it by itself.
    let in_play = creeps.filter(|&creep| creep != cell && grid.is_walkable(creep));
    let starts: Vec<_> = level.gates.iter().copied().chain(in_play).collect();
    *site = match grid.would_block(&[cell], &starts, level.base, &default())? {
        Blocking::Clear => Site::Free(cell),
        Blocking::CutsOff(start) if level.gates.contains(&start) => Site::Refused(cell, "gate"),
        Blocking::CutsOff(_) => Site::Refused(cell, "creep"),
    };
    Ok(())
}

fn build(mut commands: Commands, grid: Res<NavGrid>, site: Res<Site>) {
    match *site {
        Site::Free(cell) => {
            commands.spawn((
                Tower(cell),
                Obstacle::default(),
                Sprite::from_color(palette::SKY, Vec2::splat(0.8)),
                Transform::from_translation(grid.cell_to_world(cell) + Vec3::Z * 2.0),
            ));
        }
        Site::Tower(_, tower) => commands.entity(tower).despawn(),
        Site::None | Site::Refused(..) => {}
    }
}

fn shoot(
    mut commands: Commands,
    time: Res<Time>,
    towers: Query<&Transform, With<Tower>>,
    mut creeps: Query<(Entity, &Transform, Option<&Path>, &mut Creep)>,
    mut score: ResMut<Score>,
    mut gizmos: Gizmos,
) {
    for tower in &towers {
        let tower = tower.translation.truncate();
        let targets = creeps.iter_mut().filter(|(_, place, _, creep)| {
            creep.health > 0.0 && place.translation.truncate().distance(tower) < TOWER_RANGE
        });
        let foremost = targets
            .min_by_key(|(_, _, path, _)| FloatOrd(path.map_or(f32::MAX, Path::distance_left)));
        if let Some((entity, place, _, mut creep)) = foremost {
            gizmos.line_2d(tower, place.translation.truncate(), palette::SKY);
            creep.health -= time.delta_secs() / SECONDS_TO_STOP_A_CREEP;
            if creep.health <= 0.0 {
                score.stopped += 1;
                commands.entity(entity).try_despawn();
            }
        }
    }
}
