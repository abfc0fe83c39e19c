//! Inputs chosen to reach the quick ways of answering that random grids seldom do.

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use crate::support::{model::KINDS, *};

/// Small whole costs make many turns tie with the ways that they are pruned for.
#[test]
fn paths_are_cheapest_where_turns_tie() {
    for_worlds(150, |random| {
        let mut grid = NavGrid::new(24, 24)
            .with_movement(random.pick(&MOVEMENTS))
            .with_diagonal_cost(random.pick(&[1.0, 1.25, 1.5]));
        for _ in 0..random.pick(&[2, 5, 40]) {
            let patch = random.rect(&grid, IVec2::splat(10));
            grid.set_cost_rect(patch, random.pick(&[1.0, 2.0, 3.0, 4.0]))
                .unwrap();
            grid.set_blocked(random.cell(patch), true).unwrap();
        }
        let grid = random.vary(grid);
        Asker::plain(&grid).assert_cheapest_paths(random, &grid);
    });
}

/// The search begins without the tables, and takes them up on the way.
#[test]
fn a_near_goal_that_is_a_long_walk_gets_a_cheapest_path() {
    for_worlds(4, |random| {
        let mut grid = random.grid(100..=110);
        let bounds = grid.bounds();
        let middle = bounds.center().x;
        let wall = IRect::new(middle, bounds.min.y + 8, middle, bounds.max.y);
        grid.set_blocked_rect(wall, true).unwrap();
        grid.prepare();
        let model = Model::of(&grid);
        let around = IRect::from_center_half_size(bounds.center(), IVec2::splat(10));
        let mut open = random.cells(around, 30..=30);
        open.retain(|&cell| model.is_open(cell));
        let costs = model.costs_from(open[0]);
        for &goal in &open {
            match (grid.find_path(open[0], goal), costs.at(goal)) {
                (Ok(path), Some(cost)) => model.assert_path(&path, open[0], cost),
                (answer, cost) => assert_eq!((answer, cost), (Err(PathError::Unreachable), None)),
            }
        }
    });
}

/// With regions that are up to date, the answer comes from the cells around the building.
#[test]
fn would_block_is_right_on_a_prepared_grid() {
    let mut cuts = 0;
    for_worlds(150, |random| {
        let mut grid = random.rich_grid(4..=14);
        grid.prepare();
        let kind = random.pick(&KINDS);
        let model = Model::for_kind(&grid, kind);
        let goal = random.open_cell(&model);
        let before = model.costs_to(&[goal]);
        let reaching: Vec<_> = before.iter().map(|(cell, _)| cell).collect();
        if !model.is_open(goal) {
            return;
        }
        for _ in 0..6 {
            let site = random.rect(&grid, ivec2(4, 4));
            let site: Vec<_> = cells(site).chain(random.cells(&grid, 0..=2)).collect();
            let mut built = grid.clone();
            site.iter()
                .for_each(|&cell| built.set_blocked(cell, true).unwrap());
            let built = Model::for_kind(&built, kind);
            let after = built.costs_to(&[goal]);
            let mut starts = reaching.clone();
            starts.retain(|&start| built.is_open(start));
            let cut_off = starts.iter().find(|&&start| after.at(start).is_none());
            cuts += u32::from(cut_off.is_some());
            assert_eq!(
                grid.would_block(&site, &starts, goal, &kind.options()),
                Ok(cut_off.map_or(Blocking::Clear, |&start| Blocking::CutsOff(start)))
            );
        }
    });
    assert!(cuts > 0);
}
