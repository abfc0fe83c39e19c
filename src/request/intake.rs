//! Notices new requests, and the movements that outdate old ones.

use crate::ecs::{local_grid::OnGrid, place::grid_of};
use bevy::{ecs::entity::EntityHashSet, prelude::*};

use super::{
    grid_state::ActiveGrids,
    inbox::OrderInbox,
    order::{Chasing, Order, Positions},
    path::Path,
    path_request::{AgentRadius, PathRequest},
    state::{Cause, OrderInput, OrderState, Outcome},
};
use crate::{
    ecs::{
        changed::for_each_changed,
        place::{Ancestry, Places},
    },
    search::error::PathError,
};

pub fn notice_requests(
    requests: Query<(Entity, Ref<PathRequest>)>,
    orders: Query<(&PathRequest, &Order)>,
    mut inbox: ResMut<OrderInbox>,
) {
    for_each_changed(&requests, [], |entity| {
        if orders
            .get(entity)
            .is_ok_and(|(request, order)| !order.is_for(request))
        {
            inbox.push((entity, OrderInput::Requested));
        }
    });
}

/// A search becomes urgent when its mover nears the break in its path.
pub fn notice_urgency(
    changed: Query<(Entity, Ref<Order>)>,
    orders: Query<(&Order, &Path)>,
    mut walking_on: Local<EntityHashSet>,
    mut inbox: ResMut<OrderInbox>,
) {
    let path_of = |entity| {
        Some(
            orders
                .get(entity)
                .ok()
                .filter(|(order, _)| order.can_wait)?
                .1,
        )
    };
    for_each_changed(&changed, [], |entity| {
        walking_on.extend(path_of(entity).map(|_| entity))
    });
    walking_on.retain(|&entity| {
        let path = path_of(entity);
        // Any input makes the order take its place in the queue again.
        inbox.extend(
            path.is_some_and(Path::ends_soon)
                .then_some((entity, OrderInput::Inconclusive)),
        );
        path.is_some()
    });
}

/// A chase follows its target, and an order that failed may succeed from another cell.
pub fn notice_movement(
    active: ActiveGrids,
    chases: Query<(Entity, &Order, &PathRequest), With<Chasing>>,
    without_path: Query<
        (Entity, Ref<Transform>),
        (
            With<Order>,
            Without<Path>,
            Without<ChildOf>,
            Without<OnGrid>,
        ),
    >,
    children: Query<
        Entity,
        (
            With<Order>,
            Without<Path>,
            Or<(With<ChildOf>, With<OnGrid>)>,
        ),
    >,
    radii: Query<(Entity, Ref<AgentRadius>), (With<Order>, Without<Path>)>,
    orders: Query<&Order>,
    places: Places,
    mut inbox: ResMut<OrderInbox>,
) {
    let positions = |entity, order: &Order| {
        let id = grid_of(places.node(entity)?.1);
        Some(Positions::of(
            &places,
            (id, active.get(id)?.0),
            entity,
            &order.request,
        ))
    };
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
        } else if !is_waiting
            && positions(entity, order).is_some_and(|it| it.target != order.searched.target)
        {
            inbox.invalidate(entity, Cause::TargetMoved);
        }
    }
    for_each_changed(&radii, [], |entity| inbox.invalidate(entity, Cause::Retry));
    let mut check_start = |entity| {
        if let Ok(order) = orders.get(entity)
            && matches!(order.state(), OrderState::Settled(Outcome::Failed(_)))
            && positions(entity, order).is_some_and(|it| it.start != order.searched.start)
        {
            inbox.invalidate(entity, Cause::Retry);
        }
    };
    for_each_changed(&without_path, [], &mut check_start);
    // A parent or a grid can move without a change to the entity's own transform.
    children.iter().for_each(check_start);
}
