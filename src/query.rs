//! What a grid answers without an `App`: paths, movement ranges, distance fields and more.
//!
//! Start with [`NavGrid::find_path`](crate::NavGrid::find_path). Every query is the same search
//! with other arguments, and only reads the grid.

pub(crate) mod astar;
pub(crate) mod best_cell;
pub(crate) mod blocking;
pub(crate) mod calls;
pub(crate) mod field;
mod first;
pub(crate) mod gate_search;
pub(crate) mod goal;
mod hand_over;
pub(crate) mod heuristic;
pub(crate) mod listing;
pub(crate) mod nearest;
pub(crate) mod options;
pub(crate) mod path_query;
pub(crate) mod planner;
pub(crate) mod range;
pub(crate) mod stepped;
pub(crate) mod target;
pub(crate) mod tidy;
pub(crate) mod weight;

pub use self::{
    calls::Blocking,
    field::DistanceField,
    goal::Goal,
    options::{Heuristic, SearchOptions},
    range::MovementRange,
    stepped::{Algorithm, SearchList, SearchState, SearchedCell, SteppedSearch},
};
pub use crate::search::{cell_path::CellPath, error::PathError};
