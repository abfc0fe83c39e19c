//! What the mover of an entity tells its searches.

use bevy::prelude::*;

use super::path_request::PathRequest;
use crate::request::guide::Guide;

/// Marks an entity that a higher layer moves along its path, and holds that layer's input to the
/// searches. Such an entity keeps the valid part of a broken path, and walks on while it waits.
#[derive(Component, Default)]
pub struct Mover {
    /// Searches start at this point of the grid's cell space, and not at the `Transform`.
    pub start: Option<Vec2>,
    /// The path has a waypoint on every cell, and no others.
    pub steps_by_cells: bool,
    /// The cells of the present goal on which the path should not end.
    pub excluded_goals: Vec<IVec2>,
    /// It moves with its local grid, even if it is not a descendant of that.
    pub is_carried: bool,
    /// The cells under bodies that the path should go round, in order.
    pub avoided: Vec<[i32; 2]>,
    /// The most that a path round them may cost.
    pub detour_limit: Option<f32>,
    pub formation: Formation,
}

/// An entity's part in moving a group with one search.
#[derive(Default)]
pub enum Formation {
    #[default]
    Alone,
    /// Its path is the group's line. It is for this kind of walker, unless the request names one,
    /// and keeps this far from walls.
    Leads {
        kind: usize,
        radius: f32,
    },
    LeadsNobody,
    Follows(Box<Guide>),
}

impl Mover {
    /// Forgets what other bodies have meant for an order that is over.
    pub fn forget_bodies(&mut self) {
        self.excluded_goals.clear();
        self.avoided.clear();
        self.detour_limit = None;
    }

    /// Excludes a cell of the request's goal. Says whether a search may now find another one.
    pub fn exclude_goal(&mut self, request: &PathRequest, cell: IVec2) -> bool {
        let is_new = request.has_several_ends() && !self.excluded_goals.contains(&cell);
        self.excluded_goals.extend(is_new.then_some(cell));
        is_new
    }
}
