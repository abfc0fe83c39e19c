//! The answer to a request.

use crate::ecs::local_grid::GridPose;
use bevy::math::Affine3A;
use std::sync::OnceLock;

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{
    cursor::{Cursor, Segment},
    inbox::OrderInbox,
    state::{Cause, PathStatus},
};
use crate::{
    grid::nav_grid::NavGrid,
    map::{journal::Revision, projection::GridProjection},
    query::goal::Goal,
    search::cell_path::CellPath,
    smoothing::polyline::Polyline,
};

/// The way to a request's goal. It counts as changed when the route changes, not as an
/// [`Agent`](crate::Agent) walks it.
///
/// A path is not saved or cloned with its entity. The request is answered again instead.
#[derive(Component, Clone, Debug, Reflect)]
#[reflect(opaque, Component, Clone, Debug, Serialize, Deserialize)]
#[type_path = "bevy_gridpath::requests::path"]
#[component(on_remove = report_removal, clone_behavior = Ignore)]
pub struct Path {
    /// Boxed, as the follower visits thousands of paths in a frame and needs only the cursor.
    pub(crate) plan: Box<Plan>,
    /// The mover publishes its place here, for the methods that tell what is ahead.
    pub(crate) cursor: Cursor,
}

/// The result of a search, in the walker's cell space.
#[derive(Clone, Debug)]
pub struct Plan {
    pub cells: CellPath,
    pub line: Polyline,
    /// The index of the kind of walker that it is for.
    pub kind: usize,
    /// The state of the grid in which it was made.
    pub made: Revision,
    pub radius: f32,
    pub projection: GridProjection,
    /// The last waypoint, where the game named a position that cell space would round.
    pub exact_end: Option<Vec3>,
    /// The goal, if walls can change which cells count as it.
    pub shifting_goal: Option<Goal>,
    /// For a local grid: from its space to the world, and by how much that scales lengths.
    to_world: Option<(Affine3A, f32)>,
    /// The line in the world, worked out when the game first asks for it.
    waypoints: OnceLock<Vec<Vec3>>,
}

impl Plan {
    /// In the space of the grid.
    #[inline]
    pub fn waypoint(&self, index: usize) -> Vec3 {
        let exact = self
            .exact_end
            .filter(|_| index + 1 == self.line.points.len());
        exact.unwrap_or_else(|| self.projection.to_world(self.line.points[index]))
    }

    fn waypoint_in_world(&self, index: usize) -> Vec3 {
        let point = self.waypoint(index);
        self.to_world
            .as_ref()
            .map_or(point, |it| it.0.transform_point3(point))
    }
}

impl Path {
    pub(crate) fn new(
        grid: &NavGrid,
        kind: usize,
        radius: f32,
        cells: CellPath,
        line: Polyline,
    ) -> Self {
        let projection = grid.walker_at(kind).projection();
        Self {
            cursor: Cursor::new(&line, &projection, 1, line.points[0]),
            plan: Box::new(Plan {
                cells,
                line,
                kind,
                made: grid.version().revision(),
                radius,
                projection,
                exact_end: None,
                shifting_goal: None,
                to_world: None,
                waypoints: OnceLock::new(),
            }),
        }
    }

    /// The smoothed line in world space, from where the entity was to the end.
    pub fn waypoints(&self) -> &[Vec3] {
        let indices = 0..self.plan.line.points.len();
        self.plan.waypoints.get_or_init(|| {
            indices
                .map(|index| self.plan.waypoint_in_world(index))
                .collect()
        })
    }

    /// Every cell of the path that was found, before smoothing, both ends included.
    pub fn cells(&self) -> impl ExactSizeIterator<Item = IVec2> + Clone + use<'_> {
        self.plan.cells.cells()
    }

    /// The cost of those cells.
    pub fn cost(&self) -> f32 {
        self.plan.cells.cost()
    }

    /// Those cells as a value.
    pub fn cell_path(&self) -> &CellPath {
        &self.plan.cells
    }

    /// The waypoint that the agent is heading for. Without an agent, that stays the second one.
    pub fn next_waypoint(&self) -> Option<Vec3> {
        (!self.is_walked()).then(|| self.plan.waypoint_in_world(self.cursor.next))
    }

    /// That waypoint and those after it.
    pub fn waypoints_ahead(&self) -> &[Vec3] {
        &self.waypoints()[self.cursor.next..]
    }

    /// How far the agent has yet to walk, in world units. Links count for nothing.
    pub fn distance_left(&self) -> f32 {
        self.length_left() * self.plan.to_world.as_ref().map_or(1.0, |it| it.1)
    }

    /// Takes note of where its local grid is.
    pub(crate) fn place(&mut self, pose: &GridPose) {
        self.plan.to_world = Some((pose.to_world.affine, pose.scale));
        self.plan.waypoints.take();
    }

    /// The distance left, in the space of the grid.
    pub(crate) fn length_left(&self) -> f32 {
        let walked = self
            .segments_ahead()
            .filter(|it| !self.plan.line.is_link_exit(it.index));
        walked.fold(0.0, |sum, it| {
            sum + self.plan.projection.span(it.to - it.from).length()
        })
    }

    /// The cells that the agent has yet to enter. They lie under the smoothed line, so they can
    /// differ from [`cells`](Self::cells).
    pub fn cells_ahead(&self) -> impl Iterator<Item = IVec2> + use<'_> {
        let shape = self.plan.projection.shape;
        let mut previous = shape.cell_at(self.point());
        let crossed = self
            .segments_ahead()
            .flat_map(move |Segment { index, from, to }| {
                let from = if self.plan.line.is_link_exit(index) {
                    to
                } else {
                    from
                };
                shape
                    .crossings(from, to)
                    .filter(move |crossing| crossing.is_entered(from, to))
            });
        let cells = crossed.map(|crossing| crossing.cell);
        cells.filter(move |&cell| std::mem::replace(&mut previous, cell) != cell)
    }

    /// Whether the line ends so near that the entity will soon stand.
    pub(crate) fn ends_soon(&self) -> bool {
        const CELLS: f32 = 3.0;
        let end = self.plan.line.points.last();
        self.is_walked()
            || end.is_none_or(|end| end.distance_squared(self.point()) <= CELLS * CELLS)
    }

    /// The cell that the entity is in.
    pub(crate) fn cell(&self) -> IVec2 {
        self.plan.projection.shape.cell_at(self.point())
    }

    pub(crate) fn is_walked(&self) -> bool {
        self.cursor.next == self.plan.line.points.len()
    }

    /// Where the entity is, in the walker's cell space.
    #[inline]
    pub(crate) fn point(&self) -> Vec2 {
        self.cursor.point(&self.plan.line, &self.plan.projection)
    }

    /// What is left of the line. At the end, that is one segment of no length.
    pub(crate) fn segments_ahead(&self) -> impl Iterator<Item = Segment> {
        let (line, mut here) = (&self.plan.line, self.point());
        let points = line
            .points
            .iter()
            .enumerate()
            .skip(self.cursor.segment(line).index);
        points.map(move |(index, &to)| {
            let to = if self.is_walked() { here } else { to };
            Segment {
                index,
                from: std::mem::replace(&mut here, to),
                to,
            }
        })
    }

    /// Where the entity will be once it has walked this far, in world units.
    pub(crate) fn point_after(&self, mut distance: f32) -> Vec2 {
        let mut point = self.point();
        for Segment { index, from, to } in self.segments_ahead() {
            let length = if self.plan.line.is_link_exit(index) {
                0.0
            } else {
                self.plan.projection.span(to - from).length()
            };
            if distance < length {
                return from.lerp(to, distance / length);
            }
            (distance, point) = (distance - length, to);
        }
        point
    }

    /// Puts the cursor at `point`, heading for the waypoint of this index.
    pub(crate) fn head_for(&mut self, next: usize, point: Vec2) {
        self.cursor = Cursor::new(&self.plan.line, &self.plan.projection, next, point);
    }

    /// Drops the waypoints from this index on, and ends the line at `end` if there is one.
    pub(crate) fn cut(&mut self, index: usize, end: Option<Vec2>) {
        let (here, index, plan) = (self.point(), index.max(self.cursor.next), &mut *self.plan);
        plan.line.points.truncate(index);
        // A body that something else moves is a step ahead of its cursor, and must not go back.
        plan.line.points.extend(end.filter(|&end| end != here));
        plan.line.links.retain(|&exit| (exit as usize) < index);
        (plan.exact_end, plan.waypoints) = (None, OnceLock::new());
        self.head_for(self.cursor.next, here);
    }

    /// Moves the next waypoint to another point.
    pub(crate) fn move_waypoint(&mut self, to: Vec2) {
        let here = self.point();
        (self.plan.line.points[self.cursor.next], self.plan.waypoints) = (to, OnceLock::new());
        self.head_for(self.cursor.next, here);
    }

    /// Drops all that is ahead.
    pub(crate) fn halt(&mut self) {
        self.cut(0, None);
    }
}

fn report_removal(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let is_expected = matches!(
        world.get(entity),
        Some(PathStatus::Found | PathStatus::Partial)
    );
    if is_expected && let Some(mut inbox) = world.get_resource_mut::<OrderInbox>() {
        inbox.invalidate(entity, Cause::PathRemoved);
    }
}

/// What a scene holds of a path: nothing. Any fields that an older scene has are skipped.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Path")]
struct StoredPath {}

/// Writes nothing, so that a scene can hold an entity that has a path.
impl Serialize for Path {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        StoredPath {}.serialize(serializer)
    }
}

/// Gives a path that leads nowhere, which the plugin replaces.
impl<'de> Deserialize<'de> for Path {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        StoredPath::deserialize(deserializer)?;
        let (cells, line) = (CellPath::at(IVec2::ZERO, 0), Polyline::at(Vec2::ZERO, 0));
        Ok(Self::new(&NavGrid::new(1, 1), 0, 0.0, cells, line))
    }
}
