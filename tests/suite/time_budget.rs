//! The default budget, which is one of time, under a clock that the tests drive.

use std::{
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use bevy::prelude::*;
use bevy_gridpath::{prelude::*, request::SearchClock};

use crate::{
    scheduling::{FAR, hard_game, sliced},
    support::*,
};

/// Counts microseconds.
#[derive(Resource, Clone, Default)]
struct Clock(Arc<AtomicU64>);

impl Clock {
    fn advance(&self, micros: u64) -> u64 {
        self.0.fetch_add(micros, Ordering::Relaxed) + micros
    }
}

/// A game under the default budget, in which each look at the clock takes this many microseconds.
/// Searches look once in about a hundred steps.
fn timed(mut game: Game, micros_per_look: u64) -> Game {
    let clock = Clock::default();

    game.insert_resource(SearchBudget::default())
        .insert_resource(clock.clone())
        .insert_resource(SearchClock::new(move || {
            Duration::from_micros(clock.advance(micros_per_look))
        }));
    game
}

fn answered(game: &mut Game) -> usize {
    game.world_mut().query::<&Path>().iter(game.world()).count()
}

#[test]
fn sliced_work_fills_the_budget_and_keeps_to_it_in_any_schedule() {
    for (plugin, millis) in [
        (GridPathPlugin::default(), 1),
        (GridPathPlugin::default(), 3),
        (GridPathPlugin::in_schedule(FixedUpdate), 1),
    ] {
        let mut game = timed(Game::without_grid(plugin), 10);
        let budget = Duration::from_millis(millis);
        game.insert_resource(hard_game(0).grid().clone())
            .insert_resource(SearchBudget::Time(budget));
        (0..40).for_each(|x| _ = game.spawn(sliced(FAR.with_x(x))));
        let frames = game.until(1000, |game| {
            let PathStats {
                sliced_time,
                waiting,
                ..
            } = *game.stats();
            assert!(
                sliced_time <= budget + Duration::from_micros(100),
                "{sliced_time:?}"
            );
            assert!(waiting == 0 || sliced_time >= budget, "{sliced_time:?}");
            answered(game) == 40
        });
        assert!(frames > 3, "{frames}");
    }
}

#[test]
fn the_time_of_observers_counts_against_the_budget() {
    let mut game = timed(Game::new(open(9, 9)), 0);
    game.add_observer(|_: On<PathFound>, clock: Res<Clock>| _ = clock.advance(300));
    (0..20).for_each(|_| _ = game.spawn(sliced(ivec2(8, 8))));
    for expected in [4, 8, 12, 16, 20] {
        game.update();
        assert_eq!(answered(&mut game), expected);
    }
}

#[test]
fn plain_requests_are_answered_however_long_they_take_and_hold_up_no_others() {
    let mut game = timed(Game::new(open(9, 9)), 0);
    game.add_observer(|_: On<PathFound>, clock: Res<Clock>| _ = clock.advance(5000));
    (0..10).for_each(|y| _ = game.spawn_at(ivec2(0, y % 9), PathRequest::to(ivec2(8, 8))));
    game.spawn(sliced(ivec2(8, 8)));
    game.update();
    assert_eq!(answered(&mut game), 11);
    let stats = game.stats();
    assert_eq!(
        [stats.sliced_time, stats.total_time],
        [5, 55].map(Duration::from_millis)
    );
}

/// Tables of this size are built in slices, and not on a thread.
const SMALL_TABLES: usize = 500_000;

#[test]
fn tables_are_built_within_the_budget_while_short_requests_go_on() {
    let grid = hard_game(0).grid().clone().with_table_memory(SMALL_TABLES);
    (0..40).for_each(|x| _ = grid.find_path(IVec2::ZERO, FAR.with_x(x)));
    let mut game = timed(Game::new(grid), 50);
    for _ in 0..20 {
        let short = game.spawn(sliced(ivec2(9, 0)));
        game.update();
        assert!(game.has::<Path>(short));
        let used = game.stats().sliced_time.as_micros();
        assert!((1000..=1200).contains(&used), "{used}");
    }
    assert!(game.grid().table_bytes() > 0);
}

#[test]
fn under_a_clock_that_ticks_in_milliseconds_a_short_request_does_not_wait_for_tables() {
    let grid = hard_game(0).grid().clone().with_table_memory(SMALL_TABLES);
    (0..40).for_each(|x| _ = grid.find_path(IVec2::ZERO, FAR.with_x(x)));
    let (mut game, clock) = (timed(Game::new(grid), 0), Clock::default());
    game.insert_resource(SearchClock::new(move || {
        Duration::from_millis(clock.advance(50) / 1000)
    }));
    for _ in 0..10 {
        let short = game.spawn(sliced(ivec2(9, 0)));
        game.until(2, |game| game.has::<Path>(short));
    }
    assert!(
        game.stats().sliced_time >= Duration::from_millis(1),
        "tables are still being built"
    );
}
