//! Sliced work that no request asked for: regions, tables and distance fields.

use std::task::{Poll, ready};

use bevy::prelude::*;

use super::{budget::BudgetAccount, grid_state::ActiveGrid};
use crate::{ecs::serial::Serial, query::field::DistanceField, work::random};

/// Runs on one part in `DIVISOR` of what is left of the budget. Tables make every search faster, so
/// they get half of it before the searches, and what the searches leave.
pub fn maintain<const DIVISOR: u32>(
    active: ActiveGrid,
    mut fields: Query<(Entity, &Serial, &mut DistanceField)>,
    mut account: ResMut<BudgetAccount>,
    mut turn: Local<u64>,
) {
    let Some(mut grid) = active.grid else { return };
    // Upkeep is not a change that the game needs to hear of.
    let grid = grid.bypass_change_detection();
    let stale = fields
        .iter()
        .filter(|(.., field)| field.version() != grid.version());
    let mut jobs: Vec<_> = stale
        .map(|(entity, serial, _)| (serial.0, Some(entity)))
        .chain([(0, None)])
        .collect();
    // A new order in each turn, so that no job starves under constant edits.
    *turn += 1;
    jobs.sort_by_key(|&(serial, _)| random::hash([*turn, serial]));
    account.spend(DIVISOR, |budget| {
        for (_, entity) in jobs {
            let Some((.., mut field)) = entity.and_then(|entity| fields.get_mut(entity).ok())
            else {
                ready!(grid.upkeep(usize::from(random::hash([*turn]) as u16), budget));
                continue;
            };
            if let Ok(walker) = grid.walker_for(&field.options) {
                ready!(field.bypass_change_detection().refresh(walker, budget));
                field.set_changed();
            }
        }
        Poll::Ready(())
    });
}
