//! What each character of a map stands for.

use super::span::number;
use bevy::reflect::Reflect;

use crate::map::terrain::Ground;

const SWAMP: Ground = Ground::Cost(10.0);

/// What the characters of a text map stand for. A game's own characters add to those of the map's
/// format, or replace them.
///
/// | format | open | wall | cost 10 | open markers |
/// |---|---|---|---|---|
/// | drawing | `.` | `#` | `~` | `S` `G` |
/// | matrix | `0` | `1` | | `S` `G` |
/// | Moving AI | `.` `G` `S` | `@` `O` `T` `W` | | |
#[derive(Clone, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Legend {
    symbols: Vec<Symbol>,
    #[reflect(default)]
    #[cfg_attr(feature = "serde", serde(default))]
    pub(super) words: Vec<(String, Ground)>,
    #[reflect(default)]
    #[cfg_attr(feature = "serde", serde(default))]
    pub(super) otherwise: Option<Ground>,
}

impl Legend {
    /// Makes a character stand for a wall, or for open ground of some cost.
    #[must_use]
    pub fn with(self, character: char, ground: Ground) -> Self {
        self.define(character, ground, Meaning::Plain)
    }

    /// Like [`Legend::with`], and the map also tells which cells hold the character.
    #[must_use]
    pub fn with_marker(self, character: char, ground: Ground) -> Self {
        self.define(character, ground, Meaning::Marker)
    }

    /// Makes a character stand for a named terrain, which each kind of walker can treat in its own
    /// way. `ground` is what it is to the others.
    #[must_use]
    pub fn with_terrain(self, character: char, name: impl Into<String>, ground: Ground) -> Self {
        self.define(character, ground, Meaning::Terrain(name.into()))
    }

    /// Makes a cell of several characters stand for some ground: a tile's number in a CSV file, say. A
    /// number also matches its other spellings, such as `-1.0` for `-1`.
    ///
    /// ```
    /// # use bevy_gridpath::prelude::*;
    /// let legend = Legend::default().with_word("-1", Ground::OPEN).otherwise(Ground::Closed);
    /// assert_eq!(TextMap::parse("-1,-1,395\n-1,12,0", &legend)?.grid.to_string(), "..#\n.##\n");
    /// # Ok::<(), MapError>(())
    /// ```
    #[must_use]
    pub fn with_word(mut self, word: &str, ground: Ground) -> Self {
        self.words.insert(0, (word.trim().into(), ground));
        self
    }

    /// Makes every cell that is not named stand for this ground. In a legend with words, that includes a
    /// `0` or a `1`.
    #[must_use]
    pub fn otherwise(mut self, ground: Ground) -> Self {
        self.otherwise = Some(ground);
        self
    }

    /// The index of the word that a cell holds. Of two, the later definition counts.
    pub(super) fn word(&self, cell: &str) -> Option<usize> {
        let exact = self.words.iter().position(|it| it.0 == cell);
        exact.or_else(|| {
            let value = self.words.first().and_then(|_| number(cell))?;
            self.words
                .iter()
                .position(|it| number(&it.0) == Some(value))
        })
    }

    fn define(mut self, character: char, ground: Ground, meaning: Meaning) -> Self {
        self.symbols.retain(|symbol| symbol.character != character);
        self.symbols.push(Symbol {
            character,
            ground,
            meaning,
        });
        self
    }

    /// The symbols of a format, with those of this legend added or put in their place.
    pub(super) fn over(&self, format: Format) -> Vec<Symbol> {
        let mut symbols = format.legend().symbols;
        if self.otherwise.is_some() && !self.words.is_empty() {
            symbols.retain(|symbol| !symbol.character.is_ascii_digit());
        }
        symbols.retain(|symbol| !self.defines(symbol.character));
        symbols.extend_from_slice(&self.symbols);
        symbols
    }

    /// Whether the game has claimed this character, which is then never punctuation.
    pub(super) fn defines(&self, character: char) -> bool {
        self.symbols.iter().any(|own| own.character == character)
    }
}

#[derive(Clone, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Symbol {
    pub character: char,
    pub ground: Ground,
    pub meaning: Meaning,
}

#[derive(Clone, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum Meaning {
    Plain,
    Marker,
    Terrain(String),
}

#[derive(Clone, Copy)]
pub(super) enum Format {
    Drawing,
    Matrix,
    MovingAi,
}

impl Format {
    /// The first character that belongs to one format decides, so a stray `1` in a drawing is an
    /// error, not a wall.
    pub fn of(mut characters: impl Iterator<Item = char>) -> Self {
        match characters.find(|c| matches!(c, '.' | '#' | '~' | '0' | '1')) {
            Some('0' | '1') => Self::Matrix,
            _ => Self::Drawing,
        }
    }

    fn legend(self) -> Legend {
        let (open, walls, swamps, markers) = match self {
            Self::Drawing => (".", "#", "~", "SG"),
            Self::Matrix => ("0", "1", "", "SG"),
            Self::MovingAi => (".GS", "@OTW", "", ""),
        };
        let legend = Legend::default();
        let legend = open.chars().fold(legend, |l, c| l.with(c, Ground::OPEN));
        let legend = walls.chars().fold(legend, |l, c| l.with(c, Ground::Closed));
        let legend = swamps.chars().fold(legend, |l, c| l.with(c, SWAMP));
        (markers.chars()).fold(legend, |l, c| l.with_marker(c, Ground::OPEN))
    }
}
