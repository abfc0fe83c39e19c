//! Seeded maps of the common kinds, which nobody has tuned for.

use std::ops::RangeInclusive;

use bevy::math::{IVec2, ivec2};
use fastrand::Rng;

use super::{PLAIN, Query, Terrain, WALL, Workload, square, terrain::cells};
use crate::options::Options;

/// From one maze corridor to the next, the wall included.
const MAZE_PITCH: i32 = 3;
/// From one room to the next, the wall included.
const ROOM_PITCH: i32 = 10;
/// The chance of a door in a wall that the rooms do not need to stay connected.
const SPARE_DOOR_CHANCE: f32 = 0.5;
const CAVE_ROCK_SHARE: f32 = 0.45;
const CAVE_SMOOTHING_ROUNDS: usize = 4;
const RANDOM_WALL_SHARE: f32 = 0.2;
const BUILDING_SIDE: RangeInclusive<i32> = 2..=10;
const CELLS_PER_BUILDING: i32 = 500;

pub type Kind = (&'static str, fn(IVec2, &mut Rng) -> Terrain);

pub const CAVES: Kind = ("caves", caves);
pub const OPEN: Kind = ("open", open);
pub const ROOMS: Kind = ("rooms", rooms);
const KINDS: [Kind; 5] = [CAVES, ("maze", maze), OPEN, ("random", random), ROOMS];

/// A square map with `count` queries between cells of its largest region.
pub fn workload((name, generate): Kind, side: i32, count: usize, seed: u64) -> Workload {
    let mut rng = Rng::with_seed(seed);
    let terrain = generate(IVec2::splat(side), &mut rng);
    let region = terrain.largest_region();
    let mut any_cell = || region[rng.usize(..region.len())];
    Workload::drawn(name.into(), terrain, count, |_| {
        Query::new(any_cell(), any_cell())
    })
}

/// One of each chosen kind.
pub fn workloads(options: &Options, side: i32, count: usize) -> Vec<Workload> {
    let chosen = KINDS.into_iter().filter(|(name, _)| options.wants(name));
    chosen
        .map(|kind| workload(kind, side, count, options.seed))
        .collect()
}

fn maze(size: IVec2, rng: &mut Rng) -> Terrain {
    let mut terrain = boxes(size, MAZE_PITCH);
    for (wall, needed) in walls(size / MAZE_PITCH, rng) {
        if needed == Passage::Needed {
            (1..MAZE_PITCH).for_each(|along| terrain[wall.cell(MAZE_PITCH, along)] = PLAIN);
        }
    }
    terrain
}

fn rooms(size: IVec2, rng: &mut Rng) -> Terrain {
    let mut terrain = boxes(size, ROOM_PITCH);
    for (wall, needed) in walls(size / ROOM_PITCH, rng) {
        if needed == Passage::Needed || rng.f32() < SPARE_DOOR_CHANCE {
            terrain[wall.cell(ROOM_PITCH, rng.i32(1..ROOM_PITCH))] = PLAIN;
        }
    }
    terrain
}

/// Noise, smoothed by giving each cell the state of most of its 3×3.
fn caves(size: IVec2, rng: &mut Rng) -> Terrain {
    (0..CAVE_SMOOTHING_ROUNDS).fold(noise(size, CAVE_ROCK_SHARE, rng), |terrain, _| {
        Terrain::from_fn(size, |cell| {
            let open = square(cell, 1)
                .filter(|&near| terrain.is_open(near))
                .count();
            if open > 4 { PLAIN } else { WALL }
        })
    })
}

fn random(size: IVec2, rng: &mut Rng) -> Terrain {
    noise(size, RANDOM_WALL_SHARE, rng)
}

/// A field with scattered buildings.
fn open(size: IVec2, rng: &mut Rng) -> Terrain {
    let mut terrain = Terrain::from_fn(size, |_| PLAIN);
    for _ in 0..size.element_product() / CELLS_PER_BUILDING {
        let building = ivec2(rng.i32(BUILDING_SIDE), rng.i32(BUILDING_SIDE));
        let corner = ivec2(
            rng.i32(0..size.x - building.x),
            rng.i32(0..size.y - building.y),
        );
        cells(building).for_each(|cell| terrain[corner + cell] = WALL);
    }
    terrain
}

fn noise(size: IVec2, wall_share: f32, rng: &mut Rng) -> Terrain {
    Terrain::from_fn(size, |_| if rng.f32() < wall_share { WALL } else { PLAIN })
}

/// Closed boxes, each with a wall on its left and below it.
fn boxes(size: IVec2, pitch: i32) -> Terrain {
    Terrain::from_fn(size, |cell| {
        if (cell % pitch).min_element() == 0 {
            WALL
        } else {
            PLAIN
        }
    })
}

/// The wall between two neighbouring boxes.
struct Wall(IVec2, IVec2);

impl Wall {
    fn cell(&self, pitch: i32, along: i32) -> IVec2 {
        let across = (self.0 - self.1).abs();
        self.0.max(self.1) * pitch + (IVec2::ONE - across) * along
    }
}

#[derive(PartialEq)]
enum Passage {
    Needed,
    Spare,
}

/// Every inner wall of a lattice of boxes. Those that a random depth-first walk crosses connect
/// all boxes without a loop.
fn walls(boxes: IVec2, rng: &mut Rng) -> Vec<(Wall, Passage)> {
    let mut unvisited = Terrain::from_fn(boxes, |_| PLAIN);
    let mut walls = Vec::new();
    let mut pending = vec![(None, IVec2::ZERO)];
    while let Some((from, to)) = pending.pop() {
        let passage = if unvisited.is_open(to) {
            Passage::Needed
        } else {
            Passage::Spare
        };
        if passage == Passage::Needed {
            unvisited[to] = WALL;
            let mut onward = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y].map(|step| to + step);
            rng.shuffle(&mut onward);
            let onward = onward.into_iter().filter(|&next| unvisited.is_open(next));
            pending.extend(onward.map(|next| (Some(to), next)));
        }
        walls.extend(from.map(|from| (Wall(from, to), passage)));
    }
    walls
}
