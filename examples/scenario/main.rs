//! Solves every query of a Moving AI scenario, and checks each cost against the published one.
//!
//! `cargo run --release --example scenario -- assets/scenarios/yard.map`
//!
//! Each map's queries are read from the file beside it, `NAME.map.scen`, unless a `.scen` follows
//! it on the command line. They run twice: on the bare grid, and after `prepare()`.

mod queries;

use std::{
    env, fs,
    process::ExitCode,
    time::{Duration, Instant},
};

use bevy_gridpath::prelude::*;
use indicatif::{ProgressBar, ProgressIterator};
use queries::Query;

/// Published lengths are rounded.
const TOLERANCE: f32 = 0.01;
const WRONG_COSTS_SHOWN: usize = 5;

fn main() -> ExitCode {
    let mut arguments = env::args().skip(1).peekable();
    if arguments.peek().is_none_or(|first| first.starts_with('-')) {
        eprintln!("usage: scenario MAP [SCENARIO.scen] [MAP [SCENARIO.scen]]...");
        return ExitCode::FAILURE;
    }
    let mut exit = ExitCode::SUCCESS;
    while let Some(map) = arguments.next() {
        let scenario = arguments.next_if(|next| next.ends_with(".scen"));
        let scenario = scenario.unwrap_or_else(|| format!("{map}.scen"));
        if let Err(message) = check(&map, &scenario) {
            eprintln!("error: {message}");
            exit = ExitCode::FAILURE;
        }
    }
    exit
}

fn check(map: &str, scenario: &str) -> Result<(), String> {
    let read = |path| fs::read(path).map_err(|error| format!("{path}: {error}"));
    let parsed = TextMap::parse_bytes(&read(map)?, &Legend::default());
    let mut grid = parsed.map_err(|error| format!("{map}: {error}"))?.grid;
    let queries = queries::parse(&String::from_utf8_lossy(&read(scenario)?), grid.size())
        .map_err(|error| format!("{scenario}: {error}"))?;
    let size = grid.size();
    println!("{map}: {} x {}, {} queries", size.x, size.y, queries.len());

    let mut wrong = solve("bare", &grid, &queries);
    let started = Instant::now();
    grid.prepare();
    println!("  prepare() took {:.1?}", started.elapsed());
    wrong += solve("prepared", &grid, &queries);
    match wrong {
        0 => Ok(()),
        _ => Err(format!("{map}: {wrong} costs differ from {scenario}")),
    }
}

/// Prints one line for the run, and returns how many costs were wrong.
fn solve(label: &str, grid: &NavGrid, queries: &[Query]) -> usize {
    let (mut total, mut slowest) = (Duration::ZERO, Duration::ZERO);
    let mut wrong = Vec::new();
    let bar = ProgressBar::new(queries.len() as u64);
    for query in queries.iter().progress_with(bar) {
        let started = Instant::now();
        let cost = grid
            .find_path(query.start, query.goal)
            .map(|path| path.cost());
        let time = started.elapsed();
        (total, slowest) = (total + time, slowest.max(time));
        if !cost.is_ok_and(|cost| (cost - query.length).abs() <= TOLERANCE) {
            wrong.push((query, cost));
        }
    }
    let (count, mean) = (wrong.len(), total / queries.len() as u32);
    println!("  {label:<8} {count} wrong, {mean:.1?} a query, slowest {slowest:.1?}");
    for (Query { line, length, .. }, cost) in wrong.iter().take(WRONG_COSTS_SHOWN) {
        match cost {
            Ok(cost) => println!("    line {line}: expected {length}, found {cost}"),
            Err(error) => println!("    line {line}: expected {length}, but {error}"),
        }
    }
    count
}
