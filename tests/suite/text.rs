//! Drawings, matrices and Moving AI maps, as people and programs save them.

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use crate::mutation::mutated;

const DRAWING: &str = "..#\n#..\n";
const MOVING_AI: &str = "type octile\nheight 2\nwidth 3\nmap\n.G@\nTS.\n";

fn read(text: &str) -> String {
    match NavGrid::from_text(text) {
        Ok(grid) => grid.to_string(),
        Err(error) => panic!("{text:?}: {error}"),
    }
}

fn refusal(text: &str) -> (usize, usize, MapErrorKind) {
    let error = NavGrid::from_text(text).expect_err(text);
    (error.line, error.column, error.kind)
}

fn ragged(found: usize, expected: usize) -> MapErrorKind {
    MapErrorKind::RaggedRow { found, expected }
}

#[test]
fn the_last_row_is_y_zero() {
    let map = TextMap::parse("S.#\n~.G", &Legend::default()).unwrap();
    assert_eq!(map.grid.size(), uvec2(3, 2));
    assert_eq!(map.marker('S'), Some(ivec2(0, 1)));
    assert_eq!(map.marker('G'), Some(ivec2(2, 0)));
    assert_eq!(map.marker('#'), None);
    assert!(map.grid.is_blocked(ivec2(2, 1)));
    assert_eq!(map.grid.cost(ivec2(0, 0)), Some(10.0));
}

#[test]
fn the_way_a_file_is_saved_changes_nothing() {
    for text in [DRAWING, MOVING_AI, "0,0,1\n1,0,0\n", "0\t0\t1\n1\t0\t0\n"] {
        for saved in [
            text.replace('\n', "\r\n"),
            text.replace('\n', "\r"),
            text.replace('\n', " \t\n"),
            text.replace('\n', "\n    "),
            format!("\u{feff}{text}"),
            format!("\n  \n{text}\n\n"),
            text.trim_end().to_owned(),
        ] {
            assert_eq!(read(&saved), DRAWING, "{saved:?}");
        }
    }
}

#[test]
fn matrices_are_read_as_typed_or_exported() {
    for text in [
        "001\n100",
        "0 0  1\n1 0  0",
        "0, 0, 1,\n1, 0, 0",
        "0;0;1\n1;0;0",
        "0 0 1;\n1 0 0;",
        "0,0;0,0;1,0\n1,0;0,0;0,0",
        "0.0e+00 0.0e+00 1.0e+00\n1E+00 0E+00 0E+00",
        "\"0\",\"0\",\"1\"\n\"1\",\"0\",\"0\"",
        ",,,,\n,0,0,1,\n,1,0,0,\n,,,,",
        "[[0, 0, 1], [1, 0, 0]]",
        "[\n  [\n    0,\n    0,\n    1.0\n  ],\n  [\n    1,\n    0,\n    0\n  ]\n]",
        "[[0 0\n  1]\n [1 0\n  0]]",
        "{\n  0, 0, 1,\n  1, 0, 0,\n}",
        "[\n  [0, 0, 1],\n  [1, 0, 0],\n]",
        "{{0,0,1},\n {1,0,0}};",
        "[[0 0 1]\n [1 0 0]]",
        "S,0,1\n1,0,G",
        ". . #\n# . .",
    ] {
        assert_eq!(read(text), DRAWING, "{text:?}");
    }
}

#[test]
fn a_game_extends_the_legend() {
    let legend = Legend::default()
        .with(',', Ground::Cost(0.5))
        .with('█', Ground::Closed)
        .with_marker('D', Ground::Closed)
        .with_terrain('w', "water", Ground::Closed);
    let mut map = TextMap::parse(",█D\nDw.", &legend).unwrap();
    assert_eq!(map.grid.cost(ivec2(0, 1)), Some(0.5));
    let doors: Vec<_> = map.markers('D').collect();
    assert_eq!(doors, [ivec2(2, 1), ivec2(0, 0)]);
    assert_eq!(map.grid.to_text(&legend), ",##\n#w.\n");
    assert_eq!(map.grid.to_string(), ".##\n##.\n");

    let boat = Walker::default().on("water", Ground::OPEN);
    map.grid.add_walker("boat", boat).unwrap();
    assert!(!map.grid.is_walkable(ivec2(1, 0)));
    assert!(map.grid.walker("boat").unwrap().is_walkable(ivec2(1, 0)));
}

#[test]
fn a_legend_overrides_any_format() {
    let swamp = Legend::default().with('S', Ground::Cost(3.0));
    let map = TextMap::parse(MOVING_AI, &swamp).unwrap();
    assert_eq!(map.grid.cost(ivec2(1, 0)), Some(3.0));
    assert_eq!(map.marker('G'), None);

    let inverted = Legend::default()
        .with('0', Ground::Closed)
        .with('1', Ground::OPEN);
    let map = TextMap::parse("1,1,0\n0,1,1", &inverted).unwrap();
    assert_eq!(map.grid.to_string(), DRAWING);
}

#[test]
fn spaces_can_be_cells() {
    let legend = Legend::default().with(' ', Ground::OPEN);
    for text in ["  #\n#", "  #  \n#  \n", ",,1\n1,,", "\t\t1\n1\t\t"] {
        let map = TextMap::parse(text, &legend).unwrap();
        assert_eq!(map.grid.to_string(), DRAWING, "{text:?}");
    }
}

#[test]
fn errors_name_the_line_and_the_column() {
    assert_eq!(refusal("\n...\n  ..\n"), (3, 5, ragged(2, 3)));
    assert_eq!(refusal("0,0\r\n0,1,1"), (2, 5, ragged(3, 2)));
    assert_eq!(refusal("..\n\n.."), (2, 1, MapErrorKind::BlankRow));
    assert_eq!(refusal("0\t0\t1\n1\t\t0"), (2, 3, MapErrorKind::EmptyCell));
    assert_eq!(refusal(" \n\n"), (1, 1, MapErrorKind::NoRows));
    for (text, line, column, cell) in [
        ("...\n.é?", 2, 2, "é"),
        ("#.#\n#1#", 2, 2, "1"),
        ("###\n# #", 2, 2, " "),
        ("0,1\n0,2", 2, 3, "2"),
        ("0 1\n0 0.5", 2, 3, "0.5"),
        ("0,1\n01,0", 2, 1, "01"),
    ] {
        let error = NavGrid::from_text(text).unwrap_err().to_string();
        let expected = format!("line {line}, column {column}: {cell:?} is not in the legend");
        assert!(error.starts_with(&expected), "{error}");
    }
}

#[test]
fn a_moving_ai_map_must_keep_its_promises() {
    let height = |found, expected| MapErrorKind::WrongHeight { found, expected };
    let changed = |from, to| refusal(&MOVING_AI.replace(from, to));
    assert_eq!(changed("height 2", "height 3"), (6, 4, height(2, 3)));
    assert_eq!(changed("height 2", "height 1"), (6, 1, height(2, 1)));
    assert_eq!(changed("width 3", "width 4"), (5, 4, ragged(3, 4)));
    assert_eq!(
        changed("width 3", "width -3"),
        (3, 1, MapErrorKind::BadHeader)
    );
    assert_eq!(changed("map\n", ""), (4, 1, MapErrorKind::BadHeader));
    assert_eq!(changed(".G@\nTS.\n", ""), (4, 4, MapErrorKind::NoRows));

    let size = uvec2(4_000_000_000, 2);
    let too_large = MapErrorKind::Grid(GridError::TooLarge { size });
    assert_eq!(changed("width 3", "width 4000000000"), (3, 1, too_large));
}

#[test]
fn a_bad_cost_in_the_legend_is_an_error() {
    let legend = Legend::default().with('x', Ground::Cost(-1.0));
    let error = TextMap::parse(".x", &legend).unwrap_err();
    assert_eq!(error.kind, GridError::BadCost { cost: -1.0 }.into());
}

#[test]
fn damaged_text_is_read_or_refused_at_a_real_place() {
    let samples = [
        "S.#\n~.G\n",
        MOVING_AI,
        "[[0, 1],\r\n [1, 0.0]]",
        ";0;1\n;1;0",
    ];
    let legends = [Legend::default(), Legend::default().with(' ', Ground::OPEN)];
    let mut rng = fastrand::Rng::with_seed(8);
    let mut accepted = 0;
    for round in 0..20_000 {
        let text = mutated(samples[round % samples.len()], &mut rng);
        match TextMap::parse(&text, rng.choice(&legends).unwrap()) {
            Ok(map) => {
                accepted += 1;
                let printed = map.grid.to_string();
                assert_eq!(read(&printed), printed, "{text:?}");
            }
            Err(error) => {
                let mut lines = text.split(['\n', '\r']).skip(error.line - 1);
                let fits = lines.any(|line| error.column <= line.chars().count() + 1);
                assert!(fits, "{text:?}: {error}");
            }
        }
    }
    assert!((1_000..19_000).contains(&accepted), "{accepted} accepted");
}

#[test]
fn reading_stops_at_the_most_rows() {
    let tallest = ".\n".repeat(16_384) + "\n\n";
    assert_eq!(NavGrid::from_text(&tallest).unwrap().size().y, 16_384);
    assert_eq!(
        refusal(&(tallest + ".")),
        (16_387, 1, MapErrorKind::TooManyRows)
    );
}
