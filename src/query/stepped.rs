//! The search, slowed down to be watched.

use crate::{map::numbering::Numbering, topology::shape::CellShape};
use std::{cell::RefCell, task::Poll};

use bevy::{math::IVec2, platform::collections::HashMap, reflect::Reflect};

use super::{
    astar::{AStar, Expansion},
    goal::Goal,
    heuristic::GoalHeuristic,
    options::SearchOptions,
    path_query::PathQuery,
    target::Target,
};
use crate::{
    graph::{node::NodeId, overrides::Overrides},
    grid::nav_grid::NavGrid,
    map::{cost, journal::GridVersion},
    search::{
        best_first::{Arrival, ClosedNode, PriorityFn},
        cell_path::CellPath,
        error::PathError,
        paged_store::{NodeRecord, Revisit},
        steps::Pruning,
    },
    work::budget::WorkBudget,
};

/// The order in which a [`SteppedSearch`](crate::SteppedSearch) takes cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Algorithm {
    /// A* that jumps over squares with nothing to decide. Finds a cheapest path.
    #[default]
    JumpPoint,
    /// By cost so far plus the estimate. Finds a cheapest path.
    AStar,
    /// By cost so far. Finds a cheapest path.
    Dijkstra,
    /// By the estimate alone.
    Greedy,
    /// The oldest first. Finds a path of fewest steps.
    BreadthFirst,
    /// The newest first.
    DepthFirst,
}

/// How far a [`SteppedSearch`](crate::SteppedSearch) has come.
#[derive(Clone, Debug, PartialEq)]
pub enum SearchState {
    /// Cells are still open.
    Searching,
    /// The search reached the goal by this path.
    Found(CellPath),
    /// The search ended without a path.
    Failed(PathError),
}

/// Whether a cell still waits to be expanded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SearchList {
    /// The cell waits.
    Open,
    /// The cell has been expanded.
    Closed,
}

/// What a search knows of one cell.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SearchedCell {
    /// Which cell.
    pub cell: IVec2,
    /// The cost of the best way to the cell so far.
    pub g: f32,
    /// The estimate from the cell to the goal, weight included. Zero for algorithms that use none.
    pub h: f32,
    /// `g + h`, or in greedy search `h`.
    pub f: f32,
    /// Where that way comes from. In jump search it need not be a neighbour.
    pub parent: Option<IVec2>,
    /// Whether the cell has been expanded.
    pub list: SearchList,
}

/// A search to step by hand and look into, for teaching and debugging. It uses no speed-up tables,
/// and of the options it ignores `or_nearest` and the limit on steps.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gridpath::prelude::*;
/// let grid = NavGrid::new(8, 8);
/// let options = SearchOptions::default();
/// let (start, goal) = (ivec2(0, 0), ivec2(7, 3));
/// let mut search = SteppedSearch::new(&grid, start, goal, Algorithm::AStar, &options)?;
/// while *search.step(&grid, 1) == SearchState::Searching {
///     let open = search.cells().filter(|cell| cell.list == SearchList::Open);
///     println!("at {:?}, with {} cells open", search.current(), open.count());
/// }
/// # Ok::<(), PathError>(())
/// ```
pub struct SteppedSearch {
    start: IVec2,
    goal: Goal,
    algorithm: Algorithm,
    options: SearchOptions,
    version: GridVersion,
    numbering: Numbering,
    astar: AStar,
    overrides: Option<Box<Overrides>>,
    /// The heuristic's estimate for each cell that has been opened.
    estimates: HashMap<NodeId, u64>,
    current: Option<IVec2>,
    expanded: u64,
    state: SearchState,
}

struct AlgorithmPriority<'a> {
    algorithm: Algorithm,
    estimate: GoalHeuristic<'a>,
    estimates: RefCell<&'a mut HashMap<NodeId, u64>>,
}

impl PriorityFn for AlgorithmPriority<'_> {
    fn key(&self, node: NodeId, g: u64) -> u64 {
        let estimate = match self.algorithm {
            Algorithm::JumpPoint | Algorithm::AStar | Algorithm::Greedy => {
                self.estimate.estimate(node)
            }
            _ => 0,
        };
        let mut estimates = self.estimates.borrow_mut();
        estimates.insert(node, estimate);
        let turn = estimates.len() as u64 * cost::STRAIGHT;
        match self.algorithm {
            Algorithm::JumpPoint | Algorithm::AStar | Algorithm::Dijkstra => g + estimate,
            Algorithm::Greedy => estimate,
            Algorithm::BreadthFirst => turn,
            // Of equal keys the open list takes the newest.
            Algorithm::DepthFirst => 0,
        }
    }
}

impl SteppedSearch {
    /// A search with only its start open.
    pub fn new(
        grid: &NavGrid,
        start: IVec2,
        goal: impl Into<Goal>,
        algorithm: Algorithm,
        options: &SearchOptions,
    ) -> Result<Self, PathError> {
        let goal = goal.into();
        let query = PathQuery::new(grid.walker_for(options)?, &goal, options);
        let (graph, node) = (&query.layer.graph, query.checked_start(start)?);
        let expansion = match (algorithm, Pruning::best_for(graph)) {
            (Algorithm::JumpPoint, Pruning::Canonical) if graph.shape() == CellShape::Square => {
                Expansion::Jumps
            }
            _ => Expansion::Steps(Pruning::None),
        };
        // Regions are not asked: the point is to see the search find that a goal is cut off.
        let mut astar = AStar::new(query.layer, node, Target::new(query, |_| true)?, expansion);
        astar.scratch.store.revisit = match algorithm {
            Algorithm::JumpPoint | Algorithm::Dijkstra => Revisit::Always,
            Algorithm::AStar if !graph.links().is_empty() => Revisit::Always,
            Algorithm::AStar | Algorithm::Greedy => Revisit::WhileOpen,
            Algorithm::BreadthFirst | Algorithm::DepthFirst => Revisit::Never,
        };
        let mut search = Self {
            overrides: query.overrides_from(start, None),
            start,
            goal: goal.clone(),
            algorithm,
            options: options.clone(),
            version: grid.version(),
            numbering: graph.numbering,
            astar,
            estimates: HashMap::default(),
            current: None,
            expanded: 0,
            state: SearchState::Searching,
        };
        search.expand(grid, 0)?;
        Ok(search)
    }

    /// Expands up to this many cells. If the grid has changed, the search starts again first.
    pub fn step(&mut self, grid: &NavGrid, expansions: u32) -> &SearchState {
        if std::mem::replace(&mut self.version, grid.version()) != grid.version() {
            let goal = self.goal.clone();
            match Self::new(grid, self.start, goal, self.algorithm, &self.options) {
                Ok(fresh) => *self = fresh,
                Err(error) => self.state = SearchState::Failed(error),
            }
        }
        if self.state == SearchState::Searching {
            self.state = self
                .expand(grid, expansions)
                .unwrap_or_else(SearchState::Failed);
        }
        &self.state
    }

    fn expand(&mut self, grid: &NavGrid, expansions: u32) -> Result<SearchState, PathError> {
        let query = PathQuery::new(grid.walker_for(&self.options)?, &self.goal, &self.options)
            .with(&self.overrides);
        let graph = &query.layer.graph;
        let priority = AlgorithmPriority {
            algorithm: self.algorithm,
            estimate: GoalHeuristic::new(query.view(), None, &self.astar.target, query.options),
            estimates: RefCell::new(&mut self.estimates),
        };
        priority.key(graph.node_within(self.start), 0);
        let mut watch = |reached: &ClosedNode| {
            self.current = Some(graph.cell(reached.node));
            self.expanded += 1;
        };
        for _ in 0..expansions {
            let budget = &mut WorkBudget::steps(1);
            if let Poll::Ready(end) = self.astar.advance(query, &priority, budget, &mut watch) {
                let store = &self.astar.scratch.store;
                let mut path = self.astar.trace(graph, end?).finish(store);
                path.reprice(query.view());
                return Ok(SearchState::Found(path));
            }
        }
        Ok(SearchState::Searching)
    }

    /// How far the search has come.
    pub fn state(&self) -> &SearchState {
        &self.state
    }

    /// The cell that was expanded last.
    pub fn current(&self) -> Option<IVec2> {
        self.current
    }

    /// How many cells have been expanded.
    pub fn expanded(&self) -> u64 {
        self.expanded
    }

    /// Every open and closed cell, in no particular order.
    pub fn cells(&self) -> impl Iterator<Item = SearchedCell> {
        let records = self.astar.scratch.store.iter();
        records.map(|(node, record)| self.describe(node, record))
    }

    /// One cell, if the search has come to it.
    pub fn cell(&self, cell: IVec2) -> Option<SearchedCell> {
        let node = NodeId::of(&self.numbering, cell)?;
        Some(self.describe(node, self.astar.scratch.store.get(node)?))
    }

    fn describe(&self, node: NodeId, record: &NodeRecord) -> SearchedCell {
        let estimate = self.estimates.get(&node).copied().unwrap_or(0);
        let (g, h) = (cost::from_units(record.g), cost::from_units(estimate));
        let is_greedy = self.algorithm == Algorithm::Greedy;
        SearchedCell {
            cell: self.numbering.cell(node.xy()),
            g,
            h,
            f: if is_greedy { h } else { g + h },
            parent: (record.arrival != Arrival::Start)
                .then(|| self.numbering.cell(record.parent.xy())),
            list: if record.closed {
                SearchList::Closed
            } else {
                SearchList::Open
            },
        }
    }
}
