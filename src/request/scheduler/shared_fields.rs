//! Many requests for one goal share one search outward from it, once that promises to pay.

use std::task::Poll;

use bevy::{math::IVec2, platform::collections::HashMap};

use super::job::Job;
use crate::{
    grid::nav_grid::NavGrid,
    map::journal::GridVersion,
    query::{field::GoalField, goal::Goal, options::SearchOptions},
    search::{dijkstra::Dijkstra, paged_store::NodeRecord},
    work::budget::WorkBudget,
};

const MOST_FIELDS: usize = 4;
/// The tally is begun again when it has this many goals.
const MOST_TALLIED_GOALS: usize = 8192;
/// So many searches show what one for their goal costs.
const SAMPLES: u64 = 4;
/// A field that nobody has used for this many runs of the plugin is dropped.
const LONGEST_IDLE: u32 = 120;
/// The steps between two looks at whether a field has reached a start.
const STEPS_PER_LOOK: u64 = 256;

/// A kind of walker, and a goal.
type FieldKey = (usize, IVec2);

#[derive(Clone, Copy, Default)]
struct Demand {
    asked: u64,
    searched: u64,
    /// The steps that a field would have spared those searches.
    saving: u64,
}

struct SharedField {
    key: FieldKey,
    field: GoalField,
    idle: u32,
}

/// All of it is for one state of the grid.
#[derive(Default)]
pub struct SharedFields {
    version: Option<GridVersion>,
    demand: HashMap<FieldKey, Demand>,
    fields: Vec<SharedField>,
}

impl SharedFields {
    pub fn is_empty(&self) -> bool {
        self.fields.is_empty() && self.demand.is_empty()
    }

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

    /// Counts a job that is about to run. Says whether it is one of the first for its goal.
    pub fn expect(&mut self, grid: &NavGrid, job: &Job) -> bool {
        self.follow(Some(grid));
        if self.demand.len() >= MOST_TALLIED_GOALS {
            self.demand.clear();
        }
        key_of(grid, job).is_none_or(|key| {
            let demand = self.demand.entry(key).or_default();
            demand.asked += 1;
            demand.asked <= SAMPLES
        })
    }

    /// Counts what a job's own search cost.
    pub fn learn(&mut self, grid: &NavGrid, job: &Job) {
        let demand = key_of(grid, job).and_then(|key| self.demand.get_mut(&key));
        if let (Some(demand), Some(found), 1..) = (demand, job.assembled(), job.searched) {
            demand.searched += 1;
            demand.saving += job.searched.saturating_sub(found.path.cells().len() as u64);
        }
    }

    /// If the job's goal has earned a field, grows that until it covers the job's start.
    pub fn extend_to(&mut self, grid: &NavGrid, job: &Job, budget: &mut WorkBudget) -> Poll<()> {
        self.follow(Some(grid));
        let key = key_of(grid, job).filter(|_| job.can_use_field());
        let (Some(key), Some(shared)) = (key, key.and_then(|key| self.earned(grid, key))) else {
            return Poll::Ready(());
        };
        shared.idle = 0;
        while shared.field.dijkstra.at(job.start).is_none() {
            if budget.is_spent() {
                return Poll::Pending;
            }
            if budget
                .lend(STEPS_PER_LOOK, |budget| {
                    shared.field.advance(grid.walker_at(key.0), budget)
                })
                .is_ready()
            {
                break;
            }
        }
        Poll::Ready(())
    }

    /// Call [`extend_to`](Self::extend_to) first.
    pub fn serving(&self, grid: &NavGrid, job: &Job) -> Option<&Dijkstra> {
        let key = key_of(grid, job)?;
        Some(
            &self
                .fields
                .iter()
                .find(|shared| shared.key == key)?
                .field
                .dijkstra,
        )
    }

    fn earned(&mut self, grid: &NavGrid, key: FieldKey) -> Option<&mut SharedField> {
        if let Some(index) = self.fields.iter().position(|field| field.key == key) {
            return self.fields.get_mut(index);
        }
        let graph = &grid.walker_at(key.0).layer.graph;
        let demand = self
            .demand
            .get(&key)
            .filter(|demand| demand.searched >= SAMPLES)?;
        let pays = demand.saving / demand.searched * demand.asked > graph.open_cells();
        let bytes = graph.addresses().count() as usize * size_of::<NodeRecord>();
        if !pays || self.fields.len() >= MOST_FIELDS.min(grid.table_memory / bytes) {
            return None;
        }

        self.demand.remove(&key);
        self.fields.push(SharedField {
            key,
            field: GoalField::new(grid.walker_at(key.0), &[key.1], &SearchOptions::DEFAULT),
            idle: 0,
        });
        self.fields.last_mut()
    }
}

/// `None` for a job that a field cannot answer.
fn key_of(grid: &NavGrid, job: &Job) -> Option<FieldKey> {
    let (resolved, options) = (job.resolved.as_ref().ok()?, &job.request.options);
    let is_plain = options.has_own_estimate()
        && options.hindrances.is_empty()
        && resolved.own_obstacle.is_none()
        && resolved.preferred.is_none()
        && (options.max_cost, options.max_steps) == (None, None);
    match resolved.goal {
        Goal::Cell(goal) if is_plain && grid.table_memory > 0 => Some((resolved.kind, goal)),
        _ => None,
    }
}
