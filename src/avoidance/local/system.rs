//! Carries soft bodies from the world to the solver, and back.

use bevy::{ecs::query::QueryData, prelude::*};

use super::{
    body::{Body, BodyMemory, Role},
    gathering::{Gatherings, GoalState},
    solver::Solver,
};
use crate::{
    agent::{
        components::{Agent, Drive, Pinned, leave_crowd},
        progress::{Cruise, CruiseMode, Led, Progress, Pushed},
    },
    ecs::{
        place::{Hierarchy, Places},
        serial::Serial,
        warnings::Warnings,
    },
    grid::nav_grid::NavGrid,
    map::layout::{GridLayout, GridProjection},
    request::{
        grid_state::{ActiveGrid, GridState},
        inbox::OrderInbox,
        mover::Mover,
        order::Order,
        path::Path,
        path_request::AgentRadius,
        state::{Cause, OrderInput},
    },
    smoothing::clearance::Disc,
    topology::{area, area::MAX_COORDINATE},
};

const LARGEST_RADIUS: f32 = 64.0;
/// A body that the game has moved further than this in one tick has jumped, not walked. In cells.
const LONGEST_WALK: f32 = 2.0;
/// A bend that a solid body stands on is moved along the line by this much at a time. In cells.
const SKIRTING: f32 = 1.0;
/// Where a body is put whose position is not a number, out of everyone's way.
const NOWHERE: Vec2 = Vec2::splat(4.0 * MAX_COORDINATE as f32);

/// Makes an [`Agent`] steer round other soft bodies, as a disc of its [`AgentRadius`]. It is never
/// pushed into a wall, and in a jam it squeezes past. A group that is sent to one cell gathers
/// round it, and every member arrives.
///
/// Without an `Agent` it marks a body that the game moves, such as the player. Others keep clear of
/// that, and never move it.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gridpath::prelude::*;
/// # fn system(mut commands: Commands, player: Entity) {
/// commands.spawn((Agent::new(3.0), SoftBody, PathRequest::to(ivec2(9, 4))));
/// commands.entity(player).insert((SoftBody, AgentRadius(0.5)));
/// # }
/// ```
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default, Clone, PartialEq)]
#[require(Pushed, SoftState)]
#[type_path = "bevy_gridpath::crowds::soft"]
#[component(on_remove = leave_crowd::<Pushed>)]
#[doc(alias("RVO", "ORCA", "local avoidance", "boids"))]
pub struct SoftBody;

/// What a body keeps from tick to tick.
#[derive(Component, Default)]
pub struct SoftState {
    memory: BodyMemory,
    /// Its place in the solver.
    index: usize,
    /// Where this tick found it.
    point: Option<Vec2>,
    goal_state: GoalState,
}

#[derive(QueryData)]
#[query_data(mutable)]
pub struct SoftMember {
    entity: Entity,
    serial: &'static Serial,
    state: &'static mut SoftState,
    progress: &'static mut Progress,
    agent: Option<(&'static mut Agent, &'static mut Mover, &'static mut Cruise)>,
    order: Option<(&'static Order, &'static mut Path)>,
    transform: &'static Transform,
    parent: Option<&'static ChildOf>,
    radius: Option<&'static AgentRadius>,
    is_pinned: Has<Pinned>,
    is_led: Has<Led>,
}

/// What all bodies share in one tick.
struct SoftTick<'a, 'w, 's> {
    grid: &'a NavGrid,
    projection: GridProjection,
    layout: GridLayout,
    places: Places<'w, 's>,
    warnings: &'a Warnings,
    seconds: f32,
}

pub fn avoid(
    time: Option<Res<Time>>,
    active: ActiveGrid,
    mut members: Query<SoftMember, With<SoftBody>>,
    places: Places,
    (mut inbox, warnings): (ResMut<OrderInbox>, Res<Warnings>),
    (mut solver, mut gatherings, mut listed): (
        Local<Solver>,
        Local<Gatherings>,
        Local<Vec<(Serial, Entity)>>,
    ),
) {
    let seconds = time.map_or(0.0, |time| time.delta_secs());
    let Some(grid) = active.get() else { return };
    // A body keeps its place in the solver, where its neighbours are listed, until one comes or goes.
    let is_in_place = |it: SoftMemberReadOnlyItem| {
        listed
            .get(it.state.index)
            .is_some_and(|&(_, entity)| entity == it.entity)
    };
    if listed.len() != members.iter().len() || !members.iter().all(is_in_place) {
        *listed = members.iter().map(|it| (*it.serial, it.entity)).collect();
        listed.sort_by_key(|&(serial, _)| serial);
        for (index, &(_, entity)) in listed.iter().enumerate() {
            members
                .get_mut(entity)
                .into_iter()
                .for_each(|mut it| it.state.index = index);
        }
        solver.bodies.resize(listed.len(), Body::default());
        gatherings.goal_states.resize(listed.len(), GoalState::None);
    }
    let tick = SoftTick {
        grid,
        projection: grid.default_walker().projection(),
        layout: grid.layout(),
        places,
        warnings: &warnings,
        seconds,
    };
    members.iter_mut().for_each(|mut member| {
        let index = member.state.index;
        solver.bodies[index] = member.body(&tick);
        gatherings.goal_states[index] = member.state.goal_state;
    });
    if seconds == 0.0 {
        return;
    }
    solver.tick(seconds, &grid.graphs());
    gatherings.note_contacts(&solver, grid);
    members.iter_mut().for_each(|mut member| {
        let body = &solver.bodies[member.state.index];
        member.move_with(body, &tick);
        if let Some(input) = member.review_path(body, &gatherings, grid, &active.state) {
            inbox.push((member.entity, input));
        }
    });
}

impl SoftMemberItem<'_, '_> {
    #[inline]
    fn body(&mut self, tick: &SoftTick) -> Body {
        let &SoftTick { grid, seconds, .. } = tick;
        let point = tick.projection.to_cell_space(
            self.progress
                .position(tick.places.position(self.transform, self.parent)),
        );
        let is_nowhere = !point.is_finite();
        let point = if is_nowhere { NOWHERE } else { point };
        let before = self.state.bypass_change_detection().point.replace(point);
        let moved = point - before.unwrap_or(point);

        let (mut speed, mut velocity) = (0.0, Vec3::ZERO);
        if let Some((agent, _, cruise)) = &mut self.agent
            && !(self.is_led || is_nowhere || self.progress.is_in_wall)
        {
            // The follower leaves out those who stand, so their velocity is that of the last push.
            if agent.velocity != Vec3::ZERO
                && (self.order.is_none() || cruise.mode == CruiseMode::Resting)
            {
                agent.velocity = Vec3::ZERO;
            }
            (speed, velocity) = (
                agent.usable_speed(self.entity, tick.warnings),
                agent.velocity,
            );
        }
        let (role, wanted) = if velocity != Vec3::ZERO {
            (Role::Walking, tick.projection.span_to_cell_space(velocity))
        } else if speed > 0.0 && !self.is_pinned {
            (Role::Idle, Vec2::ZERO)
        } else if moved.length() > LONGEST_WALK || seconds == 0.0 {
            (Role::Solid, Vec2::ZERO)
        } else {
            (Role::Solid, moved / seconds)
        };
        self.state.bypass_change_detection().goal_state = self.goal_state(role);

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
            (Some((.., cruise)), _)
                if matches!(cruise.mode, CruiseMode::InCell(_)) && role == Role::Walking =>
            {
                Some(tick.projection.to_cell_space(cruise.target))
            }
            (_, Some((_, path))) => path.plan.line.walked_to(path.cursor.next).map(|_| {
                tick.projection
                    .to_cell_space(path.plan.waypoint(path.cursor.next))
            }),
            _ => None,
        };
        Body {
            point,
            waypoint: waypoint.unwrap_or(point),
            radius: radius + offset,
            wanted,
            speed: match role {
                Role::Idle => speed / tick.layout.cell_length(),
                Role::Walking | Role::Solid => wanted.length(),
            },
            role,
            walker: self.progress.kind(grid),
            is_touching: false,
            memory: self.state.memory,
        }
    }

    #[inline]
    fn goal_state(&self, role: Role) -> GoalState {
        let last = self.state.goal_state;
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
                false => GoalState::BoundFor(path.plan.cells.end()),
            },
            _ if role != Role::Walking && matches!(last, GoalState::GatheredAt(_)) => last,
            _ => GoalState::None,
        }
    }

    /// Moves the entity to where the solver has put its body.
    #[inline]
    fn move_with(&mut self, body: &Body, tick: &SoftTick) {
        let state = self.state.bypass_change_detection();
        state.memory = body.memory;
        self.progress.bypass_change_detection().is_jostled = body.is_touching;
        let moved = body.point - state.point.unwrap_or(body.point);
        let is_at_rest = body.role == Role::Idle && moved == Vec2::ZERO;
        if let Some((agent, ..)) = &mut self.agent
            && body.role != Role::Solid
            && !is_at_rest
        {
            let (span, shown) = (
                tick.layout.span(moved),
                tick.places.position(self.transform, self.parent),
            );
            agent.velocity = span / tick.seconds;
            let from = self.progress.position(shown);
            self.progress.step(
                shown,
                if agent.drive == Drive::Plugin {
                    from + span.as_dvec3()
                } else {
                    from
                },
            );
        }
    }

    /// Deals with the bodies that keep this one from its path. Returns an input for its order.
    #[inline]
    fn review_path(
        &mut self,
        body: &Body,
        gatherings: &Gatherings,
        grid: &NavGrid,
        state: &GridState,
    ) -> Option<OrderInput> {
        let ((order, path), (_, mover, cruise)) = (self.order.as_mut()?, self.agent.as_mut()?);
        let (index, path) = (self.state.index, path.bypass_change_detection());
        let mut has_arrived = gatherings.is_there(index, body, path, grid);
        if has_arrived && !path.plan.cells.is_partial() {
            let (end, offset) = (
                path.plan.cells.end(),
                grid.walker_at(body.walker).centre_offset(),
            );
            let is_inside = area::cell_at(body.point - offset) == end;
            if !is_inside && mover.exclude_goal(&order.request, end) {
                return Some(OrderInput::Invalidated(Cause::GoalTaken));
            }
            // A goal of several cells must hold on the body's own, so the body pushes on.
            has_arrived = is_inside || order.request.gathers(|it| state.obstacle(it).is_some());
        }
        let input = if has_arrived {
            self.state.goal_state = GoalState::GatheredAt(path.plan.cells.end());
            path.halt();
            Some(OrderInput::ReachedEnd)
        } else if body.is_cornered() {
            path.halt();
            Some(OrderInput::Invalidated(Cause::OffPath))
        } else {
            gatherings
                .is_kept_from_waypoint(index)
                .then(|| skirt_bend(path, grid))??;
            None
        };
        cruise.mode = CruiseMode::Off;
        input
    }
}

/// Moves a bend that the body cannot get to further along the line, if the body can see that place.
fn skirt_bend(path: &mut Path, grid: &NavGrid) -> Option<()> {
    let (line, next, point) = (&path.plan.line, path.cursor.next, path.point());
    let after = line.walked_to(next + 1)?;
    let further = line.walked_to(next)?.move_towards(after, SKIRTING);
    let sight = Disc {
        view: grid.walker_at(path.plan.kind).graph().into(),
        radius: 0.0,
    };
    sight
        .clears(point, further)
        .then(|| match further == after {
            true => path.head_for(next + 1, point),
            false => path.move_waypoint(further),
        })
}
