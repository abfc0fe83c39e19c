//! The part of the grid in which an edit can matter to a path.

use bevy::math::{IRect, IVec2};

use super::{footprint::Footprint, via::Remainder};
use crate::{
    graph::walker_graph::Graph,
    grid::{nav_grid::WalkerKind, walker_view::WalkerView},
    map::{
        cost::Cost,
        journal::{Edit, Revision},
    },
    query::goal::Goal,
    request::path::Plan,
    topology::area,
};

/// Walls further than this from a line never break it, however large the radius. In cells.
pub const LARGEST_GUARDED_RADIUS: f32 = 4.0;
/// An agent that is pushed about may be this many cells off its line.
const PUSH_MARGIN: i32 = 3;

/// What an opening could do for a path.
#[derive(Clone, Copy, Debug, Default)]
pub enum Gain {
    /// Nothing, as the path was not chosen for its cost.
    #[default]
    None,
    /// Make a cheaper way to one of these cells.
    ToCells(IRect),
    /// The same, and edits among these cells change which of them count as the goal.
    ToZone(IRect),
    /// Anything, as the path ends short of its goal.
    Any,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct PathBounds {
    /// The cells on which a wall or a higher cost could matter.
    pub footprint: Footprint,
    pub gain: Gain,
    /// The index of the kind of walker.
    pub kind: usize,
    /// What was left of the path when that was last worked out.
    pub rest: Remainder,
    pub proof: Proof,
}

/// Since when a path has been a cheapest one, even with each cell at its lowest cost since then.
#[derive(Clone, Copy, Debug, Default)]
pub struct Proof {
    since: Revision,
    /// The edition of the tables and the lowest cost, on which lower bounds depend.
    basis: (u32, Cost),
    /// The search avoided no cells and had no extra costs.
    pub is_unhindered: bool,
    /// The path is a cheapest one in the base graph of the tables too, so no wall has diverted it.
    pub is_for_base: bool,
}

impl Proof {
    /// For a path that is a cheapest one now.
    pub fn new(walker: WalkerView, is_unhindered: bool) -> Self {
        Self {
            since: walker.grid.version().revision(),
            basis: basis(walker),
            is_unhindered,
            is_for_base: false,
        }
    }

    /// Makes this the proof for a path that is a cheapest one in the base graph of this kind's tables.
    pub fn extend_to_base(&mut self, kind: &WalkerKind) {
        (self.since, self.is_for_base) = (self.since.min(kind.tables_since), true);
    }

    /// Whether the edit only brings back what the path has already been measured against.
    #[inline]
    pub fn covers(self, edit: &Edit) -> bool {
        self.is_unhindered && edit.restores >= Some(self.since)
    }

    /// Whether today's lower bounds hold for every state of the grid since the proof.
    #[inline]
    pub fn has_same_bounds(self, walker: WalkerView) -> bool {
        self.basis == basis(walker)
    }
}

#[inline]
fn basis(walker: WalkerView) -> (u32, Cost) {
    (walker.layer.edition, walker.graph().cheapest())
}

impl Gain {
    /// Whether an edit of these cells can change which cells count as the goal.
    #[inline]
    pub fn shifts_with(self, cells: IRect) -> bool {
        matches!(self, Self::ToZone(zone) if area::overlap(zone, cells).is_some())
    }

    pub fn towards(goal: &Goal, graph: &Graph) -> Self {
        match (
            goal,
            goal.zones(graph.profile.size, graph.shape())
                .filter_map(|it| graph.addresses().clip(it))
                .reduce(|a, b| a.union(b)),
        ) {
            (_, None) if goal.is_picked() => Self::None,
            (_, None) => Self::Any,
            (Goal::Cell(_) | Goal::AnyOf(_), Some(cells)) => Self::ToCells(cells),
            (_, Some(zone)) => Self::ToZone(zone),
        }
    }
}

impl PathBounds {
    pub fn new(plan: &Plan, graph: &Graph, gain: Gain, proof: Proof) -> Self {
        let gain = if plan.cells.is_partial() {
            Gain::Any
        } else {
            gain
        };
        let mut last = graph.shape().cell_at(plan.line.points[0]);
        let line = plan.line.points.iter().map(|&point| {
            let cell = graph.shape().cell_at(point);
            (std::mem::replace(&mut last, cell), cell)
        });
        let legs = line.chain(plan.cells.legs().map(|(from, to, _)| (from, to)));
        let zone = match gain {
            Gain::ToZone(zone) => Some(zone),
            _ => None,
        };
        let margin = plan.radius.min(LARGEST_GUARDED_RADIUS) as i32 + PUSH_MARGIN;
        let body = IVec2::splat(graph.profile.size - 1);
        let areas = legs
            .map(|(from, to)| IRect::from_corners(from, to))
            .chain(zone);
        let areas = areas.map(|IRect { min, max }| IRect {
            min: min - margin,
            max: max + margin + body,
        });
        Self {
            footprint: Footprint::new(graph.addresses().bounds, areas),
            gain,
            kind: plan.kind,
            rest: Remainder {
                from: plan.cells.start(),
                units: plan.cells.units,
            },
            proof,
        }
    }
}
