//! Standing orders: from a [`PathRequest`](request::PathRequest) to a [`Path`](path::Path) that is
//! kept valid.
//!
//! [`planning`] searches, and [`audit`] finds the paths that edits have outdated. Both work on the
//! private [`Order`](order::Order) that lies beside each request.

pub mod audit;
pub mod budget;
pub mod escape;
pub mod events;
pub mod obstacle;
pub mod order;
pub mod path;
pub mod place;
pub mod planning;
pub mod queue;
pub mod request;
pub mod told;

use bevy::prelude::*;

pub fn init(app: &mut App) {
    app.init_resource::<budget::SearchBudget>()
        .init_resource::<budget::PathStats>()
        .init_resource::<budget::Spending>()
        .init_resource::<obstacle::Coverage>()
        .init_resource::<audit::Audited>()
        .init_resource::<queue::Queue>()
        .init_resource::<planning::Workshop>();
}
