//! Reads from the world all that a request's search needs, apart from the grid.

use bevy::{ecs::entity::EntityHashMap, prelude::*};

use super::{
    mover::Mover,
    path_request::{AgentRadius, Destination, PathRequest},
};
use crate::{
    ecs::place::Hierarchy,
    grid::{nav_grid::NavGrid, walker_view::WalkerView},
    query::{
        goal::Goal,
        path_query::PathQuery,
        target::{MOST_LISTED_CELLS, Target},
    },
    search::error::{PathError, check_amount},
    topology::area,
};

/// Where a path begins.
#[derive(Clone, Copy)]
pub enum Origin {
    Cell(IVec2),
    /// A point of the walker's cell space, at an entity that the game moves.
    Standing(Vec2),
    /// The same, for an entity that walks on during the search.
    Walking(Vec2),
}

impl Origin {
    pub fn of(
        world: &World,
        walker: WalkerView,
        entity: Entity,
        request: &PathRequest,
    ) -> Result<Self, PathError> {
        let located = || Ok(walker.projection().to_cell_space(world.locate(entity)?));
        match world.get::<Mover>(entity).map(|mover| mover.start) {
            Some(Some(start)) => Ok(Self::Walking(start - walker.centre_offset())),
            Some(None) => located().map(Self::Walking),
            None => request.start.map_or_else(
                || located().map(Self::Standing),
                |cell| Ok(Self::Cell(cell)),
            ),
        }
    }

    pub fn point(self) -> Vec2 {
        match self {
            Self::Cell(cell) => cell.as_vec2(),
            Self::Standing(point) | Self::Walking(point) => point,
        }
    }

    pub fn cell(self) -> IVec2 {
        match self {
            Self::Cell(cell) => cell,
            _ => area::cell_at(self.point()),
        }
    }
}

/// A request with its names and entities looked up.
pub struct ResolvedRequest {
    /// The index of the kind of walker.
    pub kind: usize,
    pub origin: Origin,
    pub goal: Goal,
    pub radius: f32,
    pub own_obstacle: Option<IRect>,
    /// As in [`Mover`].
    pub steps_by_cells: bool,
}

impl ResolvedRequest {
    /// `obstacles` has the cells under each obstacle.
    pub fn new(
        world: &World,
        grid: &NavGrid,
        obstacles: &EntityHashMap<IRect>,
        entity: Entity,
        request: &PathRequest,
    ) -> Result<Self, PathError> {
        let target = request
            .target()
            .map(|target| world.locate(target))
            .transpose()?;
        let kind = grid.kind_named(request.options.walker.as_deref())?;
        let (walker, mover) = (grid.walker_at(kind), world.get::<Mover>(entity));
        let origin = Origin::of(world, walker, entity, request)?;
        let cell_under = |position| area::cell_at(grid.world_to_point(position));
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
            (&Destination::Point(point), within) => near(cell_under(point), within),
            (Destination::Chase(chased), within) => match (obstacles.get(chased), within) {
                (Some(&solid), None) => Goal::NextTo(solid),
                // The obstacle's own cells would hide its middle.
                (Some(solid), within) => near(origin.cell().clamp(solid.min, solid.max), within),
                // A large body has caught its target when any part of it is on that cell.
                (None, _) => near(
                    cell_under(target.unwrap_or_default()),
                    within.or((walker.size() > 1).then_some(0.0)),
                ),
            },
        };
        let excluded = mover.map_or(&[][..], |mover| &mover.excluded_goals);
        let radius = world
            .get::<AgentRadius>(entity)
            .copied()
            .unwrap_or_default();
        Ok(Self {
            kind,
            origin,
            goal: without(excluded, PathQuery::new(walker, &goal, &request.options))
                .unwrap_or(goal),
            radius: check_amount(radius.0)?,
            own_obstacle: obstacles.get(&entity).copied(),
            steps_by_cells: mover.is_some_and(|mover| mover.steps_by_cells),
        })
    }
}

/// The cells of the query's goal that are not `excluded`, if some are and some are not.
fn without(excluded: &[IVec2], query: PathQuery) -> Option<Goal> {
    excluded.first()?;
    let (graph, target) = (&query.layer.graph, Target::new(query, |_| true).ok()?);
    let zones = query
        .goal
        .zones(graph.profile.size)
        .filter_map(|zone| area::overlap(zone, graph.bounds()));
    let listed = zones
        .filter(|&zone| area::count(zone) <= MOST_LISTED_CELLS)
        .flat_map(area::cells);
    let is_left = |cell: &IVec2| {
        !excluded.contains(cell)
            && graph.is_walkable(*cell)
            && target.holds(query, graph.node_within(*cell))
    };
    let left: Vec<_> = listed.filter(is_left).collect();
    (!left.is_empty()).then_some(Goal::AnyOf(left))
}
