//! Every test of the public API, in one binary so that Bevy links once.

mod support;

mod answers;
mod architecture;
mod cases;
mod colony;
mod crowds;
mod diagnostics;
mod edges;
mod editor_layers;
mod goals;
mod grid;
mod groups;
mod hierarchy;
mod layouts;
mod local_grids;
mod long_lists;
#[cfg(feature = "asset")]
mod map_files;
mod maze;
mod memory;
mod mutation;
mod obstacles;
mod orders;
#[cfg(feature = "debug")]
mod overlay;
mod promises;
mod queries;
mod regions;
mod requests;
#[cfg(feature = "serde")]
mod saved_amounts;
#[cfg(feature = "serde")]
mod saved_fixtures;
#[cfg(feature = "serde")]
mod saved_games;
#[cfg(feature = "serde")]
mod saved_grids;
mod scheduling;
mod search;
mod smoothing;
mod soak;
mod speed_ups;
mod stairs;
mod stalls;
mod stepped;
mod tables;
mod text;
mod time_budget;
mod walking;
mod walled_over;
mod weights;
mod worlds;
