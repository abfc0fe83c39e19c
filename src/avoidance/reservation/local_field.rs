//! The cost to go from the cells around a stretch of a path.
//!
//! A holder that is pushed off its path needs this field to find the way on. A search back from the
//! goal would keep memory for the whole map in each holder, so this one starts some cells ahead and
//! stays in a window, which grows only if the holder cannot be reached within it.

use bevy::math::{IRect, IVec2};

use crate::topology::area;

pub const UNSEEN: u64 = u64::MAX;
/// The cost of a cell that the search must not enter. No other cost is lower.
pub const BARRED: u64 = 0;
const AT_LINK_EXIT: u64 = 1;
pub const AT_END: u64 = 2;

#[derive(Default)]
pub struct LocalField {
    pub window: IRect,
    pub costs: Vec<u64>,
    /// The index in the path of the cell that the field leads to.
    pub end: usize,
    /// Where the path goes next, if that is over a link.
    pub link_exit: Option<IVec2>,
    /// There is no way around the fixed holders, so the holder walks up to them and waits.
    pub ignores_fixed: bool,
}

impl LocalField {
    pub fn cost(&self, cell: IVec2) -> Option<u64> {
        if self.link_exit == Some(cell) {
            return Some(AT_LINK_EXIT);
        }
        let cost = self.costs[self.index(cell)?];
        (cost != BARRED && cost != UNSEEN).then_some(cost)
    }

    #[inline]
    pub fn index(&self, cell: IVec2) -> Option<usize> {
        let inside = self.window.contains(cell);
        inside.then(|| area::index(self.window, cell))
    }
}
