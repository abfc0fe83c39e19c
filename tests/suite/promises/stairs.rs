//! A body on a walked link keeps to its line and its speed, and counts as being on its exit.

use bevy::prelude::*;

use super::{
    TICK,
    unit::{Body, Unit},
    walls::IN_PLACE,
};
use crate::support::*;
use bevy_gridpath::prelude::*;

impl Unit {
    /// The entrance and the exit of the link that it says it walks along, as a save has them.
    pub fn stairs(&self, world: &World) -> Option<[IVec2; 2]> {
        let ends =
            ["climb.0.from", "link_exit.0"].map(|it| self.agent(world).path::<IVec2>(it).ok());
        Some([*ends[0]?, *ends[1]?])
    }

    pub fn position(&self, world: &World) -> Vec3 {
        world.get::<Transform>(self.entity).unwrap().translation
    }

    /// The stairs that it must be on in this tick.
    pub fn stairs_ahead(&self, world: &World, model: &Model) -> Option<[IVec2; 2]> {
        let [from, to] = self.stairs(world)?;
        let reach = if self.body == Body::Steered {
            1.0
        } else {
            0.25
        };
        let is_on_them = self.waits_at_links || self.off_stairs(world, model, [from, to]) <= reach;
        let turns_back = !model.is_open(to) && model.is_open(from);
        is_on_them.then_some(if turns_back { [to, from] } else { [from, to] })
    }

    /// How far it is from the stairs, seen from above.
    fn off_stairs(&self, world: &World, model: &Model, ends: [IVec2; 2]) -> f32 {
        let floors = model.floors;
        let [first, last, own] = [ends[0], ends[1], self.cell(world)].map(|it| floors.number(it));
        let [from, to] = ends.map(|it| (it + floors.lift(own - floors.number(it))).as_vec2());
        let along = (self.point(world) - from).dot(to - from) / from.distance_squared(to).max(1e-9);
        match (first.min(last)..=first.max(last)).contains(&own) {
            true => self
                .point(world)
                .distance(from.lerp(to, along.clamp(0.0, 1.0))),
            false => f32::INFINITY,
        }
    }

    /// Checks a tick that it began on these stairs, and in which it reached no other link.
    pub fn check_climb(&self, world: &World, stairs: [IVec2; 2]) -> Result<(), String> {
        let (last, now) = (self.track.position, self.position(world));
        if self.stairs(world).is_some_and(|it| it != stairs) {
            return Err(format!(
                "it is on {:?}, not on {stairs:?}",
                self.stairs(world)
            ));
        } else if self.stairs(world).is_none() {
            return Ok(());
        }
        let exit = world
            .resource::<NavGrid>()
            .point_to_world(stairs[1].as_vec2() + self.offset());
        // The game's physics may have left it a little above or below the ground.
        let height = self
            .agent(world)
            .path::<f32>("climb.0.height")
            .ok()
            .filter(|_| self.body == Body::Steered);
        let layout = world.resource::<NavGrid>().layout();
        let exit = exit + layout.x_axis.cross(layout.y_axis).normalize() * height.unwrap_or(&0.0);
        let (step, gain) = (last.distance(now), last.distance(exit) - now.distance(exit));
        let stride = self.agent(world).speed * TICK;
        let expected = if self.agent(world).is_paused() {
            0.0
        } else {
            stride.min(last.distance(exit))
        };
        let expected = if self.accelerates || self.squad.is_some() {
            step.min(expected)
        } else {
            expected
        };
        match (step - expected).abs().max((gain - expected).abs()) <= IN_PLACE {
            true => Ok(()),
            false => Err(format!("on {stairs:?} it went from {last} to {now}")),
        }
    }
}
