//! Teams, weights and layers.

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use super::field::{Field, Mover, RADIUS, walled};
use crate::support::open;

const CROWDS: [Mover; 2] = [Mover::Soft, Mover::Holder];

fn ramp() -> NavGrid {
    walled(
        40,
        21,
        &[IRect::new(18, 0, 22, 8), IRect::new(18, 13, 22, 20)],
    )
}

#[test]
fn a_line_holds_a_ramp_against_another_team_and_lets_its_own_by() {
    for mover in CROWDS {
        let (mut field, blue) = (Field::new(ramp()), CrowdRules::default().with_team(1));
        let line = field.block(mover, IRect::new(20, 9, 20, 12), 4.0, blue);
        let attack = field.block(
            mover,
            IRect::new(5, 7, 10, 14),
            6.0,
            PathRequest::to(ivec2(35, 10)),
        );
        field.run(20.0);
        assert!(
            field.points(&attack).iter().all(|it| it.x < 20.0),
            "{mover:?}"
        );
        assert!(
            line.iter().all(|&it| field.displacement(it) == 0.0),
            "{mover:?}"
        );
        assert!(field.closest(&line, &attack) > 1.9 * RADIUS, "{mover:?}");
        let stuck = field.stuck();
        assert!(
            attack.iter().all(|it| stuck.contains(it)),
            "{mover:?}: {:?}",
            attack
                .iter()
                .filter(|it| !stuck.contains(it))
                .map(|&it| field.point(it))
                .collect::<Vec<_>>()
        );

        line.iter()
            .for_each(|&it| _ = field.entity(it).remove::<CrowdRules>());
        field.finish(25.0);
    }
}

#[test]
fn a_line_of_another_team_is_walked_round() {
    for mover in CROWDS {
        let mut field = Field::new(open(40, 31));
        let line = field.block(
            mover,
            IRect::new(20, 9, 20, 21),
            4.0,
            CrowdRules::default().with_team(7),
        );
        field.block(
            mover,
            IRect::new(8, 14, 10, 16),
            4.0,
            PathRequest::to(ivec2(32, 15)),
        );
        field.finish(14.0);
        assert!(
            line.iter().all(|&it| field.displacement(it) == 0.0),
            "{mover:?}"
        );
    }
}

#[test]
fn two_teams_pass_in_the_open_but_not_in_a_corridor() {
    for (mover, height) in CROWDS.into_iter().flat_map(|it| [(it, 1), (it, 5)]) {
        let (mut field, y) = (Field::new(open(15, height)), height as i32 / 2);
        let slow = field.add(
            mover,
            ivec2(0, y),
            Agent::new(2.0),
            PathRequest::to(ivec2(14, y)),
        );
        let rules = CrowdRules::default().with_team(1).with_weight(50.0);
        let fast = field.add(
            mover,
            ivec2(14, y),
            Agent::new(6.0),
            (rules, PathRequest::to(ivec2(0, y))),
        );
        field.run(15.0);
        assert_eq!(
            field.stuck().len(),
            if height == 1 { 2 } else { 0 },
            "{mover:?} {:?}",
            field.points(&[slow, fast])
        );
        assert_eq!(
            field.point(slow).x > field.point(fast).x,
            height > 1,
            "{mover:?}"
        );
        assert!(
            field.point(slow).x > 2.5,
            "{mover:?} is pushed back to {}",
            field.point(slow)
        );
    }
}

#[test]
fn the_lighter_gives_way() {
    for mover in CROWDS {
        for (weight, is_pushed) in [(0.1, true), (10.0, false)] {
            let mut field = Field::new(open(15, 7));
            let wall = field.block(
                mover,
                IRect::new(7, 1, 7, 5),
                4.0,
                CrowdRules::default().with_weight(weight),
            );
            field.add(
                mover,
                ivec2(0, 3),
                Agent::new(4.0),
                PathRequest::to(ivec2(14, 3)),
            );
            field.finish(7.0);
            assert_eq!(
                wall.iter().any(|&it| field.displacement(it) > 0.0),
                is_pushed,
                "{mover:?} of {weight}"
            );
        }
    }
}

#[test]
fn a_heavy_body_makes_way_where_there_is_no_way_round() {
    for mover in CROWDS {
        let mut field = Field::new(walled(
            15,
            7,
            &[IRect::new(7, 0, 7, 2), IRect::new(7, 4, 7, 6)],
        ));
        field.add(
            mover,
            ivec2(7, 3),
            Agent::new(4.0),
            CrowdRules::default().with_weight(10.0),
        );
        field.add(
            mover,
            ivec2(0, 3),
            Agent::new(4.0),
            PathRequest::to(ivec2(14, 3)),
        );
        field.finish(7.0);
    }
}

#[test]
fn flyers_and_walkers_ignore_each_other() {
    for mover in CROWDS {
        let (mut field, air) = (Field::new(open(13, 1)), CrowdRules::default().with_layer(1));
        let walker = field.add(mover, ivec2(6, 0), Agent::new(4.0), ());
        let flyer = field.add(
            mover,
            IVec2::ZERO,
            Agent::new(4.0),
            (air, PathRequest::to(ivec2(12, 0))),
        );
        field.finish(3.1);
        assert_eq!(field.displacement(walker), 0.0);

        field.entity(flyer).insert((
            CrowdRules::default().with_team(1),
            PathRequest::to(IVec2::ZERO),
        ));
        field.run(5.0);
        assert!(field.point(flyer).x > 6.7, "{mover:?}");
        if mover == Mover::Holder {
            assert_eq!(
                field.world().resource::<CellHolders>().cell_of(flyer),
                Some(ivec2(7, 0))
            );
        }
    }
}
