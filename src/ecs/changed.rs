//! Finds the few changed components among thousands.

use bevy::{
    ecs::{change_detection::Tick, query::ArchetypeFilter},
    prelude::*,
};

/// The change ticks are tested this many at a time, without a branch.
const BATCH: usize = 64;

/// Calls `visit` for each entity whose component has changed, except at one of the `ignored` ticks.
/// It reads whole columns of ticks, which is several times faster than the filter `Changed`.
///
/// The query must see disabled entities: a sparse disabling component would split the columns.
#[inline]
pub fn for_each_changed<C: Component, F: ArchetypeFilter, const N: usize>(
    query: &Query<(Entity, Ref<C>), F>,
    ignored: [Tick; N],
    mut visit: impl FnMut(Entity),
) {
    for (entities, column) in query
        .contiguous_iter()
        .expect("the query reads whole tables")
    {
        let (then, now) = (column.last_run_tick().get(), column.this_run_tick().get());
        let is_changed = |tick: &Tick| {
            let is_recent = now.wrapping_sub(tick.get()) < now.wrapping_sub(then);
            ignored
                .iter()
                .fold(is_recent, |is, other| is & (other.get() != tick.get()))
        };
        for (ticks, entities) in column
            .changed_ticks_slice()
            .chunks(BATCH)
            .zip(entities.chunks(BATCH))
        {
            if ticks.iter().fold(false, |any, tick| any | is_changed(tick)) {
                let changed = ticks
                    .iter()
                    .zip(entities)
                    .filter(|(tick, _)| is_changed(tick));
                changed.for_each(|(_, &entity)| visit(entity));
            }
        }
    }
}
