//! Local avoidance, for soft bodies. The `solver` moves them in cell space.

mod body;
mod gathering;
mod neighbours;
mod solver;
pub mod system;
