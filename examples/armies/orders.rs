//! Box selection, orders, and the tracks that units leave.

use bevy::{input::common_conditions::input_just_pressed, prelude::*};
use bevy_gridpath::prelude::*;

use crate::{
    IsStuck,
    common::{palette, screen::Hovered},
    units::Unit,
};

/// A track gets a point each time that its unit has moved this far.
const TRACK_STEP: f32 = 0.7;

pub fn plugin(app: &mut App) {
    let input = (
        select,
        send.run_if(input_just_pressed(MouseButton::Right)),
        switch_style.run_if(input_just_pressed(KeyCode::KeyF)),
        switch_tracks.run_if(input_just_pressed(KeyCode::KeyT)),
    );
    app.init_resource::<Style>()
        .init_resource::<ShowsTracks>()
        .add_systems(
            Update,
            (
                input.before(GridPathSystems::Obstacles),
                draw_tracks.after(GridPathSystems::Move),
            ),
        );
}

#[derive(Component)]
pub struct Selected;

#[derive(Resource, Clone, Copy, Default, PartialEq)]
pub enum Style {
    #[default]
    Crowd,
    Squad,
}

impl Style {
    pub fn name(self) -> &'static str {
        match self {
            Self::Crowd => "crowd",
            Self::Squad => "squad",
        }
    }
}

#[derive(Resource, Default)]
struct ShowsTracks(bool);

/// Where a unit has been since its last order.
#[derive(Component, Default)]
struct Track(Vec<Vec2>);

fn select(
    (mouse, hovered, grid): (Res<ButtonInput<MouseButton>>, Res<Hovered>, Res<NavGrid>),
    units: Query<(Entity, &Transform), With<Unit>>,
    mut corners: Local<Option<[IVec2; 2]>>,
    mut gizmos: Gizmos,
    mut commands: Commands,
) {
    if let Some(cell) = hovered
        .0
        .filter(|_| mouse.pressed(MouseButton::Left) || mouse.just_pressed(MouseButton::Left))
    {
        corners.get_or_insert([cell; 2])[1] = cell;
    }
    let Some([first, last]) = corners.map(|it| it.map(|cell| grid.cell_to_world(cell).truncate()))
    else {
        return;
    };
    let area = Rect::from_corners(first, last).inflate(0.5);
    gizmos.rect_2d(area.center(), area.size(), palette::GREEN);
    if !mouse.pressed(MouseButton::Left) {
        *corners = None;
        for (unit, place) in &units {
            match area.contains(place.translation.truncate()) {
                true => commands.entity(unit).insert(Selected),
                false => commands.entity(unit).remove::<Selected>(),
            };
        }
    }
}

fn send(
    hovered: Res<Hovered>,
    style: Res<Style>,
    selected: Query<Entity, With<Selected>>,
    mut commands: Commands,
) {
    let Some(cell) = hovered.0.filter(|_| !selected.is_empty()) else {
        return;
    };
    let request = PathRequest::to(cell).or_nearest();
    let squad = (*style == Style::Squad).then(|| {
        // A squad lasts for one order. It fails once all its members have been sent elsewhere.
        let mut squad = commands.spawn((Squad::default(), request.clone()));
        squad
            .observe(disband::<Arrived>)
            .observe(disband::<PathFailed>)
            .id()
    });
    for unit in &selected {
        let mut unit = commands.entity(unit);
        unit.remove::<(InSquad, IsStuck)>().insert(Track::default());
        match squad {
            Some(squad) => unit.insert(InSquad(squad)),
            None => unit.insert(request.clone()),
        };
    }
}

fn disband<E: EntityEvent>(event: On<E>, mut commands: Commands) {
    commands.entity(event.event().event_target()).try_despawn();
}

fn switch_style(mut style: ResMut<Style>) {
    *style = if *style == Style::Crowd {
        Style::Squad
    } else {
        Style::Crowd
    };
}

fn switch_tracks(mut shows: ResMut<ShowsTracks>) {
    shows.0 = !shows.0;
}

fn draw_tracks(
    mut units: Query<(&Transform, &mut Track)>,
    shows: Res<ShowsTracks>,
    mut gizmos: Gizmos,
) {
    for (place, mut track) in &mut units {
        let point = place.translation.truncate();
        if track
            .0
            .last()
            .is_none_or(|last| last.distance(point) >= TRACK_STEP)
        {
            track.0.push(point);
        }
        if shows.0 {
            gizmos.linestrip_2d(
                track.0.iter().copied(),
                palette::FAINT_TEXT.with_alpha(0.12),
            );
        }
    }
}
