//! The plugin among a game's schedules, clocks and other components.

use std::time::Duration;

use bevy::{ecs::schedule::ScheduleLabel, prelude::*};
use bevy_gridpath::prelude::*;

use super::{BODIES, Body, at_60};
use crate::{scheduling::sliced, support::*};

#[test]
fn physics_at_64_hertz_brings_fast_agents_to_their_goals_in_either_schedule() {
    fn physics(time: Res<Time>, mut bodies: Query<(&Agent, &mut Transform)>) {
        for (agent, mut transform) in &mut bodies {
            transform.translation += agent.velocity() * time.delta_secs();
        }
    }
    for (schedule, rate) in [
        (Update.intern(), 144.0),
        (FixedUpdate.intern(), 144.0),
        (Update.intern(), 25.0),
    ] {
        let mut game =
            Game::without_grid(GridPathPlugin::in_schedule(schedule)).with_frames_of(1.0 / rate);
        game.insert_resource(open(40, 40))
            .add_systems(FixedPostUpdate, physics);
        let (random, bounds) = (&mut Random::new(0), game.grid().bounds());
        let all = [(); 50].map(|()| {
            game.spawn_at(
                random.cell(bounds),
                (
                    Agent::new(15.0).steering_only(),
                    PathRequest::to(random.cell(bounds)),
                ),
            )
        });
        game.until(5 * rate as u32, |game| {
            all.iter().all(|&it| !game.has::<PathRequest>(it))
        });
    }
}

#[derive(Component)]
struct Selected;

/// The positions after each of 400 ticks.
fn lockstep_game(frames_per_second: f64, marks_units: bool) -> Vec<Vec<[u32; 3]>> {
    #[derive(Resource, Default)]
    struct History(Vec<Vec<[u32; 3]>>);
    let mut game = Game::without_grid(GridPathPlugin::in_schedule(FixedUpdate))
        .with_frames_of(1.0 / frames_per_second)
        .with_budget(150);
    let random = &mut Random::new(7);
    game.insert_resource(random.rich_grid(30..=30))
        .init_resource::<History>();
    let model = Model::of(game.grid());
    let units: Vec<_> = (0..60)
        .map(|index| {
            let request = PathRequest::to(random.open_cell(&model))
                .time_sliced()
                .or_nearest();
            let unit = game.body(BODIES[index % 3], random.open_cell(&model), request);
            if marks_units && index % 4 == 0 {
                game.entity(unit).insert(Selected);
                // The peers' entity ids differ too.
                game.spawn(());
            }
            unit
        })
        .collect();
    let record = move |places: Query<&Transform>, mut history: ResMut<History>| {
        let bits = |&unit| {
            places
                .get(unit)
                .unwrap()
                .translation
                .to_array()
                .map(f32::to_bits)
        };
        history.0.push(units.iter().map(bits).collect());
    };
    game.add_systems(FixedLast, record);
    game.until(2000, |game| {
        game.world().resource::<History>().0.len() >= 400
    });
    game.world().resource::<History>().0[..400].to_vec()
}

#[test]
fn lockstep_peers_agree_whatever_their_archetypes_and_frame_rates() {
    let first = lockstep_game(64.0, false);
    assert_ne!(first[200], first[399]);
    for (rate, marks_units) in [(64.0, true), (30.0, false), (144.0, true)] {
        let differs = lockstep_game(rate, marks_units)
            .iter()
            .zip(&first)
            .position(|(a, b)| a != b);
        assert_eq!(differs, None, "at {rate} frames a second");
    }
}

/// These come from 64-bit arithmetic alone, so every platform must give them.
#[test]
fn random_choices_are_pinned() {
    let grid = open(9, 9);
    let wander = |seed| {
        grid.find_path_with(ivec2(4, 4), Goal::Wander { range: 9.0, seed }, &plain())
            .unwrap()
            .end()
            .to_array()
    };
    assert_eq!([0, 1, 2].map(wander), [[2, 3], [6, 3], [6, 6]]);

    let mut game = at_60(grid);
    let all = [(); 6].map(|()| game.body(Body::Holder, ivec2(4, 4), ()));
    game.body(Body::Holder, ivec2(0, 0), PathRequest::to(ivec2(8, 8)));
    game.body(Body::Holder, ivec2(8, 4), PathRequest::to(ivec2(0, 4)));
    game.seconds(5.0);
    assert_eq!(
        all.map(|it| game.cell(it).to_array()),
        [[4, 2], [5, 3], [5, 4], [4, 5], [3, 6], [3, 5]]
    );
}

#[test]
fn with_all_its_sets_switched_off_the_plugin_does_nothing() {
    use GridPathSystems::*;
    #[derive(Resource)]
    struct Running;
    let mut game = Game::with_setup(GridPathPlugin::default(), |app| {
        app.configure_sets(
            Update,
            (Obstacles, Plan, Steer, Avoid, Move).run_if(resource_exists::<Running>),
        );
    });
    game.insert_resource(open(9, 2));
    let agent = game.walker(IVec2::ZERO, PathRequest::to(ivec2(8, 0)));
    game.spawn_at(ivec2(4, 1), Obstacle::default());
    game.frames(5);
    assert_eq!(
        (game.heard(agent), game.grid().is_walkable(ivec2(4, 1))),
        (vec![], true)
    );
    game.insert_resource(Running);
    game.frames(2);

    game.world_mut().resource_mut::<Time<Virtual>>().pause();
    game.frames(2);
    assert_eq!(game.agent(agent).velocity(), Vec3::ZERO);
    game.world_mut().resource_mut::<Time<Virtual>>().unpause();
    game.finish(agent);
}

#[test]
fn a_schedule_that_is_run_by_hand_gets_a_new_budget_each_time() {
    for budget in [SearchBudget::Steps(10_000), SearchBudget::default()] {
        let mut game = Game::without_grid(GridPathPlugin::in_schedule(FixedUpdate));
        game.insert_resource(winding(40, 41, 1.0))
            .insert_resource(budget);
        let all: Vec<_> = (0..2000)
            .map(|index| game.spawn(sliced(ivec2(index % 40, index % 20 * 2))))
            .collect();
        (0..2000).for_each(|_| game.world_mut().run_schedule(FixedUpdate));
        assert!(all.iter().all(|&it| game.has::<Path>(it)));
        assert_eq!((game.stats().searches, game.stats().waiting), (2000, 0));
    }
}

#[test]
fn holders_that_wait_for_a_budget_of_zero_say_so() {
    let mut game = at_60(open(9, 1));
    game.insert_resource(SearchBudget::Time(Duration::ZERO));
    game.body(Body::Holder, IVec2::ZERO, PathRequest::to(ivec2(8, 0)));
    game.frames(5);
    assert!(matches!(&warnings()[..], [warning] if warning.contains("SearchBudget")));
}
