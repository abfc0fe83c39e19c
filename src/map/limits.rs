//! The limits of a grid.

/// The most cells on one side of a grid.
pub const MAX_SIDE: u32 = 16_384;
/// The most cells in a grid.
pub const MAX_CELLS: u64 = 1 << 26;
/// The most cells on one side of a walker.
pub const MAX_BODY_SIZE: u32 = 16;
/// The highest cost of a link.
pub const MAX_LINK_COST: f32 = 1_000_000.0;
