//! The answer to a request, and how far along it the entity is.

use bevy::prelude::*;

use super::audit::stake::Stake;
use crate::{
    grid::{NavGrid, walker_view::WalkerView},
    map::{area, line},
    route::{
        cell_path::{CellPath, Leg},
        error::PathError,
    },
    smoothing::line::Line,
};

/// How a [`PathRequest`](crate::PathRequest) stands. It comes and goes with the request.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default, Clone, PartialEq)]
pub enum PathStatus {
    /// It waits for a grid or for a sliced search. Meanwhile an agent walks on along whatever is
    /// still valid of its last [`Path`]; other entities have none.
    #[default]
    Searching,
    /// Its [`Path`] leads to the goal.
    Found,
    /// Its [`Path`] ends as near to the goal as it can.
    Partial,
    /// There is no path.
    Failed(PathError),
}

/// What it means to reach the last waypoint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect)]
pub enum End {
    Goal,
    Short,
    /// The entity is out of a wall, and has no way on.
    Escape,
    /// Nothing: a new path is due, or the end has been told.
    Open,
}

/// The move to the next waypoint.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
pub enum Ahead {
    Walk(Vec3),
    Link(Vec3),
    Nothing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect)]
pub enum Footing {
    OnLine,
    /// The game is showing it cross a link, so its `Transform` may be anywhere.
    InLink,
}

/// The way to a request's goal. It counts as changed when the route changes, not as an
/// [`Agent`](crate::Agent) walks it.
#[derive(Component, Clone, Debug, Reflect)]
#[reflect(Component, Clone)]
#[repr(C, align(64))] // What every frame reads comes first, in one cache line.
pub struct Path {
    /// Where the entity is, in the plane of the grid.
    pub(crate) at: Vec3,
    pub(crate) ahead: Ahead,
    /// The unit vector from `at` to the next waypoint.
    pub(crate) heading: Vec3,
    /// The distance to it.
    pub(crate) leg_left: f32,
    /// A position, height included, that is known to be on `at`. NaN if none is.
    pub(crate) shown: Vec3,
    pub(crate) footing: Footing,
    pub(crate) end: End,
    /// The index of the next waypoint.
    next: usize,
    waypoints: Vec<Vec3>,
    /// The waypoints in cell space.
    line: Line,
    pub(crate) cells: CellPath,
    kind: usize,
    pub(crate) radius: f32,
    #[reflect(ignore)]
    pub(crate) stake: Stake,
}

/// A part of the line that is still to be travelled, in cell space.
#[derive(Clone, Copy)]
pub struct Stretch {
    /// Of the waypoint at its end.
    pub index: usize,
    pub from: Vec2,
    pub to: Vec2,
}

impl Path {
    pub(crate) fn new(
        grid: &NavGrid,
        kind: usize,
        cells: CellPath,
        line: Line,
        radius: f32,
    ) -> Self {
        let projection = grid.walker_at(kind).projection();
        let points = line.points.iter();
        let waypoints: Vec<_> = points.map(|&point| projection.to_world(point)).collect();
        let mut path = Self {
            at: waypoints[0],
            ahead: Ahead::Nothing,
            heading: Vec3::ZERO,
            leg_left: 0.0,
            shown: Vec3::NAN,
            footing: Footing::OnLine,
            end: if cells.is_partial() {
                End::Short
            } else {
                End::Goal
            },
            next: 1,
            stake: Stake::default(),
            waypoints,
            line,
            cells,
            kind,
            radius,
        };
        path.aim();
        path
    }

    /// The smoothed line in world space, from where the entity was to the end.
    pub fn waypoints(&self) -> &[Vec3] {
        &self.waypoints
    }

    /// Every cell of the path that was found, before smoothing, both ends included.
    pub fn cells(&self) -> impl ExactSizeIterator<Item = IVec2> + Clone + use<'_> {
        self.cells.cells()
    }

    /// The cost of those cells.
    pub fn cost(&self) -> f32 {
        self.cells.cost()
    }

    /// Those cells as a value.
    pub fn cell_path(&self) -> &CellPath {
        &self.cells
    }

    /// The waypoint that the agent is heading for. Without an agent, that stays the second one.
    pub fn next_waypoint(&self) -> Option<Vec3> {
        self.waypoints_ahead().first().copied()
    }

    /// That waypoint and those after it.
    pub fn waypoints_ahead(&self) -> &[Vec3] {
        self.waypoints.get(self.next..).unwrap_or_default()
    }

    /// How far the agent has yet to walk, in world units. Links count for nothing.
    pub fn distance_left(&self) -> f32 {
        let mut from = self.at;
        let legs = (self.next..).zip(self.waypoints_ahead());
        let legs = legs.map(|(index, &to)| (index, std::mem::replace(&mut from, to).distance(to)));
        let walked = legs.filter(|&(index, _)| !self.line.is_link_exit(index));
        walked.fold(0.0, |sum, (_, length)| sum + length)
    }

    /// The cells that the agent has yet to enter. They lie under the smoothed line, so they can
    /// differ from [`cells`](Self::cells).
    pub fn cells_ahead(&self) -> impl Iterator<Item = IVec2> + use<'_> {
        let (last, next) = (self.next - 1, self.next.min(self.waypoints.len() - 1));
        let (from, to) = (self.waypoints[last], self.waypoints[next]);
        let done =
            (self.at - from).dot(to - from) / from.distance_squared(to).max(f32::MIN_POSITIVE);
        let here = self.line.points[last].lerp(self.line.points[next], done.clamp(0.0, 1.0));
        let mut previous = area::cell_at(here);
        let crossed = self
            .stretches(here)
            .flat_map(|Stretch { index, from, to }| {
                let from = if self.line.is_link_exit(index) {
                    to
                } else {
                    from
                };
                line::crossings(from, to).filter(move |crossing| crossing.is_entered(from, to))
            });
        let cells = crossed.map(|crossing| crossing.cell);
        cells.filter(move |&cell| std::mem::replace(&mut previous, cell) != cell)
    }

    pub(crate) fn walker<'a>(&self, grid: &'a NavGrid) -> WalkerView<'a> {
        // A path from a scene may name a kind that this grid lacks, until it is replaced.
        grid.walker_at(self.kind.min(grid.kinds.len() - 1))
    }

    pub(crate) fn kind(&self) -> usize {
        self.kind
    }

    pub(crate) fn line(&self) -> &Line {
        &self.line
    }

    /// The whole leg that it is on, or at the end the last point.
    pub(crate) fn leg(&self) -> Stretch {
        let index = self.next.min(self.waypoints.len() - 1);
        Stretch {
            index,
            from: self.line.points[self.next - 1],
            to: self.line.points[index],
        }
    }

    /// What is left of the line, from `here`. There is at least one stretch.
    pub(crate) fn stretches(&self, mut here: Vec2) -> impl Iterator<Item = Stretch> {
        let points = self.line.points.iter().enumerate().skip(self.leg().index);
        points.map(move |(index, &to)| Stretch {
            index,
            from: std::mem::replace(&mut here, to),
            to,
        })
    }

    /// Goes less than `leg_left` towards the next waypoint. Counting back from that, it cannot drift.
    #[inline]
    pub(crate) fn advance(&mut self, waypoint: Vec3, distance: f32) -> Vec3 {
        self.leg_left -= distance;
        self.at = waypoint - self.heading * self.leg_left;
        self.at
    }

    pub(crate) fn move_to(&mut self, position: Vec3) {
        self.at = position;
        self.aim();
    }

    /// Turns to the waypoint after the next.
    pub(crate) fn pass(&mut self) {
        self.next += 1;
        self.aim();
    }

    /// Turns to the waypoint of this index, for an agent that passes them in its own way.
    pub(crate) fn head_for(&mut self, index: usize) {
        self.next = index.clamp(1, self.waypoints.len());
        self.aim();
    }

    /// Starts over with a waypoint on every cell, and no others.
    pub(crate) fn lay_on_cells(&mut self, grid: &NavGrid) {
        self.line.points = self.cells().map(|cell| cell.as_vec2()).collect();
        let moves = (1..).zip(self.cells.moves());
        let links = moves.filter(|(_, (.., leg))| *leg == Leg::Link);
        self.line.links = links.map(|(exit, _)| exit).collect();
        let walker = self.walker(grid);
        self.waypoints = self.cells().map(|it| walker.cell_to_world(it)).collect();
        self.head_for(1);
    }

    /// Moves the next waypoint to a point of the leg after it.
    pub(crate) fn shift_bend(&mut self, grid: &NavGrid, point: Vec2) {
        self.line.points[self.next] = point;
        self.waypoints[self.next] = self.walker(grid).projection().to_world(point);
        self.aim();
    }

    /// Counts the place where the entity is as the end.
    pub(crate) fn end_here(&mut self, grid: &NavGrid) {
        let (end, point) = (
            self.end,
            self.walker(grid).projection().to_cell_space(self.at),
        );
        self.cut(grid, self.next, point);
        self.end = end;
        self.pass();
    }

    /// Makes the last waypoint this very position, which a trip through cell space would round.
    pub(crate) fn end_on(&mut self, position: Vec3) {
        self.waypoints.pop();
        self.waypoints.push(position);
        self.aim();
    }

    /// Makes `point` the waypoint of this index, and the last.
    pub(crate) fn cut(&mut self, grid: &NavGrid, index: usize, point: Vec2) {
        let (index, projection) = (index.max(self.next), self.walker(grid).projection());
        self.drop_from(index);
        self.line.points.push(point);
        self.waypoints.push(projection.to_world(point));
        self.aim();
    }

    /// Drops all that is ahead.
    pub(crate) fn halt(&mut self) {
        self.drop_from(self.next);
        self.aim();
    }

    /// Drops the waypoints from this index on, so that its end is no longer the goal.
    fn drop_from(&mut self, index: usize) {
        self.line.points.truncate(index);
        self.line.links.retain(|&exit| (exit as usize) < index);
        self.waypoints.truncate(index);
        self.end = End::Open;
    }

    fn aim(&mut self) {
        self.ahead = match self.next_waypoint() {
            Some(exit) if self.line.is_link_exit(self.next) => Ahead::Link(exit),
            Some(waypoint) => Ahead::Walk(waypoint),
            None => Ahead::Nothing,
        };
        let span = self
            .next_waypoint()
            .map_or(Vec3::ZERO, |next| next - self.at);
        (self.leg_left, self.shown) = (span.length(), Vec3::NAN);
        self.heading = span / self.leg_left.max(f32::MIN_POSITIVE);
    }
}
