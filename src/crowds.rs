//! Keeps agents apart, between their steering and their motion: as [`soft`] bodies, or one to a
//! cell in [`cells`].

pub mod cells;
pub mod soft;

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};

use crate::{
    agents::{
        agent::Agent,
        steering::{HIGHEST_SPEED, come_to_rest},
    },
    graph::Graph,
    grid::NavGrid,
    requests::{
        order::{Need, require},
        path::Path,
        told::Told,
    },
};

/// Keeps a [`SoftBody`](crate::SoftBody) or a [`CellHolder`](crate::CellHolder) from making way
/// while it is idle, so that others go round it. With a path to walk, it is like any other.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default, Clone, PartialEq)]
pub struct Pinned;

/// Names the kind of walker that a member of a crowd is while it has no path, which decides its
/// size and where it can be pushed. Without this it is the kind that it last walked as, and at
/// first the default walker.
#[derive(Component, Clone, Debug, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Clone, PartialEq)]
pub struct IdleWalker(String);

impl IdleWalker {
    /// A kind that was added with [`NavGrid::add_walker`].
    pub fn new(name: impl Into<String>) -> Self {
        Self(name.into())
    }
}

pub fn init(app: &mut App) {
    app.init_resource::<cells::CellHolders>();
}

/// A mistake in how a member of a crowd is set up.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Mistake {
    UnknownWalker,
    BadRadius,
    SteeringOnly,
    Obstacle,
    NoRoom,
}

/// Warns of each kind of mistake once.
#[derive(Default)]
pub struct Warnings(Told<Mistake>);

impl Warnings {
    #[cold]
    fn tell(&mut self, entity: Entity, mistake: Mistake) {
        if !self.0.is_news(mistake) {
            return;
        }
        let cause = match mistake {
            Mistake::UnknownWalker => {
                "has an IdleWalker that the grid lacks: add it with NavGrid::add_walker"
            }
            Mistake::BadRadius => {
                "is a SoftBody of the default size: its AgentRadius is not from 0 to 64 cells"
            }
            Mistake::SteeringOnly => {
                "is moved by its CellHolder although it is steering_only: remove one of the two"
            }
            Mistake::Obstacle => {
                "cannot walk as a CellHolder because it is an Obstacle too: remove the Obstacle"
            }
            Mistake::NoRoom => "waits to be a CellHolder: no cell near it is free, so make room",
        };
        log::warn!("{entity} {cause}");
    }
}

/// The index of the kind of walker that an entity is, which was `last`.
#[inline]
fn walker_of(
    grid: &NavGrid,
    (entity, path, idle): (Entity, Option<&Path>, Option<&IdleWalker>),
    last: usize,
    warnings: &mut Warnings,
) -> usize {
    let kind = match (path, idle) {
        (Some(path), _) => path.kind(),
        (None, Some(IdleWalker(name))) => grid.kind_named(Some(name)).unwrap_or_else(|_| {
            warnings.tell(entity, Mistake::UnknownWalker);
            last
        }),
        (None, None) => last,
    };
    if kind < grid.kinds.len() { kind } else { 0 }
}

/// By the index of their walkers.
fn graphs(grid: &NavGrid) -> Vec<&Graph> {
    grid.kinds.iter().map(|kind| &kind.atlas.graph).collect()
}

/// In world units per second, and zero for one that cannot move.
#[inline]
fn speed_of(agent: &Agent) -> f32 {
    let can_move = !agent.is_paused() && agent.speed > 0.0;
    if can_move {
        agent.speed.min(HIGHEST_SPEED)
    } else {
        0.0
    }
}

/// An agent that leaves a crowd may be off its line, so it gets a new one.
fn leave_crowd(mut world: DeferredWorld, context: HookContext) {
    let entity = context.entity;
    come_to_rest(world.reborrow(), context);
    world.commands().queue(move |world: &mut World| {
        if let Some(mut path) = world.get_mut::<Path>(entity) {
            path.halt();
            require(world, entity, Need::Replan);
        }
    });
}
