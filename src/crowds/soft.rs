//! Round bodies that steer past each other. The [`solver`] moves them in cell space, and this file
//! carries them there and back.

mod body;
mod gathering;
mod neighbours;
mod solver;
mod walls;

use bevy::{ecs::query::QueryData, prelude::*};

use self::{
    body::{Body, Memory, Role},
    gathering::{Gatherings, Tie},
    solver::Solver,
};
use super::{IdleWalker, Mistake, Pinned, Warnings, cells::CellHolder, speed_of, walker_of};
use crate::{
    agents::{
        agent::{Agent, Drive},
        events::{Report, Reports},
        loose,
    },
    grid::NavGrid,
    map::{
        MAX_COORDINATE,
        layout::{GridLayout, Projection},
    },
    requests::{
        order::Order,
        path::{Ahead, End, Path},
        place::{Hierarchy, Places},
        request::AgentRadius,
    },
};

const LARGEST_RADIUS: f32 = 64.0;
/// A body that the game has moved further than this in one tick has jumped, not walked. In cells.
const LONGEST_WALK: f32 = 2.0;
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
#[require(Transform, Carried)]
#[component(on_remove = super::leave_crowd)]
pub struct SoftBody;

/// What a body keeps from tick to tick.
#[derive(Component, Default)]
pub struct Carried {
    memory: Memory,
    walker: usize,
    /// Its place in the solver.
    index: usize,
    /// Where this tick found it.
    point: Option<Vec2>,
    tie: Tie,
}

#[derive(QueryData)]
#[query_data(mutable)]
pub struct Member {
    entity: Entity,
    carried: &'static mut Carried,
    agent: Option<&'static mut Agent>,
    path: Option<&'static mut Path>,
    order: Option<&'static Order>,
    transform: &'static Transform,
    parent: Option<&'static ChildOf>,
    radius: Option<&'static AgentRadius>,
    idle_walker: Option<&'static IdleWalker>,
    is_pinned: Has<Pinned>,
    holds_cell: Has<CellHolder>,
}

/// What all bodies share in one tick.
struct Scene<'a, 'w, 's> {
    grid: &'a NavGrid,
    projection: Projection,
    layout: GridLayout,
    places: Places<'w, 's>,
    seconds: f32,
}

pub fn jostle(
    time: Option<Res<Time>>,
    grid: Option<Res<NavGrid>>,
    mut members: Query<Member, With<SoftBody>>,
    places: Places,
    mut reports: ResMut<Reports>,
    (mut solver, mut gatherings, mut roll): (Local<Solver>, Local<Gatherings>, Local<Vec<Entity>>),
    mut warnings: Local<Warnings>,
) {
    let seconds = time.map_or(0.0, |time| time.delta_secs());
    let Some(grid) = grid else {
        return;
    };
    // A body keeps its place in the solver, where its neighbours are listed, until one comes or goes.
    let is_in_place = |it: MemberReadOnlyItem| roll.get(it.carried.index) == Some(&it.entity);
    if roll.len() != members.iter().len() || !members.iter().all(is_in_place) {
        roll.clear();
        for mut member in &mut members {
            member.carried.index = roll.len();
            roll.push(member.entity);
        }
        solver.bodies.resize(roll.len(), Body::default());
        gatherings.ties.resize(roll.len(), Tie::None);
    }
    let scene = Scene {
        grid: &grid,
        projection: grid.default_walker().projection(),
        layout: grid.layout(),
        places,
        seconds,
    };
    members.iter_mut().for_each(|mut member| {
        let index = member.carried.index;
        solver.bodies[index] = member.body(&scene, &mut warnings);
        gatherings.ties[index] = member.carried.tie;
    });
    if seconds == 0.0 {
        return;
    }
    solver.tick(seconds, &super::graphs(&grid));
    gatherings.note_contacts(&solver, &grid);
    members.iter_mut().for_each(|mut member| {
        let index = member.carried.index;
        let body = &solver.bodies[index];
        member.follow(body, &scene);
        let Some(path) = member.path.as_mut().map(Mut::bypass_change_detection) else {
            return;
        };
        let is_there = gatherings.is_there(index, body, path, &grid);
        if is_there
            && path.end == End::Goal
            && member
                .order
                .is_some_and(|it| it.may_end_elsewhere(path.cells.end()))
        {
            path.end = End::Open;
            reports
                .0
                .push((member.entity, Report::Taken(path.cells.end())));
        } else if is_there {
            member.carried.tie = Tie::GatheredAt(path.cells.end());
            path.end_here(&grid);
            reports.0.push((member.entity, Report::AtEnd));
        } else if body.is_cornered() {
            path.halt();
            reports.0.push((member.entity, Report::Strayed));
        } else if gatherings.is_kept_from_waypoint(index) {
            loose::skirt_bend(path, &grid);
        }
    });
}

impl MemberItem<'_, '_> {
    /// Where it is, once it has taken any link.
    #[inline]
    fn position(&self, places: &Places) -> Vec3 {
        let step = self.agent.as_ref().and_then(|agent| agent.step);
        step.unwrap_or_else(|| places.position(self.transform, self.parent))
    }

    #[inline]
    fn body(&mut self, scene: &Scene, warnings: &mut Warnings) -> Body {
        let &Scene { grid, seconds, .. } = scene;
        // Steering leaves out those who have no path, so their last step is still there.
        if let Some(agent) = &mut self.agent
            && self.path.is_none()
            && !self.holds_cell
            && (agent.velocity != Vec3::ZERO || agent.step.is_some())
        {
            (agent.velocity, agent.step) = (Vec3::ZERO, None);
        }
        let point = scene.projection.to_cell_space(self.position(&scene.places));
        let is_nowhere = !point.is_finite();
        let point = if is_nowhere { NOWHERE } else { point };
        let before = self.carried.bypass_change_detection().point.replace(point);
        let moved = point - before.unwrap_or(point);

        let agent = self
            .agent
            .as_deref()
            .filter(|_| !self.holds_cell && !is_nowhere);
        let (speed, velocity) = agent.map_or((0.0, Vec3::ZERO), |it| (speed_of(it), it.velocity));
        let (role, wanted) = if velocity != Vec3::ZERO {
            (Role::Walking, scene.projection.span_to_cell_space(velocity))
        } else if speed > 0.0 && !self.is_pinned {
            (Role::Idle, Vec2::ZERO)
        } else if moved.length() > LONGEST_WALK || seconds == 0.0 {
            (Role::Solid, Vec2::ZERO)
        } else {
            (Role::Solid, moved / seconds)
        };
        let (tie, path) = (self.tie(role), self.path.as_deref());
        let carried = self.carried.bypass_change_detection();
        let names = (self.entity, path, self.idle_walker);
        (carried.tie, carried.walker) = (tie, walker_of(grid, names, carried.walker, warnings));

        let mut radius = self.radius.copied().unwrap_or_default().0;
        if !(0.0..=LARGEST_RADIUS).contains(&radius) {
            warnings.tell(self.entity, Mistake::BadRadius);
            radius = AgentRadius::default().0;
        }
        let size = grid.walker_at(carried.walker).atlas.graph.profile.size;
        Body {
            point,
            waypoint: match path.map(|path| path.ahead) {
                Some(Ahead::Walk(waypoint)) => scene.projection.to_cell_space(waypoint),
                _ => point,
            },
            radius: radius + (size - 1) as f32 / 2.0,
            wanted,
            speed: match role {
                Role::Idle => speed / scene.layout.cell_length(),
                Role::Walking | Role::Solid => wanted.length(),
            },
            role,
            walker: carried.walker,
            memory: carried.memory,
        }
    }

    #[inline]
    fn tie(&self, role: Role) -> Tie {
        let last = self.carried.tie;
        match &self.path {
            Some(path) if matches!(path.end, End::Goal | End::Short) => match (path.ahead, last) {
                (Ahead::Nothing, _) => Tie::GatheredAt(path.cells.end()),
                (_, Tie::BoundFor(_)) if !path.is_changed() => last,
                _ => Tie::BoundFor(path.cells.end()),
            },
            _ if role != Role::Walking && matches!(last, Tie::GatheredAt(_)) => last,
            _ => Tie::None,
        }
    }

    /// Moves it to where the solver has put its body.
    #[inline]
    fn follow(&mut self, body: &Body, scene: &Scene) {
        let position = self.position(&scene.places);
        let carried = self.carried.bypass_change_detection();
        carried.memory = body.memory;
        let moved = body.point - carried.point.unwrap_or(body.point);
        let is_at_rest = body.role == Role::Idle && moved == Vec2::ZERO;
        if let Some(agent) = &mut self.agent
            && body.role != Role::Solid
            && !is_at_rest
        {
            let span = scene.layout.span(moved);
            agent.velocity = span / scene.seconds;
            if agent.drive == Drive::Plugin {
                agent.step = Some(position + span);
            }
        }
    }
}
