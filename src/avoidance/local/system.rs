//! Carries soft bodies from the world to the solver, and back.

use super::crowd::{Indexed, SoftCrowd, SoftIndex};
use crate::ecs::per_grid::PerGrid;
use crate::ecs::place::{Basis, grid_of};
use bevy::{
    ecs::query::{QueryData, QueryItem},
    prelude::*,
};

use super::{
    body::{Body, Role},
    gathering::{Gatherings, GoalState},
};
use crate::{
    agent::{
        components::{Agent, Drive, Pinned, leave_crowd},
        progress::{Cruise, CruiseMode, Led, Progress, Pushed},
    },
    ecs::{
        place::{Ancestry, Places},
        warnings::Warnings,
    },
    grid::nav_grid::NavGrid,
    map::{layout::GridLayout, projection::GridProjection},
    request::{
        grid_state::{ActiveGrids, GridState},
        inbox::OrderInbox,
        mover::Mover,
        order::Order,
        path::Path,
        path_request::AgentRadius,
        state::{Cause, OrderInput, OrderState},
    },
    smoothing::clearance::Disc,
    topology::area::MAX_COORDINATE,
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
#[require(Pushed, SoftIndex)]
#[type_path = "bevy_gridpath::crowds::soft"]
#[component(on_remove = leave_crowd::<Pushed>)]
#[doc(alias("RVO", "ORCA", "local avoidance", "boids"))]
pub struct SoftBody;

/// What is read of each body in every tick.
#[derive(QueryData)]
pub struct SoftMember {
    entity: Entity,
    index: &'static SoftIndex,
    progress: &'static Progress,
    agent: Option<(&'static Agent, &'static Cruise)>,
    order: Option<(&'static Order, Ref<'static, Path>)>,
    transform: &'static Transform,
    basis: Basis<'static>,
    radius: Option<&'static AgentRadius>,
    is_pinned: Has<Pinned>,
    is_led: Has<Led>,
}

/// What is written.
#[derive(QueryData)]
#[query_data(mutable)]
pub struct SoftMover {
    index: &'static SoftIndex,
    progress: &'static mut Progress,
    agent: &'static mut Agent,
    transform: &'static Transform,
    basis: Basis<'static>,
}

type Routed = (
    &'static Order,
    &'static mut Path,
    &'static mut Mover,
    &'static mut Cruise,
);
/// What the bodies of one grid share in one tick.
struct SoftTick<'a, 'w, 's> {
    grid: &'a NavGrid,
    projection: GridProjection,
    layout: GridLayout,
    places: &'a Places<'w, 's>,
    warnings: &'a Warnings,
    seconds: f32,
}

pub fn avoid(
    time: Option<Res<Time>>,
    active: ActiveGrids,
    mut members: ParamSet<(
        Query<Indexed, With<SoftBody>>,
        Query<SoftMember, With<SoftBody>>,
        Query<SoftMover, (With<SoftBody>, Without<Led>)>,
        Query<Routed>,
    )>,
    places: Places,
    (mut inbox, warnings): (ResMut<OrderInbox>, Res<Warnings>),
    mut crowds: Local<PerGrid<SoftCrowd>>,
) {
    let seconds = time.map_or(0.0, |time| time.delta_secs());
    crowds.list(members.p0());
    let ready = crowds.iter_mut().filter_map(|(id, crowd)| {
        let (grid, state) = active.get(id)?;
        if crowd.version.replace(grid.version()) != crowd.version {
            crowd
                .solver
                .bodies
                .iter_mut()
                .for_each(|it| it.open_cell = None);
        }
        let tick = SoftTick {
            grid,
            projection: grid.default_walker().projection(),
            layout: grid.layout(),
            places: &places,
            warnings: &warnings,
            seconds,
        };
        Some((id, (crowd, tick, state)))
    });
    let mut ready = PerGrid::from_iter(ready);
    for member in &members.p1() {
        if let Some((crowd, tick, _)) = ready.get_mut(grid_of(member.basis)) {
            let index = member.index.0;
            member.load(
                &mut crowd.solver.bodies[index],
                &mut crowd.gatherings.goal_states[index],
                tick,
            );
        }
    }
    let mut routed = members.p3();
    for (_, (crowd, tick, state)) in ready.iter_mut().filter(|_| seconds > 0.0) {
        let (
            SoftCrowd {
                entities,
                solver,
                gatherings,
                ..
            },
            grid,
        ) = (&mut **crowd, tick.grid);
        solver.tick(seconds, &grid.graphs());
        gatherings.note_contacts(solver, grid);
        for (index, (body, &entity)) in solver.bodies.iter().zip(&*entities).enumerate() {
            if (gatherings.has_contact(index) || body.is_cornered())
                && let Ok(parts) = routed.get_mut(entity)
                && let Some(input) = review_path(parts, index, body, gatherings, grid, state)
            {
                inbox.push((entity, input));
            }
        }
    }
    for mut member in &mut members.p2() {
        if let Some((crowd, tick, _)) = ready.get(grid_of(member.basis)) {
            member.move_with(&crowd.solver.bodies[member.index.0], tick);
        }
    }
}

impl SoftMemberItem<'_, '_> {
    #[inline]
    fn load(&self, body: &mut Body, goal_state: &mut GoalState, tick: &SoftTick) {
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
            if self.order.is_some() && cruise.mode != CruiseMode::Resting {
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
        (body.point, body.waypoint) = (point, waypoint.map_or(point, |it| shape.to_plane(it)));
        (body.role, body.wanted, body.radius) = (role, wanted, radius + offset);
        body.speed = match role {
            Role::Idle => speed / tick.layout.cell_length(),
            Role::Walking | Role::Solid => wanted.length(),
        };
        body.is_touching = false;
        body.set_walker(self.progress.kind(grid));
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
                false => GoalState::BoundFor(path.plan.cells.end()),
            },
            _ if role != Role::Walking && matches!(last, GoalState::GatheredAt(_)) => last,
            _ => GoalState::None,
        }
    }
}

impl SoftMoverItem<'_, '_> {
    /// Moves the entity to where the solver has put its body.
    #[inline]
    fn move_with(&mut self, body: &Body, tick: &SoftTick) {
        self.progress.bypass_change_detection().is_jostled = body.is_touching;
        let moved = body.point - body.found_at.unwrap_or(body.point);
        if body.role != Role::Walking && moved == Vec2::ZERO {
            if self.agent.velocity != Vec3::ZERO
                && !self.progress.is_in_wall
                && self.agent.climb.is_none()
            {
                self.agent.velocity = Vec3::ZERO;
            }
        } else if body.role != Role::Solid && tick.seconds > 0.0 {
            let span = tick.layout.span(tick.projection.shape.to_cell_space(moved));
            let shown = tick.places.position(self.transform, self.basis);
            self.agent.velocity = span / tick.seconds;
            let from = self.progress.position(shown);
            let to = match self.agent.drive {
                Drive::Plugin => from + span.as_dvec3(),
                Drive::Game => from,
            };
            self.progress.step(shown, to);
        }
    }
}

/// Deals with the bodies that keep the one of this index from its path. Returns an input for its order.
fn review_path(
    (order, mut path, mut mover, mut cruise): QueryItem<Routed>,
    index: usize,
    body: &Body,
    gatherings: &mut Gatherings,
    grid: &NavGrid,
    state: &GridState,
) -> Option<OrderInput> {
    let path = path.bypass_change_detection();
    let mut has_arrived = gatherings.is_there(index, body, path, grid);
    if has_arrived && !path.plan.cells.is_partial() {
        let (end, offset) = (
            path.plan.cells.end(),
            grid.walker_at(body.walker).centre_offset(),
        );
        let shape = grid.movement().shape();
        let is_inside = shape.cell_at(shape.to_cell_space(body.point) - offset) == end;
        if !is_inside && mover.exclude_goal(&order.request, end) {
            return Some(OrderInput::Invalidated(Cause::GoalTaken));
        }
        // A goal of several cells must hold on the body's own, so the body pushes on.
        has_arrived = is_inside || order.request.gathers(|it| state.obstacle(it).is_some());
    }
    let input = if has_arrived {
        gatherings.goal_states[index] = GoalState::GatheredAt(path.plan.cells.end());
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
