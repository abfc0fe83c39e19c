//! The component that makes an entity walk.

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};

use crate::{graph::Graph, map::cost, requests::order::Follower};

/// Walks its `Transform` along its [`Path`](crate::Path), the same way at any frame rate. It keeps
/// its height above the grid, which in 2D is its z.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Clone, PartialEq)]
#[require(Transform, Follower)]
#[component(on_insert = mark_if_steered, on_remove = stop_following)]
pub struct Agent {
    /// In world units per second. It can change at any time.
    pub speed: f32,
    /// Whether it turns as it walks.
    pub facing: Facing,
    pub(crate) activity: Activity,
    pub(crate) drive: Drive,
    pub(crate) gait: Gait,
    pub(crate) at_links: AtLinks,
    pub(crate) cell_events: CellEvents,
    pub(crate) velocity: Vec3,
    /// The world position at which this tick leaves it, if the plugin moves it.
    #[reflect(ignore)]
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(crate) step: Option<Vec3>,
}

/// Whether an [`Agent`] turns as it walks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Facing {
    /// Its rotation is left alone.
    #[default]
    Keep,
    /// It turns in the plane of the grid to face its way.
    Towards {
        /// Its own axis that should point ahead: `Dir3::X` for a sprite drawn facing right,
        /// `Dir3::NEG_Z` for a usual model.
        forward: Dir3,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Activity {
    Walking,
    Paused,
}

/// Who moves the `Transform`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Drive {
    Plugin,
    Game,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Gait {
    Even,
    SlowedByCost,
}

impl Gait {
    /// What an agent's speed is divided by in a cell.
    pub fn drag(self, graph: &Graph, cell: IVec2) -> f32 {
        match (self, graph.spot(cell)) {
            (Self::SlowedByCost, Some(spot)) => cost::to_f32(graph.cost(spot)).max(1.0),
            _ => 1.0,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum AtLinks {
    Cross,
    Wait,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum CellEvents {
    Off,
    /// With the cell that it is in, while it has a path.
    On(Option<IVec2>),
}

impl Agent {
    /// An agent of this speed, in world units per second.
    pub fn new(speed: f32) -> Self {
        Self {
            speed,
            facing: Facing::Keep,
            activity: Activity::Walking,
            drive: Drive::Plugin,
            gait: Gait::Even,
            at_links: AtLinks::Cross,
            cell_events: CellEvents::Off,
            velocity: Vec3::ZERO,
            step: None,
        }
    }

    /// Sets whether it turns as it walks.
    #[must_use]
    pub fn facing(mut self, facing: Facing) -> Self {
        self.facing = facing;
        self
    }

    /// Fires [`CellEntered`](crate::CellEntered) for each cell that it walks into.
    #[must_use]
    pub fn with_cell_events(mut self) -> Self {
        self.cell_events = CellEvents::On(None);
        self
    }

    /// Divides its speed by the cost of the cell that it is in, where that is above 1.
    #[must_use]
    pub fn slowed_by_cost(mut self) -> Self {
        self.gait = Gait::SlowedByCost;
        self
    }

    /// Pauses at each [`LinkReached`](crate::LinkReached), so that the game can show the crossing
    /// and move it freely. After [`resume`](Self::resume) it walks on from the link's exit.
    #[must_use]
    pub fn waiting_at_links(mut self) -> Self {
        self.at_links = AtLinks::Wait;
        self
    }

    /// Leaves moving to the game's physics or character controller, which reads
    /// [`velocity`](Self::velocity). Only a link still moves it. It arrives within a tenth of a
    /// cell, and finds its way again when it is knocked off its path.
    #[must_use]
    pub fn steering_only(mut self) -> Self {
        self.drive = Drive::Game;
        self
    }

    /// Makes it stand. Its order stays, and its path is kept valid.
    pub fn pause(&mut self) {
        self.activity = Activity::Paused;
    }

    /// Lets it walk on.
    pub fn resume(&mut self) {
        self.activity = Activity::Walking;
    }

    /// Whether it was paused, by the game or at a link.
    pub fn is_paused(&self) -> bool {
        self.activity == Activity::Paused
    }

    /// How it is moving, or wants to, in world units per second. It is zero at rest.
    pub fn velocity(&self) -> Vec3 {
        self.velocity
    }
}

/// Marks the `steering_only` agents, so that they can be found without a look at every agent.
#[derive(Component)]
pub struct Steered;

fn mark_if_steered(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    if world
        .get::<Agent>(entity)
        .is_some_and(|agent| agent.drive == Drive::Game)
    {
        world.commands().entity(entity).try_insert(Steered);
    }
}

fn stop_following(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    world
        .commands()
        .entity(entity)
        .try_remove::<(Follower, Steered)>();
}
