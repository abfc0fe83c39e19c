//! Notices new requests, and the movements that outdate old ones.

use std::sync::Arc;

use bevy::{
    ecs::{entity_disabling::Disabled, query::Allow},
    prelude::*,
};

use super::brief::{cell_under, half_cell_under};
use crate::{
    grid::NavGrid,
    map::area,
    requests::{
        order::{Chasing, Follower, Need, Order, Quarry, Restart},
        path::{End, Path, PathStatus},
        place::{Hierarchy, Places},
        queue::Queue,
        request::{Destination, Pace, PathRequest},
    },
    route::error::PathError,
};

/// Takes in new and changed requests. Returns those that are due at once.
pub fn accept(world: &mut World) -> Vec<Entity> {
    let is_needed = world.run_system_cached(may_have_changed).unwrap_or(true);
    let urgent = is_needed.then(|| world.run_system_cached(accept_changed).ok());
    urgent.flatten().unwrap_or_default()
}

/// Queues the orders whose start or goal has moved. Returns the chases that have to end.
pub fn watch(world: &mut World) -> Vec<Entity> {
    world.run_system_cached(watch_movers).unwrap_or_default()
}

/// Reads whole columns of change ticks, which is several times faster than a filter.
fn may_have_changed(requests: Query<(Ref<PathRequest>, Has<Disabled>)>) -> bool {
    requests.contiguous_iter().map_or(true, |mut tables| {
        tables.any(|(table, _)| {
            let (then, now) = (table.last_run_tick().get(), table.this_run_tick().get());
            let ages = table
                .changed_ticks_slice()
                .iter()
                .map(|tick| now.wrapping_sub(tick.get()));
            ages.fold(false, |any, age| any | (age < now.wrapping_sub(then)))
        })
    })
}

fn accept_changed(
    mut requests: Query<
        (
            Entity,
            &PathRequest,
            &mut Order,
            &mut PathStatus,
            Option<&mut Path>,
            Has<Follower>,
        ),
        (Changed<PathRequest>, Allow<Disabled>),
    >,
    mut queue: ResMut<Queue>,
    mut commands: Commands,
) -> Vec<Entity> {
    let mut urgent = Vec::new();
    for (entity, request, mut order, mut status, path, follows) in &mut requests {
        if order.request.as_deref() == Some(request) {
            continue;
        }
        let (is_redirect, was_chasing) = (order.request.is_some(), order.quarry.is_some());
        *order = Order {
            request: Some(Arc::new(request.clone())),
            priority: request.priority,
            need: Need::Replan,
            restart: order.restart,
            quarry: match request.destination {
                Destination::Quarry(entity) => Some(Quarry { entity, cell: None }),
                _ => None,
            },
            ..default()
        };
        match (was_chasing, order.quarry) {
            (false, Some(_)) => _ = commands.entity(entity).try_insert(Chasing),
            (true, None) => _ = commands.entity(entity).try_remove::<Chasing>(),
            _ => {}
        }
        status.set_if_neq(PathStatus::Searching);
        match path {
            Some(mut path) if is_redirect && (follows || request.pace == Pace::AtOnce) => {
                path.bypass_change_detection().end = End::Open;
            }
            Some(_) => _ = commands.entity(entity).try_remove::<Path>(),
            None => {}
        }
        if request.pace == Pace::AtOnce {
            queue.leave(entity);
            urgent.push(entity);
            continue;
        }
        if order.restart == Restart::Allowed && queue.has_begun(entity) {
            order.restart = Restart::Used;
            queue.leave(entity);
        }
        queue.join(entity, request.priority);
    }
    urgent
}

fn watch_movers(
    grid: Res<NavGrid>,
    mut orders: ParamSet<(
        Query<(Entity, &mut Order, Option<&mut Path>), With<Chasing>>,
        Query<(Entity, &mut Order), (Without<Path>, Changed<Transform>)>,
    )>,
    places: Places,
    mut queue: ResMut<Queue>,
) -> Vec<Entity> {
    let mut ended = Vec::new();
    for (entity, mut order, path) in &mut orders.p0() {
        let Some(quarry) = order.quarry else {
            continue;
        };
        let position = places.locate(quarry.entity);
        let cell = position.ok().map(|position| cell_under(&grid, position));
        if position == Err(PathError::TargetGone) {
            ended.push(entity);
        } else if cell != quarry.cell {
            order.quarry = Some(Quarry { cell, ..quarry });
            order.require(Need::Replan, entity, &mut queue);
            if let Some(mut path) = path {
                path.bypass_change_detection().end = End::Open;
            }
        }
    }
    orders.p1().iter_mut().for_each(|(entity, mut order)| {
        if order.has_failed() {
            let need = need_after_move(&places, &grid, entity, order.origin);
            order.require(need, entity, &mut queue);
        }
    });
    ended
}

/// An order that failed from `origin` may succeed from another cell.
pub fn need_after_move(
    places: &impl Hierarchy,
    grid: &NavGrid,
    entity: Entity,
    origin: Option<Vec2>,
) -> Need {
    match places
        .locate(entity)
        .ok()
        .map(|at| half_cell_under(grid, at))
    {
        now if now == origin => Need::Nothing,
        now => Need::Recheck(area::single(area::cell_at(now.unwrap_or_default()))),
    }
}
