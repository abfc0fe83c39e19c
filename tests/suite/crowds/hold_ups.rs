//! Holders get on although doors flap, targets move, or thousands want the budget at once.

use bevy::{platform::collections::HashSet, prelude::*};
use bevy_gridpath::prelude::*;

use super::watch::{Crowd, Mode};
use crate::support::{FOUR_WAY, Game, Heard, NEVER, cells, drawn, open, warnings};

#[test]
fn a_holder_passes_over_a_shortcut_that_keeps_shutting() {
    for (movement, frames) in [FOUR_WAY, NEVER]
        .into_iter()
        .flat_map(|it| [(it, 1), (it, 3)])
    {
        let mut crowd = Crowd::new(Mode::Cells, drawn("......./.#####./.......", movement).0);
        crowd.send(ivec2(3, 0), ivec2(3, 2));
        let mut frame = 0;
        crowd.run_until(4.0, |crowd| {
            crowd.block(ivec2(3, 1), frame / frames % 2 == 1);
            frame += 1;
            crowd.is_done()
        });
    }
}

#[test]
fn a_holder_that_waits_for_the_budget_follows_its_path_and_its_links() {
    let mut grid = drawn("..#.../#.#.#./..#.#.", FOUR_WAY).0;
    grid.add_link(Link::one_way(ivec2(0, 0), ivec2(3, 0), 1.0))
        .unwrap();
    let mut crowd = Crowd::new(Mode::Cells, grid);
    crowd.insert_resource(SearchBudget::Steps(0));
    crowd.send(ivec2(0, 2), ivec2(5, 0));
    crowd.finish(3.0);
}

#[test]
fn a_chaser_gets_round_pinned_holders_while_its_target_keeps_moving() {
    for (budget, gap) in [(300, 1), (300, 20), (10_000, 1)] {
        let mut grid = open(15, 40);
        grid.set_blocked_rect(IRect::new(4, gap, 4, 38), true)
            .unwrap();
        let mut crowd = Crowd::new(Mode::Cells, grid);
        crowd.insert_resource(SearchBudget::Steps(budget));
        for y in 0..gap {
            crowd.join(ivec2(4, y), (Agent::new(4.0), Pinned));
        }
        let target = crowd.spawn_at(ivec2(12, 0), ());
        let request = PathRequest::chase(target).within(1.5);
        let chaser = crowd.join(ivec2(0, 0), (Agent::new(4.0), request));
        let mut frame = 0;
        crowd.run_until(25.0, |crowd| {
            frame += 1;
            crowd.teleport(target, vec2(12.0, 4.0 * (frame % 4) as f32));
            let has_arrived = crowd.heard(chaser).contains(&Heard::Arrived);
            assert!(!has_arrived || crowd.cell(chaser).x > 10);
            has_arrived
        });
        assert_eq!(crowd.stuck(), []);
    }
}

#[test]
fn a_heap_of_holders_is_spread_out_in_one_frame() {
    const COUNT: usize = 17_000;
    for heap in [IRect::new(99, 99, 99, 99), IRect::new(80, 80, 119, 119)] {
        let mut game = Game::new(open(200, 200));
        let places = cells(heap).cycle().take(COUNT);
        let all =
            Vec::from_iter(places.map(|cell| game.spawn_at(cell, (Agent::new(4.0), CellHolder))));
        game.update();
        let held = HashSet::<IVec2>::from_iter(all.iter().map(|&it| game.cell(it)));
        assert_eq!((held.len(), warnings().len()), (COUNT, 0));
    }
}

#[test]
fn ten_thousand_holders_set_off_at_once() {
    /// Half of what the default millisecond buys.
    const STEPS: u32 = 20_000;
    for has_pillars in [false, true] {
        let grid = NavGrid::from_fn(330, 300, |cell| {
            match has_pillars && cell % 6 == IVec2::ONE {
                true => Ground::Closed,
                false => Ground::OPEN,
            }
        });
        let mut game = Game::new(grid.unwrap())
            .with_budget(STEPS)
            .with_frames_of(1.0 / 60.0);
        let starts = cells(IRect::new(0, 0, 99, 99)).map(|cell| cell * 3);
        let all = Vec::from_iter(starts.map(|start| {
            let request = PathRequest::to(start + ivec2(30, 2));
            (
                start,
                game.spawn_at(start, (Agent::new(4.0), CellHolder, request)),
            )
        }));
        game.frames(60);
        assert!(
            all.iter()
                .all(|&(start, it)| game.cell(it).x >= start.x + 2)
        );
    }
}

#[test]
fn a_holder_that_is_moved_off_the_end_of_its_path_goes_on() {
    let mut crowd = Crowd::new(Mode::Cells, drawn("........../.#########", FOUR_WAY).0);
    let target = crowd.spawn_at(ivec2(2, 1), ());
    let request = PathRequest::chase(target).within(1.0);
    let chaser = crowd.join(ivec2(3, 1), (Agent::new(4.0), request));
    let pusher = crowd.send(ivec2(0, 1), ivec2(6, 1));
    crowd.run_until(5.0, |crowd| crowd.cell(chaser).x > 4);
    crowd.leave(pusher).despawn();
    crowd.run(2.0);
    assert_eq!(crowd.cell(chaser), ivec2(3, 1));

    let mut crowd = Crowd::new(Mode::Cells, drawn("..#...", FOUR_WAY).0);
    let request = PathRequest::to(ivec2(5, 0)).or_nearest();
    let agent = crowd.join(IVec2::ZERO, (Agent::new(4.0), request));
    crowd.run(1.0);
    crowd.teleport(agent, vec2(3.0, 0.0));
    crowd.finish(1.0);
}

#[test]
fn a_chaser_does_not_push_its_large_target_away() {
    let mut grid = open(12, 12);
    grid.add_walker("ogre", Walker::default().with_size(2))
        .unwrap();
    let mut crowd = Crowd::new(Mode::Cells, grid);
    let ogre = crowd.join_as(("ogre", 2), ivec2(5, 5), Agent::new(4.0));
    let request = PathRequest::chase(ogre).within(1.5);
    let chaser = crowd.join(IVec2::ZERO, (Agent::new(4.0), request));
    crowd.run_until(5.0, |crowd| crowd.heard(chaser).contains(&Heard::Arrived));
    assert_eq!(crowd.point(ogre), vec2(5.5, 5.5));
}

#[test]
fn a_chaser_pushes_its_target_off_the_exit_of_a_link() {
    let mut grid = drawn(".#..", FOUR_WAY).0;
    grid.add_link(Link::one_way(IVec2::ZERO, ivec2(2, 0), 1.0))
        .unwrap();
    let mut crowd = Crowd::new(Mode::Cells, grid);
    let target = crowd.join(ivec2(2, 0), Agent::new(4.0));
    let request = PathRequest::chase(target).within(1.5);
    let chaser = crowd.join(IVec2::ZERO, (Agent::new(4.0), request));
    crowd.run_until(1.0, |crowd| crowd.heard(chaser).contains(&Heard::Arrived));
}
