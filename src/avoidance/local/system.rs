//! Carries soft bodies from the world to the solver, and back.

use super::crowd::{Indexed, SoftCrowd, SoftIndex};
use super::detour;
use super::{bottleneck, detour::Alert};
use crate::avoidance::local::load::SoftMember;
use crate::avoidance::local::load::SoftTick;
use crate::avoidance::local::solver::Arena;
use crate::avoidance::rules::CrowdId;
use crate::avoidance::rules::CrowdRules;
use crate::avoidance::rules::PerCrowd;
use crate::ecs::place::Basis;
use bevy::{
    ecs::query::{QueryData, QueryItem},
    prelude::*,
};

use super::{
    body::{Body, Role},
    gathering::Gatherings,
    goal_state::GoalState,
};
use crate::{
    agent::{
        components::{Agent, Drive, leave_crowd},
        progress::{Cruise, CruiseMode, Led, Progress, Pushed},
    },
    ecs::{
        place::{Ancestry, Places},
        warnings::Warnings,
    },
    grid::nav_grid::NavGrid,
    request::{
        grid_state::{ActiveGrids, GridState},
        inbox::OrderInbox,
        mover::Mover,
        order::Order,
        path::Path,
        state::{Cause, OrderInput},
    },
    smoothing::clearance::Disc,
};

/// A bend that a solid body stands on is moved along the line by this much at a time. In cells.
const SKIRTING: f32 = 1.0;

/// Makes an [`Agent`] steer round other soft bodies, as a disc of its
/// [`AgentRadius`](crate::AgentRadius). It is never pushed into a wall, and in a jam it squeezes
/// past. A group that is sent to one cell gathers round it, and every member arrives.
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

/// What is written.
#[derive(QueryData)]
#[query_data(mutable)]
pub struct SoftMover {
    index: &'static SoftIndex,
    progress: &'static mut Progress,
    agent: &'static mut Agent,
    transform: &'static Transform,
    basis: Basis<'static>,
    rules: Option<&'static CrowdRules>,
}

type Routed = (
    &'static Order,
    &'static mut Path,
    &'static mut Mover,
    &'static mut Cruise,
);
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
    mut crowds: Local<PerCrowd<SoftCrowd>>,
) {
    let seconds = time.map_or(0.0, |time| time.delta_secs());
    crowds.list(members.p0());
    let ready = crowds.iter_mut().filter_map(|(id, crowd)| {
        let (grid, state) = active.get(id.grid)?;
        if crowd.version.replace(grid.version()) != crowd.version {
            crowd
                .solver
                .bodies
                .iter_mut()
                .for_each(|it| it.open_cell = None);
        }
        crowd.solver.sprints.clear();
        crowd.fastest = 0.0;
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
    let mut ready = PerCrowd::from_iter(ready);
    let loaded = members.p1();
    for member in &loaded {
        if let Some((crowd, tick, _)) = ready.get_mut(CrowdId::of(member.basis, member.rules)) {
            let index = member.index.0;
            let body = &mut crowd.solver.bodies[index];
            member.load(body, &mut crowd.gatherings.goal_states[index], tick);
            let target = member
                .order
                .as_ref()
                .filter(|_| member.is_chasing)
                .and_then(|it| it.0.request.target());
            let target = target.and_then(|it| Some((it, loaded.get(it).ok()?.index.0)));
            body.course.target = target
                .filter(|&(it, index)| crowd.entities.get(index) == Some(&it))
                .map(|it| it.1 as u32);
            crowd.fastest = crowd.fastest.max(if body.role == Role::Walking {
                body.speed
            } else {
                0.0
            });
            crowd.solver.sprints.extend(member.sprint(body, tick));
        }
    }
    let mut routed = members.p3();
    for (_, (crowd, tick, state)) in ready.iter_mut().filter(|_| seconds > 0.0) {
        let (
            SoftCrowd {
                entities,
                solver,
                gatherings,
                fastest,
                ..
            },
            grid,
        ) = (&mut **crowd, tick.grid);
        let (graphs, shape) = (&grid.graphs(), tick.projection.shape);
        let axes = [Vec2::X, Vec2::Y].map(|axis| tick.layout.span(shape.to_cell_space(axis)));
        solver.tick(seconds, *fastest, &Arena { graphs, axes });
        for sprint in solver.sprints.iter().filter(|it| it.passed > 0) {
            if let Ok((_, mut path, _, mut cruise)) = routed.get_mut(entities[sprint.body]) {
                let (body, next) = (
                    &solver.bodies[sprint.body],
                    path.cursor.next + sprint.passed,
                );
                path.bypass_change_detection()
                    .head_for(next, Body::in_cell_space(graphs[body.walker], body.point));
                cruise.mode = CruiseMode::Off;
            }
        }
        gatherings.note_contacts(solver, grid);
        let mut due = Vec::from_iter(
            gatherings
                .in_contact()
                .map(|it| (it, Alert::InContact))
                .chain(solver.alerts.iter().copied()),
        );
        due.sort_unstable();
        due.dedup_by_key(|it| it.0);
        let mut queues = bottleneck::GapQueues::new(&solver.bodies);
        for (index, alert) in due {
            let (entity, body) = (entities[index], &solver.bodies[index]);
            if let Ok(mut parts) = routed.get_mut(entity) {
                let (mover, graph) = (&mut *parts.2, graphs[body.walker]);
                let has_detour = match alert {
                    Alert::BodiesInTheWay => detour::avoid_obstacles(
                        mover,
                        index,
                        &solver.bodies,
                        &gatherings.goal_states,
                        graph,
                    ),
                    Alert::SlowQueue => {
                        bottleneck::avoid_gap(mover, body, &parts.1, graph, &mut queues)
                    }
                    Alert::Cornered | Alert::InContact => false,
                };
                let input = review_path(parts, (index, alert), body, gatherings, grid, state);
                inbox.extend(
                    input
                        .or(has_detour.then_some(OrderInput::Invalidated(Cause::BodiesInTheWay)))
                        .map(|it| (entity, it)),
                );
            }
        }
    }
    for mut member in &mut members.p2() {
        if let Some((crowd, tick, _)) = ready.get(CrowdId::of(member.basis, member.rules)) {
            member.move_with(&crowd.solver.bodies[member.index.0], tick);
        }
    }
}

impl SoftMoverItem<'_, '_> {
    /// Moves the entity to where the solver has put its body.
    #[inline]
    fn move_with(&mut self, body: &Body, tick: &SoftTick) {
        let progress = self.progress.bypass_change_detection();
        progress.is_jostled = body.is_touching;
        progress.has_lane =
            body.memory.lane.offset != 0.0 || (progress.has_lane && body.role == Role::Walking);
        let span = |span| tick.layout.span(tick.projection.shape.to_cell_space(span));
        if body.is_vehicle {
            progress.dodge = span(body.memory.dodge);
            // Its limits hold for the velocity that the game reads, and the game's physics does the pushing.
            if self.agent.drive == Drive::Game {
                return;
            }
        }
        let moved = body.point - body.found_at.unwrap_or(body.point);
        if body.role != Role::Walking && moved == Vec2::ZERO {
            if self.agent.velocity != Vec3::ZERO
                && !self.progress.is_in_wall
                && self.agent.climb.is_none()
            {
                self.agent.velocity = Vec3::ZERO;
            }
        } else if body.role != Role::Solid && tick.seconds > 0.0 {
            let span = span(moved);
            let shown = tick.places.position(self.transform, self.basis);
            self.agent.velocity = span / tick.seconds;
            let limits = self
                .agent
                .limits(tick.seconds, tick.projection.plane().normal());
            if let Some((limits, momentum)) = limits.zip(self.agent.momentum.as_mut()) {
                momentum.collide(limits, span / tick.seconds, tick.layout.cell_length());
            }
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
    (index, alert): (usize, Alert),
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
    } else if alert == Alert::Cornered {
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
