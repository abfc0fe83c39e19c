//! Lower bounds on the cost of travel that need no table.

use super::links::{Flow, LinkGroup};
use crate::topology::movement::GridMovement;
use bevy::math::{IRect, IVec2};

use super::{view::View, walker_graph::Graph};
use crate::{
    map::cost::{Cost, STRAIGHT},
    topology::area,
};

/// The cost of crossing open ground of the cheapest kind: the octile, Manhattan or hex distance.
#[derive(Clone, Copy)]
pub struct Metric {
    straight: u64,
    /// How much more a diagonal costs than a straight step, where x and y have the same sign and
    /// where they do not. Hexes have only the second kind.
    surcharges: [u64; 2],
}

impl Metric {
    #[inline]
    pub fn of(view: View) -> Self {
        let (step, two_steps) = (view.graph.diagonal_length(), 2 * STRAIGHT);
        Self::with_diagonals(
            view,
            match view.graph.rules.movement {
                GridMovement::FourWay => [two_steps; 2],
                GridMovement::EightWay(_) => [step; 2],
                GridMovement::Hex => [two_steps, step],
            },
        )
    }

    #[inline]
    pub fn with_diagonals(view: View, lengths: [u64; 2]) -> Self {
        let cheapest = u64::from(view.cheapest());
        Self {
            straight: STRAIGHT * cheapest,
            surcharges: lengths.map(|it| (it - STRAIGHT) * cheapest),
        }
    }

    /// The same for ground of another cost.
    pub fn at_cost(self, cost: Cost) -> Self {
        let scaled = |units| units / (self.straight / STRAIGHT).max(1) * u64::from(cost);
        Self {
            straight: scaled(self.straight),
            surcharges: self.surcharges.map(scaled),
        }
    }

    #[inline]
    pub fn across(&self, span: IVec2) -> u64 {
        let (gap, surcharge) = (
            span.abs(),
            self.surcharges[usize::from(span.x ^ span.y < 0)],
        );
        gap.max_element() as u64 * self.straight + gap.min_element() as u64 * surcharge
    }

    #[inline]
    pub fn between(&self, from: IRect, to: IRect) -> u64 {
        self.across(area::span(from, to))
    }
}

/// A lower bound on reaching a goal by way of at least one link. All rectangles are of nodes.
#[derive(Default)]
pub struct LinkBound(Vec<LinkGroup>);

impl LinkBound {
    pub fn of_all(
        graph: &Graph,
        metric: Metric,
        goals: impl Iterator<Item = IRect> + Clone,
    ) -> Self {
        let exits = graph.links().groups(Flow::Backward).iter();
        let walks = exits
            .flat_map(|&(exits, _)| goals.clone().map(move |goal| metric.between(exits, goal)));
        let from_best_exit = walks.min().unwrap_or(0);
        let entrances = graph.links().groups(Flow::Forward).iter();
        Self(
            entrances
                .map(|&(entrances, cheapest)| (entrances, cheapest + from_best_exit))
                .collect(),
        )
    }

    /// Leaves out the links that cannot beat the bound for walking to the nearest goal.
    pub fn new(graph: &Graph, metric: Metric, goals: impl Iterator<Item = IRect> + Clone) -> Self {
        let mut bound = Self::of_all(graph, metric, goals.clone());
        bound.0.retain(|&(IRect { min, max }, onward)| {
            let corners = [min, max, min.with_x(max.x), max.with_x(min.x)].map(area::single);
            goals
                .clone()
                .all(|goal| corners.iter().any(|&it| onward < metric.between(it, goal)))
        });
        bound
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// No way from there by one of its links costs less.
    #[inline]
    pub fn from(&self, metric: &Metric, from: IRect) -> u64 {
        let bounds = self
            .0
            .iter()
            .map(|&(entrances, onward)| metric.between(from, entrances) + onward);
        bounds.fold(u64::MAX, u64::min)
    }
}
