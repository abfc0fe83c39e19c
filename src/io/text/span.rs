//! Pieces of a text that remember where they stood.

use super::error::{MapError, MapErrorKind};

const BYTE_ORDER_MARK: char = '\u{feff}';

/// A piece of one line.
#[derive(Clone, Copy)]
pub struct TextSpan<'a> {
    pub text: &'a str,
    line: &'a str,
    line_number: usize,
}

impl<'a> TextSpan<'a> {
    pub const START: Self = Self::line("", 1);

    const fn line(line: &'a str, line_number: usize) -> Self {
        Self {
            text: line,
            line,
            line_number,
        }
    }

    /// `text` must be a slice of the same line.
    pub fn narrowed(self, text: &'a str) -> Self {
        Self { text, ..self }
    }

    pub fn end(self) -> Self {
        self.narrowed(&self.text[self.text.len()..])
    }

    pub fn error(self, kind: impl Into<MapErrorKind>) -> MapError {
        let offset = self.text.as_ptr().addr() - self.line.as_ptr().addr();
        MapError {
            line: self.line_number,
            column: self.line[..offset].chars().count() + 1,
            kind: kind.into(),
        }
    }

    /// The character that a cell stands for: an empty one is a space, and `1.0` is `1`.
    pub fn symbol(self) -> Option<char> {
        let mut characters = self.text.chars();
        match (characters.next(), characters.next()) {
            (None, _) => Some(' '),
            (only, None) => only,
            _ => self.digit(),
        }
    }

    fn digit(self) -> Option<char> {
        // Without a decimal mark or an exponent, `01` is more likely two cells run together.
        let number = number(self.text).filter(|_| self.text.contains(['.', ',', 'e', 'E']))?;
        let digit = number as u32;
        char::from_digit(digit, 10).filter(|_| f64::from(digit) == number)
    }
}

/// The value of a cell, with either decimal mark and either minus sign.
pub fn number(text: &str) -> Option<f64> {
    text.replace(',', ".").replace('−', "-").parse().ok()
}

/// Every line, however it ends. There is always at least one.
pub fn lines(text: &str) -> impl Iterator<Item = TextSpan<'_>> + Clone {
    let text = text.trim_start_matches(BYTE_ORDER_MARK);
    let lines = text.split('\n');
    let lines = lines.flat_map(|line| line.trim_end_matches('\r').split('\r'));
    (1..)
        .zip(lines)
        .map(|(number, line)| TextSpan::line(line, number))
}
