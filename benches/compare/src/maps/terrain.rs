//! The plain map that every contestant is built from, and that their paths are judged on.

use std::{
    f64::consts::SQRT_2,
    ops::{Index, IndexMut},
};

use bevy::math::{IVec2, ivec2};
use bevy_gridpath::prelude::{CornerCutting, GridMovement};

use super::STANDARD_MOVEMENT;

pub const WALL: u8 = 0;
pub const PLAIN: u8 = 1;

/// A whole-number cost, or [`WALL`], for each cell.
#[derive(Clone)]
pub struct Terrain {
    pub size: IVec2,
    pub movement: GridMovement,
    costs: Vec<u8>,
}

impl Terrain {
    pub fn from_fn(size: IVec2, cost: impl FnMut(IVec2) -> u8) -> Self {
        Self {
            size,
            movement: STANDARD_MOVEMENT,
            costs: cells(size).map(cost).collect(),
        }
    }

    pub fn cells(&self) -> impl Iterator<Item = IVec2> + use<> {
        cells(self.size)
    }

    pub fn open_cells(&self) -> Vec<IVec2> {
        self.cells().filter(|&cell| self.is_open(cell)).collect()
    }

    /// The cell's place among [`cells`](Self::cells).
    #[inline]
    pub fn index_of(&self, cell: IVec2) -> usize {
        (cell.y * self.size.x + cell.x) as usize
    }

    #[inline]
    pub fn is_open(&self, cell: IVec2) -> bool {
        cell.cmpge(IVec2::ZERO).all() && cell.cmplt(self.size).all() && self[cell] != WALL
    }

    /// Whether the movement rule allows a single step between these cells.
    #[inline]
    pub fn allows(&self, from: IVec2, to: IVec2) -> bool {
        let step = (to - from).abs();
        if step.max_element() != 1 || !self.is_open(to) {
            return false;
        }
        let sides = [ivec2(from.x, to.y), ivec2(to.x, from.y)];
        step != IVec2::ONE
            || match self.movement {
                GridMovement::FourWay => false,
                GridMovement::Hex => to.x - from.x == from.y - to.y,
                GridMovement::EightWay(corners) => match corners {
                    CornerCutting::Never => sides.iter().all(|&side| self.is_open(side)),
                    CornerCutting::PastOneWall => sides.iter().any(|&side| self.is_open(side)),
                    CornerCutting::Always => true,
                },
            }
    }

    /// The step's length times the cost of the cell entered.
    pub fn step_cost(&self, from: IVec2, to: IVec2) -> f64 {
        let length = if from.x == to.x || from.y == to.y || self.movement == GridMovement::Hex {
            1.0
        } else {
            SQRT_2
        };
        length * f64::from(self[to])
    }

    /// The cells of the largest area that straight steps connect.
    pub fn largest_region(&self) -> Vec<IVec2> {
        let mut unvisited = self.clone();
        let regions = self.cells().map(|cell| unvisited.wall_up_region(cell));
        regions.max_by_key(Vec::len).unwrap_or_default()
    }

    fn wall_up_region(&mut self, seed: IVec2) -> Vec<IVec2> {
        let (mut region, mut pending) = (Vec::new(), vec![seed]);
        while let Some(cell) = pending.pop() {
            if self.is_open(cell) {
                self[cell] = WALL;
                region.push(cell);
                pending.extend(
                    IVec2::AXES
                        .iter()
                        .flat_map(|&axis| [cell + axis, cell - axis]),
                );
            }
        }
        region
    }
}

impl Index<IVec2> for Terrain {
    type Output = u8;

    #[inline]
    fn index(&self, cell: IVec2) -> &u8 {
        &self.costs[self.index_of(cell)]
    }
}

impl IndexMut<IVec2> for Terrain {
    fn index_mut(&mut self, cell: IVec2) -> &mut u8 {
        let index = self.index_of(cell);
        &mut self.costs[index]
    }
}

/// Every cell of a rectangle of this size at the origin, row by row.
pub fn cells(size: IVec2) -> impl Iterator<Item = IVec2> {
    (0..size.y).flat_map(move |y| (0..size.x).map(move |x| ivec2(x, y)))
}

/// The cells of the square that reaches `radius` cells from `centre`, which is one of them.
pub fn square(centre: IVec2, radius: i32) -> impl Iterator<Item = IVec2> {
    cells(IVec2::splat(2 * radius + 1)).map(move |offset| centre + offset - radius)
}
