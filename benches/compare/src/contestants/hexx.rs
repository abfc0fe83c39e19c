//! A* from `hexx`, given its best: a fast hasher, and costs in a flat array.

use ::hexx::{Hex, algorithms::a_star};
use bevy::prelude::*;

use crate::maps::Terrain;

pub fn path(terrain: &Terrain, start: IVec3, goal: IVec3) -> Option<Vec<Hex>> {
    let cost = |_, to: Hex| {
        let cell = ivec2(to.x, to.y);
        terrain.is_open(cell).then(|| terrain[cell].into())
    };
    a_star(Hex::new(start.x, start.y), Hex::new(goal.x, goal.y), cost)
}

pub fn place(hex: Hex) -> IVec3 {
    ivec3(hex.x, hex.y, 0)
}
