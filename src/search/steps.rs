//! Successors one step away.

use super::{Arrival, Ledger, Ranking, Reached, Search, Successors, turns};
use crate::{
    graph::{Graph, links::Flow, spot::Directions, view::View},
    map::cost::{CLOSED, STRAIGHT},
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
    /// The most that keeps paths cheapest. A diagonal that costs two straight steps ties with them,
    /// and each would be pruned in favour of the other.
    pub fn best_for(graph: &Graph) -> Self {
        if graph.rules.movement.allows_diagonal(2) && graph.diagonal_length() == 2 * STRAIGHT {
            Self::None
        } else {
            Self::Canonical
        }
    }
}

pub struct Steps<'a> {
    pub view: View<'a>,
    pub flow: Flow,
    pub pruning: Pruning,
}

impl Successors for Steps<'_> {
    #[inline]
    fn expand<L: Ledger, R: Ranking>(&self, from: Reached, search: &mut Search<L, R>) -> u64 {
        let (view, graph, spot) = (self.view, self.view.graph, from.spot);
        let (here, altered) = (view.cost(spot), view.is_altered(spot));
        let even = !graph.is_uneven(spot) && !altered && here != CLOSED;
        let directions = match (from.arrival, self.pruning) {
            (Arrival::Step(arrival), Pruning::Canonical) if even => {
                graph.rules.onward(arrival, graph.open_neighbours(spot))
            }
            (Arrival::Step(arrival), Pruning::Canonical) => {
                if altered || self.flow == Flow::Backward {
                    Directions(view.moves(spot).0 & turns::gentle(arrival).0)
                } else {
                    turns::across_costs(graph, spot, arrival)
                }
            }
            _ => view.moves(spot),
        };
        for direction in directions {
            let next = spot.step(direction);
            let entered = match self.flow {
                Flow::Backward => here,
                Flow::Forward if altered => view.cost(next),
                Flow::Forward => graph.cost(next),
            };
            let g = from.g + graph.length(direction) * u64::from(entered);
            search.offer(next, g, spot, Arrival::Step(direction));
        }
        if !even {
            offer_links(view, self.flow, from, search);
        }
        0
    }
}

#[inline]
pub fn offer_links<L: Ledger, R: Ranking>(
    view: View,
    flow: Flow,
    from: Reached,
    search: &mut Search<L, R>,
) {
    let links = view.graph.links();
    if links.is_empty() {
        return;
    }
    for hop in links.at(from.spot, flow) {
        if view.cost(hop.there) != CLOSED {
            search.offer(hop.there, from.g + hop.units, from.spot, Arrival::Link);
        }
    }
}
