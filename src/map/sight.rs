//! Line of sight between cells.

use bevy::math::{IRect, IVec2, ivec2};

use super::cells::Map;
use crate::topology::line;

/// What lies between two cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sight {
    /// Nothing.
    Clear,
    /// This solid cell, which is the first that the line meets.
    Blocked(IVec2),
}

impl Map {
    /// Looks from centre to centre. The two cells themselves may be solid.
    pub fn sight(&self, from: IVec2, to: IVec2, own_obstacle: Option<IRect>) -> Sight {
        self.sight_among(from, to, |cell| self.is_solid(cell, own_obstacle))
    }

    /// The same, as if these cells were the solid ones.
    pub fn sight_among(&self, from: IVec2, to: IVec2, is_solid: impl Fn(IVec2) -> bool) -> Sight {
        let mut previous = from;
        for crossing in line::crossings(from.as_vec2(), to.as_vec2()).skip(1) {
            let cell = crossing.cell;
            let sides = [ivec2(cell.x, previous.y), ivec2(previous.x, cell.y)];
            let between_walls = cell.cmpne(previous).all()
                && !self.movement.allows_diagonal(0)
                && sides.iter().all(|&side| is_solid(side));
            if between_walls {
                return Sight::Blocked(sides[0]);
            }
            if cell != to && is_solid(cell) {
                return Sight::Blocked(cell);
            }
            previous = cell;
        }
        Sight::Clear
    }
}
