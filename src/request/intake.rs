//! Notices new requests, and the movements that outdate old ones.

use bevy::prelude::*;

use super::{
    grid_state::ActiveGrid,
    inbox::OrderInbox,
    order::{Chasing, Order, Positions},
    path::Path,
    path_request::PathRequest,
    state::{Cause, OrderInput, OrderState, Outcome},
};
use crate::{
    ecs::place::{Hierarchy, Places},
    search::error::PathError,
};

pub fn notice_requests(
    requests: Query<(Entity, &PathRequest, Option<&Order>), Changed<PathRequest>>,
    mut inbox: ResMut<OrderInbox>,
) {
    requests.iter().for_each(|(entity, request, order)| {
        if order.is_none_or(|order| !order.is_for(request)) {
            inbox.push((entity, OrderInput::Requested));
        }
    });
}

/// A chase follows its target, and an order that failed may succeed from another cell.
pub fn notice_movement(
    active: ActiveGrid,
    chases: Query<(Entity, &Order, &PathRequest), With<Chasing>>,
    moved: Query<(Entity, &Order), (Without<Path>, Or<(Changed<Transform>, With<ChildOf>)>)>,
    places: Places,
    mut inbox: ResMut<OrderInbox>,
) {
    let Some(grid) = active.get() else { return };
    let positions = |entity, order: &Order| Positions::of(&places, grid, entity, &order.request);
    for (entity, order, request) in &chases {
        let is_waiting = matches!(
            order.state(),
            OrderState::Searching(_) | OrderState::Replanning(_)
        );
        if request
            .target()
            .is_some_and(|target| places.node(target).is_none())
        {
            inbox.push((entity, OrderInput::SearchFailed(PathError::TargetGone)));
        } else if !is_waiting && positions(entity, order).target != order.searched.target {
            inbox.invalidate(entity, Cause::TargetMoved);
        }
    }
    moved.iter().for_each(|(entity, order)| {
        if matches!(order.state(), OrderState::Settled(Outcome::Failed(_)))
            && positions(entity, order).start != order.searched.start
        {
            inbox.invalidate(entity, Cause::Retry);
        }
    });
}
