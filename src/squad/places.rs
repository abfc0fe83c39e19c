//! The geometry of a squad's shape. Points are those of the middles of bodies, in cell space.

use bevy::{math::FloatOrd, prelude::*};

use crate::topology::area;
use crate::{
    graph::{flood::Flood, walker_graph::Graph},
    smoothing::clearance::Disc,
};

/// A member that is further than this from the others does not count for the shape. In cells.
const FURTHEST: f32 = 48.0;
/// Swapping places seldom needs more rounds than this.
const MOST_ROUNDS: usize = 8;
/// A swap must gain this much, or rounding could swap two for ever.
const LEAST_GAIN: f32 = 1e-3;

/// The middle of a group, leaving out those that are far from the rest.
pub fn middle(points: impl Iterator<Item = Vec2> + Clone) -> Option<Vec2> {
    let median = |axis: usize| {
        let mut values = Vec::from_iter(points.clone().map(|it| FloatOrd(it[axis])));
        let half = values.len() / 2;
        (!values.is_empty()).then(|| values.select_nth_unstable(half).1.0)
    };
    let median = vec2(median(0)?, median(1)?);
    let core = points
        .clone()
        .min_by_key(|it| FloatOrd(it.distance_squared(median)))?;
    let near = points.filter(|&it| is_near(it, core));
    Some(core + near.clone().map(|it| it - core).sum::<Vec2>() / near.count() as f32)
}

pub fn is_near(point: Vec2, middle: Vec2) -> bool {
    point.distance(middle) <= FURTHEST
}

/// One member, as its place is chosen.
#[derive(Clone, Copy)]
pub struct Candidate {
    /// From the middle of the squad.
    pub offset: Vec2,
    pub size: i32,
    pub place: Option<usize>,
    /// It is on its place already, or has gone elsewhere.
    pub is_done: bool,
}

/// Gives each member a place. One that has none takes the nearest vacant one, or a new one at the rim.
///
/// Members of one size then swap until no swap lessens the sum of their squared distances. So no two
/// run into each other on the way (Turpin, Michael and Kumar, 2014).
pub fn assign(members: &mut [Candidate], places: &mut Vec<Vec2>) {
    let mut is_taken = vec![false; places.len()];
    for member in members.iter_mut() {
        member.place.take_if(|&mut place| {
            is_taken
                .get_mut(place)
                .is_none_or(|it| std::mem::replace(it, true))
        });
    }
    let spacing = members.iter().map(|it| it.size).max().unwrap_or(1) as f32;
    for member in members.iter_mut().filter(|it| it.place.is_none()) {
        let vacant = (0..is_taken.len()).filter(|&it| !is_taken[it]);
        let nearest = vacant.min_by_key(|&it| FloatOrd(places[it].distance_squared(member.offset)));
        nearest.into_iter().for_each(|it| is_taken[it] = true);
        member.place = nearest.or_else(|| {
            places.push(new_place(places, member.offset, member.size, spacing));
            Some(places.len() - 1)
        });
    }
    for _ in 0..MOST_ROUNDS {
        let mut has_swapped = false;
        for (first, second) in
            (0..members.len()).flat_map(|it| (0..it).map(move |other| (it, other)))
        {
            let (a, b) = (members[first], members[second]);
            if let Some((own, others)) = a
                .place
                .zip(b.place)
                .filter(|_| a.size == b.size && !a.is_done && !b.is_done)
                && (a.offset - b.offset).dot(places[own] - places[others]) < -LEAST_GAIN
            {
                (members[first].place, members[second].place, has_swapped) =
                    (b.place, a.place, true);
            }
        }
        if !has_swapped {
            break;
        }
    }
}

/// The innermost free place, on the side from which the member comes.
fn new_place(places: &[Vec2], offset: Vec2, size: i32, spacing: f32) -> Vec2 {
    let (corner, side) = (
        ((size - 1) % 2) as f32 / 2.0,
        offset.normalize_or_zero() / 2.0,
    );
    let is_free = |it: &Vec2| {
        places
            .iter()
            .all(|place| (place - it).abs().max_element() >= spacing.midpoint(size as f32))
    };
    let within = |reach: i32| {
        let cells = area::cells(area::widened(area::single(IVec2::ZERO), reach))
            .map(|it| it.as_vec2() + corner);
        cells
            .filter(is_free)
            .min_by_key(|it| FloatOrd(it.distance_squared(side)))
    };
    // Each try has four times the room, so one of them finds some.
    (0..)
        .find_map(|doublings| within(2 << doublings))
        .unwrap_or_default()
}

/// Where a member ends whose place at `end` would be `wanted`, if it cannot stand there or walk
/// straight to it: on the nearest cell that it can walk to, and that none of `taken` is near.
pub fn nearest_ground(graph: &Graph, end: Vec2, wanted: Vec2, taken: &[(Vec2, i32)]) -> Vec2 {
    let (size, corner) = (graph.profile.size, (graph.profile.size - 1) as f32 / 2.0);
    let is_free = |point: &Vec2| {
        taken.iter().all(|&(it, other)| {
            (it - point).abs().max_element() >= (size + other) as f32 / 2.0 - LEAST_GAIN
        })
    };
    let ground =
        Flood::new(graph, graph.shape().cell_at(end - corner)).filter(|it| graph.is_walkable(it.0));
    // A way round a wall counts in full, so that it stays on this side.
    let free = ground
        .map(|(cell, steps)| (cell.as_vec2() + corner, steps))
        .filter(|it| is_free(&it.0));
    let nearest = free
        .take(taken.len() + 1)
        .min_by_key(|&(point, steps)| FloatOrd(point.distance(wanted) + steps as f32 / 2.0));
    nearest.map_or(end, |it| it.0)
}

/// Whether a body can walk straight from one point to the other.
pub fn is_in_reach(graph: &Graph, from: Vec2, to: Vec2) -> bool {
    let corner = (graph.profile.size - 1) as f32 / 2.0;
    Disc {
        view: graph.into(),
        radius: 0.0,
    }
    .clears(from - corner, to - corner)
}
