//! What a colony game asks all day, and the files that people bring.

mod doors;
mod files;
mod kinds;
mod questions;
