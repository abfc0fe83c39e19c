//! Tables that make searches faster, and the policy that builds them.

mod background;
pub mod hierarchy;
pub mod landmarks;
pub mod layer;
mod recent_rises;
pub mod tables;
