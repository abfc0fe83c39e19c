//! What each cell costs one kind of walker.

use crate::topology::direction::Directions;
use bevy::math::{IRect, IVec2, ivec2};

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
        if self.straddles_wall(map, anchor) {
            return CLOSED;
        }
        let mut costs = area::cells(area::footprint(anchor, self.size))
            .map(|cell| self.cell_cost(map, cell, own_obstacle));
        let costliest = costs.try_fold(CLOSED, |max, cost| (cost != CLOSED).then(|| cost.max(max)));
        costliest.unwrap_or(CLOSED)
    }

    /// Whether a thin wall runs under the body.
    #[inline]
    pub fn straddles_wall(&self, map: &Map, anchor: IVec2) -> bool {
        let body = area::footprint(anchor, self.size);
        let is_cut = |cell: IVec2| {
            map.walled(cell)
                .any(|side| body.contains(cell + side.offset()))
        };
        map.has_edges() && area::cells(body).any(is_cut)
    }

    /// The sides across which edges keep the walker from leaving `anchor`.
    pub fn barred(&self, map: &Map, anchor: IVec2) -> Directions {
        area::cells(area::footprint(anchor, self.size))
            .fold(Directions::NONE, |all, cell| all | map.barred(cell))
    }

    /// Whether the walker could stand on `anchor` if there were no obstacles.
    pub fn suits_ground(&self, map: &Map, anchor: IVec2) -> bool {
        map.contains(anchor)
            && !self.straddles_wall(map, anchor)
            && area::cells(area::footprint(anchor, self.size)).all(|cell| {
                map.contains(cell)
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

/// Works out [`Profile::cost`] for each cell of an area in turn, and reads each cell of the map
/// once instead of once for each place in the body.
pub struct CostSweep {
    anchors: IRect,
    /// The ranks of one row of cells.
    cells: Vec<Cost>,
    /// For the rows under the body, in a ring, the highest rank across it from each anchor.
    rows: Vec<Cost>,
}

impl CostSweep {
    pub fn new(anchors: IRect) -> Self {
        Self {
            anchors,
            cells: Vec::new(),
            rows: Vec::new(),
        }
    }

    /// Expects the anchors row by row, from the lowest, leftmost one.
    #[inline]
    pub fn cost(&mut self, profile: &Profile, map: &Map, anchor: IVec2) -> Cost {
        if profile.size == 1 {
            return profile.cell_cost(map, anchor, None);
        }
        if anchor.x == self.anchors.min.x {
            let top = anchor.y + profile.size - 1;
            let lowest_unread = if anchor == self.anchors.min {
                anchor.y
            } else {
                top
            };
            (lowest_unread..=top).for_each(|y| self.read_row(profile, map, y));
        }
        let size = profile.size as usize;
        let column = &self.rows[(anchor.x - self.anchors.min.x) as usize * size..][..size];
        match profile.straddles_wall(map, anchor) {
            true => CLOSED,
            false => highest(column).wrapping_add(1),
        }
    }

    fn read_row(&mut self, profile: &Profile, map: &Map, y: i32) {
        // A cell's rank is its cost less one, which wraps a closed cell round to the highest.
        let rank = |x| profile.cell_cost(map, ivec2(x, y), None).wrapping_sub(1);
        let (IRect { min, max }, size) = (self.anchors, profile.size as usize);
        self.cells.clear();
        self.cells.extend((min.x..max.x + profile.size).map(rank));
        self.rows
            .resize(area::size(self.anchors).x as usize * size, 0);
        let turn = y.rem_euclid(profile.size) as usize;
        for (column, across) in self.rows.chunks_mut(size).zip(self.cells.windows(size)) {
            column[turn] = highest(across);
        }
    }
}

#[inline]
fn highest(ranks: &[Cost]) -> Cost {
    ranks.iter().copied().fold(0, Cost::max)
}
