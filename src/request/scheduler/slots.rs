//! The sliced searches that are under way, and how a round of steps is shared among them.
//!
//! Each search gets a short trial, in which most finish. The others go on in a slot of their
//! priority. So memory follows the searches under way, and a short search never waits for a long one.

use std::{array, collections::VecDeque};

use super::{
    job::Job,
    queue::{Queue, QueueLane, Stage},
};
use crate::{map::journal::GridVersion, request::path_request::Priority};

/// The length of a trial, and the unit in which steps are shared out.
pub const TRIAL_STEPS: u64 = 512;
/// About what it takes to read an order from the world and to write its answer.
pub const HANDLING_STEPS: u64 = 16;
/// A round has at most this many trials of each priority.
const MOST_TRIALS: usize = 32;
/// A long search runs this far before the next has its turn. With tables, most need one turn.
const TURN_STEPS: u64 = 4096;
/// So many long searches of each priority take turns.
const RUNNING_SLOTS: usize = 4;
/// So many of each priority are kept. Those that do not run hold only the memory of their trial.
const KEPT_SLOTS: usize = 32;
/// With more than half of this many overruns, a trial for a far goal is likely to be lost work.
const MOST_OVERRUNS: u8 = 8;
/// No lane has to make up for more than this.
const LONGEST_LEAD: u64 = 2 * TURN_STEPS * step_price(Priority::Low);

/// Of lanes with equal claims, the first has its turn.
const LANES: [QueueLane; 6] = [
    (Stage::Trial, Priority::High),
    (Stage::Long, Priority::High),
    (Stage::Trial, Priority::Normal),
    (Stage::Long, Priority::Normal),
    (Stage::Trial, Priority::Low),
    (Stage::Long, Priority::Low),
];

type ByLane<T> = [T; LANES.len()];

/// What a step counts for, which shares steps out as 12 to 3 to 1.
const fn step_price(priority: Priority) -> u64 {
    match priority {
        Priority::High => 1,
        Priority::Normal => 4,
        Priority::Low => 12,
    }
}

/// A job's part in a round.
pub struct Turn {
    pub job: Job,
    pub allotted: u64,
    pub spent: u64,
}

#[derive(Default)]
pub struct Slots {
    jobs: ByLane<VecDeque<Job>>,
    /// The price of the steps that each lane has had more than the others.
    lead: ByLane<u64>,
    is_busy: ByLane<bool>,
    /// The jobs that wait only to be delivered.
    answered: VecDeque<Job>,
    /// By how many the latest searches for far goals that outlasted a trial outnumber the others.
    overruns: u8,
}

impl Slots {
    /// Drops the jobs that have left the queue. Those for other nodes start again.
    pub fn drop_cancelled(&mut self, queue: &mut Queue, version: impl Fn(&Job) -> GridVersion) {
        for jobs in &mut self.jobs {
            jobs.retain(|job| still_counts(job, queue, version(job)));
        }
    }

    /// Notes which lanes have work. The others save up no claim.
    pub fn settle(&mut self, queue: &Queue) {
        self.is_busy = array::from_fn(|at| !self.jobs[at].is_empty() || queue.has_any(LANES[at]));
        let least = next_lane(self.is_busy, self.lead).map_or(u64::MAX, |at| self.lead[at]);
        self.lead = self
            .lead
            .map(|it| it.saturating_sub(least).min(LONGEST_LEAD));
    }

    /// Takes out the jobs of a round, the most urgent first, and shares `steps` among them. A round
    /// no longer than a trial has one job. `admit` resolves the next order that waits in a lane,
    /// and sends those that its test names to wait for a long slot.
    pub fn begin_round(
        &mut self,
        mut steps: u64,
        mut admit: impl FnMut(QueueLane, &dyn Fn(&Job, &Queue) -> bool) -> Option<Job>,
    ) -> Vec<Turn> {
        let (mut lead, mut is_busy, mut turns) = (self.lead, self.is_busy, Vec::<Turn>::new());
        // The places in `turns` of each lane's jobs. The turn of the last one is being filled.
        let mut running = ByLane::<VecDeque<usize>>::default();
        let is_single = steps <= TRIAL_STEPS;
        let (kept, overruns) = (self.jobs.each_ref().map(VecDeque::len), self.overruns);
        let skips_trial = |job: &Job, queue: &Queue| {
            let at = place_of((Stage::Long, job.ticket.priority));
            job.ticket.stage == Stage::Trial
                && overruns > MOST_OVERRUNS / 2
                && !can_keep(at, kept[at], queue)
                && job.is_far()
        };
        while let Some(at) = next_lane(is_busy, lead).filter(|_| steps > 0) {
            let (lane @ (stage, priority), places) = (LANES[at], &mut running[at]);
            if places.back().is_none_or(|&it| turns[it].is_whole()) {
                let jobs = &mut self.jobs[at];
                let most = if stage == Stage::Long {
                    RUNNING_SLOTS
                } else {
                    MOST_TRIALS
                };
                // A waiting order goes before a search that has had a whole turn.
                if places.len() + jobs.len() < most
                    && jobs.front().is_none_or(|job| job.steps >= TURN_STEPS)
                    && let Some(job) = admit(lane, &skips_trial)
                {
                    steps = steps.saturating_sub(HANDLING_STEPS).max(1);
                    jobs.push_front(job);
                }
                if let Some(job) = jobs.pop_front_if(|_| places.len() < most) {
                    places.push_back(turns.len());
                    turns.push(Turn::of(job));
                } else if stage == Stage::Long && !places.is_empty() {
                    places.rotate_left(1);
                } else {
                    is_busy[at] = false;
                    continue;
                }
            }
            let turn = &mut turns[places[places.len() - 1]];
            let part = steps.min(TRIAL_STEPS - (turn.job.steps + turn.allotted) % TRIAL_STEPS);
            turn.allotted += part;
            lead[at] += part * step_price(priority);
            steps = if is_single { 0 } else { steps - part };
        }
        turns
    }

    /// Takes back the jobs of a round.
    pub fn end_round(&mut self, turns: Vec<Turn>, queue: &mut Queue) {
        let mut moving_on = Vec::new();
        for Turn { mut job, spent, .. } in turns.into_iter().rev() {
            let (at, length) = (lane_of(&job), turn_length(&job));
            let ends_turn = job.steps % length + spent >= length;
            self.lead[at] += spent * step_price(job.ticket.priority);
            job.steps += spent;
            if job.is_far() && (job.is_answered() || ends_turn) {
                self.overruns = match job.is_answered() && job.steps <= TRIAL_STEPS {
                    true => self.overruns.saturating_sub(1),
                    false => MOST_OVERRUNS.min(self.overruns + 1),
                };
            }
            if job.is_answered() {
                self.answered.push_back(job);
            } else if ends_turn {
                moving_on.push(job);
            } else {
                self.jobs[at].push_front(job);
            }
        }
        let answered = self.answered.make_contiguous();
        answered.sort_by_key(|job| job.ticket.number);
        // Long searches keep their places among the running, ahead of any that end their trial.
        moving_on.reverse();
        moving_on.sort_by_key(|job| job.ticket.stage == Stage::Trial);
        for mut job in moving_on {
            let was_long = std::mem::replace(&mut job.ticket.stage, Stage::Long) == Stage::Long;
            let at = lane_of(&job);
            let jobs = &mut self.jobs[at];
            if was_long {
                jobs.insert(jobs.len().min(RUNNING_SLOTS - 1), job);
            } else if can_keep(at, jobs.len(), queue) {
                jobs.push_back(job);
            } else {
                queue.defer(job.ticket.entity);
            }
        }
    }

    /// The answered job with the oldest ticket.
    pub fn next_answered(
        &mut self,
        queue: &mut Queue,
        version: impl Fn(&Job) -> GridVersion,
    ) -> Option<Job> {
        std::iter::from_fn(|| self.answered.pop_front())
            .find(|job| still_counts(job, queue, version(job)))
    }
}

impl Turn {
    fn of(job: Job) -> Self {
        Self {
            job,
            allotted: 0,
            spent: 0,
        }
    }

    /// Whether the allotted steps bring the job to the end of a turn.
    fn is_whole(&self) -> bool {
        (self.job.steps + self.allotted).is_multiple_of(turn_length(&self.job))
    }
}

fn next_lane(is_busy: ByLane<bool>, lead: ByLane<u64>) -> Option<usize> {
    let busy = (0..LANES.len()).filter(|&at| is_busy[at]);
    busy.min_by_key(|&at| lead[at])
}

/// Whether a long lane that has so many jobs can keep one more, without its jumping the queue.
fn can_keep(at: usize, jobs: usize, queue: &Queue) -> bool {
    jobs < KEPT_SLOTS && !queue.has_any(LANES[at])
}

fn lane_of(job: &Job) -> usize {
    place_of((job.ticket.stage, job.ticket.priority))
}

fn place_of(lane: QueueLane) -> usize {
    let at = LANES.iter().position(|&it| it == lane);
    at.expect("a plain job takes no turns")
}

fn turn_length(job: &Job) -> u64 {
    match job.ticket.stage {
        Stage::Long => TURN_STEPS,
        _ => TRIAL_STEPS,
    }
}

fn still_counts(job: &Job, queue: &mut Queue, grid: GridVersion) -> bool {
    if !job.version.has_same_nodes(grid) && queue.is_valid(job.ticket) {
        queue.defer(job.ticket.entity);
    }
    queue.is_valid(job.ticket)
}
