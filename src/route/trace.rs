//! Reads a path back from a search's nodes.

use bevy::math::{IVec2, ivec2};

use super::cell_path::{CellPath, Leg};
use crate::{
    graph::{links::Flow, rules::Rules, spot::Spot},
    map::movement::GridMovement,
    meter::{Meter, Progress},
    search::{Arrival, nodes::Nodes},
};

const NODES_PER_STEP: usize = 4;
const USUAL_CORNERS: usize = 32;

/// Follows parents from a node to where the search began.
pub struct Trace {
    path: CellPath,
    spot: Spot,
    /// The cell of spot (0, 0).
    offset: IVec2,
    rules: &'static Rules,
    flow: Flow,
}

impl Trace {
    /// `spot` has a node.
    #[inline]
    pub fn new(
        nodes: &Nodes,
        spot: Spot,
        offset: IVec2,
        rules: &'static Rules,
        flow: Flow,
    ) -> Self {
        let mut path = CellPath::at(spot.xy() + offset, USUAL_CORNERS);
        path.units = nodes.get(spot).map_or(0, |node| node.g);
        Self {
            path,
            spot,
            offset,
            rules,
            flow,
        }
    }

    /// Gives the path in the order of walking. Call it no more once it is done.
    #[inline]
    pub fn advance(&mut self, nodes: &Nodes, meter: &mut Meter) -> Progress<CellPath> {
        while !meter.is_spent() {
            meter.spend(1);
            if (0..NODES_PER_STEP).any(|_| self.follow_parent(nodes).is_none()) {
                let mut path = std::mem::replace(&mut self.path, CellPath::at(IVec2::ZERO, 0));
                if self.flow == Flow::Forward {
                    path.reverse();
                }
                return Progress::Done(path);
            }
        }
        Progress::Paused
    }

    #[inline]
    fn follow_parent(&mut self, nodes: &Nodes) -> Option<()> {
        let node = nodes.get(self.spot)?;
        let (cell, parent) = (self.spot.xy() + self.offset, node.parent.xy() + self.offset);
        match node.arrival {
            Arrival::Start => return None,
            Arrival::Link => self.path.push(parent, Leg::Link),
            Arrival::Step(_) => {
                let turn = end_of_sweep(self.rules, parent, cell);
                if turn != cell && turn != parent {
                    self.path.push(turn, Leg::Walk);
                }
                self.path.push(parent, Leg::Walk);
            }
        }
        self.spot = node.parent;
        Some(())
    }
}

/// Where the way from one cell to another turns, if it takes its sweeping steps first.
#[inline]
pub fn end_of_sweep(rules: &Rules, from: IVec2, to: IVec2) -> IVec2 {
    let span = to - from;
    match rules.movement {
        GridMovement::FourWay => ivec2(from.x, to.y),
        GridMovement::EightWay(_) => from + span.signum() * span.abs().min_element(),
    }
}
