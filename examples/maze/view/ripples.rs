//! A ring that spreads from the hero, to draw the eye when something happens to it.

use bevy::prelude::*;

use super::{Draw, EXIT, GUARD, HERO, Layer, art::Art, camera::Lens, colour_of};
use crate::game::{News, hero::Hero};

const SECONDS: f32 = 0.6;
const WIDEST_PIXELS: f32 = 130.0;

pub fn plugin(app: &mut App) {
    app.add_systems(Update, (start, spread).chain().in_set(Draw));
}

#[derive(Component)]
struct Ripple(Timer);

fn start(
    art: Res<Art>,
    mut news: MessageReader<News>,
    hero: Single<&Transform, With<Hero>>,
    mut commands: Commands,
) {
    for &news in news.read() {
        let color = match news {
            News::LevelStarted => HERO,
            News::KeyTaken(lock) => colour_of(lock),
            News::Caught => GUARD,
            News::Won => EXIT,
            _ => continue,
        };
        commands.spawn((
            Ripple(Timer::from_seconds(SECONDS, TimerMode::Once)),
            Sprite {
                color,
                ..art.ring.clone().into()
            },
            Transform::from_translation(hero.translation.with_z(Layer::Pointer.z())),
        ));
    }
}

fn spread(
    time: Res<Time<Real>>,
    lens: Res<Lens>,
    mut ripples: Query<(Entity, &mut Ripple, &mut Sprite)>,
    mut commands: Commands,
) {
    for (entity, mut ripple, mut sprite) in &mut ripples {
        let left = ripple.0.tick(time.delta()).fraction_remaining();
        let width = (1.0 - left * left) * WIDEST_PIXELS / lens.cell_pixels;
        sprite.custom_size = Some(Vec2::splat(width));
        sprite.color.set_alpha(left);
        if ripple.0.is_finished() {
            commands.entity(entity).despawn();
        }
    }
}
