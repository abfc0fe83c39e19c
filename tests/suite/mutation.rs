//! Damages text at random, for the tests of readers.

const PIECES: [&str; 24] = [
    "\n",
    "\r",
    "\t",
    " ",
    ",",
    ";",
    ".",
    "#",
    "[",
    "]",
    "(",
    ")",
    "\"",
    "-",
    "0",
    "1",
    "9",
    "99999",
    "4294967295",
    "e9",
    "NaN",
    "é",
    "\u{feff}",
    "\u{3000}",
];

/// The text with one to three characters dropped, added or replaced, or with its end cut off.
pub fn mutated(text: &str, rng: &mut fastrand::Rng) -> String {
    let mut characters: Vec<char> = text.chars().collect();
    for _ in 0..rng.usize(1..=3) {
        let start = rng.usize(..=characters.len());
        let next = characters.len().min(start + 1);
        let piece = PIECES[rng.usize(..PIECES.len())];
        let (end, piece) = match rng.u8(..10) {
            0 => (characters.len(), ""),
            1..=3 => (next, ""),
            4..=6 => (start, piece),
            _ => (next, piece),
        };
        characters.splice(start..end, piece.chars());
    }
    characters.into_iter().collect()
}
