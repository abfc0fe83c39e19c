//! Writes each agent's step to its `Transform`.

use bevy::{ecs::system::SystemChangeTick, math::ops, prelude::*};

use super::{
    components::{Agent, Facing},
    progress::{LastWrites, Led, Progress, Pushed, Stepping, Unlocated},
};
use crate::{
    ecs::place::{Ancestry, Places},
    request::grid_state::ActiveGrid,
};

type RootAgent<'a> = (Entity, &'a Agent, &'a mut Progress, &'a mut Transform);
type InCrowd = Or<(With<Pushed>, With<Led>)>;

pub fn take_steps(
    active: ActiveGrid,
    (mut last_writes, ticks): (ResMut<LastWrites>, SystemChangeTick),
    (mut stepping, mut unlocated): (ResMut<Stepping>, ResMut<Unlocated>),
    mut agents: ParamSet<(
        Query<RootAgent, (Changed<Progress>, InCrowd, Without<ChildOf>)>,
        (
            Query<(Entity, &Agent, &mut Progress, &Transform, &ChildOf), Changed<Progress>>,
            Places,
        ),
        Query<&mut Transform>,
        Query<RootAgent, Without<ChildOf>>,
    )>,
) {
    let Some(grid) = active.grid else { return };
    last_writes.0[1] = ticks.this_run();
    let up = grid.default_walker().projection().plane().normal();
    let mut take_step = |(entity, agent, mut progress, mut transform): (
        Entity,
        &Agent,
        Mut<Progress>,
        Mut<Transform>,
    )| {
        // What is written here would hide that the game has moved the agent, or that it has left a
        // wall.
        if progress.is_in_wall
            || progress.was_displaced
            || progress.was_moved(transform.translation)
        {
            unlocated.0.push(entity);
        }
        if let Some(position) = progress.take_step(transform.translation) {
            transform.translation = position;
        }
        if let Some(rotation) = rotation(agent, up) {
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
        if let Some(rotation) = rotation(agent, up).filter(|_| frame.matrix3.determinant() != 0.0) {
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

/// In the world, if it is to turn.
#[inline(always)]
fn rotation(agent: &Agent, up: Vec3) -> Option<Quat> {
    match agent.facing {
        Facing::Keep => None,
        Facing::Towards { forward } => turn(forward, agent.velocity, up),
    }
}

#[inline(never)]
fn turn(forward: Dir3, velocity: Vec3, up: Vec3) -> Option<Quat> {
    let way = velocity.try_normalize()?;
    let angle = ops::atan2(forward.cross(way).dot(up), forward.dot(way));
    Some(Quat::from_axis_angle(up, angle))
}
