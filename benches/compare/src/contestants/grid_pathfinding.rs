//! Jump point search from `grid_pathfinding`, for uniform costs. It has no corner rule: eight-way,
//! it slips between walls, whatever the map asks for.

use bevy::math::{IVec2, ivec2};
use bevy_gridpath::prelude::GridMovement;
use grid_pathfinding::PathingGrid;
use grid_util::{ValueGrid, point::Point};

use super::{Pathfinder, Route, one_by_one};
use crate::maps::{Query, Terrain, WALL};

pub struct JumpPoints(PathingGrid);

impl JumpPoints {
    pub fn new(terrain: &Terrain) -> Self {
        let mut grid = PathingGrid::new(terrain.size.x as usize, terrain.size.y as usize, false);
        grid.allow_diagonal_move = terrain.movement != GridMovement::FourWay;
        for wall in terrain.cells().filter(|&cell| !terrain.is_open(cell)) {
            grid.grid.set(wall.x, wall.y, true);
        }
        grid.initialize();
        grid.generate_components();
        Self(grid)
    }
}

impl Pathfinder for JumpPoints {
    fn find(&mut self, queries: &[Query]) -> (Vec<Option<Route>>, f64) {
        let point = |cell: IVec2| Point::new(cell.x, cell.y);
        let find = |query: &Query| {
            self.0
                .get_path_single_goal(point(query.start), point(query.goal), false)
        };
        one_by_one(queries, find, |_, points| Route {
            cells: points.iter().map(|point| ivec2(point.x, point.y)).collect(),
            claimed_cost: None,
        })
    }

    fn write(&mut self, cells: &[(IVec2, u8)]) {
        for &(cell, cost) in cells {
            self.0.set(cell.x, cell.y, cost == WALL);
        }
        self.0.update();
    }
}
