//! Random edits, requests, cancellations and despawns, all at once.

mod checks;
mod disturbances;

use std::{
    env,
    hash::{DefaultHasher, Hasher},
    process::Command,
};

use bevy::{
    prelude::*,
    tasks::{ComputeTaskPool, TaskPoolBuilder},
};
use bevy_gridpath::prelude::*;

use crate::support::{model::Kind, *};

struct Unit {
    entity: Entity,
    kind: Kind,
    /// Of its present order, if that has one that stays put.
    goal: Option<Goal>,
    /// In its own cell space, after the last frame.
    point: Vec2,
    /// It has reached a link, and waits to be put on the exit.
    in_link: bool,
    footing: Footing,
}

impl Unit {
    /// From its point to its place in the grid's cell space.
    fn centre(&self) -> f32 {
        (self.kind.size - 1) as f32 / 2.0
    }
}

struct Soak<'a> {
    random: &'a mut Random,
    game: Game,
    units: Vec<Unit>,
    rocks: Vec<Entity>,
    /// The grid as each kind sees it, unless it has been edited since.
    ground: Option<[Model; 3]>,
    /// Of every position and event so far.
    fingerprint: DefaultHasher,
}

/// Walls that an observer puts up or takes down, in the middle of planning.
#[derive(Resource, Default)]
struct Traps(Vec<(IVec2, bool)>);

impl<'a> Soak<'a> {
    fn new(random: &'a mut Random, grid: NavGrid, units: usize, budget: u32) -> Self {
        let field = grid.distance_field(&random.cells(grid.bounds(), 3..=3), &plain());
        let mut game = Game::new(grid).with_budget(budget);
        game.world_mut().spawn_batch(field);
        game.init_resource::<Traps>().add_observer(
            |_: On<PathFound>, mut traps: ResMut<Traps>, mut grid: ResMut<NavGrid>| {
                for (cell, blocked) in traps.0.drain(..) {
                    grid.set_blocked(cell, blocked).unwrap();
                }
            },
        );
        let mut soak = Self {
            random,
            game,
            units: Vec::new(),
            rocks: Vec::new(),
            ground: None,
            fingerprint: default(),
        };
        (0..units).for_each(|_| soak.spawn());
        soak
    }

    fn run(&mut self, frames: u32, disturbances: u32) {
        for _ in 0..frames {
            (0..self.random.u32(..=disturbances)).for_each(|_| self.disturb());
            self.frame();
        }
    }
}

#[test]
fn nobody_enters_a_wall_and_in_the_end_each_arrives_or_has_no_route() {
    for_seeds(60, |random| {
        let (grid, budget) = (random.rich_grid(6..=30), random.pick(&[30, 300, 5000]));
        let mut soak = Soak::new(random, grid, 12, budget);
        soak.run(120, 2);
        soak.calm();
    });
}

#[test]
fn a_thousand_frames_of_two_hundred_agents() {
    for_seeds(1, |random| {
        let grid = random.rich_grid(40..=40);
        let mut soak = Soak::new(random, grid, 200, 5000);
        soak.run(1000, 4);
        soak.calm();
    });
}

/// Bevy has one thread pool a process, so the test runs itself again for each size of it.
#[test]
fn two_runs_give_the_same_bits_on_any_number_of_threads() {
    const THREADS: &str = "COMPUTE_THREADS";
    let fingerprint = || {
        let random = &mut Random::new(3);
        let grid = random.rich_grid(64..=64);
        let mut soak = Soak::new(random, grid, 300, 20_000);
        soak.run(60, 60);
        format!("fingerprint {:x}", soak.fingerprint.finish())
    };
    if let Ok(threads) = env::var(THREADS) {
        ComputeTaskPool::get_or_init(|| {
            TaskPoolBuilder::new()
                .num_threads(threads.parse().unwrap())
                .build()
        });
        return println!("{}", fingerprint());
    }
    let expected = fingerprint();
    for threads in ["1", "2", "7"] {
        let mut this_test = Command::new(env::current_exe().unwrap());
        this_test
            .args(["two_runs_give_the_same_bits", "--nocapture"])
            .env(THREADS, threads);
        let output = String::from_utf8(this_test.output().unwrap().stdout).unwrap();
        assert!(
            output.contains(&expected),
            "{expected} on {threads} threads: {output}"
        );
    }
}

/// `SOAK_FRAMES` in the environment sets another length.
#[test]
#[ignore = "takes many minutes, and reads its memory from /proc"]
fn a_million_frames_of_two_thousand_agents() {
    const ROUNDS: u32 = 20;
    let frames = env::var("SOAK_FRAMES").map_or(1_000_000, |text| text.parse().unwrap()) / ROUNDS;
    let random = &mut Random::new(3);
    let grid = random.rich_grid(96..=96);
    let mut soak = Soak::new(random, grid, 2000, 5000);
    let mut memory = Vec::new();
    for round in 1..=ROUNDS {
        soak.run(frames, 4);
        memory.push(resident_kib());
        println!(
            "{} frames, {} KiB, {:?}",
            round * frames,
            resident_kib(),
            soak.game.stats()
        );
    }
    soak.calm();
    assert!(memory[memory.len() - 1] < memory[4] * 11 / 10, "{memory:?}");
}
