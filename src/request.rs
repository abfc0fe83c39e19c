//! Standing orders: a [`PathRequest`] gets a [`Path`], which is kept valid while the grid changes.
//!
//! [`RequestPlugin`] is all that a game needs if it moves its entities by itself.

pub(crate) mod apply;
pub(crate) mod budget;
pub(crate) mod carry;
pub(crate) mod cursor;
pub(crate) mod events;
pub(crate) mod grid_change;
pub(crate) mod grid_state;
pub(crate) mod guide;
pub(crate) mod inbox;
pub(crate) mod intake;
pub(crate) mod invalidation;
pub(crate) mod mover;
pub(crate) mod obstacle;
pub(crate) mod order;
mod pacing;
pub(crate) mod path;
pub(crate) mod path_request;
pub(crate) mod resolve;
pub(crate) mod scheduler;
pub(crate) mod setbacks;
pub(crate) mod state;
mod upkeep;
pub(crate) mod walks_as;

use self::{carry::CarryRuns, grid_change::FixedPoint};
use crate::ecs::{
    disabled::observe_including_disabled,
    local_grid::{LocalGrid, LocalGridList, OnGrid, any_local_grid},
    schedule::{CarryStep, Carrying},
};
use bevy::{
    ecs::schedule::{InternedScheduleLabel, ScheduleLabel},
    prelude::*,
};

use self::{
    budget::{ALL, BudgetAccount, HALF},
    grid_state::RequestState,
    inbox::OrderInbox,
    obstacle::ObstacleRuns,
    order::Order,
};
pub use self::{
    budget::{PathStats, SearchBudget},
    events::{PathFailed, PathFound},
    obstacle::Obstacle,
    path::Path,
    path_request::{AgentRadius, PathRequest, Priority},
    state::PathStatus,
    walks_as::WalksAs,
};
pub use crate::work::clock::SearchClock;
use crate::{
    ecs::{
        disabled::including_disabled,
        schedule::{GridPathSystems, PlanStep, PluginSchedule},
        serial::{LastSerial, Serial},
        stored::register_replaced,
        warnings::Warnings,
    },
    grid::nav_grid::NavGrid,
    query::field::DistanceField,
};

/// Answers [`PathRequest`]s, and puts [`Obstacle`]s on the grid. It is part of
/// [`GridPathPlugin`](crate::GridPathPlugin).
#[derive(Clone, Debug)]
pub struct RequestPlugin {
    schedule: InternedScheduleLabel,
}

impl RequestPlugin {
    /// Runs in this schedule. The plugins that build on this one run there too.
    pub fn in_schedule(schedule: impl ScheduleLabel) -> Self {
        Self {
            schedule: schedule.intern(),
        }
    }
}

impl Plugin for RequestPlugin {
    fn build(&self, app: &mut App) {
        use GridPathSystems::*;
        use PlanStep::*;
        app.insert_resource(PluginSchedule(self.schedule))
            .init_resource::<BudgetAccount>()
            .init_resource::<RequestState>()
            .init_resource::<CarryRuns>()
            .init_resource::<LastSerial>()
            .init_resource::<LocalGridList>()
            .init_resource::<ObstacleRuns>()
            .init_resource::<OrderInbox>()
            .init_resource::<PathStats>()
            .init_resource::<SearchBudget>()
            .init_resource::<SearchClock>()
            .init_resource::<Warnings>()
            .register_type::<AgentRadius>()
            .register_type::<FixedPoint>()
            .register_type::<NavGrid>()
            .register_type::<Obstacle>()
            .register_type::<Path>()
            .register_type::<PathStats>()
            .register_type::<PathStatus>()
            .register_type::<SearchBudget>()
            .register_type::<WalksAs>();
        app.register_required_components::<DistanceField, Serial>();
        app.register_required_components::<PathRequest, Order>();
        register_replaced::<DistanceField>(app);
        register_replaced::<LocalGrid>(app);
        register_replaced::<OnGrid>(app);
        register_replaced::<PathRequest>(app);
        app.world_mut()
            .register_component_hooks::<PathRequest>()
            .on_remove(apply::cancel_order);

        let world = app.world_mut();
        observe_including_disabled(world, grid_change::restart_order);
        let [carry, carry_late] = CarryStep::BOTH.map(|step| {
            including_disabled(world, carry::carry)
                .in_set(Carrying(step))
                .in_set(step)
        });
        // Each system wakes a thread, which takes longer than most of these do. A pipe is one system.
        let notice = budget::open_account
            .pipe(including_disabled(world, intake::notice_requests))
            .pipe(including_disabled(world, intake::notice_movement))
            .pipe(including_disabled(world, intake::notice_urgency))
            .pipe(including_disabled(world, invalidation::check_orders))
            .pipe(including_disabled(world, invalidation::catch_up));
        let search = upkeep::maintain::<HALF>
            .pipe(scheduler::run)
            .pipe(upkeep::maintain::<ALL>);
        app.configure_sets(self.schedule, (Obstacles, Plan, Steer, Avoid, Move).chain())
            .configure_sets(
                self.schedule,
                (Request, Lead, Notice, Locate, Muster, Upkeep, Search)
                    .chain()
                    .in_set(Plan),
            )
            .add_systems(
                self.schedule,
                (
                    carry,
                    obstacle::cover_cells
                        .after(CarryStep::Early)
                        .in_set(Obstacles),
                    notice.in_set(Notice),
                    search.in_set(Search),
                ),
            )
            .add_systems(
                self.schedule,
                budget::close_account
                    .after(Move)
                    .run_if(budget::is_outside_frame),
            )
            .configure_sets(
                self.schedule,
                CarryStep::Early.run_if(any_local_grid).in_set(Obstacles),
            )
            // Grids that have moved since then must not be drawn without their entities.
            .configure_sets(
                PostUpdate,
                CarryStep::Late
                    .run_if(any_local_grid)
                    .after(Move)
                    .before(TransformSystems::Propagate),
            )
            .add_systems(First, budget::begin_frame)
            .add_systems(Last, budget::close_account.after(Move));
        app.add_systems(PostUpdate, carry_late);
        if self.schedule == Update.intern() {
            add_late_pass(app);
        }
    }
}

/// The game's systems are in no order with ours, and their plain requests are due in this frame.
fn add_late_pass(app: &mut App) {
    use PlanStep::*;
    let is_due = |inbox: Res<OrderInbox>| !inbox.is_empty();
    let notice = (
        including_disabled(app.world_mut(), intake::notice_requests),
        obstacle::cover_cells.run_if(is_due),
        including_disabled(app.world_mut(), invalidation::check_orders),
    );
    let steps = (
        Notice,
        Locate.run_if(is_due),
        Muster.run_if(is_due),
        Search.run_if(is_due),
    )
        .chain();
    app.configure_sets(
        PostUpdate,
        steps
            .run_if(budget::is_account_open)
            .after(CarryStep::Late)
            .before(TransformSystems::Propagate),
    )
    .add_systems(
        PostUpdate,
        (
            notice.chain().in_set(Notice),
            scheduler::run_plain.in_set(Search),
        ),
    );
}
