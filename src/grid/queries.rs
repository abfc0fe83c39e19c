//! The blocking calls. They only read the grid, so any number of threads can make them at once.

use bevy::math::{IVec2, Vec3};

use super::NavGrid;
use crate::{
    graph::view::{Overlay, SHUT},
    map::{area, cost, sight::Sight},
    meter::Meter,
    route::{
        blocking::Trial,
        cell_path::CellPath,
        error::{PathError, check_amount},
        field::DistanceField,
        goal::Goal,
        options::{Fallback, SearchOptions},
        planner::answer,
        range::MovementRange,
    },
    smoothing::{Smoother, Smoothing},
};

/// What building on some cells would do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blocking {
    /// Every start would have a path to the goal.
    Clear,
    /// This start would have none. It is the first such in the list.
    CutsOff(IVec2),
}

impl NavGrid {
    /// A cheapest path, by the fastest exact method that the grid has.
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

    /// Not generic, so that it is optimised in a game's debug build too.
    fn find_path_to(
        &self,
        start: IVec2,
        goal: &Goal,
        options: &SearchOptions,
    ) -> Result<CellPath, PathError> {
        let question = self.question(goal, options)?;
        answer(question, start, question.overlay(start))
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
        let gap = |index: &usize| area::gap(area::single(goals[*index]), area::single(path.end()));
        let index = (0..goals.len()).min_by_key(|index| gap(index).as_u64vec2().length_squared());
        Ok((index.ok_or(PathError::NoGoals)?, path))
    }

    /// Every cell that can be reached for at most `max_cost`.
    pub fn movement_range(
        &self,
        start: IVec2,
        max_cost: f32,
        options: &SearchOptions,
    ) -> Result<MovementRange, PathError> {
        MovementRange::new(self.question(&Goal::Cell(start), options)?, start, max_cost)
    }

    /// The cost to the nearest of `goals` from every cell.
    pub fn distance_field(
        &self,
        goals: &[IVec2],
        options: &SearchOptions,
    ) -> Result<DistanceField, PathError> {
        let graph = &self.walker_for(options)?.atlas.graph;
        DistanceField::new(graph, self.version(), goals, options)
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
        let question = self.question(&target, options)?;
        let graph = &question.atlas.graph;
        let mut named = cells.iter().chain(starts).chain([&goal]);
        if !named.all(|&cell| self.bounds().contains(cell)) {
            return Err(PathError::OutOfBounds);
        }
        let is_built_over = |end| {
            let body = area::footprint(end, graph.profile.size);
            cells.iter().any(|&cell| body.contains(cell))
        };
        let walls = || cells.iter().map(|&cell| (cell, SHUT));
        let unhindered = options.asks_only_for_a_way();
        let overlay = unhindered
            .then(|| Overlay::new(graph, walls(), []))
            .flatten();
        let trial = overlay.as_deref().and_then(|walls| {
            let starts = starts.iter().map(|&start| graph.spot_within(start));
            Trial::new(question, walls, starts, graph.spot_within(goal))
        });
        let harmless = trial.as_ref().is_some_and(Trial::leaves_a_way_round);
        let has_path = |start| {
            if let Some(trial) = &trial {
                return Ok(harmless || trial.reaches_goal(graph.spot_within(start)));
            }
            let overlay = Overlay::new(graph, options.surcharges().chain(walls()), [start, goal]);
            match answer(question, start, overlay) {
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

    /// Looks from the centre of one cell to that of another. Walls, obstacles and the edge of the
    /// grid block the view; the two cells themselves do not.
    pub fn line_of_sight(&self, from: IVec2, to: IVec2) -> Sight {
        self.map.sight(from, to)
    }

    /// Whether the default walker can get from one cell to the other.
    pub fn is_connected(&self, from: IVec2, to: IVec2) -> bool {
        self.default_walker().is_connected(from, to)
    }

    /// The walkable cell nearest in a straight line. `cell` may be outside the grid.
    pub fn nearest_walkable(&self, cell: IVec2) -> Option<IVec2> {
        self.default_walker().nearest_walkable(cell)
    }

    /// The waypoints that the default walker would follow along `path`, for a body of this radius
    /// in cells. [`WalkerView::smooth`](crate::WalkerView::smooth) serves other walkers.
    pub fn smooth(&self, path: &CellPath, smoothing: Smoothing, radius: f32) -> Vec<Vec3> {
        self.default_walker().smooth(path, smoothing, radius)
    }

    /// As much of `path` as the default walker can walk for `points`.
    pub fn cut_path(&self, path: &CellPath, points: f32) -> CellPath {
        self.default_walker().cut_path(path, points)
    }
}

impl super::walker_view::WalkerView<'_> {
    /// The waypoints that it would follow along `path`, from the first cell's centre, for a body of
    /// this radius in cells. A path that leaves the grid has none.
    pub fn smooth(&self, path: &CellPath, smoothing: Smoothing, radius: f32) -> Vec<Vec3> {
        let (graph, projection) = (&self.atlas.graph, self.projection());
        if !path.lies_in(graph.bounds()) {
            return Vec::new();
        }
        let mut smoother = Smoother::new(graph, path, smoothing, radius);
        let line = Meter::finish(|meter| smoother.advance(graph.into(), path, meter));
        line.points
            .iter()
            .map(|&point| projection.to_world(point))
            .collect()
    }

    /// As much of `path` as it can walk for `points`, at the grid's present costs.
    pub fn cut_path(&self, path: &CellPath, points: f32) -> CellPath {
        let limit = check_amount(points).map_or(0, cost::limit_to_units);
        path.walkable_part(&self.atlas.graph, 0, limit)
    }
}
