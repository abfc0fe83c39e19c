//! Orders a holder's steps, best first.

use bevy::math::IVec2;

use super::{
    choices::{Choice, StepRank, legal_steps},
    holder::{Holder, HolderId},
    pibt::Pibt,
    route::Route,
    table::ReservationTable,
};
use crate::{graph::walker_graph::Graph, topology::area};

/// To follow a slower holder counts as at most this many steps' delay.
const LONGEST_DELAY: f32 = 4.0;
/// A row of holders is counted no further than this.
const LONGEST_QUEUE: i32 = 16;

impl Pibt<'_> {
    /// The steps that bring a holder nearer to its goal, without much of a detour.
    pub fn onward_steps(&mut self, id: HolderId) -> Vec<Choice> {
        let holder = &self.table[id];
        let mut choices = legal_steps(self.graphs[holder.spec.walker], holder);
        let route = holder.route.as_deref();
        let next = route.and_then(|route| route.next_from(holder.at));
        let prescribed = next.filter(|_| route.is_some_and(Route::keeps_to_path));
        for choice in choices.iter_mut().filter(|it| Some(it.to) == prescribed) {
            choice.rank = StepRank::Onward;
        }
        choices.retain(|choice| choice.rank == StepRank::Onward);
        self.random.shuffle(&mut choices);
        choices.sort_by_cached_key(|choice| {
            let ahead = self.table.leaver(choice.to).map(|ahead| &self.table[ahead]);
            let wait = ahead.map_or(0.0, Holder::seconds_until_rest) / holder.step_seconds;
            let delay = (wait.min(LONGEST_DELAY) as u64).saturating_sub(1) * choice.units;
            let total = choice.total().saturating_add(delay);
            let is_taken = self.table.owner(choice.to).is_some();
            let is_first = Some(choice.to) == prescribed && !is_taken;
            let total = if is_first { 0 } else { total };
            (total, is_taken, Some(choice.to) != next)
        });
        choices
    }

    /// Every step open to a holder whose cell another wants.
    pub fn steps_aside(&mut self, id: HolderId) -> Vec<Choice> {
        let (table, leader) = (self.table, &self.table[self.leader]);
        let holder = &table[id];
        let graph = self.graphs[holder.spec.walker];
        let leader_cost = |cell| leader.cost(cell);
        let leader_next = leader_cost(self.destination(self.leader)).unwrap_or(0);
        let is_in_the_way = |to| {
            let covered = holder.footprint(to);
            let anchors = area::cells(area::anchors(covered, leader.spec.size));
            anchors
                .filter_map(leader_cost)
                .any(|cost| cost < leader_next)
        };
        // A swap partner that has left a dead end must not go back in ahead of the leader.
        let was_partner = self.partner_of(self.leader) == Some(id);
        let mut choices = legal_steps(graph, holder);
        for choice in &mut choices {
            if choice.rank != StepRank::Onward || was_partner {
                choice.rank = match is_in_the_way(choice.to) {
                    true => StepRank::Worst,
                    false => StepRank::Aside,
                };
            }
        }
        self.random.shuffle(&mut choices);
        choices.sort_by_cached_key(|choice| {
            let (total, obstructs) = (choice.total(), is_in_the_way(choice.to));
            let queue = queue_length(table, graph, holder.at, choice.to);
            (choice.rank, total, obstructs, queue, choice.units)
        });
        choices
    }
}

/// How many holders stand in a row from `to` on. Pushing the shortest row keeps a group compact.
fn queue_length(table: &ReservationTable, graph: &Graph, from: IVec2, to: IVec2) -> i32 {
    let cell = |count| to + (to - from).signum() * count;
    let end = (0..LONGEST_QUEUE).find(|&count| table.owner(cell(count)).is_none());
    end.filter(|&count| graph.is_walkable(cell(count)))
        .unwrap_or(LONGEST_QUEUE)
}
