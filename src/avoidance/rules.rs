//! Who gives way to whom, and which bodies meet at all.

use bevy::prelude::*;

use crate::{
    ecs::per_grid::{GridId, PerGrid},
    ecs::place::{Basis, grid_of},
};

/// A body that is this many times as heavy as another does not make way for it.
const MUCH_HEAVIER: f32 = 1.5;
/// Weights are kept in this range, so that their products are finite.
const WEIGHTS: (f32, f32) = (1e-6, 1e9);

/// How a [`SoftBody`](crate::SoftBody) or a [`CellHolder`](crate::CellHolder) treats others. Without
/// this it is on team 0 and layer 0, and weighs the square of its width in cells.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gridpath::prelude::*;
/// # fn system(mut commands: Commands) {
/// commands.spawn((Agent::new(3.0), SoftBody, CrowdRules::default().with_team(1).with_weight(20.0)));
/// # }
/// ```
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default, Clone, PartialEq)]
#[type_path = "bevy_gridpath::crowds"]
#[doc(alias("faction", "mass", "collision layer"))]
pub struct CrowdRules {
    team: u32,
    weight: Option<f32>,
    layer: u32,
}

impl CrowdRules {
    /// Bodies of different teams never push each other, and never squeeze past each other.
    #[must_use]
    pub fn with_team(mut self, team: u32) -> Self {
        self.team = team;
        self
    }

    /// The lighter of two bodies gives way. A weight that is not above 0 counts as next to nothing.
    #[must_use]
    pub fn with_weight(mut self, weight: f32) -> Self {
        self.weight = Some(WEIGHTS.0.max(weight).min(WEIGHTS.1));
        self
    }

    /// Bodies on different layers ignore each other, as flyers and walkers do.
    #[must_use]
    pub fn with_layer(mut self, layer: u32) -> Self {
        self.layer = layer;
        self
    }
}

/// The rules of one body, with its weight worked out.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Standing {
    pub team: u32,
    pub weight: f32,
}

impl Standing {
    #[inline]
    pub fn new(rules: Option<&CrowdRules>, width: f32) -> Self {
        let CrowdRules { team, weight, .. } = rules.copied().unwrap_or_default();
        Self {
            team,
            weight: weight.unwrap_or(width * width).max(WEIGHTS.0),
        }
    }

    #[inline]
    pub fn outweighs(self, other: Self) -> bool {
        self.weight > MUCH_HEAVIER * other.weight
    }
}

/// Names the bodies that can meet: those of one layer on one grid.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct CrowdId {
    pub grid: GridId,
    pub layer: u32,
}

impl CrowdId {
    #[inline(always)]
    pub fn of(basis: Basis, rules: Option<&CrowdRules>) -> Self {
        Self {
            grid: grid_of(basis),
            layer: rules.map_or(0, |it| it.layer),
        }
    }
}

/// A value for each of some crowds. Those of a grid are in the order of their layers.
pub struct PerCrowd<T>(PerGrid<Vec<(u32, T)>>);

impl<T> Default for PerCrowd<T> {
    fn default() -> Self {
        Self(PerGrid::default())
    }
}

impl<T> PerCrowd<T> {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn on(&self, grid: GridId) -> impl Iterator<Item = (CrowdId, &T)> {
        self.0
            .get(grid)
            .into_iter()
            .flatten()
            .map(move |(layer, value)| {
                (
                    CrowdId {
                        grid,
                        layer: *layer,
                    },
                    value,
                )
            })
    }

    #[inline(always)]
    pub fn get(&self, id: CrowdId) -> Option<&T> {
        Some(&self.0.get(id.grid)?.iter().find(|it| it.0 == id.layer)?.1)
    }

    #[inline(always)]
    pub fn get_mut(&mut self, id: CrowdId) -> Option<&mut T> {
        Some(
            &mut self
                .0
                .get_mut(id.grid)?
                .iter_mut()
                .find(|it| it.0 == id.layer)?
                .1,
        )
    }

    pub fn get_or_insert_with(&mut self, id: CrowdId, value: impl FnOnce() -> T) -> &mut T {
        let layers = self.0.entry(id.grid);
        let index = layers
            .binary_search_by_key(&id.layer, |it| it.0)
            .unwrap_or_else(|index| {
                layers.insert(index, (id.layer, value()));
                index
            });
        &mut layers[index].1
    }

    pub fn retain(&mut self, mut keeps: impl FnMut(CrowdId, &T) -> bool) {
        for (grid, layers) in self.0.iter_mut() {
            layers.retain(|(layer, value)| {
                keeps(
                    CrowdId {
                        grid,
                        layer: *layer,
                    },
                    value,
                )
            });
        }
        self.0.retain(|_, layers| !layers.is_empty());
    }

    /// The order of the grids differs between the peers of a game.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (CrowdId, &mut T)> {
        self.0.iter_mut().flat_map(|(grid, layers)| {
            layers.iter_mut().map(move |(layer, value)| {
                (
                    CrowdId {
                        grid,
                        layer: *layer,
                    },
                    value,
                )
            })
        })
    }
}

impl<T> FromIterator<(CrowdId, T)> for PerCrowd<T> {
    fn from_iter<I: IntoIterator<Item = (CrowdId, T)>>(values: I) -> Self {
        let mut all = Self::default();
        values
            .into_iter()
            .for_each(|(id, value)| _ = all.get_or_insert_with(id, || value));
        all
    }
}
