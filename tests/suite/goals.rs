//! Each kind of goal, for every kind of walker, with links and other units in the way.

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use crate::support::*;

#[test]
fn a_large_body_takes_only_gaps_that_it_fits() {
    let (mut grid, start, goal) = drawn("..#../...../S.#G.", FOUR_WAY);
    grid.add_walker("ogre", Walker::default().with_size(2))
        .unwrap();
    assert_eq!(grid.find_path(start, goal).unwrap().cost(), 5.0);
    let as_ogre = grid.find_path_with(start, goal, &plain().with_walker("ogre"));
    assert_eq!(as_ogre, Err(PathError::Unreachable));
    assert_eq!(
        grid.walker("ogre").unwrap().cell_to_world(start),
        vec3(0.5, 0.5, 0.0)
    );
}

#[test]
fn a_cell() {
    for_askers(200, |random, grid, asker, _| {
        asker.assert_cheapest_paths(random, grid)
    });
}

#[test]
fn the_nearest_of_many() {
    for_askers(120, |random, grid, asker, start| {
        let most = random.pick(&[3, 60]);
        let area = random.rect(grid, IVec2::splat(30));
        let goals = random.cells(area, 1..=most);
        let model = asker.model_between(goals.iter().copied().chain([start]));
        let answer = grid.find_nearest(start, &goals, &asker.options);
        let winner = answer.map(|(index, path)| {
            assert_eq!(goals[index], path.end());
            path
        });
        model.assert_answer(&winner, &model.costs_from(start), &goals);
    });
}

#[test]
fn next_to_a_solid_thing() {
    for_askers(120, |random, grid, asker, start| {
        let thing = random.rect(grid, ivec2(3, 2));
        let (model, walls) = (asker.model_between([start]), &asker.model);
        let touches = |&cell: &IVec2| walls.is_at(&Goal::NextTo(thing), cell);
        let goals: Vec<IVec2> = walls.open_cells().filter(touches).collect();
        let answer = grid.find_path_with(start, Goal::NextTo(thing), &asker.options);
        assert_reaches_one_of(&model, start, &goals, answer);
    });
}

#[test]
fn within_a_distance_and_in_sight() {
    for_askers(120, |random, grid, asker, start| {
        let cell = random.cell(grid);
        let distance = random.pick(&[0.0, 1.0, 1.5, 4.0, 18.5, f32::INFINITY]);
        let model = asker.model_between([start]);
        let sees = |&from: &IVec2| model.is_at(&Goal::Within { cell, distance }, from);
        let goals: Vec<IVec2> = model.open_cells().filter(sees).collect();
        let answer = grid.find_path_with(start, Goal::Within { cell, distance }, &asker.options);
        assert_reaches_one_of(&model, start, &goals, answer);
    });
}

/// For goals that are worked out, either error is right when none is in reach.
fn assert_reaches_one_of(
    model: &Model,
    start: IVec2,
    goals: &[IVec2],
    answer: Result<CellPath, PathError>,
) {
    let costs = model.costs_from(start);
    if goals.iter().any(|&goal| costs.at(goal).is_some()) {
        model.assert_answer(&answer, &costs, goals);
    } else {
        assert!(
            matches!(answer, Err(PathError::GoalBlocked | PathError::Unreachable)),
            "{answer:?}"
        );
    }
}

#[test]
fn or_nearest_stops_before_a_goal_in_a_wall() {
    let (grid, start, wall) = drawn("S.#", FOUR_WAY);
    let path = grid
        .find_path_with(start, wall, &plain().or_nearest())
        .unwrap();
    assert_eq!((path.end(), path.is_partial()), (ivec2(1, 0), true));
}

#[test]
fn or_nearest_ends_nearest_and_among_equals_cheapest() {
    for_askers(200, |random, grid, asker, start| {
        let goals = random.cells(Floors::from(grid).inflate(2), 1..=1);
        let (mut options, mut limit) = (asker.options.clone().or_nearest(), f64::INFINITY);
        if random.one_in(4) {
            // No sum of costs comes to this.
            limit = 7.654_321;
            options = options.with_max_cost(limit as f32);
        }
        let inside = goals
            .iter()
            .copied()
            .filter(|&goal| asker.model.floors.contains(goal));
        let model = asker.model_between(inside.chain([start]));
        let costs = model.costs_from(start);
        let path = grid.find_path_with(start, goals[0], &options).unwrap();
        if costs.at(goals[0]).is_some_and(|cost| cost <= limit) {
            return model.assert_answer(&Ok(path), &costs, &goals);
        }
        let distance = |cell| model.remoteness(model.kind.footprint(cell), single(goals[0]));
        let affordable = costs.iter().filter(|&(_, cost)| cost <= limit);
        let rated = affordable.map(|(cell, cost)| (distance(cell), cost));
        let (nearest, cost) = rated.min_by(|a, b| a.partial_cmp(b).unwrap()).unwrap();
        assert_eq!((distance(path.end()), path.is_partial()), (nearest, true));
        model.assert_path(&path, start, cost);
    });
}

#[test]
fn wandering_is_seeded_and_stays_in_range() {
    for_askers(60, |random, grid, asker, start| {
        let (range, seed) = (random.pick(&[0.0, 2.6, 9.1, f32::INFINITY]), random.u64(..));
        let ask = || grid.find_path_with(start, Goal::Wander { range, seed }, &asker.options);
        let (path, model) = (ask().unwrap(), asker.model_between([start]));
        let costs = model.costs_from(start);
        model.assert_path(&path, start, costs.at(path.end()).unwrap());
        assert!(path.cost() <= range * 1.0001);
        let has_choice = costs
            .iter()
            .any(|(cell, cost)| cell != start && cost <= range.into());
        assert!(path.end() != start || !has_choice);
        assert_eq!(ask(), Ok(path));
    });
}

#[test]
fn wandering_picks_every_cell_about_as_often() {
    let (grid, mut visits) = (open(3, 3), [0; 9]);
    for seed in 0..1600 {
        let path = grid.find_path_with(IVec2::ZERO, Goal::Wander { range: 9.0, seed }, &plain());
        visits[path.unwrap().end().dot(ivec2(1, 3)) as usize] += 1;
    }
    assert!(
        visits[1..].iter().all(|count| (150..250).contains(count)),
        "{visits:?}"
    );
}

#[test]
fn fleeing_passes_by_a_dead_end() {
    let (grid, start, threat) = drawn("#.######/#.######/GS......", FOUR_WAY);
    let flee = |range| grid.find_path_with(start, Goal::AwayFrom { threat, range }, &plain());
    assert_eq!(flee(5.0).unwrap().end(), ivec2(6, 0));
}

#[test]
fn fleeing_ends_furthest_from_the_threat_by_a_way_that_it_cannot_cut_off() {
    for_askers(100, |random, grid, asker, start| {
        let (threat, range) = (
            random.open_cell(&asker.model),
            random.pick(&[3.123, 30.123]),
        );
        let path = grid
            .find_path_with(start, Goal::AwayFrom { threat, range }, &asker.options)
            .unwrap();
        let (model, chase) = (asker.model_between([start]), asker.model.costs_from(threat));
        // Beyond three ranges, the threat's walks are only estimated.
        let horizon = f64::from(range) * 3.0;
        let lead = |cell| chase.at(cell).map_or(horizon, |cost| cost.min(horizon));
        let mut walked = 0.0;
        for (from, to) in path.cells().zip(path.cells().skip(1)) {
            walked += model.walk([from, to]);
            assert!(
                walked <= lead(to).min(range.into()) + 1e-4,
                "caught on {to}"
            );
        }
        assert_close(path.cost(), walked);
        // Every cell on a cheapest way to these is reached before the threat is there.
        let costs = model.costs_from(start);
        let safe = model.dijkstra(&[start], |from, to| {
            let (step, cost) = (model.move_cost(from, to)?, costs.at(to)?);
            let cheapest = costs.at(from)? + step <= cost + 1e-9;
            (cheapest && cost + 1e-4 < lead(to).min(range.into())).then_some(step)
        });
        for (cell, _) in safe.iter().filter(|_| model.is_open(threat)) {
            assert!(
                lead(cell) <= lead(path.end()) + 1e-4,
                "{cell} is further than {path:?}"
            );
        }
    });
}

#[test]
fn a_wrong_goal_is_named() {
    use PathError::*;
    let (grid, start, _) = drawn("S.#", FOUR_WAY);
    let far = IVec2::MAX;
    for (goal, error) in [
        (Goal::AnyOf(vec![]), NoGoals),
        (Goal::AnyOf(vec![ivec2(2, 0)]), GoalBlocked),
        (Goal::AnyOf(vec![start, far]), OutOfBounds),
        (Goal::NextTo(single(far)), OutOfBounds),
        (
            Goal::Within {
                cell: far,
                distance: 1.0,
            },
            OutOfBounds,
        ),
        (
            Goal::Within {
                cell: start,
                distance: f32::NAN,
            },
            BadOption,
        ),
        (
            Goal::AwayFrom {
                threat: far,
                range: 1.0,
            },
            OutOfBounds,
        ),
        (
            Goal::AwayFrom {
                threat: start,
                range: -1.0,
            },
            BadOption,
        ),
        (
            Goal::Wander {
                range: f32::NAN,
                seed: 0,
            },
            BadOption,
        ),
    ] {
        assert_eq!(grid.find_path_with(start, goal, &plain()), Err(error));
    }
    for (far, end) in [(IVec2::MAX, ivec2(1, 0)), (IVec2::MIN, start)] {
        let nearest = grid.find_path_with(start, far, &plain().or_nearest());
        assert_eq!(nearest.unwrap().end(), end);
    }
}

#[test]
fn next_to_any_of_several_things_is_the_cheapest_of_next_to_each() {
    for_askers(60, |random, grid, asker, start| {
        let cells = random.cells(grid, 1..=6);
        let things: Vec<_> = cells.into_iter().map(single).collect();
        let cost = |goal| {
            grid.find_path_with(start, goal, &asker.options)
                .ok()
                .map(|path| path.cost())
        };
        let each = things.iter().filter_map(|&thing| cost(Goal::NextTo(thing)));
        assert_eq!(
            cost(Goal::NextToAny(things.clone())),
            each.min_by(f32::total_cmp)
        );
    });
    let none = open(2, 2).find_path_with(IVec2::ZERO, Goal::NextToAny(vec![]), &plain());
    assert_eq!(none, Err(PathError::NoGoals));
}
