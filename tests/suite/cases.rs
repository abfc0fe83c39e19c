//! Small inputs in which features meet, at default settings, 60 frames a second and speed 4.

mod app;
mod crowds;
mod doors;
mod orders;
mod walls;

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use crate::support::Game;

const FRAME: f32 = 1.0 / 60.0;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Body {
    Plain,
    Soft,
    Holder,
}

const BODIES: [Body; 3] = [Body::Plain, Body::Soft, Body::Holder];

fn at_60(grid: NavGrid) -> Game {
    Game::new(grid).with_frames_of(FRAME.into())
}

impl Game {
    fn seconds(&mut self, seconds: f32) {
        self.frames((seconds / FRAME).round() as u32);
    }

    fn body(&mut self, body: Body, cell: IVec2, bundle: impl Bundle) -> Entity {
        let entity = self.spawn_at(cell, (Agent::new(4.0), bundle));
        match body {
            Body::Plain => entity,
            Body::Soft => self.entity(entity).insert(SoftBody).id(),
            Body::Holder => self.entity(entity).insert(CellHolder).id(),
        }
    }

    /// Moves a `steering_only` agent as physics without collisions would.
    fn apply_velocity(&mut self, agent: Entity, seconds: f32) {
        let shift = self.agent(agent).velocity() * seconds;
        self.entity(agent)
            .get_mut::<Transform>()
            .unwrap()
            .translation += shift;
    }

    /// Saves the grid and one agent as text, and loads them into a new game.
    #[cfg(feature = "serde")]
    fn reloaded(&self, body: Body, entity: Entity) -> (Self, Entity) {
        let parts = (
            self.get::<Transform>(entity),
            self.get::<Agent>(entity),
            self.get::<PathRequest>(entity),
        );
        let text = ron::to_string(&(self.grid(), parts)).unwrap();
        let (grid, parts): (NavGrid, (Transform, Agent, PathRequest)) =
            ron::from_str(&text).unwrap();
        let mut game = at_60(grid);
        let entity = game.body(body, IVec2::ZERO, ());
        game.entity(entity).insert(parts);
        (game, entity)
    }
}
