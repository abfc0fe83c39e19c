//! Agents: entities that walk along their [`Path`], get out of walls, and patrol.
//!
//! In each tick the follower decides every agent's step, [avoidance](crate::avoidance) may change
//! it, and then transforms are written and events fire.

pub(crate) mod components;
mod cruise;
pub(crate) mod doors;
pub(crate) mod escape;
pub(crate) mod events;
mod follow;
mod headway;
mod last_open;
mod locate;
mod look_ahead;
pub(crate) mod momentum;
mod motion;
mod on_grid;
mod patrol;
pub(crate) mod progress;
pub(crate) mod stairs;
mod to_locate;
mod vehicle;
pub(crate) mod walk;
pub(crate) mod walls;

use crate::ecs::{
    disabled::observe_including_disabled,
    schedule::{CarryStep, Carrying},
};
use bevy::{ecs::schedule::ScheduleLabel, prelude::*};

pub use self::{
    components::{Agent, Facing, Pinned},
    events::{CellEntered, LinkReached, TerrainReached},
    patrol::Patrol,
};
use self::{
    events::AgentEvents,
    last_open::LastOpenByGrid,
    progress::{LastWrites, Led, Pushed, Steered, Stepping, Unlocated},
};
pub use crate::request::events::{Arrived, StoppedShort, Stuck};
use crate::{
    ecs::{
        disabled::including_disabled,
        schedule::{GridPathSystems, PlanStep, PluginSchedule},
        stored::register_replaced,
    },
    request::{invalidation, path::Path},
};

/// Moves [`Agent`]s. It is part of [`GridPathPlugin`](crate::GridPathPlugin). To use it alone, add
/// [`RequestPlugin`](crate::request::RequestPlugin) first.
#[derive(Clone, Copy, Debug, Default)]
pub struct AgentPlugin;

/// The agents that only get a velocity, and those that the follower moves.
type Loose = (Or<(With<Steered>, With<Pushed>)>, Without<Led>);
type Exact = (Without<Steered>, Without<Pushed>, Without<Led>);

impl Plugin for AgentPlugin {
    fn build(&self, app: &mut App) {
        use GridPathSystems::*;
        let schedule = PluginSchedule::of(app);
        app.init_resource::<AgentEvents>()
            .init_resource::<LastWrites>()
            .init_resource::<LastOpenByGrid>()
            .init_resource::<Stepping>()
            .init_resource::<Unlocated>()
            .register_type::<Pinned>();
        register_replaced::<Agent>(app);
        register_replaced::<Patrol>(app);
        let world = app.world_mut();
        world
            .register_component_hooks::<Path>()
            .on_discard(components::come_to_rest);
        observe_including_disabled(world, on_grid::forget_grid);
        observe_including_disabled(world, patrol::end_with_grid);
        let [orient, orient_late] = CarryStep::BOTH.map(|step| {
            including_disabled(world, on_grid::orient)
                .after(Carrying(step))
                .in_set(step)
        });

        // The game may edit the grid between any two systems. A pipe makes the check of its edits
        // and the step one system.
        let mut check_edits = || {
            including_disabled(world, invalidation::check_orders)
                .pipe(including_disabled(world, locate::locate::<false>))
        };
        let steer = check_edits()
            .pipe(look_ahead::check_next_step::<Loose>)
            .pipe(follow::follow::<Loose>)
            .run_if(|agents: Query<(), Loose>| !agents.is_empty());
        let walk = check_edits()
            .pipe(look_ahead::check_next_step::<Exact>)
            .pipe(follow::follow::<Exact>);
        let [locate, locate_late] = [(); 2]
            .map(|()| including_disabled(world, locate::locate::<true>).in_set(PlanStep::Locate));
        app.add_systems(
            schedule,
            (
                orient,
                patrol::send_to_next_post
                    .run_if(any_with_component::<Patrol>)
                    .in_set(PlanStep::Request),
                locate,
                steer.in_set(Steer),
                (
                    walk.pipe(motion::take_steps),
                    events::trigger_events.run_if(events::are_due),
                )
                    .chain()
                    .in_set(Move),
            ),
        );
        app.add_systems(PostUpdate, orient_late);
        if schedule == Update.intern() {
            app.add_systems(PostUpdate, locate_late);
        }
    }
}
