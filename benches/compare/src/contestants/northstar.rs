//! `bevy_northstar` with its default chunks, for eight-way movement that cuts no corners.

use std::iter;

use bevy::math::{IVec2, UVec3};
use bevy_northstar::prelude::{
    GridSettingsBuilder, Nav, OrdinalGrid, PathfindArgs, PathfindMode, filter::NoCornerCutting,
};

use super::{Contestant, Pathfinder, Route, one_by_one};
use crate::maps::{Query, Terrain, WALL};

pub struct Northstar {
    grid: OrdinalGrid,
    mode: PathfindMode,
}

impl Northstar {
    pub fn new(terrain: &Terrain, contestant: Contestant) -> Self {
        let size = terrain.size.as_uvec2();
        let settings = GridSettingsBuilder::new_2d(size.x, size.y)
            .add_neighbor_filter(NoCornerCutting)
            .build();
        let mut grid = OrdinalGrid::new(&settings);
        for cell in terrain.cells() {
            grid.set_nav(position(cell), nav(terrain[cell]));
        }
        grid.build();
        let mode = mode(contestant).unwrap_or_default();
        Self { grid, mode }
    }
}

impl Pathfinder for Northstar {
    fn find(&mut self, queries: &[Query]) -> (Vec<Option<Route>>, f64) {
        let find = |query: &Query| {
            let args = PathfindArgs::new(position(query.start), position(query.goal));
            self.grid.pathfind(&mut args.mode(self.mode))
        };
        one_by_one(queries, find, |query, mut path| {
            // Its paths leave out the start.
            let onward = iter::from_fn(|| path.pop()).map(|step| step.truncate().as_ivec2());
            let mut cells: Vec<_> = iter::once(query.start).chain(onward).collect();
            cells.dedup();
            Route {
                cells,
                claimed_cost: None,
            }
        })
    }

    fn switch_to(&mut self, contestant: Contestant) -> bool {
        mode(contestant).map(|mode| self.mode = mode).is_some()
    }

    fn write(&mut self, cells: &[(IVec2, u8)]) {
        for &(cell, cost) in cells {
            self.grid.set_nav(position(cell), nav(cost));
        }
        self.grid.build();
    }
}

fn mode(contestant: Contestant) -> Option<PathfindMode> {
    match contestant {
        Contestant::NorthstarAstar => Some(PathfindMode::AStar),
        Contestant::NorthstarHpa => Some(PathfindMode::Refined),
        Contestant::NorthstarCoarse => Some(PathfindMode::Coarse),
        _ => None,
    }
}

fn position(cell: IVec2) -> UVec3 {
    cell.as_uvec2().extend(0)
}

fn nav(cost: u8) -> Nav {
    match cost {
        WALL => Nav::Impassable,
        cost => Nav::Passable(cost.into()),
    }
}
