//! Regions and speed-up tables change how fast an answer comes, and nothing else.

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use crate::support::*;

fn assert_exact(random: &mut Random, grid: &NavGrid) {
    let asker = Asker::random(random, grid);
    assert_exact_for(random, grid, asker);
}

fn assert_exact_for(random: &mut Random, grid: &NavGrid, asker: Asker) {
    asker.assert_cheapest_paths(random, grid);
    let start = random.open_cell(&asker.model);
    let costs = asker.model.costs_from(start);
    for cell in random.cells(grid, 8..=8) {
        let connected = match asker.kind.name {
            Some(name) => grid.walker(name).unwrap().is_connected(start, cell),
            None => grid.is_connected(start, cell),
        };
        assert_eq!(connected, costs.at(cell).is_some(), "{start} to {cell}");
    }
}

#[test]
fn answers_are_exact_with_tables_ready_stale_and_repaired() {
    for_worlds(60, |random| {
        let memory = random.pick(&[0, 40_000, 150_000, 64 << 20, 64 << 20]);
        let mut grid = random.rich_grid(18..=36).with_table_memory(memory);
        for round in 0..20 {
            if round == 0 || random.one_in(3) {
                grid.prepare();
            }
            assert!(grid.table_bytes() <= memory);
            assert_exact(random, &grid);
            random.rich_edit(&mut grid);
        }
    });
}

#[test]
fn tables_stay_exact_over_distances_too_long_for_them() {
    let mut grid = winding(400, 401, 1.0);
    grid.set_cost_rect(IRect::new(0, 100, 399, 104), 250.0)
        .unwrap();
    grid.prepare();
    let (model, start) = (Model::of(&grid), ivec2(200, 200));
    let costs = model.costs_from(start);
    for goal in [ivec2(0, 0), ivec2(7, 102), ivec2(9, 202), ivec2(399, 400)] {
        model.assert_answer(&grid.find_path(start, goal), &costs, &[goal]);
    }
}

#[test]
fn without_tables_the_path_depends_on_the_grid_alone() {
    for_seeds(40, |random| {
        let mut edited = random.grid(18..=30).with_table_memory(0);
        for _ in 0..10 {
            edited.prepare();
            random.edit(&mut edited);
        }
        let mut fresh = edited.clone().with_movement(FOUR_WAY).with_movement(NEVER);
        fresh.set_movement(edited.movement());
        for ends in random.cells(edited.bounds(), 20..=20).windows(2) {
            assert_eq!(
                edited.find_path(ends[0], ends[1]),
                fresh.find_path(ends[0], ends[1])
            );
        }
    });
}

#[test]
fn prepared_regions_are_the_connected_cells() {
    for_worlds(60, |random| {
        let mut grid = random.grid(1..=70).with_table_memory(0);
        for _ in 0..3 {
            grid.prepare();
            let model = Model::of(&grid);
            let start = random.open_cell(&model);
            let costs = model.dijkstra(&[start], |from, to| {
                model.cost(to)?;
                model.move_cost(from, to).or(model.move_cost(to, from))
            });
            for cell in model.open_cells() {
                assert_eq!(
                    grid.region(cell) == grid.region(start),
                    costs.at(cell).is_some()
                );
            }
            (0..8).for_each(|_| random.edit(&mut grid));
        }
    });
}

#[test]
fn tables_save_work_and_do_so_again_once_repaired() {
    let mut grid = open(120, 120);
    for x in (4..116).step_by(4) {
        let wall = IRect::new(x, 0, x, 116);
        grid.set_blocked_rect(wall, true).unwrap();
        grid.set_cost_rect(IRect::new(x + 2, 0, x + 2, 116), 2.0)
            .unwrap();
    }
    let quick = plain().with_max_steps(1500);
    let ask = |grid: &NavGrid| grid.find_path_with(ivec2(1, 0), ivec2(119, 0), &quick);
    assert_eq!(ask(&grid), Err(PathError::TooMuchWork));
    for door in [ivec2(4, 100), ivec2(112, 30)] {
        grid.prepare();
        assert!(ask(&grid).is_ok());
        grid.set_blocked(door, false).unwrap();
    }
}

/// Past some thousands of changed cells, tables are dropped rather than patched.
#[test]
fn answers_are_exact_after_sweeping_edits() {
    for_seeds(3, |random| {
        let mut grid = random.grid(150..=150).with_table_memory(400_000);
        let (bounds, first) = (grid.bounds(), grid.bounds().min);
        grid.set_blocked_rect(bounds.inflate(-2), true).unwrap();
        grid.prepare();
        for y in 10..140 {
            let row = IRect::from_corners(first + ivec2(10, y), first + ivec2(139, y));
            grid.set_blocked_rect(row, false).unwrap();
            if y % 40 == 19 {
                assert_exact_for(random, &grid, Asker::plain(&grid));
            }
        }
        grid.prepare();
        grid.set_blocked_rect(bounds, false).unwrap();
        assert_exact_for(random, &grid, Asker::plain(&grid));
    });
}
