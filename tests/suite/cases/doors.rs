//! Cells that keep closing and opening, under an agent or at its goal.

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use super::{BODIES, Body, FRAME, at_60};
use crate::support::*;

impl Game {
    /// Runs frames, before each of which the door closes or opens.
    fn flap(&mut self, door: IVec2, seconds: f32, mut after_frame: impl FnMut(&mut Self)) {
        for frame in 0..(seconds / FRAME) as u32 {
            self.block(door, frame % 2 == 0);
            self.update();
            after_frame(self);
        }
    }
}

#[test]
fn walled_over_for_a_second_time_it_still_crosses_no_older_wall() {
    for body in BODIES {
        let (grid, start, goal) = drawn("S#G", FOUR_WAY);
        let mut game = at_60(grid);
        game.block(ivec2(1, 0), false);
        let agent = game.body(body, start, PathRequest::to(goal));
        game.agent(agent).pause();
        game.update();
        for (x, blocked) in [(0, true), (0, false), (1, true), (0, true)] {
            game.block(ivec2(x, 0), blocked);
            game.update();
        }
        game.agent(agent).resume();
        game.seconds(2.0);
        assert_eq!(game.cell(agent), start, "{body:?}");
    }
}

#[test]
fn neither_edits_nor_physics_keep_it_from_a_diagonal_way_out() {
    for is_steered in [false, true] {
        let (grid, start, goal) = drawn("#G../S###", ALWAYS);
        let mut game = at_60(grid);
        let agent = game.body(Body::Plain, start, ());
        if is_steered {
            game.entity(agent).insert(Agent::new(4.0).steering_only());
        }
        game.update();
        game.block(start, true);
        game.flap(ivec2(3, 1), 1.0, |game| {
            game.apply_velocity(agent, if is_steered { FRAME } else { 0.0 })
        });
        assert_eq!(game.cell(agent), goal);
    }
}

#[test]
fn it_leaves_a_wall_by_the_side_that_stays_open() {
    for body in [Body::Plain, Body::Soft] {
        let mut game = at_60(drawn(".#..", FOUR_WAY).0);
        let agent = game.body(body, ivec2(1, 0), PathRequest::to(ivec2(3, 0)));
        game.flap(ivec2(2, 0), 2.0, |_| {});
        assert_eq!(game.cell(agent), IVec2::ZERO, "{body:?}");
    }
}

#[test]
fn of_two_goals_it_reaches_the_one_that_stays_open() {
    for body in BODIES {
        let (door, far) = (ivec2(0, 0), ivec2(9, 0));
        let mut game = at_60(open(10, 1));
        let request = PathRequest::to_goal(Goal::AnyOf(vec![door, far]));
        let agent = game.body(body, ivec2(3, 0), request);
        game.flap(door, 4.0, |_| {});
        assert_eq!(game.heard(agent).pop(), Some(Heard::Arrived), "{body:?}");
        assert_eq!(game.cell(agent), far);
    }
}

#[test]
fn it_finds_a_place_from_which_a_door_does_not_hide_its_goal() {
    let (grid, start, thing) = drawn("S..G/..#./....", FOUR_WAY);
    let mut game = at_60(grid);
    let agent = game.body(Body::Plain, start, PathRequest::to(thing).within(2.0));
    game.agent(agent).speed = 1.0;
    let mut door = 0;
    game.until(1200, |game| {
        door += 1;
        let has_arrived = !game.has::<PathRequest>(agent);
        game.block(ivec2(2, 2), door % 2 == 0);
        has_arrived
    });
}

#[test]
fn it_trusts_a_door_again_that_has_stopped_flapping() {
    let (grid, start, goal) = drawn("........./.#######./S.......G", FOUR_WAY);
    let mut game = at_60(grid);
    let agent = game.body(Body::Plain, start, PathRequest::to(goal));
    let mut frame = 0;
    game.until(1200, |game| {
        frame += 1;
        game.block(ivec2(7, 0), frame / 10 % 2 == 0);
        game.block(ivec2(7, 2), frame / 10 % 2 == 1 && frame < 120);
        !game.has::<PathRequest>(agent)
    });
}

#[test]
fn a_fast_steered_body_leaves_a_wall_by_the_side_that_stays_open() {
    let mut game = at_60(open(5, 1));
    let agent = game.body(Body::Plain, ivec2(3, 0), ());
    game.entity(agent).insert(Agent::new(45.0).steering_only());
    game.update();
    (1..4).for_each(|x| game.block(ivec2(x, 0), true));
    game.flap(ivec2(4, 0), 0.5, |game| game.apply_velocity(agent, FRAME));
    assert_eq!(game.cell(agent), IVec2::ZERO);
}

#[test]
fn a_wanderer_beside_a_door_arrives() {
    for seed in 0..8 {
        let mut game = at_60(open(3, 2));
        let request = PathRequest::to_goal(Goal::Wander { range: 6.0, seed });
        let agent = game.body(Body::Plain, ivec2(1, 1), (request, AgentRadius(0.7)));
        game.flap(ivec2(1, 0), 3.0, |_| {});
        assert_eq!(game.heard(agent).pop(), Some(Heard::Arrived), "{seed}");
    }
}

#[test]
fn a_door_that_only_brushes_the_line_soon_costs_no_more_searches() {
    let mut game = at_60(drawn("#########/S.......G/#######.#", FOUR_WAY).0);
    let order = (PathRequest::to(ivec2(8, 1)), AgentRadius(0.7));
    let agent = game.body(Body::Plain, ivec2(0, 1), order);
    game.flap(ivec2(7, 0), 2.5, |_| {});
    assert_eq!(game.heard(agent).pop(), Some(Heard::Arrived));
    assert!(game.stats().searches <= 6, "{:?}", game.stats());
}

#[test]
fn a_solid_agent_beside_a_door_may_end_on_its_own_cell() {
    let mut game = at_60(open(6, 4));
    let order = PathRequest::to(ivec2(2, 2)).within(3.0);
    let agent = game.body(Body::Plain, ivec2(5, 0), (order, Obstacle::default()));
    game.agent(agent).speed = 1.0;
    game.flap(ivec2(0, 2), 12.0, |_| {});
    assert_eq!(game.heard(agent).pop(), Some(Heard::Arrived));
}

#[test]
fn no_path_takes_a_free_link_for_nothing() {
    let (mut grid, ends) = (drawn("..#..", FOUR_WAY).0, [ivec2(1, 0), ivec2(3, 0)]);
    grid.add_link(Link::two_way(ends[0], ends[1], 0.0)).unwrap();
    let goals = Goal::AnyOf(vec![ivec2(0, 0), ivec2(4, 0)]);
    for start in ends {
        let path = grid.find_path_with(start, goals.clone(), &default());
        assert_eq!(path.unwrap().cells().len(), 2);
    }
    assert_eq!(grid.find_path(ends[0], ends[1]).unwrap().cost(), 0.0);
}

#[test]
fn it_stays_at_the_entrance_of_a_link_whose_exit_closes_while_it_waits() {
    for body in BODIES {
        let (mut grid, start, goal) = drawn("S.#..G", FOUR_WAY);
        let (entrance, exit) = (ivec2(1, 0), ivec2(3, 0));
        grid.add_link(Link::one_way(entrance, exit, 1.0)).unwrap();
        let mut game = at_60(grid);
        let agent = game.body(body, start, PathRequest::to(goal));
        game.entity(agent)
            .insert(Agent::new(4.0).waiting_at_links());
        game.until(120, |game| game.agent(agent).is_paused());
        game.block(exit, true);
        game.frames(5);
        game.agent(agent).resume();
        game.seconds(1.0);
        assert_eq!(game.cell(agent), entrance, "{body:?}");
        assert_eq!(
            game.status(agent),
            Some(PathStatus::Failed(PathError::Unreachable))
        );
        game.block(exit, false);
        game.until(240, |game| {
            game.agent(agent).resume();
            game.cell(agent) == goal
        });
    }
}

#[test]
fn it_sets_off_once_the_grid_has_its_kind_of_walker() {
    for body in BODIES {
        let (mut game, goal) = (at_60(open(6, 3)), ivec2(5, 1));
        let agent = game.body(body, ivec2(0, 1), PathRequest::to(goal).with_walker("late"));
        game.frames(3);
        game.grid_mut()
            .add_walker("late", Walker::default())
            .unwrap();
        game.seconds(3.0);
        assert_eq!(game.heard(agent).pop(), Some(Heard::Arrived), "{body:?}");
    }
}
