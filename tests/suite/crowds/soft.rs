//! Soft bodies.

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use super::watch::{Crowd, FRAME, Mode};
use crate::support::{ALWAYS, FOUR_WAY, NEVER, Random, cells, drawn, open};

const RADIUS: f32 = 0.4;

/// Two blocks of 40 that swap sides, and 40 more that cross them at random.
fn busy_square() -> Crowd {
    let (mut crowd, mut random) = (Crowd::new(Mode::Soft, open(36, 36)), Random::new(1));
    for left in cells(IRect::new(0, 0, 4, 7)).map(|it| it * 2 + ivec2(1, 10)) {
        crowd.send(left, left + ivec2(25, 0));
        crowd.send(left + ivec2(25, 0), left);
    }
    for start in cells(IRect::new(8, 0, 27, 1)) {
        crowd.send(start, random.cell(IRect::new(0, 28, 35, 35)));
    }
    crowd
}

#[test]
fn bodies_in_the_open_barely_overlap() {
    let (mut crowd, mut overlaps) = (busy_square(), Vec::new());
    crowd.run_until(30.0, |crowd| {
        let points = crowd.points();
        for (index, point) in points.iter().enumerate() {
            let others = points
                .iter()
                .enumerate()
                .filter(|&(other, _)| other != index);
            let nearest = others
                .map(|(_, it)| it.distance(*point))
                .fold(f32::MAX, f32::min);
            overlaps.push(2.0 * RADIUS - nearest);
        }
        crowd.is_done()
    });
    overlaps.sort_by(f32::total_cmp);
    let high = overlaps[overlaps.len() * 99 / 100];
    assert!(high <= RADIUS / 10.0, "{high}");
}

#[test]
fn bodies_do_not_jitter() {
    let mut crowd = busy_square();
    let mut last = crowd.points();
    let mut strides = vec![[Vec2::ZERO; 2]; last.len()];
    let (mut shakes, mut moves) = (0, 0);
    crowd.run_until(30.0, |crowd| {
        for ((point, last), [older, old]) in
            crowd.points().into_iter().zip(&mut last).zip(&mut strides)
        {
            let stride = point - std::mem::replace(last, point);
            let reverses = |a: Vec2, b: Vec2| a.dot(b) < 0.0 && a.length().min(b.length()) > 0.01;
            shakes += usize::from(reverses(*older, *old) && reverses(*old, stride));
            moves += usize::from(stride != Vec2::ZERO);
            (*older, *old) = (*old, stride);
        }
        crowd.is_done()
    });
    assert!(
        shakes * 1000 < moves,
        "to and fro in {shakes} of {moves} moves"
    );
}

#[test]
fn two_pass_each_other_without_touching_or_slowing() {
    let mut crowd = Crowd::new(Mode::Soft, open(13, 5));
    crowd.send(ivec2(0, 2), ivec2(12, 2));
    crowd.send(ivec2(12, 2), ivec2(0, 2));
    crowd.finish(3.2);
    assert!(crowd.closest > 2.0 * RADIUS - 0.01, "{}", crowd.closest);
}

#[test]
fn two_squeeze_past_in_a_corridor() {
    let mut crowd = Crowd::new(Mode::Soft, open(9, 1));
    crowd.send(ivec2(0, 0), ivec2(8, 0));
    crowd.send(ivec2(8, 0), ivec2(0, 0));
    crowd.finish(5.0);
}

#[test]
fn a_group_forms_a_disc_round_its_goal() {
    for movement in [FOUR_WAY, NEVER] {
        let mut crowd = Crowd::new(Mode::Soft, open(40, 21).with_movement(movement));
        let goal = ivec2(28, 10);
        for start in cells(IRect::new(0, 5, 5, 14)) {
            crowd.send(start, goal);
        }
        crowd.finish(30.0);
        crowd.run(2.0);
        let points = crowd.points();
        let furthest = points
            .iter()
            .map(|it| it.distance(goal.as_vec2()))
            .fold(0.0, f32::max);
        // Sixty in a honeycomb would reach 3.3 cells.
        assert!(furthest < 6.0, "{furthest}\n{}", crowd.picture());
        crowd.closest = f32::MAX;
        crowd.step();
        assert!(crowd.closest > 1.9 * RADIUS, "{}", crowd.closest);
        assert_eq!(crowd.points(), points);
    }
}

#[test]
fn a_group_lines_up_in_a_dead_end() {
    let mut crowd = Crowd::new(Mode::Soft, open(20, 1));
    for x in 0..8 {
        crowd.send(ivec2(x, 0), ivec2(19, 0));
    }
    crowd.finish(15.0);
}

#[test]
fn nobody_arrives_through_a_wall() {
    let mut crowd = Crowd::new(Mode::Soft, drawn("#......../.#######./.........", ALWAYS).0);
    crowd.block(ivec2(0, 1), true);
    let goal = ivec2(1, 2);
    let request = (Agent::new(4.0), AgentRadius(1.1), PathRequest::to(goal));
    crowd.join(goal, request.clone());
    let far = crowd.join(ivec2(1, 0), request);
    crowd.finish(10.0);
    assert_eq!(crowd.cell(far).y, 2);
}

#[test]
fn a_pinned_body_on_a_bend_is_walked_round() {
    let mut crowd = Crowd::new(Mode::Soft, open(12, 12).with_movement(FOUR_WAY));
    let agent = crowd.send(ivec2(2, 2), ivec2(9, 9));
    crowd.step();
    let bend = crowd.get::<Path>(agent).waypoints()[1]
        .truncate()
        .as_ivec2();
    assert_ne!(bend, ivec2(9, 9));
    crowd.join(bend, (Agent::new(4.0), Pinned));
    crowd.finish(4.0);
    assert!(crowd.closest > 1.9 * RADIUS, "{}", crowd.closest);
}

#[test]
fn a_heap_on_one_point_spreads_out() {
    let mut crowd = Crowd::new(Mode::Soft, open(15, 15));
    for _ in 0..40 {
        crowd.join(ivec2(7, 7), Agent::new(4.0));
    }
    crowd.run(5.0);
    crowd.closest = f32::MAX;
    crowd.step();
    assert!(crowd.closest > 1.9 * RADIUS, "{}", crowd.closest);
}

#[test]
fn a_player_pushes_bodies_aside_but_not_into_walls() {
    let mut crowd = Crowd::new(Mode::Soft, drawn("......#../......#../......#..", NEVER).0);
    let all: Vec<_> = cells(IRect::new(3, 0, 5, 2))
        .map(|it| crowd.join(it, Agent::new(4.0)))
        .collect();
    let (before, player) = (
        crowd.points(),
        crowd.spawn_at(ivec2(0, 1), (SoftBody, AgentRadius(1.2))),
    );
    for frame in 0..100 {
        crowd.teleport(player, vec2(frame as f32 * 3.0 * FRAME, 1.0));
        crowd.step();
    }
    assert_ne!(crowd.points(), before);
    assert!(
        all.iter()
            .all(|&it| crowd.point(it).x < 5.5 - RADIUS + 0.01)
    );
}

#[test]
fn a_body_that_is_pushed_behind_a_wall_finds_its_way_again() {
    let mut crowd = Crowd::new(Mode::Soft, drawn("........./.#######./.......#.", NEVER).0);
    let agent = crowd.send(ivec2(0, 2), ivec2(8, 0));
    crowd.run(1.0);
    crowd.teleport(agent, vec2(5.0, 0.0));
    crowd.finish(5.0);
}

#[test]
fn bodies_that_physics_moves_get_a_velocity_that_avoids() {
    let mut crowd = Crowd::new(Mode::Soft, open(13, 5));
    let both = [(0, 12), (12, 0)].map(|(x, goal)| {
        crowd.join(
            ivec2(x, 2),
            (
                Agent::new(4.0).steering_only(),
                PathRequest::to(ivec2(goal, 2)),
            ),
        )
    });
    crowd.run(0.5);
    assert_eq!(crowd.points(), [vec2(0.0, 2.0), vec2(12.0, 2.0)]);
    crowd.run_until(4.0, |crowd| {
        for agent in both {
            let point =
                crowd.point(agent) + crowd.get::<Agent>(agent).velocity().truncate() * FRAME;
            crowd.teleport(agent, point);
        }
        crowd.is_done()
    });
    assert!(crowd.closest > 1.9 * RADIUS, "{}", crowd.closest);
}

#[test]
fn small_bodies_keep_clear_of_a_large_walker() {
    let mut grid = open(20, 9);
    grid.add_walker("giant", Walker::default().with_size(3))
        .unwrap();
    let mut crowd = Crowd::new(Mode::Soft, grid);
    let request = PathRequest::to(ivec2(17, 3)).with_walker("giant");
    let giant = crowd.join_as(("giant", 3), ivec2(0, 3), (Agent::new(3.0), request));
    let small: Vec<_> = (2..7)
        .map(|y| crowd.send(ivec2(14, y), ivec2(0, y)))
        .collect();
    crowd.run_until(15.0, |crowd| {
        let gap = |&it: &Entity| crowd.point(it).distance(crowd.point(giant));
        assert!(small.iter().all(|it| gap(it) > 1.0 + 1.8 * RADIUS));
        crowd.is_done()
    });
}
