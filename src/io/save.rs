//! The saved form of a [`NavGrid`]: all that the game said about it, and nothing derived.
//!
//! The types that it holds are part of the format. To change what they store, raise the version
//! and go on reading the old ones; `tests/fixtures` has a grid of each.

use bevy::math::{IVec2, UVec2};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use thiserror::Error;

use crate::{
    grid::nav_grid::NavGrid,
    map::{
        cells::{Map, Tile, check_walkers, checked_bounds},
        cost,
        error::GridError,
        layout::GridLayout,
        link::Link,
        terrain::{Ground, Walker},
    },
    topology::{area, movement::GridMovement},
};

const FORMAT_VERSION: u32 = 1;

/// Writes cells, terrains, walkers, links and settings, but no tables and no obstacles.
impl Serialize for NavGrid {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        SavedGrid::of(self).serialize(serializer)
    }
}

/// Checks all that it reads, as if the game had made the same calls.
impl<'de> Deserialize<'de> for NavGrid {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let saved = SavedGrid::deserialize(deserializer)?;
        saved.restore().map_err(de::Error::custom)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "NavGrid")]
struct SavedGrid {
    /// This comes first, so that an unknown version is reported before its fields fail to parse.
    #[serde(deserialize_with = "known_version")]
    version: u32,
    first_cell: IVec2,
    size: UVec2,
    movement: GridMovement,
    diagonal_cost: f32,
    layout: GridLayout,
    table_memory: u64,
    terrains: Vec<(String, Ground)>,
    walkers: Vec<(String, Walker)>,
    links: Vec<Link>,
    /// The cells, row by row from the bottom.
    cells: Vec<Run>,
}

/// Equal cells, one after another.
#[derive(Serialize, Deserialize)]
struct Run {
    count: u32,
    wall: bool,
    cost: f32,
    /// An index into `terrains`.
    terrain: u8,
}

#[derive(Debug, Error)]
enum LoadError {
    #[error("the saved grid has format version {0}, but this build reads version {FORMAT_VERSION}")]
    Version(u32),
    #[error("the saved grid has {found} cells, but its size needs {expected}")]
    CellCount { found: u64, expected: u64 },
    #[error("the saved grid has cells of terrain {0}, which it does not list")]
    UnlistedTerrain(u8),
    #[error("the saved grid is not valid: {0}")]
    Grid(#[from] GridError),
}

fn known_version<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    match u32::deserialize(deserializer)? {
        FORMAT_VERSION => Ok(FORMAT_VERSION),
        other => Err(de::Error::custom(LoadError::Version(other))),
    }
}

impl SavedGrid {
    fn of(grid: &NavGrid) -> Self {
        let map = &grid.map;
        let kinds = grid.kinds.iter();
        let walkers = kinds.filter_map(|kind| Some((kind.name.clone()?, kind.walker.clone())));
        Self {
            version: FORMAT_VERSION,
            first_cell: grid.bounds().min,
            size: grid.size(),
            movement: grid.movement(),
            diagonal_cost: grid.diagonal_cost(),
            layout: grid.layout(),
            table_memory: grid.table_memory as u64,
            terrains: map.terrains.definitions().collect(),
            walkers: walkers.collect(),
            links: map.links.clone(),
            cells: runs(map),
        }
    }

    fn restore(self) -> Result<NavGrid, LoadError> {
        let table_memory = self.table_memory.try_into().unwrap_or(usize::MAX);
        let mut grid = NavGrid::from_map(self.map()?)?.with_table_memory(table_memory);
        grid.set_diagonal_cost(self.diagonal_cost)?;
        grid.set_layout(self.layout)?;
        for link in self.links {
            // A wall may have been built on an end after the link was added.
            let ends = [link.from, link.to].map(|cell| (cell, grid.is_blocked(cell)));
            for (cell, _) in ends {
                grid.set_blocked(cell, false)?;
            }
            grid.add_link(link)?;
            for (cell, blocked) in ends {
                grid.set_blocked(cell, blocked)?;
            }
        }
        for (name, walker) in self.walkers {
            grid.add_walker(&name, walker)?;
        }
        Ok(grid)
    }

    fn map(&self) -> Result<Map, LoadError> {
        let bounds = checked_bounds(self.first_cell, self.size)?;
        // Before anything is allocated, as a few bytes can ask for gigabytes.
        check_walkers(bounds, 1 + self.walkers.len())?;
        let found = self.cells.iter().map(|run| u64::from(run.count)).sum();
        let expected = area::count(bounds);
        if found != expected {
            return Err(LoadError::CellCount { found, expected });
        }
        let mut map = Map::new(self.first_cell, self.size)?;
        map.movement = self.movement;
        for (name, ground) in &self.terrains {
            map.terrains.define(name, *ground)?;
        }
        let mut cells = area::cells(bounds);
        for run in &self.cells {
            let tile = Tile::OPEN.with_cost(cost::parse(run.cost)?);
            let listed = self.terrains.get(usize::from(run.terrain));
            let (name, _) = listed.ok_or(LoadError::UnlistedTerrain(run.terrain))?;
            let terrain = map.terrains.id(name)?;
            for cell in cells.by_ref().take(run.count as usize) {
                *map.tile_mut(cell) = tile.with_wall(run.wall);
                map.set_terrain(cell, terrain);
            }
        }
        Ok(map)
    }
}

fn runs(map: &Map) -> Vec<Run> {
    let cells = area::cells(map.bounds()).map(|cell| (map.tile(cell), map.terrain(cell)));
    let mut cells = cells.peekable();
    let mut runs = Vec::new();
    while let Some(first @ (tile, terrain)) = cells.next() {
        let repeats = std::iter::from_fn(|| cells.next_if_eq(&first)).count();
        runs.push(Run {
            count: 1 + repeats as u32,
            wall: tile.is_wall(),
            cost: cost::to_f32(tile.cost()),
            terrain: terrain.index(),
        });
    }
    runs
}
