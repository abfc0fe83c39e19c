//! A search's working memory, pooled so that a query allocates only its result.

use std::{
    ops::{Deref, DerefMut},
    sync::{Arc, Mutex, Weak},
};

use bevy::utils::Parallel;

use super::{
    best_first::{PriorityFn, Search},
    open_list::OpenList,
    paged_store::PagedStore,
};
use crate::{graph::walker_graph::Graph, map::cost::STRAIGHT};

/// What a grid keeps for each thread. Anything beyond is freed.
const POOLED_BYTES: usize = 48 << 20;
const POOLED_COUNT: usize = 24;
/// Buckets are so narrow that each holds few distinct keys.
const BUCKETS_PER_STEP: u64 = 16;

/// A grid's spare search memory. Each thread has its own shelf, so threads do not contend.
#[derive(Clone, Default)]
pub struct ScratchPool(Arc<Parallel<Arc<Shelf>>>);

/// It has a lock because a sliced search may end on another thread, and cache lines of its own.
#[derive(Default)]
#[repr(align(128))]
#[expect(
    clippy::vec_box,
    reason = "the memory moves between here and its users"
)]
struct Shelf(Mutex<Vec<Box<SearchMemory>>>);

impl ScratchPool {
    fn take(&self) -> Box<SearchMemory> {
        let shelf = self.0.borrow_local_mut();
        let spare = shelf.0.lock().ok().and_then(|mut spares| spares.pop());
        spare.unwrap_or_else(|| {
            Box::new(SearchMemory {
                home: Arc::downgrade(&shelf),
                ..SearchMemory::default()
            })
        })
    }
}

#[derive(Default)]
pub struct SearchMemory {
    pub store: PagedStore,
    pub open: OpenList,
    home: Weak<Shelf>,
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
    pub fn new(graph: &Graph, pool: &ScratchPool) -> Self {
        let mut memory = pool.take();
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
        // A search may outlive its grid, and then the memory is simply freed.
        if let Some(shelf) = self.home.upgrade()
            && let Ok(mut spares) = shelf.0.lock()
        {
            let kept = spares.iter().chain(&self.0);
            let bytes: usize = kept.map(|memory| memory.store.bytes()).sum();
            if spares.len() < POOLED_COUNT && bytes <= POOLED_BYTES {
                spares.extend(self.0.take());
            }
        }
    }
}
