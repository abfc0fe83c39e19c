//! The nearest of many things, on a map of a colony's size.

use std::hint::black_box;

use anyhow::{Result, ensure};
use bevy::prelude::*;
use bevy_gridpath::prelude::*;
use fastrand::Rng;
use pathfinding::prelude::dijkstra;

use crate::{
    contestants::{
        gridpath::grid,
        pathfinding::{AStar, Node, cost},
    },
    maps::generated,
    measure::{repeated, timed},
    options::Options,
    referee::agree,
    report::{Report, Target, units::time},
};

const THINGS: usize = 2000;

pub fn nearest_thing(options: &Options, report: &mut Report) -> Result<()> {
    let (terrain, mut rng) = (
        generated::workload(generated::ROOMS, 250, 1, options.seed).terrain,
        Rng::with_seed(options.seed),
    );
    let (open, grid, rival, plain) = (
        terrain.largest_region(),
        grid(&terrain),
        AStar::new(&terrain),
        SearchOptions::default(),
    );
    let mut cells = |count| Vec::from_iter((0..count).map(|_| open[rng.usize(..open.len())]));
    let (things, starts) = (cells(THINGS), cells(options.queries.get()));
    let mut is_there = vec![false; terrain.size.element_product() as usize];
    things
        .iter()
        .for_each(|&it| is_there[terrain.index_of(it)] = true);
    let accepts = |cell| is_there[terrain.index_of(cell)];
    let solid = Goal::NextToAny(
        things
            .iter()
            .map(|&it| IRect::from_corners(it, it))
            .collect(),
    );

    let listed = |path: Result<CellPath, PathError>| {
        path.map_or(f64::NAN, |it| {
            black_box((it.cells().collect::<Vec<_>>(), it.cost()))
                .1
                .into()
        })
    };
    let first = |start| listed(grid.find_first(start, accepts, &plain));
    let nearest = |start| listed(grid.find_nearest(start, &things, &plain).map(|it| it.1));
    let beside = |start| listed(grid.find_path_with(start, solid.clone(), &plain));
    let theirs = |start| {
        dijkstra(
            &Node::new(start),
            |&it| rival.successors(it),
            |it| accepts(it.cell()),
        )
        .map_or(f64::NAN, |it| cost(it.1))
    };
    ensure!(
        starts
            .iter()
            .all(|&it| agree(first(it), theirs(it)) && agree(nearest(it), theirs(it))),
        "the costs differ"
    );

    let each = |ask: &dyn Fn(IVec2) -> f64| {
        repeated(options, || {
            Ok(timed(|| starts.iter().map(|&it| ask(it)).sum::<f64>()).1 / starts.len() as f64)
        })
    };
    let theirs = each(&theirs)?;
    for (work, ours, target) in [
        ("find_first", each(&first)?, Target::AtLeast(2.0)),
        ("find_nearest", each(&nearest)?, Target::None),
        ("NextToAny", each(&beside)?, Target::None),
    ] {
        let detail = format!("{} against {}", time(ours), time(theirs));
        report.result(
            &format!("Nearest of 2,000 things, {work}"),
            "× as fast as pathfinding's dijkstra",
            theirs / ours,
            &detail,
            target,
        );
    }
    Ok(())
}
