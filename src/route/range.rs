//! Every cell within a cost.

use bevy::math::IVec2;

use super::{
    Question,
    cell_path::CellPath,
    error::{PathError, check_amount},
    flood::Flood,
    planner::checked_start,
};
use crate::{
    graph::{links::Flow, view::View},
    map::cost,
    meter::Meter,
};

/// Every cell that can be reached within a cost, with a cheapest path to each. It comes from
/// [`NavGrid::movement_range`](crate::NavGrid::movement_range), and does not follow later edits.
pub struct MovementRange(Flood);

impl MovementRange {
    pub(crate) fn new(question: Question, start: IVec2, max_cost: f32) -> Result<Self, PathError> {
        let (graph, options) = (&question.atlas.graph, question.options);
        let limit = cost::limit_to_units(check_amount(max_cost)?).min(options.cost_limit());
        let seed = checked_start(question, start)?;
        let overlay = options.overlay(graph, [start]);
        let overlay = overlay.as_deref();
        let mut flood = Flood::new(graph, [seed], Flow::Forward, limit);
        Meter::finish(|meter| flood.fill(View { graph, overlay }, meter));
        Ok(Self(flood))
    }

    /// Each cell with its cost, the start included, in no particular order.
    pub fn cells(&self) -> impl Iterator<Item = (IVec2, f32)> {
        let cells = self.0.cells();
        cells.map(|(cell, units)| (cell, cost::from_units(units)))
    }

    /// Whether the cell is in range.
    pub fn contains(&self, cell: IVec2) -> bool {
        self.0.at(cell).is_some()
    }

    /// What it costs to get to a cell in range.
    pub fn cost_to(&self, cell: IVec2) -> Option<f32> {
        self.0.at(cell).map(|(_, node)| cost::from_units(node.g))
    }

    /// A cheapest path to a cell in range.
    pub fn path_to(&self, cell: IVec2) -> Option<CellPath> {
        self.0.path(cell)
    }
}
