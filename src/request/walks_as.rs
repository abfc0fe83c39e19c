//! The kind of walker that an entity is.

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};

use super::{inbox::OrderInbox, path_request::PathRequest, state::Cause};
use crate::{ecs::warnings::Warnings, grid::nav_grid::NavGrid, search::error::PathError};

/// Says which kind of walker an entity is: for its requests, its patrols and its crowd. A request's
/// [`with_walker`](PathRequest::with_walker) overrides it. Changing it plans the order again.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gridpath::prelude::*;
/// # fn system(mut commands: Commands) {
/// commands.spawn((Agent::new(2.0), WalksAs::new("giant"), PathRequest::to(ivec2(9, 4))));
/// # }
/// ```
#[derive(Component, Clone, Debug, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Clone, PartialEq)]
// Saves and scenes have it under this name.
#[cfg_attr(feature = "serde", serde(rename = "IdleWalker"))]
#[type_path = "bevy_gridpath::crowds"]
#[type_name = "IdleWalker"]
#[component(immutable, on_insert = note_change, on_remove = note_change)]
pub struct WalksAs(String);

impl WalksAs {
    /// A kind that was added with [`NavGrid::add_walker`].
    pub fn new(name: impl Into<String>) -> Self {
        Self(name.into())
    }
}

/// The name of the kind as which an entity walks. `None` for the default walker.
pub fn walker_name<'a>(
    request: Option<&'a PathRequest>,
    walks_as: Option<&'a WalksAs>,
) -> Option<&'a str> {
    request
        .and_then(|it| it.options.walker.as_deref())
        .or(walks_as.map(|it| &*it.0))
}

/// The index of a kind. A `PathError` has no room for names, so the log tells those.
pub fn kind_of(
    grid: &NavGrid,
    name: Option<&str>,
    entity: Entity,
    warnings: &Warnings,
) -> Result<usize, PathError> {
    grid.kind_named(name).inspect_err(|_| {
        let (name, known) = (name.unwrap_or_default(), Vec::from_iter(grid.kinds.iter().filter_map(|it| it.name.as_deref())));
        warnings.once(entity, &format!("walks as {name:?}, but its grid has only {known:?}: add it with NavGrid::add_walker"));
    })
}

fn note_change(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    if let Some(mut inbox) = world.get_resource_mut::<OrderInbox>() {
        inbox.invalidate(entity, Cause::WalkerChanged);
    }
}
