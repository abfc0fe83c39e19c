//! Turns a path of cells into a line with few bends, in time about linear in its length.
//!
//! A [`Funnel`] pulls the path taut through the ground of one cost that it runs on. Each bend that
//! is left is then dropped if the body can cut it at no greater cost.

use crate::smoothing::bends::Bends;
use crate::smoothing::bends::ROWS_PER_STEP;
use crate::smoothing::margin::Clearing;
use crate::topology::shape::CellShape;
use std::task::Poll;

use super::{clearance::Disc, funnel::Funnel, mode::Smoothing, polyline::Polyline};
use crate::{
    graph::{view::View, walker_graph::Graph},
    search::cell_path::{CellPath, Leg, moves_of},
    work::budget::WorkBudget,
};

/// A line through cell centres keeps this far from the walls beside them, in cells.
const CENTRE_CLEARANCE: f32 = 0.5;

pub struct Smoother {
    smoothing: Smoothing,
    radius: f32,
    /// The corners of the cell path that have been taken in.
    taken: usize,
    funnel: Funnel,
    /// For a wide body: the last cell that has been taken in.
    clearing: Clearing,
    bends: Bends,
}

impl Smoother {
    /// Starts on a path that lies in the graph.
    pub fn new(graph: &Graph, path: &CellPath, smoothing: Smoothing, radius: f32) -> Self {
        Self {
            smoothing: smoothing.on(graph),
            radius,
            taken: 0,
            funnel: Funnel::new(graph.node_within(path.start())),
            clearing: Clearing::at(path.start().as_vec2()),
            bends: Bends::new(path.start().as_vec2(), path.corners().len()),
        }
    }

    /// Works on the line. Do not call this again after it has given the line.
    pub fn advance(
        &mut self,
        view: View,
        path: &CellPath,
        budget: &mut WorkBudget,
    ) -> Poll<Polyline> {
        let (graph, corners, radius) = (view.graph, path.corners(), self.radius);
        let body = Disc { view, radius };
        while let Some(&(to, leg)) = corners.get(self.taken) {
            if budget.is_spent() {
                return Poll::Pending;
            }
            let previous = corners[..self.taken].last();
            let from = previous.map_or(path.start(), |&(cell, _)| cell);
            self.taken += 1;
            let mut rows = (to.y - from.y).unsigned_abs().into();
            match (leg, self.smoothing) {
                (Leg::Link, _) => {
                    self.bends.link_to(to.as_vec2());
                    (self.funnel, self.clearing) = (
                        Funnel::new(graph.node_within(to)),
                        Clearing::at(to.as_vec2()),
                    );
                    rows = 0;
                }
                (_, Smoothing::Off) => {
                    let cells = moves_of(from, to, leg).map(|(_, cell, _)| cell.as_vec2());
                    self.bends.line.points.extend(cells);
                }
                (_, Smoothing::StraightRuns) => self.bends.line.points.push(to.as_vec2()),
                _ if radius > CENTRE_CLEARANCE => {
                    let ends_there = !matches!(corners.get(self.taken), Some((_, Leg::Walk)));
                    let cell = self.clearing.centre.as_ivec2();
                    let cell = cell + (to - cell).signum();
                    let (mut next, checked) = Clearing::beside(body, cell.as_vec2());
                    if ends_there && cell == to {
                        next = Clearing::at(next.centre);
                    }
                    rows = checked;
                    for (point, room) in
                        std::mem::replace(&mut self.clearing, next).way_to(body, next)
                    {
                        rows += self.bends.add_with_room(body, point, Some(room));
                    }
                    // One cell is enough for one step.
                    self.taken -= usize::from(cell != to);
                }
                // The funnel knows only squares.
                _ if graph.shape() == CellShape::Hex => rows += self.bends.add(body, to.as_vec2()),
                _ => {
                    let mut emit = |node| rows += self.bends.add(body, graph.cell(node).as_vec2());
                    self.funnel.walk_to(view, graph.node_within(to), &mut emit);
                    if !matches!(corners.get(self.taken), Some((_, Leg::Walk))) {
                        self.funnel.pin(&mut emit);
                    }
                }
            }
            budget.spend(1 + rows / ROWS_PER_STEP);
        }
        Poll::Ready(std::mem::take(&mut self.bends.line))
    }
}
