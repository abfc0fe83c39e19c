//! Chooses between a search by cells and one over the hierarchy, and hands over from one to the other.

use std::task::{Poll, ready};

use super::{astar::AStar, gate_search::GateSearch, path_query::PathQuery};
use crate::{
    graph::node::NodeId,
    search::{cell_path::CellPath, error::PathError},
    work::budget::WorkBudget,
};

/// A near goal is searched for cell by cell for this many steps, about the least that the hierarchy takes.
const STEPS_BEFORE_GATES: u64 = 400;

/// The hierarchy's part in an A* search.
pub enum HandOver {
    /// It takes over after this many steps.
    After(u64),
    Running(Box<GateSearch>),
    Never,
}

pub enum Reached {
    /// The path is in the store of the search by cells.
    Cell(NodeId),
    ByGates {
        path: CellPath,
        /// The path is a cheapest one in the base graph of the tables too.
        is_cheapest_in_base: bool,
    },
}

impl HandOver {
    pub const NEW: Self = Self::After(STEPS_BEFORE_GATES);

    #[inline]
    pub fn search(
        &mut self,
        query: PathQuery,
        start: NodeId,
        astar: &mut AStar,
        budget: &mut WorkBudget,
    ) -> Poll<Result<Reached, PathError>> {
        loop {
            *self = match self {
                Self::After(steps) if GateSearch::serves(query) => {
                    if *steps > 0 && astar.target.is_near(start) {
                        let before = budget.spent();
                        let progress = budget.lend(*steps, |budget| astar.search(query, budget));
                        *steps = steps.saturating_sub(budget.spent() - before);
                        if progress.is_ready() || *steps > 0 {
                            return progress.map_ok(Reached::Cell);
                        }
                    }
                    GateSearch::new(query, start, &astar.target).map_or(Self::Never, Self::Running)
                }
                Self::Running(gates) => {
                    if let Some(answer) = ready!(gates.advance(query, astar, budget)) {
                        let is_cheapest_in_base = gates.is_cheapest_in_base();
                        return Poll::Ready(answer.map(|path| Reached::ByGates {
                            path,
                            is_cheapest_in_base,
                        }));
                    }
                    astar.restart(&query.layer.graph, start);
                    Self::Never
                }
                _ => return astar.search(query, budget).map_ok(Reached::Cell),
            };
        }
    }
}
