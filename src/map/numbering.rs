//! Where each cell is stored.

use bevy::prelude::*;

use super::{
    addresses::Addresses,
    limits::{FLOOR_GAP, MAX_SIDE},
};
use crate::topology::area;

/// A side that outgrows its room gets more by one part in this of the grid, and by at least so many
/// cells. So all the copying costs in proportion to the new cells.
const SPARE_DIVISOR: i32 = 4;
const LEAST_SPARE: i32 = 8;

/// Gives each cell a *place* in one rectangle. There the floors lie next to each other, each with
/// room to grow and a border of one place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Numbering {
    pub addresses: Addresses,
    /// The cell of place (0, 0).
    offset: IVec2,
    /// The places of one floor, border included.
    floor_size: IVec2,
}

impl Numbering {
    /// Without spare room.
    pub fn new(addresses: Addresses) -> Self {
        Self::with_room(addresses, addresses.bounds)
    }

    fn with_room(addresses: Addresses, room: IRect) -> Self {
        Self {
            addresses,
            offset: room.min - 1,
            floor_size: room.size() + 3,
        }
    }

    /// For the same cells, with room for those of `grown`, unless this one has that. Spare room
    /// counts against the limit for this many kinds of walker.
    pub fn making_room(self, grown: Addresses, walkers: usize) -> Option<Self> {
        let old = IRect {
            min: self.offset + 1,
            max: self.offset + self.floor_size - 2,
        };
        let IRect { min, max } = grown.bounds;
        if old.contains(min) && old.contains(max) {
            return None;
        }
        let most_rows = if grown.floors > 1 {
            grown.stride as u32 - FLOOR_GAP
        } else {
            MAX_SIDE
        };
        let fits = |room: &IRect| {
            let size = area::size(*room);
            let addresses = grown.with_bounds(IVec2::ZERO, size);
            size.y <= most_rows && addresses.is_ok_and(|it| it.check_walkers(walkers).is_ok())
        };
        let spare = (grown.bounds.size() / SPARE_DIVISOR).max(IVec2::splat(LEAST_SPARE));
        let halved =
            std::iter::successors(Some(spare), |&it| (it != IVec2::ZERO).then_some(it / 2));
        let mut rooms = halved.map(|spare| IRect {
            min: IVec2::select(min.cmplt(old.min), min - spare, old.min),
            max: IVec2::select(max.cmpgt(old.max), max + spare, old.max),
        });
        Some(Self::with_room(
            self.addresses,
            rooms.find(fits).unwrap_or(grown.bounds),
        ))
    }

    /// The width and height of all places.
    #[inline]
    pub fn extent(&self) -> IVec2 {
        self.floor_size * ivec2(1, self.addresses.floors)
    }

    pub fn count(&self) -> usize {
        self.extent().element_product() as usize
    }

    #[inline]
    fn offset_of_floor(&self, floor: i32) -> IVec2 {
        self.offset + ivec2(0, floor * (self.addresses.stride - self.floor_size.y))
    }

    /// From a place to its cell, on the floor of this cell.
    #[inline]
    pub fn offset_at(&self, cell: IVec2) -> IVec2 {
        match self.addresses.floors {
            1 => self.offset,
            _ => self.offset_of_floor(self.addresses.floor_near(cell)),
        }
    }

    #[inline]
    pub fn place(&self, cell: IVec2) -> IVec2 {
        cell - self.offset_at(cell)
    }

    #[inline]
    pub fn cell(&self, place: IVec2) -> IVec2 {
        place
            + match self.addresses.floors {
                1 => self.offset,
                _ => self.offset_of_floor(place.y / self.floor_size.y),
            }
    }

    /// Counts the places row by row.
    #[inline]
    pub fn index(&self, place: IVec2) -> usize {
        place.y as usize * self.floor_size.x as usize + place.x as usize
    }

    /// Where a place is in another numbering of these floors, or the nearest that it has.
    pub fn place_in(&self, other: &Self, place: IVec2) -> IVec2 {
        let floor = ivec2(0, place.y / self.floor_size.y);
        let on_floor = place - floor * self.floor_size + self.offset - other.offset;
        on_floor.clamp(IVec2::ZERO, other.floor_size - 1) + floor * other.floor_size
    }

    /// Copies a list with `width` entries for each place into one for another numbering.
    pub fn copy_to<T: Copy>(&self, other: &Self, width: usize, from: &[T], to: &mut [T]) {
        let IRect { min, max } = area::widened(self.addresses.bounds, 1);
        let length = (max.x - min.x + 1) as usize * width;
        for floor in 0..self.addresses.floors {
            for y in min.y..=max.y {
                let [old, new] = [self, other].map(|it| {
                    it.index(ivec2(min.x, y + floor * it.floor_size.y) - it.offset) * width
                });
                to[new..][..length].copy_from_slice(&from[old..][..length]);
            }
        }
    }
}
