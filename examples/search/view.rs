//! A camera for each lane. They zoom and pan together.

use bevy::{
    camera::{Viewport, visibility::RenderLayers},
    prelude::*,
};
use bevy_gridpath::prelude::*;

use crate::{
    common::{camera, ui},
    course::Course,
    race::{Race, Side},
};

/// The side of a cell at the closest zoom, in pixels.
const LARGEST_CELL: f32 = 96.0;

#[derive(Resource, Default)]
pub struct View {
    /// Where in the window each lane is shown.
    stages: [Rect; 2],
    /// The point of the grid's world that is in the middle of each stage.
    centre: Vec2,
    /// How many times the size at which the map just fits has been doubled.
    zoom: f32,
    /// The world units, which are cells, to a pixel when the map just fits.
    fitted: f32,
}

/// The part of the window that shows a lane.
#[derive(Component)]
pub struct Stage(pub Side);

impl View {
    pub fn pixels_per_cell(&self) -> f32 {
        self.zoom.exp2() / self.fitted.max(f32::EPSILON)
    }

    pub fn side_at(&self, cursor: Vec2) -> Option<Side> {
        let mut sides = Side::BOTH.into_iter();
        sides.find(|&side| self.stages[side as usize].contains(cursor))
    }

    pub fn to_world(&self, side: Side, cursor: Vec2) -> Vec3 {
        let offset = cursor - self.stages[side as usize].center();
        (self.centre + flip(offset) / self.pixels_per_cell()).extend(0.0)
    }

    /// In pixels from the top left of a stage.
    pub fn to_stage(&self, position: Vec3) -> Vec2 {
        let offset = position.truncate() - self.centre;
        self.stages[0].half_size() + flip(offset) * self.pixels_per_cell()
    }

    pub fn visible_cells(&self, grid: &NavGrid) -> IRect {
        let stage = self.stages[0];
        let [a, b] = [stage.min, stage.max].map(|corner| {
            let point = grid.world_to_point(self.to_world(Side::Left, corner));
            point.round().as_ivec2()
        });
        IRect::from_corners(a, b).intersect(grid.bounds())
    }

    pub fn zoom_out(&mut self) {
        self.zoom = 0.0;
    }

    pub fn pan(&mut self, pixels: Vec2) {
        self.centre -= flip(pixels) / self.pixels_per_cell();
    }

    /// Keeps the point under the cursor where it is.
    pub fn zoom_at(&mut self, side: Side, cursor: Vec2, doublings: f32) {
        let before = self.to_world(side, cursor);
        let closest = (LARGEST_CELL * self.fitted).log2().max(0.0);
        self.zoom = (self.zoom + doublings).clamp(0.0, closest);
        self.centre += (before - self.to_world(side, cursor)).truncate();
    }
}

/// The window's y runs down, and the world's up.
fn flip(offset: Vec2) -> Vec2 {
    vec2(offset.x, -offset.y)
}

/// Where a lane is drawn. The second lies off along the diagonal, out of sight of the first.
pub fn lane_offset(side: Side, grid: &NavGrid) -> Vec3 {
    let apart = 2.0 * grid.size().max_element() as f32;
    Vec2::splat(apart * side as u8 as f32).extend(0.0)
}

pub fn spawn_cameras(mut commands: Commands) {
    let camera = |order| Camera {
        order,
        clear_color: match order {
            0 => ClearColorConfig::Default,
            _ => ClearColorConfig::None,
        },
        ..default()
    };
    for side in Side::BOTH {
        commands.spawn((Camera2d, camera(side as isize), side));
    }
    commands.spawn((Camera2d, camera(2), IsDefaultUiCamera, RenderLayers::none()));
}

pub fn measure_stages(
    stages: Query<(&Stage, &ComputedNode, &UiGlobalTransform)>,
    mut view: ResMut<View>,
) {
    for (&Stage(side), node, place) in &stages {
        view.stages[side as usize] = ui::rect_of(node, place);
    }
}

/// Fits the zoom to the stage, and keeps the map from being dragged out of it.
pub fn fit(course: Res<Course>, mut view: ResMut<View>) {
    let room = view.stages[0].size();
    view.fitted = camera::scale_to_fit(&course.grid, Quat::IDENTITY, room);
    let unseen = course.grid.size().as_vec2() - room / view.pixels_per_cell();
    let slack = unseen.max(Vec2::ZERO) / 2.0;
    view.centre = view.centre.clamp(-slack, slack);
}

pub fn aim_cameras(
    view: Res<View>,
    course: Res<Course>,
    race: Res<Race>,
    window: Single<&Window>,
    mut cameras: Query<(&Side, &mut Camera, &mut Transform, &mut Projection)>,
) {
    for (&side, mut camera, mut eye, mut projection) in &mut cameras {
        let stage =
            view.stages[side as usize].intersect(Rect::from_corners(Vec2::ZERO, window.size()));
        let physical = |logical: Vec2| (logical * window.scale_factor()).as_uvec2();
        // The left camera clears the window, so it runs even when there is no room for its lane.
        camera.is_active = race.sides().contains(&side);
        camera.viewport = Some(Viewport {
            physical_position: physical(stage.min),
            physical_size: physical(stage.size()).max(UVec2::ONE),
            ..default()
        });
        eye.translation = view.centre.extend(0.0) + lane_offset(side, &course.grid);
        camera::set_scale(&mut projection, view.pixels_per_cell().recip());
    }
}
