//! Where the cells lie in the world.

use bevy::{
    math::{DMat3, DVec3, IRect, Vec2, Vec3},
    reflect::Reflect,
};

use super::error::GridError;

/// Where a grid's cells lie in the world: one step along each of its two axes, and an origin.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct GridLayout {
    /// From the centre of a cell to that of the next in x.
    pub x_axis: Vec3,
    /// From the centre of a cell to that of the next in y.
    pub y_axis: Vec3,
    /// The centre of cell (0, 0). Without one, the grid is centred on the world's origin.
    pub origin: Option<Vec3>,
}

impl Default for GridLayout {
    fn default() -> Self {
        Self::xy(Vec2::ONE)
    }
}

impl GridLayout {
    /// For 2D games: cells of this width and height in the XY plane.
    pub fn xy(cell_size: Vec2) -> Self {
        Self::from_axes(Vec3::X * cell_size.x, Vec3::Y * cell_size.y)
    }

    /// For 3D games: cells on the XZ ground. The grid's y runs along -Z, which is Bevy's forward,
    /// so a text map looks from above as it was typed.
    pub fn xz(cell_size: Vec2) -> Self {
        Self::from_axes(Vec3::X * cell_size.x, Vec3::NEG_Z * cell_size.y)
    }

    /// Diamonds of this width and height in the XY plane. The grid's x runs to the lower right and
    /// its y to the upper right.
    pub fn isometric(tile_size: Vec2) -> Self {
        let half = tile_size / 2.0;
        Self::from_axes(Vec3::new(half.x, -half.y, 0.0), half.extend(0.0))
    }

    /// Any other arrangement of equal parallelograms.
    pub fn from_axes(x_axis: Vec3, y_axis: Vec3) -> Self {
        Self {
            x_axis,
            y_axis,
            origin: None,
        }
    }

    /// Lines the cells up with the tiles of a tilemap, given the centre of its tile at (x, y).
    /// `centre` must be a formula, not a look-up: it is also asked about tiles beyond the map.
    pub fn from_centres(centre: impl Fn(u32, u32) -> Vec3) -> Self {
        // Over a long span, the rounding of a far origin does not skew the axes.
        const SPAN: u32 = 1024;
        let origin = centre(0, 0);
        let axis = |far: Vec3| (far - origin) / SPAN as f32;
        Self::from_axes(axis(centre(SPAN, 0)), axis(centre(0, SPAN))).with_origin(origin)
    }

    /// Puts the centre of cell (0, 0) at `origin`.
    #[must_use]
    pub fn with_origin(mut self, origin: Vec3) -> Self {
        self.origin = Some(origin);
        self
    }

    /// Converts a displacement from cell space to the world.
    #[inline]
    pub(crate) fn span(&self, span: Vec2) -> Vec3 {
        self.x_axis * span.x + self.y_axis * span.y
    }

    /// The longer side of a cell.
    #[inline]
    pub(crate) fn cell_length(&self) -> f32 {
        f32::max(self.x_axis.length_squared(), self.y_axis.length_squared()).sqrt()
    }
}

/// A layout applied to a grid: converts between the world and cell space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GridProjection {
    pub origin: Vec3,
    axes: DMat3,
    inverse: DMat3,
}

impl GridProjection {
    pub fn new(layout: GridLayout, bounds: IRect) -> Result<Self, GridError> {
        let (x_axis, y_axis) = (layout.x_axis.as_dvec3(), layout.y_axis.as_dvec3());
        let normal = x_axis.cross(y_axis).try_normalize();
        let axes = DMat3::from_cols(x_axis, y_axis, normal.ok_or(GridError::BadLayout)?);
        let middle = (bounds.min + bounds.max).as_dvec2() / 2.0;
        let centred = Vec3::ZERO - (axes * middle.extend(0.0)).as_vec3();
        let origin = layout.origin.unwrap_or(centred);
        let projection = Self {
            origin,
            axes,
            inverse: axes.inverse(),
        };
        let finite = origin.is_finite();
        finite.then_some(projection).ok_or(GridError::BadLayout)
    }

    /// The projection for a body of this size, which stands centred on its footprint.
    pub fn for_body(mut self, size: i32) -> Self {
        if size > 1 {
            self.origin = self.to_world(Vec2::splat((size - 1) as f32 / 2.0));
        }
        self
    }

    pub fn plane(&self) -> Plane {
        Plane(self.axes.z_axis.as_vec3())
    }

    pub fn to_world(self, point: Vec2) -> Vec3 {
        (self.origin.as_dvec3() + self.axes * point.as_dvec2().extend(0.0)).as_vec3()
    }

    /// Converts a displacement or a velocity to the world.
    #[inline]
    pub fn span(&self, span: Vec2) -> Vec3 {
        (self.axes * span.as_dvec2().extend(0.0)).as_vec3()
    }

    /// Converts a displacement or a velocity to cell space.
    #[inline]
    pub fn span_to_cell_space(self, span: Vec3) -> Vec2 {
        (self.inverse * span.as_dvec3()).truncate().as_vec2()
    }

    /// Drops the height above the grid.
    #[inline]
    pub fn to_cell_space(self, position: impl Into<DVec3>) -> Vec2 {
        let offset = position.into() - self.origin.as_dvec3();
        (self.inverse * offset).truncate().as_vec2()
    }
}

/// The direction of the grid's plane, by its normal.
#[derive(Clone, Copy)]
pub struct Plane(Vec3);

impl Plane {
    pub fn normal(self) -> Vec3 {
        self.0
    }

    /// Moves `point` along the normal to the height of `other`. On a grid that lies along the
    /// world's axes, nothing is rounded.
    #[inline]
    pub fn at_height_of(self, point: Vec3, other: Vec3) -> Vec3 {
        point - self.0 * point.dot(self.0) + self.0 * other.dot(self.0)
    }
}
