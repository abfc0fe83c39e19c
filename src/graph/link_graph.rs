//! The links and one-way steps between components, as a small graph of their own.

use super::node::NodeId;
use crate::topology::direction::Directions;
use std::{borrow::Cow, sync::OnceLock};

use super::{
    labels::{Labels, PieceId, rim::DisjointSets},
    walker_graph::Graph,
};

/// The memory for remembering what each component reaches.
const REMEMBERED_BYTES: usize = 4 << 20;

/// A component with a link to or from another, by its place in [`LinkGraph::components`].
type PortIndex = u32;

#[derive(Clone)]
pub struct LinkGraph {
    /// Sorted.
    components: Vec<PieceId>,
    /// Each way from one port to another. Sorted.
    crossings: Vec<[PortIndex; 2]>,
    /// For each port, the first that links join to it, whichever way they lead.
    groups: Vec<PortIndex>,
    /// For the first ports, whether they reach each port.
    reached: Vec<OnceLock<Vec<bool>>>,
    /// Every crossing has one back, so a port reaches all of its group.
    is_mutual: bool,
}

impl LinkGraph {
    pub fn new(graph: &Graph, labels: &Labels) -> Self {
        let around = |node: NodeId| {
            Directions::ALL
                .map(move |step| node.step(step))
                .chain([node])
        };
        let steps = graph
            .barriers()
            .one_way()
            .flat_map(around)
            .filter(|&it| graph.is_open(it))
            .flat_map(|node| {
                (graph.moves(node) & !graph.moves_into(node))
                    .map(move |step| [node, node.step(step)])
            });
        let ends = graph
            .links()
            .all()
            .map(|it| [it.here, it.there])
            .chain(steps);
        let open = ends.filter(|ends| ends.iter().all(|&end| graph.is_open(end)));
        let ways = open.map(|ends| ends.map(|end| labels.component(end)));
        let ways = sorted(ways.filter(|[from, to]| from != to));
        let components = sorted(ways.iter().flatten().copied());
        let port = |component| components.partition_point(|&other| other < component) as PortIndex;
        let crossings: Vec<_> = ways.iter().map(|way| way.map(port)).collect();
        let (mut sets, count) = (DisjointSets::default(), components.len());
        sets.add(count as u32);
        crossings.iter().for_each(|&[from, to]| sets.join(from, to));
        let has_way_back =
            |&[from, to]: &[PortIndex; 2]| crossings.binary_search(&[to, from]).is_ok();
        Self {
            groups: (0..count as PortIndex)
                .map(|port| sets.root(port))
                .collect(),
            reached: vec![OnceLock::new(); count.min(REMEMBERED_BYTES / count.max(1))],
            is_mutual: crossings.iter().all(has_way_back),
            components,
            crossings,
        }
    }

    /// The one component that stands for all those linked to this one, whichever way the links lead.
    pub fn group(&self, component: PieceId) -> PieceId {
        let port = self.components.binary_search(&component);
        port.map_or(component, |port| {
            self.components[self.groups[port] as usize]
        })
    }

    /// The components for which this one stands, itself at least once.
    pub fn members(&self, group: PieceId) -> impl Iterator<Item = PieceId> {
        let port = self.components.binary_search(&group).ok();
        let ports = port.into_iter().flat_map(move |port| {
            (0..self.groups.len()).filter(move |&it| self.groups[it] as usize == port)
        });
        ports.map(|it| self.components[it]).chain([group])
    }

    /// Whether links lead from one component to another.
    #[inline]
    pub fn lead(&self, from: PieceId, to: PieceId) -> bool {
        let [Ok(from), Ok(to)] =
            [from, to].map(|component| self.components.binary_search(&component))
        else {
            return false;
        };
        self.groups[from] == self.groups[to] && (self.is_mutual || self.reached_from(from)[to])
    }

    fn reached_from(&self, port: usize) -> Cow<'_, [bool]> {
        let flood = || {
            let (mut reached, mut pending) =
                (vec![false; self.components.len()], vec![port as PortIndex]);
            while let Some(port) = pending.pop() {
                if !std::mem::replace(&mut reached[port as usize], true) {
                    let first = self.crossings.partition_point(|&[from, _]| from < port);
                    let leaving = self.crossings[first..].iter();
                    pending.extend(leaving.map_while(|&[from, to]| (from == port).then_some(to)));
                }
            }
            reached
        };
        match self.reached.get(port) {
            Some(known) => known.get_or_init(flood).into(),
            None => flood().into(),
        }
    }
}

fn sorted<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.collect();
    items.sort_unstable();
    items.dedup();
    items
}
