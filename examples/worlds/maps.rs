//! The four grids. Each lies on the XZ ground of its own entity.

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

/// The cells on either side of the house's door.
pub const DOOR: [IVec2; 2] = [ivec2(5, 3), ivec2(5, 4)];
pub const HEXES: HexOffset = HexOffset::RowOdd;

const TERRAINS: [(char, &str, Ground); 8] = [
    ('.', "grass", Ground::OPEN),
    ('=', "boards", Ground::OPEN),
    ('-', "deck", Ground::OPEN),
    (',', "stone", Ground::OPEN),
    ('f', "forest", Ground::Cost(3.0)),
    ('~', "water", Ground::Closed),
    ('^', "rock", Ground::Closed),
    ('c', "crate", Ground::Closed),
];

pub fn island() -> Result<NavGrid> {
    let rows = [
        "##....ff..###",
        "#..^^.fff..##",
        "#...^^.ff...#",
        "..f..^......#",
        ".fff.^..~~...",
        ".ff....~~~..#",
        "#....^..~..f#",
        "#...^^....f##",
        "###.......###",
    ];
    let mut grid = NavGrid::from_hexes(HEXES, 13, 9, |_| Ground::OPEN)?;
    grid.set_layout(grid.layout().in_xz())?;
    paint(&mut grid, &rows, |_, tile| HEXES.cell(tile))?;
    Ok(grid)
}

pub fn house() -> Result<NavGrid> {
    let mut grid = squares(13, 9);
    let (yard, house) = (IRect::new(1, 1, 11, 7), IRect::new(4, 4, 9, 6));
    paint(&mut grid, &["............."; 9], |_, cell| cell)?;
    grid.set_terrain_rect(house, "boards")?;
    for area in [yard, house, IRect::new(8, 4, 9, 6)] {
        enclose(&mut grid, area)?;
    }
    let (gate, doorway) = ([ivec2(2, 0), ivec2(2, 1)], [ivec2(7, 6), ivec2(8, 6)]);
    for [from, to] in [gate, doorway, DOOR] {
        grid.set_edge(from, to, Edge::Open)?;
    }
    // A ledge leads out of the yard, but not back in.
    for x in 9..=10 {
        grid.set_edge(ivec2(x, 1), ivec2(x, 0), Edge::OneWay)?;
    }
    Ok(grid)
}

pub fn ship() -> Result<NavGrid> {
    let mut grid = squares(7, 3);
    paint(&mut grid, &["---c--#", "-c-----", "----c-#"], |_, cell| {
        cell
    })?;
    Ok(grid)
}

pub fn tower() -> Result<NavGrid> {
    // The gap in the front row is the stairwell.
    let floors = [
        [",,,,,,,,,", ",,,,,,c,,", ",,,,,,,,,", ",#####,,,"],
        [",,c,,,,,,", ",,c,,,cc,", ",,,,,,,,,", ",#####,,,"],
        [",,,,,,,,,", ",,,cc,,,,", ",,,,,,,,,", "######,,,"],
    ];
    let mut grid = squares(9, 4).with_floors(3, 3.4);
    for (floor, rows) in (0..).zip(floors) {
        paint(&mut grid, &rows, |grid, cell| grid.on_floor(floor, cell))?;
    }
    for floor in 0..2 {
        let foot = grid.on_floor(floor, ivec2(0, 0));
        let head = grid.on_floor(floor + 1, ivec2(6, 0));
        grid.add_link(Link::two_way(foot, head, 7.0).walked())?;
    }
    Ok(grid)
}

fn squares(width: u32, height: u32) -> NavGrid {
    NavGrid::new(width, height).with_layout(GridLayout::xz(Vec2::ONE))
}

/// Gives each tile the terrain of its symbol. Any other symbol is a wall, which is left undrawn.
fn paint(grid: &mut NavGrid, rows: &[&str], cell_of: impl Fn(&NavGrid, IVec2) -> IVec2) -> Result {
    for (_, name, ground) in TERRAINS {
        grid.add_terrain(name, ground)?;
    }
    for (y, row) in (0..).zip(rows.iter().rev()) {
        for (x, symbol) in (0..).zip(row.chars()) {
            let cell = cell_of(grid, ivec2(x, y));
            match TERRAINS.iter().find(|terrain| terrain.0 == symbol) {
                Some((_, name, _)) => grid.set_terrain(cell, name)?,
                None => grid.set_blocked(cell, true)?,
            }
        }
    }
    Ok(())
}

/// Puts thin walls all round these cells.
fn enclose(grid: &mut NavGrid, area: IRect) -> Result {
    for cell in crate::common::tiles::cells_in(area) {
        for step in [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y] {
            if !area.contains(cell + step) {
                grid.set_edge(cell, cell + step, Edge::Wall)?;
            }
        }
    }
    Ok(())
}
