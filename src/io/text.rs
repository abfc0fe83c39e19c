//! Grids as text: drawings, 0/1 matrices and Moving AI maps, all through one reader.

pub mod error;
mod header;
pub mod legend;
mod print;
mod rows;
mod span;
mod stray;

use crate::map::addresses::Addresses;
use bevy::math::{IVec2, UVec2};

use super::text::{
    error::{MapError, MapErrorKind},
    header::Header,
    legend::{Format, Legend, Meaning, Symbol},
    rows::{TextRow, TextRows},
    span::TextSpan,
};
use crate::{
    grid::nav_grid::NavGrid,
    map::{
        cells::{Map, Tile},
        error::GridError,
        terrain::TerrainId,
    },
    topology::area,
};

/// So much of a file is looked at to tell why it is not text.
const SIGNATURE_BYTES: usize = 32;

/// A grid read from text, with the cells that its markers name.
///
/// The map shows on screen as it was typed, so the last row is y = 0.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gridpath::prelude::*;
/// let legend = Legend::default().with_marker('K', Ground::OPEN);
/// let map = TextMap::parse(
///     "
///     S.#K
///     K..G
///     ",
///     &legend,
/// )?;
/// assert_eq!(map.marker('S'), Some(ivec2(0, 1)));
/// assert_eq!(map.markers('K').count(), 2);
/// assert!(!map.grid.is_walkable(ivec2(2, 1)));
/// # Ok::<(), MapError>(())
/// ```
#[derive(Clone, Debug)]
pub struct TextMap {
    /// The cells, with the default movement and layout. If you renumber them, the markers follow.
    pub grid: NavGrid,
    pub(crate) markers: Markers,
}

impl TextMap {
    /// Reads a drawing, a 0/1 matrix or a Moving AI map. The text itself tells which.
    pub fn parse(text: &str, legend: &Legend) -> Result<Self, MapError> {
        let mut lines = span::lines(text).filter(|line| !stray::is_markup(line, legend));
        let header = Header::read(&mut lines)?;
        let map = Self::read(lines.clone(), header, legend);
        // A title would pass for a row where every cell means something.
        match header.is_none() && (map.is_err() || legend.otherwise.is_some()) {
            true => stray::find(lines, legend).map_or(map, Err),
            false => map,
        }
    }

    fn read<'a>(
        lines: impl Iterator<Item = TextSpan<'a>>,
        header: Option<Header<'a>>,
        legend: &'a Legend,
    ) -> Result<Self, MapError> {
        let before = header.map_or(TextSpan::START, |header| header.end);
        let rows = TextRows::new(lines, before, legend)?;
        let format = match header {
            Some(_) => Format::MovingAi,
            None => Format::of(rows.symbols()),
        };
        let mut reader = MapReader {
            symbols: legend.over(format),
            legend,
            pads: legend.defines(' '),
            cells: Vec::new(),
        };
        let size = reader.read(&rows, header)?;
        reader
            .build(size)
            .map_err(|error| rows.start().error(error))
    }

    /// [`parse`](Self::parse) for the contents of a file, which must be UTF-8.
    pub fn parse_bytes(bytes: &[u8], legend: &Legend) -> Result<Self, MapError> {
        // Neither UTF-8 nor UTF-16 text has these among ASCII, and binary files begin with some.
        let is_binary = |byte: &u8| matches!(byte, 0x01..=0x08 | 0x0e..=0x1f);
        let is_utf16 = matches!(bytes, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]);
        let parsed = match bytes.utf8_chunks().next() {
            Some(chunk) if !chunk.invalid().is_empty() => {
                let line = span::lines(chunk.valid()).last().unwrap_or(TextSpan::START);
                Err(line.end().error(MapErrorKind::NotUtf8))
            }
            chunk => Self::parse(chunk.map_or("", |chunk| chunk.valid()), legend),
        };
        parsed.map_err(|error| {
            match !is_utf16 && bytes.iter().take(SIGNATURE_BYTES).any(is_binary) {
                true => TextSpan::START.error(MapErrorKind::NotText),
                false => error,
            }
        })
    }

    /// The first cell, in reading order, that holds this marker.
    pub fn marker(&self, symbol: char) -> Option<IVec2> {
        self.markers(symbol).next()
    }

    /// Every cell that holds this marker, in reading order.
    pub fn markers(&self, symbol: char) -> impl Iterator<Item = IVec2> {
        self.markers.cells(symbol, self.grid.map.renumbered_by)
    }
}

/// Each marker with its cell as it was read, in reading order.
#[derive(Clone, Debug)]
pub(crate) struct Markers(Vec<(char, IVec2)>);

impl Markers {
    pub fn cells(&self, symbol: char, shift: IVec2) -> impl Iterator<Item = IVec2> {
        let matching = self.0.iter().filter(move |marker| marker.0 == symbol);
        matching.map(move |marker| marker.1 + shift)
    }
}

impl NavGrid {
    /// Reads a drawing, a 0/1 matrix or a Moving AI map with the default [`Legend`].
    /// [`TextMap::parse`] takes another legend, and also returns the markers.
    pub fn from_text(text: &str) -> Result<Self, MapError> {
        TextMap::parse(text, &Legend::default()).map(|map| map.grid)
    }
}

struct MapReader<'a> {
    legend: &'a Legend,
    symbols: Vec<Symbol>,
    /// Where a space is a cell, short rows are filled with it: editors drop trailing spaces.
    pads: bool,
    /// Indices into `symbols`, then the legend's words, then its default. The top row is first.
    /// The size in a header is not trusted to allocate this.
    cells: Vec<u32>,
}

impl MapReader<'_> {
    fn read(&mut self, rows: &TextRows, header: Option<Header>) -> Result<UVec2, MapError> {
        let mut widths = rows.iter().map(|row| row.cells().count());
        let width = match header {
            Some(header) => header.size.x as usize,
            None if self.pads => widths.max().unwrap_or(0),
            None => widths.next().unwrap_or(0),
        };
        let size = UVec2::from([width, rows.len()].map(|n| n.try_into().unwrap_or(u32::MAX)));
        Addresses::new(IVec2::ZERO, size).map_err(|error| rows.start().error(error))?;
        rows.iter().try_for_each(|row| self.read_row(row, width))?;
        header.map_or(Ok(()), |header| header.check_height(rows))?;
        Ok(size)
    }

    fn read_row(&mut self, row: TextRow, width: usize) -> Result<(), MapError> {
        let start = self.cells.len();
        for cell in row.cells() {
            self.cells.push(self.look_up(cell)?);
        }
        let found = self.cells.len() - start;
        if let Some(space) = self.position(' ').filter(|_| found < width) {
            self.cells.resize(start + width, space);
        } else if found == 0 {
            return Err(row.end().error(MapErrorKind::BlankRow));
        } else if found != width {
            let place = row.cells().nth(width).unwrap_or(row.end());
            let expected = width;
            return Err(place.error(MapErrorKind::RaggedRow { found, expected }));
        }
        Ok(())
    }

    fn position(&self, character: char) -> Option<u32> {
        let mut characters = self.symbols.iter().map(|symbol| symbol.character);
        Some(characters.position(|known| known == character)? as u32)
    }

    fn list_symbols(&self) -> String {
        let quote = |symbol: &Symbol| format!("{:?}", symbol.character);
        let words = self.legend.words.iter().map(|it| format!("{:?}", it.0));
        self.symbols
            .iter()
            .map(quote)
            .chain(words)
            .collect::<Vec<_>>()
            .join(" ")
    }

    fn look_up(&self, cell: TextSpan) -> Result<u32, MapError> {
        let (legend, after_symbols) = (self.legend, |index| (self.symbols.len() + index) as u32);
        let known = legend
            .word(cell.text)
            .map(after_symbols)
            .or_else(|| self.position(cell.symbol()?));
        let known = known.or_else(|| {
            (legend.otherwise.is_some() && !cell.text.is_empty())
                .then(|| after_symbols(legend.words.len()))
        });
        known.ok_or_else(|| {
            cell.error(match cell.text {
                "" => MapErrorKind::EmptyCell,
                text => MapErrorKind::UnknownSymbol {
                    found: error::excerpt(text),
                    known: self.list_symbols(),
                },
            })
        })
    }

    fn build(&self, size: UVec2) -> Result<TextMap, GridError> {
        let mut map = Map::new(Addresses::new(IVec2::ZERO, size)?);
        let paints = self.symbols.iter().map(|symbol| match &symbol.meaning {
            Meaning::Terrain(name) => {
                map.terrains.define(name, symbol.ground)?;
                Ok((Tile::OPEN, map.terrains.id(name)?))
            }
            _ => Ok((Tile::new(symbol.ground)?, TerrainId::default())),
        });
        let grounds = self
            .legend
            .words
            .iter()
            .map(|it| it.1)
            .chain(self.legend.otherwise);
        let paints = paints.chain(grounds.map(|it| Ok((Tile::new(it)?, TerrainId::default()))));
        let paints: Vec<_> = paints.collect::<Result<_, GridError>>()?;
        let mut markers = Markers(Vec::new());
        for (cell, &position) in area::cells_as_read(map.addresses().bounds).zip(&self.cells) {
            let (tile, terrain) = paints[position as usize];
            *map.tile_mut(cell) = tile;
            map.set_terrain(cell, terrain);
            if let Some(symbol) = self
                .symbols
                .get(position as usize)
                .filter(|it| it.meaning == Meaning::Marker)
            {
                markers.0.push((symbol.character, cell));
            }
        }
        let grid = NavGrid::from_map(map)?;
        Ok(TextMap { grid, markers })
    }
}
