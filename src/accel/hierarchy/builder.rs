//! Makes a chunk's clique, with one Dijkstra's search from each of its gates.

use std::{ops::Range, task::Poll};

use super::{
    clique::{Clique, StepRun},
    gate_graph::{GateGraph, Ways},
    partition::{ChunkId, Level},
};
use crate::{
    graph::{node::NodeId, walker_graph::Graph},
    map::cost::STRAIGHT,
    search::{
        best_first::{
            Arrival, ByCost, ClosedNode, NodeStore, PriorityFn, Search, Successors, Visit,
        },
        open_list::OpenList,
    },
    topology::{area, direction::Directions},
    work::budget::WorkBudget,
};

/// Costs are doubled, and this bit is set while a way has passed no other gate. Of two ways that cost
/// the same, the one past a gate then wins, and needs no shortcut.
const DIRECT: u64 = 1;
const EDGES_PER_STEP: usize = 16;
const ABSENT: u16 = u16::MAX;

/// One chunk as a small graph of its own. A node's id is its index here.
#[derive(Clone, Default)]
struct ChunkGraph {
    /// The gates come first.
    nodes: Vec<NodeId>,
    gates: usize,
    /// For each node, where its edges begin. There is one more at the end.
    first_edges: Vec<u32>,
    edges: Vec<ChunkEdge>,
    runs: Vec<StepRun>,
}

#[derive(Clone)]
struct ChunkEdge {
    to: NodeId,
    /// Where its runs end. They begin where those of the edge before it end.
    end_of_runs: u32,
    doubled_units: u64,
}

#[derive(Clone)]
pub struct CliqueBuilder {
    pub chunk: ChunkId,
    graph: ChunkGraph,
    clique: Clique,
}

impl CliqueBuilder {
    pub fn new(gates: &GateGraph, base: &Graph, chunk: ChunkId, budget: &mut WorkBudget) -> Self {
        let graph = ChunkGraph::new(gates, base, chunk);
        budget.spend((graph.nodes.len() + graph.edges.len() / EDGES_PER_STEP) as u64);
        let clique = Clique::new(graph.nodes[..graph.gates].to_vec());
        Self {
            chunk,
            graph,
            clique,
        }
    }

    pub fn advance(
        &mut self,
        base: &Graph,
        open: &mut OpenList,
        budget: &mut WorkBudget,
    ) -> Poll<Clique> {
        let mut tree = Tree::default();
        while let Some(source) = self.clique.next_gate() {
            if budget.is_spent() {
                return Poll::Pending;
            }
            let mut steps = WorkBudget::steps(u64::MAX);
            tree.reset(self.graph.nodes.len());
            open.reset(STRAIGHT * u64::from(base.cheapest()) / 2);
            let mut search = Search {
                open,
                store: &mut tree,
                priority: &ByCost,
            };
            search.offer(local(source), DIRECT, local(source), Arrival::Start);
            let _ = search.run(&self.graph, &mut steps, |_| Visit::<()>::Expand);
            budget.spend(steps.spent());
            self.add_shortcuts(source, &tree);
        }
        // A clone has no spare capacity.
        Poll::Ready(self.clique.clone())
    }

    fn add_shortcuts(&mut self, source: usize, tree: &Tree) {
        let (graph, clique, mut way) = (&self.graph, &mut self.clique, Vec::new());
        for gate in (0..graph.gates).filter(|&gate| gate != source && tree.is_direct(gate)) {
            let back = |&node: &usize| (node != source).then(|| usize::from(tree.parents[node]));
            way.clear();
            way.extend(std::iter::successors(Some(gate), back));
            let runs = way.windows(2).rev().flat_map(|it| graph.runs(it[1], it[0]));
            clique.add_shortcut(gate, tree.costs[gate] / 2, runs.copied());
        }
        clique.end_gate();
    }
}

fn local(index: usize) -> NodeId {
    NodeId::new(index as i32, 0)
}

impl ChunkGraph {
    /// A leaf is made of cells, and an upper chunk of the gates and shortcuts of its leaves.
    fn new(gates: &GateGraph, base: &Graph, chunk: ChunkId) -> Self {
        let partition = &*gates.partition;
        let level = partition
            .parent(chunk)
            .map_or(Level::Upper, |_| Level::Leaf);
        let is_inside = |node| partition.chunk(base, node, level) == Some(chunk);
        let bounds = partition.area(chunk);
        let (mut nodes, mut inner) = (Vec::new(), Vec::new());
        for node in area::cells(bounds).map(|it| NodeId::new(it.x, it.y)) {
            let gate_level = partition.gate_level(base, node);
            if !base.is_open(node) || (level == Level::Upper && gate_level.is_none()) {
                continue;
            } else if is_inside(node) {
                inner.push(node);
            } else if base.moves(node).any(|step| is_inside(node.step(step))) {
                nodes.push(node);
            }
        }
        let mut graph = Self {
            gates: nodes.len(),
            first_edges: vec![0],
            ..Self::default()
        };
        nodes.append(&mut inner);
        let mut indices = vec![ABSENT; area::count(bounds) as usize];
        for (index, node) in nodes.iter().enumerate() {
            indices[area::index(bounds, node.xy())] = index as u16;
        }

        for &node in &nodes {
            let mut add = |to: NodeId, units: u64, runs: &[StepRun]| {
                let index = bounds
                    .contains(to.xy())
                    .then(|| indices[area::index(bounds, to.xy())]);
                if let Some(index) = index.filter(|&index| index != ABSENT) {
                    graph.runs.extend(runs);
                    graph.edges.push(ChunkEdge {
                        to: local(index.into()),
                        end_of_runs: graph.runs.len() as u32,
                        doubled_units: 2 * units,
                    });
                }
            };
            let ways = Ways::new(gates, base, node, |leaf| {
                partition.parent(leaf) == Some(chunk)
            });
            for (to, units, runs) in ways.crossings().flat_map(|(_, gate)| gate.ways()) {
                add(to, units, runs);
            }
            for step in Directions(base.moves(node).0 & ways.steps.0) {
                let next = node.step(step);
                let units = base.length(step) * u64::from(base.cost(next));
                add(next, units, &[StepRun::single(step)]);
            }
            graph.first_edges.push(graph.edges.len() as u32);
        }
        graph.nodes = nodes;
        graph
    }

    #[inline]
    fn edges_from(&self, node: usize) -> Range<usize> {
        self.first_edges[node] as usize..self.first_edges[node + 1] as usize
    }

    /// The runs of the cheapest edge between two nodes.
    fn runs(&self, from: usize, to: usize) -> &[StepRun] {
        let edges = self
            .edges_from(from)
            .filter(|&edge| self.edges[edge].to == local(to));
        let edge = edges
            .min_by_key(|&edge| self.edges[edge].doubled_units)
            .expect("the search came this way");
        let first = edge
            .checked_sub(1)
            .map_or(0, |before| self.edges[before].end_of_runs);
        &self.runs[first as usize..self.edges[edge].end_of_runs as usize]
    }
}

impl Successors for ChunkGraph {
    #[inline]
    fn expand<L: NodeStore, R: PriorityFn>(
        &self,
        from: ClosedNode,
        search: &mut Search<L, R>,
    ) -> u64 {
        let index = from.node.x() as usize;
        let is_other_gate = index < self.gates && from.g != DIRECT;
        let g = if is_other_gate {
            from.g & !DIRECT
        } else {
            from.g
        };
        let edges = &self.edges[self.edges_from(index)];
        for edge in edges {
            search.offer(edge.to, g + edge.doubled_units, from.node, Arrival::Start);
        }
        (edges.len() / EDGES_PER_STEP) as u64
    }
}

/// The cheapest ways from one gate.
#[derive(Default)]
struct Tree {
    costs: Vec<u64>,
    parents: Vec<u16>,
}

/// Even, so it is not [`DIRECT`].
const UNREACHED: u64 = !DIRECT;

impl Tree {
    fn reset(&mut self, nodes: usize) {
        self.costs.clear();
        self.costs.resize(nodes, UNREACHED);
        self.parents.resize(nodes, 0);
    }

    fn is_direct(&self, node: usize) -> bool {
        self.costs[node] & DIRECT != 0
    }
}

impl NodeStore for Tree {
    #[inline(always)]
    fn improve(&mut self, node: NodeId, g: u64, parent: NodeId, _: Arrival) -> bool {
        let index = node.x() as usize;
        let is_better = g < self.costs[index];
        if is_better {
            (self.costs[index], self.parents[index]) = (g, parent.x() as u16);
        }
        is_better
    }

    #[inline]
    fn close(&mut self, node: NodeId, key: u64) -> Option<ClosedNode> {
        let g = self.costs[node.x() as usize];
        (g == key).then_some(ClosedNode {
            node,
            g,
            key,
            arrival: Arrival::Start,
        })
    }
}
