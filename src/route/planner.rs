//! Answers one question, from its checks to its path, in as many turns as it is given.

use bevy::math::IVec2;

use super::{
    Question,
    cell_path::{CellPath, Ending, Leg},
    error::PathError,
    goal::Goal,
    nearest::NearestScan,
    options::Fallback,
    rating::{Rating, nearness},
    seek::{Seek, Stride},
    target::Target,
    trace::{Trace, end_of_sweep},
};
use crate::{
    graph::{
        Graph,
        distance::Metric,
        spot::{Direction, Spot},
        view::{Overlay, View},
    },
    meter::{Meter, Progress, ready},
    search::nodes::Nodes,
};

const BEELINE_CELLS_PER_STEP: usize = 3;

pub type Answer = Result<CellPath, PathError>;

/// Answers a question at once.
pub fn answer(question: Question, start: IVec2, overlay: Option<Box<Overlay>>) -> Answer {
    let stride = Stride::fastest(&question.atlas.graph);
    let mut planner = Planner::new(question, start, stride, overlay)?;
    Meter::finish(|meter| planner.advance(question, meter))
}

pub struct Planner {
    start: Spot,
    stride: Stride,
    overlay: Option<Box<Overlay>>,
    phase: Phase,
    trace: Option<Trace>,
    ending: Ending,
    steps_left: u64,
}

enum Phase {
    /// Walking the straightest way, which needs no search if nothing is in it.
    Beeline {
        at: Spot,
        goal: Spot,
    },
    Seeking(Seek),
    /// The goal is out of reach: looking for the cells nearest to it.
    Scanning(NearestScan),
    Rating(Box<Rating>),
}

impl Planner {
    #[inline]
    pub fn new(
        question: Question,
        start: IVec2,
        stride: Stride,
        overlay: Option<Box<Overlay>>,
    ) -> Result<Self, PathError> {
        let (graph, options) = (&question.atlas.graph, question.options);
        let start = checked_start(question, start)?;
        let mut ending = Ending::AtGoal;
        let phase = match Target::new(question, question.atlas.regions.may_reach_from(start)) {
            Ok(Target::Cell(goal)) if overlay.is_none() && graph.links().is_empty() => {
                Phase::Beeline { at: start, goal }
            }
            Ok(target) => Phase::Seeking(Seek::new(graph, start, target, stride)),
            Err(_) if matches!(question.goal, Goal::AwayFrom { .. } | Goal::Wander { .. }) => {
                Phase::Rating(Rating::new(question, start)?)
            }
            Err(PathError::OutOfBounds | PathError::GoalBlocked | PathError::Unreachable)
                if options.fallback == Fallback::Nearest =>
            {
                ending = Ending::Short;
                Phase::Scanning(NearestScan::new(graph.profile.size))
            }
            Err(error) => return Err(error),
        };
        Ok(Self {
            start,
            stride,
            overlay,
            phase,
            trace: None,
            ending,
            steps_left: options.max_steps.map_or(u64::MAX, u64::from),
        })
    }

    /// Hands over the query's view of the grid, for smoothing.
    pub fn take_overlay(&mut self) -> Option<Box<Overlay>> {
        self.overlay.take()
    }

    /// Call it no more once it is done.
    #[inline]
    pub fn advance(&mut self, question: Question, meter: &mut Meter) -> Progress<Answer> {
        let graph = &question.atlas.graph;
        if self.trace.is_none() {
            let before = meter.spent();
            let progress = meter.lend(self.steps_left, |meter| self.search(question, meter));
            let spent = meter.spent() - before;
            question.atlas.count_search(spent);
            self.steps_left = self.steps_left.saturating_sub(spent);
            let end = match progress {
                Progress::Done(end) => end,
                Progress::Paused if self.steps_left > 0 => return Progress::Paused,
                Progress::Paused => self.give_up(question),
            };
            self.trace = Some(match (&self.phase, end) {
                (_, Err(error)) => return Progress::Done(Err(error)),
                (Phase::Seeking(seek), Ok(end)) => seek.trace(graph, end),
                (Phase::Rating(rating), Ok(end)) => rating.flood.trace(end),
                (_, Ok(end)) => return Progress::Done(Ok(self.beeline_to(graph, end))),
            });
        }
        let (Some(trace), Some(nodes)) = (&mut self.trace, self.phase.nodes()) else {
            unreachable!("only a search has a trace");
        };
        let mut path = ready!(trace.advance(nodes, meter));
        path.ending = self.ending;
        if !question.options.has_own_estimate() {
            let overlay = self.overlay.as_deref();
            path.reprice(View { graph, overlay });
        }
        Progress::Done(Ok(path))
    }

    /// Goes through the phases until one names the path's end.
    #[inline]
    fn search(
        &mut self,
        question: Question,
        meter: &mut Meter,
    ) -> Progress<Result<Spot, PathError>> {
        let (atlas, options, start) = (question.atlas, question.options, self.start);
        let graph = &atlas.graph;
        let view = View {
            graph,
            overlay: self.overlay.as_deref(),
        };
        let seeking = |target| Phase::Seeking(Seek::new(graph, start, target, self.stride));
        loop {
            self.phase = match &mut self.phase {
                Phase::Beeline { at, goal } => {
                    ready!(walk_straight(graph, at, *goal, meter));
                    if at == goal && beeline_cost(graph, start, *goal) <= options.cost_limit() {
                        return Progress::Done(Ok(*goal));
                    }
                    seeking(Target::Cell(*goal))
                }
                Phase::Seeking(seek) => {
                    let end = ready!(seek.pursue(question, view, meter));
                    if end.is_ok() || options.fallback == Fallback::Fail {
                        return Progress::Done(end);
                    }
                    // Regions could not tell what is in reach, so every cell has to be seen.
                    self.ending = Ending::Short;
                    match Rating::new(question, start) {
                        Ok(rating) => Phase::Rating(rating),
                        Err(error) => return Progress::Done(Err(error)),
                    }
                }
                Phase::Scanning(scan) => {
                    let in_reach = atlas.regions.may_reach_from(start);
                    let nearest = ready!(scan.advance(view, question.goal, in_reach, meter));
                    if nearest.is_empty() {
                        // Even the start has been walled over since the search began.
                        return Progress::Done(Err(PathError::StartBlocked));
                    }
                    seeking(Target::any_of(nearest))
                }
                Phase::Rating(rating) => {
                    ready!(rating.advance(question, view, meter));
                    return Progress::Done(Ok(rating.best()));
                }
            };
        }
    }

    /// Where the path ends when the limit on steps is reached.
    #[cold]
    fn give_up(&mut self, question: Question) -> Result<Spot, PathError> {
        let (graph, limit) = (&question.atlas.graph, question.options.cost_limit());
        if question.options.fallback == Fallback::Fail {
            return Err(PathError::TooMuchWork);
        }
        self.ending = Ending::Short;
        Ok(match &self.phase {
            &Phase::Beeline { at, .. } if beeline_cost(graph, self.start, at) <= limit => at,
            Phase::Beeline { .. } | Phase::Scanning(_) => self.start,
            Phase::Rating(rating) => rating.best(),
            Phase::Seeking(seek) => {
                let nodes = seek
                    .scratch
                    .nodes
                    .iter()
                    .filter(|(_, node)| node.g <= limit);
                let rated =
                    nodes.map(|(spot, node)| (nearness(graph, question.goal, spot), node.g, spot));
                rated.min().map_or(self.start, |(.., spot)| spot)
            }
        })
    }

    #[inline]
    fn beeline_to(&self, graph: &Graph, end: Spot) -> CellPath {
        let (from, to) = (graph.cell(self.start), graph.cell(end));
        let mut path = CellPath::at(from, 2);
        for corner in [end_of_sweep(graph.rules, from, to), to] {
            if corner != path.end() {
                path.push(corner, Leg::Walk);
            }
        }
        path.units = beeline_cost(graph, self.start, end);
        path.ending = self.ending;
        path
    }
}

impl Phase {
    #[inline]
    fn nodes(&self) -> Option<&Nodes> {
        match self {
            Self::Seeking(seek) => Some(&seek.scratch.nodes),
            Self::Rating(rating) => Some(rating.flood.nodes()),
            Self::Beeline { .. } | Self::Scanning(_) => None,
        }
    }
}

/// Checks the options and the start.
#[inline]
pub fn checked_start(question: Question, start: IVec2) -> Result<Spot, PathError> {
    let graph = &question.atlas.graph;
    question.options.check()?;
    let spot = graph.spot(start).ok_or(PathError::OutOfBounds)?;
    graph
        .is_open(spot)
        .then_some(spot)
        .ok_or(PathError::StartBlocked)
}

#[inline]
fn beeline_cost(graph: &Graph, from: Spot, to: Spot) -> u64 {
    Metric::of(graph).across((to.xy() - from.xy()).abs())
}

/// Moves `at` towards `goal`, sweeping first, for as long as cells are of the cheapest kind.
#[inline]
fn walk_straight(graph: &Graph, at: &mut Spot, goal: Spot, meter: &mut Meter) -> Progress {
    for end in [end_of_sweep(graph.rules, at.xy(), goal.xy()), goal.xy()] {
        let (direction, end) = (Direction::towards(end - at.xy()), Spot::new(end.x, end.y));
        while *at != end {
            if meter.is_spent() {
                return Progress::Paused;
            }
            meter.spend(1);
            for _ in 0..BEELINE_CELLS_PER_STEP {
                let next = at.step(direction);
                if !graph.moves(*at).has(direction) || graph.cost(next) != graph.cheapest() {
                    return Progress::Done(());
                }
                *at = next;
                if next == end {
                    break;
                }
            }
        }
    }
    Progress::Done(())
}
