//! Finds the open cells nearest to a goal in a straight line, without a search.

use crate::{graph::walker_graph::Graph, topology::shape::CellShape};
use bevy::math::ivec2;
use std::task::Poll;

use bevy::math::{IRect, IVec2};

use super::goal::Goal;
use crate::{
    graph::{node::NodeId, view::View},
    map::cost::CLOSED,
    topology::area,
    work::budget::WorkBudget,
};

/// A floor between two cells counts for more than any distance on one.
const FLOOR_WEIGHT: u64 = 1 << 40;

/// The squared distance between a body on `cell` and an area, and more for each floor between them.
#[inline]
pub fn remoteness(graph: &Graph, cell: IVec2, body_size: i32, to: IRect) -> u64 {
    let addresses = graph.addresses();
    let floors = addresses.floor_near(to.min) - addresses.floor_near(cell);
    let span = graph.shape().span(
        area::footprint(cell + addresses.lift(floors), body_size),
        to,
    );
    graph
        .shape()
        .length_squared(span)
        .saturating_add(u64::from(floors.unsigned_abs()) * FLOOR_WEIGHT)
}

/// All the open cells of its floor that are nearest to `cell`, which may be outside the grid.
pub fn nearest_open_cells(view: View, cell: IVec2) -> impl Iterator<Item = IVec2> {
    let (mut scan, goal) = (NearestScan::new(1), Goal::Cell(cell));
    let nodes = WorkBudget::finish(|budget| scan.advance(view, &goal, |_| true, budget));
    let (cells, floor) = (nodes.into_iter(), view.graph.addresses().floor_around(cell));
    cells
        .map(move |node| view.graph.cell(node))
        .filter(move |&it| floor.contains(it))
}

/// Looks through the rows on both sides of each of the goal's areas, a stretch at a time.
pub struct NearestScan {
    body_size: i32,
    area: usize,
    /// How many floors of that area are done. Its own comes first.
    floors: i32,
    /// How far the next rows are from the middle one.
    offset: i32,
    least: Option<u64>,
    nearest: Vec<NodeId>,
}

impl NearestScan {
    /// Distances are measured from the nearest cell under a body of this size.
    pub fn new(body_size: i32) -> Self {
        Self {
            body_size,
            area: 0,
            floors: 0,
            offset: 0,
            least: None,
            nearest: Vec::new(),
        }
    }

    /// Gives all equally near cells that are `eligible`, which must hold for the whole of a
    /// stretch or for none of it.
    pub fn advance(
        &mut self,
        view: View,
        goal: &Goal,
        eligible: impl Fn(NodeId) -> bool,
        budget: &mut WorkBudget,
    ) -> Poll<Vec<NodeId>> {
        let (graph, addresses) = (view.graph, view.graph.addresses());
        while let Some(area) = goal.area(self.area) {
            if budget.is_spent() {
                return Poll::Pending;
            }
            let own = addresses.floor_near(area.min);
            let floor = (own + self.floors) % addresses.floors;
            let (bounds, level) = (
                addresses.floor(floor),
                area::moved(area, addresses.lift(floor - own)),
            );
            let middle = level.min.clamp(bounds.min, bounds.max);
            let mut rows_in_reach = 0;
            for y in [middle.y + self.offset, middle.y - self.offset - 1] {
                let best = ivec2(self.nearest_x(graph, level, y).unwrap_or(middle.x), y);
                if (bounds.min.y..=bounds.max.y).contains(&y)
                    && self.may_beat(remoteness(graph, best, self.body_size, area))
                {
                    rows_in_reach += 1;
                    let node = graph.node_within(best.clamp(bounds.min, bounds.max));
                    let west = NodeId::new(node.x() - 1, node.y());
                    budget.spend(self.scan(view, area, node, 1, &eligible));
                    budget.spend(self.scan(view, area, west, -1, &eligible));
                }
            }
            (self.area, self.floors, self.offset) = match rows_in_reach {
                0 if self.floors + 1 == addresses.floors => (self.area + 1, 0, 0),
                0 => (self.area, self.floors + 1, 0),
                _ => (self.area, self.floors, self.offset + 1),
            };
        }
        Poll::Ready(std::mem::take(&mut self.nearest))
    }

    /// Where a row of hexes comes nearest to an area. That shifts from row to row.
    fn nearest_x(&self, graph: &Graph, area: IRect, y: i32) -> Option<i32> {
        let anchors = area::anchors(area, self.body_size);
        let rise = y.saturating_sub(y.clamp(anchors.min.y, anchors.max.y));
        let x = if rise > 0 {
            anchors.min.x
        } else {
            anchors.max.x
        };
        (graph.shape() == CellShape::Hex).then(|| x.saturating_sub(rise / 2))
    }

    fn may_beat(&self, distance: u64) -> bool {
        self.least.is_none_or(|least| distance <= least)
    }

    /// Goes along a row while cells are near enough. Returns the steps of work.
    fn scan(
        &mut self,
        view: View,
        area: IRect,
        mut node: NodeId,
        step: i32,
        eligible: impl Fn(NodeId) -> bool,
    ) -> u64 {
        let (graph, mut steps) = (view.graph, 1);
        while graph.addresses().contains(graph.cell(node)) {
            let distance = remoteness(graph, graph.cell(node), self.body_size, area);
            if !self.may_beat(distance) {
                break;
            }
            let mut x = node.x();
            if view.cost(node) != CLOSED && eligible(node) {
                if self.least.replace(distance) != Some(distance) {
                    self.nearest.clear();
                }
                self.nearest.push(node);
            } else {
                let (first, last) = view.stretch(node);
                x = if step > 0 { last } else { first.max(1) };
            }
            node = NodeId::new(x + step, node.y());
            steps += 1;
        }
        steps
    }
}
