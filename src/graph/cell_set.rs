//! A few cells that matter to one query, found by row or by column.

use std::task::{Poll, ready};

use bevy::math::IRect;

use super::{bitboard::LineAxis, node::NodeId};
use crate::work::{
    budget::WorkBudget,
    sorter::{Sorter, Turns, in_batches},
};

const FILTER_WORDS: usize = 16;

#[derive(Clone, Default)]
pub struct CellSet {
    /// For each [`LineAxis`], sorted, with the line as y and the position as x.
    sorted: [Vec<NodeId>; 2],
    /// For each [`LineAxis`], the lines that may hold a cell of the set. Other lines need no search.
    filter: [[u64; FILTER_WORDS]; 2],
}

pub struct CellSetBuilder {
    sorters: [Sorter<NodeId>; 2],
    /// How many of the sorted rows' cells have gone to the columns and the filter.
    transposed: usize,
    filter: [[u64; FILTER_WORDS]; 2],
}

impl CellSetBuilder {
    pub fn new(turns: Turns) -> Self {
        Self {
            sorters: [Sorter::new(turns), Sorter::new(turns)],
            transposed: 0,
            filter: Default::default(),
        }
    }

    /// Returns how many nodes that were.
    #[inline]
    pub fn extend(&mut self, nodes: impl IntoIterator<Item = NodeId>) -> usize {
        self.sorters[LineAxis::Rows as usize].extend(nodes)
    }

    pub fn finish(&mut self, budget: &mut WorkBudget) -> Poll<CellSet> {
        let [rows, columns] = &mut self.sorters;
        ready!(rows.finish(budget));
        ready!(in_batches(
            &rows.sorted,
            &mut self.transposed,
            budget,
            |nodes| {
                for node in nodes {
                    for (filter, line) in self.filter.iter_mut().zip([node.y(), node.x()]) {
                        let (word, bit) = filter_bit(line);
                        filter[word] |= bit;
                    }
                }
                columns.extend(nodes.iter().map(|at| NodeId::new(at.y(), at.x())))
            }
        ));
        ready!(columns.finish(budget));
        Poll::Ready(CellSet {
            sorted: [rows, columns].map(|sorter| std::mem::take(&mut sorter.sorted)),
            filter: self.filter,
        })
    }
}

impl CellSet {
    pub fn new(nodes: impl IntoIterator<Item = NodeId>) -> Self {
        let mut builder = CellSetBuilder::new(Turns::One);
        builder.extend(nodes);
        WorkBudget::finish(|budget| builder.finish(budget))
    }

    /// The rectangle of nodes around a set that is not empty.
    pub fn bounds(&self) -> IRect {
        let [rows, columns] = &self.sorted;
        let last = rows.len() - 1;
        IRect::new(
            columns[0].y(),
            rows[0].y(),
            columns[last].y(),
            rows[last].y(),
        )
    }

    pub fn nodes(&self) -> &[NodeId] {
        &self.sorted[LineAxis::Rows as usize]
    }

    #[inline]
    fn may_hold(&self, axis: LineAxis, line: i32) -> bool {
        let (word, bit) = filter_bit(line);
        self.filter[axis as usize][word] & bit != 0
    }

    /// False only if the set has no cell in the row or the column of `node`.
    #[inline]
    pub fn is_in_line(&self, node: NodeId) -> bool {
        self.may_hold(LineAxis::Rows, node.y()) | self.may_hold(LineAxis::Columns, node.x())
    }

    /// The index of `node` in [`Self::nodes`].
    #[inline]
    pub fn find(&self, node: NodeId) -> Option<usize> {
        let likely =
            self.may_hold(LineAxis::Rows, node.y()) && self.may_hold(LineAxis::Columns, node.x());
        likely.then(|| self.nodes().binary_search(&node).ok())?
    }

    #[inline]
    pub fn contains(&self, node: NodeId) -> bool {
        self.find(node).is_some()
    }

    /// The set's nearest positions on a line: the last below `position`, and the first
    /// at or above it.
    #[inline]
    pub fn beside(&self, axis: LineAxis, line: i32, position: i32) -> (Option<i32>, Option<i32>) {
        if !self.may_hold(axis, line) {
            return (None, None);
        }
        let sorted = &self.sorted[axis as usize];
        let split = sorted.partition_point(|&mark| mark < NodeId::new(position, line));
        let on_line = |mark: &NodeId| (mark.y() == line).then(|| mark.x());
        let (below, above) = (sorted[..split].last(), sorted.get(split));
        (below.and_then(on_line), above.and_then(on_line))
    }
}

#[inline]
fn filter_bit(line: i32) -> (usize, u64) {
    let line = line as u32;
    (
        (line / u64::BITS) as usize % FILTER_WORDS,
        1 << (line % u64::BITS),
    )
}
