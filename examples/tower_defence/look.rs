//! The signs on the map, the mark under the cursor and the score.

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use crate::{
    Level, Score, Site, TOWER_RANGE, Tower,
    common::{palette, screen::Status, tiles, ui::Swatch},
};

pub fn legend() -> Vec<(&'static str, Swatch)> {
    vec![
        ("wall", Swatch::Fill(palette::WALL)),
        ("creeps, and their gates S", Swatch::Fill(palette::ORANGE)),
        ("your base G", Swatch::Fill(palette::TEXT)),
        ("a teleporter from T to X", Swatch::Fill(palette::PINK)),
        ("tower", Swatch::Fill(palette::SKY)),
    ]
}

pub fn report(
    grid: Res<NavGrid>,
    site: Res<Site>,
    score: Res<Score>,
    towers: Query<&Tower>,
    mut status: ResMut<Status>,
    mut gizmos: Gizmos,
) {
    let advice = match *site {
        Site::None => String::new(),
        Site::Free(cell) => {
            gizmos.rect(grid.cell_to_world(cell), Vec2::splat(0.8), palette::SKY);
            gizmos
                .circle(grid.cell_to_world(cell), TOWER_RANGE, palette::SKY)
                .resolution(64);
            format!("Click to build on {cell}.")
        }
        Site::Tower(cell, _) => {
            gizmos.rect(grid.cell_to_world(cell), Vec2::ONE, palette::TEXT);
            format!("Click to sell the tower on {cell}.")
        }
        Site::Refused(cell, victim) => {
            let askew = Isometry2d::new(grid.cell_to_world(cell).truncate(), Rot2::FRAC_PI_4);
            gizmos.cross_2d(askew, 0.65, palette::TEXT);
            gizmos.rect(grid.cell_to_world(cell), Vec2::ONE, palette::RED);
            format!("A tower on {cell} would cut a {victim} off.")
        }
    };
    let Score {
        stopped,
        leaked,
        teleported,
    } = *score;
    let towers = towers.count();
    status.set_if_neq(Status(format!(
        "Towers {towers}, stopped {stopped}, leaked {leaked}, teleported {teleported}. {advice}"
    )));
}

pub fn spawn_signs(mut commands: Commands, grid: Res<NavGrid>, level: Res<Level>) {
    let gates = level.gates.iter().map(|&gate| (gate, "S", palette::ORANGE));
    let ends = |link: &Link| {
        [
            (link.from, "T", palette::PINK),
            (link.to, "X", palette::PINK),
        ]
    };
    let signs = gates.chain(grid.links().iter().flat_map(ends));
    for (cell, letter, colour) in signs.chain([(level.base, "G", palette::TEXT)]) {
        commands.spawn((
            Sprite::from_color(colour, Vec2::splat(0.95)),
            Transform::from_translation(grid.cell_to_world(cell) + Vec3::Z),
            children![tiles::letter(letter)],
        ));
    }
}
