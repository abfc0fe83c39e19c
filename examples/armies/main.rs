//! Two armies of soldiers, giants and tanks, and a ramp that one of them holds.
//!
//! `cargo run --example armies --features demo`

#[path = "../common/mod.rs"]
mod common;
mod orders;
mod units;

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use self::common::{
    screen::{Screen, Status},
    tiles,
};

/// The plateau is the top right corner, and its ramp the gap in the cliff.
const CLIFFS: [[i32; 4]; 7] = [
    [56, 20, 59, 29],
    [56, 35, 59, 44],
    [56, 18, 89, 20],
    [27, 0, 29, 14],
    [25, 27, 31, 33],
    [40, 10, 44, 17],
    [70, 5, 73, 9],
];

/// It has been held up since its last order.
#[derive(Component)]
struct IsStuck;

fn main() -> Result {
    let mut grid = NavGrid::new(90, 45);
    grid.add_walker(units::LARGE, Walker::default().with_size(2))?;
    for [left, bottom, right, top] in CLIFFS {
        grid.set_blocked_rect(IRect::new(left, bottom, right, top), true)?;
    }
    let screen = Screen {
        title: "Armies",
        controls: &[
            ("Drag", "select units of either team"),
            ("Right click", "send them"),
            ("F", "as a crowd or as a squad"),
            ("T", "tracks"),
            ("Red ring", "stuck"),
        ],
    };
    App::new()
        .add_plugins((screen, GridPathPlugin::default(), orders::plugin))
        .insert_resource(grid)
        .add_systems(Startup, (tiles::spawn, units::spawn))
        .add_systems(Update, report.after(GridPathSystems::Move))
        .add_observer(|stuck: On<Stuck>, mut commands: Commands| {
            commands.entity(stuck.entity).insert(IsStuck);
        })
        .add_observer(|arrived: On<Arrived>, mut commands: Commands| {
            commands.entity(arrived.entity).try_remove::<IsStuck>();
        })
        .run();
    Ok(())
}

fn report(
    units: Query<(
        &Transform,
        &units::Unit,
        Has<orders::Selected>,
        Has<PathRequest>,
        Has<IsStuck>,
    )>,
    style: Res<orders::Style>,
    mut status: ResMut<Status>,
    mut gizmos: Gizmos,
) {
    let [mut selected, mut moving, mut stuck] = [0; 3];
    for (place, unit, is_selected, is_moving, is_stuck) in &units {
        let colour = if is_stuck {
            common::palette::RED
        } else {
            common::palette::TEXT
        };
        if is_selected || is_stuck {
            gizmos
                .circle_2d(place.translation.truncate(), unit.radius, colour)
                .resolution(12);
        }
        selected += u32::from(is_selected);
        moving += u32::from(is_moving);
        stuck += u32::from(is_stuck);
    }
    status.set_if_neq(Status(format!(
        "As a {}: {selected} selected, {moving} under way, {stuck} stuck",
        style.name()
    )));
}
