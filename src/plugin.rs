//! Puts the requests and agents layers into an app.

use bevy::{
    ecs::schedule::{InternedScheduleLabel, ScheduleLabel},
    prelude::*,
};

use crate::{
    agents,
    crowds::{self, cells::CellHolder, soft::SoftBody},
    requests,
};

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

impl Plugin for GridPathPlugin {
    fn build(&self, app: &mut App) {
        use GridPathSystems::*;
        use crowds::{cells, soft};
        requests::init(app);
        agents::init(app);
        crowds::init(app);
        register_types(app);
        #[cfg(feature = "asset")]
        app.add_plugins(crate::asset::MapAssetPlugin);
        app.configure_sets(self.schedule, (Obstacles, Plan, Steer, Avoid, Move).chain())
            .add_systems(
                self.schedule,
                (
                    requests::obstacle::cover_cells.in_set(Obstacles),
                    (
                        agents::patrol::send_on,
                        cells::survey_ahead.run_if(cells::are_in_use),
                        requests::planning::plan,
                    )
                        .chain()
                        .in_set(Plan),
                    agents::steering::steer::<SoftBody, CellHolder>.in_set(Steer),
                    (
                        cells::take_steps.run_if(cells::are_in_use),
                        soft::jostle.run_if(any_with_component::<SoftBody>),
                    )
                        .chain()
                        .in_set(Avoid),
                    agents::motion::advance::<SoftBody, CellHolder>.in_set(Move),
                ),
            )
            .add_systems(Last, requests::budget::close_frame.after(Move));
        if self.schedule == Update.intern() {
            // The game's systems are in no order with ours, and their requests are due this frame.
            let late = requests::planning::answer_latecomers;
            app.add_systems(PostUpdate, late.before(TransformSystems::Propagate));
        }
    }
}

/// For games without Bevy's `reflect_auto_register`.
fn register_types(app: &mut App) {
    use crate::prelude::*;
    app.register_type::<Agent>()
        .register_type::<AgentRadius>()
        .register_type::<CellHolder>()
        .register_type::<DistanceField>()
        .register_type::<IdleWalker>()
        .register_type::<NavGrid>()
        .register_type::<Obstacle>()
        .register_type::<Path>()
        .register_type::<PathRequest>()
        .register_type::<PathStats>()
        .register_type::<PathStatus>()
        .register_type::<Patrol>()
        .register_type::<Pinned>()
        .register_type::<SearchBudget>()
        .register_type::<SoftBody>();
}
