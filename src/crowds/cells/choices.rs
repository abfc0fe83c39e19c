//! The steps that a holder could take, best first.

use bevy::math::IVec2;

use super::{
    board::Board,
    errand::Chooser,
    holder::{Holder, Id, StepKind},
    round::Round,
};
use crate::{
    graph::{Graph, links::Flow, view::View},
    map::{area, cost::CLOSED},
};

/// To follow a slower holder counts as at most this many steps' delay.
const LONGEST_DELAY: f32 = 4.0;
/// A row of holders is counted no further than this.
const LONGEST_QUEUE: i32 = 16;

#[derive(Clone, Copy)]
pub struct Choice {
    pub to: IVec2,
    pub kind: StepKind,
    pub merit: Merit,
    /// What the step costs, in units.
    units: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Merit {
    /// Nearer to the holder's own goal.
    Onward,
    /// Out of the leader's way.
    Aside,
    Worst,
}

/// The steps that bring a holder nearer to its goal, without much of a detour.
pub fn onward(round: &mut Round, id: Id) -> Vec<Choice> {
    let holder = &round.board[id];
    let mut choices = all(round.graphs[holder.build.walker], holder);
    let next = holder
        .errand
        .as_ref()
        .and_then(|errand| errand.next_from(holder.at));
    let bidden = next.filter(|_| {
        holder
            .errand
            .as_ref()
            .is_some_and(|it| it.chooser == Chooser::Game)
    });
    for choice in choices.iter_mut().filter(|it| Some(it.to) == bidden) {
        choice.merit = Merit::Onward;
    }
    choices.retain(|choice| choice.merit == Merit::Onward);
    round.random.shuffle(&mut choices);
    choices.sort_by_cached_key(|choice| {
        let ahead = round
            .board
            .leaver(choice.to)
            .map(|ahead| &round.board[ahead]);
        let wait = ahead.map_or(0.0, Holder::seconds_until_rest) / holder.step_seconds;
        let delay = (wait.min(LONGEST_DELAY) as u64).saturating_sub(1) * choice.units;
        let total = total_cost(holder, choice).saturating_add(delay);
        let is_taken = round.board.owner(choice.to).is_some();
        let total = if Some(choice.to) == bidden && !is_taken {
            0
        } else {
            total
        };
        (total, is_taken, Some(choice.to) != next)
    });
    choices
}

/// Every step open to a holder whose cell another wants.
pub fn aside(round: &mut Round, id: Id) -> Vec<Choice> {
    let (board, leader) = (round.board, &round.board[round.leader]);
    let holder = &board[id];
    let graph = round.graphs[holder.build.walker];
    let leader_cost = |cell| leader.errand.as_ref()?.cost(cell);
    let leader_next = leader_cost(round.destination(round.leader)).unwrap_or(0);
    let is_in_the_way = |to| {
        let covered = holder.footprint(to);
        let anchors = area::cells(area::anchors(covered, leader.build.size));
        anchors
            .filter_map(leader_cost)
            .any(|cost| cost < leader_next)
    };
    // One that was towed out of a dead end must not go back in ahead of the leader.
    let was_towed = round.towed_by(round.leader) == Some(id);
    let mut choices = all(graph, holder);
    for choice in &mut choices {
        if choice.merit != Merit::Onward || was_towed {
            choice.merit = if is_in_the_way(choice.to) {
                Merit::Worst
            } else {
                Merit::Aside
            };
        }
    }
    round.random.shuffle(&mut choices);
    choices.sort_by_cached_key(|choice| {
        let total = total_cost(holder, choice);
        (
            choice.merit,
            total,
            is_in_the_way(choice.to),
            queue_length(board, graph, holder.at, choice.to),
            choice.units,
        )
    });
    choices
}

/// How many stand in a row from `to` on. To push the shortest row keeps a group round and close.
fn queue_length(board: &Board, graph: &Graph, from: IVec2, to: IVec2) -> i32 {
    let cell = |count| to + (to - from).signum() * count;
    let end = (0..LONGEST_QUEUE).find(|&count| board.owner(cell(count)).is_none());
    end.filter(|&count| graph.is_walkable(cell(count)))
        .unwrap_or(LONGEST_QUEUE)
}

/// The cost of a step and of the way on from it, if the guide knows that.
fn total_cost(holder: &Holder, choice: &Choice) -> u64 {
    let onward = holder
        .errand
        .as_ref()
        .and_then(|errand| errand.cost(choice.to));
    onward.map_or(u64::MAX, |cost| cost + choice.units)
}

/// The legal steps, each marked [`Merit::Onward`] or [`Merit::Worst`]. A link is taken only onward:
/// there may be no way back.
pub fn all(graph: &Graph, holder: &Holder) -> Vec<Choice> {
    let Some(spot) = graph.spot(holder.at) else {
        return Vec::new();
    };
    let errand = holder.errand.as_deref();
    let view = errand.map_or(View::from(graph), |errand| errand.view(graph));
    let choice = |to, kind, units| Choice {
        to: graph.cell(to),
        kind,
        merit: Merit::Worst,
        units,
    };
    let walks = view.moves(spot).map(|direction| {
        let to = spot.step(direction);
        choice(
            to,
            StepKind::Walk,
            graph.length(direction) * u64::from(view.cost(to)),
        )
    });
    let hops = graph.links().at(spot, Flow::Forward).iter();
    let hops = hops.filter(|hop| view.cost(hop.there) != CLOSED);
    let links = hops.map(|hop| choice(hop.there, StepKind::Link, hop.units));
    let mut choices: Vec<_> = walks.chain(links).collect();

    if let Some(errand) = errand
        && let Some(here) = errand.cost(holder.at)
    {
        let is_nearer = |choice: &Choice| errand.cost(choice.to).is_some_and(|cost| cost < here);
        let nearer = choices.iter().filter(|choice| is_nearer(choice));
        // Up to one step more than the best way costs.
        let limit = nearer
            .map(|choice| total_cost(holder, choice) + choice.units)
            .min();
        for choice in &mut choices {
            if is_nearer(choice) && Some(total_cost(holder, choice)) <= limit {
                choice.merit = Merit::Onward;
            }
        }
    }
    choices.retain(|choice| choice.kind == StepKind::Walk || choice.merit == Merit::Onward);
    choices
}
