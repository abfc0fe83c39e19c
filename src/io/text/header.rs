//! The four lines that open a Moving AI map.

use bevy::math::{IVec2, UVec2};

use super::{
    error::{MapError, MapErrorKind},
    rows::TextRows,
    span::TextSpan,
};
use crate::map::addresses::Addresses;

#[derive(Clone, Copy)]
pub struct Header<'a> {
    pub size: UVec2,
    pub end: TextSpan<'a>,
}

impl<'a> Header<'a> {
    /// Takes the header off the front of `lines`, if they have one.
    pub fn read(
        lines: &mut (impl Iterator<Item = TextSpan<'a>> + Clone),
    ) -> Result<Option<Self>, MapError> {
        let is_filled = |line: &TextSpan| !line.text.trim().is_empty();
        let first = lines.clone().find(is_filled);
        let Some(mut last) = first.filter(|line| words(line)[0] == "type") else {
            return Ok(None);
        };
        let (mut width, mut height) = (None, None);
        for line in lines.filter(is_filled).skip(1) {
            let number = |word: &str| {
                word.parse()
                    .map_err(|_| line.error(MapErrorKind::BadHeader))
            };
            match (words(&line).as_slice(), width, height) {
                (["width", word], None, _) => width = Some(number(word)?),
                (["height", word], _, None) => height = Some(number(word)?),
                (["map"], Some(width), Some(height)) => {
                    let size = UVec2::new(width, height);
                    Addresses::new(IVec2::ZERO, size).map_err(|error| last.error(error))?;
                    let end = line.end();
                    return Ok(Some(Self { size, end }));
                }
                _ => return Err(line.error(MapErrorKind::BadHeader)),
            }
            last = line;
        }
        Err(last.end().error(MapErrorKind::BadHeader))
    }

    pub fn check_height(self, rows: &TextRows) -> Result<(), MapError> {
        let (found, expected) = (rows.len(), self.size.y as usize);
        if found == expected {
            return Ok(());
        }
        let first_extra = rows.iter().nth(expected).and_then(|row| row.cells().next());
        let place = first_extra.unwrap_or(rows.end());
        Err(place.error(MapErrorKind::WrongHeight { found, expected }))
    }
}

fn words<'a>(line: &TextSpan<'a>) -> Vec<&'a str> {
    line.text.split_whitespace().take(3).collect()
}
