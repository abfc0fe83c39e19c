//! Floors above one another.

use crate::map::addresses::checked_floor_height;
use bevy::prelude::*;

use super::{nav_grid::NavGrid, setup::or_panic};
use crate::map::{error::GridError, numbering::Numbering, projection::GridProjection};

/// An address that no grid has.
const NO_CELL: IVec2 = IVec2::splat(i32::MAX / 2);

impl NavGrid {
    /// Makes this many equal floors, `height` apart along the grid's normal. Floor 0 is the grid as
    /// it was, and the others start open. [`Link`](crate::Link)s join them.
    ///
    /// ```
    /// # use bevy::prelude::*;
    /// # use bevy_gridpath::prelude::*;
    /// let mut grid = NavGrid::new(8, 8).with_layout(GridLayout::xz(Vec2::ONE)).with_floors(2, 3.0);
    /// let landing = grid.on_floor(1, ivec2(4, 0));
    /// grid.add_link(Link::two_way(ivec2(0, 0), landing, 5.0).walked())?;
    /// assert_eq!(grid.find_path(ivec2(0, 1), landing)?.cost(), 6.0);
    /// assert_eq!(grid.cell_to_world(landing).y, 3.0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Panics
    ///
    /// Where [`set_floors`](Self::set_floors) returns an error.
    #[must_use]
    #[track_caller]
    #[doc(alias("levels", "layers", "storeys", "z-levels"))]
    pub fn with_floors(mut self, count: u32, height: f32) -> Self {
        or_panic(self.set_floors(count, height));
        self
    }

    /// Like [`with_floors`](Self::with_floors). Once a grid has several floors, only their height can
    /// change. Every order is planned again.
    pub fn set_floors(&mut self, count: u32, height: f32) -> Result<(), GridError> {
        let height = checked_floor_height(height)?;
        if self.floors() == 1 {
            let addresses = self.map.addresses().with_floors(count)?;
            addresses.check_walkers(self.kinds.len())?;
            self.map.renumber(Numbering::new(addresses));
        } else if count != self.floors() {
            return Err(GridError::HasFloors {
                count: self.floors(),
            });
        }
        self.map.floor_height = height;
        self.projection = GridProjection::new(self.layout, &self.map)?;
        self.rebuild();
        Ok(())
    }

    /// How many floors there are.
    pub fn floors(&self) -> u32 {
        self.map.addresses().floors as u32
    }

    /// The address of the cell that lies on this floor above `cell` of floor 0. Every call takes it
    /// as it takes any cell, and it stays the same when the grid grows.
    pub fn on_floor(&self, floor: u32, cell: IVec2) -> IVec2 {
        if floor >= self.floors() {
            return NO_CELL;
        }
        let address = cell.saturating_add(self.map.addresses().lift(floor as i32));
        match self.floor_of(address) {
            Some((other, _)) if other != floor => NO_CELL,
            _ => address,
        }
    }

    /// The floor of an address, and the cell of floor 0 below it. `None` outside the grid.
    pub fn floor_of(&self, cell: IVec2) -> Option<(u32, IVec2)> {
        let addresses = self.map.addresses();
        addresses.contains(cell).then(|| {
            (
                addresses.floor_near(cell) as u32,
                addresses.on_ground_floor(cell),
            )
        })
    }
}
