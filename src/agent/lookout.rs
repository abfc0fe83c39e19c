//! Keeps agents off new walls while their paths wait to be checked.

use bevy::{ecs::query::ArchetypeFilter, prelude::*};

use super::{components::Agent, walk::Tick};
use crate::{
    ecs::place::{Ancestry, Places},
    request::{
        grid_state::ActiveGrid,
        inbox::OrderInbox,
        invalidation::{backlog::FORESIGHT, changes::Checked},
        order::Order,
        path::Path,
        state::OrderInput,
    },
};

/// Checks the stretch that each of the `Selected` agents is about to walk.
pub fn look_ahead<Selected: ArchetypeFilter + 'static>(
    active: ActiveGrid,
    (time, fixed_time): (Option<Res<Time>>, Option<Res<Time<Fixed>>>),
    mut agents: Query<
        (
            Entity,
            &Agent,
            &Order,
            &mut Path,
            &Transform,
            Option<&ChildOf>,
        ),
        Selected,
    >,
    places: Places,
    mut inbox: ResMut<OrderInbox>,
) {
    let backlog = &active.state.backlog;
    let Some(grid) = active.get().filter(|_| backlog.has_walls()) else {
        return;
    };
    let tick = Tick::new(grid, time.as_deref(), fixed_time.as_deref());
    // The most cells along one axis that a unit of distance can cross, however skewed they are.
    let (x, y) = (grid.layout().x_axis, grid.layout().y_axis);
    let cells_per_unit = x.length().max(y.length()) / x.cross(y).length();
    let (largest, has_links) = (grid.largest_body(), !grid.links().is_empty());
    let glance = tick.projection.for_body(largest);
    agents
        .iter_mut()
        .for_each(|(entity, agent, order, path, transform, parent)| {
            let step = agent.speed * tick.braking_seconds * cells_per_unit;
            let (reach, shown) = (
                step.max(0.0) + FORESIGHT,
                places.position(transform, parent),
            );
            let may_jump =
                has_links && (agent.link_exit.is_some() || !path.plan.line.links.is_empty());
            if !may_jump && !backlog.has_wall_near(glance.to_cell_space(shown), reach, largest) {
                return;
            }
            let point = agent.link_exit.map_or_else(
                || path.plan.projection.to_cell_space(shown),
                |exit| exit.as_vec2(),
            );
            // A path that came with a scene is not of this grid.
            if order.is_active() && path.plan.kind < grid.kinds.len() {
                let mut checked = Checked::new(order, path, active.state.obstacle(entity));
                let harm = backlog.harm_ahead(grid, &mut checked, point, reach);
                inbox.extend(harm.map(|cause| (entity, OrderInput::Invalidated(cause))));
            }
        });
}
