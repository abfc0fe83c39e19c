//! Agents that each hold a cell. [`seating`] puts them on the [`board`], [`traffic`] moves them
//! there, and [`leading`] carries the outcome back to their entities.

mod board;
mod choices;
mod errand;
mod guide;
mod holder;
mod leading;
mod round;
mod seating;
mod swap;
mod traffic;

use bevy::{
    ecs::{entity::EntityHashMap, lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};

use self::{holder::Id, traffic::Traffic};
use crate::{
    grid::NavGrid,
    map::journal::GridVersion,
    requests::budget::{self, Share},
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
#[require(Transform)]
#[component(on_remove = give_up_cell)]
pub struct CellHolder;

/// Which [`CellHolder`] holds which cell, as of the plugin's last run.
#[derive(Resource, Default)]
pub struct CellHolders {
    traffic: Traffic,
    ids: EntityHashMap<Id>,
    /// The state of the grid that the board is in step with.
    version: Option<GridVersion>,
}

impl CellHolders {
    /// Who is in the cell, or else who has begun a step into it.
    pub fn holder_of(&self, cell: IVec2) -> Option<Entity> {
        let board = &self.traffic.board;
        let is_inside = |&id: &Id| board[id].footprint(board[id].cell()).contains(cell);
        let id = board.leaver(cell).filter(is_inside).or(board.owner(cell))?;
        Some(board[id].entity)
    }

    /// The cell that the entity is in. For a large walker, that is its lowest, leftmost one.
    pub fn cell_of(&self, entity: Entity) -> Option<IVec2> {
        Some(self.traffic.board[*self.ids.get(&entity)?].cell())
    }

    fn release(&mut self, entity: Entity) -> Option<holder::Holder> {
        let id = self.ids.remove(&entity)?;
        self.traffic.drop_survey(id);
        self.traffic.happenings.retain(|&(other, _)| other != id);
        self.traffic.board.remove(id)
    }
}

fn give_up_cell(mut world: DeferredWorld, context: HookContext) {
    if let Some(mut holders) = world.get_resource_mut::<CellHolders>() {
        holders.release(context.entity);
    }
    super::leave_crowd(world, context);
}

pub fn are_in_use(entities: Query<(), With<CellHolder>>, holders: Res<CellHolders>) -> bool {
    !entities.is_empty() || !holders.ids.is_empty()
}

/// Runs before the searches, which could otherwise use up every frame's budget.
pub fn survey_ahead(world: &mut World) {
    make_guides(world, Share::Half);
}

pub fn take_steps(world: &mut World) {
    if !world.contains_resource::<NavGrid>() {
        *world.resource_mut() = CellHolders::default();
        return;
    }
    // Without `Time`, nothing walks.
    let _ = world.run_system_cached(seating::seat_all);
    make_guides(world, Share::All);
    let _ = world.run_system_cached(leading::lead_all);
}

fn make_guides(world: &mut World, share: Share) {
    let mut holders = std::mem::take(&mut *world.resource_mut::<CellHolders>());
    budget::spend(world, share, |world, meter| {
        let grid = world.get_resource::<NavGrid>()?;
        let is_same_grid = holders.version?.is_same_grid(grid.version());
        is_same_grid.then(|| holders.traffic.make_guides(&super::graphs(grid), meter))
    });
    *world.resource_mut() = holders;
}
