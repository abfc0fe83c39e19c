//! What each goal asks for, on a model.

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use super::{ALWAYS, HEX, Model, cells, gap, sides, single};

impl Model {
    /// Whether the goal's condition holds for a body on `cell`. One that the search picks holds anywhere.
    pub fn is_at(&self, goal: &Goal, cell: IVec2) -> bool {
        let body = self.kind.footprint(cell);
        let touches = |&thing: &IRect| {
            let reaches = |to| {
                gap(self.kind.footprint(to), thing) == IVec2::ZERO
                    && self.allows(cell, to)
                    && !self.straddles(to)
            };
            let steps = match self.movement {
                HEX => sides(HEX),
                _ => &[gap(body, thing) * (thing.min - cell).signum()],
            };
            gap(body, thing) != IVec2::ZERO && steps.iter().any(|step| reaches(cell + step))
        };
        match *goal {
            Goal::Cell(goal) => cell == goal,
            Goal::AnyOf(ref goals) => goals.contains(&cell),
            Goal::NextTo(ref thing) => touches(thing),
            Goal::NextToAny(ref things) => things.iter().any(touches),
            Goal::Within { cell, distance } => {
                let away = |eye: &IVec2| self.length_squared(eye - cell);
                let eye = cells(body).min_by_key(away).unwrap();
                self.floors.contains(cell)
                    && (away(&eye) as f32).sqrt() <= distance
                    && self.sees(eye, cell)
            }
            Goal::AwayFrom { .. } | Goal::Wander { .. } => true,
        }
    }

    pub fn has_route(&self, start: IVec2, goal: &Goal) -> bool {
        let costs = self.costs_from(start);
        costs.iter().any(|(cell, _)| self.is_at(goal, cell))
    }

    /// Whether `start` is open, and no cell that can be reached from it is nearer to the goal.
    pub fn is_nearest(&self, start: IVec2, goal: &Goal) -> bool {
        let areas = match *goal {
            Goal::Cell(cell) | Goal::Within { cell, .. } => vec![single(cell)],
            Goal::AnyOf(ref cells) => cells.iter().copied().map(single).collect(),
            Goal::NextTo(thing) => vec![thing],
            Goal::NextToAny(ref things) => things.clone(),
            Goal::AwayFrom { .. } | Goal::Wander { .. } => Vec::new(),
        };
        let distance = |cell| {
            let body = self.kind.footprint(cell);
            areas.iter().map(|&it| self.remoteness(body, it)).min()
        };
        let costs = self.costs_from(start);
        costs.iter().map(|(cell, _)| distance(cell)).min() == Some(distance(start))
    }

    /// From centre to centre. The two cells themselves may be solid.
    pub fn sees(&self, from: IVec2, to: IVec2) -> bool {
        self.floors.number(from) == self.floors.number(to)
            && match self.movement {
                HEX => [1, -1]
                    .iter()
                    .any(|&nudge| self.sees_over_hexes(from, to, nudge)),
                _ => self.sees_over_squares(from, to),
            }
    }

    /// A corner that is on the line counts as left of it if `nudge` is 1, and as right of it if -1.
    fn sees_over_hexes(&self, from: IVec2, to: IVec2, nudge: i32) -> bool {
        let (steps, mut cell) = (sides(HEX), from);
        while cell != to {
            // In thirds of a cell, the corner that follows a side.
            let corner = |side: usize| 3 * (cell - from) + steps[side % 6] + steps[(side + 1) % 6];
            let is_left = |side| 2 * (to - from).perp_dot(corner(side)) + nudge > 0;
            let next = cell
                + steps[(0..6)
                    .find(|&side| is_left(side) && !is_left(side + 5))
                    .unwrap()];
            if self.has_thin_wall(cell, next) || (next != to && self.is_solid(next)) {
                return false;
            }
            cell = next;
        }
        true
    }

    fn sees_over_squares(&self, from: IVec2, to: IVec2) -> bool {
        let (span, mut cell) = ((to - from).abs(), from);
        while cell != to {
            // Which of the next two borders the line meets first.
            let [x, y] = (((cell - from).abs() * 2 + 1) * span.yx()).to_array();
            let next = cell + (to - from).signum() * ivec2((x <= y).into(), (y <= x).into());
            let sides = [cell.with_x(next.x), cell.with_y(next.y)];
            let is_shut = |&side: &IVec2| {
                (self.movement != ALWAYS && self.is_solid(side))
                    || self.has_thin_wall(cell, side)
                    || self.has_thin_wall(side, next)
            };
            let is_pinched = x == y && sides.iter().all(is_shut);
            if is_pinched || self.has_thin_wall(cell, next) || (next != to && self.is_solid(next)) {
                return false;
            }
            cell = next;
        }
        true
    }
}
