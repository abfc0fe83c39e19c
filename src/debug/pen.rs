//! Shapes in cell space, so that they lie in the grid's plane and lean with its cells.

use crate::ecs::{local_grid::LocalGrid, per_grid::GridId};
use bevy::math::Affine3A;
use std::f32::consts::TAU;

use bevy::{ecs::system::SystemParam, prelude::*};

use super::settings::GridPathGizmos;
use crate::grid::nav_grid::NavGrid;

/// The radius of rings, crosses and arrowheads, in cells.
const MARK: f32 = 0.35;
const RING_CORNERS: u32 = 16;

/// Every grid, with where it lies in the world.
#[derive(SystemParam)]
pub struct DrawnGrids<'w, 's> {
    resource: Option<Res<'w, NavGrid>>,
    local: Query<'w, 's, (Entity, &'static LocalGrid, &'static GlobalTransform)>,
}

impl DrawnGrids<'_, '_> {
    pub fn ids(&self) -> impl Iterator<Item = GridId> {
        let local = self.local.iter().map(|(entity, ..)| GridId::Local(entity));
        self.resource.iter().map(|_| GridId::Resource).chain(local)
    }

    pub fn pen<'a, 'w, 's>(
        &'a self,
        id: GridId,
        gizmos: &'a mut Gizmos<'w, 's, GridPathGizmos>,
    ) -> Option<Pen<'a, 'w, 's>> {
        let (grid, to_world) = match id {
            GridId::Resource => (self.resource.as_deref()?, Affine3A::IDENTITY),
            GridId::Local(entity) => self
                .local
                .get(entity)
                .ok()
                .map(|(_, grid, place)| (&grid.0, place.affine()))?,
        };
        Some(Pen {
            grid,
            to_world,
            gizmos,
        })
    }
}

/// Draws on one grid.
pub struct Pen<'a, 'w, 's> {
    pub grid: &'a NavGrid,
    pub to_world: Affine3A,
    pub gizmos: &'a mut Gizmos<'w, 's, GridPathGizmos>,
}

impl Pen<'_, '_, '_> {
    /// Converts a position in the world to cell space.
    pub fn point(&self, position: Vec3) -> Vec2 {
        self.grid
            .world_to_point(self.to_world.inverse().transform_point3(position))
    }

    pub fn line(&mut self, points: impl IntoIterator<Item = Vec2>, colour: Color) {
        let positions = points.into_iter().map(|point| {
            self.to_world
                .transform_point3(self.grid.point_to_world(point))
        });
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
