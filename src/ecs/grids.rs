//! How systems reach all grids: the resource, and the local ones.

use bevy::{
    ecs::{entity_disabling::Disabled, system::SystemParam},
    prelude::*,
};

use super::{
    local_grid::{LocalGrid, LocalGridList},
    per_grid::{GridId, PerGrid},
};
use crate::{grid::nav_grid::NavGrid, work::random};

#[derive(SystemParam)]
pub struct Grids<'w, 's> {
    resource: Option<ResMut<'w, NavGrid>>,
    local: Query<'w, 's, &'static mut LocalGrid, Allow<Disabled>>,
    list: Res<'w, LocalGridList>,
}

impl Grids<'_, '_> {
    /// In a stable order. The first is the resource, even if there is none.
    pub fn ids(&self) -> impl Iterator<Item = GridId> {
        let local = self.list.0.iter().copied().map(GridId::Local);
        std::iter::once(GridId::Resource).chain(local)
    }

    #[inline]
    pub fn get(&self, id: GridId) -> Option<&NavGrid> {
        match id {
            GridId::Resource => self.resource.as_deref(),
            GridId::Local(entity) => self.local.get(entity).ok().map(|it| &it.0),
        }
    }

    pub fn get_mut(&mut self, id: GridId) -> Option<Mut<'_, NavGrid>> {
        match id {
            GridId::Resource => self.resource.as_mut().map(|it| it.reborrow()),
            GridId::Local(entity) => Some(
                self.local
                    .get_mut(entity)
                    .ok()?
                    .map_unchanged(|it| &mut it.0),
            ),
        }
    }

    /// Drops the values of local grids that have gone. The others must each have one.
    pub fn drop_gone<T>(&self, values: &mut PerGrid<T>) {
        let local = values.len() - usize::from(values.get(GridId::Resource).is_some());
        if local > self.list.0.len() {
            values.retain(|id, _| id == GridId::Resource || self.get(id).is_some());
        }
    }
}

/// Lets another grid go first in each turn, so that none starves on a budget that they share.
pub fn rotate<Id>(ids: &mut [Id], turn: &mut u64) {
    *turn += 1;
    if ids.len() > 1 {
        ids.rotate_left((random::hash([*turn]) % ids.len() as u64) as usize);
    }
}
