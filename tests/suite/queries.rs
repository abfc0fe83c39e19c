//! Range, distance fields, would-block, sight and reach.

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use crate::support::*;

#[test]
fn a_range_holds_every_cell_within_its_cost() {
    for_askers(80, |random, grid, asker, start| {
        let model = asker.model_between([start]);
        let costs = model.costs_from(start);
        // The cost of some cell, which is then just in range.
        let limit = costs.at(random.cell(model.floors)).unwrap_or(5.0);
        let range = grid
            .movement_range(start, limit as f32, &asker.options)
            .unwrap();
        for cell in model.floors.inflate(1).cells() {
            match (costs.at(cell), range.cost_to(cell)) {
                (Some(cost), Some(found)) if cost <= limit * (1.0 + 1e-5) => {
                    assert_close(found, cost);
                    model.assert_path(&range.path_to(cell).unwrap(), start, cost);
                }
                (cost, found) => assert!(found.is_none() && cost.is_none_or(|cost| cost > limit)),
            }
        }
        assert!(
            range
                .cells()
                .all(|(cell, cost)| range.cost_to(cell) == Some(cost))
        );
        assert_eq!(
            range.cells().count(),
            model
                .floors
                .cells()
                .filter(|&cell| range.contains(cell))
                .count()
        );
    });
}

#[test]
fn a_path_is_cut_to_the_points_of_a_turn() {
    let (grid, start, goal) = drawn("S.~.G", FOUR_WAY);
    let path = grid.find_path(start, goal).unwrap();
    for (points, end, cost) in [
        (f32::NAN, 0, 0.0),
        (0.9, 0, 0.0),
        (10.9, 1, 1.0),
        (11.0, 2, 11.0),
    ] {
        let cut = grid.cut_path(&path, points);
        assert_eq!(
            (cut.end().x, cut.cost(), cut.is_partial()),
            (end, cost, true)
        );
    }
    assert_eq!(grid.cut_path(&path, f32::INFINITY), path);
}

#[test]
fn a_distance_field_leads_downhill_to_the_nearest_goal() {
    for_askers(60, |random, grid, asker, goal| {
        let goals = [random.cells(grid, 0..=3), vec![goal]].concat();
        let model = asker.model_between(goals.iter().copied());
        let (costs, field) = (
            model.costs_to(&goals),
            grid.distance_field(&goals, &asker.options).unwrap(),
        );
        for cell in model.floors.inflate(1).cells() {
            assert_eq!(
                field.cost_from(cell).is_some(),
                costs.at(cell).is_some(),
                "{cell}"
            );
        }
        for (cell, cost) in costs.iter() {
            assert_close(field.cost_from(cell).unwrap(), cost);
            match field.downhill(cell) {
                Some(next) => {
                    assert_close(model.walk([cell, next]) + costs.at(next).unwrap(), cost)
                }
                None => assert!(goals.contains(&cell)),
            }
            if random.one_in(10) {
                let path = field.path_from(cell).unwrap();
                model.assert_path(&path, cell, cost);
                assert!(goals.contains(&path.end()));
            }
        }
    });
}

#[test]
fn would_block_says_what_building_would_do() {
    for_askers(150, |random, grid, asker, goal| {
        let size = grid.size().as_ivec2();
        let most = random.pick(&[IVec2::ONE, ivec2(2, 2), size.with_x(1), size.with_y(1)]);
        let site = random.rect(grid, most);
        let mut built = grid.clone();
        built.set_blocked_rect(site, true).unwrap();
        let costs = Model::for_kind(&built, asker.kind).costs_to(&[goal]);
        let starts: Vec<_> = (0..3).map(|_| random.open_cell(&asker.model)).collect();
        let cut_off = starts.iter().find(|&&start| costs.at(start).is_none());
        if starts.iter().all(|&start| asker.model.is_open(start)) {
            let site: Vec<_> = cells(site).collect();
            let answer = grid.would_block(&site, &starts, goal, &asker.kind.options());
            assert_eq!(
                answer,
                Ok(cut_off.map_or(Blocking::Clear, |&start| Blocking::CutsOff(start)))
            );
        }
    });
}

#[test]
fn sight_ends_at_the_first_wall_that_the_line_enters() {
    for_seeds(100, |random| {
        let grid = random.grid(2..=20).with_movement(ALWAYS);
        for _ in 0..20 {
            let (from, to) = (random.cell(grid.bounds()), random.cell(grid.bounds()));
            let span = to - from;
            // The line enters a cell if it passes between the cell's outermost corners.
            let entered =
                |cell: &IVec2| 2 * span.perp_dot(cell - from).abs() < span.abs().element_sum();
            let between =
                cells(IRect::from_corners(from, to)).filter(|cell| ![from, to].contains(cell));
            let walls = between
                .filter(entered)
                .filter(|&cell| grid.is_blocked(cell));
            let first = walls.min_by_key(|cell| span.dot(cell - from));
            assert_eq!(
                grid.line_of_sight(from, to),
                first.map_or(Sight::Clear, Sight::Blocked)
            );
        }
    });
}

#[test]
fn sight_is_the_same_both_ways_in_any_world() {
    for_worlds(100, |random| {
        let grid = random.grid(2..=16);
        let model = Model::of(&grid);
        for ends in random.cells(&grid, 100..=100).windows(2) {
            let sights = [(ends[0], ends[1]), (ends[1], ends[0])]
                .map(|(from, to)| grid.line_of_sight(from, to) == Sight::Clear);
            assert_eq!(sights, [model.sees(ends[0], ends[1]); 2], "{ends:?}");
        }
    });
}

#[test]
fn sight_passes_a_diagonal_gap_only_where_walkers_do() {
    for movement in MOVEMENTS {
        let (grid, start, goal) = drawn("S#/#G", movement);
        assert_eq!(
            grid.line_of_sight(start, goal) == Sight::Clear,
            movement == ALWAYS
        );
        for far in [IVec2::MAX, IVec2::MIN, ivec2(i32::MIN, i32::MAX)] {
            assert_ne!(grid.line_of_sight(start, far), Sight::Clear);
            assert_ne!(grid.line_of_sight(far, !far), Sight::Clear);
        }
    }
}

#[test]
fn the_nearest_walkable_cell_is_nearest() {
    for_askers(60, |random, grid, asker, _| {
        let cell = random.cell(Floors::from(grid).inflate(4));
        let nearest = match asker.kind.name {
            Some(name) => grid.walker(name).unwrap().nearest_walkable(cell),
            None => grid.nearest_walkable(cell),
        };
        let (model, floor) = (&asker.model, asker.model.floors.around(cell));
        let distance = |open: IVec2| model.length_squared(open - cell);
        assert!(nearest.is_none_or(|it| model.is_open(it)));
        assert_eq!(
            nearest.map(distance),
            cells(floor)
                .filter(|&it| model.is_open(it))
                .map(distance)
                .min()
        );
    });
    assert_eq!(drawn("##", FOUR_WAY).0.nearest_walkable(IVec2::MIN), None);
}

#[test]
fn a_link_replaces_one_that_leads_the_same_way() {
    let (mut grid, start, goal) = drawn("S#G", FOUR_WAY);
    let costs = |grid: &NavGrid| {
        [(start, goal), (goal, start)].map(|(from, to)| Some(grid.find_path(from, to).ok()?.cost()))
    };
    grid.add_link(Link::two_way(start, goal, 3.0)).unwrap();
    assert_eq!(costs(&grid), [Some(3.0); 2]);
    grid.add_link(Link::one_way(start, goal, 5.0)).unwrap();
    assert_eq!(costs(&grid), [Some(5.0), None]);
    assert_eq!(grid.remove_link(goal, start), None);
    assert!(grid.remove_link(start, goal).is_some());
    assert_eq!(costs(&grid), [None; 2]);
}

#[test]
fn a_wrong_argument_is_named() {
    use PathError::*;
    let (grid, start, wall) = drawn("S.#", FOUR_WAY);
    let (far, options) = (IVec2::MAX, &plain());
    assert_eq!(
        grid.movement_range(start, f32::NAN, options).err(),
        Some(BadOption)
    );
    assert_eq!(
        grid.movement_range(wall, 1.0, options).err(),
        Some(StartBlocked)
    );
    assert_eq!(
        grid.movement_range(far, 1.0, options).err(),
        Some(OutOfBounds)
    );
    assert_eq!(grid.distance_field(&[], options).err(), Some(NoGoals));
    assert_eq!(
        grid.distance_field(&[wall], options).err(),
        Some(GoalBlocked)
    );
    assert_eq!(
        grid.distance_field(&[far], options).err(),
        Some(OutOfBounds)
    );
    assert_eq!(grid.find_nearest(start, &[], options), Err(NoGoals));
    assert_eq!(
        grid.would_block(&[far], &[start], start, options),
        Err(OutOfBounds)
    );
    assert_eq!(
        grid.would_block(&[], &[start], wall, options),
        Err(GoalBlocked)
    );
    assert_eq!(grid.walker("nobody").err(), Some(UnknownWalker));
    assert!(!grid.is_connected(start, far));
}

#[test]
fn between_neighbours_the_cheaper_of_a_link_and_a_step_wins() {
    for (link, expected) in [(4.0, 5.0), (40.0, 11.0)] {
        let (mut grid, start, goal) = drawn("S~G", FOUR_WAY);
        grid.add_link(Link::one_way(start, ivec2(1, 0), link))
            .unwrap();
        let path = grid.find_path(start, goal).unwrap();
        assert_eq!((path.cost(), path.cells().len()), (expected, 3));
        assert_eq!(grid.cut_path(&path, expected), path);
    }
}
