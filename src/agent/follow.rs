//! The follower: decides the step of each agent that has a line to walk.
//!
//! Most steps go a short way along a straight segment, and take the fast path in `cruise`. The others are
//! worked out in full by [`Walk`].

use super::components::AtLinks;
use crate::agent::vehicle::Vehicle;
use crate::agent::walk::steered_velocity;
use crate::ecs::per_grid::PerGrid;
use crate::ecs::place::{Basis, grid_of};
use bevy::{
    ecs::{
        query::{ArchetypeFilter, QueryData},
        system::SystemChangeTick,
    },
    prelude::*,
};

use super::{
    components::{Agent, Drive, Pinned},
    cruise::{FastFollower, can_cruise, take_usual_steps},
    events::{AgentEvent, AgentEvents},
    progress::{Cruise, CruiseMode, LastWrites, Progress, Pushed, Stepping, Unsettled, WayOut},
    walk::{Control, Tick, Walk},
};
use crate::{
    ecs::{
        place::{Ancestry, Places},
        serial::Serial,
        warnings::Warnings,
    },
    graph::view::View,
    request::{
        grid_state::ActiveGrids,
        inbox::OrderInbox,
        mover::Mover,
        obstacle::Obstacle,
        order::Order,
        path::Path,
        state::{Cause, OrderInput},
    },
    topology::area,
};

/// A turn keeps this much more from walls than a body needs. In cells.
const TURN_MARGIN: f32 = 0.1;
const CORNER_HOP: f32 = 0.06;

#[derive(QueryData)]
#[query_data(mutable)]
pub struct Follower {
    serial: &'static Serial,
    agent: &'static mut Agent,
    progress: &'static mut Progress,
    cruise: &'static mut Cruise,
    mover: &'static mut Mover,
    path: Option<&'static mut Path>,
    order: Option<&'static Order>,
    way_out: Option<&'static mut WayOut>,
    transform: &'static Transform,
    basis: Basis<'static>,
    obstacle: Option<&'static Obstacle>,
    is_pushed: Has<Pushed>,
    is_pinned: Has<Pinned>,
    is_unsettled: Has<Unsettled>,
}

/// Runs in two stages, for the agents that `Selected` names: those that only get a velocity, and
/// those that it moves.
pub fn follow<Selected: ArchetypeFilter + 'static>(
    active: ActiveGrids,
    (time, fixed_time): (Option<Res<Time>>, Option<Res<Time<Fixed>>>),
    mut agents: ParamSet<(
        Query<FastFollower, (Selected, Without<WayOut>, Without<Unsettled>)>,
        (Query<Follower>, Places),
    )>,
    always_unusual: Query<Entity, (Selected, Or<(With<WayOut>, With<Unsettled>)>)>,
    (mut inbox, mut events, warnings): (ResMut<OrderInbox>, ResMut<AgentEvents>, Res<Warnings>),
    (mut last_writes, ticks, mut stepping): (
        ResMut<LastWrites>,
        SystemChangeTick,
        ResMut<Stepping>,
    ),
    mut commands: Commands,
) {
    let tick = |grid| Tick::new(grid, time.as_deref(), fixed_time.as_deref());
    let grid_ticks = PerGrid::from_iter(active.iter().map(|(id, grid, _)| (id, tick(grid))));
    let Some(seconds) = grid_ticks.iter().next().map(|(_, it)| it.seconds) else {
        return;
    };
    last_writes.0[0] = ticks.this_run();
    let mut unusual: Vec<_> = always_unusual.iter().collect();
    take_usual_steps(
        &grid_ticks,
        seconds,
        agents.p0(),
        ticks.last_run(),
        &mut unusual,
    );
    let (mut followers, places) = agents.p1();
    if active
        .state
        .grids
        .iter()
        .any(|(_, it)| !it.obstacles.is_empty())
    {
        unusual.sort_by_cached_key(|&entity| followers.get(entity).ok().map(|it| *it.serial));
    }
    let mut claims = PerGrid::default();
    for entity in unusual {
        let Ok(mut follower) = followers.get_mut(entity) else {
            continue;
        };
        let id = grid_of(follower.basis);
        let Some((tick, state)) = grid_ticks.get(id).zip(active.state.grids.get(id)) else {
            continue;
        };
        let speed = follower.agent.usable_speed(entity, &warnings);
        let shown = places.position(follower.transform, follower.basis);
        let target = follower.order.and_then(|order| {
            Some((
                order.kept_distance()?,
                places.locate(id, order.request.target()?).ok()?,
            ))
        });
        if follower.cruise.last_run != ticks.last_run() {
            follower.cruise.mode = CruiseMode::Off;
        }
        let situation = Situation {
            speed,
            shown,
            obstacle: state.obstacle(entity),
            target,
        };
        let report = |event| events.push((entity, event));
        if follower.agent.momentum.is_some() {
            follower.agent.take_heading(
                &places,
                follower.transform,
                follower.basis,
                tick.plane.normal(),
            );
        }
        let end = follower.take_step(tick, situation, claims.entry(id), report);
        follower.keep_to_limits(tick, speed, shown, state.obstacle(entity));
        match end {
            Some(WalkEnd::LeftWall) => _ = commands.entity(entity).try_remove::<WayOut>(),
            Some(WalkEnd::ReachedEnd) => inbox.push((entity, OrderInput::ReachedEnd)),
            Some(WalkEnd::OffPath) => inbox.invalidate(entity, Cause::OffPath),
            None => {}
        }
        if follower.is_unsettled
            && follower.agent.link_exit.is_none()
            && !follower.agent.is_rolling()
        {
            commands.entity(entity).try_remove::<Unsettled>();
        }
        follower.cruise.last_run = ticks.this_run();
        stepping.0.extend((!follower.is_pushed).then_some(entity));
    }
}

/// What the world says about one agent.
struct Situation {
    speed: f32,
    /// The position of its `Transform`, in the space of its grid.
    shown: Vec3,
    obstacle: Option<IRect>,
    /// For a chaser that has caught up: the distance to keep, in cells, and where its target is.
    target: Option<(f32, Vec3)>,
}

/// How a step ended, if the agent does not simply walk on.
enum WalkEnd {
    LeftWall,
    ReachedEnd,
    OffPath,
}

/// The grid shows an obstacle's step only in the next tick, so two could step into one cell. Says
/// whether this one is the first to claim the cells that it is about to cover.
fn claims_cells(walk: &Walk, obstacle: Obstacle, claims: &mut Vec<IRect>) -> bool {
    let (path, tick) = (&*walk.path, walk.tick);
    let [now, next] = [path.point(), path.point_after(walk.speed * tick.seconds)]
        .map(|point| obstacle.cells_at(tick.grid, path.plan.projection.to_world(point)));
    let Some(next) = next.filter(|_| next != now && walk.speed > 0.0) else {
        return true;
    };
    let is_first = claims
        .iter()
        .all(|&claim| area::overlap(claim, next).is_none());
    claims.extend(is_first.then_some(next));
    is_first
}

impl FollowerItem<'_, '_> {
    /// Makes the velocity that an agent with limits wants into the one that it can have.
    fn keep_to_limits(&mut self, tick: &Tick, speed: f32, shown: Vec3, obstacle: Option<IRect>) {
        let Some((limits, mut momentum)) = self
            .agent
            .limits(tick.seconds, tick.plane.normal())
            .zip(self.agent.momentum)
        else {
            return;
        };
        if self.agent.link_exit.is_some() {
            return;
        } else if self.progress.is_in_wall || self.way_out.is_some() {
            return self.agent.stop_dead();
        }
        let (walker, position) = (
            self.progress.walker(tick.grid),
            self.progress.position(shown),
        );
        let (overrides, projection) = (walker.ignoring(obstacle), walker.projection());
        let (view, point) = (
            View::new(walker.graph(), &overrides),
            projection.to_cell_space(position),
        );
        let (wanted, path) = (self.agent.velocity, self.path.as_deref());
        let dodge = if self.is_pushed {
            self.progress.dodge
        } else {
            Vec3::ZERO
        };
        if tick.seconds > 0.0 && point.is_finite() {
            let clearance = path
                .filter(|_| self.is_pushed)
                .map_or(0.0, |it| it.plan.radius.min(0.5))
                + TURN_MARGIN;
            let vehicle = Vehicle {
                view,
                projection,
                limits,
                cell_length: tick.cell_length,
                clearance,
                point,
            };
            vehicle.drive(
                &mut momentum,
                (wanted + dodge).clamp_length_max(wanted.length()),
                path,
            );
        }
        let (mut velocity, seconds) = (
            momentum.velocity(),
            tick.braking_for(&self.agent).unwrap_or(tick.seconds),
        );
        let is_soft = self.is_pushed && self.agent.drive == Drive::Plugin;
        if !is_soft && seconds > 0.0 && momentum.speed > 0.0 {
            let waypoint = path.and_then(|it| it.plan.line.walked_to(it.cursor.next));
            let shift = projection.span_to_cell_space(velocity * seconds);
            // It hops over the point at which two walls touch.
            let fastest = momentum.speed
                + if self.agent.drive == Drive::Plugin {
                    CORNER_HOP * tick.cell_length / seconds
                } else {
                    0.0
                };
            let fastest = fastest.min(speed.max(momentum.speed));
            velocity =
                steered_velocity(view, &projection, point, waypoint, shift, seconds, fastest);
            momentum.collide(limits, velocity, tick.cell_length);
            if self.agent.drive == Drive::Plugin {
                self.progress
                    .step(shown, position + (velocity * seconds).as_dvec3());
            }
        }
        (self.agent.velocity, self.agent.momentum) = (velocity, Some(momentum));
        if velocity != Vec3::ZERO || momentum.speed > 0.0 {
            self.cruise.mode = CruiseMode::Off;
        }
    }

    fn take_step(
        &mut self,
        tick: &Tick,
        Situation {
            speed,
            shown,
            obstacle,
            target,
        }: Situation,
        claims: &mut Vec<IRect>,
        mut report: impl FnMut(AgentEvent),
    ) -> Option<WalkEnd> {
        let (agent, progress, cruise) = (&mut *self.agent, &mut *self.progress, &mut *self.cruise);
        let (was_on_line, seconds) = match (cruise.mode, &self.path) {
            (CruiseMode::OnLine { heading, .. }, Some(path)) if !path.is_changed() => (
                cruise.target - heading * path.cursor.left == shown,
                tick.seconds,
            ),
            (CruiseMode::InCell(stay), _) => (false, tick.seconds + stay.seconds),
            _ => (false, tick.seconds),
        };
        if was_on_line {
            progress.note_position(shown);
        }
        agent.velocity = Vec3::ZERO;
        *cruise = Cruise {
            mode: CruiseMode::Resting,
            target: shown,
            speed,
            ..default()
        };
        if agent.is_paused() {
            return None;
        }
        let walker = progress.walker(tick.grid);
        let mut distance = speed * tick.seconds;
        if let Some((climb, exit)) = agent.climb.zip(agent.link_exit) {
            cruise.mode = CruiseMode::Off;
            if agent.at_links == AtLinks::Cross
                && !climb.passes(walker, exit, shown, agent.drive == Drive::Game)
            {
                (agent.climb, agent.link_exit, self.mover.start) = (None, None, None);
                self.path.iter_mut().for_each(|path| path.halt());
                return Some(WalkEnd::OffPath);
            }
            let from = progress.position(shown).as_vec3();
            progress.step(
                shown,
                agent.climb_on(
                    walker,
                    from,
                    speed,
                    tick.seconds,
                    &mut distance,
                    tick.braking_for(agent),
                ),
            );
            if agent.link_exit.is_some() {
                let left =
                    Vec2::X * climb.position_on(walker, exit).distance(shown) / tick.cell_length;
                if progress
                    .headway
                    .watch(left, tick.seconds, tick.sure_pace(agent, speed))
                {
                    report(AgentEvent::Stuck);
                }
                return None;
            }
            if self.order.is_some() && agent.enter(exit) {
                report(AgentEvent::CellEntered(exit));
            }
            agent.velocity = Vec3::ZERO;
            self.mover.start.take_if(|_| self.way_out.is_none());
        } else if let Some(exit) = agent.link_exit.take() {
            progress.step(
                shown,
                tick.plane.at_height_of(walker.cell_to_world(exit), shown),
            );
            self.mover.start.take_if(|_| self.way_out.is_none());
        }
        let is_escaping = self.way_out.is_some();
        let path = match (&mut self.way_out, &mut self.path) {
            (Some(_), _) if self.is_pinned && self.order.is_none() => return None,
            (Some(way_out), _) => &mut way_out.0,
            (None, Some(path))
                if self.order.is_some_and(Order::is_active) && !progress.is_in_wall =>
            {
                path.bypass_change_detection()
            }
            _ => return None,
        };
        let overrides = walker.ignoring(obstacle);
        let mut walk = Walk {
            tick,
            view: View::new(walker.graph(), &overrides),
            shown: progress.position(shown).as_vec3(),
            speed,
            control: match agent.drive {
                _ if self.is_pushed && !is_escaping => Control::Pushed,
                Drive::Game => Control::Steered,
                Drive::Plugin if agent.momentum.is_some() && !is_escaping => Control::Steered,
                Drive::Plugin => Control::Exact,
            },
            has_lane: progress.has_lane && self.is_pushed,
            agent,
            path,
            report: &mut report,
        };
        let point = walk
            .path
            .plan
            .projection
            .to_cell_space(progress.position(shown));
        if walk.path.plan.kind != progress.kind(tick.grid)
            || !(was_on_line || walk.rejoin(point, is_escaping))
        {
            walk.path.halt();
            return Some(WalkEnd::OffPath);
        }
        if let Some((distance, target)) = target.filter(|_| !is_escaping)
            && !walk.keep_distance(
                point,
                distance,
                target,
                obstacle,
                self.is_pushed && progress.is_jostled,
            )
        {
            return Some(WalkEnd::OffPath);
        }
        let setbacks = self
            .order
            .filter(|_| obstacle.is_some())
            .map_or(0, |order| order.setbacks.in_a_row);
        if progress.headway.backs_off(
            *self.serial,
            setbacks,
            speed * tick.seconds / tick.cell_length,
        ) && !is_escaping
        {
            walk.speed = 0.0;
        }
        if walk.agent.doors.is_some() && !is_escaping {
            walk.approach_door();
        }
        // Last, so that one which stands for another reason keeps nobody out.
        if self
            .obstacle
            .is_some_and(|&it| !claims_cells(&walk, it, claims))
        {
            walk.speed = 0.0;
            walk.agent.stop_dead();
        } // What is left of the tick after the end of stairs.
        if distance < speed * tick.seconds {
            walk.speed *= distance / (speed * tick.seconds);
        }
        if let Some(reached) = walk.advance(walk.speed * tick.seconds) {
            progress.step(shown, reached);
        }
        let pace = tick.sure_pace(
            walk.agent,
            walk.speed / walk.agent.gait.drag(walk.view, walk.view.cell_at(point)),
        );
        if walk.control == Control::Exact || walk.speed < speed || speed == 0.0 {
            progress.headway.restart(point);
        } else if !walk.path.is_walked() && progress.headway.watch(point, seconds, pace) {
            (walk.report)(AgentEvent::Stuck);
        }
        if let Some((target, heading)) = walk
            .aim()
            .filter(|_| can_cruise(walk.agent) && target.is_none())
        {
            (cruise.target, cruise.mode) =
                (target, walk.cruise_mode(heading, self.obstacle.is_some()));
        }
        let is_due = self.order.is_some_and(|order| order.state().awaits_end());
        let end = match walk.path.is_walked()
            && !walk.agent.is_paused()
            && walk.agent.link_exit.is_none()
        {
            true if is_escaping => Some(WalkEnd::LeftWall),
            true if is_due => Some(WalkEnd::ReachedEnd),
            _ => None,
        };
        let is_done = walk.path.is_walked() && end.is_none() && walk.agent.velocity == Vec3::ZERO;
        if is_escaping
            || walk.agent.climb.is_some()
            || (cruise.mode == CruiseMode::Resting && !is_done)
        {
            cruise.mode = CruiseMode::Off;
        }
        if let Some(exit) = walk.agent.link_exit {
            (self.mover.start, progress.is_watched) =
                (Some(exit.as_vec2() + walker.centre_offset()), true);
        } else if matches!(end, Some(WalkEnd::LeftWall)) {
            (self.mover.start, progress.is_in_wall) = (None, false);
            (walk.agent.surroundings, walk.agent.velocity) = (None, Vec3::ZERO);
        }
        end
    }
}
