//! A graph as one query sees it, with some cells closed or dearer.

use bevy::{math::IVec2, platform::collections::HashSet};

use super::{
    Graph,
    bitboard::Axis,
    marks::Marks,
    spot::{Directions, Spot},
};
use crate::map::{
    area,
    cost::{CLOSED, Cost},
};

/// Closes a cell, where other values add to its cost.
pub const SHUT: Cost = Cost::MAX;

/// The cells that one query treats as closed or dearer.
pub struct Overlay {
    cells: Marks,
    /// In the order of `cells`.
    surcharges: Vec<Cost>,
    /// The cells and their neighbours, where the graph's own moves and jumps do not hold.
    pub fringe: Marks,
}

impl Overlay {
    /// Takes cells of the map, each with a surcharge or [`SHUT`]. Of several, the highest counts.
    /// Those under a body on one of the `excepted` cells are left out.
    pub fn new(
        graph: &Graph,
        cells: impl Iterator<Item = (IVec2, Cost)>,
        excepted: impl IntoIterator<Item = IVec2>,
    ) -> Option<Box<Self>> {
        let excepted = excepted
            .into_iter()
            .filter(|&at| graph.bounds().contains(at));
        let bodies = excepted.flat_map(|at| area::cells(area::footprint(at, graph.profile.size)));
        let excepted: HashSet<IVec2> = bodies.collect();
        let mut entries = Vec::new();
        for (cell, surcharge) in cells.filter(|(cell, _)| !excepted.contains(cell)) {
            let anchors = area::anchors(area::single(cell), graph.profile.size);
            let inside = area::overlap(anchors, graph.bounds()).into_iter();
            let spots = inside.flat_map(area::cells).map(|at| graph.spot_within(at));
            entries.extend(spots.map(|spot| (spot, surcharge)));
        }
        entries.sort_unstable_by_key(|&(spot, surcharge)| (spot, !surcharge));
        entries.dedup_by_key(|&mut (spot, _)| spot);
        let spots = entries.iter().map(|&(spot, _)| spot);
        let beside = |spot: Spot| Directions::ALL.map(move |step| spot.step(step));
        (!entries.is_empty()).then(|| {
            Box::new(Self {
                cells: Marks::new(spots.clone()),
                fringe: Marks::new(spots.clone().chain(spots.flat_map(beside))),
                surcharges: entries.iter().map(|&(_, surcharge)| surcharge).collect(),
            })
        })
    }

    fn applied(&self, spot: Spot, cost: Cost) -> Cost {
        match self.cells.find(spot).map(|index| self.surcharges[index]) {
            None => cost,
            Some(surcharge) if surcharge == SHUT || cost == CLOSED => CLOSED,
            Some(surcharge) => cost + surcharge,
        }
    }

    fn covers_any(&self, axis: Axis, line: i32, first: i32, last: i32) -> bool {
        let (_, next) = self.cells.beside(axis, line, first);
        next.is_some_and(|next| next <= last)
    }

    fn narrowed(&self, spot: Spot, (first, last): (i32, i32)) -> (i32, i32) {
        match self.cells.beside(Axis::Rows, spot.y(), spot.x()) {
            (_, Some(x)) if x == spot.x() => (x, x),
            (below, above) => (
                below.map_or(first, |x| first.max(x + 1)),
                above.map_or(last, |x| last.min(x - 1)),
            ),
        }
    }
}

#[derive(Clone, Copy)]
pub struct View<'a> {
    pub graph: &'a Graph,
    pub overlay: Option<&'a Overlay>,
}

impl<'a> From<&'a Graph> for View<'a> {
    fn from(graph: &'a Graph) -> Self {
        Self {
            graph,
            overlay: None,
        }
    }
}

impl View<'_> {
    #[inline(always)]
    pub fn cost(&self, spot: Spot) -> Cost {
        let cost = self.graph.cost(spot);
        self.overlay
            .map_or(cost, |overlay| overlay.applied(spot, cost))
    }

    /// Takes any cell.
    #[inline(always)]
    pub fn cost_at(&self, cell: IVec2) -> Cost {
        self.graph.spot(cell).map_or(CLOSED, |spot| self.cost(spot))
    }

    /// Whether the overlay changes this cell or a neighbour.
    #[inline]
    pub fn is_altered(&self, spot: Spot) -> bool {
        self.overlay.is_some_and(|over| over.fringe.contains(spot))
    }

    #[inline]
    pub fn moves(&self, spot: Spot) -> Directions {
        if self.is_altered(spot) {
            let open = Directions::such_that(|step| self.cost(spot.step(step)) != CLOSED);
            self.graph.rules.moves(open)
        } else {
            self.graph.moves(spot)
        }
    }

    /// Whether a line holds a closed or overlaid cell from `first` to `last`.
    #[inline(always)]
    pub fn is_obstructed(&self, axis: Axis, line: i32, first: i32, last: i32) -> bool {
        self.graph.closed(axis).any(line, first, last)
            || self
                .overlay
                .is_some_and(|overlay| overlay.covers_any(axis, line, first, last))
    }

    /// The first and last x of the stretch of one cost in which an open spot lies.
    #[inline(always)]
    pub fn stretch(&self, spot: Spot) -> (i32, i32) {
        let stretch = self.graph.stretch(spot);
        self.overlay
            .map_or(stretch, |overlay| overlay.narrowed(spot, stretch))
    }
}
