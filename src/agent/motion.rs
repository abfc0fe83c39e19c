//! Writes each agent's step to its `Transform`.

use crate::ecs::{grid_frame::GridFrame, per_grid::GridId};
use bevy::ecs::query::QueryItem;
use bevy::{ecs::system::SystemChangeTick, math::ops, prelude::*};

use super::{
    components::{Agent, Facing},
    progress::{LastWrites, Led, Progress, Pushed, Stepping, Unlocated},
};
use crate::{
    ecs::place::{Ancestry, Places},
    request::grid_state::ActiveGrids,
};

type SteppingAgent<'a> = (
    Entity,
    &'a Agent,
    &'a mut Progress,
    &'a mut Transform,
    Option<(&'a mut GridFrame, Option<&'a ChildOf>)>,
);
/// The agents whose place on their grid can be told without a look at their ancestors.
type Direct = Or<(Without<ChildOf>, With<GridFrame>)>;
type InCrowd = Or<(With<Pushed>, With<Led>)>;

pub fn take_steps(
    active: ActiveGrids,
    (mut last_writes, ticks): (ResMut<LastWrites>, SystemChangeTick),
    (mut stepping, mut unlocated): (ResMut<Stepping>, ResMut<Unlocated>),
    mut agents: ParamSet<(
        Query<SteppingAgent, (Changed<Progress>, InCrowd, Direct)>,
        (
            Query<
                (Entity, &Agent, &mut Progress, &Transform, &ChildOf),
                (Changed<Progress>, Without<GridFrame>),
            >,
            Places,
        ),
        Query<&mut Transform>,
        Query<SteppingAgent, Direct>,
    )>,
) {
    last_writes.0[1] = ticks.this_run();
    let up_of = |id| {
        Some(
            active
                .grids
                .get(id)?
                .default_walker()
                .projection()
                .plane()
                .normal(),
        )
    };
    let up = up_of(GridId::Resource);
    let mut take_step = |(entity, agent, mut progress, mut transform, frame): QueryItem<
        SteppingAgent,
    >| {
        let shown = frame.as_ref().map_or(transform.translation, |(it, _)| {
            it.position(transform.translation)
        });
        // What is written here would hide that the game has moved the agent, or that it has left a
        // wall.
        if progress.is_in_wall || progress.was_displaced || progress.was_moved(shown) {
            unlocated.0.push(entity);
        }
        let (position, rotation) = match (progress.take_step(shown), frame) {
            (step, None) => (step, rotation(agent, || Some((agent.bearing(), up?)))),
            (step, Some((mut frame, parent))) if frame.is_for(parent) => {
                let frame = frame.bypass_change_detection();
                let (pose, id) = (frame.to_parent, GridId::Local(frame.grid));
                // The grid's scale may mirror or skew the way that the agent is seen to go.
                let way =
                    || pose.rotation.conjugate() * pose.affine.transform_vector3(agent.bearing());
                let turned = rotation(agent, || Some((way(), up_of(id)?)));
                (
                    step.map(|it| frame.show(it)),
                    turned.map(|it| pose.rotation * it),
                )
            }
            // It has only just been given another parent.
            _ => return,
        };
        if let Some(position) = position {
            transform.translation = position;
        }
        if let Some(rotation) = rotation {
            transform.rotation = rotation;
        }
    };
    agents.p0().iter_mut().for_each(&mut take_step);
    // Few of the others have left the fast path, so a list is quicker than a filter.
    let mut roots = agents.p3();
    for entity in stepping.0.drain(..) {
        roots.get_mut(entity).into_iter().for_each(&mut take_step);
    }
    let ((mut children, places), mut moved) = (agents.p1(), Vec::new());
    for (entity, agent, mut progress, &(mut transform), parent) in &mut children {
        let frame = places.frame(parent);
        // Under a parent of scale zero, no place and no turn can be shown.
        let step = progress.take_step(frame.transform_point3(transform.translation));
        let local = step.map(|position| frame.inverse().transform_point3(position));
        transform.translation = local
            .filter(|local| local.is_finite())
            .unwrap_or(transform.translation);
        if let Some(rotation) = rotation(agent, || Some((agent.bearing(), up?)))
            .filter(|_| frame.matrix3.determinant() != 0.0)
        {
            transform.rotation = frame.to_scale_rotation_translation().1.inverse() * rotation;
        }
        moved.push((entity, transform));
    }
    for (entity, new) in moved {
        if let Ok(mut transform) = agents.p2().get_mut(entity) {
            transform.set_if_neq(new);
        }
    }
}

/// Its rotation, if it is to turn. `course` gives its bearing, and the normal of its grid.
#[inline(always)]
fn rotation(agent: &Agent, course: impl FnOnce() -> Option<(Vec3, Vec3)>) -> Option<Quat> {
    match agent.facing {
        Facing::Keep => None,
        Facing::Towards { forward } => {
            course().and_then(|(velocity, up)| turn(forward, velocity, up))
        }
    }
}

#[inline(never)]
fn turn(forward: Dir3, velocity: Vec3, up: Vec3) -> Option<Quat> {
    let way = velocity.try_normalize()?;
    let angle = ops::atan2(forward.cross(way).dot(up), forward.dot(way));
    Some(Quat::from_axis_angle(up, angle))
}
