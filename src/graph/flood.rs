//! The ground around a cell, nearest first.

use std::collections::VecDeque;

use bevy::{math::IVec2, platform::collections::HashSet};

use crate::graph::walker_graph::Graph;

/// The cells that can be walked to from one, each with the number of steps that it takes.
pub struct Flood<'a> {
    graph: &'a Graph,
    queue: VecDeque<(IVec2, u32)>,
    pub seen: HashSet<IVec2>,
}

impl<'a> Flood<'a> {
    pub fn new(graph: &'a Graph, start: IVec2) -> Self {
        Self {
            graph,
            queue: VecDeque::from([(start, 0)]),
            seen: HashSet::from([start]),
        }
    }
}

impl Iterator for Flood<'_> {
    type Item = (IVec2, u32);

    fn next(&mut self) -> Option<Self::Item> {
        let (cell, steps) = self.queue.pop_front()?;
        let moves = self.graph.node(cell).map(|node| self.graph.moves(node));
        let beside = moves.unwrap_or_default().map(|way| cell + way.offset());
        let unseen = beside.filter(|&next| self.seen.insert(next));
        self.queue.extend(unseen.map(|next| (next, steps + 1)));
        Some((cell, steps))
    }
}
