//! Keeps a body out of walls.

use crate::smoothing::contact::barred;
use crate::{graph::node::NodeId, smoothing::contact::crosses_edge, topology::shape::CellShape};
use bevy::math::{IVec2, Vec2, ivec2};

use crate::{
    graph::view::View,
    smoothing::clearance::Disc,
    topology::direction::{Direction, Directions},
};

/// The range of a body's distance from walls. The most still fits a door one cell wide.
const CLEARANCE: (f32, f32) = (0.02, 0.49);
/// The most for hexes, whose doors are narrower.
const HEX_CLEARANCE: f32 = 0.2;
/// A move is made in parts no longer than this, so that none can skip a cell.
const LONGEST_PART: f32 = 0.25;

/// The walls as one body meets them. Points are in the cell space of its kind of walker.
#[derive(Clone, Copy)]
pub struct Walls<'a> {
    view: View<'a>,
    clearance: f32,
    /// Where the body is heading. It passes a one-way edge only on the way there, never by a push.
    waypoint: Option<Vec2>,
}

impl<'a> Walls<'a> {
    #[inline]
    pub fn new(view: View<'a>, radius: f32) -> Self {
        Self {
            view,
            clearance: radius.clamp(CLEARANCE.0, CLEARANCE.1),
            waypoint: None,
        }
    }

    #[inline]
    pub fn heading_for(self, waypoint: Vec2) -> Self {
        Self {
            waypoint: Some(waypoint),
            ..self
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
        let cell = self.view.cell_at(point);
        match self.view.graph.node(cell) {
            Some(node) if self.view.is_open(node) => {
                let centre = cell.as_vec2();
                let (start, barred) = (point - centre, self.barred(node, point));
                let end = centre
                    + match self.view.shape() {
                        CellShape::Square => self.among_squares(node, barred, start, shift),
                        CellShape::Hex => {
                            self.among_hexes(self.view.moves(node) & !barred, start, shift)
                        }
                    };
                let step = self.view.cell_at(end) - cell;
                let is_barred = step != IVec2::ZERO && barred.has(Direction::towards(step));
                if self.is_open(end) && !is_barred {
                    end
                } else {
                    point
                }
            }
            // A wall was built on it, or it is off the grid. Its path leads it out.
            _ => point + shift,
        }
    }

    #[inline]
    pub fn are_beside(self, point: Vec2) -> bool {
        let node = self.view.graph.node(self.view.cell_at(point));
        node.is_none_or(|node| {
            self.view.open_neighbours(node) != Directions::ALL || self.view.graph.is_near_edge(node)
        })
    }

    pub fn is_open(self, point: Vec2) -> bool {
        self.view.is_walkable(self.view.cell_at(point))
    }

    /// The fraction of a line that a point can travel before it meets a wall or an edge.
    pub fn free_run(self, from: Vec2, to: Vec2) -> f32 {
        let mut last = self.view.cell_at(from);
        let mut crossings = self.view.shape().crossings(from, to);
        let wall = crossings.find(|it| {
            let before = std::mem::replace(&mut last, it.cell);
            it.cell != before
                && (!self.view.is_walkable(it.cell)
                    || barred(self.view, before).has(Direction::towards(it.cell - before)))
        });
        wall.map_or(1.0, |it| it.enters)
    }

    /// The steps that edges keep a body at `point` from.
    #[inline]
    fn barred(self, node: NodeId, point: Vec2) -> Directions {
        let (barred, shape) = (self.view.barred(node), self.view.shape());
        let one_way = self.view.graph.barriers().inward(node) & !barred;
        if one_way == Directions::NONE {
            return barred;
        }
        let next = self
            .waypoint
            .and_then(|to| shape.crossings(point, to).nth(1));
        let step = next.map_or(IVec2::ZERO, |it| it.cell - self.view.graph.cell(node));
        let is_on_the_way = |side: Direction| match shape {
            CellShape::Square => side.offset().dot(step) > 0,
            CellShape::Hex => side.offset() == step,
        };
        barred | (one_way & !Directions::such_that(is_on_the_way))
    }

    /// Takes and returns an offset from the centre of a hex that may be left in these directions.
    fn among_hexes(self, open: Directions, start: Vec2, shift: Vec2) -> Vec2 {
        let (shape, room) = (CellShape::Hex, 0.5 - self.clearance.min(HEX_CLEARANCE));
        let [start, mut end] = [start, start + shift].map(|it| shape.to_plane(it));
        // Twice, as in a corner one side pushes it into the other.
        for side in (shape.sides() & !open).chain(shape.sides() & !open) {
            let normal = shape.normal(side);
            end -= normal * (end.dot(normal) - start.dot(normal).max(room)).max(0.0);
        }
        shape.to_cell_space(end)
    }

    /// The same for a square.
    fn among_squares(self, node: NodeId, barred: Directions, start: Vec2, shift: Vec2) -> Vec2 {
        let mut open = self.view.open_neighbours(node);
        let mut end = start + shift;
        let signs = end.signum();
        let quadrant = signs.as_ivec2();
        let towards: [IVec2; 3] = [ivec2(quadrant.x, 0), ivec2(0, quadrant.y), quadrant];
        let [across, along, diagonal] = towards.map(Direction::towards);
        let room = 0.5 - self.clearance;
        // A body that is too near already is not flung out, but comes no nearer.
        let limit = (start * signs).max(Vec2::splat(room));
        let depth = end.abs();

        let may_cut = (self.view.graph.rules.moves(open) & !barred).has(diagonal);
        let mut is_gap = may_cut && !open.has(across) && !open.has(along);
        let mut way_round = Vec2::ZERO;
        if self.view.graph.is_near_edge(node) {
            open = open & !(barred & Directions::STRAIGHT);
            let is_fenced = |first, second| self.view.barred(node.step(first)).has(second);
            let ways = [(across, along), (along, across)];
            if ways.iter().any(|&(first, second)| is_fenced(first, second)) {
                open = open & !Directions::NONE.with(diagonal);
            }
            // Head on at the end of a thin wall, it could as well slide off to the wrong side.
            let corner = self.view.graph.cell(node).as_vec2() + signs / 2.0;
            if may_cut
                && self
                    .waypoint
                    .is_some_and(|it| ((it - corner) * signs).min_element() > 0.0)
            {
                let free = ways
                    .iter()
                    .filter(|&&(first, second)| !is_fenced(first, second));
                way_round = free
                    .map(|(first, second)| (first.offset() - second.offset()).as_vec2())
                    .sum();
            }
            let is_aimed = (shift * signs).min_element() > shift.abs().max_element() / 2.0;
            is_gap |= may_cut
                && is_aimed
                && ways
                    .iter()
                    .all(|&(first, second)| !open.has(first) || is_fenced(first, second));
        }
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
                end = corner
                    + (end - corner + way_round * shift.length() / 2.0).normalize_or(-signs)
                        * distance;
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
    let mut last = view.cell_at(from);
    view.is_walkable(last)
        && to.is_finite()
        && !crosses_edge(view, from, to)
        && view.shape().crossings(from, to).all(|crossing| {
            let cell = crossing.cell;
            if !view.is_walkable(cell) {
                return crossing.leaves < 1.0 && (slides || !crossing.is_entered(from, to));
            }
            let before = std::mem::replace(&mut last, cell);
            if view.shape() == CellShape::Hex {
                return view.shape().length_squared(cell - before) <= 1;
            }
            let [a, b] = [before.with_x(cell.x), before.with_y(cell.y)]
                .map(|side| u8::from(view.is_walkable(side)));
            before.chebyshev_distance(cell) <= 1
                && (a + b + u8::from(slides) >= 2
                    || view.graph.rules.movement.allows_diagonal(a + b))
        })
}
