//! Runs the searches that are due. Each is a job that is resolved, searched and delivered.
//!
//! Plain requests run to their end, on as many threads as pay. All other searches take turns within
//! the budget, in rounds. The systems are exclusive because delivery fires events, and the time of their
//! observers counts against the budget.

mod assembly;
mod delivery;
pub mod job;
pub mod queue;
mod round;
pub mod shared_fields;
pub mod slots;

use bevy::prelude::*;

use super::{
    apply::apply_inbox,
    budget::{ALL, BudgetAccount, NO_BUDGET},
    grid_state::GridState,
    scheduler::{
        delivery::deliver,
        job::Job,
        queue::{PLAIN_LANE, QueueLane, Stage},
        round::Round,
        shared_fields::SharedFields,
        slots::{HANDLING_STEPS, Turn},
    },
};
use crate::{
    ecs::warnings::Warnings,
    grid::nav_grid::NavGrid,
    work::{budget::WorkBudget, threads},
};

/// Plain requests are answered this many at a time, which bounds the memory for any number of them.
const MOST_AT_ONCE: usize = 4096;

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
        let mut jobs: Vec<_> = std::iter::from_fn(|| next_job(world, state, PLAIN_LANE))
            .take(MOST_AT_ONCE)
            .collect();
        let (Some(grid), false) = (world.get_resource(), jobs.is_empty()) else {
            break;
        };
        // The first few for each goal go ahead, and show whether the others should share a field.
        let (samples, others): (Vec<_>, Vec<_>) = jobs.iter_mut().partition(|job| job.is_sample);
        for mut group in [samples, others] {
            search_to_the_end(grid, &mut state.fields, &mut group);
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
        if deliver_next(world, state) {
            finished += 1;
            continue;
        }
        let round = Round::next(state.queue.len(), budget);
        let mut turns = begin_round(world, state, round.steps, budget);
        if turns.is_empty() {
            break;
        }
        let grid = world.resource();
        for turn in &mut turns {
            turn.job.follow_entity(world, grid, &state.obstacles);
        }
        round.run(grid, &mut state.fields, &mut turns, budget);
        state.slots.end_round(turns, &mut state.queue);
        // One answer is delivered however late it is. Counted steps have paid for all of them.
        while deliver_next(world, state) {
            finished += 1;
            if budget.has_deadline() {
                break;
            }
        }
    }
    finished
}

fn begin_round(
    world: &mut World,
    state: &mut GridState,
    steps: u64,
    budget: &mut WorkBudget,
) -> Vec<Turn> {
    let mut slots = std::mem::take(&mut state.slots);
    slots.drop_cancelled(&mut state.queue, world.resource::<NavGrid>().version());
    slots.settle(&state.queue);
    let turns = slots.begin_round(steps, |lane, skips_trial| {
        loop {
            let job = next_job(world, state, lane)?;
            budget.spend(HANDLING_STEPS);
            if budget.is_spent() || !skips_trial(&job, &state.queue) {
                return Some(job);
            }
            state.queue.defer(job.ticket.entity);
        }
    });
    state.slots = slots;
    turns
}

/// Delivers a sliced job that is answered. Says whether there was one.
fn deliver_next(world: &mut World, state: &mut GridState) -> bool {
    let Some(grid) = world
        .get_resource::<NavGrid>()
        .filter(|_| state.is_ready(world))
    else {
        return false;
    };
    let Some(mut job) = state.slots.next_answered(&mut state.queue, grid.version()) else {
        return false;
    };
    job.follow_entity(world, grid, &state.obstacles);
    job.assemble(grid);
    state.fields.learn(grid, &job);
    deliver(world, &mut state.queue, job);
    true
}

/// Resolves the next order that waits in this lane.
fn next_job(world: &mut World, state: &mut GridState, lane: QueueLane) -> Option<Job> {
    while state.is_ready(world) {
        let ticket = state.queue.call(lane)?;
        match Job::new(world, &state.obstacles, ticket) {
            Some(mut job) => {
                if ticket.stage != Stage::Long {
                    job.is_sample = state.fields.expect(world.resource(), &job);
                }
                return Some(job);
            }
            None => state.queue.leave(ticket.entity),
        }
    }
    None
}

/// Runs plain jobs, which only read the grid.
fn search_to_the_end(grid: &NavGrid, fields: &mut SharedFields, jobs: &mut [&mut Job]) {
    for job in jobs.iter() {
        WorkBudget::finish(|budget| fields.extend_to(grid, job, budget));
    }
    threads::for_each(jobs.iter_mut(), |job| {
        job.search(
            grid,
            fields.serving(grid, job),
            &mut WorkBudget::steps(u64::MAX),
        );
        job.assemble(grid);
    });
    jobs.iter().for_each(|job| fields.learn(grid, job));
}
