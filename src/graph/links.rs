//! A graph's links, indexed by either end.

use std::{collections::BTreeMap, sync::OnceLock};

use bevy::prelude::*;

use super::node::NodeId;
use crate::topology::area;

/// Entrances and exits are bounded in this many groups at most. Those of entrances are read for
/// every estimate, and those of exits once for a search.
const ENTRANCE_GROUPS: usize = 8;
const EXIT_GROUPS: usize = 64;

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

/// A rectangle of nodes around some ends of links, and the lowest cost among those.
pub type LinkGroup = (IRect, u64);

#[derive(Clone, Default)]
pub struct Links {
    /// For each [`Flow`], the sorted edges of each node that has any.
    edges: [BTreeMap<NodeId, Vec<LinkEdge>>; 2],
    /// How many edges have none back.
    one_way: usize,
    groups: [OnceLock<Vec<LinkGroup>>; 2],
}

impl Links {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.edges[0].is_empty()
    }

    pub fn all(&self) -> impl Iterator<Item = &LinkEdge> + Clone {
        self.edges[Flow::Forward as usize].values().flatten()
    }

    /// The edges that leave `node`, or that enter it.
    #[inline]
    pub fn at(&self, node: NodeId, flow: Flow) -> &[LinkEdge] {
        self.edges[flow as usize]
            .get(&node)
            .map_or(&[], Vec::as_slice)
    }

    /// The edges that leave or enter `node`.
    pub fn touching(&self, node: NodeId) -> impl Iterator<Item = &LinkEdge> {
        let leaving = self.at(node, Flow::Forward);
        leaving.iter().chain(self.at(node, Flow::Backward))
    }

    pub fn cost(&self, from: NodeId, to: NodeId) -> Option<u64> {
        let leaving = self.at(from, Flow::Forward);
        Some(leaving[leaving.binary_search_by_key(&to, |edge| edge.there).ok()?].units)
    }

    /// Adds, reprices or removes the edge from one node to another.
    pub fn set(&mut self, from: NodeId, to: NodeId, units: Option<u64>) {
        let has_way_back = self.cost(to, from).is_some();
        self.one_way += usize::from(units.is_some() != has_way_back);
        self.one_way -= usize::from(self.cost(from, to).is_some() != has_way_back);
        self.groups = Default::default();
        for (by_node, (here, there)) in self.edges.iter_mut().zip([(from, to), (to, from)]) {
            let edges = by_node.entry(here).or_default();
            let place = edges.binary_search_by_key(&there, |edge| edge.there);
            let (Ok(index) | Err(index)) = place;
            let replaced = index..index + usize::from(place.is_ok());
            edges.splice(replaced, units.map(|units| LinkEdge { here, there, units }));
            if edges.is_empty() {
                by_node.remove(&here);
            }
        }
    }

    pub fn has_one_way(&self) -> bool {
        self.one_way > 0
    }

    /// All entrances, or all exits, in a few groups.
    pub fn groups(&self, flow: Flow) -> &[LinkGroup] {
        self.groups[flow as usize].get_or_init(|| {
            let edges = Vec::from_iter(self.edges[flow as usize].values().flatten());
            let most = [ENTRANCE_GROUPS, EXIT_GROUPS][flow as usize];
            let groups = edges
                .chunks(edges.len().div_ceil(most).max(1))
                .filter_map(|group| {
                    let cheapest = group.iter().map(|edge| edge.units).min();
                    area::around(group.iter().map(|edge| edge.here.xy())).zip(cheapest)
                });
            groups.collect()
        })
    }
}
