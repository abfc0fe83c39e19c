//! On large weighted grids, far goals are searched for by shortcuts. Paths stay cheapest.

use std::time::Duration;

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use crate::support::*;

/// Patches of cost all over, as a hierarchy is built only for such ground.
fn paint_patches(random: &mut Random, grid: &mut NavGrid) {
    for _ in 0..grid.size().element_product() / 60 {
        let (patch, cost) = (random.rect(grid.bounds(), IVec2::splat(12)), random.cost());
        grid.set_cost_rect(patch, random.pick(&[cost, cost, 3.0]))
            .unwrap();
    }
}

fn patchwork(random: &mut Random, side: u32) -> NavGrid {
    let mut grid = open(side, side);
    paint_patches(random, &mut grid);
    grid
}

/// Edits fall on a cheapest path half of the time, where they matter.
fn edit(random: &mut Random, grid: &mut NavGrid) {
    let ends = random.cells(grid.bounds(), 2..=2);
    let cells = grid
        .find_path(ends[0], ends[1])
        .map(|path| path.cells().collect::<Vec<_>>());
    match (random.u32(..4), cells) {
        (0, Ok(cells)) => grid.set_blocked(random.pick(&cells), true).unwrap(),
        (1, Ok(cells)) => grid.set_cost(random.pick(&cells), random.cost()).unwrap(),
        _ => random.rich_edit(grid),
    }
}

#[test]
fn paths_are_cheapest_at_every_stage_of_building_and_repair() {
    for_seeds(8, |random| {
        let mut grid = random.rich_grid(150..=170);
        paint_patches(random, &mut grid);
        if random.bool() {
            grid.prepare();
        }
        let mut game = Game::new(grid).with_budget(random.pick(&[60_000, 1_000_000]));
        for _ in 0..10 {
            let asker = Asker::random(random, game.grid());
            asker.assert_cheapest_paths(random, game.grid());
            Asker::plain(game.grid()).assert_cheapest_paths(random, game.grid());

            let (start, goals) = (
                random.open_cell(&asker.model),
                random.cells(game.grid().bounds(), 2..=3),
            );
            let model = asker.model_between(goals.iter().copied().chain([start]));
            let answer =
                game.grid()
                    .find_path_with(start, Goal::AnyOf(goals.clone()), &asker.options);
            model.assert_answer(&answer, &model.costs_from(start), &goals);

            (0..random.u32(..4)).for_each(|_| edit(random, game.grid_mut()));
            game.frames(random.u32(..8));
        }
    });
}

/// The steps that sliced requests across the grid take, each checked against the reference.
fn steps_across(game: &mut Game) -> u64 {
    let (model, last) = (Model::of(game.grid()), game.grid().bounds().max);
    let (costs, before) = (model.costs_from(IVec2::ZERO), game.stats().steps);
    for goal in (4..last.y).step_by(12).map(|y| last.with_y(y)) {
        let asker = game.spawn_at(
            IVec2::ZERO,
            PathRequest::to(goal)
                .time_sliced()
                .with_smoothing(Smoothing::Off),
        );
        game.until(1000, |game| game.has::<Path>(asker));
        assert_close(game.get::<Path>(asker).cost(), costs.at(goal).unwrap());
        game.entity(asker).despawn();
    }
    game.stats().steps - before
}

#[test]
fn shortcuts_save_work_and_a_door_that_opens_again_needs_no_repair() {
    let mut random = Random::new(3);
    let mut grid = patchwork(&mut random, 200);
    // Rooms of 23 cells a side, with three doors in each wall.
    for cell in cells(grid.bounds()) {
        let in_room = cell % 24;
        grid.set_blocked(
            cell,
            in_room.max_element() == 23 && in_room.min_element() % 8 != 4,
        )
        .unwrap();
    }
    let steps = |grid: &NavGrid| steps_across(&mut Game::new(grid.clone()).with_budget(1_000_000));
    // This much memory holds landmarks, and no hierarchy.
    let [mut with, mut without] = [grid.clone(), grid.with_table_memory(40 * 202 * 202)];
    with.prepare();
    without.prepare();
    assert!(with.table_bytes() <= 100 * 202 * 202);
    let fresh = steps(&with);
    assert!(
        2 * fresh < steps(&without),
        "{fresh} against {}",
        steps(&without)
    );
    for blocked in [true, false] {
        for y in (4..190).step_by(24) {
            with.set_blocked_rect(IRect::new(100, y, 100, y + 17), blocked)
                .unwrap();
        }
        steps(&with);
    }
    // Labelling the regions again takes some steps. A repair would take as many as the searches.
    assert!(steps(&with) < fresh + fresh / 8);
}

#[test]
fn tables_that_are_built_while_cells_open_take_the_openings_over() {
    let mut random = Random::new(4);
    let mut grid = patchwork(&mut random, 140);
    let mut walls = Vec::new();
    for x in [30, 60, 90] {
        walls.extend(cells(IRect::new(x, 1, x, 138)));
    }
    random.shuffle(&mut walls);
    walls
        .iter()
        .for_each(|&wall| grid.set_blocked(wall, true).unwrap());
    let mut game = Game::new(grid);
    game.insert_resource(SearchBudget::Time(Duration::from_millis(1)));
    let has_hierarchy = |game: &Game| game.grid().table_bytes() > 0;
    let mut checks_with_hierarchy = 0;
    game.until(10_000, |game| {
        walls.pop().inspect(|&wall| game.block(wall, false));
        Asker::plain(game.grid()).assert_cheapest_paths(&mut random, game.grid());
        checks_with_hierarchy += u32::from(has_hierarchy(game));
        checks_with_hierarchy == 10
    });
}
