//! What the plugin tells of an agent, once it has been moved.

use bevy::prelude::*;

use crate::requests::{
    events::tell,
    order::{Need, Order, replan, require},
    path::{Ahead, End, Path},
    request::end_order,
};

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

/// A [`CellHolder`](crate::CellHolder) has found no way past other holders for two seconds. Its
/// order stays and it keeps trying. It fires again only once the agent has got further.
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stuck {
    /// The agent.
    pub entity: Entity,
}

/// An agent [`with_cell_events`](crate::Agent::with_cell_events) has walked into a cell. A long
/// frame fires one for each cell, in order.
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq, Eq)]
pub struct CellEntered {
    /// The agent.
    pub entity: Entity,
    /// The cell.
    pub cell: IVec2,
}

/// The agent has come to a link. It has crossed already, unless it is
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

/// Something that happened to an agent in this tick.
#[derive(Clone, Copy)]
pub enum Report {
    Entered(IVec2),
    Link(IVec2, IVec2),
    AtEnd,
    Stuck,
    /// Another has the last cell of its path, and does not make way.
    Taken(IVec2),
    /// It was moved off its path, and needs a new one.
    Strayed,
}

#[derive(Resource, Default)]
pub struct Reports(pub Vec<(Entity, Report)>);

pub fn tell_all(world: &mut World) {
    let mut reports = std::mem::take(&mut world.resource_mut::<Reports>().0);
    for (entity, report) in reports.drain(..) {
        // An earlier observer may have ended the order.
        if world.get::<Order>(entity).is_none() {
            continue;
        }
        match report {
            Report::Entered(cell) => tell(world, CellEntered { entity, cell }),
            Report::Link(from, to) => tell(world, LinkReached { entity, from, to }),
            Report::Taken(end) => {
                if let Some(mut order) = world.get_mut::<Order>(entity)
                    && order.may_end_elsewhere(end)
                {
                    order.taken.push(end);
                    require(world, entity, Need::Replan);
                }
            }
            Report::Stuck => tell(world, Stuck { entity }),
            Report::AtEnd => _ = reach_end(world, entity),
            Report::Strayed => replan(world, entity),
        }
    }
    world.resource_mut::<Reports>().0 = reports;
}

fn reach_end(world: &mut World, entity: Entity) -> Option<()> {
    let mut parts = world.entity_mut(entity);
    if !parts.get::<Order>()?.is_for(parts.get()?) || parts.get::<Path>()?.ahead != Ahead::Nothing {
        return None;
    }
    let mut path = parts.get_mut::<Path>()?;
    let end = std::mem::replace(&mut path.bypass_change_detection().end, End::Open);
    let mut order = parts.get_mut::<Order>()?;
    let is_news = end != End::Open && order.reached.replace(end) != Some(end);
    match end {
        End::Escape => _ = parts.remove::<Path>(),
        End::Goal if order.quarry.is_none() => {
            end_order(&mut parts);
            world.get_entity(entity).ok()?;
            tell(world, Arrived { entity });
        }
        End::Goal if is_news => tell(world, Arrived { entity }),
        End::Short if is_news => tell(world, StoppedShort { entity }),
        _ => {}
    }
    Some(())
}
