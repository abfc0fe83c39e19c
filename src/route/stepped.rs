//! The search, slowed down to be watched.

use std::cell::RefCell;

use bevy::{math::IVec2, platform::collections::HashMap, reflect::Reflect};

use super::{
    Question,
    cell_path::CellPath,
    error::PathError,
    estimate::Estimate,
    planner::checked_start,
    seek::{Seek, Stride},
    target::Target,
};
use crate::{
    graph::{
        spot::Spot,
        view::{Overlay, View},
    },
    map::cost,
    meter::{Meter, Progress},
    search::{
        Arrival, Ranking,
        nodes::{Node, Revisit},
        steps::Pruning,
    },
};

/// The order in which a [`SteppedSearch`](crate::SteppedSearch) takes cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Algorithm {
    /// A* that jumps over cells with nothing to decide. It finds a cheapest path.
    #[default]
    JumpPoint,
    /// By cost so far plus the estimate. It finds a cheapest path.
    AStar,
    /// By cost so far. It finds a cheapest path.
    Dijkstra,
    /// By the estimate alone.
    Greedy,
    /// The oldest first. It finds a path of fewest steps.
    BreadthFirst,
    /// The newest first.
    DepthFirst,
}

/// How far a [`SteppedSearch`](crate::SteppedSearch) has come.
#[derive(Clone, Debug, PartialEq)]
pub enum SearchState {
    /// Cells are still open.
    Searching,
    /// It reached the goal by this path.
    Found(CellPath),
    /// It ended without a path.
    Failed(PathError),
}

/// Whether a cell still waits to be expanded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SearchList {
    /// It waits.
    Open,
    /// It has been expanded.
    Closed,
}

/// What a search knows of one cell.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SearchedCell {
    /// Which cell.
    pub cell: IVec2,
    /// The cost of the best way to it so far.
    pub g: f32,
    /// The estimate from it to the goal, weight included. Zero for algorithms that use none.
    pub h: f32,
    /// `g + h`, or in greedy search `h`.
    pub f: f32,
    /// Where that way comes from. In jump search it need not be a neighbour.
    pub parent: Option<IVec2>,
    /// Whether it has been expanded.
    pub list: SearchList,
}

/// A search that records its course, on one state of a grid.
pub struct Watched {
    algorithm: Algorithm,
    start: Spot,
    seek: Seek,
    overlay: Option<Box<Overlay>>,
    /// The estimate for each cell that has been ranked.
    guesses: HashMap<Spot, u64>,
    offset: IVec2,
    pub current: Option<IVec2>,
    pub expanded: u64,
}

struct Order<'a> {
    algorithm: Algorithm,
    estimate: Estimate<'a>,
    guesses: RefCell<&'a mut HashMap<Spot, u64>>,
}

impl Ranking for Order<'_> {
    fn key(&self, spot: Spot, g: u64) -> u64 {
        let guess = match self.algorithm {
            Algorithm::JumpPoint | Algorithm::AStar | Algorithm::Greedy => {
                self.estimate.guess(spot)
            }
            _ => 0,
        };
        let mut guesses = self.guesses.borrow_mut();
        guesses.insert(spot, guess);
        let turn = guesses.len() as u64 * cost::STRAIGHT;
        match self.algorithm {
            Algorithm::JumpPoint | Algorithm::AStar | Algorithm::Dijkstra => g + guess,
            Algorithm::Greedy => guess,
            Algorithm::BreadthFirst => turn,
            // Of equal keys the open list takes the newest.
            Algorithm::DepthFirst => 0,
        }
    }
}

impl Watched {
    pub fn new(question: Question, start: IVec2, algorithm: Algorithm) -> Result<Self, PathError> {
        let graph = &question.atlas.graph;
        let spot = checked_start(question, start)?;
        let stride = match (algorithm, Pruning::best_for(graph)) {
            (Algorithm::JumpPoint, Pruning::Canonical) => Stride::Jumps,
            _ => Stride::Steps(Pruning::None),
        };
        // Regions are not asked: the point is to see the search find that a goal is cut off.
        let mut seek = Seek::new(graph, spot, Target::new(question, |_| true)?, stride);
        seek.scratch.nodes.revisit = match algorithm {
            Algorithm::JumpPoint | Algorithm::Dijkstra => Revisit::Always,
            Algorithm::AStar if !graph.links().is_empty() => Revisit::Always,
            Algorithm::AStar | Algorithm::Greedy => Revisit::WhileOpen,
            Algorithm::BreadthFirst | Algorithm::DepthFirst => Revisit::Never,
        };
        let mut watched = Self {
            algorithm,
            start: spot,
            seek,
            overlay: question.overlay(start),
            guesses: HashMap::default(),
            offset: graph.offset(),
            current: None,
            expanded: 0,
        };
        watched.step(question, 0);
        Ok(watched)
    }

    pub fn step(&mut self, question: Question, expansions: u32) -> SearchState {
        let graph = &question.atlas.graph;
        let overlay = self.overlay.as_deref();
        let order = Order {
            algorithm: self.algorithm,
            estimate: Estimate::new(graph, None, &self.seek.target, question.options),
            guesses: RefCell::new(&mut self.guesses),
        };
        order.key(self.start, 0);
        for _ in 0..expansions {
            let (view, meter) = (View { graph, overlay }, &mut Meter::steps(1));
            let progress = self.seek.advance(question, view, &order, meter, |reached| {
                self.current = Some(graph.cell(reached.spot));
                self.expanded += 1;
            });
            match progress {
                Progress::Paused => {}
                Progress::Done(Err(error)) => return SearchState::Failed(error),
                Progress::Done(Ok(end)) => {
                    let (mut trace, nodes) =
                        (self.seek.trace(graph, end), &self.seek.scratch.nodes);
                    let mut path = Meter::finish(|meter| trace.advance(nodes, meter));
                    path.reprice(view);
                    return SearchState::Found(path);
                }
            }
        }
        SearchState::Searching
    }

    pub fn cells(&self) -> impl Iterator<Item = SearchedCell> {
        let nodes = self.seek.scratch.nodes.iter();
        nodes.map(|(spot, node)| self.describe(spot, node))
    }

    /// `cell` is in bounds.
    pub fn cell(&self, cell: IVec2) -> Option<SearchedCell> {
        let spot = Spot::new(cell.x - self.offset.x, cell.y - self.offset.y);
        Some(self.describe(spot, self.seek.scratch.nodes.get(spot)?))
    }

    fn describe(&self, spot: Spot, node: &Node) -> SearchedCell {
        let guess = self.guesses.get(&spot).copied().unwrap_or(0);
        let (g, h) = (cost::from_units(node.g), cost::from_units(guess));
        SearchedCell {
            cell: spot.xy() + self.offset,
            g,
            h,
            f: if self.algorithm == Algorithm::Greedy {
                h
            } else {
                g + h
            },
            parent: (node.arrival != Arrival::Start).then(|| node.parent.xy() + self.offset),
            list: if node.closed {
                SearchList::Closed
            } else {
                SearchList::Open
            },
        }
    }
}
