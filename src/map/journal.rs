//! The recent edits of a grid, from which a reader can tell whether its result is out of date.

use std::{
    collections::VecDeque,
    ops::BitOrAssign,
    sync::atomic::{AtomicU64, Ordering},
};

use bevy::{
    math::{IRect, IVec2},
    platform::collections::HashMap,
};

use super::cost::Cost;

/// A reader further behind than this is told that everything changed.
const KEPT_EDITS: usize = 4096;
/// The earlier costs of at least this many cells are remembered, and of at most twice as many.
const KEPT_COSTS: usize = 8192;

/// What an edit did, to at least one cell and one kind of walker.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Effect {
    pub closed: bool,
    pub costlier: bool,
    /// A cost decreased, or something opened.
    pub decreased: bool,
}

impl Effect {
    pub const NONE: Self = Self {
        closed: false,
        costlier: false,
        decreased: false,
    };
    pub const CLOSED: Self = Self {
        closed: true,
        ..Self::NONE
    };
    pub const COSTLIER: Self = Self {
        costlier: true,
        ..Self::NONE
    };
    pub const DECREASED: Self = Self {
        decreased: true,
        ..Self::NONE
    };
    pub const ALL: Self = Self {
        closed: true,
        costlier: true,
        decreased: true,
    };
}

impl BitOrAssign for Effect {
    fn bitor_assign(&mut self, other: Self) {
        self.closed |= other.closed;
        self.costlier |= other.costlier;
        self.decreased |= other.decreased;
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Edit {
    pub area: IRect,
    pub effect: Effect,
    /// The edit made no cell cheaper than it has been at this revision or since.
    pub restores: Option<Revision>,
    /// The state that it changed. For an edit that stands for many, later than any.
    pub follows: Revision,
    /// The two cells, if the edit was of the edge between them.
    pub edge: Option<[IVec2; 2]>,
}

impl Edit {
    /// An edit that may have done anything to these cells.
    pub fn unknown(area: IRect) -> Self {
        Self {
            area,
            effect: Effect::ALL,
            restores: None,
            follows: Revision(u64::MAX),
            edge: None,
        }
    }
}

/// Orders the states of one grid.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Revision(u64);

/// A kind of walker, and a place in its graph.
type CostKey = (usize, IVec2);

/// One state of one grid. Compare two to learn whether a grid was edited or replaced in between;
/// Bevy's change detection cannot tell that from the plugin's own upkeep.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GridVersion {
    identity: u64,
    revision: u64,
    /// How often the grid has grown, and how often that has moved its cells in memory.
    growths: u32,
    numberings: u32,
}

impl GridVersion {
    pub(crate) const NO_GRID: Self = Self {
        identity: u64::MAX,
        revision: 0,
        growths: 0,
        numberings: 0,
    };

    pub(crate) fn revision(self) -> Revision {
        Revision(self.revision)
    }

    /// Whether both are states of one grid, with the same bounds, layout and movement.
    pub fn is_same_grid(self, other: Self) -> bool {
        self.shares_history(other) && self.growths == other.growths
    }

    /// Whether edits and growth lead from one state to the other.
    #[inline]
    pub(crate) fn shares_history(self, other: Self) -> bool {
        self.identity == other.identity
    }

    /// Whether the nodes of one state stand for the same cells in the other.
    #[inline]
    pub(crate) fn has_same_nodes(self, other: Self) -> bool {
        self.shares_history(other) && self.numberings == other.numberings
    }
}

pub struct Journal {
    version: GridVersion,
    edits: VecDeque<Edit>,
    /// What cells cost until they last closed or grew more costly. The newer entries come first.
    earlier_costs: [HashMap<CostKey, (Cost, Revision)>; 2],
}

impl Default for Journal {
    fn default() -> Self {
        static IDENTITIES: AtomicU64 = AtomicU64::new(0);
        let identity = IDENTITIES.fetch_add(1, Ordering::Relaxed);
        Self {
            version: GridVersion {
                identity,
                ..GridVersion::NO_GRID
            },
            edits: VecDeque::new(),
            earlier_costs: Default::default(),
        }
    }
}

impl Clone for Journal {
    /// A copy of a grid is edited separately, so it counts as another grid.
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Journal {
    pub fn version(&self) -> GridVersion {
        self.version
    }

    pub fn revision(&self) -> Revision {
        self.version.revision()
    }

    pub fn note_growth(&mut self) {
        self.version.growths += 1;
    }

    pub fn note_renumbering(&mut self) {
        self.version.numberings += 1;
        self.earlier_costs = Default::default();
    }

    /// Remembers the cost of a cell that the next edit closes or makes more costly.
    pub fn note_rise(&mut self, cell: CostKey, before: Cost) {
        if self.earlier_costs[0].len() == KEPT_COSTS {
            self.earlier_costs.swap(0, 1);
            self.earlier_costs[0].clear();
        }
        let entry = (before, self.revision());
        self.earlier_costs[0].insert(cell, entry);
    }

    /// When the cell last cost this much or less, if that is known.
    pub fn last_as_cheap(&self, cell: CostKey, cost: Cost) -> Option<Revision> {
        let &(before, until) = self.earlier_costs.iter().find_map(|it| it.get(&cell))?;
        (before <= cost).then_some(until)
    }

    pub fn record(&mut self, area: IRect, effect: Effect) {
        self.push(Edit {
            effect,
            ..Edit::unknown(area)
        });
    }

    pub fn push(&mut self, edit: Edit) {
        if self.edits.len() == KEPT_EDITS {
            self.edits.pop_front();
        }
        let follows = self.revision();
        self.edits.push_back(Edit { follows, ..edit });
        self.version.revision += 1;
    }

    /// The edits after `version`. If they are not all known, that is one edit of all of `bounds`.
    pub fn since(&self, version: GridVersion, bounds: IRect) -> Vec<Edit> {
        let oldest = self.version.revision - self.edits.len() as u64;
        let first = version.revision.checked_sub(oldest);
        match first.filter(|_| version.shares_history(self.version)) {
            Some(first) => self.edits.range(first as usize..).copied().collect(),
            None => vec![Edit::unknown(bounds)],
        }
    }
}
