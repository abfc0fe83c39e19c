//! Maps that are more than one plane of squares. All times are processor time.

mod building;
mod many_grids;
mod race;

use anyhow::Result;
use fastrand::Rng;

use crate::{
    contestants::Contestant::{self, *},
    maps::{Terrain, Workload, public, world::World},
    measure::geometric_mean,
    options::Options,
    race::Results,
    report::{
        Report,
        Target::{self, *},
        units::ratio,
    },
};

const OURS_AND_PATHFINDING: &[Contestant] = &[Prepared, Unprepared, Pathfinding];

pub fn every_kind(options: &Options, report: &mut Report) -> Result<()> {
    let maps = public::workloads(options, 1)?;
    let maps: Vec<_> = maps.iter().collect();
    let mut against_rivals =
        |work, contestants: &[Contestant], make: fn(&Terrain, &mut Rng) -> World| {
            let results = on_each_map(options, &maps, contestants, make)?;
            report.times(work, &results);
            for &rival in contestants.iter().filter(|it| it.is_rival()) {
                report.speed_up(work, &results, [Prepared, rival], AtLeast(30.0));
                report.speed_up(work, &results, [Unprepared, rival], Target::None);
            }
            anyhow::Ok(())
        };
    against_rivals(
        "Hexes",
        &[Prepared, Unprepared, Pathfinding, Hexx],
        |map, _| World::hexes(map),
    )?;
    against_rivals("2% of edges walled", OURS_AND_PATHFINDING, |map, rng| {
        World::fenced(map, 0.02, rng)
    })?;
    against_rivals(
        "Three floors, 20 stairs",
        OURS_AND_PATHFINDING,
        |map, rng| World::stacked(map, 3, 20, rng),
    )?;
    // Every second map, as most of the time goes on preparing them.
    one_link(
        options,
        &Vec::from_iter(maps.into_iter().step_by(2)),
        report,
    )?;
    many_grids::against_one(options, report)?;
    building::links(options, report)?;
    building::growth(report)
}

fn one_link(options: &Options, maps: &[&Workload], report: &mut Report) -> Result<()> {
    let ours = [Prepared, Unprepared];
    let with = on_each_map(options, maps, &ours, World::with_teleporter)?;
    let without = on_each_map(options, maps, &ours, |map, _| World::plain(map))?;
    report.times("One link", &with);
    report.times("No link", &without);
    for (at, contestant) in with.contestants.iter().enumerate() {
        let ratios = with.maps.iter().zip(&without.maps);
        let ratios = ratios
            .map(|((map, with), (_, without))| (with[at].per_query / without[at].per_query, map));
        if let Some((most, map)) = ratios.clone().max_by(|a, b| a.0.total_cmp(&b.0)) {
            let mean = geometric_mean(ratios.map(|(ratio, _)| ratio));
            let (work, detail) = (
                format!("One link, {contestant}"),
                format!("most {} on {map}", ratio(most)),
            );
            report.result(&work, "× as long as with none", mean, &detail, AtMost(2.0));
        }
    }
    Ok(())
}

fn on_each_map(
    options: &Options,
    maps: &[&Workload],
    contestants: &[Contestant],
    make: fn(&Terrain, &mut Rng) -> World,
) -> Result<Results> {
    let named = maps.iter().map(|map| (&map.name, map));
    Results::gather(options, contestants, named, |contestants, map| {
        let world = make(&map.terrain, &mut Rng::with_seed(options.seed));
        race::run(options, contestants, &world, &map.warm_up)
    })
}
