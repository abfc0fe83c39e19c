//! Plays one crowd to its end, and measures it from its positions alone.

use std::{collections::HashMap, fmt, ops::Range, time::Instant};

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use crate::{
    contestants::app::{FRAME, app, spawn_on},
    maps::Query,
    measure::{percentile, timed},
};

/// In cells, as all here is.
pub const SPEED: f32 = 4.0;
pub const RADIUS: f32 = 0.4;
/// The frames that are timed. In the open, everyone is under way in all of them.
const BUSY_FRAMES: Range<usize> = 90..230;
/// Positions are looked at in one frame of so many, which is several times a step.
const LOOK_EVERY: usize = 3;
/// Holders that are nearer than this are passing through each other.
const HOLDERS_APART: f32 = 0.35;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Soft,
    Cells,
}

impl fmt::Display for Mode {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Soft => "soft bodies",
            Self::Cells => "holders",
        })
    }
}

pub trait Crowd {
    fn frame(&mut self);
    fn points(&self) -> Vec<Vec2>;
    /// So far.
    fn arrivals(&self) -> usize;
    /// The part of the last frame that went to avoidance, if that was not all of it.
    fn avoiding_seconds(&self) -> Option<f64> {
        None
    }
}

pub struct Trips {
    pub count: usize,
    pub arrived: usize,
    /// Summed over all, until each arrived or time ran out.
    pub travel_seconds: f64,
    /// The median.
    pub frame_seconds: f64,
    pub avoiding_seconds: f64,
    /// The 99th percentile of each agent's deepest overlap in the timed frames.
    pub overlap: f32,
    /// How often two were seen in one cell, or passing through each other.
    pub collisions: usize,
}

pub fn play(crowd: &mut dyn Crowd, most_seconds: f32) -> Trips {
    let count = crowd.points().len();
    let (mut times, mut overlaps, mut collisions, mut travel_frames) =
        (Vec::new(), Vec::new(), 0, 0);
    let mut avoiding = Vec::new();
    for frame in 0..(most_seconds / FRAME.as_secs_f32()) as usize {
        let under_way = count - crowd.arrivals();
        if under_way == 0 && frame >= BUSY_FRAMES.end {
            break;
        }
        travel_frames += under_way;
        let ((), seconds) = timed(|| crowd.frame());
        let is_busy = BUSY_FRAMES.contains(&frame);
        if is_busy {
            times.push(seconds);
            avoiding.push(crowd.avoiding_seconds().unwrap_or(seconds));
        }
        if frame % LOOK_EVERY == 0 && (is_busy || count < 1000) {
            let (distances, shared_cells) = look(&crowd.points());
            collisions += shared_cells + distances.iter().filter(|&&it| it < HOLDERS_APART).count();
            overlaps.extend(
                distances
                    .iter()
                    .map(|it| f64::from(2.0 * RADIUS - it).max(0.0)),
            );
        }
    }
    Trips {
        count,
        arrived: crowd.arrivals(),
        travel_seconds: travel_frames as f64 * FRAME.as_secs_f64(),
        frame_seconds: percentile(&mut times, 50),
        avoiding_seconds: percentile(&mut avoiding, 50),
        overlap: percentile(&mut overlaps, 99) as f32,
        collisions,
    }
}

/// How far each is from its nearest neighbour, up to a cell, and how many are not alone in a cell.
pub fn look(points: &[Vec2]) -> (Vec<f32>, usize) {
    let cell = |point: Vec2| (point + 0.5).floor().as_ivec2();
    let mut cells: HashMap<IVec2, Vec<usize>> = HashMap::new();
    for (index, &point) in points.iter().enumerate() {
        cells.entry(cell(point)).or_default().push(index);
    }
    let distances = points.iter().enumerate().map(|(index, &point)| {
        let around = crate::maps::square(cell(point), 1).filter_map(|cell| cells.get(&cell));
        let others = around.flatten().filter(|&&other| other != index);
        others.fold(1.0_f32, |least, &other| {
            least.min(points[other].distance(point))
        })
    });
    (distances.collect(), points.len() - cells.len())
}

#[derive(Resource, Default)]
struct Arrivals(usize);

/// When [`GridPathSystems::Avoid`] began, and how long it took.
#[derive(Resource)]
struct Stopwatch(Instant, f64);

/// A frame is all of `App::update`: planning, following, avoiding, moving and events.
pub struct InApp(App, Vec<Entity>);

impl InApp {
    pub fn new(grid: NavGrid, mode: Mode, queries: &[Query]) -> Self {
        /// About the default millisecond, and the same on every machine.
        const BUDGET: SearchBudget = SearchBudget::Steps(40_000);
        let mut app = app(Some(grid));
        use GridPathSystems::{Avoid, Move, Steer};
        let start = |mut watch: ResMut<Stopwatch>| watch.0 = Instant::now();
        let stop = |mut watch: ResMut<Stopwatch>| watch.1 = watch.0.elapsed().as_secs_f64();
        app.insert_resource(BUDGET)
            .insert_resource(Stopwatch(Instant::now(), 0.0))
            .add_systems(
                Update,
                (
                    start.after(Steer).before(Avoid),
                    stop.after(Avoid).before(Move),
                ),
            )
            .init_resource::<Arrivals>()
            .add_observer(|_: On<Arrived>, mut arrivals: ResMut<Arrivals>| arrivals.0 += 1);
        let agents = queries.iter().map(|query| {
            let agent = (
                Agent::new(SPEED),
                AgentRadius(RADIUS),
                PathRequest::to(query.goal),
            );
            match mode {
                Mode::Soft => spawn_on(&mut app, query.start, (agent, SoftBody)),
                Mode::Cells => spawn_on(&mut app, query.start, (agent, CellHolder)),
            }
        });
        let agents = agents.collect();
        Self(app, agents)
    }
}

impl Crowd for InApp {
    fn frame(&mut self) {
        self.0.update();
    }

    fn points(&self) -> Vec<Vec2> {
        let (world, grid) = (self.0.world(), self.0.world().resource::<NavGrid>());
        let transforms = self.1.iter().filter_map(|&it| world.get::<Transform>(it));
        transforms
            .map(|it| grid.world_to_point(it.translation))
            .collect()
    }

    fn arrivals(&self) -> usize {
        self.0.world().resource::<Arrivals>().0
    }

    fn avoiding_seconds(&self) -> Option<f64> {
        Some(self.0.world().resource::<Stopwatch>().1)
    }
}
