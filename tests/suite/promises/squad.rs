//! A squad among the units. The plugin gives its members their orders, so theirs are judged as one.

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use super::{WILD_TICKS, play::Play, unit::Unit};
use crate::support::*;

/// The squad gets a new goal this often, in ticks.
const ORDER_INTERVAL: usize = 50;

pub struct Party {
    pub entity: Entity,
    /// Its order has ended, or it or a member has said why not.
    pub has_answered: bool,
}

impl Play {
    pub fn lead_squad(&mut self, world: &mut World) {
        let tick = self.tick();
        if self.party.is_some() && tick < WILD_TICKS && tick.is_multiple_of(ORDER_INTERVAL) {
            let request = PathRequest::to(self.cell(world, self.units.len() - 1));
            let party = self.party.as_mut().unwrap();
            if world.get(party.entity) != Some(&request) {
                world.entity_mut(party.entity).insert(request);
                party.has_answered = false;
            }
        }
    }

    pub fn hear_member(&mut self, heard: &[Heard], is_stuck: bool) {
        self.party.as_mut().unwrap().has_answered |= is_stuck || heard.iter().any(is_refusal);
    }

    pub fn check_squad(&mut self, world: &mut World) {
        let Some(party) = &mut self.party else { return };
        let heard = Heard::take(world, party.entity);
        party.has_answered |= heard.iter().any(is_refusal);
        if heard.contains(&Heard::Arrived) {
            party.has_answered = true;
            for unit in self.units.iter().filter(|it| it.squad.is_some()) {
                assert!(
                    !(unit.track.had_path && unit.has_path(world)),
                    "the squad arrived before a member\n{}",
                    self.describe(world, unit)
                );
            }
        }
    }
}

impl Unit {
    pub fn has_path(&self, world: &World) -> bool {
        world.get(self.entity) == Some(&PathStatus::Found) && !self.is_disabled(world)
    }
}

fn is_refusal(heard: &Heard) -> bool {
    matches!(heard, Heard::Failed(_) | Heard::StoppedShort)
}
