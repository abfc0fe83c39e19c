//! A terrain with hexes, thin walls, floors or links. A place in it is a cell and, in z, its floor.

use bevy::{platform::collections::HashSet, prelude::*};
use bevy_gridpath::prelude::*;
use fastrand::Rng;

use super::{Terrain, WALL};

/// Of stairs and of teleporters.
pub const LINK_COST: u32 = 3;

#[derive(Clone)]
pub struct World {
    /// The ground of every floor.
    pub terrain: Terrain,
    pub floors: i32,
    /// Each as the cell to its left or below it, and the other.
    pub thin_walls: HashSet<[IVec2; 2]>,
    /// They lead both ways.
    pub links: Vec<[IVec3; 2]>,
}

impl World {
    pub fn plain(terrain: &Terrain) -> Self {
        Self {
            terrain: terrain.clone(),
            floors: 1,
            thin_walls: default(),
            links: Vec::new(),
        }
    }

    /// Reads the map as pointy hexes, with its odd rows further right.
    pub fn hexes(map: &Terrain) -> Self {
        let shift = IVec2::X * (map.size.y / 2);
        let mut terrain = Terrain::from_fn(map.size + shift, |cell| {
            let tile = HexOffset::RowOdd.tile(cell - shift);
            if map.is_open(tile) { map[tile] } else { WALL }
        });
        terrain.movement = GridMovement::Hex;
        Self::plain(&terrain)
    }

    /// Walls this share of the edges between open cells.
    pub fn fenced(terrain: &Terrain, share: f64, rng: &mut Rng) -> Self {
        let edges = terrain
            .cells()
            .flat_map(|cell| IVec2::AXES.map(|axis| [cell, cell + axis]));
        let open = edges.filter(|edge| edge.iter().all(|&cell| terrain.is_open(cell)));
        Self {
            thin_walls: open.filter(|_| rng.f64() < share).collect(),
            ..Self::plain(terrain)
        }
    }

    /// Repeats the map on each floor, with stairs that lead straight up.
    pub fn stacked(terrain: &Terrain, floors: i32, stairs: usize, rng: &mut Rng) -> Self {
        let cells = rng.choose_multiple(terrain.largest_region(), stairs);
        let links = cells.into_iter().zip((1..floors).cycle());
        let links = links.map(|(cell, floor)| [cell.extend(floor - 1), cell.extend(floor)]);
        Self {
            floors,
            links: links.collect(),
            ..Self::plain(terrain)
        }
    }

    pub fn with_teleporter(terrain: &Terrain, rng: &mut Rng) -> Self {
        let ends = rng.choose_multiple(terrain.largest_region(), 2);
        Self {
            links: vec![[ends[0].extend(0), ends[1].extend(0)]],
            ..Self::plain(terrain)
        }
    }

    /// The cell for a tile of the map that this world was made from.
    pub fn cell_of(&self, tile: IVec2) -> IVec2 {
        match self.terrain.movement {
            GridMovement::Hex => {
                HexOffset::RowOdd.cell(tile) + IVec2::X * (self.terrain.size.y / 2)
            }
            _ => tile,
        }
    }

    /// Whether a single step on one floor is legal.
    pub fn allows(&self, from: IVec2, to: IVec2) -> bool {
        let is_free = |a: IVec2, b: IVec2| !self.thin_walls.contains(&[a.min(b), a.max(b)]);
        let corners = [ivec2(from.x, to.y), ivec2(to.x, from.y)];
        self.terrain.allows(from, to)
            && corners
                .iter()
                .all(|&via| is_free(from, via) && is_free(via, to))
    }

    /// What it costs to go through these places. `None` if a step is not legal.
    pub fn walk(&self, places: &[IVec3]) -> Option<f64> {
        let step_cost = |&[from, to]: &[IVec3; 2]| {
            if from.z == to.z && self.allows(from.xy(), to.xy()) {
                return Some(self.terrain.step_cost(from.xy(), to.xy()));
            }
            let is_link = self.links.contains(&[from, to]) || self.links.contains(&[to, from]);
            is_link.then_some(LINK_COST.into())
        };
        places.array_windows().map(step_cost).sum()
    }
}
