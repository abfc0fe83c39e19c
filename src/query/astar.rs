//! A search from a start towards a target.

use crate::topology::shape::CellShape;
use std::task::{Poll, ready};

use bevy::math::IRect;

use super::{heuristic::GoalHeuristic, path_query::PathQuery, target::Target};
use crate::{
    accel::layer::NavLayer,
    graph::{links::Flow, node::NodeId, view::View, walker_graph::Graph},
    search::{
        best_first::{ByCost, ClosedNode, PriorityFn, Visit},
        error::PathError,
        jumps::Jumps,
        scratch::Scratch,
        steps::{Pruning, Steps},
        trace::Trace,
    },
    topology::area,
    work::budget::WorkBudget,
};

/// Jump point search is used while at most one open cell in this many is uneven.
const UNEVEN_DIVISOR: u64 = 2;
/// A near goal is searched for without landmarks for this many steps: reading them misses the cache,
/// which costs more than they save in a short search.
const PLAIN_STEPS: u64 = 64;
/// A smaller table stays in the cache, and so is read at once for a single goal.
const LARGE_TABLE_BYTES: usize = 1 << 19;

/// How a cell's successors are found.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Expansion {
    Jumps,
    Steps(Pruning),
}

impl Expansion {
    #[inline]
    pub fn fastest(graph: &Graph) -> Self {
        match Pruning::best_for(graph) {
            Pruning::Canonical
                if graph.shape() == CellShape::Square
                    && graph.uneven_cells() * UNEVEN_DIVISOR <= graph.open_cells() =>
            {
                Self::Jumps
            }
            pruning => Self::Steps(pruning),
        }
    }
}

pub struct AStar {
    pub scratch: Scratch,
    pub target: Target,
    expansion: Expansion,
    /// What to report if no cell is left.
    pub failure: PathError,
    /// The steps to take before landmarks are read.
    plain_steps: u64,
}

impl AStar {
    #[inline]
    pub fn new(layer: &NavLayer, start: NodeId, target: Target, expansion: Expansion) -> Self {
        let mut scratch = Scratch::new(&layer.graph, &layer.pool);
        scratch.search(&ByCost).start_at(start);
        let plain_steps = if target.is_near(start) {
            PLAIN_STEPS
        } else {
            0
        };
        Self {
            plain_steps,
            scratch,
            target,
            expansion,
            failure: PathError::Unreachable,
        }
    }

    pub fn pruning(&self) -> Pruning {
        match self.expansion {
            Expansion::Jumps => Pruning::Canonical,
            Expansion::Steps(pruning) => pruning,
        }
    }

    pub fn restart(&mut self, graph: &Graph, start: NodeId) {
        self.scratch.reset(graph);
        self.scratch.search(&ByCost).start_at(start);
        self.failure = PathError::Unreachable;
    }

    /// [`Self::advance`], with the heuristic that the query asks for.
    #[inline]
    pub fn search(
        &mut self,
        query: PathQuery,
        budget: &mut WorkBudget,
    ) -> Poll<Result<NodeId, PathError>> {
        let tables = query.layer.tables.as_deref();
        let landmarks = tables.filter(|it| it.landmarks().is_some() && it.serves(query.view()));
        let one_goal = matches!(self.target, Target::Cell(_));
        if landmarks.is_none_or(|it| one_goal && it.bytes() < LARGE_TABLE_BYTES) {
            self.plain_steps = 0;
        }
        loop {
            let (landmarks, steps) = match self.plain_steps {
                0 => (landmarks, u64::MAX),
                steps => (None, steps),
            };
            let estimate = GoalHeuristic::new(query.view(), landmarks, &self.target, query.options);
            let before = budget.spent();
            let progress = budget.lend(steps, |budget| {
                self.advance(query, &estimate, budget, |_| {})
            });
            self.plain_steps = self.plain_steps.saturating_sub(budget.spent() - before);
            if progress != Poll::Pending || budget.is_spent() {
                return progress;
            }
        }
    }

    /// Gives the node of the target that was reached. `watch` sees each cell as it is closed.
    #[inline]
    pub fn advance(
        &mut self,
        query: PathQuery,
        priority: &impl PriorityFn,
        budget: &mut WorkBudget,
        watch: impl FnMut(&ClosedNode),
    ) -> Poll<Result<NodeId, PathError>> {
        let (view, target) = (query.view(), &self.target);
        let (mut search, visitor) = (
            self.scratch.search(priority),
            visitor(query, target, &mut self.failure, watch),
        );
        let end = ready!(match self.expansion {
            Expansion::Jumps => search.run(&jumps(view, target), budget, visitor),
            Expansion::Steps(pruning) => {
                search.run(&Steps::new(view, Flow::Forward, pruning), budget, visitor)
            }
        });
        Poll::Ready(end.ok_or(self.failure))
    }

    #[inline]
    pub fn trace(&self, graph: &Graph, end: NodeId) -> Trace {
        let store = &self.scratch.store;
        Trace::new(store, end, graph.numbering, graph.rules, Flow::Forward)
    }
}

/// Stops on the target, and notes in `failure` if the limit on cost has cut the search.
#[inline]
pub fn visitor(
    query: PathQuery,
    target: &Target,
    failure: &mut PathError,
    mut watch: impl FnMut(&ClosedNode),
) -> impl FnMut(&ClosedNode) -> Visit<NodeId> {
    let limit = query.options.cost_limit();
    let key_bounds_cost = query.options.has_own_estimate();
    move |reached: &ClosedNode| {
        watch(reached);
        if reached.g > limit || (key_bounds_cost && reached.key > limit) {
            *failure = PathError::TooCostly;
            Visit::Skip
        } else if target.holds(query, reached.node) {
            Visit::Stop(reached.node)
        } else {
            Visit::Expand
        }
    }
}

#[inline]
fn jumps<'a>(view: View<'a>, target: &'a Target) -> Jumps<'a> {
    let (goal_zone, goal_marks) = match target {
        Target::Cell(node) => (area::single(node.xy()), None),
        Target::Cells(marks) => (IRect::EMPTY, Some(&**marks)),
        Target::InSight(sight) => (sight.zone, None),
    };
    Jumps {
        view,
        goal_zone,
        goal_marks,
    }
}
