//! Every cell's distances to the landmarks, and the lower bound that they give.

use super::quantizer::{Quantizer, TableColumn};
use crate::map::numbering::Numbering;
use crate::{
    graph::{node::NodeId, walker_graph::Graph},
    map::cost::Cost,
};

pub const MOST_LANDMARKS: usize = 32;
const CACHE_LINE: usize = 64;

/// A figure for each column.
pub type Ticks = [u16; MOST_LANDMARKS];
/// The slack of a landmark that estimates cannot use.
pub const UNUSABLE: u16 = u16::MAX;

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
    pub low: Ticks,
    pub high: Ticks,
    pub potential: u64,
}

impl GoalRanges {
    pub const EMPTY: Self = Self {
        low: [u16::MAX; MOST_LANDMARKS],
        high: [0; MOST_LANDMARKS],
        potential: 0,
    };

    /// Adds a goal that lies `beyond` ticks from the node with this row.
    #[inline]
    pub fn include(&mut self, row: &Ticks, beyond: u16) {
        self.low = std::array::from_fn(|at| self.low[at].min(row[at].saturating_add(beyond)));
        self.high = std::array::from_fn(|at| self.high[at].max(row[at].saturating_sub(beyond)));
    }

    /// Adds a goal that lies `beyond` ticks from one with these ranges.
    pub fn include_range(&mut self, other: &Self, beyond: u16) {
        self.low = std::array::from_fn(|at| self.low[at].min(other.low[at].saturating_add(beyond)));
        self.high =
            std::array::from_fn(|at| self.high[at].max(other.high[at].saturating_sub(beyond)));
    }

    #[inline]
    pub fn widened(mut self, slack: &Ticks) -> Self {
        self.low = std::array::from_fn(|at| self.low[at].saturating_sub(slack[at]));
        self.high = std::array::from_fn(|at| self.high[at].saturating_add(slack[at]));
        self
    }

    /// The most by which an entry of the row lies outside its range.
    #[inline(always)]
    pub fn widest_gap<const N: usize>(&self, row: &[u16; N]) -> u16 {
        let mut widest = 0;
        for ((&near, &low), &high) in row.iter().zip(&self.low).zip(&self.high) {
            widest = widest
                .max(low.saturating_sub(near))
                .max(near.saturating_sub(high));
        }
        widest
    }

    /// The same between two ranges.
    #[inline]
    pub fn widest_gap_to(&self, other: &Self) -> u16 {
        let gap = |at: usize| {
            self.low[at]
                .saturating_sub(other.high[at])
                .max(other.low[at].saturating_sub(self.high[at]))
        };
        (0..MOST_LANDMARKS).map(gap).fold(0, u16::max)
    }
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

    /// A copy for the same graph with other nodes.
    pub fn renumbered(&self, old: &Numbering, graph: &Graph) -> Self {
        let mut table = Self {
            quantizer: self.quantizer,
            ..Self::new(graph, self.columns)
        };
        old.copy_to(
            &graph.numbering,
            self.columns,
            &self.nearness[self.first..],
            table.entries_mut(),
        );
        table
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
        let (mut bounds, mut cheapest) = (GoalRanges::EMPTY, None::<Cost>);
        for goal in goals {
            bounds.include(self.row(graph, goal), 0);
            cheapest = Some(graph.cost(goal).min(cheapest.unwrap_or(Cost::MAX)));
        }
        bounds.potential = cheapest.map_or(0, |cost| self.quantizer.potential(cost));
        bounds.widened(slack)
    }

    /// No path from `node` to one of the goals costs less.
    #[inline(always)]
    pub fn lower_bound(&self, graph: &Graph, node: NodeId, bounds: &GoalRanges) -> u64 {
        let ticks = if self.columns > MOST_LANDMARKS / 2 {
            bounds.widest_gap(self.row::<MOST_LANDMARKS>(graph, node))
        } else {
            bounds.widest_gap(self.row::<{ MOST_LANDMARKS / 2 }>(graph, node))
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

pub fn saturated(ticks: u64) -> u16 {
    ticks.try_into().unwrap_or(u16::MAX)
}
