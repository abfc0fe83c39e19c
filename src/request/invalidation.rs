//! Finds the orders that edits have outdated, and cuts broken paths short.

pub mod backlog;
pub mod bounds;
pub mod changes;
pub mod check;
mod footprint;
mod index;
pub mod openings;
mod shortcut;
mod via;

use super::grid_state::RequestState;
use crate::ecs::{
    grids::{Grids, rotate},
    local_grid::OnGrid,
    per_grid::{GridId, PerGrid},
};
use bevy::{ecs::system::SystemParam, prelude::*};

use self::{
    backlog::{BatchStage, EditBacklog},
    changes::Checked,
    openings::Openings,
};
use super::{
    budget::{BudgetAccount, QUARTER},
    grid_state::{ActiveGrids, GridState},
    inbox::OrderInbox,
    order::Order,
    path::Path,
    state::{Cause, OrderInput},
};
use crate::{ecs::serial::Serial, grid::nav_grid::NavGrid, work::budget::WorkBudget};

/// So much is checked whatever the budget. In most games that is every path that an edit is near.
const STEPS_AT_ONCE: u64 = 1024;
/// The check of an order counts as this many steps, and one for each waypoint that is unharmed.
const STEPS_PER_ORDER: u64 = 2;
const STEPS_PER_HARMED_WAYPOINT: u64 = 3;

#[derive(SystemParam)]
pub struct Orders<'w, 's> {
    all: Query<
        'w,
        's,
        (
            Entity,
            &'static Serial,
            &'static mut Order,
            Option<&'static mut Path>,
            Option<&'static OnGrid>,
        ),
    >,
    inbox: ResMut<'w, OrderInbox>,
}

/// Adds the latest edits to each grid's backlog, and begins on them unless older ones are waiting.
pub fn check_orders(
    ActiveGrids { grids, mut state }: ActiveGrids,
    mut orders: Orders,
    mut account: ResMut<BudgetAccount>,
) {
    let changed = grids.ids().filter_map(|id| {
        let now = grids.get(id).map(NavGrid::version);
        let before = std::mem::replace(&mut state.grids.entry(id).checked, now);
        (before != now).then_some((id, before))
    });
    let changed = Vec::from_iter(changed);
    grids.drop_gone(&mut state.grids);
    if changed.is_empty() {
        return;
    }
    account.charge(|| {
        let (mut due, mut replaced) = (Vec::new(), PerGrid::<()>::default());
        for (id, before) in changed {
            let backlog = &mut state.grids.entry(id).backlog;
            match grids.get(id).zip(before) {
                Some((grid, before)) if grid.version().shares_history(before) => {
                    backlog.add(grid, &grid.edits_since(before));
                    if matches!(backlog.stage, BatchStage::Idle) {
                        backlog.take_next_batch(0);
                        due.push(id);
                    }
                }
                _ => {
                    *backlog = EditBacklog::default();
                    replaced.entry(id);
                }
            }
        }
        if !replaced.is_empty() {
            for (entity, _, _, path, on_grid) in &mut orders.all {
                if replaced.get(GridId::new(on_grid)).is_some() {
                    path.into_iter().for_each(|mut path| path.halt());
                    orders.inbox.invalidate(entity, Cause::GridReplaced);
                }
            }
        }
        orders.sweep(
            &grids,
            &mut state,
            &mut due,
            &mut WorkBudget::steps(STEPS_AT_ONCE),
        );
    });
}

/// Goes on with the backlogs, within the budget. It must directly follow [`check_orders`].
pub fn catch_up(
    ActiveGrids { grids, mut state }: ActiveGrids,
    mut orders: Orders,
    mut account: ResMut<BudgetAccount>,
) {
    let is_due = |&id: &GridId| {
        match &mut state.grids.entry(id).backlog.stage {
            BatchStage::Idle => return false,
            BatchStage::Resting(runs @ 1..) => {
                *runs -= 1;
                return false;
            }
            BatchStage::Resting(_) => {}
            BatchStage::Sweeping { runs, .. } => *runs += 1,
        }
        true
    };
    let mut due = Vec::from_iter(grids.ids().filter(is_due));
    if due.is_empty() {
        return;
    }
    let mut sweep = |budget: &mut WorkBudget| orders.sweep(&grids, &mut state, &mut due, budget);
    if account.spend(QUARTER, &mut sweep).is_none() {
        account.charge(|| sweep(&mut WorkBudget::steps(STEPS_AT_ONCE)));
    }
}

impl Orders<'_, '_> {
    /// Checks orders against the batches of these grids, for as long as the budget lasts.
    fn sweep(
        &mut self,
        grids: &Grids,
        state: &mut RequestState,
        due: &mut [GridId],
        budget: &mut WorkBudget,
    ) {
        let states = &mut state.grids;
        let openings = due.iter().filter_map(|&id| {
            let backlog = &states.get(id)?.backlog;
            let mut openings = Openings::new(grids.get(id)?, backlog.due.openings.clone());
            openings.are_the_latest = backlog.fresh.openings.is_empty();
            Some((id, openings))
        });
        let mut openings = PerGrid::from_iter(openings);
        for (id, orders) in self.list_concerned(states, &mut openings) {
            states.entry(id).backlog.stage = BatchStage::Sweeping { orders, runs: 0 };
        }
        rotate(due, &mut state.sweeps);
        for &mut id in due {
            if let (Some(grid), Some(openings)) = (grids.get(id), openings.get_mut(id)) {
                self.check_listed((id, grid), states.entry(id), openings, budget);
            }
        }
    }

    /// Lists the orders for each batch that has not begun, the first to be checked last. One pass
    /// serves all grids.
    fn list_concerned(
        &self,
        states: &PerGrid<GridState>,
        openings: &mut PerGrid<Openings>,
    ) -> Vec<(GridId, Vec<Entity>)> {
        let batches = openings.iter_mut().filter_map(|(id, openings)| {
            let state = states.get(id)?;
            matches!(state.backlog.stage, BatchStage::Resting(_))
                .then(|| (id, (state, openings, Vec::new())))
        });
        let mut batches = PerGrid::from_iter(batches);
        if batches.is_empty() {
            return Vec::new();
        }
        self.all
            .iter()
            .for_each(|(entity, &serial, order, _, on_grid)| {
                if let Some((state, openings, orders)) = batches.get_mut(GridId::new(on_grid))
                    && (order.state().has_failed()
                        || state.backlog.due.may_harm(&order.bounds)
                        || (order.state().has_final_path()
                            && openings.may_serve(&order.bounds, || {
                                state.obstacles.contains_key(&entity)
                            })))
                {
                    orders.push((serial, entity));
                }
            });
        let lists = batches.iter_mut().map(|(id, (.., orders))| {
            orders.sort_by_key(|&(serial, _)| serial);
            (id, orders.iter().rev().map(|&(_, entity)| entity).collect())
        });
        lists.collect()
    }

    fn check_listed(
        &mut self,
        (id, grid): (GridId, &NavGrid),
        state: &mut GridState,
        openings: &mut Openings,
        budget: &mut WorkBudget,
    ) {
        let GridState {
            backlog, obstacles, ..
        } = state;
        let changes = &backlog.due;
        let BatchStage::Sweeping { orders, runs } = &mut backlog.stage else {
            return;
        };
        while let Some(entity) = orders.pop_if(|_| !budget.is_spent()) {
            budget.spend(STEPS_PER_ORDER);
            let Ok((_, _, mut order, path, on_grid)) = self.all.get_mut(entity) else {
                continue;
            };
            let (order, own_obstacle) = (
                order.bypass_change_detection(),
                obstacles.get(&entity).copied(),
            );
            let cause = match path {
                _ if !order.is_active() || GridId::new(on_grid) != id => None,
                Some(mut path) => {
                    let waypoints = path.plan.line.points.len() as u64;
                    let harm = changes.harm(
                        grid,
                        &mut Checked::new(order, path.reborrow(), own_obstacle),
                    );
                    budget.spend(waypoints * harm.map_or(1, |_| STEPS_PER_HARMED_WAYPOINT));
                    harm.or_else(|| {
                        let bounds = order
                            .state()
                            .has_final_path()
                            .then_some(&mut order.bounds)?;
                        openings
                            .serving(bounds, &path, own_obstacle)
                            .map(Cause::WayOpened)
                    })
                }
                None if order.state().has_failed() => changes.after_failure(order.searched.start),
                None => None,
            };
            self.inbox
                .extend(cause.map(|cause| (entity, OrderInput::Invalidated(cause))));
        }
        if orders.is_empty() {
            let runs = *runs;
            backlog.take_next_batch(runs);
        }
    }
}
