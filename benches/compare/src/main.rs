//! Times `bevy_gridpath` against other grid pathfinders.

fn main() {}
