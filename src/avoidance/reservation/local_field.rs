//! The cost to go from the cells around a stretch of a path.
//!
//! A holder that is pushed off its path needs this field to find the way on. A search back from the
//! goal would keep memory for the whole map in each holder, so this one starts some cells ahead and
//! stays in a window, which grows only if the holder cannot be reached within it.
//! Over open ground the cost follows from the distance, and takes neither a search nor memory.

use bevy::math::{IRect, IVec2};

use crate::{graph::metric::Metric, topology::area};

pub const UNSEEN: u64 = u64::MAX;
/// The cost of a cell that the search must not enter. No other cost is lower.
pub const BARRED: u64 = 0;
const AT_LINK_EXIT: u64 = 1;
pub const AT_END: u64 = 2;

pub struct LocalField {
    pub window: IRect,
    pub costs: FieldCosts,
    /// The index in the path of the cell that the field leads to.
    pub end: usize,
    /// Where the path goes next, if that is over a link.
    pub link_exit: Option<IVec2>,
    /// There is no way around the fixed holders, so the holder walks up to them and waits.
    pub ignores_fixed: bool,
}

pub enum FieldCosts {
    /// As if nothing lay between any cell and `to`.
    Straight { to: IVec2, metric: Metric },
    /// For each cell of the window.
    Searched(Vec<u64>),
}

impl LocalField {
    #[inline]
    pub fn cost(&self, cell: IVec2) -> Option<u64> {
        if self.link_exit == Some(cell) {
            return Some(AT_LINK_EXIT);
        }
        let index = self.index(cell)?;
        let cost = match &self.costs {
            FieldCosts::Straight { to, metric } => AT_END + metric.across(cell - to),
            FieldCosts::Searched(costs) => costs[index],
        };
        (cost != BARRED && cost != UNSEEN).then_some(cost)
    }

    pub fn is_searched(&self) -> bool {
        matches!(self.costs, FieldCosts::Searched(_))
    }

    /// Whether the field knows a step onward from the cell.
    pub fn leads_on_from(&self, cell: IVec2) -> bool {
        self.cost(cell)
            .is_some_and(|cost| cost > AT_END || self.link_exit.is_some())
    }

    #[inline]
    pub fn index(&self, cell: IVec2) -> Option<usize> {
        let inside = self.window.contains(cell);
        inside.then(|| area::index(self.window, cell))
    }
}
