//! One click sends an army across a game map.

use anyhow::{Result, ensure};
use bevy::prelude::*;
use fastrand::Rng;

use super::crowds::run::{Crowd, InApp, Mode, RADIUS, look};
use crate::{
    contestants::gridpath::grid,
    maps::{Query, public, square},
    measure::percentile,
    options::Options,
    report::{Report, Target::AtMost, line, units::ratio},
};

const GAME_MAPS: [&str; 6] = [
    "AR0011SR",
    "Aftershock",
    "brc202d",
    "den520d",
    "orz900d",
    "TheFrozenSea",
];
const SOLDIERS: usize = 200;
/// They start in a square that reaches this far from its middle, and the goal has as much room.
const CAMP: i32 = 7;
const TRIPS_A_MAP: usize = 3;
const TRIP_LENGTH: std::ops::Range<f32> = 300.0..450.0;
const MOST_FRAMES: usize = 60 * 600;

pub fn one_click(options: &Options, report: &mut Report) -> Result<()> {
    let (mut rows, mut delays, mut overlaps) = (Vec::new(), Vec::new(), Vec::new());
    let maps = public::files(options, "bench", "map")?.into_iter();
    for (name, path) in maps.filter(|it| GAME_MAPS.contains(&it.0.as_str())) {
        let terrain = public::parse_map(&public::read(&path)?)?;
        let (grid, mut rng) = (grid(&terrain), Rng::with_seed(options.seed));
        let mut camps = terrain.largest_region();
        camps.retain(|&middle| square(middle, CAMP).all(|cell| terrain.is_open(cell)));
        let pairs = std::iter::repeat_with(|| [(); 2].map(|()| camps[rng.usize(..camps.len())]));
        let trips = pairs.filter(|&[start, goal]| {
            grid.find_path(start, goal)
                .is_ok_and(|it| TRIP_LENGTH.contains(&it.cost()))
        });
        let mut row = Vec::new();
        for [start, goal] in trips.take(TRIPS_A_MAP) {
            let play = |starts: Vec<IVec2>| {
                march(InApp::new(
                    grid.clone(),
                    Mode::Soft,
                    &Vec::from_iter(starts.into_iter().map(|it| Query::new(it, goal))),
                ))
            };
            let ((alone, _), (together, overlap)) = (
                play(vec![start])?,
                play(square(start, CAMP).take(SOLDIERS).collect())?,
            );
            row.push(format!("{}, {overlap:.2}", ratio(together / alone)));
            delays.push((together / alone, name.clone()));
            overlaps.push((overlap, name.clone()));
        }
        rows.push(line(&name, row));
    }
    report.table(
        "Armies: the last arrival against a lone walk, and overlap in radii",
        &Vec::from_iter(1..=TRIPS_A_MAP),
        rows.into_iter(),
    );
    for (measure, mut values, target) in [
        ("× a lone walk for the last, at worst", delays, 1.15),
        ("overlap in radii, 99th percentile, at worst", overlaps, 0.2),
    ] {
        values.sort_by(|a, b| a.0.total_cmp(&b.0));
        if let Some((worst, map)) = values.last() {
            let met = values.iter().filter(|it| it.0 <= target).count();
            let detail = format!(
                "on {map}; median {:.2}; {met} of {} trips meet the target",
                values[values.len() / 2].0,
                values.len()
            );
            report.result(
                "200 soft bodies across a game map",
                measure,
                *worst,
                &detail,
                AtMost(target),
            );
        }
    }
    Ok(())
}

/// The frames until all have arrived, and the 99th percentile of overlap on the way.
fn march(mut army: InApp) -> Result<(f64, f64)> {
    let (count, mut frames, mut overlaps) = (army.points().len(), 0, vec![0.0]);
    while army.arrivals() < count {
        army.frame();
        frames += 1;
        ensure!(
            frames < MOST_FRAMES,
            "only {} have arrived",
            army.arrivals()
        );
        if frames % 10 == 0 {
            overlaps.extend(
                look(&army.points())
                    .0
                    .into_iter()
                    .map(|it| f64::from(2.0 - it / RADIUS).max(0.0)),
            );
        }
    }
    Ok((frames as f64, percentile(&mut overlaps, 99)))
}
