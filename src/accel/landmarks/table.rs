//! Every cell's distances to the landmarks, and the lower bound that they give.

use super::quantizer::{Quantizer, TableColumn};
use crate::graph::{node::NodeId, walker_graph::Graph};

pub const MOST_LANDMARKS: usize = 32;
const CACHE_LINE: usize = 64;

/// A cell's distances lie together, so that a bound is one cache line and a few vector operations.
#[derive(Clone, Default)]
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
    low: [u16; MOST_LANDMARKS],
    high: [u16; MOST_LANDMARKS],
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

    /// The ranges over `goals`. `usable` has a bit for each column to use.
    pub fn bounds(
        &self,
        graph: &Graph,
        goals: impl Iterator<Item = NodeId>,
        usable: u32,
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
        let mut unusable = !usable;
        while unusable != 0 {
            let column = unusable.trailing_zeros() as usize;
            (bounds.low[column], bounds.high[column]) = (0, u16::MAX);
            unusable &= unusable - 1;
        }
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

    /// Whether every column is still valid across the edges of `node`.
    pub fn holds_at(&self, graph: &Graph, node: NodeId) -> bool {
        let row = |node| &self.row::<MOST_LANDMARKS>(graph, node)[..self.columns];
        let mut holds = true;
        self.quantizer.for_each_edge(graph, node, |next, ticks| {
            let gaps = row(node).iter().zip(row(next)).map(|(a, b)| a.abs_diff(*b));
            holds &= u64::from(gaps.fold(0, u16::max)) <= ticks;
        });
        holds
    }
}

#[inline(always)]
fn widest_gap<const N: usize>(row: &[u16; N], bounds: &GoalRanges) -> u16 {
    let mut widest = 0;
    for ((&near, &low), &high) in row.iter().zip(&bounds.low).zip(&bounds.high) {
        widest = widest.max(low.saturating_sub(near) | near.saturating_sub(high));
    }
    widest
}
