//! The steps that a holder could take.

use super::local_field::LocalField;
use crate::topology::direction::Direction;
use bevy::math::IVec2;

use super::{
    holder::{Holder, StepKind},
    local_field::UNSEEN,
};
use crate::{
    graph::{links::Flow, view::View, walker_graph::Graph},
    map::cost::CLOSED,
    topology::direction::OFFSETS,
};

#[derive(Clone, Copy)]
pub struct Choice {
    pub to: IVec2,
    pub kind: StepKind,
    pub rank: StepRank,
    /// What the step costs, in units.
    pub units: u64,
    /// The cost to go from there.
    onward: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum StepRank {
    /// Nearer to the holder's own goal.
    Onward,
    /// Out of the leader's way.
    Aside,
    Worst,
}

impl Choice {
    /// The cost of the step and of the way on from it, if the field knows that.
    pub fn total(&self) -> u64 {
        self.onward.saturating_add(self.units)
    }
}

/// The legal steps, each ranked [`StepRank::Onward`] or [`StepRank::Worst`]. A link or a one-way edge
/// is taken only onward: there may be no way back.
pub fn legal_steps(graph: &Graph, holder: &Holder) -> Vec<Choice> {
    let Some(node) = graph.node(holder.at) else {
        return Vec::new();
    };
    let route = holder.route.as_deref();
    let view = route.map_or(View::from(graph), |route| route.view(graph));
    let choice = |to, kind, units| Choice {
        to: graph.cell(to),
        kind,
        rank: StepRank::Worst,
        units,
        onward: holder.cost(graph.cell(to)).unwrap_or(UNSEEN),
    };
    let walks = view.moves(node).map(|direction| {
        let to = node.step(direction);
        let units = graph.length(direction) * u64::from(view.cost(to));
        choice(to, StepKind::Walk, units)
    });
    let edges = graph.links().at(node, Flow::Forward).iter();
    let edges = edges.filter(|edge| {
        view.cost(edge.there) != CLOSED
            && !route.is_some_and(|it| it.has_left_by_link(graph.cell(edge.there)))
    });
    let links = edges.map(|edge| choice(edge.there, StepKind::Link, edge.units));
    let mut choices = Vec::with_capacity(OFFSETS.len());
    choices.extend(walks);
    choices.extend(links);

    if let Some(here) = holder.cost(holder.at) {
        let is_nearer = |choice: &Choice| choice.onward < here;
        let nearer = choices.iter().filter(|choice| is_nearer(choice));
        // Up to one step more than the best way costs.
        let limit = nearer.map(|choice| choice.total() + choice.units).min();
        for choice in &mut choices {
            let is_onward = match limit {
                Some(limit) => is_nearer(choice) && choice.total() <= limit,
                // A link that costs nothing leads no nearer, and may yet be the way on.
                None => choice.total() == here,
            };
            if is_onward {
                choice.rank = StepRank::Onward;
            }
        }
    }
    let one_way = graph.barriers().inward(node);
    // A field that takes the ground for open knows nothing of where such an edge leads.
    let is_sure = |to| {
        route.is_some_and(|it| {
            it.next_from(holder.at) == Some(to)
                || it.field.as_ref().is_some_and(LocalField::is_searched)
        })
    };
    choices.retain(|choice| match choice.kind {
        StepKind::Walk if one_way.has(Direction::towards(choice.to - holder.at)) => {
            choice.rank == StepRank::Onward && is_sure(choice.to)
        }
        StepKind::Walk => true,
        _ => choice.rank == StepRank::Onward,
    });
    choices
}
