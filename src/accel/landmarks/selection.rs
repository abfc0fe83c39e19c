//! Chooses landmarks: each is the cell furthest from all those before it.

use std::task::{Poll, ready};

use super::quantizer::{AT_LANDMARK, Quantizer, TableColumn};
use crate::{
    graph::{node::NodeId, regions::Regions, walker_graph::Graph},
    search::open_list::OpenList,
    work::budget::WorkBudget,
};

/// A region with less than this share of the open cells is quick to search without landmarks.
const SMALL_REGION_DIVISOR: u64 = 16;
const SCANNED_PER_STEP: u64 = 128;

#[derive(Clone)]
pub struct LandmarkSelection {
    quantizer: Quantizer,
    /// For each cell, its nearness to the nearest landmark so far.
    cover: Vec<u16>,
    pub chosen: Vec<NodeId>,
    /// The next row to scan, and the least nearness in those before it.
    row: i32,
    furthest: Option<(u16, NodeId)>,
    /// The longest distance from a first landmark, in ticks.
    reach: u64,
}

impl LandmarkSelection {
    /// A corner of each large region.
    pub fn seeds(graph: &Graph, regions: &Regions) -> Vec<NodeId> {
        let large = regions
            .all(graph)
            .filter(|it| u64::from(it.cells) * SMALL_REGION_DIVISOR >= graph.open_cells());
        large.map(|region| region.seed).collect()
    }

    pub fn new(graph: &Graph, seeds: &[NodeId], open: &mut OpenList) -> Self {
        let mut selection = Self {
            quantizer: Quantizer::rough(graph),
            cover: vec![0; graph.node_count()],
            chosen: Vec::new(),
            row: 0,
            furthest: None,
            reach: 0,
        };
        open.reset(1);
        seeds
            .iter()
            .for_each(|&seed| selection.choose(graph, seed, open));
        selection
    }

    fn choose(&mut self, graph: &Graph, node: NodeId, open: &mut OpenList) {
        self.chosen.push(node);
        TableColumn::new(graph, &mut self.cover, 1).add_source(node, open);
    }

    /// Ends with up to `count` landmarks chosen, and gives a quantizer that reaches between them.
    pub fn advance(
        &mut self,
        graph: &Graph,
        count: usize,
        open: &mut OpenList,
        budget: &mut WorkBudget,
    ) -> Poll<Quantizer> {
        loop {
            let mut cover = TableColumn::new(graph, &mut self.cover, 1);
            ready!(cover.propagate(self.quantizer, open, budget));
            let furthest = ready!(self.scan(graph, budget));
            let ticks = furthest.map_or(0, |(nearness, _)| AT_LANDMARK - nearness);
            self.reach = self.reach.max(ticks.into());
            match furthest {
                Some((_, node)) if ticks > 0 && self.chosen.len() < count => {
                    open.reset(1);
                    self.choose(graph, node, open);
                }
                _ => break,
            }
        }
        self.chosen.truncate(count);
        // Two landmarks may lie further apart than any does from the first.
        let units = self.reach * self.quantizer.tick / 3 * 4;
        Poll::Ready(Quantizer::spanning(graph, units))
    }

    /// Finds the reached cell of least nearness.
    fn scan(&mut self, graph: &Graph, budget: &mut WorkBudget) -> Poll<Option<(u16, NodeId)>> {
        let width = graph.extent().x as usize;
        while self.row < graph.extent().y {
            if budget.is_spent() {
                return Poll::Pending;
            }
            let row = &self.cover[self.row as usize * width..][..width];
            // Wrapping sends the zeros of cells never reached to the other end.
            let least = row
                .iter()
                .fold(u16::MAX, |least, near| least.min(near.wrapping_sub(1)));
            if let Some(least) = least.checked_add(1)
                && self.furthest.is_none_or(|(known, _)| least < known)
                && let Some(x) = row.iter().position(|&near| near == least)
            {
                self.furthest = Some((least, NodeId::new(x as i32, self.row)));
            }
            budget.spend((width as u64).div_ceil(SCANNED_PER_STEP));
            self.row += 1;
        }
        self.row = 0;
        Poll::Ready(self.furthest.take())
    }
}
