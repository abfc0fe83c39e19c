//! A grid written with `serde`, and read back.

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use crate::{mutation::mutated, support::*};

const VERSION_1: &str = include_str!("../fixtures/grid-v1.ron");
const VERSION_2: &str = include_str!("../fixtures/grid-v2.ron");

fn saved(grid: &NavGrid) -> String {
    ron::to_string(grid).unwrap()
}

#[test]
fn a_grid_of_version_1_loads() {
    let grid: NavGrid = ron::from_str(VERSION_1).unwrap();
    assert_eq!(grid.bounds(), IRect::new(-1, -2, 2, -1));
    assert_eq!(grid.to_string(), ".#..\n.#..\n");
    assert_eq!(grid.cost(ivec2(0, -2)), Some(7.0));
    assert_eq!(grid.terrain(ivec2(0, -1)), Some("water"));
    assert_eq!(grid.cell_to_world(ivec2(1, -1)), vec3(7.0, 1.0, 3.0));

    let (start, goal) = (ivec2(-1, -2), ivec2(1, -2));
    let by_link = grid.find_path(start, goal).unwrap();
    assert_eq!(by_link.cost(), 9.0 + 1.5 * 0.25);
    let boat = SearchOptions::default().with_walker("boat");
    let by_water = grid.find_path_with(start, goal, &boat).unwrap();
    assert_eq!(by_water.cost(), 1.5 * 2.0 + 1.5 * 0.25);
}

#[test]
fn a_grid_of_version_2_loads() {
    let grid: NavGrid = ron::from_str(VERSION_2).unwrap();
    let (start, top) = (ivec2(-1, -2), grid.on_floor(1, ivec2(1, -1)));
    assert_eq!((grid.movement(), grid.floors()), (HEX, 2));
    assert_eq!(
        grid.links(),
        [Link::two_way(ivec2(1, -2), top, 9.0).walked()]
    );
    assert_eq!(grid.cell_to_world(top), vec3(6.0, 4.0, 1.5));
    assert!(grid.is_blocked(grid.on_floor(1, start)));
    assert_eq!(grid.edge(top - ivec2(2, 0), top - 1), Some(Edge::OneWay));
    assert_eq!(
        grid.find_path(start, top - IVec2::X).unwrap().cost(),
        3.0 + 9.0 + 2.0
    );
}

/// Binary formats give the fields as a sequence without names, as a JSON array does.
#[test]
fn each_version_loads_from_a_sequence() {
    let names = "version first_cell size movement diagonal_cost layout table_memory terrains walkers links cells structure";
    for (version, text, count) in [(1, VERSION_1, 11), (2, VERSION_2, 12)] {
        let grid: NavGrid = ron::from_str(text).unwrap();
        let mut named = serde_json::to_value(&grid).unwrap();
        named["version"] = version.into();
        let load = |count| {
            let fields = names.split(' ').take(count).map(|name| named[name].clone());
            serde_json::from_value::<NavGrid>(fields.collect())
        };
        assert_eq!(saved(&load(count).unwrap()), saved(&grid));
        assert!(
            load(count - 1)
                .unwrap_err()
                .to_string()
                .contains("ends early")
        );
    }
}

#[test]
fn every_kind_of_world_comes_back() {
    for_worlds(20, |random| {
        let mut grid = random.rich_grid(2..=12);
        (0..8).for_each(|_| random.rich_edit(&mut grid));
        let loaded: NavGrid = ron::from_str(&saved(&grid)).unwrap();
        assert_eq!(loaded.links(), grid.links());
        for cell in Floors::from(&grid).cells() {
            let facts = |grid: &NavGrid| {
                let edges = Vec::from_iter(
                    sides(grid.movement())
                        .iter()
                        .map(|side| grid.edge(cell, cell + side)),
                );
                (
                    edges,
                    grid.is_walkable(cell),
                    grid.cost(cell),
                    grid.cell_to_world(cell),
                )
            };
            assert_eq!(facts(&loaded), facts(&grid));
        }
        Asker::random(random, &grid).assert_cheapest_paths(random, &loaded);
    });
}

#[test]
fn every_cell_and_setting_comes_back() {
    let mut rng = fastrand::Rng::with_seed(3);
    let mut grid = NavGrid::new(23, 17)
        .with_first_cell(ivec2(-9, -4))
        .with_movement(GridMovement::FourWay)
        .with_layout(GridLayout::isometric(vec2(64.0, 32.0)));
    let cells = || (-4..13).flat_map(|y| (-9..14).map(move |x| ivec2(x, y)));
    grid.add_terrain("mud", Ground::Cost(3.0)).unwrap();
    grid.add_walker("cart", Walker::default().with_size(2))
        .unwrap();
    // One end of the link is walled up afterwards.
    grid.add_link(Link::two_way(ivec2(0, 0), ivec2(9, 9), 0.5))
        .unwrap();
    for cell in cells() {
        grid.set_blocked(cell, cell == IVec2::ZERO || rng.u8(..5) == 0)
            .unwrap();
        grid.set_cost(cell, f32::from(rng.u16(1..=25_000)) / 100.0)
            .unwrap();
        grid.set_terrain(cell, rng.choice(["mud", DEFAULT_TERRAIN]).unwrap())
            .unwrap();
    }

    let loaded: NavGrid = ron::from_str(&saved(&grid)).unwrap();
    assert_eq!(
        (loaded.links(), loaded.layout()),
        (grid.links(), grid.layout())
    );
    let cart = SearchOptions::default().with_walker("cart");
    for cell in cells() {
        let facts = |grid: &NavGrid| {
            let walk = grid.find_path(ivec2(9, 9), cell);
            let drive = grid.find_path_with(cell, cell + IVec2::X, &cart);
            (grid.is_blocked(cell), grid.cost(cell), walk, drive)
        };
        assert_eq!(facts(&loaded), facts(&grid));
        assert_eq!(loaded.terrain(cell), grid.terrain(cell));
    }
}

#[test]
fn tables_are_not_saved() {
    let mut grid = NavGrid::new(64, 64);
    let before = saved(&grid);
    grid.prepare();
    assert!(grid.table_bytes() > 0);
    assert_eq!(saved(&grid), before);
}

#[test]
fn a_damaged_grid_is_refused_with_its_cause() {
    for (from, to, cause) in [
        (
            "version: 1,\n    first_cell",
            "version: 3, other",
            "format version 3",
        ),
        ("size: (4, 2)", "size: (8000, 8000)", "has 8 cells"),
        ("size: (4, 2)", "size: (4, 99999)", "too large"),
        ("(-1, -2),", "(2147483647, 0),", "coordinates beyond"),
        ("count: 2", "count: 4294967295", "its size needs 8"),
        ("cost: 0.25", "cost: NaN", "not a cost"),
        ("terrain: 1", "terrain: 2", "does not list"),
        (
            "diagonal_cost: 1.5",
            "diagonal_cost: 0.5",
            "not a diagonal cost",
        ),
        ("(2.0, 0.0, 0.0)", "(0.0, 0.0, 1.0)", "two axes that differ"),
        ("to: (2, -1)", "to: (3, -1)", "outside the grid"),
        ("size: 1,", "size: 0,", "not a body size"),
        ("[(\"water\"", "[(\"lava\"", "no terrain named"),
    ] {
        let damaged = ron::from_str::<NavGrid>(&VERSION_1.replacen(from, to, 1));
        let error = damaged.expect_err(to).to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn whatever_loads_can_be_searched_and_saved_again() {
    for fixture in [VERSION_1, VERSION_2] {
        load_mutations_of(fixture);
    }
}

fn load_mutations_of(fixture: &str) {
    let compact = saved(&ron::from_str(fixture).unwrap());
    let mut rng = fastrand::Rng::with_seed(8);
    let mut accepted = 0;
    for _ in 0..20_000 {
        let text = mutated(&compact, &mut rng);
        let Ok(mut grid) = ron::from_str::<NavGrid>(&text) else {
            continue;
        };
        accepted += 1;
        let IRect { min, max } = grid.bounds();
        let cost = |grid: &NavGrid| grid.find_path(min, max).map(|path| path.cost());
        let again: NavGrid = ron::from_str(&saved(&grid)).expect(&text);
        grid.prepare();
        assert_eq!(cost(&again), cost(&grid), "{text}");
    }
    assert!((100..10_000).contains(&accepted), "{accepted} accepted");
}
