//! Crowds: who arrives and how soon on public maps, and what a frame costs in the open.

mod dodgy;
pub mod run;

use std::iter;

use anyhow::Result;
use bevy::prelude::*;
use bevy_gridpath::prelude::*;
use fastrand::Rng;

use self::run::{Crowd, InApp, Mode, RADIUS, SPEED, Trips, play};
use crate::{
    contestants::gridpath::{grid, prepared},
    maps::{Query, public},
    options::Options,
    report::{
        Report,
        Target::{self, AtLeast, AtMost},
        line,
        units::{ratio, three_digits, time},
    },
};

/// Those who have not arrived by then never do. In seconds of game time.
const SCENARIO_SECONDS: f32 = 600.0;
const OPEN_SECONDS: f32 = 30.0;
/// Long enough for the frames that are timed.
const BUSY_SECONDS: f32 = 4.0;
/// The numbers of holders that are spawned on one cell.
const HEAPS: [usize; 2] = [1700, 17_000];
const CELLS_PER_AGENT: usize = 8;
/// Each goal is this far along both axes at most, so that trips do not grow with the ground.
const LONGEST_TRIP: i32 = 30;

/// The first agents of each scenario in `crowds/`, four-way.
pub fn scenarios(options: &Options, report: &mut Report) -> Result<()> {
    let entries = [
        (Mode::Soft, 100),
        (Mode::Cells, 100),
        (Mode::Soft, 400),
        (Mode::Cells, 400),
    ];
    let (mut rows, mut fewest, mut slowest, mut collisions) = (Vec::new(), 1.0_f64, 0.0_f64, 0);
    for (name, path) in public::files(options, "crowds", "map")? {
        let terrain = public::parse_map(&public::read(&path)?)?;
        let scenario = public::read(&path.with_file_name(format!("{name}-random-1.scen")))?;
        let queries = public::parse_scenario(&scenario, terrain.size)?;
        let grid = prepared(grid(&terrain).with_movement(GridMovement::FourWay));
        let mut row = Vec::new();
        for (mode, count) in entries {
            let queries = &queries[..count.min(queries.len())];
            let mut alone = 0.0;
            for query in queries {
                alone += f64::from(grid.find_path(query.start, query.goal)?.cost() / SPEED);
            }
            let trips = play(
                &mut InApp::new(grid.clone(), mode, queries),
                SCENARIO_SECONDS,
            );
            let delay = trips.travel_seconds / alone;
            fewest = fewest.min(trips.arrived as f64 / queries.len() as f64);
            if mode == Mode::Cells {
                collisions += trips.collisions;
                slowest = if count == 100 {
                    slowest.max(delay)
                } else {
                    slowest
                };
            }
            row.push(format!("{}, {}", trips.arrived, ratio(delay)));
        }
        rows.push(line(&name, row));
    }
    let columns = entries.map(|(mode, count)| format!("{count} {mode}"));
    report.table(
        "Crowds: arrivals, and travel time against walking alone",
        &columns,
        rows.into_iter(),
    );
    let work = "Crowds on public maps";
    report.result(
        work,
        "% that arrive, at worst",
        100.0 * fewest,
        "",
        AtLeast(99.0),
    );
    report.result(
        work,
        "× the lone travel time for 100 holders, at worst",
        slowest,
        "",
        AtMost(1.5),
    );
    report.result(
        work,
        "collisions of holders",
        collisions as f64,
        "",
        AtMost(0.0),
    );
    Ok(())
}

/// Agents that cross open ground at random, at one density.
pub fn frames(options: &Options, report: &mut Report) -> Result<()> {
    const WORK: &str = "Crowds in the open";
    let counts: &[usize] = if options.quick {
        &[1000, 10_000]
    } else {
        &[1000, 2000, 5000, 10_000]
    };
    let names = [Mode::Soft, Mode::Cells].map(|mode| mode.to_string());
    let rivals = dodgy::HORIZONS.map(|seconds| format!("dodgy_2d, {seconds} s ahead"));
    let names: Vec<_> = names.into_iter().chain(rivals).collect();
    let mut rows: Vec<Vec<Trips>> = Vec::new();
    for &count in counts {
        let (grid, queries) = open_ground(count, options.seed);
        let ours = [Mode::Soft, Mode::Cells]
            .map(|mode| Box::new(InApp::new(grid.clone(), mode, &queries)) as Box<dyn Crowd>);
        let theirs = dodgy::HORIZONS.map(|horizon| {
            Box::new(dodgy::Orca::new(grid.size(), &queries, horizon)) as Box<dyn Crowd>
        });
        rows.push(
            ours.into_iter()
                .chain(theirs)
                .map(|mut crowd| play(&mut *crowd, OPEN_SECONDS))
                .collect(),
        );
    }
    let mut table = |title: &str, entry: fn(&Trips) -> String| {
        let lines = iter::zip(counts, &rows)
            .map(|(count, row)| line(&count.to_string(), row.iter().map(entry)));
        report.table(&format!("{WORK}: {title}"), &names, lines);
    };
    table("time per frame", |trips| time(trips.frame_seconds));
    table("of that, avoidance", |trips| time(trips.avoiding_seconds));
    table("arrivals, and their mean time", |trips| {
        format!(
            "{}, {} s",
            trips.arrived,
            three_digits(trips.travel_seconds / trips.count as f64)
        )
    });
    table("overlap in radii, 99th percentile", |trips| {
        format!("{:.3}", trips.overlap / RADIUS)
    });

    let (first, last) = (&rows[0], &rows[rows.len() - 1]);
    let per_agent = |trips: &Trips| trips.frame_seconds / trips.count as f64;
    for (name, (few, many)) in iter::zip(&names[..2], iter::zip(first, last)) {
        let detail = format!("{} and {}", time(per_agent(many)), time(per_agent(few)));
        let growth = per_agent(many) / per_agent(few);
        report.result(
            &format!("{WORK}, {name}"),
            "× the time per agent with 10,000 as with 1,000",
            growth,
            &detail,
            Target::None,
        );
    }
    let (work, soft) = (format!("{WORK}, 10,000 {}", names[0]), &last[0]);
    for (name, rival) in iter::zip(&names, last).skip(2) {
        let [avoiding, whole] =
            [soft.avoiding_seconds, soft.frame_seconds].map(|ours| rival.frame_seconds / ours);
        let detail = format!(
            "{} against {}; avoidance alone {}; {} arrive, against {}",
            time(soft.frame_seconds),
            time(rival.frame_seconds),
            ratio(avoiding),
            soft.arrived,
            rival.arrived
        );
        report.result(
            &work,
            &format!("× as fast as {name}"),
            whole,
            &detail,
            AtLeast(2.0),
        );
    }
    report.result(
        &work,
        "overlap in radii, 99th percentile",
        (soft.overlap / RADIUS).into(),
        "",
        AtMost(0.1),
    );
    let [few, many] = HEAPS.map(spreading_seconds);
    report.result(
        &format!("{WORK}, holders spawned on one cell"),
        "× the time per holder with 17,000 as with 1,700",
        many / HEAPS[1] as f64 / (few / HEAPS[0] as f64),
        &format!("{} and {} in all", time(many), time(few)),
        AtMost(2.0),
    );
    Ok(())
}

/// The median frame of 10,000 soft bodies, for the suite `threads`.
pub fn time_frame(options: &Options) -> f64 {
    let (grid, queries) = open_ground(10_000, options.seed);
    play(&mut InApp::new(grid, Mode::Soft, &queries), BUSY_SECONDS).frame_seconds
}

/// How long avoidance takes in the frame in which holders are spawned on one cell.
fn spreading_seconds(count: usize) -> f64 {
    let side = (count * CELLS_PER_AGENT).isqrt() as u32;
    let middle = IVec2::splat(side as i32 / 2);
    let queries = vec![Query::new(middle, middle); count];
    let mut crowd = InApp::new(NavGrid::new(side, side), Mode::Cells, &queries);
    crowd.frame();
    crowd.avoiding_seconds().unwrap_or_default()
}

/// No two starts are the same, and no two goals.
fn open_ground(count: usize, seed: u64) -> (NavGrid, Vec<Query>) {
    let (side, mut rng) = (
        (count * CELLS_PER_AGENT).isqrt() as i32,
        Rng::with_seed(seed),
    );
    let mut starts: Vec<_> = (0..side * side)
        .map(|index| ivec2(index % side, index / side))
        .collect();
    rng.shuffle(&mut starts);
    let grid = prepared(NavGrid::new(side as u32, side as u32));
    let mut goals = std::collections::HashSet::new();
    let queries = starts[..count].iter().map(|&start| {
        loop {
            let goal = start + IVec2::from([(); 2].map(|()| rng.i32(-LONGEST_TRIP..=LONGEST_TRIP)));
            if start.chebyshev_distance(goal) as i32 > LONGEST_TRIP / 2
                && grid.is_walkable(goal)
                && goals.insert(goal)
            {
                break Query::new(start, goal);
            }
        }
    });
    let queries = queries.collect();
    (grid, queries)
}
