//! What an agent knows of its local grid, and what it forgets when that changes.

use bevy::prelude::*;

use super::{
    components::{Agent, GridAxes},
    progress::{Cruise, Progress, Unlocated, WayOut},
};
use crate::{
    ecs::local_grid::{GridChanged, GridPose, OnGrid},
    request::mover::Mover,
};

/// Tells agents how their grids are turned and scaled. The game may also have overwritten one.
pub fn orient(poses: Query<&GridPose>, mut agents: Query<(&mut Agent, &OnGrid)>) {
    let has_any_changed = poses.iter().any(|pose| pose.has_changed);
    agents.iter_mut().for_each(|(agent, on_grid)| {
        if (has_any_changed || agent.is_changed())
            && let Ok(pose) = poses.get(on_grid.0)
        {
            set_axes(agent, pose);
        }
    });
}

#[inline]
fn set_axes(mut agent: Mut<Agent>, pose: &GridPose) {
    let speed = agent.grid_speed();
    let axes = GridAxes {
        to_world: pose.to_world.affine.matrix3.into(),
        scale: pose.scale,
    };
    // A change would take the agent off the fast path, which only a new speed must.
    **agent.bypass_change_detection().axes.get_or_insert_default() = axes;
    if agent.grid_speed() != speed {
        agent.set_changed();
    }
}

pub fn forget_grid(
    changed: On<GridChanged>,
    mut bodies: Query<(
        &mut Progress,
        Option<(&mut Agent, &mut Mover, &mut Cruise)>,
        Option<&OnGrid>,
    )>,
    poses: Query<&GridPose>,
    mut unlocated: ResMut<Unlocated>,
    mut commands: Commands,
) {
    let Ok((mut progress, agent, on_grid)) = bodies.get_mut(changed.entity) else {
        return;
    };
    unlocated.0.push(changed.entity);
    let is_new = std::mem::take(&mut *progress).is_new();
    let Some((mut agent, mut mover, mut cruise)) = agent else {
        return;
    };
    // What a new agent has, it was saved with on this grid.
    if !is_new {
        (agent.link_exit, agent.climb, agent.surroundings) = (None, None, None);
        (agent.velocity, mover.start, *cruise) = (Vec3::ZERO, None, Cruise::default());
        agent
            .momentum
            .iter_mut()
            .for_each(|it| (it.heading, it.speed) = (Vec3::ZERO, 0.0));
        commands.entity(changed.entity).try_remove::<WayOut>();
    }
    match on_grid.and_then(|it| poses.get(it.0).ok()) {
        Some(pose) => set_axes(agent, pose),
        None => agent.axes = None,
    }
}
