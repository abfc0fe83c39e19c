//! The search that fills a holder's local distance field.

use std::task::{Poll, ready};

use bevy::math::{IRect, IVec2};

use super::{
    local_field::{AT_END, BARRED, FieldCosts, LocalField, UNSEEN},
    route::{FieldLane, Reach, Route},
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

/// The size of the window at each try.
const WINDOWS: [Reach; 4] = [
    Reach::new(24, 3),
    Reach::new(32, 8),
    Reach::new(64, 32),
    Reach::new(256, 128),
];
/// The search goes on for this many steps past the holder, as it may be pushed back.
const STEPS_BEHIND: u64 = 3;
/// Clearing this many cells of a window is one step of work.
const CELLS_PER_STEP: usize = 32;

/// The search for one field. It can pause.
#[derive(Default)]
pub struct FieldSearch {
    /// The field of the present attempt, and the costs that it will get.
    field: Option<LocalField>,
    costs: Vec<u64>,
    ignores_fixed: bool,
    open: OpenList,
    lane: FieldLane,
    /// An index into [`WINDOWS`].
    attempt: usize,
    /// The cost at which the search stops, once it has come to the holder.
    horizon: Option<u64>,
}

impl FieldSearch {
    pub fn reset(&mut self, lane: FieldLane) {
        (self.lane, self.attempt) = (lane, 0);
        (self.field, self.ignores_fixed) = (None, false);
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
            let is_fresh = self.field.is_none();
            let field = self.field.get_or_insert_with(|| {
                let is_held = |cell| table.bars(route, area::footprint(cell, graph.profile.size));
                LocalField {
                    ignores_fixed: self.ignores_fixed,
                    ..route.straight_field(at, graph, WINDOWS[self.attempt], is_held)
                }
            });
            if is_fresh {
                budget.spend(area::size(field.window).y.into());
                let covered = area::widened(field.window, graph.profile.size - 1);
                if route.overrides.is_none()
                    && field.window.contains(at)
                    && (route.target.is_none() || field.end + 1 < route.cells.len())
                    && !table.may_have_fixed_owner(covered)
                    && is_plain(graph, field.window)
                {
                    return Poll::Ready(self.field.take());
                }
                self.costs.clear();
                self.costs
                    .resize(area::count(field.window) as usize, UNSEEN);
                budget.spend((self.costs.len() / CELLS_PER_STEP) as u64);
                self.horizon = None;
                self.open.reset(STRAIGHT * u64::from(graph.cheapest()) / 2);
            }
            let end = route.cells[field.end];
            let mut search = Search {
                open: &mut self.open,
                store: &mut WindowStore {
                    field,
                    costs: &mut self.costs,
                    graph,
                    table,
                    route,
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
            field.costs = FieldCosts::Searched(std::mem::take(&mut self.costs));
            let end_is_final = field.link_exit.is_some() || end == route.end();
            let is_hopeless = end_is_final && field.cost(end) != Some(AT_END);
            if field.cost(at).is_some() || !self.try_another_way(is_hopeless) {
                return Poll::Ready(self.field.take());
            }
            if self.lane == FieldLane::Near && self.attempt > 0 {
                return Poll::Ready(None);
            }
        }
    }

    /// Sets up the next attempt, and says whether there is one. If the search `is_hopeless`, a
    /// larger window will not help.
    fn try_another_way(&mut self, is_hopeless: bool) -> bool {
        if self.attempt + 1 < WINDOWS.len() && !is_hopeless {
            self.attempt += 1;
        } else if !self.ignores_fixed {
            (self.attempt, self.ignores_fixed) = (0, true);
        } else {
            return false;
        }
        self.field = None;
        true
    }
}

/// Whether all of the cells are open, and cost the same.
fn is_plain(graph: &Graph, cells: IRect) -> bool {
    let row_start = |y| graph.node(cells.min.with_y(y));
    let cost = row_start(cells.min.y).map(|node| graph.cost(node));
    (cells.min.y..=cells.max.y).all(|y| {
        row_start(y).is_some_and(|node| {
            graph.is_open(node)
                && !graph.is_near_edge(node)
                && Some(graph.cost(node)) == cost
                && graph.stretch(node).1 >= node.x() + cells.width()
        })
    })
}

/// Keeps a search within a field's window, and out of the cells of fixed holders.
struct WindowStore<'a> {
    field: &'a LocalField,
    costs: &'a mut [u64],
    graph: &'a Graph,
    table: &'a ReservationTable,
    route: &'a Route,
    at: IVec2,
}

impl NodeStore for WindowStore<'_> {
    #[inline]
    fn improve(&mut self, node: NodeId, g: u64, next: NodeId, arrival: Arrival) -> bool {
        let cell = self.graph.cell(node);
        let leads_back =
            arrival == Arrival::Link && self.route.has_left_by_link(self.graph.cell(next));
        let Some(index) = self.field.index(cell).filter(|_| !leads_back) else {
            return false;
        };
        let known = self.costs[index];
        let body = || area::footprint(cell, self.graph.profile.size);
        let is_shut = known == UNSEEN
            && !self.field.ignores_fixed
            && cell != self.at
            && self.table.bars(self.route, body());
        self.costs[index] = if is_shut { BARRED } else { known.min(g) };
        !is_shut && g < known
    }

    #[inline]
    fn close(&mut self, node: NodeId, key: u64) -> Option<ClosedNode> {
        let index = self.field.index(self.graph.cell(node))?;
        (self.costs[index] == key).then_some(ClosedNode {
            node,
            g: key,
            key,
            arrival: Arrival::Start,
        })
    }
}
