//! Tables that make searches faster, and the policy that builds them.

pub mod landmarks;
pub mod layer;
