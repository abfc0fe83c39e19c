//! Systems that also see disabled entities.

use bevy::{ecs::entity_disabling::DefaultQueryFilters, prelude::*};

/// Makes the queries of a system match disabled entities, whichever component disables them.
/// `Allow<Disabled>` would cover only Bevy's own.
pub fn including_disabled<M, S: IntoSystem<(), (), M>>(world: &mut World, system: S) -> S::System {
    let mut system = IntoSystem::into_system(system);
    // A query reads the default filters once, when its system is first initialised.
    let filters = std::mem::replace(&mut *world.resource_mut(), DefaultQueryFilters::empty());
    system.initialize(world);
    *world.resource_mut() = filters;
    system
}
