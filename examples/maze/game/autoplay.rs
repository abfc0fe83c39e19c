//! Plays the game with the moves that a player has: it fetches keys, gives guards a wide berth,
//! runs from those that come too near, and drops walls in their way.

use std::time::Duration;

use bevy::{prelude::*, time::common_conditions::on_timer};
use bevy_gridpath::prelude::*;

use super::{
    GameSystems, Phase,
    barricades::{DropWall, Mason},
    campaign::Play,
    cell_of, distance,
    doors::Key,
    guards::{Guard, Mind},
    hero::{Go, Hero},
    level::{Level, cells_within},
};

const REACTION_TIME: Duration = Duration::from_millis(100);
/// How long the end of a level stays on screen.
const PAUSE_SECONDS: f32 = 1.5;
/// Guards farther off than this will have moved on before the hero gets there.
const ATTENTION: f32 = 20.0;
/// Cells this short a walk from a guard are dangerous.
const DANGER: f32 = 2.5;
/// What each of them adds to the cost of a route.
const DANGER_COST: f32 = 30.0;
/// The hero runs if one of this many cells ahead is dangerous.
const LOOK_AHEAD: usize = 3;
const FLIGHT_RANGE: f32 = 12.0;
/// A chaser this short a walk away gets a wall.
const WALL_RANGE: f32 = 5.0;

pub fn plugin(app: &mut App) {
    let moves = (steer, defend).chain().run_if(on_timer(REACTION_TIME));
    app.init_resource::<Pilot>().add_systems(
        Update,
        // The next level despawns all that the other systems give orders to.
        (
            moves.in_set(GameSystems::Decide),
            move_on
                .after(GameSystems::Resolve)
                .run_if(resource_exists::<Level>),
        )
            .run_if(resource_equals(Pilot::Autoplay)),
    );
}

/// Who plays.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Pilot {
    #[default]
    Player,
    Autoplay,
}

fn steer(
    grid: Res<NavGrid>,
    level: Res<Level>,
    hero: Single<&Transform, With<Hero>>,
    keys: Query<&Transform, With<Key>>,
    guards: Query<(&Guard, &Transform)>,
    mut commands: Commands,
) {
    let here = cell_of(&grid, &hero);
    let awake = guards.iter().filter(|guard| guard.0.mind != Mind::Resting);
    let near = awake.filter(|guard| distance(guard.1, &hero) < ATTENTION);
    let threats: Vec<_> = near.map(|guard| cell_of(&grid, guard.1)).collect();
    let around = |&threat: &IVec2| cells_within(&grid, threat, DANGER, &default());
    let danger: Vec<_> = threats.iter().flat_map(around).collect();
    let wary = SearchOptions::default().with_extra_cost(danger.clone(), DANGER_COST);

    let keys = Goal::AnyOf(keys.iter().map(|key| cell_of(&grid, key)).collect());
    let mut goals = [Goal::Cell(level.exit), keys].into_iter();
    let route = goals.find_map(|goal| grid.find_path_with(here, goal, &wary).ok());
    let ahead: Vec<_> = match &route {
        Some(route) => route.cells().skip(1).take(LOOK_AHEAD).collect(),
        None => vec![here],
    };
    if ahead.iter().any(|cell| danger.contains(cell)) {
        if let Ok((nearest, _)) = grid.find_nearest(here, &threats, &default()) {
            let away = Goal::AwayFrom {
                threat: threats[nearest],
                range: FLIGHT_RANGE,
            };
            commands.trigger(Go(PathRequest::to_goal(away)));
        }
    } else if let Some(route) = route {
        commands.trigger(Go(PathRequest::to(route.end()).with_options(wary)));
    } else {
        // A wall is in the way, and will crumble.
        commands.trigger(Go::to(here));
    }
}

/// Drops a wall where it cuts a chaser off, and is not in the hero's own way.
fn defend(
    grid: Res<NavGrid>,
    mason: Mason,
    hero: Single<(&Transform, &Path), With<Hero>>,
    guards: Query<(&Guard, &Transform)>,
    mut commands: Commands,
) {
    let here = cell_of(&grid, hero.0);
    let within = |cost| SearchOptions::default().with_max_cost(cost);
    let hunters = guards
        .iter()
        .filter(|guard| matches!(guard.0.mind, Mind::Chasing | Mind::Searching));
    for hunter in hunters.map(|guard| cell_of(&grid, guard.1)) {
        let Ok(approach) = grid.find_path_with(hunter, here, &within(WALL_RANGE)) else {
            continue;
        };
        let helps = |site: Vec<IVec2>| {
            let in_own_way = hero.1.cells_ahead().any(|cell| site.contains(&cell));
            let detour = within(2.0 * WALL_RANGE).avoiding(site);
            !in_own_way && grid.find_path_with(hunter, here, &detour).is_err()
        };
        let mut cells = approach.cells();
        let spot = cells.find(|&cell| mason.site(cell, (cell - here).as_vec2()).is_some_and(helps));
        if let Some(cell) = spot.filter(|_| mason.walls_left() > 0) {
            commands.trigger(DropWall::At(cell));
            return;
        }
    }
}

fn move_on(time: Res<Time>, phase: Res<Phase>, mut waited: Local<f32>, mut commands: Commands) {
    *waited += time.delta_secs();
    match Play::after(*phase) {
        Some(next) if *waited > PAUSE_SECONDS => commands.trigger(next),
        Some(_) => {}
        None => *waited = 0.0,
    }
}
