//! The edits since some moment, sorted by what they can do to a path.

use std::ops::DerefMut;

use bevy::math::{IRect, IVec2, Vec2};

use super::{
    bounds::PathBounds,
    check::{cut_at_walls, enters},
    footprint::Footprint,
    index::EditIndex,
    openings::Openings,
};
use crate::{
    graph::view::View,
    grid::nav_grid::NavGrid,
    map::{
        journal::{Edit, Effect, GridVersion},
        limits::MAX_BODY_SIZE,
    },
    request::{path::Path, resolve::goal_test, setbacks::Setbacks, state::Cause},
    topology::area,
};

/// A door is no further than this from the place where it broke a path. In cells.
const DOOR_REACH: i32 = 12;
/// With more harmful edits than this, it is quicker to look them up along each path.
const MOST_UNINDEXED: usize = 64;

pub struct Changes<'a> {
    /// The edits that closed a cell or raised its cost.
    harmful: Vec<(Footprint, Edit)>,
    all_harmful: Footprint,
    index: Option<EditIndex>,
    /// The edits that opened a cell or made it cheaper.
    pub openings: Openings<'a>,
    /// All edits.
    pub edits: Openings<'a>,
}

impl<'a> Changes<'a> {
    pub fn since(grid: &'a NavGrid, version: GridVersion) -> Self {
        let (bounds, edits) = (grid.bounds(), grid.edits_since(version));
        let such_that = |counts: fn(Effect) -> bool| {
            Openings::new(
                grid,
                edits.iter().copied().filter(|edit| counts(edit.effect)),
            )
        };
        let harmful = edits
            .iter()
            .filter(|edit| edit.effect.closed || edit.effect.costlier);
        Self {
            all_harmful: Footprint::new(bounds, harmful.clone().map(|edit| edit.area)),
            harmful: harmful
                .map(|&edit| (Footprint::new(bounds, [edit.area]), edit))
                .collect(),
            index: None,
            openings: such_that(|effect| effect.decreased),
            edits: such_that(|effect| effect != Effect::NONE),
        }
    }

    /// Prepares for checking many paths.
    pub fn indexed(self, grid: &NavGrid) -> Self {
        let areas = self.harmful.iter().map(|(_, edit)| edit.area);
        let index = (areas.len() > MOST_UNINDEXED).then(|| EditIndex::new(grid.bounds(), areas));
        Self { index, ..self }
    }

    /// The harmful edits with these numbers, or all of them.
    fn harmful(&self, numbers: Option<Vec<usize>>) -> impl Iterator<Item = &(Footprint, Edit)> {
        let all = if numbers.is_some() {
            &[]
        } else {
            &self.harmful[..]
        };
        let chosen = numbers
            .into_iter()
            .flatten()
            .map(|number| &self.harmful[number]);
        chosen.chain(all)
    }

    /// Says what has harmed a path, if anything has. The path is written only if it must be cut.
    #[inline]
    pub fn harm(
        &self,
        grid: &NavGrid,
        bounds: &PathBounds,
        setbacks: &Setbacks,
        mut path: impl DerefMut<Target = Path>,
        own_obstacle: impl FnOnce() -> Option<IRect>,
    ) -> Option<Cause> {
        let mut worst = None;
        if self.all_harmful.meets(&bounds.footprint) {
            let walker = grid.walker_at(path.plan.kind);
            let overrides = walker.ignoring(own_obstacle());
            let view = View::new(walker.graph(), &overrides);
            let beside = self
                .index
                .as_ref()
                .map(|index| index.beside(bounds, &path, walker.size()));
            for &(_, edit) in self
                .harmful(beside)
                .filter(|(it, _)| it.meets(&bounds.footprint))
            {
                let end = path.plan.cells.end();
                // Walls only take cells from a goal, so a path whose end still counts is as good as ever.
                let loses_goal = |path: &Path| {
                    bounds
                        .gain
                        .shifts_with(area::anchors(edit.area, walker.size()))
                        && !path.plan.shifting_goal.as_ref().is_some_and(|goal| {
                            goal_test(walker, goal, &overrides).is_some_and(|holds| holds(end))
                        })
                };
                if edit.effect.closed
                    && let Some(near) = cut_at_walls(view, &mut path, edit.area, setbacks)
                        .or_else(|| loses_goal(&path).then_some(end))
                {
                    // A wall that only grazes the line must not hide one that breaks the cells.
                    // Nor must a place from which the order has nothing more to learn.
                    if path.plan.cells.end() != end
                        || !matches!(worst, Some(Cause::PathBlocked(it)) if !setbacks.distrusts(it))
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
        worst
    }

    /// The closed cells near a break, with those that closed beside them: a wide door is many edits.
    #[cold]
    fn door(&self, closed: IRect, near: IVec2) -> IRect {
        let window = area::widened(area::single(near.clamp(closed.min, closed.max)), DOOR_REACH);
        let nearby = self.index.as_ref().map(|index| index.near(window));
        let walls = self.harmful(nearby).filter(|(_, edit)| edit.effect.closed);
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
        self.openings
            .around
            .or(self.edits.around.filter(|_| is_walled_over))
            .map(Cause::WayOpened)
    }
}
