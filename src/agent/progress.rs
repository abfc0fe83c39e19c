//! What this layer keeps about each body, and who moves that body.

use bevy::{
    ecs::{change_detection::Tick as ChangeTick, lifecycle::HookContext, world::DeferredWorld},
    math::DVec3,
    prelude::*,
};

use super::headway::Headway;
use crate::{
    ecs::serial::Serial,
    grid::{nav_grid::NavGrid, walker_view::WalkerView},
    request::path::Path,
};

/// Marks an agent that the game moves. The follower only sets its velocity.
#[derive(Component)]
pub struct Steered;

/// Marks a body that a higher layer pushes about. The follower sets the velocity that it wants.
#[derive(Component, Default)]
#[require(Transform, Progress)]
pub struct Pushed;

/// Marks a body whose steps from cell to cell a higher layer chooses.
#[derive(Component, Default)]
#[require(Transform, Progress)]
#[component(on_add = locate_soon, on_remove = locate_soon)]
pub struct Led;

/// The line that leads an agent out of a wall. It is walked before the agent's own path.
#[derive(Component)]
pub struct WayOut(pub Path);

/// Marks an agent that the follower must look at even without a path: it has yet to be put on a
/// link's exit, or came with a velocity.
#[derive(Component)]
pub struct Unsettled;

/// Where a body is, and the step that it is about to take.
#[derive(Component, Default)]
#[require(Serial)]
pub struct Progress {
    /// The index of its kind of walker. `None` until a request or the game has named one.
    pub named_kind: Option<usize>,
    /// Its last known position. Far from the origin, a `Transform` would round a slow step away.
    exact: Option<DVec3>,
    /// The position from which a step to `exact` was decided, until that step is taken.
    step_from: Option<Vec3>,
    /// A step was decided from a position to which the game had moved it.
    pub was_displaced: bool,
    /// It is on a cell where it cannot stand, or on its way out of one.
    pub is_in_wall: bool,
    /// Any edit may concern it, wherever it is shown.
    pub is_watched: bool,
    /// It touches another body of its crowd.
    pub is_jostled: bool,
    /// It has walked beside its line, to leave room for others, since it last stood.
    pub has_lane: bool,
    /// What its crowd would have it add to its velocity, if it has limits to keep to.
    pub dodge: Vec3,
    pub headway: Headway,
    /// The cells that only its own obstacle closed after the last edit, with its kind at the time.
    pub reopened: Vec<(usize, IVec2)>,
}

impl Progress {
    #[inline]
    pub fn walker<'a>(&self, grid: &'a NavGrid) -> WalkerView<'a> {
        grid.walker_at(self.kind(grid))
    }

    #[inline]
    pub fn kind(&self, grid: &NavGrid) -> usize {
        self.named_kind
            .filter(|&kind| kind < grid.kinds.len())
            .unwrap_or(0)
    }

    pub fn is_new(&self) -> bool {
        self.exact.is_none()
    }

    /// Whether a body that is shown at this position has been moved by something else.
    #[inline]
    pub fn was_moved(&self, shown: Vec3) -> bool {
        self.step_from.or(self.exact.map(DVec3::as_vec3)) != Some(shown)
    }

    /// Where a body that is shown at this position is, once it has taken its step.
    #[inline]
    pub fn position(&self, shown: Vec3) -> DVec3 {
        self.exact
            .filter(|_| !self.was_moved(shown))
            .unwrap_or(shown.into())
    }

    /// Accepts the position at which the body is shown.
    pub fn note_position(&mut self, shown: Vec3) {
        if self.was_moved(shown) {
            (self.exact, self.step_from) = (Some(shown.into()), None);
        }
    }

    /// Decides a step, which `motion` writes to the `Transform`.
    #[inline]
    pub fn step(&mut self, shown: Vec3, to: impl Into<DVec3>) {
        self.was_displaced |= self.was_moved(shown);
        (self.exact, self.step_from) = (Some(to.into()), Some(shown));
    }

    /// Where the step ends, unless the game has moved the body since it was decided.
    #[inline]
    pub fn take_step(&mut self, shown: Vec3) -> Option<Vec3> {
        let from = self.step_from.take()?;
        self.exact
            .map(DVec3::as_vec3)
            .filter(|&to| from == shown && to != shown)
    }
}

/// The bodies that must be looked at before the next searches, whatever their change ticks say.
#[derive(Resource, Default)]
pub struct Unlocated(pub Vec<Entity>);

/// When this layer last wrote transforms: in the fast path, and in `motion`. Transforms with one of
/// these ticks have not been moved by the game.
#[derive(Resource, Default)]
pub struct LastWrites(pub [ChangeTick; 2]);

pub fn locate_soon(mut world: DeferredWorld, context: HookContext) {
    if let Some(mut unlocated) = world.get_resource_mut::<Unlocated>() {
        unlocated.0.push(context.entity);
    }
}

/// What the follower needs to take the usual step without a look at the line. It is small, as the
/// time for that step is the time to read it.
#[derive(Component, Default)]
pub struct Cruise {
    pub mode: CruiseMode,
    /// The next waypoint, at the height of the agent. For one at rest, its position.
    pub target: Vec3,
    pub speed: f32,
    /// The run of the follower that last saw the agent. One that has missed a run was disabled.
    pub last_run: ChangeTick,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum CruiseMode {
    #[default]
    Off,
    /// The agent has nothing to do until something changes.
    Resting,
    /// The agent is on a straight part of its line.
    OnLine {
        /// The unit vector towards the waypoint.
        heading: Vec3,
        /// The fast path ends this far before the waypoint.
        stop: f32,
    },
    /// Something else moves the agent, and the way to its waypoint is clear from its cell.
    InCell(CellStay),
}

#[derive(Clone, Copy, PartialEq)]
pub struct CellStay {
    pub cell: IVec2,
    /// The time that the agent has spent in the fast path on this cell.
    pub seconds: f32,
    /// As in `WalkerView::centre_offset`.
    pub centre_offset: f32,
    pub waypoint: Vec2,
    /// If walls are far from its way: the unit vector along that, so that it may leave its cell.
    pub wide_way: Option<Vec2>,
}

/// The agents outside crowds for which the follower has decided a step.
#[derive(Resource, Default)]
pub struct Stepping(pub Vec<Entity>);
