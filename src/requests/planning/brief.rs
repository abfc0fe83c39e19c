//! A request, made definite: all that its search needs to know of the world besides the grid.

use bevy::prelude::*;

use crate::{
    grid::{NavGrid, walker_view::WalkerView},
    map::area,
    requests::{
        escape::{self, Cause},
        obstacle::Covered,
        order::{Follower, Order},
        path::{Footing, Path},
        place::Hierarchy,
        request::{AgentRadius, Destination, PathRequest},
    },
    route::{
        error::{PathError, check_amount},
        goal::Goal,
        target::{MOST_LISTED_CELLS, Target},
    },
    smoothing::join::SAME_POINT,
};

/// Where a path begins.
#[derive(Clone, Copy)]
pub enum Origin {
    Cell(IVec2),
    /// At an entity that the game moves.
    Entity(Vec3),
    Follower(Vec3, Footing),
}

impl Origin {
    pub fn of(world: &World, entity: Entity, request: &PathRequest) -> Result<Self, PathError> {
        let parts = world.entity(entity);
        if !parts.contains::<Follower>() {
            let given = request.start.map(Self::Cell);
            return given.map_or_else(|| world.locate(entity).map(Self::Entity), Ok);
        }
        Ok(match parts.get::<Path>() {
            Some(path) if path.footing == Footing::InLink => Self::Follower(path.at, path.footing),
            _ => Self::Follower(world.locate(entity)?, Footing::OnLine),
        })
    }

    /// In the walker's cell space.
    pub fn point(self, walker: WalkerView) -> Vec2 {
        match self {
            Self::Cell(cell) => cell.as_vec2(),
            Self::Entity(at) | Self::Follower(at, _) => walker.projection().to_cell_space(at),
        }
    }
}

pub struct Brief {
    pub kind: usize,
    pub origin: Origin,
    pub goal: Goal,
    pub radius: f32,
    /// If it is in a wall.
    cause: Cause,
}

impl Brief {
    pub fn new(
        world: &World,
        grid: &NavGrid,
        entity: Entity,
        request: &PathRequest,
    ) -> Result<Self, PathError> {
        let quarry = match request.destination {
            Destination::Quarry(target) => world.locate(target)?,
            _ => Vec3::ZERO,
        };
        let kind = grid.kind_named(request.options.walker.as_deref())?;
        let walker = grid.walker_at(kind);
        let origin = Origin::of(world, entity, request)?;
        let is_large = walker.atlas.graph.profile.size > 1;
        let near = |cell, distance: Option<f32>| match distance {
            Some(distance) => Goal::Within { cell, distance },
            None => Goal::Cell(cell),
        };
        let goal = match (&request.destination, request.within) {
            (&Destination::Goal(Goal::Cell(cell)), within) => near(cell, within),
            (Destination::Goal(goal), None) => goal.clone(),
            (Destination::Goal(_), Some(_)) => return Err(PathError::BadOption),
            (Destination::Along(path), within) => near(path.end(), within),
            (Destination::Point(point), _) if !point.is_finite() => {
                return Err(PathError::BadPosition);
            }
            (&Destination::Point(point), None) => {
                Goal::Cell(area::cell_at(walker.projection().to_cell_space(point)))
            }
            (&Destination::Point(point), within) => near(cell_under(grid, point), within),
            (&Destination::Quarry(target), within) => match (Covered::of(world, target), within) {
                (Some(solid), None) => Goal::NextTo(solid),
                // Its own cells would hide its middle.
                (Some(solid), within) => near(
                    area::cell_at(origin.point(walker)).clamp(solid.min, solid.max),
                    within,
                ),
                // A large body has caught its quarry when any part of it is on that cell.
                (None, _) => near(cell_under(grid, quarry), within.or(is_large.then_some(0.0))),
            },
        };
        let taken = world.get::<Order>(entity).map_or(&[][..], |it| &it.taken);
        let goal = without(taken, &goal, grid, request).unwrap_or(goal);
        let radius = world.get::<AgentRadius>(entity).copied();
        let walled_over = world.get::<Follower>(entity).and_then(|it| it.walled_over);
        let cause = match origin {
            Origin::Follower(at, _) if walled_over == Some(cell_under(grid, at)) => {
                Cause::WalledOver
            }
            _ => Cause::PutThere,
        };
        Ok(Self {
            cause,
            kind,
            origin,
            goal,
            radius: check_amount(radius.unwrap_or_default().0)?,
        })
    }

    /// Whether it is for a follower that is between two cell centres.
    pub fn is_under_way(&self, grid: &NavGrid) -> bool {
        let point = self.origin.point(grid.walker_at(self.kind));
        matches!(self.origin, Origin::Follower(..)) && !point.abs_diff_eq(point.round(), SAME_POINT)
    }

    /// The cell to search from. For a follower in a wall or off the grid, that is its way out.
    pub fn start(&self, grid: &NavGrid) -> IVec2 {
        let walker = grid.walker_at(self.kind);
        let point = self.origin.point(walker);
        let cell = area::cell_at(point);
        match self.origin {
            Origin::Cell(cell) => cell,
            Origin::Follower(..) if !walker.is_walkable(cell) => {
                let to_goal = |exit| {
                    let gaps = self
                        .goal
                        .areas()
                        .map(|goal| area::gap(area::single(exit), goal));
                    gaps.map(|gap| gap.as_u64vec2().length_squared()).min()
                };
                escape::exit(walker, point, self.cause, |exit, away| {
                    (away, to_goal(exit))
                })
                .unwrap_or(cell)
            }
            _ => cell,
        }
    }
}

/// The cells of a goal that are not `taken`, if some are and some are not.
fn without(taken: &[IVec2], goal: &Goal, grid: &NavGrid, request: &PathRequest) -> Option<Goal> {
    taken.first()?;
    let question = grid.question(goal, &request.options).ok()?;
    let (graph, target) = (&question.atlas.graph, Target::new(question, |_| true).ok()?);
    let margin = match *goal {
        Goal::Within { distance, .. } => distance as i32,
        _ => 1,
    };
    let zones = goal.areas().filter_map(|thing| {
        let zone = area::widened(area::anchors(thing, graph.profile.size), margin);
        area::overlap(zone, graph.bounds()).filter(|&zone| area::count(zone) <= MOST_LISTED_CELLS)
    });
    let is_left = |cell: &IVec2| {
        !taken.contains(cell)
            && graph.is_walkable(*cell)
            && target.holds(question, graph.spot_within(*cell))
    };
    let left: Vec<_> = zones.flat_map(area::cells).filter(is_left).collect();
    (!left.is_empty()).then_some(Goal::AnyOf(left))
}

/// Inside the grid or not.
pub fn cell_under(grid: &NavGrid, position: Vec3) -> IVec2 {
    area::cell_at(grid.world_to_point(position))
}

/// A point of cell space, rounded down to half a cell. While that stays the same, so does the cell
/// on which a body of any size stands.
pub fn half_cell_under(grid: &NavGrid, position: Vec3) -> Vec2 {
    (grid.world_to_point(position) * 2.0).floor() / 2.0
}
