//! Finds the open cells nearest to a goal in a straight line, without a search.

use std::task::Poll;

use bevy::math::{IRect, IVec2};

use super::goal::Goal;
use crate::{
    graph::{node::NodeId, view::View},
    map::cost::CLOSED,
    topology::area,
    work::budget::WorkBudget,
};

/// The squared distance between a body on `cell` and an area.
pub fn distance_squared(cell: IVec2, body_size: i32, to: IRect) -> u64 {
    let gap = area::gap(area::footprint(cell, body_size), to).as_u64vec2();
    gap.length_squared()
}

/// All the open cells that are nearest to `cell`, which may be outside the grid.
pub fn nearest_open_cells(view: View, cell: IVec2) -> impl Iterator<Item = IVec2> {
    let (mut scan, goal) = (NearestScan::new(1), Goal::Cell(cell));
    let nodes = WorkBudget::finish(|budget| scan.advance(view, &goal, |_| true, budget));
    nodes.into_iter().map(move |node| view.graph.cell(node))
}

/// Looks through the rows on both sides of each of the goal's areas, a stretch at a time.
pub struct NearestScan {
    body_size: i32,
    area: usize,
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
        let (graph, bounds) = (view.graph, view.graph.bounds());
        while let Some(area) = goal.area(self.area) {
            if budget.is_spent() {
                return Poll::Pending;
            }
            let middle = area.min.clamp(bounds.min, bounds.max);
            let mut rows_in_reach = 0;
            for y in [middle.y + self.offset, middle.y - self.offset - 1] {
                let cell = middle.with_y(y);
                if let Some(node) = graph.node(cell)
                    && self.may_beat(distance_squared(cell, self.body_size, area))
                {
                    rows_in_reach += 1;
                    let west = NodeId::new(node.x() - 1, node.y());
                    budget.spend(self.scan(view, area, node, 1, &eligible));
                    budget.spend(self.scan(view, area, west, -1, &eligible));
                }
            }
            (self.area, self.offset) = match rows_in_reach {
                0 => (self.area + 1, 0),
                _ => (self.area, self.offset + 1),
            };
        }
        Poll::Ready(std::mem::take(&mut self.nearest))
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
        while graph.bounds().contains(graph.cell(node)) {
            let distance = distance_squared(graph.cell(node), self.body_size, area);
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
