//! The 3D camera, its light, and the cell that it sees under the cursor.

use bevy::{prelude::*, render::view::Tonemapping};
use bevy_gridpath::prelude::*;

const FOCUS: Vec3 = vec3(0.0, 0.6, 0.0);
/// From the focus to the camera, in a window of at least this aspect ratio.
const OFFSET: Vec3 = vec3(0.0, 30.0, 38.0);
const ASPECT_RATIO: f32 = 1.6;

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn)
        .add_systems(Update, keep_all_in_view);
}

fn spawn(mut commands: Commands, mut ambient: ResMut<GlobalAmbientLight>) {
    let lens = PerspectiveProjection {
        fov: 0.42,
        ..default()
    };
    commands.spawn((
        Camera3d::default(),
        Projection::from(lens),
        Tonemapping::Linear,
    ));
    let sun = DirectionalLight {
        illuminance: 2600.0,
        ..default()
    };
    commands.spawn((
        sun,
        Transform::default().looking_to(vec3(0.5, -1.0, -0.5), Vec3::Y),
    ));
    ambient.brightness = 300.0;
}

fn keep_all_in_view(window: Single<&Window>, mut eye: Single<&mut Transform, With<Camera>>) {
    let distance = (ASPECT_RATIO * window.height() / window.width().max(1.0)).max(1.0);
    **eye = Transform::from_translation(FOCUS + OFFSET * distance).looking_at(FOCUS, Vec3::Y);
}

/// The first drawn cell of a grid that a ray from above meets, and how far along the ray that is.
pub fn cell_on_ray(grid: &NavGrid, place: &GlobalTransform, ray: Ray3d) -> Option<(f32, IVec2)> {
    let to_grid = place.affine().inverse();
    (0..grid.floors()).rev().find_map(|floor| {
        let corner = grid.cell_to_world(grid.on_floor(floor, grid.bounds().min));
        let distance = ray.intersect_plane(*place * corner, InfinitePlane3d::new(place.up()))?;
        let cell = grid.world_to_cell(to_grid.transform_point3(ray.get_point(distance)))?;
        (!grid.is_blocked(cell)).then_some((distance, cell))
    })
}
