//! Which part of the grid a camera sees.

use bevy::prelude::*;

use crate::grid::nav_grid::NavGrid;

const SCREEN_CORNERS: [Vec2; 4] = [vec2(-1., -1.), vec2(1., -1.), vec2(1., 1.), vec2(-1., 1.)];
/// A ray that leaves the grid's plane at a smaller sine than this runs along it.
const LEAST_SLOPE: f32 = 1e-4;

/// What a camera sees of one floor, in the cell space of floor 0.
pub struct CameraView {
    pub floor: i32,
    pub area: Rect,
    /// The point that matters most: the middle of the view.
    pub focus: Vec2,
}

impl CameraView {
    pub fn everything(grid: &NavGrid, floor: i32) -> Self {
        let area = grid.bounds().as_rect();
        let focus = area.center();
        Self { floor, area, focus }
    }

    /// `None` if the camera does not look at the grid's plane, like a 2D one over a 3D game.
    pub fn of(grid: &NavGrid, floor: i32, camera: &Camera, eye: &GlobalTransform) -> Option<Self> {
        let layout = grid.layout();
        let normal = layout.x_axis.cross(layout.y_axis).normalize();
        let projection = grid.default_walker().projection();
        let origin = projection.origin + normal * (floor as f32 * grid.map.floor_height);
        let below = |position: Vec3| projection.span_to_cell_space(position - origin);
        let meet = |screen: Vec2| {
            // Depth is 1 at the near plane, and falls with distance.
            let near = camera.ndc_to_world(eye, screen.extend(1.0))?;
            let ray = (camera.ndc_to_world(eye, screen.extend(0.01))? - near).try_normalize()?;
            let slope = Some(ray.dot(normal)).filter(|slope| slope.abs() > LEAST_SLOPE)?;
            let distance = (origin - near).dot(normal) / slope;
            (distance >= 0.0).then(|| below(near + ray * distance))
        };
        let corners: Vec<Vec2> = SCREEN_CORNERS.into_iter().filter_map(meet).collect();
        let first = *corners.first()?;
        if corners.len() < SCREEN_CORNERS.len() {
            // The horizon is in view, so there is no far edge, and the nearest ground matters most.
            let focus = below(eye.translation());
            return Some(Self {
                focus,
                ..Self::everything(grid, floor)
            });
        }
        let area = corners.iter().fold(Rect::EMPTY, |a, &b| a.union_point(b));
        let focus = meet(Vec2::ZERO).unwrap_or(first);
        Some(Self { floor, area, focus })
    }
}
