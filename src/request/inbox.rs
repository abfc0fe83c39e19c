//! Where systems leave inputs for orders.

use bevy::prelude::*;

use super::state::{Cause, OrderInput};

/// Inputs that wait to be applied. Applying one can fire an event, whose observers need the whole
/// world, so ordinary systems only leave their inputs here.
#[derive(Resource, Default, Deref, DerefMut)]
pub struct OrderInbox(Vec<(Entity, OrderInput)>);

impl OrderInbox {
    pub fn invalidate(&mut self, entity: Entity, cause: Cause) {
        self.push((entity, OrderInput::Invalidated(cause)));
    }
}
