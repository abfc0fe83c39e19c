//! Cuts a text into rows and cells.

use std::{iter, ops::Range};

use super::{
    error::{MapError, MapErrorKind, excerpt},
    legend::Legend,
    span::TextSpan,
};
use crate::map::limits::MAX_SIDE;

const OPENING: &str = "[{(";
const CLOSING: &str = "]})";
const QUOTES: &str = "\"'";
/// The delimiters, in order of priority: between semicolons, a comma is a decimal mark.
const DELIMITERS: &str = ";,|\t";

/// What stands between the cells of a row.
#[derive(Clone, Copy)]
enum Separator {
    Nothing,
    Spaces,
    Delimiter(char),
}

/// The rows of a map, top first. There is always at least one.
pub struct TextRows<'a> {
    spans: Vec<TextSpan<'a>>,
    /// The spans of each row: one, unless a row in brackets runs over several lines.
    rows: Vec<Range<usize>>,
    separator: Separator,
    legend: &'a Legend,
}

impl<'a> TextRows<'a> {
    /// Cuts `lines` into rows. If there are none, the error points at `before`.
    pub fn new(
        lines: impl Iterator<Item = TextSpan<'a>>,
        before: TextSpan,
        legend: &'a Legend,
    ) -> Result<Self, MapError> {
        let mut rows = Self {
            spans: Vec::new(),
            rows: Vec::new(),
            separator: Separator::Nothing,
            legend,
        };
        rows.gather(lines)?;
        let last = rows.spans.iter().rposition(|span| !span.text.is_empty());
        let last = last.ok_or_else(|| before.error(MapErrorKind::NoRows))?;
        rows.spans.truncate(last + 1);
        rows.rows.retain(|row| row.start <= last);
        rows.separator = rows.find_separator();
        rows.drop_margin();
        Ok(rows)
    }

    /// A line is a row, but so is all that stands within two pairs of brackets.
    fn gather(&mut self, lines: impl Iterator<Item = TextSpan<'a>>) -> Result<(), MapError> {
        let legend = self.legend;
        let opens = |c| is_punctuation(legend, OPENING, c);
        let is_bracket = |c| opens(c) || is_punctuation(legend, CLOSING, c);
        let mut depth = 0_usize;
        let mut rows_at_bracket = 0;
        for line in lines {
            if depth == 0 && !line.text.contains(is_bracket) {
                self.add_row(self.trimmed(line))?;
                continue;
            }
            for piece in line.text.split_inclusive(is_bracket) {
                let span = self.trimmed(line.narrowed(piece.trim_end_matches(is_bracket)));
                if depth < 2 && piece.ends_with(opens) && span.text.contains(char::is_alphabetic) {
                    return Err(span.error(MapErrorKind::StrayCode {
                        found: excerpt(span.text),
                    }));
                }
                let row_is_open = depth >= 2 && self.len() > rows_at_bracket;
                match self.rows.last_mut() {
                    _ if span.text.is_empty() => {}
                    Some(row) if row_is_open => {
                        row.end += 1;
                        self.spans.push(span);
                    }
                    _ => self.add_row(span)?,
                }
                if piece.ends_with(is_bracket) {
                    let change = if piece.ends_with(opens) { 1 } else { -1 };
                    depth = depth.saturating_add_signed(change);
                    rows_at_bracket = self.len();
                }
            }
        }
        Ok(())
    }

    fn add_row(&mut self, span: TextSpan<'a>) -> Result<(), MapError> {
        let is_full = self.len() == MAX_SIDE as usize;
        if span.text.is_empty() && (is_full || self.rows.is_empty()) {
            return Ok(());
        } else if is_full {
            return Err(span.error(MapErrorKind::TooManyRows));
        }
        self.rows.push(self.spans.len()..self.spans.len() + 1);
        self.spans.push(span);
        Ok(())
    }

    fn is_indent(&self, character: char) -> bool {
        character.is_whitespace() && !self.legend.defines(' ')
    }

    fn trimmed(&self, span: TextSpan<'a>) -> TextSpan<'a> {
        let is_filler = |c: char| c.is_whitespace() || is_punctuation(self.legend, DELIMITERS, c);
        let text = span.text.trim_end_matches(is_filler);
        span.narrowed(text.trim_start_matches(|c| self.is_indent(c)))
    }

    fn find_separator(&self) -> Separator {
        let top = self.start().text;
        let mut delimiters = DELIMITERS.chars().filter(|&c| !self.legend.defines(c));
        match delimiters.find(|&c| top.contains(c)) {
            Some(delimiter) => Separator::Delimiter(delimiter),
            None if self.rows[0].len() > 1
                || top.contains(|c| self.is_indent(c))
                || self
                    .spans
                    .iter()
                    .any(|it| self.legend.word(it.text).is_some()) =>
            {
                Separator::Spaces
            }
            None => Separator::Nothing,
        }
    }

    /// Drops the empty columns on the left, where a sheet does not begin at A1.
    fn drop_margin(&mut self) {
        let Separator::Delimiter(delimiter) = self.separator else {
            return;
        };
        let margin = |span: &TextSpan| span.text.chars().take_while(|&c| c == delimiter).count();
        let filled = self.spans.iter().filter(|span| !span.text.is_empty());
        let margin = filled.map(margin).min().unwrap_or(0);
        for span in &mut self.spans {
            span.text = &span.text[margin.min(span.text.len())..];
        }
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn start(&self) -> TextSpan<'a> {
        self.spans[0]
    }

    pub fn end(&self) -> TextSpan<'a> {
        self.spans[self.spans.len() - 1].end()
    }

    pub fn iter(&self) -> impl Iterator<Item = TextRow<'_>> {
        self.rows.iter().map(|row| TextRow {
            spans: &self.spans[row.clone()],
            separator: self.separator,
            legend: self.legend,
        })
    }

    /// The characters of the cells that the game's legend leaves to the format.
    pub fn symbols(&self) -> impl Iterator<Item = char> {
        let cells = self.iter().flat_map(TextRow::cells);
        let symbols = cells.filter_map(TextSpan::symbol);
        symbols.filter(|&symbol| !self.legend.defines(symbol))
    }
}

#[derive(Clone, Copy)]
pub struct TextRow<'a> {
    spans: &'a [TextSpan<'a>],
    separator: Separator,
    legend: &'a Legend,
}

impl<'a> TextRow<'a> {
    pub fn end(self) -> TextSpan<'a> {
        self.spans[self.spans.len() - 1].end()
    }

    pub fn cells(self) -> impl Iterator<Item = TextSpan<'a>> {
        self.spans.iter().flat_map(move |&span| self.cells_of(span))
    }

    fn cells_of(self, span: TextSpan<'a>) -> impl Iterator<Item = TextSpan<'a>> {
        let mut rest = span.text;
        iter::from_fn(move || {
            let first = rest.chars().next()?;
            let cell;
            (cell, rest) = match self.separator {
                Separator::Nothing => rest.split_at(first.len_utf8()),
                Separator::Spaces => self.cut(rest.trim_start(), char::is_whitespace),
                Separator::Delimiter(delimiter) => self.cut(rest, |c| c == delimiter),
            };
            Some(span.narrowed(cell))
        })
    }

    /// The first cell without its quotes, and what follows its separator.
    fn cut(self, text: &'a str, separates: impl Fn(char) -> bool) -> (&'a str, &'a str) {
        let (cell, rest) = text.split_once(separates).unwrap_or((text, ""));
        let is_quote = |c| is_punctuation(self.legend, QUOTES, c);
        (cell.trim().trim_matches(is_quote), rest)
    }
}

fn is_punctuation(legend: &Legend, set: &str, character: char) -> bool {
    set.chars().any(|c| c == character) && !legend.defines(character)
}
