//! Line of sight between cells.

use crate::topology::{direction::Direction, hex, line::Crossing, shape::CellShape};
use bevy::math::{IRect, IVec2, ivec2};

use super::cells::Map;
use crate::topology::line;

/// Less than the distance from any line between centres to a corner that it misses.
const NUDGE: f64 = 1e-6;

/// What lies between two cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sight {
    /// Nothing.
    Clear,
    /// This solid cell, which is the first that the line meets. Or the cell behind a thin wall, or
    /// one that is on another floor.
    Blocked(IVec2),
}

impl Map {
    /// Looks from centre to centre. The two cells themselves may be solid.
    pub fn sight(&self, from: IVec2, to: IVec2, own_obstacle: Option<IRect>) -> Sight {
        self.sight_among(from, to, |cell| self.is_solid(cell, own_obstacle))
    }

    /// The same, as if these cells were the solid ones.
    pub fn sight_among(&self, from: IVec2, to: IVec2, is_solid: impl Fn(IVec2) -> bool) -> Sight {
        let addresses = self.addresses();
        if addresses.floor_near(from) != addresses.floor_near(to) {
            return Sight::Blocked(to);
        }
        if self.movement.shape() == CellShape::Square {
            return self.look(line::crossings(from.as_vec2(), to.as_vec2()), to, &is_solid);
        }
        // A line along the sides of hexes is clear if it is so to their left or to their right.
        let look = |side: f64| {
            let nudge = (to.as_dvec2() - from.as_dvec2()).normalize_or_zero().perp() * side;
            self.look(
                hex::crossings(from.as_dvec2() + nudge, to.as_dvec2() + nudge),
                to,
                &is_solid,
            )
        };
        match look(NUDGE) {
            Sight::Blocked(_) if look(-NUDGE) == Sight::Clear => Sight::Clear,
            sight => sight,
        }
    }

    #[inline]
    fn look(
        &self,
        line: impl Iterator<Item = Crossing>,
        to: IVec2,
        is_solid: impl Fn(IVec2) -> bool,
    ) -> Sight {
        let is_walled = |from: IVec2, to: IVec2| {
            self.has_edges() && self.walled(from).has(Direction::towards(to - from))
        };
        let mut cells = line.map(|crossing| crossing.cell);
        let mut previous = cells.next().unwrap_or(to);
        for cell in cells {
            if self.movement.shape() == CellShape::Square && cell.cmpne(previous).all() {
                let sides = [ivec2(cell.x, previous.y), ivec2(previous.x, cell.y)];
                let is_shut = |&side: &IVec2| {
                    (!self.movement.allows_diagonal(0) && is_solid(side))
                        || is_walled(previous, side)
                        || is_walled(side, cell)
                };
                if sides.iter().all(is_shut) {
                    return Sight::Blocked(
                        sides.into_iter().find(|&it| is_solid(it)).unwrap_or(cell),
                    );
                }
            } else if is_walled(previous, cell) {
                return Sight::Blocked(cell);
            }
            if cell != to && is_solid(cell) {
                return Sight::Blocked(cell);
            }
            previous = cell;
        }
        Sight::Clear
    }
}
