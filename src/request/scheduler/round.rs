//! One round of sliced searches. Steps are allotted beforehand, so threads change no result.

use crate::{ecs::per_grid::PerGrid, request::grid_state::GridState};
use bevy::prelude::World;
use std::{
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use super::{
    queue::Stage,
    slots::{TRIAL_STEPS, Turn},
};
use crate::work::{budget::WorkBudget, threads};

/// With fewer searches waiting, or less time left, waking threads does not pay.
const FEWEST_TO_SHARE: usize = 4;
const SHORTEST_TO_SHARE: Duration = Duration::from_micros(250);
/// Threads are woken at once if long searches have this many steps, besides the first one's.
const WORTH_WAKING_STEPS: u64 = 2048;
const MOST_STEPS: u64 = 1 << 16;
/// A large round leaves one part in this of the budget. That is time to deliver its answers, or
/// room for each search to finish its last step.
const RESERVE_DIVISOR: u32 = 8;

pub struct Round {
    /// The steps to share out.
    pub steps: u64,
    /// By how much it ends before the budget does.
    reserve: Duration,
}

impl Round {
    /// A large round if enough waits to keep several threads busy, and otherwise one short turn.
    pub fn next(waiting: usize, budget: &WorkBudget) -> Self {
        let left = budget.steps_left();
        let small = Self {
            steps: left.min(TRIAL_STEPS),
            reserve: Duration::ZERO,
        };
        if waiting < FEWEST_TO_SHARE || left < WORTH_WAKING_STEPS {
            return small;
        }
        match budget.time_left() {
            Some(time) if time < SHORTEST_TO_SHARE => small,
            time => Self {
                steps: MOST_STEPS.min(left - left / u64::from(RESERVE_DIVISOR)),
                reserve: time.unwrap_or_default() / RESERVE_DIVISOR,
            },
        }
    }

    pub fn run(
        &self,
        world: &World,
        grids: &mut PerGrid<GridState>,
        turns: &mut [Turn],
        budget: &mut WorkBudget,
    ) {
        // Shared fields grow on this thread, as the searches only read them.
        let mut ready = Vec::with_capacity(turns.len());
        for turn in turns {
            let before = budget.spent();
            let (grid, fields) = (
                turn.job.grid_in(world),
                &mut grids.entry(turn.job.grid).fields,
            );
            let extend = |budget: &mut WorkBudget| fields.extend_to(grid, &turn.job, budget);
            let progress = budget.lend(turn.allotted, extend);
            turn.spent = budget.spent() - before;
            ready.extend(progress.is_ready().then_some(turn));
        }
        let spent = |turns: &[&mut Turn]| turns.iter().map(|turn| turn.spent).sum::<u64>();
        let (on_fields, is_late) = (spent(&ready), AtomicBool::new(false));
        let search = |turn: &mut &mut Turn| {
            if is_late.load(Ordering::Relaxed) {
                return;
            }
            let mut part = budget.part(turn.allotted.saturating_sub(turn.spent), self.reserve);
            let (grid, field) = grids.searched_by(world, &turn.job);
            turn.job.search(grid, field, &mut part);
            turn.spent += part.spent();
            if part.has_deadline() && !turn.job.is_answered() && part.steps_left() > 0 {
                is_late.store(true, Ordering::Relaxed);
            }
        };
        let long = ready.iter().filter(|it| it.job.ticket.stage == Stage::Long);
        if long.skip(1).map(|it| it.allotted).sum::<u64>() >= WORTH_WAKING_STEPS {
            threads::for_each_at_once(ready.iter_mut(), search);
        } else {
            threads::for_each(ready.iter_mut(), search);
        }
        budget.spend(spent(&ready) - on_fields);
    }
}
