//! Shortcuts across chunks of the grid, on three levels, for ground on which jumps are short.
//!
//! A search that reaches a gate crosses the chunks beside it in one move each. Where a chunk has no
//! current clique, it goes by the level below, so an edit slows only the chunks that it touches.

mod builder;
mod chunk_graph;
pub mod clique;
pub mod gate_graph;
pub mod gate_landmarks;
pub mod partition;
mod seam;
mod sweep_queue;
mod violations;

use crate::map::numbering::Numbering;
use std::sync::Arc;
use std::{
    collections::VecDeque,
    sync::OnceLock,
    task::{Poll, ready},
};

use super::hierarchy::{
    builder::CliqueBuilder,
    clique::Clique,
    gate_graph::{ChunkId, ChunkState, GateGraph, LEVELS},
    gate_landmarks::GateLandmarks,
};
use crate::{
    graph::{node::NodeId, walker_graph::Graph},
    work::{budget::WorkBudget, threads},
};

/// Upper chunks leave one byte in this many free, for leaves that grow when they are repaired.
const LEAF_RESERVE_DIVISOR: usize = 32;
/// With more leaves out of date than one chunk in this many, a plain search is faster.
const OUTDATED_DIVISOR: usize = 3;
/// Searches go without landmarks during their repair. So that waits until nothing has opened for so
/// many turns, or until so many openings wait.
const QUIET_TURNS: u32 = 30;
const LONGEST_BACKLOG: usize = 256;
/// With so many openings waiting, repairs do not keep up.
const BEHIND: usize = 64;
/// For each step of search, landmarks and upper chunks may be repaired for one part in this of a
/// step. Under constant digging, more would be thrown away before it paid.
const LANDMARK_SHARE_DIVISOR: i64 = 2;
const UPPER_SHARE_DIVISOR: i64 = 8;
/// Each turn of upkeep counts as this many steps of search, so that a quiet game is repaired too.
const STEPS_PER_TURN: i64 = 2000;
/// No more steps of repair than this are saved up.
const MOST_CREDIT: i64 = 1 << 17;
const STEPS_PER_GATE: u64 = 8;
/// After so many decreases, a chunk may have grown too large for its costs to be exact.
const MOST_DECREASES: u32 = 1 << 15;

/// A [`GateGraph`] with its landmarks, and the work of completing them.
#[derive(Clone)]
pub struct Hierarchy {
    pub gates: GateGraph,
    /// Absent until all leaves are built.
    pub landmarks: Option<GateLandmarks>,
    /// Where the choice of landmarks begins.
    seeds: Vec<NodeId>,
    /// The cells of seams that have yet to be looked at for gates.
    seams: Vec<NodeId>,
    /// For each level, the chunks that are not current.
    due: [VecDeque<ChunkId>; LEVELS],
    builders: [Option<CliqueBuilder>; LEVELS],
    /// The steps that repairs may take. Absent until the first build is done.
    credit: Option<RepairCredit>,
    decreases: u32,
    /// The turns of upkeep since the last decrease.
    quiet_turns: u32,
    clique_bytes: usize,
    pub most_bytes: usize,
    /// A leaf has too many gates for a clique.
    lacks_leaf: bool,
}

#[derive(Clone)]
struct RepairCredit {
    landmarks: i64,
    uppers: i64,
}

impl Hierarchy {
    /// Takes the result of a [`partition::Partition`].
    pub fn new(
        base: &Graph,
        (gates, mut seams): (GateGraph, Vec<NodeId>),
        seeds: Vec<NodeId>,
        most_bytes: usize,
    ) -> Self {
        seams.extend(base.links().all().flat_map(|it| [it.here, it.there]));
        let of_level = |level| {
            (0..)
                .zip(&gates.chunks)
                .filter(|(_, it)| it.level == level)
                .map(|(id, _)| id)
                .collect()
        };
        Self {
            due: std::array::from_fn(of_level),
            gates,
            landmarks: None,
            seeds,
            seams,
            builders: Default::default(),
            credit: None,
            decreases: 0,
            quiet_turns: 0,
            clique_bytes: 0,
            most_bytes,
            lacks_leaf: false,
        }
    }

    pub fn bytes(&self) -> usize {
        self.gates.bytes()
            + self.clique_bytes
            + self.landmarks.as_ref().map_or(0, GateLandmarks::bytes)
    }

    /// Whether the leaves and the landmarks, which it cannot do without, have outgrown its memory.
    pub fn is_too_large(&self) -> bool {
        self.lacks_leaf || self.bytes() > self.most_bytes
    }

    pub fn is_usable(&self) -> bool {
        self.landmarks.is_some()
            && !self.lacks_leaf
            && self.due[0].len() <= self.gates.chunks.len() / OUTDATED_DIVISOR
    }

    /// Whether cells open faster than they are repaired.
    pub fn is_behind(&self) -> bool {
        self.landmarks
            .as_ref()
            .is_some_and(|it| it.backlog() >= BEHIND)
    }

    /// Makes the next upkeep repair the landmarks too, for a copy that no search reads.
    pub fn hasten_repair(&mut self) {
        self.quiet_turns = QUIET_TURNS;
        self.end_first_build(self.credit.as_ref().map_or(0, |it| it.uppers));
    }

    pub fn usable_landmarks(&self) -> Option<&GateLandmarks> {
        self.landmarks.as_ref().filter(|it| it.are_usable())
    }

    /// Follows the base graph to other nodes. `None` if there is nothing to keep yet.
    pub fn renumber(&mut self, old: &Numbering, new: &Numbering) -> Option<()> {
        self.landmarks
            .as_mut()?
            .map_nodes(|node| node.renumbered(old, new))?;
        self.gates.renumber(old, new);
        for (due, builder) in self.due.iter_mut().zip(&mut self.builders) {
            due.extend(builder.take().map(|it| it.chunk));
        }
        Some(())
    }

    /// Takes note that a cell opened, grew cheaper or gained a link. `None` if the tables are beyond
    /// repair.
    pub fn note_decrease(&mut self, base: &Graph, node: NodeId) -> Option<()> {
        self.quiet_turns = 0;
        let is_linked = base.links().touching(node).next().is_some();
        self.decreases = Some(self.decreases + 1).filter(|&it| it <= MOST_DECREASES)?;
        if !self.seams.is_empty() {
            self.seams.push(node);
            return Some(());
        }
        if !base.is_open(node) || (base.open_neighbours(node).0 == 0 && !is_linked) {
            return Some(());
        }
        // A cell that had no open neighbour was passed over until now.
        let linked = base.links().touching(node).map(|edge| edge.there);
        for cell in base
            .open_neighbours(node)
            .map(|step| node.step(step))
            .chain(linked)
            .chain([node])
        {
            if self.gates.add_gate(base, cell) || cell == node {
                self.outdate_around(base, cell);
            }
        }
        self.landmarks
            .as_mut()
            .map_or(Some(()), |it| it.note_decrease(base, &self.gates, node))
    }

    fn outdate_around(&mut self, base: &Graph, node: NodeId) {
        let is_gate = self.gates.gate_at(base, node).is_some();
        for id in self.gates.chunks_around(base, node).collect::<Vec<_>>() {
            let chunk = &mut self.gates.chunks[id as usize];
            let was_begun = self.builders[chunk.level]
                .take_if(|it| it.chunk == id)
                .is_some();
            if was_begun || chunk.state == ChunkState::Current {
                self.due[chunk.level].push_back(id);
            }
            let state = if is_gate || chunk.is_leaf() {
                ChunkState::Outdated
            } else {
                ChunkState::Doubtful
            };
            chunk.state = chunk.state.max(state);
        }
    }

    /// Builds and repairs, first what gains the most for its cost. `searched` is the steps of search
    /// since the last turn.
    pub fn upkeep(&mut self, base: &Graph, searched: u64, budget: &mut WorkBudget) -> Poll<()> {
        if let Some(RepairCredit { landmarks, uppers }) = &mut self.credit {
            for (credit, divisor) in [
                (landmarks, LANDMARK_SHARE_DIVISOR),
                (uppers, UPPER_SHARE_DIVISOR),
            ] {
                *credit = MOST_CREDIT.min(*credit + (searched as i64 + STEPS_PER_TURN) / divisor);
            }
        }
        self.quiet_turns = self.quiet_turns.saturating_add(1);
        ready!(self.add_gates(base, budget));
        ready!(self.build(base, 0, budget));
        self.clear_doubts();
        let before = budget.spent();
        let progress = self.measure(base, budget);
        self.credit
            .iter_mut()
            .for_each(|it| it.landmarks -= (budget.spent() - before) as i64);
        ready!(progress);
        let (before, allowed) = (
            budget.spent(),
            self.credit
                .as_ref()
                .map_or(u64::MAX, |it| it.uppers.max(0) as u64),
        );
        let progress = budget.lend(allowed, |budget| {
            (1..LEVELS)
                .try_for_each(|level| self.build(base, level, budget).is_ready().then_some(()))
        });
        match &mut self.credit {
            Some(credit) => credit.uppers -= (budget.spent() - before) as i64,
            None if progress.is_none() => return Poll::Pending,
            None => self.end_first_build(MOST_CREDIT),
        }
        Poll::Ready(())
    }

    /// From now on upper chunks are paid for, at first with this many steps.
    pub fn end_first_build(&mut self, uppers: i64) {
        self.credit = Some(RepairCredit {
            landmarks: MOST_CREDIT,
            uppers,
        });
    }

    /// Does all outstanding work now, on all cores.
    pub fn finish(&mut self, base: &Graph) {
        self.credit = None;
        WorkBudget::finish(|budget| self.add_gates(base, budget));
        for level in 0..LEVELS {
            self.due[level].extend(self.builders[level].take().map(|it| it.chunk));
            let due = std::mem::take(&mut self.due[level]).into_iter();
            let jobs: Vec<_> = due
                .filter(|&id| self.must_build(id))
                .map(|id| (id, OnceLock::new()))
                .collect();
            threads::for_each_on_all_cores(jobs.iter(), |(chunk, clique)| {
                let mut builder = CliqueBuilder::new(&self.gates, base, *chunk);
                clique.get_or_init(|| {
                    WorkBudget::finish(|it| builder.advance(&self.gates, base, it))
                });
            });
            jobs.into_iter()
                .for_each(|(chunk, clique)| self.insert(chunk, clique.into_inner()));
            // The second time repairs what has opened since the last repair began.
            (0..2).for_each(|_| WorkBudget::finish(|budget| self.measure(base, budget)));
        }
        WorkBudget::finish(|budget| self.upkeep(base, 0, budget));
    }

    fn add_gates(&mut self, base: &Graph, budget: &mut WorkBudget) -> Poll<()> {
        while let Some(&node) = self.seams.last() {
            if budget.is_spent() {
                return Poll::Pending;
            }
            budget.spend(1 + u64::from(self.gates.add_gate(base, node)) * STEPS_PER_GATE);
            self.seams.pop();
        }
        self.seams.shrink_to_fit();
        Poll::Ready(())
    }

    /// Builds the landmarks, or repairs them if that is paid for. All leaves are current.
    fn measure(&mut self, base: &Graph, budget: &mut WorkBudget) -> Poll<()> {
        let landmarks = self
            .landmarks
            .get_or_insert_with(|| GateLandmarks::new(base, &self.gates, &self.seeds));
        let is_due = self.quiet_turns >= QUIET_TURNS || landmarks.backlog() >= LONGEST_BACKLOG;
        if landmarks.are_ready()
            && landmarks.backlog() > 0
            && self
                .credit
                .as_ref()
                .is_none_or(|it| is_due && it.landmarks > 0)
        {
            landmarks.begin_repair(base, &self.gates);
        }
        landmarks.advance(base, &self.gates, budget)
    }

    /// Builds the chunks of a level that are due. Those of the levels below are current.
    fn build(&mut self, base: &Graph, level: usize, budget: &mut WorkBudget) -> Poll<()> {
        loop {
            if let Some(builder) = &mut self.builders[level] {
                let (chunk, clique) = (
                    builder.chunk,
                    ready!(builder.advance(&self.gates, base, budget)),
                );
                self.builders[level] = None;
                self.insert(chunk, Some(clique));
            }

            let Some(id) = self.due[level].pop_front() else {
                return Poll::Ready(());
            };
            if self.must_build(id) {
                self.builders[level] = Some(CliqueBuilder::new(&self.gates, base, id));
            }
        }
    }

    /// Takes back the upper chunks in which nothing has proved to differ, so that they wait for no
    /// others. All leaves are current.
    fn clear_doubts(&mut self) {
        for level in 1..LEVELS {
            let below = self.due[level - 1]
                .iter()
                .chain(self.builders[level - 1].iter().map(|it| &it.chunk));
            let waiting: Vec<_> = below.map(|&it| self.gates.chunk(it).parent).collect();
            let mut due = std::mem::take(&mut self.due[level]);
            due.retain(|&id| {
                self.gates.chunk(id).state == ChunkState::Outdated
                    || waiting.contains(&id)
                    || self.must_build(id)
            });
            self.due[level] = due;
        }
    }

    /// Says whether a chunk that is due needs a new clique. If not, it is current from now on.
    fn must_build(&mut self, id: ChunkId) -> bool {
        let chunk = self.gates.chunk(id);
        let is_built = |&gate: &_| {
            let mut beside = self
                .gates
                .ports(gate)
                .iter()
                .map(|port| self.gates.chunk(port.chunk));
            beside.all(|it| it.parent != id || it.clique.is_some())
        };
        let has_room = chunk.is_leaf()
            || chunk.clique.is_some()
            || self.has_room_for(self.most_bytes / LEAF_RESERVE_DIVISOR);
        if chunk.state == ChunkState::Doubtful {
            self.gates.chunks[id as usize].state = ChunkState::Current;
        } else if chunk.can_have_clique()
            && has_room
            && chunk.rim.iter().chain(&chunk.inner).all(is_built)
        {
            return true;
        } else {
            self.insert(id, None);
        }
        false
    }

    fn has_room_for(&self, bytes: usize) -> bool {
        self.bytes() + bytes + self.most_bytes / LEAF_RESERVE_DIVISOR <= self.most_bytes
    }

    /// An upper chunk that does not fit is left without a clique.
    fn insert(&mut self, id: ChunkId, clique: Option<Clique>) {
        let old = self.gates.chunks[id as usize].clique.take();
        self.clique_bytes -= old.as_deref().map_or(0, Clique::bytes);
        let clique =
            clique.filter(|it| self.gates.chunk(id).is_leaf() || self.has_room_for(it.bytes()));
        self.clique_bytes += clique.as_ref().map_or(0, Clique::bytes);
        let is_same = old
            .zip(clique.as_ref())
            .is_some_and(|(old, new)| old.costs_as(new));
        let chunk = &mut self.gates.chunks[id as usize];
        self.lacks_leaf |= chunk.is_leaf() && clique.is_none();
        (chunk.clique, chunk.state) = (clique.map(Arc::new), ChunkState::Current);
        if !is_same {
            let (parent, is_leaf) = (chunk.parent as usize, chunk.is_leaf());
            if let Some(landmarks) = self.landmarks.as_mut().filter(|_| is_leaf) {
                landmarks.note_leaf(&self.gates, id);
            }
            self.gates.chunks[parent].state = ChunkState::Outdated;
        }
    }
}
