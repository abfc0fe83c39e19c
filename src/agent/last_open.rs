//! The cells that were open before the latest edits, which tells a new wall from an older one.

use crate::ecs::per_grid::PerGrid;
use crate::map::numbering::Numbering;
use bevy::prelude::*;

use crate::{
    graph::bitboard::{Bitboard, LineAxis, WORD_BITS},
    grid::nav_grid::NavGrid,
    map::{
        journal::{Edit, GridVersion},
        projection::GridProjection,
    },
    topology::area,
};

#[derive(Resource, Default)]
pub struct LastOpenByGrid(pub PerGrid<LastOpen>);

/// A copy of one bit a cell for each kind of walker. The journal would not do: it forgets.
#[derive(Default)]
pub struct LastOpen {
    grid: Option<(GridVersion, GridProjection, Numbering)>,
    /// Each kind's name, and its closed nodes by rows.
    kinds: Vec<(Option<String>, Bitboard)>,
}

impl LastOpen {
    pub fn version(&self) -> Option<GridVersion> {
        self.grid.map(|(version, ..)| version)
    }

    pub fn kinds(&self) -> usize {
        self.kinds.len()
    }

    /// A bit for each cell that was open to a kind of walker, from one cell to the right.
    /// `None` if the copy is not of these cells.
    pub fn for_kind(&self, grid: &NavGrid, kind: usize) -> Option<impl Fn(IVec2) -> u64> {
        let (.., numbering) = self
            .grid
            .filter(|(_, it, _)| it.agrees_with(&grid.default_walker().projection()))?;
        let (_, closed) = self
            .kinds
            .iter()
            .find(|(name, _)| *name == grid.kinds[kind].name)?;
        Some(move |first: IVec2| {
            let node = first.saturating_sub(numbering.offset_at(first));
            if !numbering
                .addresses
                .contains(first.with_x(numbering.addresses.bounds.min.x))
            {
                return 0;
            }
            let last_node = numbering.extent().x - 2;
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
        let has_same_nodes = self
            .version()
            .is_some_and(|it| it.has_same_nodes(grid.version()));
        self.grid = Some((
            grid.version(),
            grid.default_walker().projection(),
            grid.map.numbering,
        ));
        let addresses = grid.map.addresses();
        if !has_same_nodes || edits.iter().any(|edit| edit.area == addresses.span()) {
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
                .flat_map(|edit| addresses.parts(area::anchors(edit.area, graph.profile.size)));
            for node in areas
                .flat_map(area::cells)
                .map(|cell| graph.node_within(cell))
            {
                closed.set(node.y(), node.x(), !graph.is_open(node));
            }
        }
    }
}
