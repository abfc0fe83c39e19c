//! Orders work on leaves as sweeps across the map, each in another direction.
//!
//! A change then travels far in one sweep, together with all others that go its way.

use std::collections::BinaryHeap;

use bevy::math::IVec2;

use super::gate_graph::ChunkId;

#[derive(Clone)]
pub struct SweepQueue {
    direction: IVec2,
    /// How far the sweep has come. It runs towards lower keys.
    key: i32,
    ahead: BinaryHeap<(i32, ChunkId)>,
    /// The leaves for the next sweep, each with its place.
    behind: Vec<(IVec2, ChunkId)>,
    is_queued: Vec<bool>,
}

impl SweepQueue {
    pub fn new(chunks: usize) -> Self {
        Self {
            direction: IVec2::ONE,
            key: i32::MIN,
            ahead: BinaryHeap::new(),
            behind: Vec::new(),
            is_queued: vec![false; chunks],
        }
    }

    pub fn push(&mut self, leaf: ChunkId, place: IVec2) {
        if std::mem::replace(&mut self.is_queued[leaf as usize], true) {
            return;
        }
        match place.dot(self.direction) {
            key if key < self.key => self.ahead.push((key, leaf)),
            _ => self.behind.push((place, leaf)),
        }
    }

    pub fn pop(&mut self) -> Option<ChunkId> {
        if self.ahead.is_empty() {
            self.direction = self.direction.perp();
            let keyed = |(place, leaf): (IVec2, _)| (place.dot(self.direction), leaf);
            self.ahead.extend(self.behind.drain(..).map(keyed));
        }
        let (key, leaf) = self.ahead.pop()?;
        (self.key, self.is_queued[leaf as usize]) = (key, false);
        Some(leaf)
    }
}
