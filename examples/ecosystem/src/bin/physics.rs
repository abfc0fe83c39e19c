//! The agent steers and `avian2d` moves it, through loose crates that the grid knows nothing of.
//!
//! Click to send it, K knocks it off its path, and P pauses it. Save `assets/depot.txt` while it
//! runs, and the walls change.

use avian2d::prelude::*;
use bevy::{input::common_conditions::input_just_pressed, prelude::*};
use bevy_gridpath::prelude::*;
use ecosystem::{palette, token};

const CELL: f32 = 32.0;
const SPEED: f32 = 4.0 * CELL;
/// The most that the body's velocity changes in a second, so that a knock carries it away.
const GRIP: f32 = 40.0 * CELL;
const KNOCK: Vec2 = vec2(-9.0 * CELL, 12.0 * CELL);
const CRATE: char = 'o';

/// All that a reload makes anew.
#[derive(Component)]
struct Scenery;

fn main() -> AppExit {
    let source = GridSource::new("depot.txt")
        .with_legend(Legend::default().with_marker(CRATE, Ground::OPEN))
        .with_setup(|grid| grid.with_cell_size(CELL));
    App::new()
        .add_plugins(ecosystem::stage)
        .add_plugins(PhysicsPlugins::default().with_length_unit(CELL))
        .insert_resource(Gravity::ZERO)
        .insert_resource(source)
        .add_observer(spawn_scenery)
        .add_observer(spawn_hero)
        .add_systems(FixedUpdate, drive)
        .add_systems(
            Update,
            (
                animate.after(GridPathSystems::Move),
                knock.run_if(input_just_pressed(KeyCode::KeyK)),
                toggle_pause.run_if(input_just_pressed(KeyCode::KeyP)),
            ),
        )
        .run()
}

fn drive(mut bodies: Query<(&Agent, &mut LinearVelocity)>, time: Res<Time>) {
    for (agent, mut velocity) in &mut bodies {
        let wanted = agent.velocity().truncate();
        velocity.0 = velocity.move_towards(wanted, GRIP * time.delta_secs());
    }
}

/// The same velocity drives the look: the hero bobs while it walks.
fn animate(mut heroes: Query<(&Agent, &mut Sprite)>, time: Res<Time>) {
    for (agent, mut sprite) in &mut heroes {
        let bob = agent.velocity().length() / SPEED * ops::sin(time.elapsed_secs() * 14.0);
        sprite.custom_size = Some(vec2(0.5 - 0.05 * bob, 0.5 + 0.05 * bob) * CELL);
    }
}

fn knock(mut velocity: Single<&mut LinearVelocity, With<Agent>>) {
    info!("knocked");
    velocity.0 = KNOCK;
}

fn toggle_pause(mut agent: Single<&mut Agent>) {
    if agent.is_paused() {
        agent.resume();
    } else {
        agent.pause();
    }
}

fn spawn_hero(
    map: On<MapLoaded>,
    grid: Res<NavGrid>,
    heroes: Query<(), With<Agent>>,
    mut commands: Commands,
) {
    if let (true, Some(start), Some(goal)) = (heroes.is_empty(), map.marker('S'), map.marker('G')) {
        commands.spawn((
            token(&grid, start, palette::ORANGE),
            Agent::new(SPEED).steering_only(),
            PathRequest::to(goal),
            RigidBody::Dynamic,
            Collider::circle(0.3 * CELL),
            LockedAxes::ROTATION_LOCKED,
            Friction::ZERO,
        ));
    }
}

fn spawn_scenery(
    map: On<MapLoaded>,
    grid: Res<NavGrid>,
    old: Query<Entity, With<Scenery>>,
    mut commands: Commands,
) {
    info!("read {}", map.path);
    for entity in &old {
        commands.entity(entity).despawn();
    }
    let size = grid.size().as_ivec2();
    let cells = (0..size.y).flat_map(|y| (0..size.x).map(move |x| ivec2(x, y)));
    for wall in cells.filter(|&cell| grid.is_blocked(cell)) {
        commands.spawn((
            Scenery,
            Sprite::from_color(palette::BUTTON, Vec2::splat(CELL)),
            Transform::from_translation(grid.cell_to_world(wall)),
            RigidBody::Static,
            Collider::rectangle(CELL, CELL),
        ));
    }
    for cell in map.markers(CRATE) {
        commands.spawn((
            Scenery,
            token(&grid, cell, palette::MUD),
            RigidBody::Dynamic,
            Collider::rectangle(CELL / 2.0, CELL / 2.0),
            ColliderDensity(0.3),
            LinearDamping(3.0),
            AngularDamping(3.0),
        ));
    }
}
