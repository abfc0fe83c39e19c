//! No body enters or crosses a wall.

use bevy::{ecs::entity_disabling::Disabled, prelude::*};
use bevy_gridpath::prelude::*;

use super::{BODIES, Body, FRAME, at_60};
use crate::support::*;

const UNREACHABLE: Option<PathStatus> = Some(PathStatus::Failed(PathError::Unreachable));

#[test]
fn an_agent_put_back_on_its_line_does_not_pass_a_wall_behind_it() {
    for body in BODIES {
        let mut game = at_60(open(20, 1));
        let agent = game.body(body, IVec2::ZERO, PathRequest::to(ivec2(19, 0)));
        game.until(200, |game| game.cell(agent).x == 10);
        game.block(ivec2(5, 0), true);
        game.update();
        game.teleport(agent, Vec2::ZERO);
        game.seconds(5.0);
        assert_eq!(
            (game.status(agent), game.cell(agent)),
            (UNREACHABLE, IVec2::ZERO)
        );
    }
}

#[test]
fn unrelated_edits_never_let_a_walled_over_agent_through_an_older_wall() {
    let edits: [fn(&mut Game); 3] = [
        |game| game.grid_mut().grow(IRect::new(-3, -3, 9, 9)).unwrap(),
        |game| (0..4200).for_each(|turn| game.block(ivec2(4, 0), turn % 2 == 0)),
        |game| {
            let copy = game.grid().clone();
            game.insert_resource(copy);
        },
    ];
    let assert_stays = |game: &mut Game, agent| {
        game.seconds(2.0);
        let blocked = Some(PathStatus::Failed(PathError::StartBlocked));
        assert_eq!(
            (game.status(agent), game.cell(agent)),
            (blocked, ivec2(1, 1))
        );
    };
    for (body, edit, seconds) in BODIES
        .into_iter()
        .flat_map(|body| edits.map(|edit| [(body, edit, 0.0), (body, edit, 1.0)]))
        .flatten()
    {
        let mut game = at_60(drawn("###../#.#../###..", NEVER).0);
        let agent = game.body(body, ivec2(1, 1), PathRequest::to(ivec2(4, 1)));
        game.update();
        game.block(ivec2(1, 1), true);
        game.seconds(seconds);
        edit(&mut game);
        assert_stays(&mut game, agent);
        #[cfg(feature = "serde")]
        {
            let (mut copy, agent) = game.reloaded(body, agent);
            assert_stays(&mut copy, agent);
        }
        game.block(ivec2(2, 1), false);
        game.finish(agent);
    }
}

#[test]
fn a_walled_over_agent_leaves_by_the_corridor_that_was_filled() {
    for body in BODIES {
        let mut game = at_60(drawn(".#S#./.#.#./.#.../.####", NEVER).0);
        let agent = game.body(body, ivec2(2, 3), PathRequest::to(ivec2(4, 3)));
        let (before, goal) = (Model::of(game.grid()), ivec2(4, 3));
        game.update();
        for cell in [ivec2(2, 3), ivec2(2, 2), ivec2(2, 1), ivec2(3, 1)] {
            game.block(cell, true);
        }
        game.until(200, |game| {
            assert!(
                before.is_open(game.cell(agent)),
                "{body:?} at {}",
                game.point(agent)
            );
            !game.has::<PathRequest>(agent)
        });
        assert_eq!(game.cell(agent), goal);
    }
}

#[cfg(feature = "serde")]
#[test]
fn a_snapshot_that_is_written_back_replaces_lists_and_brings_no_path() {
    use bevy::{ecs::entity::EntityHashMap, world_serialization::DynamicWorldBuilder};
    let mut game = Game::for_scenes().with_frames_of(FRAME.into());
    game.insert_resource(open(20, 5));
    let posts = [ivec2(19, 2), ivec2(0, 2)];
    let agent = game.body(Body::Plain, ivec2(0, 2), Patrol::new(posts));
    game.seconds(0.5);
    let patrol = game.get::<Patrol>(agent).clone();
    let snapshot = {
        let registry = game.world().resource::<AppTypeRegistry>().read();
        DynamicWorldBuilder::from_world(game.world(), &registry)
            .extract_entity(agent)
            .build()
    };
    game.entity(agent)
        .insert(Patrol::new([ivec2(19, 2), ivec2(1, 1), ivec2(2, 2)]));
    game.grid_mut()
        .set_blocked_rect(IRect::new(6, 1, 9, 4), true)
        .unwrap();
    game.seconds(3.0);
    snapshot
        .write_to_world(
            game.world_mut(),
            &mut EntityHashMap::from_iter([(agent, agent)]),
        )
        .unwrap();
    assert_eq!(*game.get::<Patrol>(agent), patrol);
    game.until(400, |game| {
        assert!(game.grid().is_walkable(game.cell(agent)));
        game.cell(agent) == posts[0]
    });
}

#[derive(Component, Default)]
struct Asleep;

#[derive(Component, Default)]
#[component(storage = "SparseSet")]
struct Frozen;

#[test]
fn a_games_own_disabling_component_works_as_bevys_does() {
    fn check<Off: Component + Default>() {
        for body in BODIES {
            let mut game = Game::with_setup(GridPathPlugin::default(), |app| {
                app.register_disabling_component::<Off>()
            })
            .with_frames_of(FRAME.into());
            game.insert_resource(open(12, 3));
            let agent = game.body(body, ivec2(0, 1), PathRequest::to(ivec2(11, 1)));
            let late = game.body(
                body,
                ivec2(0, 0),
                (PathRequest::to(ivec2(3, 0)), Off::default()),
            );
            let door = game.spawn_at(ivec2(6, 0), Obstacle::default());
            game.seconds(0.5);
            game.entity(agent).insert(Off::default());
            game.entity(door).insert(Off::default());
            let mut last = game.point(agent);
            game.grid_mut()
                .set_blocked_rect(IRect::new(6, 1, 6, 2), true)
                .unwrap();
            game.seconds(0.5);
            assert!(game.grid().is_walkable(ivec2(6, 0)));
            game.entity(agent).remove::<Off>();
            game.entity(late).remove::<Off>();
            game.until(300, |game| {
                let stride = game.point(agent) - std::mem::replace(&mut last, game.point(agent));
                assert!(game.grid().is_walkable(game.cell(agent)) && stride.length() < 0.1);
                !game.has::<PathRequest>(agent) && !game.has::<PathRequest>(late)
            });
        }
    }
    check::<Disabled>();
    check::<Asleep>();
    check::<Frozen>();
}

#[test]
fn idle_agents_walk_out_of_a_new_building_unless_pinned_or_paused() {
    let buildings: [fn(&mut Game); 2] = [
        |game| {
            game.grid_mut()
                .set_blocked_rect(IRect::new(2, 2, 6, 6), true)
                .unwrap()
        },
        |game| _ = game.spawn_at(ivec2(4, 4), Obstacle::new(uvec2(5, 5))),
    ];
    for (body, build) in BODIES
        .into_iter()
        .flat_map(|body| buildings.map(|it| (body, it)))
    {
        let mut game = at_60(open(9, 9));
        let [idle, pinned, paused] =
            [ivec2(4, 4), ivec2(2, 2), ivec2(6, 6)].map(|at| game.body(body, at, ()));
        game.entity(pinned).insert(Pinned);
        game.agent(paused).pause();
        game.update();
        build(&mut game);
        game.seconds(0.25);
        assert!(game.point(idle).distance(vec2(4.0, 4.0)) < 1.01, "it walks");
        game.seconds(2.0);
        assert!(game.grid().is_walkable(game.cell(idle)), "{body:?}");
        assert_eq!(
            (game.heard(idle), game.agent(idle).velocity()),
            (vec![], Vec3::ZERO)
        );
        assert_eq!(
            [pinned, paused].map(|it| game.point(it)),
            [vec2(2.0, 2.0), vec2(6.0, 6.0)]
        );
        game.entity(pinned).remove::<Pinned>();
        game.agent(paused).resume();
        game.seconds(1.0);
        assert!(
            [pinned, paused]
                .iter()
                .all(|&it| game.grid().is_walkable(game.cell(it)))
        );
    }
}

#[test]
fn an_idle_agent_stays_off_the_grid_and_on_ground_that_suits_a_kind_it_has_not_named() {
    let mut grid = open(5, 5);
    grid.add_terrain("water", Ground::Closed).unwrap();
    grid.set_terrain(ivec2(2, 2), "water").unwrap();
    let mut game = at_60(grid);
    for cell in [ivec2(2, 2), ivec2(-9, 0)] {
        let agent = game.body(Body::Plain, cell, ());
        game.seconds(1.0);
        assert_eq!(game.point(agent), cell.as_vec2());
    }
}

#[test]
fn a_steered_agent_cuts_a_corner_with_one_search_and_never_enters_the_wall() {
    for movement in [PAST_ONE_WALL, ALWAYS] {
        for start in [
            vec2(1.2, 0.0),
            vec2(0.8, 0.3),
            vec2(1.0, -0.2),
            vec2(1.4, 0.4),
        ] {
            let mut game = at_60(drawn("..../.#../....", movement).0);
            let agent = game.spawn_at(
                IVec2::ZERO,
                (
                    Agent::new(4.0).steering_only(),
                    PathRequest::to(ivec2(1, 2)),
                ),
            );
            game.teleport(agent, start);
            game.until(120, |game| {
                game.apply_velocity(agent, FRAME);
                assert!(game.grid().is_walkable(game.cell(agent)), "from {start}");
                !game.has::<PathRequest>(agent)
            });
            assert_eq!(game.stats().searches, 1, "from {start}");
        }
    }
}

#[test]
fn large_walkers_that_are_obstacles_enter_no_wall_under_random_edits() {
    for_seeds(40, |random| {
        let mut game = at_60(random.rich_grid(12..=16)).with_frames_of(0.05);
        let (ogre, bounds) = (model::KINDS[2], game.grid().bounds());
        let walkers = [(); 3].map(|()| {
            let cell = random.open_cell(&Model::for_kind(game.grid(), ogre));
            let walker = game.body(
                Body::Plain,
                cell,
                (Obstacle::new(uvec2(2, 2)), WalksAs::new("ogre")),
            );
            game.teleport(walker, cell.as_vec2() + 0.5);
            walker
        });
        for _ in 0..200 {
            match random.u32(..8) {
                0 => game.block(random.cell(bounds), random.bool()),
                1 => {
                    _ = game.entity(random.pick(&walkers)).insert(
                        PathRequest::to(random.cell(bounds))
                            .with_walker("ogre")
                            .or_nearest(),
                    )
                }
                _ => {}
            }
            let (model, before) = (
                Model::for_kind(game.grid(), ogre),
                walkers.map(|it| game.point(it) - 0.5),
            );
            game.update();
            for (walker, before) in walkers.into_iter().zip(before) {
                // Rounding may put a point on a corner into any of the cells there.
                let under = |point: Vec2| {
                    cells(IRect::from_corners(
                        (point - 0.01).round().as_ivec2(),
                        (point + 0.01).round().as_ivec2(),
                    ))
                };
                let (now, was_free) = (
                    game.point(walker) - 0.5,
                    under(before).all(|it| model.is_open(it)),
                );
                assert!(
                    !was_free || under(now).any(|it| model.is_open(it)),
                    "from {before} to {now}"
                );
            }
        }
    });
}

#[test]
fn the_wall_that_it_has_just_left_is_an_older_wall() {
    let mut game = at_60(open(4, 1));
    let agent = game.body(Body::Plain, ivec2(2, 0), ());
    game.block(ivec2(3, 0), true);
    game.update();
    game.block(ivec2(2, 0), true);
    game.until(60, |game| game.cell(agent).x == 1);
    game.update();
    game.block(ivec2(0, 0), true);
    game.block(ivec2(1, 0), true);
    game.block(ivec2(3, 0), false);
    game.seconds(2.0);
    assert_eq!(game.cell(agent).x, 1);
}
