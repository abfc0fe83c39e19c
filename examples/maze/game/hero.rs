//! The hero: where it is sent, and how it wins.

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use super::{GameSystems, News, Phase, campaign::SetUp, cell_of, distance, level::Level, piece_at};

pub const HEARTS: u32 = 3;
const SPEED: f32 = 6.0;
/// How near the hero must come to take a key or the exit.
pub const REACH: f32 = 0.8;

pub fn plugin(app: &mut App) {
    app.add_observer(spawn)
        .add_observer(go)
        .add_observer(step)
        .add_systems(Update, finish.in_set(GameSystems::Resolve));
}

#[derive(Component)]
pub struct Hero {
    pub hearts: u32,
    /// The way that it last walked.
    pub heading: Dir2,
}

#[derive(Component)]
pub struct Exit;

/// Sends the hero on its way, unless the level is over.
#[derive(Event)]
pub struct Go(pub PathRequest);

impl Go {
    /// To a cell, or as near to it as walls and doors allow.
    pub fn to(cell: IVec2) -> Self {
        Self(PathRequest::to(cell).or_nearest())
    }
}

/// Sends the hero one cell in one of the eight directions. Sent every frame, it makes a steady walk.
#[derive(Event)]
pub struct Step(pub IVec2);

fn spawn(_: On<SetUp>, level: Res<Level>, mut commands: Commands) {
    let hero = Hero {
        hearts: HEARTS,
        heading: Dir2::X,
    };
    let agent = Agent::new(SPEED).slowed_by_cost();
    commands
        .spawn((hero, agent, piece_at(&level.grid, level.start)))
        .observe(|_: On<StoppedShort>, mut news: MessageWriter<News>| {
            news.write(News::NoWayThere);
        });
    commands.spawn((Exit, piece_at(&level.grid, level.exit)));
}

fn go(
    go: On<Go>,
    hero: Single<Entity, With<Hero>>,
    mut phase: ResMut<Phase>,
    mut commands: Commands,
) {
    if !phase.is_over() {
        phase.set_if_neq(Phase::Playing);
        commands.entity(*hero).insert(go.0.clone());
    }
}

fn step(
    step: On<Step>,
    grid: Res<NavGrid>,
    hero: Single<&Transform, With<Hero>>,
    mut commands: Commands,
) {
    let here = cell_of(&grid, &hero);
    let is_open = |way: IVec2| grid.is_walkable(here + way);
    let is_clear = |way: IVec2| [way, way.with_x(0), way.with_y(0)].into_iter().all(is_open);
    // Pushed slantwise into a wall, the hero slides along it.
    let mut ways = [step.0, step.0.with_y(0), step.0.with_x(0)].into_iter();
    if let Some(way) = ways.find(|&way| way != IVec2::ZERO && is_clear(way)) {
        commands.trigger(Go(PathRequest::to(here + way).once()));
    }
}

fn finish(
    hero: Single<(Entity, &mut Hero, &Transform, &Agent)>,
    exit: Single<&Transform, With<Exit>>,
    mut phase: ResMut<Phase>,
    mut commands: Commands,
) {
    let (entity, mut hero, at, agent) = hero.into_inner();
    hero.heading = Dir2::new(agent.velocity().xy()).unwrap_or(hero.heading);
    if *phase != Phase::Playing {
        return;
    }
    if distance(at, &exit) < REACH {
        *phase = Phase::Won;
        commands.write_message(News::Won);
        commands
            .entity(entity)
            .insert(PathRequest::to_point(exit.translation));
    } else if hero.hearts == 0 {
        *phase = Phase::Lost;
        commands.write_message(News::Lost);
        commands.entity(entity).remove::<PathRequest>();
    }
}
