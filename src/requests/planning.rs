//! A frame's searching: plain requests at once, and all else in slices of the budget.

mod batch;
mod brief;
mod delivery;
mod intake;
mod job;
mod laying;
mod shared;
mod slices;
mod upkeep;

use bevy::{platform::time::Instant, prelude::*};

use self::{shared::SharedFields, slices::Slots};
use super::{
    audit,
    budget::{self, SearchBudget, Share, Spending},
    obstacle,
    queue::Queue,
    request::PathRequest,
    told::Told,
};
use crate::{grid::NavGrid, meter::Progress};

/// What searches keep from frame to frame.
#[derive(Resource, Default)]
pub struct Workshop {
    slots: Slots,
    fields: SharedFields,
}

/// A mistake that holds requests up.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Holdup {
    NoGrid,
    NoBudget,
}

pub fn plan(
    world: &mut World,
    requests: &mut QueryState<(), With<PathRequest>>,
    mut told: Local<Told<Holdup>>,
) {
    in_workshop(world, |world, Workshop { slots, fields }| {
        audit::catch_up(world);
        fields.age(world.get_resource());
        if !world.contains_resource::<NavGrid>() {
            *slots = Slots::default();
            if requests.iter(world).next().is_some() {
                Holdup::NoGrid.tell(&mut told);
            }
            return;
        }
        let urgent = budget::charge(world, |world| {
            let mut urgent = intake::accept(world);
            urgent.extend(intake::watch(world));
            urgent
        });
        batch::answer(world, fields, &urgent);
        // Tables make every search faster, so they get their share first.
        let upkeep = budget::spend(world, Share::Half, upkeep::work);
        budget::spend(world, Share::All, |world, meter| {
            slots.work(world, fields, meter)
        });
        if upkeep != Some(Progress::Done(())) {
            budget::spend(world, Share::All, upkeep::work);
        }
        if SearchBudget::of(world).is_zero() && world.resource::<Queue>().len() > 0 {
            Holdup::NoBudget.tell(&mut told);
        }
    });
}

/// Answers the plain requests that have come since [`plan`].
pub fn answer_latecomers(world: &mut World) {
    in_workshop(world, |world, Workshop { fields, .. }| {
        if !world.contains_resource::<NavGrid>() {
            return;
        }
        audit::catch_up(world);
        let urgent = intake::accept(world);
        if !urgent.is_empty() && world.run_system_cached(obstacle::cover_cells).is_ok() {
            audit::catch_up(world);
            batch::answer(world, fields, &urgent);
        }
    });
}

fn in_workshop(world: &mut World, job: impl FnOnce(&mut World, &mut Workshop)) {
    let started = Instant::now();
    let mut workshop = std::mem::take(&mut *world.resource_mut::<Workshop>());
    job(world, &mut workshop);
    *world.resource_mut() = workshop;
    world.resource_mut::<Spending>().total_time += started.elapsed();
}

impl Holdup {
    fn tell(self, told: &mut Told<Self>) {
        if !told.is_news(self) {
            return;
        }
        match self {
            Self::NoGrid => log::warn!(
                "a PathRequest is waiting because there is no NavGrid: insert one as a resource"
            ),
            Self::NoBudget => log::warn!(
                "sliced searches and replans are waiting because the SearchBudget is zero: raise it"
            ),
        }
    }
}
