//! Runs the searches that are due. Each is a job that is resolved, searched and delivered.
//!
//! Plain requests run to their end, on as many threads as pay. All other searches take turns within
//! the budget. The systems are exclusive because delivery fires events, and the time of their
//! observers counts against the budget.

mod assembly;
mod delivery;
pub mod job;
pub mod queue;
pub mod shared_fields;
pub mod slots;

use std::task::{Poll, ready};

use bevy::prelude::*;

use super::{
    apply::apply_inbox,
    budget::{ALL, BudgetAccount, NO_BUDGET},
    grid_state::GridState,
    scheduler::{delivery::deliver, job::Job, queue::Stage, shared_fields::SharedFields},
};
use crate::{
    ecs::warnings::Warnings,
    grid::nav_grid::NavGrid,
    work::{budget::WorkBudget, threads},
};

/// Plain requests are answered this many at a time, which bounds the memory for any number of them.
const MOST_AT_ONCE: usize = 4096;
/// About what it takes to read an order from the world, or to write its answer.
const HANDLING_STEPS: u64 = 8;

pub fn run(world: &mut World) {
    with_account(world, |world, state, account| {
        state.fields.age(world.get_resource());
        answer_plain(world, state, account);
        let searches = account.spend(ALL, |budget| take_turns(world, state, budget));
        account.searches += searches.unwrap_or(0);
        let warnings = world.resource::<Warnings>();
        if !world.contains_resource::<NavGrid>() && state.queue.len() > 0 {
            warnings.once(
                "a PathRequest",
                "is waiting because there is no NavGrid: insert one as a resource",
            );
        } else if account.is_zero() && state.queue.len() > 0 {
            warnings.once("sliced work", NO_BUDGET);
        }
    });
}

/// Answers the plain requests that have come since [`run`].
pub fn run_plain(world: &mut World) {
    with_account(world, answer_plain);
}

fn with_account(
    world: &mut World,
    job: impl FnOnce(&mut World, &mut GridState, &mut BudgetAccount),
) {
    let mut account = std::mem::take(&mut *world.resource_mut::<BudgetAccount>());
    GridState::scope(world, |world, state| job(world, state, &mut account));
    *world.resource_mut() = account;
}

fn answer_plain(world: &mut World, state: &mut GridState, account: &mut BudgetAccount) {
    account.charge(|| apply_inbox(world, state));
    let started = account.now();
    loop {
        let mut jobs: Vec<_> = std::iter::from_fn(|| next_job(world, state, Stage::Plain))
            .take(MOST_AT_ONCE)
            .collect();
        let (Some(grid), false) = (world.get_resource(), jobs.is_empty()) else {
            break;
        };
        // The first few for each goal go ahead, and show whether the others should share a field.
        let (samples, others): (Vec<_>, Vec<_>) = jobs.iter_mut().partition(|job| job.is_sample);
        for mut group in [samples, others] {
            WorkBudget::finish(|budget| search(grid, &mut state.fields, &mut group, budget));
        }
        account.searches += jobs.len() as u64;
        jobs.into_iter()
            .for_each(|job| deliver(world, &mut state.queue, job));
    }
    account.total_time += account.now().saturating_sub(started);
}

/// Gives the sliced searches their turns for as long as the budget lasts. Returns how many ended.
fn take_turns(world: &mut World, state: &mut GridState, budget: &mut WorkBudget) -> u64 {
    let mut finished = 0;
    // Observers take time but no steps, so this looks at the clock itself.
    while !budget.must_stop() && state.is_ready(world) {
        state
            .slots
            .drop_cancelled(&mut state.queue, world.resource::<NavGrid>().version());
        while let Some(job) = state
            .slots
            .vacancies()
            .find_map(|stage| next_job(world, state, stage))
        {
            budget.spend(HANDLING_STEPS);
            state.slots.admit(job);
        }
        let Some((mut job, steps)) = state.slots.next_turn() else {
            break;
        };
        let (grid, before) = (world.resource(), budget.spent());
        job.follow_entity(world, grid, &state.obstacles);
        let progress = budget.lend(steps, |budget| {
            search(grid, &mut state.fields, &mut [&mut job], budget)
        });
        state.slots.count_turn(&mut job, budget.spent() - before);
        if progress.is_pending() {
            state.slots.put_back(job, &mut state.queue);
        } else {
            budget.spend(HANDLING_STEPS);
            finished += 1;
            deliver(world, &mut state.queue, job);
        }
    }
    finished
}

/// Resolves the next order that waits for this stage.
fn next_job(world: &mut World, state: &mut GridState, stage: Stage) -> Option<Job> {
    while state.is_ready(world) {
        let ticket = state.queue.call(stage)?;
        match Job::new(world, &state.obstacles, ticket) {
            Some(mut job) => {
                if stage != Stage::Long {
                    job.is_sample = state.fields.expect(world.resource(), &job);
                }
                return Some(job);
            }
            None => state.queue.leave(ticket.entity),
        }
    }
    None
}

/// Advances jobs, which only read the grid. Several jobs each get a copy of the budget.
fn search(
    grid: &NavGrid,
    fields: &mut SharedFields,
    jobs: &mut [&mut Job],
    budget: &mut WorkBudget,
) -> Poll<()> {
    for job in jobs.iter() {
        ready!(fields.extend_to(grid, job, budget));
    }
    match jobs {
        [job] => job.advance(grid, fields.serving(grid, job), budget),
        _ => threads::for_each(jobs.iter_mut(), |job| {
            job.advance(grid, fields.serving(grid, job), &mut budget.clone())
        }),
    }
    if !jobs.iter().all(|job| job.is_done()) {
        return Poll::Pending;
    }
    jobs.iter().for_each(|job| fields.learn(grid, job));
    Poll::Ready(())
}
