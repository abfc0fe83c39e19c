//! Tells a squad's searches where the group is, and how wide.

use crate::ecs::place::Ancestry;
use bevy::{math::FloatOrd, prelude::*};

use super::{
    components::{March, Members, Squad, SquadMembers, roll_call},
    places,
};
use crate::ecs::local_grid::OnGrid;
use crate::ecs::per_grid::GridId;
use crate::ecs::place::Places;
use crate::request::grid_state::ActiveGrids;
use crate::request::inbox::OrderInbox;
use crate::request::mover::Formation;
use crate::request::mover::Mover;
use crate::request::order::Order;
use crate::request::path_request::PathRequest;
use crate::request::state::Cause;
use crate::request::state::OrderInput;

/// A wider shape gives at corners too, since going round them in full would take too long. In cells.
const WIDEST_RADIUS: f32 = 6.0;
/// From the middle of a member to its side.
const MEMBER_RADIUS: f32 = 0.5;

pub fn muster(
    active: ActiveGrids,
    mut squads: Query<(
        Entity,
        &mut Squad,
        &mut March,
        &mut Mover,
        Option<(&Order, &PathRequest)>,
        Option<&SquadMembers>,
        Option<&OnGrid>,
    )>,
    mut members: Members,
    (transforms, places): (Query<(&Transform, Option<&ChildOf>), With<Squad>>, Places),
    mut inbox: ResMut<OrderInbox>,
    mut commands: Commands,
) {
    for (entity, mut squad, mut march, mut mover, order, list, on_grid) in &mut squads {
        let Some((grid, _)) = active.get(GridId::new(on_grid)) else {
            continue;
        };
        let present = roll_call(list, &mut members, on_grid, grid, &places);
        let was_empty = matches!(mover.formation, Formation::LeadsNobody);
        let Some(middle) = places::middle(present.iter().map(|it| it.1)) else {
            (mover.formation, mover.start) = (Formation::LeadsNobody, None);
            inbox.extend((!was_empty).then_some((entity, OrderInput::Invalidated(Cause::OffPath))));
            continue;
        };
        inbox.extend(was_empty.then_some((entity, OrderInput::Invalidated(Cause::Retry))));
        if let Ok((transform, parent)) = transforms.get(entity) {
            let (position, to_parent) = (grid.point_to_world(middle), |it: &OnGrid| {
                places.grid_to_parent(it.0, parent).0.affine
            });
            let frame = on_grid
                .map(to_parent)
                .or(parent.map(|it| places.frame(it).inverse()));
            let moved = transform
                .with_translation(frame.map_or(position, |it| it.transform_point3(position)));
            if moved != *transform && moved.is_finite() {
                commands.entity(entity).try_insert(moved);
            }
        }
        // While a search is due its start stays put, or the answer might never fit.
        let is_searching = |(order, request): &(&Order, &PathRequest)| {
            order.is_for(request) && order.due_search().is_some() && !was_empty
        };
        // At the end, it is the goal.
        let is_at_end = || inbox.contains(&(entity, OrderInput::ReachedEnd));
        if order.is_none()
            || (order.as_ref().is_some_and(is_searching) && mover.start.is_some())
            || is_at_end()
        {
            mover.formation = if was_empty {
                Formation::Alone
            } else {
                std::mem::take(&mut mover.formation)
            };
            continue;
        }
        if squad.places.is_empty() {
            // From the centre of a cell, so that members which stand on centres end on centres.
            let anchor = grid.movement().shape().cell_at(middle).as_vec2();
            squad.places = present
                .iter()
                .filter(|it| places::is_near(it.1, middle))
                .map(|it| it.1 - anchor)
                .collect();
        }
        march.radius = squad
            .places
            .iter()
            .map(|it| it.length())
            .fold(0.0, f32::max);
        let kinds = present
            .iter()
            .filter_map(|it| Some(members.get(it.0).ok()?.progress.kind(grid)));
        let kind = kinds
            .rev()
            .max_by_key(|&it| grid.walker_at(it).size())
            .unwrap_or(0);
        mover.formation = Formation::Leads {
            kind,
            radius: WIDEST_RADIUS.min(march.radius + MEMBER_RADIUS),
        };

        let (walker, anchor) = (
            grid.walker_at(kind),
            middle - squad.places.iter().sum::<Vec2>() / squad.places.len() as f32,
        );
        let stands = |point: Vec2| {
            walker.is_walkable(
                walker
                    .graph()
                    .shape()
                    .cell_at(point - walker.centre_offset()),
            )
        };
        let nearest = present
            .iter()
            .map(|it| it.1)
            .min_by_key(|&it| (!stands(it), FloatOrd(it.distance(anchor))));
        mover.start = nearest.map(|it| {
            if places::is_in_reach(walker.graph(), it, anchor) {
                anchor
            } else {
                it
            }
        });
    }
}
