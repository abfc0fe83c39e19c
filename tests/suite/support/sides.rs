//! The sides of squares and hexes, and the edges on them.

use bevy::{platform::collections::HashSet, prelude::*};
use bevy_gridpath::prelude::*;

use super::{Floors, HEX, Model, NEVER, cells, gap};

/// The steps across the sides of a cell, anticlockwise.
pub fn sides(movement: GridMovement) -> &'static [IVec2] {
    const HEXES: [IVec2; 6] = [
        ivec2(1, 0),
        ivec2(0, 1),
        ivec2(-1, 1),
        ivec2(-1, 0),
        ivec2(0, -1),
        ivec2(1, -1),
    ];
    match movement {
        HEX => &HEXES,
        _ => &[IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y],
    }
}

/// Each step, as two cells, that an edge bars.
pub fn barred_steps(grid: &NavGrid) -> HashSet<[IVec2; 2]> {
    let steps = |cell| {
        sides(grid.movement())
            .iter()
            .map(move |side| [cell, cell + side])
    };
    let all = Floors::from(grid).cells().flat_map(steps);
    all.filter(|&[from, to]| grid.edge(from, to) == Some(Edge::Wall))
        .collect()
}

impl Model {
    pub fn has_thin_wall(&self, one: IVec2, other: IVec2) -> bool {
        self.barred.contains(&[one, other]) && self.barred.contains(&[other, one])
    }

    /// The barred steps that begin in an area.
    pub fn barred_in(&self, area: IRect) -> impl Iterator<Item = [IVec2; 2]> {
        let steps = |cell| {
            sides(self.movement)
                .iter()
                .map(move |side| [cell, cell + side])
        };
        cells(area)
            .flat_map(steps)
            .filter(|step| self.barred.contains(step))
    }

    /// Whether there is a thin wall under a body on this cell.
    pub fn straddles(&self, cell: IVec2) -> bool {
        let body = self.kind.footprint(cell);
        let is_split = |one| cells(body).any(|other| self.has_thin_wall(one, other));
        self.kind.size > 1 && !self.barred.is_empty() && cells(body).any(is_split)
    }

    /// Whether edges bar the body's step to a neighbour.
    pub fn bars(&self, from: IVec2, to: IVec2) -> bool {
        if self.barred.is_empty() {
            return false;
        } else if sides(self.movement).contains(&(to - from)) {
            let mut under = cells(self.kind.footprint(from));
            return under.any(|cell| self.barred.contains(&[cell, cell + to - from]));
        }
        let ways = [from.with_x(to.x), from.with_y(to.y)];
        let [one, other] = ways.map(|side| self.bars(from, side) || self.bars(side, to));
        if self.movement == NEVER {
            one || other
        } else {
            one && other
        }
    }

    /// The square of the length between two centres, where neighbours are 1 apart.
    pub fn length_squared(&self, span: IVec2) -> i32 {
        span.length_squared()
            + if self.movement == HEX {
                span.x * span.y
            } else {
                0
            }
    }

    /// The floors between two areas, and then the squared distance between their nearest cells.
    pub fn remoteness(&self, from: IRect, to: IRect) -> (i32, i32) {
        let floors = self.floors.number(to.min) - self.floors.number(from.min);
        let lift = self.floors.lift(floors);
        let from = IRect::from_corners(from.min + lift, from.max + lift);
        if self.movement != HEX {
            return (floors.abs(), gap(from, to).length_squared());
        }
        let spans = cells(from).flat_map(|one| cells(to).map(move |other| other - one));
        (
            floors.abs(),
            spans.map(|it| self.length_squared(it)).min().unwrap(),
        )
    }
}
