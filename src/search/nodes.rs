//! What a search knows of each cell, in memory that follows the cells it touches.

use std::hint::select_unpredictable;

use bevy::math::IVec2;

use super::{Arrival, Ledger, Reached};
use crate::graph::spot::Spot;

/// Nodes are kept in square pages of this many cells a side.
const SIDE: i32 = 8;
const PAGE: usize = (SIDE * SIDE) as usize;

#[derive(Clone, Copy, Default)]
pub struct Node {
    pub g: u64,
    pub parent: Spot,
    pub arrival: Arrival,
    pub closed: bool,
}

/// When a cell takes another way to it.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Revisit {
    /// When it is cheaper. This keeps paths cheapest under any estimate that is not too high.
    #[default]
    Always,
    /// When it is cheaper and the cell is not yet closed.
    WhileOpen,
    Never,
}

#[derive(Clone, Copy)]
struct PageUse {
    /// Which nodes belong to this search; the rest hold leftovers.
    seen: u64,
    tile: u32,
}

#[derive(Default)]
pub struct Nodes {
    tiles_per_row: u32,
    /// Each tile's page. An entry counts only if that page names the tile in turn, so nothing has
    /// to be cleared between searches.
    directory: Vec<u32>,
    used: Vec<PageUse>,
    pages: Vec<[Node; PAGE]>,
    pub revisit: Revisit,
}

impl Nodes {
    /// Forgets everything, and makes room for a graph of this extent.
    pub fn reset(&mut self, extent: IVec2) {
        let tiles = (extent + (SIDE - 1)) / SIDE;
        self.tiles_per_row = tiles.x as u32;
        if self.directory.len() < tiles.element_product() as usize {
            self.directory = vec![0; tiles.element_product() as usize];
        }
        self.used.clear();
        self.revisit = Revisit::default();
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.pages) + size_of_val(&*self.directory)
    }

    #[inline]
    fn locate(&self, spot: Spot) -> (u32, usize) {
        let (x, y, side) = (spot.x() as u32, spot.y() as u32, SIDE as u32);
        let tile = y / side * self.tiles_per_row + x / side;
        (tile, (y % side * side + x % side) as usize)
    }

    #[inline]
    fn page_of(&self, tile: u32) -> Option<usize> {
        let page = self.directory[tile as usize] as usize;
        (self.used.get(page)?.tile == tile).then_some(page)
    }

    #[inline]
    fn add_page(&mut self, tile: u32) -> usize {
        let page = self.used.len();
        self.directory[tile as usize] = page as u32;
        self.used.push(PageUse { seen: 0, tile });
        if page == self.pages.len() {
            self.grow();
        }
        page
    }

    #[cold]
    fn grow(&mut self) {
        self.pages.push([Node::default(); PAGE]);
    }

    #[inline]
    pub fn get(&self, spot: Spot) -> Option<&Node> {
        let (tile, slot) = self.locate(spot);
        let page = self.page_of(tile)?;
        (self.used[page].seen >> slot & 1 == 1).then(|| &self.pages[page][slot])
    }

    pub fn iter(&self) -> impl Iterator<Item = (Spot, &Node)> {
        self.used.iter().zip(&self.pages).flat_map(|(used, page)| {
            let left = (used.tile % self.tiles_per_row) as i32 * SIDE;
            let bottom = (used.tile / self.tiles_per_row) as i32 * SIDE;
            let mut seen = used.seen;
            std::iter::from_fn(move || {
                let slot = (seen != 0).then(|| seen.trailing_zeros() as i32)?;
                seen &= seen - 1;
                let spot = Spot::new(left + slot % SIDE, bottom + slot / SIDE);
                Some((spot, &page[slot as usize]))
            })
        })
    }
}

impl Ledger for Nodes {
    #[inline(always)]
    fn improve(&mut self, spot: Spot, g: u64, parent: Spot, arrival: Arrival) -> bool {
        let (tile, slot) = self.locate(spot);
        let page = self.page_of(tile).unwrap_or_else(|| self.add_page(tile));
        let (seen, node) = (&mut self.used[page].seen, &mut self.pages[page][slot]);
        let to_beat = match self.revisit {
            Revisit::Always => node.g,
            Revisit::WhileOpen if !node.closed => node.g,
            _ => 0,
        };
        // One branch to mispredict instead of two.
        if g >= select_unpredictable(*seen >> slot & 1 == 1, to_beat, u64::MAX) {
            return false;
        }
        *seen |= 1 << slot;
        *node = Node {
            g,
            parent,
            arrival,
            closed: false,
        };
        true
    }

    #[inline]
    fn close(&mut self, spot: Spot, key: u64) -> Option<Reached> {
        let (tile, slot) = self.locate(spot);
        let node = &mut self.pages[self.directory[tile as usize] as usize][slot];
        let was_closed = std::mem::replace(&mut node.closed, true);
        (!was_closed).then_some(Reached {
            spot,
            g: node.g,
            key,
            arrival: node.arrival,
        })
    }
}
