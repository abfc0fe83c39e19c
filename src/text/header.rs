//! The four lines that open a Moving AI map.

use bevy::math::{IVec2, UVec2};

use super::{
    error::{MapError, MapErrorKind},
    rows::{Rows, Span},
};
use crate::map::checked_bounds;

#[derive(Clone, Copy)]
pub struct Header {
    pub size: UVec2,
}

impl Header {
    /// Takes the header off the front of `lines`, if they have one.
    pub fn read(lines: &mut Vec<Span>) -> Result<Option<Self>, MapError> {
        let mut filled = lines.iter().enumerate();
        let mut next = || filled.find(|(_, line)| !line.text.trim().is_empty());
        let Some((_, mut last)) = next().filter(|(_, line)| words(line)[0] == "type") else {
            return Ok(None);
        };
        let (mut width, mut height) = (None, None);
        while let Some((index, line)) = next() {
            let number = |word: &str| {
                word.parse()
                    .map_err(|_| line.error(MapErrorKind::BadHeader))
            };
            match (words(line).as_slice(), width, height) {
                (["width", word], None, _) => width = Some(number(word)?),
                (["height", word], _, None) => height = Some(number(word)?),
                (["map"], Some(width), Some(height)) => {
                    let size = UVec2::new(width, height);
                    checked_bounds(IVec2::ZERO, size).map_err(|error| last.error(error))?;
                    // The line stays, emptied, as the place to name if no rows follow.
                    lines[index] = line.end();
                    lines.drain(..index);
                    return Ok(Some(Self { size }));
                }
                _ => return Err(line.error(MapErrorKind::BadHeader)),
            }
            last = line;
        }
        Err(last.end().error(MapErrorKind::BadHeader))
    }

    pub fn check_height(self, rows: &Rows) -> Result<(), MapError> {
        let (found, expected) = (rows.len(), self.size.y as usize);
        if found == expected {
            return Ok(());
        }
        let first_extra = rows.iter().nth(expected).and_then(|row| row.cells().next());
        let place = first_extra.unwrap_or(rows.end());
        Err(place.error(MapErrorKind::WrongHeight { found, expected }))
    }
}

fn words<'a>(line: &Span<'a>) -> Vec<&'a str> {
    line.text.split_whitespace().take(3).collect()
}
