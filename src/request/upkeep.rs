//! Sliced work that no request asked for: regions, tables and distance fields.

use crate::ecs::{local_grid::OnGrid, per_grid::GridId};
use std::task::{Poll, ready};

use bevy::prelude::*;

use super::{budget::BudgetAccount, grid_state::ActiveGrids};
use crate::{ecs::serial::Serial, query::field::DistanceField, work::random};

/// Runs on one part in `DIVISOR` of what is left of the budget. Tables make every search faster, so
/// they get half of it before the searches, and what the searches leave.
pub fn maintain<const DIVISOR: u32>(
    ActiveGrids { mut grids, .. }: ActiveGrids,
    mut fields: Query<(Entity, &Serial, &mut DistanceField, Option<&OnGrid>)>,
    mut account: ResMut<BudgetAccount>,
    mut turn: Local<u64>,
) {
    let stale = fields
        .iter()
        .filter_map(|(entity, serial, field, on_grid)| {
            let id = GridId::new(on_grid);
            (field.version() != grids.get(id)?.version()).then_some((serial.0, id, Some(entity)))
        });
    // Grids are numbered downwards from zero, as serials go upwards.
    let tended = grids
        .ids()
        .zip(0_u64..)
        .filter(|&(id, _)| grids.get(id).is_some());
    let mut jobs: Vec<_> = stale
        .chain(tended.map(|(id, index)| (index.wrapping_neg(), id, None)))
        .collect();
    if jobs.is_empty() {
        return;
    }
    // A new order in each turn, so that no job starves under constant edits.
    *turn += 1;
    jobs.sort_by_cached_key(|&(number, ..)| random::hash([*turn, number]));
    account.spend(DIVISOR, |budget| {
        for (_, id, entity) in jobs {
            let Some(mut grid) = grids.get_mut(id) else {
                continue;
            };
            // Upkeep is not a change that the game needs to hear of.
            let grid = grid.bypass_change_detection();
            let Some((_, _, mut field, _)) = entity.and_then(|entity| fields.get_mut(entity).ok())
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
