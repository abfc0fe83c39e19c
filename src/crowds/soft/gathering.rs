//! Decides when a body has arrived although others are on its goal.
//!
//! It has when it touches one that has gathered there, and is within the disc that all of those
//! would fill. Further out it pushes on, so that a group forms a ring and not a queue.

use bevy::{
    math::{IVec2, Vec2},
    platform::collections::HashMap,
};

use super::{
    body::{Body, Role},
    solver::{Solver, TOUCHING},
};
use crate::{grid::NavGrid, requests::path::Path};

/// The share of the ground that a group at ease covers.
const PACKING: f32 = 0.6;
/// A path over open ground is no longer than this many times the straight line.
const LONGEST_DETOUR: f32 = 1.5;

/// The cell at the end of a body's path.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Tie {
    #[default]
    None,
    BoundFor(IVec2),
    GatheredAt(IVec2),
}

/// What a body that is bound for a cell is touching.
#[derive(Clone, Copy)]
enum Touch {
    Nothing,
    Gathered,
    /// A solid body that leaves it no room on the cell. Their centres get this near.
    Occupant(f32),
}

/// Those who have gathered at one cell.
struct Group {
    squared_radii: f32,
    diameters: f32,
    /// How far the innermost is from the cell, which a solid body may have taken.
    hollow: f32,
}

#[derive(Default)]
pub struct Gatherings {
    /// For each of the solver's bodies.
    pub ties: Vec<Tie>,
    touches: Vec<Touch>,
    groups: HashMap<IVec2, Group>,
}

impl Gatherings {
    pub fn note_contacts(&mut self, solver: &Solver, grid: &NavGrid) {
        self.touches.clear();
        self.touches.resize(self.ties.len(), Touch::Nothing);
        self.groups.clear();
        for pair in solver.contacts.iter().flat_map(|&[a, b]| [[a, b], [b, a]]) {
            let [me, other] = pair.map(|index| index as usize);
            let Tie::BoundFor(cell) = self.ties[me] else {
                continue;
            };
            let (body, touched) = (&solver.bodies[me], &solver.bodies[other]);
            let is_gathered = self.ties[other] == Tie::GatheredAt(cell);
            let spacing = body.radius + touched.radius;
            if !(is_gathered || touched.role == Role::Solid)
                || body.point.distance(touched.point) > spacing + TOUCHING
            {
                continue;
            }
            if touched.role == Role::Solid
                && touched.point.distance(centre(cell, body, grid)) < spacing
            {
                self.touches[me] = Touch::Occupant(spacing);
            } else if is_gathered && matches!(self.touches[me], Touch::Nothing) {
                self.touches[me] = Touch::Gathered;
                self.groups.insert(cell, Group::EMPTY);
            }
        }
        if self.groups.is_empty() {
            return;
        }
        for (tie, body) in self.ties.iter().zip(&solver.bodies) {
            if let &Tie::GatheredAt(cell) = tie
                && let Some(group) = self.groups.get_mut(&cell)
            {
                group.squared_radii += body.radius * body.radius;
                group.diameters += 2.0 * body.radius + TOUCHING;
                group.hollow = group
                    .hollow
                    .min(body.point.distance(centre(cell, body, grid)));
            }
        }
    }

    /// Whether the body of this index is as near to the end of its path as it need be.
    #[inline]
    pub fn is_there(&self, index: usize, body: &Body, path: &Path, grid: &NavGrid) -> bool {
        let (Role::Walking, Tie::BoundFor(cell)) = (body.role, self.ties[index]) else {
            return false;
        };
        let reach = match self.touches[index] {
            Touch::Nothing => return false,
            Touch::Occupant(spacing) => 2.0 * spacing,
            Touch::Gathered => self.groups[&cell].reach(body) + body.radius,
        } + TOUCHING;
        // The way there must be short too, or a wall lies between.
        let longest_way = LONGEST_DETOUR * reach * grid.layout().cell_length();
        body.point.distance(centre(cell, body, grid)) <= reach
            && path.distance_left() <= longest_way
    }
}

impl Group {
    const EMPTY: Self = Self {
        squared_radii: 0.0,
        diameters: 0.0,
        hollow: f32::MAX,
    };

    /// How far from the cell its edge may be.
    fn reach(&self, newcomer: &Body) -> f32 {
        // It may have had to form a line, as in a corridor.
        if newcomer.is_jammed() {
            return self.hollow + self.diameters;
        }
        let hollow = self.hollow.min(self.diameters);
        (hollow * hollow + self.squared_radii / PACKING).sqrt()
    }
}

/// Where the body's centre is when it stands on the cell.
fn centre(cell: IVec2, body: &Body, grid: &NavGrid) -> Vec2 {
    let size = grid.walker_at(body.walker).atlas.graph.profile.size;
    cell.as_vec2() + (size - 1) as f32 / 2.0
}
