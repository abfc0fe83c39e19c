//! Rectangular maps of hexes, whose rows or columns are shifted in turn.

use bevy::prelude::*;

use super::nav_grid::NavGrid;
use crate::{
    map::{
        addresses::Addresses,
        cells::{Map, Tile},
        error::GridError,
        layout::{GridLayout, HexOrientation},
        terrain::Ground,
    },
    topology::{area, movement::GridMovement},
};

/// Which rows of a rectangular map lie half a hex further right, or which columns half a hex
/// further up. Rows count from the bottom. The names are those of `bevy_ecs_tilemap`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum HexOffset {
    /// Pointy hexes, with the odd rows further right.
    RowOdd,
    /// Pointy hexes, with the even rows further right.
    RowEven,
    /// Flat hexes, with the odd columns further up.
    ColumnOdd,
    /// Flat hexes, with the even columns further up.
    ColumnEven,
}

impl HexOffset {
    /// The cell of the tile in this column and row.
    pub fn cell(self, tile: IVec2) -> IVec2 {
        tile - self.shear(tile)
    }

    /// The column and row of a cell.
    pub fn tile(self, cell: IVec2) -> IVec2 {
        cell + self.shear(cell)
    }

    /// Which way up its hexes are.
    pub fn orientation(self) -> HexOrientation {
        match self {
            Self::RowOdd | Self::RowEven => HexOrientation::Pointy,
            Self::ColumnOdd | Self::ColumnEven => HexOrientation::Flat,
        }
    }

    fn shear(self, at: IVec2) -> IVec2 {
        match self {
            Self::RowOdd => ivec2(at.y >> 1, 0),
            Self::RowEven => ivec2(at.y - (at.y >> 1), 0),
            Self::ColumnOdd => ivec2(0, at.x >> 1),
            Self::ColumnEven => ivec2(0, at.x - (at.x >> 1)),
        }
    }
}

impl NavGrid {
    /// Makes a grid of hexes, whose centres are 1 apart, by asking `ground` about each column and row
    /// of a rectangular map. Its bounds are a parallelogram, so the cells beyond the map are walls.
    ///
    /// ```
    /// # use bevy::prelude::*;
    /// # use bevy_gridpath::prelude::*;
    /// let offset = HexOffset::RowOdd;
    /// let grid = NavGrid::from_hexes(offset, 8, 8, |_| Ground::OPEN)?
    ///     .with_layout(GridLayout::hex(offset.orientation(), vec2(28.0, 32.0)));
    /// let [start, goal] = [ivec2(0, 0), ivec2(3, 7)].map(|tile| offset.cell(tile));
    /// assert_eq!(grid.find_path(start, goal)?.cost(), 7.0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn from_hexes(
        offset: HexOffset,
        width: u32,
        height: u32,
        mut ground: impl FnMut(IVec2) -> Ground,
    ) -> Result<Self, GridError> {
        let tiles = Addresses::new(IVec2::ZERO, uvec2(width, height))?.bounds;
        let bounds = IRect {
            min: -offset.shear(tiles.max),
            max: tiles.max,
        };
        let mut map = Map::new(Addresses::new(bounds.min, area::size(bounds))?);
        map.movement = GridMovement::Hex;
        for cell in area::cells(bounds) {
            let tile = offset.tile(cell);
            *map.tile_mut(cell) = Tile::new(if tiles.contains(tile) {
                ground(tile)
            } else {
                Ground::Closed
            })?;
        }
        let regular = vec2(1.0, 2.0 / 3.0_f32.sqrt());
        let tile_size = match offset.orientation() {
            HexOrientation::Pointy => regular,
            HexOrientation::Flat => regular.yx(),
        };
        Ok(Self::from_map(map)?.with_layout(GridLayout::hex(offset.orientation(), tile_size)))
    }
}
