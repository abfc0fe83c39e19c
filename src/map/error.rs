//! Why a grid cannot be made or edited.

use bevy::math::{IRect, IVec2, UVec2};
use thiserror::Error;

use super::limits::{MAX_BODY_SIZE, MAX_CELLS, MAX_LINK_COST, MAX_SIDE};
use crate::topology::area::MAX_COORDINATE;

/// Why a grid cannot be made or edited. A refused edit changes nothing.
#[derive(Clone, Debug, Error, PartialEq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message says what its fields are")]
pub enum GridError {
    /// The width or the height is zero.
    #[error("a grid of {} x {} has no cells: each side needs at least one", size.x, size.y)]
    Empty { size: UVec2 },
    /// The grid would be over the size limit.
    #[error(
        "a grid of {} x {} is too large: the limit is {MAX_SIDE} cells a side and {MAX_CELLS} in all",
        size.x, size.y
    )]
    TooLarge { size: UVec2 },
    /// The grid would have cells too far from (0, 0).
    #[error("a grid that starts at {first} has coordinates beyond ±{MAX_COORDINATE}")]
    TooFarOut { first: IVec2 },
    /// There would be no floor, or too many cells on all of them.
    #[error("a grid of {} x {} cannot have {count} floors: it needs at least one, and at most {MAX_CELLS} cells on all", size.x, size.y)]
    BadFloorCount { count: u32, size: UVec2 },
    /// The floors would have more rows than their addresses leave room for.
    #[error(
        "these floors have room for {limit} rows, not {rows}: use fewer floors, or begin with a larger grid"
    )]
    FloorsTooLong { rows: u32, limit: u32 },
    /// The height of a floor is not finite and above zero.
    #[error("{height} is not the height of a floor: use a finite number above zero")]
    BadFloorHeight { height: f32 },
    /// The grid has another number of floors, whose cells and addresses would be lost.
    #[error("the grid has {count} floors already: make a new grid for another number")]
    HasFloors { count: u32 },
    /// The two cells of an edge share no side.
    #[error("cells {from} and {to} share no side, so no edge lies between them")]
    NotNeighbours { from: IVec2, to: IVec2 },
    /// The cell is not in the grid.
    #[error("cell {cell} is outside the grid, which runs from {} to {}", bounds.min, bounds.max)]
    OutOfBounds { cell: IVec2, bounds: IRect },
    /// The cost is not a number from 0.01 to 250.
    #[error("{cost} is not a cost: use 0.01 to 250, or block the cell")]
    BadCost { cost: f32 },
    /// The diagonal cost is not a number from 1 to 2.
    #[error("{cost} is not a diagonal cost: use 1 to 2")]
    BadDiagonalCost { cost: f32 },
    /// The cells would have no area, or no finite place in the world.
    #[error("cells need a finite size above zero, two axes that differ, and a finite origin")]
    BadLayout,
    /// The rows of a matrix differ in length. Rows count from 1, at the top.
    #[error("row {row} has {found} cells, but the first row has {expected}")]
    RaggedRow {
        row: usize,
        found: usize,
        expected: usize,
    },
    /// No terrain has this name.
    #[error("there is no terrain named {name:?}: add it first, with `NavGrid::add_terrain`")]
    UnknownTerrain { name: String },
    /// The grid has 256 terrains already.
    #[error("a grid holds at most 256 terrains")]
    TooManyTerrains,
    /// The kinds of walker, the default one included, would be over 1,024, or have over 2^28 cells
    /// between them.
    #[error(
        "{count} kinds of walker are too many for a grid of {} x {}: the limit is {limit}",
        size.x, size.y
    )]
    TooManyWalkers {
        count: usize,
        size: UVec2,
        limit: usize,
    },
    /// The body size is zero or over the limit.
    #[error("{size} is not a body size: use 1 to {MAX_BODY_SIZE}")]
    BadBodySize { size: u32 },
    /// An end of the link is a wall.
    #[error("the link ends in the wall at {cell}: open that cell first")]
    LinkIntoWall { cell: IVec2 },
    /// Both ends of the link are one cell.
    #[error("the link leads from {cell} to itself")]
    LinkToItself { cell: IVec2 },
    /// The link's cost is not a number from 0 to a million.
    #[error("{cost} is not a link cost: use 0 to {MAX_LINK_COST}")]
    BadLinkCost { cost: f32 },
}
