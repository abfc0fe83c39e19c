//! Lower bounds on the cost of travel that need no table.

use bevy::math::{IRect, IVec2};

use super::{view::View, walker_graph::Graph};
use crate::{
    map::cost::{Cost, STRAIGHT},
    topology::area,
};

/// Link entrances are bounded in this many groups at most, to keep an estimate quick.
const ENTRANCE_GROUPS: usize = 8;

/// The cost of crossing open ground of the cheapest kind: octile, or in four-way Manhattan.
#[derive(Clone, Copy)]
pub struct Metric {
    straight: u64,
    /// How much more a diagonal costs than a straight step.
    surcharge: u64,
}

impl Metric {
    #[inline]
    pub fn of(view: View) -> Self {
        let graph = view.graph;
        let diagonal = if graph.rules.movement.allows_diagonal(2) {
            graph.diagonal_length()
        } else {
            2 * STRAIGHT
        };
        Self::with_diagonal(view, diagonal)
    }

    #[inline]
    pub fn with_diagonal(view: View, diagonal: u64) -> Self {
        let cheapest = u64::from(view.cheapest());
        Self {
            straight: STRAIGHT * cheapest,
            surcharge: (diagonal - STRAIGHT) * cheapest,
        }
    }

    /// The same for ground of another cost.
    pub fn at_cost(self, cost: Cost) -> Self {
        let scaled = |units| units / (self.straight / STRAIGHT).max(1) * u64::from(cost);
        Self {
            straight: scaled(self.straight),
            surcharge: scaled(self.surcharge),
        }
    }

    #[inline]
    pub fn across(self, gap: IVec2) -> u64 {
        gap.max_element() as u64 * self.straight + gap.min_element() as u64 * self.surcharge
    }
}

/// A lower bound on reaching a goal by way of at least one link.
#[derive(Default)]
pub struct LinkBound(Vec<(IRect, u64)>);

impl LinkBound {
    /// `onward` bounds the cost of walking from a cell to the goal.
    pub fn new(graph: &Graph, onward: impl Fn(IVec2) -> u64) -> Self {
        let edges = graph.links().all();
        let exits = edges.iter().map(|edge| onward(graph.cell(edge.there)));
        let Some(from_best_exit) = exits.min() else {
            return Self::default();
        };
        let groups = edges.chunks(edges.len().div_ceil(ENTRANCE_GROUPS));
        let bounds = groups.filter_map(|group| {
            let entrances = area::around(group.iter().map(|edge| graph.cell(edge.here)))?;
            let cheapest = group.iter().map(|edge| edge.units).min()?;
            Some((entrances, cheapest + from_best_exit))
        });
        Self(bounds.collect())
    }

    /// Lowers `walking`, a bound that ignores links, to one that holds with them.
    #[inline]
    pub fn lower(&self, walking: u64, metric: Metric, from: IRect) -> u64 {
        self.0.iter().fold(walking, |best, &(entrances, onward)| {
            best.min(metric.across(area::gap(from, entrances)) + onward)
        })
    }
}
