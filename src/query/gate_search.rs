//! A* over the hierarchy's gates, whose result is checked against the grid as it is.
//!
//! Shortcuts are those of the base graph, which never costs more than the grid. So a path that can be
//! walked at the cost found is a cheapest one. Where it cannot, the chunks there are searched cell by
//! cell in the next try.

mod successors;
mod unpack;

use crate::accel::landmarks::table::GoalRanges;
use std::{
    cell::RefCell,
    task::{Poll, ready},
};

use super::{
    astar::{AStar, visitor},
    gate_search::successors::{ChunkUses, GatePriority, GateSteps},
    heuristic::GoalHeuristic,
    options::{Fallback, Heuristic, SearchOptions},
    path_query::PathQuery,
    target::Target,
};
use crate::{
    accel::hierarchy::{
        Hierarchy,
        gate_graph::{GateGraph, GateId},
    },
    graph::{links::Flow, node::NodeId, walker_graph::Graph},
    map::cost::STRAIGHT,
    search::{
        best_first::{ByCost, ClosedNode, Visit},
        cell_path::CellPath,
        error::PathError,
        steps::{Pruning, Steps},
    },
    work::budget::WorkBudget,
};

/// Goals in more chunks than this leave little to cross, and one of them is near.
const MOST_GOAL_GROUPS: usize = 32;
/// A plain search costs about as much as this many tries.
const MOST_TRIES: u32 = 16;

pub struct GateSearch {
    start: NodeId,
    /// The edition of the tables that the search began with.
    edition: u32,
    /// The goals by the chunk that they are in, until the exits of each group are known.
    groups: Vec<Vec<NodeId>>,
    /// For each group, the gates that lead to it with their costs from there.
    exits: Vec<Vec<(GateId, u64)>>,
    /// The ranges of the goals, with the repair of the landmarks that they follow.
    ranges: Option<(u32, Vec<GoalRanges>)>,
    uses: ChunkUses,
    is_begun: bool,
    tries: u32,
}

impl GateSearch {
    /// Whether the query's grid has a hierarchy that can answer it. A cheapest path does for any
    /// weight, but a search that is cut short has come near no goal.
    #[inline]
    pub fn serves(query: PathQuery) -> bool {
        hierarchy_for(query).is_some()
            && matches!(query.options.heuristic, Heuristic::Auto)
            && (query.options.max_steps.is_none() || query.options.fallback == Fallback::Fail)
    }

    /// `None` if a plain search is likely to be faster.
    pub fn new(query: PathQuery, start: NodeId, target: &Target) -> Option<Box<Self>> {
        let (base, Hierarchy { gates, .. }) = hierarchy_for(query)?;
        let (mut homes, mut groups) = (Vec::new(), Vec::<Vec<_>>::new());
        for &goal in target.nodes() {
            let home = gates.home(base, goal);
            match homes.iter().position(|&it| it == home) {
                Some(group) => groups[group].push(goal),
                None if homes.len() == MOST_GOAL_GROUPS => return None,
                None => {
                    homes.push(home);
                    groups.push(vec![goal]);
                }
            }
        }
        groups.first()?;
        let mut uses = ChunkUses::new(gates);
        homes
            .iter()
            .flat_map(|&home| gates.lineage(home))
            .for_each(|chunk| uses.open(chunk));
        Some(Box::new(Self {
            start,
            edition: query.layer.edition,
            groups,
            exits: Vec::new(),
            ranges: None,
            uses,
            is_begun: false,
            tries: 0,
        }))
    }

    /// Whether the tables that it began with are gone.
    pub fn is_outdated(&self, query: PathQuery) -> bool {
        query.layer.edition != self.edition || hierarchy_for(query).is_none()
    }

    /// Whether no step of the search has met a difference between the grid and the base graph.
    pub fn is_cheapest_in_base(&self) -> bool {
        !self.uses.has_met_change
    }

    /// Gives `None` if a plain search has to decide. It uses the memory and the target of `astar`.
    pub fn advance(
        &mut self,
        query: PathQuery,
        astar: &mut AStar,
        budget: &mut WorkBudget,
    ) -> Poll<Option<Result<CellPath, PathError>>> {
        let Some((base, hierarchy)) = hierarchy_for(query) else {
            return Poll::Ready(None);
        };
        let (gates, view) = (&hierarchy.gates, query.view());
        while !budget.is_spent()
            && let Some(goals) = self.groups.pop()
        {
            self.exits
                .push(exits_to(&goals, base, gates, astar, budget));
        }
        if !self.groups.is_empty() {
            return Poll::Pending;
        }

        let landmarks = hierarchy.usable_landmarks().map(|landmarks| {
            self.ranges
                .take_if(|(repairs, _)| *repairs != landmarks.repairs);
            let ranges = || {
                (
                    landmarks.repairs,
                    landmarks.ranges_beyond(gates, &self.exits, budget),
                )
            };
            (landmarks, &self.ranges.get_or_insert_with(ranges).1[..])
        });
        static PLAIN: SearchOptions = SearchOptions::DEFAULT;
        let walking = GoalHeuristic::new(base.into(), None, &astar.target, &PLAIN);
        let priority = GatePriority {
            gates,
            landmarks,
            walking,
        };
        let pruning = astar.pruning();
        let first = successors::id_of(gates, base, self.start);
        while self.tries < MOST_TRIES {
            let is_begun = std::mem::replace(&mut self.is_begun, true);
            if !is_begun {
                astar.scratch.reset(base);
                // Keys lie further apart than in a search by cells.
                astar
                    .scratch
                    .open
                    .reset(STRAIGHT * u64::from(base.cheapest()) / 2);
                astar.failure = PathError::Unreachable;
            }
            astar.scratch.store.reserve_numbered(gates.gates.len());
            let mut search = astar.scratch.search(&priority);
            if !is_begun {
                search.start_at(first);
            }
            let steps = GateSteps {
                gates,
                base,
                view,
                pruning,
                uses: RefCell::new(&mut self.uses),
            };
            let mut visit = visitor(query, &astar.target, &mut astar.failure, |_| {});
            let end = ready!(search.run(&steps, budget, |reached| {
                match visit(&ClosedNode {
                    node: successors::cell_of(gates, reached.node),
                    ..*reached
                }) {
                    Visit::Stop(_) => Visit::Stop(reached.node),
                    other => other,
                }
            }));
            drop(visit);
            let Some(end) = end else {
                return Poll::Ready(Some(Err(astar.failure)));
            };
            match unpack::path_to(
                end,
                &astar.scratch.store,
                &self.uses,
                gates,
                base,
                view,
                budget,
            ) {
                Ok(path) => return Poll::Ready(Some(Ok(path))),
                Err(faults) => faults
                    .iter()
                    .flat_map(|&node| gates.chunks_at(base, node))
                    .for_each(|chunk| self.uses.open(chunk)),
            }
            self.uses.forget_offers();
            (self.tries, self.is_begun) = (self.tries + 1, false);
        }
        Poll::Ready(None)
    }
}

/// With its base graph.
#[inline]
fn hierarchy_for(query: PathQuery<'_>) -> Option<(&Graph, &Hierarchy)> {
    let tables = query.layer.tables.as_ref()?;
    let hierarchy = tables
        .hierarchy()
        .filter(|it| it.is_usable() && tables.serves(query.view()))?;
    Some((&tables.base, hierarchy))
}

/// Searches back from goals as far as the gates around them, which have landmark distances.
fn exits_to(
    goals: &[NodeId],
    base: &Graph,
    gates: &GateGraph,
    astar: &mut AStar,
    budget: &mut WorkBudget,
) -> Vec<(GateId, u64)> {
    astar.scratch.reset(base);
    let (mut search, mut exits) = (astar.scratch.search(&ByCost), Vec::new());
    goals.iter().for_each(|&goal| search.start_at(goal));
    let (steps, mut whole) = (
        Steps::new(base.into(), Flow::Backward, Pruning::best_for(base)),
        WorkBudget::steps(u64::MAX),
    );
    _ = search.run(&steps, &mut whole, |reached| {
        match gates.gate_at(base, reached.node) {
            Some(gate) => {
                exits.push((gate, reached.g));
                Visit::<()>::Skip
            }
            None => Visit::Expand,
        }
    });
    budget.spend(whole.spent());
    exits
}
