//! What the layers with systems share: their stages, and small helpers for the ECS.

pub mod changed;
pub mod disabled;
pub mod grid_frame;
pub mod grids;
pub mod local_grid;
pub mod per_grid;
pub mod place;
pub mod schedule;
pub mod serial;
pub mod stored;
pub mod warnings;
