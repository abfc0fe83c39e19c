//! One to a cell.

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use super::{
    two_rooms,
    watch::{Crowd, FRAME, Mode},
};
use crate::support::{FOUR_WAY, Heard, NEVER, cells, drawn, open, warnings, winding};

fn on(rows: &str) -> Crowd {
    Crowd::new(Mode::Cells, drawn(rows, FOUR_WAY).0)
}

#[test]
fn a_game_can_ask_who_holds_a_cell() {
    let mut crowd = on(".....");
    let agent = crowd.send(ivec2(0, 0), ivec2(3, 0));
    let held = |crowd: &Crowd| [0, 1, 2, 3].map(|x| crowd.holders().holder_of(ivec2(x, 0)));
    crowd.step();
    assert_eq!(held(&crowd), [Some(agent), Some(agent), None, None]);
    assert_eq!(crowd.holders().cell_of(agent), Some(ivec2(0, 0)));
    crowd.finish(1.0);
    assert_eq!(held(&crowd), [None, None, None, Some(agent)]);
    assert_eq!(crowd.point(agent), vec2(3.0, 0.0));
    crowd.leave(agent).despawn();
    assert_eq!(held(&crowd), [None; 4]);
    assert_eq!(crowd.holders().holder_of(IVec2::MAX), None);
}

#[test]
fn one_backs_out_of_a_dead_end_to_let_another_out() {
    let mut crowd = on("..######/......../..######");
    crowd.send(ivec2(4, 1), ivec2(7, 1));
    crowd.send(ivec2(6, 1), ivec2(0, 0));
    crowd.finish(10.0);
}

#[test]
fn idle_agents_are_drawn_out_of_a_dead_end() {
    let mut crowd = on("...#####/......../...#####");
    for x in 5..8 {
        crowd.join(ivec2(x, 1), Agent::new(4.0));
    }
    crowd.send(ivec2(0, 1), ivec2(7, 1));
    crowd.finish(30.0);
}

#[test]
fn a_queue_moves_as_one() {
    let mut crowd = on("....................");
    for x in 0..10 {
        crowd.send(ivec2(x, 0), ivec2(x + 10, 0));
    }
    crowd.finish(2.5 + 2.0 * FRAME);
}

#[test]
fn a_fast_agent_overtakes_a_slow_one() {
    let mut crowd = Crowd::new(Mode::Cells, open(30, 3));
    crowd.join(
        ivec2(2, 1),
        (Agent::new(0.5), PathRequest::to(ivec2(28, 1))),
    );
    let fast = crowd.join(
        ivec2(0, 1),
        (Agent::new(8.0), PathRequest::to(ivec2(29, 1))),
    );
    crowd.run_until(5.0, |crowd| !crowd.has::<PathRequest>(fast));
}

#[test]
fn one_that_cannot_get_through_says_so_once_and_keeps_trying() {
    let mut crowd = Crowd::new(Mode::Cells, two_rooms(NEVER));
    let guard = crowd.join(ivec2(10, 5), (Agent::new(4.0), Pinned));
    let agent = crowd.send(ivec2(7, 5), ivec2(15, 5));
    crowd.run(12.0);
    assert_eq!(crowd.stuck(), [agent]);
    assert_eq!(crowd.cell(agent), ivec2(9, 5));
    crowd.entity(guard).remove::<Pinned>();
    crowd.finish(3.0);
}

#[test]
fn two_that_cannot_pass_are_stuck_until_a_bay_opens() {
    let mut crowd = on("...../#####");
    crowd.send(ivec2(1, 1), ivec2(4, 1));
    crowd.join(ivec2(3, 1), Agent::new(4.0));
    crowd.run(6.0);
    assert_eq!(crowd.stuck().len(), 1);
    crowd.block(ivec2(2, 0), false);
    crowd.finish(6.0);
}

#[test]
fn a_far_door_is_taken_when_a_pinned_agent_holds_the_near_one() {
    let mut grid = open(9, 60);
    grid.set_blocked_rect(IRect::new(4, 1, 4, 58), true)
        .unwrap();
    let mut crowd = Crowd::new(Mode::Cells, grid);
    crowd.join(ivec2(4, 0), (Agent::new(4.0), Pinned));
    crowd.send(ivec2(0, 0), ivec2(8, 0));
    crowd.finish(35.0);
    assert_eq!(crowd.stuck(), []);
}

#[test]
fn agents_spawned_on_one_cell_are_spread_out() {
    let mut crowd = on("..#./..#.");
    let all = [(); 4].map(|()| crowd.join(ivec2(0, 0), Agent::new(4.0)));
    crowd.step();
    assert!(all.iter().all(|&it| crowd.cell(it).x < 2));
    assert_eq!(warnings().len(), 0);

    let late = crowd.spawn_at(ivec2(0, 0), (Agent::new(4.0), CellHolder));
    crowd.step();
    assert!(warnings()[0].contains("no cell near it is free"));
    assert_eq!(crowd.holders().cell_of(late), None);
    let freed = crowd.cell(all[3]);
    crowd.leave(all[3]).despawn();
    crowd.step();
    assert_eq!(crowd.holders().holder_of(freed), Some(late));
}

#[test]
fn an_agent_walks_out_of_a_new_wall_to_the_free_side() {
    let mut crowd = on("...../...../.....");
    for cell in [ivec2(1, 1), ivec2(3, 1), ivec2(2, 0)] {
        crowd.join(cell, Agent::new(4.0));
    }
    let agent = crowd.join(ivec2(2, 1), Agent::new(4.0));
    crowd.step();
    crowd.block(ivec2(2, 1), true);
    crowd.step();
    assert!(crowd.point(agent).distance(vec2(2.0, 1.1)) < 1e-4);
    crowd.run(0.3);
    assert_eq!(crowd.point(agent), vec2(2.0, 2.0));
}

#[test]
fn a_paused_agent_ends_its_step_and_stands() {
    let mut crowd = on(".....");
    let agent = crowd.send(ivec2(0, 0), ivec2(4, 0));
    crowd.run(0.3);
    crowd.agent(agent).pause();
    crowd.run(1.0);
    assert_eq!(crowd.point(agent), vec2(2.0, 0.0));
    crowd.agent(agent).resume();
    crowd.finish(0.6);
}

#[test]
fn a_teleported_agent_walks_on_from_there() {
    let mut crowd = Crowd::new(Mode::Cells, winding(9, 9, 1.0));
    let agent = crowd.send(ivec2(0, 0), ivec2(8, 8));
    crowd.run(0.3);
    crowd.teleport(agent, vec2(2.2, 8.1));
    crowd.finish(2.0);
}

#[test]
fn a_lone_agent_keeps_to_the_path_that_the_game_chose() {
    let mut crowd = on("...../...../.....");
    let detour = SearchOptions::default().avoiding([ivec2(2, 0), ivec2(2, 1)]);
    let path = crowd
        .grid()
        .find_path_with(ivec2(0, 0), ivec2(4, 0), &detour)
        .unwrap();
    let expected: Vec<_> = path.cells().skip(1).map(Heard::Entered).collect();
    let agent = crowd.join(
        ivec2(0, 0),
        (Agent::new(4.0).with_cell_events(), PathRequest::along(path)),
    );
    crowd.run_until(3.0, Crowd::is_done);
    assert_eq!(
        crowd.heard(agent),
        [&[Heard::Found], &expected[..], &[Heard::Arrived]].concat()
    );
}

#[test]
fn a_long_frame_takes_several_steps() {
    let mut crowd = on("......");
    crowd.insert_resource(bevy::time::TimeUpdateStrategy::ManualDuration(
        std::time::Duration::from_millis(250),
    ));
    let agent = crowd.join(ivec2(0, 0), (Agent::new(9.0), PathRequest::to(ivec2(4, 0))));
    crowd.step();
    assert!(crowd.point(agent).distance(vec2(2.25, 0.0)) < 1e-4);
    crowd.step();
    assert_eq!(crowd.point(agent), vec2(4.0, 0.0));
    crowd.assert_each_arrived_once();
}

#[test]
fn dear_ground_slows_those_who_ask_for_that() {
    let mut crowd = on("..~..");
    crowd.join(
        ivec2(0, 0),
        (
            Agent::new(4.0).slowed_by_cost(),
            PathRequest::to(ivec2(4, 0)),
        ),
    );
    assert!((crowd.finish(5.0) - 13.0 / 4.0).abs() < 2.0 * FRAME);
}

#[test]
fn a_large_walker_holds_its_footprint_and_gets_through() {
    let mut grid = open(16, 6);
    grid.add_walker("ogre", Walker::default().with_size(2))
        .unwrap();
    let mut crowd = Crowd::new(Mode::Cells, grid);
    let request = PathRequest::to(ivec2(14, 2)).with_walker("ogre");
    let ogre = crowd.join_as(("ogre", 2), ivec2(0, 2), (Agent::new(3.0), request));
    for start in cells(IRect::new(9, 1, 10, 4)) {
        crowd.send(start, start - ivec2(9, 0));
    }
    crowd.finish(20.0);
    assert!(cells(IRect::new(14, 2, 15, 3)).all(|it| crowd.holders().holder_of(it) == Some(ogre)));
}

#[test]
fn holders_walk_within_a_budget_that_searches_could_use_up() {
    const STEPS: u64 = 200;
    let mut crowd = Crowd::new(Mode::Cells, winding(200, 201, 1.0));
    crowd.insert_resource(SearchBudget::Steps(STEPS as u32));
    for _ in 0..500 {
        crowd.spawn(
            PathRequest::to(ivec2(0, 200))
                .starting_at(IVec2::ZERO)
                .time_sliced()
                .with_options(SearchOptions::default().with_heuristic(Heuristic::Manhattan)),
        );
    }
    for x in 0..10 {
        crowd.send(ivec2(x, 0), ivec2(x + 40, 0));
    }
    let mut spent = 0;
    crowd.run_until(15.0, |crowd| {
        // A slice ends with the step that uses it up.
        assert!(crowd.stats().steps - spent < 2 * STEPS);
        spent = crowd.stats().steps;
        crowd.is_done()
    });
    assert!(crowd.stats().waiting > 0);
}

#[test]
fn a_holder_whose_wall_opens_cuts_no_corner() {
    let mut crowd = on(".##/###/##.");
    crowd.block(ivec2(0, 2), true);
    let agent = crowd.join(ivec2(1, 1), Agent::new(4.0));
    crowd.teleport(agent, vec2(1.3, 1.0));
    crowd.step();
    crowd.block(ivec2(1, 1), false);
    crowd.run(1.0);
    assert_eq!(crowd.point(agent), vec2(1.0, 1.0));
}

#[test]
fn a_holder_that_comes_out_under_an_obstacle_enters_no_wall_again() {
    let mut crowd = on("#.#.");
    crowd.spawn_at(ivec2(1, 0), Obstacle::default());
    let agent = crowd.join(IVec2::ZERO, Agent::new(4.0));
    crowd.run(2.0);
    assert_eq!(crowd.cell(agent), ivec2(1, 0));
}
