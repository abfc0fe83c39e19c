//! The soft bodies of each crowd, and their places in its solver.

use bevy::{ecs::query::ArchetypeFilter, prelude::*};

use super::{gathering::Gatherings, solver::Solver};
use crate::avoidance::rules::CrowdId;
use crate::avoidance::rules::CrowdRules;
use crate::avoidance::rules::PerCrowd;
use crate::ecs::place::Basis;
use crate::{ecs::serial::Serial, map::journal::GridVersion};

/// A body's place in the solver, which keeps all else about it.
#[derive(Component, Default)]
pub struct SoftIndex(pub usize);

pub type Indexed = (
    Entity,
    &'static Serial,
    &'static mut SoftIndex,
    Basis<'static>,
    Option<&'static CrowdRules>,
);

#[derive(Default)]
pub struct SoftCrowd {
    /// The entity of each of the solver's bodies.
    pub entities: Vec<Entity>,
    pub solver: Solver,
    /// The highest speed of a walking body in this tick.
    pub fastest: f32,
    pub gatherings: Gatherings,
    /// The state of the grid in the last tick.
    pub version: Option<GridVersion>,
}

impl PerCrowd<SoftCrowd> {
    /// A body keeps its place in the solver, where its neighbours are listed, until one comes or goes.
    pub fn list(&mut self, mut members: Query<Indexed, impl ArchetypeFilter>) {
        let listed: usize = self.iter_mut().map(|(_, it)| it.entities.len()).sum();
        if listed == members.iter().len()
            && members.iter().all(|(entity, _, index, basis, rules)| {
                self.get(CrowdId::of(basis, rules))
                    .is_some_and(|it| it.has(entity, index))
            })
        {
            return;
        }
        let mut by_crowd = PerCrowd::<Vec<_>>::default();
        for (entity, &serial, index, basis, rules) in &mut members {
            by_crowd
                .get_or_insert_with(CrowdId::of(basis, rules), Vec::new)
                .push((entity, serial, index));
        }
        self.retain(|id, _| by_crowd.get(id).is_some());
        for (id, members) in by_crowd.iter_mut() {
            self.get_or_insert_with(id, default).renumber(members);
        }
    }
}

impl SoftCrowd {
    #[inline]
    fn has(&self, entity: Entity, index: &SoftIndex) -> bool {
        self.entities.get(index.0) == Some(&entity)
    }

    fn renumber(&mut self, members: &mut [(Entity, Serial, Mut<SoftIndex>)]) {
        members.sort_by_key(|&(_, serial, _)| serial);
        let (bodies, goal_states) = (&self.solver.bodies, &self.gatherings.goal_states);
        let kept = members
            .iter_mut()
            .enumerate()
            .map(|(new, (entity, _, index))| {
                let old = self.has(*entity, index).then_some(index.0);
                index.0 = new;
                old.map(|old| (bodies[old], goal_states[old]))
                    .unwrap_or_default()
            });
        (self.solver.bodies, self.gatherings.goal_states) = kept.unzip();
        self.entities = members.iter().map(|&(entity, ..)| entity).collect();
    }
}
