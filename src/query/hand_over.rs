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

/// A search begins again on new tables this often. After that it goes by cells, or it could starve.
const MOST_RESTARTS: u8 = 3;

/// The hierarchy's part in an A* search.
pub enum HandOver {
    /// It takes over after this many steps.
    After {
        steps: u64,
        restarts: u8,
    },
    Running {
        gates: Box<GateSearch>,
        restarts: u8,
    },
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
    pub const NEW: Self = Self::After {
        steps: STEPS_BEFORE_GATES,
        restarts: 0,
    };
    pub const AT_ONCE: Self = Self::After {
        steps: 0,
        restarts: 0,
    };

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
                Self::After { steps, restarts } if GateSearch::serves(query) => {
                    if *steps > 0 && astar.target.is_near(start) {
                        let before = budget.spent();
                        let progress = budget.lend(*steps, |budget| astar.search(query, budget));
                        *steps = steps.saturating_sub(budget.spent() - before);
                        if progress.is_ready() || *steps > 0 {
                            return progress.map_ok(Reached::Cell);
                        }
                    }
                    GateSearch::new(query, start, &astar.target).map_or(Self::Never, |gates| {
                        Self::Running {
                            gates,
                            restarts: *restarts,
                        }
                    })
                }
                Self::Running { gates, restarts } if gates.is_outdated(query) => {
                    astar.restart(&query.layer.graph, start);
                    match *restarts {
                        MOST_RESTARTS => Self::Never,
                        before => Self::After {
                            steps: 0,
                            restarts: before + 1,
                        },
                    }
                }
                Self::Running { gates, .. } => {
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
