//! Orders that follow one another round a list of cells.

use crate::{request::events::PathFailed, search::error::PathError};
use bevy::prelude::*;

use crate::{
    ecs::serial::Serial,
    query::goal::Goal,
    request::path_request::{Destination, PathRequest},
};

/// Sends an [`Agent`](crate::Agent) round a list of cells, for ever.
///
/// Any other [`PathRequest`] interrupts it, and when that order ends the patrol goes on. Once the
/// patrol is removed, the agent stops at the cell that it is heading for. It is removed when its
/// order ends with [`GridGone`](crate::PathError::GridGone).
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Clone, PartialEq)]
#[type_path = "bevy_gridpath::agents::patrol"]
#[require(Serial)]
pub struct Patrol {
    posts: Vec<IVec2>,
    next: usize,
    /// The order for the next post.
    request: PathRequest,
    duty: Duty,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
enum Duty {
    New,
    OnItsWay,
    Interrupted,
}

impl Patrol {
    /// To each of these cells in turn, and from the last to the first.
    pub fn new(posts: impl IntoIterator<Item = IVec2>) -> Self {
        Self {
            posts: posts.into_iter().collect(),
            next: 0,
            request: PathRequest::to(IVec2::ZERO),
            duty: Duty::New,
        }
    }

    /// Adjusts each of its orders: `.with_request(|request| request.with_walker("guard"))`. It waits
    /// for a cell that cannot be reached, or with [`once`](PathRequest::once) skips it.
    #[must_use]
    pub fn with_request(mut self, adjust: impl FnOnce(PathRequest) -> PathRequest) -> Self {
        self.request = adjust(self.request);
        self
    }
}

pub fn send_to_next_post(
    mut patrols: Query<(Entity, &mut Patrol, Option<Ref<PathRequest>>)>,
    mut commands: Commands,
) {
    for (entity, mut patrol, request) in &mut patrols {
        let count = patrol.posts.len();
        match (patrol.duty, request) {
            (Duty::New, _) | (Duty::Interrupted, None) => {}
            (Duty::OnItsWay, None) if count > 1 => patrol.next = (patrol.next + 1) % count,
            (_, Some(request)) if request.is_changed() && *request != patrol.request => {
                patrol.duty = Duty::Interrupted;
                continue;
            }
            _ => continue,
        }
        if let Some(&post) = patrol.posts.get(patrol.next) {
            patrol.duty = Duty::OnItsWay;
            patrol.request.destination = Destination::Goal(Goal::Cell(post));
            commands.entity(entity).try_insert(patrol.request.clone());
        }
    }
}

/// Its posts are cells of the grid that has gone, and would otherwise be taken for the resource's.
pub fn end_with_grid(failed: On<PathFailed>, mut commands: Commands) {
    if failed.error == PathError::GridGone {
        commands
            .entity(failed.entity)
            .queue_silenced(|mut entity: EntityWorldMut| {
                // Another observer may have given it a new one.
                if entity
                    .get::<Patrol>()
                    .is_some_and(|it| it.duty != Duty::New)
                {
                    entity.remove::<Patrol>();
                }
            });
    }
}
