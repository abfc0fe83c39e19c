//! An agent follows its path.

use std::time::Duration;

use bevy::{ecs::entity_disabling::Disabled, prelude::*};
use bevy_gridpath::prelude::*;

use crate::support::*;

/// An agent of speed 10 on its way from `S` to `G`.
fn walk(rows: &str, agent: fn(Agent) -> Agent) -> (Game, Entity) {
    let (grid, start, goal) = drawn(rows, FOUR_WAY);
    let mut game = Game::new(grid);
    let agent = game.spawn_at(start, (agent(Agent::new(10.0)), PathRequest::to(goal)));
    (game, agent)
}

#[test]
fn a_long_frame_passes_waypoints_and_ends_exactly_on_the_goal() {
    let (game, agent) = walk("S...G", |agent| agent);
    let mut game = game.with_frames_of(0.25);
    game.update();
    assert_eq!(game.point(agent), vec2(2.5, 0.0));
    game.update();
    assert_eq!(game.point(agent), vec2(4.0, 0.0));
}

#[test]
fn it_arrives_once_and_stays_still() {
    for rows in ["S.#/#.G", "S"] {
        let (mut game, agent) = walk(rows, |agent| agent);
        game.finish(agent);
        let goal = drawn(rows, FOUR_WAY).2.as_vec2();
        game.frames(100);
        assert_eq!(
            (game.heard(agent), game.point(agent)),
            (vec![Heard::Found, Heard::Arrived], goal)
        );
        assert!(!game.has::<Path>(agent) && !game.has::<PathStatus>(agent));
        assert_eq!(game.agent(agent).velocity(), Vec3::ZERO);
    }
}

#[test]
fn it_walks_the_same_way_at_any_frame_rate() {
    for_seeds(30, |random| {
        let grid = random.rich_grid(8..=24);
        let model = Model::of(&grid);
        let (start, goal) = (random.open_cell(&model), random.open_cell(&model));
        let agent = random
            .pick(&[Agent::new(7.0), Agent::new(7.0).slowed_by_cost()])
            .with_cell_events();
        let [slow, quick] = [1, 64].map(|rate| {
            let mut game = Game::new(grid.clone()).with_frames_of(1.0 / f64::from(rate));
            let agent = game.spawn_at(start, (agent.clone(), PathRequest::to(goal)));
            game.frames(2 * rate);
            (game.point(agent), game.heard(agent))
        });
        assert!(slow.0.distance(quick.0) < 0.02, "{slow:?} and {quick:?}");
        assert!(
            slow.1.iter().zip(&quick.1).all(|(a, b)| a == b),
            "{slow:?} and {quick:?}"
        );
    });
}

#[test]
fn it_ends_on_a_world_point_and_keeps_its_z() {
    let mut game = Game::new(NavGrid::new(8, 8).with_cell_size(32.0));
    let request = PathRequest::to_point(vec3(100.0, -70.0, 0.0));
    let agent = game.spawn((
        Transform::from_xyz(-90.0, 11.0, 5.0),
        Agent::new(200.0),
        request,
    ));
    game.finish(agent);
    assert_eq!(
        game.get::<Transform>(agent).translation,
        vec3(100.0, -70.0, 5.0)
    );
}

#[test]
fn it_walks_in_world_units_under_a_parent() {
    let mut game = Game::new(open(9, 9));
    let frame = Transform::from_xyz(4.0, 1.0, 2.0)
        .with_rotation(Quat::from_rotation_z(1.0))
        .with_scale(Vec3::splat(3.0));
    let parent = game.spawn(frame);
    let facing = Facing::Towards { forward: Dir3::X };
    let agent = game.spawn((
        ChildOf(parent),
        Transform::default(),
        Agent::new(10.0).facing(facing),
        PathRequest::to(ivec2(4, 6)),
    ));
    for y in [2.0, 3.0, 4.0, 5.0, 6.0, 6.0] {
        game.update();
        let global = frame * *game.get::<Transform>(agent);
        assert!(
            global.translation.abs_diff_eq(vec3(4.0, y, 2.0), 1e-4),
            "{global:?}"
        );
        assert!(
            (global.rotation * Vec3::X).abs_diff_eq(Vec3::Y, 1e-4),
            "{global:?}"
        );
    }
    assert_eq!(game.heard(agent), [Heard::Found, Heard::Arrived]);
}

#[test]
fn it_stands_while_it_or_time_is_paused_and_takes_a_new_speed_at_once() {
    let (mut game, agent) = walk("S........G", |agent| agent);
    let after_a_frame = |game: &mut Game, x: f32, speed: f32| {
        game.update();
        assert_close(game.point(agent).x, x);
        assert_close(game.agent(agent).velocity().x, speed);
    };
    after_a_frame(&mut game, 1.0, 10.0);
    game.agent(agent).pause();
    after_a_frame(&mut game, 1.0, 0.0);
    game.agent(agent).resume();
    game.agent(agent).speed = 20.0;
    after_a_frame(&mut game, 3.0, 20.0);
    game.world_mut().resource_mut::<Time<Virtual>>().pause();
    game.frames(3);
    assert_close(game.point(agent).x, 3.0);
    assert!(game.agent(agent).velocity().is_finite());
    game.world_mut().resource_mut::<Time<Virtual>>().unpause();
    after_a_frame(&mut game, 5.0, 20.0);
}

#[test]
fn it_can_slow_down_on_dear_ground() {
    let frames = [|agent| agent, Agent::slowed_by_cost].map(|agent| {
        let (game, agent) = walk("S~~.G", agent);
        game.with_frames_of(0.15).finish(agent)
    });
    assert_eq!(frames, [3, 15]);
}

#[test]
fn it_tells_what_is_ahead() {
    let (mut game, agent) = walk("S../##./##G", |agent| agent);
    game.update();
    let (path, ahead) = (
        game.get::<Path>(agent),
        [vec3(2.0, 2.0, 0.0), vec3(2.0, 0.0, 0.0)],
    );
    assert_eq!(
        (path.next_waypoint(), path.waypoints_ahead()),
        (Some(ahead[0]), &ahead[..])
    );
    assert_close(path.distance_left(), 3.0);
    assert_eq!(
        path.cells_ahead().collect::<Vec<_>>(),
        [ivec2(2, 2), ivec2(2, 1), ivec2(2, 0)]
    );
}

#[test]
fn it_tells_each_cell_that_it_enters_in_order() {
    for seconds in [0.013, 0.05, 10.0] {
        let (game, agent) = walk("S.#/#.G", Agent::with_cell_events);
        let mut game = game.with_frames_of(seconds);
        game.finish(agent);
        let entered = [ivec2(1, 1), ivec2(1, 0), ivec2(2, 0)].map(Heard::Entered);
        assert_eq!(
            game.heard(agent),
            [&[Heard::Found], &entered[..], &[Heard::Arrived]].concat()
        );
    }
}

#[test]
fn it_crosses_a_link_at_once_or_when_the_game_lets_it() {
    let (entrance, exit) = (ivec2(1, 0), ivec2(5, 0));
    let linked = |agent| {
        let (mut game, agent) = walk("S.###.G", agent);
        game.grid_mut()
            .add_link(Link::one_way(entrance, exit, 9.0))
            .unwrap();
        (game, agent)
    };
    let (mut game, agent) = linked(|agent| agent);
    assert_eq!(game.finish(agent), 2);

    for animated in [false, true] {
        let (mut game, agent) = linked(Agent::waiting_at_links);
        game.frames(10);
        assert_eq!(
            game.heard(agent),
            [Heard::Found, Heard::LinkReached(entrance, exit)]
        );
        assert_eq!(game.point(agent), entrance.as_vec2());
        for x in (2..=5).filter(|_| animated) {
            game.teleport(agent, vec2(x as f32, 0.0));
            game.update();
        }
        game.agent(agent).resume();
        game.finish(agent);
        assert_eq!(
            (game.heard(agent), game.cell(agent)),
            (vec![Heard::Arrived], ivec2(6, 0))
        );
    }
}

#[test]
fn a_large_body_stands_centred_and_keeps_its_whole_width_off_walls() {
    let (mut grid, start, goal) = drawn("......./......./...#.../S..#.G.", NEVER);
    grid.add_walker("ogre", Walker::default().with_size(2))
        .unwrap();
    let (model, mut game) = (Model::of(&grid), Game::new(grid).with_frames_of(0.01));
    let ogre = game.walker(start, PathRequest::to(goal).with_walker("ogre"));
    game.teleport(ogre, start.as_vec2() + 0.5);
    game.until(200, |game| {
        assert!(model.clearance(game.point(ogre), game.point(ogre), 1.0) > 0.899);
        !game.has::<PathRequest>(ogre)
    });
    assert_eq!(game.point(ogre), goal.as_vec2() + 0.5);
}

#[test]
fn steering_only_leaves_moving_to_the_game_and_recovers_from_knocks() {
    for_seeds(40, |random| {
        let grid = random.grid(8..=20);
        let model = Model::of(&grid);
        let (start, goal) = (random.open_cell(&model), random.open_cell(&model));
        let connected = model.costs_to(&[goal]);
        if connected.at(start).is_none() {
            return;
        }
        let mut game = Game::new(grid);
        let agent = game.spawn_at(
            start,
            (Agent::new(3.0).steering_only(), PathRequest::to(goal)),
        );
        let (mut knocks, mut velocity, inertia) = (3, Vec2::ZERO, random.pick(&[0.0, 0.5]));
        let mut at = game.point(agent);
        game.until(3000, |game| {
            assert!(
                game.point(agent).abs_diff_eq(at, 1e-4),
                "the plugin moved it"
            );
            let wanted = game.agent(agent).velocity().truncate();
            assert!(wanted.length() <= 3.001);
            velocity = wanted.lerp(velocity, inertia);
            let mut push = velocity * 0.1;
            if knocks > 0 && random.one_in(10) {
                (knocks, push) = (
                    knocks - 1,
                    vec2(random.f32() - 0.5, random.f32() - 0.5) * 6.0,
                );
            }
            // Like a character controller, it slides along walls.
            let mut moves = [push, push.with_x(0.0), push.with_y(0.0)]
                .into_iter()
                .map(|push| at + push);
            let done = !game.has::<PathRequest>(agent);
            if !done {
                at = moves
                    .find(|to| connected.at((to + 0.5).floor().as_ivec2()).is_some())
                    .unwrap_or(at);
                game.teleport(agent, at);
            }
            done
        });
        assert_eq!(
            (game.heard(agent).pop(), game.cell(agent)),
            (Some(Heard::Arrived), goal)
        );
    });
}

#[test]
fn in_a_fixed_schedule_it_moves_with_the_ticks() {
    let mut game =
        Game::without_grid(GridPathPlugin::in_schedule(FixedUpdate)).with_frames_of(0.25);
    game.insert_resource(open(20, 1))
        .insert_resource(Time::<Fixed>::from_duration(Duration::from_millis(100)));
    let agent = game.walker(IVec2::ZERO, PathRequest::to(ivec2(19, 0)));
    for x in [2.0, 5.0, 7.0] {
        game.update();
        assert_close(game.point(agent).x, x);
    }
}

#[test]
fn an_agent_can_be_added_removed_and_disabled_under_an_order() {
    let (grid, start, goal) = drawn("S......G/........", FOUR_WAY);
    let mut game = Game::new(grid);
    let entity = game.spawn_at(start, PathRequest::to(goal));
    let after_two_frames = |game: &mut Game| {
        game.frames(2);
        game.cell(entity).x
    };
    assert_eq!(after_two_frames(&mut game), 0);
    game.entity(entity).insert(Agent::new(10.0));
    assert_eq!(after_two_frames(&mut game), 2);
    game.entity(entity).remove::<Agent>();
    assert_eq!(after_two_frames(&mut game), 2);
    game.entity(entity).insert((Agent::new(10.0), Disabled));
    game.block(ivec2(3, 1), true);
    assert_eq!(after_two_frames(&mut game), 2);
    game.entity(entity).remove::<Disabled>();
    game.until(10, |game| {
        assert_ne!(game.cell(entity), ivec2(3, 1));
        game.cell(entity) == goal
    });
    assert_eq!(game.heard(entity), [Heard::Found, Heard::Arrived]);
}

#[test]
fn standing_and_upkeep_trip_no_change_detection() {
    let (grid, start, goal) = drawn("S.#G", FOUR_WAY);
    let mut game = Game::new(grid);
    let request = PathRequest::to(goal);
    for request in [
        request.clone(),
        request.or_nearest(),
        PathRequest::to(start),
    ] {
        game.walker(start, request);
    }
    type Touched = Or<(Changed<Transform>, Changed<Path>, Changed<PathStatus>)>;
    let look = game.register_system(|touched: Query<(), Touched>, grid: Res<NavGrid>| {
        !touched.is_empty() || grid.is_changed()
    });
    for expected in [true, false] {
        game.frames(5);
        assert_eq!(game.world_mut().run_system(look).unwrap(), expected);
    }
}
