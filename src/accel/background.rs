//! Builds tables, or repairs a copy of them, on a thread of their own while the game goes on.
//!
//! The build takes seconds, so it would block one of the few threads in Bevy's pools for too long.

use crate::graph::walker_graph::Graph;
use std::task::Poll;
use std::{
    sync::{Arc, LazyLock, Mutex, Weak},
    thread,
};

use super::{hierarchy::Hierarchy, tables::Tables};
use crate::{graph::node::NodeId, work::budget::WorkBudget};

/// The thread looks this often whether its tables are still wanted.
const STEPS_PER_TURN: u64 = 1 << 16;

const STEPS_PER_DECREASE: u64 = 128;

/// Dropping this ends the thread.
pub struct BackgroundBuild {
    mailbox: Arc<Mutex<Option<Tables>>>,
    /// The cells that opened, grew cheaper or gained a link since the build began.
    pub decreased: Vec<NodeId>,
    /// Tables that the thread has sent, with how many of those they have taken over.
    incoming: Option<(Tables, usize)>,
    pub has_sent: bool,
}

impl BackgroundBuild {
    /// False on a platform with one core or no threads.
    pub fn is_possible() -> bool {
        static HAS_CORES: LazyLock<bool> =
            LazyLock::new(|| thread::available_parallelism().is_ok_and(|cores| cores.get() > 1));
        *HAS_CORES
    }

    /// `None` if the system refuses a thread.
    pub fn start(tables: Tables) -> Option<Self> {
        Self::spawn(move |address| build(tables, true, address))
    }

    /// Repairs a copy, which is made on the thread too.
    pub fn repair(tables: Arc<Tables>) -> Option<Self> {
        Self::spawn(move |address| {
            let copy = tables.copy_for_repair();
            drop(tables);
            build(copy, false, address)
        })
    }

    fn spawn(
        job: impl FnOnce(&Weak<Mutex<Option<Tables>>>) -> Option<()> + Send + 'static,
    ) -> Option<Self> {
        let mailbox = Arc::default();
        let address = Arc::downgrade(&mailbox);
        let thread = thread::Builder::new().name("gridpath tables".into());
        thread.spawn(move || job(&address)).ok()?;
        Some(Self {
            mailbox,
            decreased: Vec::new(),
            incoming: None,
            has_sent: false,
        })
    }

    /// Whether nothing more will be received.
    pub fn is_done(&self) -> bool {
        Arc::weak_count(&self.mailbox) == 0
            && self.incoming.is_none()
            && self.mailbox.lock().is_ok_and(|it| it.is_none())
    }

    /// Gives tables that the thread has sent, once they have taken over the edits since it began.
    pub fn receive(&mut self, graph: &Graph, budget: &mut WorkBudget) -> Poll<Option<Tables>> {
        if self.incoming.is_none() {
            self.incoming = self
                .mailbox
                .lock()
                .ok()
                .and_then(|mut it| Some((it.take()?, 0)));
        }
        while let Some((tables, done)) = &mut self.incoming {
            tables.base.numbering.addresses = graph.addresses();
            let Some(&node) = self.decreased.get(*done) else {
                self.has_sent = true;
                return Poll::Ready(self.incoming.take().map(|it| it.0));
            };
            if budget.is_spent() {
                return Poll::Pending;
            }
            budget.spend(STEPS_PER_DECREASE);
            *done += 1;
            self.incoming
                .take_if(|(tables, _)| tables.follow(graph, node).is_none());
        }
        Poll::Ready(None)
    }
}

/// Freeing large tables takes about a millisecond.
pub fn discard(tables: Arc<Tables>) {
    // If there is no thread to be had, they are freed here.
    _ = thread::Builder::new().spawn(move || drop(tables));
}

/// Sends a copy of a hierarchy as soon as it has landmarks, since its upper levels take as long again.
fn build(
    mut tables: Tables,
    mut owes_copy: bool,
    address: &Weak<Mutex<Option<Tables>>>,
) -> Option<()> {
    while tables
        .upkeep(0, &mut WorkBudget::steps(STEPS_PER_TURN))
        .is_pending()
    {
        let mailbox = address.upgrade()?;
        if owes_copy
            && tables
                .hierarchy()
                .and_then(Hierarchy::usable_landmarks)
                .is_some()
        {
            let mut copy = tables.clone();
            copy.leave_upper_levels();
            (*mailbox.lock().ok()?, owes_copy) = (Some(copy), false);
        }
    }
    *address.upgrade()?.lock().ok()? = Some(tables);
    Some(())
}
