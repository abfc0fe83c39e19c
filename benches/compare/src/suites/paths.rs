//! From A to B, against the rivals.

use anyhow::Result;
use bevy_gridpath::prelude::{CornerCutting, GridMovement};

use crate::{
    contestants::Contestant::{self, *},
    maps::{Terrain, Workload, generated, patches, public},
    options::Options,
    race::{Course, Outcome, Results, race},
    report::{
        Report,
        Target::{self, AtLeast, AtMost},
        chart, ratios,
        units::{three_digits, time},
    },
};

const EVERYONE: &[Contestant] = &[
    Prepared,
    Unprepared,
    Pathfinding,
    GridPathfinding,
    NorthstarAstar,
    NorthstarHpa,
    NorthstarCoarse,
];
/// `grid_pathfinding` has no costs and no corner rule, and HPA* is timed where it is at its best.
const THE_EXACT: &[Contestant] = &[Prepared, Unprepared, Pathfinding];
const THE_EXACT_AND_JUMPS: &[Contestant] = &[Prepared, Unprepared, Pathfinding, GridPathfinding];
/// Queries of about a microsecond are asked this many times more, for steady figures.
const SHORT_QUERY_FACTOR: usize = 10;

pub fn uniform(options: &Options, report: &mut Report) -> Result<()> {
    const WORK: &str = "Eight-way";
    let workloads = public::workloads(options, options.queries.get())?;
    let results = race(options, EVERYONE, &workloads, Course::QueriesAndEdits)?;
    against_everyone(WORK, &results, report);
    if let Some(ours) = results.column(Unprepared)
        && let Some((_, least, map)) = ratios(&results, |row| {
            1.0 / row[ours].bytes_per_cell.unwrap_or(f64::NAN)
        })
    {
        let detail = format!("most, on {map}");
        report.result(
            "Memory, no tables",
            "bytes a cell",
            1.0 / least,
            &detail,
            AtMost(8.0),
        );
    }
    if !options.quick {
        report.figures("Set-up", &results, |outcome| time(outcome.set_up));
        report.figures("Heap after set-up, in bytes a cell", &results, |outcome| {
            outcome.bytes_per_cell.map(three_digits).unwrap_or_default()
        });
        let title = "One edit, with its prepare, update or build";
        report.figures(title, &results, |outcome| time(outcome.per_edit));
        report.figures("Path cost over the optimum", &results, |outcome| {
            outcome.quality.describe()
        });
    }
    match &options.page {
        Some(page) => chart::write(
            &page.with_extension("svg"),
            "Eight-way, uniform cost",
            &results,
        ),
        None => Ok(()),
    }
}

pub fn swamp(options: &Options, report: &mut Report) -> Result<()> {
    let workloads = public::workloads(options, options.queries.get())?;
    with_swamps("4% swamp", workloads, options, report)
}

pub fn patchwork(options: &Options, report: &mut Report) -> Result<()> {
    let workloads = public::workloads(options, options.queries.get())?;
    with_patchwork("Costs 1, 2, 4, 8", workloads, options, report)
}

pub fn four_way(options: &Options, report: &mut Report) -> Result<()> {
    let workloads = moving(GridMovement::FourWay, options)?;
    let targets = [AtLeast(20.0), Target::None];
    against_pathfinding("Four-way", &workloads, THE_EXACT, targets, options, report)
}

pub fn corners(options: &Options, report: &mut Report) -> Result<()> {
    for (work, rule, contestants) in [
        (
            "Corners cut past one wall",
            CornerCutting::PastOneWall,
            THE_EXACT,
        ),
        (
            "Corners always cut",
            CornerCutting::Always,
            THE_EXACT_AND_JUMPS,
        ),
    ] {
        let workloads = moving(GridMovement::EightWay(rule), options)?;
        let targets = [AtLeast(12.0), Target::None];
        against_pathfinding(work, &workloads, contestants, targets, options, report)?;
    }
    Ok(())
}

pub fn short(options: &Options, report: &mut Report) -> Result<()> {
    let count = options.queries.get() * SHORT_QUERY_FACTOR;
    let shorten = |workload: Workload| workload.shortened(20, count, options.seed);
    let workloads: Vec<_> = public::workloads(options, 1)?
        .into_iter()
        .map(shorten)
        .collect();
    let (work, targets) = ("Goals under 20 cells away", [AtLeast(4.0); 2]);
    against_pathfinding(
        work,
        &workloads,
        THE_EXACT_AND_JUMPS,
        targets,
        options,
        report,
    )
}

pub fn small(options: &Options, report: &mut Report) -> Result<()> {
    let workloads = generated::workloads(options, 32, options.queries.get() * SHORT_QUERY_FACTOR);
    let targets = [AtLeast(4.0); 2];
    against_pathfinding("32² grids", &workloads, EVERYONE, targets, options, report)
}

/// Generated maps in place of the public ones, to show that nothing is tuned to those.
pub fn fresh(options: &Options, report: &mut Report) -> Result<()> {
    let workloads = || generated::workloads(options, 512, options.queries.get());
    let results = race(options, EVERYONE, &workloads(), Course::Queries)?;
    against_everyone("Fresh maps", &results, report);
    with_swamps("Fresh maps, 4% swamp", workloads(), options, report)?;
    with_patchwork("Fresh maps, costs 1, 2, 4, 8", workloads(), options, report)
}

fn against_everyone(work: &str, results: &Results, report: &mut Report) {
    report.times(work, results);
    for (pair, target) in [
        ([Prepared, Pathfinding], AtLeast(160.0)),
        ([Unprepared, Pathfinding], AtLeast(30.0)),
        ([Prepared, GridPathfinding], AtLeast(25.0)),
        ([Prepared, NorthstarAstar], Target::None),
        ([Prepared, NorthstarHpa], AtLeast(20.0)),
        ([Prepared, NorthstarCoarse], Target::None),
    ] {
        report.speed_up(work, results, pair, target);
    }
    let fastest_rival = |row: &[Outcome]| {
        let rivals = row
            .iter()
            .zip(&results.contestants)
            .filter(|(_, who)| who.is_rival());
        rivals
            .map(|(outcome, _)| outcome.per_query)
            .fold(f64::NAN, f64::min)
    };
    if let Some(ours) = results.column(Prepared)
        && let Some((_, least, map)) =
            ratios(results, |row| fastest_rival(row) / row[ours].per_query)
        && !least.is_nan()
    {
        let work = format!("{work}, prepared, worst map");
        report.result(
            &work,
            "× as fast as the fastest rival there",
            least,
            map,
            AtLeast(2.0),
        );
    }
}

fn with_swamps(
    work: &str,
    maps: Vec<Workload>,
    options: &Options,
    report: &mut Report,
) -> Result<()> {
    let maps = altered(maps, |map| patches::swamps(map, options.seed));
    against_pathfinding(
        work,
        &maps,
        THE_EXACT,
        [AtLeast(50.0), Target::None],
        options,
        report,
    )
}

fn with_patchwork(
    work: &str,
    maps: Vec<Workload>,
    options: &Options,
    report: &mut Report,
) -> Result<()> {
    let maps = altered(maps, |map| patches::patchwork(map, options.seed));
    against_pathfinding(
        work,
        &maps,
        THE_EXACT,
        [AtLeast(140.0), AtLeast(3.0)],
        options,
        report,
    )
}

/// The targets are for a prepared grid and for one without tables.
fn against_pathfinding(
    work: &str,
    workloads: &[Workload],
    contestants: &[Contestant],
    targets: [Target; 2],
    options: &Options,
    report: &mut Report,
) -> Result<()> {
    let results = race(options, contestants, workloads, Course::Queries)?;
    report.times(work, &results);
    for (ours, target) in [Prepared, Unprepared].into_iter().zip(targets) {
        report.speed_up(work, &results, [ours, Pathfinding], target);
    }
    Ok(())
}

fn moving(movement: GridMovement, options: &Options) -> Result<Vec<Workload>> {
    let workloads = public::workloads(options, options.queries.get())?;
    Ok(altered(workloads, |map| map.movement = movement))
}

fn altered(mut workloads: Vec<Workload>, change: impl Fn(&mut Terrain)) -> Vec<Workload> {
    workloads
        .iter_mut()
        .for_each(|workload| workload.alter(&change));
    workloads
}
