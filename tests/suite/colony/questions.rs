//! The nearest thing, rooms, and tidy paths.

use std::collections::{BTreeMap, BinaryHeap, HashMap, HashSet};

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use crate::support::{
    FOUR_WAY, Floors, Model, Random, assert_close, drawn, for_worlds, open, plain, single,
};

#[test]
fn the_first_cell_that_the_game_accepts_is_a_cheapest_one() {
    for_worlds(40, |random| {
        let grid = random.grid(5..=30);
        let model = Model::of(&grid);
        let (start, count) = (random.open_cell(&model), random.pick(&[0, 1, 5, 80, 200]));
        let items = Vec::from_iter((0..count).map(|_| random.cell(&grid)));
        let costs = model.costs_from(start);
        let cheapest = costs
            .iter()
            .filter(|it| items.contains(&it.0))
            .map(|it| it.1)
            .reduce(f64::min);
        let mut asked = HashSet::new();
        let first = grid.find_first(
            start,
            |cell| {
                assert!(asked.insert(cell));
                items.contains(&cell)
            },
            &plain(),
        );
        let nearest = grid.find_nearest(start, &items, &plain());
        assert_eq!([first.is_ok(), nearest.is_ok()], [cheapest.is_some(); 2]);
        if let (Ok(first), Ok((index, nearest)), Some(cheapest)) = (first, nearest, cheapest) {
            assert!(items.contains(&first.end()) && items[index] == nearest.end());
            assert_close(first.cost(), cheapest);
            assert_close(nearest.cost(), cheapest);
        }

        let things = Goal::NextToAny(items.iter().copied().map(single).collect());
        let beside = costs
            .iter()
            .filter(|it| model.is_at(&things, it.0))
            .map(|it| it.1)
            .reduce(f64::min);
        let found = grid.find_path_with(start, things, &plain());
        assert_eq!(found.is_ok(), beside.is_some());
        found
            .into_iter()
            .zip(beside)
            .for_each(|(path, cost)| assert_close(path.cost(), cost));
    });
}

#[test]
fn find_first_keeps_to_the_limits_of_its_options() {
    let (grid, far) = (open(40, 40), |cell: IVec2| cell.x == 30);
    let ask = |options| {
        grid.find_first(IVec2::ZERO, far, &options)
            .map(|it| it.cost())
    };
    assert_eq!(ask(plain().with_max_cost(30.0)), Ok(30.0));
    assert_eq!(ask(plain().with_max_cost(29.0)), Err(PathError::TooCostly));
    assert_eq!(ask(plain().with_max_steps(20)), Err(PathError::TooMuchWork));
    assert!(ask(plain().avoiding([ivec2(5, 0)])).unwrap() > 30.0);
    assert_eq!(
        grid.find_first(IVec2::ZERO, |_| false, &plain()),
        Err(PathError::Unreachable)
    );
}

#[test]
fn doors_part_rooms_for_a_walker_that_they_are_closed_to() {
    let (mut grid, left, right) = drawn("..#../S...G/..#..", FOUR_WAY);
    grid.add_terrain("door", Ground::OPEN).unwrap();
    grid.set_terrain(ivec2(2, 1), "door").unwrap();
    grid.add_walker("air", Walker::default().on("door", Ground::Closed))
        .unwrap();
    let air = grid.walker("air").unwrap();
    assert_eq!(grid.region(left), grid.region(right));
    assert_ne!(air.region(left), air.region(right));
    assert_eq!(
        (air.region(ivec2(2, 1)), air.region(left)),
        (None, air.region(IVec2::ZERO))
    );
}

#[test]
fn a_region_that_stays_as_it_is_keeps_its_number() {
    let rooms = |grid: &NavGrid| {
        let mut rooms = BTreeMap::<u32, Vec<IVec2>>::new();
        Floors::from(grid).cells().for_each(|cell| {
            grid.region(cell)
                .into_iter()
                .for_each(|it| rooms.entry(it).or_default().push(cell))
        });
        HashMap::<_, _>::from_iter(rooms.into_iter().map(|(number, cells)| (cells, number)))
    };
    let mut kept = 0;
    for_worlds(10, |random| {
        let mut grid = random.grid(20..=150);
        let mut before = rooms(&grid);
        for _ in 0..6 {
            random.edit(&mut grid);
            let after = rooms(&grid);
            for (cells, number) in after.iter().filter(|it| before.contains_key(it.0)) {
                assert_eq!(before[cells], *number);
                kept += 1;
            }
            before = after;
        }
    });
    assert!(kept > 1000, "{kept}");
}

/// The fewest turns on any shortest four-way path.
fn fewest_turns(grid: &NavGrid, start: IVec2, goal: IVec2) -> usize {
    let (mut open, mut seen) = (
        BinaryHeap::from([(std::cmp::Reverse((0, 0)), start.to_array(), [0, 0])]),
        HashSet::new(),
    );
    loop {
        let (std::cmp::Reverse((steps, turns)), cell, way) = open.pop().unwrap();
        if cell == goal.to_array() {
            return turns;
        } else if seen.insert((cell, way)) {
            let onward = [[1, 0], [0, 1], [-1, 0], [0, -1]]
                .map(|step| (step, IVec2::from(cell) + IVec2::from(step)));
            for (step, next) in onward.into_iter().filter(|it| grid.is_walkable(it.1)) {
                open.push((
                    std::cmp::Reverse((steps + 1, turns + usize::from(way != step && steps > 0))),
                    next.to_array(),
                    step,
                ));
            }
        }
    }
}

#[test]
fn four_way_paths_have_few_needless_turns() {
    for pillars in [12, 25, 40] {
        let (mut random, mut excesses) = (Random::new(pillars), Vec::new());
        while excesses.len() < 600 {
            let mut grid = open(20, 20).with_movement(FOUR_WAY);
            (0..pillars).for_each(|_| grid.set_blocked(random.cell(grid.bounds()), true).unwrap());
            if random.bool() {
                grid.prepare();
            }
            let [start, goal] = [(); 2].map(|()| random.cell(grid.bounds()));
            let Ok(path) = grid.find_path(start, goal) else {
                continue;
            };
            let cells = Vec::from_iter(path.cells());
            let turns = cells
                .array_windows()
                .filter(|&&[a, b, c]| b - a != c - b)
                .count();
            excesses.push(turns - fewest_turns(&grid, start, goal));
        }
        let untidy = excesses.iter().filter(|&&it| it >= 3).count();
        assert!(
            untidy * 20 <= excesses.len(),
            "{untidy} with {pillars} pillars"
        );
    }
}
