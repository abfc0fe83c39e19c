//! Every cell within a cost.

use bevy::math::IVec2;

use super::path_query::PathQuery;
use crate::{
    graph::{links::Flow, view::View},
    map::cost,
    search::{
        cell_path::CellPath,
        dijkstra::Dijkstra,
        error::{PathError, check_amount},
    },
    work::budget::WorkBudget,
};

/// Every cell that can be reached within a cost, with a cheapest path to each. It comes from
/// [`NavGrid::movement_range`](crate::NavGrid::movement_range), and does not follow later edits.
pub struct MovementRange(Dijkstra);

impl MovementRange {
    pub(crate) fn new(query: PathQuery, start: IVec2, max_cost: f32) -> Result<Self, PathError> {
        let (graph, options) = (&query.layer.graph, query.options);
        let limit = cost::limit_to_units(check_amount(max_cost)?).min(options.cost_limit());
        let seed = query.checked_start(start)?;
        let overrides = query.overrides_from(start, None);
        let mut dijkstra = Dijkstra::new(graph, &query.layer.pool, [seed], Flow::Forward, limit);
        WorkBudget::finish(|budget| dijkstra.fill(View::new(graph, &overrides), budget));
        Ok(Self(dijkstra))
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
        let (_, record) = self.0.at(cell)?;
        Some(cost::from_units(record.g))
    }

    /// A cheapest path to a cell in range.
    pub fn path_to(&self, cell: IVec2) -> Option<CellPath> {
        self.0.path(cell)
    }
}
