//! How the battlefield and the plan are drawn.

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use crate::{
    Plan, Selected, Unit,
    common::{
        palette,
        tiles::{self, Tile},
        ui::Swatch,
    },
    watched_cells,
};

const FOREST: Color = Color::srgb_u8(0x13, 0x5f, 0x54);
const WATER: Color = Color::srgb_u8(0x10, 0x52, 0x7c);
const WATCHED: Color = Color::srgb_u8(0x61, 0x3d, 0x26);

pub fn piece(letter: &str, colour: Color, size: i32, position: Vec3) -> impl Bundle + use<> {
    (
        Sprite::from_color(colour, Vec2::splat(size as f32 - 0.25)),
        Transform::from_translation(position),
        children![tiles::letter(letter)],
    )
}

pub fn legend() -> Vec<(&'static str, Swatch)> {
    vec![
        ("wall", Swatch::Fill(palette::WALL)),
        ("forest", Swatch::Fill(FOREST)),
        ("water", Swatch::Fill(WATER)),
        ("guard", Swatch::Fill(palette::RED)),
        ("beside a guard: costs 2 more", Swatch::Fill(WATCHED)),
        ("in range", Swatch::Fill(lit(palette::FLOOR))),
        ("this turn", Swatch::Line(palette::YELLOW)),
        ("later turns", Swatch::Line(palette::FAINT_TEXT)),
    ]
}

fn lit(ground: Color) -> Color {
    ground.mix(&Color::WHITE, 0.13)
}

pub fn colour_tiles(
    grid: Res<NavGrid>,
    plan: Res<Plan>,
    unit: Single<&Unit, With<Selected>>,
    mut tiles: Query<(&Tile, &mut Sprite)>,
) {
    let in_range = plan.range.iter().flat_map(MovementRange::cells);
    let in_range: Vec<_> = in_range
        .flat_map(|(cell, _)| unit.footprint_on(cell))
        .collect();
    for (&Tile(cell), mut sprite) in &mut tiles {
        let ground = match grid.terrain(cell) {
            _ if grid.is_blocked(cell) => palette::WALL,
            _ if watched_cells().any(|watched| watched == cell) => WATCHED,
            Some("forest") => FOREST,
            Some("water") => WATER,
            _ => palette::FLOOR,
        };
        sprite.color = if in_range.contains(&cell) {
            lit(ground)
        } else {
            ground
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
