//! Saving the game as text, and going on from that.

use bevy::{
    ecs::{entity::EntityHashMap, entity_disabling::Disabled},
    prelude::*,
};
use bevy_gridpath::prelude::*;

use super::{play::Play, unit::Unit};

type Saved = (Transform, Agent, Option<PathRequest>, bool);

impl Play {
    pub fn reload(&mut self, world: &mut World) {
        let save = |unit: &Unit| -> Saved {
            (
                *world.get(unit.entity).unwrap(),
                unit.agent(world).clone(),
                world.get(unit.entity).cloned(),
                unit.is_disabled(world),
            )
        };
        let saved = Vec::from_iter(self.units.iter().map(save));
        let text = ron::to_string(&(world.resource::<NavGrid>(), saved)).unwrap();
        let (grid, saved): (NavGrid, Vec<Saved>) = ron::from_str(&text).unwrap();
        world.insert_resource(grid);
        let mut new_entities = EntityHashMap::default();
        for (unit, (place, agent, request, is_disabled)) in self.units.iter_mut().zip(saved) {
            world.despawn(unit.entity);
            let mut entity = world.spawn((place, agent));
            new_entities.insert(
                std::mem::replace(&mut unit.entity, entity.id()),
                entity.id(),
            );
            if let Some(mut request) = request {
                Component::map_entities(&mut request, &mut new_entities);
                entity.insert(request);
            }
            if is_disabled {
                entity.insert(Disabled);
            }
            unit.equip(world);
            unit.track.is_placed = false;
            unit.track.footing.forget_last_model();
            unit.order.iter_mut().for_each(|order| order.restart());
        }
    }
}
