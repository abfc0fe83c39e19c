//! When the systems run.

use bevy::{ecs::schedule::InternedScheduleLabel, prelude::*};

/// The plugin's stages, in the order in which they run.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum GridPathSystems {
    /// [`Obstacle`](crate::Obstacle)s cover the cells under them.
    Obstacles,
    /// Requests are answered, and paths are checked against edits.
    Plan,
    /// Soft bodies and `steering_only` agents work out the velocity that they want.
    Steer,
    /// Crowds change that, to keep agents apart.
    Avoid,
    /// Other agents walk, transforms are written, and the agents' events fire.
    Move,
}

/// The steps of [`GridPathSystems::Plan`]. They run again in `PostUpdate`, for late requests.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PlanStep {
    /// Other layers make requests.
    Request,
    /// Groups pass their orders on to their members.
    Lead,
    /// New requests and edits are noticed.
    Notice,
    /// Movers say where their searches start.
    Locate,
    /// So do groups, which go by their members.
    Muster,
    /// Other layers spend their share of the budget.
    Upkeep,
    Search,
}

/// Entities are brought in step with their local grids: first of all, and again in `PostUpdate`.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CarryStep {
    Early,
    Late,
}

impl CarryStep {
    pub const BOTH: [Self; 2] = [Self::Early, Self::Late];
}

/// The part of such a step that finds where the grids are, and moves their entities.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Carrying(pub CarryStep);

/// The schedule that holds the [`GridPathSystems`].
#[derive(Resource, Clone, Copy)]
pub struct PluginSchedule(pub InternedScheduleLabel);

impl PluginSchedule {
    pub fn of(app: &App) -> InternedScheduleLabel {
        let schedule = app.world().get_resource::<Self>();
        schedule
            .expect("add `RequestPlugin` before the plugins that build on it")
            .0
    }
}
