//! Squads.

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use super::field::{Field, Mover, mean, walled};
use crate::support::{Heard, Model, for_seeds, for_worlds, open};

const MOVERS: [Mover; 3] = [Mover::Plain, Mover::Soft, Mover::Holder];

fn gap() -> NavGrid {
    walled(
        100,
        41,
        &[IRect::new(35, 0, 38, 24), IRect::new(35, 27, 38, 40)],
    )
}

/// Five by three, two cells apart, round (10, 20).
fn squad(field: &mut Field, mover: Mover, request: PathRequest) -> (Entity, Vec<Entity>) {
    let squad = field.spawn((Squad::default(), request));
    let member = |index| {
        field.add(
            mover,
            ivec2(8 + index / 5 * 2, 16 + index % 5 * 2),
            Agent::new(4.0 + (index % 3) as f32),
            InSquad(squad),
        )
    };
    (squad, (0..15).map(member).collect())
}

/// How far the worst of the points is from a point of the shape, once both have one middle.
fn distortion(shape: &[Vec2], points: &[Vec2]) -> f32 {
    let shift = mean(points) - mean(shape);
    let off = |it: &Vec2| {
        points
            .iter()
            .map(|point| point.distance(it + shift))
            .fold(f32::MAX, f32::min)
    };
    shape.iter().map(off).fold(0.0, f32::max)
}

#[track_caller]
fn finish(field: &mut Field, squad: Entity, most: f32) -> f32 {
    field.run_until(most, |it| !it.has::<PathRequest>(squad))
}

#[test]
fn it_keeps_its_shape_at_the_pace_of_the_slowest_with_one_search() {
    for (mover, request) in MOVERS.into_iter().zip([
        PathRequest::to(ivec2(70, 20)),
        PathRequest::to(ivec2(70, 20)).time_sliced(),
        PathRequest::to(ivec2(70, 20)),
    ]) {
        let mut field = Field::new(open(100, 41));
        let (squad, members) = squad(&mut field, mover, request);
        let shape = field.points(&members);
        let seconds = field.run_until(16.0, |field| {
            assert!(
                distortion(&shape, &field.points(&members)) < 0.5,
                "{mover:?}"
            );
            let is_done = !field.has::<PathRequest>(squad);
            assert!(!is_done || members.iter().all(|&it| !field.has::<PathRequest>(it)));
            is_done
        });
        assert!(seconds >= 14.9);
        assert_eq!(field.stats().searches, 1, "{mover:?}");
        assert!(field.point(squad).distance(vec2(70.0, 20.0)) < 0.2);
        for entity in members.into_iter().chain([squad]) {
            assert_eq!(field.heard(entity), [Heard::Found, Heard::Arrived]);
        }
    }
}

#[test]
fn its_shape_gives_at_a_gap_and_forms_again() {
    for mover in MOVERS {
        let mut field = Field::new(gap());
        let (squad, members) = squad(&mut field, mover, PathRequest::to(ivec2(90, 10)));
        let shape = field.points(&members);
        field.run_until(30.0, |it| mean(&it.points(&members)).x > 70.0);
        let found = distortion(&shape, &field.points(&members));
        finish(&mut field, squad, 10.0);
        assert!(
            found < if mover == Mover::Holder { 2.5 } else { 0.7 },
            "{mover:?}: {found}"
        );
        assert!(
            distortion(&shape, &field.points(&members)) < 0.2,
            "{mover:?}"
        );
    }
}

#[test]
fn members_take_the_places_that_make_them_cross_least() {
    let mut field = Field::new(open(60, 41));
    let (squad, members) = squad(&mut field, Mover::Plain, PathRequest::to(ivec2(50, 20)));
    field.run(1.0);
    let [low, high] = [members[0], members[4]];
    let (from, to) = (field.point(low), field.point(high));
    field.teleport(low, to);
    field.teleport(high, from);
    field.entity(squad).insert(PathRequest::to(ivec2(40, 20)));
    finish(&mut field, squad, 10.0);
    assert_eq!(
        field.points(&[low, high]),
        [vec2(38.0, 24.0), vec2(38.0, 16.0)]
    );
}

#[test]
fn members_join_leave_and_die_on_the_way() {
    for mover in MOVERS {
        let mut field = Field::new(open(70, 41));
        let (squad, members) = squad(&mut field, mover, PathRequest::to(ivec2(60, 20)));
        field.run(3.0);
        field.entity(members[0]).despawn();
        field.entity(members[4]).remove::<InSquad>();
        field
            .entity(members[10])
            .insert(PathRequest::to(IVec2::ZERO));
        let recruits = [2, 30, 35, 38]
            .map(|y| field.add(mover, ivec2(15, y), Agent::new(7.0), InSquad(squad)));
        finish(&mut field, squad, 16.0);
        assert!(field.point(members[4]).x < 23.0);
        assert_eq!(field.heard(members[4]), [Heard::Found]);
        assert_eq!(field.cell(members[10]), IVec2::ZERO);
        assert!(field.top_speed(members[10]) > 4.9);
        for recruit in recruits {
            assert!(field.point(recruit).distance(vec2(60.0, 20.0)) < 5.0);
            assert_eq!(field.heard(recruit), [Heard::Found, Heard::Arrived]);
        }
    }
}

#[test]
fn it_stops_short_at_a_shut_gate_and_goes_on_when_that_opens() {
    for mover in MOVERS {
        let (mut field, gate) = (Field::new(gap()), IRect::new(36, 25, 36, 26));
        field.grid_mut().set_blocked_rect(gate, true).unwrap();
        let (squad, members) = squad(
            &mut field,
            mover,
            PathRequest::to(ivec2(50, 20)).or_nearest(),
        );
        field.run(14.0);
        for &entity in members.iter().chain([&squad]) {
            assert_eq!(
                field.heard(entity),
                [Heard::Found, Heard::StoppedShort],
                "{mover:?}"
            );
        }
        field.grid_mut().set_blocked_rect(gate, false).unwrap();
        finish(&mut field, squad, 20.0);
        assert!(
            mean(&field.points(&members)).distance(vec2(50.0, 20.0)) < 0.2,
            "{mover:?} {:?}",
            field.points(&members)
        );
    }
}

#[test]
fn its_members_stop_when_its_order_or_the_squad_itself_goes() {
    for despawns in [false, true] {
        let mut field = Field::new(open(70, 41));
        let (squad, members) = squad(&mut field, Mover::Soft, PathRequest::to(ivec2(60, 20)));
        field.run(1.0);
        match despawns {
            true => field.entity(squad).despawn(),
            false => _ = field.entity(squad).remove::<PathRequest>(),
        }
        field.finish(0.1);
        field
            .entity(members[14])
            .insert(PathRequest::to(ivec2(46, 24)));
        field.finish(5.1);
    }
}

#[test]
fn a_squad_without_members_says_so_and_goes_on_when_it_has_one() {
    let mut field = Field::new(open(20, 5));
    let squad = field.spawn((Squad::default(), PathRequest::to(ivec2(15, 2))));
    field.run(0.1);
    let first = field.add(Mover::Plain, ivec2(1, 2), Agent::new(4.0), InSquad(squad));
    field.run(1.0);
    field.entity(first).despawn();
    field.run(0.1);
    field.add(Mover::Plain, ivec2(1, 1), Agent::new(4.0), InSquad(squad));
    finish(&mut field, squad, 4.0);
    let empty = Heard::Failed(PathError::EmptySquad);
    assert_eq!(
        field.heard(squad),
        [empty, Heard::Found, empty, Heard::Found, Heard::Arrived]
    );
}

#[test]
fn it_chases() {
    let mut field = Field::new(open(70, 41));
    let target = field.spawn_at(ivec2(30, 20), ());
    let (squad, members) = squad(&mut field, Mover::Soft, PathRequest::chase(target));
    for frame in 0..600 {
        field.teleport(
            target,
            vec2(30.0, 20.0) + vec2(2.0, 1.0) * frame as f32 / 60.0,
        );
        field.step();
    }
    field.run(6.0);
    assert!(mean(&field.points(&members)).distance(vec2(50.0, 30.0)) < 1.0);
    assert_eq!(field.heard(squad).last(), Some(&Heard::Arrived));
}

#[test]
fn it_arrives_on_any_grid_and_each_member_once() {
    for_worlds(16, |random| {
        let grid = random.grid(12..=24);
        let model = Model::of(&grid);
        let goal = random.open_cell(&model);
        let costs = model.costs_from(goal);
        let mut room = Vec::from_iter(
            costs
                .iter()
                .map(|it| it.0)
                .filter(|&it| grid.is_connected(it, goal)),
        );
        let first = random.pick(&room);
        room.sort_by_key(|it| it.distance_squared(first));
        let (mut field, mover) = (Field::new(grid), random.pick(&MOVERS));
        let squad = field.spawn((Squad::default(), PathRequest::to(goal)));
        for &cell in room.iter().take(room.len().div_ceil(8).min(7)) {
            field.add(
                mover,
                cell,
                Agent::new(random.pick(&[6.0, 9.0])),
                InSquad(squad),
            );
        }
        finish(&mut field, squad, 90.0);
        for entity in field.units.clone().into_iter().chain([squad]) {
            let arrivals = field
                .heard(entity)
                .into_iter()
                .filter(|&it| it == Heard::Arrived);
            assert_eq!(arrivals.count(), 1, "{mover:?}");
        }
    });
}

#[test]
fn it_arrives_while_walls_come_and_go() {
    for_seeds(12, |random| {
        let (mut field, mover) = (Field::new(gap()), random.pick(&MOVERS));
        let (squad, members) = squad(
            &mut field,
            mover,
            PathRequest::to(ivec2(60, 20)).time_sliced(),
        );
        for _ in 0..12 {
            field.run(0.5);
            let wall = random.rect(IRect::new(20, 5, 70, 35), ivec2(2, 8));
            let is_clear = field
                .points(&members)
                .iter()
                .all(|&it| !wall.as_rect().inflate(1.5).contains(it));
            let is_shut = is_clear
                && !wall.inflate(2).contains(ivec2(60, 20))
                && (wall.max.x < 32 || wall.min.x > 41);
            field.grid_mut().set_blocked_rect(wall, is_shut).unwrap();
        }
        finish(&mut field, squad, 40.0);
        for member in members {
            assert!(
                field.point(member).distance(vec2(60.0, 20.0)) < 9.0,
                "{mover:?}"
            );
            assert_eq!(
                field.heard(member).last(),
                Some(&Heard::Arrived),
                "{mover:?}"
            );
        }
    });
}

#[cfg(feature = "serde")]
#[test]
fn a_squad_of_vehicles_in_a_scene_marches_on() {
    let mut game = crate::support::Game::for_scenes();
    game.insert_resource(gap());
    game.load_scene(include_str!("../../fixtures/0.2/squad.scn.ron"));
    let [squad, left, right] = ["squad", "left", "right"].map(|name| game.named(name));
    game.finish(squad);
    let span = game.point(left) - game.point(right);
    assert!(span.abs().abs_diff_eq(vec2(0.0, 6.0), 0.3), "{span}");
}

#[test]
fn a_member_that_moves_to_a_squad_without_an_order_stops() {
    let mut field = Field::new(open(70, 41));
    let (_, members) = squad(&mut field, Mover::Plain, PathRequest::to(ivec2(60, 20)));
    field.run(1.0);
    let resting = field.spawn(Squad::default());
    field.entity(members[0]).insert(InSquad(resting));
    field.run(0.1);
    assert!(!field.has::<PathRequest>(members[0]) && field.has::<PathRequest>(members[1]));
}

#[test]
fn soft_vehicles_do_not_stall_at_the_edge_of_a_gap() {
    let mut field = Field::new(walled(
        30,
        14,
        &[IRect::new(14, 0, 14, 5), IRect::new(14, 8, 14, 13)],
    ));
    let squad = field.spawn((Squad::default(), PathRequest::to(ivec2(24, 3))));
    for index in 0..6 {
        let tank = Agent::new(4.0).with_acceleration(4.0).with_turn_rate(2.0);
        field.add(
            Mover::Soft,
            ivec2(2 + index % 3 * 2, 1 + index / 3 * 2),
            tank,
            InSquad(squad),
        );
    }
    finish(&mut field, squad, 14.0);
}
