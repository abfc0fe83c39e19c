//! A weight on the estimate keeps its bound, and does not multiply the work.

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use crate::support::*;

const SIDE: i32 = 256;
const START: IVec2 = ivec2(0, SIDE / 2);
const GOAL: IVec2 = ivec2(SIDE - 1, SIDE / 2);

/// Costs of 1 to 2 in square patches, and a long wall before the goal.
fn walled(patch: i32) -> NavGrid {
    let grid = NavGrid::from_fn(SIDE as u32, SIDE as u32, |cell| {
        let seed = (cell / patch).dot(ivec2(1, SIDE)) as u64;
        match cell.x == SIDE - 8 && cell.y > 0 {
            true => Ground::Closed,
            false => Ground::Cost(1.0 + Random::new(seed).f32()),
        }
    });
    grid.unwrap()
}

/// The steps of a sliced search, and the cost of its path.
fn searched(grid: &NavGrid, weight: f32) -> (u64, f32) {
    let options = plain().with_weight(weight);
    let mut game = Game::new(grid.clone()).with_budget(u32::MAX);
    let request = PathRequest::to(GOAL).starting_at(START).time_sliced();
    let asker = game.spawn(request.with_options(options).with_smoothing(Smoothing::Off));
    game.update();
    (game.stats().steps, game.get::<Path>(asker).cost())
}

#[test]
fn a_weight_does_not_search_the_ground_before_a_wall_again_and_again() {
    // The trial of the weight is wasted.
    for (patch, most_percent) in [(1, 105), (16, 120)] {
        let mut grid = walled(patch).with_table_memory(0);
        grid.prepare();
        let [(exact_steps, cheapest), (steps, cost)] = [1.0, 2.0].map(|it| searched(&grid, it));
        assert!(cost <= 2.0 * cheapest);
        assert!(
            100 * steps <= most_percent * exact_steps,
            "{steps} against {exact_steps} on patches of {patch}"
        );
    }
}

#[test]
fn weighted_paths_keep_their_bound_on_any_grid() {
    for_worlds(60, |random| {
        let mut grid = random.rich_grid(40..=90);
        if random.bool() {
            grid.prepare();
        }
        for _ in 0..6 {
            random.rich_edit(&mut grid);
            let model = Model::of(&grid);
            let (start, goal) = (random.open_cell(&model), random.open_cell(&model));
            let Some(cheapest) = model
                .costs_from(start)
                .at(goal)
                .filter(|_| model.is_open(start))
            else {
                continue;
            };
            let weight = random.pick(&[1.01, 1.2, 2.0, 9.0]);
            let path = grid.find_path_with(start, goal, &plain().with_weight(weight));
            let path = path.unwrap();
            model.assert_path(&path, start, path.cost().into());
            assert_eq!(path.end(), goal);
            assert!(path.cost() <= weight * cheapest as f32 * 1.0001);
        }
    });
}
