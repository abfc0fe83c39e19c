//! The debug overlay, by the lines that it hands to Bevy's gizmos.

use std::{any::TypeId, collections::HashSet};

use bevy::{
    camera::CameraProjection,
    gizmos::{GizmoHandles, GizmoPlugin},
    mesh::MeshPlugin,
    prelude::*,
};
use bevy_gridpath::prelude::*;

use crate::support::{Floors, NEVER, cells, drawn, for_worlds, open, sides};

const CLOSE: f32 = 1e-3;

fn overlay(grid: NavGrid, parts: GridPathDebug) -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TransformPlugin, AssetPlugin::default()))
        .add_plugins((GridPathDebugPlugin, MeshPlugin, GizmoPlugin))
        .add_plugins(GridPathPlugin::default())
        .insert_resource(SearchBudget::Steps(100_000))
        .insert_resource(grid)
        .insert_resource(parts);
    app.finish();
    app
}

fn only(switch_on: fn(&mut GridPathDebug)) -> GridPathDebug {
    let mut parts = GridPathDebug::NONE;
    switch_on(&mut parts);
    parts
}

/// Runs some frames, and gives the lines of the last in cell space. All must be in the grid's plane.
fn lines(app: &mut App) -> Vec<[Vec2; 2]> {
    (0..3).for_each(|_| app.update());
    let world = app.world();
    let Some(handle) = &world.resource::<GizmoHandles>().handles()[&TypeId::of::<GridPathGizmos>()]
    else {
        return Vec::new();
    };
    let drawn = world.resource::<Assets<GizmoAsset>>().get(handle).unwrap();
    let grid = world.resource::<NavGrid>();
    let to_point = |position| {
        let point = grid.world_to_point(position);
        assert!(grid.point_to_world(point).distance(position) < CLOSE);
        point
    };
    let pairs = drawn
        .list_positions
        .chunks(2)
        .chain(drawn.strip_positions.windows(2));
    let pairs = pairs.filter(|pair| pair.iter().all(|end| end.is_finite()));
    pairs.map(|pair| [pair[0], pair[1]].map(to_point)).collect()
}

fn passes(lines: &[[Vec2; 2]], point: Vec2) -> bool {
    lines.iter().any(|&[from, to]| {
        let share = (point - from).dot(to - from) / from.distance_squared(to);
        from.lerp(to, share.clamp(0.0, 1.0)).distance(point) < CLOSE
    })
}

fn rings(lines: &[[Vec2; 2]], centre: Vec2) -> bool {
    let radii = [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y];
    radii
        .iter()
        .all(|radius| passes(lines, centre + radius * 0.35))
}

#[test]
fn walls_are_hatched_and_outlined_in_every_layout() {
    let layouts = [
        GridLayout::xy(Vec2::ONE),
        GridLayout::xy(vec2(1.6, 0.9)),
        GridLayout::xz(vec2(2.0, 3.0)),
        GridLayout::isometric(vec2(4.0, 2.0)),
    ];
    for (seed, layout) in (0..).zip(layouts) {
        let mut random = fastrand::Rng::with_seed(seed);
        let grid = NavGrid::from_fn(40, 12, |_| {
            [Ground::OPEN, Ground::Closed][random.usize(..2)]
        });
        let grid = grid.unwrap().with_first_cell(ivec2(-35, -5));
        let grid = grid.with_layout(layout.with_origin(vec3(7.0, -9.0, 4.0)));
        let lines = lines(&mut overlay(grid.clone(), only(|parts| parts.walls = true)));
        for cell in cells(grid.bounds()) {
            assert_eq!(passes(&lines, cell.as_vec2()), grid.is_blocked(cell));
            for side in [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y] {
                let is_edge = !grid.bounds().contains(cell + side)
                    || grid.is_blocked(cell) != grid.is_blocked(cell + side);
                assert_eq!(
                    passes(&lines, cell.as_vec2() + side.as_vec2() / 2.0),
                    is_edge
                );
            }
        }
    }
}

#[test]
fn walls_and_edges_are_drawn_on_hexes_and_on_every_floor() {
    for_worlds(6, |random| {
        let grid = random.grid(4..=9);
        let lines = lines(&mut overlay(grid.clone(), only(|parts| parts.walls = true)));
        for cell in Floors::from(&grid).cells() {
            let centre = cell.as_vec2();
            assert_eq!(passes(&lines, centre), grid.is_blocked(cell), "{cell}");
            for side in sides(grid.movement()) {
                let (next, side) = (cell + side, side.as_vec2());
                let edges = [grid.edge(cell, next), grid.edge(next, cell)];
                if edges[0].is_some() && !grid.is_blocked(cell) {
                    let is_wall = grid.is_blocked(next) || edges == [Some(Edge::Wall); 2];
                    assert_eq!(
                        passes(&lines, centre + side / 2.0),
                        is_wall,
                        "{cell} to {next}"
                    );
                    let leads_in = edges[1] == Some(Edge::OneWay);
                    assert_eq!(
                        passes(&lines, centre + side / 4.0),
                        leads_in,
                        "{next} to {cell}"
                    );
                }
            }
        }
    });
}

#[test]
fn each_part_has_its_own_switch() {
    let (mut grid, ..) = drawn("......#./......#./.~....#.", NEVER);
    grid.add_link(Link::one_way(ivec2(3, 0), ivec2(5, 0), 1.0))
        .unwrap();
    let mut app = overlay(grid, GridPathDebug::NONE);
    let order = |from, to| PathRequest::to(to).starting_at(from);
    app.world_mut().spawn(order(ivec2(0, 2), ivec2(3, 2)));
    app.world_mut().spawn(order(ivec2(4, 1), ivec2(7, 1)));
    assert!(lines(&mut app).is_empty());

    let parts = [
        (only(|parts| parts.walls = true), vec2(6.0, 2.0)),
        (only(|parts| parts.costs = true), vec2(1.0, 0.0)),
        (only(|parts| parts.regions = true), vec2(7.375, 0.0)),
        (only(|parts| parts.links = true), vec2(4.0, 0.0)),
        (only(|parts| parts.paths = true), vec2(0.5, 2.0)),
        (only(|parts| parts.goals = true), vec2(3.35, 2.0)),
        (only(|parts| parts.failures = true), vec2(5.0, 1.0)),
    ];
    for (shown, _) in &parts {
        app.insert_resource(shown.clone());
        let lines = lines(&mut app);
        for (part, point) in &parts {
            assert_eq!(
                passes(&lines, *point),
                part == shown,
                "{shown:?} at {point}"
            );
        }
    }
}

#[test]
fn it_follows_obstacles_and_the_regions_that_they_split() {
    let mut app = overlay(open(5, 1), default());
    let (middle, beside) = (vec2(2.0, 0.0), vec2(1.375, 0.0));
    let place = Transform::from_translation(middle.extend(0.0));
    for _ in 0..2 {
        let before = lines(&mut app);
        assert!(!passes(&before, middle) && !passes(&before, beside));
        let door = app.world_mut().spawn((Obstacle::default(), place)).id();
        let after = lines(&mut app);
        assert!(passes(&after, middle) && passes(&after, beside));
        app.world_mut().despawn(door);
    }
}

#[test]
fn every_kind_of_goal_is_marked() {
    let mut grid = open(12, 12);
    grid.add_walker("ogre", Walker::default().with_size(2))
        .unwrap();
    let mut app = overlay(grid, only(|parts| parts.goals = true));
    let quarry = app
        .world_mut()
        .spawn(Transform::from_xyz(9.2, 9.1, 0.0))
        .id();
    let orders = [
        PathRequest::chase(quarry),
        PathRequest::to_point(vec3(5.3, 2.1, 0.0)),
        PathRequest::to(ivec2(2, 8)).with_walker("ogre"),
        PathRequest::to_goal(Goal::AnyOf(vec![ivec2(7, 0), ivec2(0, 7)])),
        PathRequest::to_goal(Goal::NextTo(IRect::new(5, 5, 6, 6))),
    ];
    app.world_mut()
        .spawn_batch(orders.map(|order| order.starting_at(IVec2::ZERO)));
    let lines = lines(&mut app);
    for goal in [(9.2, 9.1), (5.3, 2.1), (2.5, 8.5), (7.0, 0.0), (0.0, 7.0)] {
        assert!(rings(&lines, goal.into()), "no ring round {goal:?}");
    }
    assert!(passes(&lines, vec2(4.5, 5.5)) && passes(&lines, vec2(5.5, 6.5)));
}

#[test]
fn a_large_walker_sees_narrow_places_as_closed() {
    let (mut grid, ..) = drawn("..#../...../..#..", NEVER);
    grid.add_walker("ogre", Walker::default().with_size(2))
        .unwrap();
    let mut app = overlay(grid, only(|parts| parts.walls = true));
    let gap = vec2(2.0, 1.0);
    assert!(!passes(&lines(&mut app), gap));
    app.world_mut().resource_mut::<GridPathDebug>().walker = Some("ogre".into());
    assert!(passes(&lines(&mut app), gap));
}

#[test]
fn a_huge_grid_is_drawn_from_the_middle_and_within_a_limit() {
    let chequers = |cell: IVec2| [Ground::OPEN, Ground::Closed][cell.element_sum() as usize % 2];
    let grid = NavGrid::from_fn(1024, 1024, chequers).unwrap();
    let mut app = overlay(grid, only(|parts| parts.walls = true));
    let counts: Vec<_> = (0..8).map(|_| lines(&mut app).len()).collect();
    assert!(counts.iter().all(|&count| count < 110_000), "{counts:?}");
    assert_eq!(
        HashSet::<_>::from_iter(&counts[5..]).len(),
        1,
        "it flickers"
    );
    assert!(passes(&lines(&mut app), vec2(512.0, 511.0)));
}

#[test]
fn it_draws_what_a_3d_camera_looks_at() {
    let mut grid = open(2048, 64).with_layout(GridLayout::xz(Vec2::ONE));
    let walls = [ivec2(20, 20), ivec2(2000, 20)];
    for wall in walls {
        grid.set_blocked(wall, true).unwrap();
    }
    let spots = walls.map(|wall| grid.cell_to_world(wall));
    let mut app = overlay(grid, only(|parts| parts.walls = true));
    let mut camera = Camera::default();
    camera.computed.clip_from_view = PerspectiveProjection::default().get_clip_from_view();
    let camera = app.world_mut().spawn(camera).id();
    let (from_above, towards_the_horizon) = (vec3(0.0, 20.0, 5.0), vec3(0.0, 1.0, 10.0));
    for offset in [from_above, towards_the_horizon] {
        for (seen, spot) in walls.into_iter().zip(spots) {
            let eye = Transform::from_translation(spot + offset).looking_at(spot, Vec3::Y);
            app.world_mut().entity_mut(camera).insert(eye);
            let lines = lines(&mut app);
            for wall in walls {
                assert_eq!(passes(&lines, wall.as_vec2()), wall == seen);
            }
        }
    }
}

#[test]
fn a_local_grid_and_its_orders_are_drawn_where_its_entity_is() {
    let mut app = overlay(open(1, 1), GridPathDebug::default());
    let (deck, start, goal) = drawn("S#./..G", NEVER);
    let place = Transform::from_xyz(20.0, 5.0, 0.0).with_rotation(Quat::from_rotation_z(0.7));
    let seen = |cell: IVec2| (place * cell.extend(0).as_vec3()).truncate();
    let ship = app.world_mut().spawn((LocalGrid(deck), place)).id();
    app.world_mut()
        .spawn((PathRequest::to(goal).starting_at(start), OnGrid(ship)));
    let lines = lines(&mut app);
    assert!(passes(&lines, seen(ivec2(1, 1))), "the wall");
    assert!(passes(&lines, seen(ivec2(1, 0))), "the path");
    assert!(
        passes(&lines, seen(goal) + Vec2::from_angle(0.7) * 0.35),
        "the goal's ring"
    );
    assert!(!passes(&lines, seen(ivec2(2, 1))));
}
