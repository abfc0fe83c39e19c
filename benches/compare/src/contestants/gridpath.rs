//! `bevy_gridpath` by direct call.

use bevy::math::IVec2;
use bevy_gridpath::prelude::*;

use super::{Contestant, Pathfinder, Route, one_by_one};
use crate::maps::{Query, Terrain, WALL};

pub fn grid(terrain: &Terrain) -> NavGrid {
    let size = terrain.size.as_uvec2();
    let ground = |cell| match terrain[cell] {
        WALL => Ground::Closed,
        cost => Ground::Cost(cost.into()),
    };
    let grid = NavGrid::from_fn(size.x, size.y, ground).expect("maps are within the limits");
    grid.with_movement(terrain.movement)
}

pub fn prepared(mut grid: NavGrid) -> NavGrid {
    grid.prepare();
    grid
}

pub struct Direct(NavGrid, Contestant);

impl Direct {
    pub fn new(terrain: &Terrain, contestant: Contestant) -> Self {
        match contestant {
            Contestant::Unprepared => Self(grid(terrain), contestant),
            _ => Self(prepared(grid(terrain)), contestant),
        }
    }
}

impl Pathfinder for Direct {
    fn find(&mut self, queries: &[Query]) -> (Vec<Option<Route>>, f64) {
        let find = |query: &Query| {
            let path = self.0.find_path(query.start, query.goal).ok()?;
            Some(route(path.cells(), path.cost()))
        };
        one_by_one(queries, find, |_, route| route)
    }

    fn write(&mut self, cells: &[(IVec2, u8)]) {
        write(&mut self.0, cells);
        if self.1 == Contestant::Prepared {
            self.0.prepare();
        }
    }
}

pub fn route(cells: impl Iterator<Item = IVec2>, cost: f32) -> Route {
    Route {
        cells: cells.collect(),
        claimed_cost: Some(cost.into()),
    }
}

pub fn write(grid: &mut NavGrid, cells: &[(IVec2, u8)]) {
    for &(cell, cost) in cells {
        grid.set_blocked(cell, cost == WALL)
            .expect("edits lie inside the map");
    }
}
