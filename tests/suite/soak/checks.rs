//! What must hold after every frame, and once the world has been left in peace.

use std::{hash::Hash, sync::Arc};

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use super::{Soak, Traps, Unit};
use crate::support::{model::KINDS, *};

/// How far into a closed cell rounding may put an agent.
const ROUNDING: f32 = 0.01;

impl Soak<'_> {
    /// Runs a frame, in which nobody may enter a wall, or arrive anywhere but at the goal.
    pub fn frame(&mut self) {
        let mut obstacles = self
            .game
            .world_mut()
            .query_filtered::<Entity, With<Obstacle>>();
        let obstacles = obstacles.iter(self.game.world());
        let covered: Vec<_> = obstacles
            .map(|entity| (entity, self.game.cell(entity)))
            .collect();
        self.look(&covered);
        let traps = self.game.world().resource::<Traps>().0.len();
        self.game.update();
        let has_sprung = self.game.world().resource::<Traps>().0.len() < traps;
        for unit in &mut self.units {
            let (heard, game) = (self.game.heard(unit.entity), &self.game);
            let point = game.point(unit.entity) - unit.centre();
            let before = std::mem::replace(&mut unit.point, point);
            point
                .to_array()
                .map(f32::to_bits)
                .hash(&mut self.fingerprint);
            heard.hash(&mut self.fingerprint);
            if point != before || !heard.is_empty() {
                unit.assert_outside_walls(game, &covered, before, &heard);
                let took_link = heard
                    .iter()
                    .any(|heard| matches!(heard, Heard::LinkReached(..)));
                let waits = game.get::<Agent>(unit.entity).is_paused();
                unit.in_link = waits && (unit.in_link || took_link);
            }
            if heard.contains(&Heard::Arrived)
                && let Some(goal) = unit.goal.take()
                // The one closes its own cell, and the other gathers round its goal.
                && !(game.has::<Obstacle>(unit.entity) || game.has::<SoftBody>(unit.entity))
            {
                // A trap may have sprung before or after it arrived.
                let is_there = |model: &Model| model.is_at(&goal, unit.cell());
                let model = unit.footing.model();
                let now = || {
                    Model::for_kind(game.grid(), unit.kind).with_obstacles(model.obstacles.clone())
                };
                assert!(
                    is_there(model) || (has_sprung && is_there(&now())),
                    "{point} is not {goal:?}"
                );
            }
        }
        if has_sprung {
            self.ground = None;
            self.look(&covered);
        }
    }

    /// Shows each unit the walls and the obstacles of others, as they are now.
    fn look(&mut self, covered: &[(Entity, IVec2)]) {
        let grid = self.game.grid();
        let ground = self
            .ground
            .get_or_insert_with(|| std::array::from_fn(|kind| Model::for_kind(grid, KINDS[kind])));
        let seen_by = |model: &Model, own: Option<Entity>| {
            let others = covered.iter().filter(|&&(other, _)| Some(other) != own);
            Arc::new(model.with_obstacles(others.map(|&(_, cell)| single(cell))))
        };
        let shared = ground.each_ref().map(|model| seen_by(model, None));
        for unit in &mut self.units {
            let model = shared
                .iter()
                .find(|it| it.kind.name == unit.kind.name)
                .unwrap();
            let model = match self.game.has::<Obstacle>(unit.entity) {
                true => seen_by(model, Some(unit.entity)),
                false => model.clone(),
            };
            unit.footing.observe(model, unit.cell());
        }
    }

    /// Lets everyone finish. Whoever has not arrived then must have no route, and know it.
    pub fn calm(&mut self) {
        self.game.insert_resource(Traps::default());
        for unit in &self.units {
            let mut entity = self.game.entity(unit.entity);
            entity.remove::<(Obstacle, Patrol, SoftBody, CellHolder)>();
            if unit.goal.is_none() {
                entity.remove::<PathRequest>();
            }
        }
        let mut calm_frames = 0;
        let settled = (0..20_000).any(|_| {
            for unit in &self.units {
                self.game.agent(unit.entity).resume();
            }
            self.frame();
            let busy = self.game.stats().waiting > 0
                || self.units.iter().any(|unit| unit.is_walking(&self.game));
            calm_frames = if busy { 0 } else { calm_frames + 1 };
            calm_frames == 5
        });
        assert!(settled, "{:?}", self.game.stats());
        for unit in &self.units {
            if let Some(goal) = &unit.goal {
                unit.assert_has_no_route(&self.game, goal);
            }
        }
    }
}

impl Unit {
    fn cell(&self) -> IVec2 {
        cell_at(self.point)
    }

    fn is_walking(&self, game: &Game) -> bool {
        let path = game.world().get::<Path>(self.entity);
        path.is_some_and(|path| path.next_waypoint().is_some())
    }

    fn assert_outside_walls(
        &self,
        game: &Game,
        covered: &[(Entity, IVec2)],
        before: Vec2,
        heard: &[Heard],
    ) {
        let grid = game.grid();
        let walker = self.kind.name.map(|name| grid.walker(name).unwrap());
        let is_open = |cell| match walker {
            Some(walker) => walker.is_walkable(cell),
            None if game.has::<Obstacle>(self.entity) => {
                let is_taken = covered
                    .iter()
                    .any(|&(other, at)| other != self.entity && at == cell);
                !is_taken
                    && !grid.is_blocked(cell)
                    && grid.terrain(cell).is_some_and(|name| name != "water")
            }
            None => grid.is_walkable(cell),
        };
        let under = |point: Vec2| {
            let [low, high] = [-ROUNDING, ROUNDING].map(|slack| (point + slack).round().as_ivec2());
            cells(IRect::from_corners(low, high))
        };
        let entered = heard.iter().filter_map(|heard| match heard {
            Heard::Entered(cell) => Some(*cell),
            _ => None,
        });
        // One that was walled over, here or on a link's exit, may pass closed cells until it is out.
        let free = !self.in_link && under(before).all(is_open);
        let mut trail = entered.skip_while(|&cell| !free && !is_open(cell));
        let safe = trail.all(is_open) && (!free || under(self.point).any(is_open));
        let (entity, point) = (self.entity, self.point);
        assert!(
            safe,
            "{entity} went from {before} to {point}: {heard:?}, as {:?}",
            game.world().entity(entity).get_components::<(
                &Agent,
                Option<&Path>,
                Option<&Obstacle>,
                Option<&SoftBody>,
                Option<&CellHolder>
            )>()
        );
    }

    fn assert_has_no_route(&self, game: &Game, goal: &Goal) {
        let (model, cell) = (self.footing.model(), self.cell());
        let status = game.status(self.entity);
        let is_right = match status {
            Some(PathStatus::Failed(_)) if !model.is_open(cell) => self.footing.is_shut_in(cell),
            Some(PathStatus::Failed(error)) => {
                error != PathError::StartBlocked && !model.has_route(cell, goal)
            }
            Some(PathStatus::Partial) => {
                !model.has_route(cell, goal) && model.is_nearest(cell, goal)
            }
            _ => false,
        };
        assert!(
            is_right,
            "{} is {status:?} on {} for {goal:?}",
            self.entity, self.point
        );
    }
}
