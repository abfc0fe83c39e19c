//! The cells of a grid, on all of its floors.

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use super::cells;

/// Equal rectangles, each `stride` rows after the one below it.
#[derive(Clone, Copy, Debug)]
pub struct Floors {
    ground: IRect,
    pub count: i32,
    stride: i32,
}

impl From<IRect> for Floors {
    fn from(ground: IRect) -> Self {
        Self {
            ground,
            count: 1,
            stride: 0,
        }
    }
}

impl From<&NavGrid> for Floors {
    fn from(grid: &NavGrid) -> Self {
        let ground = grid.bounds();
        let above = grid.on_floor(1.min(grid.floors() - 1), ground.min);
        Self {
            ground,
            count: grid.floors() as i32,
            stride: above.y - ground.min.y,
        }
    }
}

impl Floors {
    pub fn inflate(mut self, margin: i32) -> Self {
        self.ground = self.ground.inflate(margin);
        self
    }

    /// From a cell to the one that many floors above it.
    pub fn lift(self, floors: i32) -> IVec2 {
        ivec2(0, floors * self.stride)
    }

    pub fn floor(self, floor: i32) -> IRect {
        IRect::from_corners(
            self.ground.min + self.lift(floor),
            self.ground.max + self.lift(floor),
        )
    }

    /// The floor that a cell is on, or just outside of.
    pub fn number(self, cell: IVec2) -> i32 {
        let is_above = |&floor: &i32| cell.y > self.floor(floor).center().y - self.stride / 2;
        (1..self.count).filter(is_above).count() as i32
    }

    pub fn around(self, cell: IVec2) -> IRect {
        self.floor(self.number(cell))
    }

    pub fn contains(self, cell: IVec2) -> bool {
        self.index(cell).is_some()
    }

    pub fn cells(self) -> impl Iterator<Item = IVec2> + Clone {
        (0..self.count).flat_map(move |floor| cells(self.floor(floor)))
    }

    /// The position of a cell among [`Self::cells`].
    pub fn index(self, cell: IVec2) -> Option<usize> {
        let (floor, size) = (self.number(cell), self.ground.size() + 1);
        let area = self.floor(floor);
        let local = area.contains(cell).then(|| cell - area.min)?;
        Some(((floor * size.y + local.y) * size.x + local.x) as usize)
    }
}
