//! The budget, and whose turn it is.

use std::time::Duration;

use bevy::{
    ecs::schedule::{LogLevel, ScheduleBuildSettings, ScheduleLabel},
    prelude::*,
};
use bevy_gridpath::prelude::*;

use crate::support::*;

pub const FAR: IVec2 = ivec2(0, 200);

/// A grid on which the way to `FAR` takes thousands of steps, since nothing can be jumped.
pub fn hard_game(budget: u32) -> Game {
    let mut grid = winding(60, 201, 1.0).with_table_memory(0);
    for x in (1..60).step_by(2) {
        grid.set_cost_rect(IRect::new(x, 0, x, 200), 2.0).unwrap();
    }
    Game::new(grid).with_budget(budget)
}

pub fn sliced(goal: IVec2) -> PathRequest {
    PathRequest::to(goal).time_sliced().starting_at(IVec2::ZERO)
}

#[test]
fn sliced_work_keeps_to_a_budget_of_steps_in_each_tick() {
    const BUDGET: u64 = 500;
    for plugin in [
        GridPathPlugin::default(),
        GridPathPlugin::in_schedule(FixedUpdate),
    ] {
        let mut game = Game::without_grid(plugin).with_budget(BUDGET as u32);
        game.insert_resource(Time::<Fixed>::from_seconds(0.1));
        game.insert_resource(hard_game(0).grid().clone());
        let all: Vec<_> = (0..20).map(|x| game.spawn(sliced(FAR.with_x(x)))).collect();
        let mut spent = game.stats().steps;
        let frames = game.until(5000, |game| {
            let now = game.stats().steps;
            let steps = now - std::mem::replace(&mut spent, now);
            assert!(steps <= BUDGET * 5 / 4, "{steps} steps in a frame");
            all.iter().all(|&entity| game.has::<Path>(entity))
        });
        assert!(frames > 20 && spent > u64::from(frames - 1) * BUDGET * 3 / 4);
    }
}

#[test]
fn a_short_search_does_not_wait_for_long_ones() {
    for count in [1, 30] {
        let mut game = hard_game(200);
        let long: Vec<_> = (0..count)
            .map(|x| game.spawn(sliced(FAR.with_x(x))))
            .collect();
        game.frames(3);
        let short = game.spawn(sliced(ivec2(2, 0)));
        game.until(5 + 6 * count as u32, |game| game.has::<Path>(short));
        assert!(
            long.iter()
                .all(|&entity| game.status(entity) == Some(PathStatus::Searching))
        );
    }
}

#[test]
fn a_higher_priority_goes_first_and_a_lower_one_does_not_starve() {
    let mut game = hard_game(2000);
    let ask =
        |game: &mut Game, x, priority| game.spawn(sliced(FAR.with_x(x)).with_priority(priority));
    let low = ask(&mut game, 0, Priority::Low);
    let normal: Vec<_> = (1..40)
        .map(|x| ask(&mut game, x, Priority::Normal))
        .collect();
    let high = ask(&mut game, 40, Priority::High);
    game.until(1000, |game| game.has::<Path>(high));
    assert!(
        normal
            .iter()
            .filter(|&&entity| game.has::<Path>(entity))
            .count()
            < 10
    );
    let mut x = 0;
    game.until(2000, |game| {
        x = (x + 1) % 60;
        ask(game, x, Priority::High);
        game.has::<Path>(low)
    });
}

#[test]
fn nothing_starves_under_an_edit_every_frame_or_a_moving_goal() {
    let mut game = hard_game(300);
    let target = game.spawn_at(FAR, ());
    let agents = [
        sliced(FAR),
        PathRequest::chase(target).time_sliced(),
        PathRequest::to(FAR).time_sliced(),
    ];
    let agents = agents.map(|request| game.spawn_at(IVec2::ZERO, (Agent::new(100.0), request)));
    let mut frame = 0;
    game.until(3000, |game| {
        frame += 1;
        game.grid_mut()
            .set_cost(ivec2(30, 100), (1 + frame % 2) as f32)
            .unwrap();
        game.block(ivec2(frame % 60, 199), frame % 7 == 0);
        game.teleport(target, FAR.with_x(frame % 50).as_vec2());
        game.entity(agents[2])
            .insert(PathRequest::to(FAR.with_x(frame % 50)).time_sliced());
        game.has::<Path>(agents[0]) && agents[1..].iter().all(|&agent| game.cell(agent).y > 20)
    });
}

#[test]
fn a_zero_budget_holds_up_only_sliced_work_and_says_so() {
    for budget in [SearchBudget::Steps(0), SearchBudget::Time(Duration::ZERO)] {
        let mut game = Game::new(winding(9, 9, 1.0));
        game.insert_resource(budget);
        let waiting = game.spawn(sliced(ivec2(8, 8)));
        let walking = game.walker(IVec2::ZERO, PathRequest::to(ivec2(8, 8)));
        game.finish(walking);
        assert_eq!(game.status(waiting), Some(PathStatus::Searching));
        assert!(matches!(&warnings()[..], [warning] if warning.contains("SearchBudget")));
        game.insert_resource(SearchBudget::Time(Duration::MAX));
        game.until(2, |game| game.has::<Path>(waiting));
    }
}

#[test]
fn answers_are_exact_while_the_plugin_builds_and_repairs_tables() {
    let mut with_tables = 0;
    for_seeds(24, |random| {
        let mut game = Game::new(random.rich_grid(24..=36)).with_budget(random.pick(&[300, 1500]));
        let edit_every = random.pick(&[1, 5, 40]);
        game.update();
        assert_eq!(game.grid().table_bytes(), 0);
        for _ in 0..80 {
            if random.one_in(edit_every) {
                random.rich_edit(game.grid_mut());
            }
            Asker::random(random, game.grid()).assert_cheapest_paths(random, game.grid());
            game.update();
        }
        with_tables += u32::from(game.grid().table_bytes() > 0);
    });
    assert!(with_tables > 8, "only {with_tables} grids earned tables");
}

#[test]
fn no_two_systems_have_an_ambiguous_order() {
    for plugin in [
        GridPathPlugin::default(),
        GridPathPlugin::in_schedule(FixedUpdate),
    ] {
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, TransformPlugin, plugin));
        let mut schedules = std::mem::take(&mut *app.world_mut().resource_mut::<Schedules>());
        schedules.configure_schedules(ScheduleBuildSettings {
            ambiguity_detection: LogLevel::Error,
            ..default()
        });
        for label in [
            Update.intern(),
            FixedUpdate.intern(),
            PostUpdate.intern(),
            Last.intern(),
        ] {
            let built = schedules.entry(label).initialize(app.world_mut());
            assert!(built.is_ok(), "{label:?}: {:?}", built.err());
        }
    }
}
