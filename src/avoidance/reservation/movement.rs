//! Runs a tick of traffic, and gives each agent the step that its holder took.

use super::{holders::GridHolders, traffic::Traffic};
use crate::avoidance::rules::CrowdId;
use crate::avoidance::rules::CrowdRules;
use crate::avoidance::rules::PerCrowd;
use crate::ecs::place::Basis;
use crate::ecs::warnings::Warnings;
use bevy::prelude::*;

use super::{
    holder::Holder,
    holders::{CellHolder, CellHolders},
    traffic::HolderReport,
};
use crate::{
    agent::{
        components::{Agent, CellEvents},
        events::{AgentEvent, AgentEvents},
        progress::Progress,
    },
    ecs::place::{Ancestry, Places},
    map::layout::GridLayout,
    request::{
        grid_state::ActiveGrids,
        inbox::OrderInbox,
        mover::Mover,
        obstacle::Obstacle,
        order::Order,
        path::Path,
        path_request::PathRequest,
        state::{Cause, OrderInput},
    },
};

pub fn move_holders(
    time: Option<Res<Time>>,
    active: ActiveGrids,
    mut holders: ResMut<CellHolders>,
    mut agents: Query<
        (
            Entity,
            &mut Agent,
            &mut Progress,
            &mut Mover,
            Option<(&Order, &mut Path)>,
            Option<Ref<PathRequest>>,
            &Transform,
            Basis,
            Option<&CrowdRules>,
        ),
        (With<CellHolder>, Without<Obstacle>),
    >,
    places: Places,
    warnings: Res<Warnings>,
    (mut inbox, mut events): (ResMut<OrderInbox>, ResMut<AgentEvents>),
) {
    let seconds = time.map_or(0.0, |time| time.delta_secs());
    let ticked = holders.crowds.iter_mut().filter_map(|(id, holders)| {
        let (grid, _) = active.get(id.grid)?;
        holders.traffic.tick(seconds, grid);
        let projections =
            Vec::from_iter((0..grid.kinds.len()).map(|it| grid.walker_at(it).projection()));
        Some((id, (grid, holders, projections)))
    });
    let mut ticked = PerCrowd::from_iter(ticked);
    for (entity, mut agent, mut progress, mut mover, order, request, transform, basis, rules) in
        &mut agents
    {
        let Some((grid, holders, projections)) = ticked.get_mut(CrowdId::of(basis, rules)) else {
            continue;
        };
        let (GridHolders { traffic, ids, .. }, layout) = (&mut **holders, grid.layout());
        if agent.climb.is_some() && !agent.is_paused() && seconds > 0.0 {
            let (shown, speed) = (
                places.position(transform, basis),
                agent.usable_speed(entity, &warnings),
            );
            let (walker, from) = (progress.walker(grid), progress.position(shown).as_vec3());
            progress.step(
                shown,
                agent.climb_on(walker, from, speed, seconds, &mut (speed * seconds), None),
            );
            mover.start.take_if(|_| agent.link_exit.is_none());
            continue;
        }
        let mut velocity = Vec3::ZERO;
        // It has no route to tell that it gets nowhere, if it is in a wall or there is no room for it.
        let is_unguided = order.is_some()
            && !agent.is_paused()
            && (progress.is_in_wall || !ids.contains_key(&entity));
        let is_new_order = request.is_some_and(|it| it.is_changed());
        if is_unguided || is_new_order {
            let point = grid.world_to_point(places.position(transform, basis));
            let pace = agent.grid_speed() / layout.cell_length();
            if is_new_order {
                progress.headway.restart(point);
            } else if progress.headway.watch(point, seconds, pace) {
                events.push((entity, AgentEvent::Stuck));
            }
        }
        if let Some(&id) = ids.get(&entity).filter(|_| {
            !(agent.climb.is_some() || (agent.link_exit.is_some() && agent.is_paused()))
        }) {
            if agent.link_exit.is_some() {
                (agent.link_exit, mover.start) = (None, None);
            }
            let holder = &mut traffic.table[id];
            if holder.doors.is_some()
                && let Some(doors) = &mut agent.doors
            {
                doors.note_cell(&grid.map, holder.cell(), holder.spec.size);
            }
            let projection = &projections[holder.spec.walker];
            let (shown, point) = (places.position(transform, basis), holder.point());
            // On a tilted grid, rounding would keep a holder at rest on the move.
            if (shown, point) != (holder.shown, holder.shown_point) {
                (holder.shown, holder.shown_point) = (
                    projection
                        .plane()
                        .at_height_of(projection.to_world(point), shown),
                    point,
                );
                progress.step(shown, holder.shown);
                if let Some((order, mut path)) = order {
                    publish_place(holder, path.bypass_change_detection(), point, layout);
                    // A chaser that has made way may be out of range.
                    if holder.step.is_none()
                        && holder.has_left(&path)
                        && order.kept_distance().is_some()
                    {
                        inbox.invalidate(entity, Cause::OffPath);
                    }
                }
            }
            if seconds > 0.0 {
                velocity = layout.span(holder.heading) / seconds;
            }
            if let Some(throttle) = holder
                .throttle
                .as_ref()
                .filter(|_| agent.momentum.is_some())
            {
                // The last sliver of a tick may have gone to the next step.
                velocity = throttle.momentum.heading * velocity.length();
                if agent.momentum != Some(throttle.momentum) {
                    agent.momentum = Some(throttle.momentum);
                    progress.set_changed();
                }
                agent.bypass_change_detection().take_heading(
                    &places,
                    transform,
                    basis,
                    projection.plane().normal(),
                );
            }
        }
        if agent.velocity != velocity {
            agent.velocity = velocity;
        }
    }
    let reports = ticked.iter_mut().flat_map(|(_, (grid, holders, _))| {
        let Traffic { reports, table, .. } = &mut holders.traffic;
        let (grid, table) = (*grid, &*table);
        reports
            .drain(..)
            .map(move |(id, report)| (grid, &table[id], report))
    });
    for (grid, holder, report) in reports {
        let Ok((entity, mut agent, mut progress, mut mover, order, _, transform, basis, _)) =
            agents.get_mut(holder.entity)
        else {
            continue;
        };
        match (report, order) {
            (HolderReport::Event(AgentEvent::CellEntered(_)), _)
                if agent.cell_events == CellEvents::Off =>
            {
                continue;
            }
            (HolderReport::Event(AgentEvent::LinkReached { from, to }), _)
                if agent.enter_link(
                    progress.walker(grid),
                    from,
                    to,
                    places.position(transform, basis),
                ) =>
            {
                let (walker, shown) = (progress.walker(grid), places.position(transform, basis));
                progress.step(
                    shown,
                    walker
                        .projection()
                        .plane()
                        .at_height_of(walker.cell_to_world(from), shown),
                );
                (mover.start, progress.is_watched) =
                    (Some(to.as_vec2() + walker.centre_offset()), true);
            }
            // It ends the step through a link even if its order has ended.
            (HolderReport::Event(AgentEvent::LinkReached { .. }), _) => {}
            (_, None) => continue,
            (HolderReport::Event(AgentEvent::TerrainReached(door)), _) => agent.wait_for(door),
            (
                HolderReport::Input(OrderInput::Invalidated(Cause::GoalTaken)),
                Some((order, path)),
            ) if !mover.exclude_goal(&order.request, path.plan.cells.end()) => {
                continue;
            }
            (HolderReport::Input(OrderInput::ReachedEnd), Some((_, mut path))) => {
                let path = path.bypass_change_detection();
                path.head_for(path.plan.line.points.len(), holder.point());
            }
            _ => {}
        }
        match report {
            HolderReport::Event(event) => events.push((entity, event)),
            HolderReport::Input(input) => inbox.push((entity, input)),
            HolderReport::ExitHeld(exit) => {
                if let Err(place) = mover.avoided.binary_search(&exit.to_array()) {
                    mover.avoided.insert(place, exit.to_array());
                    inbox.invalidate(entity, Cause::BodiesInTheWay);
                }
            }
        }
    }
}

/// Moves the path's cursor to where the holder is.
#[inline]
fn publish_place(holder: &mut Holder, path: &mut Path, point: Vec2, layout: GridLayout) {
    // Within a step the waypoint stays, so neither the route nor the line need be read.
    if holder.waypoint.is_none()
        && let Some(route) = holder.route.as_ref().filter(|_| !holder.has_newer_path)
    {
        let is_entering = holder.step.is_some() && route.cells[route.passed] == holder.at;
        let next = (route.passed + usize::from(!is_entering)).min(route.cells.len() - 1);
        path.head_for(next.clamp(1, path.plan.line.points.len()), point);
        holder.waypoint = match is_entering {
            true => Some(holder.at.as_vec2()),
            false => path.plan.line.points.get(path.cursor.next).copied(),
        };
    }
    if let Some(waypoint) = holder.waypoint {
        (path.cursor.from, path.cursor.left) = (point, layout.span(waypoint - point).length());
    }
}
