//! One agent's step along its line, worked out in full.

use super::vehicle::is_tight;
use crate::smoothing::contact::crosses_edge;
use bevy::prelude::*;

use super::{
    components::{Agent, CellEvents, Drive, Facing, Gait},
    events::AgentEvent,
    progress::{CellStay, CruiseMode},
    walls::{Walls, is_passable},
};
use crate::{
    graph::view::View,
    grid::nav_grid::NavGrid,
    map::{
        projection::{GridProjection, Plane},
        sight::Sight,
    },
    request::{
        cursor::{Cursor, Segment},
        path::Path,
    },
    smoothing::{clearance::Disc, join::SAME_POINT},
    topology::line,
};

/// A step that falls short of a waypoint by this share, through rounding, reaches it.
pub const ROUNDING: f32 = 1e-5;
/// A body that is this near to where it should be has not been moved. In cells, like all below.
pub const IN_PLACE: f32 = 0.02;
/// Further than this from its line, a body needs a new path even if the way on is clear.
const FURTHEST_OFF_LINE: f32 = 2.0;
/// A body in a lane may be this much further off.
pub const WIDEST_LANE: f32 = 16.0;
/// A pushed body that has made way at the end of its path stays within this distance.
const FURTHEST_OFF_END: f32 = 1.0;
/// A body that something else moves has reached the end of its path, or a link, when this near.
const NEAR_STOP: f32 = 0.1;
/// The same for an agent with limits that nothing else moves.
const AT_STOP: f32 = 0.002;
/// This near to a bend, such a body turns.
const NEAR_BEND: f32 = 0.2;
/// This near to a bend, or past it, such a body turns if the way on is wide enough.
const APPROACHING_BEND: f32 = 0.5;
/// A line that cuts a corner can bend with less room than this, where walls keep a pushed body off.
const CORNER_ROOM: f32 = 0.3;
/// A pushed body turns when it is this near to such a bend.
pub const CORNER_REACH: f32 = 0.6;
/// A pushed body need not look for walls while it is this near to a line that they keep off.
pub const WIDE_WAY: f32 = 1.0;
/// The velocity of a steered body keeps its centre this far from walls.
const STEERED_CLEARANCE: f32 = 0.05;

/// What all agents share in one tick.
pub struct Tick<'a> {
    pub grid: &'a NavGrid,
    pub projection: GridProjection,
    pub plane: Plane,
    pub seconds: f32,
    /// How long the game may apply a velocity before it reads the next one.
    pub braking_seconds: f32,
    pub cell_length: f32,
}

impl<'a> Tick<'a> {
    pub fn new(grid: &'a NavGrid, time: Option<&Time>, fixed_time: Option<&Time<Fixed>>) -> Self {
        let seconds = time.map_or(0.0, Time::delta_secs);
        Self {
            grid,
            projection: grid.default_walker().projection(),
            plane: grid.default_walker().projection().plane(),
            seconds,
            braking_seconds: seconds.max(fixed_time.map_or(0.0, |it| it.timestep().as_secs_f32())),
            cell_length: grid.layout().cell_length(),
        }
    }

    /// The cells a second that an agent of this speed can be expected to make.
    #[inline]
    pub fn sure_pace(&self, agent: &Agent, speed: f32) -> f32 {
        let limits = agent.limits(self.seconds, self.plane.normal());
        limits.map_or(speed, |it| it.sure_speed(speed, self.cell_length)) / self.cell_length
    }

    /// `None` for an agent that the plugin moves.
    pub fn braking_for(&self, agent: &Agent) -> Option<f32> {
        (agent.drive == Drive::Game).then_some(self.braking_seconds)
    }
}

/// Who moves an agent.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Control {
    /// The follower alone, so the agent stays exactly on its line.
    Exact,
    /// The game, or its own momentum.
    Steered,
    /// A crowd, which also keeps the agent out of walls.
    Pushed,
}

/// One agent in one tick.
pub struct Walk<'a> {
    pub tick: &'a Tick<'a>,
    pub view: View<'a>,
    pub agent: &'a mut Agent,
    pub path: &'a mut Path,
    /// The position of its `Transform`, in the space of its grid.
    pub shown: Vec3,
    pub speed: f32,
    pub control: Control,
    /// As in `Progress`.
    pub has_lane: bool,
    pub report: &'a mut dyn FnMut(AgentEvent),
}

impl Walk<'_> {
    /// Takes up the line from the point where the agent is. Says whether that is possible.
    pub fn rejoin(&mut self, point: Vec2, is_escaping: bool) -> bool {
        let (line, on_line) = (&self.path.plan.line, self.path.point());
        // An exact step begins on the line, so that neither rounding nor a slow push adds up.
        if self.control == Control::Exact && point.distance(on_line) <= IN_PLACE {
            return true;
        }
        let Segment { index, from, to } = self.path.cursor.segment(line);
        let can_go_on = match self.control {
            _ if is_escaping => self.control != Control::Exact,
            Control::Pushed if self.path.is_walked() => {
                return point.distance(on_line) <= FURTHEST_OFF_END;
            }
            _ if self.path.is_walked() => {
                return point.is_finite() && self.view.cell_at(point) == self.view.cell_at(on_line);
            }
            _ if line.is_link_exit(index) => self.view.cell_at(point) == self.view.cell_at(from),
            _ => {
                let off = point.distance(from.lerp(to, line::nearest_fraction(from, to, point)));
                off <= FURTHEST_OFF_LINE + if self.has_lane { WIDEST_LANE } else { 0.0 }
                    && is_passable(self.view, point, to, self.control != Control::Exact)
            }
        };
        if can_go_on && point.is_finite() {
            self.path.head_for(self.path.cursor.next, point);
        }
        can_go_on && point.is_finite()
    }

    /// Slows a chaser that has caught up, so that it stays `distance` cells behind its target. Says
    /// whether its path is still of use, which it is not if the chaser was pushed out of range.
    pub fn keep_distance(
        &mut self,
        point: Vec2,
        distance: f32,
        target: Vec3,
        own_obstacle: Option<IRect>,
        is_jostled: bool,
    ) -> bool {
        let (grid, size) = (self.tick.grid, self.view.graph.profile.size);
        let target = grid.world_to_point(target);
        let eye = target.clamp(point, point + (size - 1) as f32);
        let (from, to) = (self.view.cell_at(eye), self.view.cell_at(target));
        let gap = self.view.shape().length(target - eye) - (distance - IN_PLACE);
        let shortest_side = grid
            .layout()
            .x_axis
            .length()
            .min(grid.layout().y_axis.length());
        let pace = gap.max(0.0) * shortest_side / self.tick.seconds;
        // The target may be nearer than that, and yet around a corner.
        if pace < self.speed
            && grid.map.contains(to)
            && grid.map.sight(from, to, own_obstacle) == Sight::Clear
        {
            // Chasers that all pressed on to the very distance would never come to rest.
            let slack = if is_jostled { IN_PLACE } else { SAME_POINT };
            self.speed = if gap > slack { pace } else { 0.0 };
        }
        let is_pushed_off = self.control != Control::Exact
            && self.path.is_walked()
            && self.view.cell_at(point) != self.view.cell_at(self.path.point());
        !(is_pushed_off && gap > 0.0)
    }

    /// Slows an agent that comes to ground before which it must wait, and pauses it there.
    pub fn approach_door(&mut self) {
        let (tick, size) = (self.tick, self.view.graph.profile.size);
        let limits = self.agent.limits(tick.seconds, tick.plane.normal());
        let seconds = tick.braking_for(self.agent).unwrap_or(tick.seconds);
        let Some(doors) = self
            .agent
            .doors
            .as_mut()
            .filter(|_| seconds > 0.0 && self.speed > 0.0)
        else {
            return;
        };
        doors.note_cell(&tick.grid.map, self.path.cell(), size);
        let near = tick.cell_length
            * if self.control == Control::Exact {
                IN_PLACE
            } else {
                NEAR_STOP
            };
        // A crowd may move it further than it walks.
        let horizon =
            near + 2.0 * limits.map_or(self.speed * seconds, |it| it.braking_distance(self.speed));
        match doors.ahead(&tick.grid.map, self.path, size, horizon) {
            Some((door, distance)) if distance <= near => {
                self.agent.wait_for(door);
                self.speed = 0.0;
                (self.report)(AgentEvent::TerrainReached(door));
            }
            Some((_, distance)) => {
                self.speed = self
                    .speed
                    .min(limits.map_or(distance / seconds, |it| it.braking_speed(distance, 0.0)))
            }
            None => {}
        }
    }

    /// Walks this far, or sets the velocity of an agent that something else
    /// moves. Returns the position to which the agent must be moved, if there is one.
    pub fn advance(&mut self, mut distance: f32) -> Option<Vec3> {
        let mut reached = None;
        let can_move = distance > 0.0;
        while !self.path.is_walked() {
            let Segment { index, from, to } = self.path.cursor.segment(&self.path.plan.line);
            if self.path.plan.line.is_link_exit(index) {
                if !can_move {
                    break;
                }
                let exit = self.take_link(self.view.cell_at(from), index, reached, &mut distance);
                self.path.head_for(index + 1, to);
                reached = exit.or(reached);
                if self.agent.link_exit.is_some() {
                    break;
                }
            } else if self.control != Control::Exact {
                let point = self.path.cursor.from;
                self.enter(self.view.cell_at(point));
                if !self.is_done_with_segment(point) {
                    self.steer(point, to);
                    break;
                }
                let is_exact =
                    self.control == Control::Steered && self.agent.drive == Drive::Plugin;
                if is_exact && self.path.plan.line.walked_to(index + 1).is_none() {
                    reached = Some(self.waypoint(index));
                    self.agent.stop_dead();
                }
                self.path.head_for(index + 1, point);
            } else {
                let ((target, heading), length) = (self.aim()?, self.path.cursor.left);
                let (walked, drag) = self.stride(to, &mut distance);
                if walked > 0.0 {
                    self.agent.velocity = heading * (self.speed / drag);
                }
                if walked < length * (1.0 - ROUNDING) {
                    self.path.cursor.left -= walked;
                    return (walked > 0.0)
                        .then(|| target - heading * self.path.cursor.left)
                        .or(reached);
                }
                reached = Some(target);
                self.path.head_for(index + 1, to);
            }
        }
        reached
    }

    /// The next waypoint and the unit vector towards it, unless a link or nothing is ahead.
    pub fn aim(&self) -> Option<(Vec3, Vec3)> {
        let (plan, Cursor { next, from, .. }) = (&self.path.plan, self.path.cursor);
        let to = plan.line.walked_to(next)?;
        let span = plan.projection.span(to - from);
        Some((
            self.waypoint(next),
            span / span.length().max(f32::MIN_POSITIVE),
        ))
    }

    /// At the height of the agent.
    fn waypoint(&self, index: usize) -> Vec3 {
        self.tick
            .plane
            .at_height_of(self.path.plan.waypoint(index), self.shown)
    }

    /// How far the agent will be from its waypoint just before it next reaches a cell's centre or
    /// border. Only there can the cells under an obstacle change.
    fn left_at_next_half_cell(&self) -> f32 {
        let (from, to) = (
            self.path.point(),
            self.path.cursor.segment(&self.path.plan.line).to,
        );
        let leaves = |shift| {
            self.view
                .shape()
                .crossings(from + shift, to + shift)
                .next()
                .map_or(0.0, |it| it.leaves)
        };
        self.path.cursor.left * (1.0 - f32::min(leaves(0.0), leaves(0.5)))
            + IN_PLACE * self.tick.cell_length
    }

    /// How the fast path can take the next steps.
    pub fn cruise_mode(&self, heading: Vec3, is_obstacle: bool) -> CruiseMode {
        let (point, graph) = (self.path.cursor.from, self.view.graph);
        let Segment { from, to, .. } = self.path.cursor.segment(&self.path.plan.line);
        match self.control {
            _ if self.agent.velocity == Vec3::ZERO => CruiseMode::Off,
            Control::Exact => CruiseMode::OnLine {
                heading,
                stop: if is_obstacle {
                    self.left_at_next_half_cell()
                } else {
                    0.0
                },
            },
            Control::Steered
                if self.agent.facing != Facing::Keep
                    || Walls::new(graph.into(), 0.0).are_beside(point) =>
            {
                CruiseMode::Off
            }
            _ if line::nearest_fraction(from, to, point) == 1.0 => CruiseMode::Off,
            _ => CruiseMode::InCell(CellStay {
                cell: self.view.cell_at(point),
                seconds: 0.0,
                centre_offset: (graph.profile.size - 1) as f32 / 2.0,
                waypoint: to,
                wide_way: (to - point).try_normalize().filter(|_| {
                    self.control == Control::Pushed
                        && Disc {
                            view: self.view,
                            radius: WIDE_WAY,
                        }
                        .clears(point, to)
                }),
            }),
        }
    }

    /// Spends `distance` on the way to `to`. Returns how far that gets, and the last cell's drag.
    fn stride(&mut self, to: Vec2, distance: &mut f32) -> (f32, f32) {
        let (length, mut drag) = (self.path.cursor.left, 1.0);
        if self.agent.gait == Gait::Even && self.agent.cell_events == CellEvents::Off {
            let walked = length.min(*distance);
            *distance -= walked;
            return (walked, drag);
        }
        let from = self.path.point();
        for crossing in self.view.shape().crossings(from, to) {
            if crossing.is_entered(from, to) {
                self.enter(crossing.cell);
            }
            drag = self.agent.gait.drag(self.view, crossing.cell);
            let needed = length * (crossing.leaves - crossing.enters) * drag;
            if *distance < needed {
                return (
                    length * crossing.enters + std::mem::take(distance) / drag,
                    drag,
                );
            }
            *distance -= needed;
        }
        (length, drag)
    }

    /// Sets the velocity towards `to`, which brakes in time not to pass it.
    fn steer(&mut self, point: Vec2, to: Vec2) {
        let projection = &self.path.plan.projection;
        let seconds = match self.agent.drive {
            _ if self.tick.seconds == 0.0 => return,
            Drive::Plugin => self.tick.seconds,
            Drive::Game => self.tick.braking_seconds,
        };
        let reach =
            self.speed / self.agent.gait.drag(self.view, self.view.cell_at(point)) * seconds;
        let shift = (to - point) * (reach / self.path.cursor.left).min(1.0);
        let from = self.path.cursor.segment(&self.path.plan.line).from;
        // On its line, a vehicle needs no help from walls, and could not follow their jolts.
        let is_on_rails = self.agent.momentum.is_some()
            && point.distance(from.lerp(to, line::nearest_fraction(from, to, point))) <= IN_PLACE;
        self.agent.velocity = match self.control {
            Control::Steered if !is_on_rails => steered_velocity(
                self.view,
                projection,
                point,
                Some(to),
                shift,
                seconds,
                self.speed,
            ),
            _ => (projection.span(shift) / seconds).clamp_length_max(self.speed),
        };
    }

    /// Whether an agent that is this far from the end of its line, or from a link, has come there.
    fn is_at_stop(&self, distance: f32) -> bool {
        let (Some(limits), Some(momentum)) = (
            self.agent
                .limits(self.tick.seconds, self.tick.plane.normal()),
            self.agent.momentum,
        ) else {
            return distance <= NEAR_STOP;
        };
        match (self.control, self.agent.drive) {
            (Control::Steered, Drive::Plugin) => {
                distance <= AT_STOP && limits.can_stop(momentum.speed)
            }
            // It rolls the rest of the way.
            _ => {
                distance <= NEAR_STOP
                    && momentum.speed
                        <= limits.braking_speed(2.0 * NEAR_STOP * self.tick.cell_length, 0.0)
            }
        }
    }

    /// Whether a body that something else moves may turn to the waypoint after the next.
    fn is_done_with_segment(&self, point: Vec2) -> bool {
        let plan = &self.path.plan;
        let Segment { index, from, to } = self.path.cursor.segment(&plan.line);
        let distance = point.distance(to);
        // Walls may keep a body from a point that is right beside them.
        let has_stopped = || {
            let centre = self.view.cell_at(to).as_vec2();
            let nearest = |clearance| Walls::new(self.view, clearance).slide(centre, to - centre);
            let left = || match self.control {
                Control::Pushed => point.distance(nearest(plan.radius)),
                // Where two walls touch, the nearest place may be on either side.
                _ => (distance - to.distance(nearest(STEERED_CLEARANCE))).max(0.0),
            };
            self.is_at_stop(distance)
                || (distance <= CORNER_REACH
                    && self.view.cell_at(point) == self.view.cell_at(to)
                    && self.is_at_stop(left()))
        };
        let Some(after) = plan.line.walked_to(index + 1) else {
            return has_stopped();
        };
        if self.agent.momentum.is_some()
            && self.control == Control::Steered
            && is_tight(self.view, to, after)
        {
            return has_stopped();
        }
        // On the way out of a wall, a cut corner may be an older wall.
        if !self.view.is_walkable(self.view.cell_at(to)) {
            return distance <= IN_PLACE / 2.0;
        }
        let disc = |radius| Disc {
            view: self.view,
            radius,
        };
        // One in a lane goes round the bend first, or it would cut across the lanes inside its own.
        let is_round = !self.has_lane
            || self
                .view
                .shape()
                .to_plane(point - to)
                .dot(self.view.shape().to_plane(after - to))
                >= 0.0;
        let may_turn = distance <= APPROACHING_BEND
            || (is_round && line::nearest_fraction(from, to, point) == 1.0);
        distance <= NEAR_BEND
            || (self.control == Control::Pushed
                && distance <= CORNER_REACH
                && !crosses_edge(self.view, point, after)
                && !disc(CORNER_ROOM).clears(to, to))
            || (may_turn && disc(plan.radius).clears(point, after))
    }

    fn enter(&mut self, cell: IVec2) {
        if self.agent.enter(cell) {
            (self.report)(AgentEvent::CellEntered(cell));
        }
    }

    /// Crosses the link to the waypoint of this index, or begins to. Returns where that gets the agent.
    fn take_link(
        &mut self,
        from: IVec2,
        index: usize,
        reached: Option<Vec3>,
        distance: &mut f32,
    ) -> Option<Vec3> {
        let to = self.view.cell_at(self.path.plan.line.points[index]);
        self.enter(from);
        (self.report)(AgentEvent::LinkReached { from, to });
        let (walker, position) = (
            self.tick.grid.walker_at(self.path.plan.kind),
            reached.unwrap_or(self.shown),
        );
        let end = match self.agent.enter_link(walker, from, to, position) {
            false => self.waypoint(index),
            true if self.agent.is_paused() => return None,
            true => self.agent.climb_on(
                walker,
                position,
                self.speed,
                self.tick.seconds,
                distance,
                self.tick.braking_for(self.agent),
            ),
        };
        if self.agent.link_exit.is_none() {
            self.enter(to);
        }
        Some(end)
    }
}

/// The velocity with which a body that is not moved along its line makes `shift`, or slides along a wall.
pub fn steered_velocity(
    view: View,
    projection: &GridProjection,
    point: Vec2,
    waypoint: Option<Vec2>,
    shift: Vec2,
    seconds: f32,
    speed: f32,
) -> Vec3 {
    let velocity = |shift| (projection.span(shift) / seconds).clamp_length_max(speed);
    let walls = Walls::new(view, STEERED_CLEARANCE);
    let walls = waypoint.map_or(walls, |it| walls.heading_for(it));
    if !walls.are_beside(point) && shift.length_squared() < 1.0 {
        return velocity(shift);
    }
    let slid = velocity(walls.slide(point, shift) - point);
    let end = point + projection.span_to_cell_space(slid) * seconds;
    // A slide through a diagonal gap may be too long for one tick. From the centre, none is.
    match (walls.is_open(end) && !crosses_edge(view, point, end)) || !walls.is_open(point) {
        true => slid,
        false => velocity(view.cell_at(point).as_vec2() - point),
    }
}
