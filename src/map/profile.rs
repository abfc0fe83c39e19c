//! What each cell costs one kind of walker.

use bevy::math::{IRect, IVec2};

use super::{
    cells::Map,
    cost,
    cost::{CLOSED, Cost},
    error::GridError,
    limits::MAX_BODY_SIZE,
    terrain::{Terrains, Walker},
};
use crate::topology::area;

/// A [`Walker`] checked against a map's terrains.
#[derive(Clone)]
pub struct Profile {
    pub size: i32,
    factors: Vec<Cost>,
}

impl Profile {
    pub fn new(walker: &Walker, terrains: &Terrains) -> Result<Self, GridError> {
        let size = walker.size();
        if !(1..=MAX_BODY_SIZE).contains(&size) {
            return Err(GridError::BadBodySize { size });
        }
        Ok(Self {
            size: size as i32,
            factors: walker.factors(terrains)?,
        })
    }

    /// What the walker pays to stand on `anchor`.
    #[inline]
    pub fn cost(&self, map: &Map, anchor: IVec2, own_obstacle: Option<IRect>) -> Cost {
        if self.size == 1 {
            return self.cell_cost(map, anchor, own_obstacle);
        }
        let mut costs = area::cells(area::footprint(anchor, self.size))
            .map(|cell| self.cell_cost(map, cell, own_obstacle));
        let costliest = costs.try_fold(CLOSED, |max, cost| (cost != CLOSED).then(|| cost.max(max)));
        costliest.unwrap_or(CLOSED)
    }

    /// Whether the walker could stand on `anchor` if there were no obstacles.
    pub fn suits_ground(&self, map: &Map, anchor: IVec2) -> bool {
        map.bounds().contains(anchor)
            && area::cells(area::footprint(anchor, self.size)).all(|cell| {
                map.bounds().contains(cell)
                    && !map.tile(cell).is_wall()
                    && self.factors[usize::from(map.terrain(cell).index())] != CLOSED
            })
    }

    #[inline]
    fn cell_cost(&self, map: &Map, cell: IVec2, own_obstacle: Option<IRect>) -> Cost {
        if map.is_solid(cell, own_obstacle) {
            return CLOSED;
        }
        match self.factors[usize::from(map.terrain(cell).index())] {
            CLOSED => CLOSED,
            cost::ONE => map.tile(cell).cost(),
            factor => cost::product(factor, map.tile(cell).cost()),
        }
    }
}
