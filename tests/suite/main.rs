//! Every test of the public API, in one binary so that Bevy links once.

mod mutation;
mod text;
