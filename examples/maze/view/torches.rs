//! A fan of light that shows how far each guard sees.

use bevy::{
    asset::RenderAssetUsages,
    camera::visibility::NoFrustumCulling,
    mesh::{Indices, PrimitiveTopology},
    prelude::*,
};
use bevy_gridpath::prelude::*;

use super::{Draw, GUARD, Layer};
use crate::game::guards::{Guard, HALF_VIEW, Mind, SIGHT};

const RAYS: u16 = 40;
/// A ray looks for a wall at this many points.
const RAY_STEPS: u16 = 48;
/// It then creeps up to the wall by these parts of a step.
const CREEP: [f32; 3] = [0.5, 0.25, 0.125];

pub fn plugin(app: &mut App) {
    app.add_systems(Update, (hand_out, shine).chain().in_set(Draw));
}

fn hand_out(
    guards: Query<Entity, Added<Guard>>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<ColorMaterial>>,
    mut commands: Commands,
) {
    for guard in &guards {
        let triangles = (1..RAYS).flat_map(|ray| [0, ray, ray + 1]);
        let fan = Mesh::new(
            PrimitiveTopology::TriangleList,
            RenderAssetUsages::default(),
        )
        .with_inserted_indices(Indices::U16(triangles.collect()));
        commands
            .entity(guard)
            .insert(Visibility::default())
            .with_child((
                Mesh2d(meshes.add(fan)),
                MeshMaterial2d(materials.add(ColorMaterial::default())),
                Transform::from_xyz(0.0, 0.0, Layer::Torch.z() - Layer::Guard.z()),
                NoFrustumCulling,
            ));
    }
}

fn shine(
    grid: Res<NavGrid>,
    torches: Query<(&Mesh2d, &ChildOf)>,
    guards: Query<(&Guard, &Transform)>,
    mut meshes: ResMut<Assets<Mesh>>,
) -> Result {
    for (torch, holder) in &torches {
        let (guard, at) = guards.get(holder.parent())?;
        let brightness = match guard.mind {
            Mind::Patrolling => 0.2,
            Mind::Chasing | Mind::Searching => 0.45,
            Mind::Resting => 0.0,
        };
        let is_lit = |point: &Vec3| {
            let cell = grid.world_to_cell(at.translation + (guard.gaze * point.xy()).extend(0.0));
            cell.is_some_and(|cell| grid.is_walkable(cell))
        };
        let ray_end = |ray: u16| {
            let angle = (-HALF_VIEW).lerp(HALF_VIEW, f32::from(ray) / f32::from(RAYS - 1));
            let step = Vec2::from_angle(angle).extend(0.0) * SIGHT / f32::from(RAY_STEPS);
            let points = (1..=RAY_STEPS).map(|steps| step * f32::from(steps));
            let last_lit = points.take_while(is_lit).last().unwrap_or_default();
            let creep =
                |end: Vec3, part: f32| Some(end + step * part).filter(is_lit).unwrap_or(end);
            CREEP.into_iter().fold(last_lit, creep)
        };
        let light = |point: &Vec3| {
            let alpha = brightness * (1.0 - 0.9 * point.length() / SIGHT);
            GUARD.with_alpha(alpha).to_linear().to_f32_array()
        };
        let points: Vec<_> = [Vec3::ZERO]
            .into_iter()
            .chain((0..RAYS).map(ray_end))
            .collect();
        let colours: Vec<_> = points.iter().map(light).collect();
        if let Some(mut fan) = meshes.get_mut(&torch.0) {
            fan.insert_attribute(Mesh::ATTRIBUTE_POSITION, points);
            fan.insert_attribute(Mesh::ATTRIBUTE_COLOR, colours);
        }
    }
    Ok(())
}
