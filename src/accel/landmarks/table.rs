//! Every cell's distances to the landmarks, and the lower bound that they give.

use super::quantizer::{Quantizer, TableColumn};
use crate::graph::{node::NodeId, walker_graph::Graph};

pub const MOST_LANDMARKS: usize = 32;
const CACHE_LINE: usize = 64;

/// A figure for each column.
pub type Ticks = [u16; MOST_LANDMARKS];

/// A cell's distances lie together, so that a bound is one cache line and a few vector operations.
#[derive(Clone)]
pub struct LandmarkTable {
    nearness: Vec<u16>,
    /// The index of the first entry, which is aligned to a cache line.
    first: usize,
    columns: usize,
    pub quantizer: Quantizer,
}

/// The range of each column over a set of goal cells. An unusable column has the widest range.
#[derive(Clone)]
pub struct GoalRanges {
    low: Ticks,
    high: Ticks,
    potential: u64,
}

impl LandmarkTable {
    pub fn bytes_for(graph: &Graph, columns: usize) -> usize {
        graph.node_count() * columns * size_of::<u16>() + 2 * CACHE_LINE
    }

    pub fn new(graph: &Graph, columns: usize) -> Self {
        let nearness = vec![0; Self::bytes_for(graph, columns) / size_of::<u16>()];
        Self {
            first: nearness
                .as_ptr()
                .align_offset(CACHE_LINE)
                .min(MOST_LANDMARKS),
            nearness,
            columns,
            quantizer: Quantizer::default(),
        }
    }

    pub fn columns(&self) -> usize {
        self.columns
    }

    pub fn entries_mut(&mut self) -> &mut [u16] {
        &mut self.nearness[self.first..]
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.nearness)
    }

    pub fn column<'a>(&'a mut self, graph: &'a Graph, column: usize) -> TableColumn<'a> {
        debug_assert!(column < self.columns);
        let entries = &mut self.nearness[self.first + column..];
        TableColumn::new(graph, entries, self.columns)
    }

    /// A cell's entries. With fewer than `N` columns, those of the next cells follow.
    #[inline]
    fn row<const N: usize>(&self, graph: &Graph, node: NodeId) -> &[u16; N] {
        let rest = &self.nearness[self.first + graph.index(node) * self.columns..];
        rest.first_chunk().expect("the table is padded")
    }

    /// The ranges over `goals`, each widened by its `slack`.
    pub fn bounds(
        &self,
        graph: &Graph,
        goals: impl Iterator<Item = NodeId>,
        slack: &Ticks,
    ) -> GoalRanges {
        let mut bounds = GoalRanges {
            low: [u16::MAX; MOST_LANDMARKS],
            high: [0; MOST_LANDMARKS],
            potential: u64::MAX,
        };
        for goal in goals {
            let row = self.row::<MOST_LANDMARKS>(graph, goal);
            bounds.low = std::array::from_fn(|column| bounds.low[column].min(row[column]));
            bounds.high = std::array::from_fn(|column| bounds.high[column].max(row[column]));
            let potential = self.quantizer.potential(graph.cost(goal));
            bounds.potential = bounds.potential.min(potential);
        }
        if bounds.potential == u64::MAX {
            bounds.potential = 0;
        }
        bounds.low = std::array::from_fn(|column| bounds.low[column].saturating_sub(slack[column]));
        bounds.high =
            std::array::from_fn(|column| bounds.high[column].saturating_add(slack[column]));
        bounds
    }

    /// No path from `node` to one of the goals costs less.
    #[inline(always)]
    pub fn lower_bound(&self, graph: &Graph, node: NodeId, bounds: &GoalRanges) -> u64 {
        let ticks = if self.columns > MOST_LANDMARKS / 2 {
            widest_gap(self.row::<MOST_LANDMARKS>(graph, node), bounds)
        } else {
            widest_gap(self.row::<{ MOST_LANDMARKS / 2 }>(graph, node), bounds)
        };
        let units = u64::from(ticks) * self.quantizer.tick;
        if graph.has_one_cost() {
            units
        } else {
            (units + bounds.potential).saturating_sub(self.quantizer.potential(graph.cost(node)))
        }
    }

    /// Gives a cell that has opened the distances that follow from its neighbours'.
    pub fn extend_to(&mut self, graph: &Graph, node: NodeId) {
        let mut nearest = Ticks::default();
        self.quantizer.for_each_edge(graph, node, |next, ticks| {
            let (row, ticks) = (self.row::<MOST_LANDMARKS>(graph, next), saturated(ticks));
            nearest = std::array::from_fn(|at| nearest[at].max(row[at].saturating_sub(ticks)));
        });
        let first = self.first + graph.index(node) * self.columns;
        self.nearness[first..][..self.columns].copy_from_slice(&nearest[..self.columns]);
    }

    /// The most that a path can save on each column's bound by the edges of `nodes`. That is nothing
    /// where they all hold, and otherwise the widest gap between those nodes.
    pub fn savings(&self, graph: &Graph, nodes: impl Iterator<Item = NodeId>) -> Ticks {
        let (mut low, mut high, mut excess) = (
            [u16::MAX; MOST_LANDMARKS],
            Ticks::default(),
            Ticks::default(),
        );
        for node in nodes {
            let here = self.row::<MOST_LANDMARKS>(graph, node);
            low = std::array::from_fn(|at| low[at].min(here[at]));
            high = std::array::from_fn(|at| high[at].max(here[at]));
            self.quantizer.for_each_edge(graph, node, |next, ticks| {
                let (there, ticks) = (self.row::<MOST_LANDMARKS>(graph, next), saturated(ticks));
                excess = std::array::from_fn(|at| {
                    excess[at] | here[at].abs_diff(there[at]).saturating_sub(ticks)
                });
            });
        }
        std::array::from_fn(|at| match at < self.columns && excess[at] > 0 {
            true => high[at] - low[at],
            false => 0,
        })
    }
}

fn saturated(ticks: u64) -> u16 {
    ticks.try_into().unwrap_or(u16::MAX)
}

#[inline(always)]
fn widest_gap<const N: usize>(row: &[u16; N], bounds: &GoalRanges) -> u16 {
    let mut widest = 0;
    for ((&near, &low), &high) in row.iter().zip(&bounds.low).zip(&bounds.high) {
        widest = widest.max(low.saturating_sub(near) | near.saturating_sub(high));
    }
    widest
}
