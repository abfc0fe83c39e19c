//! Finds the orders that edits have outdated, and cuts broken paths short.
//!
//! This cannot wait for the budget, since no agent may take a step on a broken path. So it passes
//! over untouched paths in a few instructions.

pub mod bounds;
pub mod changes;
pub mod check;
mod footprint;
mod index;
mod openings;
mod shortcut;
mod via;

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
    mut orders: Query<(Entity, &mut Order, Option<&mut Path>)>,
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
                let changes = Changes::since(&grid, before).indexed(&grid);
                for (entity, mut order, path) in &mut orders {
                    let cause = match path {
                        _ if !order.is_active() => None,
                        Some(mut path) => {
                            let own_obstacle = || state.obstacle(entity);
                            let harm = changes.harm(
                                &grid,
                                &order.bounds,
                                &order.setbacks,
                                path.reborrow(),
                                own_obstacle,
                            );
                            harm.or_else(|| {
                                changes
                                    .openings
                                    .around
                                    .filter(|_| order.state().has_final_path())?;
                                let bounds = &mut order.bypass_change_detection().bounds;
                                let serving =
                                    changes.openings.serving(bounds, &path, own_obstacle());
                                serving.map(Cause::WayOpened)
                            })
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
