//! Every test of the public API, in one binary so that Bevy links once.

mod support;

mod goals;
mod grid;
mod mutation;
mod queries;
mod search;
mod smoothing;
mod stepped;
mod tables;
mod text;
