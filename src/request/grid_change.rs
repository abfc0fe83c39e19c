//! What an order keeps of its local grid, and what becomes of it when that changes.

use bevy::prelude::*;

use super::{
    inbox::OrderInbox,
    order::Order,
    path::Path,
    path_request::{Destination, PathRequest},
    state::{OrderInput, PathStatus},
};
use crate::ecs::{local_grid::GridChanged, per_grid::GridId, place::Ancestry};

/// Where on its local grid a request's point was when the request was accepted. Scenes store this,
/// as the grid may have moved since.
#[derive(Component, Clone, Copy, Reflect)]
#[reflect(Component, Clone)]
#[type_path = "bevy_gridpath::requests::request"]
pub struct FixedPoint {
    asked: Vec3,
    /// In the space of the grid.
    pub local: Vec3,
}

/// Makes the request count as new. Until it is accepted, every system leaves its order alone.
pub fn restart_order(
    changed: On<GridChanged>,
    mut orders: Query<(&PathRequest, &mut Order, &mut PathStatus)>,
    mut inbox: ResMut<OrderInbox>,
    mut commands: Commands,
) {
    let entity = changed.entity;
    let Ok((request, mut order, mut status)) = orders.get_mut(entity) else {
        return;
    };
    if std::mem::take(&mut *order).is_active() {
        commands.entity(entity).try_remove::<(Path, FixedPoint)>();
    }
    order.orphaned = changed.is_orphaned.then(|| Box::new(request.clone()));
    status.set_if_neq(PathStatus::Searching);
    inbox.push((entity, OrderInput::Requested));
}

/// Ties a request that is being accepted to its grid. Says whether that grid is still there.
pub fn bind_to_grid(
    world: &mut World,
    entity: Entity,
    request: &PathRequest,
    orphaned: Option<&PathRequest>,
) -> bool {
    let id = GridId::of(world, entity);
    let GridId::Local(grid) = id else {
        return orphaned != Some(request);
    };
    match (&request.destination, world.get::<FixedPoint>(entity)) {
        (&Destination::Point(asked), known) if known.is_none_or(|it| it.asked != asked) => {
            let local = world.grid_to_world(grid).undo(asked);
            world.entity_mut(entity).insert(FixedPoint { asked, local });
        }
        (Destination::Point(_), _) | (_, None) => {}
        (_, Some(_)) => _ = world.entity_mut(entity).remove::<FixedPoint>(),
    }
    id.get(world).is_some()
}
