//! Applies an input to an order, and brings its components, the queue and the game in step.
//!
//! `PathFound`, `PathFailed`, `Arrived` and `StoppedShort` fire here. Their observers may change
//! or despawn anything, so each input begins with a fresh look at the order.

use super::{
    grid_change::{FixedPoint, bind_to_grid},
    grid_state::GridState,
};
use crate::{
    ecs::per_grid::{GridId, PerGrid},
    grid::nav_grid::NavGrid,
    search::error::PathError,
};
use std::sync::Arc;

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};

use super::{
    events::{Arrived, PathFailed, PathFound, StoppedShort, Stuck, trigger},
    grid_state::RequestState,
    inbox::OrderInbox,
    invalidation::bounds::PathBounds,
    mover::Mover,
    order::{Chasing, Order},
    path::Path,
    path_request::{Pace, PathRequest},
    resolve::is_at_goal,
    scheduler::queue::Queue,
    setbacks::Setbacks,
    state::{Cause, OrderInput, OrderState, Outcome, PathStatus},
};
use crate::ecs::serial::sort_by_serial;

/// Applies all inputs in the inbox, also those that arrive meanwhile.
pub fn apply_inbox(world: &mut World, state: &mut RequestState) {
    while !world.resource::<OrderInbox>().is_empty() {
        let mut inputs = std::mem::take(&mut **world.resource_mut::<OrderInbox>());
        sort_by_serial(world, &mut inputs);
        for (entity, input) in inputs {
            let (queue, grids) = (&mut state.queue, &state.grids);
            match input {
                OrderInput::Requested => _ = accept_request(world, queue, entity),
                OrderInput::ReachedEnd | OrderInput::SearchFailed(_)
                    if current_order(world, entity).is_none() => {}
                OrderInput::ReachedEnd
                    if !grid_and_state(world, grids, entity).is_some_and(|(grid, state)| {
                        is_at_goal(world, grid, &state.obstacles, entity)
                    }) =>
                {
                    apply(
                        world,
                        queue,
                        entity,
                        OrderInput::Invalidated(Cause::OffPath),
                        None,
                    );
                }
                OrderInput::Invalidated(Cause::PathRemoved)
                    if world.get::<Path>(entity).is_some() => {}
                OrderInput::Invalidated(Cause::OffPath) => {
                    let parts = grid_and_state(world, grids, entity)
                        .filter(|(_, state)| state.backlog.has_walls())
                        .zip(world.get(entity));
                    let wall = parts.and_then(|(((_, grid), state), path)| {
                        state.backlog.wall_beside(grid, path)
                    });
                    invalidate(world, queue, entity, wall.unwrap_or(Cause::OffPath));
                }
                OrderInput::Invalidated(cause) => invalidate(world, queue, entity, cause),
                _ => apply(world, queue, entity, input, None),
            }
        }
    }
}

fn grid_and_state<'a>(
    world: &'a World,
    grids: &'a PerGrid<GridState>,
    entity: Entity,
) -> Option<((GridId, &'a NavGrid), &'a GridState)> {
    let id = GridId::of(world, entity);
    Some(((id, id.get(world)?), grids.get(id)?))
}

/// Gives an order the cause for a search, and lets it learn from that.
pub fn invalidate(world: &mut World, queue: &mut Queue, entity: Entity, cause: Cause) {
    let mut is_stuck = false;
    if let Ok(mut parts) = world.get_entity_mut(entity)
        && let Some(mut mover) = parts.get_mut::<Mover>()
    {
        if cause == Cause::TargetMoved {
            mover.excluded_goals.clear();
        }
        if let Some(mut order) = parts
            .get_mut::<Order>()
            .filter(|order| !matches!(order.state(), OrderState::Searching(_)))
        {
            if order.state().status() == PathStatus::Found && order.setbacks.ignores(cause) {
                return log::trace!("{entity}: {cause:?} is ignored, as those cells keep changing");
            }
            if cause == Cause::TargetMoved && order.state().outcome() == Some(Outcome::Arrived) {
                order.setbacks = Setbacks::default();
            }
            is_stuck = order.setbacks.note(cause);
        }
    }
    apply(world, queue, entity, OrderInput::Invalidated(cause), None);
    if is_stuck && Order::of(world, entity).is_some() {
        trigger(world, Stuck { entity });
    }
}

/// The entity's order, unless the game has changed the request since it was accepted.
pub fn current_order(world: &World, entity: Entity) -> Option<&Order> {
    let order = world.get::<Order>(entity)?;
    order.is_for(world.get(entity)?).then_some(order)
}

fn accept_request(world: &mut World, queue: &mut Queue, entity: Entity) -> Option<()> {
    if current_order(world, entity).is_some() {
        return None;
    }
    let grid = GridId::of(world, entity);
    let mut parts = world.get_entity_mut(entity).ok()?;
    let request = Arc::new(parts.get::<PathRequest>()?.clone());
    let (pace, priority, is_chase) = (request.pace, request.priority, request.target().is_some());
    let mut order = parts.get_mut::<Order>()?;
    let is_first = !order.is_active();
    if is_first || pace == Pace::AtOnce || (queue.has_begun(entity) && !order.has_restarted) {
        order.has_restarted = !is_first;
        queue.leave(entity);
    }
    (order.request, order.retries, order.setbacks) = (request.clone(), 0, Setbacks::default());
    let orphaned = order.orphaned.take();
    if is_first && parts.contains::<Path>() {
        // It came from a scene or from another entity.
        parts.remove::<Path>();
    }
    match pace {
        Pace::AtOnce => queue.join_plain(entity, grid),
        Pace::Sliced => queue.join(entity, grid, priority),
    }
    if let Some(mut mover) = parts.get_mut::<Mover>() {
        mover.forget_bodies();
    }
    match (is_chase, parts.contains::<Chasing>()) {
        (true, false) => _ = parts.insert(Chasing),
        (false, true) => _ = parts.remove::<Chasing>(),
        _ => {}
    }
    let has_grid = bind_to_grid(world, entity, &request, orphaned.as_deref());
    apply(world, queue, entity, OrderInput::Requested, None);
    if !has_grid {
        apply(
            world,
            queue,
            entity,
            OrderInput::SearchFailed(PathError::GridGone),
            None,
        );
    }
    Some(())
}

/// Runs the state machine. `new_path` replaces the entity's path.
pub fn apply(
    world: &mut World,
    queue: &mut Queue,
    entity: Entity,
    input: OrderInput,
    new_path: Option<(Path, PathBounds)>,
) {
    let path = new_path
        .as_ref()
        .map(|(path, _)| path)
        .or(world.get(entity));
    let walks_on = world.get::<Mover>(entity).is_some() && path.is_some_and(|it| !it.ends_soon());
    let grid = GridId::of(world, entity);
    let order = world.get_mut::<Order>(entity);
    let Some(mut order) = order.filter(|order| order.is_active() || input == OrderInput::Requested)
    else {
        return queue.leave(entity);
    };
    let before = order.state();
    let outcome = order.advance(input);
    let state = order.state();
    order.can_wait = walks_on && matches!(state, OrderState::Searching(Some(_)));
    if state != before {
        log::trace!("{entity}: {input:?} takes its order from {before:?} to {state:?}");
    }
    debug_assert!(
        new_path.is_none() || !state.has_failed(),
        "a failed order has no path"
    );
    match order.due_search() {
        Some(priority) => queue.join(entity, grid, priority),
        None => queue.leave(entity),
    }
    let is_at_end = matches!(outcome, Some(Outcome::Arrived | Outcome::StoppedShort));
    match outcome {
        Some(Outcome::Arrived) => order.setbacks.note_arrival(),
        Some(Outcome::StoppedShort) => order.setbacks = Setbacks::default(),
        _ => {}
    }
    let is_answered_at_once = input == OrderInput::Requested && order.request.pace == Pace::AtOnce;
    let new_path = new_path.map(|(path, bounds)| {
        order.bounds = bounds;
        if state.has_final_path() {
            let target = order.searched.target;
            let is_recheck = matches!(before, OrderState::Rechecking(_, Some(_)));
            order.setbacks.rechecks = order.setbacks.rechecks.saturating_add(is_recheck.into());
            order.setbacks.note_path(path.plan.cells.units, target);
        }
        path
    });

    let mut parts = world.entity_mut(entity);
    if is_at_end && let Some(mut mover) = parts.get_mut::<Mover>() {
        mover.forget_bodies();
    }
    if let Some(mut status) = parts.get_mut::<PathStatus>() {
        status.set_if_neq(state.status());
    }
    let keeps_path = match state {
        _ if input == OrderInput::Invalidated(Cause::GridReplaced) => false,
        OrderState::Searching(_) => is_answered_at_once || parts.contains::<Mover>(),
        _ => !state.has_failed(),
    };
    match (new_path, parts.get_mut::<Path>()) {
        _ if state == OrderState::Ended => remove_order(&mut parts),
        (_, Some(_)) if !keeps_path => _ = parts.remove::<Path>(),
        (Some(new), Some(mut path)) => *path = new,
        (Some(new), None) if keeps_path => _ = parts.insert(new),
        _ => {}
    }
    // An observer of those changes may have ended the order, or despawned the entity.
    let still_applies = match state {
        OrderState::Ended => world.get_entity(entity).is_ok(),
        _ => outcome.is_some() && Order::of(world, entity).is_some(),
    };
    match outcome.filter(|_| still_applies) {
        Some(Outcome::Found | Outcome::Partial) => trigger(world, PathFound { entity }),
        Some(Outcome::Failed(error)) => trigger(world, PathFailed { entity, error }),
        Some(Outcome::Arrived) => trigger(world, Arrived { entity }),
        Some(Outcome::StoppedShort) => trigger(world, StoppedShort { entity }),
        None => {}
    }
}

fn remove_order(entity: &mut EntityWorldMut) {
    entity.remove::<(PathRequest, Path, PathStatus, Order, Chasing, FixedPoint)>();
}

/// The hook for a request that is removed.
pub fn cancel_order(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    // An input for an entity without an order takes that entity out of the queue.
    world
        .resource_mut::<OrderInbox>()
        .push((entity, OrderInput::Inconclusive));
    world.commands().queue(move |world: &mut World| {
        if let Ok(mut entity) = world.get_entity_mut(entity)
            && !entity.contains::<PathRequest>()
        {
            remove_order(&mut entity);
        }
    });
}
