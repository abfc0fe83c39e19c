//! Flat shapes that lie in the grid's plane.

use bevy::{ecs::system::SystemParam, prelude::*};
use bevy_gridpath::prelude::*;

use crate::common::{palette, tiles};

#[derive(SystemParam)]
pub struct Shapes<'w> {
    grid: Res<'w, NavGrid>,
    meshes: ResMut<'w, Assets<Mesh>>,
    materials: ResMut<'w, Assets<ColorMaterial>>,
}

type Shape = (Mesh2d, MeshMaterial2d<ColorMaterial>);

impl Shapes<'_> {
    /// It points along its own x axis.
    pub fn dart(&mut self, colour: Color) -> Shape {
        let dart = Triangle2d::new(vec2(0.45, 0.0), vec2(-0.3, 0.25), vec2(-0.3, -0.25));
        let lie = Quat::from_rotation_arc(Vec3::Z, up(&self.grid));
        self.shape(Mesh::from(dart).rotated_by(lie), colour)
    }

    /// It has the shape of a cell, and is this many cells across.
    pub fn slab(&mut self, cells: f32, colour: Color) -> Shape {
        let GridLayout { x_axis, y_axis, .. } = self.grid.layout();
        let corners = [
            x_axis + y_axis,
            y_axis - x_axis,
            -x_axis - y_axis,
            x_axis - y_axis,
        ];
        let corners = corners.map(|corner| corner * cells / 2.0).to_vec();
        let quad = Mesh::from(Rectangle::default());
        self.shape(
            quad.with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, corners),
            colour,
        )
    }

    fn shape(&mut self, mesh: Mesh, colour: Color) -> Shape {
        (
            Mesh2d(self.meshes.add(mesh)),
            MeshMaterial2d(self.materials.add(colour)),
        )
    }
}

pub fn up(grid: &NavGrid) -> Vec3 {
    grid.layout().x_axis.cross(grid.layout().y_axis).normalize()
}

/// Clears the last scene away, and lays the floor.
pub fn set_stage(
    mut commands: Commands,
    grid: Res<NavGrid>,
    mut shapes: Shapes,
    old: Query<Entity, With<Mesh2d>>,
) {
    old.iter()
        .for_each(|shape| commands.entity(shape).despawn());
    let wall = palette::WALL.mix(&palette::FLOOR, 0.6);
    let [floor, wall] = [palette::FLOOR, wall].map(|colour| shapes.slab(0.94, colour));
    for cell in tiles::cells_in(grid.bounds()) {
        let tile = if grid.is_blocked(cell) { &wall } else { &floor };
        commands.spawn((
            tile.clone(),
            Transform::from_translation(grid.cell_to_world(cell)),
        ));
    }
}
