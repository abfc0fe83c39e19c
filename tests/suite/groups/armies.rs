//! Groups that are sent somewhere with one click.

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use super::field::{Field, Mover, RADIUS, extent, mean, walled};
use crate::support::{Heard, cells, open};

#[test]
fn an_army_rounds_a_corner_as_a_body() {
    let mut field = Field::new(walled(200, 120, &[IRect::new(50, 0, 50, 60)]));
    let goal = ivec2(185, 25);
    let army = field.block(
        Mover::Soft,
        IRect::new(20, 20, 33, 33),
        6.0,
        PathRequest::to(goal),
    );
    field.run_until(30.0, |it| mean(&it.points(&army)).x > 120.0);
    let size = extent(&field.points(&army), (goal - ivec2(50, 61)).as_vec2());
    field.finish(20.0);
    assert!(size.x <= 35.0 && size.y >= 8.0, "{size}");
    assert!(field.overlap() < 0.2, "{}", field.overlap());
}

#[test]
fn an_army_narrows_for_a_gap_and_spreads_again() {
    let mut field = Field::new(walled(
        160,
        61,
        &[IRect::new(40, 0, 43, 28), IRect::new(40, 32, 43, 60)],
    ));
    let army = field.block(
        Mover::Soft,
        IRect::new(10, 25, 19, 34),
        6.0,
        PathRequest::to(ivec2(150, 30)),
    );
    field.run_until(30.0, |it| mean(&it.points(&army)).x > 100.0);
    let size = extent(&field.points(&army), Vec2::X);
    field.finish(20.0);
    assert!(size.y >= 4.5 && size.x <= 35.0, "{size}");
    assert!(field.overlap() < 0.2, "{}", field.overlap());
}

#[test]
fn an_army_goes_round_a_keyhole_if_that_is_quicker() {
    let [near, far] = [52, 200].map(|wall_end| {
        let mut field = Field::new(walled(
            120,
            210,
            &[IRect::new(40, 0, 42, 29), IRect::new(40, 31, 42, wall_end)],
        ));
        let army = field.block(
            Mover::Soft,
            IRect::new(10, 24, 21, 35),
            6.0,
            PathRequest::to(ivec2(100, 30)),
        );
        let seconds = field.finish(90.0);
        let went_round = army
            .iter()
            .filter(|&&it| field.track(it).iter().any(|it| it.y > wall_end as f32))
            .count();
        assert_eq!(went_round > 0, wall_end < 100, "{went_round}");
        seconds
    });
    assert!(near < 0.8 * far, "{near} s against {far} s");
}

#[test]
fn two_armies_pass_in_a_gap_without_being_thrown_or_shaken() {
    let mut field = Field::new(walled(
        100,
        50,
        &[IRect::new(50, 0, 50, 21), IRect::new(50, 28, 50, 49)],
    ));
    field.block(
        Mover::Soft,
        IRect::new(20, 15, 29, 34),
        6.0,
        PathRequest::to(ivec2(85, 25)),
    );
    field.block(
        Mover::Soft,
        IRect::new(70, 15, 79, 34),
        6.0,
        PathRequest::to(ivec2(15, 25)),
    );
    field.finish(60.0);
    let fastest = field
        .units
        .iter()
        .map(|&it| field.top_speed(it))
        .fold(0.0, f32::max);
    assert!(fastest <= 1.25 * 6.0, "{fastest}");
    assert!(field.jitter() < 0.2, "{}", field.jitter());
}

#[test]
fn very_fast_bodies_keep_their_pace_round_bends() {
    let pillars =
        Vec::from_iter((1..30).map(|it| IRect::new(it * 10, it % 2 * 8, it * 10, it % 2 * 8 + 11)));
    let time = |mover, area| {
        let mut field = Field::new(walled(310, 20, &pillars));
        for cell in cells(area) {
            field.add(
                mover,
                cell,
                Agent::new(240.0),
                PathRequest::to(cell + ivec2(303, 0)),
            );
        }
        field.finish(10.0)
    };
    let (alone, together) = (
        time(Mover::Plain, IRect::new(0, 9, 0, 9)),
        time(Mover::Soft, IRect::new(0, 8, 2, 10)),
    );
    assert!(together < 1.2 * alone, "{together} against {alone}");
}

#[test]
fn a_body_goes_round_a_line_of_pinned_ones() {
    for (half, start) in [(2, 20), (2, 21), (9, 20), (9, 24)] {
        let mut field = Field::new(open(40, 41));
        let line = field.block(
            Mover::Soft,
            IRect::new(20, 20 - half, 20, 20 + half),
            4.0,
            Pinned,
        );
        let unit = field.add(
            Mover::Soft,
            ivec2(10, start),
            Agent::new(4.0),
            PathRequest::to(ivec2(30, 20)),
        );
        field.finish(6.0 + half as f32 / 2.0);
        assert!(field.closest(&[unit], &line) > 1.9 * RADIUS);
        assert_eq!(field.heard(unit), [Heard::Found, Heard::Arrived]);
    }
}

#[test]
fn a_group_goes_round_a_line_of_pinned_ones() {
    let mut field = Field::new(open(50, 41));
    let line = field.block(Mover::Soft, IRect::new(20, 16, 20, 24), 4.0, Pinned);
    let group = field.block(
        Mover::Soft,
        IRect::new(5, 17, 10, 23),
        4.0,
        PathRequest::to(ivec2(40, 20)),
    );
    field.finish(20.0);
    assert!(
        field.closest(&group, &line) > 1.7 * RADIUS,
        "{}",
        field.closest(&group, &line)
    );
}

#[test]
fn the_small_go_round_the_large() {
    for (mover, row) in [Mover::Soft, Mover::Holder]
        .into_iter()
        .flat_map(|it| [(it, 9), (it, 10)])
    {
        let mut field = Field::new(open(30, 21));
        field
            .grid_mut()
            .add_walker("giant", Walker::default().with_size(3))
            .unwrap();
        let giant = field.add(mover, ivec2(15, 10), Agent::new(4.0), WalksAs::new("giant"));
        field.add(
            mover,
            ivec2(2, row),
            Agent::new(4.0),
            PathRequest::to(ivec2(28, row)),
        );
        field.finish(8.0);
        assert_eq!(field.displacement(giant), 0.0, "{mover:?}");
    }
}

#[test]
fn chasers_do_not_carry_off_an_idle_target() {
    let mut field = Field::new(open(40, 21));
    let target = field.add(Mover::Soft, ivec2(25, 10), Agent::new(4.0), ());
    let pack = field.block(
        Mover::Soft,
        IRect::new(2, 6, 6, 13),
        4.0,
        PathRequest::chase(target),
    );
    field.run(15.0);
    assert!(
        field.displacement(target) < 0.5,
        "{}",
        field.displacement(target)
    );
    assert!(
        pack.into_iter()
            .all(|it| field.heard(it).contains(&Heard::Arrived))
    );
}

#[test]
fn an_army_does_not_carry_off_those_who_stand_in_its_way() {
    let mut field = Field::new(open(70, 31));
    let idle = field.block(Mover::Soft, IRect::new(30, 14, 32, 16), 4.0, ());
    field.block(
        Mover::Soft,
        IRect::new(2, 10, 11, 19),
        4.0,
        PathRequest::to(ivec2(60, 15)),
    );
    field.finish(25.0);
    let furthest = idle
        .iter()
        .map(|&it| field.displacement(it))
        .fold(0.0, f32::max);
    assert!(furthest < 2.5, "{furthest}");
}

#[test]
fn a_group_settles_round_its_cell_and_a_second_click_leaves_it_be() {
    for mover in [Mover::Holder, Mover::Soft] {
        let (mut field, goal) = (Field::new(open(50, 41)), ivec2(28, 20));
        let group = field.block(mover, IRect::new(8, 15, 17, 24), 4.0, PathRequest::to(goal));
        field.finish(10.0);
        field.run(2.0);
        let settled = field.points(&group);
        let furthest = settled
            .iter()
            .map(|it| it.distance(goal.as_vec2()))
            .fold(0.0, f32::max);
        assert!(furthest < 8.5, "{mover:?}: {furthest}");

        for &unit in &group {
            assert_eq!(field.heard(unit), [Heard::Found, Heard::Arrived]);
            field.entity(unit).insert(PathRequest::to(goal));
        }
        field.finish(2.0);
        for (&unit, before) in group.iter().zip(settled) {
            assert!(field.point(unit).distance(before) <= 1.0, "{mover:?}");
            assert_eq!(field.heard(unit), [Heard::Found, Heard::Arrived]);
        }
    }
}

/// How near the middle half of a walk comes to the block.
fn clearance(grid: NavGrid, block: IRect, radius: f32, [start, goal]: [IVec2; 2]) -> f32 {
    let mut field = Field::new(grid);
    let unit = field.add(
        Mover::Plain,
        start,
        Agent::new(6.0),
        (AgentRadius(radius), PathRequest::to(goal)),
    );
    field.finish(12.0);
    let sides = block.as_rect().inflate(0.5);
    field
        .track(unit)
        .iter()
        .map(|it| it.distance(it.clamp(sides.min, sides.max)))
        .fold(f32::MAX, f32::min)
}

#[test]
fn a_wide_body_keeps_its_distance_where_there_is_room() {
    let block = IRect::new(15, 0, 24, 10);
    for ends in [
        [ivec2(3, 3), ivec2(36, 3)],
        [ivec2(3, 11), ivec2(36, 11)],
        [ivec2(36, 2), ivec2(5, 14)],
    ] {
        for radius in [0.8, 2.0, 3.3] {
            let found = clearance(walled(40, 20, &[block]), block, radius, ends);
            assert!(
                found >= radius - 0.01,
                "{found} for {radius} between {ends:?}"
            );
        }
    }
    // In a passage of three cells it keeps to the middle.
    let found = clearance(
        walled(40, 14, &[block]),
        block,
        2.0,
        [ivec2(3, 3), ivec2(36, 3)],
    );
    assert!((found - 1.5).abs() < 0.01, "{found}");
}

#[test]
fn a_group_that_is_put_elsewhere_walks_back_to_its_cell() {
    for mover in [Mover::Holder, Mover::Soft] {
        let (mut field, goal) = (Field::new(open(50, 21)), ivec2(10, 10));
        let group = field.block(mover, IRect::new(2, 9, 4, 11), 4.0, PathRequest::to(goal));
        field.finish(5.0);
        field.run(1.0);
        for &unit in &group {
            let point = field.point(unit) + vec2(12.0, 0.0);
            field.teleport(unit, point);
            field.entity(unit).insert(PathRequest::to(goal));
        }
        field.finish(8.0);
        assert!(
            mean(&field.points(&group)).distance(goal.as_vec2()) < 2.5,
            "{mover:?}"
        );
    }
}
