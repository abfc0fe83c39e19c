//! Every published query, not only the timed ones.

use anyhow::{Context, Result};

use crate::{
    contestants::Contestant::{Prepared, Unprepared},
    maps::public,
    options::Options,
    referee::Quality,
    report::{Report, Target},
};

/// A wrong answer ends the run.
pub fn every_query(options: &Options, report: &mut Report) -> Result<()> {
    let workloads = public::workloads(options, usize::MAX)?;
    for contestant in [Prepared, Unprepared] {
        if !options.enters(contestant) {
            continue;
        }
        let mut quality = Quality::default();
        for workload in &workloads {
            let mut finder = contestant.set_up(&workload.terrain);
            for query in &workload.timed {
                let (routes, _) = finder.find(&[*query]);
                let route = routes[0].as_ref();
                quality
                    .judge(contestant, &workload.terrain, query, route, &mut None)
                    .with_context(|| format!("on {}", workload.name))?;
            }
        }
        report.result(
            &format!("Every scenario, {contestant}"),
            "legal paths of the published length",
            quality.queries as f64,
            &format!("all, on {} maps", workloads.len()),
            Target::None,
        );
    }
    Ok(())
}
