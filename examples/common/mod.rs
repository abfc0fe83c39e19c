//! What the windowed examples share: colours, text, a camera that fits, and a screen made of them.

#![allow(dead_code, reason = "each example uses a part")]

pub mod camera;
pub mod palette;
pub mod screen;
pub mod tiles;
pub mod ui;

use bevy::prelude::*;

/// Bevy's default plugins, with a titled window in the palette's background colour.
pub fn window(title: &'static str) -> impl Plugin {
    move |app: &mut App| {
        let window = Window {
            title: title.into(),
            ..default()
        };
        app.add_plugins(DefaultPlugins.set(WindowPlugin {
            primary_window: Some(window),
            ..default()
        }))
        .insert_resource(ClearColor(palette::BACKGROUND));
    }
}
