//! Finds the orders that edits have outdated. It cannot wait for the budget, since no agent may
//! take a step on a broken path, so it passes over untouched paths in a few instructions.

pub mod changes;
mod footprint;
pub mod review;
pub mod stake;

use bevy::{
    ecs::{entity_disabling::Disabled, query::Allow},
    prelude::*,
};

use self::{changes::Changes, review::Finding};
use super::{
    budget,
    obstacle::Covered,
    order::{Follower, Need, Order},
    path::{Path, PathStatus},
    queue::Queue,
};
use crate::{grid::NavGrid, map::journal::GridVersion};

/// The state of the grid that all orders have been checked against.
#[derive(Resource, Default)]
pub struct Audited(Option<GridVersion>);

/// Brings every order in step with the grid.
pub fn catch_up(world: &mut World) {
    let now = world.get_resource::<NavGrid>().map(NavGrid::version);
    let before = std::mem::replace(&mut world.resource_mut::<Audited>().0, now);
    if before == now {
        return;
    }
    if let Some(mut grid) = world.get_resource_mut::<NavGrid>() {
        grid.bypass_change_detection().journal.end_batch();
    }
    // These systems have no parameter that can be missing.
    let _ = budget::charge(world, |world| match before.zip(now) {
        Some((before, now)) if before.is_same_grid(now) => {
            world.run_system_cached_with(check_orders, before).ok()
        }
        _ => world.run_system_cached(start_over).ok(),
    });
}

/// The grid is gone, or is another one.
fn start_over(
    mut orders: Query<(Entity, &mut Order, &mut PathStatus), Allow<Disabled>>,
    mut queue: ResMut<Queue>,
    mut commands: Commands,
) {
    for (entity, mut order, mut status) in &mut orders {
        if order.request.is_some() {
            queue.leave(entity);
            (order.need, order.doubts) = (Need::Nothing, 0);
            order.require(Need::Replan, entity, &mut queue);
            status.set_if_neq(PathStatus::Searching);
            commands.entity(entity).try_remove::<Path>();
        }
    }
}

fn check_orders(
    In(before): In<GridVersion>,
    mut grid: ResMut<NavGrid>,
    mut orders: Query<
        (
            Entity,
            &mut Order,
            &mut PathStatus,
            Option<&mut Path>,
            Option<&Covered>,
            Option<&mut Follower>,
        ),
        Allow<Disabled>,
    >,
    mut queue: ResMut<Queue>,
    mut commands: Commands,
) {
    let grid = grid.bypass_change_detection();
    let changes = Changes::since(grid, before);
    for (entity, mut order, mut status, path, covered, mut follower) in &mut orders {
        if order.has_failed() {
            let need = changes.need_after_failure(order.origin);
            order.require(need, entity, &mut queue);
            if let (Some(follower), None) = (&mut follower, &path) {
                changes.note_wall_over(follower, order.origin);
            }
        }
        let Some(mut path) = path else {
            continue;
        };
        let own_cells = covered.and_then(|covered| covered.on(grid));
        let finding = changes.review(grid, path.bypass_change_detection(), own_cells);
        order.require(finding.need(), entity, &mut queue);
        if finding == Finding::Broken {
            path.set_changed();
            status.set_if_neq(PathStatus::Searching);
            match &mut follower {
                Some(follower) => {
                    changes.note_wall_over(follower, Some(grid.world_to_point(path.at)))
                }
                None => _ = commands.entity(entity).try_remove::<Path>(),
            }
        }
    }
}
