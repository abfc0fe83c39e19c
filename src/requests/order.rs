//! The plugin's own record of a request.

use std::sync::Arc;

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};

use super::{
    path::{End, Path, PathStatus},
    queue::Queue,
    request::{Destination, PathRequest, Priority},
};
use crate::route::goal::Goal;

/// Marks an entity that the plugin walks along its path. It gets the valid part of a broken path
/// to be going on with, and a way out of a wall.
#[derive(Component, Default)]
pub struct Follower {
    /// The cell that it was on when a wall last came down there.
    pub walled_over: Option<IVec2>,
}

/// Marks the orders that have a [`Quarry`], so that no other has to be looked at each frame.
#[derive(Component)]
pub struct Chasing;

/// What an order is waiting for a search to do.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Need {
    #[default]
    Nothing,
    /// Its outcome holds, but a way through these cells may be better.
    Recheck(IRect),
    Replan,
}

/// Whether a redirect may still throw away the search under way. If every one could, a goal that
/// keeps moving would never be answered.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Restart {
    #[default]
    Allowed,
    Used,
}

/// A chased entity, and the cell in which it was last seen.
#[derive(Clone, Copy, PartialEq)]
pub struct Quarry {
    pub entity: Entity,
    pub cell: Option<IVec2>,
}

#[derive(Component, Default)]
#[component(on_remove = leave_queue)]
pub struct Order {
    /// As it was taken in. Searches share it, and know by its address whether it is still theirs.
    pub request: Option<Arc<PathRequest>>,
    pub priority: Priority,
    pub need: Need,
    pub restart: Restart,
    /// How many searches in a row have fallen short while the grid was being edited.
    pub doubts: u8,
    /// Where the entity was at its last search, to half a cell.
    pub origin: Option<Vec2>,
    pub quarry: Option<Quarry>,
    /// The last outcome that an event has told.
    pub outcome: Option<PathStatus>,
    /// The end that an event has told, until the entity leaves that cell.
    pub reached: Option<End>,
    /// The cells of its goal that a crowd has found taken.
    pub taken: Vec<IVec2>,
}

impl Order {
    /// Whether the game has left the request as it was taken in.
    pub fn is_for(&self, request: &PathRequest) -> bool {
        // A request that holds a NaN does not even equal itself, and must still get its error.
        let holds_nan = |request: &PathRequest| request.ne(request);
        let taken = self.request.as_deref();
        taken.is_some_and(|taken| taken == request || (holds_nan(taken) && holds_nan(request)))
    }

    /// Whether it is worth a search for another cell of its goal than this one.
    pub fn may_end_elsewhere(&self, end: IVec2) -> bool {
        let has_several = |request: &PathRequest| match &request.destination {
            Destination::Quarry(_) => false,
            Destination::Goal(Goal::Cell(_)) | Destination::Point(_) | Destination::Along(_) => {
                request.within.is_some()
            }
            Destination::Goal(goal) => goal.area(0).is_some(),
        };
        self.request.as_deref().is_some_and(has_several) && !self.taken.contains(&end)
    }

    pub fn has_failed(&self) -> bool {
        matches!(self.outcome, Some(PathStatus::Failed(_)))
    }

    /// Adds to its need. Returns the priority at which it must join the queue, if it must.
    #[must_use]
    pub fn raise(&mut self, need: Need) -> Option<Priority> {
        let before = self.need;
        self.need = match (before, need) {
            (Need::Recheck(a), Need::Recheck(b)) => Need::Recheck(a.union(b)),
            (Need::Replan, _) | (_, Need::Nothing) => before,
            _ => need,
        };
        match (before, self.need, self.priority) {
            (Need::Nothing, Need::Recheck(_), Priority::High) => Some(Priority::Normal),
            // Those who have no way at all go before those who may have a better one.
            (Need::Nothing, Need::Recheck(_), _) => Some(Priority::Low),
            (Need::Nothing | Need::Recheck(_), Need::Replan, priority) => Some(priority),
            _ => None,
        }
    }

    /// Adds to its need, and queues it.
    pub fn require(&mut self, need: Need, entity: Entity, queue: &mut Queue) {
        if let Some(priority) = self.raise(need) {
            queue.join(entity, priority);
        }
    }
}

/// [`Order::require`], from outside a system.
pub fn require(world: &mut World, entity: Entity, need: Need) {
    let order = world.get_mut::<Order>(entity);
    if let Some(priority) = order.and_then(|mut order| order.raise(need)) {
        world.resource_mut::<Queue>().join(entity, priority);
    }
}

/// If it was the game that removed a path, the order needs another.
pub fn replace_lost_path(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    world.commands().queue(move |world: &mut World| {
        let order = world.get::<Order>(entity);
        let is_owed = order.is_some_and(|order| order.request.is_some() && !order.has_failed());
        if is_owed && world.get::<Path>(entity).is_none() {
            replan(world, entity);
        }
    });
}

/// For an order that has no way on.
pub fn replan(world: &mut World, entity: Entity) {
    require(world, entity, Need::Replan);
    if let Some(mut status) = world.get_mut::<PathStatus>(entity) {
        status.set_if_neq(PathStatus::Searching);
    }
}

fn leave_queue(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    if let Some(mut queue) = world.get_resource_mut::<Queue>() {
        queue.leave(entity);
    }
}
