//! An order stands while the world changes round it.

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use crate::support::{Heard::*, *};

fn order(rows: &str, request: fn(IVec2) -> PathRequest) -> (Game, Entity) {
    let (grid, start, goal) = drawn(rows, FOUR_WAY);
    let mut game = Game::new(grid);
    let agent = game.walker(start, request(goal));
    (game, agent)
}

/// The cells on which it stands after each frame, until it arrives.
fn trail(game: &mut Game, agent: Entity) -> Vec<IVec2> {
    let mut trail = Vec::new();
    game.until(2000, |game| {
        trail.push(game.cell(agent));
        !game.has::<PathRequest>(agent)
    });
    assert_eq!(game.heard(agent).pop(), Some(Arrived));
    trail.dedup();
    trail
}

#[test]
fn it_walks_round_a_wall_that_appears_ahead_however_long_it_must_think() {
    for budget in [10_000, 1] {
        let (game, agent) = order("S...G/.....", PathRequest::to);
        let mut game = game.with_budget(budget);
        game.update();
        assert_eq!(game.cell(agent), ivec2(1, 1));
        game.block(ivec2(2, 1), true);
        let mut trail = [vec![ivec2(1, 1)], trail(&mut game, agent)].concat();
        trail.dedup();
        assert_eq!(Model::of(game.grid()).walk(trail), 5.0);
    }
}

#[test]
fn no_path_crosses_a_wall_that_appears_during_the_search() {
    let (grid, start, goal) = drawn("S...G/.....", FOUR_WAY);
    for delay in 0..4 {
        let mut game = Game::new(grid.clone()).with_budget(1);
        let entity = game.spawn_at(start, PathRequest::to(goal).time_sliced());
        game.frames(delay);
        game.block(ivec2(1, 1), true);
        for _ in 0..100 {
            game.update();
            let path = game.world().get::<Path>(entity);
            assert!(path.is_none_or(|path| path.cells().all(|cell| cell != ivec2(1, 1))));
        }
        assert_eq!(game.get::<Path>(entity).cost(), 6.0);
    }
}

#[test]
fn an_edit_under_the_smoothed_line_counts_and_others_disturb_nobody() {
    let mut game = Game::new(open(21, 12));
    let agent = game.spawn_at(
        IVec2::ZERO,
        (Agent::new(1.0), PathRequest::to(ivec2(20, 10))),
    );
    game.frames(20);
    let under_the_line = ivec2(10, 5);
    assert!(
        game.get::<Path>(agent)
            .cells()
            .all(|cell| cell != under_the_line)
    );
    game.block(IVec2::ZERO, true);
    game.block(ivec2(20, 0), true);
    game.block(ivec2(0, 11), false);
    game.grid_mut().set_cost(ivec2(0, 10), 5.0).unwrap();
    game.frames(5);
    assert_eq!(game.stats().searches, 1);
    game.block(under_the_line, true);
    assert!(!trail(&mut game, agent).contains(&under_the_line));
}

#[test]
fn it_stops_short_of_a_barricade_and_goes_on_when_that_opens() {
    let (mut game, agent) = order("S.#G", |goal| PathRequest::to(goal).or_nearest());
    game.frames(50);
    assert_eq!(
        (game.heard(agent), game.cell(agent)),
        (vec![Found, StoppedShort], ivec2(1, 0))
    );
    assert_eq!(game.status(agent), Some(PathStatus::Partial));
    game.block(ivec2(2, 0), false);
    game.finish(agent);
    assert_eq!(
        (game.heard(agent), game.cell(agent)),
        (vec![Found, Arrived], ivec2(3, 0))
    );
}

#[test]
fn each_change_of_outcome_is_told() {
    let (mut game, agent) = order("S........#G", PathRequest::to);
    let unreachable = Failed(PathError::Unreachable);
    for (blocked, outcome) in [
        (true, unreachable),
        (false, Found),
        (true, unreachable),
        (false, Found),
    ] {
        game.block(ivec2(9, 0), blocked);
        game.frames(2);
        assert_eq!(
            (game.heard(agent), game.has::<Path>(agent)),
            (vec![outcome], !blocked)
        );
    }
}

#[test]
fn it_takes_a_way_that_has_become_cheaper() {
    let edits: [fn(&mut NavGrid) -> Result<(), GridError>; 3] = [
        |grid| grid.set_blocked(ivec2(4, 2), false),
        |grid| grid.add_link(Link::one_way(ivec2(3, 2), ivec2(5, 2), 2.0)),
        |grid| {
            grid.set_cost_rect(IRect::new(0, 0, 6, 0), 50.0)
                .and(grid.set_blocked(ivec2(4, 2), false))
        },
    ];
    for edit in edits {
        let (mut game, agent) = order("S...#.G/###.#.#/###...#", PathRequest::to);
        game.update();
        edit(game.grid_mut()).unwrap();
        assert!(trail(&mut game, agent).iter().all(|cell| cell.y == 2));
    }
}

#[test]
fn a_level_can_be_removed_and_replaced() {
    let (mut game, agent) = order("S...G/.....", PathRequest::to);
    game.update();
    game.world_mut().remove_resource::<NavGrid>();
    game.frames(5);
    game.insert_resource(drawn("S.#.G/.....", FOUR_WAY).0);
    assert_eq!(game.cell(agent), ivec2(1, 1));
    assert!(!trail(&mut game, agent).contains(&ivec2(2, 1)));
}

#[test]
fn walled_over_or_teleported_it_carries_on_and_crosses_no_other_wall() {
    let rows = "S....../.#####./.#####./......G";
    for (landing, exit) in [
        (ivec2(3, 2), ivec2(3, 3)),
        (ivec2(3, 1), ivec2(3, 0)),
        (ivec2(2, 9), ivec2(2, 3)),
    ] {
        let (mut game, agent) = order(rows, PathRequest::to);
        game.update();
        game.teleport(agent, landing.as_vec2());
        let mut trail = trail(&mut game, agent);
        trail.retain(|cell| cell.y < 4 && *cell != landing);
        assert_eq!(trail[0], exit);
        Model::of(game.grid()).walk(trail);
    }

    let (mut game, agent) = order("#####/S...G/#####/.....", PathRequest::to);
    game.frames(2);
    game.block(ivec2(2, 2), true);
    game.block(ivec2(1, 2), true);
    assert_eq!(trail(&mut game, agent), [ivec2(3, 2), ivec2(4, 2)]);
}

#[test]
fn redirecting_every_frame_never_makes_it_step_back() {
    for (movement, sliced) in [
        (NEVER, false),
        (NEVER, true),
        (FOUR_WAY, false),
        (FOUR_WAY, true),
    ] {
        let mut game = Game::new(open(40, 40).with_movement(movement))
            .with_frames_of(0.013)
            .with_budget(10);
        let agent = game.spawn_at(IVec2::ZERO, Agent::new(10.0));
        for frame in 0..200 {
            let (goal, before) = (ivec2(39, 20 + frame % 2), game.point(agent));
            let request = PathRequest::to(goal);
            game.entity(agent).insert(if sliced {
                request.time_sliced()
            } else {
                request
            });
            game.update();
            let now = game.point(agent);
            // A sliced answer may be for either goal, and may have to be waited for.
            let gains = [20.0, 21.0].map(|y| {
                let left = |at: Vec2| (vec2(39.0, y) - at).abs().element_sum();
                left(before) - left(now)
            });
            let goes_on = now.distance(before) > 0.09 && gains[0].max(gains[1]) > 0.0;
            assert!(
                goes_on || (sliced && now == before),
                "from {before} to {now} in {movement:?}"
            );
        }
        assert!(
            game.point(agent).element_sum() > 23.0,
            "{}",
            game.point(agent)
        );
    }
}

#[test]
fn a_chase_resumes_when_the_target_moves_and_ends_when_it_is_gone() {
    let mut game = Game::new(open(20, 1));
    let target = game.spawn_at(ivec2(5, 0), ());
    let hunter = game.walker(IVec2::ZERO, PathRequest::chase(target).within(2.0));
    for x in [5, 15, 1] {
        game.teleport(target, vec2(x as f32, 0.0));
        game.frames(30);
        assert_eq!((game.cell(hunter).x - x).abs(), 2);
        assert_eq!(
            game.heard(hunter)
                .iter()
                .filter(|&&heard| heard == Arrived)
                .count(),
            1
        );
    }
    game.entity(target).despawn();
    game.frames(3);
    assert_eq!(game.heard(hunter), [Failed(PathError::TargetGone)]);
    assert!(!game.has::<PathRequest>(hunter));
}

#[test]
fn a_patrol_goes_round_until_it_is_removed() {
    let mut game = Game::new(open(4, 4));
    let posts = [ivec2(3, 0), ivec2(3, 3), ivec2(0, 0)];
    let guard = game.spawn_at(IVec2::ZERO, (Agent::new(10.0), Patrol::new(posts)));
    for post in posts.repeat(3) {
        game.until(10, |game| game.heard(guard).contains(&Arrived));
        assert_eq!(game.cell(guard), post);
    }
    game.entity(guard).remove::<Patrol>();
    game.frames(20);
    assert!(!game.has::<PathRequest>(guard));
}

#[test]
fn it_walks_a_previewed_path_and_not_into_a_new_wall_on_it() {
    let (grid, start, goal) = drawn("S...G/.....", FOUR_WAY);
    let preview = grid
        .find_path_with(start, goal, &plain().avoiding([ivec2(2, 1)]))
        .unwrap();
    let mut game = Game::new(grid);
    let agent = game.walker(start, PathRequest::along(preview.clone()));
    assert!(
        trail(&mut game, agent)
            .into_iter()
            .eq(preview.cells().skip(1))
    );

    let agent = game.walker(start, PathRequest::along(preview));
    game.block(ivec2(2, 0), true);
    assert!(!trail(&mut game, agent).contains(&ivec2(2, 0)));
}

#[test]
fn a_wall_on_closed_ground_still_takes_a_goal_out_of_sight() {
    let (mut grid, start, goal) = drawn("S.G/...", FOUR_WAY);
    grid.add_terrain("water", Ground::Closed).unwrap();
    grid.set_terrain(ivec2(1, 1), "water").unwrap();
    let mut game = Game::new(grid);
    let archer = game.spawn_at(start, PathRequest::to(goal).within(2.0));
    for (blocked, cost) in [(false, 0.0), (true, 2.0), (false, 0.0)] {
        game.block(ivec2(1, 1), blocked);
        game.settle();
        assert_eq!(game.get::<Path>(archer).cost(), cost);
    }
}

#[test]
fn on_its_way_out_of_a_wall_it_stays_on_a_cell_that_opens() {
    let mut game = Game::new(drawn("#####./######/#####.", FOUR_WAY).0);
    let agents = [0, 2].map(|y| game.walker(ivec2(0, y), PathRequest::to(ivec2(5, y))));
    game.entity(agents[1]).insert(CellHolder);
    game.update();
    let doors = [ivec2(2, 0), ivec2(2, 2)];
    doors.into_iter().for_each(|door| game.block(door, false));
    game.frames(10);
    assert_eq!(agents.map(|agent| game.cell(agent)), doors);
}
