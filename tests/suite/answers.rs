//! The plugin's answers are those of the direct calls, whatever the budget and the edits.

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use crate::support::*;

#[test]
fn every_kind_of_request_gives_what_the_direct_call_does_at_any_budget() {
    for_askers(60, |random, grid, asker, start| {
        let mut game = Game::new(grid.clone()).with_budget(random.pick(&[3, 40, 1000]));
        let (cell, range) = (random.open_cell(&asker.model), 6.0);
        let goals = [
            Goal::Cell(cell),
            Goal::Cell(random.cell(grid.bounds())),
            Goal::AnyOf(random.cells(grid.bounds(), 1..=9)),
            Goal::NextTo(single(cell)),
            Goal::Within {
                cell,
                distance: 3.0,
            },
            Goal::AwayFrom {
                threat: cell,
                range,
            },
            Goal::Wander { range, seed: 1 },
        ];
        let asked = goals.map(|goal| {
            let options = random.pick(&[asker.options.clone(), asker.options.clone().or_nearest()]);
            let expected = grid.find_path_with(start, goal.clone(), &options);
            let request = PathRequest::to_goal(goal)
                .with_options(options)
                .starting_at(start);
            (
                game.spawn(random.pick(&[request.clone(), request.time_sliced()])),
                expected,
            )
        });
        game.until(100_000, |game| game.stats().waiting == 0);
        for (entity, expected) in asked {
            match (game.status(entity).unwrap(), expected) {
                (PathStatus::Failed(found), Err(expected)) => assert_eq!(found, expected),
                (status, Ok(expected)) => {
                    assert_eq!(
                        status == PathStatus::Partial,
                        expected.is_partial(),
                        "{status:?}"
                    );
                    assert_close(game.get::<Path>(entity).cost(), expected.cost());
                    assert!(
                        asker
                            .model
                            .walk(game.get::<Path>(entity).cells())
                            .is_finite()
                    );
                }
                other => panic!("{other:?}"),
            }
        }
    });
}

#[test]
fn requests_that_share_a_goal_each_get_a_cheapest_path() {
    for_askers(8, |random, grid, asker, goal| {
        let mut game = Game::new(grid.clone()).with_budget(500);
        let request = PathRequest::to(goal).with_options(asker.kind.options());
        let request = random.pick(&[request.clone(), request.time_sliced()]);
        let starts: Vec<_> = (0..150).map(|_| random.open_cell(&asker.model)).collect();
        let crowd: Vec<_> = starts
            .iter()
            .map(|&start| game.spawn(request.clone().starting_at(start)))
            .collect();
        game.until(10_000, |game| game.stats().waiting == 0);
        let costs = asker.model.costs_to(&[goal]);
        for (entity, start) in crowd.into_iter().zip(starts) {
            match costs.at(start) {
                Some(cost) => {
                    asker
                        .model
                        .assert_path(game.get::<Path>(entity).cell_path(), start, cost)
                }
                None => assert!(matches!(game.status(entity), Some(PathStatus::Failed(_)))),
            }
        }
    });
}

#[test]
fn once_edits_stop_a_standing_path_is_a_cheapest_one() {
    for_askers(50, |random, grid, asker, start| {
        let mut game = Game::new(grid.clone()).with_budget(random.pick(&[20, 200, 10_000]));
        let [cell, second, third] = [(); 3].map(|()| random.open_cell(&asker.model));
        let goals = [
            cell.into(),
            second.into(),
            third.into(),
            Goal::AnyOf(vec![cell, second]),
            Goal::NextTo(single(third)),
            Goal::Within {
                cell,
                distance: 4.0,
            },
        ];
        let asked = goals.map(|goal| {
            let options = random.pick(&[asker.options.clone(), asker.options.clone().or_nearest()]);
            let request = PathRequest::to_goal(goal.clone()).with_options(options.clone());
            (
                game.spawn(request.time_sliced().starting_at(start)),
                goal,
                options,
            )
        });
        for _ in 0..3 {
            for _ in 0..random.u32(1..8) {
                game.frames(random.u32(..3));
                random.rich_edit(game.grid_mut());
            }
            game.settle();
            let model = Model::for_kind(game.grid(), asker.kind);
            for (entity, goal, options) in &asked {
                let expected = game
                    .grid()
                    .find_path_with(start, goal.clone(), options)
                    .ok();
                let found = game.world().get::<Path>(*entity).map(Path::cell_path);
                let rating = |path: &CellPath| (path.is_partial(), path.cost());
                assert_eq!(
                    found.map(rating),
                    expected.as_ref().map(rating),
                    "{goal:?}: {found:?} for {expected:?}"
                );
                found.inspect(|path| _ = model.walk(path.cells()));
            }
        }
    });
}

#[test]
fn requests_for_one_goal_share_their_work() {
    let random = &mut Random::new(1);
    let grid = NavGrid::from_fn(100, 100, |_| {
        Ground::Cost(random.pick(&[1.0, 2.0, 4.0, 8.0]))
    });
    let (grid, starts) = (
        grid.unwrap(),
        random.cells(IRect::new(0, 0, 99, 99), 300..=300),
    );
    let steps = [plain(), plain().with_max_cost(f32::INFINITY)].map(|options| {
        let mut game = Game::new(grid.clone().with_table_memory(250_000));
        // So that the steps are those of the searches alone.
        game.grid_mut().prepare();
        let request = PathRequest::to(IVec2::ZERO)
            .with_smoothing(Smoothing::StraightRuns)
            .with_options(options)
            .time_sliced();
        for &start in &starts {
            game.spawn(request.clone().starting_at(start));
        }
        game.settle();
        game.stats().steps
    });
    // A limit on cost is a request's own, so the second crowd cannot share.
    assert!(steps[0] * 2 < steps[1], "{steps:?}");
}

#[test]
fn a_line_keeps_off_the_cells_that_its_request_avoids() {
    for_seeds(60, |random| {
        let grid = random.grid(8..=24).with_movement(NEVER);
        let avoided = random.cells(grid.bounds(), 1..=20);
        let model = Model::of(&grid).hindered(
            &avoided
                .iter()
                .map(|&cell| (cell, Ground::Closed))
                .collect::<Vec<_>>(),
        );
        let (start, goal) = (random.open_cell(&model), random.open_cell(&model));
        if model.costs_from(start).at(goal).is_none() {
            return;
        }
        let mut game = Game::new(grid);
        let entity = game.spawn_at(
            start,
            PathRequest::to(goal).with_options(plain().avoiding(avoided)),
        );
        game.update();
        for leg in game.get::<Path>(entity).waypoints().windows(2) {
            let [from, to] = [leg[0], leg[1]].map(|at| game.grid().world_to_point(at));
            assert!(
                model.clearance(from, to, 1.0) > 0.399,
                "from {from} to {to}"
            );
        }
    });
}

#[test]
fn regions_follow_a_wall_that_splits_the_map_and_a_door_that_joins_it() {
    let mut game = Game::new(open(100, 100));
    let (start, goal, door) = (IVec2::ZERO, ivec2(99, 0), ivec2(50, 99));
    let unsearched = |game: &Game| {
        game.grid()
            .find_path_with(start, goal, &plain().with_max_steps(0))
    };
    game.update();
    game.grid_mut()
        .set_blocked_rect(IRect::new(50, 0, 50, 99), true)
        .unwrap();
    for _ in 0..2 {
        assert!(!game.grid().is_connected(start, goal));
        game.update();
        assert_eq!(unsearched(&game), Err(PathError::Unreachable));
        game.block(door, false);
        assert!(game.grid().is_connected(start, goal));
        game.block(door, true);
    }
}

#[test]
fn a_spawned_distance_field_follows_edits() {
    for_seeds(20, |random| {
        let grid = random.rich_grid(8..=24);
        let goals = [random.open_cell(&Model::of(&grid))];
        let Ok(field) = grid.distance_field(&goals, &plain()) else {
            return;
        };
        let mut game = Game::new(grid).with_budget(100);
        let field = game.spawn(field);
        for _ in 0..10 {
            random.rich_edit(game.grid_mut());
            game.update();
        }
        game.until(500, |game| {
            game.get::<DistanceField>(field).version() == game.grid().version()
        });
        let costs = Model::of(game.grid()).costs_to(&goals);
        for cell in cells(game.grid().bounds()) {
            let found = game.get::<DistanceField>(field).cost_from(cell);
            assert_close(found.unwrap_or(-1.0), costs.at(cell).unwrap_or(-1.0));
        }
    });
}
