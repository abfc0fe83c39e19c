//! Grids in 2D, 3D and isometric worlds.

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use crate::support::*;

/// Walks round an obstacle on grids that start below zero, high above the ground.
#[test]
fn agents_obstacles_and_facing_are_right_in_each() {
    let size = vec2(32.0, 12.0);
    for (layout, forward, up) in [
        (GridLayout::xy(size), Dir3::Y, Vec3::Z),
        (GridLayout::xz(size), Dir3::NEG_Z, Vec3::Y),
        (GridLayout::isometric(size), Dir3::X, Vec3::Z),
        (GridLayout::xy(vec2(20.0, -20.0)), Dir3::X, Vec3::Z),
    ] {
        let grid = NavGrid::new(7, 3).with_first_cell(ivec2(-5, -1));
        let grid = grid.with_layout(layout.with_origin(vec3(1000.0, -300.0, 70.0)));
        let place = |cell| grid.cell_to_world(cell) + up * 9.0;
        assert!(cells(grid.bounds()).all(|cell| grid.world_to_cell(place(cell)) == Some(cell)));

        let (mut at, rock, goal) = (place(ivec2(-5, 0)), ivec2(-2, 0), ivec2(1, 0));
        let mut game = Game::new(grid.clone());
        game.spawn((
            Obstacle::default(),
            Transform::from_translation(place(rock)),
        ));
        let agent = Agent::new(20.0).facing(Facing::Towards { forward });
        let agent = game.spawn((
            agent,
            Transform::from_translation(at),
            PathRequest::to(goal),
        ));
        let mut straight_frames = 0;
        let frames = game.until(200, |game| {
            let transform = *game.get::<Transform>(agent);
            let moved = transform.translation - std::mem::replace(&mut at, transform.translation);
            assert!(game.cell(agent) != rock && moved.length() < 2.001 && moved.dot(up) == 0.0);
            assert!((transform.rotation * up).abs_diff_eq(up, 1e-4));
            let faces = (transform.rotation * forward).dot(moved) > 1.999;
            straight_frames +=
                u32::from(faces && game.agent(agent).velocity().abs_diff_eq(moved * 10.0, 0.01));
            !game.has::<PathRequest>(agent)
        });
        // All but the frames with a bend, and the last.
        assert!(
            straight_frames + 4 >= frames,
            "{straight_frames} of {frames}"
        );
        assert_eq!(at, place(goal));
    }
}

#[test]
fn a_growing_grid_keeps_its_orders_and_obstacles() {
    let mut game = Game::new(NavGrid::new(6, 1));
    let (beyond, rock) = (ivec2(-4, 2), ivec2(0, 0));
    game.spawn_at(rock, Obstacle::default());
    let walking = game.walker(ivec2(1, 0), PathRequest::to(ivec2(5, 0)));
    let waiting = game.walker(ivec2(1, 0), PathRequest::to(beyond));
    game.update();
    game.grid_mut().grow(single(beyond)).unwrap();
    game.frames(12);
    assert_eq!(
        [game.cell(walking), game.cell(waiting)],
        [ivec2(5, 0), beyond]
    );
    assert_eq!(game.heard(walking), [Heard::Found, Heard::Arrived]);
    assert!(!game.grid().is_walkable(rock));
}
