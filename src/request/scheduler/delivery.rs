//! Checks a finished search against the order and the grid as they are by now, and applies it.

use crate::ecs::per_grid::GridId;
use std::sync::Arc;

use bevy::prelude::*;

use super::{
    assembly::{AssembledPath, is_close_behind},
    job::Job,
    queue::Queue,
};
use crate::{
    grid::nav_grid::NavGrid,
    map::journal::Effect,
    request::{
        apply::{apply, invalidate},
        events::{Stuck, trigger},
        invalidation::{
            bounds::PathBounds,
            changes::{Changes, Checked},
            check::passes,
            openings::Openings,
        },
        mover::Mover,
        order::{Order, Positions},
        pacing::ReturnPoint,
        path::{Path, Plan},
        state::{Cause, OrderInput, OrderState, Outcome},
    },
};

/// After this many searches that fell short under edits, the next one is believed.
const MOST_RETRIES: u8 = 3;
/// What a finished search means for its order.
struct Delivery {
    input: OrderInput,
    path: Option<(Path, PathBounds)>,
    /// Why the order needs another search at once.
    outdated: Option<Cause>,
    /// What spoiled the path before it was delivered.
    setback: Option<Cause>,
    /// The search fell short, and edits may be the only reason.
    is_doubtful: bool,
}

impl From<OrderInput> for Delivery {
    fn from(input: OrderInput) -> Self {
        Self {
            input,
            path: None,
            outdated: None,
            setback: None,
            is_doubtful: false,
        }
    }
}

/// Observers run in here, and may change anything.
pub fn deliver(world: &mut World, queue: &mut Queue, mut job: Job) {
    let entity = job.ticket.entity;
    queue.leave(entity);
    let proof = job.assembled().map(|it| it.bounds.proof);
    let delivery = judge(world, &mut job).unwrap_or(OrderInput::Inconclusive.into());
    let body_size = |path: &Path| job.grid_in(world).walker_at(path.plan.kind).size();
    let found = delivery
        .path
        .as_ref()
        .map(|(path, _)| (&path.plan.cells, body_size(path)));
    let Some(mut order) = world.get_mut::<Order>(entity) else {
        return;
    };
    if let Some((cells, body_size)) = found {
        order.setbacks.note_cells(cells, body_size);
    }
    if let (Some(target), Ok(resolved)) = (order.searched.target, &job.resolved)
        && Arc::ptr_eq(&order.request, &job.request)
        && order.state().outcome() != Some(Outcome::Arrived)
    {
        let return_point = &mut order.setbacks.return_point;
        *return_point = Some(ReturnPoint::after(
            return_point.take(),
            target,
            &resolved.goal,
        ));
    }
    if let Some(proof) = proof.filter(|_| delivery.input == OrderInput::NoGain) {
        order.bounds.proof = proof;
    }
    order.retries = if delivery.is_doubtful {
        order.retries + 1
    } else {
        0
    };
    let is_stuck = delivery
        .setback
        .is_some_and(|cause| order.setbacks.note(cause));
    order.has_restarted &= !Arc::ptr_eq(&order.request, &job.request);
    if delivery.input == OrderInput::Invalidated(Cause::OffPath)
        && let Some(mut path) = world.get_mut::<Path>(entity)
    {
        // An entity that stands still cannot miss its next path.
        path.halt();
    }
    apply(world, queue, entity, delivery.input, delivery.path);
    if let Some(cause) = delivery.outdated {
        invalidate(world, queue, entity, cause);
    }
    if is_stuck && Order::of(world, entity).is_some() {
        trigger(world, Stuck { entity });
    }
}

/// `None` if the order or the grid is gone.
fn judge(world: &World, job: &mut Job) -> Option<Delivery> {
    let (entity, result) = (job.ticket.entity, job.take_result());
    let grid = job
        .grid
        .get(world)
        .filter(|grid| grid.version().shares_history(job.version))?;
    let order = Order::of(world, entity)?;
    let mut edits = grid.edits_since(job.version);
    edits.retain(|edit| edit.effect != Effect::NONE);
    let mut changes = Changes::default();
    changes.extend(grid.map.addresses(), &edits);
    let fell_short = result
        .as_ref()
        .map_or(true, |it| it.path.plan.cells.is_partial());
    // Pruning can miss the way around a wall that appears during the search.
    let may_have_missed_a_way = match job.is_thorough {
        true => changes.opened.is_some(),
        false => !edits.is_empty(),
    };
    let is_doubtful = fell_short && may_have_missed_a_way && order.retries < MOST_RETRIES;
    let is_current = Arc::ptr_eq(&order.request, &job.request) && order.is_for(world.get(entity)?);
    let now = Positions::of(world, (job.grid, grid), entity, &job.request);
    let target_moved = (now.target != order.searched.target).then_some(Cause::TargetMoved);
    let inconclusive = Delivery {
        is_doubtful,
        ..OrderInput::Inconclusive.into()
    };

    let AssembledPath {
        mut path,
        bounds,
        is_joined,
    } = match result {
        Ok(assembled) => assembled,
        Err(_) if is_doubtful || !is_current => return Some(inconclusive),
        Err(error) => {
            let moved = (now.start != order.searched.start).then_some(Cause::Retry);
            let edited = changes.after_failure(now.start);
            return Some(Delivery {
                outdated: target_moved.or(moved).or(edited),
                ..OrderInput::SearchFailed(error).into()
            });
        }
    };
    if let GridId::Local(grid) = job.grid {
        path.place(world.get(grid)?);
    }
    let is_no_gain = is_current && is_no_gain(grid, order.state(), world.get(entity), &path.plan);
    if !is_joined && !is_no_gain {
        return Some(OrderInput::Invalidated(Cause::OffPath).into());
    }
    let own_obstacle = job.resolved.as_ref().ok().and_then(|it| it.own_obstacle);
    let mut checked = Checked {
        path: &mut path,
        bounds: &bounds,
        setbacks: &order.setbacks,
        own_obstacle,
        known: job.version.revision(),
    };
    let outdated = changes.harm(grid, &mut checked).or_else(|| {
        let is_misled =
            Openings::new(grid, edits).may_have_misled(&bounds, job.begun, own_obstacle);
        is_misled.then_some(Cause::WayOpened(grid.map.addresses().span()))
    });
    if !is_current
        || is_doubtful
        || matches!(outdated, Some(Cause::PathBlocked(_) | Cause::EdgeClosed(_)))
    {
        // Nothing is told. A mover that has no better path walks this one until the next search.
        let is_wanted = world.get::<Mover>(entity).is_some()
            && !order.state().has_final_path()
            && !order.state().has_failed();
        return Some(Delivery {
            path: is_wanted.then_some((path, bounds)),
            setback: outdated.filter(|_| is_current && is_wanted),
            ..inconclusive
        });
    }
    let (cells, outdated) = (&path.plan.cells, target_moved.or(outdated));
    let is_chase = job.request.target().is_some() && world.get::<Mover>(entity).is_some();

    let input = OrderInput::PathFound {
        is_partial: cells.is_partial(),
        is_at_end: cells.start() == cells.end() || (is_chase && is_close_behind(cells)),
    };
    Some(match is_no_gain {
        true => Delivery {
            outdated,
            ..OrderInput::NoGain.into()
        },
        false => Delivery {
            outdated,
            path: Some((path, bounds)),
            ..input.into()
        },
    })
}

/// Whether the search was only a recheck, and the path that the entity has is as good.
fn is_no_gain(grid: &NavGrid, state: OrderState, old: Option<&Path>, new: &Plan) -> bool {
    let (OrderState::Rechecking(_, Some(opened)), Some(old)) = (state, old.map(Path::cell_path))
    else {
        return false;
    };
    let gains = if new.cells.start() == old.start() {
        new.cells.units != old.units
    } else {
        // Two equal ways could otherwise take turns, and the entity would get on along neither.
        let view = grid.walker_at(new.kind).graph().into();
        let rest = |done| old.walkable_part(view, done, u64::MAX).units;
        passes(grid, new, opened)
            && old
                .cells()
                .position(|cell| cell == new.cells.start())
                .map(rest)
                != Some(new.cells.units)
    };
    (new.cells.ending, new.cells.end()) == (old.ending, old.end()) && !gains
}
