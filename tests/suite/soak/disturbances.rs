//! What the game does between two frames.

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use super::{Soak, Traps, Unit};
use crate::support::{model::KINDS, *};

const MOST_ROCKS: usize = 4;

impl Soak<'_> {
    pub fn disturb(&mut self) {
        let (index, cell) = (self.random.usize(..self.units.len()), self.cell());
        let entity = self.units[index].entity;
        match self.random.u32(..28) {
            0..6 => {
                self.random.rich_edit(self.game.grid_mut());
                self.ground = None;
            }
            6 => {
                self.game.entity(entity).remove::<(PathRequest, Patrol)>();
                self.units[index].goal = None;
            }
            7 => {
                self.units.swap_remove(index);
                self.game.entity(entity).despawn();
                self.game.heard(entity);
                self.spawn();
            }
            8 => self.teleport(index),
            9 if self.rocks.len() < MOST_ROCKS => self
                .rocks
                .push(self.game.spawn_at(cell, Obstacle::default())),
            9 => self.game.entity(self.rocks.remove(0)).despawn(),
            10 if !self.rocks.is_empty() => self.game.teleport(self.rocks[0], cell.as_vec2()),
            11 if self.random.one_in(20) => {
                let copy = self.game.grid().clone();
                self.game.insert_resource(copy);
            }
            12 => self
                .game
                .world_mut()
                .resource_mut::<Traps>()
                .0
                .push((cell, self.random.one_in(4))),
            13 => self.game.agent(entity).pause(),
            14..17 => self.game.agent(entity).resume(),
            _ => self.order(index),
        }
    }

    fn cell(&mut self) -> IVec2 {
        self.random.cell(self.game.grid().bounds())
    }

    pub fn spawn(&mut self) {
        let kind = self.random.pick(&[KINDS[0], KINDS[0], KINDS[1], KINDS[2]]);
        let mut agent = Agent::new(self.random.pick(&[2.0, 7.3, 40.0]));
        let turning = |agent: Agent| agent.facing(Facing::Towards { forward: Dir3::X });
        for option in [Agent::with_cell_events, Agent::waiting_at_links, turning] {
            agent = self.random.pick(&[agent.clone(), option(agent)]);
        }
        if self.random.one_in(8) {
            agent = agent.slowed_by_cost();
            agent.speed = 100.0;
        }
        let radius = AgentRadius(self.random.pick(&[0.4, 0.4, 0.0, 0.5, 1.2]));
        let entity = self.game.spawn((Transform::default(), agent, radius));
        if kind.name.is_none() && self.random.one_in(self.units.len() as u32 + 8) {
            self.game.entity(entity).insert(Obstacle::default());
        } else if self.random.one_in(8) {
            self.game.entity(entity).insert(SoftBody);
        } else if self.random.one_in(8) {
            self.game.entity(entity).insert(CellHolder);
        }
        if let Some(name) = kind.name {
            self.game.entity(entity).insert(WalksAs::new(name));
        }
        self.units.push(Unit {
            entity,
            kind,
            goal: None,
            point: Vec2::ZERO,
            in_link: false,
            footing: default(),
        });
        self.teleport(self.units.len() - 1);
        self.order(self.units.len() - 1);
    }

    fn point_in(&mut self, cell: IVec2) -> Vec2 {
        cell.as_vec2() + vec2(self.random.f32(), self.random.f32()) * 0.9 - 0.45
    }

    fn teleport(&mut self, index: usize) {
        let cell = self.cell();
        let (point, unit) = (self.point_in(cell), &mut self.units[index]);
        unit.point = point;
        self.game.teleport(unit.entity, point + unit.centre());
    }

    fn order(&mut self, index: usize) {
        let (cell, second, seed) = (self.cell(), self.cell(), self.random.u64(..));
        let (point, other) = (self.point_in(cell), self.random.usize(..self.units.len()));
        let (unit, grid) = (&self.units[index], self.game.grid());
        let to = |goal: Goal| (PathRequest::to_goal(goal.clone()), Some(goal));
        let (request, mut goal) = match self.random.u32(..14) {
            0 => (PathRequest::chase(self.units[other].entity), None),
            1 => (
                to(Goal::AwayFrom {
                    threat: cell,
                    range: 8.0,
                })
                .0,
                None,
            ),
            2 => (to(Goal::Wander { range: 8.0, seed }).0, None),
            3 => to(Goal::NextTo(single(cell))),
            4 => to(Goal::Within {
                cell,
                distance: 3.0,
            }),
            5 => to(Goal::AnyOf(vec![cell, second])),
            6 => (
                PathRequest::to_point(grid.point_to_world(point + unit.centre())),
                Some(cell.into()),
            ),
            7 => {
                let preview =
                    grid.find_path_with(unit.point.round().as_ivec2(), cell, &unit.kind.options());
                (
                    preview.map_or(PathRequest::to(cell), PathRequest::along),
                    Some(cell.into()),
                )
            }
            _ => to(cell.into()),
        };
        let mut request = request
            .with_options(unit.kind.options())
            .with_smoothing(self.random.pick(&[
                Smoothing::Auto,
                Smoothing::AnyAngle,
                Smoothing::Off,
            ]))
            .with_priority(
                self.random
                    .pick(&[Priority::Low, Priority::Normal, Priority::High]),
            );
        for option in [PathRequest::time_sliced, PathRequest::or_nearest] {
            request = self.random.pick(&[request.clone(), option(request)]);
        }
        let mut entity = self.game.entity(unit.entity);
        if self.random.one_in(12) {
            entity.insert(Patrol::new([cell, second]).with_request(|_| request.once()));
            goal = None;
        } else {
            entity.remove::<Patrol>().insert(request);
        }
        self.units[index].goal = goal;
    }
}
