//! The cells that one query sees differently from the graph. The graph itself is only read.

use bevy::{
    math::{IRect, IVec2},
    platform::collections::HashSet,
};

use super::{bitboard::LineAxis, cell_set::CellSet, node::NodeId, walker_graph::Graph};
use crate::{
    map::{
        cells::Map,
        cost::{CLOSED, Cost},
    },
    topology::{area, direction::Directions},
};

/// The surcharge that closes a cell. Any other is added to the cell's cost.
pub const BLOCKED: Cost = Cost::MAX;

/// The cells that one query treats as closed, as more costly, or as free of its own obstacle.
pub struct Overrides {
    cells: CellSet,
    /// The surcharge of each of `cells`.
    surcharges: Vec<Cost>,
    /// The cells that only the query's own obstacle closes, each with its cost. Sorted.
    reopened: Vec<(NodeId, Cost)>,
    /// The cells and their neighbours, where the graph's own moves and jumps do not hold.
    pub fringe: CellSet,
    /// The cells under the obstacle of the entity that asks.
    pub own_obstacle: Option<IRect>,
}

impl Overrides {
    /// Takes cells of the map, each with a surcharge or [`BLOCKED`]. Of several for one cell, the
    /// highest counts. Those under a body on one of the `excepted` cells are left out.
    pub fn new(
        map: &Map,
        graph: &Graph,
        cells: impl Iterator<Item = (IVec2, Cost)>,
        excepted: impl IntoIterator<Item = IVec2>,
        own_obstacle: Option<IRect>,
    ) -> Option<Box<Self>> {
        let size = graph.profile.size;
        let anchors = |area| {
            let inside = area::overlap(area::anchors(area, size), graph.bounds());
            inside.into_iter().flat_map(area::cells)
        };
        let excepted: HashSet<IVec2> = excepted
            .into_iter()
            .filter(|&at| graph.bounds().contains(at))
            .flat_map(|at| area::cells(area::footprint(at, size)))
            .collect();
        let node = |anchor| graph.node_within(anchor);
        let mut entries = Vec::new();
        for (cell, surcharge) in cells.filter(|(cell, _)| !excepted.contains(cell)) {
            entries.extend(anchors(area::single(cell)).map(|at| (node(at), surcharge)));
        }
        let under_own = own_obstacle.into_iter().flat_map(anchors);
        let costs = under_own.map(|at| (node(at), graph.profile.cost(map, at, own_obstacle)));
        let reopened: Vec<_> = costs.filter(|&(_, cost)| cost != CLOSED).collect();
        entries.extend(reopened.iter().map(|&(node, _)| (node, 0)));
        entries.sort_unstable_by_key(|&(node, surcharge)| (node, !surcharge));
        entries.dedup_by_key(|&mut (node, _)| node);
        let nodes = entries.iter().map(|&(node, _)| node);
        let beside = |node: NodeId| Directions::ALL.map(move |step| node.step(step));
        (!entries.is_empty()).then(|| {
            Box::new(Self {
                cells: CellSet::new(nodes.clone()),
                fringe: CellSet::new(nodes.clone().chain(nodes.flat_map(beside))),
                surcharges: entries.iter().map(|&(_, surcharge)| surcharge).collect(),
                reopened,
                own_obstacle,
            })
        })
    }

    pub fn reopened(&self) -> &[(NodeId, Cost)] {
        &self.reopened
    }

    /// The cost of a cell to this query, given its cost in the graph.
    pub(super) fn applied(&self, node: NodeId, cost: Cost) -> Cost {
        let Some(index) = self.cells.find(node) else {
            return cost;
        };
        let own = self.reopened.binary_search_by_key(&node, |&(node, _)| node);
        let cost = own.map_or(cost, |own| self.reopened[own].1);
        match (cost, self.surcharges[index]) {
            (CLOSED, _) | (_, BLOCKED) => CLOSED,
            (cost, surcharge) => cost + surcharge,
        }
    }

    /// Whether a line has a cell from `first` to `last` that is closed or has a surcharge.
    pub(super) fn obstructs(
        &self,
        graph: &Graph,
        axis: LineAxis,
        line: i32,
        mut first: i32,
        last: i32,
    ) -> bool {
        while let (_, Some(next)) = self.cells.beside(axis, line, first)
            && next <= last
        {
            let (y, x) = axis.split(next, line);
            let index = self.cells.find(NodeId::new(x, y));
            let is_reopened = self.applied(NodeId::new(x, y), CLOSED) != CLOSED;
            if !is_reopened
                || index.is_some_and(|index| self.surcharges[index] > 0)
                || graph.closed(axis).any(line, first, next - 1)
            {
                return true;
            }
            first = next + 1;
        }
        graph.closed(axis).any(line, first, last)
    }

    /// Shortens a stretch of a row, so that it holds no overridden cell other than `node`.
    pub(super) fn narrowed(&self, node: NodeId, (first, last): (i32, i32)) -> (i32, i32) {
        match self.cells.beside(LineAxis::Rows, node.y(), node.x()) {
            (_, Some(x)) if x == node.x() => (x, x),
            (below, above) => (
                below.map_or(first, |x| first.max(x + 1)),
                above.map_or(last, |x| last.min(x - 1)),
            ),
        }
    }
}
