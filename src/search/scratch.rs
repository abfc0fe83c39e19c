//! A search's working memory, pooled so that a query allocates only its result.

use std::{
    cell::RefCell,
    ops::{Deref, DerefMut},
};

use super::{
    best_first::{PriorityFn, Search},
    open_list::OpenList,
    paged_store::PagedStore,
};
use crate::{graph::walker_graph::Graph, map::cost::STRAIGHT};

/// What each thread keeps for reuse. Anything beyond is freed.
const POOLED_BYTES: usize = 48 << 20;
const POOLED_COUNT: usize = 24;
/// Buckets are so narrow that each holds few distinct keys.
const BUCKETS_PER_STEP: u64 = 16;

thread_local! {
    #[expect(clippy::vec_box, reason = "the memory moves between here and its users")]
    static POOL: RefCell<Vec<Box<SearchMemory>>> = const { RefCell::new(Vec::new()) };
}

#[derive(Default)]
pub struct SearchMemory {
    pub store: PagedStore,
    pub open: OpenList,
}

impl SearchMemory {
    pub fn reset(&mut self, graph: &Graph) {
        self.store.reset(graph.extent());
        let cheapest_step = STRAIGHT * u64::from(graph.cheapest());
        self.open.reset(cheapest_step / BUCKETS_PER_STEP);
    }

    #[inline]
    pub fn search<'a, R: PriorityFn>(&'a mut self, priority: &'a R) -> Search<'a, PagedStore, R> {
        Search {
            open: &mut self.open,
            store: &mut self.store,
            priority,
        }
    }
}

/// [`SearchMemory`] that returns to the pool when it is dropped.
pub struct Scratch(Option<Box<SearchMemory>>);

impl Scratch {
    pub fn new(graph: &Graph) -> Self {
        let mut memory = POOL.with_borrow_mut(Vec::pop).unwrap_or_default();
        memory.reset(graph);
        Self(Some(memory))
    }
}

impl Deref for Scratch {
    type Target = SearchMemory;

    #[inline]
    fn deref(&self) -> &SearchMemory {
        self.0.as_ref().expect("held until dropped")
    }
}

impl DerefMut for Scratch {
    #[inline]
    fn deref_mut(&mut self) -> &mut SearchMemory {
        self.0.as_mut().expect("held until dropped")
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // The pool is gone if the thread is ending, and then the memory is simply freed.
        let _ = POOL.try_with(|pool| {
            let mut pool = pool.borrow_mut();
            let kept = pool.iter().chain(&self.0);
            let bytes: usize = kept.map(|memory| memory.store.bytes()).sum();
            if pool.len() < POOLED_COUNT && bytes <= POOLED_BYTES {
                pool.extend(self.0.take());
            }
        });
    }
}
