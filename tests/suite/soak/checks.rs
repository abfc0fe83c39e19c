//! What must hold after every frame, and once the world has been left in peace.

use std::hash::Hash;

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use super::{Soak, Traps, Unit};
use crate::support::*;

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
        self.game.update();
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
                let rest =
                    game.grid()
                        .find_path_with(unit.cell(), goal.clone(), &unit.kind.options());
                assert_eq!(
                    rest.map(|rest| rest.cost()),
                    Ok(0.0),
                    "{point} is not {goal:?}"
                );
            }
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
                unit.assert_has_no_route(&self.game, goal, &self.rocks);
            }
        }
    }
}

impl Unit {
    fn cell(&self) -> IVec2 {
        (self.point + 0.5).floor().as_ivec2()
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

    fn assert_has_no_route(&self, game: &Game, goal: &Goal, rocks: &[Entity]) {
        let status = game.status(self.entity);
        let ask = |options| {
            game.grid()
                .find_path_with(self.cell(), goal.clone(), &options)
        };
        let nearest = ask(self.kind.options().or_nearest());
        let is_right = match status {
            Some(PathStatus::Failed(_)) => ask(self.kind.options()).is_err(),
            Some(PathStatus::Partial) => nearest
                .as_ref()
                .is_ok_and(|rest| rest.is_partial() && rest.cost() == 0.0),
            _ => false,
        };
        assert!(
            is_right,
            "{} is {status:?} on {} for {goal:?}: {nearest:?}",
            self.entity, self.point
        );

        let rocks = rocks.iter().map(|&rock| (game.cell(rock), Ground::Closed));
        let model = Model::for_kind(game.grid(), self.kind).hindered(&rocks.collect::<Vec<_>>());
        // Walled over with older walls all round, it must stay.
        let sides = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];
        let is_shut_in = game.grid().bounds().contains(self.cell())
            && !sides.iter().any(|&side| model.is_open(self.cell() + side));
        let has_left_walls =
            model.is_open(self.cell()) || is_shut_in || model.open_cells().next().is_none();
        assert!(
            has_left_walls,
            "{} is {status:?} in the wall at {}",
            self.entity, self.point
        );
        if let &Goal::Cell(goal) = goal {
            assert_eq!(model.costs_from(self.cell()).at(goal), None);
        }
    }
}
