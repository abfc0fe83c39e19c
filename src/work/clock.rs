//! The clock that a budget of time is measured by.

use std::{sync::Arc, time::Duration};

use bevy::{ecs::resource::Resource, platform::time::Instant};

/// The clock that [`SearchBudget::Time`](crate::SearchBudget::Time) is measured by. The default is
/// real time. Insert another one to control the budget in a test.
#[derive(Resource, Clone)]
pub struct SearchClock(Arc<dyn Fn() -> Duration + Send + Sync>);

impl SearchClock {
    /// A clock that calls `now` for the time since any fixed moment.
    pub fn new(now: impl Fn() -> Duration + Send + Sync + 'static) -> Self {
        Self(Arc::new(now))
    }

    pub(crate) fn now(&self) -> Duration {
        self.0()
    }
}

impl Default for SearchClock {
    fn default() -> Self {
        let start = Instant::now();
        Self::new(move || start.elapsed())
    }
}
