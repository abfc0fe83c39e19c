//! The cells that were open before the latest edits, which tells a new wall from an older one.

use bevy::prelude::*;

use crate::{
    graph::bitboard::{Bitboard, LineAxis},
    grid::nav_grid::NavGrid,
    map::{
        journal::{Edit, GridVersion},
        layout::GridProjection,
    },
    topology::area,
};

/// A copy of one bit a cell for each kind of walker. The journal would not do: it forgets.
#[derive(Resource, Default)]
pub struct LastOpen {
    grid: Option<(GridVersion, GridProjection)>,
    bounds: IRect,
    /// Each kind's name, and its closed nodes by rows.
    kinds: Vec<(Option<String>, Bitboard)>,
}

impl LastOpen {
    pub fn version(&self) -> Option<GridVersion> {
        self.grid.map(|(version, _)| version)
    }

    pub fn kinds(&self) -> usize {
        self.kinds.len()
    }

    /// Whether a cell was open to a kind of walker. `None` if the copy is not of these cells.
    pub fn for_kind(&self, grid: &NavGrid, kind: usize) -> Option<impl Fn(IVec2) -> bool> {
        self.grid
            .filter(|&(_, projection)| projection == grid.default_walker().projection())?;
        let (_, closed) = self
            .kinds
            .iter()
            .find(|(name, _)| *name == grid.kinds[kind].name)?;
        Some(move |cell: IVec2| {
            let node = cell.wrapping_sub(self.bounds.min - 1);
            self.bounds.contains(cell) && !closed.get(node.y, node.x)
        })
    }

    /// Copies the cells of these edits, or all of them if it is another grid.
    pub fn update(&mut self, grid: &NavGrid, edits: &[Edit]) {
        let is_same_grid = self
            .version()
            .is_some_and(|it| it.is_same_grid(grid.version()));
        (self.grid, self.bounds) = (
            Some((grid.version(), grid.default_walker().projection())),
            grid.bounds(),
        );
        if !is_same_grid || edits.iter().any(|edit| edit.area == self.bounds) {
            let kinds = grid.kinds.iter();
            self.kinds = kinds
                .map(|kind| {
                    (
                        kind.name.clone(),
                        kind.layer.graph.closed(LineAxis::Rows).clone(),
                    )
                })
                .collect();
            return;
        }
        for ((_, closed), kind) in self.kinds.iter_mut().zip(&grid.kinds) {
            let graph = &kind.layer.graph;
            let areas = edits
                .iter()
                .map(|edit| area::anchors(edit.area, graph.profile.size).intersect(self.bounds));
            for node in areas
                .flat_map(area::cells)
                .map(|cell| graph.node_within(cell))
            {
                closed.set(node.y(), node.x(), !graph.is_open(node));
            }
        }
    }
}
