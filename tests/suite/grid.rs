//! Making and editing a grid.

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use crate::support::*;

#[test]
fn a_matrix_reads_as_it_was_typed() {
    let grid = NavGrid::from_matrix(&[[0, 1, 0], [0, 0, 7]]).unwrap();
    let walls: Vec<_> = cells(grid.bounds())
        .filter(|&cell| !grid.is_walkable(cell))
        .collect();
    assert_eq!(
        (grid.size(), walls),
        (uvec2(3, 2), vec![ivec2(2, 0), ivec2(1, 1)])
    );
    let ragged = NavGrid::from_matrix(&[vec![0, 0], vec![0]]).unwrap_err();
    assert_eq!(
        ragged,
        GridError::RaggedRow {
            row: 2,
            found: 1,
            expected: 2
        }
    );
}

#[test]
fn sizes_beyond_the_limits_are_refused() {
    for size in [uvec2(0, 5), uvec2(5, 0)] {
        assert_eq!(
            NavGrid::try_new(size.x, size.y).unwrap_err(),
            GridError::Empty { size }
        );
    }
    for size in [uvec2(16_385, 1), uvec2(8193, 8192), UVec2::MAX] {
        assert_eq!(
            NavGrid::try_new(size.x, size.y).unwrap_err(),
            GridError::TooLarge { size }
        );
    }
}

#[test]
#[should_panic(expected = "a grid of 16385 x 1 is too large")]
fn new_panics_with_the_message_of_the_error() {
    NavGrid::new(16_385, 1);
}

#[test]
fn a_wall_keeps_its_cost_to_two_decimals() {
    let mut grid = open(4, 4);
    let area = IRect::new(1, 1, 2, 3);
    grid.set_cost_rect(area, 2.456).unwrap();
    for blocked in [true, false] {
        grid.set_blocked_rect(area, blocked).unwrap();
        for cell in cells(grid.bounds()) {
            let inside = area.contains(cell);
            assert_eq!(grid.cost(cell), Some(if inside { 2.46 } else { 1.0 }));
            assert_eq!(grid.is_blocked(cell), inside && blocked);
            assert_eq!(grid.is_walkable(cell), !grid.is_blocked(cell));
        }
    }
    assert_eq!(
        (grid.cost(IVec2::MAX), grid.is_walkable(IVec2::MIN)),
        (None, false)
    );
}

#[test]
fn a_refused_edit_is_named_and_changes_nothing() {
    use GridError::*;
    let (mut grid, start, goal) = drawn("S#G", FOUR_WAY);
    let (version, wall, outside) = (grid.version(), ivec2(1, 0), ivec2(3, 0));
    macro_rules! refused {
        ($edit:expr, $error:pat) => {
            assert!(matches!($edit, Err($error)))
        };
    }
    for bad in [0.0, -1.0, 0.004, 250.1, f32::NAN, f32::INFINITY] {
        refused!(grid.set_cost(start, bad), BadCost { .. });
        refused!(grid.add_terrain("mud", Ground::Cost(bad)), BadCost { .. });
        refused!(
            NavGrid::from_fn(1, 1, |_| Ground::Cost(bad)),
            BadCost { .. }
        );
        refused!(grid.set_diagonal_cost(bad), BadDiagonalCost { .. });
    }
    for bad in [-1.0, f32::NAN, f32::INFINITY] {
        refused!(
            grid.add_link(Link::one_way(start, goal, bad)),
            BadLinkCost { .. }
        );
    }
    for bad in [0.0, f32::NAN, f32::INFINITY] {
        refused!(grid.set_layout(GridLayout::xy(Vec2::splat(bad))), BadLayout);
    }
    refused!(
        grid.set_layout(GridLayout::from_axes(Vec3::X, Vec3::NEG_X)),
        BadLayout
    );
    refused!(
        grid.set_layout(GridLayout::default().with_origin(Vec3::NAN)),
        BadLayout
    );
    refused!(
        grid.set_blocked_rect(IRect::from_corners(start, outside), true),
        OutOfBounds { .. }
    );
    refused!(grid.set_terrain(start, "mud"), UnknownTerrain { .. });
    refused!(
        grid.add_walker("pig", Walker::default().on("mud", Ground::OPEN)),
        UnknownTerrain { .. }
    );
    refused!(
        grid.add_walker("dot", Walker::default().with_size(0)),
        BadBodySize { .. }
    );
    refused!(
        grid.add_link(Link::one_way(start, wall, 1.0)),
        LinkIntoWall { .. }
    );
    refused!(
        grid.add_link(Link::one_way(start, start, 1.0)),
        LinkToItself { .. }
    );
    refused!(
        grid.add_link(Link::one_way(start, outside, 1.0)),
        OutOfBounds { .. }
    );
    refused!(grid.set_first_cell(IVec2::MAX), TooFarOut { .. });
    refused!(
        grid.grow(IRect::from_corners(IVec2::MIN, IVec2::MAX)),
        TooLarge { .. }
    );
    assert_eq!(grid.version(), version);
    assert!(grid.is_walkable(start) && grid.links().is_empty());
}

#[test]
fn the_version_changes_only_with_the_grid() {
    let (mut grid, start, _) = drawn("S#G", FOUR_WAY);
    let version = grid.version();
    grid.set_blocked(ivec2(1, 0), true).unwrap();
    grid.set_cost_rect(grid.bounds(), 1.0).unwrap();
    grid.set_terrain(start, DEFAULT_TERRAIN).unwrap();
    grid.set_movement(FOUR_WAY);
    grid.grow(grid.bounds()).unwrap();
    grid.prepare();
    assert_eq!(grid.version(), version);
    grid.set_cost(start, 2.0).unwrap();
    assert!(grid.version() != version && grid.version().is_same_grid(version));
    assert!(!grid.clone().version().is_same_grid(version));
}

#[test]
fn growing_keeps_cells_links_and_places() {
    for_seeds(40, |random| {
        let before = random.rich_grid(1..=20);
        let mut grid = before.clone();
        let area = random.rect(before.bounds().inflate(12), IVec2::splat(30));
        grid.grow(area).unwrap();
        assert_eq!(grid.bounds(), before.bounds().union(area));
        assert_eq!(grid.links(), before.links());
        for cell in cells(grid.bounds()) {
            assert_eq!(grid.cell_to_world(cell), before.cell_to_world(cell));
            assert_eq!(grid.is_blocked(cell), before.is_blocked(cell));
            assert_eq!(grid.cost(cell), before.cost(cell).or(Some(1.0)));
            assert_eq!(
                grid.terrain(cell),
                before.terrain(cell).or(Some(DEFAULT_TERRAIN))
            );
        }
        Asker::random(random, &grid).assert_cheapest_paths(random, &grid);
    });
}

#[test]
fn redefining_a_terrain_or_a_walker_takes_effect() {
    let (mut grid, start, goal) = drawn("S.G", FOUR_WAY);
    let guard = plain().with_walker("guard");
    let costs = |grid: &NavGrid| {
        [&plain(), &guard]
            .map(|options| Some(grid.find_path_with(start, goal, options).ok()?.cost()))
    };
    grid.add_terrain("door", Ground::Closed).unwrap();
    grid.set_terrain(ivec2(1, 0), "door").unwrap();
    grid.add_walker("guard", Walker::default().on("door", Ground::Cost(2.0)))
        .unwrap();
    assert_eq!(costs(&grid), [None, Some(3.0)]);
    grid.add_terrain("door", Ground::Cost(5.0)).unwrap();
    assert_eq!(costs(&grid), [Some(6.0), Some(3.0)]);
    grid.add_walker("guard", Walker::default().on("door", Ground::Closed))
        .unwrap();
    assert_eq!(costs(&grid), [Some(6.0), None]);
}

#[test]
fn each_layout_puts_cells_where_its_docs_say() {
    let size = vec2(4.0, 2.0);
    for (layout, expected) in [
        (GridLayout::xy(size), vec3(8.0, 2.0, 0.0)),
        (GridLayout::xz(size), vec3(8.0, 0.0, -2.0)),
        (GridLayout::isometric(size), vec3(6.0, -1.0, 0.0)),
    ] {
        let centred = NavGrid::new(5, 3).with_layout(layout);
        assert_eq!(centred.cell_to_world(ivec2(2, 1)), Vec3::ZERO);
        let placed = centred.with_origin(Vec3::ONE);
        assert_eq!(placed.cell_to_world(ivec2(2, 1)), expected + 1.0);
    }
    let grid = NavGrid::new(2, 2).with_cell_size(32.0);
    assert_eq!(grid.cell_to_world(IVec2::ZERO), vec3(-16.0, -16.0, 0.0));
    for outside in [Vec3::X * 33.0, Vec3::NAN, Vec3::INFINITY, Vec3::MAX] {
        assert_eq!(grid.world_to_cell(outside), None);
    }
}
