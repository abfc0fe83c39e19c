//! One order's search and smoothing, which only read the grid and can pause at any step.

use crate::ecs::per_grid::GridId;
use crate::query::goal::Goal;
use crate::query::tidy::tidy;
use crate::smoothing::clearance::Disc;
use crate::topology::shape::CellShape;
use std::{
    sync::Arc,
    task::{Poll, ready},
};

use bevy::{ecs::entity::EntityHashMap, prelude::*};

use super::{
    assembly::{AssembledPath, assemble},
    queue::Ticket,
};
use crate::{
    graph::{overrides::Overrides, view::View},
    grid::nav_grid::NavGrid,
    map::journal::GridVersion,
    query::{astar::Expansion, listing::OverrideListing, planner::Planner},
    request::{
        invalidation::bounds::Proof,
        order::{Order, Positions},
        path_request::{Destination, PathRequest},
        resolve::{Origin, ResolvedRequest},
    },
    search::{
        cell_path::{CellPath, Ending, move_cost},
        dijkstra::Dijkstra,
        error::PathError,
        steps::Pruning,
        trace::Trace,
    },
    smoothing::{join::SAME_POINT, mode::Smoothing, polyline::Polyline, smoother::Smoother},
    topology::area,
    topology::movement::GridMovement,
    work::budget::WorkBudget,
};

pub struct Job {
    pub ticket: Ticket,
    pub grid: GridId,
    pub request: Arc<PathRequest>,
    pub resolved: Result<ResolvedRequest, PathError>,
    /// The search tries every neighbour, so that walls which appear meanwhile hide no way from it.
    pub is_thorough: bool,
    /// It is one of the first for its goal, and shows what a search for that goal costs.
    pub is_sample: bool,
    /// Its path was made from a guide, without a search.
    pub is_guided: bool,
    /// The state of the grid when the search began.
    pub version: GridVersion,
    /// What lower bounds rested on at that time.
    pub begun: Proof,
    /// As in [`Planner`].
    is_cheapest_in_base: bool,
    pub start: IVec2,
    /// The steps of all its turns.
    pub steps: u64,
    /// The steps of the search alone.
    pub searched: u64,
    overrides: Option<Box<Overrides>>,
    phase: JobPhase,
}

enum JobPhase {
    Starting,
    /// Gathering many overrides, before it starts in earnest.
    Listing(Box<OverrideListing>),
    Searching(Box<Planner>),
    /// Reading the path from a field that many requests share.
    Descending(Trace),
    Smoothing(CellPath, Box<Smoother>),
    /// Waiting to be joined to where the entity is when it is delivered.
    Smoothed(CellPath, Polyline),
    Done(Result<AssembledPath, PathError>),
}

impl Job {
    /// `None` if the order or the grid is gone.
    pub fn new(
        world: &mut World,
        id: GridId,
        obstacles: &EntityHashMap<IRect>,
        ticket: Ticket,
    ) -> Option<Self> {
        let (grid, order) = (id.get(world)?, Order::of(world, ticket.entity)?);
        let resolved =
            ResolvedRequest::new(world, (id, grid), obstacles, ticket.entity, &order.request);
        let job = Self {
            ticket,
            grid: id,
            request: order.request.clone(),
            start: resolved
                .as_ref()
                .map_or(IVec2::ZERO, |it| it.origin.cell(grid.movement().shape())),
            resolved,
            is_thorough: order.retries > 0,
            is_sample: false,
            is_guided: false,
            version: grid.version(),
            begun: Proof::default(),
            is_cheapest_in_base: false,
            steps: 0,
            searched: 0,
            overrides: None,
            phase: JobPhase::Starting,
        };
        let positions = Positions::of(world, (id, grid), ticket.entity, &job.request);
        world.get_mut::<Order>(ticket.entity)?.searched = positions;
        Some(job)
    }

    /// No observer may have run since the job's grid was last seen to be ready.
    pub fn grid_in<'a>(&self, world: &'a World) -> &'a NavGrid {
        self.grid.get(world).expect("the job's grid is ready")
    }

    /// Takes note of where the entity and its obstacle are by now.
    pub fn follow_entity(
        &mut self,
        world: &World,
        grid: &NavGrid,
        obstacles: &EntityHashMap<IRect>,
    ) {
        let Ok(resolved) = &mut self.resolved else {
            return;
        };
        let (entity, walker) = (self.ticket.entity, grid.walker_at(resolved.kind));
        resolved.own_obstacle = obstacles.get(&entity).copied();
        if resolved.own_obstacle.is_some() {
            let query = resolved.query(grid, &self.request);
            // Many overrides are made again only for an obstacle that has moved since they were listed.
            let has_moved = |listed: &Overrides| listed.own_obstacle != resolved.own_obstacle;
            if !query.has_many_overrides(resolved.own_obstacle)
                || self.overrides.as_deref().is_some_and(has_moved)
            {
                self.overrides = query.overrides_from(self.start, resolved.own_obstacle);
            }
        }
        match Origin::of(world, (self.grid, walker), entity, &self.request) {
            Ok(origin) => resolved.origin = origin,
            Err(error) => self.resolved = Err(error),
        }
    }

    /// Whether the goal is so far away that the search is likely to be long.
    pub fn is_far(&self) -> bool {
        const FAR: i32 = 32;
        let is_far = |zone| area::gap(area::single(self.start), zone).max_element() > FAR;
        self.resolved.as_ref().is_ok_and(|it| {
            it.goal.area(0).is_some() && it.goal.zones(1, CellShape::Square).all(is_far)
        })
    }

    pub fn can_use_field(&self) -> bool {
        matches!(self.phase, JobPhase::Starting | JobPhase::Descending(_))
    }

    /// Whether only [`Self::assemble`] is left to do.
    pub fn is_answered(&self) -> bool {
        matches!(self.phase, JobPhase::Smoothed(..) | JobPhase::Done(_))
    }

    pub fn assembled(&self) -> Option<&AssembledPath> {
        match &self.phase {
            JobPhase::Done(Ok(assembled)) => Some(assembled),
            _ => None,
        }
    }

    /// Makes the path of a job that is answered, which is then done.
    pub fn assemble(&mut self, grid: &NavGrid) {
        self.phase = match std::mem::replace(&mut self.phase, JobPhase::Starting) {
            JobPhase::Smoothed(mut cells, line) => {
                let resolved = self.resolved.as_ref().map_err(|&error| error);
                JobPhase::Done(resolved.map(|resolved| {
                    let query = resolved.query(grid, &self.request).with(&self.overrides);
                    if resolved.guide.as_ref().is_some_and(|it| it.is_partial) {
                        cells.ending = Ending::Short;
                    }
                    let mut assembled =
                        assemble(grid, query.view(), &self.request, resolved, cells, line);
                    if self.is_cheapest_in_base
                        && self.begun.has_same_bounds(grid.walker_at(resolved.kind))
                    {
                        assembled
                            .bounds
                            .proof
                            .extend_to_base(&grid.kinds[resolved.kind]);
                    }
                    assembled
                }))
            }
            phase => phase,
        };
    }

    /// Takes the result of a job that is done.
    pub fn take_result(&mut self) -> Result<AssembledPath, PathError> {
        match std::mem::replace(&mut self.phase, JobPhase::Starting) {
            JobPhase::Done(result) => result,
            _ => unreachable!("only a job that is done is delivered"),
        }
    }

    /// `field` leads to the job's goal, on the grid as it is.
    pub fn search(&mut self, grid: &NavGrid, field: Option<&Dijkstra>, budget: &mut WorkBudget) {
        while !self.is_answered() {
            match self.next_phase(grid, field, budget) {
                Poll::Ready(Ok(phase)) => self.phase = phase,
                Poll::Ready(Err(error)) => {
                    let was_narrowed = self
                        .resolved
                        .as_mut()
                        .is_ok_and(|it| it.preferred.take().is_some());
                    self.phase = if was_narrowed {
                        JobPhase::Starting
                    } else {
                        JobPhase::Done(Err(error))
                    };
                }
                Poll::Pending => return,
            }
        }
    }

    fn next_phase(
        &mut self,
        grid: &NavGrid,
        field: Option<&Dijkstra>,
        budget: &mut WorkBudget,
    ) -> Poll<Result<JobPhase, PathError>> {
        let resolved = self.resolved.as_ref().map_err(|&error| error)?;
        let query = resolved.query(grid, &self.request);
        if matches!(self.phase, JobPhase::Starting) {
            self.version = grid.version();
            self.begun = Proof::new(grid.walker_at(resolved.kind), false);
            if query.has_many_overrides(resolved.own_obstacle) {
                let listing = OverrideListing::new(query, self.start, resolved.own_obstacle);
                return Poll::Ready(Ok(JobPhase::Listing(listing)));
            }
            self.overrides = query.overrides_from(self.start, resolved.own_obstacle);
        }
        if let JobPhase::Listing(listing) = &mut self.phase {
            self.overrides = ready!(listing.advance(query, budget));
        }
        let query = query.with(&self.overrides);
        let (graph, view) = (&query.layer.graph, query.view());
        let smoothing = if resolved.steps_by_cells {
            Smoothing::Off
        } else {
            self.request.smoothing
        };
        let smooth = |cells| {
            let smoother = Smoother::new(graph, &cells, smoothing, resolved.radius);
            JobPhase::Smoothing(cells, Box::new(smoother))
        };
        let mut cells = match &mut self.phase {
            JobPhase::Starting | JobPhase::Listing(_) => {
                return Poll::Ready(Ok(
                    if let Some(rest) = previewed(&self.request, grid, resolved, self.start) {
                        smooth(rest)
                    } else if let (Some(guide), &Goal::Cell(end)) =
                        (&resolved.guide, &resolved.goal)
                        && let Some((cells, line)) = guide.path(
                            Disc {
                                view,
                                radius: resolved.radius,
                            },
                            self.start,
                            end,
                            budget,
                        )
                    {
                        self.is_guided = true;
                        match smoothing.on(graph) {
                            Smoothing::AnyAngle => JobPhase::Smoothed(cells, line),
                            _ => smooth(cells),
                        }
                    } else if let Some((field, (node, _))) =
                        field.and_then(|field| Some((field, field.at(self.start)?)))
                    {
                        JobPhase::Descending(field.trace(node))
                    } else {
                        let expansion = if self.is_thorough {
                            Expansion::Steps(Pruning::None)
                        } else {
                            Expansion::fastest(graph)
                        };
                        JobPhase::Searching(Box::new(Planner::new(query, self.start, expansion)?))
                    },
                ));
            }
            JobPhase::Searching(planner) => {
                let before = budget.spent();
                let progress = planner.advance(query, budget);
                self.searched += budget.spent() - before;
                self.is_cheapest_in_base = planner.is_cheapest_in_base;
                ready!(progress)?
            }
            JobPhase::Descending(trace) => match field.filter(|_| self.version == grid.version()) {
                Some(field) => tidy(view, ready!(trace.advance(field.store(), budget))),
                None => return Poll::Ready(Ok(JobPhase::Starting)),
            },
            JobPhase::Smoothing(cells, smoother) => {
                let line = ready!(smoother.advance(view, cells, budget));
                let cells = std::mem::replace(cells, CellPath::at(IVec2::ZERO, 0));
                return Poll::Ready(Ok(JobPhase::Smoothed(cells, line)));
            }
            JobPhase::Smoothed(..) | JobPhase::Done(_) => unreachable!("the job is answered"),
        };
        // Four-way searches take their vertical steps first. An agent that is sent to and fro
        // between two far goals would then only ever go up and down.
        // One that has begun the first leg goes on, or each replan would turn it back.
        if graph.rules.movement == GridMovement::FourWay
            && let (Origin::Walking(point), Some(&(bend, _))) =
                (resolved.origin, cells.corners().first())
            && !point.abs_diff_eq(point.round(), SAME_POINT)
            && (point - self.start.as_vec2()).dot((bend - self.start).signum().as_vec2())
                <= SAME_POINT
        {
            cells.lead_with_longer_leg(view);
        }
        Poll::Ready(Ok(smooth(cells)))
    }
}

/// The rest of the request's own path, if `start` is on it and it can be walked as far as the goal.
fn previewed(
    request: &PathRequest,
    grid: &NavGrid,
    resolved: &ResolvedRequest,
    start: IVec2,
) -> Option<CellPath> {
    let Destination::Along(path) = &request.destination else {
        return None;
    };
    let walker = grid.walker_at(resolved.kind);
    let overrides = walker.ignoring(resolved.own_obstacle);
    let view = View::new(walker.graph(), &overrides);
    let usable = path.lies_in(walker.graph()) && view.is_walkable(start);
    let done = usable.then(|| path.cells().position(|cell| cell == start))??;
    let mut rest = path.walkable_part(view, done, u64::MAX);
    let is_goal = resolved.goal_test(grid, &overrides)?;
    let moves = match request.within {
        Some(_) => rest.cells().position(is_goal)?,
        None => is_goal(rest.end()).then_some(usize::MAX)?,
    };
    let kept = rest
        .moves()
        .take(moves)
        .filter_map(|(from, to, leg)| move_cost(view, from, to, leg));
    rest = rest.walkable_part(view, 0, kept.sum());
    rest.ending = Ending::AtGoal;
    Some(rest)
}
