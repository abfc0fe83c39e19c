//! Grids from the layers of level editors. It takes plain data, so its tests need no renderer.

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

/// An IntGrid layer as LDtk stores it.
pub struct IntGrid<'a> {
    pub size: UVec2,
    /// Row by row from the top. Zero is open.
    pub values: &'a [i32],
    pub cell_size: f32,
    /// In pixels, with y down.
    pub offset: IVec2,
}

impl IntGrid<'_> {
    /// `level` is the place of the level, not of the layer, which also allows for its tileset.
    pub fn to_grid(&self, level: &GlobalTransform) -> Result<NavGrid, GridError> {
        let size = self.size.as_ivec2();
        let value = |cell: IVec2| {
            self.values
                .get(((size.y - 1 - cell.y) * size.x + cell.x) as usize)
        };
        let mut grid = NavGrid::from_fn(self.size.x, self.size.y, |cell| match value(cell) {
            Some(0) => Ground::OPEN,
            _ => Ground::Closed,
        })?;
        let centre = |x, y| (uvec2(x, y).as_vec2() + 0.5) * self.cell_size;
        grid.set_layout(layout(level, self.offset, centre))?;
        Ok(grid)
    }
}

/// Cells at the `centre`s within `parent`, moved by an editor's `offset` in pixels, with y down.
pub fn layout(
    parent: &GlobalTransform,
    offset: IVec2,
    centre: impl Fn(u32, u32) -> Vec2,
) -> GridLayout {
    let offset = offset.as_vec2() * vec2(1.0, -1.0);
    GridLayout::from_centres(|x, y| *parent * (centre(x, y) + offset).extend(0.0))
}
