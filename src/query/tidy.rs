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
        let corners = path.take_corners();
        corners
            .into_iter()
            .for_each(|(to, leg)| extend(view, &mut path, to, leg));
    }
    path
}

/// Adds a leg. If the last few then only ever go two ways, it tries to replace them by one bend.
#[inline]
fn extend(view: View, path: &mut CellPath, to: IVec2, leg: Leg) {
    path.push(to, leg);
    let (corners, start) = (path.corners(), path.start());
    let before = |index: usize| index.checked_sub(1).map_or(start, |it| corners[it].0);
    let (mut length, mut best) = (0, None::<(usize, usize, IVec2)>);
    for first in (corners.len().saturating_sub(MOST_LEGS)..corners.len()).rev() {
        let (from, legs) = (before(first), corners.len() - first);
        length += from.manhattan_distance(corners[first].0);
        if corners[first].1 == Leg::Link || length != from.manhattan_distance(to) {
            break;
        }
        // The other way round goes on from the leg before, so it saves a turn even for two legs.
        let bends = [from.with_x(to.x), from.with_y(to.y)];
        let goes_on = |bend: IVec2| {
            first > 0
                && corners[first - 1].1 == Leg::Walk
                && (from - before(first - 1)).signum() == (bend - from).signum()
        };
        for bend in bends
            .into_iter()
            .filter(|&it| legs > 2 || (legs == 2 && goes_on(it)))
        {
            let saved = legs - 2 + usize::from(goes_on(bend));
            if best.is_none_or(|(most, ..)| saved > most)
                && costs_the_same(view, [from, bend, to], &corners[first..])
            {
                best = Some((saved, first, bend));
            }
        }
    }
    if let Some((_, first, bend)) = best {
        path.truncate(first);
        path.push(bend, Leg::Walk);
        path.push(to, Leg::Walk);
    }
}

/// Whether the way by a bend can be walked, and costs what the legs between its ends do.
#[inline]
fn costs_the_same(view: View, [from, bend, to]: [IVec2; 3], legs: &[(IVec2, Leg)]) -> bool {
    let graph = view.graph;
    // Legs that only go two ways stay on one floor.
    let offset = graph.numbering.offset_at(from);
    let (low, high, corner) = (from.min(to) - offset, from.max(to) - offset, bend - offset);
    let is_walled = view.overrides.is_none()
        && (graph.closed(LineAxis::Rows).any(corner.y, low.x, high.x)
            || graph.closed(LineAxis::Columns).any(corner.x, low.y, high.y));
    !is_walled
        && ((graph.has_one_cost() && view.overrides.is_none() && !graph.barriers().exist())
            || prices_agree(view, [from, bend, to], legs))
}

#[inline(never)]
fn prices_agree(view: View, [from, bend, to]: [IVec2; 3], legs: &[(IVec2, Leg)]) -> bool {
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
