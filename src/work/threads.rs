//! Spreads independent jobs over threads. No result depends on how they are spread.

use std::{sync::Mutex, time::Duration};

use bevy::{
    platform::time::Instant,
    tasks::{ComputeTaskPool, TaskPool},
};

/// Waking another thread pays only for a batch that takes longer than this.
const WORTH_SHARING: Duration = Duration::from_micros(40);

/// Runs the jobs on this thread. If they take long, the app's compute pool helps.
pub fn for_each<I: ExactSizeIterator + Send>(mut jobs: I, run: impl Fn(I::Item) + Sync) {
    let started = Instant::now();
    while let Some(job) = jobs.next() {
        run(job);
        if jobs.len() > 1
            && started.elapsed() > WORTH_SHARING
            && let Some(pool) = ComputeTaskPool::try_get()
        {
            return share(pool, jobs, run);
        }
    }
}

/// Runs jobs that are known to take long, with the help of the app's compute pool from the start.
pub fn for_each_at_once<I: ExactSizeIterator + Send>(jobs: I, run: impl Fn(I::Item) + Sync) {
    match ComputeTaskPool::try_get() {
        Some(pool) => share(pool, jobs, run),
        None => jobs.for_each(run),
    }
}

/// Runs long jobs on all cores. Without an app, a temporary pool is used instead of Bevy's.
pub fn for_each_on_all_cores<I: ExactSizeIterator + Send>(jobs: I, run: impl Fn(I::Item) + Sync) {
    if ComputeTaskPool::try_get().is_none() && jobs.len() > 1 {
        share(&TaskPool::new(), jobs, run);
    } else {
        for_each_at_once(jobs, run);
    }
}

fn share<I: ExactSizeIterator + Send>(pool: &TaskPool, jobs: I, run: impl Fn(I::Item) + Sync) {
    let helpers = pool.thread_num().min(jobs.len().saturating_sub(1));
    let jobs = Mutex::new(jobs);
    let take = || jobs.lock().ok()?.next();
    let work = || std::iter::from_fn(take).for_each(&run);
    pool.scope(|scope| {
        for _ in 0..helpers {
            scope.spawn(async { work() });
        }
        work();
    });
}
