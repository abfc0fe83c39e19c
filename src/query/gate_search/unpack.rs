//! Turns a way by shortcuts into a path, and checks it against the grid as it is.

use super::successors::{ChunkUses, cell_of};
use crate::{
    accel::hierarchy::{
        clique::StepRun,
        gate_graph::{GateGraph, GateId},
    },
    graph::{node::NodeId, view::View, walker_graph::Graph},
    map::cost::CLOSED,
    search::{
        best_first::Arrival,
        cell_path::{CellPath, Leg},
        paged_store::PagedStore,
    },
    topology::direction::Direction,
    work::budget::WorkBudget,
};

const CHECKED_PER_STEP: usize = 4;
const CORNERS_PER_HOP: usize = 4;

/// The path to `end`, if it costs what its shortcuts do. If not, the cells at fault.
pub fn path_to(
    end: NodeId,
    store: &PagedStore,
    uses: &ChunkUses,
    gates: &GateGraph,
    base: &Graph,
    view: View,
    budget: &mut WorkBudget,
) -> Result<CellPath, Vec<NodeId>> {
    let back = std::iter::successors(store.get(end).map(|it| (end, it)), |&(_, record)| {
        let parent = store
            .get(record.parent)
            .filter(|_| record.arrival != Arrival::Start)?;
        Some((record.parent, parent))
    });
    let hops: Vec<_> = back.collect();
    let start = cell_of(gates, hops.last().map_or(end, |it| it.0));
    let mut check = PathCheck {
        view,
        base,
        path: CellPath::at(base.cell(start), CORNERS_PER_HOP * hops.len()),
        at: start,
        faults: Vec::new(),
        moves: 0,
    };
    let mut runs = Vec::new();
    for pair in hops.windows(2).rev() {
        let [(to, record), (from, before)] = [pair[0], pair[1]];
        let is_walked = match (record.arrival, from.number().zip(to.number())) {
            (Arrival::Step(direction), _) => {
                check.walk(direction, 1, false);
                true
            }
            (Arrival::Shortcut, Some(ends)) => {
                route(gates, uses, ends, record.g - before.g, &mut runs).is_some()
            }
            _ => check.cross(cell_of(gates, to)).is_some(),
        };
        runs.drain(..)
            .for_each(|run| check.walk(run.direction(), run.steps(), true));
        if !is_walked {
            // An edit during the search has taken that way.
            return Err(Vec::new());
        }
    }
    budget.spend((check.moves / CHECKED_PER_STEP) as u64);
    if check.faults.is_empty() {
        Ok(check.path)
    } else {
        Err(check.faults)
    }
}

/// Fills `runs` with a shortcut between two gates that costs at most `units`.
fn route(
    gates: &GateGraph,
    uses: &ChunkUses,
    (from, to): (GateId, GateId),
    units: u64,
    runs: &mut Vec<StepRun>,
) -> Option<()> {
    gates
        .ports(from)
        .iter()
        .filter(|it| !uses.is_opened(it.chunk))
        .find_map(|port| {
            let end = gates.ports(to).iter().find(|it| it.chunk == port.chunk)?;
            let (place, end) = (usize::from(port.place), usize::from(end.place));
            let clique = gates
                .chunk(port.chunk)
                .clique
                .as_ref()
                .filter(|it| place < it.gates())?;
            clique
                .shortcuts(place, true)
                .find(|it| it.to == end && it.units <= units)?;
            clique.find_route(place, runs, |shortcut, _| {
                (shortcut.to == end).then_some(())
            })
        })
}

/// Adds up a path at the query's own costs.
struct PathCheck<'a> {
    view: View<'a>,
    base: &'a Graph,
    path: CellPath,
    at: NodeId,
    /// The ends of the steps that are closed, or cost more than the search took them to.
    faults: Vec<NodeId>,
    moves: usize,
}

impl PathCheck<'_> {
    /// It reads only costs, as each further array misses the cache once in every row.
    #[inline]
    fn walk(&mut self, direction: Direction, steps: i32, was_priced_in_base: bool) {
        let (view, base) = (self.view, self.base);
        for _ in 0..steps {
            let (at, next) = (self.at, self.at.step(direction));
            let (cost, is_open) = (view.cost(next), |turn| {
                u8::from(view.cost(at.step(direction.turned(turn))) != CLOSED)
            });
            let is_legal = cost != CLOSED
                && !view.barred(at).has(direction)
                && (!direction.is_diagonal()
                    || base
                        .rules
                        .movement
                        .allows_diagonal(is_open(1) + is_open(-1)));
            if !is_legal || (was_priced_in_base && cost > base.cheapest() && cost > base.cost(next))
            {
                self.faults.push(next);
            }
            self.path.units += base.length(direction) * u64::from(cost);
            self.at = next;
        }
        self.moves += steps as usize;
        self.path.push(base.cell(self.at), Leg::Walk);
    }

    fn cross(&mut self, to: NodeId) -> Option<()> {
        self.path.units += self.view.graph.links().cost(self.at, to)?;
        self.path.push(self.base.cell(to), Leg::Link);
        self.at = to;
        Some(())
    }
}
