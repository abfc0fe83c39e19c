//! The way round bodies that will not make way.

use bevy::prelude::*;

use super::{body::Body, contacts::TOUCHING, goal_state::GoalState};
use crate::{graph::walker_graph::Graph, request::mover::Mover, topology::area};

/// The bodies within this many cells are planned round.
const RANGE: f32 = 24.0;
/// With one body in its way, a body asks for a detour after this share of the time of a jam.
const PATIENCE: f32 = 0.6;
/// It asks no more often than this, in seconds.
const PAUSE: f32 = 0.5;
/// No more cells are remembered.
const MOST_CELLS: usize = 4096;

/// Why a body's path is looked at. Of several reasons, the first counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Alert {
    Cornered,
    BodiesInTheWay,
    SlowQueue,
    /// It may have arrived.
    InContact,
}

/// Why a body with so many obstacles in its way should look for a detour now. A sidestep does for one.
#[inline]
pub fn alert(body: &mut Body, obstacles: u8, seconds: f32) -> Option<Alert> {
    body.memory.detour_pause = (body.memory.detour_pause - seconds).max(0.0);
    let is_blocked = obstacles > 1 || (obstacles == 1 && body.has_waited(PATIENCE));
    let is_due = (is_blocked || body.is_in_slow_queue())
        && body.wanted != Vec2::ZERO
        && body.memory.detour_pause == 0.0;
    body.memory.detour_pause = if is_due {
        PAUSE
    } else {
        body.memory.detour_pause
    };
    is_due.then_some(if is_blocked {
        Alert::BodiesInTheWay
    } else {
        Alert::SlowQueue
    })
}

/// Tells the mover of the cells that those bodies bar. Says whether any is new to it.
pub fn avoid_obstacles(
    mover: &mut Mover,
    index: usize,
    bodies: &[Body],
    goal_states: &[GoalState],
    graph: &Graph,
) -> bool {
    let (body, shape) = (&bodies[index], graph.shape());
    let centre = |cell: IVec2| shape.to_plane(cell.as_vec2());
    // The search allows for the footprint of a large walker by itself.
    let (corner, end) = ((graph.profile.size - 1) as f32 / 2.0, body.end);
    let is_at_goal = |other: usize| {
        goal_states[other].gathered_at() == Some(end)
            || bodies[other]
                .point
                .distance(shape.to_plane(end.as_vec2() + corner))
                < body.radius + bodies[other].radius + TOUCHING
    };
    let mut cells = Vec::from_iter(
        mover
            .avoided
            .iter()
            .copied()
            .filter(|&it| centre(it.into()).distance(body.point) > RANGE)
            .take(MOST_CELLS),
    );
    for (other, it) in bodies.iter().enumerate() {
        if it.point.distance_squared(body.point) <= RANGE * RANGE
            && it.is_obstacle_to(body)
            && !is_at_goal(other)
        {
            let reach = it.radius + body.radius - corner;
            let around = area::widened(
                area::single(shape.cell_at(shape.to_cell_space(it.point))),
                shape.along_axis(reach).ceil() as i32,
            );
            cells.extend(
                area::cells(around)
                    .filter(|&cell| centre(cell).distance(it.point) < reach)
                    .map(<[i32; 2]>::from),
            );
        }
    }
    cells.sort_unstable();
    cells.dedup();
    let has_new = cells
        .iter()
        .any(|it| mover.avoided.binary_search(it).is_err());
    mover.avoided = cells;
    mover.detour_limit.take_if(|_| has_new);
    has_new
}
