//! The grid: its cells, edges, floors, terrain, links, kinds of walker, and its place in the world.
//!
//! Start with [`NavGrid`]. It owns the map and each walker's graph, and keeps them in step.

pub(crate) mod edits;
mod floors;
mod growth;
mod hex_offset;
pub(crate) mod nav_grid;
pub(crate) mod setup;
pub(crate) mod walker_view;

pub use self::{hex_offset::HexOffset, nav_grid::NavGrid, walker_view::WalkerView};
pub use crate::{
    map::{
        edge::Edge,
        error::GridError,
        journal::GridVersion,
        layout::{GridLayout, HexOrientation},
        link::{Link, LinkCrossing, LinkDirection},
        sight::Sight,
        terrain::{DEFAULT_TERRAIN, Ground, Walker},
    },
    topology::movement::{CornerCutting, GridMovement},
};
