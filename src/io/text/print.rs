//! A grid as a drawing.

use std::fmt;

use bevy::math::{IVec2, ivec2};

use super::legend::{Format, Legend, Meaning, Symbol};
use crate::{
    grid::nav_grid::NavGrid,
    map::{cost, cost::CLOSED, terrain::Ground},
};

impl NavGrid {
    /// Draws the grid, top row first, so that [`TextMap::parse`](super::TextMap::parse) reads it
    /// back. A cell that the legend has no character for gets the one nearest in cost. Markers,
    /// edges, links, obstacles and upper floors are not drawn.
    pub fn to_text(&self, legend: &Legend) -> String {
        let symbols = legend.over(Format::Drawing);
        let bounds = self.bounds();
        let mut text = String::new();
        for y in (bounds.min.y..=bounds.max.y).rev() {
            let row = (bounds.min.x..=bounds.max.x).map(|x| self.symbol(ivec2(x, y), &symbols));
            text.extend(row.chain(['\n']));
        }
        text
    }

    fn symbol(&self, cell: IVec2, symbols: &[Symbol]) -> char {
        let tile = self.map.tile(cell);
        let ground = Ground::from_cost(match self.map.terrains.cost(self.map.terrain(cell)) {
            factor if factor == CLOSED || tile.is_wall() => CLOSED,
            factor => cost::product(factor, tile.cost()),
        });
        let mismatch = |symbol: &Symbol| match (&symbol.meaning, symbol.ground, ground) {
            (Meaning::Terrain(name), ..) if self.terrain(cell) == Some(name) && !tile.is_wall() => {
                0.0
            }
            (Meaning::Plain, Ground::Closed, Ground::Closed) => 1.0,
            (Meaning::Plain, Ground::Cost(a), Ground::Cost(b)) => a.max(b) / a.min(b),
            _ => f32::INFINITY,
        };
        let fitting = symbols.iter().filter(|symbol| mismatch(symbol).is_finite());
        let nearest = fitting.min_by(|a, b| mismatch(a).total_cmp(&mismatch(b)));
        nearest.map_or('?', |symbol| symbol.character)
    }
}

/// Draws the grid with the default [`Legend`]. See [`NavGrid::to_text`].
impl fmt::Display for NavGrid {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.to_text(&Legend::default()))
    }
}
