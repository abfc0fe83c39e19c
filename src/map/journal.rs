//! The recent edits of a grid, from which a reader can tell whether its result is out of date.

use std::{
    collections::VecDeque,
    ops::BitOrAssign,
    sync::atomic::{AtomicU64, Ordering},
};

use bevy::math::IRect;

/// A reader further behind than this is told that everything changed.
const KEPT_EDITS: usize = 4096;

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
}

/// One state of one grid. Compare two to learn whether a grid was edited or replaced in between;
/// Bevy's change detection cannot tell that from the plugin's own upkeep.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GridVersion {
    identity: u64,
    revision: u64,
}

impl GridVersion {
    pub(crate) const NO_GRID: Self = Self {
        identity: u64::MAX,
        revision: 0,
    };

    /// Whether both are states of one grid, with the same bounds, layout and movement.
    pub fn is_same_grid(self, other: Self) -> bool {
        self.identity == other.identity
    }
}

pub struct Journal {
    version: GridVersion,
    edits: VecDeque<Edit>,
}

impl Default for Journal {
    fn default() -> Self {
        static IDENTITIES: AtomicU64 = AtomicU64::new(0);
        let (identity, revision) = (IDENTITIES.fetch_add(1, Ordering::Relaxed), 0);
        Self {
            version: GridVersion { identity, revision },
            edits: VecDeque::new(),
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

    pub fn record(&mut self, area: IRect, effect: Effect) {
        if self.edits.len() == KEPT_EDITS {
            self.edits.pop_front();
        }
        self.edits.push_back(Edit { area, effect });
        self.version.revision += 1;
    }

    /// The edits after `version`. If they are not all known, that is one edit of all of `bounds`.
    pub fn since(&self, version: GridVersion, bounds: IRect) -> Vec<Edit> {
        let oldest = self.version.revision - self.edits.len() as u64;
        let first = version.revision.checked_sub(oldest);
        match first.filter(|_| version.is_same_grid(self.version)) {
            Some(first) => self.edits.range(first as usize..).copied().collect(),
            None => vec![Edit {
                area: bounds,
                effect: Effect::ALL,
            }],
        }
    }
}
