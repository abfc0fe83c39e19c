//! Regions and speed-up tables change how fast an answer comes, and nothing else.

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use crate::support::*;

fn assert_exact(random: &mut Random, grid: &NavGrid) {
    let asker = Asker::random(random, grid);
    asker.assert_cheapest_paths(random, grid);
    let start = random.open_cell(&asker.model);
    let costs = asker.model.costs_from(start);
    for cell in random.cells(grid.bounds(), 8..=8) {
        let connected = match asker.kind.name {
            Some(name) => grid.walker(name).unwrap().is_connected(start, cell),
            None => grid.is_connected(start, cell),
        };
        assert_eq!(connected, costs.at(cell).is_some(), "{start} to {cell}");
    }
}

#[test]
fn answers_are_exact_with_tables_ready_stale_and_repaired() {
    for_seeds(60, |random| {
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
    for_seeds(60, |random| {
        let mut grid = random.grid(1..=70).with_table_memory(0);
        for _ in 0..3 {
            grid.prepare();
            let model = Model::of(&grid);
            let start = random.open_cell(&model);
            let costs = model.costs_from(start);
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
