//! Grids for the hex maps of `bevy_ecs_tilemap`, and so for Tiled's.

use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::*;
use bevy_gridpath::prelude::*;

/// `None` where tiles are numbered as cells are: for squares, diamonds and axial hexes.
pub fn offset_of(kind: &TilemapType) -> Option<HexOffset> {
    match kind {
        TilemapType::Hexagon(HexCoordSystem::RowOdd) => Some(HexOffset::RowOdd),
        TilemapType::Hexagon(HexCoordSystem::RowEven) => Some(HexOffset::RowEven),
        TilemapType::Hexagon(HexCoordSystem::ColumnOdd) => Some(HexOffset::ColumnOdd),
        TilemapType::Hexagon(HexCoordSystem::ColumnEven) => Some(HexOffset::ColumnEven),
        _ => None,
    }
}

pub fn cell_of(kind: &TilemapType, tile: TilePos) -> IVec2 {
    let tile = UVec2::from(tile).as_ivec2();
    offset_of(kind).map_or(tile, |offset| offset.cell(tile))
}

/// The tile of the cell (x, y), for the formula that `GridLayout::from_centres` takes.
pub fn tile_of(kind: &TilemapType, x: u32, y: u32) -> TilePos {
    let cell = uvec2(x, y).as_ivec2();
    offset_of(kind)
        .map_or(cell, |offset| offset.tile(cell))
        .as_uvec2()
        .into()
}

/// An open cell for each tile of a map of hexes or squares.
pub fn open_grid(kind: &TilemapType, size: TilemapSize) -> Result<NavGrid, GridError> {
    match (offset_of(kind), kind) {
        (Some(offset), _) => NavGrid::from_hexes(offset, size.x, size.y, |_| Ground::OPEN),
        (None, TilemapType::Hexagon(_)) => {
            Ok(NavGrid::try_new(size.x, size.y)?.with_movement(GridMovement::Hex))
        }
        (None, _) => NavGrid::try_new(size.x, size.y),
    }
}
