//! The search that fills a holder's local distance field.

use std::task::{Poll, ready};

use bevy::math::IVec2;

use super::{
    local_field::{AT_END, BARRED, LocalField, UNSEEN},
    route::{Lane, Route},
    table::ReservationTable,
};
use crate::{
    graph::{links::Flow, node::NodeId, walker_graph::Graph},
    map::cost::STRAIGHT,
    search::{
        best_first::{Arrival, ByCost, ClosedNode, NodeStore, Search, Visit},
        open_list::OpenList,
        steps::{Pruning, Steps},
    },
    topology::area,
    work::budget::WorkBudget,
};

/// How many cells of the path a window covers, and how far it extends beyond them, at each try.
const WINDOWS: [(usize, i32); 4] = [(24, 3), (32, 8), (64, 32), (256, 128)];
/// The search goes on for this many steps past the holder, as it may be pushed back.
const STEPS_BEHIND: u64 = 3;
/// Clearing this many cells of a window is one step of work.
const CELLS_PER_STEP: usize = 32;

/// The search for one field. It can pause.
#[derive(Default)]
pub struct FieldSearch {
    field: LocalField,
    open: OpenList,
    lane: Lane,
    /// An index into [`WINDOWS`].
    attempt: usize,
    /// The cost at which the search stops, once it has come to the holder.
    horizon: Option<u64>,
}

impl FieldSearch {
    pub fn reset(&mut self, lane: Lane) {
        (self.lane, self.attempt) = (lane, 0);
        self.field = LocalField::default();
    }

    /// Fills the field. If no window holds a way from `at`, the field has no cost for that cell.
    /// `None` if it takes a larger window than the lane allows.
    pub fn run(
        &mut self,
        at: IVec2,
        route: &Route,
        graph: &Graph,
        table: &ReservationTable,
        budget: &mut WorkBudget,
    ) -> Poll<Option<LocalField>> {
        loop {
            let is_fresh = self.field.costs.is_empty();
            if is_fresh {
                self.open_window(at, route, graph, table);
                budget.spend((self.field.costs.len() / CELLS_PER_STEP) as u64);
            }
            let end = route.cells[self.field.end];
            let mut search = Search {
                open: &mut self.open,
                store: &mut WindowStore {
                    field: &mut self.field,
                    graph,
                    table,
                    at,
                },
                priority: &ByCost,
            };
            if is_fresh && let Some(end) = graph.node(end).filter(|&end| graph.is_open(end)) {
                search.offer(end, AT_END, end, Arrival::Start);
            }
            let steps = Steps::new(route.view(graph), Flow::Backward, Pruning::None);
            let horizon = &mut self.horizon;
            ready!(search.run(&steps, budget, |reached| {
                if graph.cell(reached.node) == at {
                    let step = STRAIGHT * u64::from(graph.cost(reached.node));
                    *horizon = Some(reached.g + STEPS_BEHIND * step);
                }
                match *horizon {
                    Some(horizon) if reached.g > horizon => Visit::Stop(()),
                    _ => Visit::Expand,
                }
            }));
            if self.field.cost(at).is_some() || !self.try_another_way(route, end) {
                return Poll::Ready(Some(std::mem::take(&mut self.field)));
            }
            if self.lane == Lane::Near && self.attempt > 0 {
                return Poll::Ready(None);
            }
        }
    }

    fn open_window(&mut self, at: IVec2, route: &Route, graph: &Graph, table: &ReservationTable) {
        let (length, margin) = WINDOWS[self.attempt];
        let is_held = |cell| table.has_fixed_owner(area::footprint(cell, graph.profile.size));
        let (end, link_exit) = route.stretch(length, is_held);
        let stretch = route.cells[route.passed..=end].iter().copied();
        let covered = area::around(stretch.chain([at])).unwrap_or_default();
        let field = &mut self.field;
        field.window = area::widened(covered, margin).intersect(graph.bounds());
        let cells = area::count(field.window) as usize;
        field.costs.resize(cells, UNSEEN);
        (field.end, field.link_exit) = (end, link_exit);
        self.horizon = None;
        self.open.reset(STRAIGHT * u64::from(graph.cheapest()) / 2);
    }

    /// Sets up the next attempt, and says whether there is one.
    fn try_another_way(&mut self, route: &Route, end: IVec2) -> bool {
        let end_is_final = self.field.link_exit.is_some() || end == route.end();
        let end_is_shut = self.field.index(end).map(|end| self.field.costs[end]) != Some(AT_END);
        if self.attempt + 1 < WINDOWS.len() && !(end_is_final && end_is_shut) {
            self.attempt += 1;
        } else if !self.field.ignores_fixed {
            (self.attempt, self.field.ignores_fixed) = (0, true);
        } else {
            return false;
        }
        self.field.costs.clear();
        true
    }
}

/// Keeps a search within a field's window, and out of the cells of fixed holders.
struct WindowStore<'a> {
    field: &'a mut LocalField,
    graph: &'a Graph,
    table: &'a ReservationTable,
    at: IVec2,
}

impl NodeStore for WindowStore<'_> {
    #[inline]
    fn improve(&mut self, node: NodeId, g: u64, _: NodeId, _: Arrival) -> bool {
        let cell = self.graph.cell(node);
        let Some(index) = self.field.index(cell) else {
            return false;
        };
        let known = self.field.costs[index];
        let body = || area::footprint(cell, self.graph.profile.size);
        let is_shut = known == UNSEEN
            && !self.field.ignores_fixed
            && cell != self.at
            && self.table.has_fixed_owner(body());
        self.field.costs[index] = if is_shut { BARRED } else { known.min(g) };
        !is_shut && g < known
    }

    #[inline]
    fn close(&mut self, node: NodeId, key: u64) -> Option<ClosedNode> {
        let index = self.field.index(self.graph.cell(node))?;
        (self.field.costs[index] == key).then_some(ClosedNode {
            node,
            g: key,
            key,
            arrival: Arrival::Start,
        })
    }
}
