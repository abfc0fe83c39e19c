//! Doors that keys open, and gates that open and shut by themselves.
//!
//! Each is an entity that has an [`Obstacle`] while it is shut. The crate does the rest.

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use super::{
    GameSystems, News,
    campaign::SetUp,
    distance,
    fireflies::Firefly,
    hero::{Hero, REACH},
    level::{Level, Lock},
    piece_at,
};

/// How long the gates stay open, and how long shut.
const GATE_SECONDS: f32 = 4.0;
/// Gates move in a wave that crosses this many cells a second. Each frame then breaks the paths of
/// only a few of ten thousand fireflies.
const WAVE_SPEED: f32 = 100.0;
/// A gate waits to shut while someone is this near.
const GATE_CLEARANCE: f32 = 1.5;

pub fn plugin(app: &mut App) {
    app.add_observer(spawn)
        .add_systems(Update, work_gates.in_set(GameSystems::Decide))
        .add_systems(Update, take_keys.in_set(GameSystems::Resolve));
}

#[derive(Component)]
pub struct Key(pub Lock);

#[derive(Component)]
pub struct Door(pub Lock);

#[derive(Component)]
pub struct Gate;

/// The hero and the guards: those whom no gate or wall may land on.
pub type Bodies<'w, 's> = Query<'w, 's, &'static Transform, (With<Agent>, Without<Firefly>)>;

fn spawn(_: On<SetUp>, level: Res<Level>, mut commands: Commands) {
    let at = |cell| piece_at(&level.grid, cell);
    for &(lock, cell) in &level.keys {
        commands.spawn((Key(lock), at(cell)));
    }
    for &(lock, cell) in &level.doors {
        commands.spawn((Door(lock), Obstacle::default(), at(cell)));
    }
    for &cell in &level.gates {
        commands.spawn((Gate, at(cell)));
    }
}

fn take_keys(
    hero: Single<&Transform, With<Hero>>,
    keys: Query<(Entity, &Key, &Transform)>,
    doors: Query<(Entity, &Door)>,
    mut commands: Commands,
) {
    for (entity, key, _) in keys.iter().filter(|key| distance(key.2, &hero) < REACH) {
        commands.entity(entity).despawn();
        commands.write_message(News::KeyTaken(key.0));
        for (door, _) in doors.iter().filter(|(_, door)| door.0 == key.0) {
            commands.entity(door).remove::<Obstacle>();
        }
    }
}

fn work_gates(
    time: Res<Time>,
    gates: Query<(Entity, &Transform, Has<Obstacle>), With<Gate>>,
    bodies: Bodies,
    mut commands: Commands,
) {
    for (gate, at, is_shut) in &gates {
        let seconds = time.elapsed_secs_wrapped() - at.translation.xy().length() / WAVE_SPEED;
        let time_to_shut = seconds % (2.0 * GATE_SECONDS) > GATE_SECONDS;
        let is_clear = || {
            bodies
                .iter()
                .all(|body| distance(body, at) > GATE_CLEARANCE)
        };
        if is_shut && !time_to_shut {
            commands.entity(gate).remove::<Obstacle>();
        } else if !is_shut && time_to_shut && is_clear() {
            commands.entity(gate).insert(Obstacle::default());
        }
    }
}
