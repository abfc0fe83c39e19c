//! The events of an order.

use bevy::prelude::*;

use crate::search::error::PathError;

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

/// The agent has reached its goal. Its request is already removed, unless it is a chase, so an
/// observer can insert the next one.
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arrived {
    /// The agent.
    pub entity: Entity,
}

/// The agent is at the end of a partial path. Its order stays, and it goes on if the map opens.
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq, Eq)]
pub struct StoppedShort {
    /// The agent.
    pub entity: Entity,
}

/// The agent has a path, but is not getting along it. Other bodies or the game's physics have held it
/// up for two seconds, or its way has been blocked again and again. Its order stays and it keeps
/// trying. The event fires again only once the agent has got further.
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stuck {
    /// The agent.
    pub entity: Entity,
}

/// Runs the observers and their commands, so that the next event is judged on what they did.
pub fn trigger<'a>(world: &mut World, event: impl Event<Trigger<'a>: Default>) {
    world.trigger(event);
    world.flush();
}
