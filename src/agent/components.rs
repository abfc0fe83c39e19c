//! The components that make an entity walk, and say how.

use super::stairs::Climb;
use crate::agent::doors::Doors;
use crate::agent::momentum::Momentum;
use crate::agent::momentum::MotionLimits;
use crate::ecs::local_grid::OnGrid;
use crate::ecs::place::Ancestry;
use crate::ecs::place::Basis;
use crate::ecs::place::Places;
use crate::grid::walker_view::WalkerView;
use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};

use super::{
    escape::Surroundings,
    headway::Headway,
    progress::{Cruise, Progress, Steered, Unsettled, WayOut, locate_soon},
};
use crate::{
    ecs::warnings::Warnings,
    graph::view::View,
    map::cost,
    request::{inbox::OrderInbox, mover::Mover, path::Path, state::Cause},
};

/// Walks its `Transform` along its [`Path`](crate::Path), the same way at any frame rate. It keeps
/// its height above the floor, which in 2D is its z.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Clone, PartialEq)]
#[require(Transform, Mover, Progress, Cruise)]
#[type_path = "bevy_gridpath::agents::agent"]
#[component(on_insert = start_following, on_remove = stop_following)]
pub struct Agent {
    /// In world units per second. It can change at any time.
    #[cfg_attr(feature = "serde", serde(with = "crate::map::amount"))]
    pub speed: f32,
    /// Whether it turns as it walks.
    pub facing: Facing,
    pub(crate) activity: Activity,
    pub(crate) drive: Drive,
    pub(crate) gait: Gait,
    pub(crate) at_links: AtLinks,
    pub(crate) cell_events: CellEvents,
    /// In the space of its grid.
    pub(crate) velocity: Vec3,
    /// The exit of the link that it is walking along, or that the game is showing it cross.
    #[reflect(default)]
    #[cfg_attr(feature = "serde", serde(default))]
    pub(crate) link_exit: Option<IVec2>,
    #[reflect(default)]
    #[cfg_attr(feature = "serde", serde(default))]
    pub(crate) climb: Option<Climb>,
    /// What was open around it, while a wall that was built on it still covers it.
    #[reflect(default)]
    #[cfg_attr(feature = "serde", serde(default))]
    pub(crate) surroundings: Option<Surroundings>,
    #[reflect(default)]
    #[cfg_attr(feature = "serde", serde(default))]
    pub(crate) doors: Option<Doors>,
    /// Absent without limits.
    #[reflect(default)]
    #[cfg_attr(feature = "serde", serde(default))]
    pub(crate) momentum: Option<Momentum>,
    /// The speed to which its squad holds it.
    #[reflect(ignore, clone)]
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(crate) pace: Option<f32>,
    /// `None` on the resource.
    #[reflect(ignore, clone)]
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(crate) axes: Option<Box<GridAxes>>,
}

/// How a local grid is turned and scaled.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct GridAxes {
    pub to_world: Mat3,
    /// As in `GridPose`.
    pub scale: f32,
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
    pub fn drag(self, view: View, cell: IVec2) -> f32 {
        match (self, view.graph.node(cell)) {
            (Self::SlowedByCost, Some(node)) => cost::to_f32(view.cost(node)).max(1.0),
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
            link_exit: None,
            climb: None,
            surroundings: None,
            doors: None,
            momentum: None,
            pace: None,
            axes: None,
        }
    }

    /// Sets whether it turns as it walks.
    #[must_use]
    pub fn facing(mut self, facing: Facing) -> Self {
        self.facing = facing;
        self
    }

    /// Limits how fast its velocity changes, in world units a second squared. It brakes for its goal
    /// and for corners, and rolls to a stop when it is paused or its order is removed.
    #[must_use]
    pub fn with_acceleration(mut self, acceleration: f32) -> Self {
        self.momentum.get_or_insert_default().acceleration = acceleration;
        self
    }

    /// Limits how fast it turns, in radians a second. It takes corners as wide as the walls allow,
    /// and turns on the spot where it must.
    #[must_use]
    pub fn with_turn_rate(mut self, turn_rate: f32) -> Self {
        self.momentum.get_or_insert_default().turn_rate = turn_rate;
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

    /// Pauses one cell short of ground of this terrain, and fires
    /// [`TerrainReached`](crate::TerrainReached), so that the game can open a door. After
    /// [`resume`](Self::resume) it walks in. Call this again to add another terrain.
    #[must_use]
    #[doc(alias("door"))]
    pub fn waiting_before(mut self, terrain: impl Into<String>) -> Self {
        self.doors
            .get_or_insert_default()
            .terrains
            .push(terrain.into());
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

    /// Whether it was paused, by the game, at a link or before a terrain.
    pub fn is_paused(&self) -> bool {
        self.activity == Activity::Paused
    }

    /// How it is moving, or wants to, in world units per second. It is zero at rest. The
    /// movement of its [`LocalGrid`](crate::LocalGrid) is not part of it.
    pub fn velocity(&self) -> Vec3 {
        self.axes
            .as_ref()
            .map_or(self.velocity, |it| it.to_world * self.velocity)
    }
}

/// Keeps a [`SoftBody`](crate::SoftBody) or a [`CellHolder`](crate::CellHolder) from making way
/// while it is idle, so that others go round it. Any idle agent with this also stays under a new
/// wall. With an order, it is like any other.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default, Clone, PartialEq)]
#[type_path = "bevy_gridpath::crowds"]
pub struct Pinned;

impl Agent {
    /// Its speed in the space of its grid.
    #[inline]
    pub(crate) fn grid_speed(&self) -> f32 {
        let speed = self.pace.map_or(self.speed, |pace| self.speed.min(pace));
        self.axes.as_ref().map_or(speed, |it| speed / it.scale)
    }

    pub(crate) fn limits(&self, seconds: f32, normal: Vec3) -> Option<MotionLimits> {
        self.momentum
            .as_ref()
            .map(|it| it.limits(self.scale(), seconds, normal))
    }

    /// Of its grid.
    pub(crate) fn scale(&self) -> f32 {
        self.axes.as_ref().map_or(1.0, |it| it.scale)
    }

    /// Whether it cannot stand yet.
    pub(crate) fn is_rolling(&self) -> bool {
        self.momentum.as_ref().is_some_and(|it| it.speed > 0.0)
    }

    /// The way in which it should face, at any length.
    #[inline]
    pub(crate) fn bearing(&self) -> Vec3 {
        self.momentum
            .as_ref()
            .filter(|_| self.climb.is_none())
            .map_or(self.velocity, |it| it.heading)
    }

    /// One with limits begins by turning from where its transform faces.
    pub(crate) fn take_heading(
        &mut self,
        places: &Places,
        transform: &Transform,
        basis: Basis,
        normal: Vec3,
    ) {
        if let (Some(momentum), Facing::Towards { forward }) = (&mut self.momentum, self.facing)
            && momentum.heading == Vec3::ZERO
        {
            let ahead =
                transform.with_translation(transform.translation + transform.rotation * *forward);
            let way = places.position(&ahead, basis) - places.position(transform, basis);
            momentum.heading = way.reject_from_normalized(normal).normalize_or_zero();
        }
    }

    /// The speed at which it can walk now, in the space of its grid.
    #[inline]
    pub(crate) fn usable_speed(&self, entity: Entity, warnings: &Warnings) -> f32 {
        /// Any more, and a step could be infinite.
        const HIGHEST_SPEED: f32 = 1e18;
        if self.speed >= 0.0 && self.momentum.as_ref().is_none_or(Momentum::is_valid) {
            return if self.is_paused() {
                0.0
            } else {
                self.grid_speed().min(HIGHEST_SPEED)
            };
        }
        warnings.once(
            format_args!("agent {entity}, of speed {},", self.speed),
            "stands still: give it a speed of 0 or more, and any acceleration or turn rate above 0",
        );
        0.0
    }

    /// Begins to cross a link from this position. Says whether that takes time: it pauses there, or
    /// the link is walked.
    pub(crate) fn enter_link(
        &mut self,
        walker: WalkerView,
        from: IVec2,
        to: IVec2,
        position: Vec3,
    ) -> bool {
        self.climb = Climb::new(walker, from, to, position);
        self.stop_dead();
        if self.at_links == AtLinks::Wait {
            (self.activity, self.velocity) = (Activity::Paused, Vec3::ZERO);
        }
        self.link_exit = (self.at_links == AtLinks::Wait || self.climb.is_some()).then_some(to);
        self.link_exit.is_some()
    }

    /// Spends `distance` on the link that it is walking along, and gives its new position. One that
    /// the game moves only gets a velocity, which it may keep for `braking_seconds`.
    pub(crate) fn climb_on(
        &mut self,
        walker: WalkerView,
        position: Vec3,
        mut speed: f32,
        seconds: f32,
        distance: &mut f32,
        braking_seconds: Option<f32>,
    ) -> Vec3 {
        /// One that the game moves has reached the exit when it is this near, in cells.
        const NEAR_EXIT: f32 = 0.1;
        /// Lets one that brakes reach the exit in spite of rounding.
        const OVERREACH: f32 = 1.001;
        let Some((climb, exit)) = self.climb.zip(self.link_exit) else {
            return position;
        };
        let (target, plane) = (climb.position_on(walker, exit), walker.projection().plane());
        let (heading, left) = (target - position).normalize_and_length();
        if let (Some(limits), Some(momentum)) =
            (self.limits(seconds, plane.normal()), &mut self.momentum)
        {
            momentum.steer(limits, None, speed.min(limits.braking_speed(left, 0.0)));
            (speed, *distance) = (
                momentum.speed,
                distance.min(momentum.speed * seconds * OVERREACH),
            );
        }
        let (reached, is_there) = if let Some(seconds) = braking_seconds {
            self.velocity = if left > 0.0 {
                heading * speed.min(left / seconds)
            } else {
                Vec3::ZERO
            };
            // The game's own ground decides its height, except on a ladder.
            let addresses = walker.grid.map.addresses();
            let is_ladder =
                addresses.on_ground_floor(climb.from) == addresses.on_ground_floor(exit);
            let level = if is_ladder {
                target
            } else {
                plane.at_height_of(target, position)
            };

            let is_near =
                level.distance(position) <= NEAR_EXIT * walker.grid.layout().cell_length();
            (
                position,
                is_near && plane.floor_level(position) == plane.floor_level(target),
            )
        } else {
            let walked = left.min(*distance);
            *distance -= walked;
            self.velocity = if walked > 0.0 {
                heading * speed
            } else {
                Vec3::ZERO
            };
            (
                if walked == left {
                    target
                } else {
                    position + heading * walked
                },
                walked == left,
            )
        };
        if is_there {
            (self.climb, self.link_exit) = (None, None);
            self.stop_dead();
        }
        reached
    }

    /// Pauses before this cell, and may then enter it.
    pub(crate) fn wait_for(&mut self, door: IVec2) {
        (self.activity, self.velocity) = (Activity::Paused, Vec3::ZERO);
        self.doors
            .iter_mut()
            .for_each(|it| it.admitted = Some(door));
    }

    pub(crate) fn is_at_door(&self) -> bool {
        self.is_paused() && self.doors.as_ref().is_some_and(|it| it.admitted.is_some())
    }

    pub(crate) fn stop_dead(&mut self) {
        self.momentum.iter_mut().for_each(|it| it.speed = 0.0);
    }

    /// Takes note of the cell that it is in. Says whether `CellEntered` is due.
    pub(crate) fn enter(&mut self, cell: IVec2) -> bool {
        match &mut self.cell_events {
            CellEvents::On(current) => current.replace(cell).is_some_and(|before| before != cell),
            CellEvents::Off => false,
        }
    }
}

fn start_following(mut world: DeferredWorld, context: HookContext) {
    let entity = context.entity;
    let is_steered = world
        .get::<Agent>(entity)
        .is_some_and(|agent| agent.drive == Drive::Game);
    if is_steered {
        world.commands().entity(entity).try_insert(Steered);
    }
    if let Some(mut mover) = world.get_mut::<Mover>(entity) {
        mover.is_carried = !is_steered;
    }
    // It may be a copy of an agent on a local grid, or in a squad.
    let is_on_resource = world.get::<OnGrid>(entity).is_none();
    if let Some(mut agent) = world.get_mut::<Agent>(entity) {
        agent.axes.take_if(|_| is_on_resource);
        agent.pace = None;
    }
    note_if_unsettled(world.reborrow(), entity);
    locate_soon(world, context);
}

fn note_if_unsettled(mut world: DeferredWorld, entity: Entity) {
    let is_unsettled = |agent: &Agent| agent.link_exit.is_some() || agent.velocity != Vec3::ZERO;
    if world.get(entity).is_some_and(is_unsettled) {
        world.commands().entity(entity).try_insert(Unsettled);
    }
}

fn stop_following(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    world
        .commands()
        .entity(entity)
        .try_remove::<(Mover, Steered, Unsettled, WayOut)>();
}

/// The hook for an agent that loses its path. It stands, and from then on costs nothing.
pub fn come_to_rest(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    if let Some(mut progress) = world.get_mut::<Progress>(entity) {
        progress.headway = Headway::default();
    }
    if let Some(mut agent) = world.get_mut::<Agent>(entity) {
        agent.velocity = agent.momentum.map_or(Vec3::ZERO, |it| it.velocity());
        if agent.cell_events != CellEvents::Off {
            agent.cell_events = CellEvents::On(None);
        }
    }
    note_if_unsettled(world, entity);
}

/// The hook for an agent that leaves a crowd. It may be off its line, so it gets a new one.
pub fn leave_crowd<Marker: Component>(mut world: DeferredWorld, context: HookContext) {
    come_to_rest(world.reborrow(), context);
    world
        .commands()
        .entity(context.entity)
        .try_remove::<Marker>();
    if let Some(mut path) = world.get_mut::<Path>(context.entity) {
        path.halt();
        world
            .resource_mut::<OrderInbox>()
            .invalidate(context.entity, Cause::OffPath);
    }
}
