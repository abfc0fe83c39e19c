//! Names a grid, and keeps a value for each.

use bevy::{ecs::entity::EntityHashMap, prelude::*};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum GridId {
    #[default]
    Resource,
    Local(Entity),
}

/// A value for each of some grids. The resource's is found without a hash.
pub struct PerGrid<T> {
    resource: Option<T>,
    local: EntityHashMap<T>,
}

impl<T> Default for PerGrid<T> {
    fn default() -> Self {
        Self {
            resource: None,
            local: default(),
        }
    }
}

impl<T> PerGrid<T> {
    pub fn len(&self) -> usize {
        usize::from(self.resource.is_some()) + self.local.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    pub fn get(&self, id: GridId) -> Option<&T> {
        match id {
            GridId::Resource => self.resource.as_ref(),
            GridId::Local(entity) => self.local.get(&entity),
        }
    }

    #[inline(always)]
    pub fn get_mut(&mut self, id: GridId) -> Option<&mut T> {
        match id {
            GridId::Resource => self.resource.as_mut(),
            GridId::Local(entity) => self.local.get_mut(&entity),
        }
    }

    #[inline]
    pub fn entry(&mut self, id: GridId) -> &mut T
    where
        T: Default,
    {
        match id {
            GridId::Resource => self.resource.get_or_insert_default(),
            GridId::Local(entity) => self.local.entry(entity).or_default(),
        }
    }

    pub fn remove(&mut self, id: GridId) {
        match id {
            GridId::Resource => self.resource = None,
            GridId::Local(entity) => _ = self.local.remove(&entity),
        }
    }

    pub fn retain(&mut self, mut keeps: impl FnMut(GridId, &T) -> bool) {
        self.resource
            .take_if(|value| !keeps(GridId::Resource, value));
        self.local
            .retain(|&entity, value| keeps(GridId::Local(entity), value));
    }

    /// The order differs between the peers of a game, so nothing may depend on it.
    pub fn iter(&self) -> impl Iterator<Item = (GridId, &T)> {
        let local = self
            .local
            .iter()
            .map(|(&entity, value)| (GridId::Local(entity), value));
        self.resource
            .iter()
            .map(|value| (GridId::Resource, value))
            .chain(local)
    }

    /// As [`Self::iter`].
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (GridId, &mut T)> {
        let local = self
            .local
            .iter_mut()
            .map(|(&entity, value)| (GridId::Local(entity), value));
        self.resource
            .iter_mut()
            .map(|value| (GridId::Resource, value))
            .chain(local)
    }
}

impl<T> FromIterator<(GridId, T)> for PerGrid<T> {
    fn from_iter<I: IntoIterator<Item = (GridId, T)>>(values: I) -> Self {
        let (mut all, values) = (Self::default(), values.into_iter());
        let most = values.size_hint().1.unwrap_or(0);
        for (id, value) in values {
            match id {
                GridId::Resource => all.resource = Some(value),
                GridId::Local(entity) => {
                    let room = most.saturating_sub(all.local.len());
                    all.local.reserve(room);
                    all.local.insert(entity, value);
                }
            }
        }
        all
    }
}
