//! Why a text is not a map.

use thiserror::Error;

use crate::map::{error::GridError, limits::MAX_SIDE};

/// Why a text is not a map, and where.
#[derive(Clone, Debug, Error, PartialEq)]
#[error("line {line}, column {column}: {kind}")]
pub struct MapError {
    /// The line of the text, from 1.
    pub line: usize,
    /// The character in that line, from 1.
    pub column: usize,
    /// What is wrong there.
    pub kind: MapErrorKind,
}

/// What is wrong at the place that a [`MapError`] names.
#[derive(Clone, Debug, Error, PartialEq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message says what its fields are")]
pub enum MapErrorKind {
    /// The text holds no rows.
    #[error("the map has no rows")]
    NoRows,
    /// The text goes on after the most rows that a grid can have.
    #[error("the map is too large: the limit is {MAX_SIDE} rows")]
    TooManyRows,
    /// The legend does not know a cell.
    #[error("{found:?} is not in the legend: use one of {known}, or {}", remedy(.found))]
    UnknownSymbol { found: String, known: String },
    /// A title, a comment or a row of column names stands above or below the map.
    #[error("{found:?} is not a row of the map: remove this line")]
    StrayLine { found: String },
    /// A call, an assignment or a JSON key stands round a matrix.
    #[error("{found:?} stands before the matrix: remove all but the rows and their brackets")]
    StrayCode { found: String },
    /// Nothing stands between two separators.
    #[error("the cell is empty: fill it in, or give ' ' a meaning with `Legend::with`")]
    EmptyCell,
    /// A blank line has rows above and below it.
    #[error("the line is blank: fill in the row, or remove the line")]
    BlankRow,
    /// A row is longer or shorter than the first, or than the header says.
    #[error("the row has {found} cells, but the map is {expected} wide")]
    RaggedRow { found: usize, expected: usize },
    /// A Moving AI map has more or fewer rows than its header says.
    #[error("the map has {found} rows, but its header promises {expected}")]
    WrongHeight { found: usize, expected: usize },
    /// A Moving AI header lacks a line, or has one that cannot be read.
    #[error(
        "a Moving AI header is `type octile`, `height` and `width` with a number each, and `map`"
    )]
    BadHeader,
    /// A map file is an image, a workbook or some other binary file.
    #[error(
        "the file is not text: export a sheet as CSV, or for an image see \"Image masks\" in docs/maps.md"
    )]
    NotText,
    /// A map file is in another encoding.
    #[error("the file is not UTF-8 text: save it as UTF-8")]
    NotUtf8,
    /// The map is over the size limit, or the legend holds a bad cost.
    #[error(transparent)]
    Grid(#[from] GridError),
}

/// As much of a cell as a message can quote.
pub(super) fn excerpt(text: &str) -> String {
    const LONGEST: usize = 24;
    text.chars().take(LONGEST).collect()
}

fn remedy(found: &str) -> String {
    match found.chars().count() {
        1 => "add it with `Legend::with`".into(),
        _ => format!(
            "name it as in `Legend::default().with_word({found:?}, Ground::OPEN).otherwise(Ground::Closed)`"
        ),
    }
}
