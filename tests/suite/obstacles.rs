//! Entities that block the cells under them.

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use crate::support::*;

/// Runs a frame, and draws the grid's one row.
fn row(game: &mut Game) -> String {
    game.update();
    let symbol = |cell| {
        if game.grid().is_walkable(cell) {
            '.'
        } else {
            '#'
        }
    };
    cells(game.grid().bounds()).map(symbol).collect()
}

#[test]
fn obstacles_overlap_move_and_go_without_erasing_walls() {
    let mut game = Game::new(drawn("..#....", FOUR_WAY).0);
    let wide = game.spawn_at(ivec2(3, 0), Obstacle::new(uvec2(3, 3)));
    let small = game.spawn_at(ivec2(4, 0), Obstacle::default());
    assert_eq!(row(&mut game), "..###..");
    game.teleport(wide, vec2(-0.4, 0.0));
    assert_eq!(row(&mut game), "###.#..");
    game.entity(wide).insert(Obstacle::default());
    game.entity(small).despawn();
    assert_eq!(row(&mut game), "#.#....");
    game.entity(wide).remove::<Obstacle>();
    assert_eq!(row(&mut game), "..#....");
}

#[test]
fn an_obstacle_follows_its_parent_and_covers_a_new_grid() {
    let mut game = Game::new(open(5, 1));
    let cart = game.spawn_at(ivec2(1, 0), ());
    let load = game.spawn_at(ivec2(1, 0), (ChildOf(cart), Obstacle::default()));
    assert_eq!(row(&mut game), "..#..");
    game.teleport(cart, vec2(2.0, 0.0));
    assert_eq!(row(&mut game), "...#.");
    let copy = game.grid().clone();
    game.insert_resource(open(6, 1));
    assert_eq!(row(&mut game), "...#..");
    game.entity(load).despawn();
    game.insert_resource(copy);
    assert_eq!(row(&mut game), ".....");
}

#[test]
fn an_obstacle_blocks_others_but_not_its_own_entity() {
    for (size, sliced) in [(1, false), (1, true), (3, false), (3, true)] {
        let mut game = Game::new(open(12, 1)).with_budget(5);
        let request = PathRequest::to(ivec2(9, 0));
        let request = if sliced {
            request.time_sliced()
        } else {
            request
        };
        let cart = game.walker(ivec2(3, 0), request);
        game.entity(cart).insert(Obstacle::new(UVec2::splat(size)));
        let other = game.walker(IVec2::ZERO, PathRequest::to(ivec2(11, 0)));
        game.finish(cart);
        assert_eq!(game.heard(cart), [Heard::Found, Heard::Arrived]);
        game.settle();
        assert_eq!(
            game.status(other),
            Some(PathStatus::Failed(PathError::Unreachable))
        );
        game.entity(cart).despawn();
        game.finish(other);
    }
}

#[test]
fn an_obstacle_of_no_size_or_no_place_covers_nothing() {
    let mut game = Game::new(open(3, 1));
    game.spawn_at(IVec2::ZERO, Obstacle::new(UVec2::ZERO));
    for nowhere in [Vec3::NAN, Vec3::INFINITY, Vec3::MAX, Vec3::MIN] {
        game.spawn((
            Obstacle::new(uvec2(2, 2)),
            Transform::from_translation(nowhere),
        ));
    }
    assert_eq!(row(&mut game), "...");
    game.spawn_at(IVec2::ZERO, Obstacle::new(UVec2::MAX));
    assert_eq!(row(&mut game), "###");
}

#[test]
fn a_disabled_obstacle_blocks_nothing_until_it_is_enabled() {
    use bevy::ecs::entity_disabling::Disabled;
    let mut game = Game::new(open(3, 1));
    let door = game.spawn_at(ivec2(1, 0), Obstacle::default());
    for new_grid in [None, Some(open(3, 1))] {
        assert_eq!(row(&mut game), ".#.");
        game.entity(door).insert(Disabled);
        if let Some(grid) = new_grid {
            game.insert_resource(grid);
        }
        assert_eq!(row(&mut game), "...");
        game.entity(door).remove::<Disabled>();
    }
    assert_eq!(row(&mut game), ".#.");
}

#[test]
fn a_chased_obstacle_is_reached_from_outside() {
    for (size, within, x) in [
        (1, None, 9),
        (3, None, 8),
        (3, Some(3.0), 6),
        (5, Some(1.0), 7),
    ] {
        let mut game = Game::new(open(20, 1));
        let store = game.spawn_at(ivec2(10, 0), Obstacle::new(UVec2::splat(size)));
        let chase = PathRequest::chase(store);
        let worker = game.walker(
            IVec2::ZERO,
            within.map_or(chase.clone(), |cells| chase.within(cells)),
        );
        game.frames(20);
        assert_eq!(game.heard(worker), [Heard::Found, Heard::Arrived]);
        assert_eq!(game.cell(worker).x, x);
    }
}
