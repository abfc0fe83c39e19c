//! Random edits, requests, cancellations and despawns, all at once.

use std::{
    env,
    hash::{DefaultHasher, Hash, Hasher},
    process::Command,
};

use bevy::{
    prelude::*,
    tasks::{ComputeTaskPool, TaskPoolBuilder},
};
use bevy_gridpath::prelude::*;

use crate::support::{
    model::{KINDS, Kind},
    *,
};

/// How far into a closed cell rounding may put an agent.
const ROUNDING: f32 = 0.01;

struct Unit {
    entity: Entity,
    kind: Kind,
    /// Of its present order, if that is to one cell.
    goal: Option<IVec2>,
    /// In its own cell space, after the last frame.
    point: Vec2,
}

struct Soak<'a> {
    random: &'a mut Random,
    game: Game,
    units: Vec<Unit>,
    rocks: Vec<Entity>,
    /// Of every position and event so far.
    fingerprint: DefaultHasher,
}

impl<'a> Soak<'a> {
    fn new(random: &'a mut Random, grid: NavGrid, units: usize, budget: u32) -> Self {
        let game = Game::new(grid).with_budget(budget);
        let mut soak = Self {
            random,
            game,
            units: Vec::new(),
            rocks: Vec::new(),
            fingerprint: default(),
        };
        (0..units).for_each(|_| soak.spawn());
        soak
    }

    fn cell(&mut self) -> IVec2 {
        self.random.cell(self.game.grid().bounds())
    }

    fn spawn(&mut self) {
        let kind = self.random.pick(&[KINDS[0], KINDS[0], KINDS[1], KINDS[2]]);
        let agent = Agent::new(self.random.pick(&[2.0, 7.3, 40.0])).with_cell_events();
        let agent = self.random.pick(&[
            agent.clone(),
            agent.facing(Facing::Towards { forward: Dir3::X }),
        ]);
        let entity = self.game.spawn((Transform::default(), agent));
        self.units.push(Unit {
            entity,
            kind,
            goal: None,
            point: Vec2::ZERO,
        });
        self.teleport(self.units.len() - 1);
        self.order(self.units.len() - 1);
    }

    fn teleport(&mut self, index: usize) {
        let point = self.cell().as_vec2() + vec2(self.random.f32(), self.random.f32()) * 0.9 - 0.45;
        let unit = &mut self.units[index];
        unit.point = point;
        self.game
            .teleport(unit.entity, point + (unit.kind.size - 1) as f32 / 2.0);
    }

    fn order(&mut self, index: usize) {
        let (cell, other) = (self.cell(), self.random.usize(..self.units.len()));
        let request = match self.random.u32(..12) {
            0 => PathRequest::chase(self.units[other].entity),
            1 => PathRequest::to_goal(Goal::NextTo(single(cell))),
            2 => PathRequest::to_goal(Goal::AwayFrom {
                threat: cell,
                range: 8.0,
            }),
            3 => PathRequest::to_goal(Goal::Wander {
                range: 8.0,
                seed: other as u64,
            }),
            4 => PathRequest::to_goal(Goal::Within {
                cell,
                distance: 3.0,
            }),
            _ => PathRequest::to(cell),
        };
        let unit = &mut self.units[index];
        unit.goal = (request == PathRequest::to(cell)).then_some(cell);
        let smoothing = self
            .random
            .pick(&[Smoothing::Auto, Smoothing::AnyAngle, Smoothing::Off]);
        let mut request = request
            .with_options(unit.kind.options())
            .with_smoothing(smoothing);
        for option in [PathRequest::time_sliced, PathRequest::or_nearest] {
            request = self.random.pick(&[request.clone(), option(request)]);
        }
        let priority = self
            .random
            .pick(&[Priority::Low, Priority::Normal, Priority::High]);
        self.game
            .entity(unit.entity)
            .insert(request.with_priority(priority));
    }

    fn disturb(&mut self) {
        let (index, cell) = (self.random.usize(..self.units.len()), self.cell());
        let entity = self.units[index].entity;
        match self.random.u32(..24) {
            0..6 => self.random.rich_edit(self.game.grid_mut()),
            6 => {
                self.game.entity(entity).remove::<PathRequest>();
                self.units[index].goal = None;
            }
            7 => {
                self.game
                    .entity(self.units.swap_remove(index).entity)
                    .despawn();
                self.game.heard(entity);
                self.spawn();
            }
            8 => self.teleport(index),
            9 if self.rocks.len() < 4 => self
                .rocks
                .push(self.game.spawn_at(cell, Obstacle::default())),
            9 => self.game.entity(self.rocks.remove(0)).despawn(),
            10 if !self.rocks.is_empty() => self.game.teleport(self.rocks[0], cell.as_vec2()),
            11 if self.random.one_in(20) => {
                let copy = self.game.grid().clone();
                self.game.insert_resource(copy);
            }
            _ => self.order(index),
        }
    }

    /// Runs a frame, in which nobody may enter a wall, or arrive anywhere but at the goal.
    fn frame(&mut self) {
        self.game.update();
        for unit in &mut self.units {
            let heard = self.game.heard(unit.entity);
            let point = self.game.point(unit.entity) - (unit.kind.size - 1) as f32 / 2.0;
            let before = std::mem::replace(&mut unit.point, point);
            point
                .to_array()
                .map(f32::to_bits)
                .hash(&mut self.fingerprint);
            heard
                .iter()
                .for_each(|heard| format!("{heard:?}").hash(&mut self.fingerprint));

            let grid = self.game.grid();
            let walker = unit.kind.name.map(|name| grid.walker(name).unwrap());
            let is_open = |cell| {
                walker.map_or_else(|| grid.is_walkable(cell), |walker| walker.is_walkable(cell))
            };
            let under = |point: Vec2| {
                let [low, high] =
                    [-ROUNDING, ROUNDING].map(|slack| (point + slack).round().as_ivec2());
                cells(IRect::from_corners(low, high))
            };
            let entered = heard.iter().filter_map(|heard| match heard {
                Heard::Entered(cell) => Some(*cell),
                _ => None,
            });
            // One that was walled over may pass closed cells until it is out.
            let free = under(before).all(is_open);
            let mut trail = entered.skip_while(|&cell| !free && !is_open(cell));
            let safe = trail.all(is_open) && (!free || under(point).any(is_open));
            assert!(
                safe,
                "{} went from {before} to {point}: {heard:?}",
                unit.entity
            );
            if heard.contains(&Heard::Arrived)
                && let Some(goal) = unit.goal.take()
            {
                assert!(
                    point.abs_diff_eq(goal.as_vec2(), ROUNDING),
                    "{point} is not {goal}"
                );
            }
        }
    }

    fn run(&mut self, frames: u32, disturbances: u32) {
        for _ in 0..frames {
            (0..self.random.u32(..=disturbances)).for_each(|_| self.disturb());
            self.frame();
        }
    }

    /// Lets everyone finish. Whoever has not arrived then must have no route.
    fn calm(&mut self) {
        let busy = |game: &Game, unit: &Unit| {
            let walking = game
                .world()
                .get::<Path>(unit.entity)
                .is_some_and(|path| path.distance_left() > 0.0);
            let status = game.status(unit.entity);
            unit.goal.is_some()
                && (walking || matches!(status, Some(PathStatus::Searching | PathStatus::Found)))
        };
        let mut calm_frames = 0;
        for _ in 0..20_000 {
            self.frame();
            calm_frames = if self.units.iter().any(|unit| busy(&self.game, unit)) {
                0
            } else {
                calm_frames + 1
            };
            if calm_frames > 20 && (self.game.stats().waiting == 0 || calm_frames > 1000) {
                break;
            }
        }
        let rocks: Vec<_> = self
            .rocks
            .iter()
            .map(|&rock| (self.game.cell(rock), Ground::Closed))
            .collect();
        for unit in self.units.iter().filter(|unit| unit.goal.is_some()) {
            let model = Model::for_kind(self.game.grid(), unit.kind).hindered(&rocks);
            let (start, status) = (unit.point.round().as_ivec2(), self.game.status(unit.entity));
            let stuck = model.costs_from(start).at(unit.goal.unwrap()).is_none();
            let told = matches!(status, Some(PathStatus::Failed(_) | PathStatus::Partial));
            assert!(
                stuck && told,
                "{} is {status:?} on {} for {:?}",
                unit.entity,
                unit.point,
                unit.goal
            );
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

#[test]
#[ignore = "takes many minutes, and reads its memory from /proc"]
fn a_million_frames_of_two_thousand_agents() {
    let resident_pages = || {
        let statm = std::fs::read_to_string("/proc/self/statm").unwrap();
        statm.split(' ').nth(1).unwrap().parse::<u32>().unwrap()
    };
    let random = &mut Random::new(3);
    let grid = random.rich_grid(96..=96);
    let mut soak = Soak::new(random, grid, 2000, 2000);
    let pages: Vec<u32> = (1..=20)
        .map(|round| {
            soak.run(50_000, 2);
            println!(
                "{} frames, {} pages, {:?}",
                round * 50_000,
                resident_pages(),
                soak.game.stats()
            );
            resident_pages()
        })
        .collect();
    soak.calm();
    assert!(pages[19] < pages[3] * 11 / 10, "{pages:?}");
}
