//! How the battlefield and the plan are drawn.

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use crate::{
    Plan, Selected, Unit,
    common::{
        palette,
        tiles::{self, Tile},
    },
    watched_cells,
};

pub fn piece(letter: &str, colour: Color, size: i32, position: Vec3) -> impl Bundle + use<> {
    (
        Sprite::from_color(colour, Vec2::splat(size as f32 - 0.25)),
        Transform::from_translation(position),
        children![tiles::letter(letter)],
    )
}

pub fn colour_tiles(grid: Res<NavGrid>, plan: Res<Plan>, mut tiles: Query<(&Tile, &mut Sprite)>) {
    for (&Tile(cell), mut sprite) in &mut tiles {
        let ground = match grid.terrain(cell) {
            _ if grid.is_blocked(cell) => palette::WALL,
            _ if watched_cells().any(|watched| watched == cell) => {
                palette::RED.mix(&palette::FLOOR, 0.65)
            }
            Some("forest") => palette::GREEN.mix(&palette::FLOOR, 0.55),
            Some("water") => palette::BLUE.mix(&palette::FLOOR, 0.45),
            _ => palette::FLOOR,
        };
        sprite.color = match &plan.range {
            Some(range) if range.contains(cell) => ground.mix(&Color::WHITE, 0.13),
            _ => ground,
        };
    }
}

pub fn draw_plan(
    grid: Res<NavGrid>,
    plan: Res<Plan>,
    selected: Single<(&Unit, &Transform), With<Selected>>,
    mut gizmos: Gizmos,
) -> Result {
    let (unit, transform) = *selected;
    let walker = grid.walker(unit.kind)?;
    let place = |cell| walker.cell_to_world(cell);
    let body = Vec2::splat(unit.size as f32 - 0.05);
    gizmos.rect(transform.translation, body, palette::YELLOW);
    for (cell, _) in plan.range.iter().flat_map(MovementRange::cells) {
        if cell != unit.cell {
            gizmos.circle(place(cell), 0.06, palette::TEXT);
        }
    }
    if let (Some(whole_way), Some(this_turn)) = (&plan.whole_way, &plan.this_turn) {
        gizmos.linestrip(whole_way.cells().map(place), palette::FAINT_TEXT);
        gizmos.linestrip(this_turn.cells().map(place), palette::YELLOW);
        gizmos.rect(place(this_turn.end()), body, palette::YELLOW);
    }
    Ok(())
}
