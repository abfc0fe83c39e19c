//! Fits a grid into a part of the window, and finds the cell under the cursor.

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

/// The world units to a pixel at which the whole grid fits in `room` pixels, seen by a camera with
/// this rotation.
pub fn scale_to_fit(grid: &NavGrid, rotation: Quat, room: Vec2) -> f32 {
    let (layout, size) = (grid.layout(), grid.size().as_vec2());
    let on_screen = |side: Vec3| (rotation.inverse() * side).truncate().abs();
    let extent = on_screen(layout.x_axis * size.x) + on_screen(layout.y_axis * size.y);
    (extent / room.max(Vec2::ONE)).max_element()
}

pub fn set_scale(projection: &mut Projection, scale: f32) {
    if let Projection::Orthographic(projection) = projection {
        projection.scale = scale;
    }
}

/// The middle of the grid, in the world.
pub fn centre_of(grid: &NavGrid) -> Vec3 {
    grid.point_to_world(grid.bounds().as_rect().center())
}

/// The cell at a place in the window, in any layout.
pub fn cell_at(
    grid: &NavGrid,
    camera: &Camera,
    eye: &GlobalTransform,
    cursor: Vec2,
) -> Option<IVec2> {
    let ray = camera.viewport_to_world(eye, cursor).ok()?;
    let normal = grid.layout().x_axis.cross(grid.layout().y_axis);
    let distance = (centre_of(grid) - ray.origin).dot(normal) / ray.direction.dot(normal);
    grid.world_to_cell(ray.get_point(distance))
}
