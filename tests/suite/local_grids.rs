//! Further grids, which move with their entities.

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use crate::support::{
    Game, Heard, Model, NEVER, Random, cell_under, drawn, for_worlds, open, winding,
};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Tie {
    Child,
    /// Only `OnGrid` ties the agent to the grid.
    Loose,
}

fn at_sea() -> Game {
    Game::without_grid(GridPathPlugin::default())
}

impl Game {
    fn deck(&self, ship: Entity) -> &NavGrid {
        self.get::<LocalGrid>(ship)
    }

    fn deck_mut(&mut self, ship: Entity) -> &mut NavGrid {
        self.world_mut()
            .get_mut::<LocalGrid>(ship)
            .unwrap()
            .into_inner()
    }

    fn board(&mut self, ship: Entity, tie: Tie, cell: IVec2, bundle: impl Bundle) -> Entity {
        let local = self.deck(ship).cell_to_world(cell);
        let world = *self.get::<Transform>(ship) * local;
        match tie {
            Tie::Child => self.spawn((
                bundle,
                OnGrid(ship),
                ChildOf(ship),
                Transform::from_translation(local),
            )),
            Tie::Loose => self.spawn((bundle, OnGrid(ship), Transform::from_translation(world))),
        }
    }

    /// In the cell space of the ship's grid.
    fn point_on(&self, ship: Entity, entity: Entity) -> Vec2 {
        let mut place = self.get::<Transform>(entity).translation;
        if !self.has::<ChildOf>(entity) {
            place = self
                .get::<Transform>(ship)
                .compute_affine()
                .inverse()
                .transform_point3(place);
        }
        self.deck(ship).world_to_point(place)
    }

    fn sail(&mut self, ship: Entity) {
        let mut place = self.world_mut().get_mut::<Transform>(ship).unwrap();
        place.translation += vec3(1.7, -0.6, 0.2);
        place.rotate(Quat::from_euler(EulerRot::XYZ, 0.01, 0.02, 0.3));
    }
}

/// Gives each unit's points and events, and how many searches there were.
fn voyage(mut random: Random, tie: Option<Tie>) -> (Vec<Vec2>, Vec<Vec<Heard>>, u64) {
    let (grid, mut game) = (random.grid(8..=14), at_sea());
    let model = Model::of(&grid);
    let ship = game.spawn(LocalGrid(grid.clone()));
    if tie.is_none() {
        game.insert_resource(grid.clone());
    }
    let units = Vec::from_iter((0..6).map(|index| {
        let (start, request) = (
            random.open_cell(&model),
            PathRequest::to(random.open_cell(&model)),
        );
        let parts = (
            Agent::new(3.0),
            if random.bool() {
                request.time_sliced()
            } else {
                request
            },
        );
        let unit = match tie {
            Some(tie) => game.board(ship, tie, start, parts),
            None => game.spawn_at(start, parts),
        };
        match index % 3 {
            0 => game.entity(unit).insert(SoftBody).id(),
            1 => game.entity(unit).insert(CellHolder).id(),
            _ => unit,
        }
    }));
    let mut points = Vec::new();
    for frame in 0..80 {
        if frame % 10 == 5 {
            let (cell, blocked) = (random.cell(&grid), random.bool());
            let edited = if tie.is_some() {
                game.deck_mut(ship)
            } else {
                game.grid_mut()
            };
            edited.set_blocked(cell, blocked).unwrap();
        }
        if tie.is_some() && frame > 0 {
            game.sail(ship);
        }
        game.update();
        points.extend(units.iter().map(|&it| game.point_on(ship, it)));
    }
    (
        points,
        units.iter().map(|&it| game.heard(it)).collect(),
        game.stats().searches,
    )
}

#[test]
fn agents_on_a_moving_grid_walk_as_they_do_on_the_resource() {
    for_worlds(8, |random| {
        let (world, seed) = (random.world, random.u64(..));
        let (points, heard, searches) = voyage(Random::in_world(world, seed), None);
        for tie in [Tie::Child, Tie::Loose] {
            let at_sea = voyage(Random::in_world(world, seed), Some(tie));
            let differs = points
                .iter()
                .zip(&at_sea.0)
                .position(|(a, b)| a.distance(*b) > 1e-2);
            assert_eq!(
                differs,
                None,
                "{tie:?}: {:?}",
                differs.map(|it| (points[it], at_sea.0[it]))
            );
            assert_eq!((&at_sea.1, at_sea.2), (&heard, searches), "{tie:?}");
        }
    });
}

#[test]
fn speed_velocity_and_waypoints_are_in_the_world() {
    let mut game = at_sea();
    let place = Transform::from_xyz(50.0, 0.0, 0.0)
        .with_rotation(Quat::from_rotation_z(90_f32.to_radians()))
        .with_scale(Vec3::splat(2.0));
    let ship = game.spawn((LocalGrid(open(11, 1)), place));
    let unit = game.board(
        ship,
        Tie::Child,
        IVec2::ZERO,
        (Agent::new(5.0), PathRequest::to(ivec2(10, 0))),
    );
    game.frames(4);
    assert!(
        game.get::<Agent>(unit)
            .velocity()
            .abs_diff_eq(Vec3::Y * 5.0, 1e-4)
    );
    let path = game.get::<Path>(unit);
    assert!(path.waypoints()[1].abs_diff_eq(vec3(50.0, 20.0, 0.0), 1e-4));
    assert!((path.distance_left() - 18.0).abs() < 1e-3);
    assert_eq!(game.finish(unit), 36);
}

#[test]
fn a_point_stays_on_the_deck_where_it_was_named() {
    let mut game = at_sea();
    let ship = game.spawn((LocalGrid(open(9, 5)), Transform::from_xyz(100.0, 0.0, 0.0)));
    let unit = game.board(
        ship,
        Tie::Loose,
        IVec2::ZERO,
        (
            Agent::new(3.0),
            PathRequest::to_point(vec3(107.25, 0.0, 0.0)),
        ),
    );
    game.update();
    game.deck_mut(ship).set_blocked(ivec2(4, 0), true).unwrap();
    game.until(100, |game| {
        game.sail(ship);
        !game.has::<PathRequest>(unit)
    });
    game.update();
    assert!(game.point_on(ship, unit).abs_diff_eq(vec2(7.25, 0.0), 1e-3));
}

#[test]
fn obstacles_holders_and_fields_keep_to_their_own_grid() {
    let mut game = Game::new(open(5, 1));
    let ship = game.spawn(LocalGrid(open(5, 1)));
    let cargo = game.board(ship, Tie::Child, ivec2(3, 0), Obstacle::default());
    let sailor = game.board(ship, Tie::Child, ivec2(1, 0), CellHolder);
    let field = game
        .deck(ship)
        .distance_field(&[IVec2::ZERO], &default())
        .unwrap();
    let field = game.spawn((field, OnGrid(ship)));
    let ashore = game.spawn_at(
        IVec2::ZERO,
        (Agent::new(10.0), CellHolder, PathRequest::to(ivec2(4, 0))),
    );
    assert!(game.finish(ashore) <= 6);
    assert!(!game.deck(ship).is_walkable(ivec2(3, 0)));
    assert_eq!(
        game.get::<DistanceField>(field).cost_from(ivec2(4, 0)),
        None
    );
    let holders = game.world().resource::<CellHolders>();
    assert_eq!(
        (
            holders.holder_on(ship, ivec2(1, 0)),
            holders.holder_of(ivec2(1, 0))
        ),
        (Some(sailor), None)
    );

    game.entity(cargo).remove::<OnGrid>();
    game.frames(2);
    assert!(!game.grid().is_walkable(ivec2(3, 0)));
    assert_eq!(
        game.get::<DistanceField>(field).cost_from(ivec2(4, 0)),
        Some(4.0)
    );
}

#[test]
fn an_order_is_planned_again_on_its_new_grid() {
    let (yard, start, goal) = drawn("......./.#####./S....#G", NEVER);
    for crowd in 0..3 {
        let mut game = Game::new(open(7, 3));
        let ship = game.spawn(LocalGrid(yard.clone()));
        let unit = game.spawn_at(start, (Agent::new(4.0), PathRequest::to(goal)));
        match crowd {
            0 => game.entity(unit).insert(SoftBody).id(),
            1 => game.entity(unit).insert(CellHolder).id(),
            _ => unit,
        };
        game.frames(3);
        game.entity(unit).insert(OnGrid(ship));
        game.until(100, |game| {
            assert!(yard.is_walkable(cell_under(NEVER, game.point(unit))));
            !game.has::<PathRequest>(unit)
        });
        assert_eq!(
            game.heard(unit),
            [Heard::Found, Heard::Found, Heard::Arrived]
        );
        assert_eq!(game.cell(unit), goal);
    }
}

#[test]
fn a_grid_that_despawns_fails_its_orders_by_name() {
    let mut game = Game::new(open(60, 60)).with_budget(50);
    let ship = game.spawn(LocalGrid(winding(60, 60, 2.0)));
    let request = PathRequest::to(ivec2(0, 58));
    let units = [
        game.board(
            ship,
            Tie::Loose,
            IVec2::ZERO,
            (Agent::new(1.0), request.clone()),
        ),
        game.board(
            ship,
            Tie::Loose,
            IVec2::X,
            (Agent::new(1.0), request.time_sliced()),
        ),
        game.board(
            ship,
            Tie::Loose,
            ivec2(5, 0),
            (
                Agent::new(1.0),
                CellHolder,
                Patrol::new([ivec2(9, 0), IVec2::ZERO]),
            ),
        ),
    ];
    game.frames(2);
    units.iter().for_each(|&unit| _ = game.heard(unit));
    game.entity(ship).despawn();
    game.frames(5);
    for unit in units {
        assert_eq!(game.heard(unit), [Heard::Failed(PathError::GridGone)]);
        assert!(!game.has::<PathRequest>(unit));
    }
    assert_eq!(game.stats().waiting, 0);
}

#[test]
fn no_route_leads_to_another_grid() {
    let mut game = at_sea();
    let [here, there] = [(); 2].map(|()| game.spawn(LocalGrid(open(5, 5))));
    let target = game.board(there, Tie::Loose, ivec2(4, 4), ());
    let chaser = game.board(
        here,
        Tie::Loose,
        IVec2::ZERO,
        (Agent::new(10.0), PathRequest::chase(target)),
    );
    game.frames(2);
    assert_eq!(game.heard(chaser), [Heard::Failed(PathError::Unreachable)]);
    game.entity(target).insert(OnGrid(here));
    game.frames(10);
    assert_eq!(game.heard(chaser), [Heard::Found, Heard::Arrived]);
}

#[test]
fn a_busy_grid_does_not_starve_a_quiet_one() {
    let mut game = at_sea().with_budget(2000);
    let [busy, quiet] = [(); 2].map(|()| game.spawn(LocalGrid(winding(40, 40, 2.0))));
    let ask = |goal| PathRequest::to(goal).starting_at(IVec2::ZERO).time_sliced();
    for index in 0..3000 {
        game.spawn((
            ask(ivec2(index % 40, 38 - index / 40 % 10 * 2)),
            OnGrid(busy),
        ));
    }
    let late = game.spawn((ask(ivec2(20, 38)), OnGrid(quiet)));
    game.until(3, |game| game.has::<Path>(late));
    assert!(game.stats().waiting > 2000);
}

#[cfg(feature = "serde")]
#[test]
fn a_scene_with_a_local_grid_plays_on() {
    let mut game = Game::for_scenes();
    game.load_scene(include_str!("../fixtures/0.2/local-grid.scn.ron"));
    let [ship, sailor] = ["ship", "sailor"].map(|name| game.named(name));
    game.finish(sailor);
    assert!(
        game.point_on(ship, sailor)
            .abs_diff_eq(vec2(3.25, 1.0), 1e-3)
    );
}
