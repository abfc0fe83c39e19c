//! Gives each piece its sprite, and keeps it moving. It eases by real time, so that a level which
//! is restarted in a pause still shows.

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use super::{
    Draw, EXIT, FIREFLY, GATE, GUARD, HERO, Layer,
    art::{self, Art},
    camera::Lens,
    colour_of,
};
use crate::game::{
    Phase, Piece,
    barricades::Barricade,
    doors::{Door, Gate, Key},
    fireflies::Firefly,
    guards::{Guard, Mind},
    hero::{Exit, Hero},
};

/// How fast an eased value closes on its target, as a rate a second.
const EASING: f32 = 14.0;
/// On a large map, those who matter are drawn at least this many pixels wide.
const LEAST_PIXELS: f32 = 15.0;

pub fn plugin(app: &mut App) {
    let animate = (hero, guards, treasures, doors, barricades);
    app.add_systems(Update, (dress, animate).chain().in_set(Draw));
}

#[derive(bevy::ecs::query::QueryData)]
struct Kind {
    hero: Has<Hero>,
    guard: Has<Guard>,
    exit: Has<Exit>,
    gate: Has<Gate>,
    firefly: Has<Firefly>,
    key: Option<&'static Key>,
    door: Option<&'static Door>,
    barricade: Has<Barricade>,
}

fn dress(
    art: Res<Art>,
    mut pieces: Query<(Entity, Kind, &mut Transform), Added<Piece>>,
    mut commands: Commands,
) {
    for (entity, kind, mut transform) in &mut pieces {
        let (image, color, layer) = match kind {
            KindItem { hero: true, .. } => (&art.hero, HERO, Layer::Hero),
            KindItem { guard: true, .. } => (&art.guard, GUARD, Layer::Guard),
            KindItem { exit: true, .. } => (&art.exit, EXIT, Layer::Thing),
            KindItem { gate: true, .. } => (&art.gate, GATE, Layer::Thing),
            KindItem { firefly: true, .. } => (&art.dot, FIREFLY, Layer::Firefly),
            KindItem {
                barricade: true, ..
            } => (&art.bricks, HERO, Layer::Thing),
            KindItem {
                key: Some(&Key(lock)),
                ..
            } => (art.key(lock), colour_of(lock), Layer::Thing),
            KindItem {
                door: Some(&Door(lock)),
                ..
            } => (art.door(lock), colour_of(lock), Layer::Thing),
            _ => continue,
        };
        // An agent keeps its z as it walks.
        transform.translation.z = layer.z();
        let mut piece = commands.entity(entity);
        let mut size = 1.0;
        if kind.firefly {
            // Off centre, or those on one line would hide each other.
            size = 0.16;
            let offset = Vec2::from_angle(fastrand::f32() * 7.0) * fastrand::f32() * 2.2;
            piece.insert(bevy::sprite::Anchor(offset));
        }
        piece.insert(Sprite {
            image: image.clone(),
            color,
            custom_size: Some(Vec2::splat(size)),
            ..default()
        });
    }
}

fn hero(
    time: Res<Time<Real>>,
    phase: Res<Phase>,
    lens: Res<Lens>,
    hero: Single<(&Hero, &mut Sprite, &mut Transform)>,
) {
    let (hero, mut sprite, mut transform) = hero.into_inner();
    let heading = Quat::from_rotation_z(hero.heading.to_angle());
    transform
        .rotation
        .smooth_nudge(&heading, EASING, time.delta_secs());
    let size = match *phase {
        Phase::Ready => 0.95 + 0.1 * pulse(&time, 5.0),
        Phase::Playing => 0.85,
        Phase::Won | Phase::Lost => 0.0,
    };
    ease_size(&mut sprite, size * legible(&lens), &time);
}

fn guards(
    time: Res<Time<Real>>,
    lens: Res<Lens>,
    art: Res<Art>,
    mut guards: Query<(&Guard, &mut Sprite, &mut Transform)>,
) {
    for (guard, mut sprite, mut transform) in &mut guards {
        let gaze = guard.gaze.as_radians();
        let (image, angle, size) = match guard.mind {
            Mind::Patrolling | Mind::Searching => (&art.guard, gaze, 0.95),
            Mind::Chasing => (&art.guard, gaze, 1.15 + 0.15 * pulse(&time, 16.0)),
            Mind::Resting => (&art.snore, 0.2 * pulse(&time, 3.0), 0.7),
        };
        sprite.image = image.clone();
        transform.rotation = Quat::from_rotation_z(angle);
        ease_size(&mut sprite, size * legible(&lens), &time);
    }
}

type IsTreasure = Or<(With<Key>, With<Exit>)>;

fn treasures(time: Res<Time<Real>>, lens: Res<Lens>, mut sprites: Query<&mut Sprite, IsTreasure>) {
    for mut sprite in &mut sprites {
        let size = 1.2 + 0.08 * pulse(&time, 3.0);
        ease_size(&mut sprite, size * legible(&lens), &time);
    }
}

type IsDoor = Or<(With<Door>, With<Gate>)>;

/// An open door or gate leaves a faint mark on the floor.
fn doors(time: Res<Time<Real>>, mut doors: Query<(&mut Sprite, Has<Obstacle>), IsDoor>) {
    for (mut sprite, is_shut) in &mut doors {
        let size = ease_size(&mut sprite, if is_shut { 1.0 } else { 0.4 }, &time);
        sprite.color.set_alpha(size * size);
    }
}

/// A dropped wall fades through its last second.
fn barricades(mut walls: Query<(&Barricade, &Obstacle, &mut Sprite)>) {
    for (wall, obstacle, mut sprite) in &mut walls {
        sprite.custom_size = Some(obstacle.size.as_vec2());
        sprite.color.set_alpha(wall.life.remaining_secs().min(1.0));
        sprite.image_mode = SpriteImageMode::Tiled {
            tile_x: true,
            tile_y: true,
            stretch_value: 1.0 / art::SIDE as f32,
        };
    }
}

fn legible(lens: &Lens) -> f32 {
    (LEAST_PIXELS / lens.cell_pixels).max(1.0)
}

fn pulse(time: &Time<Real>, rate: f32) -> f32 {
    ops::sin(time.elapsed_secs_wrapped() * rate)
}

/// Returns the size that the sprite has come to.
fn ease_size(sprite: &mut Sprite, target: f32, time: &Time<Real>) -> f32 {
    let size = sprite.custom_size.get_or_insert_default();
    size.smooth_nudge(&Vec2::splat(target), EASING, time.delta_secs());
    size.x
}
