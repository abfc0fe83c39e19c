//! What each goal asks for, on a model.

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use super::{ALWAYS, Model, gap, single};

impl Model {
    /// Whether the goal's condition holds for a body on `cell`. One that the search picks holds anywhere.
    pub fn is_at(&self, goal: &Goal, cell: IVec2) -> bool {
        let body = self.kind.footprint(cell);
        let touches = |&thing: &IRect| {
            self.allows(cell, cell + gap(body, thing) * (thing.min - cell).signum())
        };
        match *goal {
            Goal::Cell(goal) => cell == goal,
            Goal::AnyOf(ref goals) => goals.contains(&cell),
            Goal::NextTo(ref thing) => touches(thing),
            Goal::NextToAny(ref things) => things.iter().any(touches),
            Goal::Within { cell, distance } => {
                let eye = cell.clamp(body.min, body.max);
                self.bounds.contains(cell)
                    && (eye - cell).as_vec2().length() <= distance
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
            let gaps = areas.iter().map(|&it| gap(self.kind.footprint(cell), it));
            gaps.map(IVec2::length_squared).min()
        };
        let costs = self.costs_from(start);
        costs.iter().map(|(cell, _)| distance(cell)).min() == Some(distance(start))
    }

    /// From centre to centre. The two cells themselves may be solid.
    fn sees(&self, from: IVec2, to: IVec2) -> bool {
        let (span, mut cell) = ((to - from).abs(), from);
        while cell != to {
            // Which of the next two borders the line meets first.
            let [x, y] = (((cell - from).abs() * 2 + 1) * span.yx()).to_array();
            let next = cell + (to - from).signum() * ivec2((x <= y).into(), (y <= x).into());
            let sides = [cell.with_x(next.x), cell.with_y(next.y)];
            let is_pinched =
                x == y && self.movement != ALWAYS && sides.iter().all(|&it| self.is_solid(it));
            if is_pinched || (next != to && self.is_solid(next)) {
                return false;
            }
            cell = next;
        }
        true
    }
}
