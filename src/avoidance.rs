//! Crowds: agents that keep apart, as [`SoftBody`]s or as [`CellHolder`]s.
//!
//! Both work between the follower's decision and the writing of transforms.

mod local;
mod reservation;
mod rules;

use bevy::prelude::*;

use crate::{
    ecs::schedule::{GridPathSystems, PlanStep, PluginSchedule},
    request::budget::{ALL, HALF},
};

pub use self::{
    local::system::SoftBody,
    reservation::holders::{CellHolder, CellHolders},
    rules::CrowdRules,
};

/// Keeps [`SoftBody`]s and [`CellHolder`]s apart. It is part of
/// [`GridPathPlugin`](crate::GridPathPlugin), and needs [`AgentPlugin`](crate::agent::AgentPlugin).
#[derive(Clone, Copy, Debug, Default)]
pub struct AvoidancePlugin;

impl Plugin for AvoidancePlugin {
    fn build(&self, app: &mut App) {
        use reservation::{
            holders::{are_in_use, fill_fields, leave_old_grid},
            movement::move_holders,
            placement::place_holders,
        };
        let holders = (place_holders, fill_fields::<ALL>, move_holders)
            .chain()
            .run_if(are_in_use);
        let soft_bodies = local::system::avoid.run_if(any_with_component::<SoftBody>);
        let schedule = PluginSchedule::of(app);
        app.init_resource::<CellHolders>()
            .add_observer(leave_old_grid)
            .register_type::<CellHolder>()
            .register_type::<CrowdRules>()
            .register_type::<SoftBody>()
            .add_systems(
                schedule,
                (
                    // Before the searches, which could otherwise use up the budget of every frame.
                    fill_fields::<HALF>
                        .run_if(are_in_use)
                        .in_set(PlanStep::Upkeep),
                    (holders, soft_bodies)
                        .chain()
                        .in_set(GridPathSystems::Avoid),
                ),
            );
    }
}
