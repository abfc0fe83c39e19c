//! The blocking calls. They only read the grid, so any number of threads can make them at once.

use super::nearest::remoteness;
use super::{first::first, tidy::tidy};
use crate::search::best_first::Visit;
use crate::work::budget::WorkBudget;
use bevy::math::IVec2;

use super::{
    blocking::BlockCheck,
    field::DistanceField,
    goal::Goal,
    nearest::nearest_open_cells,
    options::{Fallback, SearchOptions},
    path_query::PathQuery,
    planner::answer,
    range::MovementRange,
};
use crate::{
    accel::layer::NavLayer,
    graph::overrides::{BLOCKED, Overrides},
    grid::{nav_grid::NavGrid, walker_view::WalkerView},
    map::{cost, sight::Sight},
    search::{
        cell_path::CellPath,
        error::{PathError, check_amount},
    },
    topology::area,
};

/// What building on some cells would do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blocking {
    /// Every start would have a path to the goal.
    Clear,
    /// This start would have none. Of several, it is the first in the list.
    CutsOff(IVec2),
}

impl NavGrid {
    /// A cheapest path, by the fastest exact method that the grid has.
    #[doc(alias("astar", "JPS", "jump point search"))]
    pub fn find_path(&self, start: IVec2, goal: IVec2) -> Result<CellPath, PathError> {
        self.find_path_to(start, &Goal::Cell(goal), &SearchOptions::DEFAULT)
    }

    /// Like [`find_path`](Self::find_path), for any [`Goal`] and with options.
    pub fn find_path_with(
        &self,
        start: IVec2,
        goal: impl Into<Goal>,
        options: &SearchOptions,
    ) -> Result<CellPath, PathError> {
        self.find_path_to(start, &goal.into(), options)
    }

    /// This is not generic, so that it is optimised in a game's debug build too.
    fn find_path_to(
        &self,
        start: IVec2,
        goal: &Goal,
        options: &SearchOptions,
    ) -> Result<CellPath, PathError> {
        let query = PathQuery::new(self.walker_for(options)?, goal, options);
        answer(query.with(&query.overrides_from(start, None)), start)
    }

    /// The path to whichever goal is cheapest to reach, in one search, with that goal's index. A
    /// partial path has the index of the goal that it ends nearest to.
    pub fn find_nearest(
        &self,
        start: IVec2,
        goals: &[IVec2],
        options: &SearchOptions,
    ) -> Result<(usize, CellPath), PathError> {
        let path = self.find_path_to(start, &Goal::AnyOf(goals.to_vec()), options)?;
        let graph = self.default_walker().graph();
        let end = path.end();
        let nearest = || {
            (0..goals.len()).min_by_key(|&it| remoteness(graph, end, 1, area::single(goals[it])))
        };
        let index = goals.iter().position(|&goal| goal == end).or_else(nearest);
        Ok((index.ok_or(PathError::NoGoals)?, path))
    }

    /// The path to the cheapest cell that `accepts` says yes to. It is asked once for each cell that the
    /// walker can reach, the start first, in order of cost.
    ///
    /// ```
    /// # use bevy::prelude::*;
    /// # use bevy_gridpath::prelude::*;
    /// let grid = NavGrid::new(16, 16);
    /// let path = grid.find_first(ivec2(0, 0), |cell| cell.x == 5, &SearchOptions::default())?;
    /// assert_eq!(path.end(), ivec2(5, 0));
    /// # Ok::<(), PathError>(())
    /// ```
    #[doc(alias("dijkstra", "closest"))]
    pub fn find_first(
        &self,
        start: IVec2,
        mut accepts: impl FnMut(IVec2) -> bool,
        options: &SearchOptions,
    ) -> Result<CellPath, PathError> {
        self.find_first_by(start, &mut accepts, options)
    }

    /// This is not generic, for the same reason as `find_path_to`.
    fn find_first_by(
        &self,
        start: IVec2,
        accepts: &mut dyn FnMut(IVec2) -> bool,
        options: &SearchOptions,
    ) -> Result<CellPath, PathError> {
        let goal = Goal::Cell(start);
        let query = PathQuery::new(self.walker_for(options)?, &goal, options);
        let overrides = query.overrides_from(start, None);
        let (query, mut budget) = (
            query.with(&overrides),
            WorkBudget::steps(options.max_steps.map_or(u64::MAX, u64::from)),
        );
        let judge = |node| {
            if accepts(query.layer.graph.cell(node)) {
                Visit::Stop(true)
            } else {
                Visit::Expand
            }
        };
        first(query, query.checked_start(start)?, &mut budget, judge)
            .map(|path| tidy(query.view(), path))
    }

    /// Every cell that can be reached for at most `max_cost`.
    pub fn movement_range(
        &self,
        start: IVec2,
        max_cost: f32,
        options: &SearchOptions,
    ) -> Result<MovementRange, PathError> {
        let goal = Goal::Cell(start);
        let query = PathQuery::new(self.walker_for(options)?, &goal, options);
        MovementRange::new(query, start, max_cost)
    }

    /// The cost to the nearest of `goals` from every cell.
    pub fn distance_field(
        &self,
        goals: &[IVec2],
        options: &SearchOptions,
    ) -> Result<DistanceField, PathError> {
        DistanceField::new(self.walker_for(options)?, goals, options)
    }

    /// Whether each of `starts` would have a path to `goal` with walls on `cells`. A start or a
    /// goal that is built over has none.
    pub fn would_block(
        &self,
        cells: &[IVec2],
        starts: &[IVec2],
        goal: IVec2,
        options: &SearchOptions,
    ) -> Result<Blocking, PathError> {
        let options = &SearchOptions {
            fallback: Fallback::Fail,
            ..options.clone()
        };
        let target = Goal::Cell(goal);
        let query = PathQuery::new(self.walker_for(options)?, &target, options);
        let graph = &query.layer.graph;
        let mut named = cells.iter().chain(starts).chain([&goal]);
        if !named.all(|&cell| self.map.contains(cell)) {
            return Err(PathError::OutOfBounds);
        }
        let is_built_over = |end| {
            let body = area::footprint(end, graph.profile.size);
            cells.iter().any(|&cell| body.contains(cell))
        };
        let walls = || cells.iter().map(|&cell| (cell, BLOCKED));
        let is_plain = options.asks_only_for_a_way();
        let overrides = is_plain
            .then(|| Overrides::new(&self.map, graph, walls(), [], None))
            .flatten();
        let check = overrides.as_deref().and_then(|walls| {
            let starts = starts.iter().map(|&start| graph.node_within(start));
            BlockCheck::new(query, walls, starts, graph.node_within(goal))
        });
        let harmless = check.as_ref().is_some_and(BlockCheck::leaves_a_way_around);
        let has_path = |start| {
            if let Some(check) = &check {
                return Ok(harmless || check.reaches_goal(graph.node_within(start)));
            }
            let surcharges = options.surcharges().chain(walls());
            let overrides = Overrides::new(&self.map, graph, surcharges, [start, goal], None);
            match answer(query.with(&overrides), start) {
                Ok(_) => Ok(true),
                Err(PathError::Unreachable | PathError::TooCostly) => Ok(false),
                Err(error) => Err(error),
            }
        };
        for &start in starts {
            if is_built_over(start) || is_built_over(goal) || !has_path(start)? {
                return Ok(Blocking::CutsOff(start));
            }
        }
        Ok(Blocking::Clear)
    }

    /// Looks from the centre of one cell to that of another. Walls, thin walls, obstacles and the rim
    /// of the grid block the view; the two cells themselves do not.
    pub fn line_of_sight(&self, from: IVec2, to: IVec2) -> Sight {
        self.map.sight(from, to, None)
    }

    /// Whether the default walker can get from one cell to the other. It needs no search, even just
    /// after an edit. On a grid that is not prepared, the first call labels all the cells.
    pub fn is_connected(&self, from: IVec2, to: IVec2) -> bool {
        self.default_walker().is_connected(from, to)
    }

    /// [`WalkerView::region`] for the default walker.
    pub fn region(&self, cell: IVec2) -> Option<u32> {
        self.default_walker().region(cell)
    }

    /// The walkable cell nearest in a straight line, on the same floor. `cell` may be outside the grid.
    pub fn nearest_walkable(&self, cell: IVec2) -> Option<IVec2> {
        self.default_walker().nearest_walkable(cell)
    }

    /// As much of `path` as the default walker can walk for `points`.
    pub fn cut_path(&self, path: &CellPath, points: f32) -> CellPath {
        self.default_walker().cut_path(path, points)
    }
}

impl WalkerView<'_> {
    /// A number that a cell shares with all those that are connected to it for this walker, whichever
    /// way links and edges lead. A region keeps its number until an edit touches it. With doors as a
    /// terrain that is closed to the walker, regions are rooms.
    #[doc(alias("room", "connected component"))]
    pub fn region(&self, cell: IVec2) -> Option<u32> {
        let NavLayer { graph, regions, .. } = self.layer;
        let first = graph
            .cell(regions.first_cell(graph, graph.node(cell).filter(|&node| graph.is_open(node))?));
        // No grid spans so many addresses that two of them share their low bits.
        Some(u32::from(first.y as u16) << u16::BITS | u32::from(first.x as u16))
    }

    /// Whether this walker can get from one cell to the other.
    pub fn is_connected(&self, from: IVec2, to: IVec2) -> bool {
        let NavLayer { graph, regions, .. } = self.layer;
        graph.is_walkable(from)
            && graph.is_walkable(to)
            && regions.connects(graph, graph.node_within(from), graph.node_within(to))
    }

    /// The cell nearest in a straight line on which this walker can stand. `cell` may be outside
    /// the grid.
    pub fn nearest_walkable(&self, cell: IVec2) -> Option<IVec2> {
        nearest_open_cells(self.graph().into(), cell).next()
    }

    /// As much of `path` as this walker can walk for `points`, at the grid's present costs.
    pub fn cut_path(&self, path: &CellPath, points: f32) -> CellPath {
        let limit = check_amount(points).map_or(0, cost::limit_to_units);
        path.walkable_part(self.graph().into(), 0, limit)
    }
}
