//! Cuts a text into rows and cells, and remembers where each stood.

use std::iter;

use super::{
    error::{MapError, MapErrorKind},
    legend::Legend,
};

const BYTE_ORDER_MARK: char = '\u{feff}';
const OPENING: &str = "[{(";
const CLOSING: &str = "]})";
const QUOTES: &str = "\"'";
/// Strongest first: between semicolons, a comma is a decimal mark.
const DELIMITERS: &str = ";,|\t";

/// A piece of one line.
#[derive(Clone, Copy)]
pub struct Span<'a> {
    pub text: &'a str,
    line: &'a str,
    line_number: usize,
}

impl<'a> Span<'a> {
    /// `text` must be a slice of the same line.
    fn narrowed(self, text: &'a str) -> Self {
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
        // Without a decimal mark or an exponent, `01` is more likely two cells that lack a separator.
        let decimal = self.text.replace(',', ".");
        let number: f32 = decimal
            .parse()
            .ok()
            .filter(|_| decimal.contains(['.', 'e', 'E']))?;
        let digit = number as u32;
        char::from_digit(digit, 10).filter(|_| digit as f32 == number)
    }
}

/// Every line, however it ends. There is always at least one.
pub fn lines(text: &str) -> Vec<Span<'_>> {
    let text = text.trim_start_matches(BYTE_ORDER_MARK);
    let lines = text.split('\n');
    let lines = lines.flat_map(|line| line.trim_end_matches('\r').split('\r'));
    let span = |(line, line_number)| Span {
        text: line,
        line,
        line_number,
    };
    lines.zip(1..).map(span).collect()
}

/// What stands between the cells of a row.
#[derive(Clone, Copy)]
enum Separator {
    Nothing,
    Spaces,
    Delimiter(char),
}

/// The rows of a map, top first. There is always at least one.
pub struct Rows<'a> {
    spans: Vec<Span<'a>>,
    separator: Separator,
    legend: &'a Legend,
}

impl<'a> Rows<'a> {
    pub fn new(lines: Vec<Span<'a>>, legend: &'a Legend) -> Result<Self, MapError> {
        let is = |set, character| is_punctuation(legend, set, character);
        let is_filler = |c: char| c.is_whitespace() || is(DELIMITERS, c);
        let is_blank = |span: &Span| span.text.chars().all(is_filler);
        let is_indent = |c: char| c.is_whitespace() && !legend.defines(' ');

        let mut spans = Vec::new();
        for &line in &lines {
            if line.text.contains(|c| is(OPENING, c) || is(CLOSING, c)) {
                let pieces = line.text.split(|c| is(OPENING, c) || is(CLOSING, c));
                let pieces = pieces.map(|piece| line.narrowed(piece));
                spans.extend(pieces.filter(|piece| !is_blank(piece)));
            } else {
                spans.push(line);
            }
        }
        let no_rows = || lines[0].error(MapErrorKind::NoRows);
        let first = spans.iter().position(|span| !is_blank(span));
        let last = spans.iter().rposition(|span| !is_blank(span));
        let (first, last) = first.zip(last).ok_or_else(no_rows)?;
        spans.truncate(last + 1);
        spans.drain(..first);
        for span in &mut spans {
            let text = span.text.trim_end_matches(is_filler);
            span.text = text.trim_start_matches(is_indent);
        }

        let filled = || spans.iter().filter(|span| !span.text.is_empty());
        let mut delimiters = DELIMITERS.chars().filter(|&c| !legend.defines(c));
        let top = spans[0].text;
        let separator = match delimiters.find(|&c| top.contains(c)) {
            Some(delimiter) => Separator::Delimiter(delimiter),
            None if top.contains(is_indent) => Separator::Spaces,
            None => Separator::Nothing,
        };
        if let Separator::Delimiter(delimiter) = separator {
            // Empty columns on the left, where a sheet does not begin at A1.
            let margin = |span: &Span| span.text.chars().take_while(|&c| c == delimiter).count();
            let margin = filled().map(margin).min().unwrap_or(0);
            for span in &mut spans {
                span.text = &span.text[margin.min(span.text.len())..];
            }
        }
        Ok(Self {
            spans,
            separator,
            legend,
        })
    }

    pub fn len(&self) -> usize {
        self.spans.len()
    }

    pub fn start(&self) -> Span<'a> {
        self.spans[0]
    }

    pub fn end(&self) -> Span<'a> {
        self.spans[self.len() - 1].end()
    }

    pub fn iter(&self) -> impl Iterator<Item = Row<'a>> {
        self.spans.iter().map(|&span| Row {
            span,
            separator: self.separator,
            legend: self.legend,
        })
    }

    /// The characters of the cells that the game's legend leaves to the format.
    pub fn symbols(&self) -> impl Iterator<Item = char> {
        let symbols = self.iter().flat_map(Row::cells).filter_map(Span::symbol);
        symbols.filter(|&symbol| !self.legend.defines(symbol))
    }
}

#[derive(Clone, Copy)]
pub struct Row<'a> {
    span: Span<'a>,
    separator: Separator,
    legend: &'a Legend,
}

impl<'a> Row<'a> {
    pub fn end(self) -> Span<'a> {
        self.span.end()
    }

    pub fn cells(self) -> impl Iterator<Item = Span<'a>> {
        let mut rest = self.span.text;
        iter::from_fn(move || {
            let first = rest.chars().next()?;
            let cell;
            (cell, rest) = match self.separator {
                Separator::Nothing => rest.split_at(first.len_utf8()),
                Separator::Spaces => self.cut(rest.trim_start(), char::is_whitespace),
                Separator::Delimiter(delimiter) => self.cut(rest, |c| c == delimiter),
            };
            Some(self.span.narrowed(cell))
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
