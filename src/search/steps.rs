//! Successors one step away.

use super::{
    best_first::{Arrival, ClosedNode, NodeStore, PriorityFn, Search, Successors},
    turns,
};
use crate::{
    graph::{links::Flow, node::NodeId, view::View, walker_graph::Graph},
    map::cost::{CLOSED, STRAIGHT},
    topology::direction::Directions,
};

/// Which neighbours are offered.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pruning {
    /// All of them. A search that finds no path this way is right even if cells closed meanwhile.
    None,
    /// Only those that no other cell reaches as cheaply.
    Canonical,
}

impl Pruning {
    /// The strongest pruning that keeps paths cheapest. A diagonal that costs two straight steps
    /// ties with them, and each would be pruned in favour of the other.
    pub fn best_for(graph: &Graph) -> Self {
        if graph.rules.movement.allows_diagonal(2) && graph.diagonal_length() == 2 * STRAIGHT {
            Self::None
        } else {
            Self::Canonical
        }
    }
}

pub struct Steps<'a> {
    view: View<'a>,
    flow: Flow,
    pruning: Pruning,
}

impl<'a> Steps<'a> {
    #[inline]
    pub fn new(view: View<'a>, flow: Flow, pruning: Pruning) -> Self {
        Self {
            view,
            flow,
            pruning,
        }
    }

    /// The steps worth taking from a cell, and whether the ground is even there.
    #[inline(always)]
    pub fn directions(&self, node: NodeId, arrival: Arrival) -> (Directions, bool) {
        let (view, graph) = (self.view, self.view.graph);
        let (here, altered) = (view.cost(node), view.is_altered(node));
        let even = !graph.is_uneven(node) && !altered && here != CLOSED;
        let directions = match (arrival, self.pruning) {
            (Arrival::Step(arrival), Pruning::Canonical) if even => {
                graph.rules.onward(arrival, graph.open_neighbours(node))
            }
            _ if !even && view.is_near_edge(node) => match self.flow {
                Flow::Forward => view.moves(node),
                Flow::Backward => view.moves_into(node),
            },
            (Arrival::Step(arrival), Pruning::Canonical) => {
                if altered || self.flow == Flow::Backward {
                    Directions(view.moves(node).0 & turns::gentle(arrival).0)
                } else {
                    turns::across_costs(graph, node, arrival)
                }
            }
            _ => view.moves(node),
        };
        (directions, even)
    }
}

impl Successors for Steps<'_> {
    #[inline]
    fn expand<L: NodeStore, R: PriorityFn>(
        &self,
        from: ClosedNode,
        search: &mut Search<L, R>,
    ) -> u64 {
        let (view, graph, node) = (self.view, self.view.graph, from.node);
        let (here, altered) = (view.cost(node), view.is_altered(node));
        let (directions, even) = self.directions(node, from.arrival);
        for direction in directions {
            let next = node.step(direction);
            let entered = match self.flow {
                Flow::Backward => here,
                Flow::Forward if altered => view.cost(next),
                Flow::Forward => graph.cost(next),
            };
            let g = from.g + graph.length(direction) * u64::from(entered);
            search.offer(next, g, node, Arrival::Step(direction));
        }
        if !even {
            offer_links(view, self.flow, from, search);
        }
        0
    }
}

#[inline]
pub fn offer_links<L: NodeStore, R: PriorityFn>(
    view: View,
    flow: Flow,
    from: ClosedNode,
    search: &mut Search<L, R>,
) {
    let links = view.graph.links();
    if links.is_empty() {
        return;
    }
    for edge in links.at(from.node, flow) {
        if view.cost(edge.there) != CLOSED {
            search.offer(edge.there, from.g + edge.units, from.node, Arrival::Link);
        }
    }
}
