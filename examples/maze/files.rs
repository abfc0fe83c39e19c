//! Levels from files: those in `assets/levels`, or one named on the command line.
//!
//! A game with one map needs none of this: see the crate's `GridSource`.

use std::{error::Error, fs, path::Path};

use bevy::{asset::LoadState, prelude::*};
use bevy_gridpath::prelude::*;

use crate::game::{
    GameSystems,
    campaign::{Campaign, Play},
    level::{Level, legend},
};

const PATHS: [&str; 3] = [
    "levels/1-courtyard.txt",
    "levels/2-two-wings.txt",
    "levels/3-marsh.txt",
];

/// Begins the campaign once the files are loaded, and follows them as they are edited.
pub fn plugin(app: &mut App) {
    let server = app.world().resource::<AssetServer>();
    let files = Files(PATHS.map(|path| server.load(path)));
    app.insert_resource(files)
        .add_systems(Update, follow.before(GameSystems::Decide));
}

#[derive(Resource)]
struct Files([Handle<MapFile>; PATHS.len()]);

/// Names a file that gave no level, and the cause. Its last good level stays, or else a generated
/// one takes its place.
#[derive(Message)]
pub struct BadFile(pub String);

pub fn read(path: &Path) -> Result<Level, String> {
    let map = fs::read(path)
        .map_err(Box::from)
        .and_then(|bytes| level_of(TextMap::parse_bytes(&bytes, &legend())));
    map.map_err(|cause| format!("{}: {cause}", path.display()))
}

fn level_of(map: Result<TextMap, MapError>) -> Result<Level, Box<dyn Error>> {
    Ok(Level::new(&map?)?)
}

fn follow(
    (files, assets, server): (Res<Files>, Res<Assets<MapFile>>, Res<AssetServer>),
    mut events: MessageReader<AssetEvent<MapFile>>,
    mut campaign: ResMut<Campaign>,
    mut commands: Commands,
) {
    let has_begun = campaign.attempts > 0;
    if !has_begun
        && files
            .0
            .iter()
            .any(|file| server.load_state(file).is_loading())
    {
        return;
    }
    let events: Vec<_> = events.read().collect();
    let mut must_begin = !has_begun;
    for (number, (file, path)) in (1..).zip(files.0.iter().zip(PATHS)) {
        if has_begun && !events.iter().any(|event| event.is_modified(file)) {
            continue;
        }
        let level = match (assets.get(file), server.load_state(file)) {
            (Some(file), _) => level_of(file.parse(&legend())),
            (None, LoadState::Failed(cause)) => Err(cause.into()),
            (None, _) => continue,
        };
        match level {
            Ok(level) => {
                campaign.authored.insert(number, level);
                must_begin |= number == campaign.number;
            }
            Err(cause) => _ = commands.write_message(BadFile(format!("{path}: {cause}"))),
        }
    }
    if must_begin {
        commands.trigger(Play::ThisLevel);
    }
}
