//! Finds free cells for the holders that are put on held ones in one tick.
//!
//! Cells only fill up meanwhile, so a search goes on where the last one stopped. That keeps the work
//! for a heap of holders in proportion to their number.

use bevy::{math::IVec2, platform::collections::HashMap};

use crate::{graph::flood::Flood, grid::nav_grid::NavGrid};

/// A search that has seen this many cells serves all who start on one of them.
const SHARED_FROM: usize = 256;

/// A kind of walker, and the cell on which a search began.
type SearchStart = (usize, IVec2);

#[derive(Default)]
pub struct FreeCells<'a> {
    searches: HashMap<SearchStart, Flood<'a>>,
    shared: Vec<SearchStart>,
}

impl<'a> FreeCells<'a> {
    /// The nearest free cell that can be walked to from `start`, or from the middle of its heap.
    pub fn nearest(
        &mut self,
        grid: &'a NavGrid,
        kind: usize,
        start: IVec2,
        is_free: impl Fn(IVec2) -> bool,
    ) -> Option<IVec2> {
        let serves = |it: &SearchStart| it.0 == kind && self.searches[it].seen.contains(&start);
        let shared = self.shared.iter().copied().find(serves);
        let search = self.searches.entry(shared.unwrap_or((kind, start)));
        let search = search.or_insert_with(|| Flood::new(grid.walker_at(kind).graph(), start));
        let found = search.find(|&(cell, _)| is_free(cell));
        if shared.is_none() && search.seen.len() >= SHARED_FROM {
            self.shared.push((kind, start));
        }
        found.map(|(cell, _)| cell)
    }
}
