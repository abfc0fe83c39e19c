//! Every order ends or says why not, while doors flap, carts roll and crowds stand in the way.

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use super::{
    LAST_TICK, WILD_TICKS,
    events::{Aim, Order},
    play::Play,
    unit::{Body, Unit},
};
use crate::support::*;

impl Play {
    /// A unit that should yet arrive, or be told why it does not.
    pub fn unfinished(&self, world: &World) -> Option<&Unit> {
        let is_done = |unit, order| self.tick() > WILD_TICKS && self.is_done(world, unit, order);
        let mut units = self.units.iter();
        let is_squad_silent = self.party.as_ref().is_some_and(|it| !it.has_answered);
        units.find(|unit| {
            (is_squad_silent && unit.squad.is_some())
                || unit
                    .order
                    .as_ref()
                    .is_some_and(|order| !is_done(unit, order))
        })
    }

    fn is_done(&self, world: &World, unit: &Unit, order: &Order) -> bool {
        let (footing, cell) = (&unit.track.footing, unit.cell_at(unit.track.start));
        let (model, goal) = (footing.model(), self.goal(world, unit, &order.aim));
        let doors = self.doors.iter().map(|door| door.area);
        let restless: Vec<_> = doors
            .chain(self.carts.iter().map(|cart| cart.sweep()))
            // A solid unit that has not come to rest by the end is a door too.
            .chain(
                order
                    .recent_obstacles()
                    .take_while(|_| self.tick() > LAST_TICK),
            )
            .collect();
        let lasting = model
            .with_obstacles(restless.into_iter().chain(model.obstacles.clone()))
            .with_thin_walls(self.thin_doors.iter().map(|door| door.side));
        if let (Aim::Chase { distance, .. }, Goal::Within { cell: target, .. }) =
            (&order.aim, &goal)
        {
            // One that has caught up keeps its distance from the target, not from the target's cell.
            let (floors, away) = model.remoteness(unit.kind.footprint(cell), single(*target));
            if order.last == Some(Heard::Arrived)
                && floors == 0
                && (away as f32).sqrt() <= distance + 1.5
            {
                return true;
            }
        }
        // Holders plan one step ahead, and cannot solve every jam.
        // Soft bodies can be barred only by another team.
        let is_foe = |it: &Unit| {
            it.body == Body::Soft
                && (it.rules == CrowdRules::default().with_team(1))
                    != (unit.rules == CrowdRules::default().with_team(1))
        };
        let may_jam =
            unit.body == Body::Holder || (unit.body == Body::Soft && self.units.iter().any(is_foe));
        let exits = model.links.iter().filter(|link| link.0 == cell);
        let mut places = exits
            .map(|link| link.1.as_vec2() + unit.offset())
            .chain([unit.centre(world)]);
        let is_jammed = may_jam && places.any(|it| self.is_jostled(world, unit, it, 3.0));
        // A target that goes to and fro has to be in reach all the while.
        if order.recent_goals().all(|it| lasting.has_route(cell, it)) {
            return order.was_stuck && is_jammed;
        }
        let is_refused = matches!(order.last, Some(Heard::Failed(_) | Heard::StoppedShort));
        (is_refused || order.was_refused || order.was_stuck)
            && (order.was_free || is_jammed || footing.is_shut_off_from(&lasting, cell))
    }
}
