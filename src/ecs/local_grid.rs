//! Further grids, and the relationship that puts entities on them.

use bevy::{
    ecs::{
        entity::EntityHashSet, lifecycle::HookContext, relationship::RelationshipHookMode,
        world::DeferredWorld,
    },
    prelude::*,
};

use super::{
    grid_frame::{GridFrame, Pose},
    per_grid::GridId,
    place::Ancestry,
};
use crate::grid::nav_grid::NavGrid;

/// A further grid, placed by its entity's `Transform`: a ship's deck, or one match of a server.
/// [`OnGrid`] puts agents, requests, obstacles and distance fields on it.
///
/// It moves and turns with its entity, which restarts no search. The positions that its own methods
/// take and give, as [`NavGrid::cell_to_world`] does, are in the space of that entity.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gridpath::prelude::*;
/// # fn system(mut commands: Commands) {
/// let deck = NavGrid::new(12, 4);
/// let stern = Transform::from_translation(deck.cell_to_world(ivec2(0, 1)));
/// let ship = commands.spawn((LocalGrid(deck), Transform::from_xyz(40.0, 0.0, 0.0))).id();
/// commands.spawn((Agent::new(3.0), PathRequest::to(ivec2(11, 2)), OnGrid(ship), ChildOf(ship), stern));
/// # }
/// ```
#[derive(Component, Clone, Debug, Deref, DerefMut, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Clone, Debug)]
#[require(Transform, GridPose)]
#[type_path = "bevy_gridpath::grid"]
#[component(on_add = list_grid, on_remove = unlist_grid)]
pub struct LocalGrid(pub NavGrid);

/// Makes an agent, a request, an obstacle or a distance field use the [`LocalGrid`] of that entity.
/// Without it, they use the [`NavGrid`] resource.
///
/// Changing or removing it plans the entity's order again, on its new grid. If the grid's entity
/// despawns, Bevy removes this, and the order ends with [`GridGone`](crate::PathError::GridGone).
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Clone, Debug, PartialEq)]
#[relationship(relationship_target = GridMembers)]
#[type_path = "bevy_gridpath::grid"]
#[component(on_insert = join_grid, on_remove = leave_grid)]
pub struct OnGrid(#[entities] pub Entity);

/// The entities that are [`OnGrid`] of this one.
#[derive(Component, Default)]
#[relationship_target(relationship = OnGrid)]
pub struct GridMembers(EntityHashSet);

/// Where a local grid was when its entities were last brought in step with it.
#[derive(Component)]
pub struct GridPose {
    pub to_world: Pose,
    /// The world units in one unit along the grid's plane.
    pub scale: f32,
    /// Its entities must be looked at, even if it has not moved.
    pub is_dirty: bool,
    /// They were looked at in the last run.
    pub has_changed: bool,
}

impl Default for GridPose {
    fn default() -> Self {
        Self {
            to_world: Pose::default(),
            scale: 1.0,
            is_dirty: true,
            has_changed: false,
        }
    }
}

/// The local grids in the order in which they came, which is the same for the peers of a game.
#[derive(Resource, Default)]
pub struct LocalGridList(pub Vec<Entity>);

/// The entity is on another grid than before, or on none. Each layer forgets what it knew of it.
#[derive(EntityEvent)]
pub struct GridChanged {
    pub entity: Entity,
    /// Its grid has despawned, so the game did not choose the resource for it.
    pub is_orphaned: bool,
}

impl GridId {
    #[inline(always)]
    pub fn new(on_grid: Option<&OnGrid>) -> Self {
        on_grid.map_or(Self::Resource, |it| Self::Local(it.0))
    }

    /// The grid that an entity uses.
    pub fn of(world: &World, entity: Entity) -> Self {
        Self::new(world.get(entity))
    }

    pub fn get(self, world: &World) -> Option<&NavGrid> {
        match self {
            Self::Resource => world.get_resource(),
            Self::Local(entity) => world.get::<LocalGrid>(entity).map(|it| &it.0),
        }
    }
}

pub fn any_local_grid(list: Res<LocalGridList>) -> bool {
    !list.0.is_empty()
}

fn list_grid(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    world.commands().queue(move |world: &mut World| {
        world.get_resource_or_init::<LocalGridList>().0.push(entity);
    });
}

fn unlist_grid(mut world: DeferredWorld, HookContext { entity: grid, .. }: HookContext) {
    world.commands().queue(move |world: &mut World| {
        world
            .get_resource_or_init::<LocalGridList>()
            .0
            .retain(|&it| it != grid);
        // If it has despawned, they lose their `OnGrid` instead.
        let members = world
            .get::<GridMembers>(grid)
            .map(|it| Vec::from_iter(it.iter()));
        for entity in members.unwrap_or_default() {
            world.trigger(GridChanged {
                entity,
                is_orphaned: false,
            });
        }
    });
}

fn join_grid(mut world: DeferredWorld, context: HookContext) {
    let entity = context.entity;
    // In a scene or a copy, the transforms of the grid and its ancestors may be yet to come.
    let is_complete = matches!(context.relationship_hook_mode, RelationshipHookMode::Run);
    world.commands().queue(move |world: &mut World| {
        let Some(&OnGrid(grid)) = world.get(entity) else {
            return;
        };
        if world
            .get::<GridFrame>(entity)
            .is_some_and(|it| it.grid == grid)
        {
            return;
        }
        let frame = match world.node(entity) {
            Some((Some(transform), (parent, _)))
                if is_complete && world.get::<LocalGrid>(grid).is_some() =>
            {
                GridFrame::new(
                    grid,
                    parent,
                    world.grid_to_parent(grid, parent).0,
                    transform.translation,
                )
            }
            _ => GridFrame::unplaced(grid),
        };
        world.entity_mut(entity).insert(frame);
        if let Some(mut pose) = world.get_mut::<GridPose>(grid) {
            pose.is_dirty = true;
        }
        world.trigger(GridChanged {
            entity,
            is_orphaned: false,
        });
    });
}

fn leave_grid(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let is_orphaned = world
        .get::<OnGrid>(entity)
        .is_some_and(|it| world.get_entity(it.0).is_err());
    world.commands().queue(move |world: &mut World| {
        if let Ok(mut parts) = world.get_entity_mut(entity)
            && !parts.contains::<OnGrid>()
        {
            parts.remove::<GridFrame>();
            world.trigger(GridChanged {
                entity,
                is_orphaned,
            });
        }
    });
}
