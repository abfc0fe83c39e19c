//! Turns a path of cells into a line with few bends, in time about linear in its length.
//!
//! A [`Funnel`] pulls the path taut through the ground of one cost that it runs on. Each bend that
//! is left is then dropped if the body can cut it at no greater cost.

use crate::topology::shape::CellShape;
use std::task::Poll;

use bevy::math::Vec2;

use super::{clearance::Disc, funnel::Funnel, mode::Smoothing, polyline::Polyline};
use crate::{
    graph::{view::View, walker_graph::Graph},
    search::cell_path::{CellPath, Leg, moves_of},
    work::budget::WorkBudget,
};

/// A line through cell centres keeps this far from the walls beside them, in cells.
const CENTRE_CLEARANCE: f32 = 0.5;
const ROWS_PER_STEP: u64 = 4;
/// Costs that differ by less than this share are equal.
pub const COST_TOLERANCE: f32 = 1e-6;

pub struct Smoother {
    smoothing: Smoothing,
    radius: f32,
    /// The corners of the cell path that have been taken in.
    taken: usize,
    funnel: Funnel,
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
            bends: Bends {
                line: Polyline::at(path.start().as_vec2(), path.corners().len()),
                costs: Vec::new(),
                fixed: 1,
            },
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
                    self.funnel = Funnel::new(graph.node_within(to));
                    rows = 0;
                }
                (_, Smoothing::Off) => {
                    let cells = moves_of(from, to, leg).map(|(_, cell, _)| cell.as_vec2());
                    self.bends.line.points.extend(cells);
                }
                (_, Smoothing::StraightRuns) => self.bends.line.points.push(to.as_vec2()),
                // The funnel knows only squares, and bodies that fit between the centres and the walls.
                _ if radius > CENTRE_CLEARANCE || graph.shape() == CellShape::Hex => {
                    rows += self.bends.add(body, to.as_vec2())
                }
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

/// The line so far, from whose end needless bends are dropped.
struct Bends {
    line: Polyline,
    /// The cost of each leg since the last fixed point, where that has had to be measured.
    costs: Vec<Option<f32>>,
    /// How many points stay whatever follows: all up to a link's exit.
    fixed: usize,
}

impl Bends {
    fn link_to(&mut self, exit: Vec2) {
        self.line.links.push(self.line.points.len() as u32);
        self.line.points.push(exit);
        self.fixed = self.line.points.len();
        self.costs.clear();
    }

    /// Adds a point, and returns about how many rows were checked.
    fn add(&mut self, body: Disc, point: Vec2) -> u64 {
        let points = &mut self.line.points;
        let weighted = !body.view.has_one_cost();
        let (mut cost, mut rows) = (None, ROWS_PER_STEP);
        while points.len() > self.fixed
            && let [.., before, bend] = points[..]
        {
            let (first, second) = (bend - before, point - bend);
            if first.perp_dot(second) == 0.0 && first.dot(second) >= 0.0 {
                cost = None;
                // A leg that grows cell by cell retries its bend only each time that it doubles.
                let octave = |leg: Vec2| (leg.abs().max_element() as u32).checked_ilog2();
                if octave(first) == octave(first + second) {
                    points.pop();
                    self.costs.pop();
                    break;
                }
            } else if body.may_cut(before, bend, point) && {
                rows += (point - before).abs().max_element() as u64;
                body.clears(before, point)
            } {
                if weighted && let Some(last) = self.costs.last_mut() {
                    let around = *last.get_or_insert_with(|| body.cost(before, bend))
                        + *cost.get_or_insert_with(|| body.cost(bend, point));
                    let across = body.cost(before, point);
                    if across > around * (1.0 + COST_TOLERANCE) {
                        break;
                    }
                    cost = Some(across);
                }
            } else {
                break;
            }
            points.pop();
            self.costs.pop();
        }
        points.push(point);
        if weighted {
            self.costs.push(cost);
        }
        rows
    }
}
