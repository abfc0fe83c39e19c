//! Kinds of ground, and what they cost each kind of walker.

use bevy::reflect::Reflect;

use super::{
    cost,
    cost::{CLOSED, Cost},
    error::GridError,
};

/// The name of the terrain that every cell has until it is given another.
pub const DEFAULT_TERRAIN: &str = "ground";

/// What it takes to enter a cell or a terrain.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Ground {
    /// Open, at a cost from 0.01 to 250.
    Cost(#[cfg_attr(feature = "serde", serde(with = "crate::map::amount"))] f32),
    /// Impossible to enter.
    Closed,
}

impl Ground {
    /// Open, at cost 1.
    pub const OPEN: Self = Self::Cost(1.0);

    pub(crate) fn from_cost(cost: Cost) -> Self {
        match cost {
            CLOSED => Self::Closed,
            cost => Self::Cost(cost::to_f32(cost)),
        }
    }

    pub(crate) fn parse(self) -> Result<Cost, GridError> {
        match self {
            Self::Cost(cost) => cost::parse(cost),
            Self::Closed => Ok(CLOSED),
        }
    }
}

/// A kind of walker: its size, and the terrains that it treats in its own way.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gridpath::prelude::*;
/// let mut grid = NavGrid::new(8, 8);
/// grid.add_terrain("water", Ground::Closed)?;
/// grid.set_terrain_rect(IRect::new(0, 0, 7, 2), "water")?;
/// let boat = Walker::default()
///     .on("water", Ground::OPEN)
///     .on(DEFAULT_TERRAIN, Ground::Closed);
/// grid.add_walker("boat", boat)?;
///
/// let by_boat = SearchOptions::default().with_walker("boat");
/// assert!(grid.find_path_with(ivec2(0, 0), ivec2(7, 2), &by_boat).is_ok());
/// # Ok::<(), GridError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Walker {
    size: u32,
    grounds: Vec<(String, Ground)>,
}

impl Default for Walker {
    fn default() -> Self {
        Self {
            size: 1,
            grounds: Vec::new(),
        }
    }
}

impl Walker {
    /// Makes the walker `size` by `size` cells, up to 16. Its cell is the lowest, leftmost one
    /// under it, it stands centred on its footprint, and it pays for the costliest cell under it.
    #[must_use]
    pub fn with_size(mut self, size: u32) -> Self {
        self.size = size;
        self
    }

    /// Sets what a terrain costs this walker. The cost multiplies that of each cell.
    #[must_use]
    pub fn on(mut self, terrain: impl Into<String>, ground: Ground) -> Self {
        self.grounds.push((terrain.into(), ground));
        self
    }

    /// The side of the walker's body, in cells.
    pub fn size(&self) -> u32 {
        self.size
    }

    /// What the cost of a cell is multiplied by, for each terrain in turn.
    pub(crate) fn factors(&self, terrains: &Terrains) -> Result<Vec<Cost>, GridError> {
        let mut factors: Vec<Cost> = terrains.0.iter().map(|&(_, cost)| cost).collect();
        for (name, ground) in &self.grounds {
            factors[usize::from(terrains.id(name)?.0)] = ground.parse()?;
        }
        Ok(factors)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TerrainId(u8);

impl TerrainId {
    /// The position of the terrain in [`Terrains`].
    #[inline]
    pub fn index(self) -> u8 {
        self.0
    }
}

/// Each terrain's name, and its cost to walkers that do not mention it.
#[derive(Clone)]
pub struct Terrains(Vec<(String, Cost)>);

impl Default for Terrains {
    fn default() -> Self {
        Self(vec![(DEFAULT_TERRAIN.to_owned(), cost::ONE)])
    }
}

impl Terrains {
    pub fn define(&mut self, name: &str, ground: Ground) -> Result<(), GridError> {
        let cost = ground.parse()?;
        match self.id(name) {
            Ok(id) => self.0[usize::from(id.0)].1 = cost,
            Err(_) if self.0.len() > u8::MAX.into() => return Err(GridError::TooManyTerrains),
            Err(_) => self.0.push((name.to_owned(), cost)),
        }
        Ok(())
    }

    pub fn id(&self, name: &str) -> Result<TerrainId, GridError> {
        let index = self.0.iter().position(|(known, _)| known == name);
        let id = index.map(|index| TerrainId(index as u8));
        id.ok_or_else(|| GridError::UnknownTerrain { name: name.into() })
    }

    pub fn cost(&self, id: TerrainId) -> Cost {
        self.0[usize::from(id.0)].1
    }

    #[cfg(feature = "serde")]
    pub fn definitions(&self) -> impl Iterator<Item = (String, Ground)> {
        let terrains = self.0.iter();
        terrains.map(|(name, cost)| (name.clone(), Ground::from_cost(*cost)))
    }

    pub fn name(&self, id: TerrainId) -> &str {
        &self.0[usize::from(id.0)].0
    }
}
