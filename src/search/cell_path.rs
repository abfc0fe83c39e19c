//! A path from cell to cell.

use crate::graph::walker_graph::Graph;
use bevy::{math::IVec2, reflect::Reflect};

use crate::{
    graph::{metric::Metric, view::View},
    map::{cost, cost::CLOSED},
    topology::direction::Direction,
};

/// Whether a path ends where it was asked to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Ending {
    AtGoal,
    Short,
}

/// How a corner is reached from the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Leg {
    Walk,
    Link,
}

/// A path from cell to cell. It holds only its corners, and lists the cells on demand.
#[derive(Clone, Debug, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[type_path = "bevy_gridpath::route::cell_path"]
pub struct CellPath {
    start: IVec2,
    /// Each walked leg runs straight, in one of the eight directions.
    corners: Vec<(IVec2, Leg)>,
    pub(crate) units: u64,
    pub(crate) ending: Ending,
}

impl CellPath {
    /// A path of one cell, with room for this many corners.
    #[inline]
    pub(crate) fn at(start: IVec2, corners: usize) -> Self {
        Self {
            start,
            corners: Vec::with_capacity(corners),
            units: 0,
            ending: Ending::AtGoal,
        }
    }

    /// Every cell from the start to the end, both included. Across a link, two cells in a row need
    /// not be neighbours.
    #[inline]
    pub fn cells(&self) -> impl ExactSizeIterator<Item = IVec2> + Clone + use<'_> {
        let steps = self
            .legs()
            .map(|(from, to, leg)| leg_steps(from, to, leg).1);
        CellIter {
            corners: self.corners.iter(),
            cell: self.start,
            step: IVec2::ZERO,
            left_in_leg: 1,
            left: 1 + steps.map(|steps| steps as usize).sum::<usize>(),
        }
    }

    /// The sum of each step's length times the cost of the cell that it enters.
    pub fn cost(&self) -> f32 {
        cost::from_units(self.units)
    }

    /// The first cell.
    pub fn start(&self) -> IVec2 {
        self.start
    }

    /// The last cell.
    #[inline]
    pub fn end(&self) -> IVec2 {
        self.corners.last().map_or(self.start, |&(cell, _)| cell)
    }

    /// Whether the path ends short of the goal.
    pub fn is_partial(&self) -> bool {
        self.ending == Ending::Short
    }

    /// Whether it can be a path of this graph.
    pub(crate) fn lies_in(&self, graph: &Graph) -> bool {
        let addresses = graph.addresses();
        addresses.contains(self.start)
            && self.legs().all(|(from, to, leg)| match leg {
                Leg::Walk => addresses.floor_around(from).contains(to),
                Leg::Link => addresses.contains(to),
            })
    }

    #[inline]
    pub(crate) fn corners(&self) -> &[(IVec2, Leg)] {
        &self.corners
    }

    #[inline]
    pub(crate) fn legs(&self) -> impl Iterator<Item = (IVec2, IVec2, Leg)> {
        let mut end = self.start;
        let corners = self.corners.iter();
        corners.map(move |&(to, leg)| (std::mem::replace(&mut end, to), to, leg))
    }

    /// Every single move.
    pub(crate) fn moves(&self) -> impl Iterator<Item = (IVec2, IVec2, Leg)> {
        self.legs()
            .flat_map(|(from, to, leg)| moves_of(from, to, leg))
    }

    /// Makes the path end on `cell`, which lies on the leg of this index.
    pub(crate) fn cut(&mut self, view: View, index: usize, cell: IVec2) {
        self.corners.truncate(index);
        if cell != self.end() {
            self.push(cell, Leg::Walk);
        }
        self.ending = Ending::Short;
        let price = |(from, to, leg): (IVec2, IVec2, Leg)| -> u64 {
            if leg == Leg::Walk && view.has_one_cost() {
                return Metric::of(view).across(to - from);
            }
            move_costs(view, from, to, leg).flatten().sum()
        };
        self.units = self.legs().map(price).sum();
    }

    /// Adds a leg, which lengthens the last one if it runs the same way.
    #[inline]
    pub(crate) fn push(&mut self, to: IVec2, leg: Leg) {
        let before = match self.corners[..] {
            [.., (before, _), _] => before,
            _ => self.start,
        };
        match self.corners.last_mut() {
            Some((end, Leg::Walk))
                if leg == Leg::Walk && (*end - before).signum() == (to - *end).signum() =>
            {
                *end = to;
            }
            _ => self.corners.push((to, leg)),
        }
    }

    /// Leaves only the start, and the cost, for the caller to add legs that cost the same.
    pub(crate) fn take_corners(&mut self) -> Vec<(IVec2, Leg)> {
        let room = Vec::with_capacity(self.corners.len());
        std::mem::replace(&mut self.corners, room)
    }

    /// Keeps this many legs, and the cost.
    pub(crate) fn truncate(&mut self, legs: usize) {
        self.corners.truncate(legs);
    }

    pub(crate) fn reverse(&mut self) {
        for (corner, _) in &mut self.corners {
            std::mem::swap(corner, &mut self.start);
        }
        self.corners.reverse();
    }

    /// Swaps the first two legs, if the second is the longer and that costs no more.
    pub(crate) fn lead_with_longer_leg(&mut self, view: View) {
        let [(bend, Leg::Walk), (end, Leg::Walk), ..] = self.corners[..] else {
            return;
        };
        let (start, swapped) = (self.start, self.start + end - bend);
        let price = |bend| -> Option<u64> {
            let first = move_costs(view, start, bend, Leg::Walk);
            first.chain(move_costs(view, bend, end, Leg::Walk)).sum()
        };
        if bend.chebyshev_distance(end) > bend.chebyshev_distance(start)
            && price(swapped).is_some_and(|units| Some(units) == price(bend))
        {
            self.corners[0].0 = swapped;
        }
    }

    /// Sums the path's cost again. Under an estimate that is too high, a search can find a cheaper
    /// way to a cell of the path after it has gone on from there, and then its own sum is out of
    /// date.
    pub(crate) fn reprice(&mut self, view: View) {
        let price = |(from, to, leg)| match leg {
            Leg::Link => move_cost(view, from, to, leg).unwrap_or(0),
            Leg::Walk => {
                view.graph.length(Direction::towards(to - from)) * u64::from(view.cost_at(to))
            }
        };
        self.units = self.moves().map(price).sum();
    }

    /// The part after `skipped` moves that can be walked for at most `limit` units,
    /// at the graph's present costs.
    pub(crate) fn walkable_part(&self, view: View, skipped: usize, limit: u64) -> Self {
        let mut moves = self.moves().skip(skipped).peekable();
        let start = moves.peek().map_or(self.end(), |&(from, ..)| from);
        let mut part = Self::at(start, self.corners.len());
        part.ending = self.ending;
        for (from, to, leg) in moves {
            let total = move_cost(view, from, to, leg).map(|units| part.units + units);
            let Some(total) = total.filter(|&total| total <= limit) else {
                part.ending = Ending::Short;
                break;
            };
            part.units = total;
            part.push(to, leg);
        }
        part
    }
}

/// The single moves of one leg.
#[inline]
pub fn moves_of(from: IVec2, to: IVec2, leg: Leg) -> impl Iterator<Item = (IVec2, IVec2, Leg)> {
    let (step, count) = leg_steps(from, to, leg);
    (0..count).map(move |done| (from + step * done, from + step * (done + 1), leg))
}

/// What one move costs, if it is legal.
pub fn move_cost(view: View, from: IVec2, to: IVec2, leg: Leg) -> Option<u64> {
    let graph = view.graph;
    let (here, there) = (graph.node(from)?, graph.node(to)?);
    let entered = Some(view.cost(there)).filter(|&cost| cost != CLOSED)?;
    if leg == Leg::Link {
        return graph.links().cost(here, there);
    }
    let direction = Direction::towards(to - from);
    let legal = view.moves(here).has(direction);
    legal.then(|| graph.length(direction) * u64::from(entered))
}

/// What each move of a leg costs, if it is legal.
fn move_costs(view: View, from: IVec2, to: IVec2, leg: Leg) -> impl Iterator<Item = Option<u64>> {
    moves_of(from, to, leg).map(move |(from, to, leg)| move_cost(view, from, to, leg))
}

/// One move of a leg, and how many the leg has.
#[inline]
fn leg_steps(from: IVec2, to: IVec2, leg: Leg) -> (IVec2, i32) {
    let span = to - from;
    match leg {
        Leg::Walk => (span.signum(), span.abs().max_element()),
        Leg::Link => (span, 1),
    }
}

#[derive(Clone)]
struct CellIter<'a> {
    corners: std::slice::Iter<'a, (IVec2, Leg)>,
    cell: IVec2,
    step: IVec2,
    left_in_leg: i32,
    left: usize,
}

impl Iterator for CellIter<'_> {
    type Item = IVec2;

    #[inline]
    fn next(&mut self) -> Option<IVec2> {
        while self.left_in_leg == 0 {
            let &(to, leg) = self.corners.next()?;
            (self.step, self.left_in_leg) = leg_steps(self.cell, to, leg);
        }
        self.left_in_leg -= 1;
        self.left -= 1;
        self.cell += self.step;
        Some(self.cell)
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left, Some(self.left))
    }
}

impl ExactSizeIterator for CellIter<'_> {}
