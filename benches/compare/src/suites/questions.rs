//! The questions besides "from A to B", each against the same thing written with `pathfinding`.

mod duels;

use anyhow::{Context, Result, ensure};
use bevy::math::IVec2;
use bevy_gridpath::prelude::*;

use self::duels::{DUELS, RANGE};
use crate::{
    contestants::{
        Contestant,
        gridpath::{grid, prepared},
    },
    maps::{PLAIN, Query, Terrain, WALL, Workload, generated, patches, square},
    measure::{geometric_mean, timed},
    options::Options,
    referee::agree,
    report::{
        Report,
        Target::{AtLeast, AtMost},
        line,
        units::{ratio, time},
    },
};

/// Small and large, uniform and with costs 1, 2, 4, 8.
fn arenas(options: &Options) -> Vec<Workload> {
    let mut arenas = Vec::new();
    for (kind, side, factor) in [(generated::ROOMS, 32, 4), (generated::CAVES, 512, 1)] {
        let count = options.queries.get() * factor;
        let [mut uniform, mut patched] =
            [(); 2].map(|()| generated::workload(kind, side, count, options.seed));
        patches::patchwork(&mut patched.terrain, options.seed);
        uniform.name = format!("{side}² {}", kind.0);
        patched.name = format!("{} with costs", uniform.name);
        arenas.extend([uniform, patched]);
    }
    arenas
}

/// The time per question, and a number from each answer that the other side must match.
fn time_all<Q>(asked: &[Q], mut answer: impl FnMut(&Q) -> Option<f64>) -> (Vec<Option<f64>>, f64) {
    let mut answers = Vec::with_capacity(asked.len());
    let ((), seconds) = timed(|| answers.extend(asked.iter().map(&mut answer)));
    (answers, seconds / asked.len() as f64)
}

/// The times of two ways to answer, which must agree.
fn duel<Q>(
    options: &Options,
    asked: &[Q],
    ours: impl FnMut(&Q) -> Option<f64>,
    theirs: impl FnMut(&Q) -> Option<f64>,
) -> Result<[f64; 2]> {
    let (our_answers, our_time) = time_all(asked, ours);
    if !options.enters(Contestant::Pathfinding) {
        return Ok([our_time, f64::NAN]);
    }
    let (their_answers, their_time) = time_all(asked, theirs);
    ensure!(
        our_answers.iter().any(Option::is_some),
        "nothing was answered"
    );
    for (&ours, &theirs) in our_answers.iter().zip(&their_answers) {
        let same = ours
            .zip(theirs)
            .map_or(ours == theirs, |(a, b)| agree(a, b));
        ensure!(same, "the answers differ: {ours:?} and {theirs:?}");
    }
    Ok([our_time, their_time])
}

pub fn against_pathfinding(options: &Options, report: &mut Report) -> Result<()> {
    let arenas = arenas(options);
    let grids: Vec<_> = arenas
        .iter()
        .map(|arena| prepared(grid(&arena.terrain)))
        .collect();
    let mut rows = Vec::new();
    for (name, run) in DUELS.into_iter().filter(|(name, _)| options.wants(name)) {
        let times = arenas.iter().zip(&grids).map(|(arena, grid)| {
            run(options, arena, grid).with_context(|| format!("{name} on {}", arena.name))
        });
        let times = times.collect::<Result<Vec<_>>>()?;
        let speed_ups = || times.iter().map(|[ours, theirs]| theirs / ours);
        let entry =
            |[ours, theirs]: &[f64; 2]| format!("{} ({})", time(*ours), ratio(theirs / ours));
        rows.push(line(name, times.iter().map(entry)));
        let detail = format!("least {}", ratio(speed_ups().fold(f64::NAN, f64::min)));
        report.result(
            name,
            "× as fast as with pathfinding",
            geometric_mean(speed_ups()),
            &detail,
            AtLeast(3.0),
        );
    }
    let names: Vec<_> = arenas.iter().map(|arena| &arena.name).collect();
    report.table(
        "Questions: our time, and how many times as fast",
        &names,
        rows.into_iter(),
    );
    if options.wants("Movement range") {
        let [small, large] = [64, 4096].map(|side| {
            let (grid, middle) = (NavGrid::new(side, side), IVec2::splat(side as i32 / 2));
            let range = || grid.movement_range(middle, RANGE, &SearchOptions::default());
            time_all(&[(); 400], |()| Some(range().ok()?.cells().count() as f64))
        });
        let (small, large) = (small.1, large.1);
        let detail = format!("{} on 4096², {} on 64²", time(large), time(small));
        report.result(
            "Movement range",
            "× as long on the large grid",
            large / small,
            &detail,
            AtMost(1.2),
        );
    }
    Ok(())
}

/// A boat on a map whose land is a terrain, and a 2×2 body, each against a plain grid that has
/// the shape which that walker sees.
pub fn walkers(options: &Options, report: &mut Report) -> Result<()> {
    let mut ratios = [
        ("A terrain profile", Vec::new()),
        ("A 2×2 body", Vec::new()),
    ];
    for Workload { name, terrain, .. } in arenas(options) {
        let mut lake = grid(&Terrain::from_fn(terrain.size, |cell| {
            terrain[cell].max(PLAIN)
        }));
        lake.add_terrain("water", Ground::Closed)?;
        for cell in terrain.open_cells() {
            lake.set_terrain(cell, "water")?;
        }
        let boat = Walker::default()
            .on("water", Ground::OPEN)
            .on(DEFAULT_TERRAIN, Ground::Closed);
        let for_giant = Terrain::from_fn(terrain.size, |cell| {
            let mut under = square(cell, 1).filter(|near| near.cmpge(cell).all());
            let dearest = under.try_fold(WALL, |cost, near| {
                terrain.is_open(near).then(|| cost.max(terrain[near]))
            });
            dearest.unwrap_or(WALL)
        });
        let giant = Walker::default().with_size(2);
        let cases = [(lake, boat, &terrain), (grid(&terrain), giant, &for_giant)];
        for ((mut special, walker, shape), (_, ratios)) in cases.into_iter().zip(&mut ratios) {
            special.add_walker("walker", walker)?;
            let (special, plain) = (prepared(special), prepared(grid(shape)));
            let (region, mut rng) = (
                shape.largest_region(),
                fastrand::Rng::with_seed(options.seed),
            );
            let mut any_cell = || region[rng.usize(..region.len())];
            let asked: Vec<_> = (0..options.queries.get())
                .map(|_| Query::new(any_cell(), any_cell()))
                .collect();
            let as_walker = SearchOptions::default().with_walker("walker");
            let [special, plain] = duel(
                options,
                &asked,
                |query| duels::walk(special.find_path_with(query.start, query.goal, &as_walker)),
                |query| duels::walk(plain.find_path(query.start, query.goal)),
            )?;
            ratios.push((special / plain, name.clone()));
        }
    }
    for (work, ratios) in ratios {
        let (most, map) = ratios
            .iter()
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .context("no maps")?;
        let mean = geometric_mean(ratios.iter().map(|&(ratio, _)| ratio));
        let detail = format!("most {} on {map}", ratio(*most));
        report.result(
            work,
            "× as long as on a plain grid",
            mean,
            &detail,
            AtMost(1.2),
        );
    }
    Ok(())
}
