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
