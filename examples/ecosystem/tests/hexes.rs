//! Cells line up with the hexes of `bevy_ecs_tilemap` and of Tiled.
//!
//! Set `TILED_HEX_MAPS` to a folder of hexagonal `.tmx` files to check those too.

use std::{io, path::Path};

use bevy::{platform::collections::HashSet, prelude::*};
use bevy_ecs_tiled::prelude::{grid_size_from_map, tiled, tilemap_type_from_map};
use bevy_ecs_tilemap::{helpers::hex_grid::neighbors::HexNeighbors, prelude::*};
use bevy_gridpath::prelude::*;
use ecosystem::hexes;

const TOLERANCE: f32 = 0.01;

#[test]
fn cells_are_the_tiles_of_every_hex_tilemap() -> Result {
    use HexCoordSystem::*;
    for system in [Row, RowOdd, RowEven, Column, ColumnOdd, ColumnEven] {
        for size in [uvec2(6, 8), uvec2(7, 5)] {
            for anchor in [
                TilemapAnchor::None,
                TilemapAnchor::Center,
                TilemapAnchor::TopLeft,
            ] {
                check_tilemap(system, size.into(), vec2(30.0, 44.0), anchor)?;
            }
        }
    }
    Ok(())
}

#[test]
fn cells_are_the_tiles_of_every_stagger_of_tiled() -> Result {
    for (axis, index) in [("x", "odd"), ("x", "even"), ("y", "odd"), ("y", "even")] {
        for size in [uvec2(6, 8), uvec2(7, 5)] {
            let text = format!(
                r#"<map version="1.10" orientation="hexagonal" width="{}" height="{}" tilewidth="32"
                    tileheight="32" hexsidelength="16" staggeraxis="{axis}" staggerindex="{index}"></map>"#,
                size.x, size.y
            );
            let read = move |_: &Path| io::Result::Ok(io::Cursor::new(text.clone()));
            check_tiled(&tiled::Loader::with_reader(read).load_tmx_map("hexes.tmx")?)?;
        }
    }
    if let Some(folder) = std::env::var_os("TILED_HEX_MAPS") {
        for file in std::fs::read_dir(folder)? {
            let path = file?.path();
            if path.extension().is_some_and(|it| it == "tmx") {
                println!("{}", path.display());
                check_tiled(&tiled::Loader::new().load_tmx_map(path)?)?;
            }
        }
    }
    Ok(())
}

fn check_tilemap(
    system: HexCoordSystem,
    size: TilemapSize,
    tile_size: Vec2,
    anchor: TilemapAnchor,
) -> Result {
    let (kind, grid_size, drawn_size) = (
        TilemapType::Hexagon(system),
        tile_size.into(),
        tile_size.into(),
    );
    let centre = |tile: TilePos| {
        tile.center_in_world(&size, &grid_size, &drawn_size, &kind, &anchor)
            .extend(0.0)
    };
    let orientation = match system {
        HexCoordSystem::Row | HexCoordSystem::RowOdd | HexCoordSystem::RowEven => {
            HexOrientation::Pointy
        }
        _ => HexOrientation::Flat,
    };
    for layout in [
        GridLayout::from_centres(|x, y| centre(hexes::tile_of(&kind, x, y))),
        GridLayout::hex(orientation, tile_size).with_origin(centre(TilePos::new(0, 0))),
    ] {
        let grid = hexes::open_grid(&kind, size)?.with_layout(layout);
        for tile in tiles(size.into()).map(TilePos::from) {
            let (cell, case) = (hexes::cell_of(&kind, tile), format!("{system:?}, {tile:?}"));
            assert!(
                grid.cell_to_world(cell)
                    .abs_diff_eq(centre(tile), TOLERANCE),
                "{case}"
            );

            let theirs = HexNeighbors::get_neighboring_positions(&tile, &size, &system);
            let theirs = theirs.iter().map(|&tile| hexes::cell_of(&kind, tile));
            assert_eq!(neighbours(&grid, cell), theirs.collect(), "{case}");

            // Points on both sides of the tile's rim.
            for step in 0..40_u8 {
                let reach = tile_size * (0.41 + 0.043 * f32::from(step % 5));
                let point = centre(tile).xy() + Vec2::from_angle(0.1 + f32::from(step)) * reach;
                let theirs =
                    TilePos::from_world_pos(&point, &size, &grid_size, &drawn_size, &kind, &anchor);
                let ours = grid
                    .world_to_cell(point.extend(0.0))
                    .filter(|&it| !grid.is_blocked(it));
                assert_eq!(
                    ours,
                    theirs.map(|tile| hexes::cell_of(&kind, tile)),
                    "{case}, {point}"
                );
            }
        }
    }
    Ok(())
}

/// Against the places at which the editor draws its tiles, and then as `bevy_ecs_tiled` loads them.
fn check_tiled(map: &tiled::Map) -> Result {
    let (size, tile_size) = (
        uvec2(map.width, map.height),
        Vec2::from(grid_size_from_map(map)),
    );
    let is_odd = map.stagger_index == tiled::StaggerIndex::Odd;
    // Tiled counts rows from the top, and shifts columns down.
    let offset = match map.stagger_axis {
        tiled::StaggerAxis::X if is_odd => HexOffset::ColumnEven,
        tiled::StaggerAxis::X => HexOffset::ColumnOdd,
        tiled::StaggerAxis::Y if is_odd == (size.y % 2 == 1) => HexOffset::RowOdd,
        tiled::StaggerAxis::Y => HexOffset::RowEven,
    };
    let drawn_at = |tile: UVec2| {
        let shift = |index: u32| if (index % 2 == 1) == is_odd { 0.5 } else { 0.0 };
        let (column, row) = (tile.x as f32, tile.y as f32);
        let place = match map.stagger_axis {
            tiled::StaggerAxis::X => vec2(column * 0.75, -row - shift(tile.x)),
            tiled::StaggerAxis::Y => vec2(column + shift(tile.y), -row * 0.75),
        };
        (place * tile_size).extend(0.0)
    };
    let layout = GridLayout::hex(offset.orientation(), tile_size)
        .with_origin(drawn_at(uvec2(0, size.y - 1)));
    let grid = NavGrid::from_hexes(offset, size.x, size.y, |_| Ground::OPEN)?.with_layout(layout);
    let cell_of = |tile: UVec2| offset.cell(tile.with_y(size.y - 1 - tile.y).as_ivec2());
    for tile in tiles(size) {
        assert!(
            grid.cell_to_world(cell_of(tile))
                .abs_diff_eq(drawn_at(tile), TOLERANCE),
            "{offset:?}, {tile}"
        );
        let touches = |&other: &UVec2| {
            other != tile && ((drawn_at(other) - drawn_at(tile)).xy() / tile_size).length() < 1.1
        };
        assert_eq!(
            neighbours(&grid, cell_of(tile)),
            tiles(size).filter(touches).map(cell_of).collect()
        );
    }

    // `bevy_ecs_tiled` shifts the other rows of a pointy map whose height is odd.
    let kind = tilemap_type_from_map(map);
    let is_mirrored = map.stagger_axis == tiled::StaggerAxis::Y && size.y % 2 == 1;
    assert_eq!(hexes::offset_of(&kind) != Some(offset), is_mirrored);
    Ok(())
}

fn tiles(size: UVec2) -> impl Iterator<Item = UVec2> {
    (0..size.y).flat_map(move |y| (0..size.x).map(move |x| uvec2(x, y)))
}

/// The cells that the search reaches in one step.
fn neighbours(grid: &NavGrid, cell: IVec2) -> HashSet<IVec2> {
    let near = tiles(uvec2(5, 5)).map(|step| cell + step.as_ivec2() - 2);
    near.filter(|&other| {
        grid.find_path(cell, other)
            .is_ok_and(|path| path.cost() == 1.0)
    })
    .collect()
}
