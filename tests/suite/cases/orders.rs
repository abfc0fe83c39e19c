//! Every order ends, or says why not, and its events are true.

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use super::{BODIES, Body, FRAME, at_60};
use crate::support::{Heard::*, *};

/// A corridor of this width around the rim of 29 × 11 cells.
fn ring(width: i32) -> NavGrid {
    let mut grid = open(29, 11);
    grid.set_blocked_rect(grid.bounds().inflate(-width), true)
        .unwrap();
    grid
}

#[test]
fn a_door_on_a_timer_does_not_keep_a_walker_from_the_way_that_stays_open() {
    let doors: [fn(&mut NavGrid, IVec2, bool); 2] = [
        |grid, cell, shut| grid.set_blocked(cell, shut).unwrap(),
        |grid, cell, shut| grid.set_cost(cell, if shut { 200.0 } else { 1.0 }).unwrap(),
    ];
    for (body, period) in BODIES
        .into_iter()
        .flat_map(|body| [15, 60, 120].map(|it| (body, it)))
    {
        for (door, width, starts_shut) in doors
            .into_iter()
            .flat_map(|it| [(it, 1, 0), (it, 1, 1), (it, 3, 0)])
        {
            let (mut game, mut frame) = (at_60(ring(width)), 0);
            let agent = game.body(body, IVec2::ZERO, PathRequest::to(ivec2(28, 0)));
            game.until(25 * 60, |game| {
                (0..width).for_each(|y| {
                    door(
                        game.grid_mut(),
                        ivec2(24, y),
                        frame / period % 2 != starts_shut,
                    )
                });
                frame += 1;
                !game.has::<PathRequest>(agent)
            });
            assert_eq!(game.heard(agent), [Found, Arrived]);
        }
    }
}

#[test]
fn a_walker_between_two_doors_that_shut_in_turn_says_that_it_is_stuck() {
    for body in BODIES {
        let mut game = at_60(ring(1));
        let agent = game.body(body, ivec2(0, 5), PathRequest::to(ivec2(28, 5)));
        for turn in 0..40 {
            game.block(ivec2(24, 0), turn % 2 == 0);
            game.block(ivec2(24, 10), turn % 2 == 1);
            game.seconds(0.5);
        }
        assert_eq!(game.stuck(), [agent], "{body:?}");
        game.finish(agent);
    }
}

#[test]
fn a_steered_agent_that_physics_holds_back_says_that_it_is_stuck() {
    let mut game = at_60(open(20, 5));
    let agent = game.spawn_at(
        ivec2(2, 2),
        (
            Agent::new(4.0).steering_only(),
            PathRequest::to(ivec2(19, 2)),
        ),
    );
    for _ in 0..2 {
        game.seconds(1.5);
        assert_eq!(game.stuck(), []);
        game.seconds(5.0);
        assert_eq!(game.stuck(), [agent]);
        game.apply_velocity(agent, 0.5);
    }
}

#[test]
fn two_agents_that_are_obstacles_swap_places() {
    for (movement, gap) in MOVEMENTS
        .into_iter()
        .flat_map(|it| (1..8).map(move |gap| (it, gap)))
    {
        let mut game = at_60(open(9, 9).with_movement(movement));
        let both = [(0, gap + 1), (gap + 1, 0)].map(|(x, goal)| {
            game.body(
                Body::Plain,
                ivec2(x, 4),
                (
                    Obstacle::default(),
                    PathRequest::to(ivec2(goal, 4)).or_nearest(),
                ),
            )
        });
        game.seconds(15.0);
        assert!(
            both.iter().all(|&it| game.heard(it).ends_with(&[Arrived])),
            "{movement:?}, {gap}: {:?}",
            both.map(|it| game.point(it))
        );
    }
}

#[test]
fn a_faster_chaser_keeps_pace_and_arrives_once_until_its_target_gets_away() {
    for (body, range) in [Body::Plain, Body::Soft]
        .into_iter()
        .flat_map(|body| [1.5, 2.0, 4.0].map(|it| (body, it)))
    {
        let mut game = at_60(open(90, 3));
        let target = game.spawn_at(
            ivec2(6, 1),
            (Agent::new(3.0), PathRequest::to(ivec2(89, 1))),
        );
        let chaser = game.body(body, ivec2(0, 1), PathRequest::chase(target).within(range));
        game.until(400, |game| game.heard(chaser).contains(&Arrived));
        game.seconds(1.0);
        for _ in 0..600 {
            game.update();
            let (speed, gap) = (
                game.agent(chaser).velocity().length(),
                game.point(chaser).distance(game.point(target)),
            );
            assert!(
                (speed - 3.0).abs() < 1.01 && gap < range + 0.1,
                "{body:?}: speed {speed}, {gap} behind"
            );
        }
        assert_eq!(game.heard(chaser), []);
        game.teleport(target, game.point(target) + vec2(6.0, 0.0));
        game.seconds(8.0);
        assert_eq!(game.heard(chaser), [Arrived]);
    }
}

#[test]
fn an_agent_in_a_link_walks_on_from_its_exit_after_growing_or_loading() {
    for body in BODIES {
        let mut grid = drawn("...#####...", NEVER).0;
        grid.add_link(Link::one_way(ivec2(2, 0), ivec2(8, 0), 1.0))
            .unwrap();
        let mut game = at_60(grid);
        let agent = game.body(body, IVec2::ZERO, PathRequest::to(ivec2(10, 0)));
        game.entity(agent)
            .insert(Agent::new(4.0).waiting_at_links());
        game.seconds(1.0);
        game.teleport(agent, vec2(3.4, 0.0));
        game.update();
        let assert_walks_on = |game: &mut Game, agent| {
            game.seconds(0.5);
            game.agent(agent).resume();
            game.seconds(0.8);
            assert_eq!(
                (game.cell(agent), game.heard(agent).pop()),
                (ivec2(10, 0), Some(Arrived)),
                "{body:?}"
            );
        };
        #[cfg(feature = "serde")]
        {
            let (mut copy, agent) = game.reloaded(body, agent);
            assert_walks_on(&mut copy, agent);
        }
        game.grid_mut().grow(IRect::new(0, 0, 12, 0)).unwrap();
        assert_walks_on(&mut game, agent);
    }
}

#[test]
fn along_a_path_and_within_a_distance_it_stops_short() {
    for body in BODIES {
        let mut game = at_60(open(12, 1));
        let path = game.grid().find_path(IVec2::ZERO, ivec2(11, 0)).unwrap();
        let agent = game.body(body, IVec2::ZERO, PathRequest::along(path).within(3.0));
        game.finish(agent);
        assert_eq!(game.cell(agent), ivec2(8, 0));
    }
}

#[test]
fn a_failed_order_is_retried_when_its_parent_carries_it_or_its_radius_is_mended() {
    let mut game = at_60(drawn("..#...", NEVER).0);
    let (cart, request) = (game.spawn_at(IVec2::ZERO, ()), PathRequest::to(ivec2(5, 0)));
    let rider = game.body(Body::Plain, IVec2::ZERO, (ChildOf(cart), request.clone()));
    let [changed, removed] = [(); 2].map(|()| {
        game.body(
            Body::Plain,
            ivec2(3, 0),
            (AgentRadius(-1.0), request.clone()),
        )
    });
    game.seconds(0.5);
    game.teleport(cart, vec2(3.0, 0.0));
    game.entity(changed).get_mut::<AgentRadius>().unwrap().0 = 0.3;
    game.entity(removed).remove::<AgentRadius>();
    game.seconds(1.0);
    for agent in [rider, changed, removed] {
        assert!(matches!(game.heard(agent)[..], [Failed(_), Found, Arrived]));
    }
}

#[test]
fn a_slow_agent_far_from_the_origin_arrives_as_soon_as_one_near_it() {
    for body in BODIES {
        let frames = [0.0, 100_000.0].map(|origin| {
            let mut game = Game::new(open(4, 3).with_origin(vec3(origin, origin, 0.0)))
                .with_frames_of(1.0 / 144.0);
            let agent = game.body(body, IVec2::ZERO, PathRequest::to(ivec2(3, 1)));
            game.agent(agent).speed = 0.5;
            game.finish(agent)
        });
        assert!(frames[0].abs_diff(frames[1]) < 10, "{body:?}: {frames:?}");
    }
}

#[test]
fn a_soft_body_reaches_a_point_beside_a_wall() {
    let mut game = at_60(open(6, 1));
    let agent = game.body(
        Body::Soft,
        IVec2::ZERO,
        PathRequest::to_point(vec3(5.45, 0.45, 0.0)),
    );
    assert!(game.finish(agent) as f32 * FRAME < 2.0);
    assert_eq!(game.cell(agent), ivec2(5, 0));
}

#[test]
fn it_comes_out_of_a_link_although_its_order_has_gone() {
    for body in BODIES {
        let (mut grid, start, goal) = drawn("S.#.G", FOUR_WAY);
        let exit = ivec2(3, 0);
        grid.add_link(Link::one_way(ivec2(1, 0), exit, 1.0))
            .unwrap();
        let mut game = at_60(grid);
        let agent = game.body(body, start, PathRequest::to(goal));
        game.entity(agent)
            .insert(Agent::new(4.0).waiting_at_links());
        game.until(60, |game| game.agent(agent).is_paused());
        game.entity(agent).remove::<PathRequest>();
        game.frames(5);
        game.agent(agent).resume();
        game.seconds(1.0);
        assert_eq!(game.cell(agent), exit, "{body:?}");
    }
}

#[test]
fn an_agent_that_is_restored_without_a_path_has_no_velocity() {
    let mut game = at_60(open(9, 1));
    let order = (
        Agent::new(4.0).steering_only(),
        PathRequest::to(ivec2(8, 0)),
    );
    let walker = game.spawn_at(IVec2::ZERO, order);
    game.until(5, |game| game.agent(walker).velocity() != Vec3::ZERO);
    let saved = game.get::<Agent>(walker).clone();
    let restored = game.spawn_at(IVec2::ZERO, saved);
    game.update();
    assert_eq!(game.agent(restored).velocity(), Vec3::ZERO);
}
