//! Ground before which an agent waits, such as a door that takes time to open.

use bevy::prelude::*;

use crate::request::cursor::Segment;
use crate::{map::cells::Map, request::path::Path, topology::area};

/// An agent stops this far before the side of such a cell, which is the middle of its own. In cells.
const STANDOFF: f32 = 0.5;
/// If a link leads there, it stops this far before the middle of the entrance, where it would take it.
const LINK_STANDOFF: f32 = 0.2;
/// Having waited, it may enter such ground up to this many cells from the cell that it waited for.
const DOOR_WIDTH: u32 = 2;

/// This is saved with the agent.
#[derive(Clone, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Doors {
    pub terrains: Vec<String>,
    /// The cell for which it has waited, until it is on such ground or has gone away.
    pub admitted: Option<IVec2>,
}

impl Doors {
    /// A cell of such ground under a body.
    fn under(&self, map: &Map, anchor: IVec2, size: i32) -> Option<IVec2> {
        let is_door = |&cell: &IVec2| {
            map.contains(cell)
                && self
                    .terrains
                    .iter()
                    .any(|it| it == map.terrains.name(map.terrain(cell)))
        };
        area::cells(area::footprint(anchor, size)).find(is_door)
    }

    /// The cell for which a body must wait before this step.
    pub fn before_step(&self, map: &Map, from: IVec2, to: IVec2, size: i32) -> Option<IVec2> {
        let door = self
            .under(map, to, size)
            .filter(|_| self.under(map, from, size).is_none())?;
        self.admitted
            .is_none_or(|it| it.chebyshev_distance(door) > DOOR_WIDTH)
            .then_some(door)
    }

    /// Takes note of the cell that the body is on.
    pub fn note_cell(&mut self, map: &Map, cell: IVec2, size: i32) {
        let has_entered = self.admitted.is_some() && self.under(map, cell, size).is_some();
        let is_near = |door: IVec2| {
            let mut exits = area::cells(area::footprint(door - (size - 1), size));
            door.chebyshev_distance(cell) <= DOOR_WIDTH + size as u32
                || exits.any(|exit| map.links.get(cell, exit).is_some())
        };
        self.admitted.take_if(|door| has_entered || !is_near(*door));
    }

    /// The next cell for which it must wait, if it has to stop within `horizon`, and how far it can walk
    /// until then. Lengths are in the space of the grid.
    pub fn ahead(&self, map: &Map, path: &Path, size: i32, horizon: f32) -> Option<(IVec2, f32)> {
        let (projection, mut last, mut walked) = (&path.plan.projection, path.cell(), 0.0);
        for Segment { index, from, to } in path.segments_ahead() {
            if path.plan.line.is_link_exit(index) {
                let exit = projection.shape.cell_at(to);
                let distance = walked - LINK_STANDOFF * projection.span(Vec2::X).length();
                if let Some(door) =
                    self.before_step(map, std::mem::replace(&mut last, exit), exit, size)
                {
                    return (distance <= horizon).then_some((door, distance.max(0.0)));
                }
                continue;
            }
            let length = projection.span(to - from).length();
            let standoff =
                STANDOFF * length / projection.shape.length(to - from).max(f32::MIN_POSITIVE);
            for crossing in projection
                .shape
                .crossings(from, to)
                .filter(|it| it.is_entered(from, to))
            {
                let distance = walked + length * crossing.enters - standoff;
                if distance > horizon {
                    return None;
                } else if let Some(door) = self.before_step(
                    map,
                    std::mem::replace(&mut last, crossing.cell),
                    crossing.cell,
                    size,
                ) {
                    return Some((door, distance.max(0.0)));
                }
            }
            walked += length;
        }
        None
    }
}
