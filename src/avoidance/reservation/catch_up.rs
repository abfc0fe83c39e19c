//! Brings the holders of a grid in step with its edits.

use super::{holder::StepKind, holders::GridHolders};
use crate::{
    grid::nav_grid::NavGrid,
    search::cell_path::{Leg, move_cost},
    topology::area,
};

impl GridHolders {
    /// Takes account of the edits since the last tick.
    pub fn catch_up(&mut self, grid: &NavGrid) {
        let before = self.version.replace(grid.version());
        if before == self.version {
            return;
        }
        let Some(before) = before.filter(|before| before.has_same_nodes(grid.version())) else {
            *self = Self::default();
            self.version = Some(grid.version());
            return;
        };
        let edits = grid.edits_since(before);
        let edited: Vec<_> = edits.iter().map(|edit| edit.area).collect();
        let mut cut_off = Vec::new();
        for (id, holder) in self.traffic.table.iter_mut() {
            let graph = &grid.walker_at(holder.spec.walker).layer.graph;
            if let Some(step) = holder
                .step
                .filter(|it| !it.is_centring() && !it.is_past_border())
            {
                let leg = if step.kind == StepKind::Link {
                    Leg::Link
                } else {
                    Leg::Walk
                };
                if move_cost(graph.into(), step.from, holder.at, leg).is_none() {
                    cut_off.push(id);
                    holder.route.iter_mut().for_each(|it| it.is_wary = true);
                }
            }
            if let Some(route) = &mut holder.route
                && let Some(field) = &route.field
            {
                let seen = area::widened(field.window, holder.spec.size);
                if edited.iter().any(|&it| area::overlap(it, seen).is_some()) {
                    route.outdate();
                }
            }
        }
        for id in cut_off {
            self.traffic.table.turn_back(id);
        }
    }
}
