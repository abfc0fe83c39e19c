//! Every cell's distances to the landmarks, and the lower bound that they give.

use super::quantizer::{Lane, Quantizer};
use crate::graph::{node::NodeId, walker_graph::Graph};

pub const MOST_LANES: usize = 32;
const CACHE_LINE: usize = 64;

/// A cell's distances lie together, so that a bound is one cache line and a few vector operations.
#[derive(Clone, Default)]
pub struct Table {
    nearness: Vec<u16>,
    /// Where node 0 begins: on a cache line.
    first: usize,
    lanes: usize,
    pub quantizer: Quantizer,
}

/// The range of each lane over a set of goal cells. Lanes that are not to be used span everything.
#[derive(Clone)]
pub struct Bounds {
    low: [u16; MOST_LANES],
    high: [u16; MOST_LANES],
    potential: u64,
}

impl Table {
    pub fn bytes_for(graph: &Graph, lanes: usize) -> usize {
        graph.node_count() * lanes * size_of::<u16>() + 2 * CACHE_LINE
    }

    pub fn new(graph: &Graph, lanes: usize) -> Self {
        let nearness = vec![0; Self::bytes_for(graph, lanes) / size_of::<u16>()];
        Self {
            first: nearness.as_ptr().align_offset(CACHE_LINE).min(MOST_LANES),
            nearness,
            lanes,
            quantizer: Quantizer::default(),
        }
    }

    pub fn lanes(&self) -> usize {
        self.lanes
    }

    pub fn entries_mut(&mut self) -> &mut [u16] {
        &mut self.nearness[self.first..]
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.nearness)
    }

    pub fn lane<'a>(&'a mut self, graph: &'a Graph, lane: usize) -> Lane<'a> {
        Lane::new(graph, &mut self.nearness[self.first + lane..], self.lanes)
    }

    /// With fewer than `N` lanes, this runs on into the next cells.
    #[inline]
    fn row<const N: usize>(&self, graph: &Graph, node: NodeId) -> &[u16; N] {
        let rest = &self.nearness[self.first + graph.index(node) * self.lanes..];
        rest.first_chunk().expect("the table is padded")
    }

    /// `usable` has a bit for each lane to use.
    pub fn bounds(
        &self,
        graph: &Graph,
        goals: impl Iterator<Item = NodeId>,
        usable: u32,
    ) -> Bounds {
        let mut bounds = Bounds {
            low: [u16::MAX; MOST_LANES],
            high: [0; MOST_LANES],
            potential: u64::MAX,
        };
        for goal in goals {
            let row = self.row::<MOST_LANES>(graph, goal);
            bounds.low = std::array::from_fn(|lane| bounds.low[lane].min(row[lane]));
            bounds.high = std::array::from_fn(|lane| bounds.high[lane].max(row[lane]));
            let potential = self.quantizer.potential(graph.cost(goal));
            bounds.potential = bounds.potential.min(potential);
        }
        if bounds.potential == u64::MAX {
            bounds.potential = 0;
        }
        let mut unusable = !usable;
        while unusable != 0 {
            let lane = unusable.trailing_zeros() as usize;
            (bounds.low[lane], bounds.high[lane]) = (0, u16::MAX);
            unusable &= unusable - 1;
        }
        bounds
    }

    /// No path from `node` to one of the goals costs less.
    #[inline(always)]
    pub fn lower_bound(&self, graph: &Graph, node: NodeId, bounds: &Bounds) -> u64 {
        let ticks = if self.lanes > MOST_LANES / 2 {
            widest_gap(self.row::<MOST_LANES>(graph, node), bounds)
        } else {
            widest_gap(self.row::<{ MOST_LANES / 2 }>(graph, node), bounds)
        };
        let units = u64::from(ticks) * self.quantizer.tick;
        if graph.has_one_cost() {
            units
        } else {
            (units + bounds.potential).saturating_sub(self.quantizer.potential(graph.cost(node)))
        }
    }

    /// Whether every lane still holds across the edges of `node`.
    pub fn holds_at(&self, graph: &Graph, node: NodeId) -> bool {
        let row = |node| &self.row::<MOST_LANES>(graph, node)[..self.lanes];
        let mut holds = true;
        self.quantizer.for_each_edge(graph, node, |next, ticks| {
            let gaps = row(node).iter().zip(row(next)).map(|(a, b)| a.abs_diff(*b));
            holds &= u64::from(gaps.fold(0, u16::max)) <= ticks;
        });
        holds
    }
}

#[inline(always)]
fn widest_gap<const N: usize>(row: &[u16; N], bounds: &Bounds) -> u16 {
    let mut widest = 0;
    for ((&near, &low), &high) in row.iter().zip(&bounds.low).zip(&bounds.high) {
        widest = widest.max(low.saturating_sub(near) | near.saturating_sub(high));
    }
    widest
}
