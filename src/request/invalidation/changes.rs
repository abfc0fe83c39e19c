//! The edits since some moment, sorted by what they can do to a path.

use std::ops::DerefMut;

use bevy::math::{IRect, IVec2, Vec2};

use super::{
    bounds::PathBounds,
    check::{cut_at_walls, enters, may_gain},
    footprint::Footprint,
};
use crate::{
    graph::view::View,
    grid::nav_grid::NavGrid,
    map::{
        journal::{Edit, Effect, GridVersion},
        limits::MAX_BODY_SIZE,
    },
    request::{path::Path, state::Cause},
    topology::area,
};

/// A door is no further than this from the place where it broke a path. In cells.
const DOOR_REACH: i32 = 12;

pub struct Changes {
    /// The edits that closed a cell or raised its cost.
    harmful: Vec<(Footprint, Edit)>,
    all_harmful: Footprint,
    /// The box around all cells that opened or became cheaper.
    pub decreased: Option<IRect>,
    /// The box around all edits.
    pub edited: Option<IRect>,
}

impl Changes {
    pub fn since(grid: &NavGrid, version: GridVersion) -> Self {
        let (bounds, edits) = (grid.bounds(), grid.edits_since(version));
        let around = |counts: fn(Effect) -> bool| {
            let counted = edits.iter().filter(|edit| counts(edit.effect));
            counted.map(|edit| edit.area).reduce(|a, b| a.union(b))
        };
        let harmful = edits
            .iter()
            .filter(|edit| edit.effect.closed || edit.effect.costlier);
        Self {
            all_harmful: Footprint::new(bounds, harmful.clone().map(|edit| edit.area)),
            harmful: harmful
                .map(|&edit| (Footprint::new(bounds, [edit.area]), edit))
                .collect(),
            decreased: around(|effect| effect.decreased),
            edited: around(|effect| effect != Effect::NONE),
        }
    }

    /// Says why a path needs a search, if it does. The path is written only if it must be cut.
    #[inline]
    pub fn check(
        &self,
        grid: &NavGrid,
        bounds: &PathBounds,
        mut path: impl DerefMut<Target = Path>,
        own_obstacle: impl FnOnce() -> Option<IRect>,
    ) -> Option<Cause> {
        let mut worst = None;
        if self.all_harmful.meets(&bounds.footprint) {
            let walker = grid.walker_at(path.plan.kind);
            let overrides = walker.ignoring(own_obstacle());
            let view = View::new(walker.graph(), &overrides);
            for &(_, edit) in self
                .harmful
                .iter()
                .filter(|(it, _)| it.meets(&bounds.footprint))
            {
                let end = path.plan.cells.end();
                if edit.effect.closed
                    && let Some(near) = cut_at_walls(view, bounds, &mut path, edit.area)
                {
                    // A wall that only grazes the line must not hide one that breaks the cells.
                    if path.plan.cells.end() != end || !matches!(worst, Some(Cause::PathBlocked(_)))
                    {
                        worst = Some(Cause::PathBlocked(self.door(edit.area, near)));
                    }
                } else if edit.effect.costlier
                    && worst.is_none()
                    && enters(view.graph, &path, edit.area)
                {
                    worst = Some(Cause::CostRaised(edit.area));
                }
            }
        }
        worst.or_else(|| {
            self.decreased
                .filter(|&area| may_gain(grid, bounds, &path, area))
                .map(Cause::WayOpened)
        })
    }

    /// The closed cells near a break, with those that closed beside them: a wide door is many edits.
    #[cold]
    fn door(&self, closed: IRect, near: IVec2) -> IRect {
        let window = area::widened(area::single(near.clamp(closed.min, closed.max)), DOOR_REACH);
        let walls = self.harmful.iter().filter(|(_, edit)| edit.effect.closed);
        let mut parts: Vec<_> = walls
            .filter_map(|(_, edit)| area::overlap(edit.area, window))
            .collect();
        let mut door = closed.intersect(window);
        while let Some(index) = parts
            .iter()
            .position(|&part| area::gap(part, door).max_element() <= 1)
        {
            door = door.union(parts.swap_remove(index));
        }
        door
    }

    /// Says why an order that failed from `start` should be tried again, if it should.
    pub fn after_failure(&self, start: Option<Vec2>) -> Option<Cause> {
        let is_walled_over = start.is_some_and(|start| {
            let body = area::widened(area::single(area::cell_at(start)), MAX_BODY_SIZE as i32 / 2);
            let mut walls = self.harmful.iter().filter(|(_, edit)| edit.effect.closed);
            walls.any(|(_, edit)| area::overlap(edit.area, body).is_some())
        });
        self.decreased
            .or(self.edited.filter(|_| is_walled_over))
            .map(Cause::WayOpened)
    }
}
