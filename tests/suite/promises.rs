//! Random games with every feature at once, judged by a plain reference.
//!
//! 1. No body enters or crosses a wall: `walls`.
//! 2. Every order ends or says why not: `ending`.
//! 3. Events are true, and
//! 4. nobody starves: `events`.
//! 5. The same inputs give the same bits: the replay below.

mod ending;
mod events;
mod play;
#[cfg(feature = "serde")]
mod reload;
mod squad;
mod stairs;
mod unit;
mod walls;

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    sync::{Arc, LazyLock},
};

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use self::play::Play;
use crate::support::{model::KINDS, *};

/// In seconds.
const TICK: f32 = 1.0 / 16.0;
/// For this many ticks the game does what it likes. Then only its doors and carts go on.
const WILD_TICKS: usize = 160;
/// By this tick every order has ended, or has said why not.
const LAST_TICK: usize = WILD_TICKS + 1600;

/// With `WATCH=3`, the unit of that index is printed in each tick.
static WATCHED: LazyLock<Option<usize>> =
    LazyLock::new(|| std::env::var("WATCH").ok()?.parse().ok());

#[derive(Clone, Copy, PartialEq)]
enum Peer {
    /// It is checked against the reference.
    Judged,
    /// It has other archetypes and entity ids.
    Marked,
}

#[derive(Component)]
struct Marker;

#[test]
fn all_five_hold_in_any_game() {
    for_worlds(30, |random| {
        let has_squad = fastrand::Rng::with_seed(!random.get_seed()).u32(..4) == 0;
        play(random, has_squad);
    });
}

/// Large solid bodies are walled over, doors brush lines, and targets pace to and fro.
#[test]
fn they_hold_in_games_where_rare_things_meet() {
    for seed in [
        52, 54, 100, 115, 236, 258, 320, 398, 402, 672, 712, 756, 965, 1303, 1601, 2379, 2604,
        2781, 2880, 3346, 3598, 3900,
    ] {
        play(&mut Random::new(seed), false);
    }
}

/// Vehicles hop between walls that touch, roll into new ones, and are sent to points right beside them.
#[test]
fn they_hold_for_vehicles_at_walls() {
    for (world, seeds) in [
        (WorldKind::Plain, [60, 108, 116]),
        (WorldKind::Growing, [53, 89, 111]),
    ] {
        for seed in seeds {
            play(&mut Random::in_world(world, seed), false);
        }
    }
}

/// Holders meet at the exits of links, bodies meet the ends of thin walls, and stairs go while they are saved.
#[test]
fn they_hold_at_links_and_edges() {
    use WorldKind::*;
    for (world, seed, has_squad) in [
        (Plain, 210, false),
        (Plain, 2154, false),
        (Plain, 2621, false),
        (Growing, 119, false),
        (Edges, 69, false),
        (Edges, 408, false),
        (Floors, 88, true),
        (Floors, 192, false),
        (Floors, 245, false),
        (Floors, 253, true),
        (Floors, 711, false),
    ] {
        play(&mut Random::in_world(world, seed), has_squad);
    }
}

fn play(random: &mut Random, has_squad: bool) {
    let seed = (random.world, random.u64(..));
    let mut judged = start(seed, has_squad, Peer::Judged, TICK);
    let prints = loop {
        judged.frames(16);
        let play = judged.world().resource::<Play>();
        match play.unfinished(judged.world()) {
            None if play.tick() > WILD_TICKS + 32 => break &play.prints,
            Some(unit) if play.tick() > LAST_TICK => {
                panic!("no end\n{}", play.describe(judged.world(), unit))
            }
            _ => {}
        }
    };
    let mut marked = start(
        seed,
        has_squad,
        Peer::Marked,
        random.pick(&[0.04, 0.11, 0.3]),
    );
    marked.until(u32::MAX, |game| {
        game.world().resource::<Play>().tick() >= prints.len()
    });
    let replayed = &marked.world().resource::<Play>().prints;
    let differs = prints.iter().zip(replayed).position(|(a, b)| a != b);
    assert_eq!(differs, None, "the peers diverge at this tick");
}

fn start((world, seed): (WorldKind, u64), has_squad: bool, peer: Peer, frame: f32) -> Game {
    let before = move |world: &mut World| {
        world.try_resource_scope(|world, mut play: Mut<Play>| {
            play.act(world);
            match peer {
                Peer::Judged => look(&mut play, world),
                Peer::Marked => mark(&play, world),
            }
        });
    };
    let after = move |world: &mut World| {
        world.try_resource_scope(|world, mut play: Mut<Play>| {
            listen(&mut play, world, peer);
        });
    };
    let game = Game::with_setup(GridPathPlugin::in_schedule(FixedUpdate), |app| {
        app.insert_resource(Time::<Fixed>::from_seconds(TICK.into()))
            .add_systems(FixedPreUpdate, before)
            .add_systems(FixedPostUpdate, after);
    });
    let mut game = game.with_frames_of(frame.into());
    let play = Play::new(Random::in_world(world, seed), has_squad, game.world_mut());
    game.insert_resource(play);
    game
}

fn mark(play: &Play, world: &mut World) {
    let mut entity = world.entity_mut(play.units[play.tick() % play.units.len()].entity);
    if entity.take::<Marker>().is_none() {
        entity.insert(Marker);
    }
    world.spawn_empty();
}

/// Shows each unit the world that the plugin is about to see.
fn look(play: &mut Play, world: &World) {
    let obstacles = play.obstacles(world);
    let plain = Model::of(world.resource());
    let [frog, ogre] = [1, 2].map(|kind| plain.for_other_kind(world.resource(), KINDS[kind]));
    let ground = [plain, frog, ogre];
    for unit in &mut play.units {
        let others = obstacles.iter().filter(|(it, _)| *it != unit.entity);
        let model = ground.iter().find(|it| it.kind.name == unit.kind.name);
        let model = model.unwrap().with_obstacles(others.map(|&(_, area)| area));
        unit.stand(world, Arc::new(model));
    }
    (0..play.units.len()).for_each(|index| play.note_question(world, index));
}

/// Collects the tick's events and positions.
fn listen(play: &mut Play, world: &mut World, peer: Peer) {
    let stuck = std::mem::take(&mut world.resource_mut::<StuckAgents>().0);
    let (mut print, mut all_heard) = (DefaultHasher::new(), Vec::new());
    for index in 0..play.units.len() {
        let entity = play.units[index].entity;
        let (heard, is_stuck) = (Heard::take(world, entity), stuck.contains(&entity));
        let place = world.get::<Transform>(entity).unwrap().translation;
        (place.to_array().map(f32::to_bits), &heard, is_stuck).hash(&mut print);
        if peer == Peer::Judged {
            if *WATCHED == Some(index) {
                let path = world
                    .get::<Path>(entity)
                    .map(|it| Vec::from_iter(it.cells().map(|it| it.to_array())));
                println!(
                    "{}: {} {heard:?} {is_stuck} {path:?}",
                    play.tick(),
                    play.units[index].point(world)
                );
            }
            let verdict = play.check_events(world, index, &heard, is_stuck);
            play.assert(verdict, world, index, &heard);
        }
        all_heard.push(heard);
    }
    play.check_squad(world);
    play.apply_velocities(world);
    for (index, heard) in all_heard
        .iter()
        .enumerate()
        .filter(|_| peer == Peer::Judged)
    {
        let verdict = play.units[index].check_move(world, heard);
        play.assert(verdict, world, index, heard);
    }
    play.prints.push(print.finish());
}

impl Play {
    #[track_caller]
    fn assert(&self, verdict: Result<(), String>, world: &World, index: usize, heard: &[Heard]) {
        if let Err(fault) = verdict {
            panic!(
                "{fault}: {heard:?}\n{}",
                self.describe(world, &self.units[index])
            );
        }
    }
}
