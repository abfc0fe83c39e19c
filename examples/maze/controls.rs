//! Turns the mouse and the keyboard into the game's events.

use bevy::{
    input::mouse::{AccumulatedMouseScroll, MouseScrollPixelsPerLine},
    prelude::*,
};
use bevy_gridpath::prelude::*;

use crate::{
    common::camera,
    game::{
        GameSystems, Phase,
        autoplay::Pilot,
        barricades::DropWall,
        campaign::Play,
        fireflies::ReleaseFireflies,
        hero::{Go, Step},
        level::Level,
    },
    view::camera::Lens,
};

pub const CONTROLS: &[(&str, &str)] = &[
    ("Click/WASD", "walk"),
    ("Right click/Space", "drop a wall"),
    ("Tab", "autoplay"),
    ("N", "+1000 NPCs"),
    ("R", "restart"),
    ("P", "pause"),
    ("F", "fast"),
    ("Wheel", "zoom"),
];

const WAYS: [([KeyCode; 2], IVec2); 4] = [
    ([KeyCode::KeyW, KeyCode::ArrowUp], IVec2::Y),
    ([KeyCode::KeyA, KeyCode::ArrowLeft], IVec2::NEG_X),
    ([KeyCode::KeyS, KeyCode::ArrowDown], IVec2::NEG_Y),
    ([KeyCode::KeyD, KeyCode::ArrowRight], IVec2::X),
];
const FAST_FORWARD: f32 = 4.0;
const ZOOM_PER_NOTCH: f32 = 1.25;

pub fn plugin(app: &mut App) {
    let is_running = |time: Res<Time<Virtual>>| !time.is_paused();
    let moves = (walk, drop_walls, move_on).chain().run_if(is_running);
    app.init_resource::<Hovered>().add_systems(
        Update,
        (hover, moves, switches, zoom)
            .chain()
            .run_if(resource_exists::<Level>)
            .before(GameSystems::Decide),
    );
}

/// The cell under the cursor.
#[derive(Resource, Default)]
pub struct Hovered(pub Option<IVec2>);

fn hover(
    grid: Res<NavGrid>,
    window: Single<&Window>,
    eye: Single<(&Camera, &GlobalTransform)>,
    mut hovered: ResMut<Hovered>,
) {
    let cursor = window.cursor_position();
    hovered.0 = cursor.and_then(|cursor| camera::cell_at(&grid, eye.0, eye.1, cursor));
}

/// Any move takes the hero back from autoplay.
fn walk(
    keys: Res<ButtonInput<KeyCode>>,
    mouse: Res<ButtonInput<MouseButton>>,
    hovered: Res<Hovered>,
    mut pilot: ResMut<Pilot>,
    mut commands: Commands,
) {
    // A tap can be over within a frame.
    let is_down = |codes| keys.any_pressed(codes) || keys.any_just_pressed(codes);
    let way: IVec2 = WAYS
        .iter()
        .filter(|way| is_down(way.0))
        .map(|way| way.1)
        .sum();
    match hovered.0 {
        Some(cell) if mouse.just_pressed(MouseButton::Left) => commands.trigger(Go::to(cell)),
        _ if way != IVec2::ZERO => commands.trigger(Step(way)),
        _ => return,
    }
    *pilot = Pilot::Player;
}

fn drop_walls(
    keys: Res<ButtonInput<KeyCode>>,
    mouse: Res<ButtonInput<MouseButton>>,
    hovered: Res<Hovered>,
    mut commands: Commands,
) {
    if let Some(cell) = hovered.0.filter(|_| mouse.just_pressed(MouseButton::Right)) {
        commands.trigger(DropWall::At(cell));
    } else if keys.just_pressed(KeyCode::Space) {
        commands.trigger(DropWall::BehindHero);
    }
}

fn move_on(
    keys: Res<ButtonInput<KeyCode>>,
    mouse: Res<ButtonInput<MouseButton>>,
    phase: Res<Phase>,
    mut commands: Commands,
) {
    let asked = keys.just_pressed(KeyCode::Enter) || mouse.just_pressed(MouseButton::Left);
    if let Some(next) = Play::after(*phase).filter(|_| asked) {
        commands.trigger(next);
    }
}

fn switches(
    keys: Res<ButtonInput<KeyCode>>,
    mut pilot: ResMut<Pilot>,
    mut time: ResMut<Time<Virtual>>,
    mut commands: Commands,
) {
    for key in keys.get_just_pressed() {
        match key {
            KeyCode::KeyN => commands.trigger(ReleaseFireflies),
            KeyCode::KeyR => commands.trigger(Play::ThisLevel),
            KeyCode::Tab if *pilot == Pilot::Player => *pilot = Pilot::Autoplay,
            KeyCode::Tab => *pilot = Pilot::Player,
            KeyCode::KeyP => time.toggle(),
            KeyCode::KeyF if time.relative_speed() > 1.0 => time.set_relative_speed(1.0),
            KeyCode::KeyF => time.set_relative_speed(FAST_FORWARD),
            _ => {}
        }
    }
}

fn zoom(
    scroll: Res<AccumulatedMouseScroll>,
    line: Res<MouseScrollPixelsPerLine>,
    mut lens: ResMut<Lens>,
) {
    let notches = scroll.to_lines(&line).delta.y;
    lens.zoom *= ops::powf(ZOOM_PER_NOTCH, notches);
}
