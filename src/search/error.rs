//! Why there is no path.

use bevy::reflect::Reflect;
use thiserror::Error;

/// Why there is no path.
#[derive(Clone, Copy, Debug, Error, PartialEq, Eq, Hash, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum PathError {
    /// The start or a goal is not in the grid.
    #[error("the start or the goal is outside the grid")]
    OutOfBounds,
    /// The walker cannot stand on the start.
    #[error("the start is blocked")]
    StartBlocked,
    /// The walker cannot stand on any goal.
    #[error("the goal is blocked: use `or_nearest` to get as close as possible")]
    GoalBlocked,
    /// No way leads there.
    #[error("no path leads to the goal")]
    Unreachable,
    /// No path is within [`with_max_cost`](crate::SearchOptions::with_max_cost).
    #[error("no path is within the limit on cost")]
    TooCostly,
    /// The search ran out of [`with_max_steps`](crate::SearchOptions::with_max_steps).
    #[error("the search reached its limit on steps")]
    TooMuchWork,
    /// The list of goals is empty.
    #[error("the list of goals is empty")]
    NoGoals,
    /// The grid has no walker of that name.
    #[error("the grid has no walker of that name: add it with `NavGrid::add_walker`")]
    UnknownWalker,
    /// A weight, a limit, a distance, a radius or an extra cost is negative or not a number, or
    /// an extra cost is over 250, or `within` is given a goal that is not one place.
    #[error(
        "a weight, limit, distance, radius or extra cost is out of range or not a number, or `within` has a goal that is not one place"
    )]
    BadOption,
    /// The entity has no `Transform`, or a position is not finite.
    #[error("a position is missing or not finite: add a `Transform`, or use `starting_at`")]
    BadPosition,
    /// The chased entity no longer exists. This ends the order.
    #[error("the chased entity is gone")]
    TargetGone,
    /// The entity that [`OnGrid`](crate::OnGrid) named has despawned, or has no
    /// [`LocalGrid`](crate::LocalGrid). This ends the order.
    #[error("the entity's grid is gone: `OnGrid` must name an entity with a `LocalGrid`")]
    GridGone,
    /// The request is on a [`Squad`](crate::Squad) that has no member on its grid.
    #[error("the squad has no members: give agents on its grid an `InSquad`")]
    EmptySquad,
}

/// Refuses a negative amount and NaN.
pub fn check_amount(amount: f32) -> Result<f32, PathError> {
    (amount >= 0.0)
        .then_some(amount)
        .ok_or(PathError::BadOption)
}
