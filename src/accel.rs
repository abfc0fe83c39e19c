//! Tables that make searches faster, and the policy that builds them.

mod background;
pub mod hierarchy;
pub mod landmarks;
pub mod layer;
pub mod tables;
