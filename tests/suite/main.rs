//! Every test of the public API, in one binary so that Bevy links once.

mod support;

mod goals;
mod grid;
#[cfg(feature = "asset")]
mod map_files;
mod mutation;
mod queries;
#[cfg(feature = "serde")]
mod saved_grids;
mod search;
mod smoothing;
mod stepped;
mod tables;
mod text;
