//! The one best-first loop.
//!
//! A*, jump point search, Dijkstra's search and the landmark tables are all [`Search::run`], given
//! other [`Successors`], another [`PriorityFn`] and another [`NodeStore`].

use std::task::Poll;

use super::open_list::OpenList;
use crate::{graph::node::NodeId, topology::direction::Direction, work::budget::WorkBudget};

/// The last move of the best way to a cell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Arrival {
    #[default]
    Start,
    Step(Direction),
    Link,
    /// Across a chunk of the hierarchy.
    Shortcut,
}

/// A cell taken from the open list.
#[derive(Clone, Copy, Debug, Default)]
pub struct ClosedNode {
    pub node: NodeId,
    pub g: u64,
    pub key: u64,
    pub arrival: Arrival,
}

/// A store of the best way found to each cell.
pub trait NodeStore {
    /// Records a way to `node` if it is better than the one known, and says whether it was.
    fn improve(&mut self, node: NodeId, g: u64, parent: NodeId, arrival: Arrival) -> bool;

    /// Closes a cell, unless this entry of the open list has been superseded.
    fn close(&mut self, node: NodeId, key: u64) -> Option<ClosedNode>;
}

/// Orders the open list: the lowest key comes first.
pub trait PriorityFn {
    fn key(&self, node: NodeId, g: u64) -> u64;
}

/// Dijkstra's priority.
pub struct ByCost;

impl PriorityFn for ByCost {
    #[inline]
    fn key(&self, _: NodeId, g: u64) -> u64 {
        g
    }
}

pub trait Successors {
    /// Offers the cells that follow `from`. Returns the steps of work beyond the first.
    fn expand<L: NodeStore, R: PriorityFn>(
        &self,
        from: ClosedNode,
        search: &mut Search<L, R>,
    ) -> u64;
}

/// What to do with a cell that has just been closed.
pub enum Visit<T> {
    Expand,
    Skip,
    Stop(T),
}

/// A search in progress. All its state is borrowed, so it can be put together again to resume.
pub struct Search<'a, L, R> {
    pub open: &'a mut OpenList,
    pub store: &'a mut L,
    pub priority: &'a R,
}

impl<L: NodeStore, R: PriorityFn> Search<'_, L, R> {
    pub fn start_at(&mut self, node: NodeId) {
        self.offer(node, 0, node, Arrival::Start);
    }

    #[inline(always)]
    pub fn offer(&mut self, node: NodeId, g: u64, parent: NodeId, arrival: Arrival) {
        if self.store.improve(node, g, parent, arrival) {
            self.open.push(self.priority.key(node, g), node);
        }
    }

    /// Offers several ways. Their keys are worked out first, so that the cache misses of that overlap.
    #[inline(always)]
    pub fn offer_all(&mut self, ways: &mut [(NodeId, u64, u64)], parent: NodeId, arrival: Arrival) {
        for (node, g, key) in &mut *ways {
            *key = self.priority.key(*node, *g);
        }
        for &mut (node, g, key) in ways {
            if self.store.improve(node, g, parent, arrival) {
                self.open.push(key, node);
            }
        }
    }

    /// Expands cells until `visitor` stops the search. Gives `None` if no cell is left.
    #[inline]
    pub fn run<T>(
        &mut self,
        successors: &impl Successors,
        budget: &mut WorkBudget,
        mut visitor: impl FnMut(&ClosedNode) -> Visit<T>,
    ) -> Poll<Option<T>> {
        while !budget.is_spent() {
            let Some((key, node)) = self.open.pop() else {
                return Poll::Ready(None);
            };
            let Some(reached) = self.store.close(node, key) else {
                continue;
            };
            budget.spend(1);
            match visitor(&reached) {
                Visit::Expand => budget.spend(successors.expand(reached, self)),
                Visit::Skip => {}
                Visit::Stop(result) => return Poll::Ready(Some(result)),
            }
        }
        Poll::Pending
    }
}
