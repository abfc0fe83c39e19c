//! What sliced work may use in a frame, and what it did use.

use std::time::Duration;

use bevy::{platform::time::Instant, prelude::*};

use super::queue::Queue;
use crate::meter::Meter;

/// What all sliced work may use per frame, however many fixed ticks the frame has: time-sliced
/// searches, their smoothing, replanning and the upkeep of tables. The default is 1 ms.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Resource, Default, Clone, PartialEq)]
pub enum SearchBudget {
    /// By the clock.
    Time(Duration),
    /// In counted work, which gives the same paths in the same frames on every machine. A step is
    /// about the work of expanding one cell.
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
pub struct PathStats {
    /// The searches finished so far, replans included.
    pub searches: u64,
    /// The steps of sliced work done so far.
    pub steps: u64,
    /// The sliced searches that are queued or under way.
    pub waiting: usize,
    /// The time in that frame that counted against the [`SearchBudget`].
    pub sliced_time: Duration,
    /// The time in that frame for all planning: sliced work, plain requests and their observers.
    pub total_time: Duration,
}

/// This frame's account.
#[derive(Resource, Default)]
pub struct Spending {
    pub searches: u64,
    pub steps: u64,
    pub sliced_time: Duration,
    pub total_time: Duration,
}

/// How much of what is left a job may take.
#[derive(Clone, Copy)]
pub enum Share {
    All = 1,
    Half = 2,
}

impl SearchBudget {
    pub(crate) fn is_zero(self) -> bool {
        matches!(self, Self::Time(Duration::ZERO) | Self::Steps(0))
    }

    pub(crate) fn of(world: &World) -> Self {
        world.get_resource().copied().unwrap_or_default()
    }
}

/// Runs `job` on a share of what is left of this frame's budget, if anything is.
pub fn spend<T>(
    world: &mut World,
    share: Share,
    job: impl FnOnce(&mut World, &mut Meter) -> T,
) -> Option<T> {
    let (spent, started) = (world.resource::<Spending>(), Instant::now());
    let mut meter = match SearchBudget::of(world) {
        SearchBudget::Time(time) => {
            let left = time.saturating_sub(spent.sliced_time) / share as u32;
            (!left.is_zero()).then(|| Meter::new(u64::MAX, started.checked_add(left)))?
        }
        SearchBudget::Steps(steps) => {
            let left = u64::from(steps).saturating_sub(spent.steps) / share as u64;
            (left > 0).then(|| Meter::steps(left))?
        }
    };
    let result = job(world, &mut meter);
    let mut spent = world.resource_mut::<Spending>();
    spent.steps += meter.spent();
    spent.sliced_time += started.elapsed();
    Some(result)
}

/// Runs work that cannot wait. It counts against a budget of time, but leaves the searches a
/// quarter of it.
pub fn charge<T>(world: &mut World, job: impl FnOnce(&mut World) -> T) -> T {
    let started = Instant::now();
    let result = job(world);
    if let SearchBudget::Time(time) = SearchBudget::of(world) {
        let spent = &mut world.resource_mut::<Spending>().sliced_time;
        *spent = (*spent + started.elapsed())
            .min(time - time / 4)
            .max(*spent);
    }
    result
}

pub fn close_frame(mut spent: ResMut<Spending>, mut stats: ResMut<PathStats>, queue: Res<Queue>) {
    let spent = std::mem::take(&mut *spent);
    *stats = PathStats {
        searches: stats.searches + spent.searches,
        steps: stats.steps + spent.steps,
        waiting: queue.len(),
        sliced_time: spent.sliced_time,
        total_time: spent.total_time,
    };
}
