//! Where the cells lie in the world.

use bevy::math::{vec2, vec3};
use bevy::{
    math::{Vec2, Vec3},
    reflect::Reflect,
};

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

/// Which way up hexes are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum HexOrientation {
    /// A corner is at the top, and hexes lie in rows.
    #[default]
    Pointy,
    /// A side is at the top, and hexes lie in columns.
    Flat,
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

    /// Hexes in the XY plane, for [`GridMovement::Hex`](crate::GridMovement::Hex). `tile_size` is
    /// the bounding box of one. The axes are those of `bevy_ecs_tilemap`'s `Row` and `Column` maps.
    pub fn hex(orientation: HexOrientation, tile_size: Vec2) -> Self {
        let axes = match orientation {
            HexOrientation::Pointy => [Vec2::X, vec2(0.5, 0.75)],
            HexOrientation::Flat => [vec2(0.75, 0.5), Vec2::Y],
        };
        let [x_axis, y_axis] = axes.map(|axis| (axis * tile_size).extend(0.0));
        Self::from_axes(x_axis, y_axis)
    }

    /// Lays cells of the XY plane on the XZ ground, as [`xz`](Self::xz) does with squares.
    #[must_use]
    pub fn in_xz(self) -> Self {
        let [x_axis, y_axis] = [self.x_axis, self.y_axis].map(|it| vec3(it.x, it.z, 0.0 - it.y));
        Self {
            x_axis,
            y_axis,
            ..self
        }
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
