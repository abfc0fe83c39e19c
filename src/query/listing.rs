//! Gathers a query's long lists in turns: its goals, and the cells that it overrides.

use std::task::{Poll, ready};

use bevy::math::{IRect, IVec2};

use super::{goal::Goal, options::surcharges, path_query::PathQuery, target::Target};
use crate::{
    graph::{
        cell_set::CellSetBuilder,
        node::NodeId,
        overrides::{Overrides, OverridesBuilder},
    },
    search::error::PathError,
    work::{
        budget::WorkBudget,
        sorter::{Turns, in_batches},
    },
};

/// The work of checking a goal and of sorting it in.
const STEPS_PER_GOAL: usize = 2;

/// Makes the [`Target`] of many goals.
pub struct GoalListing {
    /// Cells that need no checks, in place of the query's goals.
    chosen: Option<Vec<NodeId>>,
    done: usize,
    cells: CellSetBuilder,
    /// What to report if no cell is left.
    failure: PathError,
}

impl GoalListing {
    pub fn new(chosen: Option<Vec<NodeId>>) -> Box<Self> {
        Box::new(Self {
            chosen,
            done: 0,
            cells: CellSetBuilder::new(Turns::Many),
            failure: PathError::GoalBlocked,
        })
    }

    pub fn advance(
        &mut self,
        query: PathQuery,
        in_reach: impl Fn(NodeId) -> bool,
        budget: &mut WorkBudget,
    ) -> Poll<Result<Target, PathError>> {
        let Self {
            done,
            cells,
            failure,
            ..
        } = self;
        let mut check = |goal: &Goal| {
            let listed = match Target::new(PathQuery { goal, ..query }, &in_reach) {
                Ok(target) => cells.extend(target.nodes().iter().copied()),
                Err(error) => {
                    if error != PathError::GoalBlocked && *failure != PathError::OutOfBounds {
                        *failure = error;
                    }
                    0
                }
            };
            listed.max(goal.count()) * STEPS_PER_GOAL
        };
        ready!(match (&self.chosen, query.goal) {
            (Some(nodes), _) => in_batches(nodes, done, budget, |it| cells.extend(it.to_vec())),
            (_, Goal::AnyOf(goals)) =>
                in_batches(goals, done, budget, |it| check(&Goal::AnyOf(it.to_vec()))),
            (_, Goal::NextToAny(things)) => in_batches(things, done, budget, |it| check(
                &Goal::NextToAny(it.to_vec())
            )),
            _ => unreachable!("no other goal is a list"),
        });
        let cells = ready!(cells.finish(budget));
        Poll::Ready(match *cells.nodes() {
            _ if *failure == PathError::OutOfBounds => Err(*failure),
            [] => Err(*failure),
            [only] => Ok(Target::Cell(only)),
            _ => Ok(Target::Cells(Box::new(cells))),
        })
    }
}

/// Does the work of [`PathQuery::overrides_from`].
pub struct OverrideListing {
    builder: OverridesBuilder,
    goals_done: usize,
    cells_done: usize,
}

impl OverrideListing {
    pub fn new(query: PathQuery, start: IVec2, own_obstacle: Option<IRect>) -> Box<Self> {
        let graph = &query.layer.graph;
        let mut builder = query.overrides_builder(own_obstacle, Turns::Many);
        builder.except(graph, [start]);
        Box::new(Self {
            builder,
            goals_done: 0,
            cells_done: 0,
        })
    }

    pub fn advance(
        &mut self,
        query: PathQuery,
        budget: &mut WorkBudget,
    ) -> Poll<Option<Box<Overrides>>> {
        let (graph, builder) = (&query.layer.graph, &mut self.builder);
        let (goals, cells) = (query.goal.cells(), &query.options.hindrances);
        ready!(in_batches(goals, &mut self.goals_done, budget, |goals| {
            builder.except(graph, goals.iter().copied())
        }));
        ready!(builder.end_exceptions(budget));
        ready!(in_batches(cells, &mut self.cells_done, budget, |cells| {
            cells.len() + builder.add(graph, surcharges(cells))
        }));
        builder.finish(budget)
    }
}
