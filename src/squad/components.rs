//! The components of a squad and of its members.

use crate::ecs::place::Ancestry;
use std::sync::Arc;

use bevy::{
    ecs::{lifecycle::HookContext, query::QueryData, world::DeferredWorld},
    prelude::*,
};

use crate::agent::components::Agent;
use crate::agent::progress::Progress;
use crate::ecs::local_grid::OnGrid;
use crate::ecs::per_grid::GridId;
use crate::ecs::place::Basis;
use crate::ecs::place::Places;
use crate::ecs::place::grid_of;
use crate::ecs::serial::Serial;
use crate::grid::nav_grid::NavGrid;
use crate::request::mover::Formation;
use crate::request::mover::Mover;
use crate::request::order::Order;
use crate::request::path_request::PathRequest;
use crate::request::state::PathStatus;
use crate::smoothing::polyline::Polyline;

/// An entity whose [`PathRequest`] moves all agents that are [`InSquad`] of it: with one search, at
/// the pace of the slowest, and in the shape in which they stand. [`Arrived`](crate::Arrived) fires
/// on each member, and then on the squad. Its `Transform` follows the middle of the group.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gridpath::prelude::*;
/// # fn system(mut commands: Commands, selected: Vec<Entity>) {
/// let squad = commands.spawn((Squad::default(), PathRequest::to(ivec2(40, 12)))).id();
/// for unit in selected {
///     commands.entity(unit).insert(InSquad(squad));
/// }
/// # }
/// ```
#[derive(Component, Clone, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default, Clone, PartialEq)]
#[require(Transform, Mover, March)]
#[type_path = "bevy_gridpath::squads"]
#[doc(alias("formation", "group"))]
pub struct Squad {
    /// Its shape while it has an order, as offsets from its middle in cell space.
    pub(super) places: Vec<Vec2>,
}

/// Makes an [`Agent`] a member of that [`Squad`]. It may join or leave at any time.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Clone, Debug, PartialEq)]
#[relationship(relationship_target = SquadMembers)]
#[require(Membership)]
#[type_path = "bevy_gridpath::squads"]
#[component(on_insert = change_squad, on_remove = leave_squad)]
pub struct InSquad(#[entities] pub Entity);

/// The entities that are [`InSquad`] of this one.
#[derive(Component, Default)]
#[relationship_target(relationship = InSquad)]
pub struct SquadMembers(Vec<Entity>);

/// The order that a squad's members are carrying out.
#[derive(Component, Default)]
pub struct March {
    pub request: Option<Arc<PathRequest>>,
    /// The squad's path, in the cell space of the grid, and the cell at its end.
    pub line: Option<(Arc<Polyline>, IVec2)>,
    /// The members have yet to be told of a new path.
    pub is_outdated: bool,
    /// How far the shape reaches from its middle.
    pub radius: f32,
}

#[derive(Component, Default)]
pub struct Membership {
    /// The squad that gave it a request, and that request.
    pub order: Option<(Entity, PathRequest)>,
    /// An index into that squad's places.
    pub place: Option<usize>,
    /// Where it is to stand in the end, in cell space.
    pub goal: Vec2,
}

#[derive(QueryData)]
#[query_data(mutable)]
pub struct Member {
    pub entity: Entity,
    pub serial: &'static Serial,
    pub membership: &'static mut Membership,
    pub agent: &'static mut Agent,
    pub mover: &'static mut Mover,
    pub progress: &'static Progress,
    pub request: Option<&'static PathRequest>,
    pub order: Option<&'static Order>,
    pub status: Option<&'static PathStatus>,
    pub transform: &'static Transform,
    pub basis: Basis<'static>,
}

pub type Members<'w, 's> = Query<'w, 's, Member, Without<Squad>>;

/// Where a member stands with its squad's order.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MemberState {
    Unordered,
    Marching,
    /// It has no way to its place.
    CutOff,
    /// It has arrived, or the game has given it another order.
    Done,
}

impl MemberItem<'_, '_> {
    pub fn state(&self, squad: Entity) -> MemberState {
        match self.membership.order.as_ref().filter(|it| it.0 == squad) {
            None => MemberState::Unordered,
            Some((_, request)) if self.request != Some(request) => MemberState::Done,
            _ if matches!(self.status, Some(PathStatus::Failed(_))) => MemberState::CutOff,
            _ => MemberState::Marching,
        }
    }

    /// Where its middle is, in cell space.
    pub fn point(&self, grid: &NavGrid, places: &Places) -> Vec2 {
        let on_exit = self
            .agent
            .link_exit
            .map(|it| it.as_vec2() + self.progress.walker(grid).centre_offset());
        on_exit.unwrap_or_else(|| grid.world_to_point(places.position(self.transform, self.basis)))
    }
}

/// The members that are on a squad's grid, in a stable order, each with where it is.
pub fn roll_call(
    list: Option<&SquadMembers>,
    members: &mut Members,
    on_grid: Option<&OnGrid>,
    grid: &NavGrid,
    places: &Places,
) -> Vec<(Entity, Vec2)> {
    let mut present = Vec::from_iter(list.into_iter().flat_map(|it| it.iter()).filter_map(
        |entity| {
            let member = members
                .get_mut(entity)
                .ok()
                .filter(|it| grid_of(it.basis) == GridId::new(on_grid))?;
            Some((*member.serial, entity, member.point(grid, places))).filter(|it| it.2.is_finite())
        },
    ));
    present.sort_by_key(|it| it.0);
    present
        .into_iter()
        .map(|(_, entity, point)| (entity, point))
        .collect()
}

/// Takes back what a squad has given a member.
pub fn dismiss(mut entity: EntityWorldMut) {
    let order = entity
        .get_mut::<Membership>()
        .and_then(|mut it| std::mem::take(&mut *it).order);
    entity
        .get_mut::<Mover>()
        .into_iter()
        .for_each(|mut it| it.formation = Formation::Alone);
    entity
        .get_mut::<Agent>()
        .into_iter()
        .for_each(|mut it| it.pace = None);
    if order.is_some_and(|(_, request)| entity.get() == Some(&request)) {
        entity.remove::<PathRequest>();
    }
}

fn leave_squad(mut world: DeferredWorld, context: HookContext) {
    world
        .commands()
        .entity(context.entity)
        .queue_silenced(dismiss);
}

/// An order from another squad ends when its member moves to this one.
fn change_squad(mut world: DeferredWorld, context: HookContext) {
    let squad = world.get::<InSquad>(context.entity).map(|it| it.0);
    let order = world
        .get::<Membership>(context.entity)
        .and_then(|it| it.order.as_ref());
    if order.is_some_and(|it| Some(it.0) != squad) {
        world
            .commands()
            .entity(context.entity)
            .queue_silenced(dismiss);
    }
}
