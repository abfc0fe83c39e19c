//! The rules of the game. Nothing here draws or reads input, so it all runs without a window.
//!
//! The player and autoplay both act by triggering events, such as [`hero::Go`], and the game
//! reports what happens as [`News`]. A cell is one world unit wide, so speeds are in cells a second.

pub mod autoplay;
pub mod barricades;
pub mod campaign;
pub mod doors;
pub mod fireflies;
pub mod generator;
pub mod guards;
pub mod hero;
pub mod level;

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

/// Plays the levels of the [`campaign::Campaign`] resource, from the first [`campaign::Play`].
pub fn plugin(app: &mut App) {
    app.add_plugins(GridPathPlugin::default())
        .add_plugins((
            campaign::plugin,
            hero::plugin,
            guards::plugin,
            doors::plugin,
            barricades::plugin,
            fireflies::plugin,
            autoplay::plugin,
        ))
        .init_resource::<Phase>()
        .add_message::<News>()
        .configure_sets(
            Update,
            (
                GameSystems::Decide.before(GridPathSystems::Obstacles),
                GameSystems::Resolve.after(GridPathSystems::Move),
            ),
        );
    for set in [GameSystems::Decide, GameSystems::Resolve] {
        app.configure_sets(Update, set.run_if(resource_exists::<level::Level>));
    }
}

/// The game's work in a frame, on either side of the crate's planning and walking.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum GameSystems {
    /// Everyone chooses where to go.
    Decide,
    /// Keys are taken, and the hero is caught or gets out.
    Resolve,
}

/// How far the current level has come.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Phase {
    /// The guards leave the hero alone until its first move.
    #[default]
    Ready,
    Playing,
    Won,
    Lost,
}

impl Phase {
    pub fn is_over(self) -> bool {
        matches!(self, Self::Won | Self::Lost)
    }
}

/// Something that the player should hear of.
#[derive(Message, Clone, Copy, Debug, PartialEq, Eq)]
pub enum News {
    LevelStarted,
    KeyTaken(level::Lock),
    Spotted,
    Caught,
    GuardCutOff,
    WallDropped,
    NoWallsLeft,
    NoRoomForWall,
    NoWayThere,
    FirefliesReleased,
    Won,
    Lost,
}

/// Marks all that goes when the level does.
#[derive(Component, Default)]
pub struct Piece;

/// The level's random numbers.
#[derive(Resource, Deref, DerefMut)]
pub struct Dice(fastrand::Rng);

/// What a piece needs to stand on a cell.
fn piece_at(grid: &NavGrid, cell: IVec2) -> impl Bundle + use<> {
    (Piece, Transform::from_translation(grid.cell_to_world(cell)))
}

/// The cell that something stands on.
pub fn cell_of(grid: &NavGrid, transform: &Transform) -> IVec2 {
    let point = grid.world_to_point(transform.translation);
    point.round().as_ivec2()
}

/// The distance over the ground. Height only says what is drawn on top.
fn distance(a: &Transform, b: &Transform) -> f32 {
    a.translation.xy().distance(b.translation.xy())
}
