//! Decides when a holder has arrived although others are on its goal.
//!
//! It has when it is beside one that has gathered there, and within the ground that they all need.
//! Further out it pushes on, so that a group forms a patch and not a queue.

use bevy::{platform::collections::HashMap, prelude::*};

use super::{
    holder::{Holder, HolderId},
    table::ReservationTable,
};
use crate::{
    graph::{flood::Flood, walker_graph::Graph},
    topology::area,
};

/// A group may spread over this many times the cells that it covers.
const LOOSENESS: f32 = 1.5;
const RECALL_LOOSENESS: usize = 3;
/// A holder with more cells of its route left than this does not look for its group.
const FURTHEST: usize = 128;

/// Those of the `ready` holders that have come to their groups. All groups together would make a row
/// of `gathered` cells.
pub fn arrivals(
    table: &ReservationTable,
    ready: &[HolderId],
    gathered: usize,
    graphs: &[&Graph],
) -> Vec<HolderId> {
    let furthest = FURTHEST.min(4 * gathered);
    let goal_of = |holder: &Holder| {
        let route = holder
            .route
            .as_ref()
            .filter(|it| it.gathers && it.cells_left() <= furthest && holder.is_ready())?;
        let mut beside = table
            .owners(area::widened(holder.footprint(holder.at), 1))
            .map(|id| &table[id]);
        let is_member = |it: &Holder| {
            it.gathered_at == Some(route.end())
                && it.entity != holder.entity
                && it.standing.team == holder.standing.team
        };
        beside.any(is_member).then(|| route.end())
    };
    let mut arrivals = Vec::from_iter(
        ready
            .iter()
            .filter_map(|&id| Some((id, goal_of(&table[id])?))),
    );
    let mut covered: HashMap<_, _> = arrivals.iter().map(|&(_, goal)| (goal, 0)).collect();
    for (_, holder) in table.iter().take_while(|_| !arrivals.is_empty()) {
        if let Some(cells) = holder.gathered_at.and_then(|goal| covered.get_mut(&goal)) {
            *cells += holder.spec.size.pow(2);
        }
    }
    let mut grounds = HashMap::new();
    arrivals.retain(|&(id, goal)| {
        let (holder, kind) = (&table[id], table[id].spec.walker);
        let cells = ((covered[&goal] + holder.spec.size.pow(2)) as f32 * LOOSENESS).ceil() as usize;
        // A second order for the same cell leaves it where it is, unless it has been pushed far off.
        let is_recalled = holder.gathered_at == Some(goal);
        let cells = if is_recalled {
            cells * RECALL_LOOSENESS
        } else {
            cells
        };
        grounds
            .entry((goal, kind, is_recalled))
            .or_insert_with(|| ground(graphs[kind], goal, cells))
            .contains(&holder.at)
    });
    arrivals.into_iter().map(|(id, _)| id).collect()
}

/// About this many cells round the goal: a disc in the open, and the shape of the room among walls.
fn ground(graph: &Graph, goal: IVec2, cells: usize) -> Vec<IVec2> {
    let away = |(cell, steps): (IVec2, u32)| {
        (
            graph
                .shape()
                .length_squared(cell - goal)
                .max(u64::from(steps).pow(2)),
            cell,
        )
    };
    // A flood fills a square or a diamond, and this much of it holds the disc.
    let mut near = Vec::from_iter(Flood::new(graph, goal).take(2 * cells + 9).map(away));
    near.sort_by_key(|it| it.0);
    // All that touch the goal count as being at it.
    let reach = near[cells.min(near.len()) - 1].0.max(2);
    near.into_iter()
        .take_while(|it| it.0 <= reach)
        .map(|it| it.1)
        .collect()
}
