//! On large grids where jumps are short, far goals are searched for by shortcuts. Paths stay cheapest.

use std::time::Duration;

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use crate::support::*;

/// Patches of cost all over, as a hierarchy is built only for such ground.
fn paint_patches(random: &mut Random, grid: &mut NavGrid) {
    for _ in 0..grid.size().element_product() * grid.floors() / 60 {
        let (patch, cost) = (random.rect(&*grid, IVec2::splat(12)), random.cost());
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
    let ends = random.cells(&*grid, 2..=2);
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
    for_worlds(8, |random| {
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
                random.cells(game.grid(), 2..=3),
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

/// Blocks of rock with few ways between them, so that a tunnel saves much. The ground has patches of
/// cost, or one cost and scattered walls.
fn mine(random: &mut Random) -> NavGrid {
    let mut grid = open(200, 170).with_movement(random.pick(&MOVEMENTS));
    match random.one_in(3) {
        true => random
            .cells(grid.bounds(), 5000..=5000)
            .into_iter()
            .for_each(|it| grid.set_blocked(it, true).unwrap()),
        false => paint_patches(random, &mut grid),
    }
    for _ in 0..60 {
        let most = random.pick(&[ivec2(70, 5), ivec2(5, 70), ivec2(25, 25)]);
        grid.set_blocked_rect(random.rect(grid.bounds(), most), true)
            .unwrap();
    }
    let mut grid = random.vary(grid);
    grid.prepare();
    grid
}

#[test]
fn paths_are_cheapest_while_tunnels_are_dug() {
    for_worlds(6, |random| {
        let mut game = Game::new(mine(random)).with_budget(random.pick(&[3000, 300_000]));
        let bounds = game.grid().bounds();
        for _ in 0..12 {
            let mut tries = std::iter::repeat_with(|| random.cell(bounds));
            let first = tries.find(|&it| game.grid().is_blocked(it)).unwrap();
            let (step, pace) = (
                random.pick(&[IVec2::X, IVec2::Y, IVec2::ONE]),
                random.pick(&[0, 1, 4]),
            );
            let mut tunnel = Vec::from_iter(
                (-5..=5)
                    .map(|it| first + step * it)
                    .filter(|&it| bounds.contains(it)),
            );
            random.shuffle(&mut tunnel);
            for &cell in &tunnel {
                game.block(cell, false);
                random.edit_world(game.grid_mut());
                game.frames(pace);
            }
            // From beside the tunnel, many cheapest paths lead through it.
            let model = Model::of(game.grid());
            let start = game.grid().nearest_walkable(first - step * 30).unwrap();
            let costs = model.costs_from(start);
            for goal in random.cells(bounds, 30..=30).into_iter().chain(tunnel) {
                model.assert_answer(&game.grid().find_path(start, goal), &costs, &[goal]);
            }
        }
    });
}

#[test]
fn standing_orders_end_up_cheapest_after_walls_come_and_go_on_their_paths() {
    for_worlds(6, |random| {
        let mut game = Game::new(mine(random)).with_budget(random.pick(&[1500, 20_000]));
        let (start, bounds) = (
            random.open_cell(&Model::of(game.grid())),
            Floors::from(game.grid()),
        );
        let order = |goal| {
            (
                game.spawn_at(start, PathRequest::to(goal).time_sliced()),
                goal,
            )
        };
        let orders = Vec::from_iter(random.cells(bounds, 20..=20).into_iter().map(order));
        let mut walls = Vec::new();
        for _ in 0..8 {
            for _ in 0..20 {
                let path = game.world().get::<Path>(random.pick(&orders).0);
                let on_path = path.map(|it| random.pick(&Vec::from_iter(it.cells())));
                match (random.u32(..5), on_path.filter(|&it| it != start)) {
                    (0 | 1, Some(cell)) => {
                        game.block(cell, true);
                        walls.push(cell);
                    }
                    (2 | 3, _) if !walls.is_empty() => {
                        game.block(walls.swap_remove(random.usize(..walls.len())), false)
                    }
                    _ if random.edit_world(game.grid_mut()) => {}
                    _ => game.block(random.cell(bounds), false),
                }
                game.frames(random.u32(..3));
            }
            game.settle();
            let costs = Model::of(game.grid()).costs_from(start);
            for &(entity, goal) in &orders {
                let found = game.world().get::<Path>(entity).map(Path::cost);
                assert_eq!(found.is_some(), costs.at(goal).is_some());
                found
                    .into_iter()
                    .zip(costs.at(goal))
                    .for_each(|(a, b)| assert_close(a, b));
            }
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

/// Patches of cost, with a wall on one cell in ten.
fn rubble(random: &mut Random) -> (NavGrid, Vec<IVec2>) {
    let mut grid = patchwork(random, 200);
    let walls = random.cells(IRect::new(1, 1, 198, 198), 4000..=4000);
    walls
        .iter()
        .for_each(|&wall| grid.set_blocked(wall, true).unwrap());
    grid.prepare();
    (grid, walls)
}

#[test]
fn landmarks_still_guide_searches_while_many_openings_wait_for_repair() {
    let (mut grid, walls) = rubble(&mut Random::new(3));
    // The least limit that lets each search end, to within a tenth.
    let steps = |grid: &NavGrid| -> u32 {
        let least = |y| {
            let mut limits = std::iter::successors(Some(100), |it| Some(it + it / 10));
            limits.find(|&it| {
                grid.find_path_with(
                    ivec2(0, y),
                    ivec2(199, 199 - y),
                    &plain().with_max_steps(it),
                )
                .is_ok()
            })
        };
        (0..200).step_by(20).filter_map(least).sum()
    };

    walls[..40]
        .iter()
        .for_each(|&wall| grid.set_blocked(wall, false).unwrap());
    let dug = steps(&grid);
    let bare = steps(&grid.with_table_memory(0));
    assert!(5 * dug < 4 * bare, "{dug} against {bare}");
}

#[test]
fn paths_are_cheapest_with_any_number_of_openings_that_wait_for_repair() {
    for_seeds(6, |random| {
        let mut grid = mine(random);
        let mut walls = Vec::from_iter(cells(grid.bounds()).filter(|&it| grid.is_blocked(it)));
        for _ in 0..6 {
            for _ in 0..random.pick(&[1, 4, 12]) {
                let (first, step) = (
                    walls.swap_remove(random.usize(..walls.len())),
                    random.pick(&[IVec2::X, IVec2::Y, IVec2::ONE]),
                );
                (-3..=3).for_each(|along| _ = grid.set_blocked(first + step * along, false));
            }
            let model = Model::of(&grid);
            let start = random.open_cell(&model);
            let costs = model.costs_from(start);
            for goal in random.cells(grid.bounds(), 60..=60) {
                model.assert_answer(&grid.find_path(start, goal), &costs, &[goal]);
            }
        }
    });
}

#[test]
fn paths_are_cheapest_while_a_thread_repairs_what_is_dug() {
    let mut random = Random::new(5);
    let (grid, walls) = rubble(&mut random);
    let mut game = Game::new(grid);
    game.insert_resource(SearchBudget::Time(Duration::from_millis(1)));
    for walls in walls[..600].chunks(20) {
        walls.iter().for_each(|&wall| game.block(wall, false));
        game.frames(3);
        Asker::plain(game.grid()).assert_cheapest_paths(&mut random, game.grid());
    }
    assert!(game.grid().table_bytes() > 0);
}
