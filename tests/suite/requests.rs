//! From a request to a path, without an agent.

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use crate::support::*;

#[test]
fn a_request_is_answered_in_its_frame_and_the_path_stays() {
    let (grid, start, goal) = drawn("S#G/...", NEVER);
    let expected = grid.find_path(start, goal).unwrap();
    let mut game = Game::new(grid);
    let placed = game.spawn_at(start, PathRequest::to(goal));
    let unplaced = game.spawn(PathRequest::to(goal).starting_at(start));
    for frames in [1, 20] {
        game.frames(frames);
        for entity in [placed, unplaced] {
            let path = game.get::<Path>(entity);
            assert_eq!(game.status(entity), Some(PathStatus::Found));
            assert!(path.cells().eq(expected.cells()) && path.cost() == expected.cost());
            assert_eq!(
                path.waypoints(),
                game.grid().smooth(&expected, Smoothing::Auto, 0.4)
            );
        }
    }
    assert_eq!(
        [game.heard(placed), game.heard(unplaced)],
        [[Heard::Found]; 2]
    );
    assert_eq!(game.stats().searches, 2);
}

#[test]
fn a_failure_is_told_once_and_leaves_no_path() {
    use PathError::*;
    let (grid, start, goal) = drawn("S#G", NEVER);
    let mut game = Game::new(grid);
    let lost = Transform::from_translation(Vec3::NAN);
    let failures = [
        (game.spawn_at(start, PathRequest::to(goal)), Unreachable),
        (
            game.spawn_at(start, PathRequest::to(goal).time_sliced()),
            Unreachable,
        ),
        (
            game.spawn_at(start, PathRequest::to(ivec2(1, 0))),
            GoalBlocked,
        ),
        (
            game.spawn_at(start, PathRequest::to(IVec2::MAX)),
            OutOfBounds,
        ),
        (
            game.spawn_at(start, PathRequest::to_point(Vec3::MAX)),
            OutOfBounds,
        ),
        (
            game.spawn_at(start, PathRequest::to_point(Vec3::NAN)),
            BadPosition,
        ),
        (
            game.spawn_at(start, PathRequest::to(goal).with_walker("nobody")),
            UnknownWalker,
        ),
        (
            game.spawn_at(start, PathRequest::to(goal).within(f32::NAN)),
            BadOption,
        ),
        (
            game.spawn_at(start, (PathRequest::to(start), AgentRadius(f32::NAN))),
            BadOption,
        ),
        (
            game.spawn(PathRequest::to(goal).starting_at(ivec2(1, 0))),
            StartBlocked,
        ),
        (game.spawn(PathRequest::to(goal)), BadPosition),
        (
            game.spawn((lost, Agent::new(1.0), PathRequest::to(goal))),
            BadPosition,
        ),
    ];
    game.frames(10);
    for (entity, error) in failures {
        assert_eq!(game.status(entity), Some(PathStatus::Failed(error)));
        assert_eq!(game.heard(entity), [Heard::Failed(error)]);
        assert!(!game.has::<Path>(entity));
    }
}

#[test]
fn a_request_waits_for_a_grid_and_says_so_once() {
    let mut game = Game::without_grid(GridPathPlugin::default());
    game.frames(3);
    assert_eq!(warnings(), [""; 0]);
    let agent = game.spawn((
        Transform::default(),
        Agent::new(10.0),
        PathRequest::to(ivec2(3, 0)),
    ));
    game.frames(10);
    assert_eq!(game.status(agent), Some(PathStatus::Searching));
    assert!(matches!(&warnings()[..], [warning] if warning.contains("NavGrid")));
    game.insert_resource(open(4, 1));
    game.finish(agent);
    assert_eq!(game.heard(agent), [Heard::Found, Heard::Arrived]);
}

#[test]
fn replacing_redirects_an_equal_request_changes_nothing_and_removing_cancels() {
    let mut game = Game::new(open(9, 1));
    let agent = game.walker(IVec2::ZERO, PathRequest::to(ivec2(8, 0)));
    for _ in 0..3 {
        game.entity(agent).insert(PathRequest::to(ivec2(8, 0)));
        game.update();
    }
    assert_eq!(
        (game.heard(agent), game.stats().searches),
        (vec![Heard::Found], 1)
    );

    game.entity(agent).insert(PathRequest::to(IVec2::ZERO));
    game.update();
    assert_eq!(
        (game.heard(agent), game.cell(agent)),
        (vec![Heard::Found], ivec2(2, 0))
    );

    game.entity(agent).remove::<PathRequest>();
    game.frames(5);
    assert!(!game.has::<Path>(agent) && !game.has::<PathStatus>(agent));
    assert_eq!((game.heard(agent), game.cell(agent)), (vec![], ivec2(2, 0)));
    assert_eq!(game.agent(agent).velocity(), Vec3::ZERO);
}

#[test]
fn a_request_that_is_removed_and_made_again_is_answered_again() {
    let mut game = Game::new(open(9, 1));
    let request = PathRequest::to(ivec2(8, 0));
    let entity = game.spawn_at(IVec2::ZERO, request.clone());
    game.update();
    game.entity(entity).remove::<PathRequest>().insert(request);
    game.update();
    assert_eq!(game.heard(entity), [Heard::Found; 2]);
    assert!(game.has::<Path>(entity) && game.status(entity) == Some(PathStatus::Found));
}

#[test]
fn with_once_a_failure_ends_the_order() {
    let (grid, start, goal) = drawn("S#G", FOUR_WAY);
    let mut game = Game::new(grid);
    let agent = game.walker(start, PathRequest::to(goal).once());
    game.update();
    game.block(ivec2(1, 0), false);
    game.frames(10);
    assert_eq!(game.heard(agent), [Heard::Failed(PathError::Unreachable)]);
    assert!(!game.has::<PathRequest>(agent) && !game.has::<PathStatus>(agent));
}

#[test]
fn a_request_made_in_an_observer_is_kept() {
    let (grid, start, goal) = drawn("S..G#.", FOUR_WAY);
    for second in [start, goal] {
        let mut game = Game::new(grid.clone());
        let agent = game.walker(start, PathRequest::to(ivec2(5, 0)).once());
        game.entity(agent)
            .observe(move |_: On<PathFailed>, mut commands: Commands| {
                commands.entity(agent).insert(PathRequest::to(goal));
            });
        game.entity(agent)
            .observe(move |arrived: On<Arrived>, mut commands: Commands| {
                commands.entity(agent).insert(PathRequest::to(second));
                commands.entity(arrived.observer()).despawn();
            });
        game.frames(20);
        let expected = [Heard::Found, Heard::Arrived, Heard::Found, Heard::Arrived];
        assert_eq!(
            (&game.heard(agent)[1..], game.cell(agent)),
            (&expected[..], second)
        );
    }
}

/// Each agent's first event ends the orders of both, so nothing more may be heard of either.
#[test]
fn cancelling_or_despawning_in_an_observer_leaves_no_stale_event() {
    fn check<E: EntityEvent>(rows: &str, agent: Agent, request: fn(PathRequest) -> PathRequest) {
        for despawn in [false, true] {
            let (mut grid, start, goal) = drawn(rows, FOUR_WAY);
            if let Some(exit) = rows.find('L') {
                grid.add_link(Link::one_way(start, ivec2(exit as i32, 0), 1.0))
                    .unwrap();
            }
            let mut game = Game::new(grid);
            let both = [(); 2]
                .map(|()| game.spawn_at(start, (agent.clone(), request(PathRequest::to(goal)))));
            #[derive(Resource, Default)]
            struct Count(u32);
            game.init_resource::<Count>();
            game.add_observer(
                move |_: On<E>, mut commands: Commands, mut count: ResMut<Count>| {
                    count.0 += 1;
                    for entity in both {
                        match commands.get_entity(entity) {
                            Ok(mut entity) if despawn => entity.despawn(),
                            Ok(mut entity) => drop(entity.remove::<PathRequest>()),
                            Err(_) => panic!("an event came for an entity that is gone"),
                        }
                    }
                },
            );
            game.frames(10);
            assert_eq!(
                game.world().resource::<Count>().0,
                1,
                "{}",
                std::any::type_name::<E>()
            );
            assert!(
                both.iter()
                    .all(|&entity| !game.has::<Path>(entity) && !game.has::<PathStatus>(entity))
            );
            assert_eq!((game.stats().waiting, warnings()), (0, vec![]));
        }
    }
    let fast = || Agent::new(100.0);
    check::<PathFound>("S..G", fast(), |request| request);
    check::<PathFound>("S..G", fast(), PathRequest::time_sliced);
    check::<PathFailed>("S#G", fast(), |request| request);
    check::<PathFailed>("S#G", fast(), PathRequest::once);
    check::<Arrived>("S..G", fast(), |request| request);
    check::<StoppedShort>("S.#G", fast(), PathRequest::or_nearest);
    check::<CellEntered>("S..G", fast().with_cell_events(), |request| request);
    check::<LinkReached>("S#LG", fast(), |request| request);
}

#[test]
fn a_request_from_any_system_of_the_update_is_answered_in_that_frame() {
    let mut game = Game::new(open(4, 1));
    let entity = game.spawn_at(IVec2::ZERO, ());
    let ask = move |mut commands: Commands| {
        _ = commands.entity(entity).insert(PathRequest::to(ivec2(3, 0)))
    };
    game.add_systems(Update, ask.after(GridPathSystems::Move));
    game.update();
    assert_eq!(game.heard(entity), [Heard::Found]);
}

#[test]
fn an_observer_may_remove_or_replace_the_grid() {
    fn check<E: EntityEvent>(request: PathRequest) {
        for replacement in [None, Some(open(2, 2))] {
            let mut game = Game::new(open(30, 30));
            let agents = [(); 3].map(|()| {
                game.spawn_at(
                    ivec2(20, 20),
                    (Agent::new(10.0).with_cell_events(), request.clone()),
                )
            });
            game.entity(agents[0]).insert(Obstacle::default());
            game.teleport(agents[0], vec2(9.0, 20.0));
            game.add_observer(move |event: On<E>, mut commands: Commands| {
                commands.entity(event.observer()).despawn();
                match replacement.clone() {
                    Some(grid) => commands.insert_resource(grid),
                    None => commands.remove_resource::<NavGrid>(),
                }
            });
            game.frames(3);
            game.entity(agents[0]).despawn();
            game.insert_resource(open(30, 30));
            game.finish(agents[1]);
            game.finish(agents[2]);
            assert_eq!(game.cell(agents[2]), ivec2(29, 29));
        }
    }
    let request = PathRequest::to(ivec2(29, 29));
    check::<PathFound>(request.clone());
    check::<PathFound>(request.clone().time_sliced());
    check::<CellEntered>(request);
}

#[test]
fn a_path_that_the_game_removes_is_replaced() {
    let mut game = Game::new(open(9, 1));
    let agent = game.walker(IVec2::ZERO, PathRequest::to(ivec2(8, 0)));
    game.update();
    game.entity(agent).remove::<Path>();
    game.finish(agent);
    assert_eq!(game.heard(agent), [Heard::Found, Heard::Arrived]);
}

#[test]
fn within_is_refused_for_a_goal_that_is_not_one_place() {
    let mut game = Game::new(open(9, 1));
    let request = PathRequest::to_goal(Goal::AnyOf(vec![ivec2(8, 0)])).within(2.0);
    let agent = game.walker(IVec2::ZERO, request);
    game.update();
    assert_eq!(game.heard(agent), [Heard::Failed(PathError::BadOption)]);
}
