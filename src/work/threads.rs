//! Spreads independent jobs over threads. No result depends on how they are spread.

use std::{sync::Mutex, time::Duration};

use bevy::{
    platform::time::Instant,
    tasks::{ComputeTaskPool, TaskPool},
};

/// Waking another thread pays only for a batch that takes longer than this.
const WORTH_SHARING: Duration = Duration::from_micros(40);

/// Uses the app's compute pool if there is one, and this thread.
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

/// For long jobs. Without an app it uses a pool of its own, and leaves the app to set up Bevy's.
pub fn for_each_on_all_cores<I: ExactSizeIterator + Send>(jobs: I, run: impl Fn(I::Item) + Sync) {
    match ComputeTaskPool::try_get() {
        Some(pool) => share(pool, jobs, run),
        None if jobs.len() > 1 => share(&TaskPool::new(), jobs, run),
        None => jobs.for_each(run),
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
