//! Each question, asked of a prepared grid and written with `pathfinding`. The rival has the same
//! tuned graph as in the other suites, and writes temporary walls straight into it.

use std::hint::black_box;

use anyhow::Result;
use bevy::{math::IVec2, platform::collections::HashMap};
use bevy_gridpath::prelude::*;
use fastrand::Rng;
use pathfinding::prelude::{
    astar, component_index, connected_components, dijkstra_all, dijkstra_reach,
};

use super::duel;
use crate::{
    contestants::{
        Pathfinder,
        gridpath::prepared,
        pathfinding::{AStar, Node, STRAIGHT, cost},
    },
    maps::{Query, WALL, Workload, square},
    options::Options,
};

type Duel = fn(&Options, &Workload, &NavGrid) -> Result<[f64; 2]>;

pub const DUELS: [(&str, Duel); 11] = [
    ("Movement range", range),
    ("Nearest of 8 goals", nearest),
    ("Would a 3×3 building block 3 starts", would_block),
    ("Distance field", field),
    ("Flee", flee),
    ("Wander", wander),
    ("Path round 20 other units", avoiding),
    ("Path with 4 teleporters", links),
    ("Path to within sight", within_sight),
    ("Are two cells connected", connected),
    ("Nearest walkable cell", nearest_walkable),
];

/// No sum of straight and diagonal steps comes near it, so rounding cannot tell the sides apart.
pub const RANGE: f32 = 16.1;
const RANGE_UNITS: u32 = (RANGE * STRAIGHT as f32) as u32;

/// Lists the path's cells, as the rival must, and gives its cost.
pub fn walk(path: Result<CellPath, PathError>) -> Option<f64> {
    let path = path.ok()?;
    black_box(path.cells().collect::<Vec<_>>());
    Some(path.cost().into())
}

fn walk_theirs(found: Option<(Vec<Node>, u32)>) -> Option<f64> {
    black_box(found).map(|(_, units)| cost(units))
}

/// Each cell within `limit`, with its cost.
fn reach(rival: &AStar, start: IVec2, limit: u32) -> impl Iterator<Item = (Node, u32)> {
    let reached = dijkstra_reach(&Node::new(start), |&node| rival.successors(node));
    reached
        .map(|item| (item.node, item.total_cost))
        .take_while(move |&(_, units)| units <= limit)
}

/// Each query with `count` cells of the largest region.
fn with_cells(arena: &Workload, count: usize) -> Vec<(Query, Vec<IVec2>)> {
    let cells = arena.warm_up.chunks(count).cycle();
    let cells = cells.map(|chunk| chunk.iter().map(|query| query.goal).collect());
    arena.timed.iter().copied().zip(cells).collect()
}

/// Answers with walls on `cells`, and takes them away again.
fn with_walls<T>(rival: &mut AStar, cells: &[IVec2], answer: impl FnOnce(&AStar) -> T) -> T {
    let before: Vec<_> = cells
        .iter()
        .map(|&cell| (cell, rival.terrain[cell]))
        .collect();
    cells.iter().for_each(|&cell| rival.write(&[(cell, WALL)]));
    let answer = answer(rival);
    rival.write(&before);
    answer
}

fn range(options: &Options, arena: &Workload, grid: &NavGrid) -> Result<[f64; 2]> {
    let (rival, plain) = (AStar::new(&arena.terrain), SearchOptions::default());
    let ours = |query: &Query| {
        let range = grid.movement_range(query.start, RANGE, &plain).ok()?;
        Some(range.cells().map(|(_, cost)| f64::from(cost)).sum())
    };
    let theirs = |query: &Query| {
        Some(
            reach(&rival, query.start, RANGE_UNITS)
                .map(|(_, units)| cost(units))
                .sum(),
        )
    };
    duel(options, &arena.timed, ours, theirs)
}

fn nearest(options: &Options, arena: &Workload, grid: &NavGrid) -> Result<[f64; 2]> {
    let (rival, plain) = (AStar::new(&arena.terrain), SearchOptions::default());
    duel(
        options,
        &with_cells(arena, 8),
        |(query, goals)| {
            walk(
                grid.find_nearest(query.start, goals, &plain)
                    .map(|(_, path)| path),
            )
        },
        |(query, goals)| {
            let estimate = |node: &Node| {
                let estimates = goals.iter().map(|&goal| rival.estimate(node.cell(), goal));
                estimates.min().unwrap_or(0)
            };
            let is_goal = |node: &Node| goals.contains(&node.cell());
            walk_theirs(astar(
                &Node::new(query.start),
                |&node| rival.successors(node),
                estimate,
                is_goal,
            ))
        },
    )
}

/// The building stands on the way from the first start to the goal.
fn would_block(options: &Options, arena: &Workload, grid: &NavGrid) -> Result<[f64; 2]> {
    let (mut rival, plain) = (AStar::new(&arena.terrain), SearchOptions::default());
    let with_building = |(query, starts): (Query, Vec<IVec2>)| {
        let way: Vec<_> = grid
            .find_path(starts[0], query.goal)
            .ok()?
            .cells()
            .collect();
        let free =
            |cell: &IVec2| grid.is_walkable(*cell) && *cell != query.goal && !starts.contains(cell);
        let building: Vec<_> = square(way[way.len() / 2], 1).filter(free).collect();
        Some((building, starts, query.goal))
    };
    let asked: Vec<_> = with_cells(arena, 3)
        .into_iter()
        .filter_map(with_building)
        .collect();
    duel(
        options,
        &asked,
        |(building, starts, goal)| {
            let blocking = grid.would_block(building, starts, *goal, &plain).ok()?;
            Some((blocking == Blocking::Clear).into())
        },
        |(building, starts, goal)| {
            let clear = |rival: &AStar| starts.iter().all(|&start| rival.connects(start, *goal));
            Some(with_walls(&mut rival, building, clear).into())
        },
    )
}

fn field(options: &Options, arena: &Workload, grid: &NavGrid) -> Result<[f64; 2]> {
    let (rival, plain) = (AStar::new(&arena.terrain), SearchOptions::default());
    duel(
        options,
        &arena.timed[..3],
        |query| {
            Some(
                grid.distance_field(&[query.goal], &plain)
                    .ok()?
                    .cost_from(query.start)?
                    .into(),
            )
        },
        |query| {
            let field = dijkstra_all(&Node::new(query.goal), |&node| rival.predecessors(node));
            Some(
                field
                    .get(&Node::new(query.start))
                    .map_or(0.0, |&(_, units)| cost(units)),
            )
        },
    )
}

/// Ties are many, so the sides agree only on whether they found a way.
fn flee(options: &Options, arena: &Workload, grid: &NavGrid) -> Result<[f64; 2]> {
    const THREAT_RANGES: u32 = 3;
    let (rival, plain) = (AStar::new(&arena.terrain), SearchOptions::default());
    let with_threat = |query: &Query| {
        Some((
            query.start,
            reach(&rival, query.start, u32::MAX).nth(30)?.0.cell(),
        ))
    };
    let asked: Vec<_> = arena.timed.iter().filter_map(with_threat).collect();
    duel(
        options,
        &asked,
        |&(start, threat)| {
            let goal = Goal::AwayFrom {
                threat,
                range: RANGE,
            };
            walk(grid.find_path_with(start, goal, &plain)).map(|_| 1.0)
        },
        |&(start, threat)| {
            let danger: HashMap<_, _> =
                reach(&rival, threat, THREAT_RANGES * RANGE_UNITS).collect();
            let rated = reach(&rival, start, RANGE_UNITS)
                .map(|(node, units)| (node, units, danger.get(&node).copied().unwrap_or(u32::MAX)));
            let safe = rated.filter(|&(_, units, distance)| distance >= units);
            let (best, ..) = safe.max_by_key(|&(.., distance)| distance)?;
            walk_theirs(rival.path(start, best.cell())).map(|_| 1.0)
        },
    )
}

fn wander(options: &Options, arena: &Workload, grid: &NavGrid) -> Result<[f64; 2]> {
    let (rival, plain, seed) = (
        AStar::new(&arena.terrain),
        SearchOptions::default(),
        options.seed,
    );
    duel(
        options,
        &arena.timed,
        |query| {
            walk(grid.find_path_with(query.start, Goal::Wander { range: RANGE, seed }, &plain))
                .map(|_| 1.0)
        },
        |query| {
            let cells: Vec<_> = reach(&rival, query.start, RANGE_UNITS).collect();
            let (goal, _) = Rng::with_seed(seed).choice(cells)?;
            walk_theirs(rival.path(query.start, goal.cell())).map(|_| 1.0)
        },
    )
}

fn avoiding(options: &Options, arena: &Workload, grid: &NavGrid) -> Result<[f64; 2]> {
    let mut rival = AStar::new(&arena.terrain);
    let mut asked = with_cells(arena, 20);
    for (query, units) in &mut asked {
        units.retain(|unit| ![query.start, query.goal].contains(unit));
    }
    duel(
        options,
        &asked,
        |(query, units)| {
            let around = SearchOptions::default().avoiding(units.iter().copied());
            walk(grid.find_path_with(query.start, query.goal, &around))
        },
        |(query, units)| {
            with_walls(&mut rival, units, |rival| {
                walk_theirs(rival.path(query.start, query.goal))
            })
        },
    )
}

fn links(options: &Options, arena: &Workload, grid: &NavGrid) -> Result<[f64; 2]> {
    const COST: u32 = 2;
    let (rival, mut grid, mut hops) = (AStar::new(&arena.terrain), grid.clone(), Vec::new());
    for &Query { start, goal, .. } in arena
        .warm_up
        .iter()
        .filter(|query| query.start != query.goal)
        .take(4)
    {
        grid.add_link(Link::two_way(start, goal, COST as f32))?;
        hops.extend([(start, goal), (goal, start)]);
    }
    let grid = prepared(grid);
    let theirs = |&Query { start, goal, .. }: &Query| {
        let successors = |&node: &Node| {
            let here = hops.iter().filter(move |(from, _)| *from == node.cell());
            rival
                .successors(node)
                .chain(here.map(|&(_, to)| (Node::new(to), COST * STRAIGHT)))
        };
        let from_exit = hops
            .iter()
            .map(|&(_, exit)| rival.estimate(exit, goal))
            .min()?;
        let estimate = |node: &Node| {
            let by_link = hops.iter().map(|&(entrance, _)| {
                rival.estimate(node.cell(), entrance) + COST * STRAIGHT + from_exit
            });
            by_link.fold(rival.estimate(node.cell(), goal), u32::min)
        };
        walk_theirs(astar(&Node::new(start), successors, estimate, |node| {
            node.cell() == goal
        }))
    };
    duel(
        options,
        &arena.timed,
        |query| walk(grid.find_path(query.start, query.goal)),
        theirs,
    )
}

/// `pathfinding` has no line of sight, so it borrows ours.
fn within_sight(options: &Options, arena: &Workload, grid: &NavGrid) -> Result<[f64; 2]> {
    const DISTANCE: i32 = 6;
    let (rival, plain) = (AStar::new(&arena.terrain), SearchOptions::default());
    duel(
        options,
        &arena.timed,
        |query| {
            let goal = Goal::Within {
                cell: query.goal,
                distance: DISTANCE as f32,
            };
            walk(grid.find_path_with(query.start, goal, &plain))
        },
        |&Query { start, goal, .. }| {
            let estimate = |node: &Node| {
                rival.estimate(
                    node.cell(),
                    node.cell().clamp(goal - DISTANCE, goal + DISTANCE),
                )
            };
            let sees = |node: &Node| {
                node.cell().distance_squared(goal) <= DISTANCE * DISTANCE
                    && grid.line_of_sight(node.cell(), goal) == Sight::Clear
            };
            walk_theirs(astar(
                &Node::new(start),
                |&node| rival.successors(node),
                estimate,
                sees,
            ))
        },
    )
}

fn connected(options: &Options, arena: &Workload, grid: &NavGrid) -> Result<[f64; 2]> {
    let rival = AStar::new(&arena.terrain);
    // Neither side pays for its labels.
    let nodes = Vec::from_iter(arena.terrain.open_cells().into_iter().map(Node::new));
    let labels = component_index(&connected_components(&nodes, |&node| {
        rival.successors(node).map(|it| it.0)
    }));
    let label = |cell| labels.get(&Node::new(cell));
    duel(
        options,
        &arena.timed,
        |query| Some(grid.is_connected(query.start, query.goal).into()),
        |query| Some((label(query.start) == label(query.goal)).into()),
    )
}

fn nearest_walkable(options: &Options, arena: &Workload, grid: &NavGrid) -> Result<[f64; 2]> {
    let terrain = &arena.terrain;
    let walls = terrain.cells().filter(|&cell| !terrain.is_open(cell));
    duel(
        options,
        &Rng::with_seed(options.seed).choose_multiple(walls, 100),
        |&wall| Some(grid.nearest_walkable(wall)?.distance_squared(wall).into()),
        |&wall| {
            // A straight step outward costs what it adds to the squared distance.
            let outward = |&cell: &IVec2| {
                let steps = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y]
                    .into_iter()
                    .map(move |step| cell + step);
                let steps = steps.map(move |next| {
                    (
                        next,
                        next.distance_squared(wall) - cell.distance_squared(wall),
                    )
                });
                steps.filter(|&(_, added)| added > 0)
            };
            let mut reached = dijkstra_reach(&wall, outward);
            Some(
                reached
                    .find(|item| terrain.is_open(item.node))?
                    .total_cost
                    .into(),
            )
        },
    )
}
