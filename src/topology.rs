//! The geometry of squares and hexes: neighbours, rectangles, lines, and the cell under a point.

pub mod area;
pub mod direction;
pub mod hex;
pub mod line;
pub mod movement;
pub mod shape;
