//! Turns a path of cells into a line that a body can walk.

pub(crate) mod bends;
pub(crate) mod calls;
pub(crate) mod clearance;
pub(crate) mod contact;
pub(crate) mod funnel;
pub(crate) mod join;
pub(crate) mod margin;
pub(crate) mod mode;
pub(crate) mod polyline;
pub(crate) mod smoother;

pub use self::mode::Smoothing;
