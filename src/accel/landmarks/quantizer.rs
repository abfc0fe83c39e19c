//! The metric in which landmark distances are measured, and the search that measures them.
//!
//! A step costs what the cell *entered* costs, so distances depend on direction. Splitting each
//! step's cost between its two cells, and giving the halves at a path's ends back as a *potential*,
//! makes them symmetric at almost no loss. One table then bounds the way to a landmark and from it.

use crate::{graph::links::LinkEdge, map::cost::CLOSED};
use std::{cmp::Reverse, task::Poll};

use crate::{
    graph::{node::NodeId, walker_graph::Graph},
    map::cost::{Cost, STRAIGHT},
    search::{
        best_first::{
            Arrival, ByCost, ClosedNode, NodeStore, PriorityFn, Search, Successors, Visit,
        },
        open_list::OpenList,
    },
    topology::direction::Direction,
    work::budget::WorkBudget,
};

/// Tables hold this minus the distance, so that zeroed memory means "as far as can be".
pub const AT_LANDMARK: u16 = u16::MAX;
const MOST_TICKS_PER_STEP: u64 = 256;
/// A quantizer is fitted to this many of the commonest costs.
const FITTED_COSTS: usize = 4;
/// Coarse, so that a selection reaches across a long maze.
const ROUGH_TICKS_PER_STEP: u64 = 3;

/// Measures in *ticks*, rounding every step down so that distances stay lower bounds.
#[derive(Clone, Copy, Default)]
pub struct Quantizer {
    /// The units in a tick.
    pub tick: u64,
    /// The potential of a cell for each hundredth of its cost.
    share: u64,
    /// No step measures fewer ticks. Distances are lower bounds only where this is zero.
    least: u64,
}

impl Quantizer {
    fn new(graph: &Graph, tick: u64) -> Self {
        let shares = graph.links().all().map(|edge| most_share(graph, edge));
        Self {
            tick,
            share: shares.fold(STRAIGHT / 2, u64::min),
            least: 0,
        }
    }

    /// For a selection, which needs long reach and no free steps, but no lower bounds.
    pub fn rough(graph: &Graph) -> Self {
        let total = |(cost, cells)| u64::from(cost) * u64::from(cells);
        let mean =
            (graph.cost_histogram().map(total).sum::<u64>() / graph.open_cells().max(1)).max(1);
        Self {
            least: 1,
            ..Self::new(graph, STRAIGHT * mean / ROUGH_TICKS_PER_STEP)
        }
    }

    /// The quantizer that loses least to rounding and still reaches across this many units.
    pub fn spanning(graph: &Graph, units: u64) -> Self {
        let mut common: Vec<_> = graph.cost_histogram().collect();
        common.sort_by_key(|&(_, cells)| Reverse(cells));
        common.truncate(FITTED_COSTS);
        let diagonals = graph.rules.movement.allows_diagonal(2);
        let lengths = [Some(STRAIGHT), diagonals.then(|| graph.diagonal_length())];
        let loss = |&tick: &u64| -> u64 {
            let of_cost = |&(cost, cells): &(Cost, u32)| {
                let cost = u64::from(cost);
                let lost = lengths.iter().flatten().map(|length| length * cost % tick);
                lost.sum::<u64>() / cost * u64::from(cells)
            };
            common.iter().map(of_cost).sum()
        };
        let finest = units / u64::from(AT_LANDMARK) + 1;
        let dividing_a_step = common.iter().flat_map(|&(cost, _)| {
            let step = STRAIGHT * u64::from(cost);
            let most = (step / finest).min(MOST_TICKS_PER_STEP);
            (most / 2 + 1..=most).rev().map(move |ticks| step / ticks)
        });
        Self::new(graph, dividing_a_step.min_by_key(loss).unwrap_or(finest))
    }

    /// Whether distances measured by this quantizer can be valid for the links of this node.
    pub fn suits(self, graph: &Graph, node: NodeId) -> bool {
        graph
            .links()
            .touching(node)
            .all(|edge| self.share <= most_share(graph, edge))
    }

    #[inline]
    pub fn potential(self, cost: Cost) -> u64 {
        self.share * u64::from(cost)
    }

    /// Calls `visit` with each cell joined to `node`, and the ticks between them.
    #[inline]
    pub fn for_each_edge(self, graph: &Graph, node: NodeId, mut visit: impl FnMut(NodeId, u64)) {
        let here = graph.cost(node);
        let ticks = |direction, there: Cost| {
            let units = graph.length(direction) * u64::from(here.min(there));
            ((units + self.potential(here.abs_diff(there))) / self.tick).max(self.least)
        };
        if graph.is_uneven(node) {
            // A one-way step counts both ways, which keeps distances symmetric.
            for direction in graph.moves(node) | graph.moves_into(node) {
                let next = node.step(direction);
                visit(next, ticks(direction, graph.cost(next)));
            }
            for edge in graph.links().touching(node) {
                if graph.is_open(edge.there) {
                    let rise = self.potential(here.abs_diff(graph.cost(edge.there)));
                    visit(edge.there, edge.units.saturating_sub(rise) / self.tick);
                }
            }
        } else {
            let even = [0, 1].map(|turn| ticks(Direction::EAST.turned(turn), here));
            for direction in graph.moves(node) {
                let ticks = even[usize::from(direction.is_diagonal())];
                visit(node.step(direction), ticks);
            }
        }
    }
}

/// The potentials of a link's ends must not differ by more than it costs.
fn most_share(graph: &Graph, edge: &LinkEdge) -> u64 {
    let costs = [edge.here, edge.there].map(|end| graph.cost(end));
    let difference = if costs.contains(&CLOSED) {
        0
    } else {
        costs[0].abs_diff(costs[1])
    };
    edge.units
        .checked_div(difference.into())
        .unwrap_or(u64::MAX)
}

/// One landmark's entries in a table.
pub struct TableColumn<'a> {
    graph: &'a Graph,
    /// The table, from this column's entry for node 0.
    nearness: &'a mut [u16],
    stride: usize,
}

impl<'a> TableColumn<'a> {
    pub fn new(graph: &'a Graph, nearness: &'a mut [u16], stride: usize) -> Self {
        Self {
            graph,
            nearness,
            stride,
        }
    }

    #[inline]
    fn entry(&mut self, node: NodeId) -> &mut u16 {
        &mut self.nearness[self.graph.index(node) * self.stride]
    }

    /// Makes `node` a source, at distance zero.
    pub fn add_source(&mut self, node: NodeId, open: &mut OpenList) {
        *self.entry(node) = AT_LANDMARK;
        self.revisit(node, open);
    }

    /// Makes the next propagation pass on the distance that `node` already holds.
    pub fn revisit(&mut self, node: NodeId, open: &mut OpenList) {
        open.push((AT_LANDMARK - *self.entry(node)).into(), node);
    }

    /// Lowers distances until no edge is shorter than the difference between its ends.
    pub fn propagate(
        &mut self,
        quantizer: Quantizer,
        open: &mut OpenList,
        budget: &mut WorkBudget,
    ) -> Poll<()> {
        let graph = self.graph;
        let mut search = Search {
            open,
            store: self,
            priority: &ByCost,
        };
        let visitor = |reached: &ClosedNode| match graph.is_open(reached.node) {
            true => Visit::<()>::Expand,
            false => Visit::Skip,
        };
        let edges = QuantizedEdges { graph, quantizer };
        search.run(&edges, budget, visitor).map(drop)
    }
}

impl NodeStore for TableColumn<'_> {
    #[inline(always)]
    fn improve(&mut self, node: NodeId, g: u64, _: NodeId, _: Arrival) -> bool {
        let entry = self.entry(node);
        let nearer = g < u64::from(AT_LANDMARK - *entry);
        if nearer {
            *entry = AT_LANDMARK - g as u16;
        }
        nearer
    }

    #[inline]
    fn close(&mut self, node: NodeId, key: u64) -> Option<ClosedNode> {
        let g = u64::from(AT_LANDMARK - *self.entry(node));
        (g == key).then_some(ClosedNode {
            node,
            g,
            key,
            arrival: Arrival::Start,
        })
    }
}

pub struct QuantizedEdges<'a> {
    pub graph: &'a Graph,
    pub quantizer: Quantizer,
}

impl Successors for QuantizedEdges<'_> {
    #[inline]
    fn expand<L: NodeStore, R: PriorityFn>(
        &self,
        from: ClosedNode,
        search: &mut Search<L, R>,
    ) -> u64 {
        self.quantizer.for_each_edge(
            self.graph,
            from.node,
            #[inline(always)]
            |next, ticks| {
                search.offer(next, from.g + ticks, from.node, Arrival::Start);
            },
        );
        0
    }
}
