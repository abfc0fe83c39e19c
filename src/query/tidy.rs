//! Takes the staircases out of a four-way path, at no change in its cost.

use bevy::prelude::*;

use crate::{
    graph::{bitboard::LineAxis, view::View},
    search::cell_path::{CellPath, Leg, move_cost, moves_of},
    topology::movement::GridMovement,
};

/// So many legs in a row may be replaced by two.
const MOST_LEGS: usize = 8;

#[inline]
pub fn tidy(view: View, mut path: CellPath) -> CellPath {
    if view.graph.rules.movement == GridMovement::FourWay && path.corners().len() > 2 {
        drop_bends(view, &mut path);
    }
    path
}

/// Adds the legs again one by one. Where the last few only ever go two ways, one bend may replace them.
fn drop_bends(view: View, path: &mut CellPath) {
    // How many of the last legs go only two ways, and which.
    let (mut monotone, mut ways) = (0, IVec2::ZERO);
    for (to, leg) in path.take_corners() {
        let (way, before) = ((to - path.end()).signum(), path.corners().len());
        path.push(to, leg);
        if leg == Leg::Link {
            (monotone, ways) = (0, IVec2::ZERO);
            continue;
        } else if way.dot(ways) < 0 {
            monotone = monotone.min(1);
        }
        monotone += path.corners().len() - before;
        ways = IVec2::select(way.cmpeq(IVec2::ZERO), ways, way);
        if let Some((first, bend)) = best_bend(view, path, monotone.min(MOST_LEGS)) {
            monotone -= path.corners().len() - first;
            path.truncate(first);
            path.push(bend, Leg::Walk);
            path.push(to, Leg::Walk);
            monotone += path.corners().len() - first;
        }
    }
}

/// The bend that saves the most turns among the last legs, and the first leg that it replaces.
#[inline]
fn best_bend(view: View, path: &CellPath, legs: usize) -> Option<(usize, IVec2)> {
    let (graph, corners, to) = (view.graph, path.corners(), path.end());
    let before = |index: usize| {
        index
            .checked_sub(1)
            .map_or(path.start(), |it| corners[it].0)
    };
    let offset = graph.numbering.offset_at(to);
    let is_walled = |axis: usize, a: IVec2, b: IVec2| {
        let (low, high) = (a.min(b) - offset, a.max(b) - offset);
        let lines = graph.closed([LineAxis::Rows, LineAxis::Columns][axis]);
        view.overrides.is_none() && lines.any(low[1 - axis], low[axis], high[axis])
    };
    let is_plain = graph.has_one_cost() && view.overrides.is_none() && !graph.barriers().exist();
    let (mut most, mut best) = (0, None);
    // The axis of the leg after the bend.
    for axis in [1, 0] {
        for count in 2..legs + 1 {
            let first = corners.len() - count;
            let from = before(first);
            let bend = if axis == 0 {
                from.with_y(to.y)
            } else {
                from.with_x(to.x)
            };
            // That leg only grows from here on.
            if is_walled(axis, bend, to) {
                break;
            }
            let goes_on = first > 0
                && corners[first - 1].1 == Leg::Walk
                && (from - before(first - 1)).signum() == (bend - from).signum();
            let saved = count - 2 + usize::from(goes_on);
            if saved > most
                && !is_walled(1 - axis, from, bend)
                && (is_plain || costs_the_same(view, [from, bend, to], &corners[first..]))
            {
                (most, best) = (saved, Some((first, bend)));
            }
        }
    }
    best
}

/// Whether the way by a bend can be walked, and costs what the legs between its ends do.
#[inline(never)]
fn costs_the_same(view: View, [from, bend, to]: [IVec2; 3], legs: &[(IVec2, Leg)]) -> bool {
    let price = |corners: &mut dyn Iterator<Item = IVec2>| -> Option<u64> {
        let mut end = from;
        let moves = corners.flat_map(|it| moves_of(std::mem::replace(&mut end, it), it, Leg::Walk));
        moves
            .map(|(from, to, leg)| move_cost(view, from, to, leg))
            .sum()
    };
    price(&mut [bend, to].into_iter())
        .is_some_and(|it| Some(it) == price(&mut legs.iter().map(|it| it.0)))
}
