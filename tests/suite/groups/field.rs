//! A game at 60 frames a second that records where everyone is.

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use crate::support::{Game, cell_under, cells, open};

pub const FRAME: f32 = 1.0 / 60.0;
pub const RADIUS: f32 = 0.4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mover {
    Plain,
    /// The game applies its velocity.
    Steered,
    Soft,
    Holder,
}

#[derive(Deref, DerefMut)]
pub struct Field {
    #[deref]
    game: Game,
    pub units: Vec<Entity>,
    steered: Vec<Entity>,
    /// For each unit, its point after each frame.
    pub tracks: Vec<Vec<Vec2>>,
}

/// Open ground with these walls.
pub fn walled(width: u32, height: u32, walls: &[IRect]) -> NavGrid {
    let mut grid = open(width, height);
    walls
        .iter()
        .for_each(|&wall| grid.set_blocked_rect(wall, true).unwrap());
    grid
}

impl Field {
    pub fn new(grid: NavGrid) -> Self {
        let game = Game::new(grid)
            .with_frames_of(FRAME.into())
            .with_budget(40_000);
        Self {
            game,
            units: Vec::new(),
            steered: Vec::new(),
            tracks: Vec::new(),
        }
    }

    pub fn add(&mut self, mover: Mover, cell: IVec2, agent: Agent, more: impl Bundle) -> Entity {
        let agent = if mover == Mover::Steered {
            agent.steering_only()
        } else {
            agent
        };
        let unit = self.spawn_at(cell, (agent, more));
        match mover {
            Mover::Plain => {}
            Mover::Steered => self.steered.push(unit),
            Mover::Soft => _ = self.entity(unit).insert(SoftBody),
            Mover::Holder => _ = self.entity(unit).insert(CellHolder),
        }
        self.units.push(unit);
        self.tracks.push(vec![cell.as_vec2()]);
        unit
    }

    /// One on each cell.
    pub fn block(
        &mut self,
        mover: Mover,
        area: IRect,
        speed: f32,
        more: impl Bundle + Clone,
    ) -> Vec<Entity> {
        cells(area)
            .map(|cell| self.add(mover, cell, Agent::new(speed), more.clone()))
            .collect()
    }

    #[track_caller]
    pub fn step(&mut self) {
        self.game.update();
        for &unit in &self.steered {
            let shift = self.game.get::<Agent>(unit).velocity() * FRAME;
            self.game
                .entity(unit)
                .get_mut::<Transform>()
                .unwrap()
                .translation += shift;
        }
        for (&unit, track) in self
            .units
            .iter()
            .zip(&mut self.tracks)
            .filter(|it| self.game.has::<Agent>(*it.0))
        {
            let (point, grid) = (self.game.point(unit), self.game.grid());
            // Stairs may pass over walls.
            assert!(
                grid.floors() > 1 || grid.is_walkable(cell_under(grid.movement(), point)),
                "{point} is in a wall"
            );
            track.push(point);
        }
    }

    #[track_caller]
    pub fn run(&mut self, seconds: f32) {
        for _ in 0..(seconds / FRAME) as u32 {
            self.step();
        }
    }

    /// Says how many seconds it took.
    #[track_caller]
    pub fn run_until(&mut self, most: f32, mut done: impl FnMut(&mut Self) -> bool) -> f32 {
        let frames = (1..=(most / FRAME) as u32).find(|_| {
            self.step();
            done(self)
        });
        frames.expect("it did not happen in time") as f32 * FRAME
    }

    /// Runs until no unit has an order.
    #[track_caller]
    pub fn finish(&mut self, most: f32) -> f32 {
        self.run_until(most, |field| {
            field.units.iter().all(|&it| !field.has::<PathRequest>(it))
        })
    }

    pub fn points(&self, units: &[Entity]) -> Vec<Vec2> {
        units.iter().map(|&it| self.point(it)).collect()
    }

    pub fn track(&self, unit: Entity) -> &[Vec2] {
        &self.tracks[self.units.iter().position(|&it| it == unit).unwrap()]
    }

    pub fn velocities(&self, unit: Entity) -> Vec<Vec2> {
        self.track(unit)
            .array_windows()
            .map(|[from, to]| (to - from) / FRAME)
            .collect()
    }

    pub fn top_speed(&self, unit: Entity) -> f32 {
        self.velocities(unit)
            .into_iter()
            .map(Vec2::length)
            .fold(0.0, f32::max)
    }

    /// How far it has been from where it began.
    pub fn displacement(&self, unit: Entity) -> f32 {
        let track = self.track(unit);
        track
            .iter()
            .map(|it| it.distance(track[0]))
            .fold(0.0, f32::max)
    }

    /// The least distance between one of these and one of those, in any frame.
    pub fn closest(&self, these: &[Entity], those: &[Entity]) -> f32 {
        let pairs = these
            .iter()
            .flat_map(|&a| those.iter().map(move |&b| (a, b)));
        let distances = pairs.flat_map(|(a, b)| {
            self.track(a)
                .iter()
                .zip(self.track(b))
                .map(|(a, b)| a.distance(*b))
        });
        distances.fold(f32::MAX, f32::min)
    }

    /// The 99th percentile of each unit's deepest overlap in each sixth frame, in radii.
    pub fn overlap(&self) -> f32 {
        let mut overlaps = Vec::new();
        for frame in (0..self.tracks[0].len()).step_by(6) {
            let points = Vec::from_iter(self.tracks.iter().map(|it| it[frame]));
            overlaps.extend(points.iter().enumerate().map(|(index, point)| {
                let others = points.iter().enumerate().filter(|it| it.0 != index);
                2.0 - others
                    .map(|it| it.1.distance_squared(*point))
                    .fold(f32::MAX, f32::min)
                    .sqrt()
                    / RADIUS
            }));
        }
        overlaps.sort_by(f32::total_cmp);
        overlaps[overlaps.len() * 99 / 100]
    }

    /// The turns of over 90° from one frame to the next, for each unit and second of movement.
    pub fn jitter(&self) -> f32 {
        let velocities = self
            .units
            .iter()
            .map(|&it| self.velocities(it))
            .collect::<Vec<_>>();
        let moves = velocities
            .iter()
            .flat_map(|it| it.array_windows())
            .filter(|[a, b]| a.length().min(b.length()) > 0.1);
        moves.clone().filter(|[a, b]| a.dot(*b) < 0.0).count() as f32
            / (moves.count() as f32 * FRAME)
    }
}

/// The size of the box around some points, along a direction and across it.
pub fn extent(points: &[Vec2], along: Vec2) -> Vec2 {
    let turned = points
        .iter()
        .map(|it| vec2(it.dot(along), along.perp_dot(*it)) / along.length());
    turned
        .fold(Rect::EMPTY, |all, it| all.union_point(it))
        .size()
}

pub fn mean(points: &[Vec2]) -> Vec2 {
    points.iter().sum::<Vec2>() / points.len() as f32
}
