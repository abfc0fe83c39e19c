//! The state machine of an order. [`transition`] is the only place where a state changes.

use bevy::prelude::*;

use crate::search::error::PathError;

/// How a [`PathRequest`](crate::PathRequest) stands. It comes and goes with the request.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default, Clone, PartialEq)]
#[type_path = "bevy_gridpath::requests::path"]
#[component(clone_behavior = Ignore)]
pub enum PathStatus {
    /// It waits for a grid or for a sliced search. Meanwhile an agent walks on along whatever is
    /// still valid of its last [`Path`](crate::Path); other entities have none.
    #[default]
    Searching,
    /// Its [`Path`](crate::Path) leads to the goal.
    Found,
    /// Its [`Path`](crate::Path) ends as near to the goal as it can.
    Partial,
    /// There is no path.
    Failed(PathError),
}

/// The last thing that an event told the game about an order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Found,
    Partial,
    /// Only a chase goes on after this.
    Arrived,
    StoppedShort,
    Failed(PathError),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum OrderState {
    /// No answer holds, and a search is due. An agent may walk what is left of its last path.
    Searching(Option<Outcome>),
    /// The answer holds, and no search is due.
    Settled(Outcome),
    /// The answer holds, and a search is due that may find a better one. With an area, only a way
    /// through that area can be better.
    Rechecking(Outcome, Option<IRect>),
    /// The goal has changed, and a search is due. The status stays, but the path's end is not the goal.
    Replanning(Outcome),
    Ended,
}

/// Why an answer may no longer hold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    /// These cells have closed.
    PathBlocked(IRect),
    /// The edge between these cells has closed.
    EdgeClosed([IVec2; 2]),
    GridReplaced,
    /// The entity cannot get back onto its path.
    OffPath,
    PathRemoved,
    /// The entity has become another kind of walker.
    WalkerChanged,
    TargetMoved,
    /// Another body is on the last cell of the path.
    GoalTaken,
    /// Bodies that will not make way stand on the path.
    BodiesInTheWay,
    /// These cells cost more.
    CostRaised(IRect),
    /// A way through these cells has opened or become cheaper.
    WayOpened(IRect),
    /// What made the order fail may have changed: where the entity stands, for example.
    Retry,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum OrderInput {
    /// The game has made a request, or changed it.
    Requested,
    Invalidated(Cause),
    /// A search found a path. `is_at_end` if the entity still counts as being at its end.
    PathFound {
        is_partial: bool,
        is_at_end: bool,
    },
    SearchFailed(PathError),
    /// A recheck found nothing better.
    NoGain,
    /// The search was overtaken by edits or by another request, and must be repeated.
    Inconclusive,
    ReachedEnd,
}

/// What the request says about how its order ends.
#[derive(Clone, Copy, Debug)]
pub struct EndRules {
    pub ends_on_failure: bool,
    pub ends_on_arrival: bool,
}

/// Gives the next state, and the outcome that an event must tell the game.
pub fn transition(
    state: OrderState,
    input: OrderInput,
    rules: EndRules,
) -> (OrderState, Option<Outcome>) {
    use OrderInput::*;
    use OrderState::*;
    let last = state.outcome();
    let settle = |outcome| {
        (
            Settled(outcome),
            Some(outcome).filter(|&outcome| Some(outcome) != last),
        )
    };
    match (state, input) {
        (_, Requested) => (Searching(None), None),
        (Ended, _) | (_, Inconclusive) => (state, None),
        (_, Invalidated(cause)) => (invalidate(state, cause), None),
        (Rechecking(outcome, _), NoGain) => (Settled(outcome), None),
        (_, NoGain) => (state, None),
        (_, SearchFailed(error))
            if rules.ends_on_failure
                || matches!(error, PathError::TargetGone | PathError::GridGone) =>
        {
            (Ended, Some(Outcome::Failed(error)))
        }
        (_, SearchFailed(error)) => settle(Outcome::Failed(error)),
        (
            _,
            PathFound {
                is_partial,
                is_at_end,
            },
        ) => {
            let (walking, there) = match is_partial {
                true => (Outcome::Partial, Outcome::StoppedShort),
                false => (Outcome::Found, Outcome::Arrived),
            };
            match last == Some(there) {
                true => (Settled(if is_at_end { there } else { walking }), None),
                false => settle(walking),
            }
        }
        (Settled(outcome) | Rechecking(outcome, _), ReachedEnd) => {
            let there = match outcome {
                Outcome::Found if rules.ends_on_arrival => return (Ended, Some(Outcome::Arrived)),
                Outcome::Found => Outcome::Arrived,
                Outcome::Partial => Outcome::StoppedShort,
                _ => return (state, None),
            };
            match state {
                Rechecking(_, area) => (Rechecking(there, area), Some(there)),
                _ => (Settled(there), Some(there)),
            }
        }
        (Searching(_) | Replanning(_), ReachedEnd) => (state, None),
    }
}

fn invalidate(state: OrderState, cause: Cause) -> OrderState {
    use Cause::*;
    use OrderState::*;
    let (Settled(outcome) | Rechecking(outcome, _) | Replanning(outcome)) = state else {
        return state;
    };
    match (state, cause) {
        (_, GridReplaced) => Searching(Some(outcome)),
        (_, PathRemoved) if state.has_failed() => state,
        (_, Retry) if !state.has_failed() => state,
        // A failed order has no path to lose, and keeps its status until the next answer.
        (_, PathBlocked(_) | EdgeClosed(_) | OffPath | PathRemoved | WalkerChanged)
            if !state.has_failed() =>
        {
            Searching(Some(outcome))
        }
        (Replanning(_), _) | (_, TargetMoved | GoalTaken | BodiesInTheWay) => Replanning(outcome),
        (Settled(_), WayOpened(area)) => Rechecking(outcome, Some(area)),
        (Rechecking(_, known), WayOpened(area)) => {
            Rechecking(outcome, known.map(|known| known.union(area)))
        }
        _ => Rechecking(outcome, None),
    }
}

impl OrderState {
    pub fn outcome(self) -> Option<Outcome> {
        match self {
            Self::Searching(last) => last,
            Self::Settled(outcome) | Self::Rechecking(outcome, _) | Self::Replanning(outcome) => {
                Some(outcome)
            }
            Self::Ended => None,
        }
    }

    pub fn status(self) -> PathStatus {
        match (self, self.outcome()) {
            (Self::Searching(_), _) | (_, None) => PathStatus::Searching,
            (_, Some(Outcome::Found | Outcome::Arrived)) => PathStatus::Found,
            (_, Some(Outcome::Partial | Outcome::StoppedShort)) => PathStatus::Partial,
            (_, Some(Outcome::Failed(error))) => PathStatus::Failed(error),
        }
    }

    pub fn has_failed(self) -> bool {
        matches!(self.status(), PathStatus::Failed(_))
    }

    /// Whether an event is due when the entity comes to the end of its path.
    pub fn awaits_end(self) -> bool {
        self.has_final_path() && matches!(self.outcome(), Some(Outcome::Found | Outcome::Partial))
    }

    /// Whether the entity's path ends where the order does.
    pub fn has_final_path(self) -> bool {
        matches!(self, Self::Settled(_) | Self::Rechecking(..)) && !self.has_failed()
    }
}

#[cfg(test)]
mod tests;
