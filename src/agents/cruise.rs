//! Shortcuts for the usual step, which is a short way along a straight leg. They read whole tables,
//! and list the agents whose step is another.

use bevy::{ecs::change_detection::ContiguousMut, prelude::*};

use super::{
    agent::{Activity, Agent, CellEvents, Drive, Gait, Steered},
    loose,
    steering::Tick,
    tight::ROUNDING,
};
use crate::{
    grid::NavGrid,
    requests::path::{Ahead, Footing, Path},
};

#[derive(Clone, Copy)]
pub enum Company {
    None,
    Crowd,
}

pub type Unusual = (Entity, Company);

/// For the agents that a crowd or the game moves.
pub fn loose<Jostled: Component, Led: Component>(
    time: Res<Time>,
    grid: Res<NavGrid>,
    steered: Query<Entity, (With<Steered>, With<Path>, Without<Jostled>, Without<Led>)>,
    mut jostled: Query<
        (Entity, &mut Agent, &mut Path, &Transform, Has<ChildOf>),
        (With<Jostled>, Without<Led>),
    >,
) -> Vec<Unusual> {
    let tick = &Tick::new(&grid, &time);
    let mut unusual: Vec<_> = steered.iter().map(|it| (it, Company::None)).collect();
    // Only a sparse component that disables entities keeps tables from being read whole.
    let Ok(tables) = jostled.contiguous_iter_mut() else {
        unusual.extend(jostled.iter().map(|(entity, ..)| (entity, Company::Crowd)));
        return unusual;
    };
    for (entities, mut agents, mut paths, transforms, has_parent) in tables {
        let rows = agents.iter_mut().zip(paths.bypass_change_detection());
        for (((agent, path), transform), &entity) in rows.zip(transforms).zip(entities) {
            if has_parent || loose::cruise(tick, agent, path, transform.translation).is_none() {
                unusual.push((entity, Company::Crowd));
            }
        }
    }
    unusual
}

/// For all other agents. Nothing comes between deciding their step and taking it, so the usual one
/// goes straight to the `Transform`: a second pass over them would double the cost.
pub fn tight<Jostled: Component, Led: Component>(
    time: Res<Time>,
    grid: Res<NavGrid>,
    mut walkers: Query<
        (Entity, &mut Agent, &mut Path, &mut Transform, Has<ChildOf>),
        (Without<Steered>, Without<Jostled>, Without<Led>),
    >,
) -> Vec<Unusual> {
    let (tick, mut unusual) = (&Tick::new(&grid, &time), Vec::new());
    let Ok(tables) = walkers.contiguous_iter_mut() else {
        return walkers.iter().map(|(it, ..)| (it, Company::None)).collect();
    };
    for (entities, mut agents, mut paths, transforms, has_parent) in tables {
        if has_parent {
            unusual.extend(entities.iter().map(|&entity| (entity, Company::None)));
        } else {
            let (agents, paths) = (
                agents.bypass_change_detection(),
                paths.bypass_change_detection(),
            );
            walk_on(tick, entities, agents, paths, transforms, &mut unusual);
        }
    }
    unusual
}

#[inline(never)]
fn walk_on(
    tick: &Tick,
    entities: &[Entity],
    agents: &mut [Agent],
    paths: &mut [Path],
    transforms: ContiguousMut<Transform>,
    unusual: &mut Vec<Unusual>,
) {
    let (transforms, mut ticks) = ContiguousMut::bypass_change_detection_split(transforms);
    let now = ticks.this_run();
    let rows = agents
        .iter_mut()
        .zip(paths)
        .zip(transforms)
        .zip(ticks.changed_mut());
    for ((((agent, path), transform), changed), &entity) in rows.zip(entities) {
        let (position, before) = (transform.translation, path.at);
        let distance = agent.speed * tick.seconds;
        if let (Ahead::Walk(waypoint), Footing::OnLine) = (path.ahead, path.footing)
            && (agent.activity, agent.drive, agent.gait)
                == (Activity::Walking, Drive::Plugin, Gait::Even)
            && agent.cell_events == CellEvents::Off
            && agent.velocity == path.heading * agent.speed
            && 0.0 < distance
            && distance < path.leg_left * (1.0 - ROUNDING)
            && (position == path.shown || tick.is_in_place(position, before))
        {
            let after = position + (path.advance(waypoint, distance) - before);
            (path.shown, transform.translation, *changed) = (after, after, now);
            if agent.step.is_some() {
                agent.step = None;
            }
        } else {
            unusual.push((entity, Company::None));
        }
    }
}
