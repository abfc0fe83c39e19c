//! `find_path` and its options.

use std::f32::consts::SQRT_2;

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use crate::support::*;

fn cost(rows: &str, movement: GridMovement) -> Result<f32, PathError> {
    let (grid, start, goal) = drawn(rows, movement);
    grid.find_path(start, goal).map(|path| path.cost())
}

#[test]
fn the_textbook_maze_under_each_rule() {
    let costs = [8.0, 6.0 + SQRT_2, 4.0 + 2.0 * SQRT_2, 2.0 + 3.0 * SQRT_2];
    for (movement, expected) in MOVEMENTS.into_iter().zip(costs) {
        assert_close(
            cost("S...#/##.../...#./.##../....G", movement).unwrap(),
            expected,
        );
    }
}

#[test]
fn only_always_passes_a_diagonal_gap() {
    assert_eq!(cost("S#/#G", NEVER), Err(PathError::Unreachable));
    assert_eq!(cost("S#/#G", PAST_ONE_WALL), Err(PathError::Unreachable));
    assert_close(cost("S#/#G", ALWAYS).unwrap(), SQRT_2);
}

#[test]
fn each_failure_has_its_name() {
    assert_eq!(cost("S#G", FOUR_WAY), Err(PathError::Unreachable));
    assert_eq!(cost("S.#", FOUR_WAY), Err(PathError::GoalBlocked));
    let (grid, start, _) = drawn("S../.#./...", FOUR_WAY);
    assert_eq!(
        grid.find_path(IVec2::ONE, start),
        Err(PathError::StartBlocked)
    );
    for outside in [ivec2(3, 0), ivec2(-1, 0), ivec2(i32::MAX, 0), IVec2::MIN] {
        assert_eq!(grid.find_path(start, outside), Err(PathError::OutOfBounds));
        assert_eq!(grid.find_path(outside, start), Err(PathError::OutOfBounds));
    }
}

#[test]
fn a_path_to_the_start_is_one_cell() {
    let path = open(3, 3).find_path(IVec2::ONE, IVec2::ONE).unwrap();
    assert_eq!(
        (path.cells().collect(), path.cost()),
        (vec![IVec2::ONE], 0.0)
    );
}

#[test]
fn a_sealed_goal_needs_no_search_once_prepared() {
    let (mut grid, goal) = (open(512, 512), ivec2(400, 400));
    grid.set_blocked_rect(single(goal).inflate(1), true)
        .unwrap();
    grid.set_blocked(goal, false).unwrap();
    let no_search = plain().with_max_steps(0);
    let ask = |grid: &NavGrid| grid.find_path_with(IVec2::ZERO, goal, &no_search);
    assert_eq!(ask(&grid), Err(PathError::TooMuchWork));
    grid.prepare();
    assert_eq!(ask(&grid), Err(PathError::Unreachable));
}

#[test]
fn paths_are_cheapest() {
    for_worlds(400, |random| {
        let sides = random.pick(&[1..=6, 4..=30, 4..=30, 60..=80]);
        let grid = random.grid(sides);
        let model = Model::of(&grid);
        let start = random.open_cell(&model);
        let costs = model.costs_from(start);
        for goal in random.cells(model.floors, 20..=20) {
            model.assert_answer(&grid.find_path(start, goal), &costs, &[goal]);
        }
    });
}

#[test]
fn a_query_leaves_nothing_behind_on_any_thread() {
    for_seeds(20, |random| {
        let (grid, other) = (random.grid(20..=40), random.grid(1..=60));
        let ends = random.cells(grid.bounds(), 30..=30);
        let ask = |pair: &[IVec2]| grid.find_path(pair[0], pair[1]);
        let ask_all = || ends.windows(2).map(ask).collect::<Vec<_>>();
        let fresh = std::thread::scope(|scope| {
            [scope.spawn(ask_all), scope.spawn(ask_all)].map(|thread| thread.join().unwrap())
        });
        assert_eq!(fresh[0], fresh[1]);
        for (pair, expected) in ends.windows(2).zip(&fresh[0]).rev() {
            let cut_short = plain().with_max_steps(random.u32(..40));
            let (start, goal) = (random.cell(other.bounds()), random.cell(other.bounds()));
            drop(other.find_path_with(start, goal, &cut_short));
            assert_eq!(ask(pair), *expected);
        }
    });
}

#[test]
fn heuristics_and_weights_keep_the_bounds_that_their_docs_give() {
    for_worlds(400, |random| {
        let mut grid = random.rich_grid(4..=30);
        if random.bool() {
            grid.prepare();
        }
        let model = Model::of(&grid);
        let (start, goal) = (random.open_cell(&model), random.open_cell(&model));
        let Some(cheapest) = model.costs_from(start).at(goal) else {
            return;
        };
        let diagonal = match grid.movement() {
            FOUR_WAY => 2.0,
            HEX => 1.0,
            _ => grid.diagonal_cost(),
        };
        for (heuristic, never_too_high) in [
            (Heuristic::Auto, true),
            (Heuristic::Manhattan, diagonal == 2.0),
            (Heuristic::Euclidean, diagonal >= SQRT_2),
            (Heuristic::Chebyshev, true),
            (Heuristic::Octile, true),
            (Heuristic::Custom(|_, _| 0.0), true),
            (
                Heuristic::Custom(|a, b| (a - b).length_squared() as f32),
                false,
            ),
            (
                Heuristic::Custom(|a, _| {
                    [f32::NAN, f32::INFINITY, -1.0][a.x.rem_euclid(3) as usize]
                }),
                false,
            ),
        ] {
            let weight = random.pick(&[0.0, 0.5, 1.0, 1.0, 1.5, 4.0]);
            let options = plain().with_heuristic(heuristic).with_weight(weight);
            let path = grid.find_path_with(start, goal, &options).unwrap();
            let walked = model.walk(path.cells());
            assert_close(path.cost(), walked);
            assert_eq!((path.start(), path.end()), (start, goal));
            let bound = cheapest * f64::from(weight.max(1.0)) * (1.0 + 1e-5);
            assert!(
                !never_too_high || walked <= bound,
                "{options:?}: {walked} > {bound}"
            );
        }
    });
}

#[test]
fn a_limit_on_cost_admits_exactly_the_paths_within_it() {
    for_worlds(300, |random| {
        let grid = random.rich_grid(4..=30);
        let model = Model::of(&grid);
        let (start, goal) = (random.open_cell(&model), random.open_cell(&model));
        let options = plain().with_heuristic(random.pick(&[Heuristic::Auto, Heuristic::Chebyshev]));
        let within =
            |limit| grid.find_path_with(start, goal, &options.clone().with_max_cost(limit));
        if let Some(cheapest) = model.costs_from(start).at(goal).filter(|&cost| cost > 0.0) {
            model.assert_path(&within(cheapest as f32).unwrap(), start, cheapest);
            assert_eq!(within(cheapest as f32 * 0.999), Err(PathError::TooCostly));
        }
    });
}

#[test]
fn a_limit_on_work_fails_or_gives_the_way_so_far() {
    let (grid, goal) = (winding(40, 41, 1.0), ivec2(0, 40));
    let ask = |options: SearchOptions| grid.find_path_with(IVec2::ZERO, goal, &options);
    assert_eq!(ask(plain().with_max_steps(20)), Err(PathError::TooMuchWork));
    assert_eq!(ask(plain().with_max_steps(20_000)), ask(plain()));
    let partial = ask(plain().with_max_steps(20).or_nearest()).unwrap();
    assert!(partial.is_partial() && partial.end().y > 0);
    assert_close(partial.cost(), Model::of(&grid).walk(partial.cells()));
}

#[test]
fn bad_options_are_refused() {
    let grid = open(4, 4);
    let ask = |options| grid.find_path_with(IVec2::ZERO, ivec2(3, 2), &options);
    for bad in [-1.0, f32::NAN] {
        assert_eq!(ask(plain().with_weight(bad)), Err(PathError::BadOption));
        assert_eq!(ask(plain().with_max_cost(bad)), Err(PathError::BadOption));
    }
    for bad in [-1.0, f32::NAN, 251.0, f32::INFINITY] {
        assert_eq!(
            ask(plain().with_extra_cost([IVec2::X], bad)),
            Err(PathError::BadOption)
        );
    }
    assert_eq!(
        ask(plain().with_walker("nobody")),
        Err(PathError::UnknownWalker)
    );
    assert_eq!(ask(plain().with_max_cost(f32::INFINITY)), ask(plain()));
}

fn solve_a_winding_maze_at_the_highest_cost(side: u32) {
    let mut grid = winding(side, side, 250.0).with_movement(FOUR_WAY);
    let corridors = side / 2;
    let (goal, steps) = (ivec2(0, side as i32 - 2), corridors * (side - 1) + side - 2);
    for _ in 0..2 {
        let path = grid.find_path(IVec2::ZERO, goal).unwrap();
        assert_eq!(path.cells().len() as u32, steps + 1);
        assert_close(path.cost(), f64::from(steps) * 250.0);
        assert_eq!(
            grid.smooth(&path, Smoothing::AnyAngle, 0.4).len() as u32,
            2 * corridors
        );
        grid.prepare();
        assert!(grid.table_bytes() <= 64 << 20);
    }
}

#[test]
fn a_winding_maze_at_the_highest_cost() {
    solve_a_winding_maze_at_the_highest_cost(128);
}

#[test]
#[ignore = "needs a gigabyte"]
fn the_largest_winding_maze_at_the_highest_cost() {
    solve_a_winding_maze_at_the_highest_cost(8192);
}
