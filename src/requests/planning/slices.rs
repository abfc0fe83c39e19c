//! Gives the queued orders their turns, for as long as the budget lasts.
//!
//! Each gets a short trial, in which most finish. The others wait for one of a few long slots, so
//! memory follows the searches under way, and a short search never waits for a long one to end.

use std::collections::VecDeque;

use bevy::prelude::*;

use super::{brief::Origin, delivery::deliver, job::Job, shared::SharedFields};
use crate::{
    grid::NavGrid,
    meter::{Meter, Progress, ready},
    requests::{
        obstacle::Covered,
        queue::{Queue, Stage, Ticket},
    },
};

const LONG_SLOTS: usize = 4;
const TRIAL_STEPS: u64 = 512;
/// While both have work, trials and long searches take turns of these lengths.
const LONG_TURN_STEPS: u64 = 512;
/// About what it takes to read an order from the world, or to write its answer.
const HANDLING_STEPS: u64 = 8;

struct Running {
    ticket: Ticket,
    job: Job,
    steps: u64,
}

#[derive(Default)]
pub struct Slots {
    trial: Option<Running>,
    long: VecDeque<Running>,
    /// How many more steps trials have had than long searches, while both had work.
    lead: i64,
}

impl Slots {
    pub fn work(&mut self, world: &mut World, fields: &mut SharedFields, meter: &mut Meter) {
        let Some(first) = world.get_resource::<NavGrid>().map(NavGrid::version) else {
            return;
        };
        let has_grid = |world: &World| {
            let grid = world.get_resource::<NavGrid>();
            grid.is_some_and(|grid| grid.version().is_same_grid(first))
        };
        while !meter.is_spent() && has_grid(world) {
            self.refill(world, fields, meter);
            let before = meter.spent();
            let sign = match (self.trial.is_some(), !self.long.is_empty()) {
                (false, false) => return,
                (true, true) if self.lead > 0 => -1,
                (true, true) => 1,
                (true, false) | (false, true) => 0,
            };
            if self.trial.is_some() && sign >= 0 {
                self.try_newcomer(world, fields, meter);
            } else if let Some(mut running) = self.long.pop_front()
                && meter.lend(LONG_TURN_STEPS, |meter| {
                    running.advance(world, fields, meter)
                }) == Progress::Paused
            {
                self.long.push_back(running);
            }
            self.lead += sign * (meter.spent() - before) as i64;
        }
    }

    /// Drops the searches that nobody wants any more, and begins others in their place.
    fn refill(&mut self, world: &mut World, fields: &mut SharedFields, meter: &mut Meter) {
        let (queue, now) = (
            world.resource::<Queue>(),
            world.resource::<NavGrid>().version(),
        );
        let is_wanted = |running: &Running| {
            queue.is_valid(running.ticket) && running.job.version.is_same_grid(now)
        };
        self.trial.take_if(|running| !is_wanted(running));
        self.long.retain(is_wanted);
        while self.long.len() < LONG_SLOTS
            && let Some(running) = Running::next(world, Stage::Long, fields, meter)
        {
            self.long.push_back(running);
        }
        if self.trial.is_none() {
            self.trial = Running::next(world, Stage::Trial, fields, meter);
        }
    }

    fn try_newcomer(&mut self, world: &mut World, fields: &mut SharedFields, meter: &mut Meter) {
        let Some(mut running) = self.trial.take() else {
            return;
        };
        let left = TRIAL_STEPS - running.steps;
        if meter.lend(left, |meter| running.advance(world, fields, meter)) != Progress::Paused {
            return;
        }
        if running.steps < TRIAL_STEPS {
            self.trial = Some(running);
        } else if self.long.len() < LONG_SLOTS {
            self.long.push_back(running);
        } else {
            world.resource_mut::<Queue>().defer(running.ticket.entity);
        }
    }
}

impl Running {
    fn next(
        world: &mut World,
        stage: Stage,
        fields: &mut SharedFields,
        meter: &mut Meter,
    ) -> Option<Self> {
        loop {
            let ticket = world.resource_mut::<Queue>().call(stage)?;
            meter.spend(HANDLING_STEPS);
            if let Some(job) = Job::new(world, ticket.entity) {
                if stage == Stage::Trial {
                    fields.expect(world.resource(), &job);
                }
                let steps = 0;
                return Some(Self { ticket, job, steps });
            }
            world.resource_mut::<Queue>().leave(ticket.entity);
        }
    }

    /// Delivers the answer when it has one.
    fn advance(
        &mut self,
        world: &mut World,
        fields: &mut SharedFields,
        meter: &mut Meter,
    ) -> Progress {
        let (job, before) = (&mut self.job, meter.spent());
        let own_cells = Covered::of(world, job.entity);
        let now = Origin::of(world, job.entity, &job.request);
        let mut grid = world.resource_mut::<NavGrid>();
        let progress = grid
            .bypass_change_detection()
            .without_obstacle(own_cells, |grid| {
                let mut field = None;
                if own_cells.is_none() && job.can_descend() {
                    ready!(fields.extend_to(grid, job, meter));
                    field = fields.serving(grid, job);
                }
                let result = ready!(job.advance(grid, field, meter));
                let outcome = job.lay(grid, result, Some(now));
                fields.learn(grid, job, &outcome);
                Progress::Done(outcome)
            });
        self.steps += meter.spent() - before;
        let outcome = ready!(progress);
        meter.spend(HANDLING_STEPS);
        world.resource_mut::<Queue>().leave(job.entity);
        deliver(world, job, outcome);
        Progress::Done(())
    }
}
