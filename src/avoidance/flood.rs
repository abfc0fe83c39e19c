//! The ground around a cell, nearest first.

use std::collections::VecDeque;

use bevy::{math::IVec2, platform::collections::HashSet};

use crate::graph::walker_graph::Graph;

/// The cells that can be walked to from `start`, each with the number of steps that it takes.
pub fn flood(graph: &Graph, start: IVec2) -> impl Iterator<Item = (IVec2, u32)> {
    let (mut queue, mut seen) = (VecDeque::from([(start, 0)]), HashSet::from([start]));
    std::iter::from_fn(move || {
        let (cell, steps) = queue.pop_front()?;
        let moves = graph.node(cell).map(|node| graph.moves(node));
        let beside = moves.unwrap_or_default().map(|way| cell + way.offset());
        let unseen = beside.filter(|&next| seen.insert(next));
        queue.extend(unseen.map(|next| (next, steps + 1)));
        Some((cell, steps))
    })
}
