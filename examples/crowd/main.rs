//! The same crowd twice: soft bodies on the left, and one to a cell on the right.
//!
//! `cargo run --example crowd --features demo`

#[path = "../common/mod.rs"]
mod common;

use bevy::{input::common_conditions::input_just_pressed, prelude::*};
use bevy_gridpath::prelude::*;

use common::{
    palette,
    screen::{Hovered, Screen, Status},
    tiles::{self, Tile},
};

const SPEEDS: [f32; 3] = [3.0, 3.5, 4.0];

/// A half of the grid.
#[derive(Component, Clone, Copy, PartialEq)]
enum Arena {
    Soft,
    Cells,
}

/// Where a unit goes at the next swap, and at the one after.
#[derive(Component)]
struct Posts([IVec2; 2]);

#[derive(Component)]
struct IsStuck;

/// Of one arena, which a wall parts from the other.
#[derive(Resource, Clone, Copy)]
struct Width(i32);

impl Width {
    /// The cell in `arena` that matches one in either.
    fn cell_in(self, arena: Arena, cell: IVec2) -> IVec2 {
        cell.with_x(cell.x % (self.0 + 1) + arena as i32 * (self.0 + 1))
    }
}

#[derive(Resource)]
struct Level(TextMap);

fn main() -> Result {
    let legend = "abP".chars().fold(Legend::default(), |legend, marker| {
        legend.with_marker(marker, Ground::OPEN)
    });
    let rows = include_str!("map.txt").lines();
    let twice: String = rows.map(|row| format!("{row}#{row}\n")).collect();
    let map = TextMap::parse(&twice, &legend)?;
    let screen = Screen {
        title: "Crowds",
        controls: &[
            ("Space", "swap sides"),
            ("Click", "gather there"),
            ("Right click", "build or clear a wall"),
            ("White", "pinned"),
            ("Red ring", "stuck"),
        ],
    };
    App::new()
        .add_plugins((screen, GridPathPlugin::default()))
        .insert_resource(map.grid.clone())
        .insert_resource(Width(map.grid.size().x as i32 / 2))
        .insert_resource(Level(map))
        .add_systems(Startup, (tiles::spawn, spawn_units, swap_sides).chain())
        .add_systems(
            Update,
            (
                swap_sides.run_if(input_just_pressed(KeyCode::Space)),
                gather.run_if(input_just_pressed(MouseButton::Left)),
                toggle_wall.run_if(input_just_pressed(MouseButton::Right)),
            )
                .before(GridPathSystems::Obstacles),
        )
        .add_systems(Update, report.after(GridPathSystems::Move))
        .add_observer(|stuck: On<Stuck>, mut commands: Commands| {
            commands.entity(stuck.entity).insert(IsStuck);
        })
        .add_observer(|arrived: On<Arrived>, mut commands: Commands| {
            commands.entity(arrived.entity).remove::<IsStuck>();
        })
        .run();
    Ok(())
}

fn spawn_units(
    mut commands: Commands,
    grid: Res<NavGrid>,
    level: Res<Level>,
    width: Res<Width>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<ColorMaterial>>,
) {
    let disc = meshes.add(Circle::new(AgentRadius::default().0));
    let square = meshes.add(Rectangle::from_length(0.7));
    for (team, colour) in [
        ('a', palette::ORANGE),
        ('b', palette::SKY),
        ('P', palette::TEXT),
    ] {
        let material = materials.add(colour);
        for (cell, speed) in level.0.markers(team).zip(SPEEDS.into_iter().cycle()) {
            let arena = if cell.x < width.0 {
                Arena::Soft
            } else {
                Arena::Cells
            };
            let mut unit = commands.spawn((
                arena,
                Agent::new(speed),
                Transform::from_translation(grid.cell_to_world(cell)),
                MeshMaterial2d(material.clone()),
            ));
            // This one component is all that makes it a member of a crowd.
            match arena {
                Arena::Soft => unit.insert((SoftBody, Mesh2d(disc.clone()))),
                Arena::Cells => unit.insert((CellHolder, Mesh2d(square.clone()))),
            };
            let local = width.cell_in(Arena::Soft, cell);
            let opposite = width.cell_in(arena, local.with_x(width.0 - 1 - local.x));
            match team {
                'P' => unit.insert(Pinned),
                _ => unit.insert(Posts([opposite, cell])),
            };
        }
    }
}

fn swap_sides(mut commands: Commands, mut units: Query<(Entity, &mut Posts)>) {
    for (unit, mut posts) in &mut units {
        commands
            .entity(unit)
            .insert(PathRequest::to(posts.0[0]).or_nearest());
        posts.0.reverse();
    }
}

fn gather(
    mut commands: Commands,
    hovered: Res<Hovered>,
    width: Res<Width>,
    units: Query<(Entity, &Arena), With<Posts>>,
) {
    let Some(cell) = hovered.0 else {
        return;
    };
    for (unit, &arena) in &units {
        let goal = width.cell_in(arena, cell);
        commands
            .entity(unit)
            .insert(PathRequest::to(goal).or_nearest());
    }
}

fn toggle_wall(
    hovered: Res<Hovered>,
    width: Res<Width>,
    mut grid: ResMut<NavGrid>,
    mut tiles: Query<(&Tile, &mut Sprite)>,
) -> Result {
    let Some(cell) = hovered.0.filter(|cell| cell.x != width.0) else {
        return Ok(());
    };
    let is_wall = !grid.is_blocked(cell);
    let both = [Arena::Soft, Arena::Cells].map(|arena| width.cell_in(arena, cell));
    for (tile, mut sprite) in tiles.iter_mut().filter(|(tile, _)| both.contains(&tile.0)) {
        grid.set_blocked(tile.0, is_wall)?;
        sprite.color = if is_wall {
            palette::WALL
        } else {
            palette::FLOOR
        };
    }
    Ok(())
}

fn report(
    under_way: Query<&Arena, With<PathRequest>>,
    stuck: Query<&Transform, With<IsStuck>>,
    mut status: ResMut<Status>,
    mut gizmos: Gizmos,
) {
    for unit in &stuck {
        gizmos.circle_2d(unit.translation.truncate(), 0.6, palette::RED);
    }
    let [soft, cells] = [Arena::Soft, Arena::Cells]
        .map(|arena| under_way.iter().filter(|&&it| it == arena).count());
    status.set_if_neq(Status(format!(
        "Under way: {soft} soft bodies (left), {cells} one to a cell (right)"
    )));
}
