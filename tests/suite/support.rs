//! What the tests share: a plain reference, random grids and a headless game.

pub mod asker;
mod floors;
mod footing;
mod game;
mod geometry;
mod goals;
pub mod model;
pub mod random;
#[cfg(feature = "serde")]
mod scene;
mod sides;
mod worlds;

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

pub use self::{
    asker::{Asker, for_askers},
    floors::Floors,
    footing::Footing,
    game::{Game, Heard, StuckAgents, warnings},
    geometry::cell_under,
    model::Model,
    random::{Random, for_seeds, for_worlds},
    sides::sides,
    worlds::WorldKind,
};

pub const FOUR_WAY: GridMovement = GridMovement::FourWay;
pub const NEVER: GridMovement = GridMovement::EightWay(CornerCutting::Never);
pub const PAST_ONE_WALL: GridMovement = GridMovement::EightWay(CornerCutting::PastOneWall);
pub const ALWAYS: GridMovement = GridMovement::EightWay(CornerCutting::Always);
pub const HEX: GridMovement = GridMovement::Hex;
/// Those of square cells.
pub const MOVEMENTS: [GridMovement; 4] = [FOUR_WAY, NEVER, PAST_ONE_WALL, ALWAYS];

/// Reads rows that `/` separates, top row first: `#` is a wall and `~` costs 10. Gives the grid
/// with the cells of `S` and `G`, or else its corners. World positions equal cells.
pub fn drawn(rows: &str, movement: GridMovement) -> (NavGrid, IVec2, IVec2) {
    let rows: Vec<&[u8]> = rows.rsplit('/').map(str::as_bytes).collect();
    let symbol = |cell: IVec2| rows[cell.y as usize][cell.x as usize];
    let grid = NavGrid::from_fn(
        rows[0].len() as u32,
        rows.len() as u32,
        |cell| match symbol(cell) {
            b'#' => Ground::Closed,
            b'~' => Ground::Cost(10.0),
            _ => Ground::OPEN,
        },
    );
    let grid = grid.unwrap().with_movement(movement);
    let bounds = grid.bounds();
    let find = |marker| cells(bounds).find(|&cell| symbol(cell) == marker);
    let ends = (find(b'S'), find(b'G'));
    let grid = grid.with_origin(Vec3::ZERO);
    (
        grid,
        ends.0.unwrap_or(bounds.min),
        ends.1.unwrap_or(bounds.max),
    )
}

/// An open grid on which world positions equal cells.
pub fn open(width: u32, height: u32) -> NavGrid {
    NavGrid::new(width, height).with_origin(Vec3::ZERO)
}

/// One corridor that winds from (0, 0) through every other row.
pub fn winding(width: u32, height: u32, cost: f32) -> NavGrid {
    let grid = NavGrid::from_fn(width, height, |cell| match cell.y % 4 {
        1 if cell.x != width as i32 - 1 => Ground::Closed,
        3 if cell.x != 0 => Ground::Closed,
        _ => Ground::Cost(cost),
    });
    grid.unwrap().with_origin(Vec3::ZERO)
}

/// Every cell of a rectangle, both corners included.
pub fn cells(area: IRect) -> impl Iterator<Item = IVec2> + Clone {
    let row = move |y| (area.min.x..=area.max.x).map(move |x| ivec2(x, y));
    (area.min.y..=area.max.y).flat_map(row)
}

/// The columns and rows between two rectangles.
pub fn gap(a: IRect, b: IRect) -> IVec2 {
    (a.min - b.max).max(b.min - a.max).max(IVec2::ZERO)
}

/// The cell under a point of cell space.
pub fn cell_at(point: Vec2) -> IVec2 {
    (point + 0.5).floor().as_ivec2()
}

pub fn single(cell: IVec2) -> IRect {
    IRect::from_corners(cell, cell)
}

pub fn plain() -> SearchOptions {
    SearchOptions::default()
}

/// Within the relative error that the crate promises for costs.
#[track_caller]
pub fn assert_close(found: impl Into<f64>, expected: impl Into<f64>) {
    let (found, expected) = (found.into(), expected.into());
    let close = (found - expected).abs() <= 1e-5 * expected.abs().max(0.01);
    assert!(close, "{found} is not {expected}");
}

/// The memory that the process holds, on Linux.
pub fn resident_kib() -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let mut words = status
        .split_whitespace()
        .skip_while(|&word| word != "VmRSS:");
    words.nth(1).unwrap().parse().unwrap()
}
