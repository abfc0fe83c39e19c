//! Paints costs over a map's open cells, in patches as a game's terrain has them.

use std::ops::RangeInclusive;

use bevy::math::{IVec2, ivec2};
use fastrand::Rng;

use super::{PLAIN, Terrain, square, terrain::cells};

const SWAMP_SHARE: f64 = 0.04;
const SWAMP_COST: u8 = 3;
/// Ponds from 5 to 17 cells across: several fit on one screen.
const SWAMP_RADIUS: RangeInclusive<i32> = 2..=8;

const PATCHWORK_COSTS: [u8; 4] = [1, 2, 4, 8];
/// The mean width of a wood, field or marsh: about half a screen.
const PATCHWORK_SIDE: i32 = 16;

/// Adds round swamps until they cover [`SWAMP_SHARE`] of the open cells.
pub fn swamps(terrain: &mut Terrain, seed: u64) {
    let mut rng = Rng::with_seed(seed);
    let open = terrain.open_cells();
    let mut covered = 0.0;
    while covered < SWAMP_SHARE * open.len() as f64 {
        let (centre, radius) = (open[rng.usize(..open.len())], rng.i32(SWAMP_RADIUS));
        for cell in square(centre, radius) {
            let in_disc = cell.distance_squared(centre) <= radius * radius;
            if in_disc && terrain.is_open(cell) && terrain[cell] == PLAIN {
                terrain[cell] = SWAMP_COST;
                covered += 1.0;
            }
        }
    }
}

/// Covers the whole map with irregular patches: each tile of a coarse lattice has one site with a
/// random cost, and a cell takes the cost of the nearest site.
pub fn patchwork(terrain: &mut Terrain, seed: u64) {
    let mut rng = Rng::with_seed(seed);
    let tiles = terrain.size / PATCHWORK_SIDE + 1;
    let sites: Vec<(IVec2, u8)> = cells(tiles)
        .map(|tile| {
            let offset = ivec2(rng.i32(0..PATCHWORK_SIDE), rng.i32(0..PATCHWORK_SIDE));
            (
                tile * PATCHWORK_SIDE + offset,
                PATCHWORK_COSTS[rng.usize(..PATCHWORK_COSTS.len())],
            )
        })
        .collect();
    for cell in terrain.open_cells() {
        let nearby = square(cell / PATCHWORK_SIDE, 1).map(|tile| {
            let tile = tile.clamp(IVec2::ZERO, tiles - 1);
            sites[(tile.y * tiles.x + tile.x) as usize]
        });
        let nearest = nearby.min_by_key(|(site, _)| site.distance_squared(cell));
        terrain[cell] = nearest.map_or(PLAIN, |(_, cost)| cost);
    }
}
