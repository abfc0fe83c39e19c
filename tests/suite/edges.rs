//! The smallest, the largest and the senseless.

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use crate::support::*;

#[test]
fn the_thinnest_grids_are_walked_from_end_to_end_in_a_ten_second_frame() {
    for size in [uvec2(1, 1), uvec2(1, 16_384), uvec2(16_384, 1)] {
        for (movement, first) in MOVEMENTS.into_iter().zip([0, 0, -32_768, 16_385]) {
            let mut grid = open(size.x, size.y)
                .with_movement(movement)
                .with_first_cell(IVec2::splat(first));
            let IRect { min, max } = grid.bounds();
            grid.set_cost_rect(IRect::from_corners((min + 1).min(max), max), 250.0)
                .unwrap();
            grid.prepare();
            let mut game = Game::new(grid).with_frames_of(10.0);
            let agent = game.spawn_at(min, (Agent::new(1000.0), PathRequest::to(max)));
            let planner = game.spawn_at(min, PathRequest::to(max));
            assert!(game.finish(agent) <= 2);
            assert_eq!(game.point(agent), max.as_vec2());
            assert_close(
                game.get::<Path>(planner).cost(),
                (size.max_element() - 1) * 250,
            );
        }
    }
}

#[test]
fn a_senseless_speed_is_named_once_and_moves_nobody() {
    for (speed, end, warned) in [
        (0.0, 0.0, 0),
        (-1.0, 0.0, 1),
        (f32::NAN, 0.0, 1),
        (f32::INFINITY, 5.0, 0),
    ] {
        let mut game = Game::new(open(6, 1));
        let agent = game.spawn_at(
            IVec2::ZERO,
            (Agent::new(speed), PathRequest::to(ivec2(5, 0))),
        );
        game.frames(5);
        assert_eq!(
            (game.point(agent), warnings().len()),
            (vec2(end, 0.0), warned),
            "{speed}"
        );
        assert!(game.agent(agent).velocity().is_finite());
    }
}

#[test]
fn an_agent_that_loses_its_position_fails_and_goes_on_when_it_has_one() {
    for nowhere in [Vec2::NAN, Vec2::INFINITY] {
        let mut game = Game::new(open(9, 1));
        let agent = game.walker(IVec2::ZERO, PathRequest::to(ivec2(8, 0)));
        game.update();
        game.teleport(agent, nowhere);
        game.frames(5);
        assert_eq!(
            game.heard(agent),
            [Heard::Found, Heard::Failed(PathError::BadPosition)]
        );
        game.teleport(agent, Vec2::ZERO);
        game.finish(agent);
        assert_eq!(game.heard(agent), [Heard::Found, Heard::Arrived]);
    }
}

#[test]
#[ignore = "needs a gigabyte"]
fn a_million_requests_in_one_frame() {
    let (random, grid) = (&mut Random::new(0), winding(16, 16, 1.0));
    for (request, frames) in [
        (PathRequest::to as fn(IVec2) -> PathRequest, 1),
        (|goal| PathRequest::to(goal).time_sliced(), 5000),
    ] {
        let (model, mut game) = (
            Model::of(&grid),
            Game::new(grid.clone()).with_budget(100_000),
        );
        let requests = (0..1_000_000)
            .map(|_| request(random.open_cell(&model)).starting_at(random.open_cell(&model)));
        game.world_mut().spawn_batch(requests);
        game.until(frames, |game| game.stats().waiting == 0);
        assert_eq!(
            game.world_mut().query::<&Path>().iter(game.world()).count(),
            1_000_000
        );
    }
}

#[test]
fn any_radius_and_any_weight_get_a_walker_there() {
    for amount in [0.0, 1e-30, 1e30, f32::INFINITY] {
        let (grid, start, goal) = drawn("S.#../..#.G/.....", NEVER);
        let mut game = Game::new(grid);
        let request = PathRequest::to(goal).with_options(plain().with_weight(amount));
        let agent = game.spawn_at(start, (Agent::new(10.0), AgentRadius(amount), request));
        game.update();
        game.block(ivec2(4, 2), true);
        game.finish(agent);
        assert_eq!(game.cell(agent), goal);
    }
}

#[test]
fn goals_at_the_ends_of_the_number_range_survive_edits() {
    let mut game = Game::new(open(5, 5));
    let everywhere = IRect::from_corners(IVec2::MIN, IVec2::MAX);
    let target = game.spawn(Transform::from_translation(Vec3::MAX));
    let requests = [
        PathRequest::to(IVec2::MIN),
        PathRequest::to(IVec2::MAX).within(f32::INFINITY),
        PathRequest::to_point(Vec3::MIN),
        PathRequest::to_goal(Goal::NextTo(everywhere)),
        PathRequest::to_goal(Goal::AnyOf(vec![IVec2::MIN, IVec2::MAX])),
        PathRequest::chase(target),
    ];
    let agents = requests.map(|request| game.walker(ivec2(2, 2), request.or_nearest()));
    let lost = game.spawn((
        Transform::from_translation(Vec3::MAX),
        Agent::new(1.0),
        PathRequest::to(IVec2::ZERO),
    ));
    for frame in 0..10 {
        game.block(ivec2(3, 3), frame % 2 == 0);
        game.update();
    }
    game.settle();
    assert_eq!(
        agents.map(|agent| game.status(agent)),
        [Some(PathStatus::Partial); 6]
    );
    assert_eq!(
        game.status(lost),
        Some(PathStatus::Failed(PathError::OutOfBounds))
    );
}

#[test]
#[ignore = "reads its memory from /proc, so it must run alone"]
fn memory_follows_the_searches_under_way() {
    let random = &mut Random::new(0);
    let grid = NavGrid::from_fn(1024, 1024, |_| Ground::Cost(random.pick(&[1.0, 8.0])));
    let mut game = Game::new(grid.unwrap().with_table_memory(0)).with_budget(100_000);
    let (bounds, before) = (game.grid().bounds(), resident_kib());
    for _ in 0..10_000 {
        game.spawn(
            PathRequest::to(random.cell(bounds))
                .starting_at(random.cell(bounds))
                .time_sliced(),
        );
    }
    game.frames(200);
    let mib = (resident_kib() - before) / 1024;
    println!("{mib} MiB for {:?}", game.stats());
    assert!(mib < 150 && game.stats().waiting > 9000);
}
