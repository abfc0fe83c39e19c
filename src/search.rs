//! The one best-first loop, and the parts that it is made from.

pub mod best_first;
pub mod cell_path;
pub mod dijkstra;
pub mod error;
pub mod jumps;
pub mod open_list;
pub mod paged_store;
pub mod scratch;
pub mod steps;
pub mod trace;
pub mod turns;
