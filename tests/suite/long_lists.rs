//! Requests with very many goals or overridden cells do that work in turns, and get the same answers.

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use crate::support::*;

const BUDGET: u32 = 2000;

/// The path of a sliced request, with the frames that it took.
fn sliced(grid: &NavGrid, request: PathRequest) -> (Result<(IVec2, f32), PathError>, u32) {
    let mut game = Game::new(grid.clone()).with_budget(BUDGET);
    let asker = game.spawn(request.time_sliced().with_smoothing(Smoothing::Off));
    let mut steps = 0;
    let frames = game.until(5000, |game| {
        let before = std::mem::replace(&mut steps, game.stats().steps);
        assert!(steps - before < 2 * u64::from(BUDGET), "{}", steps - before);
        game.status(asker) != Some(PathStatus::Searching)
    });
    let answer = match game.status(asker) {
        Some(PathStatus::Failed(error)) => Err(error),
        _ => Ok(game.get::<Path>(asker)).map(|path| (path.cell_path().end(), path.cost())),
    };
    (answer, frames)
}

#[test]
fn long_lists_count_against_the_budget() {
    let mut grid = open(400, 400);
    grid.set_blocked_rect(IRect::new(9, 0, 9, 399), true)
        .unwrap();
    grid.prepare();
    let beyond: Vec<_> = cells(IRect::new(10, 0, 259, 399)).collect();
    let near = ivec2(3, 0);
    let with_near = beyond.iter().copied().chain([near]).collect();
    for (request, end) in [
        (PathRequest::to_goal(Goal::AnyOf(with_near)), near),
        (
            PathRequest::to_goal(Goal::AnyOf(beyond.clone())).or_nearest(),
            ivec2(8, 0),
        ),
        (
            PathRequest::to(near).with_options(plain().with_extra_cost(beyond.clone(), 2.0)),
            near,
        ),
    ] {
        let (answer, frames) = sliced(&grid, request.starting_at(IVec2::ZERO));
        assert_eq!(answer, Ok((end, end.x as f32)));
        assert!(frames >= beyond.len() as u32 / BUDGET, "{frames}");
    }
}

#[test]
fn long_lists_give_cheapest_paths() {
    for_seeds(40, |random| {
        let mut grid = random.rich_grid(40..=70);
        if random.bool() {
            grid.prepare();
            random.rich_edit(&mut grid);
        }
        let model = Model::of(&grid);
        let (start, place) = (
            random.open_cell(&model),
            random.rect(grid.bounds(), IVec2::splat(30)),
        );
        let goals = random.cells(place, 1000..=3000);
        let (mut options, mut hindrances) = (plain(), Vec::new());
        for _ in 0..random.pick(&[0, 1500, 4000]) {
            let (cell, extra) = (random.cell(grid.bounds()), random.cost());
            options = options.with_extra_cost([cell], extra);
            if cell != start && !goals.contains(&cell) {
                hindrances.push((cell, Ground::Cost(extra)));
            }
        }
        if !model.is_open(start) {
            return;
        }
        let costs = model.hindered(&hindrances).costs_from(start);
        let cheapest = goals
            .iter()
            .filter_map(|&goal| costs.at(goal))
            .reduce(f64::min);
        let request = PathRequest::to_goal(Goal::AnyOf(goals.clone())).starting_at(start);
        let request = request.with_options(options);
        if let Some(cheapest) = cheapest {
            return assert_close(sliced(&grid, request).0.unwrap().1, cheapest);
        }
        let expected = match goals.iter().any(|&goal| grid.is_walkable(goal)) {
            true => PathError::Unreachable,
            false => PathError::GoalBlocked,
        };
        assert_eq!(sliced(&grid, request.clone()).0, Err(expected));
        let gap = |cell: IVec2| goals.iter().map(|goal| goal.distance_squared(cell)).min();
        let (end, _) = sliced(&grid, request.or_nearest()).0.unwrap();
        assert_eq!(
            gap(end),
            costs.iter().filter_map(|(cell, _)| gap(cell)).min()
        );
    });
}
