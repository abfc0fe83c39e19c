//! Lines that people and their programs put round a map.

use super::{
    error::{MapError, MapErrorKind, excerpt},
    legend::Legend,
    span::TextSpan,
};

/// Whether a line is a Markdown fence or a spreadsheet's hint, neither of which can be a row.
pub fn is_markup(line: &TextSpan, legend: &Legend) -> bool {
    let text = line.text.trim().trim_matches('"');
    (text.starts_with("```") && !legend.defines('`'))
        || text
            .strip_prefix("sep=")
            .is_some_and(|it| it.chars().count() <= 1)
}

/// The error for a first or last line that is prose, while others are not.
pub fn find<'a>(
    lines: impl Iterator<Item = TextSpan<'a>> + Clone,
    legend: &Legend,
) -> Option<MapError> {
    let filled = lines.filter(|line| line.text.contains(|c: char| !is_filler(c)));
    let row = filled
        .clone()
        .find(|line| !is_prose(line.text, legend) && !is_comment(line.text))
        .or(filled.clone().find(|line| !is_prose(line.text, legend)))?;
    let is_matrix = row
        .text
        .trim_start_matches(is_filler)
        .starts_with(|c: char| c.is_ascii_digit() || "[-".contains(c));
    let ends = filled.clone().next().into_iter().chain(filled.last());
    // Removing a row with one bad cell would change the map.
    let mut ends = ends.filter(|line| !is_mostly_numbers(line.text));
    let stray =
        ends.find(|line| is_prose(line.text, legend) || (is_matrix && is_comment(line.text)))?;
    // Where any cell will do, a drawing may have a row of letters.
    (is_matrix || legend.otherwise.is_none()).then(|| {
        stray.error(MapErrorKind::StrayLine {
            found: excerpt(stray.text.trim_matches(is_filler)),
        })
    })
}

fn is_filler(character: char) -> bool {
    character.is_whitespace() || ",;|\"".contains(character)
}

fn is_mostly_numbers(text: &str) -> bool {
    let cells = text
        .split([',', ';', '\t'])
        .filter(|it| !it.trim().is_empty());
    2 * cells
        .clone()
        .filter(|it| super::span::number(it.trim()).is_some())
        .count()
        > cells.count()
}

fn is_comment(text: &str) -> bool {
    ["#", "//", "%"]
        .iter()
        .any(|it| text.trim_start().starts_with(it))
}

/// Whether most of a line is letters that the legend does not know.
fn is_prose(text: &str, legend: &Legend) -> bool {
    let is_unknown = |&c: &char| c.is_alphabetic() && !legend.defines(c) && !"SG".contains(c);
    let words = text
        .split(is_filler)
        .filter(|word| legend.word(word).is_none() && super::span::number(word).is_none());
    let letters = words.flat_map(str::chars).filter(is_unknown).count();
    letters >= 2
        && 2 * letters >= text.chars().filter(|&c| !is_filler(c)).count()
        && !text.contains('[')
}
