//! All that a button or a key can ask for.

use std::path::PathBuf;

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use crate::{
    course::{Brush, Course, Sample},
    pointer::Mouse,
    race::{Field, Playback, Race, SPEEDS, Side, WEIGHTS},
    view::View,
};

#[derive(Message, Component, Clone, Debug, PartialEq)]
pub enum Action {
    PlayOrPause,
    Step,
    Instant,
    Restart,
    Speed(Nudge),
    Field(Field),
    Brush(Brush),
    Movement(GridMovement),
    Sample(Sample),
    Open(PathBuf),
    Algorithm(Side, Algorithm),
    Heuristic(Side, Heuristic),
    Weight(Side, Nudge),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Nudge {
    Down,
    Up,
}

impl Nudge {
    fn apply(self, index: &mut usize, choices: usize) {
        *index = match self {
            Self::Down => index.saturating_sub(1),
            Self::Up => (*index + 1).min(choices - 1),
        };
    }
}

pub fn read_keys(keys: Res<ButtonInput<KeyCode>>, mut actions: MessageWriter<Action>) {
    actions.write_batch(keys.get_just_pressed().filter_map(|key| {
        Some(match key {
            KeyCode::Space => Action::PlayOrPause,
            KeyCode::ArrowRight => Action::Step,
            KeyCode::Enter => Action::Instant,
            KeyCode::KeyR => Action::Restart,
            KeyCode::ArrowDown => Action::Speed(Nudge::Down),
            KeyCode::ArrowUp => Action::Speed(Nudge::Up),
            _ => return None,
        })
    }));
}

pub fn apply(
    mut actions: MessageReader<Action>,
    mut race: ResMut<Race>,
    mut course: ResMut<Course>,
    mut mouse: ResMut<Mouse>,
    mut view: ResMut<View>,
) {
    for action in actions.read() {
        match *action {
            Action::PlayOrPause if race.is_over() => {
                race.restart();
                race.playback = Playback::Playing;
            }
            Action::PlayOrPause if race.playback == Playback::Paused => {
                race.playback = Playback::Playing;
            }
            Action::PlayOrPause => race.playback = Playback::Paused,
            Action::Step => {
                if race.is_over() {
                    race.restart();
                }
                race.step_once();
            }
            Action::Instant if race.playback == Playback::Instant => {
                race.playback = Playback::Playing;
            }
            Action::Instant => race.playback = Playback::Instant,
            Action::Restart => {
                race.restart();
                if race.playback == Playback::Instant {
                    race.playback = Playback::Playing;
                }
            }
            Action::Speed(nudge) => nudge.apply(&mut race.speed, SPEEDS.len()),
            Action::Field(field) => {
                race.field = field;
                race.restart();
            }
            Action::Brush(brush) => mouse.brush = brush,
            Action::Movement(movement) => course.grid.set_movement(movement),
            Action::Sample(sample) => {
                load(Course::sample(sample), &mut course, &mut race, &mut view)
            }
            Action::Open(ref file) => match Course::open(file) {
                Ok(next) => load(next, &mut course, &mut race, &mut view),
                Err(reason) => course.caption = reason,
            },
            Action::Algorithm(side, algorithm) => {
                race.lanes[side as usize].algorithm = algorithm;
                race.restart();
            }
            Action::Heuristic(side, heuristic) => {
                race.lanes[side as usize].heuristic = heuristic;
                race.restart();
            }
            Action::Weight(side, nudge) => {
                nudge.apply(&mut race.lanes[side as usize].weight, WEIGHTS.len());
                race.restart();
            }
        }
    }
}

fn load(mut next: Course, course: &mut Course, race: &mut Race, view: &mut View) {
    next.grid.set_movement(course.grid.movement());
    race.speed = Race::speed_for(&next);
    view.zoom_out();
    *course = next;
}
