//! Reads each soft body from the world.

use super::crowd::SoftIndex;
use crate::agent::walk::WIDEST_LANE;
use crate::agent::walls::Walls;
use crate::avoidance::local::solver::LONGEST_STRIDE;
use crate::avoidance::local::solver::Sprint;
use crate::avoidance::rules::CrowdRules;
use crate::avoidance::rules::Standing;
use crate::ecs::place::Basis;
use crate::request::mover::Formation;
use crate::request::order::Chasing;
use bevy::{ecs::query::QueryData, prelude::*};

use super::{
    body::{Body, Role},
    goal_state::GoalState,
};
use crate::{
    agent::{
        components::{Agent, Drive, Pinned},
        progress::{Cruise, CruiseMode, Led, Progress},
    },
    ecs::{
        place::{Ancestry, Places},
        warnings::Warnings,
    },
    grid::nav_grid::NavGrid,
    map::{layout::GridLayout, projection::GridProjection},
    request::{
        mover::Mover, order::Order, path::Path, path_request::AgentRadius, state::OrderState,
    },
    topology::area::MAX_COORDINATE,
};

const LARGEST_RADIUS: f32 = 64.0;
/// A body that the game has moved further than this in one tick has jumped, not walked. In cells.
const LONGEST_WALK: f32 = 2.0;
/// Where a body is put whose position is not a number, out of everyone's way.
const NOWHERE: Vec2 = Vec2::splat(4.0 * MAX_COORDINATE as f32);

/// What is read of each body in every tick.
#[derive(QueryData)]
pub struct SoftMember {
    pub entity: Entity,
    pub index: &'static SoftIndex,
    pub progress: &'static Progress,
    pub agent: Option<(&'static Agent, &'static Cruise)>,
    pub order: Option<(&'static Order, Ref<'static, Path>)>,
    pub transform: &'static Transform,
    pub basis: Basis<'static>,
    pub radius: Option<&'static AgentRadius>,
    pub rules: Option<&'static CrowdRules>,
    pub mover: Option<&'static Mover>,
    pub is_pinned: Has<Pinned>,
    pub is_led: Has<Led>,
    pub is_chasing: Has<Chasing>,
}

/// What the bodies of one grid share in one tick.
pub struct SoftTick<'a, 'w, 's> {
    pub grid: &'a NavGrid,
    pub projection: GridProjection,
    pub layout: GridLayout,
    pub places: &'a Places<'w, 's>,
    pub warnings: &'a Warnings,
    pub seconds: f32,
}

impl SoftMemberItem<'_, '_> {
    #[inline]
    pub fn load(&self, body: &mut Body, goal_state: &mut GoalState, tick: &SoftTick) {
        let &SoftTick { grid, seconds, .. } = tick;
        let point = tick.projection.to_cell_space(
            self.progress
                .position(tick.places.position(self.transform, self.basis)),
        );
        let shape = tick.projection.shape;
        // On stairs a body is on neither floor.
        let is_nowhere = !point.is_finite() || self.agent.is_some_and(|it| it.0.climb.is_some());
        let point = if is_nowhere {
            NOWHERE
        } else {
            shape.to_plane(point)
        };
        let moved = point - body.found_at.replace(point).unwrap_or(point);

        let (mut speed, mut velocity) = (0.0, Vec3::ZERO);
        if let Some((agent, cruise)) = self.agent
            && !(self.is_led || is_nowhere || self.progress.is_in_wall)
        {
            speed = agent.usable_speed(self.entity, tick.warnings);
            // The follower leaves out those who stand, so their velocity is that of the last push.
            if let Some(momentum) = agent.momentum {
                velocity = momentum.velocity();
            } else if self.order.is_some() && cruise.mode != CruiseMode::Resting {
                velocity = agent.velocity;
            }
        }
        let (role, wanted) = if velocity != Vec3::ZERO {
            (
                Role::Walking,
                shape.to_plane(tick.projection.span_to_cell_space(velocity)),
            )
        } else if speed > 0.0 && !self.is_pinned {
            (Role::Idle, Vec2::ZERO)
        } else if moved.length() > LONGEST_WALK || seconds == 0.0 {
            (Role::Solid, Vec2::ZERO)
        } else {
            (Role::Solid, moved / seconds)
        };
        *goal_state = self.goal_state(*goal_state, role);
        let is_done = |it: OrderState| it.has_final_path() && !it.awaits_end();
        if !matches!(goal_state, GoalState::BoundFor(_))
            && self
                .order
                .as_ref()
                .is_none_or(|(order, _)| is_done(order.state()))
        {
            body.memory.lingering = default();
        }

        let mut radius = self.radius.copied().unwrap_or_default().0;
        if !(0.0..=LARGEST_RADIUS).contains(&radius) {
            tick.warnings.once(
                self.entity,
                "is a SoftBody of the default size: its AgentRadius is not from 0 to 64 cells",
            );
            radius = AgentRadius::default().0;
        }
        let offset = self.progress.walker(grid).centre_offset();
        let waypoint = match (&self.agent, &self.order) {
            (
                Some((
                    ..,
                    Cruise {
                        mode: CruiseMode::InCell(stay),
                        ..
                    },
                )),
                _,
            ) if role == Role::Walking => Some(stay.waypoint + offset),
            (_, Some((_, path))) => path
                .plan
                .line
                .walked_to(path.cursor.next)
                .map(|it| it + offset),
            _ => None,
        };
        let waypoint = waypoint.map_or(point, |it| shape.to_plane(it));
        if let Some((_, path)) = self
            .order
            .as_ref()
            .filter(|it| waypoint != body.waypoint || it.1.is_changed())
        {
            self.note_course(body, path, waypoint, radius, grid);
        }
        (body.point, body.waypoint) = (point, waypoint);
        (body.role, body.wanted, body.radius) = (role, wanted, radius + offset);
        body.speed = match role {
            Role::Idle => speed / tick.layout.cell_length(),
            Role::Walking | Role::Solid => wanted.length(),
        };
        (body.top_speed, body.is_vehicle) = (speed.max(velocity.length()), false);
        if let Some(limits) = self.agent.and_then(|it| it.0.limits(seconds, Vec3::ZERO)) {
            // One that is held up never gathers speed, and must still notice the jam.
            let cell_length = tick.layout.cell_length();
            (body.speed, body.is_vehicle) = (
                body.speed
                    .max(limits.sure_speed(speed, cell_length) / cell_length),
                true,
            );
        }
        body.course.is_at_door =
            role == Role::Solid && self.agent.is_some_and(|it| it.0.is_at_door());
        body.course.may_hurry = !(body.is_vehicle || body.course.keeps_place || self.is_chasing)
            && self.agent.is_some_and(|it| it.0.drive == Drive::Plugin);
        if role != Role::Walking || !body.course.may_hurry {
            body.memory.lag = 0.0;
        }
        if role != Role::Walking {
            body.memory.lane = default();
        } else if body.memory.lane.offset != 0.0 {
            body.wanted = body.memory.lane.heading(waypoint - point) * body.speed;
        }
        body.standing = Standing::new(self.rules, 2.0 * body.radius);
        body.is_touching = false;
        body.set_walker(self.progress.kind(grid));
    }

    #[inline(never)]
    fn note_course(
        &self,
        body: &mut Body,
        path: &Path,
        waypoint: Vec2,
        radius: f32,
        grid: &NavGrid,
    ) {
        let (walker, line) = (self.progress.walker(grid), &path.plan.line);
        let in_plane = |point: Vec2| {
            walker
                .graph()
                .shape()
                .to_plane(point + walker.centre_offset())
        };
        let inward = (waypoint - in_plane(path.cursor.segment(line).from)).normalize_or_zero();
        (body.course.turn, body.course.room) =
            line.walked_to(path.cursor.next + 1)
                .map_or((0.0, 0.0), |after| {
                    let onward = (in_plane(after) - waypoint).normalize_or_zero();
                    let turn = inward.perp_dot(onward).signum();
                    let outward = -turn * (inward + onward).normalize_or_zero().perp();
                    let [from, to] = [waypoint, waypoint + outward * WIDEST_LANE]
                        .map(|it| Body::in_cell_space(walker.graph(), it));
                    (
                        turn,
                        (Walls::new(walker.graph().into(), 0.0).free_run(from, to) * WIDEST_LANE
                            - radius)
                            .max(0.0),
                    )
                });
        body.end = path.plan.cells.end();
        body.course.keeps_place = self
            .mover
            .is_some_and(|it| matches!(it.formation, Formation::Follows(_)));
    }

    /// The waypoints that a fast body may come to in this tick, after its next one.
    #[inline]
    pub fn sprint(&self, body: &Body, tick: &SoftTick) -> Option<Sprint> {
        let ((agent, _), (order, path)) = self.agent.zip(self.order.as_ref())?;
        let (mut reach, cell_length) = (body.top_speed * tick.seconds, tick.layout.cell_length());
        if reach * body.haste() <= LONGEST_STRIDE * cell_length
            || body.role != Role::Walking
            || body.is_vehicle
            || agent.doors.is_some()
            || agent.drive == Drive::Game
            || order.kept_distance().is_some()
        {
            return None;
        }
        let (walker, line) = (self.progress.walker(tick.grid), &path.plan.line);
        reach += (1.0 + body.memory.lane.offset.abs()) * cell_length - path.cursor.left;
        let ahead = (path.cursor.next + 1..).map_while(|index| {
            let point = line.walked_to(index).filter(|_| reach > 0.0)?;
            reach -= path
                .plan
                .projection
                .span(point - line.points[index - 1])
                .length();
            Some(
                tick.projection
                    .shape
                    .to_plane(point + walker.centre_offset()),
            )
        });
        let speed = body.top_speed / agent.gait.drag(walker.graph().into(), path.cell());
        Some(Sprint {
            body: self.index.0,
            waypoints: ahead.collect(),
            speed,
            passed: 0,
        })
    }

    #[inline]
    fn goal_state(&self, last: GoalState, role: Role) -> GoalState {
        match &self.order {
            Some((_, path))
                if matches!(last, GoalState::BoundFor(_))
                    && role == Role::Walking
                    && !path.is_changed() =>
            {
                last
            }
            Some((order, path)) if order.state().awaits_end() => match path.is_walked() {
                true => GoalState::GatheredAt(path.plan.cells.end()),
                false if last == GoalState::RestingAt(path.plan.cells.end()) => {
                    GoalState::RecalledTo(path.plan.cells.end())
                }
                false => GoalState::BoundFor(path.plan.cells.end()),
            },
            None if role != Role::Walking => last
                .gathered_at()
                .map_or(GoalState::None, GoalState::RestingAt),
            _ if role != Role::Walking
                && matches!(last, GoalState::GatheredAt(_) | GoalState::RestingAt(_)) =>
            {
                last
            }
            _ => GoalState::None,
        }
    }
}
