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
    /// Sorted, for each [`Flow`].
    hops: [Vec<LinkEdge>; 2],
}

impl Links {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.hops[0].is_empty()
    }

    pub fn all(&self) -> &[LinkEdge] {
        &self.hops[Flow::Forward as usize]
    }

    /// The hops that leave `node`, or that enter it.
    pub fn at(&self, node: NodeId, flow: Flow) -> &[LinkEdge] {
        let hops = &self.hops[flow as usize];
        let rest = &hops[hops.partition_point(|hop| hop.here < node)..];
        &rest[..rest.partition_point(|hop| hop.here == node)]
    }

    /// The hops that leave or enter `node`.
    pub fn touching(&self, node: NodeId) -> impl Iterator<Item = &LinkEdge> {
        let leaving = self.at(node, Flow::Forward);
        leaving.iter().chain(self.at(node, Flow::Backward))
    }

    pub fn cost(&self, from: NodeId, to: NodeId) -> Option<u64> {
        let mut leaving = self.at(from, Flow::Forward).iter();
        leaving.find(|hop| hop.there == to).map(|hop| hop.units)
    }

    /// Adds, reprices or removes the hop from one node to another.
    pub fn set(&mut self, from: NodeId, to: NodeId, units: Option<u64>) {
        for (hops, (here, there)) in self.hops.iter_mut().zip([(from, to), (to, from)]) {
            let place = hops.binary_search_by_key(&(here, there), |hop| (hop.here, hop.there));
            if let Ok(index) = place {
                hops.remove(index);
            }
            if let Some(units) = units {
                let (Ok(index) | Err(index)) = place;
                hops.insert(index, LinkEdge { here, there, units });
            }
        }
    }

    pub fn has_one_way(&self) -> bool {
        let mut hops = self.all().iter();
        hops.any(|hop| self.cost(hop.there, hop.here).is_none())
    }
}
