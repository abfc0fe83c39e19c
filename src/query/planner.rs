//! Answers one query, from its checks to its path, in as many turns as it is given.

use super::{first::among_nearby, tidy::tidy};
use crate::{graph::metric::LinkBound, topology::area};
use std::task::{Poll, ready};

use bevy::math::IVec2;

use super::{
    astar::{AStar, Expansion},
    best_cell::{BestCell, nearness},
    hand_over::{HandOver, Reached},
    listing::GoalListing,
    nearest::NearestScan,
    options::Fallback,
    path_query::PathQuery,
    target::Target,
    weight::Weight,
};
use crate::{
    graph::{metric::Metric, node::NodeId, walker_graph::Graph},
    search::{
        cell_path::{CellPath, Ending, Leg},
        error::PathError,
        paged_store::PagedStore,
        trace::{Trace, end_of_sweep},
    },
    topology::direction::Direction,
    work::{budget::WorkBudget, sorter::SHORT_LIST},
};

const DIRECT_CELLS_PER_STEP: usize = 3;
/// A blocking call has no frame to keep to, so it has the regions repaired after this many steps.
const MOST_PATIENCE_OF_A_CALL: u64 = 512;

pub type Answer = Result<CellPath, PathError>;

/// Answers a query at once.
pub fn answer(query: PathQuery, start: IVec2) -> Answer {
    let mut planner = Planner::new(query, start, Expansion::fastest(&query.layer.graph))?;
    if let Some(steps) = &mut planner.patience
        && query.layer.regions.are_labelled()
    {
        *steps = MOST_PATIENCE_OF_A_CALL.min(planner.steps_left);
    }
    WorkBudget::finish(|budget| planner.advance(query, budget))
}

pub struct Planner {
    start: NodeId,
    expansion: Expansion,

    phase: PlannerPhase,
    trace: Option<Trace>,
    ending: Ending,
    steps_left: u64,
    /// The steps left before regions are asked, or `None` once they have been. A repair of the
    /// regions waits until the search has cost as much, which most searches never do.
    patience: Option<u64>,
    weight: Weight,
    hand_over: HandOver,
    /// The path is a cheapest one in the base graph of the tables too.
    pub is_cheapest_in_base: bool,
}

enum PlannerPhase {
    /// Gathering many goals, which does not count against the limit on steps.
    Listing(Box<GoalListing>),
    /// Walking the straightest way, which needs no search if nothing blocks it.
    DirectPath {
        at: NodeId,
        goal: NodeId,
    },
    AStar(AStar),

    Found(CellPath),
    /// The goal is out of reach: looking for the cells nearest to it.
    Scanning(NearestScan),
    BestCell(Box<BestCell>),
}

impl Planner {
    #[inline]
    pub fn new(query: PathQuery, start: IVec2, expansion: Expansion) -> Result<Self, PathError> {
        let start = query.checked_start(start)?;
        let asks_regions = query.layer.regions.price() == Some(0) || query.goal.is_picked();
        let phase = PlannerPhase::first(query, start, expansion, asks_regions)?;
        Ok(Self {
            start,
            expansion,
            ending: phase.ending(),
            phase,
            trace: None,
            patience: (!asks_regions).then_some(u64::MAX),
            weight: match query.options.is_inflated() {
                true => Weight::NEW_TRIAL,
                false => Weight::AsAsked,
            },
            hand_over: HandOver::NEW,
            is_cheapest_in_base: false,
            steps_left: query.options.max_steps.map_or(u64::MAX, u64::from),
        })
    }

    /// Works on the query. Do not call this again after it has given the answer.
    #[inline]
    pub fn advance(&mut self, query: PathQuery, budget: &mut WorkBudget) -> Poll<Answer> {
        let graph = &query.layer.graph;
        if self.trace.is_none() {
            let end = ready!(self.search_within_limits(query, budget));
            self.trace = Some(match (&mut self.phase, end) {
                (_, Err(error)) => return Poll::Ready(Err(error)),
                (PlannerPhase::Found(path), _) => {
                    path.ending = self.ending;
                    return Poll::Ready(Ok(tidy(
                        query.view(),
                        std::mem::replace(path, CellPath::at(IVec2::ZERO, 0)),
                    )));
                }
                (PlannerPhase::AStar(astar), Ok(end)) => astar.trace(graph, end),
                (PlannerPhase::BestCell(best_cell), Ok(end)) => best_cell.dijkstra.trace(end),
                (_, Ok(end)) => return Poll::Ready(Ok(self.direct_path_to(graph, end))),
            });
        }
        let (Some(trace), Some(store)) = (&mut self.trace, self.phase.store()) else {
            unreachable!("only a search has a trace");
        };
        let mut path = ready!(trace.advance(store, budget));
        path.ending = self.ending;
        if !query.options.has_own_estimate() {
            path.reprice(query.view());
        }
        Poll::Ready(Ok(tidy(query.view(), path)))
    }

    /// Searches, and steps in to ask regions, to drop a weight or to give up.
    #[inline]
    fn search_within_limits(
        &mut self,
        query: PathQuery,
        budget: &mut WorkBudget,
    ) -> Poll<Result<NodeId, PathError>> {
        loop {
            ready!(self.list_goals(query, budget))?;
            let price = query.layer.regions.price().unwrap_or(u64::MAX);
            let patience = self.patience.map(|steps| steps.min(price));
            let steps = self.steps_left.min(self.weight.steps_to_look());
            let steps = steps.min(patience.unwrap_or(u64::MAX));
            let unweighted =
                matches!(self.weight, Weight::Dropped).then(|| query.options.unweighted());
            let options = unweighted.as_ref().unwrap_or(query.options);
            let query = PathQuery { options, ..query };
            let before = budget.spent();
            let progress = budget.lend(steps, |budget| self.search(query, budget));
            let spent = budget.spent() - before;
            // Tables would not help a search that picks its own end.
            if !query.goal.is_picked() {
                query.layer.count_search(spent);
            }
            self.steps_left = self.steps_left.saturating_sub(spent);
            self.patience = patience.map(|steps| steps.saturating_sub(spent));
            let has_looked = progress.is_pending() && self.judge_weight(query, spent);
            match progress {
                Poll::Ready(_) => return progress,
                _ if matches!(self.phase, PlannerPhase::Listing(_)) => {}
                _ if self.patience == Some(0) => self.ask_regions(query)?,
                _ if self.steps_left == 0 => return Poll::Ready(self.give_up(query)),
                _ if has_looked => {}
                _ => return Poll::Pending,
            }
        }
    }

    #[inline]
    fn list_goals(
        &mut self,
        query: PathQuery,
        budget: &mut WorkBudget,
    ) -> Poll<Result<(), PathError>> {
        if let PlannerPhase::Listing(listing) = &mut self.phase {
            let in_reach = query.reach_from(self.start, self.patience.is_none());
            let target = ready!(listing.advance(query, in_reach, budget));
            self.phase = PlannerPhase::towards(query, self.start, self.expansion, target)?;
            if self.phase.ending() == Ending::Short {
                self.ending = Ending::Short;
            }
        }
        Poll::Ready(Ok(()))
    }

    /// Counts steps towards the next look at a weighted search, and says whether that was due.
    fn judge_weight(&mut self, query: PathQuery, spent: u64) -> bool {
        let reopenings = self.phase.store().map_or(0, |store| store.reopenings);
        let has_looked = self.weight.judge(spent, reopenings, self.steps_left);
        if let (true, Weight::Dropped, PlannerPhase::AStar(astar)) =
            (has_looked, self.weight, &mut self.phase)
        {
            astar.restart(&query.layer.graph, self.start);
            self.hand_over = HandOver::AT_ONCE;
        }
        has_looked
    }

    /// Changes course if the goal turns out to be out of reach.
    #[cold]
    fn ask_regions(&mut self, query: PathQuery) -> Result<(), PathError> {
        self.patience = None;
        match PlannerPhase::first(query, self.start, self.expansion, true) {
            Ok(phase @ (PlannerPhase::Scanning(_) | PlannerPhase::Listing(_))) => {
                (self.ending, self.phase) = (phase.ending(), phase);
                self.hand_over = HandOver::NEW;
            }
            Err(error @ PathError::Unreachable) => return Err(error),
            _ => {}
        }
        Ok(())
    }

    /// Goes through the phases until one names the path's end.
    #[inline]
    fn search(
        &mut self,
        query: PathQuery,
        budget: &mut WorkBudget,
    ) -> Poll<Result<NodeId, PathError>> {
        let (layer, options, start) = (query.layer, query.options, self.start);
        let (graph, view) = (&layer.graph, query.view());
        let astar_to =
            |target| PlannerPhase::AStar(AStar::new(layer, start, target, self.expansion));
        loop {
            self.phase = match &mut self.phase {
                PlannerPhase::Listing(_) => return Poll::Pending,
                PlannerPhase::DirectPath { at, goal } => {
                    ready!(walk_straight(graph, at, *goal, budget));
                    if at == goal && direct_path_cost(graph, start, *goal) <= options.cost_limit() {
                        return Poll::Ready(Ok(*goal));
                    }
                    astar_to(Target::Cell(*goal))
                }
                PlannerPhase::Found(path) => return Poll::Ready(Ok(graph.node_within(path.end()))),
                PlannerPhase::AStar(astar) => {
                    let end = match ready!(self.hand_over.search(query, start, astar, budget)) {
                        Ok(Reached::ByGates {
                            path,
                            is_cheapest_in_base,
                        }) => {
                            (self.phase, self.is_cheapest_in_base) =
                                (PlannerPhase::Found(path), is_cheapest_in_base);
                            continue;
                        }
                        Ok(Reached::Cell(end)) => Ok(end),
                        Err(error) => Err(error),
                    };
                    if end.is_ok() || options.fallback == Fallback::Fail {
                        return Poll::Ready(end);
                    }
                    // Regions could not tell what is in reach, so every cell has to be seen.
                    self.ending = Ending::Short;
                    PlannerPhase::BestCell(BestCell::new(query, start)?)
                }
                PlannerPhase::Scanning(scan) => {
                    let in_reach = query.reach_from(start, self.patience.is_none());
                    let nearest = ready!(scan.advance(view, query.goal, in_reach, budget));
                    if nearest.is_empty() {
                        // Even the start has been walled over since the search began.
                        return Poll::Ready(Err(PathError::StartBlocked));
                    }
                    if nearest.len() > SHORT_LIST {
                        PlannerPhase::Listing(GoalListing::new(Some(nearest)))
                    } else {
                        astar_to(Target::any_of(nearest))
                    }
                }
                PlannerPhase::BestCell(best_cell) => {
                    ready!(best_cell.advance(query, budget));
                    return Poll::Ready(Ok(best_cell.best()));
                }
            };
        }
    }

    /// Where the path ends when the limit on steps is reached.
    #[cold]
    fn give_up(&mut self, query: PathQuery) -> Result<NodeId, PathError> {
        let (graph, limit) = (&query.layer.graph, query.options.cost_limit());
        if query.options.fallback == Fallback::Fail {
            return Err(PathError::TooMuchWork);
        }
        let start = self.start;
        self.ending = Ending::Short;
        Ok(match &self.phase {
            &PlannerPhase::DirectPath { at, .. } if direct_path_cost(graph, start, at) <= limit => {
                at
            }
            PlannerPhase::DirectPath { .. }
            | PlannerPhase::Listing(_)
            | PlannerPhase::Scanning(_)
            | PlannerPhase::Found(_) => start,
            PlannerPhase::BestCell(best_cell) => best_cell.best(),
            PlannerPhase::AStar(astar) => {
                let records = astar.scratch.store.iter();
                let rated = records
                    .filter(|(_, record)| record.g <= limit)
                    .map(|(node, record)| (nearness(graph, query.goal, node), record.g, node));
                rated.min().map_or(start, |(.., node)| node)
            }
        })
    }

    #[inline]
    fn direct_path_to(&self, graph: &Graph, end: NodeId) -> CellPath {
        let (from, to) = (graph.cell(self.start), graph.cell(end));
        let mut path = CellPath::at(from, 2);
        for corner in [end_of_sweep(graph.rules, from, to), to] {
            if corner != path.end() {
                path.push(corner, Leg::Walk);
            }
        }
        path.units = direct_path_cost(graph, self.start, end);
        path.ending = self.ending;
        path
    }
}

impl PlannerPhase {
    #[inline]
    fn first(
        query: PathQuery,
        start: NodeId,
        expansion: Expansion,
        asks_regions: bool,
    ) -> Result<Self, PathError> {
        if query.goal.is_picked() {
            return BestCell::new(query, start).map(Self::BestCell);
        }
        if let Some(path) = among_nearby(query, start) {
            return Ok(Self::Found(path));
        }
        if query.goal.count() > SHORT_LIST {
            return Ok(Self::Listing(GoalListing::new(None)));
        }
        let target = Target::new(query, query.reach_from(start, asks_regions));
        Self::towards(query, start, expansion, target)
    }

    #[inline]
    fn towards(
        query: PathQuery,
        start: NodeId,
        expansion: Expansion,
        target: Result<Target, PathError>,
    ) -> Result<Self, PathError> {
        let graph = &query.layer.graph;
        Ok(match target {
            Ok(Target::Cell(goal))
                if query.overrides.is_none()
                    && (graph.links().is_empty() || no_link_helps(graph, start, goal)) =>
            {
                Self::DirectPath { at: start, goal }
            }
            Ok(target) => Self::AStar(AStar::new(query.layer, start, target, expansion)),
            Err(PathError::OutOfBounds | PathError::GoalBlocked | PathError::Unreachable)
                if query.options.fallback == Fallback::Nearest =>
            {
                Self::Scanning(NearestScan::new(graph.profile.size))
            }
            Err(error) => return Err(error),
        })
    }

    /// How a search ends that begins with this phase.
    #[inline]
    fn ending(&self) -> Ending {
        match self {
            Self::Scanning(_) => Ending::Short,
            _ => Ending::AtGoal,
        }
    }

    #[inline]
    fn store(&self) -> Option<&PagedStore> {
        match self {
            Self::AStar(astar) => Some(&astar.scratch.store),
            Self::BestCell(best_cell) => Some(best_cell.dijkstra.store()),
            _ => None,
        }
    }
}

#[inline]
fn direct_path_cost(graph: &Graph, from: NodeId, to: NodeId) -> u64 {
    Metric::of(graph.into()).across(to.xy() - from.xy())
}

/// Whether no way by a link costs less than the direct path would.
fn no_link_helps(graph: &Graph, from: NodeId, to: NodeId) -> bool {
    let metric = Metric::of(graph.into());
    let bound = LinkBound::new(graph, metric, [area::single(to.xy())].into_iter());
    bound.from(&metric, area::single(from.xy())) >= direct_path_cost(graph, from, to)
}

/// Moves `at` towards `goal`, sweeping first, for as long as cells are of the cheapest kind.
#[inline]
fn walk_straight(
    graph: &Graph,
    at: &mut NodeId,
    goal: NodeId,
    budget: &mut WorkBudget,
) -> Poll<()> {
    for end in [end_of_sweep(graph.rules, at.xy(), goal.xy()), goal.xy()] {
        let (direction, end) = (Direction::towards(end - at.xy()), NodeId::new(end.x, end.y));
        while *at != end {
            if budget.is_spent() {
                return Poll::Pending;
            }
            budget.spend(1);
            for _ in 0..DIRECT_CELLS_PER_STEP {
                let next = at.step(direction);
                if !graph.moves(*at).has(direction) || graph.cost(next) != graph.cheapest() {
                    return Poll::Ready(());
                }
                *at = next;
                if next == end {
                    break;
                }
            }
        }
    }
    Poll::Ready(())
}
