//! Checks a finished search against the order and the grid as they are by now, and tells the game.

use std::sync::Arc;

use bevy::prelude::*;

use super::{
    intake::need_after_move,
    job::{Job, Method},
    laying::Outcome,
};
use crate::{
    grid::NavGrid,
    requests::{
        audit::{
            changes::Changes,
            review::{Finding, may_gain, passes},
        },
        budget::Spending,
        events::{PathFailed, PathFound, tell},
        obstacle::Covered,
        order::{Follower, Need, Order, Restart, replan, require},
        path::{End, Path, PathStatus},
        request::{OnFailure, PathRequest, end_order},
    },
    route::error::PathError,
};

/// After this many searches that fell short under edits, the next is believed.
const MOST_DOUBTS: u8 = 3;

/// The job's order has left the queue. Observers run in here, and may change anything.
pub fn deliver(world: &mut World, job: &Job, outcome: Outcome) -> Option<()> {
    let entity = job.entity;
    world.resource_mut::<Spending>().searches += 1;
    let parts = world.get_entity(entity).ok()?;
    let order = parts.get::<Order>()?;
    let is_current =
        Arc::ptr_eq(order.request.as_ref()?, &job.request) && order.is_for(parts.get()?);
    let (goal_has_moved, doubts) = (order.quarry != job.quarry, order.doubts);
    let asked = std::mem::take(&mut world.get_mut::<Order>(entity)?.need);
    let grid = world.get_resource::<NavGrid>();
    let Some(grid) = grid.filter(|grid| grid.version().is_same_grid(job.version)) else {
        require(world, entity, Need::Replan);
        return None;
    };
    let changes = (grid.version() != job.version).then(|| Changes::since(grid, job.version));
    let fell_short = match &outcome {
        Outcome::Found(path) | Outcome::Missed(path) => path.cells.is_partial(),
        Outcome::Failed(..) => true,
    };
    let may_have_missed_a_way = changes.as_ref().is_some_and(|changes| match job.method {
        Method::Fastest => changes.edited.is_some(),
        Method::Thorough => changes.eased.is_some(),
    });
    let is_doubtful = fell_short && may_have_missed_a_way && doubts < MOST_DOUBTS;
    let mut order = world.get_mut::<Order>(entity)?;
    order.doubts = if is_doubtful { doubts + 1 } else { 0 };
    if is_current {
        order.restart = Restart::Allowed;
    }
    let delivery = Delivery {
        entity,
        asked: if is_current { asked } else { Need::Replan },
        trust: match (is_current && !is_doubtful, goal_has_moved) {
            (false, _) => Trust::Stopgap,
            (true, true) => Trust::BehindQuarry,
            (true, false) => Trust::Final,
        },
        changes,
    };
    match outcome {
        Outcome::Found(path) => delivery.found(world, path),
        Outcome::Missed(path) => delivery.missed(world, &path),
        Outcome::Failed(error, way_out) => delivery.failed(world, &job.request, error, way_out),
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Trust {
    Final,
    /// It leads to where the chased entity was.
    BehindQuarry,
    /// An agent may walk it until the next search, but nothing is told.
    Stopgap,
}

struct Delivery {
    entity: Entity,
    asked: Need,
    trust: Trust,
    /// The edits during the search.
    changes: Option<Changes>,
}

impl Delivery {
    fn found(self, world: &mut World, mut path: Path) -> Option<()> {
        let entity = self.entity;
        let finding = self.review(world, &mut path)?;
        if self.trust == Trust::Stopgap || finding == Finding::Broken {
            require(world, entity, self.asked);
            let mut parts = world.get_entity_mut(entity).ok()?;
            if self.asked == Need::Replan && parts.contains::<Follower>() {
                path.end = End::Open;
                parts
                    .get_mut::<PathStatus>()?
                    .set_if_neq(PathStatus::Searching);
                parts.insert(path);
            }
            return Some(());
        }
        require(world, entity, finding.need());
        if self.is_no_gain(world, &path) {
            return Some(());
        }
        if self.trust == Trust::BehindQuarry {
            path.end = End::Open;
            require(world, entity, Need::Replan);
        }
        if path.cells.start() != path.cells.end() {
            world.get_mut::<Order>(entity)?.reached = None;
        }
        let news = record(world, entity, status_of(&path))?;
        world.entity_mut(entity).insert(path);
        // An observer of the insertion may have ended the order.
        if news == News::Changed && world.get::<Path>(entity).is_some() {
            tell(world, PathFound { entity });
        }
        Some(())
    }

    /// Standing still, it cannot miss the next one.
    fn missed(self, world: &mut World, path: &Path) -> Option<()> {
        if self.changes.is_none() && self.trust == Trust::Final && self.is_no_gain(world, path) {
            return Some(());
        }
        replan(world, self.entity);
        world.get_mut::<Path>(self.entity)?.halt();
        Some(())
    }

    fn failed(
        self,
        world: &mut World,
        request: &PathRequest,
        error: PathError,
        mut way_out: Option<Path>,
    ) -> Option<()> {
        let entity = self.entity;
        if self.trust == Trust::Stopgap {
            require(world, entity, self.asked);
            return Some(());
        }
        if request.on_failure == OnFailure::End || error == PathError::TargetGone {
            end_order(&mut world.entity_mut(entity));
            world.get_entity(entity).ok()?;
            tell(world, PathFailed { entity, error });
            return Some(());
        }
        let origin = world.get::<Order>(entity)?.origin;
        require(
            world,
            entity,
            need_after_move(world, world.resource(), entity, origin),
        );
        if let Some(changes) = &self.changes {
            require(world, entity, changes.need_after_failure(origin));
        }
        let finding = way_out.as_mut().and_then(|path| self.review(world, path));
        if self.trust == Trust::BehindQuarry || finding == Some(Finding::Broken) {
            require(world, entity, Need::Replan);
        }
        let news = record(world, entity, PathStatus::Failed(error))?;
        match way_out {
            Some(path) => _ = world.entity_mut(entity).insert(path),
            None => _ = world.entity_mut(entity).remove::<Path>(),
        }
        if news == News::Changed && world.get::<Order>(entity).is_some() {
            tell(world, PathFailed { entity, error });
        }
        Some(())
    }

    /// What the edits during the search mean for its path.
    fn review(&self, world: &mut World, path: &mut Path) -> Option<Finding> {
        let Some(changes) = &self.changes else {
            return Some(Finding::Sound);
        };
        let own_cells = Covered::of(world, self.entity);
        let mut grid = world.get_resource_mut::<NavGrid>()?;
        let grid = grid.bypass_change_detection();
        Some(
            match (changes.review(grid, path, own_cells), changes.edited) {
                // Even a wall can have led the search astray, to a way that lies anywhere.
                (Finding::Sound | Finding::Improvable(_), Some(edited))
                    if may_gain(grid, path, edited) =>
                {
                    Finding::Improvable(grid.bounds())
                }
                (finding, _) => finding,
            },
        )
    }

    /// Whether it was only a second look, and the path that the entity has is as good.
    fn is_no_gain(&self, world: &World, new: &Path) -> bool {
        let (Need::Recheck(eased), Some(old)) = (self.asked, world.get::<Path>(self.entity)) else {
            return false;
        };
        let same_outcome = world.get(self.entity) == Some(&status_of(new));
        let gains = if new.cells.start() == old.cells.start() {
            new.cells.units != old.cells.units
        } else {
            passes(world.resource(), new, eased)
        };
        same_outcome && new.cells.end() == old.cells.end() && !gains
    }
}

fn status_of(path: &Path) -> PathStatus {
    if path.cells.is_partial() {
        PathStatus::Partial
    } else {
        PathStatus::Found
    }
}

#[derive(PartialEq, Eq)]
enum News {
    Changed,
    Same,
}

fn record(world: &mut World, entity: Entity, status: PathStatus) -> Option<News> {
    let mut parts = world.get_entity_mut(entity).ok()?;
    parts.get_mut::<PathStatus>()?.set_if_neq(status);
    let before = parts.get_mut::<Order>()?.outcome.replace(status);
    Some(if before == Some(status) {
        News::Same
    } else {
        News::Changed
    })
}
