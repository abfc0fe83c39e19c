//! All that this layer keeps: about each grid, and about the searches of all of them.

use bevy::{
    ecs::{entity::EntityHashMap, system::SystemParam},
    prelude::*,
};

use super::{
    invalidation::backlog::EditBacklog,
    scheduler::{job::Job, queue::Queue, shared_fields::SharedFields, slots::Slots},
};
use crate::{
    ecs::{
        grids::Grids,
        per_grid::{GridId, PerGrid},
    },
    grid::nav_grid::NavGrid,
    map::journal::GridVersion,
    search::dijkstra::Dijkstra,
};

#[derive(Default)]
pub struct GridState {
    /// The version of the grid up to which each edit has been judged, or is in the backlog.
    pub checked: Option<GridVersion>,
    pub backlog: EditBacklog,
    /// The grid that the obstacles were put on.
    pub covered_grid: Option<GridVersion>,
    /// The cells that this grid counts for each obstacle.
    pub obstacles: EntityHashMap<IRect>,
    pub fields: SharedFields,
}

impl GridState {
    /// The cells under the entity's obstacle.
    #[inline]
    pub fn obstacle(&self, entity: Entity) -> Option<IRect> {
        self.obstacles.get(&entity).copied()
    }
}

/// The orders of all grids wait in one queue, and share one budget.
#[derive(Resource, Default)]
pub struct RequestState {
    pub grids: PerGrid<GridState>,
    pub queue: Queue,
    pub slots: Slots,
    /// Counts the sweeps of edits, in which the grids take turns to go first.
    pub sweeps: u64,
}

impl RequestState {
    /// Lends the state to code that fires events. Their observers never need it.
    pub fn scope(world: &mut World, job: impl FnOnce(&mut World, &mut Self)) {
        let mut state = std::mem::take(&mut *world.resource_mut::<Self>());
        job(world, &mut state);
        *world.resource_mut() = state;
    }
}

impl PerGrid<GridState> {
    /// The grid, if it is the one that its orders were checked against. An observer may have
    /// removed or replaced it.
    pub fn ready<'a>(&self, world: &'a World, id: GridId) -> Option<&'a NavGrid> {
        let checked = self.get(id)?.checked?;
        id.get(world)
            .filter(|grid| grid.version().shares_history(checked))
    }

    /// The state of a job's grid, or of no grid if that is not ready.
    pub fn version_for(&self, world: &World, job: &Job) -> GridVersion {
        self.ready(world, job.grid)
            .map_or(GridVersion::NO_GRID, NavGrid::version)
    }

    /// A job's grid, and the shared field that serves it.
    pub fn searched_by<'a>(
        &'a self,
        world: &'a World,
        job: &Job,
    ) -> (&'a NavGrid, Option<&'a Dijkstra>) {
        let grid = job.grid_in(world);
        (
            grid,
            self.get(job.grid)
                .and_then(|it| it.fields.serving(grid, job)),
        )
    }
}

/// The grids and their state. Every system reaches them through this.
#[derive(SystemParam)]
pub struct ActiveGrids<'w, 's> {
    pub grids: Grids<'w, 's>,
    pub state: ResMut<'w, RequestState>,
}

impl ActiveGrids<'_, '_> {
    /// The grid, unless there is none, or it is so new that the obstacles are not yet on it.
    #[inline]
    pub fn get(&self, id: GridId) -> Option<(&NavGrid, &GridState)> {
        let state = self.state.grids.get(id)?;
        Some((self.if_covered(id, state)?, state))
    }

    /// Each grid that [`Self::get`] gives, if its state passes the test. The order is not stable.
    pub fn such_that(
        &self,
        test: impl Fn(&GridState) -> bool,
    ) -> impl Iterator<Item = (GridId, &NavGrid, &GridState)> {
        let states = self
            .state
            .grids
            .iter()
            .filter(move |(_, state)| test(state));
        states.filter_map(|(id, state)| Some((id, self.if_covered(id, state)?, state)))
    }

    pub fn iter(&self) -> impl Iterator<Item = (GridId, &NavGrid, &GridState)> {
        self.such_that(|_| true)
    }

    #[inline]
    fn if_covered(&self, id: GridId, state: &GridState) -> Option<&NavGrid> {
        let covered = state.covered_grid?;
        self.grids
            .get(id)
            .filter(|grid| grid.version().shares_history(covered))
    }
}
