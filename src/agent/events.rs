//! The events on the way. They fire once the agents have been moved, before those of their orders.

use bevy::prelude::*;

use super::progress::Led;
use crate::{
    ecs::serial::sort_by_serial,
    request::{
        apply::apply_inbox,
        events::{Stuck, trigger},
        grid_state::RequestState,
        inbox::OrderInbox,
        order::Order,
    },
};

/// An agent [`with_cell_events`](crate::Agent::with_cell_events) has walked into a cell. A long
/// frame fires one for each cell, in order.
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq, Eq)]
pub struct CellEntered {
    /// The agent.
    pub entity: Entity,
    /// The cell.
    pub cell: IVec2,
}

/// The agent has come to a link. It goes on to cross it, unless it is
/// [`waiting_at_links`](crate::Agent::waiting_at_links).
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq, Eq)]
pub struct LinkReached {
    /// The agent.
    pub entity: Entity,
    /// The entrance.
    pub from: IVec2,
    /// The exit.
    pub to: IVec2,
}

/// An agent that is [`waiting_before`](crate::Agent::waiting_before) a terrain has paused one cell short
/// of it. It goes on after [`resume`](crate::Agent::resume).
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq, Eq)]
pub struct TerrainReached {
    /// The agent.
    pub entity: Entity,
    /// The cell of that terrain that it is about to enter.
    pub cell: IVec2,
}

/// An event that is due.
#[derive(Clone, Copy)]
pub enum AgentEvent {
    CellEntered(IVec2),
    TerrainReached(IVec2),
    LinkReached { from: IVec2, to: IVec2 },
    Stuck,
}

#[derive(Resource, Default, Deref, DerefMut)]
pub struct AgentEvents(Vec<(Entity, AgentEvent)>);

pub fn trigger_events(world: &mut World) {
    let mut events = std::mem::take(&mut world.resource_mut::<AgentEvents>().0);
    sort_by_serial(world, &mut events);
    for (entity, event) in events {
        match event {
            // A holder ends the step that it has begun, even without an order.
            AgentEvent::LinkReached { from, to } if world.get::<Led>(entity).is_some() => {
                trigger(world, LinkReached { entity, from, to })
            }
            // An earlier observer may have ended the order.
            _ if Order::of(world, entity).is_none() => {}
            AgentEvent::CellEntered(cell) => trigger(world, CellEntered { entity, cell }),
            AgentEvent::LinkReached { from, to } => {
                trigger(world, LinkReached { entity, from, to })
            }
            AgentEvent::TerrainReached(cell) => trigger(world, TerrainReached { entity, cell }),
            AgentEvent::Stuck => trigger(world, Stuck { entity }),
        }
    }
    RequestState::scope(world, apply_inbox);
}

pub fn are_due(events: Res<AgentEvents>, inbox: Res<OrderInbox>) -> bool {
    !events.is_empty() || !inbox.is_empty()
}
