//! From cells to waypoints.

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use crate::support::*;

const RADIUS: f32 = 0.4;

fn line(grid: &NavGrid, start: IVec2, goal: IVec2, smoothing: Smoothing) -> Vec<Vec2> {
    let waypoints = grid.smooth(&grid.find_path(start, goal).unwrap(), smoothing, RADIUS);
    waypoints
        .into_iter()
        .map(|at| grid.world_to_point(at))
        .collect()
}

fn length(line: &[Vec2]) -> f32 {
    line.windows(2).map(|leg| leg[0].distance(leg[1])).sum()
}

#[test]
fn a_corner_stays() {
    let (grid, start, goal) = drawn("S#/.G", NEVER);
    assert_eq!(length(&line(&grid, start, goal, Smoothing::Auto)), 2.0);
}

#[test]
fn the_line_stays_out_of_dear_ground() {
    let (grid, start, goal) = drawn("S~~~G/.....", NEVER);
    assert_close(grid.find_path(start, goal).unwrap().cost(), 4.828_427);
    let line = line(&grid, start, goal, Smoothing::Auto);
    let cost: f64 = line
        .windows(2)
        .map(|leg| Model::of(&grid).line_cost(leg[0], leg[1]))
        .sum();
    assert_close(cost, length(&line));
}

#[test]
fn each_mode_keeps_the_waypoints_that_it_names() {
    use Smoothing::*;
    let count = |movement| {
        let (grid, start, goal) = drawn("....G/S....", movement);
        [Off, StraightRuns, AnyAngle, Auto].map(|mode| line(&grid, start, goal, mode).len())
    };
    assert_eq!(count(NEVER), [5, 3, 2, 2]);
    assert_eq!(count(FOUR_WAY), [6, 3, 2, 3]);
}

/// Each part of the line is either a step of the cell path, or clear for the body.
#[test]
fn no_shortcut_touches_a_wall_or_costs_more() {
    for_askers(250, |random, grid, asker, start| {
        let (model, goal) = (&asker.model, random.open_cell(&asker.model));
        let Ok(path) = grid.find_path_with(start, goal, &asker.kind.options()) else {
            return;
        };
        let radius = random.pick(&[0.0, 0.2, RADIUS, RADIUS, 0.5, 0.8]);
        let waypoints = match asker.kind.name {
            Some(name) => grid
                .walker(name)
                .unwrap()
                .smooth(&path, Smoothing::AnyAngle, radius),
            None => grid.smooth(&path, Smoothing::AnyAngle, radius),
        };
        let centre = (asker.kind.size - 1) as f32 / 2.0;
        let line: Vec<Vec2> = waypoints
            .iter()
            .map(|&at| grid.world_to_point(at) - centre)
            // The axes of hexes are not exact in an `f32`.
            .map(|at| {
                if at.distance(at.round()) < 1e-3 {
                    at.round()
                } else {
                    at
                }
            })
            .collect();
        assert_eq!(
            [line[0], line[line.len() - 1]],
            [start, goal].map(|end| end.as_vec2())
        );

        let steps: Vec<Vec2> = path.cells().map(|cell| cell.as_vec2()).collect();
        let (links, walked): (Vec<_>, Vec<_>) = steps
            .windows(2)
            .partition(|step| step[0].distance(step[1]) > 1.5);
        let (kept, legs): (Vec<_>, Vec<_>) = line.windows(2).partition(|leg| links.contains(leg));
        assert_eq!(kept, links);
        let cost = |legs: &[&[Vec2]]| {
            legs.iter()
                .map(|leg| model.line_cost(leg[0], leg[1]))
                .sum::<f64>()
        };
        // A wider body leaves the cells to keep its distance, and keeps less where there is no room.
        if radius > 0.5 {
            for leg in legs {
                // A diagonal may pass through the corner of a wall, as the steps that it follows do.
                let (span, is_open) = (leg[1] - leg[0], |share: f32| {
                    model.is_open(crate::support::cell_under(
                        model.movement,
                        leg[0].lerp(leg[1], share),
                    ))
                });
                let is_diagonal = span.x.abs() == span.y.abs()
                    && (0..97).all(|it| is_open((it as f32 + 0.37) / 97.0));
                let is_clear = model.clearance(leg[0], leg[1], 1.0) > 0.0
                    && !model.crosses_edge(leg[0], leg[1]);
                assert!(
                    is_clear || (is_diagonal && model.movement != NEVER),
                    "{leg:?} of {line:?} for {path:?}"
                );
            }
            return;
        }
        assert!(
            cost(&legs) <= cost(&walked) * (1.0 + 1e-5),
            "{line:?} for {path:?}"
        );
        for leg in legs {
            let span = leg[1] - leg[0];
            let stride = span / span.abs().max_element();
            let parts =
                (0..span.abs().max_element() as u32).map(|done| leg[0] + stride * done as f32);
            for part in parts.map(|from| [from, from + stride]) {
                let clear = model.clearance(part[0], part[1], 1.0) >= radius.max(0.005) - 1e-3
                    && !model.crosses_edge(part[0], part[1]);
                assert!(
                    clear || walked.contains(&&part[..]),
                    "{part:?} of {line:?} for {path:?}"
                );
            }
        }
    });
}

/// The shortest line for the body that bends only at cell centres, by A* on the visibility graph.
fn shortest_line(model: &Model, start: IVec2, goal: IVec2) -> f32 {
    let goal = goal.as_vec2();
    let known = |cell: IVec2| {
        (
            cell.as_vec2(),
            if cell == start { 0.0 } else { f32::INFINITY },
        )
    };
    let mut open: Vec<(Vec2, f32)> = model.open_cells().map(known).collect();
    loop {
        let rank = |&index: &usize| (open[index].1 + open[index].0.distance(goal)).to_bits();
        let (here, cost) = open.swap_remove((0..open.len()).min_by_key(rank).unwrap());
        if here == goal {
            return cost;
        }
        for (there, best) in &mut open {
            let through = cost + here.distance(*there);
            if through < *best - 1e-4 && model.clearance(here, *there, 0.5) >= RADIUS - 1e-4 {
                *best = through;
            }
        }
    }
}

#[test]
fn lines_average_within_a_hundredth_of_the_shortest() {
    let mut ratios = Vec::new();
    for_seeds(60, |random| {
        let walls = random.grid(12..=20);
        let mut grid = walls
            .with_movement(NEVER)
            .with_diagonal_cost(std::f32::consts::SQRT_2);
        grid.set_cost_rect(grid.bounds(), 1.0).unwrap();
        let model = Model::of(&grid);
        for _ in 0..4 {
            let (start, goal) = (random.open_cell(&model), random.open_cell(&model));
            if start.chebyshev_distance(goal) > 5 && grid.is_connected(start, goal) {
                let smoothed = length(&line(&grid, start, goal, Smoothing::Auto));
                ratios.push(smoothed / shortest_line(&model, start, goal));
            }
        }
    });
    let mean = ratios.iter().sum::<f32>() / ratios.len() as f32;
    println!(
        "{} lines are on average {mean} times the shortest",
        ratios.len()
    );
    assert!(
        mean < 1.01 && ratios.iter().all(|&ratio| ratio > 0.9999),
        "{ratios:?}"
    );
}
