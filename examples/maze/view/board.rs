//! Floor, mud and walls, painted once a level into one image.

use bevy::{
    image::{ImageFilterMode, ImageSampler},
    platform::collections::HashMap,
    prelude::*,
};
use bevy_gridpath::prelude::*;

use super::{Layer, art};
use crate::{
    common::{camera::centre_of, palette},
    game::{
        Piece,
        campaign::SetUp,
        level::{Level, MAX_SIDE},
    },
};

const MOST_PIXELS_PER_CELL: u32 = 48;
/// With fewer pixels to a cell than this, cells are plain squares.
const LEAST_FOR_DETAIL: u32 = 8;
const CORNER_RADIUS: f32 = 0.42;
/// Walls and mud stop this far short of the edges of their cells.
const INSET: f32 = 0.1;
const RIM: f32 = 0.08;

pub fn plugin(app: &mut App) {
    app.add_observer(spawn);
}

fn spawn(
    _: On<SetUp>,
    level: Res<Level>,
    mut images: ResMut<Assets<Image>>,
    mut commands: Commands,
) {
    let sprite = Sprite {
        image: images.add(paint(&level.grid)),
        custom_size: Some(level.grid.size().as_vec2()),
        ..default()
    };
    let place = centre_of(&level.grid).with_z(Layer::Board.z());
    commands.spawn((Piece, sprite, Transform::from_translation(place)));
}

fn paint(grid: &NavGrid) -> Image {
    let size = grid.size();
    let side = (MAX_SIDE / size.max_element()).min(MOST_PIXELS_PER_CELL);
    // A map has few kinds of tile, so each is painted once and then copied.
    let mut tiles = HashMap::new();
    let mut rgba = Vec::new();
    let row_bytes = side as usize * 4;
    for y in (0..size.y as i32).rev() {
        let row: Vec<_> = (0..size.x as i32)
            .map(|x| Tile::at(grid, ivec2(x, y)))
            .collect();
        for line in 0..side as usize {
            for &tile in &row {
                let pixels = tiles.entry(tile).or_insert_with(|| tile.paint(side));
                rgba.extend_from_slice(&pixels[line * row_bytes..][..row_bytes]);
            }
        }
    }
    let mut image = art::image(size * side, rgba);
    if side < LEAST_FOR_DETAIL {
        // Squares keep their edges when the player zooms in.
        image.sampler = ImageSampler::linear();
        image.sampler.get_or_init_descriptor().mag_filter = ImageFilterMode::Nearest;
    }
    image
}

/// All that decides how a cell looks.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Tile {
    wall: Patch,
    mud: Patch,
    /// Whether the floor goes on, or the map ends.
    map: Patch,
}

impl Tile {
    fn at(grid: &NavGrid, cell: IVec2) -> Self {
        let is_mud = |c| grid.is_walkable(c) && grid.cost(c) > Some(1.0);
        Self {
            wall: Patch::around(cell, |c| grid.is_blocked(c) && grid.bounds().contains(c)),
            mud: Patch::around(cell, is_mud),
            map: Patch::around(cell, |c| grid.bounds().contains(c)),
        }
    }

    fn paint(self, side: u32) -> Vec<u8> {
        let [background, floor, mud, rim] = [
            palette::BACKGROUND,
            palette::FLOOR,
            palette::MUD,
            palette::WALL,
        ]
        .map(Srgba::from);
        if side < LEAST_FOR_DETAIL {
            let stuffs = [(self.wall, rim), (self.mud, mud)];
            let stuff = stuffs.iter().find(|stuff| stuff.0.has(IVec2::ZERO));
            let colour = stuff.map_or(floor, |stuff| stuff.1);
            return colour.to_u8_array().repeat((side * side) as usize);
        }
        let stone = floor.mix(&rim, 0.3);
        let pixel = |p: Vec2| {
            let to_mud = self.mud.distance(p) + INSET / 2.0;
            let to_wall = self.wall.distance(p) + INSET;
            let layers = [
                (floor, self.map.distance(p) + INSET),
                (palette::BUTTON.into(), p.length() - 0.05),
                (mud, to_mud),
                (mud.mix(&floor, 0.5), to_mud.max(art::ripples(p))),
                (rim, to_wall),
                (stone, to_wall + RIM),
            ];
            let coat = |under: Srgba, (colour, distance): (Srgba, f32)| {
                under.mix(&colour, art::coverage(distance, side))
            };
            layers.into_iter().fold(background, coat).to_u8_array()
        };
        art::pixel_centres(side).flat_map(pixel).collect()
    }
}

/// Which of a cell and its eight neighbours are of one stuff.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Patch([[bool; 3]; 3]);

impl Patch {
    fn around(cell: IVec2, is_in: impl Fn(IVec2) -> bool) -> Self {
        match is_in(cell) {
            true => Self([-1, 0, 1].map(|y| [-1, 0, 1].map(|x| is_in(cell + ivec2(x, y))))),
            false => Self(default()),
        }
    }

    fn has(self, offset: IVec2) -> bool {
        self.0[(offset.y + 1) as usize][(offset.x + 1) as usize]
    }

    /// From a point of the middle cell to the rounded outline of the stuff: negative inside.
    fn distance(self, p: Vec2) -> f32 {
        let has = |offset| self.has(offset);
        if !has(IVec2::ZERO) {
            return 1.0;
        }
        let corner = p.signum().as_ivec2();
        let to_edges = 0.5 - p.abs();
        match (has(corner.with_y(0)), has(corner.with_x(0))) {
            (false, false) => art::rounded_square(p, 0.5, CORNER_RADIUS),
            (false, true) => -to_edges.x,
            (true, false) => -to_edges.y,
            (true, true) if has(corner) => -1.0,
            (true, true) => -to_edges.length(),
        }
    }
}
