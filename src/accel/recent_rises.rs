//! The cells that have just closed or grown more costly.
//!
//! Most of those are doors and moving obstacles, and will soon be as they were. New tables take them
//! at their earlier costs, as each would otherwise need a repair.

use std::collections::VecDeque;

use crate::{
    graph::{
        node::NodeId,
        walker_graph::{Change, Graph},
    },
    map::cost::{CLOSED, Cost},
};

/// A rise is taken to last once it is this many turns of upkeep old, or so many have followed it.
const LASTING_TURNS: u64 = 480;
const MOST_KEPT: usize = 2048;
/// An edit of more cells than this is taken to last at once.
const MOST_IN_ONE_EDIT: usize = 16;

#[derive(Clone, Default)]
pub struct RecentRises {
    /// Each with its turn and its earlier cost, the oldest first.
    rises: VecDeque<(u64, NodeId, Cost)>,
    turn: u64,
}

impl RecentRises {
    pub fn note(&mut self, edit: &[Change]) {
        let rises = edit
            .iter()
            .filter(|it| edit.len() <= MOST_IN_ONE_EDIT && !it.effect().decreased);
        self.rises
            .extend(rises.map(|it| (self.turn, it.node, it.before)));
        self.rises
            .drain(..self.rises.len().saturating_sub(MOST_KEPT));
    }

    pub fn end_turn(&mut self) {
        self.turn += 1;
        while self
            .rises
            .pop_front_if(|it| it.0 + LASTING_TURNS < self.turn)
            .is_some()
        {}
    }

    /// Undoes the rises in a copy of the graph. Returns how many cells that changes.
    pub fn undo(&self, base: &mut Graph) -> u64 {
        let mut undone = 0;
        for &(_, node, cost) in &self.rises {
            if base.cost(node) == CLOSED || base.cost(node) > cost {
                base.set_cost(node, cost);
                undone += 1;
            }
        }
        undone
    }
}
