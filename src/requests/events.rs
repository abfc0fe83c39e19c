//! What the plugin tells of a request.

use bevy::prelude::*;

use crate::route::error::PathError;

/// The entity has a [`Path`](crate::Path), whole or partial. It fires for each new request, and
/// again when the outcome changes. For a new route with the same outcome, use `Changed<Path>`.
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq, Eq)]
pub struct PathFound {
    /// The entity with the request.
    pub entity: Entity,
}

/// There is no path. The request is tried again when the map opens, unless it is
/// [`once`](crate::PathRequest::once).
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq, Eq)]
pub struct PathFailed {
    /// The entity with the request.
    pub entity: Entity,
    /// Why.
    pub error: PathError,
}

/// Runs the observers and their commands, so that the next event is judged on what they did.
pub fn tell<'a>(world: &mut World, event: impl Event<Trigger<'a>: Default>) {
    world.trigger(event);
    world.flush();
}
