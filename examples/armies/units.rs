//! The units of both teams.

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use crate::common::{palette, tiles::cells_in};

/// The kind of walker that covers two cells by two.
pub const LARGE: &str = "large";

#[derive(Component)]
pub struct Unit {
    pub radius: f32,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Soldier,
    Giant,
    Tank,
}

pub fn spawn(
    mut commands: Commands,
    grid: Res<NavGrid>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<ColorMaterial>>,
) {
    // Each block has its team, its kind, its corners, and the cells from one unit to the next.
    let blocks = [
        (0, Kind::Soldier, IRect::new(4, 3, 15, 12), 1),
        (0, Kind::Giant, IRect::new(4, 16, 13, 16), 3),
        (0, Kind::Soldier, IRect::new(4, 24, 10, 32), 2),
        (0, Kind::Tank, IRect::new(4, 38, 12, 41), 3),
        (1, Kind::Soldier, IRect::new(58, 30, 59, 34), 1),
        (1, Kind::Soldier, IRect::new(76, 26, 84, 32), 2),
        (1, Kind::Tank, IRect::new(76, 39, 85, 39), 3),
    ];
    let colours = [palette::SKY, palette::ORANGE].map(|colour| materials.add(colour));
    for (team, kind, area, spacing) in blocks {
        let (agent, radius, mesh) = match kind {
            Kind::Soldier => (Agent::new(6.0), 0.4, meshes.add(Circle::new(0.38))),
            Kind::Giant => (Agent::new(4.0), 0.9, meshes.add(Circle::new(0.88))),
            Kind::Tank => {
                let tank = Agent::new(7.0).with_acceleration(6.0).with_turn_rate(2.0);
                let wedge = Triangle2d::new(vec2(0.9, 0.0), vec2(-0.65, 0.6), vec2(-0.65, -0.6));
                (
                    tank.facing(Facing::Towards { forward: Dir3::X }),
                    0.9,
                    meshes.add(wedge),
                )
            }
        };
        for cell in cells_in(area).filter(|cell| (cell - area.min) % spacing == IVec2::ZERO) {
            let mut unit = commands.spawn((
                Unit { radius },
                (
                    agent.clone(),
                    SoftBody,
                    CrowdRules::default().with_team(team),
                ),
                Transform::from_translation(grid.cell_to_world(cell)),
                (
                    Mesh2d(mesh.clone()),
                    MeshMaterial2d(colours[team as usize].clone()),
                ),
            ));
            if kind != Kind::Soldier {
                unit.insert(WalksAs::new(LARGE));
            }
        }
    }
}
