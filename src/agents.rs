//! Walks entities along their paths, in three stages: [`steering`] decides each agent's step, crowds
//! may change it, and [`motion`] applies it and tells the game.

pub mod agent;
mod cruise;
pub mod events;
pub mod loose;
pub mod motion;
pub mod patrol;
pub mod steering;
mod tight;

use bevy::prelude::*;

use crate::requests::{order::replace_lost_path, path::Path};

pub fn init(app: &mut App) {
    app.init_resource::<events::Reports>();
    let hooks = app.world_mut().register_component_hooks::<Path>();
    hooks.on_remove(|mut world, context| {
        steering::come_to_rest(world.reborrow(), context);
        replace_lost_path(world, context);
    });
}
