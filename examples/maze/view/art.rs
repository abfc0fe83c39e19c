//! Every picture in the game, drawn from distances: a shape is a function that is negative inside
//! it. `min` joins two shapes, and `max` keeps what they share. Sprites tint the white results.

use bevy::{
    asset::RenderAssetUsages,
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
};

use crate::game::level::Lock;

/// The side of a picture, in pixels.
pub const SIDE: u32 = 128;
/// How bright eyes, keyholes and joints are.
const INK: f32 = 0.16;
const NO_INK: f32 = 1.0;

#[derive(Resource)]
pub struct Art {
    pub hero: Handle<Image>,
    pub guard: Handle<Image>,
    pub exit: Handle<Image>,
    pub gate: Handle<Image>,
    pub bricks: Handle<Image>,
    pub mud: Handle<Image>,
    pub heart: Handle<Image>,
    pub dot: Handle<Image>,
    pub ring: Handle<Image>,
    pub snore: Handle<Image>,
    pub target: Handle<Image>,
    pub cross: Handle<Image>,
    keys: [Handle<Image>; 3],
    doors: [Handle<Image>; 3],
}

impl Art {
    pub fn key(&self, lock: Lock) -> &Handle<Image> {
        &self.keys[lock as usize]
    }

    pub fn door(&self, lock: Lock) -> &Handle<Image> {
        &self.doors[lock as usize]
    }
}

impl FromWorld for Art {
    fn from_world(world: &mut World) -> Self {
        let mut images = world.resource_mut::<Assets<Image>>();
        let mut add = |shape: &dyn Fn(Vec2) -> (f32, f32)| images.add(paint(shape));
        Self {
            hero: add(&|p| (disc(p, 0.46), disc(mirror(p) - vec2(0.17, 0.16), 0.09))),
            guard: add(&|p| (dart(p), disc(p - vec2(0.04, 0.0), 0.09))),
            exit: add(&|p| (disc(p, 0.48), rings(p))),
            gate: add(&|p| (lattice(p), NO_INK)),
            bricks: add(&|p| (tile(p, 0.5), joints(p))),
            mud: add(&|p| (tile(p, 0.46), ripples(p))),
            heart: add(&|p| (heart(p), NO_INK)),
            dot: add(&|p| (disc(p, 0.45), NO_INK)),
            ring: add(&|p| (disc(p, 0.46).abs() - 0.025, NO_INK)),
            snore: add(&|p| (letter_z(p), NO_INK)),
            target: add(&|p| (tile(p, 0.44).abs() - 0.04, NO_INK)),
            cross: add(&|p| (stroke(p.abs(), Vec2::ZERO, Vec2::splat(0.26), 0.06), NO_INK)),
            keys: Lock::ALL.map(|lock| add(&|p| (key(p, lock), NO_INK))),
            doors: Lock::ALL.map(|lock| add(&|p| (tile(p, 0.48), emblem(p, lock, 0.22)))),
        }
    }
}

/// Paints a body, and the ink on it, over the square from -0.5 to 0.5.
fn paint(shape: &dyn Fn(Vec2) -> (f32, f32)) -> Image {
    // Each size down to one pixel, so that the picture is as smooth far off as near.
    let sides = (0..=SIDE.ilog2()).map(|level| SIDE >> level);
    let pixels = sides.flat_map(|side| {
        pixel_centres(side).flat_map(move |p| {
            let (body, ink) = shape(p);
            let light = 1.0.lerp(INK, coverage(ink, side));
            Srgba::new(light, light, light, coverage(body, side)).to_u8_array()
        })
    });
    let mut image = image(UVec2::splat(SIDE), pixels.collect());
    image.texture_descriptor.mip_level_count = SIDE.ilog2() + 1;
    image
}

pub fn image(size: UVec2, rgba: Vec<u8>) -> Image {
    let size = Extent3d {
        width: size.x,
        height: size.y,
        ..default()
    };
    let format = TextureFormat::Rgba8UnormSrgb;
    let usage = RenderAssetUsages::default();
    let mut image = Image::new_uninit(size, TextureDimension::D2, format, usage);
    image.data = Some(rgba);
    image
}

/// The middles of a square's pixels in reading order, with y up.
pub fn pixel_centres(side: u32) -> impl Iterator<Item = Vec2> {
    let along = move |pixel: u32| (pixel as f32 + 0.5) / side as f32 - 0.5;
    (0..side * side).map(move |index| vec2(along(index % side), -along(index / side)))
}

/// How much of a pixel is inside a shape whose edge is this far away.
pub fn coverage(distance: f32, side: u32) -> f32 {
    (0.5 - distance * side as f32).clamp(0.0, 1.0)
}

fn mirror(p: Vec2) -> Vec2 {
    p.with_y(p.y.abs())
}

fn disc(p: Vec2, radius: f32) -> f32 {
    p.length() - radius
}

pub fn rounded_square(p: Vec2, half_side: f32, radius: f32) -> f32 {
    let beyond = p.abs() - half_side + radius;
    beyond.max(Vec2::ZERO).length() + beyond.max_element().min(0.0) - radius
}

fn tile(p: Vec2, half_side: f32) -> f32 {
    rounded_square(p, half_side, half_side / 4.0)
}

fn stroke(p: Vec2, from: Vec2, to: Vec2, radius: f32) -> f32 {
    let along = (p - from).dot(to - from) / from.distance_squared(to);
    p.distance(from.lerp(to, along.clamp(0.0, 1.0))) - radius
}

/// All that lies to the right of the line from one point through another.
fn right_of(p: Vec2, from: Vec2, to: Vec2) -> f32 {
    (to - from).normalize().perp_dot(p - from)
}

fn dart(p: Vec2) -> f32 {
    let (notch, wing, nose) = (vec2(-0.26, 0.0), vec2(-0.45, 0.44), vec2(0.5, 0.0));
    right_of(mirror(p), wing, nose).max(right_of(mirror(p), notch, wing))
}

fn letter_z(p: Vec2) -> f32 {
    let corner = Vec2::splat(0.28);
    let bars = stroke(mirror(p), corner.with_x(-corner.x), corner, 0.08);
    bars.min(stroke(p, -corner, corner, 0.08))
}

fn rings(p: Vec2) -> f32 {
    ((p.length() - 0.25).abs() - 0.1).abs() - 0.035
}

fn lattice(p: Vec2) -> f32 {
    let to_bar = ((p * 3.0 + 0.5).fract_gl() - 0.5).abs().min_element() / 3.0;
    to_bar - 0.05
}

fn joints(p: Vec2) -> f32 {
    let upright = if p.y > 0.0 { 0.16 } else { -0.16 };
    p.y.abs().min((p.x - upright).abs()) - 0.025
}

pub fn ripples(p: Vec2) -> f32 {
    let wave = p.y + 0.05 * ops::sin(p.x * 14.0);
    ((wave.abs() - 0.16).abs() - 0.03).max(p.x.abs() - 0.28)
}

fn heart(p: Vec2) -> f32 {
    let p = p.with_x(p.x.abs());
    let point = right_of(p, vec2(0.4, 0.0), vec2(0.0, -0.42));
    disc(p - vec2(0.22, 0.17), 0.25)
        .min(point.max(p.y))
        .min(disc(p, 0.2))
}

fn emblem(p: Vec2, lock: Lock, radius: f32) -> f32 {
    match lock {
        Lock::Round => disc(p, radius),
        Lock::Square => rounded_square(p, radius * 0.9, 0.01),
        Lock::Triangle => {
            let (top, foot) = (vec2(0.0, 1.1) * radius, vec2(1.2, -0.9) * radius);
            right_of(p.with_x(p.x.abs()), top, foot).max(foot.y - p.y)
        }
    }
}

fn key(p: Vec2, lock: Lock) -> f32 {
    let bow = (emblem(p - vec2(0.0, 0.22), lock, 0.24) + 0.05).abs() - 0.05;
    let shaft = stroke(p, vec2(0.0, 0.0), vec2(0.0, -0.42), 0.05);
    let tooth = |y| stroke(p, vec2(0.0, y), vec2(0.16, y), 0.045);
    bow.min(shaft).min(tooth(-0.24)).min(tooth(-0.4))
}
