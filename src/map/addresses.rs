//! Which coordinates are cells.
//!
//! Floors lie far apart along y, so a cell of any floor has one `IVec2`, and all floors can grow
//! without a change to it.

use bevy::prelude::*;

use super::{
    error::GridError,
    limits::{FLOOR_GAP, MAX_CELLS, MAX_SIDE, most_walkers},
};
use crate::topology::area::{self, MAX_COORDINATE};

/// Floors may grow to this many times their rows, and to at least so many. More would put the upper
/// ones where an `f32` places a point less finely.
const GROWTH_FACTOR: u32 = 4;
const LEAST_STRIDE: u32 = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Addresses {
    /// The cells of floor 0.
    pub bounds: IRect,
    pub floors: i32,
    /// What is added to y for each floor.
    pub stride: i32,
}

impl Addresses {
    /// A single floor, if it is within the limits.
    pub fn new(first: IVec2, size: UVec2) -> Result<Self, GridError> {
        Self::stacked(first, size, 1, 0)
    }

    /// These bounds with another number of floors.
    pub fn with_floors(self, floors: u32) -> Result<Self, GridError> {
        let size = area::size(self.bounds);
        let wanted = LEAST_STRIDE.max(size.y * GROWTH_FACTOR + FLOOR_GAP);
        Self::stacked(
            self.bounds.min,
            size,
            floors,
            wanted.min(MAX_SIDE / floors.max(1)),
        )
    }

    /// These floors with other bounds.
    pub fn with_bounds(self, first: IVec2, size: UVec2) -> Result<Self, GridError> {
        Self::stacked(first, size, self.floors as u32, self.stride as u32)
    }

    /// Checks every limit.
    pub fn stacked(first: IVec2, size: UVec2, floors: u32, stride: u32) -> Result<Self, GridError> {
        let cells = size.as_u64vec2().element_product();
        if cells == 0 {
            return Err(GridError::Empty { size });
        } else if size.max_element() > MAX_SIDE || cells > MAX_CELLS {
            return Err(GridError::TooLarge { size });
        }
        let stride = if floors == 1 { 0 } else { stride };
        if floors == 0
            || cells * u64::from(floors) > MAX_CELLS
            || floors.saturating_mul(stride) > MAX_SIDE
        {
            return Err(GridError::BadFloorCount {
                count: floors,
                size,
            });
        }
        let limit = stride.saturating_sub(FLOOR_GAP);
        if floors > 1 && size.y > limit {
            return Err(GridError::FloorsTooLong {
                rows: size.y,
                limit,
            });
        }
        let addresses = Self {
            bounds: IRect {
                min: first,
                max: first.saturating_add(size.as_ivec2() - 1),
            },
            floors: floors as i32,
            stride: stride as i32,
        };
        if first.min_element() < -MAX_COORDINATE
            || addresses.span().max.max_element() > MAX_COORDINATE
        {
            return Err(GridError::TooFarOut { first });
        }
        Ok(addresses)
    }

    /// Whether a grid of these cells may have this many kinds of walker.
    pub fn check_walkers(self, count: usize) -> Result<(), GridError> {
        let (size, limit) = (area::size(self.bounds), most_walkers(self.count()));
        if count > limit {
            return Err(GridError::TooManyWalkers { count, size, limit });
        }
        Ok(())
    }

    pub fn count(self) -> u64 {
        area::count(self.bounds) * self.floors as u64
    }

    /// The lowest y that is nearer to floor 0 than a floor below it would be.
    #[inline]
    pub fn first_row(self) -> i32 {
        self.bounds.min.y - (self.stride - self.bounds.height()) / 2
    }

    /// The floor of a cell, or the nearest one to an address outside the grid.
    #[inline]
    pub fn floor_near(self, cell: IVec2) -> i32 {
        match self.floors {
            1 => 0,
            floors => (cell.y.saturating_sub(self.first_row()) / self.stride).clamp(0, floors - 1),
        }
    }

    /// From a cell of floor 0 to the one above it on this floor.
    #[inline]
    pub fn lift(self, floor: i32) -> IVec2 {
        ivec2(0, floor * self.stride)
    }

    /// The place on floor 0 that lies under a cell.
    #[inline]
    pub fn on_ground_floor(self, cell: IVec2) -> IVec2 {
        cell - self.lift(self.floor_near(cell))
    }

    #[inline]
    pub fn floor(self, floor: i32) -> IRect {
        area::moved(self.bounds, self.lift(floor))
    }

    /// The cells of the floor that [`Self::floor_near`] names.
    #[inline]
    pub fn floor_around(self, cell: IVec2) -> IRect {
        self.floor(self.floor_near(cell))
    }

    #[inline]
    pub fn contains(self, cell: IVec2) -> bool {
        self.bounds.contains(cell) || (self.floors > 1 && self.floor_around(cell).contains(cell))
    }

    /// The rectangle around all floors.
    pub fn span(self) -> IRect {
        self.bounds.union(self.floor(self.floors - 1))
    }

    /// The cells of `area` on the floor that holds its middle.
    #[inline]
    pub fn clip(self, area: IRect) -> Option<IRect> {
        area::overlap(
            area,
            self.floor_around(ivec2(0, area.min.y.midpoint(area.max.y))),
        )
    }

    /// The cells of `area` on each floor.
    #[inline]
    pub fn parts(self, area: IRect) -> impl Iterator<Item = IRect> + Clone {
        let floors = self.floor_near(area.min)..self.floor_near(area.max) + 1;
        floors.filter_map(move |floor| area::overlap(area, self.floor(floor)))
    }

    /// Every cell, floor by floor and row by row.
    pub fn cells(self) -> impl Iterator<Item = IVec2> + Clone {
        self.parts(self.span()).flat_map(area::cells)
    }
}

pub fn checked_floor_height(height: f32) -> Result<f32, GridError> {
    (height > 0.0 && height.is_finite())
        .then_some(height)
        .ok_or(GridError::BadFloorHeight { height })
}
