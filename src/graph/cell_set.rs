//! A few cells that matter to one query, found by row or by column.

use super::{bitboard::LineAxis, node::NodeId};

const FILTER_WORDS: usize = 16;

#[derive(Clone, Default)]
pub struct CellSet {
    /// For each [`LineAxis`], sorted, with the line as y and the position as x.
    sorted: [Vec<NodeId>; 2],
    /// For each [`LineAxis`], the lines that may hold a cell of the set. Other lines need no search.
    filter: [[u64; FILTER_WORDS]; 2],
}

impl CellSet {
    pub fn new(nodes: impl IntoIterator<Item = NodeId>) -> Self {
        let mut rows: Vec<NodeId> = nodes.into_iter().collect();
        rows.sort_unstable();
        rows.dedup();
        let mut columns: Vec<NodeId> = rows.iter().map(|at| NodeId::new(at.y(), at.x())).collect();
        columns.sort_unstable();
        let sorted = [rows, columns];
        let filter = sorted.each_ref().map(|nodes| {
            let mut filter = [0; FILTER_WORDS];
            for node in nodes {
                let (word, bit) = filter_bit(node.y());
                filter[word] |= bit;
            }
            filter
        });
        Self { sorted, filter }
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
