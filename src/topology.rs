//! The geometry of square cells: neighbours, rectangles, lines, and the cell under a point.

pub mod area;
pub mod direction;
pub mod line;
pub mod movement;
