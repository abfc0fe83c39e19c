//! The moves and the priority of a search over gates, in which a gate is a numbered node.

use std::cell::RefCell;

use crate::{
    accel::{
        hierarchy::{
            clique::{Clique, MOST_GATES},
            gate_graph::{ChunkId, GateGraph, GateId, Port},
            gate_landmarks::GateLandmarks,
        },
        landmarks::table::GoalRanges,
    },
    graph::{links::Flow, node::NodeId, view::View, walker_graph::Graph},
    query::heuristic::GoalHeuristic,
    search::{
        best_first::{Arrival, ClosedNode, NodeStore, PriorityFn, Search, Successors},
        steps::{Pruning, Steps},
    },
    topology::direction::Directions,
};

const SHORTCUTS_PER_STEP: usize = 16;
const OFFERS_PER_STEP: usize = 2;
const USUAL_OFFERS: usize = 2048;

#[inline]
pub fn id_of(gates: &GateGraph, base: &Graph, cell: NodeId) -> NodeId {
    gates.gate_at(base, cell).map_or(cell, NodeId::numbered)
}

#[inline]
pub fn cell_of(gates: &GateGraph, id: NodeId) -> NodeId {
    id.number().map_or(id, |gate| gates.gate(gate).node)
}

/// What one search has done with each chunk.
pub struct ChunkUses {
    chunks: Vec<ChunkUse>,
    /// For each gate of the chunks crossed so far: twice the lowest cost offered across that chunk,
    /// plus one if the shortcut leads on. Most offers fail, and do so much faster here than in the
    /// search's own store.
    offers: Vec<u64>,
    /// Room for the places whose offers were lowered, and for those ways with their costs and keys.
    lowered: Vec<u16>,
    ways: Vec<(NodeId, u64, u64)>,
    /// A step has met a cell that differs from the base graph.
    pub has_met_change: bool,
}

#[derive(Clone, Copy)]
enum ChunkUse {
    Unseen,
    /// Its shortcuts must not be taken.
    Opened,
    /// The place of its gates in `offers`.
    Crossed {
        first: u32,
        gates: u16,
    },
}

impl ChunkUses {
    pub fn new(gates: &GateGraph) -> Self {
        Self {
            chunks: vec![ChunkUse::Unseen; gates.chunks.len()],
            offers: Vec::with_capacity(USUAL_OFFERS),
            lowered: vec![0; MOST_GATES],
            ways: Vec::with_capacity(MOST_GATES),
            has_met_change: false,
        }
    }

    pub fn open(&mut self, chunk: ChunkId) {
        self.chunks[chunk as usize] = ChunkUse::Opened;
    }

    pub fn is_opened(&self, chunk: ChunkId) -> bool {
        matches!(self.chunks[chunk as usize], ChunkUse::Opened)
    }

    pub fn forget_offers(&mut self) {
        self.offers.fill(u64::MAX);
    }

    /// The shortcuts from a gate that beat the offers so far, and how many there were to try.
    /// `None` if the chunk is opened.
    #[inline(always)]
    fn cross(
        &mut self,
        port: Port,
        rim: &[GateId],
        clique: &Clique,
        g: u64,
    ) -> Option<(usize, &mut [(NodeId, u64, u64)])> {
        let (gates, place) = (clique.gates(), usize::from(port.place));
        let first = match self.chunks[port.chunk as usize] {
            ChunkUse::Opened => return None,
            // A repair may have added gates since.
            ChunkUse::Crossed {
                first,
                gates: known,
            } if usize::from(known) == gates => first as usize,
            _ => self.add(port.chunk, gates),
        };
        let (offers, mut count) = (&mut self.offers[first..][..gates], 0);
        let is_needed = std::mem::replace(&mut offers[place], 2 * g) != 2 * g;
        let shortcuts = clique.shortcuts(place, is_needed);
        let tried = shortcuts.len();
        let lowered: &mut [u16; MOST_GATES] = self.lowered.first_chunk_mut()?;
        // Without a branch, which would often be mispredicted.
        for shortcut in shortcuts {
            let (offer, known) = (
                2 * (g + shortcut.units) + u64::from(shortcut.leads_on),
                &mut offers[shortcut.to],
            );
            lowered[count % MOST_GATES] = shortcut.to as u16;
            count += usize::from(offer < *known);
            *known = offer.min(*known);
        }
        let way = |&to: &u16| {
            (
                NodeId::numbered(rim[usize::from(to)]),
                offers[usize::from(to)] / 2,
                0,
            )
        };
        self.ways.clear();
        self.ways.extend(lowered[..count].iter().map(way));
        Some((tried, &mut self.ways))
    }

    #[inline(never)]
    fn add(&mut self, chunk: ChunkId, gates: usize) -> usize {
        let first = self.offers.len();
        self.offers.resize(first + gates, u64::MAX);

        self.chunks[chunk as usize] = ChunkUse::Crossed {
            first: first as u32,
            gates: gates as u16,
        };
        first
    }
}

pub struct GateSteps<'a> {
    pub gates: &'a GateGraph,
    pub base: &'a Graph,
    pub view: View<'a>,
    pub pruning: Pruning,
    pub uses: RefCell<&'a mut ChunkUses>,
}

impl Successors for GateSteps<'_> {
    #[inline]
    fn expand<L: NodeStore, R: PriorityFn>(
        &self,
        from: ClosedNode,
        search: &mut Search<L, R>,
    ) -> u64 {
        let (
            Self {
                gates, base, view, ..
            },
            mut uses,
        ) = (self, self.uses.borrow_mut());
        let (node, mut work) = (cell_of(gates, from.node), 0);
        let steps = match (from.node.number(), from.arrival) {
            (Some(gate), _) => gates.ways_from(base, gate, |port, chunk, clique| {
                let Some((tried, lowered)) = uses.cross(port, &chunk.rim, clique, from.g) else {
                    return false;
                };
                work += 1 + tried / SHORTCUTS_PER_STEP + lowered.len() / OFFERS_PER_STEP;
                search.offer_all(lowered, from.node, Arrival::Shortcut);
                true
            }),
            (None, arrival) => {
                Steps::new(*view, Flow::Forward, self.pruning)
                    .directions(node, arrival)
                    .0
            }
        };
        if steps.0 != 0 || from.node.number().is_none() {
            uses.has_met_change |= view.is_altered(node) || !view.graph.is_alike_around(base, node);
            for step in Directions(view.moves(node).0 & steps.0) {
                let (next, cost) = (node.step(step), view.cost(node.step(step)));

                let g = from.g + base.length(step) * u64::from(cost);
                search.offer(id_of(gates, base, next), g, from.node, Arrival::Step(step));
            }
        }
        // The ends of the base graph's links are gates.
        if from.node.number().is_some() && !base.links().is_empty() && base.is_uneven(node) {
            let links = base.links().at(node, Flow::Forward);
            uses.has_met_change |= links != view.graph.links().at(node, Flow::Forward)
                || links.iter().any(|it| !view.is_open(it.there));
        }
        if !view.graph.links().is_empty()
            && (view.graph.is_uneven(node) || !view.graph.is_open(node))
        {
            for edge in view
                .graph
                .links()
                .at(node, Flow::Forward)
                .iter()
                .filter(|it| view.is_open(it.there))
            {
                search.offer(
                    id_of(gates, base, edge.there),
                    from.g + edge.units,
                    from.node,
                    Arrival::Link,
                );
            }
        }
        work as u64
    }
}

pub struct GatePriority<'a> {
    pub gates: &'a GateGraph,
    /// With their ranges for each group of goals.
    pub landmarks: Option<(&'a GateLandmarks, &'a [GoalRanges])>,
    pub walking: GoalHeuristic<'a>,
}

impl PriorityFn for GatePriority<'_> {
    #[inline(always)]
    fn key(&self, node: NodeId, g: u64) -> u64 {
        let Some(id) = node.number() else {
            return g + self.walking.estimate(node);
        };
        let gate = self.gates.gate(id);
        let by_landmarks = self.landmarks.as_ref().and_then(|(landmarks, goals)| {
            goals
                .iter()
                .map(|goal| landmarks.lower_bound(id, gate.cost, goal))
                .min()
        });
        g + self
            .walking
            .estimate(gate.node)
            .max(by_landmarks.unwrap_or(0))
    }
}
