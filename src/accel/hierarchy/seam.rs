//! Finds the line across a part of the grid that passes the fewest open cells.

use std::ops::RangeInclusive;

/// What an open cell and a wall cost a seam, and what a line costs at the edge of the band.
const OPEN_PRICE: u32 = 256;
const WALL_PRICE: u32 = 4;
const STRAYING_PRICE: usize = 32;

/// What a seam would meet at one position of a line.
#[derive(Clone, Copy)]
pub enum SeamCell {
    Open,
    Wall,
    /// A cell of another part of the grid.
    Foreign,
}

/// For each line, the first and last position of the seam on it. Its cells touch by their sides, so
/// no diagonal step crosses it.
pub type Seam = Vec<(i32, i32)>;

/// A search that takes one line at a time.
#[derive(Clone)]
pub struct SeamSearch {
    band: RangeInclusive<i32>,
    /// The price of leaving the last line at each offset in the band.
    prices: Vec<u32>,
    /// For each line and offset, the offset at which the seam entered that line.
    entries: Vec<u16>,
}

impl SeamSearch {
    /// The seam stays within these positions.
    pub fn new(band: RangeInclusive<i32>) -> Self {
        Self {
            prices: vec![0; band.clone().count()],
            band,
            entries: Vec::new(),
        }
    }

    pub fn lines(&self) -> usize {
        self.entries.len() / self.prices.len()
    }

    /// Returns the number of cells that it has read.
    pub fn add_line(&mut self, cell_at: impl Fn(i32) -> SeamCell) -> usize {
        let (width, prices) = (self.prices.len(), &mut self.prices);
        let price = |(offset, position): (usize, i32)| {
            let straying = (offset.abs_diff(width / 2) * STRAYING_PRICE / width) as u32;
            match cell_at(position) {
                SeamCell::Open => straying + OPEN_PRICE,
                SeamCell::Wall => straying + WALL_PRICE,
                SeamCell::Foreign => straying,
            }
        };
        let cells: Vec<_> = self.band.clone().enumerate().map(price).collect();
        prices
            .iter_mut()
            .zip(&cells)
            .for_each(|(sum, cell)| *sum += cell);
        let first = self.entries.len();
        self.entries.extend(0..width as u16);
        let entries = &mut self.entries[first..];
        let rightwards = (1..width).map(|to| (to - 1, to));
        for (from, to) in rightwards.chain((1..width).rev().map(|from| (from, from - 1))) {
            if prices[from] + cells[to] < prices[to] {
                (prices[to], entries[to]) = (prices[from] + cells[to], entries[from]);
            }
        }
        width
    }

    /// The cheapest seam so far, and its price.
    pub fn cheapest(&self) -> (u32, Seam) {
        let (width, first) = (self.prices.len(), *self.band.start());
        let mut exit = (0..width).min_by_key(|&it| self.prices[it]).unwrap_or(0);
        let (price, mut seam) = (self.prices[exit], vec![(0, 0); self.lines()]);
        for (run, entries) in seam.iter_mut().zip(self.entries.chunks(width)).rev() {
            let entry = usize::from(entries[exit]);
            *run = (
                first + entry.min(exit) as i32,
                first + entry.max(exit) as i32,
            );
            exit = entry;
        }
        (price, seam)
    }
}
