//! One order's search and smoothing, which can stop and resume at any step.

use std::sync::Arc;

use bevy::prelude::*;

use super::brief::{Brief, cell_under, half_cell_under};
use crate::{
    graph::{
        Graph,
        view::{Overlay, View},
    },
    grid::NavGrid,
    map::{journal::GridVersion, movement::GridMovement},
    meter::{Meter, Progress, ready},
    requests::{
        order::{Order, Quarry},
        place::Hierarchy,
        request::{Destination, PathRequest},
    },
    route::{
        Question,
        cell_path::{CellPath, Ending},
        error::PathError,
        flood::Flood,
        planner::Planner,
        seek::Stride,
        trace::Trace,
    },
    search::steps::Pruning,
    smoothing::{Smoother, line::Line},
};

/// A path, smoothed from the centre of its first cell to that of its last.
pub struct Route {
    pub cells: CellPath,
    pub line: Line,
    pub overlay: Option<Box<Overlay>>,
}

/// How a search copes with walls that appear while it runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Method {
    /// It may then miss a way.
    Fastest,
    /// It tries every neighbour, and so misses none.
    Thorough,
}

pub struct Job {
    pub entity: Entity,
    pub request: Arc<PathRequest>,
    pub brief: Result<Brief, PathError>,
    pub quarry: Option<Quarry>,
    pub method: Method,
    /// The state of the grid when the search began.
    pub version: GridVersion,
    /// The steps that the search has taken, without the smoothing.
    pub searched: u64,
    pub start: IVec2,
    phase: Phase,
}

enum Phase {
    Starting,
    Searching(Box<Planner>),
    /// Reading the path from a field that many requests share.
    Descending(Trace),
    Smoothing(Box<(CellPath, Option<Box<Overlay>>, Smoother)>),
}

impl Job {
    /// `None` if the order or the grid is gone.
    pub fn new(world: &mut World, entity: Entity) -> Option<Self> {
        let (grid, order) = (
            world.get_resource::<NavGrid>()?,
            world.get::<Order>(entity)?,
        );
        let cell_of = |entity| world.locate(entity).ok().map(|at| cell_under(grid, at));
        let request = order.request.clone()?;
        let job = Self {
            entity,
            brief: Brief::new(world, grid, entity, &request),
            request,
            quarry: order.quarry.map(|Quarry { entity, .. }| Quarry {
                entity,
                cell: cell_of(entity),
            }),
            method: match order.doubts {
                0 => Method::Fastest,
                _ => Method::Thorough,
            },
            version: grid.version(),
            searched: 0,
            start: IVec2::ZERO,
            phase: Phase::Starting,
        };
        let origin = world
            .locate(entity)
            .ok()
            .map(|at| half_cell_under(grid, at));
        let mut order = world.get_mut::<Order>(entity)?;
        (order.origin, order.quarry) = (origin, job.quarry);
        Some(job)
    }

    /// Whether a shared field would still be of use to it.
    pub fn can_descend(&self) -> bool {
        matches!(self.phase, Phase::Starting | Phase::Descending(_))
    }

    /// `field` leads to its goal, on the grid as it is. Call it no more once it is done.
    pub fn advance(
        &mut self,
        grid: &NavGrid,
        field: Option<&Flood>,
        meter: &mut Meter,
    ) -> Progress<Result<Route, PathError>> {
        let brief = match &self.brief {
            Ok(brief) => brief,
            &Err(error) => return Progress::Done(Err(error)),
        };
        let question = Question {
            map: &grid.map,
            atlas: grid.walker_at(brief.kind).atlas,
            goal: &brief.goal,
            options: &self.request.options,
        };
        let graph = &question.atlas.graph;
        let smoothing = |cells: CellPath, overlay| {
            let smoother = Smoother::new(graph, &cells, self.request.smoothing, brief.radius);
            Phase::Smoothing(Box::new((cells, overlay, smoother)))
        };
        let searched = |mut cells: CellPath, overlay: Option<_>| {
            // Four-way searches take their verticals first, so an agent that is sent to and fro
            // between two far goals would only ever go up and down.
            if graph.rules.movement == GridMovement::FourWay
                && overlay.is_none()
                && brief.is_under_way(grid)
            {
                cells.lead_with_longer_leg(graph);
            }
            smoothing(cells, overlay)
        };
        loop {
            let next = match &mut self.phase {
                Phase::Starting => {
                    (self.version, self.start) = (grid.version(), brief.start(grid));
                    let overlay = question.overlay(self.start);
                    let in_field =
                        field.and_then(|field| Some(field.trace(field.at(self.start)?.0)));
                    if let Some(rest) = previewed(&self.request, graph, self.start) {
                        Ok(smoothing(rest, overlay))
                    } else if let Some(trace) = in_field {
                        Ok(Phase::Descending(trace))
                    } else {
                        let stride = match self.method {
                            Method::Fastest => Stride::fastest(graph),
                            Method::Thorough => Stride::Steps(Pruning::None),
                        };
                        let planner = Planner::new(question, self.start, stride, overlay);
                        planner.map(|planner| Phase::Searching(Box::new(planner)))
                    }
                }
                Phase::Searching(planner) => {
                    let before = meter.spent();
                    let progress = planner.advance(question, meter);
                    self.searched += meter.spent() - before;
                    ready!(progress).map(|cells| searched(cells, planner.take_overlay()))
                }
                Phase::Descending(trace) => {
                    match field.filter(|_| self.version == grid.version()) {
                        Some(field) => {
                            Ok(searched(ready!(trace.advance(field.nodes(), meter)), None))
                        }
                        None => Ok(Phase::Starting),
                    }
                }
                Phase::Smoothing(state) => {
                    let (cells, overlay, smoother) = &mut **state;
                    let view = View {
                        graph,
                        overlay: overlay.as_deref(),
                    };
                    let line = ready!(smoother.advance(view, cells, meter));
                    return Progress::Done(Ok(Route {
                        cells: std::mem::replace(cells, CellPath::at(IVec2::ZERO, 0)),
                        overlay: overlay.take(),
                        line,
                    }));
                }
            };
            match next {
                Ok(phase) => self.phase = phase,
                Err(error) => return Progress::Done(Err(error)),
            }
        }
    }
}

/// The rest of the request's own path, if `start` is on it and all of it can be walked.
fn previewed(request: &PathRequest, graph: &Graph, start: IVec2) -> Option<CellPath> {
    let Destination::Along(path) = &request.destination else {
        return None;
    };
    let usable = path.lies_in(graph.bounds()) && graph.is_walkable(start);
    let done = usable.then(|| path.cells().position(|cell| cell == start))??;
    let mut rest = path.walkable_part(graph, done, u64::MAX);
    rest.ending = Ending::AtGoal;
    (rest.end() == path.end()).then_some(rest)
}
