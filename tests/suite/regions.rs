//! What is connected is known at once after any edit, and whichever way links lead.

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use crate::support::{model::KINDS, *};

fn assert_connections(random: &mut Random, grid: &NavGrid) {
    let kind = random.pick(&KINDS);
    let model = Model::for_kind(grid, kind);
    let start = random.open_cell(&model);
    let costs = model.costs_from(start);
    for cell in model.floors.cells() {
        let connected = match kind.name {
            Some(name) => grid.walker(name).unwrap().is_connected(start, cell),
            None => grid.is_connected(start, cell),
        };
        let expected = model.is_open(start) && costs.at(cell).is_some();
        assert_eq!(connected, expected, "from {start} to {cell}");
    }
}

#[test]
fn connections_are_right_after_any_edits_and_any_part_of_their_repair() {
    for_worlds(40, |random| {
        let sides = random.pick(&[1..=40, 28..=70, 28..=70, 120..=140]);
        let mut game = Game::new(random.rich_grid(sides)).with_budget(random.u32(1..400));
        for _ in 0..6 {
            for _ in 0..random.u32(..6) {
                random.rich_edit(game.grid_mut());
                game.frames(random.u32(..2));
            }
            assert_connections(random, game.grid());
        }
    });
}

/// Near this share of walls, most edits split or join regions.
#[test]
fn regions_follow_cells_that_close_and_open_one_at_a_time() {
    for_seeds(40, |random| {
        let movement = random.pick(&MOVEMENTS);
        let walls = if movement == ALWAYS { 50 } else { 30 };
        let grid = NavGrid::from_fn(44, 44, |_| match random.u32(..100) < walls {
            true => Ground::Closed,
            false => Ground::OPEN,
        });
        let mut grid = grid.unwrap().with_movement(movement);
        let place =
            IRect::from_center_half_size(random.cell(IRect::new(26, 26, 34, 34)), ivec2(2, 2));
        for _ in 0..40 {
            let cell = random.cell(place);
            grid.set_blocked(cell, !grid.is_blocked(cell)).unwrap();
            let model = Model::of(&grid);
            let Some(start) = cells(place).find(|&cell| model.is_open(cell)) else {
                continue;
            };
            let costs = model.costs_from(start);
            for cell in cells(grid.bounds()) {
                let shared = grid.region(cell) == grid.region(start);
                assert_eq!(shared, costs.at(cell).is_some(), "from {start} to {cell}");
            }
        }
    });
}

const SIDE: i32 = 600;
const WEST: IVec2 = IVec2::ZERO;
const EAST: IVec2 = ivec2(SIDE - 1, 0);
const DOOR: IVec2 = ivec2(SIDE / 2, SIDE - 1);

/// Two halves with an open door between them.
fn halves() -> NavGrid {
    let grid = NavGrid::from_fn(SIDE as u32, SIDE as u32, |cell| match cell {
        _ if cell.x == DOOR.x && cell != DOOR => Ground::Closed,
        _ => Ground::Cost(1.0 + ((cell.x + cell.y) % 2) as f32),
    });
    let mut grid = grid.unwrap().with_table_memory(0);
    grid.prepare();
    grid
}

fn unsearched(grid: &NavGrid, start: IVec2, goal: IVec2) -> PathError {
    let answer = grid.find_path_with(start, goal, &plain().with_max_steps(0));
    answer.unwrap_err()
}

#[test]
fn a_door_that_has_just_shut_needs_no_search() {
    let mut grid = halves();
    for _ in 0..2 {
        grid.set_blocked(DOOR, true).unwrap();
        assert_eq!(unsearched(&grid, WEST, EAST), PathError::Unreachable);
        grid.set_blocked(DOOR, false).unwrap();
        assert_eq!(unsearched(&grid, WEST, EAST), PathError::TooMuchWork);
    }
}

#[test]
fn the_way_back_along_a_one_way_link_needs_no_search() {
    let mut grid = halves();
    grid.set_blocked(DOOR, true).unwrap();
    grid.add_link(Link::one_way(WEST + 5, EAST.with_y(5), 1.0))
        .unwrap();
    assert!(grid.is_connected(WEST, EAST) && !grid.is_connected(EAST, WEST));
    assert_eq!(grid.region(WEST), grid.region(EAST));
    assert_eq!(unsearched(&grid, EAST, WEST), PathError::Unreachable);
    grid.set_blocked(WEST + 5, true).unwrap();
    assert!(!grid.is_connected(WEST, EAST));
}

#[test]
fn a_door_that_splits_the_map_is_little_work() {
    let mut game = Game::new(halves());
    game.update();
    game.block(DOOR, true);
    let asker = game.spawn(PathRequest::to(EAST).starting_at(WEST).time_sliced());
    game.update();
    assert!(game.stats().steps < 200, "{}", game.stats().steps);
    assert_eq!(
        game.status(asker),
        Some(PathStatus::Failed(PathError::Unreachable))
    );
}

#[test]
fn a_request_floods_nothing_while_edits_outrun_the_budget() {
    let mut game = Game::new(halves()).with_budget(200);
    game.update();
    game.block(DOOR, true);
    let asker = game.spawn(PathRequest::to(EAST).starting_at(WEST).time_sliced());
    let mut is_up = false;
    game.until(50, |game| {
        is_up = !is_up;
        (1..SIDE / 32).for_each(|step| game.block(IVec2::splat(32 * step), is_up));
        game.status(asker) != Some(PathStatus::Searching)
    });
    assert_eq!(
        game.status(asker),
        Some(PathStatus::Failed(PathError::Unreachable))
    );
}
