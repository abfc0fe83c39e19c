//! One scene in four layouts, with cells below zero, under the debug overlay.
//!
//! `cargo run --example layouts --features demo`

#[path = "../common/mod.rs"]
mod common;
mod shapes;

use bevy::{input::common_conditions::input_just_pressed, prelude::*};
use bevy_gridpath::prelude::*;

use common::{
    palette,
    screen::{Hovered, Screen, Status},
    ui::Swatch,
};
use shapes::Shapes;

const ORIGIN: Vec3 = vec3(30.0, -20.0, 10.0);
const HEIGHT: f32 = 0.1;

#[derive(Resource, Clone, Copy, Debug)]
enum Layout {
    Square,
    Wide,
    Isometric,
    Ground,
}

#[derive(Component)]
struct Hero;

#[derive(Component)]
struct Cart;

fn main() -> Result {
    let screen = Screen {
        title: "Layouts",
        controls: &[
            ("1", "square"),
            ("2", "wide"),
            ("3", "isometric"),
            ("4", "XZ ground"),
            ("Click", "walk there"),
            ("W", "show walls"),
            ("C", "costs"),
            ("R", "regions"),
            ("L", "links"),
            ("P", "paths"),
            ("G", "goals"),
            ("F", "failures"),
        ],
    };
    let screen = screen.with_legend(vec![
        ("yours", Swatch::Fill(palette::TEXT)),
        ("a patrol", Swatch::Fill(palette::SKY)),
        ("sent into a shut room", Swatch::Fill(palette::ORANGE)),
        ("an obstacle", Swatch::Fill(palette::PINK)),
        ("cheap", Swatch::Line(palette::BLUE)),
        ("dear", Swatch::Line(palette::ORANGE)),
        ("a region", Swatch::Line(palette::GREEN)),
        ("a link", Swatch::Line(palette::PINK)),
        ("a path", Swatch::Line(palette::SKY)),
        ("no path", Swatch::Line(palette::RED)),
    ]);
    let scene = (
        choose_layout,
        switch_overlay,
        (lay_out, shapes::set_stage, spawn_actors)
            .chain()
            .run_if(resource_changed::<Layout>),
        push_cart,
        send_hero.run_if(input_just_pressed(MouseButton::Left)),
    );
    App::new()
        .add_plugins((screen, GridPathPlugin::default(), GridPathDebugPlugin))
        .insert_resource(courtyard()?)
        .insert_resource(Layout::Isometric)
        .add_systems(Update, scene.chain().before(GridPathSystems::Obstacles))
        .run();
    Ok(())
}

fn courtyard() -> Result<NavGrid> {
    let mut grid = NavGrid::new(17, 13).with_first_cell(ivec2(-8, -6));
    grid.set_blocked_rect(IRect::new(-4, -3, -4, 6), true)?;
    // A room with no door.
    grid.set_blocked_rect(IRect::new(4, 2, 8, 6), true)?;
    grid.set_blocked_rect(IRect::new(5, 3, 8, 6), false)?;
    grid.set_cost_rect(IRect::new(3, -4, 5, -1), 6.0)?;
    grid.set_cost_rect(IRect::new(-3, -6, 8, -6), 0.5)?;
    grid.add_link(Link::one_way(ivec2(-6, 5), ivec2(-2, 5), 1.0))?;
    Ok(grid)
}

impl Layout {
    /// This is all that the pathfinder needs to know.
    fn cells(self) -> GridLayout {
        match self {
            Self::Square => GridLayout::xy(Vec2::ONE),
            Self::Wide => GridLayout::xy(vec2(1.6, 0.9)),
            Self::Isometric => GridLayout::isometric(vec2(2.0, 1.0)),
            Self::Ground => GridLayout::xz(Vec2::ONE),
        }
    }

    /// A 3D game would use a `Camera3d` here, and models for the flat shapes.
    fn camera_rotation(self) -> Quat {
        match self {
            Self::Ground => Quat::from_euler(EulerRot::YXZ, 0.35, -0.75, 0.0),
            _ => Quat::IDENTITY,
        }
    }
}

fn lay_out(
    layout: Res<Layout>,
    mut grid: ResMut<NavGrid>,
    mut camera: Single<&mut Transform, With<Camera>>,
    mut status: ResMut<Status>,
) -> Result {
    grid.set_layout(layout.cells().with_origin(ORIGIN))?;
    camera.rotation = layout.camera_rotation();
    let IRect { min, max } = grid.bounds();
    status.0 = format!(
        "{:?}: cells from {min} to {max}, and cell [0, 0] at {ORIGIN}.",
        *layout
    );
    Ok(())
}

fn spawn_actors(mut commands: Commands, grid: Res<NavGrid>, mut shapes: Shapes) {
    let mut walker = |cell, colour| {
        (
            shapes.dart(colour),
            // An agent keeps its height above the grid.
            Transform::from_translation(grid.cell_to_world(cell) + shapes::up(&grid) * HEIGHT),
            Agent::new(4.0).facing(Facing::Towards { forward: Dir3::X }),
        )
    };
    let round = Patrol::new([ivec2(7, -3), ivec2(-7, -4), ivec2(-7, 3), ivec2(2, 4)]);
    commands.spawn((walker(ivec2(-7, -4), palette::SKY), round));
    commands.spawn((
        walker(ivec2(7, 0), palette::ORANGE),
        PathRequest::to(ivec2(7, 5)),
    ));
    commands
        .spawn((walker(ivec2(-6, 0), palette::TEXT), Hero))
        .observe(announce_arrival);
    commands.spawn((
        Cart,
        Obstacle::new(uvec2(2, 2)),
        shapes.slab(1.7, palette::PINK),
    ));
}

fn push_cart(grid: Res<NavGrid>, time: Res<Time>, mut cart: Single<&mut Transform, With<Cart>>) {
    let point = vec2(-0.5, 3.0 * (time.elapsed_secs() / 2.0).sin());
    cart.translation = grid.point_to_world(point) + shapes::up(&grid) * HEIGHT / 2.0;
}

fn send_hero(mut commands: Commands, hovered: Res<Hovered>, hero: Single<Entity, With<Hero>>) {
    if let Some(cell) = hovered.0 {
        commands
            .entity(*hero)
            .insert(PathRequest::to(cell).or_nearest());
    }
}

fn announce_arrival(
    _: On<Arrived>,
    grid: Res<NavGrid>,
    layout: Res<Layout>,
    hero: Single<&Transform, With<Hero>>,
    mut status: ResMut<Status>,
) {
    if let Some(cell) = grid.world_to_cell(hero.translation) {
        let (position, way) = (hero.translation, hero.rotation * Vec3::X);
        status.0 = format!(
            "{:?}: you are on cell {cell}, at {position:.1}, facing {way:.1}.",
            *layout
        );
    }
}

fn choose_layout(keys: Res<ButtonInput<KeyCode>>, mut layout: ResMut<Layout>) {
    for key in keys.get_just_pressed() {
        *layout = match key {
            KeyCode::Digit1 => Layout::Square,
            KeyCode::Digit2 => Layout::Wide,
            KeyCode::Digit3 => Layout::Isometric,
            KeyCode::Digit4 => Layout::Ground,
            _ => continue,
        };
    }
}

fn switch_overlay(
    keys: Res<ButtonInput<KeyCode>>,
    mut overlay: ResMut<GridPathDebug>,
    mut status: ResMut<Status>,
) {
    for key in keys.get_just_pressed() {
        let (part, shown) = match key {
            KeyCode::KeyW => ("walls", &mut overlay.walls),
            KeyCode::KeyC => ("costs", &mut overlay.costs),
            KeyCode::KeyR => ("regions", &mut overlay.regions),
            KeyCode::KeyL => ("links", &mut overlay.links),
            KeyCode::KeyP => ("paths", &mut overlay.paths),
            KeyCode::KeyG => ("goals", &mut overlay.goals),
            KeyCode::KeyF => ("failures", &mut overlay.failures),
            _ => continue,
        };
        *shown = !*shown;
        let verb = if *shown { "shows" } else { "hides" };
        status.0 = format!("The overlay {verb} {part}.");
    }
}
