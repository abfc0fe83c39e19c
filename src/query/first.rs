//! Searches outward from the start, for the first cell that passes a test.

use std::task::Poll;

use bevy::prelude::*;

use super::{goal::Goal, path_query::PathQuery, target::is_beside};
use crate::{
    graph::{links::Flow, node::NodeId},
    search::{best_first::Visit, cell_path::CellPath, dijkstra::Dijkstra, error::PathError},
    topology::area,
    work::budget::WorkBudget,
};

/// With fewer goals than this, gathering them all is quick enough. With more than the second, even
/// one pass over them is too long for a turn.
const GOALS: (usize, usize) = (64, 1 << 14);
/// The goals within this many times their usual distance apart are tried first, ...
const SPACINGS: f32 = 2.5;
/// ... unless that is further than this many cells, or there are more of them than this.
const WIDEST_WINDOW: i32 = 32;
const MOST_NEARBY: usize = 128;

/// The path to the cheapest node at which `judge` stops the search with a yes.
#[inline]
pub fn first(
    query: PathQuery,
    start: NodeId,
    budget: &mut WorkBudget,
    mut judge: impl FnMut(NodeId) -> Visit<bool>,
) -> Result<CellPath, PathError> {
    let (limit, mut end) = (query.options.cost_limit(), Err(PathError::Unreachable));
    let mut search = Dijkstra::new(
        &query.layer.graph,
        &query.layer.pool,
        [start],
        Flow::Forward,
        u64::MAX,
    );
    let progress = search.visit(query.view(), budget, |reached| {
        end = match if reached.g > limit {
            Visit::Stop(false)
        } else {
            judge(reached.node)
        } {
            Visit::Expand => return Visit::Expand,
            Visit::Skip => return Visit::Skip,
            Visit::Stop(true) => Ok(reached.node),
            Visit::Stop(false) => Err(PathError::TooCostly),
        };
        Visit::Stop(())
    });
    match progress {
        Poll::Ready(()) => Ok(search.trace(end?).finish(search.store())),
        Poll::Pending => Err(PathError::TooMuchWork),
    }
}

/// Among many goals, one is likely to be near. This reads the list once, and searches only among those
/// in a window. `None` if the search leaves that before it finds one.
pub fn among_nearby(query: PathQuery, start: NodeId) -> Option<CellPath> {
    let (graph, count) = (&query.layer.graph, query.goal.count());
    if !(GOALS.0..=GOALS.1).contains(&count) || query.options.max_steps.is_some() {
        return None;
    }
    let reach = (SPACINGS * (graph.open_cells() as f32 / count as f32).sqrt()) as i32 + 1;
    let window = area::widened(area::single(graph.cell(start)), reach.min(WIDEST_WINDOW));
    let (addresses, margin) = (graph.addresses(), area::widened(window, graph.profile.size));
    let (mut nearby, mut are_inside) = (Vec::with_capacity(MOST_NEARBY), true);
    let mut read = |thing: IRect| {
        are_inside &= addresses.bounds.contains(thing.min) || addresses.contains(thing.min);
        if (thing.min.cmple(margin.max) & thing.max.cmpge(margin.min)).all() {
            nearby.push(thing);
        }
    };
    match query.goal {
        Goal::AnyOf(cells) => cells.iter().for_each(|&cell| read(area::single(cell))),
        Goal::NextToAny(things) => things.iter().for_each(|&thing| read(area::ordered(thing))),
        _ => return None,
    }
    if !are_inside || !(1..=MOST_NEARBY).contains(&nearby.len()) {
        return None;
    }
    let is_goal = |node, cell, thing: IRect| match query.goal {
        Goal::AnyOf(_) => thing.min == cell,
        _ => {
            area::widened(area::anchors(thing, graph.profile.size), 1).contains(cell)
                && addresses
                    .clip(thing)
                    .is_some_and(|thing| is_beside(query, thing, node))
        }
    };
    let judge = |node| match graph.cell(node) {
        cell if !window.contains(cell) => Visit::Stop(false),
        cell if nearby.iter().any(|&thing| is_goal(node, cell, thing)) => Visit::Stop(true),
        _ => Visit::Expand,
    };
    first(query, start, &mut WorkBudget::steps(u64::MAX), judge).ok()
}
