//! Local avoidance, for soft bodies. The `solver` moves them in the plane of `CellShape`.

mod body;
mod crowd;
mod gathering;
mod neighbours;
mod solver;
pub mod system;
