//! The follower: decides the step of each agent that has a line to walk.
//!
//! Most steps go a short way along a straight segment, and take the fast path here. The others are
//! worked out in full by [`Walk`].

use bevy::{
    ecs::{
        change_detection::Tick as ChangeTick,
        query::{QueryData, QueryFilter},
        system::SystemChangeTick,
    },
    prelude::*,
};

use super::{
    components::{Agent, CellEvents, Drive, Facing, Gait, Pinned},
    events::{AgentEvent, AgentEvents},
    progress::{Cruise, CruiseMode, Progress, Pushed, WayOut},
    walk::{CORNER_REACH, Control, ROUNDING, Tick, Walk},
};
use crate::{
    ecs::{
        place::{Hierarchy, Places},
        warnings::Warnings,
    },
    graph::view::View,
    request::{
        grid_state::ActiveGrid,
        inbox::OrderInbox,
        mover::Mover,
        order::Order,
        path::Path,
        state::{Cause, OrderInput},
    },
    topology::area,
};

/// When the fast path last wrote transforms. Those with this tick have not been moved by the game.
#[derive(Resource, Default)]
pub struct LastCruise(pub ChangeTick);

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

/// Runs in two stages, for the agents that `Stage` selects: those that only get a velocity, and
/// those that it moves.
pub fn follow<Selected: QueryFilter + 'static>(
    active: ActiveGrid,
    (time, fixed_time): (Option<Res<Time>>, Option<Res<Time<Fixed>>>),
    mut agents: ParamSet<(
        Query<FastFollower, (Selected, Without<WayOut>)>,
        (Query<Follower>, Places),
    )>,
    escaping: Query<Entity, (Selected, With<WayOut>)>,
    (mut inbox, mut events, warnings): (ResMut<OrderInbox>, ResMut<AgentEvents>, Res<Warnings>),
    (mut last_cruise, ticks): (ResMut<LastCruise>, SystemChangeTick),
    mut commands: Commands,
) {
    let Some(grid) = active.get() else { return };
    let tick = &Tick::new(grid, time.as_deref(), fixed_time.as_deref());
    last_cruise.0 = ticks.this_run();
    let mut unusual: Vec<_> = escaping.iter().collect();
    agents.p0().iter_mut().for_each(
        |(entity, agent, mut cruise, path, transform, is_pushed, has_parent)| {
            if has_parent
                || path.is_changed()
                || !take_usual_step(
                    tick,
                    cruise.bypass_change_detection(),
                    agent,
                    path,
                    transform,
                    is_pushed,
                )
            {
                unusual.push(entity);
            }
        },
    );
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

/// The fast path. Says whether the step was a usual one.
#[inline(always)]
fn take_usual_step(
    tick: &Tick,
    cruise: &mut Cruise,
    mut agent: Mut<Agent>,
    mut path: Mut<Path>,
    mut transform: Mut<Transform>,
    is_pushed: bool,
) -> bool {
    let (position, distance) = (transform.translation, cruise.speed * tick.seconds);
    let is_same_pace =
        |agent: &Agent| agent.speed == cruise.speed && can_cruise(agent) && distance > 0.0;
    match cruise.mode {
        CruiseMode::OnLine if !is_pushed && distance > 0.0 => {
            let cursor = &mut path.bypass_change_detection().cursor;
            let is_unchanged = !agent.is_changed()
                || (is_same_pace(&agent)
                    && agent.facing == Facing::Keep
                    && agent.velocity == cruise.heading * cruise.speed);
            if !is_unchanged || distance >= cursor.left * (1.0 - ROUNDING) {
                return false;
            }
            if position != cruise.shown {
                // Games sort sprites by their z, and put models on the ground.
                if tick.plane.at_height_of(cruise.shown, position) != position {
                    return false;
                }
                cruise.target = tick.plane.at_height_of(cruise.target, position);
            }
            // A second pass over all agents would cost more than the step, so this writes it.
            cursor.left -= distance;
            cruise.shown = cruise.target - cruise.heading * cursor.left;
            transform.translation = cruise.shown;
            true
        }
        CruiseMode::InCell(cell) if is_same_pace(&agent) => {
            let Path { plan, cursor } = path.bypass_change_detection();
            let point = plan.projection.to_cell_space(position);
            let span = tick.plane.at_height_of(cruise.target, position) - position;
            let left = span.length();
            let is_usual = area::cell_at(point) == cell
                && left
                    > (cruise.speed * tick.braking_seconds).max(CORNER_REACH * tick.cell_length);
            if is_usual {
                (cursor.from, cursor.left) = (point, left);
                agent.velocity = span * (cruise.speed / left);
            }
            is_usual
        }
        CruiseMode::Resting => position == cruise.shown && !agent.is_changed(),
        _ => false,
    }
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
            (None, Some(path)) if self.order.is_some() && !progress.is_in_wall => {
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
            cruise.mode = walk.cruise_mode();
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
