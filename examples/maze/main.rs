//! A maze game: take the keys and reach the exit, while guards patrol and give chase. A guard
//! that a dropped wall cuts off dozes for a while, and the hero can slip past it.
//!
//! ```text
//! cargo run --example maze --features demo -- [OPTIONS] [MAP]
//! ```
//!
//! | Option | Meaning |
//! |---|---|
//! | `MAP` | a text or Moving AI map, to play in place of the levels in `assets/levels` |
//! | `--level N` | the level to begin on; the levels after the files are generated |
//! | `--seed N` | picks the generated levels; without it, each run has its own |
//! | `--autoplay` | begin with autoplay on |
//! | `--film DIR` | save every frame in this folder, at 960 by 540 |
//!
//! | Control | Effect |
//! |---|---|
//! | hover | preview the path |
//! | click, WASD or arrows | walk |
//! | right click, Space | drop a wall at the cursor, or behind the hero |
//! | click, Enter | go on after winning or losing |
//! | Tab | autoplay on or off |
//! | N | a thousand more NPCs |
//! | R, P, F | restart, pause, fast forward |
//! | wheel | zoom in on the hero |
//!
//! In a level file `#` is wall, `.` floor, `~` mud, `S` the start, `G` the exit, `!` a guard and `=`
//! a timed gate. The keys `a`, `b` and `c` open the doors `A`, `B` and `C`. Save a file of
//! `assets/levels` while you play it, and the level begins anew. A map without `S` or `G` is given
//! them.
//!
//! The rules, and nearly all use of the crate, are in `game/`: begin with `hero.rs` and `guards.rs`.

#[path = "../common/mod.rs"]
mod common;

mod controls;
mod files;
mod film;
mod game;
mod options;
mod view;

use std::env;

use bevy::prelude::*;

use self::{
    game::campaign::{Campaign, Play},
    options::{Options, USAGE},
};

fn main() -> AppExit {
    if env::args().any(|word| word == "--help" || word == "-h") {
        println!("{USAGE}");
        return AppExit::Success;
    }
    let options = Options::parse(env::args().skip(1));
    let options = options.map_err(|mistake| format!("{mistake}\n\n{USAGE}"));
    options.and_then(play).unwrap_or_else(|mistake| {
        eprintln!("error: {mistake}");
        AppExit::error()
    })
}

fn play(options: Options) -> Result<AppExit, String> {
    let map = options.map.as_deref().map(files::read).transpose()?;
    let mut app = App::new();
    app.add_plugins((common::window("Maze"), game::plugin))
        .add_plugins((view::plugin, controls::plugin))
        .insert_resource(options.pilot);
    match map {
        Some(_) => app.add_systems(Startup, |world: &mut World| world.trigger(Play::ThisLevel)),
        None => app.add_plugins(files::plugin),
    };
    app.insert_resource(Campaign::new(map, options.seed, options.level));
    if let Some(folder) = options.film {
        app.add_plugins(film::plugin(folder)?);
    }
    info!("To play these levels again, add --seed {}", options.seed);
    Ok(app.run())
}
