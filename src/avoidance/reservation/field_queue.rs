//! The holders that wait for a field.
//!
//! Most fields need only the smallest window, and one that needs the largest costs a hundred times
//! as much. So those wait in a lane of their own, and the two lanes take turns.

use std::{
    collections::VecDeque,
    task::{Poll, ready},
};

use bevy::math::IVec2;

use super::{
    field_search::FieldSearch,
    holder::HolderId,
    local_field::LocalField,
    route::{FieldLane, FieldState},
    table::ReservationTable,
};
use crate::{graph::walker_graph::Graph, work::budget::WorkBudget};

/// The steps of work in one turn of a lane.
const TURN_STEPS: u64 = 512;

#[derive(Default)]
pub struct FieldQueue {
    lanes: [LaneQueue; 2],
    turn: FieldLane,
}

#[derive(Default)]
struct LaneQueue {
    /// `search` works for the first, from `searched_from`.
    waiting: VecDeque<HolderId>,
    searched_from: Option<IVec2>,
    search: FieldSearch,
}

/// What the search for one holder came to.
pub struct Searched<Field = LocalField> {
    pub id: HolderId,
    pub from: IVec2,
    pub field: Field,
}

impl FieldQueue {
    pub fn is_empty(&self) -> bool {
        self.lanes.iter().all(|lane| lane.waiting.is_empty())
    }

    pub fn join_outdated(&mut self, table: &mut ReservationTable) {
        for (id, holder) in table.iter_mut() {
            if let Some(route) = &mut holder.route
                && route.field_state == FieldState::Outdated
            {
                route.field_state = FieldState::Queued(FieldLane::Near);
                self.lanes[FieldLane::Near as usize].waiting.push_back(id);
            }
        }
        if !self.is_empty() {
            table.note_fixed();
        }
    }

    /// To be called when a holder's route is replaced or removed. A search that has begun loses its
    /// place, or a route that keeps changing would hold up its lane for ever.
    pub fn drop_search(&mut self, id: HolderId) {
        for lane in &mut self.lanes {
            if lane.waiting.front() == Some(&id) && lane.searched_from.is_some() {
                lane.move_on();
            }
        }
    }

    /// Searches until a field is done. `None` if nobody waits, or the budget is spent.
    pub fn next_field(
        &mut self,
        table: &mut ReservationTable,
        graphs: &[&Graph],
        budget: &mut WorkBudget,
    ) -> Option<Searched> {
        while !self.is_empty() && !budget.is_spent() {
            let lane = self.turn;
            self.turn = lane.other();
            let queue = &mut self.lanes[lane as usize];
            let turn = budget.lend(TURN_STEPS, |budget| queue.work(lane, table, graphs, budget));
            let Poll::Ready(Searched { id, from, field }) = turn else {
                continue;
            };
            if let Some(field) = field {
                return Some(Searched { id, from, field });
            }
            if let Some(route) = &mut table[id].route {
                (route.field_state, route.is_detour) = (FieldState::Queued(FieldLane::Wide), true);
                self.lanes[FieldLane::Wide as usize].waiting.push_back(id);
            }
        }
        None
    }
}

impl LaneQueue {
    /// Works for the first holder that still waits in this lane.
    fn work(
        &mut self,
        lane: FieldLane,
        table: &ReservationTable,
        graphs: &[&Graph],
        budget: &mut WorkBudget,
    ) -> Poll<Searched<Option<LocalField>>> {
        while let Some(&id) = self.waiting.front() {
            if let Some(holder) = table.get(id)
                && let Some(route) = holder.route.as_deref()
                && route.field_state == FieldState::Queued(lane)
            {
                let from = *self.searched_from.get_or_insert_with(|| {
                    self.search.reset(lane);
                    holder.at
                });
                let graph = graphs[holder.spec.walker];
                let field = ready!(self.search.run(from, route, graph, table, budget));
                self.move_on();
                return Poll::Ready(Searched { id, from, field });
            }
            self.move_on();
        }
        Poll::Pending
    }

    fn move_on(&mut self) {
        self.searched_from = None;
        self.waiting.pop_front();
    }
}
