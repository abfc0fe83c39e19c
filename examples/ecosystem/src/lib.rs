//! What the examples share: a window that shows the grid, and walkers to try it with.

#[path = "../../common/camera.rs"]
mod camera;
pub mod hexes;
pub mod layers;
#[path = "../../common/palette.rs"]
pub mod palette;

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

/// Above the layers of every level.
const WALKER_Z: f32 = 100.0;
const WANDER_RANGE: f32 = 40.0;

/// Bevy and the pathfinder, with the debug overlay, so that any gap between cells and tiles shows.
/// The camera frames the grid, and a click sends every agent to that cell.
pub fn stage(app: &mut App) {
    app.add_plugins((
        DefaultPlugins.set(ImagePlugin::default_nearest()),
        GridPathPlugin::default(),
        GridPathDebugPlugin,
    ))
    .insert_resource(ClearColor(palette::BACKGROUND))
    .add_systems(Startup, |mut commands: Commands| {
        commands.spawn(Camera2d);
    })
    .add_systems(
        Update,
        (frame_grid, send_to_click).run_if(resource_exists::<NavGrid>),
    )
    .add_observer(log_arrival);
}

/// Puts three walkers on the grid once there is one, and keeps them wandering.
pub fn wanderers(app: &mut App) {
    let spawn = spawn_wanderers.run_if(resource_added::<NavGrid>);
    app.add_systems(Update, (spawn, wander));
}

/// A square that stands on a cell, half as wide as it.
pub fn token(grid: &NavGrid, cell: IVec2, colour: Color) -> (Sprite, Transform) {
    (
        Sprite::from_color(colour, Vec2::splat(cell_size(grid) / 2.0)),
        Transform::from_translation(grid.cell_to_world(cell).with_z(WALKER_Z)),
    )
}

fn cell_size(grid: &NavGrid) -> f32 {
    grid.layout().y_axis.length()
}

fn spawn_wanderers(grid: Res<NavGrid>, mut commands: Commands) -> Result {
    info!("the grid has {} cells", grid.size());
    let middle = grid.nearest_walkable(grid.bounds().center());
    let middle = middle.ok_or("the level has no open cell")?;
    for colour in [palette::ORANGE, palette::SKY, palette::PINK] {
        let agent = Agent::new(4.0 * cell_size(&grid)).slowed_by_cost();
        commands.spawn((token(&grid, middle, colour), agent));
    }
    Ok(())
}

fn wander(
    idle: Query<Entity, (With<Agent>, Without<PathRequest>)>,
    mut trips: Local<u64>,
    mut commands: Commands,
) {
    for walker in &idle {
        *trips += 1;
        let (range, seed) = (WANDER_RANGE, *trips);
        let request = PathRequest::to_goal(Goal::Wander { range, seed });
        commands.entity(walker).insert(request);
    }
}

fn frame_grid(
    grid: Res<NavGrid>,
    window: Single<&Window>,
    view: Single<(&mut Transform, &mut Projection), With<Camera>>,
) {
    let (mut eye, mut projection) = view.into_inner();
    eye.translation = camera::centre_of(&grid).with_z(0.0);
    let scale = camera::scale_to_fit(&grid, eye.rotation, window.size() * 0.9);
    camera::set_scale(&mut projection, scale);
}

fn send_to_click(
    buttons: Res<ButtonInput<MouseButton>>,
    window: Single<&Window>,
    view: Single<(&Camera, &GlobalTransform)>,
    grid: Res<NavGrid>,
    agents: Query<Entity, With<Agent>>,
    mut commands: Commands,
) {
    if buttons.just_pressed(MouseButton::Left)
        && let Some(cursor) = window.cursor_position()
        && let Some(cell) = camera::cell_at(&grid, view.0, view.1, cursor)
        && let Some(cell) = grid.nearest_walkable(cell)
    {
        for agent in &agents {
            commands.entity(agent).insert(PathRequest::to(cell));
        }
    }
}

fn log_arrival(arrived: On<Arrived>, places: Query<&Transform>, grid: Res<NavGrid>) -> Result {
    if let Some(cell) = grid.world_to_cell(places.get(arrived.entity)?.translation) {
        info!("arrived at {cell}");
    }
    Ok(())
}
