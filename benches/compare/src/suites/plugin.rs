//! The plugin in a headless `App`. A frame's time is all of `App::update`.

use std::{env, process::Command};

use anyhow::{Result, ensure};
use bevy::prelude::*;
use bevy_gridpath::prelude::*;
use fastrand::Rng;

use crate::{
    contestants::{
        Contestant,
        app::{app, spawn_on},
        gridpath::{grid, prepared},
    },
    maps::{Workload, generated, patches, public},
    measure::{percentile, repeated, timed},
    options::Options,
    race::{Course, race},
    referee::agree,
    report::{
        Report,
        Target::{self, AtLeast, AtMost},
        ratios,
        units::{ratio, time},
    },
};

const CROWD: usize = 10_000;
const BATCH: usize = 2000;

/// What the plugin adds to a search: inserting the request, the frame, smoothing and events.
pub fn requests(options: &Options, report: &mut Report) -> Result<()> {
    const WORK: &str = "A request through the App";
    let contestants = [Contestant::Prepared, Contestant::App];
    let results = race(
        options,
        &contestants,
        &public::workloads(options, 200)?,
        Course::Queries,
    )?;
    report.times(WORK, &results);
    if results.contestants == contestants
        && let Some((mean, least, map)) =
            ratios(&results, |row| row[0].per_query / row[1].per_query)
    {
        let detail = format!("most {} on {map}", ratio(1.0 / least));
        report.result(
            WORK,
            "× as long as find_path",
            1.0 / mean,
            &detail,
            AtMost(2.5),
        );
    }
    Ok(())
}

/// From an unprepared grid, so that the tables are built inside the budget too.
pub fn frames(options: &Options, report: &mut Report) -> Result<()> {
    const BUDGET: f64 = 1e-3;
    let count = if options.quick { 1000 } else { 5000 };
    let workload = generated::workload(generated::CAVES, 1024, CROWD, options.seed);
    let open = workload.terrain.open_cells();
    for (work, edits_per_frame) in [
        ("10,000 sliced requests", 0),
        ("10,000 sliced requests, an edit every frame", 1),
    ] {
        let mut app = app(Some(grid(&workload.terrain)));
        for query in &workload.timed {
            spawn_on(
                &mut app,
                query.start,
                PathRequest::to(query.goal).time_sliced(),
            );
        }
        let (mut rng, mut frames) = (Rng::with_seed(options.seed), Vec::new());
        let mut cell = open[0];
        while frames.is_empty()
            || frames.len() < count && app.world().resource::<PathStats>().waiting > 0
        {
            for _ in 0..edits_per_frame {
                let mut grid = app.world_mut().resource_mut::<NavGrid>();
                if grid.is_walkable(cell) {
                    cell = open[rng.usize(..open.len())];
                }
                let blocked = grid.is_walkable(cell);
                grid.set_blocked(cell, blocked)?;
            }
            frames.push(timed(|| app.update()).1);
        }
        let answered = app.world_mut().query::<&Path>().iter(app.world()).count();
        let [median, high, worst] = [50, 99, 100].map(|percent| percentile(&mut frames, percent));
        let detail = format!(
            "median {}, worst {}; {answered} paths in {} frames",
            time(median),
            time(worst),
            frames.len()
        );
        report.result(
            work,
            "× the 1 ms budget, 99th percentile",
            high / BUDGET,
            &detail,
            AtMost(1.25),
        );
    }
    Ok(())
}

#[derive(Component)]
struct Velocity(Vec3);

fn add_velocity(time: Res<Time>, mut bodies: Query<(&mut Transform, &Velocity)>) {
    for (mut transform, velocity) in &mut bodies {
        transform.translation += velocity.0 * time.delta_secs();
    }
}

/// Each time is less that of an app with no plugin and no entity.
pub fn agents(options: &Options, report: &mut Report) -> Result<()> {
    const SPEED: f32 = 4.0;
    const FRAMES: usize = 300;
    let per_frame = |app: &mut App| {
        app.update();
        percentile(&mut [(); FRAMES].map(|()| timed(|| app.update()).1), 50)
    };
    let empty = per_frame(&mut app(None));
    let mut bare = app(None);
    bare.add_systems(Update, add_velocity);
    bare.world_mut()
        .spawn_batch((0..CROWD).map(|_| (Transform::IDENTITY, Velocity(Vec3::X))));
    let bare = per_frame(&mut bare) - empty;

    let Workload {
        terrain,
        timed: queries,
        ..
    } = generated::workload(generated::ROOMS, 512, CROWD, options.seed);
    let grid = prepared(grid(&terrain));
    type Order = fn(IVec2) -> Option<PathRequest>;
    let crowds: [(_, Order, _); 4] = [
        (
            "10,000 walking agents",
            |goal| Some(PathRequest::to(goal)),
            AtMost(5.0),
        ),
        (
            "10,000 agents waiting for a turn",
            |goal| Some(PathRequest::to(goal).time_sliced()),
            Target::None,
        ),
        (
            "10,000 agents waiting for a wall to open",
            |_| Some(PathRequest::to(IVec2::ZERO)),
            Target::None,
        ),
        ("10,000 idle agents", |_| None, Target::None),
    ];
    for (work, request, target) in crowds {
        let mut app = app(Some(grid.clone()));
        app.insert_resource(SearchBudget::Steps(1));
        for query in &queries {
            let agent = spawn_on(&mut app, query.start, Agent::new(SPEED));
            if let Some(request) = request(query.goal) {
                app.world_mut().entity_mut(agent).insert(request);
            }
        }
        let frame = per_frame(&mut app) - empty;
        let detail = format!("{} a frame, against {}", time(frame), time(bare));
        report.result(
            work,
            "× as long as adding a velocity",
            frame / bare,
            &detail,
            target,
        );
    }
    Ok(())
}

pub fn threads(options: &Options, report: &mut Report) -> Result<()> {
    let time_on = |threads| {
        let mut child = Command::new(env::current_exe()?);
        let output = child
            .args([
                "--time-batch-on",
                threads,
                "--seed",
                &options.seed.to_string(),
            ])
            .output()?;
        ensure!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        let times = str::from_utf8(&output.stdout)?
            .split_whitespace()
            .map(str::parse);
        Ok(times.collect::<Result<Vec<f64>, _>>()?)
    };
    let works = [
        ("2,000 requests on two threads", 1.7),
        ("10,000 soft bodies on two threads", 1.6),
    ];
    for ((work, target), (one, two)) in works
        .into_iter()
        .zip(time_on("1")?.into_iter().zip(time_on("2")?))
    {
        let detail = format!("{} against {}", time(two), time(one));
        report.result(
            work,
            "× as fast as on one",
            one / two,
            &detail,
            AtLeast(target),
        );
    }
    Ok(())
}

/// One half of [`threads`].
pub fn time_batch(options: &Options) -> Result<f64> {
    let workload = generated::workload(generated::CAVES, 512, BATCH, options.seed);
    let grid = prepared(grid(&workload.terrain));
    let pairs: Vec<_> = workload
        .timed
        .iter()
        .map(|query| (query.start, query.goal))
        .collect();
    let rounds = (0..5).map(|_| answer_in_one_frame(&grid, &pairs).map(|(_, seconds)| seconds));
    Ok(percentile(&mut rounds.collect::<Result<Vec<_>>>()?, 50))
}

pub fn horde(options: &Options, report: &mut Report) -> Result<()> {
    let mut workload = generated::workload(generated::CAVES, 512, BATCH, options.seed);
    patches::patchwork(&mut workload.terrain, options.seed);
    let grid = prepared(grid(&workload.terrain));
    let goal = workload.timed[0].goal;
    let pairs: Vec<_> = workload
        .timed
        .iter()
        .map(|query| (query.start, goal))
        .collect();
    let cost = |&(start, goal): &(IVec2, IVec2)| Ok(grid.find_path(start, goal)?.cost().into());
    let (expected, separately) = timed(|| pairs.iter().map(cost).collect::<Result<Vec<f64>>>());
    let expected = expected?;
    let together = repeated(options, || {
        let (costs, seconds) = answer_in_one_frame(&grid, &pairs)?;
        ensure!(
            costs.iter().zip(&expected).all(|(&a, &b)| agree(a, b)),
            "the costs differ"
        );
        Ok(seconds)
    })?;
    let work = "2,000 requests for one goal, costs 1, 2, 4, 8";
    let detail = format!("{} against {}", time(together), time(separately));
    report.result(
        work,
        "× as fast as prepared find_path calls",
        separately / together,
        &detail,
        AtLeast(10.0),
    );
    Ok(())
}

/// The cost of each path, and the time of the frame.
fn answer_in_one_frame(grid: &NavGrid, pairs: &[(IVec2, IVec2)]) -> Result<(Vec<f64>, f64)> {
    let mut app = app(Some(grid.clone()));
    let spawn = |&(start, goal): &_| spawn_on(&mut app, start, PathRequest::to(goal));
    let units: Vec<_> = pairs.iter().map(spawn).collect();
    let ((), seconds) = timed(|| app.update());
    let paths = units
        .iter()
        .filter_map(|&unit| app.world().get::<Path>(unit));
    let costs: Vec<_> = paths.map(|path| path.cost().into()).collect();
    ensure!(costs.len() == pairs.len(), "a request has no path");
    Ok((costs, seconds))
}
