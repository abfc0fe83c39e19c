//! Watch searches unfold, and race two of them.
//!
//! `cargo run --example search --features demo [MAP FILE]`
//!
//! `race` holds all the pathfinding. The other modules edit its course or draw it.

mod action;
mod board;
#[path = "../common/mod.rs"]
mod common;
mod course;
mod lines;
mod panels;
mod pointer;
mod race;
mod readouts;
mod view;

use std::path::PathBuf;

use bevy::prelude::*;

use course::{Course, Sample};

fn main() -> AppExit {
    let course = match std::env::args_os().nth(1).map(PathBuf::from) {
        None => Course::sample(Sample::Marsh),
        Some(file) => match Course::open(&file) {
            Ok(course) => course,
            Err(error) => {
                eprintln!("{error}");
                return AppExit::error();
            }
        },
    };
    let input = (pointer::follow, action::read_keys, action::apply).chain();
    let output = (
        view::aim_cameras,
        board::paint,
        lines::draw,
        panels::show_cards,
        panels::colour_buttons,
        panels::place_pins,
        readouts::refresh,
    );
    App::new()
        .add_plugins((common::window("Watch a search"), lines::plugin))
        .insert_resource(race::Race::new(&course))
        .insert_resource(course)
        .init_resource::<pointer::Mouse>()
        .init_resource::<view::View>()
        .add_message::<action::Action>()
        .add_systems(Startup, (view::spawn_cameras, board::spawn, panels::spawn))
        .add_systems(
            Update,
            (
                view::measure_stages,
                input,
                view::fit,
                race::advance,
                output,
            )
                .chain(),
        )
        .run()
}
