//! Markdown on standard output: tables as each suite ends, then every result beside its target.

pub mod chart;
mod page;
pub mod units;

use std::{iter, path::Path};

use anyhow::Result;

use self::units::{ratio, three_digits, time};
use crate::{
    contestants::Contestant,
    measure::geometric_mean,
    race::{Outcome, Results},
};

const SUMMARY_HEADER: &str = "| work | measure | result | detail | target |";

#[derive(Clone, Copy)]
pub enum Target {
    AtLeast(f64),
    AtMost(f64),
    None,
}

#[derive(Default)]
pub struct Report {
    /// The first two cells of a line, which name it, and the rest.
    summary: Vec<(String, String)>,
}

impl Report {
    /// Adds a line to the summary.
    pub fn result(&mut self, work: &str, measure: &str, value: f64, detail: &str, target: Target) {
        let verdict = |met| if met { "met" } else { "**missed**" };
        let target = match target {
            Target::AtLeast(least) => format!("≥ {least}: {}", verdict(value >= least)),
            Target::AtMost(most) => format!("≤ {most}: {}", verdict(value <= most)),
            Target::None => String::new(),
        };
        let figures = format!(" {} | {detail} | {target} |", three_digits(value));
        self.summary
            .push((format!("| {work} | {measure} |"), figures));
    }

    /// Adds the speed-up of one contestant over another, if both ran.
    pub fn speed_up(
        &mut self,
        work: &str,
        results: &Results,
        pair: [Contestant; 2],
        target: Target,
    ) {
        if let [Some(ours), Some(theirs)] = pair.map(|contestant| results.column(contestant))
            && let Some((mean, worst, map)) =
                ratios(results, |row| row[theirs].per_query / row[ours].per_query)
        {
            let (work, measure) = (
                format!("{work}, {}", pair[0]),
                format!("× as fast as {}", pair[1]),
            );
            self.result(
                &work,
                &measure,
                mean,
                &format!("least {} on {map}", ratio(worst)),
                target,
            );
        }
    }

    /// Prints times per query, each also as a multiple of the first.
    pub fn times(&mut self, title: &str, results: &Results) {
        let columns = 0..results.contestants.len();
        let means =
            columns.map(|at| geometric_mean(results.maps.iter().map(|(_, row)| row[at].per_query)));
        let times = |row: &[Outcome]| row.iter().map(|outcome| outcome.per_query).collect();
        let maps = results
            .maps
            .iter()
            .map(|(name, row)| (name.as_str(), times(row)));
        let mean =
            (results.maps.len() > 1).then(|| ("**geometric mean**", means.collect::<Vec<_>>()));
        let rows = maps.chain(mean).map(|(name, row)| {
            let entry = |(at, &seconds): (usize, &f64)| match at {
                0 => time(seconds),
                _ => format!("{} ({})", time(seconds), ratio(seconds / row[0])),
            };
            line(name, row.iter().enumerate().map(entry))
        });
        self.table(
            &format!("{title}: time per query"),
            &results.contestants,
            rows,
        );
    }

    /// Prints one figure, map by map.
    pub fn figures(&mut self, title: &str, results: &Results, entry: fn(&Outcome) -> String) {
        let rows = results
            .maps
            .iter()
            .map(|(name, row)| line(name, row.iter().map(entry)));
        self.table(title, &results.contestants, rows);
    }

    pub fn table(
        &mut self,
        title: &str,
        columns: &[impl ToString],
        rows: impl Iterator<Item = String>,
    ) {
        let header = line("", columns.iter().map(ToString::to_string));
        let rule = "|---".repeat(columns.len() + 1) + "|";
        let lines: Vec<_> = [header, rule].into_iter().chain(rows).collect();
        println!("{title}\n\n{}\n", lines.join("\n"));
    }

    /// Prints the summary, and writes it into `page`.
    pub fn finish(&self, page: Option<&Path>) -> Result<()> {
        println!("{SUMMARY_HEADER}\n|---|---|---|---|---|");
        for (name, figures) in &self.summary {
            println!("{name}{figures}");
        }
        page.map_or(Ok(()), |page| page::update(page, self))
    }
}

/// The geometric mean of a ratio over the maps, its least value, and the map that has that.
pub fn ratios(results: &Results, ratio: impl Fn(&[Outcome]) -> f64) -> Option<(f64, f64, &str)> {
    let ratios = || results.maps.iter().map(|(name, row)| (ratio(row), name));
    let (least, map) = ratios().min_by(|a, b| a.0.total_cmp(&b.0))?;
    Some((geometric_mean(ratios().map(|(ratio, _)| ratio)), least, map))
}

pub fn line(name: &str, entries: impl IntoIterator<Item = String>) -> String {
    let cells: Vec<_> = iter::once(name.to_owned()).chain(entries).collect();
    format!("| {} |", cells.join(" | "))
}
