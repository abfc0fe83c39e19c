//! Cell reservation, for agents that each hold a cell. `placement` puts them into the `table`,
//! `traffic` moves them there, and `movement` carries the result back to their entities.

mod catch_up;
mod choices;
mod field_queue;
mod field_search;
mod free_cells;
mod gathering;
mod holder;
pub mod holders;
mod local_field;
pub mod movement;
mod pibt;
pub mod placement;
mod preference;
mod route;
mod stall;
mod swap;
mod table;
mod throttle;
mod traffic;
