//! A graph's links, indexed by either end.

use super::node::NodeId;

/// One way of a link, seen from one of its ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LinkEdge {
    pub here: NodeId,
    pub there: NodeId,
    pub units: u64,
}

/// Whether a search follows moves, or traces them back from where they end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    Forward,
    Backward,
}

#[derive(Clone, Default)]
pub struct Links {
    /// The sorted edges for each [`Flow`].
    edges: [Vec<LinkEdge>; 2],
    /// How many edges have none back.
    one_way: usize,
}

impl Links {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.edges[0].is_empty()
    }

    pub fn all(&self) -> &[LinkEdge] {
        &self.edges[Flow::Forward as usize]
    }

    /// The edges that leave `node`, or that enter it.
    pub fn at(&self, node: NodeId, flow: Flow) -> &[LinkEdge] {
        let edges = &self.edges[flow as usize];
        let rest = &edges[edges.partition_point(|edge| edge.here < node)..];
        &rest[..rest.partition_point(|edge| edge.here == node)]
    }

    /// The edges that leave or enter `node`.
    pub fn touching(&self, node: NodeId) -> impl Iterator<Item = &LinkEdge> {
        let leaving = self.at(node, Flow::Forward);
        leaving.iter().chain(self.at(node, Flow::Backward))
    }

    pub fn cost(&self, from: NodeId, to: NodeId) -> Option<u64> {
        let mut leaving = self.at(from, Flow::Forward).iter();
        leaving.find(|edge| edge.there == to).map(|edge| edge.units)
    }

    /// Adds, reprices or removes the edge from one node to another.
    pub fn set(&mut self, from: NodeId, to: NodeId, units: Option<u64>) {
        let has_way_back = self.cost(to, from).is_some();
        self.one_way += usize::from(units.is_some() != has_way_back);
        self.one_way -= usize::from(self.cost(from, to).is_some() != has_way_back);
        for (edges, (here, there)) in self.edges.iter_mut().zip([(from, to), (to, from)]) {
            let place = edges.binary_search_by_key(&(here, there), |edge| (edge.here, edge.there));
            if let Ok(index) = place {
                edges.remove(index);
            }
            if let Some(units) = units {
                let (Ok(index) | Err(index)) = place;
                edges.insert(index, LinkEdge { here, there, units });
            }
        }
    }

    pub fn has_one_way(&self) -> bool {
        self.one_way > 0
    }
}
