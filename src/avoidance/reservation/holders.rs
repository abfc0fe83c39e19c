//! The component that holds a cell, and the resource that knows who holds which.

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
        grid_state::ActiveGrid,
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
    pub(super) traffic: Traffic,
    pub(super) ids: EntityHashMap<HolderId>,
    /// The state of the grid that the table is in step with.
    pub(super) version: Option<GridVersion>,
}

impl CellHolders {
    /// Who is in the cell, or else who has begun a step into it.
    pub fn holder_of(&self, cell: IVec2) -> Option<Entity> {
        let table = &self.traffic.table;
        let is_inside = |&id: &HolderId| table[id].footprint(table[id].cell()).contains(cell);
        let id = table.leaver(cell).filter(is_inside).or(table.owner(cell))?;
        Some(table[id].entity)
    }

    /// The cell that the entity is in. For a large walker, that is its lowest, leftmost one.
    pub fn cell_of(&self, entity: Entity) -> Option<IVec2> {
        Some(self.traffic.table[*self.ids.get(&entity)?].cell())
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

pub fn are_in_use(entities: Query<(), With<CellHolder>>, holders: Res<CellHolders>) -> bool {
    !entities.is_empty() || !holders.ids.is_empty()
}

/// Works on the holders' local distance fields, on one part in `DIVISOR` of the budget that is left.
pub fn fill_fields<const DIVISOR: u32>(
    active: ActiveGrid,
    mut holders: ResMut<CellHolders>,
    mut account: ResMut<BudgetAccount>,
    warnings: Res<Warnings>,
) {
    let Some(grid) = active.get().filter(|grid| {
        holders
            .version
            .is_some_and(|it| it.has_same_nodes(grid.version()))
    }) else {
        return;
    };
    account.spend(DIVISOR, |budget| {
        holders.traffic.make_fields(&grid.graphs(), budget)
    });
    if account.is_zero() && !holders.traffic.fields.is_empty() {
        warnings.once("sliced work", NO_BUDGET);
    }
}
