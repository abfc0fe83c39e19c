//! The edits that not every order has been checked against.
//!
//! They are judged in batches. A few orders are checked at once, and the others within the budget.
//! Meanwhile each mover looks at the stretch that it is about to walk.

use std::ops::DerefMut;

use bevy::prelude::*;

use super::{
    changes::{Changes, Checked, NEAR_WALL},
    check::TOUCHING,
};
use crate::{
    grid::nav_grid::NavGrid,
    map::journal::Edit,
    request::{path::Path, state::Cause},
    topology::{area, line},
};

/// A batch waits for at most this many runs.
const LONGEST_REST: u32 = 30;
/// A mover looks this far beyond its step, so that it stops with room to turn. In cells.
pub const FORESIGHT: f32 = 1.0;

#[derive(Default)]
pub struct EditBacklog {
    /// The batch that is being judged, or is about to be.
    pub due: Changes,
    /// The edits since then.
    pub fresh: Changes,
    pub stage: BatchStage,
}

#[derive(Default)]
pub enum BatchStage {
    #[default]
    Idle,
    /// The batch waits for this many runs.
    Resting(u32),
    Sweeping {
        /// The next order comes last.
        orders: Vec<Entity>,
        runs: u32,
    },
}

impl EditBacklog {
    /// The orders that are known to wait for their check, and one for a batch that waits itself.
    pub fn len(&self) -> usize {
        match &self.stage {
            BatchStage::Idle => 0,
            BatchStage::Resting(_) => 1,
            BatchStage::Sweeping { orders, .. } => orders.len(),
        }
    }

    pub fn add(&mut self, grid: &NavGrid, edits: &[Edit]) {
        self.fresh.extend(grid.map.addresses(), edits);
        for opening in edits.iter().filter(|edit| edit.effect.decreased) {
            self.due.forget_undone(grid, opening);
            self.fresh.forget_undone(grid, opening);
        }
    }

    /// Makes the fresh edits due. Where edits come faster than they are judged, a batch rests for
    /// as many runs as the last one took. A moving obstacle has left by then, and breaks no path.
    pub fn take_next_batch(&mut self, runs: u32) {
        self.due = std::mem::take(&mut self.fresh);
        self.stage = match self.due.is_empty() {
            true => BatchStage::Idle,
            false => BatchStage::Resting(runs.min(LONGEST_REST)),
        };
    }

    pub fn has_walls(&self) -> bool {
        self.due.closed.or(self.fresh.closed).is_some()
    }

    /// A glance at whether [`Self::harm_ahead`] can find anything on a path without links.
    #[inline]
    pub fn has_wall_near(&self, point: Vec2, reach: f32, body_size: i32) -> bool {
        // The cell is rounded towards zero, which is quicker and at most one off.
        let is_short = reach + body_size as f32 + 1.0 <= NEAR_WALL as f32;
        [&self.due, &self.fresh].into_iter().any(|changes| {
            (!is_short || changes.near_walls.has(point.as_ivec2()))
                && changes.has_wall_within(window(point, reach, body_size))
        })
    }

    /// The new wall that has put a mover off its path, if one is that near. Its order must learn
    /// from that, and will have another path by the time that it is checked.
    pub fn wall_beside(&self, grid: &NavGrid, path: &Path) -> Option<Cause> {
        let cells = window(
            path.point(),
            FORESIGHT,
            grid.kinds.get(path.plan.kind)?.layer.graph.profile.size,
        );
        [&self.fresh, &self.due].into_iter().find_map(|changes| {
            let mut wall = None;
            changes.walls_within(cells, |edit| {
                wall = wall.or((edit.follows >= path.plan.made).then_some(*edit));
            });
            Some(changes.blame(&wall?, path.cell()))
        })
    }

    /// Cuts a path at the new walls that it enters within `reach` cells of `point`, along each axis.
    pub fn harm_ahead(
        &self,
        grid: &NavGrid,
        checked: &mut Checked<impl DerefMut<Target = Path>>,
        point: Vec2,
        reach: f32,
    ) -> Option<Cause> {
        let size = grid.walker_at(checked.path.plan.kind).size();
        let touching = TOUCHING + grid.movement().shape().overhang();
        let causes = [&self.due, &self.fresh].map(|changes| {
            let (mut walls, mut here, mut left) = (Vec::new(), point, reach);
            for segment in checked.path.segments_ahead() {
                let is_link = checked.path.plan.line.is_link_exit(segment.index);
                let mut note = |edit: &Edit| {
                    let anchors = area::anchors(edit.area, size);
                    if is_link || line::entry(segment.from, segment.to, anchors, touching).is_some()
                    {
                        walls.push(*edit);
                    }
                };
                changes.walls_within(window(here, left, size), &mut note);
                if is_link {
                    changes.walls_within(window(segment.to, 0.0, size), note);
                } else {
                    left -= (segment.to - here).abs().max_element();
                }
                here = segment.to;
                if left < 0.0 {
                    break;
                }
            }
            changes.harm_by(grid, checked, walls.into_iter())
        });
        causes.into_iter().flatten().last()
    }
}

/// The cells that a body can cover within `reach` of `point`.
#[inline]
fn window(point: Vec2, reach: f32, body_size: i32) -> IRect {
    let limit = Vec2::splat(2.0 * area::MAX_COORDINATE as f32);
    let cell = |point: Vec2| area::cell_at(point.max(-limit).min(limit));
    IRect {
        min: cell(point - reach),
        max: cell(point + reach) + (body_size - 1),
    }
}
