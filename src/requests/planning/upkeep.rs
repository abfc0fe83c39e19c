//! Sliced work that no request asked for: regions, tables and distance fields.

use bevy::prelude::*;

use crate::{
    grid::NavGrid,
    meter::{Meter, Progress, ready},
    route::field::DistanceField,
};

pub fn work(world: &mut World, meter: &mut Meter) -> Progress {
    let progress = world.run_system_cached_with(tables_and_fields, meter);
    progress.unwrap_or(Progress::Done(()))
}

/// Seeded lots decide the order, so that none starves under constant edits.
fn tables_and_fields(
    InMut(meter): InMut<Meter>,
    mut grid: ResMut<NavGrid>,
    mut fields: Query<(Entity, &mut DistanceField)>,
    mut turn: Local<usize>,
) -> Progress {
    // Upkeep is no change that the game need hear of.
    let grid = grid.bypass_change_detection();
    let now = grid.version();
    let stale = fields.iter().filter(|(_, field)| field.version() != now);
    let mut chores: Vec<_> = stale
        .map(|(entity, _)| Some(entity))
        .chain([None])
        .collect();
    *turn = turn.wrapping_add(1);
    let mut lots = fastrand::Rng::with_seed(*turn as u64);
    lots.shuffle(&mut chores);
    for chore in chores {
        let Some((_, mut field)) = chore.and_then(|entity| fields.get_mut(entity).ok()) else {
            ready!(grid.upkeep(lots.u16(..).into(), meter));
            continue;
        };
        if let Ok(walker) = grid.walker_for(&field.options) {
            let graph = &walker.atlas.graph;
            ready!(field.bypass_change_detection().refresh(graph, now, meter));
            field.set_changed();
        }
    }
    Progress::Done(())
}
