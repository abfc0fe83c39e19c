//! The cells that one query sees differently from the graph. The graph itself is only read.

use crate::topology::{direction::Direction, shape::CellShape};
use std::{
    cmp::Reverse,
    task::{Poll, ready},
};

use bevy::math::{IRect, IVec2};

use super::{
    bitboard::LineAxis,
    cell_set::{CellSet, CellSetBuilder},
    node::NodeId,
    walker_graph::Graph,
};
use crate::{
    map::{
        cells::Map,
        cost::{CLOSED, Cost},
    },
    topology::{area, direction::Directions},
    work::{
        budget::WorkBudget,
        sorter::{Sorter, Turns, in_batches},
    },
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
    /// The steps across edges that the query keeps off. They are few.
    avoided_steps: Vec<(NodeId, Direction)>,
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
        let builder = OverridesBuilder::new(map, graph, own_obstacle, Turns::One);
        builder.build(graph, cells, excepted)
    }

    pub fn reopened(&self) -> &[(NodeId, Cost)] {
        &self.reopened
    }

    #[inline]
    pub(super) fn avoids_steps(&self) -> bool {
        !self.avoided_steps.is_empty()
    }

    #[inline]
    pub(super) fn avoided_steps(&self, node: NodeId) -> Directions {
        let own = self.avoided_steps.iter().filter(|it| it.0 == node);
        own.fold(Directions::NONE, |all, it| all.with(it.1))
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

/// Makes [`Overrides`]. Its methods are called in the order in which they stand.
pub struct OverridesBuilder {
    excepted: Sorter<[i32; 2]>,
    /// A node's highest surcharge comes first.
    entries: Sorter<(NodeId, Reverse<Cost>)>,
    entries_done: usize,
    last: Option<NodeId>,
    surcharges: Vec<Cost>,
    cells: CellSetBuilder,
    finished_cells: Option<CellSet>,
    fringe: CellSetBuilder,
    reopened: Vec<(NodeId, Cost)>,
    own_obstacle: Option<IRect>,
    avoided_steps: Vec<(NodeId, Direction)>,
}

impl OverridesBuilder {
    pub fn new(map: &Map, graph: &Graph, own_obstacle: Option<IRect>, turns: Turns) -> Self {
        let under_own = own_obstacle.into_iter().flat_map(|own| anchors(graph, own));
        let cost = |node| graph.profile.cost(map, graph.cell(node), own_obstacle);
        let costs = under_own.map(|node| (node, cost(node)));
        let reopened: Vec<_> = costs.filter(|&(_, cost)| cost != CLOSED).collect();
        let mut entries = Sorter::new(turns);
        entries.extend(reopened.iter().map(|&(node, _)| (node, Reverse(0))));
        Self {
            excepted: Sorter::new(turns),
            entries,
            entries_done: 0,
            last: None,
            surcharges: Vec::new(),
            cells: CellSetBuilder::new(turns),
            finished_cells: None,
            fringe: CellSetBuilder::new(turns),
            reopened,
            own_obstacle,
            avoided_steps: Vec::new(),
        }
    }

    /// Treats the edge between two cells as a wall that no diagonal passes.
    pub fn avoid_edge(&mut self, graph: &Graph, cells: [IVec2; 2]) {
        let [Some(a), Some(b)] = cells.map(|cell| graph.node(cell)) else {
            return;
        };
        let [first, second] =
            cells.map(|cell| area::anchors(area::single(cell), graph.profile.size));
        if let Some(straddling) = area::overlap(first, second) {
            let nodes = area::cells(straddling).filter_map(|cell| graph.node(cell));
            self.entries
                .extend(nodes.map(|node| (node, Reverse(BLOCKED))));
            return;
        }
        let across = Direction::towards(cells[1] - cells[0]);
        let turns: &[i8] = if graph.shape() == CellShape::Hex {
            &[0]
        } else {
            &[-1, 0, 1]
        };
        for (node, across) in [(a, across), (b, across.opposite())] {
            self.entries.extend([(node, Reverse(0))]);
            for step in turns.iter().map(|&turn| across.turned(turn)) {
                self.avoided_steps
                    .extend([(node, step), (node.step(step), step.opposite())]);
            }
        }
    }

    /// Does all of the rest at once. The arguments are those of [`Overrides::new`].
    pub fn build(
        mut self,
        graph: &Graph,
        cells: impl Iterator<Item = (IVec2, Cost)>,
        excepted: impl IntoIterator<Item = IVec2>,
    ) -> Option<Box<Overrides>> {
        self.except(graph, excepted);
        WorkBudget::finish(|budget| self.end_exceptions(budget));
        self.add(graph, cells);
        WorkBudget::finish(|budget| self.finish(budget))
    }

    /// Leaves out the cells under a body on any of `anchors`. Returns the steps of work.
    pub fn except(&mut self, graph: &Graph, anchors: impl IntoIterator<Item = IVec2>) -> usize {
        let inside = anchors
            .into_iter()
            .filter(|&at| graph.addresses().contains(at));
        let under = inside.flat_map(|at| area::cells(area::footprint(at, graph.profile.size)));
        self.excepted.extend(under.map(Into::into))
    }

    pub fn end_exceptions(&mut self, budget: &mut WorkBudget) -> Poll<()> {
        self.excepted.finish(budget)
    }

    /// Returns the steps of work.
    pub fn add(&mut self, graph: &Graph, cells: impl Iterator<Item = (IVec2, Cost)>) -> usize {
        let excepted = &self.excepted.sorted;
        let kept = cells.filter(|(cell, _)| excepted.binary_search(&cell.to_array()).is_err());
        let entries = kept.map(|(cell, surcharge)| {
            anchors(graph, area::single(cell)).map(move |node| (node, Reverse(surcharge)))
        });
        entries.map(|entries| self.entries.extend(entries)).sum()
    }

    /// Gives `None` if no cell is overridden.
    pub fn finish(&mut self, budget: &mut WorkBudget) -> Poll<Option<Box<Overrides>>> {
        ready!(self.entries.finish(budget));
        let entries = &self.entries.sorted;
        if entries.is_empty() {
            return Poll::Ready(None);
        }
        self.surcharges.reserve(entries.len() - self.entries_done);
        ready!(in_batches(
            entries,
            &mut self.entries_done,
            budget,
            |batch| {
                let mut steps = batch.len();
                for &(node, Reverse(surcharge)) in batch {
                    if self.last.replace(node) != Some(node) {
                        let beside = Directions::ALL.map(|step| node.step(step));
                        self.surcharges.push(surcharge);
                        steps +=
                            self.cells.extend([node]) + self.fringe.extend(beside.chain([node]));
                    }
                }
                steps
            }
        ));
        if self.finished_cells.is_none() {
            self.finished_cells = Some(ready!(self.cells.finish(budget)));
        }
        let fringe = ready!(self.fringe.finish(budget));
        Poll::Ready(self.finished_cells.take().map(|cells| {
            Box::new(Overrides {
                cells,
                fringe,
                surcharges: std::mem::take(&mut self.surcharges),
                reopened: std::mem::take(&mut self.reopened),
                own_obstacle: self.own_obstacle,
                avoided_steps: std::mem::take(&mut self.avoided_steps),
            })
        }))
    }
}

/// The nodes on which a body covers a cell of `area`.
fn anchors(graph: &Graph, area: IRect) -> impl Iterator<Item = NodeId> {
    let inside = graph
        .addresses()
        .clip(area::anchors(area, graph.profile.size));
    let cells = inside.into_iter().flat_map(area::cells);
    cells.map(|cell| graph.node_within(cell))
}
