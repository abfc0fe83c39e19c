//! The limits of a grid.

/// The most cells on one side of a grid.
pub const MAX_SIDE: u32 = 16_384;
/// The most cells in a grid.
pub const MAX_CELLS: u64 = 1 << 26;
/// The most cells on one side of a walker.
pub const MAX_BODY_SIZE: u32 = 16;
/// The highest cost of a link.
pub const MAX_LINK_COST: f32 = 1_000_000.0;
/// The most kinds of walker on a grid, the default one included.
pub const MAX_WALKERS: usize = 1024;
/// The most cells over all kinds of walker, each of which has its own graph of the grid.
pub const MAX_WALKER_CELLS: u64 = 1 << 28;

/// The most kinds of walker on a grid of this many cells.
pub fn most_walkers(cells: u64) -> usize {
    MAX_WALKERS.min((MAX_WALKER_CELLS / cells) as usize)
}

/// The fewest rows of addresses between two floors. Nothing that looks around a cell sees as far.
pub const FLOOR_GAP: u32 = 64;
