//! The mouse: pressing buttons, drawing, dragging the pins, zooming and dropping files.

use bevy::{
    input::{ButtonState, mouse::MouseScrollUnit},
    prelude::*,
    window::WindowEvent,
};

use crate::{
    action::Action,
    common::ui,
    course::{Brush, Course, Pin},
    race::Side,
    view::View,
};

/// The least radius of a pin, in pixels, so that it can be seen and grabbed on a large map.
const SMALLEST_PIN: f32 = 10.0;
const DOUBLINGS_PER_NOTCH: f32 = 0.5;
const PIXELS_PER_NOTCH: f32 = 60.0;

#[derive(Resource, Default)]
pub struct Mouse {
    pub brush: Brush,
    pub cursor: Option<Vec2>,
    drag: Option<(Side, Drag)>,
}

#[derive(Clone, Copy)]
enum Drag {
    Paint(Brush),
    Pin(Pin),
    Pan,
}

impl Mouse {
    pub fn hovered_cell(&self, view: &View, course: &Course) -> Option<IVec2> {
        let cursor = self.cursor?;
        let position = view.to_world(view.side_at(cursor)?, cursor);
        course.grid.world_to_cell(position)
    }

    fn press(&mut self, button: MouseButton, view: &View, course: &Course) -> Option<()> {
        let cursor = self.cursor?;
        let side = view.side_at(cursor)?;
        let pressed = view.to_stage(view.to_world(side, cursor));
        let grabbed = [Pin::Goal, Pin::Start].into_iter().find(|&pin| {
            let centre = view.to_stage(course.grid.cell_to_world(course.cell_of(pin)));
            centre.distance(pressed) <= pin_radius(view)
        });
        let drag = match button {
            MouseButton::Left => grabbed.map_or(Drag::Paint(self.brush), Drag::Pin),
            MouseButton::Right => Drag::Paint(Brush::Erase),
            _ => Drag::Pan,
        };
        self.drag = Some((side, drag));
        Some(())
    }

    fn move_to(&mut self, to: Vec2, view: &mut View, course: &mut ResMut<Course>) {
        let from = self.cursor.replace(to).unwrap_or(to);
        let Some((side, drag)) = self.drag else {
            return;
        };
        match drag {
            Drag::Pan => view.pan(to - from),
            Drag::Pin(pin) => {
                if let Some(cell) = course.grid.world_to_cell(view.to_world(side, to)) {
                    course.move_pin(pin, cell);
                }
            }
            Drag::Paint(brush) => {
                // A quick stroke passes many cells between two events.
                let (from, to) = (view.to_world(side, from), view.to_world(side, to));
                let dabs = (from.distance(to) * 2.0) as u32 + 1;
                for dab in 0..=dabs {
                    let position = from.lerp(to, dab as f32 / dabs as f32);
                    if let Some(cell) = course.grid.world_to_cell(position) {
                        course.paint(brush, cell).expect("the cell is in the grid");
                    }
                }
            }
        }
    }
}

pub fn pin_radius(view: &View) -> f32 {
    (view.pixels_per_cell() * 0.45).max(SMALLEST_PIN)
}

/// Takes the window's events in their order, so that a drag within one frame is still a drag.
pub fn follow(
    mut events: MessageReader<WindowEvent>,
    mut mouse: ResMut<Mouse>,
    mut view: ResMut<View>,
    mut course: ResMut<Course>,
    buttons: Query<(&Action, &ComputedNode, &UiGlobalTransform)>,
    mut actions: MessageWriter<Action>,
) {
    for event in events.read() {
        match (event, mouse.cursor) {
            (WindowEvent::CursorMoved(moved), _) => {
                mouse.move_to(moved.position, &mut view, &mut course);
            }
            (WindowEvent::CursorLeft(_), _) => mouse.cursor = None,
            (WindowEvent::MouseButtonInput(input), _) if input.state == ButtonState::Released => {
                mouse.drag = None;
            }
            (WindowEvent::MouseButtonInput(input), Some(cursor)) => {
                mouse.press(input.button, &view, &course);
                mouse.move_to(cursor, &mut view, &mut course);
                for (action, node, place) in &buttons {
                    if ui::rect_of(node, place).contains(cursor) {
                        actions.write(action.clone());
                    }
                }
            }
            (WindowEvent::MouseWheel(wheel), Some(cursor)) => {
                let notches = match wheel.unit {
                    MouseScrollUnit::Line => wheel.y,
                    MouseScrollUnit::Pixel => wheel.y / PIXELS_PER_NOTCH,
                };
                if let Some(side) = view.side_at(cursor) {
                    view.zoom_at(side, cursor, notches * DOUBLINGS_PER_NOTCH);
                }
            }
            (WindowEvent::FileDragAndDrop(FileDragAndDrop::DroppedFile { path_buf, .. }), _) => {
                actions.write(Action::Open(path_buf.clone()));
            }
            _ => {}
        }
    }
}
