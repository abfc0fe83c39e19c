//! The saved form of a [`NavGrid`]: all that the game said about it, and nothing derived.
//!
//! The types that it holds are part of the format. To change what they store, raise the version
//! and go on reading the old ones; `tests/fixtures` has a grid of each.

use crate::map::{
    addresses::{Addresses, checked_floor_height},
    edge::Edge,
    link::{LinkCrossing, LinkDirection},
};
use bevy::math::{IVec2, UVec2};
use bevy::platform::collections::HashSet;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use thiserror::Error;

use crate::{
    grid::nav_grid::NavGrid,
    map::{
        cells::{Map, Tile},
        cost,
        error::GridError,
        layout::GridLayout,
        link::Link,
        terrain::{Ground, Walker},
    },
    topology::movement::GridMovement,
};

const FORMAT_VERSION: u32 = 2;

/// Writes cells, edges, floors, terrains, walkers, links and settings, but no tables and no obstacles.
impl Serialize for NavGrid {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        SavedGrid::of(self).serialize(serializer)
    }
}

/// Checks all that it reads, as if the game had made the same calls.
impl<'de> Deserialize<'de> for NavGrid {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let saved = deserializer.deserialize_struct("NavGrid", FIELDS, AnyVersion)?;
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
    links: Vec<SavedLink>,
    /// The cells, floor by floor and row by row from the bottom.
    cells: Vec<Run>,
    /// Since version 2.
    #[serde(default)]
    structure: Structure,
}

const FIELDS: &[&str] = &[
    "version",
    "first_cell",
    "size",
    "movement",
    "diagonal_cost",
    "layout",
    "table_memory",
    "terrains",
    "walkers",
    "links",
    "cells",
    "structure",
];

#[derive(Serialize, Deserialize)]
#[serde(rename = "Link")]
struct SavedLink {
    from: IVec2,
    to: IVec2,
    cost: f32,
    direction: LinkDirection,
}

#[derive(Serialize, Deserialize)]
struct Structure {
    floors: u32,
    floor_height: f32,
    /// What is added to the y of an address for each floor.
    floor_stride: u32,
    edges: Vec<(IVec2, IVec2, Edge)>,
    /// The entrance and the exit of each link that is walked.
    walked_links: Vec<(IVec2, IVec2)>,
}

impl Default for Structure {
    fn default() -> Self {
        Self {
            floors: 1,
            floor_height: 1.0,
            floor_stride: 0,
            edges: Vec::new(),
            walked_links: Vec::new(),
        }
    }
}

/// Reads a [`SavedGrid`]. In a binary format fields have no names, so only the version tells where
/// the grid ends.
struct AnyVersion;

impl<'de> de::Visitor<'de> for AnyVersion {
    type Value = SavedGrid;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("a saved NavGrid")
    }

    fn visit_map<A: de::MapAccess<'de>>(self, fields: A) -> Result<SavedGrid, A::Error> {
        SavedGrid::deserialize(de::value::MapAccessDeserializer::new(fields))
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut fields: A) -> Result<SavedGrid, A::Error> {
        fn next<'de, T: Deserialize<'de>, A: de::SeqAccess<'de>>(
            fields: &mut A,
        ) -> Result<T, A::Error> {
            fields
                .next_element()?
                .ok_or_else(|| de::Error::custom("the saved grid ends early"))
        }
        let fields = &mut fields;
        let version = check_version(next(fields)?)?;
        Ok(SavedGrid {
            version,
            first_cell: next(fields)?,
            size: next(fields)?,
            movement: next(fields)?,
            diagonal_cost: next(fields)?,
            layout: next(fields)?,
            table_memory: next(fields)?,
            terrains: next(fields)?,
            walkers: next(fields)?,
            links: next(fields)?,
            cells: next(fields)?,
            structure: if version == 1 {
                Structure::default()
            } else {
                next(fields)?
            },
        })
    }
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
    #[error(
        "the saved grid has format version {0}, but this build reads up to version {FORMAT_VERSION}"
    )]
    Version(u32),
    #[error("the saved grid has {found} cells, but its size needs {expected}")]
    CellCount { found: u64, expected: u64 },
    #[error("the saved grid has cells of terrain {0}, which it does not list")]
    UnlistedTerrain(u8),
    #[error("the saved grid is not valid: {0}")]
    Grid(#[from] GridError),
}

fn known_version<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    check_version(u32::deserialize(deserializer)?)
}

fn check_version<E: de::Error>(version: u32) -> Result<u32, E> {
    match version {
        1..=FORMAT_VERSION => Ok(version),
        other => Err(de::Error::custom(LoadError::Version(other))),
    }
}

impl SavedGrid {
    fn of(grid: &NavGrid) -> Self {
        let map = &grid.map;
        let walked = grid
            .links()
            .iter()
            .filter(|link| link.crossing == LinkCrossing::Walk);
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
            links: Vec::from_iter(grid.links().iter().map(
                |&Link {
                     from,
                     to,
                     cost,
                     direction,
                     ..
                 }| SavedLink {
                    from,
                    to,
                    cost,
                    direction,
                },
            )),
            cells: runs(map),
            structure: Structure {
                floors: grid.floors(),
                floor_height: map.floor_height,
                floor_stride: map.addresses().stride as u32,
                edges: edges(grid),
                walked_links: walked.map(|link| (link.from, link.to)).collect(),
            },
        }
    }

    fn restore(self) -> Result<NavGrid, LoadError> {
        let table_memory = self.table_memory.try_into().unwrap_or(usize::MAX);
        let mut grid = NavGrid::from_map(self.map()?)?.with_table_memory(table_memory);
        grid.set_diagonal_cost(self.diagonal_cost)?;
        grid.set_layout(self.layout)?;
        for (from, to, edge) in self.structure.edges {
            grid.set_edge(from, to, edge)?;
        }
        let walked = HashSet::<_>::from_iter(self.structure.walked_links);
        for SavedLink {
            from,
            to,
            cost,
            direction,
        } in self.links
        {
            let crossing = if walked.contains(&(from, to)) {
                LinkCrossing::Walk
            } else {
                LinkCrossing::Jump
            };
            let link = Link {
                from,
                to,
                cost,
                direction,
                crossing,
            };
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
        let Structure {
            floors,
            floor_height,
            floor_stride,
            ..
        } = self.structure;
        let addresses = Addresses::stacked(self.first_cell, self.size, floors, floor_stride)?;
        // Before anything is allocated, as a few bytes can ask for gigabytes.
        addresses.check_walkers(1 + self.walkers.len())?;
        let found = self.cells.iter().map(|run| u64::from(run.count)).sum();
        let expected = addresses.count();
        if found != expected {
            return Err(LoadError::CellCount { found, expected });
        }
        let mut map = Map::new(addresses);
        map.floor_height = checked_floor_height(floor_height)?;
        map.movement = self.movement;
        for (name, ground) in &self.terrains {
            map.terrains.define(name, *ground)?;
        }
        let mut cells = addresses.cells();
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
    let cells = map
        .addresses()
        .cells()
        .map(|cell| (map.tile(cell), map.terrain(cell)));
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

/// Each edge once.
fn edges(grid: &NavGrid) -> Vec<(IVec2, IVec2, Edge)> {
    let cells = grid
        .map
        .addresses()
        .cells()
        .take_while(|_| grid.map.has_edges());
    let barred = cells.flat_map(|to| {
        grid.map
            .barred(to)
            .map(move |side| (to + side.offset(), to))
    });
    let edges = barred.filter_map(|(from, to)| Some((from, to, grid.edge(from, to)?)));
    edges
        .filter(|&(from, to, edge)| edge != Edge::Wall || from.to_array() < to.to_array())
        .collect()
}
