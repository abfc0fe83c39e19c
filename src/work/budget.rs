//! Counts work, so that any long job can stop and resume.

use std::{task::Poll, time::Duration};

use super::clock::SearchClock;

/// The steps between two readings of the clock. They take a few microseconds.
const CLOCK_INTERVAL: u64 = 128;

/// An allowance of work. A step is about what it takes to expand one cell.
#[derive(Clone)]
pub struct WorkBudget {
    spent: u64,
    /// Until this many steps are spent, neither the limit nor the clock is checked.
    checkpoint: u64,
    limit: u64,
    deadline: Option<(SearchClock, Duration)>,
}

impl WorkBudget {
    pub fn new(limit: u64, deadline: Option<(SearchClock, Duration)>) -> Self {
        Self {
            spent: 0,
            checkpoint: limit.min(deadline.as_ref().map_or(u64::MAX, |_| CLOCK_INTERVAL)),
            limit,
            deadline,
        }
    }

    pub fn steps(limit: u64) -> Self {
        Self::new(limit, None)
    }

    /// Runs a job to its end.
    #[inline]
    pub fn finish<T>(mut job: impl FnMut(&mut Self) -> Poll<T>) -> T {
        loop {
            if let Poll::Ready(result) = job(&mut Self::steps(u64::MAX)) {
                return result;
            }
        }
    }

    /// Whether the work ends by the clock, and so need not be the same in every run.
    pub fn has_deadline(&self) -> bool {
        self.deadline.is_some()
    }

    pub fn steps_left(&self) -> u64 {
        self.limit.saturating_sub(self.spent)
    }

    /// `None` without a deadline.
    pub fn time_left(&self) -> Option<Duration> {
        let (clock, end) = self.deadline.as_ref()?;
        Some(end.saturating_sub(clock.now()))
    }

    /// A separate budget for another thread, whose deadline comes `sooner` by this much.
    pub fn part(&self, steps: u64, sooner: Duration) -> Self {
        let deadline = self.deadline.clone();
        Self::new(
            steps,
            deadline.map(|(clock, end)| (clock, end.saturating_sub(sooner))),
        )
    }

    pub fn spent(&self) -> u64 {
        self.spent
    }

    #[inline]
    pub fn spend(&mut self, steps: u64) {
        self.spent += steps;
    }

    #[inline]
    pub fn is_spent(&mut self) -> bool {
        self.spent >= self.checkpoint && self.must_stop()
    }

    #[cold]
    pub fn must_stop(&mut self) -> bool {
        let is_late = |(clock, end): &(SearchClock, Duration)| clock.now() >= *end;
        if self.spent >= self.limit || self.deadline.as_ref().is_some_and(is_late) {
            return true;
        }
        self.checkpoint = self.limit.min(self.spent + CLOCK_INTERVAL);
        false
    }

    /// Lets a job use at most `steps` of what is left.
    #[inline]
    pub fn lend<T>(&mut self, steps: u64, job: impl FnOnce(&mut Self) -> T) -> T {
        let limit = self.limit;
        self.limit = limit.min(self.spent.saturating_add(steps));
        self.checkpoint = self.checkpoint.min(self.limit);
        let result = job(self);
        self.limit = limit;
        result
    }
}
