//! The run of levels: the authored ones, then generated ones without end.

use std::{collections::HashMap, time::Duration};

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use super::{
    Dice, GameSystems, News, Phase, Piece, generator,
    level::{self, Level},
};

pub fn plugin(app: &mut App) {
    app.add_observer(play)
        .add_systems(Update, count_time.in_set(GameSystems::Resolve));
}

#[derive(Resource)]
pub struct Campaign {
    /// By their numbers. All other levels are generated.
    pub authored: HashMap<u32, Level>,
    pub seed: u64,
    /// The level being played, from 1.
    pub number: u32,
    /// How often that level has been begun.
    pub attempts: u32,
    /// How long this attempt has been played.
    pub clock: Duration,
}

impl Campaign {
    pub fn new(first_levels: impl IntoIterator<Item = Level>, seed: u64, number: u32) -> Self {
        Self {
            authored: (1..).zip(first_levels).collect(),
            seed,
            number,
            attempts: 0,
            clock: Duration::ZERO,
        }
    }

    fn level(&self) -> Result<Level> {
        if let Some(level) = self.authored.get(&self.number) {
            return Ok(level.clone());
        }
        let text = generator::generate(self.seed, self.number);
        Ok(Level::new(&TextMap::parse(&text, &level::legend())?)?)
    }
}

/// Clears the board and sets up a level.
#[derive(Event, Clone, Copy)]
pub enum Play {
    ThisLevel,
    NextLevel,
}

impl Play {
    /// What follows a level that is over.
    pub fn after(phase: Phase) -> Option<Self> {
        match phase {
            Phase::Won => Some(Self::NextLevel),
            Phase::Lost => Some(Self::ThisLevel),
            Phase::Ready | Phase::Playing => None,
        }
    }
}

/// The new [`Level`] is in place, and each part of the game spawns its pieces.
#[derive(Event)]
pub struct SetUp;

fn play(
    play: On<Play>,
    mut campaign: ResMut<Campaign>,
    pieces: Query<Entity, With<Piece>>,
    mut commands: Commands,
) -> Result {
    if let Play::NextLevel = *play {
        campaign.number = campaign.number.saturating_add(1);
        campaign.attempts = 0;
    }
    campaign.attempts += 1;
    campaign.clock = Duration::ZERO;
    let level = campaign.level()?;

    for piece in &pieces {
        commands.entity(piece).despawn();
    }
    // The maze is the same at each attempt, but the guards take other rounds.
    let seed = campaign.seed.wrapping_add(campaign.attempts.into());
    commands.insert_resource(Dice(fastrand::Rng::with_seed(seed)));
    commands.insert_resource(level.grid.clone());
    commands.insert_resource(level);
    commands.insert_resource(Phase::Ready);
    commands.trigger(SetUp);
    commands.write_message(News::LevelStarted);
    Ok(())
}

fn count_time(time: Res<Time>, phase: Res<Phase>, mut campaign: ResMut<Campaign>) {
    if *phase == Phase::Playing {
        campaign.clock += time.delta();
    }
}
