//! What a game asks for.

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};

use super::{
    inbox::OrderInbox,
    state::{Cause, PathStatus},
};
use crate::{
    ecs::serial::Serial,
    query::{goal::Goal, options::SearchOptions},
    search::cell_path::CellPath,
    smoothing::mode::Smoothing,
};

/// A standing order to get somewhere from the entity's position. The plugin answers with a
/// [`PathStatus`], a [`Path`](crate::Path) and an event, and keeps the path valid while the request stays.
///
/// Replacing or changing it redirects, and an equal one changes nothing. Removing it cancels.
///
/// ```
/// # use bevy::{ecs::{lifecycle::HookContext, world::DeferredWorld}, prelude::*};
/// # use bevy_gridpath::prelude::*;
/// # fn system(mut commands: Commands, player: Entity) {
/// commands.spawn((Agent::new(3.0), PathRequest::to(ivec2(9, 4)).or_nearest()));
/// commands.spawn((Agent::new(3.0), PathRequest::chase(player).within(1.5).time_sliced()));
/// # }
/// ```
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Clone, PartialEq)]
#[require(PathStatus, Serial)]
#[type_path = "bevy_gridpath::requests::request"]
pub struct PathRequest {
    #[entities]
    pub(crate) destination: Destination,
    #[cfg_attr(
        feature = "serde",
        serde(default, with = "crate::map::amount::optional")
    )]
    pub(crate) within: Option<f32>,
    pub(crate) start: Option<IVec2>,
    pub(crate) options: SearchOptions,
    pub(crate) smoothing: Smoothing,
    pub(crate) pace: Pace,
    pub(crate) priority: Priority,
    pub(crate) on_failure: OnFailure,
}

#[derive(Clone, Debug, PartialEq, Reflect, bevy::ecs::entity::MapEntities)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
// Scenes go through serde too, as reflection cannot rename a variant.
#[cfg_attr(feature = "serde", reflect(Serialize, Deserialize))]
pub enum Destination {
    Goal(Goal),
    Point(Vec3),
    #[cfg_attr(feature = "serde", serde(rename = "Quarry"))]
    Chase(#[entities] Entity),
    Along(CellPath),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Pace {
    AtOnce,
    Sliced,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum OnFailure {
    Retry,
    End,
}

/// How often a request's sliced searches get a turn. Lower ones are slowed, and never starved.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Priority {
    /// One turn in sixteen while others wait.
    Low,
    /// About one turn in five while higher ones wait.
    #[default]
    Normal,
    /// All other turns.
    High,
}

/// How far a smoothed line keeps from walls, in cells. Without it that is 0.4. A large walker's
/// footprint comes on top. It is read whenever a path is planned.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default, Clone, PartialEq)]
#[type_path = "bevy_gridpath::requests::request"]
#[component(on_remove = retry)]
pub struct AgentRadius(#[cfg_attr(feature = "serde", serde(with = "crate::map::amount"))] pub f32);

impl Default for AgentRadius {
    fn default() -> Self {
        Self(0.4)
    }
}

impl PathRequest {
    fn new(destination: Destination) -> Self {
        Self {
            destination,
            within: None,
            start: None,
            options: SearchOptions::DEFAULT,
            smoothing: Smoothing::Auto,
            pace: Pace::AtOnce,
            priority: Priority::Normal,
            on_failure: OnFailure::Retry,
        }
    }

    /// To the centre of a cell.
    pub fn to(cell: IVec2) -> Self {
        Self::to_goal(Goal::Cell(cell))
    }

    /// To a position in the world. The path ends on that very point.
    pub fn to_point(position: Vec3) -> Self {
        Self::new(Destination::Point(position))
    }

    /// To any [`Goal`]: the nearest of many cells, next to a thing, away from a threat.
    pub fn to_goal(goal: Goal) -> Self {
        Self::new(Destination::Goal(goal))
    }

    /// To the cell of another entity, wherever it goes. The order stays after each
    /// [`Arrived`](crate::Arrived), and ends with [`TargetGone`](crate::PathError::TargetGone). A target
    /// that is an [`Obstacle`](crate::Obstacle) is reached from beside it.
    pub fn chase(target: Entity) -> Self {
        Self::new(Destination::Chase(target))
    }

    /// Along a path that the game has found, cell by cell. If the entity is not on it, or the rest
    /// of it is blocked, it takes a cheapest way to its end.
    pub fn along(path: CellPath) -> Self {
        Self::new(Destination::Along(path)).with_smoothing(Smoothing::StraightRuns)
    }

    /// Searches within the [`SearchBudget`](crate::SearchBudget), over as many frames as that takes.
    #[must_use]
    pub fn time_sliced(mut self) -> Self {
        self.pace = Pace::Sliced;
        self
    }

    /// If the goal cannot be reached, goes to the reachable cell nearest to it. The status is then
    /// [`Partial`](PathStatus::Partial).
    #[must_use]
    pub fn or_nearest(mut self) -> Self {
        self.options = self.options.or_nearest();
        self
    }

    /// Ends the order if it fails, instead of trying again when the map opens.
    #[must_use]
    pub fn once(mut self) -> Self {
        self.on_failure = OnFailure::End;
        self
    }

    /// Starts from this cell, so that the entity needs no `Transform`. An [`Agent`](crate::Agent)
    /// always starts where it stands.
    #[must_use]
    pub fn starting_at(mut self, cell: IVec2) -> Self {
        self.start = Some(cell);
        self
    }

    /// Counts any place as the goal that is within this many cells of the cell, point or entity,
    /// and in sight of it. With any other kind of goal, it fails with
    /// [`BadOption`](crate::PathError::BadOption).
    #[must_use]
    pub fn within(mut self, cells: f32) -> Self {
        self.within = Some(cells);
        self
    }

    /// Sets its share of the [`SearchBudget`](crate::SearchBudget).
    #[must_use]
    pub fn with_priority(mut self, priority: Priority) -> Self {
        self.priority = priority;
        self
    }

    /// Searches with these options. An earlier [`or_nearest`](Self::or_nearest) or
    /// [`with_walker`](Self::with_walker) still holds.
    #[must_use]
    pub fn with_options(mut self, mut options: SearchOptions) -> Self {
        options.walker = options.walker.or(self.options.walker);
        if options.fallback == SearchOptions::DEFAULT.fallback {
            options.fallback = self.options.fallback;
        }
        self.options = options;
        self
    }

    /// Searches for a kind of walker that was added with
    /// [`NavGrid::add_walker`](crate::NavGrid::add_walker).
    #[must_use]
    pub fn with_walker(mut self, name: impl Into<String>) -> Self {
        self.options = self.options.with_walker(name);
        self
    }

    /// Sets how cells become waypoints.
    #[must_use]
    pub fn with_smoothing(mut self, smoothing: Smoothing) -> Self {
        self.smoothing = smoothing;
        self
    }

    /// The request of one member of the squad that has this one.
    pub(crate) fn for_member(&self, place: Vec3, walker: Option<String>) -> Self {
        let options = SearchOptions {
            walker,
            fallback: SearchOptions::DEFAULT.fallback,
            max_cost: None,
            ..self.options.clone()
        };
        Self {
            options,
            smoothing: self.smoothing,
            pace: self.pace,
            priority: self.priority,
            ..Self::to_point(place)
        }
    }

    /// The entity that it chases.
    pub(crate) fn target(&self) -> Option<Entity> {
        match self.destination {
            Destination::Chase(target) => Some(target),
            _ => None,
        }
    }

    /// Whether its goal may have several cells, any of which will do.
    pub(crate) fn has_several_ends(&self) -> bool {
        match &self.destination {
            Destination::Chase(_) => true,
            Destination::Goal(Goal::Cell(_)) | Destination::Point(_) | Destination::Along(_) => {
                self.within.is_some()
            }
            Destination::Goal(goal) => !goal.is_picked(),
        }
    }

    /// Whether a group may gather round its goal, which is so if that is one cell. `is_solid` says
    /// whether a target is an obstacle.
    pub(crate) fn gathers(&self, is_solid: impl FnOnce(Entity) -> bool) -> bool {
        match self.target() {
            Some(target) => self.within.is_none() && !is_solid(target),
            None => !self.has_several_ends(),
        }
    }

    /// The cell that it names, if it names just one.
    pub fn goal_cell(&self) -> Option<IVec2> {
        match self.destination {
            Destination::Goal(Goal::Cell(cell) | Goal::Within { cell, .. }) => Some(cell),
            Destination::Along(ref path) => Some(path.end()),
            _ => None,
        }
    }
}

/// An order may have failed because of the radius.
fn retry(mut world: DeferredWorld, context: HookContext) {
    if let Some(mut inbox) = world.get_resource_mut::<OrderInbox>() {
        inbox.invalidate(context.entity, Cause::Retry);
    }
}
