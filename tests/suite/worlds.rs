//! Edges, hexes, floors and growth, where random grids do not show enough.

use std::collections::HashMap;

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use crate::support::*;

#[test]
fn edges_stay_as_they_were_set_while_the_grid_grows() {
    for_seeds(20, |random| {
        let grid = NavGrid::new(4, 4).with_movement(random.pick(&[NEVER, HEX]));
        let (mut grid, mut set) = (grid.with_floors(random.u32(1..3), 1.0), HashMap::new());
        for _ in 0..30 {
            let [from, to] = random.side(&grid);
            let edges = [
                (Edge::Open, Edge::Open),
                (Edge::Wall, Edge::Wall),
                (Edge::OneWay, Edge::Wall),
            ];
            let (edge, back) = random.pick(&edges);
            if grid.set_edge(from, to, edge).is_ok() {
                set.extend([((from, to), edge), ((to, from), back)]);
            }
            grid.grow(single(random.cell(grid.bounds().inflate(3))))
                .unwrap();
        }
        let floors = Floors::from(&grid);
        for from in floors.cells() {
            for to in sides(grid.movement()).iter().map(|side| from + side) {
                let expected = set.get(&(from, to)).copied().unwrap_or_default();
                assert_eq!(grid.edge(from, to), floors.contains(to).then_some(expected));
            }
        }
    });
}

/// The pen is two cells a side, and has no room for all of its bodies.
#[test]
fn nobody_is_pushed_through_a_fence_or_off_a_ledge() {
    for_seeds(30, |random| {
        let mut grid =
            open(6, 6).with_movement(random.pick(&[FOUR_WAY, NEVER, PAST_ONE_WALL, ALWAYS, HEX]));
        let (pen, edge) = (
            IRect::new(2, 2, 3, 3),
            random.pick(&[Edge::Wall, Edge::OneWay]),
        );
        for cell in cells(pen) {
            let beside = sides(grid.movement()).iter().map(|side| cell + side);
            for outside in beside.filter(|&it| !pen.contains(it)) {
                grid.set_edge(cell, outside, edge).unwrap();
            }
        }
        let (mut game, holds_cells) = (Game::new(grid), random.one_in(3));
        let starts = cells(pen).cycle().take(if holds_cells { 3 } else { 9 });
        let bodies = Vec::from_iter(starts.map(|start| {
            let body = game.spawn_at(start, Agent::new(random.pick(&[2.0, 15.0])));
            match holds_cells {
                true => game.entity(body).insert(CellHolder).id(),
                false => game.entity(body).insert(SoftBody).id(),
            }
        }));
        for _ in 0..100 {
            let (body, goal) = (random.pick(&bodies), random.cell(pen));
            if random.one_in(4) {
                game.entity(body).insert(PathRequest::to(goal));
            }
            game.update();
            for &body in &bodies {
                let cell = game
                    .grid()
                    .world_to_cell(game.get::<Transform>(body).translation);
                assert!(
                    pen.contains(cell.unwrap()),
                    "{cell:?} over {edge:?} in {:?}, {holds_cells}",
                    game.grid()
                );
            }
        }
    });
}

#[test]
fn growing_keeps_paths_and_tables_and_needs_no_search() {
    for (side, step) in [(40, IVec2::X), (40, IVec2::NEG_Y), (150, IVec2::NEG_X)] {
        let mut grid = NavGrid::from_fn(side, side, |cell| {
            Ground::Cost(1.0 + (cell.element_sum() % 3) as f32)
        })
        .unwrap();
        grid.prepare();
        let mut game = Game::new(grid).with_budget(1_000_000);
        let agent = game.spawn_at(
            ivec2(15, 15),
            (Agent::new(0.1), PathRequest::to(ivec2(25, 22))),
        );
        game.settle();
        game.heard(agent);
        let cells = |game: &Game| Vec::from_iter(game.get::<Path>(agent).cells());
        let (before, searches) = (cells(&game), game.stats().searches);
        for _ in 0..60 {
            let IRect { min, max } = game.grid().bounds();
            game.grid_mut()
                .grow(IRect::from_corners(min + step, max + step))
                .unwrap();
            game.update();
            assert!(game.grid().table_bytes() > 0, "at {}", game.grid().size());
        }
        assert_eq!((cells(&game), game.heard(agent)), (before, vec![]));
        assert_eq!(game.stats().searches, searches);
    }
}

#[test]
fn a_link_that_is_out_of_the_way_costs_a_search_nothing() {
    let mut grid = open(300, 300);
    let fewest_steps = |grid: &NavGrid| {
        let ask = |steps| {
            grid.find_path_with(ivec2(10, 10), ivec2(90, 40), &plain().with_max_steps(steps))
        };
        (0..1000).find(|&steps| ask(steps).is_ok()).unwrap()
    };
    let before = fewest_steps(&grid);
    grid.add_link(Link::two_way(ivec2(250, 250), ivec2(290, 200), 1.0))
        .unwrap();
    assert_eq!(fewest_steps(&grid), before);
}

#[test]
fn each_refusal_has_its_name_and_changes_nothing() {
    use GridError::*;
    let mut grid = open(4, 4).with_floors(2, 1.0);
    let (version, from) = (grid.version(), IVec2::ZERO);
    for to in [from, IVec2::ONE, ivec2(1, 0) * 2, grid.on_floor(1, from)] {
        assert_eq!(
            grid.set_edge(from, to, Edge::Wall),
            Err(NotNeighbours { from, to })
        );
        assert_eq!(grid.edge(from, to), None);
    }
    for far in [IVec2::NEG_X, ivec2(0, 500), IVec2::MAX, IVec2::MIN] {
        assert!(matches!(
            grid.set_edge(from, far, Edge::Wall),
            Err(OutOfBounds { .. })
        ));
        assert_eq!((grid.edge(far, from), grid.floor_of(far)), (None, None));
        assert_eq!(grid.floor_of(grid.on_floor(1, far)), None);
    }
    assert_eq!(grid.floor_of(grid.on_floor(2, from)), None);
    let both_floors = IRect::from_corners(from, grid.on_floor(1, from));
    assert!(matches!(
        grid.set_blocked_rect(both_floors, true),
        Err(OutOfBounds { .. })
    ));
    assert_eq!(grid.set_floors(3, 1.0), Err(HasFloors { count: 2 }));
    for height in [0.0, -1.0, f32::NAN, f32::INFINITY] {
        assert!(matches!(
            grid.set_floors(2, height),
            Err(BadFloorHeight { .. })
        ));
    }
    for count in [0, 20_000, u32::MAX] {
        let refusal = open(4, 4).set_floors(count, 1.0);
        assert!(matches!(
            refusal,
            Err(BadFloorCount { .. } | FloorsTooLong { .. })
        ));
    }
    assert!(matches!(
        grid.grow(IRect::new(0, 0, 0, 2000)),
        Err(FloorsTooLong { .. })
    ));
    for area in [
        single(IVec2::MAX),
        single(IVec2::MIN),
        IRect::from_corners(IVec2::MIN, IVec2::MAX),
    ] {
        assert!(matches!(grid.grow(area), Err(TooLarge { .. })));
    }
    assert!(matches!(
        grid.grow_with(single(IVec2::splat(9)), Ground::Cost(0.0)),
        Err(BadCost { .. })
    ));
    assert_eq!((grid.version(), grid.size()), (version, UVec2::splat(4)));
    let hexes = |width| NavGrid::from_hexes(HexOffset::RowOdd, width, 4, |_| Ground::OPEN);
    assert!(matches!(hexes(0), Err(Empty { .. })));
    assert!(matches!(hexes(u32::MAX), Err(TooLarge { .. })));
}

#[test]
fn far_cells_overflow_nothing_in_any_world() {
    for_worlds(6, |random| {
        let grid = random.rich_grid(3..=8);
        let start = random.open_cell(&Model::of(&grid));
        for far in [
            IVec2::MAX,
            IVec2::MIN,
            ivec2(i32::MIN, i32::MAX),
            ivec2(i32::MAX, i32::MIN),
            ivec2(0, i32::MIN),
        ] {
            assert_ne!(grid.line_of_sight(start, far), Sight::Clear);
            assert_ne!(grid.line_of_sight(far, !far), Sight::Clear);
            assert!(
                grid.nearest_walkable(far)
                    .is_none_or(|it| grid.is_walkable(it))
            );
            for goal in [
                Goal::Cell(far),
                Goal::NextTo(single(far)),
                Goal::NextTo(IRect::from_corners(far, !far)),
            ] {
                let path = grid.find_path_with(start, goal, &plain().or_nearest());
                assert!(path.is_ok() || !grid.is_walkable(start), "{path:?}");
            }
        }
    });
}

#[test]
fn a_rectangular_map_of_hexes_has_its_tiles_in_shifted_rows_or_columns() {
    use HexOffset::*;
    for (offset, shift) in [
        (RowOdd, 0.5),
        (RowEven, -0.5),
        (ColumnOdd, 0.5),
        (ColumnEven, -0.5),
    ] {
        let (size, is_pointy) = (
            vec2(28.0, 32.0),
            offset.orientation() == HexOrientation::Pointy,
        );
        let grid = NavGrid::from_hexes(offset, 5, 4, |_| Ground::OPEN).unwrap();
        let grid = grid
            .with_layout(GridLayout::hex(offset.orientation(), size))
            .with_origin(Vec3::ZERO);
        assert_eq!(Model::of(&grid).open_cells().count(), 20);
        for tile in cells(IRect::new(0, 0, 4, 3)) {
            let (cell, at, odd) = (
                offset.cell(tile),
                tile.as_vec2(),
                (tile % 2).as_vec2() * shift,
            );
            let expected = size
                * if is_pointy {
                    vec2(at.x + odd.y, at.y * 0.75)
                } else {
                    vec2(at.x * 0.75, at.y + odd.x)
                };
            assert!(grid.is_walkable(cell) && offset.tile(cell) == tile);
            assert!(grid.cell_to_world(cell).distance(expected.extend(0.0)) < 1e-3);
            for corner in [vec2(0.0, 0.49), vec2(0.49, 0.24), vec2(0.49, -0.24)]
                .into_iter()
                .flat_map(|it| [it, -it])
            {
                let point = expected + size * if is_pointy { corner } else { corner.yx() };
                assert_eq!(grid.world_to_cell(point.extend(0.0)), Some(cell));
            }
        }
    }
}
