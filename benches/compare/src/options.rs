//! The command line.

use std::{num::NonZeroUsize, path::PathBuf};

use clap::{Parser, ValueEnum};

use crate::{contestants::Contestant, suites::Suite};

/// Times bevy_gridpath against other grid pathfinders and prints Markdown tables.
#[derive(Parser)]
pub struct Options {
    /// The suites to run [default: all but `game` and `town`, which need a run of their own]
    suites: Vec<Suite>,

    /// A folder that holds `bench/` (Moving AI maps and scenarios) and `edits/`
    #[arg(long, value_name = "FOLDER")]
    pub maps: Option<PathBuf>,

    /// Only the maps, or the questions, whose names contain one of these
    #[arg(long, value_name = "TEXT", value_delimiter = ',')]
    only: Vec<String>,

    /// Only these contestants [default: all that a suite has]
    #[arg(long, value_delimiter = ',')]
    who: Vec<Contestant>,

    /// Fewer queries, and `pathfinding` as the only rival
    #[arg(long)]
    pub quick: bool,

    /// Timed queries per map
    #[arg(long, default_value = "400", default_value_if("quick", "true", "40"))]
    pub queries: NonZeroUsize,

    /// Milliseconds for which each measurement of edits or frames is repeated. Raise it under a profiler
    #[arg(long, default_value = "150", default_value_if("quick", "true", "40"))]
    pub millis: u64,

    /// Seeds the generated maps, the patches and the order of the queries
    #[arg(long, default_value_t = 1)]
    pub seed: u64,

    /// Rewrite the figures in this Markdown page, and the chart beside it
    #[arg(long, value_name = "FILE", conflicts_with_all = ["only", "who", "quick"])]
    pub page: Option<PathBuf>,

    /// For the `threads` suite, as a process cannot resize Bevy's compute pool.
    #[arg(long, hide = true)]
    pub time_batch_on: Option<NonZeroUsize>,
}

impl Options {
    pub fn suites(&self) -> Vec<Suite> {
        let all = Suite::value_variants().iter().copied();
        match self.suites.as_slice() {
            [] => all.filter(|suite| !suite.is_a_game()).collect(),
            chosen => chosen.to_vec(),
        }
    }

    pub fn wants(&self, name: &str) -> bool {
        self.only.is_empty() || self.only.iter().any(|part| name.contains(part))
    }

    pub fn enters(&self, contestant: Contestant) -> bool {
        let by_default = || !self.quick || contestant.is_exact();
        contestant.is_built()
            && (self.who.contains(&contestant) || self.who.is_empty() && by_default())
    }
}
