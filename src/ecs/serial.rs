//! A stable order for entities.

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};

/// Numbers entities in the order in which the plugin met them. Work is done in this order. The
/// order of a query depends on archetypes, and entity ids differ between the peers of a game.
#[derive(Component, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
#[component(on_add = assign, clone_behavior = Ignore)]
pub struct Serial(pub u64);

#[derive(Resource, Default)]
pub struct LastSerial(u64);

fn assign(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let Some(mut last) = world.get_resource_mut::<LastSerial>() else {
        return;
    };
    last.0 += 1;
    let number = last.0;
    if let Some(mut serial) = world.get_mut::<Serial>(entity) {
        serial.0 = number;
    }
}

/// Sorts by entity, and keeps the order of each entity's items.
pub fn sort_by_serial<T>(world: &World, items: &mut [(Entity, T)]) {
    items.sort_by_cached_key(|&(entity, _)| world.get::<Serial>(entity).copied());
}
