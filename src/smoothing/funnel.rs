//! Pulls a path taut, with bends on cell centres.
//!
//! In each row the path runs through a stretch of cells of one cost. Where two stretches overlap,
//! the line may cross between their rows anywhere. The shortest line through those gates stays on
//! ground of that cost, half a cell from its edge.

use crate::{
    graph::{node::NodeId, view::View},
    map::cost::CLOSED,
    topology::direction::Direction,
};

/// The line is pinned after this many rows, which bounds the work of one pull.
const MOST_ROWS: usize = 1024;
const USUAL_ROWS: usize = 120;

/// A first and a last x.
type XRange = (i32, i32);

pub struct Funnel {
    /// How far the cell path has been walked.
    at: NodeId,
    /// The last point of the line.
    apex: NodeId,
    /// Where the row of `at` could be entered, and from which side. Absent in the apex's own row.
    gate: Option<(XRange, i32)>,
    /// Where the line may pass each row between the apex and `at`.
    portals: Vec<XRange>,
}

impl Funnel {
    pub fn new(start: NodeId) -> Self {
        Self {
            at: start,
            apex: start,
            gate: None,
            portals: Vec::with_capacity(USUAL_ROWS),
        }
    }

    /// Follows one straight leg of the cell path, and emits the points that are settled.
    #[inline]
    pub fn walk_to(&mut self, view: View, end: NodeId, emit: &mut impl FnMut(NodeId)) {
        let direction = Direction::towards(end.xy() - self.at.xy());
        let rise = direction.offset().y;
        let weighted = !view.graph.has_one_cost() || view.overrides.is_some();
        // A sliced search may find cells of its path closed by now.
        let ground = |node| match weighted {
            true => view.cost(node),
            false => view.graph.is_open(node).into(),
        };
        let (mut stretch, mut cost) = (view.stretch(self.at), ground(self.at));
        while self.at != end {
            if rise == 0 {
                self.at = NodeId::new(end.x().clamp(stretch.0, stretch.1), end.y());
                if self.at == end {
                    break;
                }
            }
            let next = self.at.step(direction);
            let behind = std::mem::replace(&mut stretch, view.stretch(next));
            let gate = (behind.0.max(stretch.0), behind.1.min(stretch.1));
            let (left, right) = (self.at.x().min(next.x()), self.at.x().max(next.x()));
            let is_even = std::mem::replace(&mut cost, ground(next)) == cost && cost != CLOSED;
            if is_even
                && !view.graph.is_near_edge(next)
                && !view.graph.is_near_edge(self.at)
                && gate.0 <= left
                && right <= gate.1
            {
                self.cross(gate, rise, emit);
                self.at = next;
            } else {
                // The cost changes, an edge is near, or a corner is cut: this step stays as it is.
                self.pin(emit);
                self.at = next;
                self.bend_at(next, emit);
            }
        }
    }

    /// Leaves the row of `at` through `gate`.
    #[inline]
    fn cross(&mut self, gate: XRange, rise: i32, emit: &mut impl FnMut(NodeId)) {
        let portal = self.gate.filter(|&(_, entered)| entered == rise);
        match portal.map(|(entry, _)| (entry.0.max(gate.0), entry.1.min(gate.1))) {
            Some(portal) if portal.0 <= portal.1 && self.portals.len() < MOST_ROWS => {
                self.portals.push(portal);
            }
            _ => {
                self.pull(emit);
                let x = self.apex.x().clamp(gate.0, gate.1);
                self.bend_at(NodeId::new(x, self.at.y()), emit);
            }
        }
        self.gate = Some((gate, rise));
    }

    /// Makes the line pass through the cell that the path has come to.
    #[inline]
    pub fn pin(&mut self, emit: &mut impl FnMut(NodeId)) {
        self.pull(emit);
        self.bend_at(self.at, emit);
    }

    #[inline]
    fn bend_at(&mut self, node: NodeId, emit: &mut impl FnMut(NodeId)) {
        if std::mem::replace(&mut self.apex, node) != node {
            emit(node);
        }
    }

    /// Brings the apex into the row of `at`, as near to it as that row can be entered.
    fn pull(&mut self, emit: &mut impl FnMut(NodeId)) {
        let Some(((first, last), rise)) = self.gate.take() else {
            return;
        };
        let end = self.at.x().clamp(first, last);
        self.portals.push((end, end));
        let mut passed = 0;
        while passed < self.portals.len() {
            let (run, rows) = first_bend(&self.portals[passed..], self.apex.x());
            passed += rows as usize;
            let bend = NodeId::new(self.apex.x() + run, self.apex.y() + rows * rise);
            self.bend_at(bend, emit);
        }
        self.portals.clear();
    }
}

/// The columns and rows from `x` to the first bend of the shortest line through `portals`.
#[inline]
fn first_bend(portals: &[XRange], x: i32) -> (i32, i32) {
    let (mut low, mut high) = ((portals[0].0 - x, 1), (portals[0].1 - x, 1));
    for (&(first, last), rows) in portals[1..].iter().zip(2..) {
        let (first, last) = (first - x, last - x);
        if first * high.1 > high.0 * rows {
            return high;
        }
        if last * low.1 < low.0 * rows {
            return low;
        }
        if first * low.1 >= low.0 * rows {
            low = (first, rows);
        }
        if last * high.1 <= high.0 * rows {
            high = (last, rows);
        }
    }
    low
}
