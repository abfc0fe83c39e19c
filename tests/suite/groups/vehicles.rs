//! Agents with limits on their acceleration and turning.

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use super::field::{FRAME, Field, Mover, walled};
use crate::support::{Heard, Model, NEVER, drawn, for_worlds, open, warnings};

const MOVERS: [Mover; 4] = [Mover::Plain, Mover::Steered, Mover::Soft, Mover::Holder];
const NO_LIMIT: f32 = f32::INFINITY;

fn vehicle(speed: f32, acceleration: f32, turn_rate: f32) -> Agent {
    Agent::new(speed)
        .with_acceleration(acceleration)
        .with_turn_rate(turn_rate)
}

/// The greatest acceleration and turn rate in a track.
fn extremes(field: &Field, unit: Entity) -> (f32, f32) {
    let velocities = field.velocities(unit);
    let changes = velocities.array_windows().map(|[a, b]| {
        // Positions are too coarse to tell the direction of a crawl.
        let turn = if a.length().min(b.length()) > 0.2 {
            a.angle_to(*b).abs()
        } else {
            0.0
        };
        vec2(a.distance(*b), turn) / FRAME
    });
    changes.fold(Vec2::ZERO, Vec2::max).into()
}

#[test]
fn it_speeds_up_and_brakes_for_its_goal() {
    for mover in MOVERS {
        let mut field = Field::new(open(40, 3));
        let unit = field.add(
            mover,
            ivec2(0, 1),
            Agent::new(6.0).with_acceleration(4.0),
            PathRequest::to(ivec2(30, 1)),
        );
        // At best 5 s, and 1.5 s for the two ends.
        let seconds = field.finish(6.8);
        field.run(1.0);
        assert!(seconds > 6.3, "{mover:?}: {seconds}");
        assert!(
            extremes(&field, unit).0 <= 4.2,
            "{mover:?}: {:?}",
            extremes(&field, unit)
        );
        let off = field.point(unit).distance(vec2(30.0, 1.0));
        assert!(
            off <= if matches!(mover, Mover::Plain | Mover::Holder) {
                0.0
            } else {
                0.1
            },
            "{mover:?}: {off}"
        );
        assert_eq!(field.get::<Agent>(unit).velocity(), Vec3::ZERO);
    }
}

#[test]
fn it_keeps_to_its_limits_round_corners_and_through_corridors() {
    let (maze, start, goal) = drawn(
        "......#..G/.####.#.##/.#....#.../.#.######./S#........",
        NEVER,
    );
    let yard = walled(
        50,
        30,
        &[IRect::new(12, 0, 14, 18), IRect::new(28, 10, 30, 29)],
    );
    for (grid, start, goal) in [(maze, start, goal), (yard, ivec2(3, 3), ivec2(45, 25))] {
        for (acceleration, turn_rate) in [
            (5.0, NO_LIMIT),
            (NO_LIMIT, 2.0),
            (8.0, 1.5),
            (1.0, 0.5),
            (0.3, NO_LIMIT),
            (0.3, 1.0),
        ] {
            for mover in MOVERS {
                let mut field = Field::new(grid.clone());
                let unit = field.add(
                    mover,
                    start,
                    vehicle(6.0, acceleration, turn_rate),
                    PathRequest::to(goal),
                );
                field.finish(90.0 / acceleration.min(1.0));
                let (found, case) = (
                    extremes(&field, unit),
                    (mover, acceleration, turn_rate, goal),
                );
                // The margins are for the rounding of positions.
                assert!(
                    found.0 <= 1.02 * acceleration + 0.05 && found.1 <= 1.05 * turn_rate,
                    "{case:?}: {found:?}"
                );
                assert_eq!(
                    field.heard(unit),
                    [Heard::Found, Heard::Arrived],
                    "{case:?}"
                );
                assert_eq!(field.stuck(), [], "{case:?}");
            }
        }
    }
}

#[test]
fn it_never_orbits_a_goal_inside_its_turning_circle() {
    for (mover, aside) in MOVERS
        .into_iter()
        .flat_map(|it| [ivec2(0, 1), ivec2(1, 2), ivec2(-2, 0)].map(|aside| (it, aside)))
    {
        let mut field = Field::new(open(40, 21));
        let unit = field.add(
            mover,
            ivec2(0, 10),
            vehicle(8.0, 10.0, 1.0),
            PathRequest::to(ivec2(39, 10)),
        );
        field.run(2.0);
        let goal = field.cell(unit) + aside;
        field.entity(unit).insert(PathRequest::to(goal));
        field.finish(10.0);
        let velocities = field
            .velocities(unit)
            .into_iter()
            .filter(|it| it.length() > 0.2)
            .collect::<Vec<_>>();
        let turned: f32 = velocities
            .array_windows()
            .map(|[a, b]| a.angle_to(*b).abs())
            .sum();
        assert!(turned < 5.0, "{mover:?} turned by {turned}");
    }
}

#[test]
fn it_rolls_to_a_stop_without_an_order() {
    for (mover, pauses) in MOVERS[..3].iter().flat_map(|&it| [(it, true), (it, false)]) {
        let mut field = Field::new(open(40, 1));
        let unit = field.add(
            mover,
            IVec2::ZERO,
            Agent::new(6.0).with_acceleration(6.0),
            PathRequest::to(ivec2(39, 0)),
        );
        field.run(2.0);
        let before = field.point(unit).x;
        match pauses {
            true => field.agent(unit).pause(),
            false => _ = field.entity(unit).remove::<PathRequest>(),
        }
        field.run(2.0);
        assert!(
            (field.point(unit).x - before - 3.0).abs() < 0.1,
            "{mover:?}, {pauses}: {}",
            field.point(unit).x - before
        );
        assert_eq!(field.get::<Agent>(unit).velocity(), Vec3::ZERO);
    }
}

#[test]
fn it_turns_on_the_spot_from_where_it_faces() {
    for mover in MOVERS {
        let mut field = Field::new(open(20, 1));
        let agent = Agent::new(6.0)
            .with_turn_rate(1.0)
            .facing(Facing::Towards { forward: Dir3::X });
        let unit = field.add(mover, ivec2(19, 0), agent, PathRequest::to(IVec2::ZERO));
        field.run(1.0);
        let turned = field
            .get::<Transform>(unit)
            .rotation
            .angle_between(Quat::IDENTITY);
        assert!((turned - 1.0).abs() < 0.06, "{mover:?}: {turned}");
        assert_eq!(field.displacement(unit), 0.0);
        field.finish(6.0);
    }
}

#[test]
fn it_arrives_on_any_grid() {
    for_worlds(24, |random| {
        let grid = random.grid(8..=20);
        let model = Model::of(&grid);
        let start = random.open_cell(&model);
        let reachable = Vec::from_iter(model.costs_from(start).iter().map(|it| it.0));
        let agent = vehicle(
            random.pick(&[3.0, 12.0]),
            random.pick(&[0.3, 4.0, 40.0, NO_LIMIT]),
            random.pick(&[1.5, 8.0, NO_LIMIT]),
        );
        let (mut field, goal) = (Field::new(grid), random.pick(&reachable));
        let unit = field.add(
            random.pick(&[Mover::Plain, Mover::Soft, Mover::Holder]),
            start,
            agent,
            PathRequest::to(goal),
        );
        field.finish(240.0);
        assert_eq!(field.stuck(), []);
        assert!(field.point(unit).distance(goal.as_vec2()) <= 0.1);
    });
}

#[test]
fn a_limit_that_is_not_above_zero_is_warned_of() {
    for agent in [vehicle(4.0, 0.0, 1.0), vehicle(4.0, 1.0, f32::NAN)] {
        let mut field = Field::new(open(5, 1));
        let unit = field.add(
            Mover::Plain,
            IVec2::ZERO,
            agent,
            PathRequest::to(ivec2(4, 0)),
        );
        field.run(0.5);
        assert_eq!(field.displacement(unit), 0.0);
        assert!(matches!(&warnings()[..], [only] if only.contains("turn rate above 0")));
    }
}
