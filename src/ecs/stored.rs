//! How scenes write onto an entity that already has a component.

use bevy::ecs::relationship::RelationshipHookMode;
use bevy::{
    ecs::reflect::{ReflectComponentFns, from_reflect_with_fallback},
    prelude::*,
    reflect::GetTypeRegistration,
};

/// Registers a component that a scene replaces as a whole. Bevy's default is to write field by
/// field, which leaves the end of a longer list in place.
pub fn register_replaced<C: Component + FromReflect + TypePath + GetTypeRegistration>(
    app: &mut App,
) {
    let mut functions = ReflectComponentFns::new::<C>();
    functions.apply_or_insert_mapped = |entity, value, registry, mut mapper, _| {
        let mut component: C =
            entity.world_scope(|world| from_reflect_with_fallback(value, world, registry));
        C::map_entities(&mut component, &mut mapper);
        // The other end of a relationship is not stored, so its hooks must run.
        entity.insert_with_relationship_hook_mode(component, RelationshipHookMode::RunIfNotLinked);
    };
    let mut registry = app
        .register_type::<C>()
        .world()
        .resource::<AppTypeRegistry>()
        .write();
    let registration = registry.get_mut(std::any::TypeId::of::<C>());
    registration
        .expect("it was just registered")
        .insert(ReflectComponent::new(functions));
}
