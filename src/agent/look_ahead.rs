//! Keeps agents off new walls while their paths wait to be checked.

use crate::ecs::place::{Basis, grid_of};
use crate::{
    ecs::per_grid::PerGrid, grid::nav_grid::NavGrid, map::projection::GridProjection,
    request::grid_state::GridState,
};
use bevy::{ecs::query::ArchetypeFilter, prelude::*};

use super::{components::Agent, walk::Tick};
use crate::{
    ecs::place::{Ancestry, Places},
    request::{
        grid_state::ActiveGrids,
        inbox::OrderInbox,
        invalidation::{backlog::FORESIGHT, changes::Checked},
        order::Order,
        path::Path,
        state::OrderInput,
    },
};

/// What the agents of one grid share.
struct NewWalls<'a> {
    grid: &'a NavGrid,
    state: &'a GridState,
    seconds: f32,
    /// The most cells along one axis that a unit of distance can cross, however skewed they are.
    cells_per_unit: f32,
    /// The size of the largest body, and its projection.
    largest: i32,
    glance: GridProjection,
    has_links: bool,
}

/// Checks the stretch that each of the `Selected` agents is about to walk.
pub fn check_next_step<Selected: ArchetypeFilter + 'static>(
    active: ActiveGrids,
    (time, fixed_time): (Option<Res<Time>>, Option<Res<Time<Fixed>>>),
    mut agents: Query<(Entity, &Agent, &Order, &mut Path, &Transform, Basis), Selected>,
    places: Places,
    mut inbox: ResMut<OrderInbox>,
) {
    let walled = active.such_that(|state| state.backlog.has_walls());
    let by_grid = PerGrid::from_iter(walled.map(|(id, grid, state)| {
        let tick = Tick::new(grid, time.as_deref(), fixed_time.as_deref());
        let (x, y, largest) = (
            grid.layout().x_axis,
            grid.layout().y_axis,
            grid.largest_body(),
        );
        let walls = NewWalls {
            grid,
            state,
            largest,
            seconds: tick.braking_seconds,
            cells_per_unit: x.length().max(y.length()) / x.cross(y).length(),
            has_links: !grid.links().is_empty(),
            glance: tick.projection.for_body(largest),
        };
        (id, walls)
    }));
    if by_grid.is_empty() {
        return;
    }
    agents
        .iter_mut()
        .for_each(|(entity, agent, order, path, transform, basis)| {
            let Some(&NewWalls {
                grid,
                state,
                seconds,
                cells_per_unit,
                largest,
                has_links,
                ref glance,
            }) = by_grid.get(grid_of(basis))
            else {
                return;
            };
            let (backlog, step) = (
                &state.backlog,
                agent.grid_speed() * seconds * cells_per_unit,
            );
            let (reach, shown) = (step.max(0.0) + FORESIGHT, places.position(transform, basis));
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
                let mut checked = Checked::new(order, path, state.obstacle(entity));
                let harm = backlog.harm_ahead(grid, &mut checked, point, reach);
                inbox.extend(harm.map(|cause| (entity, OrderInput::Invalidated(cause))));
            }
        });
}
