//! What the game edits: cells, terrain, links, the layout in the world, and the journal of edits.

#[cfg(feature = "serde")]
pub mod amount;
pub mod cells;
pub mod cost;
pub mod error;
pub mod journal;
pub mod layout;
pub mod limits;
pub mod link;
pub mod profile;
pub mod sight;
pub mod terrain;
