//! Successors by jump point search: cells with nothing to decide are passed over.
//!
//! A straight jump is one scan of the graph's bitboards. A sweep moves cell by cell and scans to
//! both sides as it goes, offering what the scans find rather than the cells that it passes.

use bevy::math::IRect;

use super::{
    best_first::{Arrival, ClosedNode, NodeStore, PriorityFn, Search, Successors},
    steps::{Pruning, Steps, offer_links},
    turns,
};
use crate::{
    graph::{bitboard::LineAxis, cell_set::CellSet, links::Flow, node::NodeId, view::View},
    map::cost::STRAIGHT,
    topology::direction::{Direction, Directions},
};

/// A sweep goes back to the open list after this many cells, which bounds an expansion's work.
const LONGEST_SWEEP: u32 = 64;
/// Once in this many cells, a sweep checks whether it leads away from the goal.
const CHECKED_EVERY: u32 = 16;
/// The swept cells that count as one step of work.
const SWEPT_PER_STEP: u32 = 2;

pub struct Jumps<'a> {
    pub view: View<'a>,
    /// A rectangle of nodes that may be goals. Jumps stop at each of them.
    pub goal_zone: IRect,
    /// Further cells that may be goals.
    pub goal_marks: Option<&'a CellSet>,
}

impl Successors for Jumps<'_> {
    #[inline]
    fn expand<L: NodeStore, R: PriorityFn>(
        &self,
        from: ClosedNode,
        search: &mut Search<L, R>,
    ) -> u64 {
        let (graph, node) = (self.view.graph, from.node);
        if self.view.is_altered(node) {
            return self.step_around_overrides(from, search);
        }
        let uneven = graph.uneven_cells() > 0 && graph.is_uneven(node);
        let directions = match from.arrival {
            _ if uneven && graph.is_near_edge(node) => graph.moves(node),
            Arrival::Step(arrival) if uneven => turns::across_costs(graph, node, arrival),
            Arrival::Step(arrival) => graph.rules.onward(arrival, graph.open_neighbours(node)),
            _ => graph.moves(node),
        };
        // A jump stops before the cost can change, so the first cell gives the cost of all.
        let cost = |direction| {
            u64::from(if graph.has_one_cost() {
                graph.cheapest()
            } else {
                graph.cost(node.step(direction))
            })
        };
        let (sweeps, mut swept) = (graph.rules.sweeps.0, 0);
        for direction in Directions(directions.0 & !sweeps) {
            let (marked, cost) = (self.is_in_line_with_mark(node), cost(direction));
            self.scan(node, node, from.g, direction, cost, marked, search);
        }
        for direction in Directions(directions.0 & sweeps) {
            swept += self.sweep(from, direction, cost(direction), search);
        }
        if uneven {
            offer_links(self.view, Flow::Forward, from, search);
        }
        u64::from(swept / SWEPT_PER_STEP)
    }
}

impl Jumps<'_> {
    #[cold]
    fn step_around_overrides<L: NodeStore, R: PriorityFn>(
        &self,
        from: ClosedNode,
        search: &mut Search<L, R>,
    ) -> u64 {
        Steps::new(self.view, Flow::Forward, Pruning::None).expand(from, search)
    }

    #[inline]
    fn marks(&self) -> impl Iterator<Item = &CellSet> {
        let fringe = self.view.overrides.map(|overrides| &overrides.fringe);
        self.goal_marks.into_iter().chain(fringe)
    }

    /// Whether a cell at which this query alone must stop may lie in the same row or column.
    #[inline(always)]
    fn is_in_line_with_mark(&self, node: NodeId) -> bool {
        let IRect { min, max } = self.goal_zone;
        let overrides = self.view.overrides;
        ((min.x <= node.x()) & (node.x() <= max.x))
            | ((min.y <= node.y()) & (node.y() <= max.y))
            | self.goal_marks.is_some_and(|marks| marks.is_in_line(node))
            | overrides.is_some_and(|overrides| overrides.fringe.is_in_line(node))
    }

    /// Sweeps in one direction, and returns the number of cells passed.
    #[inline]
    fn sweep<L: NodeStore, R: PriorityFn>(
        &self,
        from: ClosedNode,
        direction: Direction,
        cost: u64,
        search: &mut Search<L, R>,
    ) -> u32 {
        let (graph, rules) = (self.view.graph, self.view.graph.rules);
        let left = direction.turned(rules.branch);
        let right = direction.turned(-rules.branch);
        let (mut node, mut g, mut swept) = (from.node, from.g, 0u32);
        loop {
            node = node.step(direction);
            g += graph.length(direction) * cost;
            swept += 1;
            let open = graph.open_neighbours(node);
            // A sweep that leads away from the goal waits in the open list, and often for ever.
            let strays = || {
                swept.is_multiple_of(CHECKED_EVERY)
                    && search.priority.key(node, g) > from.key + graph.length(direction) * cost
            };
            let marked = self.is_in_line_with_mark(node);
            let stops = rules.forced(open).has(direction)
                || (graph.uneven_cells() > 0 && graph.is_uneven(node))
                || (marked && self.is_mark(node))
                || swept == LONGEST_SWEEP
                || strays();
            if stops {
                search.offer(node, g, from.node, Arrival::Step(direction));
                return swept;
            }
            self.scan(from.node, node, g, left, cost, marked, search);
            self.scan(from.node, node, g, right, cost, marked, search);
            if !rules.moves(open).has(direction) {
                return swept;
            }
        }
    }

    /// Jumps straight on from `node`, and offers the cell where it stops, unless that is a wall.
    #[inline(always)]
    fn scan<L: NodeStore, R: PriorityFn>(
        &self,
        parent: NodeId,
        node: NodeId,
        g: u64,
        direction: Direction,
        cost: u64,
        marked: bool,
        search: &mut Search<L, R>,
    ) {
        let mut jump = self.view.graph.jump(node, direction);
        if marked {
            let steps = self.steps_to_mark(node, direction);
            jump.lands |= steps < jump.steps;
            jump.steps = jump.steps.min(steps);
        }
        if jump.lands {
            let end = node.steps(direction, jump.steps);
            let g = g + jump.steps as u64 * STRAIGHT * cost;
            search.offer(end, g, parent, Arrival::Step(direction));
        }
    }

    #[inline(never)]
    fn is_mark(&self, node: NodeId) -> bool {
        self.goal_zone.contains(node.xy()) || self.marks().any(|marks| marks.contains(node))
    }

    /// The steps to the first cell at which this query alone must stop.
    #[inline(never)]
    fn steps_to_mark(&self, node: NodeId, direction: Direction) -> i32 {
        let (offset, zone) = (direction.offset(), self.goal_zone);
        let axis = LineAxis::along(direction);
        let ascends = offset.element_sum() > 0;
        let (line, position) = axis.split(node.x(), node.y());
        let (first_line, low) = axis.split(zone.min.x, zone.min.y);
        let (last_line, high) = axis.split(zone.max.x, zone.max.y);
        let mut steps = i32::MAX;
        if (first_line..=last_line).contains(&line) {
            let (near, far) = if ascends {
                (low - position, high - position)
            } else {
                (position - high, position - low)
            };
            if far >= 1 {
                steps = near.max(1);
            }
        }
        for marks in self.marks() {
            let ahead = if ascends {
                marks.beside(axis, line, position + 1).1
            } else {
                marks.beside(axis, line, position).0
            };
            steps = ahead.map_or(steps, |mark| steps.min((mark - position).abs()));
        }
        steps
    }
}
