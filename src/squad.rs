//! Squads: groups of agents that take one order, and keep their shape.
//!
//! The squad's entity gets the path. Each member is then sent to its place at the end, along a line
//! that is made from that path without a search.

mod components;
mod march;
mod muster;
mod orders;
mod places;

use bevy::ecs::schedule::ScheduleLabel;
use bevy::prelude::*;

pub use self::components::{InSquad, Squad};
use crate::ecs::{
    schedule::{PlanStep, PluginSchedule},
    stored::register_replaced,
};

/// Moves [`Squad`]s. It is part of [`GridPathPlugin`](crate::GridPathPlugin), and needs
/// [`AgentPlugin`](crate::agent::AgentPlugin).
#[derive(Clone, Copy, Debug, Default)]
pub struct SquadPlugin;

impl Plugin for SquadPlugin {
    fn build(&self, app: &mut App) {
        register_replaced::<Squad>(app);
        register_replaced::<InSquad>(app);
        let (schedule, any) = (PluginSchedule::of(app), || any_with_component::<Squad>);
        let muster = || muster::muster.run_if(any()).in_set(PlanStep::Muster);
        let lead = (orders::give_orders, march::keep_pace)
            .chain()
            .run_if(any())
            .in_set(PlanStep::Lead);
        app.add_systems(schedule, (lead, muster()));
        if schedule == Update.intern() {
            app.add_systems(PostUpdate, muster());
        }
    }
}
