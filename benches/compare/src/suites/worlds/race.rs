//! Times the contestants on one world. Every path is walked, and must cost what `pathfinding`'s does.

use std::{cell::LazyCell, time::Instant};

use anyhow::{Context, Result, ensure};
use bevy::{
    platform::collections::HashSet,
    prelude::{IVec3, Vec3Swizzles},
};
use bevy_gridpath::prelude::*;
use fastrand::Rng;

use crate::{
    contestants::{
        Contestant, gridpath, hexx, pathfinding,
        world_astar::{Node, WorldAStar},
    },
    maps::{
        Query,
        world::{LINK_COST, World},
    },
    measure::cpu_timed,
    options::Options,
    race::{Outcome, WARM_UP},
    referee::agree,
};

/// The rivals are slow, and there are five worlds to a map. So it takes one in this many of `--queries`.
const QUERY_DIVISOR: usize = 10;

/// A start and a goal.
type Trip = [IVec3; 2];

/// The places of a path, the cost that was claimed for it, and the seconds that it took.
type Answer = (Option<(Vec<IVec3>, Option<f64>)>, f64);

pub fn run(
    options: &Options,
    contestants: &[Contestant],
    world: &World,
    pool: &[Query],
) -> Result<Vec<Outcome>> {
    let rival = WorldAStar::new(world);
    let trips = trips(world, &rival, pool, options.seed);
    let count = options
        .queries
        .get()
        .div_ceil(QUERY_DIVISOR)
        .min(trips.len() / 2);
    ensure!(count > 0, "too few queries have a path");
    let (timed, warm_up) = trips.split_at(count);

    let time = |find: &dyn Fn(Trip) -> Answer| -> Vec<Answer> {
        let start = Instant::now();
        for &trip in warm_up
            .iter()
            .cycle()
            .take_while(|_| start.elapsed() < WARM_UP)
        {
            find(trip);
        }
        timed.iter().map(|&trip| find(trip)).collect()
    };
    let reference = time(&|[start, goal]| {
        let (found, seconds) = cpu_timed(|| rival.path(start, goal));
        let convert = |(nodes, units): (Vec<_>, _)| {
            (
                nodes.into_iter().map(Node::place).collect(),
                Some(pathfinding::cost(units)),
            )
        };
        (found.map(convert), seconds)
    });
    let unprepared = grid(world)?;
    let prepared = LazyCell::new(|| gridpath::prepared(unprepared.clone()));

    let run = |&contestant: &Contestant| {
        let answers = match contestant {
            Contestant::Pathfinding => reference.clone(),
            Contestant::Hexx => time(&|[start, goal]| {
                let (found, seconds) = cpu_timed(|| hexx::path(&world.terrain, start, goal));
                (
                    found.map(|hexes| (hexes.into_iter().map(hexx::place).collect(), None)),
                    seconds,
                )
            }),
            Contestant::Unprepared => time(&|trip| find(&unprepared, trip)),
            _ => {
                let prepared = &*prepared;
                time(&|trip| find(prepared, trip))
            }
        };
        for ((&trip, answer), optimum) in timed.iter().zip(&answers).zip(&reference) {
            judge(world, trip, answer, optimum)
                .with_context(|| format!("wrong answer by {contestant} to {trip:?}"))?;
        }
        let per_query = answers.iter().map(|(_, seconds)| seconds).sum::<f64>() / count as f64;
        Ok(Outcome {
            per_query,
            ..Outcome::default()
        })
    };
    contestants.iter().map(run).collect()
}

/// The distinct queries of the pool, on random floors. Those without a path are left out, as they
/// would cost a rival a whole flood, and us nothing.
fn trips(world: &World, rival: &WorldAStar, pool: &[Query], seed: u64) -> Vec<Trip> {
    let mut rng = Rng::with_seed(seed);
    let mut place = |tile| world.cell_of(tile).extend(rng.i32(0..world.floors));
    let mut trips: Vec<_> = pool
        .iter()
        .map(|query| [query.start, query.goal].map(&mut place))
        .collect();
    let (regions, mut seen) = (
        rival.regions(trips.iter().map(|[start, _]| *start)),
        HashSet::new(),
    );
    trips.retain(|&[start, goal]| {
        regions.get(&start) == regions.get(&goal) && seen.insert([start, goal])
    });
    trips
}

fn judge(world: &World, [start, goal]: Trip, answer: &Answer, optimum: &Answer) -> Result<()> {
    let (places, claimed) = answer.0.as_ref().context("no path")?;
    ensure!(
        (places.first(), places.last()) == (Some(&start), Some(&goal)),
        "it has other ends"
    );
    let cost = world.walk(places).context("not a legal walk")?;
    let optimum = optimum
        .0
        .as_ref()
        .and_then(|(_, cost)| *cost)
        .context("the rival has no path")?;
    for other in claimed.iter().chain([&optimum]) {
        ensure!(agree(cost, *other), "it costs {cost}, not {other}");
    }
    Ok(())
}

fn grid(world: &World) -> Result<NavGrid> {
    let mut grid = gridpath::grid(&world.terrain);
    grid.set_floors(world.floors as u32, 1.0)?;
    for floor in 1..grid.floors() {
        for cell in world
            .terrain
            .cells()
            .filter(|&cell| !world.terrain.is_open(cell))
        {
            grid.set_blocked(grid.on_floor(floor, cell), true)?;
        }
    }
    for &[from, to] in &world.thin_walls {
        grid.set_edge(from, to, Edge::Wall)?;
    }
    for ends in &world.links {
        let [from, to] = ends.map(|place| grid.on_floor(place.z as u32, place.xy()));
        grid.add_link(Link::two_way(from, to, LINK_COST as f32))?;
    }
    Ok(grid)
}

fn find(grid: &NavGrid, trip: Trip) -> Answer {
    let [start, goal] = trip.map(|place| grid.on_floor(place.z as u32, place.xy()));
    let (route, seconds) = cpu_timed(|| {
        let path = grid.find_path(start, goal).ok()?;
        Some(gridpath::route(path.cells(), path.cost()))
    });
    let place = |address| {
        grid.floor_of(address)
            .map(|(floor, cell)| cell.extend(floor as i32))
    };
    let found = route.and_then(|route| {
        Some((
            route.cells.into_iter().map(place).collect::<Option<_>>()?,
            route.claimed_cost,
        ))
    });
    (found, seconds)
}
