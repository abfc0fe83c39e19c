//! Writes each agent's step to its `Transform`.

use bevy::{
    math::{Affine3A, ops},
    prelude::*,
};

use super::{
    agent::{Agent, Facing},
    cruise, events, steering,
};
use crate::{
    grid::NavGrid,
    requests::place::{Hierarchy, Places},
};

pub fn advance<Jostled: Component, Led: Component>(world: &mut World) {
    steering::decide(world, cruise::tight::<Jostled, Led>);
    // Without a grid, nothing has taken a step.
    let _ = world.run_system_cached(move_agents);
    events::tell_all(world);
}

fn move_agents(
    grid: Res<NavGrid>,
    children: Query<(Entity, &Agent, &ChildOf), Changed<Agent>>,
    mut transforms: ParamSet<(
        Query<(&Agent, &mut Transform), (Changed<Agent>, Without<ChildOf>)>,
        Query<&mut Transform>,
        Places,
    )>,
) {
    let up = grid.default_walker().projection().plane().normal();
    for (agent, mut transform) in &mut transforms.p0() {
        if let Some(position) = agent.step {
            transform.translation = position;
        }
        if let Some(rotation) = rotation(agent, up) {
            transform.rotation = rotation;
        }
    }
    let moving = |agent: &Agent| agent.step.is_some() || agent.velocity != Vec3::ZERO;
    for (entity, agent, parent) in children.iter().filter(|(_, agent, _)| moving(agent)) {
        let frame: Affine3A = transforms.p2().frame(parent);
        let mut all = transforms.p1();
        let Ok(mut transform) = all.get_mut(entity) else {
            continue;
        };
        // Under a parent of scale zero there is no such place.
        let local = agent
            .step
            .map(|position| frame.inverse().transform_point3(position));
        if let Some(local) = local.filter(|local| local.is_finite()) {
            transform.translation = local;
        }
        if let Some(rotation) = rotation(agent, up).filter(|_| frame.matrix3.determinant() != 0.0) {
            transform.rotation = frame.to_scale_rotation_translation().1.inverse() * rotation;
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
