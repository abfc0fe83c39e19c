//! A plain look for grids of square cells of size 1.

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use super::palette;

/// The sprite of one cell.
#[derive(Component)]
pub struct Tile(pub IVec2);

/// Row by row from the top, like the pixels of an image.
pub fn cells_in(area: IRect) -> impl Iterator<Item = IVec2> {
    let rows = (area.min.y..=area.max.y).rev();
    rows.flat_map(move |y| (area.min.x..=area.max.x).map(move |x| ivec2(x, y)))
}

/// Spawns a [`Tile`] for each cell, behind whatever stands at z = 0.
pub fn spawn(mut commands: Commands, grid: Res<NavGrid>) {
    for cell in cells_in(grid.bounds()) {
        let colour = match grid.is_blocked(cell) {
            true => palette::WALL,
            false => palette::FLOOR,
        };
        commands.spawn((
            Tile(cell),
            Sprite::from_color(colour, Vec2::splat(0.95)),
            Transform::from_translation(grid.cell_to_world(cell) - Vec3::Z),
        ));
    }
}

/// A dark letter, as the child of a piece.
pub fn letter(letter: &str) -> impl Bundle + use<> {
    const FONT_SIZE: f32 = 40.0;
    (
        Text2d::new(letter),
        TextFont::from_font_size(FONT_SIZE),
        TextColor(palette::BACKGROUND),
        Transform::from_xyz(0.0, 0.0, 0.1).with_scale(Vec3::splat(0.55 / FONT_SIZE)),
    )
}
