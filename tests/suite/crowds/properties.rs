//! Random crowds on random grids.

use std::time::Duration;

use bevy::{prelude::*, time::TimeUpdateStrategy};
use bevy_gridpath::prelude::*;

use super::watch::{Crowd, MODES, Mode};
use crate::support::{MOVEMENTS, Model, Random, for_seeds, model::KINDS};

const SPEEDS: [f32; 5] = [1.5, 3.0, 4.0, 4.0, 7.0];

/// A fifth of the largest room's cells hold an agent, of which a quarter are idle.
fn scattered(mode: Mode, random: &mut Random) -> Crowd {
    let (width, height, walls) = (
        random.u32(8..18),
        random.u32(8..18),
        random.pick(&[0, 10, 20]),
    );
    let grid = NavGrid::from_fn(width, height, |_| match random.u32(..100) {
        roll if roll < walls => Ground::Closed,
        _ => Ground::OPEN,
    });
    let grid = grid.unwrap().with_movement(random.pick(&MOVEMENTS));
    let model = Model::of(&grid);
    let rooms = (0..5).map(|_| model.costs_from(random.open_cell(&model)));
    let rooms = rooms.map(|room| room.iter().map(|(cell, _)| cell).collect::<Vec<_>>());
    let mut room = rooms.max_by_key(Vec::len).unwrap();
    random.shuffle(&mut room);
    let mut crowd = Crowd::new(mode, grid);
    for &start in &room[..room.len() / 5] {
        let agent = Agent::new(random.pick(&SPEEDS));
        match random.one_in(4) {
            true => crowd.join(start, agent),
            false => crowd.join(start, (agent, PathRequest::to(random.pick(&room)))),
        };
    }
    crowd
}

#[test]
fn all_holders_arrive_at_mixed_speeds() {
    for_seeds(40, |random| {
        _ = scattered(Mode::Cells, random).finish(120.0)
    });
}

#[test]
fn all_soft_bodies_arrive_at_mixed_speeds() {
    for_seeds(40, |random| _ = scattered(Mode::Soft, random).finish(60.0));
}

#[test]
fn the_same_inputs_give_the_same_positions() {
    for_seeds(3, |random| {
        let seed = random.u64(..);
        for mode in MODES {
            let [mut first, mut second] = [(); 2].map(|()| scattered(mode, &mut Random::new(seed)));
            for _ in 0..20 {
                first.run(0.25);
                second.run(0.25);
                assert_eq!(first.points(), second.points());
            }
        }
    });
}

#[test]
fn long_frames_keep_everyone_out_of_walls_and_arriving() {
    for_seeds(8, |random| {
        for mode in MODES {
            let mut crowd = scattered(mode, random);
            let frame = Duration::from_millis(random.pick(&[100, 250, 1000]));
            crowd.insert_resource(TimeUpdateStrategy::ManualDuration(frame));
            crowd.finish(30.0);
        }
    });
}

/// Edits, links, large walkers, redirects, pauses, pins and despawns, all at any moment. Then the
/// walls come down, and everyone has to arrive.
#[test]
fn the_rules_hold_whatever_the_game_does() {
    for_seeds(20, |random| {
        for mode in MODES {
            let mut crowd = Crowd::new(mode, random.rich_grid(12..=20));
            let bounds = crowd.grid().bounds();
            let mut kinds = Vec::new();
            for _ in 0..120 {
                let chosen = random.choice(0..kinds.len());
                match (random.u32(..10), chosen.map(|index| kinds[index])) {
                    (0..3, _) if kinds.len() < 16 => {
                        let (kind, agent) =
                            (random.pick(&KINDS[..3]), Agent::new(random.pick(&SPEEDS)));
                        let model = Model::for_kind(crowd.grid(), kind);
                        let start = random.open_cell(&model);
                        let entity = match kind.name {
                            Some(name) => crowd.join_as((name, kind.size), start, agent),
                            None => crowd.join(start, agent),
                        };
                        crowd.update();
                        // It may have been put where there is no room.
                        if mode == Mode::Cells && crowd.holders().cell_of(entity).is_none() {
                            crowd.leave(entity).despawn();
                        } else {
                            kinds.push((entity, kind));
                        }
                    }
                    (3, _) => random.rich_edit(crowd.grid_mut()),
                    (4, Some((entity, _))) if random.one_in(3) => {
                        kinds.retain(|&(other, _)| other != entity);
                        crowd.leave(entity).despawn();
                    }
                    (5, Some((entity, _))) => match random.u32(..5) {
                        0 => crowd.agent(entity).pause(),
                        1 => _ = crowd.entity(entity).insert(Pinned),
                        2 => _ = crowd.entity(entity).remove::<PathRequest>(),
                        3 => crowd.agent(entity).speed = random.pick(&SPEEDS),
                        _ => crowd.agent(entity).resume(),
                    },
                    (_, Some((entity, kind))) => {
                        let goal = random.cell(IRect::from_corners(bounds.min, bounds.max - 2));
                        let request = PathRequest::to(goal).with_options(kind.options());
                        let request = if random.bool() {
                            request.time_sliced()
                        } else {
                            request
                        };
                        crowd.entity(entity).insert(request);
                    }
                    _ => {}
                }
                crowd.run(random.pick(&[0.025, 0.05, 0.2]));
            }
            crowd.grid_mut().set_blocked_rect(bounds, false).unwrap();
            crowd
                .grid_mut()
                .set_terrain_rect(bounds, DEFAULT_TERRAIN)
                .unwrap();
            for entity in crowd.entities() {
                crowd.agent(entity).resume();
                crowd.entity(entity).remove::<Pinned>();
            }
            crowd.run_until(120.0, Crowd::is_done);
        }
    });
}
