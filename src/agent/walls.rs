//! Keeps a body out of walls.

use bevy::math::{IVec2, Vec2, ivec2};

use crate::{
    graph::view::View,
    smoothing::clearance::Disc,
    topology::{
        area,
        direction::{Direction, Directions},
        line,
    },
};

/// The range of a body's distance from walls. The most still fits a door one cell wide.
const CLEARANCE: (f32, f32) = (0.02, 0.49);
/// A move is made in parts no longer than this, so that none can skip a cell.
const LONGEST_PART: f32 = 0.25;

/// The walls as one body meets them. Points are in the cell space of its kind of walker.
#[derive(Clone, Copy)]
pub struct Walls<'a> {
    view: View<'a>,
    clearance: f32,
}

impl<'a> Walls<'a> {
    #[inline]
    pub fn new(view: View<'a>, radius: f32) -> Self {
        Self {
            view,
            clearance: radius.clamp(CLEARANCE.0, CLEARANCE.1),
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
        let cell = area::cell_at(point);
        match self.view.graph.node(cell) {
            Some(node) if self.view.is_open(node) => {
                let centre = cell.as_vec2();
                let offset =
                    self.beside_walls(self.view.open_neighbours(node), point - centre, shift);
                let end = centre + offset;
                if self.is_open(end) { end } else { point }
            }
            // A wall was built on it, or it is off the grid. Its path leads it out.
            _ => point + shift,
        }
    }

    #[inline]
    pub fn are_beside(self, point: Vec2) -> bool {
        let node = self.view.graph.node(area::cell_at(point));
        node.is_none_or(|node| self.view.open_neighbours(node) != Directions::ALL)
    }

    pub fn is_open(self, point: Vec2) -> bool {
        self.view.is_walkable(area::cell_at(point))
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

        let is_gap = !open.has(across)
            && !open.has(along)
            && self.view.graph.rules.moves(open).has(diagonal);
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

/// Whether a body can go straight from one point to the other. One that `slides` along walls may
/// clip their corners on the way.
pub fn is_passable(view: View, from: Vec2, to: Vec2, slides: bool) -> bool {
    if (Disc { view, radius: 0.0 }).clears(from, to) {
        return true;
    }
    let mut last = area::cell_at(from);
    view.is_walkable(last)
        && line::crossings(from, to).all(|crossing| {
            let cell = crossing.cell;
            if !view.is_walkable(cell) {
                return crossing.leaves < 1.0 && (slides || !crossing.is_entered(from, to));
            }
            let before = std::mem::replace(&mut last, cell);
            let [a, b] = [before.with_x(cell.x), before.with_y(cell.y)]
                .map(|side| u8::from(view.is_walkable(side)));
            before.chebyshev_distance(cell) <= 1
                && (a + b + u8::from(slides) >= 2
                    || view.graph.rules.movement.allows_diagonal(a + b))
        })
}
