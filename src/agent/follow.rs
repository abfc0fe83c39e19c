//! The follower: decides the step of each agent that has a line to walk.
//!
//! Most steps go a short way along a straight segment, and take the fast path here. The others are
//! worked out in full by [`Walk`].

use bevy::{
    ecs::{
        change_detection::{ContiguousMut, Tick as ChangeTick},
        query::{ArchetypeFilter, QueryData},
        system::SystemChangeTick,
    },
    prelude::*,
};

use super::{
    components::{Agent, CellEvents, Drive, Facing, Gait, Pinned},
    events::{AgentEvent, AgentEvents},
    progress::{Cruise, CruiseMode, LastWrites, Progress, Pushed, WayOut},
    walk::{CORNER_REACH, Control, ROUNDING, Tick, Walk},
};
use crate::{
    ecs::{
        place::{Hierarchy, Places},
        warnings::Warnings,
    },
    graph::view::View,
    request::{
        cursor::Cursor,
        grid_state::ActiveGrid,
        inbox::OrderInbox,
        mover::Mover,
        order::Order,
        path::Path,
        state::{Cause, OrderInput},
    },
    topology::area,
};

#[derive(QueryData)]
#[query_data(mutable)]
pub struct Follower {
    agent: &'static mut Agent,
    progress: &'static mut Progress,
    cruise: &'static mut Cruise,
    mover: &'static mut Mover,
    path: Option<&'static mut Path>,
    order: Option<&'static Order>,
    way_out: Option<&'static mut WayOut>,
    transform: &'static Transform,
    parent: Option<&'static ChildOf>,
    is_pushed: Has<Pushed>,
    is_pinned: Has<Pinned>,
}

type FastFollower = (
    Entity,
    &'static mut Agent,
    &'static mut Cruise,
    &'static mut Path,
    &'static mut Transform,
    Has<Pushed>,
    Has<ChildOf>,
);

/// Runs in two stages, for the agents that `Selected` names: those that only get a velocity, and
/// those that it moves.
pub fn follow<Selected: ArchetypeFilter + 'static>(
    active: ActiveGrid,
    (time, fixed_time): (Option<Res<Time>>, Option<Res<Time<Fixed>>>),
    mut agents: ParamSet<(
        Query<FastFollower, (Selected, Without<WayOut>)>,
        (Query<Follower>, Places),
    )>,
    escaping: Query<Entity, (Selected, With<WayOut>)>,
    (mut inbox, mut events, warnings): (ResMut<OrderInbox>, ResMut<AgentEvents>, Res<Warnings>),
    (mut last_writes, ticks): (ResMut<LastWrites>, SystemChangeTick),
    mut commands: Commands,
) {
    let Some(grid) = active.get() else { return };
    let tick = &Tick::new(grid, time.as_deref(), fixed_time.as_deref());
    last_writes.0[0] = ticks.this_run();
    let mut unusual: Vec<_> = escaping.iter().collect();
    take_usual_steps(tick, agents.p0(), ticks.last_run(), &mut unusual);
    let (mut followers, places) = agents.p1();
    for entity in unusual {
        let Ok(mut follower) = followers.get_mut(entity) else {
            continue;
        };
        let speed = follower.agent.usable_speed(entity, &warnings);
        let shown = places.position(follower.transform, follower.parent);
        let report = |event| events.push((entity, event));
        match follower.take_step(tick, speed, shown, active.state.obstacle(entity), report) {
            Some(WalkEnd::LeftWall) => _ = commands.entity(entity).try_remove::<WayOut>(),
            Some(WalkEnd::ReachedEnd) => inbox.push((entity, OrderInput::ReachedEnd)),
            Some(WalkEnd::OffPath) => inbox.invalidate(entity, Cause::OffPath),
            None => {}
        }
    }
}

/// The fast path. It lists the agents whose step is not a usual one.
fn take_usual_steps(
    tick: &Tick,
    mut followers: Query<FastFollower, impl ArchetypeFilter>,
    last_run: ChangeTick,
    unusual: &mut Vec<Entity>,
) {
    // Only a sparse component that disables entities keeps tables from being read whole.
    let Ok(tables) = followers.contiguous_iter_mut() else {
        return unusual.extend(followers.iter().map(|(entity, ..)| entity));
    };
    let mut one_of_each_table = Vec::new();
    for (entities, agents, mut cruises, paths, transforms, is_pushed, has_parent) in tables {
        let (agents, agent_ticks) = ContiguousMut::bypass_change_detection_split(agents);
        let (paths, path_ticks) = ContiguousMut::bypass_change_detection_split(paths);
        let (transforms, mut transform_ticks) =
            ContiguousMut::bypass_change_detection_split(transforms);
        let (now, mut moved) = (transform_ticks.this_run(), None);
        let is_new = |tick: &ChangeTick| {
            now.get().wrapping_sub(tick.get()) < now.get().wrapping_sub(last_run.get())
        };
        let rows = (agents.iter_mut().zip(agent_ticks.changed()))
            .zip(paths.iter_mut().zip(path_ticks.changed()))
            .zip(transforms.iter_mut().zip(transform_ticks.changed_mut()))
            .zip(cruises.bypass_change_detection().iter_mut().zip(entities));
        for ((((agent, agent_tick), (path, path_tick)), (transform, written)), (cruise, &entity)) in
            rows
        {
            let (position, cursor) = (transform.translation, &mut path.cursor);
            let is_usual = !has_parent
                && !is_new(path_tick)
                && match cruise.mode {
                    CruiseMode::OnLine
                        if !is_pushed && (!is_new(agent_tick) || keeps_heading(agent, cruise)) =>
                    {
                        let has_moved = walk_on(tick, cruise, cursor, position);
                        if has_moved {
                            // A second pass over all agents would cost more than the step itself.
                            (transform.translation, *written, moved) =
                                (cruise.shown, now, Some(entity));
                        }
                        has_moved
                    }
                    CruiseMode::InCell(cell) => {
                        steer_on(tick, cruise, cursor, agent, position, cell)
                    }
                    CruiseMode::Resting => position == cruise.shown && !is_new(agent_tick),
                    _ => false,
                };
            if !is_usual {
                unusual.push(entity);
            }
        }
        one_of_each_table.extend(moved);
    }
    // Bevy may keep a summary of a column's ticks, which only its own calls update.
    for entity in one_of_each_table {
        followers
            .get_mut(entity)
            .into_iter()
            .for_each(|mut follower| follower.4.set_changed());
    }
}

#[inline(always)]
fn walk_on(tick: &Tick, cruise: &mut Cruise, cursor: &mut Cursor, position: Vec3) -> bool {
    let distance = cruise.speed * tick.seconds;
    if !(0.0 < distance && distance < cursor.left * (1.0 - ROUNDING)) {
        return false;
    }
    if position != cruise.shown {
        // Games sort sprites by their z, and put models on the ground.
        if tick.plane.at_height_of(cruise.shown, position) != position {
            return false;
        }
        cruise.target = tick.plane.at_height_of(cruise.target, position);
    }
    cursor.left -= distance;
    cruise.shown = cruise.target - cruise.heading * cursor.left;
    true
}

#[inline]
fn steer_on(
    tick: &Tick,
    cruise: &Cruise,
    cursor: &mut Cursor,
    agent: &mut Agent,
    position: Vec3,
    cell: IVec2,
) -> bool {
    let point = tick.projection.to_cell_space(position) - cruise.centre_offset;
    let span = tick.plane.at_height_of(cruise.target, position) - position;
    let left = span.length();
    let is_usual = agent.speed == cruise.speed
        && can_cruise(agent)
        && tick.seconds > 0.0
        && area::cell_at(point) == cell
        && left > (cruise.speed * tick.braking_seconds).max(CORNER_REACH * tick.cell_length);
    if is_usual {
        (cursor.from, cursor.left) = (point, left);
        agent.velocity = span * (cruise.speed / left);
    }
    is_usual
}

/// Whether the game has left an agent that it has written to as it was.
fn keeps_heading(agent: &Agent, cruise: &Cruise) -> bool {
    agent.speed == cruise.speed
        && can_cruise(agent)
        && agent.facing == Facing::Keep
        && agent.velocity == cruise.heading * cruise.speed
}

/// Whether nothing happens to the agent at the border of a cell.
#[inline]
fn can_cruise(agent: &Agent) -> bool {
    !agent.is_paused() && agent.gait == Gait::Even && agent.cell_events == CellEvents::Off
}

/// How a step ended, if the agent does not simply walk on.
enum WalkEnd {
    LeftWall,
    ReachedEnd,
    OffPath,
}

impl FollowerItem<'_, '_> {
    fn take_step(
        &mut self,
        tick: &Tick,
        speed: f32,
        shown: Vec3,
        obstacle: Option<IRect>,
        mut report: impl FnMut(AgentEvent),
    ) -> Option<WalkEnd> {
        let (agent, progress, cruise) = (&mut *self.agent, &mut *self.progress, &mut *self.cruise);
        let was_on_line = cruise.mode == CruiseMode::OnLine && cruise.shown == shown;
        if was_on_line {
            progress.note_position(shown);
        }
        agent.velocity = Vec3::ZERO;
        *cruise = Cruise {
            mode: CruiseMode::Resting,
            shown,
            speed,
            ..default()
        };
        if agent.is_paused() {
            return None;
        }
        let walker = progress.walker(tick.grid);
        if let Some(exit) = agent.link_exit.take() {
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
            speed,
            control: match agent.drive {
                _ if self.is_pushed && !is_escaping => Control::Pushed,
                Drive::Game => Control::Steered,
                Drive::Plugin => Control::Exact,
            },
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
        if let Some(reached) = walk.advance() {
            progress.step(shown, tick.plane.at_height_of(reached, shown));
        }
        if let Some((target, heading)) = walk.aim().filter(|_| can_cruise(walk.agent)) {
            (cruise.target, cruise.heading) = (tick.plane.at_height_of(target, shown), heading);
            cruise.shown = progress.position(shown).as_vec3();
            (cruise.mode, cruise.centre_offset) = (walk.cruise_mode(), walker.centre_offset());
        }
        let is_due = self.order.is_some_and(|order| order.state().awaits_end());
        let end = match walk.path.is_walked() && !walk.agent.is_paused() {
            true if is_escaping => Some(WalkEnd::LeftWall),
            true if is_due => Some(WalkEnd::ReachedEnd),
            _ => None,
        };
        let is_done = walk.path.is_walked() && end.is_none() && walk.agent.velocity == Vec3::ZERO;
        if is_escaping || (cruise.mode == CruiseMode::Resting && !is_done) {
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
