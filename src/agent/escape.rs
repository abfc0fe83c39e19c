//! The way out for an agent that is in a wall, or off the grid.

use bevy::{math::FloatOrd, platform::collections::HashMap, prelude::*};

use crate::{
    graph::view::View,
    map::cells::Map,
    query::nearest::nearest_open_cells,
    request::path::Path,
    smoothing::contact::barred,
    topology::{
        area,
        direction::{Direction, Directions},
        shape::CellShape,
    },
};

/// An agent remembers the cells up to this far away. A row of them fits into 64 bits.
const REMEMBERED: i32 = 31;
const SIDE: i32 = 2 * REMEMBERED + 1;
/// An agent that is this near to a diagonal, along either axis, is on it. In cells.
const ON_DIAGONAL: f32 = 0.02;

/// The cells that were open to an agent just before a wall was built on it. It leaves through those
/// only, so it crosses no older wall. This is saved with the agent.
#[derive(Clone, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Surroundings {
    centre: IVec2,
    /// From the bottom, with a bit for each cell from the left.
    rows: Vec<u64>,
}

impl Surroundings {
    pub fn new(centre: IVec2, was_open: impl Fn(IVec2) -> bool) -> Self {
        let bit = |first: IVec2, x| u64::from(was_open(first + ivec2(x, 0))) << x;
        Self::from_rows(centre, |first| (0..SIDE).map(|x| bit(first, x)).sum())
    }

    /// `row` has a bit for each open cell, from this one to the right.
    pub fn from_rows(centre: IVec2, row: impl Fn(IVec2) -> u64) -> Self {
        let firsts = (0..SIDE).map(|y| centre.saturating_add(ivec2(0, y) - REMEMBERED));
        let rows = firsts
            .map(|first| row(first) & !(u64::MAX << SIDE))
            .collect();
        Self { centre, rows }
    }

    pub fn open(&mut self, cell: IVec2) {
        if let Some((row, bit)) = self.place(cell) {
            self.rows[row] |= bit;
        }
    }

    /// `None` for a cell that is too far away to be remembered.
    pub fn was_open(&self, cell: IVec2) -> Option<bool> {
        self.place(cell).map(|(row, bit)| self.rows[row] & bit != 0)
    }

    fn place(&self, cell: IVec2) -> Option<(usize, u64)> {
        let place = cell
            .saturating_sub(self.centre)
            .saturating_add(IVec2::splat(REMEMBERED));
        let row = usize::try_from(place.y)
            .ok()
            .filter(|&row| row < self.rows.len())?;
        (0..SIDE).contains(&place.x).then(|| (row, 1 << place.x))
    }
}

/// The cells through whose centres an agent at `point` leaves a wall. The last is the only open one.
///
/// Of the nearest exits it takes the one with the lowest `rating`, which is given each cell and its
/// squared distance. Without `surroundings` the agent was put there, so any side will do.
pub fn way_out<R: Ord>(
    view: View,
    map: &Map,
    point: Vec2,
    surroundings: Option<&Surroundings>,
    rating: impl Fn(IVec2, FloatOrd) -> R,
) -> Option<Vec<IVec2>> {
    let rating = |exit: &IVec2| {
        rating(
            *exit,
            FloatOrd(
                view.shape()
                    .to_plane(exit.as_vec2() - point)
                    .length_squared(),
            ),
        )
    };
    view.shape().cell_in_reach(point)?;
    let mut way = match surroundings {
        Some(surroundings) => through_new_wall(view, map, point, surroundings, rating)?,
        None => Vec::new(),
    };
    let last = way.last().map_or(point, |last| last.as_vec2());
    if !view.is_walkable(view.cell_at(last)) {
        let mut exit = nearest_open_cells(view, view.cell_at(last)).min_by_key(rating)?;
        // From off a cell's centre, the line may cross another open cell and then a wall again.
        while let Some(nearer) = first_open_cell(view, last, exit).filter(|&cell| cell != exit) {
            exit = nearer;
        }
        way.push(exit);
    }
    Some(way)
}

/// Whether an agent at `point` is on this way out, and its end is still the first open cell ahead.
pub fn still_leads_out(view: View, way: &Path, point: Vec2) -> bool {
    let (cell, to) = (view.cell_at(point), way.cursor.segment(&way.plan.line).to);
    if !view
        .shape()
        .crossings(way.point(), to)
        .any(|it| it.cell == cell)
    {
        return false;
    }
    // A body that the game moves is a step ahead of its cursor.
    let mut from = point;
    let first_open = way.segments_ahead().find_map(|it| {
        first_open_cell(
            view,
            std::mem::replace(&mut from, it.to),
            view.cell_at(it.to),
        )
    });
    first_open
        == way
            .plan
            .line
            .points
            .last()
            .copied()
            .map(|end| view.cell_at(end))
}

fn first_open_cell(view: View, from: Vec2, to: IVec2) -> Option<IVec2> {
    let entered = view
        .shape()
        .crossings(from, to.as_vec2())
        .filter(|it| it.is_entered(from, to.as_vec2()));
    entered
        .map(|crossing| crossing.cell)
        .find(|&cell| view.is_walkable(cell))
}

/// The steps that edges bar on the way out. A large body has to step off a thin wall under it.
fn barred_in_wall(view: View, map: &Map, cell: IVec2) -> Directions {
    let body = area::footprint(cell, view.graph.profile.size);
    let bars = |cell: IVec2, side: Direction| {
        map.barred(cell).has(side)
            && !(map.walled(cell).has(side) && body.contains(cell + side.offset()))
    };
    let bars_body =
        |step| !view.shape().sides().has(step) || area::cells(body).any(|it| bars(it, step));
    barred(view, cell)
        .filter(|&step| bars_body(step))
        .fold(Directions::NONE, Directions::with)
}

/// Whether an edge has come to bar the rest of a way out, for an agent on `cell`.
pub fn is_barred(view: View, map: &Map, cell: IVec2, way: &[IVec2]) -> bool {
    let ahead = &way[way
        .iter()
        .position(|&it| it == cell)
        .map_or(0, |index| index + 1)..];
    let mut steps = [cell].into_iter().chain(ahead.iter().copied()).zip(ahead);
    steps.any(|(from, to)| barred_in_wall(view, map, from).has(Direction::towards(to - from)))
}

/// A breadth-first search to the nearest open cell, or to the edge of what is remembered.
fn through_new_wall<R: Ord>(
    view: View,
    map: &Map,
    point: Vec2,
    surroundings: &Surroundings,
    rating: impl Fn(&IVec2) -> R,
) -> Option<Vec<IVec2>> {
    let (start, steps) = (view.cell_at(point), view.graph.rules.connecting());
    let (mut parents, mut ring) = (HashMap::from([(start, start)]), vec![start]);
    let end = loop {
        let is_end =
            |cell: &&IVec2| view.is_walkable(**cell) || surroundings.was_open(**cell).is_none();
        if let Some(&end) = ring.iter().filter(is_end).min_by_key(|cell| rating(cell)) {
            break end;
        }
        ring.first()?;
        for cell in std::mem::take(&mut ring) {
            // Where an edge bars the way by its open side, only the diagonal itself leads to a cell.
            let beside_edges = view
                .graph
                .node(cell)
                .filter(|_| view.graph.barriers().exist());
            let steps = steps
                | beside_edges.map_or(Directions::NONE, |it| {
                    view.graph.rules.moves(view.open_neighbours(it))
                });
            for next in (steps & !barred_in_wall(view, map, cell)).map(|step| cell + step.offset())
            {
                let gives_way = view.is_walkable(next)
                    || surroundings
                        .was_open(next)
                        .unwrap_or(view.graph.addresses().contains(next));
                if gives_way && parents.try_insert(next, cell).is_ok() {
                    ring.push(next);
                }
            }
        }
    };
    let mut way: Vec<_> =
        std::iter::successors(Some(end), |cell| (*cell != start).then(|| parents[cell])).collect();
    way.reverse();
    // Only a diagonal first step has to begin at the centre of the agent's own cell. One that is on
    // the diagonal already must not be sent back, or frequent edits would keep it there.
    let is_straight_ahead = |&next: &IVec2| {
        let off_line = (next - start).as_vec2().perp_dot(point - start.as_vec2());
        match view.shape() {
            CellShape::Square => {
                next.manhattan_distance(start) == 1 || off_line.abs() <= ON_DIAGONAL
            }
            CellShape::Hex => view
                .shape()
                .crossings(point, next.as_vec2())
                .nth(2)
                .is_none(),
        }
    };
    if way.get(1).is_some_and(is_straight_ahead) {
        way.remove(0);
    }
    Some(way)
}
