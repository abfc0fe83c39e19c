//! Dotted paths: the hero's, those of guards on its trail, and the one that a click would take.

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use super::{Draw, GUARD, HERO, Layer, art::Art, camera::Lens};
use crate::{
    common::palette,
    controls::Hovered,
    game::{
        GameSystems, Phase, cell_of,
        guards::{Guard, Mind},
        hero::Hero,
    },
};

/// In cells, but never less than `LEAST_SPACING_PIXELS` on screen.
const SPACING: f32 = 0.5;
const LEAST_SPACING_PIXELS: f32 = 7.0;

pub fn plugin(app: &mut App) {
    app.world_mut().spawn(Preview);
    app.add_systems(Update, ask_for_preview.in_set(GameSystems::Decide))
        .add_systems(Update, lay_out.pipe(show).in_set(Draw));
}

/// Asks for a path as the hero would. It has no `Agent`, so nothing walks.
#[derive(Component)]
struct Preview;

/// A sprite that shows one mark of a route, or is hidden until it is needed again.
#[derive(Component)]
struct Mark;

fn ask_for_preview(
    grid: Res<NavGrid>,
    phase: Res<Phase>,
    hovered: Res<Hovered>,
    hero: Single<&Transform, With<Hero>>,
    preview: Single<Entity, With<Preview>>,
    mut commands: Commands,
) {
    let mut preview = commands.entity(*preview);
    match hovered.0.filter(|_| !phase.is_over()) {
        // A request that equals the last one costs no search.
        Some(cell) => {
            let request = PathRequest::to(cell).or_nearest();
            preview.insert(request.starting_at(cell_of(&grid, &hero)))
        }
        None => preview.remove::<PathRequest>(),
    };
}

fn lay_out(
    art: Res<Art>,
    lens: Res<Lens>,
    grid: Res<NavGrid>,
    hero: Query<(&Transform, &Path), With<Hero>>,
    guards: Query<(&Transform, &Path, &Guard)>,
    preview: Query<(&PathRequest, &PathStatus, &Path), With<Preview>>,
) -> Vec<(Vec3, Sprite)> {
    let spacing = SPACING.max(LEAST_SPACING_PIXELS / lens.cell_pixels);
    let sprite = |image: &Handle<Image>, color, size: f32| Sprite {
        image: image.clone(),
        color,
        custom_size: Some(Vec2::splat(size * spacing)),
        ..default()
    };
    let mut marks = Vec::new();
    let mut dot = |line: &[Vec3], colour, size| {
        let dots = dots_along(line, spacing).into_iter();
        marks.extend(dots.map(|point| {
            (
                point.with_z(Layer::Route.z()),
                sprite(&art.dot, colour, size),
            )
        }));
    };
    let ahead = |at: &Transform, path: &Path| [&[at.translation], path.waypoints_ahead()].concat();
    for (at, path) in &hero {
        dot(&ahead(at, path), HERO, 0.45);
    }
    for (at, path, _) in guards
        .iter()
        .filter(|guard| guard.2.mind != Mind::Patrolling)
    {
        dot(&ahead(at, path), GUARD, 0.36);
    }
    if let Ok((request, status, path)) = preview.single() {
        dot(path.waypoints(), palette::TEXT, 0.3);
        let pointer = match status {
            PathStatus::Partial => &art.cross,
            _ => &art.target,
        };
        let goal = request
            .goal_cell()
            .map(|cell| grid.cell_to_world(cell).with_z(Layer::Pointer.z()));
        marks.extend(goal.map(|goal| (goal, sprite(pointer, palette::TEXT, 2.0))));
    }
    marks
}

/// Even steps, counted back from the end so that they stand still while the walker eats them up.
fn dots_along(line: &[Vec3], spacing: f32) -> Vec<Vec3> {
    let mut dots = Vec::new();
    let mut next = 0.0;
    for leg in line.windows(2).rev() {
        let (from, to) = (leg[1].with_z(0.0), leg[0].with_z(0.0));
        while next < from.distance(to) {
            dots.push(from.move_towards(to, next));
            next += spacing;
        }
        next -= from.distance(to);
    }
    dots
}

fn show(
    In(marks): In<Vec<(Vec3, Sprite)>>,
    mut pool: Query<(&mut Transform, &mut Sprite, &mut Visibility), With<Mark>>,
    mut commands: Commands,
) {
    let mut marks = marks
        .into_iter()
        .map(|(point, sprite)| (Transform::from_translation(point), sprite));
    for (mut transform, mut sprite, mut visibility) in &mut pool {
        if let Some(mark) = marks.next() {
            (*transform, *sprite) = mark;
            visibility.set_if_neq(Visibility::Visible);
        } else {
            visibility.set_if_neq(Visibility::Hidden);
        }
    }
    for mark in marks {
        commands.spawn((Mark, mark));
    }
}
