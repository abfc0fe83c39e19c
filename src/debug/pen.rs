//! Shapes in cell space, so that they lie in the grid's plane and lean with its cells.

use std::f32::consts::TAU;

use bevy::{ecs::system::SystemParam, prelude::*};

use super::settings::GridPathGizmos;
use crate::grid::nav_grid::NavGrid;

/// The radius of rings, crosses and arrowheads, in cells.
const MARK: f32 = 0.35;
const RING_CORNERS: u32 = 16;

#[derive(SystemParam)]
pub struct Pen<'w, 's> {
    pub grid: Res<'w, NavGrid>,
    pub gizmos: Gizmos<'w, 's, GridPathGizmos>,
}

impl Pen<'_, '_> {
    pub fn line(&mut self, points: impl IntoIterator<Item = Vec2>, colour: Color) {
        let points = points.into_iter();
        let positions = points.map(|point| self.grid.point_to_world(point));
        self.gizmos.linestrip(positions, colour);
    }

    /// Draws a line around these cells.
    pub fn frame(&mut self, cells: IRect, colour: Color) {
        let Rect { min, max } = cells.as_rect().inflate(0.5);
        let corners = [min, min.with_x(max.x), max, min.with_y(max.y), min];
        self.line(corners, colour);
    }

    pub fn ring(&mut self, centre: Vec2, colour: Color) {
        let corner = |index| Vec2::from_angle(TAU * index as f32 / RING_CORNERS as f32);
        let corners = (0..=RING_CORNERS).map(|index| centre + corner(index) * MARK);
        self.line(corners, colour);
    }

    pub fn cross(&mut self, centre: Vec2, colour: Color) {
        for arm in [vec2(MARK, MARK), vec2(MARK, -MARK)] {
            self.line([centre - arm, centre + arm], colour);
        }
    }

    pub fn arrow(&mut self, from: Vec2, to: Vec2, colour: Color) {
        let back = (from - to).normalize_or_zero() * MARK;
        let side = back.perp() / 2.0;
        self.line([from, to], colour);
        self.line([to + back + side, to, to + back - side], colour);
    }
}
