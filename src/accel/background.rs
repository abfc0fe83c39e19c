//! Builds tables on a thread of their own, while the game goes on.
//!
//! The build takes seconds, so it would block one of the few threads in Bevy's pools for too long.

use std::{
    sync::{Arc, LazyLock, Mutex, Weak},
    thread,
};

use super::{hierarchy::Hierarchy, tables::Tables};
use crate::{graph::node::NodeId, work::budget::WorkBudget};

/// The thread looks this often whether its tables are still wanted.
const STEPS_PER_TURN: u64 = 1 << 16;

/// Dropping this ends the thread.
pub struct BackgroundBuild {
    mailbox: Arc<Mutex<Option<Tables>>>,
    /// The cells that opened, grew cheaper or gained a link since the build began.
    pub decreased: Vec<NodeId>,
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
        let mailbox = Arc::default();
        let address = Arc::downgrade(&mailbox);
        let thread = thread::Builder::new().name("gridpath tables".into());
        thread.spawn(move || build(tables, &address)).ok()?;
        Some(Self {
            mailbox,
            decreased: Vec::new(),
            has_sent: false,
        })
    }

    /// Whether nothing more will be sent.
    pub fn is_done(&self) -> bool {
        Arc::weak_count(&self.mailbox) == 0
    }

    pub fn take(&mut self) -> Option<Tables> {
        let tables = self.mailbox.lock().ok()?.take();
        self.has_sent |= tables.is_some();
        tables
    }
}

/// Sends a copy of a hierarchy as soon as it has landmarks, since its upper levels take as long again.
fn build(mut tables: Tables, address: &Weak<Mutex<Option<Tables>>>) -> Option<()> {
    let mut owes_copy = true;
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
