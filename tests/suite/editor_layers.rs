//! The grids of the `ldtk` and `tiled` examples.

#[path = "../../examples/ecosystem/src/layers.rs"]
mod layers;

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

#[test]
fn an_int_grid_has_its_own_walls_and_lies_on_its_level() {
    let layer = layers::IntGrid {
        size: uvec2(3, 2),
        values: &[1, 0, 0, 0, 0, 7],
        cell_size: 16.0,
        offset: ivec2(3, 5),
    };
    let level = GlobalTransform::from_xyz(100.0, 200.0, 0.0);
    let grid = layer.to_grid(&level).unwrap();
    assert_eq!(grid.to_string(), "#..\n..#\n");
    assert_eq!(grid.cell_to_world(ivec2(2, 1)), vec3(143.0, 219.0, 0.0));
}

#[test]
fn a_tileset_offset_points_down_and_scales_with_the_map() {
    let layer = GlobalTransform::from_scale(Vec3::splat(2.0));
    let layout = layers::layout(&layer, ivec2(4, 6), |x, y| uvec2(x, y).as_vec2() * 10.0);
    let grid = NavGrid::new(2, 2).with_layout(layout);
    assert_eq!(grid.cell_to_world(IVec2::ONE), vec3(28.0, 8.0, 0.0));
}
