//! The way round a narrow gap, for those who would wait longer in its queue.

use bevy::{platform::collections::HashMap, prelude::*};

use super::body::{Body, Role};
use crate::{
    graph::walker_graph::Graph,
    map::cost,
    request::{invalidation::check::remainder, mover::Mover, path::Path},
};

/// A body looks this many cells ahead for the gap.
const SIGHT: usize = 24;
/// A wider gap holds nobody up for long. In cells.
const WIDEST_GAP: i32 = 5;
/// A wait in which a body could have walked fewer cells is not worth a search.
const SHORTEST_WAIT: f32 = 6.0;

/// The queues of one tick: for each gap, how far from it the walkers are, the nearest first.
pub struct GapQueues<'a> {
    bodies: &'a [Body],
    distances: HashMap<IVec2, Vec<f32>>,
}

impl<'a> GapQueues<'a> {
    pub fn new(bodies: &'a [Body]) -> Self {
        Self {
            bodies,
            distances: HashMap::new(),
        }
    }

    /// How many walkers are nearer to a gap than this one.
    fn ahead_of(&mut self, body: &Body, gap: IVec2, graph: &Graph) -> usize {
        let distance = |it: &Body| it.point.distance(graph.shape().to_plane(gap.as_vec2()));
        let distances = self.distances.entry(gap).or_insert_with(|| {
            let walkers = self.bodies.iter().filter(|it| it.role == Role::Walking);
            let mut near = Vec::from_iter(walkers.map(distance).filter(|&it| it < SIGHT as f32));
            near.sort_by(f32::total_cmp);
            near
        });
        distances.partition_point(|&it| it < distance(body))
    }
}

/// Tells the mover of the gap that its body queues for, and what a way round may cost. Says whether
/// there is such a gap.
pub fn avoid_gap(
    mover: &mut Mover,
    body: &Body,
    path: &Path,
    graph: &Graph,
    queues: &mut GapQueues,
) -> bool {
    let mut ahead = path
        .cells_ahead()
        .take(SIGHT)
        .take_while(|_| mover.avoided.is_empty());
    let Some(gap) = ahead.find_map(|cell| gap_at(graph, cell)) else {
        return false;
    };
    let wait = queues.ahead_of(body, gap[gap.len() / 2], graph) as f32 * 2.0 * body.radius
        / gap.len() as f32;
    if wait < SHORTEST_WAIT {
        return false;
    }
    let rest = cost::from_units(remainder(graph, path).units);
    let cell_cost = rest * path.plan.projection.span(Vec2::X).length() / path.length_left();
    mover.avoided = gap.iter().map(IVec2::to_array).collect();
    mover.detour_limit = Some(rest + wait * cell_cost);
    true
}

/// The open cells from wall to wall, in order, if they are few.
fn gap_at(graph: &Graph, cell: IVec2) -> Option<Vec<IVec2>> {
    [IVec2::X, IVec2::Y].into_iter().find_map(|axis| {
        let [before, after] = [-axis, axis].map(|step| {
            (1..=WIDEST_GAP)
                .take_while(|&it| graph.is_walkable(cell + step * it))
                .count() as i32
        });
        (before + after < WIDEST_GAP)
            .then(|| (-before..=after).map(|it| cell + axis * it).collect())
    })
}
