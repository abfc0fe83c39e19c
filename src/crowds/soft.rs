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
    },
    grid::NavGrid,
    requests::{
        path::{Ahead, End, Path},
        place::{Hierarchy, Places},
        request::AgentRadius,
    },
};

const LARGEST_RADIUS: f32 = 64.0;
/// A body that the game has moved further than this in one tick has jumped, not walked. In cells.
const LONGEST_WALK: f32 = 2.0;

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
#[reflect(Component, Default, Clone, PartialEq)]
#[require(Transform, Carried)]
#[component(on_remove = super::leave_crowd)]
pub struct SoftBody;

/// What a body keeps from tick to tick.
#[derive(Component, Default)]
pub struct Carried {
    memory: Memory,
    walker: usize,
    /// Where this tick found it, unless that is nowhere.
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
    transform: &'static Transform,
    parent: Option<&'static ChildOf>,
    radius: Option<&'static AgentRadius>,
    idle_walker: Option<&'static IdleWalker>,
    is_pinned: Has<Pinned>,
    holds_cell: Has<CellHolder>,
}

pub fn jostle(
    time: Option<Res<Time>>,
    grid: Option<Res<NavGrid>>,
    mut members: Query<Member, With<SoftBody>>,
    places: Places,
    mut reports: ResMut<Reports>,
    (mut solver, mut gatherings): (Local<Solver>, Local<Gatherings>),
    mut warnings: Local<Warnings>,
) {
    let seconds = time.map_or(0.0, |time| time.delta_secs());
    let Some(grid) = grid else {
        return;
    };
    solver.bodies.clear();
    gatherings.ties.clear();
    for mut member in &mut members {
        if let Some(body) = member.body(&grid, &places, seconds, &mut warnings) {
            solver.bodies.push(body);
            gatherings.ties.push(member.carried.tie);
        }
    }
    if seconds == 0.0 {
        return;
    }
    solver.tick(seconds, &super::graphs(&grid));
    gatherings.note_contacts(&solver, &grid);
    let placed = members.iter_mut().filter(|it| it.carried.point.is_some());
    for (index, (mut member, body)) in placed.zip(&solver.bodies).enumerate() {
        member.follow(body, &grid, &places, seconds);
        let Some(path) = member.path.as_mut().map(Mut::bypass_change_detection) else {
            continue;
        };
        if gatherings.is_there(index, body, path, &grid) {
            member.carried.tie = Tie::GatheredAt(path.cells.end());
            path.end_here(&grid);
            reports.0.push((member.entity, Report::AtEnd));
        } else if body.is_cornered() {
            path.halt();
            reports.0.push((member.entity, Report::Strayed));
        }
    }
}

impl MemberItem<'_, '_> {
    /// Where it is, once it has taken any link.
    #[inline]
    fn position(&self, places: &Places) -> Vec3 {
        let step = self.agent.as_ref().and_then(|agent| agent.step);
        step.unwrap_or_else(|| places.position(self.transform, self.parent))
    }

    #[inline]
    fn body(
        &mut self,
        grid: &NavGrid,
        places: &Places,
        seconds: f32,
        warnings: &mut Warnings,
    ) -> Option<Body> {
        // Steering leaves out those who have no path, so their last step is still there.
        if let Some(agent) = &mut self.agent
            && self.path.is_none()
            && !self.holds_cell
            && agent.velocity != Vec3::ZERO
        {
            (agent.velocity, agent.step) = (Vec3::ZERO, None);
        }
        let (position, path) = (self.position(places), self.path.as_deref());
        let carried = self.carried.bypass_change_detection();
        let names = (self.entity, path, self.idle_walker);
        carried.walker = walker_of(grid, names, carried.walker, warnings);
        let walker = grid.walker_at(carried.walker);
        let projection = grid.default_walker().projection();
        let point = Some(projection.to_cell_space(position)).filter(|point| point.is_finite());
        let before = std::mem::replace(&mut carried.point, point);
        let point = point?;

        let mut radius = self.radius.copied().unwrap_or_default().0;
        if !(0.0..=LARGEST_RADIUS).contains(&radius) {
            warnings.tell(self.entity, Mistake::BadRadius);
            radius = AgentRadius::default().0;
        }
        let moved = before.map_or(Vec2::ZERO, |before| point - before);
        let has_jumped = moved.length_squared() > LONGEST_WALK * LONGEST_WALK;
        let agent = self.agent.as_deref().filter(|_| !self.holds_cell);
        let (speed, velocity) = agent.map_or((0.0, Vec3::ZERO), |it| (speed_of(it), it.velocity));
        let (role, wanted) = if velocity != Vec3::ZERO {
            (Role::Walking, projection.span_to_cell_space(velocity))
        } else if speed > 0.0 && !self.is_pinned {
            (Role::Idle, Vec2::ZERO)
        } else if has_jumped || seconds == 0.0 {
            (Role::Solid, Vec2::ZERO)
        } else {
            (Role::Solid, moved / seconds)
        };
        carried.tie = match path.map(|path| (path, path.ahead, path.end)) {
            Some((path, Ahead::Nothing, End::Goal | End::Short)) => {
                Tie::GatheredAt(path.cells.end())
            }
            Some((path, _, End::Goal | End::Short)) => Tie::BoundFor(path.cells.end()),
            _ if role != Role::Walking && matches!(carried.tie, Tie::GatheredAt(_)) => carried.tie,
            _ => Tie::None,
        };
        Some(Body {
            point,
            radius: radius + (walker.atlas.graph.profile.size - 1) as f32 / 2.0,
            wanted,
            speed: match role {
                Role::Idle => speed / grid.layout().cell_length(),
                Role::Walking | Role::Solid => wanted.length(),
            },
            role,
            walker: carried.walker,
            memory: carried.memory,
        })
    }

    /// Moves it to where the solver has put its body.
    #[inline]
    fn follow(&mut self, body: &Body, grid: &NavGrid, places: &Places, seconds: f32) {
        let position = self.position(places);
        let carried = self.carried.bypass_change_detection();
        carried.memory = body.memory;
        let moved = body.point - carried.point.unwrap_or(body.point);
        let is_at_rest = body.role == Role::Idle && moved == Vec2::ZERO;
        let Some(agent) = &mut self.agent else {
            return;
        };
        if body.role == Role::Solid || is_at_rest {
            return;
        }
        let span = grid.layout().span(moved);
        agent.velocity = span / seconds;
        if agent.drive == Drive::Plugin {
            agent.step = Some(position + span);
        }
    }
}
