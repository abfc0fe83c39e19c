//! Picks the best of all the cells within reach: to flee, to wander, or to get near a goal.

use std::task::{Poll, ready};

use super::{goal::Goal, nearest::remoteness, path_query::PathQuery};
use crate::{
    graph::{links::Flow, metric::Metric, node::NodeId, walker_graph::Graph},
    map::cost,
    search::{
        best_first::{ClosedNode, Visit},
        dijkstra::Dijkstra,
        error::{PathError, check_amount},
        steps::Pruning,
    },
    work::{budget::WorkBudget, random},
};

/// Distances from a threat are measured up to this many times the range of the goal.
const THREAT_RANGES: u64 = 3;
/// Measuring a cell against this many goals is one step.
const GOALS_PER_STEP: usize = 16;

pub struct BestCell {
    pub dijkstra: Dijkstra,
    threat: Option<Threat>,
    /// The lowest score so far. Cells come in order of cost, so a tie goes to the cheapest.
    best: (u64, NodeId),
    start: NodeId,
}

struct Threat {
    node: NodeId,
    dijkstra: Dijkstra,
    limit: u64,
}

impl BestCell {
    pub fn new(query: PathQuery, start: NodeId) -> Result<Box<Self>, PathError> {
        let (graph, pool) = (&query.layer.graph, &query.layer.pool);
        let mut limit = query.options.cost_limit();
        if let Goal::AwayFrom { range, .. } | Goal::Wander { range, .. } = *query.goal {
            limit = limit.min(cost::limit_to_units(check_amount(range)?));
        }
        let mut best_cell = Box::new(Self {
            dijkstra: Dijkstra::new(graph, pool, [start], Flow::Forward, limit),
            threat: None,
            best: (u64::MAX, start),
            start,
        });
        if !matches!(query.goal, Goal::Wander { .. }) {
            // Without pruning, the search misses no cell where the threat or an edit blocks the
            // canonical way.
            best_cell.dijkstra.pruning = Pruning::None;
        }
        if let Goal::AwayFrom { threat, .. } = *query.goal {
            let node = graph.node(threat).ok_or(PathError::OutOfBounds)?;
            let limit = limit.min(u64::MAX / (2 * THREAT_RANGES)) * THREAT_RANGES;
            let dijkstra = Dijkstra::new(graph, pool, [node], Flow::Forward, limit);
            best_cell.threat = Some(Threat {
                node,
                dijkstra,
                limit,
            });
        }
        Ok(best_cell)
    }

    /// The best cell so far.
    pub fn best(&self) -> NodeId {
        self.best.1
    }

    pub fn advance(&mut self, query: PathQuery, budget: &mut WorkBudget) -> Poll<()> {
        let (view, graph) = (query.view(), &query.layer.graph);
        if let Some(threat) = &mut self.threat {
            ready!(threat.dijkstra.fill(graph.into(), budget));
        }
        let mut visitor = |&ClosedNode { node, g, .. }: &ClosedNode| {
            let score = match (&self.threat, query.goal) {
                (Some(threat), _) => match threat.distance(graph, node) {
                    distance if distance < g => return Visit::Skip,
                    distance => u64::MAX - distance,
                },
                (_, Goal::Wander { .. }) if node == self.start => u64::MAX,
                (_, &Goal::Wander { seed, .. }) => {
                    // Not by the node, which depends on how the grid has grown.
                    let place = graph.cell(node) - graph.addresses().bounds.min + 1;
                    let width = graph.addresses().bounds.width() + 3;
                    random::hash([seed, (place.y * width + place.x) as u64])
                }
                (_, goal) => nearness(graph, goal, node),
            };
            if score < self.best.0 {
                self.best = (score, node);
            }
            Visit::Expand
        };
        let extra_steps = (query.goal.count() / GOALS_PER_STEP) as u64;
        let turn = if extra_steps > 0 { 1 } else { u64::MAX };
        while !budget.is_spent() {
            if budget
                .lend(turn, |it| self.dijkstra.visit(view, it, &mut visitor))
                .is_ready()
            {
                return Poll::Ready(());
            }
            budget.spend(extra_steps);
        }
        Poll::Pending
    }
}

impl Threat {
    fn distance(&self, graph: &Graph, node: NodeId) -> u64 {
        match self.dijkstra.settled(node) {
            Some(record) => record.g,
            None => self.limit + Metric::of(graph.into()).across(node.xy() - self.node.xy()),
        }
    }
}

/// The [`remoteness`] of a node from the goal.
pub fn nearness(graph: &Graph, goal: &Goal, node: NodeId) -> u64 {
    let distance = |area| remoteness(graph, graph.cell(node), graph.profile.size, area);
    goal.areas().map(distance).min().unwrap_or(u64::MAX)
}
