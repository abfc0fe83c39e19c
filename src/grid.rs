//! The grid: its cells, terrain, links, kinds of walker, and its place in the world.
//!
//! Start with [`NavGrid`]. It owns the map and each walker's graph, and keeps them in step.

pub(crate) mod edits;
pub(crate) mod nav_grid;
pub(crate) mod setup;
pub(crate) mod walker_view;

pub use self::{nav_grid::NavGrid, walker_view::WalkerView};
pub use crate::{
    map::{
        error::GridError,
        journal::GridVersion,
        layout::GridLayout,
        link::{Link, LinkDirection},
        sight::Sight,
        terrain::{DEFAULT_TERRAIN, Ground, Walker},
    },
    topology::movement::{CornerCutting, GridMovement},
};
