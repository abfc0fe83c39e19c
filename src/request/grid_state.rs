//! All that this layer keeps about one grid.

use bevy::{
    ecs::{entity::EntityHashMap, system::SystemParam},
    prelude::*,
};

use super::{
    invalidation::backlog::EditBacklog,
    scheduler::{queue::Queue, shared_fields::SharedFields, slots::Slots},
};
use crate::{grid::nav_grid::NavGrid, map::journal::GridVersion};

#[derive(Resource, Default)]
pub struct GridState {
    /// The version of the grid up to which each edit has been judged, or is in the backlog.
    pub checked: Option<GridVersion>,
    pub backlog: EditBacklog,
    /// The grid that the obstacles were put on.
    pub covered_grid: Option<GridVersion>,
    /// The cells that this grid counts for each obstacle.
    pub obstacles: EntityHashMap<IRect>,
    pub queue: Queue,
    pub slots: Slots,
    pub fields: SharedFields,
}

impl GridState {
    /// Lends the state to code that fires events. Their observers never need it.
    pub fn scope(world: &mut World, job: impl FnOnce(&mut World, &mut Self)) {
        let mut state = std::mem::take(&mut *world.resource_mut::<Self>());
        job(world, &mut state);
        *world.resource_mut() = state;
    }

    /// Whether the world has the grid that the orders were checked against. An observer may have
    /// removed or replaced it.
    pub fn is_ready(&self, world: &World) -> bool {
        let grid = world.get_resource::<NavGrid>().zip(self.checked);
        grid.is_some_and(|(grid, checked)| grid.version().shares_history(checked))
    }

    /// The cells under the entity's obstacle.
    #[inline]
    pub fn obstacle(&self, entity: Entity) -> Option<IRect> {
        self.obstacles.get(&entity).copied()
    }
}

/// The grid and its state. Every system reaches them through this.
#[derive(SystemParam)]
pub struct ActiveGrid<'w> {
    pub grid: Option<ResMut<'w, NavGrid>>,
    pub state: ResMut<'w, GridState>,
}

impl ActiveGrid<'_> {
    /// The grid, unless there is none, or it is so new that the obstacles are not yet on it.
    pub fn get(&self) -> Option<&NavGrid> {
        let covered = self.state.covered_grid?;
        self.grid
            .as_deref()
            .filter(|grid| grid.version().shares_history(covered))
    }
}
