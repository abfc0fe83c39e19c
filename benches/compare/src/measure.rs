//! Clocks, averages and heap use.

use std::{
    hint::black_box,
    sync::LazyLock,
    time::{Duration, Instant},
};

use anyhow::Result;
use cpu_time::ThreadTime;

use crate::options::Options;

/// The least that timing nothing at all takes. Some calls last only a few readings of the clock.
static CLOCK_COST: LazyLock<Duration> = LazyLock::new(|| {
    let trials = (0..10_000).map(|_| Instant::now().elapsed());
    trials.min().unwrap_or_default()
});

/// What `work` returns, and the seconds that it took.
pub fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    let value = black_box(work());
    (
        value,
        start.elapsed().saturating_sub(*CLOCK_COST).as_secs_f64(),
    )
}

/// Like [`timed`], in this thread's processor time, which other programs do not lengthen.
pub fn cpu_timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    static CLOCK_COST: LazyLock<Duration> = LazyLock::new(|| {
        let trials = (0..10_000).map(|_| ThreadTime::now().elapsed());
        trials.min().unwrap_or_default()
    });
    let start = ThreadTime::now();
    let value = black_box(work());
    (
        value,
        start.elapsed().saturating_sub(*CLOCK_COST).as_secs_f64(),
    )
}

/// The median of as many rounds as begin within `--millis`.
pub fn repeated(options: &Options, mut round: impl FnMut() -> Result<f64>) -> Result<f64> {
    let start = Instant::now();
    let mut rounds = vec![round()?];
    while start.elapsed() < Duration::from_millis(options.millis) {
        rounds.push(round()?);
    }
    Ok(percentile(&mut rounds, 50))
}

pub fn percentile(values: &mut [f64], percent: usize) -> f64 {
    values.sort_by(f64::total_cmp);
    values[(values.len() * percent).div_ceil(100) - 1]
}

pub fn geometric_mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    (values.map(f64::ln).sum::<f64>() / count).exp()
}

/// The bytes allocated and not freed, asked of glibc. A counting allocator would slow timed calls.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub fn heap_in_use() -> Option<usize> {
    use malloc_info::info::{SystemType, TotalType};

    let info = malloc_info::malloc_info().ok()?;
    let total = |kind| Some(info.total.iter().find(|total| total.r#type == kind)?.size);
    let mut systems = info.system.iter();
    let arenas = systems.find(|system| system.r#type == SystemType::Current)?;
    let free = total(TotalType::Fast).unwrap_or(0) + total(TotalType::Rest)?;
    (arenas.size + total(TotalType::Mmap)?).checked_sub(free)
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn heap_in_use() -> Option<usize> {
    None
}
