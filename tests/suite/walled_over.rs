//! An agent leaves a wall that comes down on it, and crosses no other.

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use crate::support::*;

/// Each closes cells (2, 0) and (3, 0).
const WALLS: [fn(&mut Game); 3] = [
    |game| {
        game.grid_mut()
            .set_blocked_rect(IRect::new(2, 0, 3, 0), true)
            .unwrap()
    },
    |game| {
        [2, 3]
            .into_iter()
            .for_each(|x| game.block(ivec2(x, 0), true))
    },
    |game| {
        _ = game.spawn((
            Transform::from_xyz(2.5, 0.0, 0.0),
            Obstacle::new(uvec2(2, 1)),
        ))
    },
];

fn walled_over(row: &str, wall: fn(&mut Game)) -> (Game, Entity) {
    let (grid, start, goal) = drawn(row, FOUR_WAY);
    let mut game = Game::new(grid);
    let agent = game.walker(start, PathRequest::to(goal));
    game.update();
    wall(&mut game);
    game.frames(20);
    (game, agent)
}

#[test]
fn it_does_not_leave_through_an_older_wall_however_near_the_far_side_is() {
    for wall in WALLS {
        let (game, agent) = walled_over("...S#...G", wall);
        assert_eq!(game.cell(agent), ivec2(1, 0));
        assert_eq!(
            game.status(agent),
            Some(PathStatus::Failed(PathError::Unreachable))
        );
    }
    let over_both = |game: &mut Game| _ = game.spawn_at(ivec2(3, 0), Obstacle::new(uvec2(3, 1)));
    let (game, agent) = walled_over("...S#...G", over_both);
    assert_eq!(game.cell(agent), ivec2(1, 0));
}

#[test]
fn shut_in_by_older_walls_it_waits_until_one_opens() {
    for wall in WALLS {
        let (mut game, agent) = walled_over(".#.S#...G", wall);
        assert_eq!(game.cell(agent), ivec2(3, 0));
        assert_eq!(
            game.status(agent),
            Some(PathStatus::Failed(PathError::StartBlocked))
        );
        game.block(ivec2(4, 0), false);
        game.finish(agent);
        assert_eq!(game.cell(agent), ivec2(8, 0));
    }
}

#[test]
fn put_into_a_wall_of_several_ages_it_leaves_all_the_same() {
    let (grid, start, goal) = drawn("S.#.#.G", FOUR_WAY);
    let mut game = Game::new(grid);
    let agent = game.walker(start, PathRequest::to(goal));
    game.block(ivec2(3, 0), true);
    game.update();
    game.teleport(agent, vec2(3.0, 0.0));
    game.finish(agent);
    assert_eq!(game.cell(agent), goal);
}

#[test]
fn members_of_a_crowd_keep_to_their_side_of_an_older_wall_too() {
    for wall in WALLS {
        for holds_cell in [false, true] {
            let (grid, start, goal) = drawn("...S#...G", FOUR_WAY);
            let mut game = Game::new(grid);
            let agent = game.walker(start, PathRequest::to(goal));
            match holds_cell {
                true => game.entity(agent).insert(CellHolder).id(),
                false => game.entity(agent).insert(SoftBody).id(),
            };
            game.update();
            game.block(ivec2(1, 0), true);
            wall(&mut game);
            game.frames(30);
            assert_eq!(game.cell(agent), IVec2::ZERO);
        }
    }
}

#[test]
fn once_out_of_the_wall_it_does_not_enter_it_again() {
    for_seeds(200, |random| {
        let mut game = Game::new(random.grid(12..=16)).with_frames_of(0.01);
        let start = random.open_cell(&Model::of(game.grid()));
        let agent = game.walker(start, PathRequest::to(IVec2::MAX));
        game.update();
        for cell in cells(game.grid().bounds()) {
            if cell == start || !random.one_in(12) {
                game.block(cell, true);
            }
        }
        let mut frames_outside = 0;
        for _ in 0..200 {
            game.update();
            let is_outside = game.grid().is_walkable(game.cell(agent));
            // One frame may only graze the corner of an open cell.
            assert!(is_outside || frames_outside < 2, "{}", game.point(agent));
            frames_outside = if is_outside { frames_outside + 1 } else { 0 };
        }
    });
}
