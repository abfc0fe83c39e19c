//! The component that holds a cell, and the resource that knows who holds which.

use crate::avoidance::rules::CrowdId;
use crate::avoidance::rules::PerCrowd;
use crate::ecs::{grids::rotate, local_grid::GridChanged, per_grid::GridId};
use bevy::{
    ecs::{entity::EntityHashMap, lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};

use super::{
    holder::{Holder, HolderId},
    traffic::Traffic,
};
use crate::{
    agent::{components::leave_crowd, progress::Led},
    ecs::warnings::Warnings,
    map::journal::GridVersion,
    request::{
        budget::{BudgetAccount, NO_BUDGET},
        grid_state::ActiveGrids,
    },
};

/// Makes an [`Agent`](crate::Agent) walk from cell to cell, and keep its cell to itself. Holders
/// never share a cell, swap through each other or cross on a diagonal. They wait, step aside or
/// back out to let each other by, and one that cannot get through fires [`Stuck`](crate::Stuck).
///
/// Without an `Agent` it marks a body that the game moves, such as the player. That holds the cell
/// it is in, and others go round it.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gridpath::prelude::*;
/// # fn system(mut commands: Commands) {
/// commands.spawn((Agent::new(3.0), CellHolder, PathRequest::to(ivec2(9, 4))));
/// # }
/// ```
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default, Clone, PartialEq)]
#[require(Led)]
#[type_path = "bevy_gridpath::crowds::cells"]
#[doc(alias("MAPF", "PIBT", "cooperative pathfinding"))]
#[component(on_remove = give_up_cell)]
pub struct CellHolder;

/// Which [`CellHolder`] holds which cell, as of the plugin's last run.
#[derive(Resource, Default)]
pub struct CellHolders {
    pub(super) crowds: PerCrowd<GridHolders>,
    /// The crowds of the holders that are not on layer 0 of the resource.
    pub(super) others: EntityHashMap<CrowdId>,
}

/// The holders of one layer of one grid.
#[derive(Default)]
pub(super) struct GridHolders {
    pub(super) traffic: Traffic,
    pub(super) ids: EntityHashMap<HolderId>,
    /// The state of the grid that the table is in step with.
    pub(super) version: Option<GridVersion>,
}

impl CellHolders {
    /// Who is in this cell of the [`NavGrid`](crate::NavGrid) resource, or else who has begun a step
    /// into it. Of several layers, the lowest counts.
    pub fn holder_of(&self, cell: IVec2) -> Option<Entity> {
        self.crowds
            .on(GridId::Resource)
            .find_map(|(_, it)| it.holder_of(cell))
    }

    /// The same for a cell of this entity's [`LocalGrid`](crate::LocalGrid).
    pub fn holder_on(&self, grid: Entity, cell: IVec2) -> Option<Entity> {
        self.crowds
            .on(GridId::Local(grid))
            .find_map(|(_, it)| it.holder_of(cell))
    }

    /// The cell of its own grid that the entity is in. For a large walker, that is its lowest,
    /// leftmost one.
    pub fn cell_of(&self, entity: Entity) -> Option<IVec2> {
        let holders = self
            .crowds
            .get(self.others.get(&entity).copied().unwrap_or_default())?;
        Some(holders.traffic.table[*holders.ids.get(&entity)?].cell())
    }

    fn release(&mut self, entity: Entity) {
        if let Some(holders) = self
            .crowds
            .get_mut(self.others.remove(&entity).unwrap_or_default())
        {
            holders.release(entity);
        }
    }
}

impl GridHolders {
    fn holder_of(&self, cell: IVec2) -> Option<Entity> {
        let table = &self.traffic.table;
        let is_inside = |&id: &HolderId| table[id].footprint(table[id].cell()).contains(cell);
        let id = table.leaver(cell).filter(is_inside).or(table.owner(cell))?;
        Some(table[id].entity)
    }

    pub(super) fn release(&mut self, entity: Entity) -> Option<Holder> {
        let id = self.ids.remove(&entity)?;
        self.traffic.fields.drop_search(id);
        self.traffic.reports.retain(|&(other, _)| other != id);
        self.traffic.table.remove(id)
    }
}

fn give_up_cell(mut world: DeferredWorld, context: HookContext) {
    if let Some(mut holders) = world.get_resource_mut::<CellHolders>() {
        holders.release(context.entity);
    }
    leave_crowd::<Led>(world, context);
}

pub fn leave_old_grid(changed: On<GridChanged>, mut holders: ResMut<CellHolders>) {
    holders.release(changed.entity);
}

pub fn are_in_use(entities: Query<(), With<CellHolder>>, holders: Res<CellHolders>) -> bool {
    !entities.is_empty() || !holders.crowds.is_empty()
}

/// Works on the holders' local distance fields, on one part in `DIVISOR` of the budget that is left.
pub fn fill_fields<const DIVISOR: u32>(
    active: ActiveGrids,
    mut holders: ResMut<CellHolders>,
    mut account: ResMut<BudgetAccount>,
    warnings: Res<Warnings>,
    mut turn: Local<u64>,
) {
    let is_due = |(id, it): &(CrowdId, &GridHolders)| {
        !it.traffic.fields.is_empty()
            && it
                .version
                .zip(active.get(id.grid))
                .is_some_and(|(it, (grid, _))| it.has_same_nodes(grid.version()))
    };
    let crowds = active.grids.ids().flat_map(|grid| holders.crowds.on(grid));
    let mut due = Vec::from_iter(crowds.filter(is_due).map(|(id, _)| id));
    if due.is_empty() {
        return;
    }
    rotate(&mut due, &mut turn);
    account.spend(DIVISOR, |budget| {
        for id in due {
            if let Some(((grid, _), holders)) = active.get(id.grid).zip(holders.crowds.get_mut(id))
            {
                holders.traffic.make_fields(&grid.graphs(), budget);
            }
        }
    });
    if account.is_zero() {
        warnings.once("sliced work", NO_BUDGET);
    }
}
