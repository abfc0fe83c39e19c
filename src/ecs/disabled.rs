//! Systems that also see disabled entities.

use bevy::ecs::observer::IntoObserver;
use bevy::{ecs::entity_disabling::DefaultQueryFilters, prelude::*};

/// Makes the queries of a system match disabled entities, whichever component disables them.
/// `Allow<Disabled>` would cover only Bevy's own.
pub fn including_disabled<M, S: IntoSystem<(), (), M>>(world: &mut World, system: S) -> S::System {
    let mut system = IntoSystem::into_system(system);
    without_default_filters(world, |world| _ = system.initialize(world));
    system
}

/// The same for an observer.
pub fn observe_including_disabled<M>(world: &mut World, observer: impl IntoObserver<M>) {
    without_default_filters(world, |world| {
        world.add_observer(observer);
        world.flush();
    });
}

/// A query reads the default filters once, when its system is first initialised.
fn without_default_filters(world: &mut World, job: impl FnOnce(&mut World)) {
    let filters = std::mem::replace(&mut *world.resource_mut(), DefaultQueryFilters::empty());
    job(world);
    *world.resource_mut() = filters;
}
