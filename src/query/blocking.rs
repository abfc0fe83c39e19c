//! Whether new walls would cut cells off, decided near the walls where that is possible.

use std::task::Poll;

use super::{
    astar::{AStar, Expansion},
    path_query::PathQuery,
    target::Target,
};
use crate::{
    graph::{node::NodeId, overrides::Overrides},
    map::cost::CLOSED,
    topology::direction::Directions,
    work::budget::WorkBudget,
};

/// With a rim in more pieces than this, searching from each start is likely to be quicker.
const MOST_PIECES: usize = 8;
/// The steps that the search from one end takes before the other has its turn.
const TURN_STEPS: u64 = 64;

/// New walls in a region whose every move can be taken back.
pub struct BlockCheck<'a> {
    query: PathQuery<'a>,
    walls: &'a Overrides,
    goal: NodeId,
}

impl<'a> BlockCheck<'a> {
    /// Gives `None` if a link or an edge is one-way, or unless all `starts` reach `goal` without the walls.
    pub fn new(
        query: PathQuery<'a>,
        walls: &'a Overrides,
        mut starts: impl Iterator<Item = NodeId>,
        goal: NodeId,
    ) -> Option<Self> {
        let (graph, regions) = (&query.layer.graph, &query.layer.regions);
        let joined = |start| graph.is_open(start) && regions.connects(graph, start, goal);
        let applies = !graph.has_one_way() && graph.is_open(goal) && starts.all(joined);
        applies.then_some(Self {
            query: PathQuery {
                overrides: Some(walls),
                ..query
            },
            walls,
            goal,
        })
    }

    /// Whether the cells around the walls still reach each other. If so, any path can go around.
    pub fn leaves_a_way_around(&self) -> bool {
        let links = self.query.layer.graph.links();
        let mut fringe = self.walls.fringe.nodes().iter();
        if fringe.any(|&node| links.touching(node).next().is_some()) {
            return false;
        }
        let pieces = self.pieces_of_rim();
        pieces.len() <= MOST_PIECES && pieces.windows(2).all(|pair| self.joins(pair[0], pair[1]))
    }

    pub fn reaches_goal(&self, start: NodeId) -> bool {
        self.joins(start, self.goal)
    }

    /// One cell from each unbroken piece of the goal's region that borders the walls.
    fn pieces_of_rim(&self) -> Vec<NodeId> {
        let (view, fringe) = (self.query.view(), &self.walls.fringe);
        let in_region = self.query.layer.regions.may_reach_from(view, self.goal);
        let is_open = |&node: &NodeId| view.cost(node) != CLOSED;
        let mut unclaimed: Vec<bool> = fringe.nodes().iter().map(is_open).collect();
        let (mut pieces, mut pending) = (Vec::new(), Vec::new());
        for (index, &first) in fringe.nodes().iter().enumerate() {
            if std::mem::take(&mut unclaimed[index]) && in_region(first) {
                pieces.push(first);
                pending.push(first);
            }
            while let Some(node) = pending.pop() {
                let beside =
                    (Directions::STRAIGHT & !view.barred(node)).map(|step| node.step(step));
                pending.extend(beside.filter(|&next| {
                    let index = fringe.find(next);
                    index.is_some_and(|index| std::mem::take(&mut unclaimed[index]))
                }));
            }
        }
        pieces
    }

    /// Searches from both ends in turn, so that an end in a small closed area fails quickly.
    fn joins(&self, a: NodeId, b: NodeId) -> bool {
        let (layer, graph) = (self.query.layer, &self.query.layer.graph);
        let mut searches = [(a, b, None), (b, a, None)];
        loop {
            for (from, to, astar) in &mut searches {
                let astar = astar.get_or_insert_with(|| {
                    AStar::new(layer, *from, Target::Cell(*to), Expansion::fastest(graph))
                });
                if let Poll::Ready(end) =
                    astar.search(self.query, &mut WorkBudget::steps(TURN_STEPS))
                {
                    return end.is_ok();
                }
            }
        }
    }
}
