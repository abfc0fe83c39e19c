//! What is drawn over the boards: cell borders, parents, the current cell and the smoothed path.

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use crate::{
    common::{palette, tiles::cells_in},
    course::Course,
    pointer::Mouse,
    race::Race,
    view::{View, lane_offset},
};

pub const CURRENT: Color = palette::YELLOW;
pub const SMOOTHED: Color = Color::WHITE;
pub const HOVERED: Color = palette::PINK;
pub const PARENT: Color = Color::srgba(1.0, 1.0, 1.0, 0.3);
/// The pixels that a cell needs before its border and its parent are drawn.
const ROOM_FOR_DETAIL: f32 = 9.0;
/// How far the line from a cell towards its parent reaches, in cells.
const PARENT_TICK: f32 = 0.4;
/// Beyond this many, the leaps of a jump search would be a blur, and slow to draw.
const MOST_LEAPS: u64 = 10_000;
const BOLD_WIDTH: f32 = 3.0;
/// The least side of the box round a cell, in pixels.
const SMALLEST_BOX: f32 = 8.0;

#[derive(Default, Reflect, GizmoConfigGroup)]
pub struct Bold;

pub fn plugin(app: &mut App) {
    let lines = |width, joints| GizmoConfig {
        line: GizmoLineConfig {
            width,
            joints,
            ..default()
        },
        ..default()
    };
    app.insert_gizmo_config(DefaultGizmoConfigGroup, lines(1.0, GizmoLineJoint::None))
        .insert_gizmo_config(Bold, lines(BOLD_WIDTH, GizmoLineJoint::Round(4)));
}

pub fn draw(
    race: Res<Race>,
    course: Res<Course>,
    view: Res<View>,
    mouse: Res<Mouse>,
    mut fine: Gizmos,
    mut bold: Gizmos<Bold>,
) {
    let grid = &course.grid;
    let hovered = mouse.hovered_cell(&view, &course);
    let box_size = Vec2::splat((SMALLEST_BOX / view.pixels_per_cell()).max(1.0));
    for &side in race.sides() {
        let (lane, offset) = (race.lane(side), lane_offset(side, grid));
        let place = |cell| grid.cell_to_world(cell) + offset;
        let Some(search) = &lane.search else { continue };

        if view.pixels_per_cell() >= ROOM_FOR_DETAIL {
            let borders = palette::BACKGROUND.with_alpha(0.6);
            fine.grid_2d(offset.truncate(), grid.size(), Vec2::ONE, borders);
            for cell in cells_in(view.visible_cells(grid)) {
                if let Some(parent) = search.cell(cell).and_then(|searched| searched.parent) {
                    let tick = (place(parent) - place(cell)).clamp_length_max(PARENT_TICK);
                    fine.ray(place(cell), tick, PARENT);
                }
            }
        }
        if lane.algorithm == Algorithm::JumpPoint && search.expanded() <= MOST_LEAPS {
            for SearchedCell { cell, parent, .. } in search.cells() {
                fine.line(place(cell), place(parent.unwrap_or(cell)), PARENT);
            }
        }
        if let Some(finish) = lane.finish() {
            if view.pixels_per_cell() < BOLD_WIDTH {
                bold.linestrip(finish.path.cells().map(place), palette::ORANGE);
            }
            let waypoints = finish.smoothed.iter().map(|&waypoint| waypoint + offset);
            bold.linestrip(waypoints, SMOOTHED);
        }
        if let Some(current) = search.current().filter(|_| lane.outcome.is_none()) {
            bold.linestrip(ancestry(search, current).map(place), CURRENT);
            bold.rect(place(current), box_size, CURRENT);
        }
        if let Some(hovered) = hovered {
            bold.linestrip(ancestry(search, hovered).map(place), HOVERED);
            bold.rect(place(hovered), box_size, HOVERED);
        }
    }
}

/// A cell, its parent, and so on back to the start.
fn ancestry(search: &SteppedSearch, cell: IVec2) -> impl Iterator<Item = IVec2> {
    std::iter::successors(Some(cell), |&cell| search.cell(cell)?.parent)
}
