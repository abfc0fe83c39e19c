//! The follower's fast path, for the usual step: a short way along a straight segment.

use bevy::{
    ecs::{
        change_detection::{ContiguousMut, Tick as ChangeTick},
        query::ArchetypeFilter,
    },
    prelude::*,
};

use super::{
    components::{Agent, CellEvents, Facing, Gait},
    headway::LONGEST_UNWATCHED,
    progress::{Cruise, CruiseMode, Pushed},
    walk::{CORNER_REACH, ROUNDING, Tick},
};
use crate::{
    request::{cursor::Cursor, path::Path},
    topology::area,
};

pub type FastFollower = (
    Entity,
    &'static mut Agent,
    &'static mut Cruise,
    &'static mut Path,
    &'static mut Transform,
    Has<Pushed>,
    Has<ChildOf>,
);

/// Takes the usual steps, and lists the agents whose step is another.
pub fn take_usual_steps(
    tick: &Tick,
    mut followers: Query<FastFollower, impl ArchetypeFilter>,
    last_run: ChangeTick,
    unusual: &mut Vec<Entity>,
) {
    // Only a sparse component that disables entities keeps tables from being read whole.
    let Ok(tables) = followers.contiguous_iter_mut() else {
        return unusual.extend(followers.iter().map(|(entity, ..)| entity));
    };
    let mut one_of_each_table = Vec::new();
    for (entities, agents, mut cruises, paths, transforms, is_pushed, has_parent) in tables {
        let (agents, agent_ticks) = ContiguousMut::bypass_change_detection_split(agents);
        let (paths, path_ticks) = ContiguousMut::bypass_change_detection_split(paths);
        let (transforms, mut transform_ticks) =
            ContiguousMut::bypass_change_detection_split(transforms);
        let table = FollowerTable {
            entities,
            agents,
            paths,
            transforms,
            cruises: cruises.bypass_change_detection(),
            agent_ticks: agent_ticks.changed(),
            path_ticks: path_ticks.changed(),
            now: transform_ticks.this_run(),
            transform_ticks: transform_ticks.changed_mut(),
        };
        match has_parent {
            true => unusual.extend(entities),
            false => {
                one_of_each_table.extend(step_table(tick, table, is_pushed, last_run, unusual))
            }
        }
    }
    // Bevy may keep a summary of a column's ticks, which only its own calls update.
    for entity in one_of_each_table {
        followers
            .get_mut(entity)
            .into_iter()
            .for_each(|mut follower| follower.4.set_changed());
    }
}

struct FollowerTable<'a> {
    entities: &'a [Entity],
    agents: &'a mut [Agent],
    cruises: &'a mut [Cruise],
    paths: &'a mut [Path],
    transforms: &'a mut [Transform],
    agent_ticks: &'a [ChangeTick],
    path_ticks: &'a [ChangeTick],
    transform_ticks: &'a mut [ChangeTick],
    now: ChangeTick,
}

/// Returns an entity that it has moved, if there is one.
#[inline(never)]
fn step_table(
    tick: &Tick,
    table: FollowerTable,
    is_pushed: bool,
    last_run: ChangeTick,
    unusual: &mut Vec<Entity>,
) -> Option<Entity> {
    let FollowerTable {
        entities,
        agents,
        cruises,
        paths,
        transforms,
        agent_ticks,
        path_ticks,
        transform_ticks,
        now,
    } = table;
    let is_new = |tick: ChangeTick| {
        now.get().wrapping_sub(tick.get()) < now.get().wrapping_sub(last_run.get())
    };
    let mut moved = None;
    for (row, cruise) in cruises.iter_mut().enumerate() {
        let (position, cursor) = (&mut transforms[row].translation, &mut paths[row].cursor);
        let is_current = (cruise.last_run.get() == last_run.get()) & !is_new(path_ticks[row]);
        let is_untouched = !is_new(agent_ticks[row]);
        if is_current
            && cruise.mode == CruiseMode::OnLine
            && !is_pushed
            && (is_untouched || keeps_heading(&agents[row], cruise))
            && walk_on(tick, cruise, cursor, *position)
        {
            // A second pass over all agents would cost more than the step itself.
            (*position, transform_ticks[row], moved) = (cruise.shown, now, Some(row));
        } else if !(is_current
            && match cruise.mode {
                CruiseMode::InCell(cell) => {
                    steer_on(tick, cruise, cursor, &mut agents[row], *position, cell)
                }
                CruiseMode::Resting => is_untouched && *position == cruise.shown,
                _ => false,
            })
        {
            unusual.push(entities[row]);
            continue;
        }
        cruise.last_run = now;
    }
    moved.map(|row| entities[row])
}

#[inline(always)]
fn walk_on(tick: &Tick, cruise: &mut Cruise, cursor: &mut Cursor, position: Vec3) -> bool {
    let distance = cruise.speed * tick.seconds;
    if !(0.0 < distance && distance < cursor.left * (1.0 - ROUNDING) - cruise.stop) {
        return false;
    }
    if position != cruise.shown {
        // Games sort sprites by their z, and put models on the ground.
        if tick.plane.at_height_of(cruise.shown, position) != position {
            return false;
        }
        cruise.target = tick.plane.at_height_of(cruise.target, position);
    }
    cursor.left -= distance;
    cruise.shown = cruise.target - cruise.heading * cursor.left;
    true
}

#[inline]
fn steer_on(
    tick: &Tick,
    cruise: &mut Cruise,
    cursor: &mut Cursor,
    agent: &mut Agent,
    position: Vec3,
    cell: IVec2,
) -> bool {
    let point = tick.projection.to_cell_space(position) - cruise.centre_offset;
    let span = tick.plane.at_height_of(cruise.target, position) - position;
    let left = span.length();
    let is_usual = agent.speed == cruise.speed
        && can_cruise(agent)
        && tick.seconds > 0.0
        && cruise.seconds_in_cell < LONGEST_UNWATCHED
        && area::cell_at(point) == cell
        && left > (cruise.speed * tick.braking_seconds).max(CORNER_REACH * tick.cell_length);
    if is_usual {
        (cursor.from, cursor.left) = (point, left);
        cruise.seconds_in_cell += tick.seconds;
        agent.velocity = span * (cruise.speed / left);
    }
    is_usual
}

/// Whether the game has left an agent that it has written to as it was.
fn keeps_heading(agent: &Agent, cruise: &Cruise) -> bool {
    agent.speed == cruise.speed
        && can_cruise(agent)
        && agent.facing == Facing::Keep
        && agent.velocity == cruise.heading * cruise.speed
}

/// Whether nothing happens to the agent at the border of a cell.
#[inline]
pub fn can_cruise(agent: &Agent) -> bool {
    !agent.is_paused() && agent.gait == Gait::Even && agent.cell_events == CellEvents::Off
}
