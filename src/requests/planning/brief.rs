//! A request, made definite: all that its search needs to know of the world besides the grid.

use bevy::prelude::*;

use crate::{
    grid::{NavGrid, walker_view::WalkerView},
    map::{MAX_COORDINATE, area},
    requests::{
        order::Follower,
        path::{Footing, Path},
        place::Hierarchy,
        request::{AgentRadius, Destination, PathRequest},
    },
    route::{
        error::{PathError, check_amount},
        goal::Goal,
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
        let is_large = walker.atlas.graph.profile.size > 1;
        let near = |cell, distance: Option<f32>| match distance {
            Some(distance) => Goal::Within { cell, distance },
            None => Goal::Cell(cell),
        };
        let goal = match (&request.destination, request.within) {
            (&Destination::Goal(Goal::Cell(cell)), within) => near(cell, within),
            (Destination::Goal(goal), _) => goal.clone(),
            (Destination::Along(path), within) => near(path.end(), within),
            (Destination::Point(point), _) if !point.is_finite() => {
                return Err(PathError::BadPosition);
            }
            (&Destination::Point(point), None) => {
                Goal::Cell(area::cell_at(walker.projection().to_cell_space(point)))
            }
            (&Destination::Point(point), within) => near(cell_under(grid, point), within),
            // A large body has caught its quarry when any part of it is on that cell.
            (Destination::Quarry(_), within) => {
                near(cell_under(grid, quarry), within.or(is_large.then_some(0.0)))
            }
        };
        let radius = world.get::<AgentRadius>(entity).copied();
        Ok(Self {
            kind,
            origin: Origin::of(world, entity, request)?,
            goal,
            radius: check_amount(radius.unwrap_or_default().0)?,
        })
    }

    /// Whether it is for a follower that is between two cell centres.
    pub fn is_under_way(&self, grid: &NavGrid) -> bool {
        let point = self.origin.point(grid.walker_at(self.kind));
        matches!(self.origin, Origin::Follower(..)) && !point.abs_diff_eq(point.round(), SAME_POINT)
    }

    /// The cell to search from. For a follower in a wall or off the grid, that is the nearest open
    /// one, and among equals the one nearest to the goal.
    pub fn start(&self, grid: &NavGrid) -> IVec2 {
        let walker = grid.walker_at(self.kind);
        let point = self.origin.point(walker);
        let cell = area::cell_at(point);
        match self.origin {
            Origin::Cell(cell) => cell,
            Origin::Follower(..)
                if !walker.is_walkable(cell)
                    && point.abs().max_element() <= 2.0 * MAX_COORDINATE as f32 =>
            {
                let rating = |exit: &IVec2| {
                    let to_goal = self.goal.areas().map(|goal| {
                        let gap = area::gap(area::single(*exit), goal);
                        gap.as_u64vec2().length_squared()
                    });
                    let away = exit.as_vec2().distance_squared(point);
                    (bevy::math::FloatOrd(away), to_goal.min())
                };
                walker
                    .all_nearest_walkable(cell)
                    .min_by_key(rating)
                    .unwrap_or(cell)
            }
            _ => cell,
        }
    }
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
