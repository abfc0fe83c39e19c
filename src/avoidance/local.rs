//! Local avoidance, for soft bodies. The `solver` moves them in the plane of `CellShape`.

mod body;
mod bottleneck;
mod contacts;
mod crowd;
mod detour;
mod gathering;
mod goal_state;
mod lane;
mod load;
mod neighbours;
mod sidestep;
mod solver;
pub mod system;
