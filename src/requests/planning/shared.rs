//! Many requests for one goal share one search outward from it, once that promises to pay.

use bevy::{math::IVec2, platform::collections::HashMap};

use super::{job::Job, laying::Outcome};
use crate::{
    graph::links::Flow,
    grid::NavGrid,
    map::{area, journal::GridVersion},
    meter::{Meter, Progress},
    route::{flood::Flood, goal::Goal},
    search::nodes::Node,
};

const MOST_FIELDS: usize = 4;
/// The tally is begun anew when it has this many goals.
const MOST_TALLIED_GOALS: usize = 8192;
/// So many searches show what one for their goal costs.
const SAMPLES: u64 = 4;
/// A field that nobody has used for this many runs of the plugin is dropped.
const LONGEST_IDLE: u32 = 120;
/// The steps between two looks at whether a field has reached a start.
const STEPS_PER_LOOK: u64 = 256;

/// A kind of walker, and a goal.
type Key = (usize, IVec2);

#[derive(Clone, Copy, Default)]
pub struct Demand {
    asked: u64,
    searched: u64,
    /// The steps that a field would have spared those searches.
    saving: u64,
}

impl Demand {
    /// Whether the request that brought it to this is one of the first for its goal.
    pub fn is_sample(self) -> bool {
        self.asked <= SAMPLES
    }
}

struct Field {
    key: Key,
    flood: Flood,
    idle: u32,
}

/// All of it is for one state of the grid.
#[derive(Default)]
pub struct SharedFields {
    version: Option<GridVersion>,
    demand: HashMap<Key, Demand>,
    fields: Vec<Field>,
}

impl SharedFields {
    /// Drops what is outdated or unused.
    pub fn age(&mut self, grid: Option<&NavGrid>) {
        self.follow(grid);
        self.fields.retain_mut(|field| {
            field.idle += 1;
            field.idle <= LONGEST_IDLE
        });
    }

    fn follow(&mut self, grid: Option<&NavGrid>) {
        let now = grid.map(NavGrid::version);
        if std::mem::replace(&mut self.version, now) != now {
            self.fields.clear();
            self.demand.clear();
        }
    }

    /// Counts a job that is about to run.
    pub fn expect(&mut self, grid: &NavGrid, job: &Job) -> Demand {
        self.follow(Some(grid));
        if self.demand.len() >= MOST_TALLIED_GOALS {
            self.demand.clear();
        }
        key_of(grid, job).map_or_else(Demand::default, |key| {
            let demand = self.demand.entry(key).or_default();
            demand.asked += 1;
            *demand
        })
    }

    /// Counts what a job's own search cost.
    pub fn learn(&mut self, grid: &NavGrid, job: &Job, outcome: &Outcome) {
        let demand = key_of(grid, job).and_then(|key| self.demand.get_mut(&key));
        if let (Some(demand), Outcome::Found(path), 1..) = (demand, outcome, job.searched) {
            demand.searched += 1;
            demand.saving += job.searched.saturating_sub(path.cells().len() as u64);
        }
    }

    /// If the job's goal has earned a field, grows that until it covers the job's start.
    pub fn extend_to(&mut self, grid: &NavGrid, job: &Job, meter: &mut Meter) -> Progress {
        self.follow(Some(grid));
        let (Some(key), Ok(brief)) = (key_of(grid, job), &job.brief) else {
            return Progress::Done(());
        };
        let Some(field) = self.earned(grid, key) else {
            return Progress::Done(());
        };
        field.idle = 0;
        let (view, start) = (
            (&grid.walker_at(key.0).atlas.graph).into(),
            brief.start(grid),
        );
        while field.flood.at(start).is_none() {
            if meter.is_spent() {
                return Progress::Paused;
            }
            if meter.lend(STEPS_PER_LOOK, |meter| field.flood.fill(view, meter)) != Progress::Paused
            {
                break;
            }
        }
        Progress::Done(())
    }

    /// Call [`extend_to`](Self::extend_to) first.
    pub fn serving(&self, grid: &NavGrid, job: &Job) -> Option<&Flood> {
        let key = key_of(grid, job).filter(|_| !self.fields.is_empty())?;
        let field = self.fields.iter().find(|field| field.key == key)?;
        Some(&field.flood)
    }

    fn earned(&mut self, grid: &NavGrid, key: Key) -> Option<&mut Field> {
        if let Some(index) = self.fields.iter().position(|field| field.key == key) {
            return self.fields.get_mut(index);
        }
        let graph = &grid.walker_at(key.0).atlas.graph;
        let demand = self
            .demand
            .get(&key)
            .filter(|demand| demand.searched >= SAMPLES)?;
        let pays = demand.saving / demand.searched * demand.asked > graph.open_cells();
        let bytes = area::count(graph.bounds()) as usize * size_of::<Node>();
        if !pays || self.fields.len() >= MOST_FIELDS.min(grid.table_memory / bytes) {
            return None;
        }
        let goal = graph.spot(key.1).filter(|&goal| graph.is_open(goal))?;
        self.demand.remove(&key);
        self.fields.push(Field {
            key,
            flood: Flood::new(graph, [goal], Flow::Backward, u64::MAX),
            idle: 0,
        });
        self.fields.last_mut()
    }
}

/// `None` for a job that a field cannot answer.
fn key_of(grid: &NavGrid, job: &Job) -> Option<Key> {
    let (brief, options) = (job.brief.as_ref().ok()?, &job.request.options);
    let is_plain = options.has_own_estimate()
        && options.hindrances.is_empty()
        && (options.max_cost, options.max_steps) == (None, None);
    match brief.goal {
        Goal::Cell(goal) if is_plain && grid.table_memory > 0 => Some((brief.kind, goal)),
        _ => None,
    }
}
