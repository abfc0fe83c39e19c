//! Keeps a body out of walls.

use bevy::math::{IVec2, Vec2, ivec2};

use crate::{
    graph::{
        Graph,
        spot::{Direction, Directions},
    },
    map::area,
};

/// The range of a body's distance from walls. The most still fits a door one cell wide.
const CLEARANCE: (f32, f32) = (0.02, 0.49);
/// A move is made in parts no longer than this, so that none can skip a cell.
const LONGEST_PART: f32 = 0.25;

/// The walls as one body meets them.
#[derive(Clone, Copy)]
pub struct Walls<'a> {
    graph: &'a Graph,
    /// From the centre of the body to that of its lowest, leftmost cell, which the graph knows.
    to_anchor: f32,
    clearance: f32,
}

impl<'a> Walls<'a> {
    #[inline]
    pub fn new(graph: &'a Graph, radius: f32) -> Self {
        let to_anchor = (1 - graph.profile.size) as f32 / 2.0;
        Self {
            graph,
            to_anchor,
            clearance: (radius + to_anchor).clamp(CLEARANCE.0, CLEARANCE.1),
        }
    }

    /// Where a body ends that tries to move by `shift`, sliding along walls.
    #[inline]
    pub fn slide(self, mut point: Vec2, shift: Vec2) -> Vec2 {
        if shift.length_squared() <= LONGEST_PART * LONGEST_PART {
            return match self.are_beside(point) {
                true => self.slide_part(point, shift),
                false => point + shift,
            };
        }
        let parts = (shift.length() / LONGEST_PART).ceil();
        for _ in 0..parts as u32 {
            point = self.slide_part(point, shift / parts);
        }
        point
    }

    fn slide_part(self, point: Vec2, shift: Vec2) -> Vec2 {
        let cell = area::cell_at(point + self.to_anchor);
        match self.graph.spot(cell) {
            Some(spot) if self.graph.is_open(spot) => {
                let centre = cell.as_vec2() - self.to_anchor;
                let offset =
                    self.beside_walls(self.graph.open_neighbours(spot), point - centre, shift);
                let end = centre + offset;
                if self.is_open(end) { end } else { point }
            }
            // A wall was built on it, or it is off the grid. Its path leads it out.
            _ => point + shift,
        }
    }

    #[inline]
    pub fn are_beside(self, point: Vec2) -> bool {
        let spot = self.graph.spot(area::cell_at(point + self.to_anchor));
        spot.is_none_or(|spot| self.graph.open_neighbours(spot) != Directions::ALL)
    }

    fn is_open(self, point: Vec2) -> bool {
        self.graph
            .is_walkable(area::cell_at(point + self.to_anchor))
    }

    /// Takes and returns an offset from the centre of a cell with these open neighbours.
    fn beside_walls(self, open: Directions, start: Vec2, shift: Vec2) -> Vec2 {
        let mut end = start + shift;
        let signs = end.signum();
        let quadrant = signs.as_ivec2();
        let towards: [IVec2; 3] = [ivec2(quadrant.x, 0), ivec2(0, quadrant.y), quadrant];
        let [across, along, diagonal] = towards.map(Direction::towards);
        let room = 0.5 - self.clearance;
        // A body that is too near already is not flung out, but comes no nearer.
        let limit = (start * signs).max(Vec2::splat(room));
        let depth = end.abs();

        let is_gap =
            !open.has(across) && !open.has(along) && self.graph.rules.moves(open).has(diagonal);
        if is_gap && depth.element_sum() > 2.0 * room {
            // Between two walls that touch at a corner, only the diagonal is open.
            let depth = depth.element_sum() / 2.0;
            let is_on_corner = (depth - 0.5).abs() < CLEARANCE.0;
            return signs
                * if is_on_corner {
                    0.5 + CLEARANCE.0 * shift.dot(signs).signum()
                } else {
                    depth
                };
        }
        if !open.has(across) {
            end.x = signs.x * depth.x.min(limit.x);
        }
        if !open.has(along) {
            end.y = signs.y * depth.y.min(limit.y);
        }
        if open.has(across) && open.has(along) && !open.has(diagonal) {
            let corner = signs / 2.0;
            let distance = self.clearance.min(start.distance(corner));
            if end.distance_squared(corner) < distance * distance {
                end = corner + (end - corner).normalize_or(-signs) * distance;
            }
        }
        end
    }
}
