//! Crowds. What holds for both modes is here, and every frame of every test is checked by [`watch`].

mod hold_ups;
mod holders;
mod properties;
mod soft;
mod watch;

use bevy::{ecs::entity_disabling::Disabled, prelude::*};
use bevy_gridpath::prelude::*;

use self::watch::{Crowd, MODES, Mode};
use crate::support::{FOUR_WAY, Heard, MOVEMENTS, NEVER, cells, drawn, open, warnings};

/// Two rooms of 10×11 cells, with a door at (10, 5).
fn two_rooms(movement: GridMovement) -> NavGrid {
    let mut grid = open(21, 11).with_movement(movement);
    grid.set_blocked_rect(IRect::new(10, 0, 10, 10), true)
        .unwrap();
    grid.set_blocked(ivec2(10, 5), false).unwrap();
    grid
}

#[test]
fn two_pass_head_on_by_a_bay() {
    for mode in MODES {
        for movement in MOVEMENTS {
            let mut crowd = Crowd::new(mode, drawn("...../##.##", movement).0);
            let both = [(0, 4), (4, 0)].map(|(x, goal)| crowd.send(ivec2(x, 1), ivec2(goal, 1)));
            let mut bay_was_used = false;
            crowd.run_until(20.0, |crowd| {
                bay_was_used |= both.iter().any(|&it| crowd.cell(it) == ivec2(2, 0));
                crowd.is_done()
            });
            crowd.assert_each_arrived_once();
            assert!(bay_was_used || mode == Mode::Soft);
        }
    }
}

#[test]
fn fifty_get_through_a_door() {
    for mode in MODES {
        for movement in [FOUR_WAY, NEVER] {
            let mut crowd = Crowd::new(mode, two_rooms(movement));
            for start in cells(IRect::new(0, 0, 4, 9)) {
                crowd.send(start, start + ivec2(15, 0));
            }
            crowd.finish(60.0);
        }
    }
}

#[test]
fn fifty_get_through_a_door_from_both_sides() {
    for mode in MODES {
        for movement in [FOUR_WAY, NEVER] {
            let mut crowd = Crowd::new(mode, two_rooms(movement));
            for left in cells(IRect::new(1, 3, 5, 7)) {
                crowd.send(left, left + ivec2(14, 0));
                crowd.send(left + ivec2(14, 0), left);
            }
            crowd.finish(90.0);
        }
    }
}

#[test]
fn a_group_sent_to_one_cell_arrives_and_comes_to_rest() {
    let goals = [ivec2(15, 5), ivec2(20, 0), ivec2(10, 5)];
    for (mode, goal) in MODES
        .into_iter()
        .flat_map(|mode| goals.map(|goal| (mode, goal)))
    {
        let mut crowd = Crowd::new(mode, two_rooms(NEVER));
        for start in cells(IRect::new(0, 2, 4, 7)) {
            crowd.send(start, goal);
        }
        crowd.finish(90.0);
        crowd.run(3.0);
        let before = crowd.points();
        crowd.run(2.0);
        assert_eq!(crowd.points(), before, "{mode:?} at {goal}");
        let furthest = before
            .iter()
            .map(|it| it.distance(goal.as_vec2()))
            .fold(0.0, f32::max);
        assert!(furthest < 8.0, "{mode:?} at {goal}: {furthest}");
    }
}

#[test]
fn an_idle_agent_makes_way_and_a_pinned_one_does_not() {
    for mode in MODES {
        let mut crowd = Crowd::new(mode, two_rooms(FOUR_WAY));
        let idle = crowd.join(ivec2(10, 5), Agent::new(4.0));
        let pinned = crowd.join(ivec2(5, 5), (Agent::new(4.0), Pinned));
        let paused = crowd.join(ivec2(15, 5), Agent::new(4.0));
        crowd.agent(paused).pause();
        crowd.send(ivec2(0, 5), ivec2(20, 5));
        crowd.finish(10.0);
        assert_ne!(crowd.cell(idle), ivec2(10, 5));
        assert_eq!(crowd.point(pinned), vec2(5.0, 5.0));
        assert_eq!(crowd.point(paused), vec2(15.0, 5.0));
        assert!(crowd.closest > 0.7, "{mode:?}: {}", crowd.closest);
        assert_eq!(crowd.heard(idle), []);

        crowd.entity(pinned).insert(PathRequest::to(ivec2(0, 0)));
        crowd.run_until(5.0, Crowd::is_done);
        assert_eq!(crowd.cell(pinned), ivec2(0, 0));
    }
}

#[test]
fn agents_go_round_a_body_that_the_game_moves() {
    for mode in MODES {
        let mut crowd = Crowd::new(mode, open(12, 5));
        let player = crowd.join(ivec2(6, 2), ());
        crowd.send(ivec2(0, 2), ivec2(11, 2));
        crowd.finish(5.0);
        crowd.teleport(player, vec2(5.0, 0.0));
        crowd.send(ivec2(0, 0), ivec2(11, 0));
        crowd.finish(5.0);
        assert_eq!(crowd.point(player), vec2(5.0, 0.0));
        assert!(crowd.closest > 0.7, "{mode:?}: {}", crowd.closest);
    }
}

#[test]
fn a_lone_agent_keeps_its_speed_and_height_in_any_layout() {
    let layouts = [
        GridLayout::xy(vec2(32.0, 32.0)),
        GridLayout::xz(vec2(2.0, 3.0)),
        GridLayout::isometric(vec2(64.0, 32.0)),
    ];
    for (mode, layout) in MODES
        .into_iter()
        .flat_map(|mode| layouts.map(|it| (mode, it)))
    {
        let mut crowd = Crowd::new(mode, open(10, 10).with_layout(layout));
        let (speed, up) = (
            4.0 * layout.x_axis.length(),
            layout.x_axis.cross(layout.y_axis).normalize(),
        );
        let agent = crowd.join(
            ivec2(0, 3),
            (Agent::new(speed), PathRequest::to(ivec2(8, 3))),
        );
        crowd
            .entity(agent)
            .get_mut::<Transform>()
            .unwrap()
            .translation += 5.0 * up;
        crowd.run(1.0);
        assert!(crowd.point(agent).distance(vec2(4.0, 3.0)) < 0.01);
        assert!(
            crowd
                .get::<Agent>(agent)
                .velocity()
                .distance(4.0 * layout.x_axis)
                < 0.01 * speed
        );
        let left = crowd.get::<Path>(agent).distance_left() / layout.x_axis.length();
        assert!((left - 4.0).abs() < 0.2, "{mode:?}: {left}");
        crowd.finish(1.2);
        assert!(crowd.point(agent).distance(vec2(8.0, 3.0)) <= 0.1);
        assert_eq!(crowd.get::<Transform>(agent).translation.dot(up), 5.0);
        assert_eq!(crowd.get::<Agent>(agent).velocity(), Vec3::ZERO);
    }
}

#[test]
fn a_crowd_takes_another_door_when_its_own_shuts() {
    for mode in MODES {
        let mut crowd = Crowd::new(mode, two_rooms(NEVER));
        for start in cells(IRect::new(0, 3, 3, 7)) {
            crowd.send(start, start + ivec2(16, 0));
        }
        crowd.run(3.0);
        crowd.block(ivec2(10, 5), true);
        crowd.run(1.0);
        assert!(!crowd.is_done());
        crowd.block(ivec2(10, 0), false);
        crowd.finish(40.0);
    }
}

#[test]
fn a_group_stops_short_at_a_barricade_and_goes_on_when_it_opens() {
    for mode in MODES {
        let mut crowd = Crowd::new(mode, two_rooms(NEVER));
        crowd.block(ivec2(10, 5), true);
        let request = PathRequest::to(ivec2(18, 5)).or_nearest();
        let starts = cells(IRect::new(0, 3, 1, 6));
        let all: Vec<_> = starts
            .map(|it| crowd.join(it, (Agent::new(4.0), request.clone())))
            .collect();
        crowd.run(15.0);
        let before = crowd.points();
        for &agent in &all {
            assert!(crowd.heard(agent).contains(&Heard::StoppedShort));
        }
        crowd.run(2.0);
        assert_eq!(crowd.points(), before, "{mode:?}");
        crowd.block(ivec2(10, 5), false);
        crowd.finish(30.0);
    }
}

#[test]
fn chasers_surround_their_quarry_and_follow_it() {
    for mode in MODES {
        let mut crowd = Crowd::new(mode, open(20, 12));
        let player = crowd.join(ivec2(10, 6), ());
        let request = match mode {
            Mode::Soft => PathRequest::chase(player),
            Mode::Cells => PathRequest::chase(player).within(1.5),
        };
        let starts = cells(IRect::new(0, 0, 1, 3));
        let all: Vec<_> = starts
            .map(|it| crowd.join(it, (Agent::new(4.0), request.clone())))
            .collect();
        for place in [vec2(10.0, 6.0), vec2(17.0, 9.0)] {
            crowd.teleport(player, place);
            crowd.run(12.0);
            let before = crowd.points();
            crowd.run(1.0);
            assert_eq!(crowd.points(), before, "{mode:?}");
            for &agent in &all {
                assert!(crowd.heard(agent).contains(&Heard::Arrived));
                assert!(crowd.point(agent).distance(place) < 4.5);
            }
        }
    }
}

#[test]
fn each_takes_a_free_side_of_a_thing() {
    for mode in MODES {
        let (mut crowd, tree) = (Crowd::new(mode, open(11, 5)), ivec2(8, 2));
        crowd.block(tree, true);
        let request = PathRequest::to_goal(Goal::NextTo(IRect::from_corners(tree, tree)));
        for _ in 0..4 {
            let agent = crowd.join(ivec2(0, 2), (Agent::new(4.0), Pinned, request.clone()));
            crowd.finish(8.0);
            assert_eq!(crowd.cell(agent).chebyshev_distance(tree), 1, "{mode:?}");
        }
        assert_eq!(crowd.stuck(), []);
    }
}

#[test]
fn a_crowd_crosses_a_link_both_ways() {
    for mode in MODES {
        let mut grid = two_rooms(NEVER);
        grid.set_blocked(ivec2(10, 5), true).unwrap();
        grid.add_link(Link::two_way(ivec2(7, 5), ivec2(13, 5), 1.0))
            .unwrap();
        let mut crowd = Crowd::new(mode, grid);
        for left in cells(IRect::new(0, 3, 1, 6)) {
            crowd.send(left, left + ivec2(18, 0));
            crowd.send(left + ivec2(18, 0), left);
        }
        crowd.finish(40.0);
    }
}

#[test]
fn an_agent_waits_at_a_link_and_tells_its_cells() {
    for mode in MODES {
        let mut grid = drawn("...#...", FOUR_WAY).0;
        let (from, to) = (ivec2(2, 0), ivec2(4, 0));
        grid.add_link(Link::one_way(from, to, 1.0)).unwrap();
        let mut crowd = Crowd::new(mode, grid);
        let agent = Agent::new(4.0).waiting_at_links().with_cell_events();
        let agent = crowd.join(ivec2(0, 0), (agent, PathRequest::to(ivec2(6, 0))));
        crowd.run(2.0);
        let entered = |x| Heard::Entered(ivec2(x, 0));
        let heard = crowd.heard(agent);
        assert_eq!(
            heard[..4],
            [
                Heard::Found,
                entered(1),
                entered(2),
                Heard::LinkReached(from, to)
            ]
        );
        assert_eq!(crowd.cell(agent), from);
        crowd.teleport(agent, vec2(1.0, 0.0));
        crowd.run(1.0);
        assert_eq!(crowd.point(agent), vec2(1.0, 0.0));
        crowd.agent(agent).resume();
        crowd.run_until(0.7, Crowd::is_done);
        assert!(
            crowd
                .heard(agent)
                .ends_with(&[entered(5), entered(6), Heard::Arrived])
        );
    }
}

#[test]
fn an_idle_walker_is_pushed_only_over_its_own_ground() {
    for mode in MODES {
        let mut grid = open(9, 3).with_movement(FOUR_WAY);
        grid.add_terrain("water", Ground::OPEN).unwrap();
        grid.set_terrain_rect(IRect::new(0, 0, 8, 1), "water")
            .unwrap();
        grid.set_terrain(ivec2(4, 1), DEFAULT_TERRAIN).unwrap();
        grid.add_walker("cat", Walker::default().on("water", Ground::Closed))
            .unwrap();
        let mut crowd = Crowd::new(mode, grid);
        let cat = crowd.join(ivec2(4, 1), (Agent::new(4.0), WalksAs::new("cat")));
        for y in [0, 1] {
            crowd.send(ivec2(0, y), ivec2(8, 1));
            crowd.send(ivec2(8, y), ivec2(0, 1));
        }
        crowd.send(ivec2(4, 2), ivec2(4, 0));
        crowd.run_until(20.0, |crowd| {
            assert!(
                crowd
                    .grid()
                    .walker("cat")
                    .unwrap()
                    .is_walkable(crowd.cell(cat))
            );
            crowd.is_done()
        });
    }
}

#[test]
fn a_despawned_or_disabled_member_is_out_of_the_way() {
    for mode in MODES {
        let mut crowd = Crowd::new(mode, open(9, 1));
        let [first, second] = [3, 6].map(|x| crowd.join(ivec2(x, 0), (Agent::new(4.0), Pinned)));
        crowd.run(0.1);
        crowd.leave(first).despawn();
        crowd.leave(second).insert(Disabled);
        crowd.send(ivec2(0, 0), ivec2(8, 0));
        crowd.finish(2.2);
    }
}

#[test]
fn an_agent_can_join_and_leave_a_crowd_as_it_walks() {
    for mode in MODES {
        let mut crowd = Crowd::new(mode, two_rooms(NEVER));
        let agent = crowd.spawn_at(
            ivec2(0, 0),
            (Agent::new(4.0), PathRequest::to(ivec2(20, 0))),
        );
        for _ in 0..6 {
            crowd.run(0.35);
            crowd.admit(agent);
            crowd.run(0.35);
            crowd.leave(agent).remove::<(SoftBody, CellHolder)>();
        }
        crowd.run(3.5);
        assert_eq!(crowd.point(agent), vec2(20.0, 0.0));
        assert_eq!(crowd.heard(agent), [Heard::Found, Heard::Arrived]);
    }
}

#[test]
fn a_crowd_carries_on_when_the_grid_is_replaced() {
    for mode in MODES {
        let mut crowd = Crowd::new(mode, open(21, 11));
        for start in cells(IRect::new(0, 3, 1, 6)) {
            crowd.send(start, start + ivec2(18, 0));
        }
        crowd.run(0.6);
        crowd.world_mut().remove_resource::<NavGrid>();
        crowd.frames(3);
        crowd.insert_resource(two_rooms(FOUR_WAY));
        crowd.finish(20.0);
    }
}

#[test]
fn mistakes_are_warned_of_once() {
    let warned = |mode, add: fn(&mut EntityWorldMut), words: &str| {
        let mut crowd = Crowd::new(mode, open(9, 3));
        for y in 0..2 {
            let agent = crowd.join(ivec2(0, y), Agent::new(4.0));
            add(&mut crowd.entity(agent));
        }
        crowd.frames(5);
        let warnings = warnings();
        assert!(
            warnings.len() == 1 && warnings[0].contains(words),
            "{warnings:?}"
        );
    };
    for mode in MODES {
        warned(
            mode,
            |it| _ = it.insert(WalksAs::new("nobody")),
            "add_walker",
        );
    }
    warned(
        Mode::Soft,
        |it| _ = it.insert(AgentRadius(f32::NAN)),
        "AgentRadius",
    );
    warned(Mode::Cells, |it| _ = it.insert(Agent::new(-1.0)), "speed");
    warned(
        Mode::Cells,
        |it| _ = it.insert(Agent::new(1.0).steering_only()),
        "steering_only",
    );
    warned(
        Mode::Cells,
        |it| _ = it.insert(Obstacle::default()),
        "Obstacle",
    );
}
