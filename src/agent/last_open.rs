//! The cells that were open before the latest edits, which tells a new wall from an older one.

use bevy::prelude::*;

use crate::{
    graph::bitboard::{Bitboard, LineAxis, WORD_BITS},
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

    /// A bit for each cell that was open to a kind of walker, from one cell to the right.
    /// `None` if the copy is not of these cells.
    pub fn for_kind(&self, grid: &NavGrid, kind: usize) -> Option<impl Fn(IVec2) -> u64> {
        self.grid
            .filter(|&(_, projection)| projection == grid.default_walker().projection())?;
        let (_, closed) = self
            .kinds
            .iter()
            .find(|(name, _)| *name == grid.kinds[kind].name)?;
        Some(move |first: IVec2| {
            let node = first.saturating_sub(self.bounds.min - 1);
            if !self.bounds.contains(first.with_x(self.bounds.min.x)) {
                return 0;
            }
            let last_node = self.bounds.width() + 1;
            let open = |x: i32| match (0..=last_node).contains(&x) {
                true => u128::from(!closed.words_from(node.y, x)[0]),
                false => 0,
            };
            let bit = node.x.rem_euclid(WORD_BITS);
            let word = node.x - bit;
            ((open(word.saturating_add(WORD_BITS)) << WORD_BITS | open(word)) >> bit) as u64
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
