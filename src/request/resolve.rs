//! Reads from the world all that a request's search needs, apart from the grid.

use super::grid_change::FixedPoint;
use super::walks_as::{kind_of, walker_name};
use crate::ecs::per_grid::GridId;
use crate::request::guide::Guide;
use crate::request::mover::Formation;
use crate::{
    smoothing::clearance::LEAST_RADIUS,
    topology::{direction::Direction, line, shape::CellShape},
};
use bevy::{ecs::entity::EntityHashMap, prelude::*};

use super::{
    mover::Mover,
    order::{Order, Positions},
    path_request::{AgentRadius, Destination, PathRequest},
    state::Outcome,
};
use crate::{
    ecs::place::Ancestry,
    graph::overrides::Overrides,
    grid::{nav_grid::NavGrid, walker_view::WalkerView},
    map::sight::Sight,
    query::{
        goal::Goal,
        options::{Fallback, SearchOptions},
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
        (id, walker): (GridId, WalkerView),
        entity: Entity,
        request: &PathRequest,
    ) -> Result<Self, PathError> {
        let located = || Ok(walker.projection().to_cell_space(world.locate(id, entity)?));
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

    pub fn cell(self, shape: CellShape) -> IVec2 {
        match self {
            Self::Cell(cell) => cell,
            _ => shape.cell_at(self.point()),
        }
    }
}

/// A request with its names and entities looked up.
pub struct ResolvedRequest {
    /// The index of the kind of walker.
    pub kind: usize,
    pub origin: Origin,
    pub goal: Goal,
    /// The point that the request names, in the space of the grid.
    pub point: Option<Vec3>,
    /// A narrower goal and options, which are tried first: without the cells that the mover has
    /// excluded, around other bodies and the places that the order distrusts, and to the return point of a chased target.
    pub preferred: Option<Box<(Goal, SearchOptions)>>,
    /// The goal at that return point.
    return_point: Option<Goal>,
    /// Where the target is, for a chaser that keeps pace with it.
    pub pursued: Option<Vec2>,
    pub radius: f32,
    pub own_obstacle: Option<IRect>,
    /// As in [`Mover`].
    pub steps_by_cells: bool,
    pub guide: Option<Box<Guide>>,
}

impl ResolvedRequest {
    /// `obstacles` has the cells under each obstacle.
    pub fn new(
        world: &World,
        (id, grid): (GridId, &NavGrid),
        obstacles: &EntityHashMap<IRect>,
        entity: Entity,
        request: &PathRequest,
    ) -> Result<Self, PathError> {
        let target = request
            .target()
            .map(|target| world.locate(id, target))
            .transpose()?;
        let (mover, name) = (
            world.get::<Mover>(entity),
            walker_name(Some(request), world.get(entity)),
        );
        let (mut kind, mut radius) = (
            kind_of(grid, name, entity, world.resource())?,
            world
                .get::<AgentRadius>(entity)
                .copied()
                .unwrap_or_default()
                .0,
        );
        let mut guide = None;
        match mover.map(|it| &it.formation) {
            Some(&Formation::Leads {
                kind: widest,
                radius: reach,
            }) => {
                (kind, radius) = (
                    if name.is_none() && widest < grid.kinds.len() {
                        widest
                    } else {
                        kind
                    },
                    reach,
                );
            }
            Some(Formation::LeadsNobody) => return Err(PathError::EmptySquad),
            Some(Formation::Follows(it)) if request.destination == Destination::Point(it.goal) => {
                guide = Some(it.clone())
            }
            _ => {}
        }
        let walker = grid.walker_at(kind);
        let origin = Origin::of(world, (id, walker), entity, request)?;
        let cell_under = |position| grid.cell_under(position);
        let shape = walker.graph().shape();
        let near = |cell, distance: Option<f32>| match distance {
            Some(distance) => Goal::Within { cell, distance },
            None => Goal::Cell(cell),
        };
        let fixed = |point| match id {
            GridId::Resource => point,
            GridId::Local(_) => world.get::<FixedPoint>(entity).map_or(point, |it| it.local),
        };
        let goal = match (&request.destination, request.within) {
            (&Destination::Goal(Goal::Cell(cell)), within) => near(cell, within),
            (Destination::Goal(goal), None) => goal.clone(),
            (Destination::Goal(_), Some(_)) => return Err(PathError::BadOption),
            (Destination::Along(path), within) => near(path.end(), within),
            (&Destination::Point(point), _) if !fixed(point).is_finite() => {
                return Err(PathError::BadPosition);
            }
            (&Destination::Point(point), None) => {
                Goal::Cell(shape.cell_at(walker.projection().to_cell_space(fixed(point))))
            }
            (&Destination::Point(point), within) => near(cell_under(fixed(point)), within),
            (Destination::Chase(chased), within) => match (obstacles.get(chased), within) {
                (Some(&solid), None) => Goal::NextTo(solid),
                // The obstacle's own cells would hide its middle.
                (Some(solid), within) => {
                    near(origin.cell(shape).clamp(solid.min, solid.max), within)
                }
                // A large body has caught its target when any part of it is on that cell.
                (None, _) => near(
                    cell_under(target.unwrap_or_default()),
                    within.or((walker.size() > 1).then_some(0.0)),
                ),
            },
        };
        let own_obstacle = obstacles.get(&entity).copied();
        let excluded = mover.map_or(&[][..], |mover| &mover.excluded_goals);

        let order = world.get::<Order>(entity);
        let avoided = Vec::from_iter(order.into_iter().flat_map(|order| order.setbacks.avoided()));
        let avoided_edges =
            Vec::from_iter(order.into_iter().flat_map(|it| it.setbacks.avoided_edges()));
        let avoids = !(avoided.is_empty() && avoided_edges.is_empty());
        if avoids {
            log::trace!("{entity}: its search avoids {avoided:?} and the edges {avoided_edges:?}");
        }
        let return_point = order
            .zip(target)
            .and_then(|(order, at)| order.setbacks.return_point.as_ref()?.goal(cell_under(at)));
        let narrowed = match goal {
            // Each search would pick another cell, so a restless place could turn it back for ever.
            Goal::Wander { .. } if avoids => order
                .and_then(|order| order.setbacks.end)
                .filter(|end| !excluded.contains(end))
                .filter(|&end| {
                    let body = area::footprint(end, walker.size());
                    !avoided.iter().any(|&cell| body.contains(cell))
                })
                .map(Goal::Cell),
            _ if excluded.is_empty() && !avoids => None,
            _ => without(
                excluded,
                &avoided,
                &avoided_edges,
                PathQuery::new(walker, return_point.unwrap_or(&goal), &request.options)
                    .with(&walker.ignoring(own_obstacle)),
            ),
        };
        let narrowed = narrowed.or_else(|| return_point.cloned());
        let bodies = mover.map_or(&[][..], |it| &it.avoided);
        let preferred = (narrowed.is_some() || avoids || !bodies.is_empty()).then(|| {
            let mut options = SearchOptions {
                fallback: Fallback::Fail,
                avoided_edges,
                ..request.options.clone()
            };
            let limit = match goal {
                Goal::Wander { range, .. } => Some(range),
                // Restless places must be avoided at any cost.
                _ => mover.and_then(|it| it.detour_limit).filter(|_| !avoids),
            };
            options.max_cost = options.max_cost.into_iter().chain(limit).reduce(f32::min);
            Box::new((
                narrowed.unwrap_or_else(|| goal.clone()),
                options.avoiding(
                    avoided
                        .into_iter()
                        .chain(bodies.iter().copied().map(IVec2::from)),
                ),
            ))
        });
        let is_open_target = request
            .target()
            .is_some_and(|target| !obstacles.contains_key(&target));
        let keeps_pace = mover.is_some()
            && is_open_target
            && order.is_some_and(|order| order.kept_distance().is_some());
        let pursued = target
            .filter(|_| keeps_pace)
            .map(|at| walker.projection().to_cell_space(at));

        Ok(Self {
            kind,
            origin,
            preferred,
            return_point: return_point.cloned(),
            pursued,
            goal,
            point: match request.destination {
                Destination::Point(point) => Some(fixed(point)),
                _ => None,
            },
            radius: check_amount(radius)?,
            guide,
            own_obstacle,
            steps_by_cells: mover.is_some_and(|mover| mover.steps_by_cells),
        })
    }

    /// The goal that the present search is for, with all of its cells.
    pub fn aim(&self) -> &Goal {
        let return_point = self.preferred.as_ref().and(self.return_point.as_ref());
        return_point.unwrap_or(&self.goal)
    }

    pub fn query<'a>(&'a self, grid: &'a NavGrid, request: &'a PathRequest) -> PathQuery<'a> {
        let (goal, options) = self
            .preferred
            .as_deref()
            .map_or((&self.goal, &request.options), |(goal, options)| {
                (goal, options)
            });
        PathQuery::new(grid.walker_at(self.kind), goal, options)
    }

    /// [`goal_test`] for the request's own goal.
    pub fn goal_test<'a>(
        &'a self,
        grid: &'a NavGrid,
        overrides: &'a Option<Box<Overrides>>,
    ) -> Option<impl Fn(IVec2) -> bool> {
        goal_test(grid.walker_at(self.kind), &self.goal, overrides)
    }
}

/// A test of whether the goal's condition holds on a cell. `None` if it holds nowhere.
pub fn goal_test<'a>(
    walker: WalkerView<'a>,
    goal: &'a Goal,
    overrides: &'a Option<Box<Overrides>>,
) -> Option<impl Fn(IVec2) -> bool> {
    static PLAIN: SearchOptions = SearchOptions::DEFAULT;
    let query = PathQuery::new(walker, goal, &PLAIN).with(overrides);
    let target = Target::new(query, |_| true).ok()?;
    let holds = move |node| target.holds(query, node);
    Some(move |cell| walker.graph().node(cell).is_some_and(&holds))
}

/// Whether an entity at the end of its path may be told so. Its target may have moved in this very
/// tick, and a crowd may have stopped it early. A group that gathers around one cell is the exception.
pub fn is_at_goal(
    world: &World,
    (id, grid): (GridId, &NavGrid),
    obstacles: &EntityHashMap<IRect>,
    entity: Entity,
) -> bool {
    let Some(order) = Order::of(world, entity) else {
        return false;
    };
    let request = &*order.request;
    if !request.has_several_ends()
        || order.state().outcome() != Some(Outcome::Found)
        || !order.state().awaits_end()
    {
        return true;
    }
    let Ok(resolved) = ResolvedRequest::new(world, (id, grid), obstacles, entity, request) else {
        return false;
    };
    // A path to a target's return point ends where the target need not be.
    let is_one_cell = request.gathers(|target| obstacles.contains_key(&target))
        && order
            .setbacks
            .return_point
            .as_ref()
            .is_none_or(|it| !it.is_known());
    let overrides = grid
        .walker_at(resolved.kind)
        .ignoring(resolved.own_obstacle);
    (is_one_cell
        && Positions::of(world, (id, grid), entity, request).target == order.searched.target)
        || resolved
            .goal_test(grid, &overrides)
            .is_some_and(|holds| holds(resolved.origin.cell(grid.movement().shape())))
}

/// The cells of the query's goal that are not `excluded`, and would still do if `avoided` were walls.
/// `None` if that leaves all or none. A search would not avoid its own goal cells.
fn without(
    excluded: &[IVec2],
    avoided: &[IVec2],
    edges: &[[IVec2; 2]],
    query: PathQuery,
) -> Option<Goal> {
    let (size, shape) = (query.layer.graph.profile.size, query.layer.graph.shape());
    let unwanted: Vec<_> = avoided
        .iter()
        .flat_map(|&cell| area::cells(area::anchors(area::single(cell), size)))
        .filter(|&cell| {
            query
                .goal
                .zones(size, shape)
                .any(|zone| zone.contains(cell))
        })
        .chain(excluded.iter().copied())
        .collect();
    let is_near_goal = |&cell: &IVec2| {
        query
            .goal
            .zones(size, shape)
            .any(|zone| area::widened(zone, size).contains(cell))
    };
    if unwanted.is_empty() && !edges.as_flattened().iter().any(is_near_goal) {
        return None;
    }
    // The goal must hold without a step or a look across those edges.
    let is_across_edge = |cell: IVec2| {
        let body = area::footprint(cell, size);
        query.goal.cells().is_empty()
            && query.goal.areas().all(|thing| {
                let seen = cell.clamp(thing.min, thing.max);
                let line = [shape.nearest(body, seen), seen]
                    .map(|it| shape.to_plane((it - cell).as_vec2()));
                edges.iter().any(|&[a, b]| {
                    let side = shape
                        .ends_of(Direction::towards(b - a))
                        .map(|end| end + shape.to_plane((a - cell).as_vec2()));
                    line::come_within(line, side, LEAST_RADIUS)
                })
            })
    };
    let (graph, target) = (&query.layer.graph, Target::new(query, |_| true).ok()?);
    let zones = query
        .goal
        .zones(size, shape)
        .filter_map(|zone| graph.addresses().clip(zone));
    let listed = zones
        .filter(|&zone| area::count(zone) <= MOST_LISTED_CELLS)
        .flat_map(area::cells);
    let is_hidden = |cell| {
        let &Goal::Within { cell: thing, .. } = query.goal else {
            return false;
        };
        let body = area::footprint(cell, size);
        let own_obstacle = query.overrides.and_then(|it| it.own_obstacle);
        let is_solid = |cell| avoided.contains(&cell) || query.map.is_solid(cell, own_obstacle);
        query
            .map
            .sight_among(shape.nearest(body, thing), thing, is_solid)
            != Sight::Clear
    };
    let is_left = |cell: &IVec2| {
        !unwanted.contains(cell)
            && !is_hidden(*cell)
            && !is_across_edge(*cell)
            && query.view().is_walkable(*cell)
            && target.holds(query, graph.node_within(*cell))
    };
    let left: Vec<_> = listed.filter(is_left).collect();
    (!left.is_empty()).then_some(Goal::AnyOf(left))
}
