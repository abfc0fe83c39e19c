//! One agent, and what the test knows of it.

use bevy::{ecs::entity_disabling::Disabled, prelude::*};
use bevy_gridpath::prelude::*;

use super::{events::Order, walls::Track};
use crate::support::{
    model::{KINDS, Kind},
    *,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Body {
    Plain,
    /// The game's physics moves it.
    Steered,
    /// It is an [`Obstacle`] to the others.
    Solid,
    Soft,
    Holder,
}

pub struct Unit {
    pub entity: Entity,
    pub kind: Kind,
    pub body: Body,
    pub radius: f32,
    pub waits_at_links: bool,
    pub rules: CrowdRules,
    pub accelerates: bool,
    pub order: Option<Order>,
    pub squad: Option<Entity>,
    pub track: Track,
}

impl Unit {
    pub fn spawn(random: &mut Random, world: &mut World, body: Body) -> Self {
        let kind = KINDS[random.pick(&[0, 0, 0, 1, 2])];
        let (radius, waits_at_links) = (random.pick(&[0.4, 0.4, 0.0, 0.25, 0.7]), random.one_in(3));
        let mut agent = Agent::new(random.pick(&[2.5, 4.0, 7.3, 12.0]));
        if waits_at_links {
            agent = agent.waiting_at_links();
        }
        if random.one_in(3) {
            agent = agent.with_cell_events();
        }
        if body == Body::Steered {
            agent = agent.steering_only();
        }
        // From a generator of its own, so that each seed keeps its game.
        let mut extras = fastrand::Rng::with_seed(random.get_seed());
        let mut rules = CrowdRules::default();
        let extra = extras.u32(..12);
        match extra {
            0 => agent = agent.with_acceleration(20.0),
            1 => agent = agent.with_turn_rate(6.0),
            2 => agent = agent.with_acceleration(40.0).with_turn_rate(10.0),
            3 => rules = rules.with_team(1),
            4 => rules = rules.with_weight(10.0),
            5 => rules = rules.with_layer(1),
            _ => {}
        }
        let unit = Self {
            rules,
            accelerates: extra <= 2,
            entity: world.spawn(agent).id(),
            kind,
            body,
            radius,
            waits_at_links,
            order: None,
            squad: None,
            track: default(),
        };
        unit.equip(world);
        unit
    }

    /// Adds the components that never change.
    pub fn equip(&self, world: &mut World) {
        let mut entity = world.entity_mut(self.entity);
        entity.insert((AgentRadius(self.radius), self.rules));
        if let Some(name) = self.kind.name {
            entity.insert(WalksAs::new(name));
        }
        match self.body {
            Body::Plain | Body::Steered => &mut entity,
            Body::Solid => entity.insert(Obstacle::new(UVec2::splat(self.kind.size as u32))),
            Body::Soft => entity.insert(SoftBody),
            Body::Holder => entity.insert(CellHolder),
        };
        self.enlist(world);
    }

    pub fn enlist(&self, world: &mut World) {
        if let Some(squad) = self.squad {
            world.entity_mut(self.entity).insert(InSquad(squad));
        }
    }

    /// From its point to its place in the grid's cell space.
    pub fn offset(&self) -> f32 {
        (self.kind.size - 1) as f32 / 2.0
    }

    pub fn centre(&self, world: &World) -> Vec2 {
        let place = world.get::<Transform>(self.entity).unwrap().translation;
        world.resource::<NavGrid>().world_to_point(place)
    }

    /// In the cell space of its kind.
    pub fn point(&self, world: &World) -> Vec2 {
        self.centre(world) - self.offset()
    }

    pub fn cell(&self, world: &World) -> IVec2 {
        let (point, grid) = (self.point(world), world.resource::<NavGrid>());
        cell_under(grid.movement(), point)
    }

    pub fn cell_at(&self, point: Vec2) -> IVec2 {
        cell_under(self.track.footing.model().movement, point)
    }

    pub fn agent<'a>(&self, world: &'a World) -> &'a Agent {
        world.get(self.entity).unwrap()
    }

    pub fn is_disabled(&self, world: &World) -> bool {
        world.get::<Disabled>(self.entity).is_some()
    }
}
