//! Times `bevy_gridpath` against other grid pathfinders and prints Markdown tables.
//!
//! [`maps`] supplies the work, [`contestants`] do it, [`race`] times and checks them, and
//! [`report`] prints the outcome. Each of the [`suites`] is one choice of work and contestants.

mod contestants;
mod maps;
mod measure;
mod options;
mod race;
mod referee;
mod report;
mod suites;

use anyhow::{Result, ensure};
use bevy::tasks::{ComputeTaskPool, TaskPoolBuilder};
use clap::Parser;

use crate::{options::Options, report::Report};

fn main() -> Result<()> {
    let options = Options::parse();
    let (games, others): (Vec<_>, Vec<_>) =
        options.suites().into_iter().partition(|it| it.is_a_game());
    ensure!(
        games.is_empty() || others.is_empty(),
        "a process has one thread pool: run `game` and `town` apart from the other suites"
    );
    if games.is_empty() {
        // The calling thread works too, so a pool without workers means one thread.
        let workers = options.time_batch_on.map_or(0, |threads| threads.get() - 1);
        ComputeTaskPool::get_or_init(|| TaskPoolBuilder::new().num_threads(workers).build());
    }
    if options.time_batch_on.is_some() {
        println!(
            "{} {}",
            suites::plugin::time_batch(&options)?,
            suites::crowds::time_frame(&options)
        );
        return Ok(());
    }

    let mut report = Report::default();
    for suite in options.suites() {
        suite.run(&options, &mut report)?;
    }
    report.finish(options.page.as_deref())
}
