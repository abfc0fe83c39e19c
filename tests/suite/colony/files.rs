//! Tile layers, occupancy grids, and what stands round a matrix.

use bevy_gridpath::prelude::*;

fn read(text: &str, legend: &Legend) -> Result<String, String> {
    TextMap::parse(text, legend)
        .map(|it| it.grid.to_string())
        .map_err(|it| it.to_string())
}

fn tiles() -> Legend {
    Legend::default()
        .with_word("-1", Ground::OPEN)
        .otherwise(Ground::Closed)
}

#[test]
fn a_tile_layer_reads_with_the_legend_that_its_error_shows() {
    let error = read("-1,-1,395\n-1,12,395", &Legend::default()).unwrap_err();
    assert!(
        error.contains(r#"with_word("-1", Ground::OPEN).otherwise(Ground::Closed)"#),
        "{error}"
    );
    for text in [
        "-1,-1,395\n-1,12,395",
        "-1,-1,0,\r\n-1,1,7\r\n",
        "-1,0;-1;395\n\"-1\";12;395",
        "[[-1, -1.0, 395], [-1, 12, 395]]",
        "-1 -1  3\n-1 12  3",
    ] {
        assert_eq!(read(text, &tiles()).as_deref(), Ok("..#\n.##\n"), "{text}");
    }
    assert_eq!(read("-1\n395", &tiles()).as_deref(), Ok(".\n#\n"));
    assert!(
        read("-1,,3\n-1,2,3", &tiles())
            .unwrap_err()
            .contains("empty")
    );
}

#[test]
fn an_occupancy_grid_reads_with_words() {
    let legend = Legend::default()
        .with_word("-1", Ground::Cost(10.0))
        .with_word("100", Ground::Closed);
    assert_eq!(
        read("0.1,100\n-1,0", &legend.clone().otherwise(Ground::OPEN)).as_deref(),
        Ok(".#\n~.\n")
    );
    assert_eq!(
        read(
            "0,1;100\n-1;0",
            &legend.clone().with_word("0.1", Ground::OPEN)
        )
        .as_deref(),
        Ok(".#\n~.\n")
    );
    assert!(
        read("0.1,100\n-1,0", &legend)
            .unwrap_err()
            .contains(r#"with_word("0.1""#)
    );
    let words = Legend::default()
        .with_word("grass", Ground::OPEN)
        .otherwise(Ground::Closed);
    assert_eq!(
        read("rock,tree\ngrass,rock", &words).as_deref(),
        Ok("##\n.#\n")
    );
}

#[test]
fn markup_is_skipped_and_prose_is_to_be_removed() {
    for text in [
        "sep=;\n0;1\n1;0",
        "```csv\n0,1\n1,0\n```\n",
        "```\n.#\n#.\n```",
    ] {
        assert_eq!(
            read(text, &Legend::default()).as_deref(),
            Ok(".#\n#.\n"),
            "{text}"
        );
    }
    for legend in [Legend::default(), tiles()] {
        for (text, line) in [
            ("Level 1,\n0,1\n1,0", 1),
            ("\n# comment\n0,1\n1,0", 2),
            ("# 2x2\n0 1\n1 0", 1),
            ("x,y\n0,1\n1,0", 1),
            ("0,1\n1,0\n\nTotal,2", 4),
        ] {
            let error = read(text, &legend).unwrap_err();
            assert!(
                error.starts_with(&format!("line {line},")) && error.ends_with("remove this line"),
                "{text}: {error}"
            );
        }
    }
    assert!(
        read("The cellar\n.#\n#.", &Legend::default())
            .unwrap_err()
            .ends_with("remove this line")
    );
    assert!(
        read("#.x.\n....", &Legend::default())
            .unwrap_err()
            .contains("Legend::with")
    );
}

#[test]
fn code_round_a_matrix_is_named() {
    for (text, code) in [
        ("array([[0, 1],\n       [1, 0]])", "array"),
        ("level = [[0, 1], [1, 0]]", "level ="),
        ("{\n  \"rows\": [[0, 1], [1, 0]]\n}", "rows"),
    ] {
        for legend in [Legend::default(), tiles()] {
            let error = read(text, &legend).unwrap_err();
            assert!(
                error.contains(code) && error.contains("before the matrix"),
                "{error}"
            );
        }
    }
}

#[test]
fn a_typeset_minus_is_a_minus() {
    assert_eq!(read("−1,12\n34,−1", &tiles()).as_deref(), Ok(".#\n#.\n"));
}

#[test]
fn a_row_with_a_bad_cell_is_not_to_be_removed() {
    for text in ["#DIV/0!,0,1\n1,0,0", "0,0,1\nabout 1,0,0"] {
        let error = read(text, &Legend::default()).unwrap_err();
        assert!(error.contains("is not in the legend"), "{error}");
    }
}

#[test]
fn one_column_of_tiles_stays_one() {
    assert_eq!(read("12\n-1\n34", &tiles()).as_deref(), Ok("#\n.\n#\n"));
}

#[test]
fn an_image_is_not_text() {
    for bytes in [
        &b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"[..],
        b"PK\x03\x04\x14\0",
        b"\xff\xd8\xff\xe0\0\x10JFIF",
    ] {
        let error = TextMap::parse_bytes(bytes, &Legend::default()).unwrap_err();
        assert_eq!(error.kind, MapErrorKind::NotText);
    }
    assert!(include_str!("../../../docs/maps.md").contains("## Image masks"));
}
