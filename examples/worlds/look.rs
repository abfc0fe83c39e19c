//! Models for what a grid holds. They are children of its entity, and so move with it.

use std::f32::consts::FRAC_PI_2;

use bevy::{ecs::system::SystemParam, prelude::*};
use bevy_gridpath::prelude::*;

use crate::common::{palette, tiles::cells_in};

const GRASS: Color = Color::srgb_u8(0x4f, 0x7d, 0x4a);
const LEAVES: Color = Color::srgb_u8(0x1f, 0x55, 0x3c);
const BOARDS: Color = Color::srgb_u8(0x8f, 0x6f, 0x4a);
const DECK: Color = Color::srgb_u8(0xb0, 0x88, 0x58);
const STONE: Color = Color::srgb_u8(0x5d, 0x68, 0x7d);
const PLASTER: Color = Color::srgb_u8(0xd8, 0xd0, 0xc0);
const SEA: Color = Color::srgb_u8(0x14, 0x42, 0x68);

pub const WALL_HEIGHT: f32 = 0.7;

#[derive(SystemParam)]
pub struct Models<'w, 's> {
    pub commands: Commands<'w, 's>,
    meshes: ResMut<'w, Assets<Mesh>>,
    materials: ResMut<'w, Assets<StandardMaterial>>,
}

impl Models<'_, '_> {
    pub fn model<M: Into<Mesh>>(&mut self, mesh: M, colour: Color) -> impl Bundle + use<M> {
        let material = self.materials.add(StandardMaterial {
            perceptual_roughness: 1.0,
            ..colour.into()
        });
        (Mesh3d(self.meshes.add(mesh)), MeshMaterial3d(material))
    }

    /// A figure whose origin is at its feet.
    pub fn figure(&mut self, colour: Color) -> impl Bundle + use<> {
        let body = Mesh::from(Capsule3d::new(0.24, 0.45));
        self.model(body.translated_by(Vec3::Y * 0.47), colour)
    }

    /// A door whose origin is at the foot of its hinge.
    pub fn door(&mut self) -> impl Bundle + use<> {
        let leaf = Mesh::from(Cuboid::new(1.0, WALL_HEIGHT, 0.1));
        self.model(
            leaf.translated_by(vec3(0.5, WALL_HEIGHT / 2.0, 0.0)),
            palette::RED,
        )
    }

    pub fn sea(&mut self, centre: Vec3) {
        let sea = self.model(Cylinder::new(5.6, 0.1).mesh().resolution(64), SEA);
        self.commands
            .spawn((sea, Transform::from_translation(centre - Vec3::Y * 0.5)));
    }

    pub fn hull(&mut self, ship: Entity) {
        let outline = [
            (-3.7, -1.7),
            (2.6, -1.7),
            (4.7, 0.0),
            (2.6, 1.7),
            (-3.7, 1.7),
        ];
        let outline = ConvexPolygon::new_unchecked(outline.map(Vec2::from));
        let hull = laid_flat(Extrusion::new(outline, 0.8));
        self.add(ship, hull, palette::MUD, Vec3::Y * -0.45);
        self.add(
            ship,
            Cylinder::new(0.07, 2.8),
            palette::MUD,
            vec3(-2.0, 1.4, 0.0),
        );
        self.add(
            ship,
            Cuboid::new(0.05, 1.2, 1.8),
            PLASTER,
            vec3(-1.9, 2.1, 0.0),
        );
    }

    /// The cells, thin walls and stairs of a grid.
    pub fn scenery(&mut self, world: Entity, grid: &NavGrid) {
        for floor in 0..grid.floors() {
            for cell in cells_in(grid.bounds()).map(|cell| grid.on_floor(floor, cell)) {
                if !grid.is_blocked(cell) {
                    self.tile(world, grid, cell);
                    self.edges(world, grid, cell);
                }
            }
        }
        for link in grid.links() {
            const STEPS: u8 = 12;
            let [foot, head] = [link.from, link.to].map(|cell| grid.cell_to_world(cell));
            for step in 1..STEPS {
                let place = foot.lerp(head, f32::from(step) / f32::from(STEPS));
                self.add(
                    world,
                    Cuboid::new(0.5, 0.2, 0.9),
                    DECK,
                    place - Vec3::Y * 0.1,
                );
            }
        }
    }

    fn tile(&mut self, world: Entity, grid: &NavGrid, cell: IVec2) {
        let (centre, terrain) = (grid.cell_to_world(cell), grid.terrain(cell));
        let colour = match terrain.unwrap_or_default() {
            "grass" | "forest" => GRASS,
            "water" => palette::BLUE,
            "boards" | "crate" => BOARDS,
            "deck" => DECK,
            _ => STONE,
        };
        let slab = match grid.movement() {
            GridMovement::Hex => laid_flat(Extrusion::new(RegularPolygon::new(0.555, 6), 0.2)),
            _ => Cuboid::new(0.96, 0.2, 0.96).into(),
        };
        // Neighbours differ a little, so that the cells can be told apart.
        let tones = if grid.movement() == GridMovement::Hex {
            3
        } else {
            2
        };
        let shade = 0.018 * (cell.x - cell.y).rem_euclid(tones) as f32;
        self.add(world, slab, colour.darker(shade), centre - Vec3::Y * 0.1);
        let (prop, colour): (Mesh, _) = match terrain {
            Some("forest") => (Cone::new(0.22, 0.6).into(), LEAVES),
            Some("rock") => (Cone::new(0.48, 0.8).into(), palette::WALL),
            Some("crate") => (Cuboid::new(0.8, 0.6, 0.8).into(), palette::MUD),
            _ => return,
        };
        self.add(world, prop, colour, centre + Vec3::Y * 0.3);
    }

    fn edges(&mut self, world: Entity, grid: &NavGrid, cell: IVec2) {
        for next in [cell + IVec2::X, cell + IVec2::Y] {
            let is_house = [cell, next]
                .iter()
                .any(|&it| grid.terrain(it) == Some("boards"));
            // From below, a ledge reads as a wall.
            let (height, colour) = match [grid.edge(cell, next), grid.edge(next, cell)] {
                edges if edges.contains(&Some(Edge::OneWay)) => (0.12, palette::YELLOW),
                [Some(Edge::Wall), _] if is_house => (WALL_HEIGHT, PLASTER),
                [Some(Edge::Wall), _] => (0.4, BOARDS),
                _ => continue,
            };
            let [from, to] = [cell, next].map(|it| grid.cell_to_world(it));
            let size = vec3(1.1, height, 1.1) - (to - from).abs();
            let place = from.midpoint(to) + Vec3::Y * height / 2.0;
            self.add(world, Cuboid::from_size(size), colour, place);
        }
    }

    fn add(&mut self, parent: Entity, mesh: impl Into<Mesh>, colour: Color, place: Vec3) {
        let model = self.model(mesh, colour);
        self.commands
            .spawn((model, Transform::from_translation(place), ChildOf(parent)));
    }
}

fn laid_flat(mesh: impl Into<Mesh>) -> Mesh {
    mesh.into().rotated_by(Quat::from_rotation_x(-FRAC_PI_2))
}
