//! Turns a squad's path into orders for its members.

use crate::ecs::place::Ancestry;
use std::sync::Arc;

use bevy::prelude::*;

use super::{
    components::{March, MemberState, Members, Squad, SquadMembers, dismiss, roll_call},
    places::{self, Candidate},
};
use crate::ecs::local_grid::OnGrid;
use crate::ecs::per_grid::GridId;
use crate::ecs::place::Places;
use crate::grid::nav_grid::NavGrid;
use crate::request::grid_state::ActiveGrids;
use crate::request::guide::Guide;
use crate::request::inbox::OrderInbox;
use crate::request::mover::Formation;
use crate::request::order::Order;
use crate::request::path::Path;
use crate::request::path_request::PathRequest;
use crate::request::state::Cause;
use crate::smoothing::polyline::Polyline;
use crate::squad::components::Membership;

pub fn give_orders(
    active: ActiveGrids,
    mut squads: Query<(
        Entity,
        &mut Squad,
        &mut March,
        Option<&Order>,
        Option<Ref<Path>>,
        Option<&SquadMembers>,
        Option<&OnGrid>,
    )>,
    mut members: Members,
    places: Places,
    mut inbox: ResMut<OrderInbox>,
    mut commands: Commands,
) {
    for (entity, mut squad, mut march, order, path, list, on_grid) in &mut squads {
        let Some((grid, _)) = active.get(GridId::new(on_grid)) else {
            continue;
        };
        let Some(order) = order.filter(|it| !it.state().has_failed()) else {
            if std::mem::take(&mut *march).request.is_some()
                || (order.is_none() && !squad.places.is_empty())
            {
                squad.places.clear();
                list.into_iter()
                    .flat_map(|it| it.iter())
                    .for_each(|it| _ = commands.entity(it).queue_silenced(dismiss));
            }
            continue;
        };
        march.is_outdated |= path.as_ref().is_some_and(Ref::is_changed);
        let Some(path) = path.filter(|_| order.state().has_final_path()) else {
            continue;
        };
        let present = roll_call(list, &mut members, on_grid, grid, &places);
        let end = path.plan.cells.end();
        let is_new_goal = march
            .request
            .as_ref()
            .is_none_or(|it| !Arc::ptr_eq(it, &order.request))
            || march.line.as_ref().is_none_or(|it| it.1 != end);
        let is_new_line = std::mem::take(&mut march.is_outdated) || is_new_goal;
        let mut is_due = is_new_line;
        for &(member, _) in &present {
            let Ok(member) = members.get_mut(member) else {
                continue;
            };
            let graph = member.progress.walker(grid).graph();
            is_due |= match member.state(entity) {
                MemberState::Unordered => true,
                MemberState::CutOff => {
                    !places::is_in_reach(graph, member.membership.goal, member.membership.goal)
                }
                MemberState::Marching | MemberState::Done => false,
            };
        }
        if is_new_line {
            let mut line = path.plan.line.clone();
            line.points
                .iter_mut()
                .for_each(|it| *it += grid.walker_at(path.plan.kind).centre_offset());
            (march.request, march.line) = (Some(order.request.clone()), Some((line.into(), end)));
        }
        let Some((line, _)) = march.line.as_ref().filter(|_| is_due) else {
            continue;
        };
        let to_world = on_grid
            .map(|it| places.grid_to_world(it.0).affine)
            .unwrap_or_default();
        let briefing = Briefing {
            squad: entity,
            grid,
            request: &order.request,
            line,
            is_partial: path.plan.cells.is_partial(),
            is_new_goal,
            to_world,
        };
        briefing.give(
            &present,
            &mut squad.places,
            &mut members,
            &mut inbox,
            &mut commands,
        );
    }
}

/// What all members of a squad are told.
struct Briefing<'a> {
    squad: Entity,
    grid: &'a NavGrid,
    request: &'a PathRequest,
    line: &'a Arc<Polyline>,
    is_partial: bool,
    /// Those who were done are not any more.
    is_new_goal: bool,
    /// From the space of the grid.
    to_world: bevy::math::Affine3A,
}

impl Briefing<'_> {
    fn give(
        &self,
        present: &[(Entity, Vec2)],
        shape: &mut Vec<Vec2>,
        members: &mut Members,
        inbox: &mut OrderInbox,
        commands: &mut Commands,
    ) {
        let (grid, end) = (self.grid, self.line.points[self.line.points.len() - 1]);
        let middle = places::middle(present.iter().map(|it| it.1)).unwrap_or_default();
        let anchor = middle - shape.iter().sum::<Vec2>() / shape.len().max(1) as f32;
        let (mut kinds, mut candidates) = (Vec::new(), Vec::new());
        for &(entity, point) in present {
            let Ok(member) = members.get_mut(entity) else {
                continue;
            };
            let (state, named) = (
                member.state(self.squad),
                grid.kind_named(self.request.options.walker.as_deref()).ok(),
            );
            let kind = member
                .progress
                .named_kind
                .filter(|&it| it != 0 && it < grid.kinds.len())
                .or(named)
                .unwrap_or(0);
            let place = member
                .membership
                .place
                .filter(|_| state != MemberState::Unordered);
            let is_done = state == MemberState::Done && !self.is_new_goal;
            kinds.push((entity, kind, member.membership.goal));
            candidates.push(Candidate {
                offset: point - anchor,
                size: grid.walker_at(kind).size(),
                place,
                is_done,
            });
        }
        places::assign(&mut candidates, shape);

        // Those whose places are free choose first.
        let offsets = Vec::from_iter(
            candidates
                .iter()
                .map(|it| it.place.map_or(Vec2::ZERO, |it| shape[it])),
        );
        let goals =
            Vec::from_iter(kinds.iter().zip(&candidates).zip(&offsets).map(
                |((&(_, kind, old), it), &offset)| match it.is_done {
                    true => Some(old),
                    false => Some(end + offset).filter(|&goal| {
                        places::is_in_reach(grid.walker_at(kind).graph(), end, goal)
                    }),
                },
            ));
        let mut taken = Vec::from_iter(
            goals
                .iter()
                .zip(&candidates)
                .filter_map(|(goal, it)| Some(((*goal)?, it.size))),
        );
        for (index, &(entity, kind, _)) in kinds
            .iter()
            .enumerate()
            .filter(|it| !candidates[it.0].is_done)
        {
            let Ok(mut member) = members.get_mut(entity) else {
                continue;
            };
            let goal = goals[index].unwrap_or_else(|| {
                let goal = places::nearest_ground(
                    grid.walker_at(kind).graph(),
                    end,
                    end + offsets[index],
                    &taken,
                );
                taken.push((goal, candidates[index].size));
                goal
            });
            let point = self.to_world.transform_point3(grid.point_to_world(goal));
            let request = self
                .request
                .for_member(point, grid.kinds[kind].name.clone());
            let mut guide = Guide {
                line: self.line.clone(),
                offset: offsets[index],
                from: self.line.points[0],
                next: 1,
                goal: point,
                is_partial: self.is_partial,
            };
            if let Formation::Follows(old) = &member.mover.formation
                && Arc::ptr_eq(&old.line, self.line)
            {
                (guide.from, guide.next) = (old.from, old.next);
            } else if member.request == Some(&request) {
                inbox.invalidate(entity, Cause::TargetMoved);
            }
            member.mover.formation = Formation::Follows(guide.into());
            *member.membership = Membership {
                order: Some((self.squad, request.clone())),
                place: candidates[index].place,
                goal,
            };
            commands.entity(entity).try_insert(request);
        }
    }
}
