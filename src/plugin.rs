//! The plugin that adds all the others.

use bevy::{
    ecs::schedule::{InternedScheduleLabel, ScheduleLabel},
    prelude::*,
};

use crate::squad::SquadPlugin;
use crate::{agent::AgentPlugin, avoidance::AvoidancePlugin, request::RequestPlugin};

/// Answers [`PathRequest`](crate::PathRequest)s on the [`NavGrid`](crate::NavGrid) resource, and
/// moves [`Agent`](crate::Agent)s. It needs no more than `MinimalPlugins`.
#[derive(Clone, Debug)]
pub struct GridPathPlugin {
    schedule: InternedScheduleLabel,
}

impl Default for GridPathPlugin {
    /// Runs in `Update`.
    fn default() -> Self {
        Self::in_schedule(Update)
    }
}

impl GridPathPlugin {
    /// Runs in another schedule, such as `FixedUpdate`. Requests are then answered at its next run.
    pub fn in_schedule(schedule: impl ScheduleLabel) -> Self {
        Self {
            schedule: schedule.intern(),
        }
    }
}

impl Plugin for GridPathPlugin {
    fn build(&self, app: &mut App) {
        app.add_plugins((
            RequestPlugin::in_schedule(self.schedule),
            AgentPlugin,
            AvoidancePlugin,
            SquadPlugin,
        ));
        #[cfg(feature = "serde")]
        crate::scene_amounts::register(app);
        #[cfg(feature = "asset")]
        app.add_plugins(crate::io::MapAssetPlugin);
    }
}
