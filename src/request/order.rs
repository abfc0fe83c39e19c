//! The plugin's own record of a request.

use crate::ecs::per_grid::GridId;
use std::sync::{Arc, LazyLock};

use bevy::prelude::*;

use super::{
    invalidation::bounds::PathBounds,
    path_request::{OnFailure, PathRequest, Priority},
    setbacks::Setbacks,
    state::{EndRules, OrderInput, OrderState, Outcome, transition},
};
use crate::{ecs::place::Ancestry, grid::nav_grid::NavGrid};

/// Marks the orders that chase an entity, so that no others are looked at in each frame.
#[derive(Component)]
pub struct Chasing;

#[derive(Component)]
pub struct Order {
    /// A copy of the request. A search shares it, and knows by its address whether it still applies.
    pub request: Arc<PathRequest>,
    state: OrderState,
    /// Where things stood when the last search began.
    pub searched: Positions,
    /// How many searches in a row have fallen short while the grid was being edited.
    pub retries: u8,
    /// Whether a new request has cancelled a search since the last answer. If every one did, a goal
    /// that keeps moving would never get an answer.
    pub has_restarted: bool,
    /// Its path is broken, but so far ahead that the mover need not stand for a while.
    pub can_wait: bool,
    pub bounds: PathBounds,
    pub setbacks: Setbacks,
    /// The request that it had when its grid despawned, until that is told.
    pub orphaned: Option<Box<PathRequest>>,
}

/// The positions that an answer depends on.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Positions {
    /// The cell of the entity as a body of odd size, and as one of even size. While those stay the
    /// same, so does the cell on which a body of any size stands.
    pub start: Option<[IVec2; 2]>,
    /// The cell of the chased entity.
    pub target: Option<IVec2>,
}

impl Positions {
    pub fn of(
        places: &impl Ancestry,
        (id, grid): (GridId, &NavGrid),
        entity: Entity,
        request: &PathRequest,
    ) -> Self {
        let cell = |point| grid.movement().shape().cell_at(point);
        let point = |entity| {
            places
                .locate(id, entity)
                .ok()
                .map(|at| grid.world_to_point(at))
        };
        Self {
            start: point(entity).map(|point| [point, point - 0.5].map(cell)),
            target: request.target().and_then(point).map(cell),
        }
    }
}

/// Until its request has been accepted, an order counts as ended.
impl Default for Order {
    fn default() -> Self {
        static NO_REQUEST: LazyLock<Arc<PathRequest>> =
            LazyLock::new(|| PathRequest::to(IVec2::ZERO).into());
        Self {
            request: NO_REQUEST.clone(),
            state: OrderState::Ended,
            searched: Positions::default(),
            retries: 0,
            has_restarted: false,
            can_wait: false,
            bounds: PathBounds::default(),
            setbacks: Setbacks::default(),
            orphaned: None,
        }
    }
}

impl Order {
    pub fn of(world: &World, entity: Entity) -> Option<&Self> {
        world.get::<Self>(entity).filter(|order| order.is_active())
    }

    pub fn is_active(&self) -> bool {
        self.state != OrderState::Ended
    }

    pub fn state(&self) -> OrderState {
        self.state
    }

    /// Runs the state machine. Returns the outcome that an event must tell.
    pub(super) fn advance(&mut self, input: OrderInput) -> Option<Outcome> {
        let rules = EndRules {
            ends_on_failure: self.request.on_failure == OnFailure::End,
            ends_on_arrival: self.request.target().is_none(),
        };
        let (state, outcome) = transition(self.state, input, rules);
        self.state = state;
        outcome
    }

    /// Whether the game has left the request as it was.
    pub fn is_for(&self, request: &PathRequest) -> bool {
        // A request that holds a NaN does not even equal itself, and must still get its error.
        let holds_nan = |request: &PathRequest| request.ne(request);
        self.is_active()
            && (*self.request == *request || (holds_nan(&self.request) && holds_nan(request)))
    }

    /// The distance in cells at which a chaser that has caught up stays behind its target.
    pub fn kept_distance(&self) -> Option<f32> {
        // The request is elsewhere in memory, so it is read last.
        (self.state.outcome() == Some(Outcome::Arrived)).then(|| self.request.within)?
    }

    /// The priority of the search that is due, if one is.
    pub fn due_search(&self) -> Option<Priority> {
        // Orders without a way go before those that have some left, or may find a better one.
        let is_urgent = match self.state {
            OrderState::Settled(_) | OrderState::Ended => return None,
            OrderState::Rechecking(_, Some(_)) => false,
            _ => !self.can_wait,
        };
        Some(match self.request.priority {
            priority if is_urgent => priority,
            Priority::High => Priority::Normal,
            _ => Priority::Low,
        })
    }
}
