//! What a search knows of each cell, in memory that grows with the cells that it touches.

use std::hint::select_unpredictable;

use bevy::math::IVec2;

use super::best_first::{Arrival, ClosedNode, NodeStore};
use crate::graph::node::NodeId;

/// Records are kept in square pages of this many cells a side.
const SIDE: i32 = 8;
const PAGE: usize = (SIDE * SIDE) as usize;

#[derive(Clone, Copy, Default)]
pub struct NodeRecord {
    pub g: u64,
    pub parent: NodeId,
    pub arrival: Arrival,
    pub closed: bool,
}

/// When a new way to a cell replaces the known one.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Revisit {
    /// When the new way is cheaper. This keeps paths cheapest under any estimate that is not too
    /// high.
    #[default]
    Always,
    /// When the new way is cheaper and the cell is not yet closed.
    WhileOpen,
    Never,
}

#[derive(Clone, Copy)]
struct PageUse {
    /// A bit for each record of this search. The other records are left from earlier searches.
    seen: u64,
    tile: u32,
}

#[derive(Default)]
pub struct PagedStore {
    tiles_per_row: u32,
    /// The tiles of numbered nodes follow those of the cells.
    cell_tiles: u32,
    /// Each tile's page. An entry counts only if that page names the tile in turn, so nothing has
    /// to be cleared between searches.
    directory: Vec<u32>,
    used: Vec<PageUse>,
    pages: Vec<[NodeRecord; PAGE]>,
    pub revisit: Revisit,
    /// How often a closed cell was opened again.
    pub reopenings: u64,
}

impl PagedStore {
    /// Forgets everything, and makes room for a graph of this extent.
    pub fn reset(&mut self, extent: IVec2) {
        let tiles = (extent + (SIDE - 1)) / SIDE;
        (self.tiles_per_row, self.cell_tiles) = (tiles.x as u32, tiles.element_product() as u32);
        if self.directory.len() < tiles.element_product() as usize {
            self.directory = vec![0; tiles.element_product() as usize];
        }
        self.used.clear();
        (self.revisit, self.reopenings) = (Revisit::default(), 0);
    }

    /// Makes room for this many [numbered](NodeId::numbered) nodes too.
    pub fn reserve_numbered(&mut self, count: usize) {
        let tiles = self.cell_tiles as usize + count.div_ceil(PAGE);
        self.directory.resize(tiles.max(self.directory.len()), 0);
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.pages) + size_of_val(&*self.directory)
    }

    #[inline]
    fn locate(&self, node: NodeId) -> (u32, usize) {
        if let Some(number) = node.number() {
            return (
                self.cell_tiles + number / PAGE as u32,
                number as usize % PAGE,
            );
        }
        let (x, y, side) = (node.x() as u32, node.y() as u32, SIDE as u32);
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
        self.pages.push([NodeRecord::default(); PAGE]);
    }

    #[inline]
    pub fn get(&self, node: NodeId) -> Option<&NodeRecord> {
        let (tile, slot) = self.locate(node);
        let page = self.page_of(tile)?;
        (self.used[page].seen >> slot & 1 == 1).then(|| &self.pages[page][slot])
    }

    pub fn iter(&self) -> impl Iterator<Item = (NodeId, &NodeRecord)> {
        self.used.iter().zip(&self.pages).flat_map(|(used, page)| {
            let left = (used.tile % self.tiles_per_row) as i32 * SIDE;
            let bottom = (used.tile / self.tiles_per_row) as i32 * SIDE;
            let mut seen = used.seen;
            std::iter::from_fn(move || {
                let slot = (seen != 0).then(|| seen.trailing_zeros() as i32)?;
                seen &= seen - 1;
                let node = NodeId::new(left + slot % SIDE, bottom + slot / SIDE);
                Some((node, &page[slot as usize]))
            })
        })
    }
}

impl NodeStore for PagedStore {
    #[inline(always)]
    fn improve(&mut self, node: NodeId, g: u64, parent: NodeId, arrival: Arrival) -> bool {
        let (tile, slot) = self.locate(node);
        let page = self.page_of(tile).unwrap_or_else(|| self.add_page(tile));
        let (seen, record) = (&mut self.used[page].seen, &mut self.pages[page][slot]);
        let to_beat = match self.revisit {
            Revisit::Always => record.g,
            Revisit::WhileOpen if !record.closed => record.g,
            _ => 0,
        };
        // One branch to mispredict instead of two.
        if g >= select_unpredictable(*seen >> slot & 1 == 1, to_beat, u64::MAX) {
            return false;
        }
        self.reopenings += *seen >> slot & u64::from(record.closed);
        *seen |= 1 << slot;
        *record = NodeRecord {
            g,
            parent,
            arrival,
            closed: false,
        };
        true
    }

    #[inline]
    fn close(&mut self, node: NodeId, key: u64) -> Option<ClosedNode> {
        let (tile, slot) = self.locate(node);
        let record = &mut self.pages[self.directory[tile as usize] as usize][slot];
        let was_closed = std::mem::replace(&mut record.closed, true);
        (!was_closed).then_some(ClosedNode {
            node,
            g: record.g,
            key,
            arrival: record.arrival,
        })
    }
}
