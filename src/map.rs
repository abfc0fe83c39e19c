//! What the game edits: cells, edges, floors, terrain, links, the layout in the world, and the journal of edits.

pub mod addresses;
#[cfg(feature = "serde")]
pub mod amount;
pub mod cells;
pub mod cost;
pub mod edge;
pub mod error;
pub mod journal;
pub mod layout;
pub mod limits;
pub mod link;
pub mod link_list;
pub mod numbering;
pub mod profile;
pub mod projection;
pub mod sight;
pub mod terrain;
