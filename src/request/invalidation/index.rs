//! Finds the edits beside a path without looking at the others.

use bevy::math::{IRect, IVec2, Vec2};

use super::bounds::{Gain, LARGEST_GUARDED_RADIUS, PathBounds};
use crate::{request::path::Path, topology::area};

/// Blocks have at least this many cells a side. A larger edit counts as beside every path.
const BLOCK_SIDE: i32 = 8;
const MOST_BLOCKS_A_SIDE: i32 = 128;
/// The number of no edit.
const NONE: u32 = u32::MAX;

/// Edits by the block that holds their first cell. They are numbered as they are added.
pub struct EditIndex {
    bounds: IRect,
    /// A block has 2 to the power of this cells a side.
    shift: u32,
    columns: i32,
    /// The last edit of each block.
    lasts: Vec<u32>,
    /// Each edit's area, and the edit before it in its block.
    edits: Vec<(IRect, u32)>,
    /// The greatest extent of those in blocks, beyond their first cell.
    extent: IVec2,
    large: Vec<usize>,
}

impl EditIndex {
    pub fn new(bounds: IRect) -> Self {
        let side = BLOCK_SIDE.max(bounds.size().max_element() / MOST_BLOCKS_A_SIDE + 1);
        let shift = side.unsigned_abs().next_power_of_two().ilog2();
        let blocks = (bounds.size() >> shift) + 1;
        Self {
            bounds,
            shift,
            columns: blocks.x,
            lasts: vec![NONE; blocks.element_product() as usize],
            edits: Vec::new(),
            extent: IVec2::ZERO,
            large: Vec::new(),
        }
    }

    pub fn len(&self) -> usize {
        self.edits.len()
    }

    pub fn push(&mut self, edit: IRect) {
        let (number, place) = (self.len(), self.place(self.block(edit.min)));
        self.edits.push((edit, self.lasts[place]));
        if edit.size().max_element() < BLOCK_SIDE {
            (self.lasts[place], self.extent) = (number as u32, self.extent.max(edit.size()));
        } else {
            self.large.push(number);
        }
    }

    /// No look-up finds this edit again.
    pub fn remove(&mut self, number: usize) {
        self.large.retain(|&large| large != number);
        let (edit, before) = self.edits[number];
        let place = self.place(self.block(edit.min));
        let mut later = self.lasts[place] as usize;
        if later == number {
            self.lasts[place] = before;
        }
        while let Some((_, next)) = self.edits.get_mut(later) {
            later = *next as usize;
            if later == number {
                *next = before;
            }
        }
    }

    /// The numbers of all edits that could harm the path, and of a few more, in order.
    pub fn beside(&self, bounds: &PathBounds, path: &Path, body_size: i32) -> Vec<usize> {
        let mut found = self.large.clone();
        let margin = path.plan.radius.min(LARGEST_GUARDED_RADIUS).ceil() as i32 + 1;
        let mut look_around = |cells| {
            let IRect { min, max } = area::widened(cells, margin);
            let max = max + body_size - 1;
            self.small_within(IRect { min, max }, |number| found.push(number));
        };
        let line = path.segments_ahead().map(|it| (it.from, it.to));
        let legs = path.plan.cells.legs();
        for (from, to) in line.chain(legs.map(|(from, to, _)| (from.as_vec2(), to.as_vec2()))) {
            // The box around a long slanting line is mostly far from it.
            let pieces = ((to - from).abs().min_element() as i32 >> self.shift) + 1;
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

    /// Visits the number of each edit that overlaps these cells.
    #[inline]
    pub fn within(&self, cells: IRect, mut visit: impl FnMut(usize)) {
        for &number in &self.large {
            if area::overlap(self.edits[number].0, cells).is_some() {
                visit(number);
            }
        }
        self.small_within(cells, visit);
    }

    #[inline]
    fn small_within(&self, cells: IRect, mut visit: impl FnMut(usize)) {
        let (first, last) = (self.block(cells.min - self.extent), self.block(cells.max));
        for y in first.y..last.y + 1 {
            let row = self.place(first.with_y(y))..self.place(last.with_y(y)) + 1;
            for mut number in self.lasts[row].iter().copied() {
                while let Some(&(edit, before)) = self.edits.get(number as usize) {
                    if area::overlap(edit, cells).is_some() {
                        visit(number as usize);
                    }
                    number = before;
                }
            }
        }
    }

    #[inline]
    fn block(&self, cell: IVec2) -> IVec2 {
        (cell.clamp(self.bounds.min, self.bounds.max) - self.bounds.min) >> self.shift
    }

    #[inline]
    fn place(&self, block: IVec2) -> usize {
        (block.y * self.columns + block.x) as usize
    }
}
