//! Finds the edits beside a path without looking at the others.

use bevy::math::{IRect, IVec2, Vec2};

use super::bounds::{Gain, LARGEST_GUARDED_RADIUS, PathBounds};
use crate::{request::path::Path, topology::area};

/// Blocks have at least this many cells a side. A larger edit counts as beside every path.
const BLOCK_SIDE: i32 = 8;
const MOST_BLOCKS_A_SIDE: i32 = 128;

/// Edits by the block that holds their first cell.
pub struct EditIndex {
    bounds: IRect,
    side: i32,
    columns: i32,
    /// For each block, where its edits begin in `small`.
    firsts: Vec<u32>,
    /// Each edit's area and number.
    small: Vec<(IRect, usize)>,
    /// The greatest extent of those, beyond their first cell.
    extent: IVec2,
    large: Vec<usize>,
}

impl EditIndex {
    pub fn new(bounds: IRect, edits: impl Iterator<Item = IRect>) -> Self {
        let side = BLOCK_SIDE.max(bounds.size().max_element() / MOST_BLOCKS_A_SIDE + 1);
        let blocks = bounds.size() / side + 1;
        let (mut small, large): (Vec<_>, Vec<_>) = edits
            .zip(0..)
            .partition(|(edit, _)| edit.size().max_element() < BLOCK_SIDE);
        let extents = small.iter().map(|(edit, _)| edit.size());
        let mut index = Self {
            bounds,
            side,
            columns: blocks.x,
            firsts: vec![0; blocks.element_product() as usize + 1],
            small: Vec::new(),
            extent: extents.fold(IVec2::ZERO, IVec2::max),
            large: large.into_iter().map(|(_, number)| number).collect(),
        };
        small.sort_by_key(|(edit, _)| index.place(index.block(edit.min)));
        for (edit, _) in &small {
            let place = index.place(index.block(edit.min));
            index.firsts[place + 1] += 1;
        }
        for place in 1..index.firsts.len() {
            index.firsts[place] += index.firsts[place - 1];
        }
        Self { small, ..index }
    }

    /// The numbers of all edits that could harm the path, and of a few more, in order.
    pub fn beside(&self, bounds: &PathBounds, path: &Path, body_size: i32) -> Vec<usize> {
        let mut found = self.large.clone();
        let margin = path.plan.radius.min(LARGEST_GUARDED_RADIUS).ceil() as i32 + 1;
        let mut look_around = |cells| {
            let IRect { min, max } = area::widened(cells, margin);
            let max = max + body_size - 1;
            found.extend(self.within(IRect { min, max }));
        };
        let line = path.segments_ahead().map(|it| (it.from, it.to));
        let legs = path.plan.cells.legs();
        for (from, to) in line.chain(legs.map(|(from, to, _)| (from.as_vec2(), to.as_vec2()))) {
            // The box around a long slanting line is mostly far from it.
            let pieces = (to - from).abs().min_element() as i32 / self.side + 1;
            let cell = |piece| area::cell_at(Vec2::lerp(from, to, piece as f32 / pieces as f32));
            (0..pieces).for_each(|it| look_around(IRect::from_corners(cell(it), cell(it + 1))));
        }
        if let Gain::ToZone(zone) = bounds.gain {
            look_around(zone);
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    /// The numbers of all edits that overlap these cells, and of a few more.
    pub fn near(&self, cells: IRect) -> Vec<usize> {
        self.within(cells)
            .chain(self.large.iter().copied())
            .collect()
    }

    fn within(&self, cells: IRect) -> impl Iterator<Item = usize> {
        let (first, last) = (self.block(cells.min - self.extent), self.block(cells.max));
        let rows = (first.y..=last.y).flat_map(move |y| {
            let (from, to) = (self.place(first.with_y(y)), self.place(last.with_y(y)) + 1);
            &self.small[self.firsts[from] as usize..self.firsts[to] as usize]
        });
        rows.filter_map(move |&(edit, number)| area::overlap(edit, cells).map(|_| number))
    }

    fn block(&self, cell: IVec2) -> IVec2 {
        (cell.clamp(self.bounds.min, self.bounds.max) - self.bounds.min) / self.side
    }

    fn place(&self, block: IVec2) -> usize {
        (block.y * self.columns + block.x) as usize
    }
}
