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

use bevy::{ecs::system::SystemParam, prelude::*};

use self::{
    backlog::{BatchStage, EditBacklog},
    changes::Checked,
    openings::Openings,
};
use super::{
    budget::{BudgetAccount, QUARTER},
    grid_state::{ActiveGrid, GridState},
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
        ),
    >,
    inbox: ResMut<'w, OrderInbox>,
}

/// Adds the latest edits to the backlog, and begins on them unless older ones are waiting.
pub fn check_orders(
    ActiveGrid { grid, mut state }: ActiveGrid,
    mut orders: Orders,
    mut account: ResMut<BudgetAccount>,
) {
    let now = grid.as_ref().map(|grid| grid.version());
    let before = std::mem::replace(&mut state.checked, now);
    if before == now {
        return;
    }
    let is_same = |(grid, before): &(ResMut<NavGrid>, _)| grid.version().shares_history(*before);
    account.charge(|| match grid.zip(before).filter(is_same) {
        Some((grid, before)) => {
            let backlog = &mut state.backlog;
            backlog.add(&grid, &grid.edits_since(before));
            if matches!(backlog.stage, BatchStage::Idle) {
                backlog.take_next_batch(0);
                orders.sweep(&grid, &mut state, &mut WorkBudget::steps(STEPS_AT_ONCE));
            }
        }
        None => {
            state.backlog = EditBacklog::default();
            for (entity, _, _, path) in &mut orders.all {
                path.into_iter().for_each(|mut path| path.halt());
                orders.inbox.invalidate(entity, Cause::GridReplaced);
            }
        }
    });
}

/// Goes on with the backlog, within the budget. It must directly follow [`check_orders`].
pub fn catch_up(
    ActiveGrid { grid, mut state }: ActiveGrid,
    mut orders: Orders,
    mut account: ResMut<BudgetAccount>,
) {
    let Some(grid) = grid else { return };
    match &mut state.backlog.stage {
        BatchStage::Idle => return,
        BatchStage::Resting(runs @ 1..) => return *runs -= 1,
        BatchStage::Resting(_) => {}
        BatchStage::Sweeping { runs, .. } => *runs += 1,
    }
    let mut sweep = |budget: &mut WorkBudget| orders.sweep(&grid, &mut state, budget);
    if account.spend(QUARTER, &mut sweep).is_none() {
        account.charge(|| sweep(&mut WorkBudget::steps(STEPS_AT_ONCE)));
    }
}

impl Orders<'_, '_> {
    /// Checks orders against the batch that is due, for as long as the budget lasts.
    fn sweep(&mut self, grid: &NavGrid, state: &mut GridState, budget: &mut WorkBudget) {
        let GridState {
            backlog, obstacles, ..
        } = state;
        let changes = &backlog.due;
        let mut openings = Openings::new(grid, changes.openings.clone());
        openings.are_the_latest = backlog.fresh.openings.is_empty();
        if let BatchStage::Resting(_) = backlog.stage {
            let is_concerned = |entity, order: &Order| {
                order.state().has_failed()
                    || changes.may_harm(&order.bounds)
                    || (order.state().has_final_path()
                        && openings.may_serve(&order.bounds, || obstacles.contains_key(&entity)))
            };
            let mut orders = Vec::new();
            self.all.iter().for_each(|(entity, &serial, order, _)| {
                if is_concerned(entity, order) {
                    orders.push((serial, entity));
                }
            });
            orders.sort_by_key(|&(serial, _)| serial);
            let orders = orders.into_iter().rev().map(|(_, entity)| entity).collect();
            backlog.stage = BatchStage::Sweeping { orders, runs: 0 };
        }
        let BatchStage::Sweeping { orders, runs } = &mut backlog.stage else {
            return;
        };
        while let Some(entity) = orders.pop_if(|_| !budget.is_spent()) {
            budget.spend(STEPS_PER_ORDER);
            let Ok((_, _, mut order, path)) = self.all.get_mut(entity) else {
                continue;
            };
            let (order, own_obstacle) = (
                order.bypass_change_detection(),
                obstacles.get(&entity).copied(),
            );
            let cause = match path {
                _ if !order.is_active() => None,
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
