//! How long jobs are limited, paused and spread over threads.

pub mod budget;
pub mod clock;
pub mod random;
pub mod sorter;
pub mod threads;
