//! The follower's fast path, for the usual step: a short way along a straight segment.

use crate::agent::walk::WIDE_WAY;
use crate::ecs::{
    grid_frame::GridFrame,
    per_grid::{GridId, PerGrid},
};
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
    walk::{CORNER_REACH, Control, ROUNDING, Tick, Walk},
};
use crate::request::{cursor::Cursor, path::Path};

/// An agent on a wide way is looked at this often, as a wall may have gone up beside its line. In seconds.
const LONGEST_ON_WIDE_WAY: f32 = 1.0;

pub type FastFollower = (
    Entity,
    &'static mut Agent,
    &'static mut Cruise,
    &'static mut Path,
    &'static mut Transform,
    Option<&'static mut GridFrame>,
    Has<Pushed>,
    Has<ChildOf>,
);

/// How the translations of a table relate to the grids of its agents.
trait TableSpace {
    /// `None` if the agent's grid is not ready.
    fn tick(&self, row: usize) -> Option<&Tick<'_>>;

    fn position(&self, row: usize, translation: Vec3) -> Vec3;

    /// Gives the translation for a new position.
    fn show(&mut self, row: usize, position: Vec3) -> Vec3;
}

/// For the resource.
impl TableSpace for &Tick<'_> {
    #[inline(always)]
    fn tick(&self, _: usize) -> Option<&Tick<'_>> {
        Some(self)
    }

    #[inline(always)]
    fn position(&self, _: usize, translation: Vec3) -> Vec3 {
        translation
    }

    #[inline(always)]
    fn show(&mut self, _: usize, position: Vec3) -> Vec3 {
        position
    }
}

/// For local grids.
impl TableSpace for (&PerGrid<Tick<'_>>, &mut [GridFrame]) {
    #[inline(always)]
    fn tick(&self, row: usize) -> Option<&Tick<'_>> {
        self.0.get(GridId::Local(self.1[row].grid))
    }

    #[inline(always)]
    fn position(&self, row: usize, translation: Vec3) -> Vec3 {
        self.1[row].position(translation)
    }

    #[inline(always)]
    fn show(&mut self, row: usize, position: Vec3) -> Vec3 {
        self.1[row].show(position)
    }
}

/// Takes the usual steps, and lists the agents whose step is another.
pub fn take_usual_steps(
    ticks: &PerGrid<Tick>,
    seconds: f32,
    mut followers: Query<FastFollower, impl ArchetypeFilter>,
    last_run: ChangeTick,
    unusual: &mut Vec<Entity>,
) {
    // Only a sparse component that disables entities keeps tables from being read whole.
    let Ok(tables) = followers.contiguous_iter_mut() else {
        return unusual.extend(followers.iter().map(|(entity, ..)| entity));
    };
    let mut one_of_each_table = Vec::new();
    for (entities, agents, mut cruises, paths, transforms, frames, is_pushed, has_parent) in tables
    {
        let (agents, mut agent_ticks) = ContiguousMut::bypass_change_detection_split(agents);
        let (paths, path_ticks) = ContiguousMut::bypass_change_detection_split(paths);
        let (transforms, mut transform_ticks) =
            ContiguousMut::bypass_change_detection_split(transforms);
        let table = FollowerTable {
            entities,
            agents,
            paths,
            transforms,
            cruises: cruises.bypass_change_detection(),
            agent_ticks: agent_ticks.changed_mut(),
            path_ticks: path_ticks.changed(),
            now: transform_ticks.this_run(),
            transform_ticks: transform_ticks.changed_mut(),
        };
        match (frames, ticks.get(GridId::Resource)) {
            (Some(mut frames), _) => {
                let space = (ticks, frames.bypass_change_detection());
                one_of_each_table.push(step_table(
                    space, seconds, table, is_pushed, last_run, unusual,
                ));
            }
            (None, None) => {}
            (None, Some(_)) if has_parent => unusual.extend(entities),
            (None, Some(tick)) => one_of_each_table.push(step_table(
                tick, seconds, table, is_pushed, last_run, unusual,
            )),
        }
    }
    // Bevy may keep a summary of a column's ticks, which only its own calls update.
    for [moved, turned] in one_of_each_table {
        if let Some((.., mut transform, _, _, _)) = moved.and_then(|it| followers.get_mut(it).ok())
        {
            transform.set_changed();
        }
        if let Some((_, mut agent, ..)) = turned.and_then(|it| followers.get_mut(it).ok()) {
            agent.set_changed();
        }
    }
}

struct FollowerTable<'a> {
    entities: &'a [Entity],
    agents: &'a mut [Agent],
    cruises: &'a mut [Cruise],
    paths: &'a mut [Path],
    transforms: &'a mut [Transform],
    agent_ticks: &'a mut [ChangeTick],
    path_ticks: &'a [ChangeTick],
    transform_ticks: &'a mut [ChangeTick],
    now: ChangeTick,
}

/// Returns an entity that it has moved and one that it has turned, if there are any.
#[inline(never)]
fn step_table(
    mut space: impl TableSpace,
    seconds: f32,
    table: FollowerTable,
    is_pushed: bool,
    last_run: ChangeTick,
    unusual: &mut Vec<Entity>,
) -> [Option<Entity>; 2] {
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
    let (mut moved, mut turned, mut bends) = (None, None, Vec::new());
    // Slices of one known length need no check for each row.
    let rows = cruises.len();
    let (agents, paths, transforms) = (
        &mut agents[..rows],
        &mut paths[..rows],
        &mut transforms[..rows],
    );
    let (agent_ticks, path_ticks) = (&mut agent_ticks[..rows], &path_ticks[..rows]);
    let transform_ticks = &mut transform_ticks[..rows];
    for (row, cruise) in cruises.iter_mut().enumerate() {
        let (translation, path) = (&mut transforms[row].translation, &mut paths[row]);
        let position = space.position(row, *translation);
        let is_current = (cruise.last_run.get() == last_run.get()) & !is_new(path_ticks[row]);
        let is_untouched = !is_new(agent_ticks[row]);
        if let CruiseMode::OnLine { heading, stop } = cruise.mode
            && is_current & !is_pushed
            && (is_untouched || keeps_heading(&agents[row], cruise.speed, heading))
            && is_in_place(
                || space.tick(row),
                cruise,
                cruise.target - heading * path.cursor.left,
                position,
            )
        {
            let (distance, left) = (cruise.speed * seconds, &mut path.cursor.left);
            // A second pass over all agents would cost more than the step itself.
            if 0.0 < distance && distance < *left * (1.0 - ROUNDING) - stop {
                *left -= distance;
                *translation = space.show(row, cruise.target - heading * *left);
                (transform_ticks[row], moved) = (now, Some(row));
            } else if 0.0 < distance && stop == 0.0 {
                bends.push(row);
            } else {
                unusual.push(entities[row]);
                continue;
            }
        } else if !(is_current
            && match cruise.mode {
                CruiseMode::Resting => is_untouched && position == cruise.target,
                _ => space.tick(row).is_some_and(|tick| {
                    steer_on(tick, cruise, &mut path.cursor, &mut agents[row], position)
                }),
            })
        {
            unusual.push(entities[row]);
            continue;
        }
        cruise.last_run = now;
    }
    // The lines are read in a loop of their own, so that their cache misses overlap.
    let spans: Vec<_> = bends
        .iter()
        .map(|&row| span_after_bend(&paths[row]))
        .collect();
    for (row, span) in bends.into_iter().zip(spans) {
        let (cruise, agent, path) = (&mut cruises[row], &mut agents[row], &mut paths[row]);
        let is_usual = agent.facing == Facing::Keep
            && 2.0 * cruise.speed * seconds < path.plan.projection.span(span).length();
        if is_usual && let Some(tick) = space.tick(row) {
            let mut position = space.position(row, transforms[row].translation);
            round_bend(tick, cruise, path, agent, &mut position);
            transforms[row].translation = space.show(row, position);
            (transform_ticks[row], agent_ticks[row], moved, turned) =
                (now, now, Some(row), Some(row));
        } else {
            unusual.push(entities[row]);
        }
    }
    [moved, turned].map(|row| Some(entities[row?]))
}

/// Whether the game has changed no more than the height of an agent that should be at `expected`.
/// Games sort sprites by their z, and put models on the ground.
#[inline(always)]
fn is_in_place<'a>(
    tick: impl FnOnce() -> Option<&'a Tick<'a>>,
    cruise: &mut Cruise,
    expected: Vec3,
    position: Vec3,
) -> bool {
    Vec3A::from(position) == Vec3A::from(expected) || {
        std::hint::cold_path();
        let Some(tick) = tick() else { return false };
        cruise.target = tick.plane.at_height_of(cruise.target, position);
        tick.plane.at_height_of(expected, position) == position
    }
}

/// The segment after the next waypoint, or zero if that is a link or there is none.
#[inline]
fn span_after_bend(path: &Path) -> Vec2 {
    let (line, next) = (&path.plan.line, path.cursor.next);
    line.walked_to(next + 1)
        .map_or(Vec2::ZERO, |after| after - line.points[next])
}

/// Takes a step past the next waypoint, at which nothing else happens.
#[inline(never)]
fn round_bend(
    tick: &Tick,
    cruise: &mut Cruise,
    path: &mut Path,
    agent: &mut Agent,
    position: &mut Vec3,
) {
    let mut walk = Walk {
        tick,
        view: tick.grid.walker_at(path.plan.kind).graph().into(),
        agent,
        path,
        shown: *position,
        speed: cruise.speed,
        control: Control::Exact,
        has_lane: false,
        report: &mut |_| {},
    };
    *position = walk
        .advance(cruise.speed * tick.seconds)
        .unwrap_or(*position);
    if let Some((target, heading)) = walk.aim() {
        (cruise.target, cruise.mode) = (target, walk.cruise_mode(heading, false));
    }
}

#[inline]
fn steer_on(
    tick: &Tick,
    cruise: &mut Cruise,
    cursor: &mut Cursor,
    agent: &mut Agent,
    position: Vec3,
) -> bool {
    let CruiseMode::InCell(stay) = &mut cruise.mode else {
        return false;
    };
    let point = tick.projection.to_cell_space(position) - stay.centre_offset;
    let span = tick.plane.at_height_of(cruise.target, position) - position;
    let left = span.length();
    let is_on_it = |way: Vec2| {
        way.perp_dot(stay.waypoint - point).abs() < WIDE_WAY
            && way.dot(stay.waypoint - point) > WIDE_WAY
    };
    let is_usual = agent.grid_speed() == cruise.speed
        && can_cruise(agent)
        && tick.seconds > 0.0
        && match tick.projection.shape.cell_at(point) == stay.cell {
            true => stay.seconds < LONGEST_UNWATCHED,
            false => stay.seconds < LONGEST_ON_WIDE_WAY && stay.wide_way.is_some_and(is_on_it),
        }
        && left > (cruise.speed * tick.braking_seconds).max(CORNER_REACH * tick.cell_length);
    if is_usual {
        (cursor.from, cursor.left) = (point, left);
        stay.seconds += tick.seconds;
        agent.velocity = span * (cruise.speed / left);
    }
    is_usual
}

/// Whether the game has left an agent that it has written to as it was.
fn keeps_heading(agent: &Agent, speed: f32, heading: Vec3) -> bool {
    agent.grid_speed() == speed
        && can_cruise(agent)
        && agent.facing == Facing::Keep
        && agent.velocity == heading * speed
}

/// Whether nothing happens to the agent at the border of a cell.
#[inline]
pub fn can_cruise(agent: &Agent) -> bool {
    !agent.is_paused()
        && agent.gait == Gait::Even
        && agent.cell_events == CellEvents::Off
        && agent.momentum.is_none()
        && agent.doors.is_none()
}
