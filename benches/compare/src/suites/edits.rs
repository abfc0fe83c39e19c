//! Maps that change between queries.

use anyhow::{Result, ensure};
use bevy::math::IVec2;

use crate::{
    contestants::{
        Contestant::{self, *},
        gridpath,
    },
    maps::{
        Query, generated,
        script::{Command, Script, scripts},
    },
    measure::{repeated, timed},
    options::Options,
    race::{Outcome, Results},
    report::{
        Report,
        Target::{AtLeast, AtMost},
        units::time,
    },
};

/// Whole scenarios from a cold start, with every length checked.
pub fn scripted(options: &Options, report: &mut Report) -> Result<()> {
    const WORK: &str = "Edits and queries together";
    let scripts = scripts(options)?;
    let named = scripts.iter().map(|script| (&script.name, script));
    let contestants = [Prepared, PreparedOnce, Unprepared, Pathfinding];
    let results = Results::gather(options, &contestants, named, |contestants, script| {
        contestants
            .iter()
            .map(|&contestant| play(options, contestant, script))
            .collect()
    })?;
    report.times(WORK, &results);
    report.figures("Of which edits", &results, |outcome| time(outcome.per_edit));
    for ours in [Prepared, PreparedOnce, Unprepared] {
        report.speed_up(WORK, &results, [ours, Pathfinding], AtLeast(10.0));
    }
    Ok(())
}

/// Both times are divided by the number of queries.
fn play(options: &Options, contestant: Contestant, script: &Script) -> Result<Outcome> {
    let mut outcome = Outcome::default();
    outcome.per_query = repeated(options, || {
        let mut terrain = script.terrain.clone();
        let mut finder = contestant.set_up(&terrain);
        let (mut searching, mut editing, mut queries) = (0.0, 0.0, 0.0);
        for command in &script.commands {
            match command {
                Command::Write(cells) => {
                    editing += timed(|| finder.write(cells)).1;
                    cells.iter().for_each(|&(cell, cost)| terrain[cell] = cost);
                }
                Command::Ask(query) => {
                    let (routes, seconds) = finder.find(&[*query]);
                    (searching, queries) = (searching + seconds, queries + 1.0);
                    let route = routes[0].as_ref();
                    outcome
                        .quality
                        .judge(contestant, &terrain, query, route, &mut None)?;
                }
            }
        }
        outcome.per_edit = editing / queries;
        Ok((searching + editing) / queries)
    })?;
    Ok(outcome)
}

/// Closes or opens the middle cell of a short path, then asks for that path.
pub fn one_edit(options: &Options, report: &mut Report) -> Result<()> {
    const PLACES: usize = 2000;
    /// Few enough to stay in the processor's caches, as a level's doors do.
    const DOORS: usize = 16;
    let mut times = Vec::new();
    for side in [256, 2048] {
        let workload = generated::workload(generated::OPEN, side, 0, options.seed);
        let workload = workload.shortened(12, PLACES, options.seed);
        let mut grid = gridpath::prepared(gridpath::grid(&workload.terrain));
        let with_middle = |&query: &Query| {
            let cells: Vec<_> = grid
                .find_path(query.start, query.goal)
                .ok()?
                .cells()
                .collect();
            (cells.len() > 2).then(|| (query, cells[cells.len() / 2]))
        };
        let places: Vec<_> = workload.timed.iter().filter_map(with_middle).collect();
        let mut time_on = |places: &[(Query, IVec2)]| {
            repeated(options, || {
                let mut total = 0.0;
                for &(query, middle) in places {
                    for blocked in [true, false] {
                        let (cells, seconds) = timed(|| {
                            grid.set_blocked(middle, blocked)?;
                            let path = grid.find_path(query.start, query.goal);
                            anyhow::Ok(path.map(|path| path.cells().collect::<Vec<_>>()))
                        });
                        let crosses = cells?.is_ok_and(|cells| cells.contains(&middle));
                        ensure!(!(blocked && crosses), "a path crosses the wall at {middle}");
                        total += seconds;
                    }
                }
                Ok(total / (2 * places.len()) as f64)
            })
        };
        times.push([time_on(&places[..DOORS])?, time_on(&places)?]);
    }
    for (at, place) in ["at 16 doors", "all over the map"].into_iter().enumerate() {
        let (small, large) = (times[0][at], times[1][at]);
        let work = format!("One edit and a short query, {place}");
        let detail = format!("{} on 2048², {} on 256²", time(large), time(small));
        report.result(
            &work,
            "× as long on the large grid",
            large / small,
            &detail,
            AtMost(2.0),
        );
    }
    Ok(())
}
