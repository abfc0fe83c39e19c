//! Reads a path back from a search's store.

use crate::map::numbering::Numbering;
use std::task::Poll;

use bevy::math::{IVec2, ivec2};

use super::{
    best_first::Arrival,
    cell_path::{CellPath, Leg},
    paged_store::PagedStore,
};
use crate::{
    graph::{links::Flow, node::NodeId, rules::Rules},
    topology::movement::GridMovement,
    work::budget::WorkBudget,
};

const NODES_PER_STEP: usize = 4;
const USUAL_CORNERS: usize = 32;

/// Follows parents from a node to where the search began.
pub struct Trace {
    path: CellPath,
    node: NodeId,
    numbering: Numbering,
    rules: &'static Rules,
    flow: Flow,
}

impl Trace {
    /// Starts at `node`, which the search has reached.
    #[inline]
    pub fn new(
        store: &PagedStore,
        node: NodeId,
        numbering: Numbering,
        rules: &'static Rules,
        flow: Flow,
    ) -> Self {
        debug_assert!(store.get(node).is_some());
        let mut path = CellPath::at(numbering.cell(node.xy()), USUAL_CORNERS);
        path.units = store.get(node).map_or(0, |record| record.g);
        Self {
            path,
            node,
            numbering,
            rules,
            flow,
        }
    }

    /// Gives the path in the order of walking. Do not call this again after that.
    #[inline]
    pub fn advance(&mut self, store: &PagedStore, budget: &mut WorkBudget) -> Poll<CellPath> {
        while !budget.is_spent() {
            budget.spend(1);
            if (0..NODES_PER_STEP).any(|_| self.follow_parent(store).is_none()) {
                let mut path = std::mem::replace(&mut self.path, CellPath::at(IVec2::ZERO, 0));
                if self.flow == Flow::Forward {
                    path.reverse();
                }
                return Poll::Ready(path);
            }
        }
        Poll::Pending
    }

    /// Gives the whole path at once.
    pub fn finish(mut self, store: &PagedStore) -> CellPath {
        WorkBudget::finish(|budget| self.advance(store, budget))
    }

    #[inline]
    fn follow_parent(&mut self, store: &PagedStore) -> Option<()> {
        let record = store.get(self.node)?;
        let [cell, parent] = [self.node, record.parent].map(|node| self.numbering.cell(node.xy()));
        match record.arrival {
            Arrival::Start => return None,
            Arrival::Shortcut => unreachable!("a search over gates unpacks its own path"),
            Arrival::Link => self.path.push(parent, Leg::Link),
            Arrival::Step(_) => {
                let turn = end_of_sweep(self.rules, parent, cell);
                if turn != cell && turn != parent {
                    self.path.push(turn, Leg::Walk);
                }
                self.path.push(parent, Leg::Walk);
            }
        }
        self.node = record.parent;
        Some(())
    }
}

/// Where the way from one cell to another turns, if it takes its sweeping steps first.
#[inline]
pub fn end_of_sweep(rules: &Rules, from: IVec2, to: IVec2) -> IVec2 {
    let span = to - from;
    match rules.movement {
        GridMovement::FourWay => ivec2(from.x, to.y),
        GridMovement::Hex if span.x ^ span.y >= 0 => ivec2(from.x, to.y),
        GridMovement::EightWay(_) | GridMovement::Hex => {
            from + span.signum() * span.abs().min_element()
        }
    }
}
