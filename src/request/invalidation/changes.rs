//! Some edits, sorted by what they can do to a path.

use crate::map::addresses::Addresses;
use std::{cell::LazyCell, ops::DerefMut};

use bevy::math::{IRect, IVec2};

use super::{
    bounds::PathBounds,
    check::{cut_at_walls, enters},
    footprint::Footprint,
    index::EditIndex,
};
use crate::{
    graph::view::View,
    grid::nav_grid::NavGrid,
    map::{
        journal::{Edit, Effect, Revision},
        limits::MAX_BODY_SIZE,
    },
    request::{order::Order, path::Path, resolve::goal_test, setbacks::Setbacks, state::Cause},
    topology::area,
};

/// A door is no further than this from the place where it broke a path. In cells.
const DOOR_REACH: i32 = 12;
/// With more harmful edits than this, it is quicker to look them up by place.
const MOST_UNINDEXED: usize = 8;
/// An edit of at most this many cells is looked at for having been undone.
const MOST_READ_CELLS: u64 = 16;

/// [`Changes::near_walls`] reaches this many cells beyond them.
pub const NEAR_WALL: i32 = 4;

#[derive(Default)]
pub struct Changes {
    /// The edits that closed a cell or raised its cost.
    harmful: Vec<(Footprint, Edit)>,
    all_harmful: Footprint,
    index: Option<EditIndex>,
    /// The box around the cells that closed.
    pub closed: Option<IRect>,
    pub near_walls: Footprint,
    /// The edits that opened a cell or made it cheaper.
    pub openings: Vec<Edit>,
    /// The box around those.
    pub opened: Option<IRect>,
}

/// A path, with what its check needs to know of its order.
pub struct Checked<'a, P> {
    pub path: P,
    pub bounds: &'a PathBounds,
    pub setbacks: &'a Setbacks,
    pub own_obstacle: Option<IRect>,
    /// The path has been checked against the edits that led up to this.
    pub known: Revision,
}

impl<'a, P: DerefMut<Target = Path>> Checked<'a, P> {
    /// For the path that an order has.
    pub fn new(order: &'a Order, path: P, own_obstacle: Option<IRect>) -> Self {
        Self {
            known: path.plan.made,
            path,
            bounds: &order.bounds,
            setbacks: &order.setbacks,
            own_obstacle,
        }
    }
}

impl Changes {
    pub fn extend(&mut self, addresses: Addresses, edits: &[Edit]) {
        for &edit in edits {
            let widen = |around: Option<IRect>| Some(around.unwrap_or(edit.area).union(edit.area));
            if edit.effect.decreased {
                self.openings.push(edit);
                self.opened = widen(self.opened);
            }
            if edit.effect.closed {
                self.closed = widen(self.closed);
                self.near_walls.add(&Footprint::new(
                    addresses.bounds,
                    [area::widened(edit.area, NEAR_WALL)],
                ));
            }
            if edit.effect.closed || edit.effect.costlier {
                let footprint = Footprint::new(addresses.bounds, [edit.area]);
                self.all_harmful.add(&footprint);
                self.harmful.push((footprint, edit));
            }
        }
        if self.harmful.len() > MOST_UNINDEXED {
            let index = self
                .index
                .get_or_insert_with(|| EditIndex::new(addresses.span()));
            let new = &self.harmful[index.len()..];
            new.iter().for_each(|(_, edit)| index.push(edit.area));
        }
    }

    /// Forgets the walls that this edit has taken away again, such as the trail of an obstacle.
    pub fn forget_undone(&mut self, grid: &NavGrid, edit: &Edit) {
        let is_open = |cells| {
            grid.kinds.iter().all(|kind| {
                let graph = &kind.layer.graph;
                area::cells(area::anchors(cells, graph.profile.size))
                    .all(|it| graph.is_walkable(it))
            })
        };
        let mut undone = Vec::new();
        self.numbered_walls_within(edit.area, |number, wall| {
            let is_plain = wall.effect == Effect::CLOSED
                && wall.edge.is_none()
                && area::count(wall.area) <= MOST_READ_CELLS;
            undone.extend((is_plain && is_open(wall.area)).then_some(number));
        });
        for number in undone {
            self.harmful[number].1.effect = Effect::NONE;
            self.index.iter_mut().for_each(|index| index.remove(number));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.harmful.is_empty() && self.openings.is_empty()
    }

    /// A glance, which never reads the path.
    #[inline]
    pub fn may_harm(&self, bounds: &PathBounds) -> bool {
        self.all_harmful.meets(&bounds.footprint)
    }

    /// Visits each edit that closed one of these cells.
    #[inline]
    pub fn walls_within(&self, cells: IRect, mut visit: impl FnMut(&Edit)) {
        self.numbered_walls_within(cells, |_, edit| visit(edit));
    }

    #[inline]
    fn numbered_walls_within(&self, cells: IRect, mut visit: impl FnMut(usize, &Edit)) {
        let meets = |other| area::overlap(other, cells).is_some();
        let visit = |number: usize| {
            let (_, edit) = &self.harmful[number];
            if edit.effect.closed && meets(edit.area) {
                visit(number, edit);
            }
        };
        match &self.index {
            _ if !self.closed.is_some_and(meets) => {}
            Some(index) => index.within(cells, visit),
            None => (0..self.harmful.len()).for_each(visit),
        }
    }

    #[inline]
    pub fn has_wall_within(&self, cells: IRect) -> bool {
        let mut has_wall = false;
        self.walls_within(cells, |_| has_wall = true);
        has_wall
    }

    /// Says what has harmed a path, if anything has. The path is written only if it must be cut.
    pub fn harm(
        &self,
        grid: &NavGrid,
        checked: &mut Checked<impl DerefMut<Target = Path>>,
    ) -> Option<Cause> {
        let bounds = Some(checked.bounds).filter(|it| self.may_harm(it))?;
        let numbers = match &self.index {
            Some(index) => index.beside(bounds, &checked.path, grid.walker_at(bounds.kind).size()),
            None => (0..self.harmful.len()).collect(),
        };
        let beside = numbers.into_iter().map(|number| &self.harmful[number]);
        let met = beside.filter(|(it, _)| it.meets(&bounds.footprint));
        self.harm_by(grid, checked, met.map(|&(_, edit)| edit))
    }

    /// The same for only some of the edits.
    pub fn harm_by(
        &self,
        grid: &NavGrid,
        checked: &mut Checked<impl DerefMut<Target = Path>>,
        edits: impl Iterator<Item = Edit>,
    ) -> Option<Cause> {
        let (path, setbacks) = (&mut checked.path, checked.setbacks);
        let walker = grid.walker_at(path.plan.kind);
        let overrides = LazyCell::new(|| walker.ignoring(checked.own_obstacle));
        let is_news = |cause| match cause {
            Cause::PathBlocked(cells) => !setbacks.distrusts(cells),
            Cause::EdgeClosed([a, b]) => !setbacks.distrusts(IRect::from_corners(a, b)),
            _ => false,
        };
        let mut worst = None;
        for edit in edits.filter(|edit| edit.follows >= checked.known) {
            let (view, end) = (View::new(walker.graph(), &overrides), path.plan.cells.end());
            let anchors = area::anchors(edit.area, walker.size());
            // Walls only take cells from a goal, so a path whose end still counts is as good as ever.
            let loses_goal = |path: &Path| {
                checked.bounds.gain.shifts_with(anchors)
                    && !path.plan.shifting_goal.as_ref().is_some_and(|goal| {
                        goal_test(walker, goal, &overrides).is_some_and(|holds| holds(end))
                    })
            };
            if edit.effect.closed
                && let Some(near) = cut_at_walls(view, path, &edit, setbacks)
                    .or_else(|| loses_goal(path).then_some(end))
            {
                // A wall that only grazes the line must not hide one that breaks the cells.
                // Nor must a place from which the order has nothing more to learn.
                if path.plan.cells.end() != end || !worst.is_some_and(is_news) {
                    worst = Some(self.blame(&edit, near));
                }
            } else if edit.effect.costlier && worst.is_none() && enters(view.graph, path, edit.area)
            {
                worst = Some(Cause::CostRaised(edit.area));
            }
        }
        worst
    }

    /// The cause for a path that this edit has broken `near` a cell.
    #[cold]
    pub fn blame(&self, edit: &Edit, near: IVec2) -> Cause {
        edit.edge.map_or_else(
            || Cause::PathBlocked(self.door(edit.area, near)),
            Cause::EdgeClosed,
        )
    }

    /// The closed cells near a break, with those that closed beside them: a wide door is many edits.
    fn door(&self, closed: IRect, near: IVec2) -> IRect {
        let window = area::widened(area::single(near.clamp(closed.min, closed.max)), DOOR_REACH);
        let mut parts = Vec::new();
        self.walls_within(window, |edit| {
            parts.extend(edit.edge.is_none().then(|| edit.area.intersect(window)))
        });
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
    pub fn after_failure(&self, start: Option<[IVec2; 2]>) -> Option<Cause> {
        let is_walled_over = start.is_some_and(|[cell, _]| {
            let cell = area::single(cell);
            self.has_wall_within(area::widened(cell, MAX_BODY_SIZE as i32 / 2))
        });
        let changed = self.opened.or(self.closed.filter(|_| is_walled_over));
        changed.map(Cause::WayOpened)
    }
}
