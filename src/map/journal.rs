//! The recent edits of a grid, for whoever holds a result that they may outdate.

use std::{
    collections::VecDeque,
    ops::BitOrAssign,
    sync::atomic::{AtomicU64, Ordering},
};

use bevy::math::IRect;

use super::area;

/// A reader further behind than this is told that everything changed.
const KEPT_EDITS: usize = 4096;

/// What an edit did, to at least one cell and one kind of walker.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Effect {
    pub closed: bool,
    pub dearer: bool,
    /// Something opened or grew cheaper.
    pub eased: bool,
}

impl Effect {
    pub const NONE: Self = Self {
        closed: false,
        dearer: false,
        eased: false,
    };
    pub const CLOSED: Self = Self {
        closed: true,
        ..Self::NONE
    };
    pub const DEARER: Self = Self {
        dearer: true,
        ..Self::NONE
    };
    pub const EASED: Self = Self {
        eased: true,
        ..Self::NONE
    };
    pub const ALL: Self = Self {
        closed: true,
        dearer: true,
        eased: true,
    };
}

impl BitOrAssign for Effect {
    fn bitor_assign(&mut self, other: Self) {
        self.closed |= other.closed;
        self.dearer |= other.dearer;
        self.eased |= other.eased;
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
    /// Each with its batch.
    edits: VecDeque<(u64, Edit)>,
    batch: u64,
}

impl Default for Journal {
    fn default() -> Self {
        static IDENTITIES: AtomicU64 = AtomicU64::new(0);
        let identity = IDENTITIES.fetch_add(1, Ordering::Relaxed);
        Self {
            version: GridVersion {
                identity,
                revision: 0,
            },
            edits: VecDeque::new(),
            batch: 0,
        }
    }
}

impl Clone for Journal {
    /// A copy of a grid goes its own way, so it is another grid.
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
        self.edits.push_back((self.batch, Edit { area, effect }));
        self.version.revision += 1;
    }

    /// The edits after `version`, or `None` if they are not all known.
    pub fn since(&self, version: GridVersion) -> Option<impl Iterator<Item = Edit>> {
        let same_grid = version.is_same_grid(self.version);
        let missed = same_grid.then(|| self.version.revision - version.revision)?;
        let first = (self.edits.len() as u64).checked_sub(missed)?;
        Some(self.edits.range(first as usize..).map(|&(_, edit)| edit))
    }

    /// Makes the edits so far older than all that follow. Those of one batch count as simultaneous.
    pub fn end_batch(&mut self) {
        self.batch += 1;
    }

    /// The areas that closed together with `area`, or since. `None` if no known edit closed it.
    pub fn closed_along_with(&self, area: IRect) -> Option<impl Iterator<Item = IRect>> {
        let edits = self.edits.iter().rev();
        let there = edits
            .clone()
            .filter(|(_, edit)| area::overlap(edit.area, area).is_some());
        let closings = there
            .skip_while(|(_, edit)| !edit.effect.closed)
            .take_while(|(_, edit)| edit.effect.closed || !edit.effect.eased);
        let first = closings.filter(|(_, edit)| edit.effect.closed).last()?.0;
        let recent = edits.take_while(move |(batch, _)| *batch >= first);
        Some(recent.filter_map(|(_, edit)| edit.effect.closed.then_some(edit.area)))
    }
}
