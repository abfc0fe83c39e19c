//! The sliced searches that are under way, and whose turn it is.
//!
//! Each search gets a short trial, in which most finish. The others wait for one of a few long
//! slots. So memory follows the searches under way, and a short search never waits for a long one.

use std::collections::VecDeque;

use super::{
    job::Job,
    queue::{Queue, Stage},
};
use crate::map::journal::GridVersion;

const LONG_SLOTS: usize = 4;
/// The length of a trial, and of each turn of a long search.
const TURN_STEPS: u64 = 512;

#[derive(Default)]
pub struct Slots {
    trial: Option<Job>,
    long: VecDeque<Job>,
    /// How many more steps trials have had than long searches, while both had work.
    lead: i64,
}

impl Slots {
    /// Drops the jobs that have left the queue. Those for another grid start again.
    pub fn drop_cancelled(&mut self, queue: &mut Queue, grid: GridVersion) {
        for job in self.trial.iter().chain(&self.long) {
            if !job.version.is_same_grid(grid) && queue.is_valid(job.ticket) {
                queue.defer(job.ticket.entity);
            }
        }
        self.trial.take_if(|job| !queue.is_valid(job.ticket));
        self.long.retain(|job| queue.is_valid(job.ticket));
    }

    /// The stages that have room for another job.
    pub fn vacancies(&self) -> impl Iterator<Item = Stage> + use<> {
        let long = (self.long.len() < LONG_SLOTS).then_some(Stage::Long);
        long.into_iter()
            .chain(self.trial.is_none().then_some(Stage::Trial))
    }

    pub fn admit(&mut self, job: Job) {
        match job.ticket.stage {
            Stage::Trial => self.trial = Some(job),
            _ => self.long.push_back(job),
        }
    }

    /// Takes out the job whose turn it is, with the steps that it may use.
    pub fn next_turn(&mut self) -> Option<(Job, u64)> {
        let trial = self
            .trial
            .take_if(|_| self.lead <= 0 || self.long.is_empty());
        let trial = trial
            .map(|job| (TURN_STEPS - job.steps, job))
            .map(|(steps, job)| (job, steps));
        trial.or_else(|| Some((self.long.pop_front()?, TURN_STEPS)))
    }

    pub fn count_turn(&mut self, job: &mut Job, steps: u64) {
        job.steps += steps;
        match job.ticket.stage {
            Stage::Trial if !self.long.is_empty() => self.lead += steps as i64,
            Stage::Long if self.trial.is_some() => self.lead -= steps as i64,
            _ => {}
        }
    }

    /// Takes back a job that is not done.
    pub fn put_back(&mut self, mut job: Job, queue: &mut Queue) {
        if job.steps >= TURN_STEPS {
            job.ticket.stage = Stage::Long;
        }
        match job.ticket.stage {
            Stage::Long if self.long.len() == LONG_SLOTS => queue.defer(job.ticket.entity),
            _ => self.admit(job),
        }
    }
}
