//! Converts between the world and cell space.

use bevy::{
    math::{DMat3, DVec3},
    prelude::*,
};

use super::{cells::Map, error::GridError, layout::GridLayout};
use crate::topology::shape::CellShape;

/// A position that is this share of a floor's height below it is still on that floor.
const BELOW_FLOOR: f32 = 0.125;

/// A layout applied to a grid.
#[derive(Clone, Copy, Debug)]
pub struct GridProjection {
    pub origin: Vec3,
    axes: DMat3,
    inverse: DMat3,
    pub shape: CellShape,
    stack: Option<FloorStack>,
}

/// Several floors.
#[derive(Clone, Copy, Debug, PartialEq)]
struct FloorStack {
    top: f32,
    height: f32,
    /// As in `Addresses`.
    stride: f32,
    first_row: f32,
}

impl FloorStack {
    /// The floor at this height above floor 0.
    #[inline]
    fn floor_at(self, height: f32) -> f32 {
        (height / self.height + BELOW_FLOOR).clamp(0.0, self.top) as i32 as f32
    }
}

impl GridProjection {
    pub fn new(layout: GridLayout, map: &Map) -> Result<Self, GridError> {
        let (x_axis, y_axis) = (layout.x_axis.as_dvec3(), layout.y_axis.as_dvec3());
        let normal = x_axis.cross(y_axis).try_normalize();
        let axes = DMat3::from_cols(x_axis, y_axis, normal.ok_or(GridError::BadLayout)?);
        let addresses = map.addresses();
        let middle = (addresses.bounds.min + addresses.bounds.max).as_dvec2() / 2.0;
        let centred = Vec3::ZERO - (axes * middle.extend(0.0)).as_vec3();
        let origin = layout.origin.unwrap_or(centred);
        let projection = Self {
            origin,
            axes,
            inverse: axes.inverse(),
            shape: map.movement.shape(),
            stack: (addresses.floors > 1).then(|| FloorStack {
                top: (addresses.floors - 1) as f32,
                height: map.floor_height,
                stride: addresses.stride as f32,
                first_row: addresses.first_row() as f32,
            }),
        };
        origin
            .is_finite()
            .then_some(projection)
            .ok_or(GridError::BadLayout)
    }

    /// Whether the cells that both have lie in the same places.
    pub fn agrees_with(&self, other: &Self) -> bool {
        let key = |it: &Self| {
            (
                it.origin,
                it.axes,
                it.shape,
                it.stack.map(|it| (it.height, it.stride)),
            )
        };
        key(self) == key(other)
    }

    /// The projection for a body of this size, which stands centred on its footprint.
    pub fn for_body(mut self, size: i32) -> Self {
        if size > 1 {
            let offset = self.axes * Vec2::splat((size - 1) as f32 / 2.0).as_dvec2().extend(0.0);
            self.origin = (self.origin.as_dvec3() + offset).as_vec3();
        }
        self
    }

    pub fn plane(&self) -> Plane {
        let normal = self.axes.z_axis.as_vec3();
        Plane {
            normal,
            stack: self.stack.map(|it| (it, self.origin.dot(normal))),
        }
    }

    pub fn to_world(self, point: Vec2) -> Vec3 {
        let mut point = point.as_dvec2().extend(0.0);
        if let Some(FloorStack {
            top,
            height,
            stride,
            first_row,
        }) = self.stack
        {
            let floor = f64::from(((point.y as f32 - first_row) / stride).clamp(0.0, top) as i32);
            (point.y, point.z) = (
                point.y - floor * f64::from(stride),
                floor * f64::from(height),
            );
        }
        (self.origin.as_dvec3() + self.axes * point).as_vec3()
    }

    /// Converts a displacement or a velocity on one floor to the world.
    #[inline]
    pub fn span(&self, span: Vec2) -> Vec3 {
        (self.axes * span.as_dvec2().extend(0.0)).as_vec3()
    }

    /// Converts a displacement or a velocity to cell space.
    #[inline]
    pub fn span_to_cell_space(self, span: Vec3) -> Vec2 {
        (self.inverse * span.as_dvec3()).truncate().as_vec2()
    }

    /// The height above the grid only decides the floor.
    #[inline(always)]
    pub fn to_cell_space(self, position: impl Into<DVec3>) -> Vec2 {
        let mut point = self.inverse * (position.into() - self.origin.as_dvec3());
        if let Some(stack) = self.stack {
            // Far off the grid, it must not come to the addresses of another floor.
            let [first, stride] = [stack.first_row, stack.stride].map(f64::from);
            point.y = point.y.clamp(first, first + stride - 1.0)
                + stride * f64::from(stack.floor_at(point.z as f32));
        }
        point.truncate().as_vec2()
    }
}

/// The direction of the grid's plane, and its floors.
#[derive(Clone, Copy)]
pub struct Plane {
    normal: Vec3,
    /// With the height of floor 0.
    stack: Option<(FloorStack, f32)>,
}

impl Plane {
    pub fn normal(self) -> Vec3 {
        self.normal
    }

    /// From floor 0 to the floor that a position is on.
    #[inline]
    pub fn floor_level(self, position: Vec3) -> f32 {
        self.stack.map_or(0.0, |(stack, ground)| {
            stack.floor_at(position.dot(self.normal) - ground) * stack.height
        })
    }

    /// Moves `point` along the normal, to be as high above its floor as `other` is above its own. On
    /// one floor of a grid that lies along the world's axes, nothing is rounded.
    #[inline]
    pub fn at_height_of(self, point: Vec3, other: Vec3) -> Vec3 {
        let height = other.dot(self.normal) + (self.floor_level(point) - self.floor_level(other));
        point - self.normal * point.dot(self.normal) + self.normal * height
    }
}
