//! A whole screen for a short example: a title and a status line, the `NavGrid`, and the controls.

use bevy::{prelude::*, ui::UiSystems};
use bevy_gridpath::prelude::*;

use super::{camera, palette, ui};

/// Pixels kept clear round the grid.
const MARGIN: f32 = 16.0;

/// Opens the window, spawns a camera that keeps the grid in view, and keeps [`Hovered`] up to date.
pub struct Screen {
    pub title: &'static str,
    /// What to press, and what that does.
    pub controls: &'static [(&'static str, &'static str)],
}

/// The line beside the title. Each new one is logged too.
#[derive(Resource, Default, PartialEq)]
pub struct Status(pub String);

/// The cell under the cursor.
#[derive(Resource, Default, PartialEq)]
pub struct Hovered(pub Option<IVec2>);

#[derive(Component)]
struct StatusLine;

/// The part of the window that is left for the grid.
#[derive(Component)]
struct Stage;

impl Plugin for Screen {
    fn build(&self, app: &mut App) {
        self.open(app);
    }
}

impl Screen {
    /// The same screen, with a bar above the controls that says what the colours mean.
    pub fn with_legend(self, entries: Vec<(&'static str, ui::Swatch)>) -> impl Plugin {
        const BELOW_THE_STAGE: usize = 2;
        move |app: &mut App| {
            let page = self.open(app);
            let legend = app.world_mut().spawn(ui::legend(&entries)).id();
            app.world_mut()
                .entity_mut(page)
                .insert_child(BELOW_THE_STAGE, legend);
        }
    }

    /// Only the window and its bars, for an example that has a camera of its own.
    pub fn without_camera(self) -> impl Plugin {
        move |app: &mut App| {
            self.spawn_page(app);
        }
    }

    /// Returns the page.
    fn open(&self, app: &mut App) -> Entity {
        let page = self.spawn_page(app);
        app.init_resource::<Hovered>()
            .add_systems(PreUpdate, hover)
            .add_systems(Update, fit_camera);
        app.world_mut().spawn(Camera2d);
        page
    }

    fn spawn_page(&self, app: &mut App) -> Entity {
        app.add_plugins(super::window(self.title))
            .init_resource::<Status>()
            .add_systems(
                PostUpdate,
                show_status
                    .run_if(resource_changed::<Status>)
                    .before(UiSystems::Prepare),
            );

        let status = (StatusLine, ui::text("", palette::SKY));
        let header = (ui::bar(), children![ui::heading(self.title), status]);
        let stage = Node {
            flex_grow: 1.0,
            margin: UiRect::all(px(MARGIN)),
            ..default()
        };
        let parts = children![header, (Stage, stage), ui::help_bar(self.controls)];
        app.world_mut().spawn((ui::page(), parts)).id()
    }
}

fn fit_camera(
    grid: Res<NavGrid>,
    window: Single<&Window>,
    stage: Single<(&ComputedNode, &UiGlobalTransform), With<Stage>>,
    camera: Single<(&mut Transform, &mut Projection), With<Camera>>,
) {
    let (mut eye, mut projection) = camera.into_inner();
    let stage = ui::rect_of(stage.0, stage.1);
    let scale = camera::scale_to_fit(&grid, eye.rotation, stage.size());
    let shift = (window.size() / 2.0 - stage.center()) * scale;
    eye.translation = camera::centre_of(&grid) + eye.rotation * vec3(shift.x, -shift.y, 0.0);
    camera::set_scale(&mut projection, scale);
}

fn hover(
    grid: Res<NavGrid>,
    window: Single<&Window>,
    camera: Single<(&Camera, &GlobalTransform)>,
    mut hovered: ResMut<Hovered>,
) {
    let cursor = window.cursor_position();
    let cell = cursor.and_then(|cursor| camera::cell_at(&grid, camera.0, camera.1, cursor));
    hovered.set_if_neq(Hovered(cell));
}

fn show_status(status: Res<Status>, mut line: Single<&mut Text, With<StatusLine>>) {
    if line.0 != status.0 {
        info!("{}", status.0);
        line.0.clone_from(&status.0);
    }
}
