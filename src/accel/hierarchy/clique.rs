//! The cheapest ways across one chunk, from gate to gate.

use crate::{graph::node::NodeId, topology::direction::Direction};

/// A straight stretch of a shortcut, as a direction and a number of steps in one byte.
#[derive(Clone, Copy)]
pub struct StepRun(u8);

const DIRECTIONS: u8 = 8;

impl StepRun {
    pub fn single(direction: Direction) -> Self {
        Self(direction.index() as u8)
    }

    #[inline]
    pub fn direction(self) -> Direction {
        Direction::EAST.turned((self.0 % DIRECTIONS) as i8)
    }

    #[inline]
    pub fn steps(self) -> i32 {
        i32::from(self.0 / DIRECTIONS) + 1
    }

    /// Both runs as one, if they go the same way and fit.
    fn joined(self, next: Self) -> Option<Self> {
        let longer = (next.steps() as u8).checked_mul(DIRECTIONS)?;
        let joined = self.0.checked_add(longer).map(Self);
        joined.filter(|_| self.direction() == next.direction())
    }
}

/// The index of the gate that it leads to, and its cost. Both fit for the largest chunk.
#[derive(Clone, Copy)]
struct Shortcut(u64);

const GATE_BITS: u32 = 15;

/// A shortcut is left out where a way that costs no more passes another gate.
#[derive(Clone, Default)]
pub struct Clique {
    /// Sorted.
    gates: Vec<NodeId>,
    /// For each gate, where its shortcuts and its runs begin. There is one more at the end.
    firsts: Vec<[u32; 2]>,
    shortcuts: Vec<Shortcut>,
    /// The runs of one shortcut after another. Each shortcut's end where they reach its gate.
    runs: Vec<StepRun>,
}

impl Clique {
    pub fn new(gates: Vec<NodeId>) -> Self {
        debug_assert!(gates.is_sorted() && gates.len() <= 1 << GATE_BITS);
        Self {
            gates,
            firsts: vec![[0, 0]],
            ..Self::default()
        }
    }

    /// The index of the gate whose shortcuts are added next.
    pub fn next_gate(&self) -> Option<usize> {
        Some(self.firsts.len() - 1).filter(|&gate| gate < self.gates.len())
    }

    pub fn add_shortcut(&mut self, to: usize, units: u64, runs: impl Iterator<Item = StepRun>) {
        self.shortcuts
            .push(Shortcut(units << GATE_BITS | to as u64));
        let first = self.runs.len();
        for run in runs {
            match self.runs[first..].last_mut() {
                Some(last) if let Some(joined) = last.joined(run) => *last = joined,
                _ => self.runs.push(run),
            }
        }
    }

    pub fn end_gate(&mut self) {
        self.firsts
            .push([self.shortcuts.len(), self.runs.len()].map(|it| it as u32));
    }

    /// `None` if the node is not a gate of this chunk.
    #[inline]
    pub fn gate(&self, node: NodeId) -> Option<Gate<'_>> {
        let index = self.gates.binary_search(&node).ok()?;
        Some(Gate {
            clique: self,
            index,
        })
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.gates)
            + size_of_val(&*self.firsts)
            + size_of_val(&*self.shortcuts)
            + size_of_val(&*self.runs)
    }
}

/// One gate of a clique.
#[derive(Clone, Copy)]
pub struct Gate<'a> {
    clique: &'a Clique,
    index: usize,
}

impl<'a> Gate<'a> {
    /// All gates of the clique.
    #[inline]
    pub fn all(self) -> &'a [NodeId] {
        &self.clique.gates
    }

    /// For each shortcut, the index of the gate that it leads to, and its cost.
    #[inline]
    pub fn shortcuts(self) -> impl ExactSizeIterator<Item = (usize, u64)> + use<'a> {
        let Clique {
            firsts, shortcuts, ..
        } = self.clique;
        let own = &shortcuts[firsts[self.index][0] as usize..firsts[self.index + 1][0] as usize];
        own.iter()
            .map(|it| (it.0 as usize % (1 << GATE_BITS), it.0 >> GATE_BITS))
    }

    /// The shortcuts, each with its runs.
    #[inline]
    pub fn ways(self) -> impl Iterator<Item = (NodeId, u64, &'a [StepRun])> + use<'a> {
        let from = self.clique.gates[self.index];
        let mut runs = &self.clique.runs[self.clique.firsts[self.index][1] as usize..];
        self.shortcuts().map(move |(to, units)| {
            let (to, mut at, mut count) = (self.all()[to], from, 0);
            while at != to {
                at = at.steps(runs[count].direction(), runs[count].steps());
                count += 1;
            }
            let own;
            (own, runs) = runs.split_at(count);
            (to, units, own)
        })
    }
}
