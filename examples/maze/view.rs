//! All that is drawn. It reads the game, and changes none of its rules.

mod art;
mod board;
pub mod camera;
mod hud;
mod messages;
mod pieces;
mod ripples;
mod routes;
mod stats;
mod torches;

use bevy::prelude::*;

use crate::{
    common::palette,
    game::{
        GameSystems,
        level::{Level, Lock},
    },
};

// No colour is the only sign of what a thing is: each has a shape of its own too.
const HERO: Color = palette::SKY;
const GUARD: Color = palette::RED;
const EXIT: Color = palette::GREEN;
const GATE: Color = palette::WALL;
const FIREFLY: Color = palette::ORANGE;

fn colour_of(lock: Lock) -> Color {
    match lock {
        Lock::Round => palette::YELLOW,
        Lock::Triangle => palette::PINK,
        Lock::Square => palette::TEXT,
    }
}

pub fn plugin(app: &mut App) {
    let draw = Draw.after(GameSystems::Resolve);
    app.init_resource::<art::Art>()
        .configure_sets(Update, draw.run_if(resource_exists::<Level>))
        .add_plugins((
            board::plugin,
            camera::plugin,
            hud::plugin,
            messages::plugin,
            pieces::plugin,
            ripples::plugin,
            routes::plugin,
            stats::plugin,
            torches::plugin,
        ));
}

#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Draw;

/// What lies on what, from the bottom up.
#[derive(Clone, Copy)]
enum Layer {
    Board,
    Torch,
    Firefly,
    Route,
    Thing,
    Pointer,
    Guard,
    Hero,
}

impl Layer {
    fn z(self) -> f32 {
        self as u8 as f32
    }
}
