//! Finds the orders that edits have outdated, and cuts broken paths short.
//!
//! This cannot wait for the budget, since no agent may take a step on a broken path. So it passes
//! over untouched paths in a few instructions.

pub mod bounds;
pub mod changes;
pub mod check;
mod footprint;

use bevy::prelude::*;

use super::{
    budget::BudgetAccount,
    grid_state::ActiveGrid,
    inbox::OrderInbox,
    invalidation::changes::Changes,
    order::Order,
    path::Path,
    state::{Cause, OrderInput},
};

pub fn check_orders(
    ActiveGrid { grid, mut state }: ActiveGrid,
    mut orders: Query<(Entity, &Order, Option<&mut Path>)>,
    mut inbox: ResMut<OrderInbox>,
    mut account: ResMut<BudgetAccount>,
) {
    let now = grid.as_ref().map(|grid| grid.version());
    let before = std::mem::replace(&mut state.checked, now);
    if before == now {
        return;
    }
    account.charge(|| {
        match grid
            .zip(before)
            .filter(|(grid, before)| before.is_same_grid(grid.version()))
        {
            Some((grid, before)) => {
                let changes = Changes::since(&grid, before);
                for (entity, order, path) in &mut orders {
                    let cause = match path {
                        _ if !order.is_active() => None,
                        Some(path) => {
                            changes.check(&grid, &order.bounds, path, || state.obstacle(entity))
                        }
                        None if order.state().has_failed() => {
                            changes.after_failure(order.searched.start)
                        }
                        None => None,
                    };
                    inbox.extend(cause.map(|cause| (entity, OrderInput::Invalidated(cause))));
                }
            }
            None => {
                for (entity, _, path) in &mut orders {
                    path.into_iter().for_each(|mut path| path.halt());
                    inbox.invalidate(entity, Cause::GridReplaced);
                }
            }
        }
    });
}
