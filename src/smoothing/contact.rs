//! Where a body meets the sides of cells: thin walls, one-way edges, and closed hexes.

use crate::topology::shape::CellShape;
use bevy::prelude::*;

use crate::{
    graph::view::View,
    topology::{
        area,
        direction::{Direction, Directions},
        line,
    },
};

/// A larger body is kept this far from sides, in cells. The work grows with the square of it.
const LARGEST_RADIUS: f32 = 4.0;
/// A body up to this size touches only sides that touch the cell it is in.
const SMALL_RADIUS: f32 = 0.5;

/// The fraction of a line at which a body enters the first cell that is near a contact with one of
/// the `solid` sides.
pub fn first_contact(
    view: View,
    from: Vec2,
    to: Vec2,
    radius: f32,
    solid: impl Fn(IVec2) -> Directions,
) -> Option<f32> {
    let (shape, radius) = (view.shape(), radius.min(LARGEST_RADIUS));
    let ring = if radius <= SMALL_RADIUS {
        1
    } else {
        shape.along_axis(radius) as i32 + 2
    };
    let is_in_the_open = |cell| {
        view.graph.node(cell).is_some_and(|node| {
            let is_walled = shape == CellShape::Hex
                && !(view.is_open(node)
                    && view.open_neighbours(node) | !Directions::HEX == Directions::ALL);
            ring == 1 && !is_walled && !view.is_near_edge(node) && !view.is_altered(node)
        })
    };
    let touches = |cell: IVec2| {
        // From the cell, as the coordinates of a far one are coarse.
        let line = || [from, to].map(|end| shape.to_plane(end - cell.as_vec2()));
        (solid(cell) & shape.sides())
            .any(|side| line::come_within(line(), shape.ends_of(side), radius))
    };
    let mut near = shape
        .crossings(from, to)
        .filter(|it| !is_in_the_open(it.cell));
    Some(
        near.find(|it| area::cells(area::widened(area::single(it.cell), ring)).any(touches))?
            .enters,
    )
}

/// The steps that edges bar from a cell, which may be out of bounds.
#[inline]
pub fn barred(view: View, cell: IVec2) -> Directions {
    view.graph
        .node(cell)
        .map_or(Directions::NONE, |node| view.barred(node))
}

/// Whether a point that moves along the line passes an edge that bars it.
pub fn crosses_edge(view: View, from: Vec2, to: Vec2) -> bool {
    let entered = view
        .shape()
        .crossings(from, to)
        .filter(|it| it.is_entered(from, to));
    let (mut cells, mut last) = (entered.map(|it| it.cell), view.cell_at(from));
    view.graph.barriers().exist()
        && cells.any(|cell| {
            let before = std::mem::replace(&mut last, cell);
            cell != before && barred(view, before).has(Direction::towards(cell - before))
        })
}
