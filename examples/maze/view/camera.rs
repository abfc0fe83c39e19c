//! Fits the whole maze between the bars of any window. Zoomed in, it follows the hero.

use bevy::{core_pipeline::tonemapping::Tonemapping, prelude::*};
use bevy_gridpath::prelude::*;

use super::Draw;
use crate::{
    common::{camera, ui},
    game::hero::Hero,
};

/// Zooming stops when a cell is this many pixels wide.
const NEAREST: f32 = 36.0;
/// The bars shrink in a window smaller than this, and grow in one much larger.
const DESIGN_SIZE: Vec2 = vec2(1100.0, 620.0);

pub fn plugin(app: &mut App) {
    // Every picture has smooth edges already.
    app.world_mut()
        .spawn((Camera2d, Msaa::Off, Tonemapping::None));
    app.insert_resource(Lens {
        zoom: 1.0,
        cell_pixels: NEAREST,
    })
    .add_systems(Update, (scale_ui, aim).in_set(Draw));
}

#[derive(Resource)]
pub struct Lens {
    /// 1 shows the whole maze.
    pub zoom: f32,
    /// How wide a cell is on screen.
    pub cell_pixels: f32,
}

/// The part of the window that is left for the maze.
#[derive(Component)]
pub struct Stage;

fn scale_ui(window: Single<&Window>, mut scale: ResMut<UiScale>) {
    let fit = (window.size() / DESIGN_SIZE).min_element();
    let wanted = fit.clamp(0.8, 1.0).max(fit / 1.5);
    if scale.0 != wanted {
        scale.0 = wanted;
    }
}

fn aim(
    grid: Res<NavGrid>,
    window: Single<&Window>,
    stage: Single<(&ComputedNode, &UiGlobalTransform), With<Stage>>,
    hero: Single<&Transform, (With<Hero>, Without<Camera>)>,
    eye: Single<(&mut Transform, &mut Projection), With<Camera>>,
    (mut lens, ui_scale): (ResMut<Lens>, Res<UiScale>),
    mut logged: Local<(Rect, UVec2)>,
) {
    let stage = ui::rect_of(stage.0, stage.1);
    let stage = Rect::from_corners(stage.min * ui_scale.0, stage.max * ui_scale.0);
    let whole = camera::scale_to_fit(&grid, Quat::IDENTITY, stage.size());
    lens.zoom = lens.zoom.min(whole * NEAREST).max(1.0);
    let scale = whole / lens.zoom;
    lens.cell_pixels = scale.recip();

    let middle = camera::centre_of(&grid).xy();
    let slack = ((grid.size().as_vec2() - stage.size() * scale) / 2.0).max(Vec2::ZERO);
    let focus = hero.translation.xy().clamp(middle - slack, middle + slack);
    let shift = (window.size() / 2.0 - stage.center()) * vec2(scale, -scale);
    let (mut eye, mut projection) = eye.into_inner();
    eye.translation = (focus + shift).extend(0.0);
    camera::set_scale(&mut projection, scale);

    if *logged != (stage, grid.size()) && !stage.is_empty() {
        *logged = (stage, grid.size());
        let first = (grid.cell_to_world(IVec2::ZERO).xy() - focus) * lens.cell_pixels;
        let Vec2 { x, y } = stage.center() + first * vec2(1.0, -1.0);
        debug!(
            "cell 0, 0 is at {x:.0}, {y:.0}, and 100 cells are {:.0} pixels",
            100.0 / scale
        );
    }
}
