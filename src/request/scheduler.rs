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

use super::grid_state::GridState;
use crate::ecs::{
    local_grid::LocalGridList,
    per_grid::{GridId, PerGrid},
};
use bevy::prelude::*;

use super::{
    apply::apply_inbox,
    budget::{ALL, BudgetAccount, NO_BUDGET},
    grid_state::RequestState,
    scheduler::{
        delivery::deliver,
        job::Job,
        queue::{PLAIN_LANE, QueueLane, Stage},
        round::Round,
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
        for (id, state) in state
            .grids
            .iter_mut()
            .filter(|(_, it)| !it.fields.is_empty())
        {
            state.fields.age(id.get(world));
        }
        answer_plain(world, state, account);
        let searches = account.spend(ALL, |budget| take_turns(world, state, budget));
        account.searches += searches.unwrap_or(0);
        let warnings = world.resource::<Warnings>();
        let needs_resource =
            state.queue.has_parked() || world.resource::<LocalGridList>().0.is_empty();
        if !world.contains_resource::<NavGrid>() && needs_resource && state.queue.len() > 0 {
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
    job: impl FnOnce(&mut World, &mut RequestState, &mut BudgetAccount),
) {
    let mut account = std::mem::take(&mut *world.resource_mut::<BudgetAccount>());
    RequestState::scope(world, |world, state| job(world, state, &mut account));
    *world.resource_mut() = account;
}

fn answer_plain(world: &mut World, state: &mut RequestState, account: &mut BudgetAccount) {
    account.charge(|| apply_inbox(world, state));
    let started = account.now();
    state.queue.unpark(|entity| {
        state
            .grids
            .ready(world, GridId::of(world, entity))
            .is_some()
    });
    loop {
        let mut jobs: Vec<_> = std::iter::from_fn(|| next_job(world, state, PLAIN_LANE))
            .take(MOST_AT_ONCE)
            .collect();
        if jobs.is_empty() {
            break;
        }
        // The first few for each goal go ahead, and show whether the others should share a field.
        let (samples, others): (Vec<_>, Vec<_>) = jobs.iter_mut().partition(|job| job.is_sample);
        for mut group in [samples, others] {
            search_to_the_end(world, &mut state.grids, &mut group);
        }
        account.searches += jobs.iter().filter(|job| !job.is_guided).count() as u64;
        jobs.into_iter()
            .for_each(|job| deliver(world, &mut state.queue, job));
    }
    account.total_time += account.now().saturating_sub(started);
}

/// Gives the sliced searches their turns for as long as the budget lasts. Returns how many ended.
fn take_turns(world: &mut World, state: &mut RequestState, budget: &mut WorkBudget) -> u64 {
    let mut finished = 0;
    // Observers take time but no steps, so this looks at the clock itself.
    while !budget.must_stop() {
        if deliver_next(world, state, &mut finished) {
            continue;
        }
        let round = Round::next(state.queue.len(), budget);
        let mut turns = begin_round(world, state, round.steps, budget);
        if turns.is_empty() {
            break;
        }
        for Turn { job, .. } in &mut turns {
            job.follow_entity(
                world,
                job.grid_in(world),
                &state.grids.entry(job.grid).obstacles,
            );
        }
        round.run(world, &mut state.grids, &mut turns, budget);
        state.slots.end_round(turns, &mut state.queue);
        // One answer is delivered however late it is. Counted steps have paid for all of them.
        while deliver_next(world, state, &mut finished) {
            if budget.has_deadline() {
                break;
            }
        }
    }
    finished
}

fn begin_round(
    world: &mut World,
    state: &mut RequestState,
    steps: u64,
    budget: &mut WorkBudget,
) -> Vec<Turn> {
    let mut slots = std::mem::take(&mut state.slots);
    slots.drop_cancelled(&mut state.queue, |job| state.grids.version_for(world, job));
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
fn deliver_next(world: &mut World, state: &mut RequestState, searches: &mut u64) -> bool {
    let version = |job: &Job| state.grids.version_for(world, job);
    let Some(mut job) = state.slots.next_answered(&mut state.queue, version) else {
        return false;
    };
    let (
        grid,
        GridState {
            obstacles, fields, ..
        },
    ) = (job.grid_in(world), state.grids.entry(job.grid));
    job.follow_entity(world, grid, obstacles);
    job.assemble(grid);
    fields.learn(grid, &job);
    *searches += u64::from(!job.is_guided);
    deliver(world, &mut state.queue, job);
    true
}

/// Resolves the next order that waits in this lane.
fn next_job(world: &mut World, state: &mut RequestState, lane: QueueLane) -> Option<Job> {
    loop {
        let ticket = state.queue.call(lane)?;
        let id = GridId::of(world, ticket.entity);
        if state.grids.ready(world, id).is_none() {
            state.queue.park(ticket);
            continue;
        }
        let GridState {
            obstacles, fields, ..
        } = state.grids.entry(id);
        match Job::new(world, id, obstacles, ticket) {
            Some(mut job) => {
                if ticket.stage != Stage::Long {
                    job.is_sample = fields.expect(job.grid_in(world), &job);
                }
                return Some(job);
            }
            None => state.queue.leave(ticket.entity),
        }
    }
}

/// Runs plain jobs, which only read their grids.
fn search_to_the_end(world: &World, grids: &mut PerGrid<GridState>, jobs: &mut [&mut Job]) {
    for job in jobs.iter() {
        let fields = &mut grids.entry(job.grid).fields;
        WorkBudget::finish(|budget| fields.extend_to(job.grid_in(world), job, budget));
    }
    threads::for_each(jobs.iter_mut(), |job| {
        let (grid, field) = grids.searched_by(world, job);
        job.search(grid, field, &mut WorkBudget::steps(u64::MAX));
        job.assemble(grid);
    });
    for job in jobs {
        grids.entry(job.grid).fields.learn(job.grid_in(world), job);
    }
}
