//! A shortcut for the usual step, which is a short way along a straight leg.

use bevy::prelude::*;

use super::{
    agent::{Activity, Agent, CellEvents, Drive, Gait},
    steering::Tick,
    tight::ROUNDING,
};
use crate::requests::path::{Ahead, Footing, Path};

/// Agents that have no parent, column by column.
pub type Table<'a> = (
    &'a [Entity],
    &'a mut [Agent],
    &'a mut [Path],
    &'a [Transform],
);

/// Decides the usual steps, and lists the agents whose step is another.
#[inline(never)]
pub fn all(tick: &Tick, (entities, agents, paths, transforms): Table, unusual: &mut Vec<Entity>) {
    let rows = agents.iter_mut().zip(paths).zip(transforms).zip(entities);
    for (((agent, path), transform), entity) in rows {
        let (position, before, heading) = (transform.translation, path.at, path.heading);
        let (speed, distance) = (agent.speed, agent.speed * tick.seconds);
        if let (Ahead::Walk(waypoint), Footing::OnLine) = (path.ahead, path.footing)
            && (agent.activity, agent.drive, agent.gait)
                == (Activity::Walking, Drive::Plugin, Gait::Even)
            && agent.cell_events == CellEvents::Off
            && 0.0 < distance
            && distance < path.leg_left * (1.0 - ROUNDING)
            && (position == path.shown || tick.is_in_place(position, before))
        {
            let after = position + (path.advance(waypoint, distance) - before);
            path.shown = after;
            (agent.velocity, agent.step) = (heading * speed, Some(after));
        } else {
            unusual.push(*entity);
        }
    }
}
