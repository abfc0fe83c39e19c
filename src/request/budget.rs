//! What sliced work may use in a frame, and what it did use.

use std::time::Duration;

use bevy::prelude::*;

use super::grid_state::RequestState;
use crate::work::{budget::WorkBudget, clock::SearchClock};

/// What all sliced work may use: time-sliced searches, their smoothing, replanning and the upkeep of
/// tables. The default is 1 ms.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Resource, Default, Clone, PartialEq)]
#[type_path = "bevy_gridpath::requests::budget"]
pub enum SearchBudget {
    /// By the clock, in each frame, however many fixed ticks the frame has.
    Time(Duration),
    /// In counted work, in each run of the plugin's schedule. That gives the same paths in the same
    /// ticks on every machine. A step is about the work of expanding one cell.
    Steps(u32),
}

impl Default for SearchBudget {
    fn default() -> Self {
        Self::Time(Duration::from_millis(1))
    }
}

/// What the plugin has been doing, as of the end of the last frame.
#[derive(Resource, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Resource, Default, Clone)]
#[non_exhaustive]
#[type_path = "bevy_gridpath::requests::budget"]
pub struct PathStats {
    /// The searches finished so far, replans included.
    pub searches: u64,
    /// The steps of sliced work done so far.
    pub steps: u64,
    /// The sliced searches that are queued or under way, and the paths that wait to be checked
    /// against edits.
    pub waiting: usize,
    /// The time in that frame that counted against the [`SearchBudget`].
    pub sliced_time: Duration,
    /// The time in that frame for all planning: sliced work, plain requests and their observers.
    pub total_time: Duration,
}

pub const NO_BUDGET: &str = "is waiting because the SearchBudget is zero: raise it";

/// A job may take all of what is left of the budget, or a part of it.
pub const ALL: u32 = 1;
pub const HALF: u32 = 2;
pub const QUARTER: u32 = 4;

/// What has been spent of this frame's budget.
#[derive(Resource, Default)]
pub struct BudgetAccount {
    /// `None` until the plugin has run in this frame.
    limit: Option<(SearchBudget, SearchClock)>,
    /// The app's main schedule is running. A game that runs a schedule by hand has no frames.
    is_in_frame: bool,
    pub searches: u64,
    steps: u64,
    /// The part of `steps` that earlier ticks of this frame spent.
    earlier_steps: u64,
    sliced_time: Duration,
    pub total_time: Duration,
}

impl BudgetAccount {
    pub fn now(&self) -> Duration {
        self.limit
            .as_ref()
            .map_or(Duration::ZERO, |(_, clock)| clock.now())
    }

    pub fn is_zero(&self) -> bool {
        matches!(
            self.limit,
            Some((
                SearchBudget::Time(Duration::ZERO) | SearchBudget::Steps(0),
                _
            ))
        )
    }

    /// Runs `job` on one part in `divisor` of what is left, if anything is.
    pub fn spend<T>(&mut self, divisor: u32, job: impl FnOnce(&mut WorkBudget) -> T) -> Option<T> {
        let ((limit, clock), started) = (self.limit.as_ref()?, self.now());
        let mut budget = match *limit {
            SearchBudget::Time(time) => {
                let left = time.saturating_sub(self.sliced_time) / divisor;
                let deadline = started.checked_add(left).map(|end| (clock.clone(), end));
                (!left.is_zero()).then(|| WorkBudget::new(u64::MAX, deadline))?
            }
            SearchBudget::Steps(steps) => {
                let left = u64::from(steps).saturating_sub(self.steps - self.earlier_steps)
                    / u64::from(divisor);
                (left > 0).then(|| WorkBudget::steps(left))?
            }
        };
        let result = job(&mut budget);
        let elapsed = self.now().saturating_sub(started);
        self.steps += budget.spent();
        self.count(elapsed, divisor != ALL);
        Some(result)
    }

    /// Runs work that cannot wait.
    pub fn charge(&mut self, job: impl FnOnce()) {
        let started = self.now();
        job();
        self.count(self.now().saturating_sub(started), true);
    }

    /// Work that comes before the searches leaves them a quarter of the time, however long it took.
    /// Under a coarse clock, one tick of which may be the whole budget, they would otherwise starve.
    fn count(&mut self, elapsed: Duration, precedes_searches: bool) {
        self.total_time += elapsed;
        let most = match self.limit {
            Some((SearchBudget::Time(time), _)) if precedes_searches => {
                self.sliced_time.max(time - time / 4)
            }
            _ => Duration::MAX,
        };
        self.sliced_time = (self.sliced_time + elapsed).min(most);
    }
}

pub fn begin_frame(mut account: ResMut<BudgetAccount>) {
    account.is_in_frame = true;
}

pub fn is_outside_frame(account: Res<BudgetAccount>) -> bool {
    !account.is_in_frame
}

pub fn open_account(
    mut account: ResMut<BudgetAccount>,
    budget: Option<Res<SearchBudget>>,
    clock: Res<SearchClock>,
) {
    account.earlier_steps = account.steps;
    account.limit = Some((
        budget.as_deref().copied().unwrap_or_default(),
        clock.clone(),
    ));
}

/// Whether the plugin has planned in this frame. It has not if the game has switched its sets off.
pub fn is_account_open(account: Res<BudgetAccount>) -> bool {
    account.limit.is_some()
}

pub fn close_account(
    mut account: ResMut<BudgetAccount>,
    mut stats: ResMut<PathStats>,
    state: Res<RequestState>,
) {
    let spent = std::mem::take(&mut *account);
    let backlogs = state.grids.iter().map(|(_, it)| it.backlog.len());
    *stats = PathStats {
        searches: stats.searches + spent.searches,
        steps: stats.steps + spent.steps,
        waiting: state.queue.len() + backlogs.sum::<usize>(),
        sliced_time: spent.sliced_time,
        total_time: spent.total_time,
    };
}
