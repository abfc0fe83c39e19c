//! A few cells that matter to one query, found by row or by column.

use super::{bitboard::Axis, spot::Spot};

const FILTER_WORDS: usize = 16;

#[derive(Clone, Default)]
pub struct Marks {
    /// For each [`Axis`], sorted, with the line as y and the position as x.
    sorted: [Vec<Spot>; 2],
    /// For each [`Axis`], the lines that may hold a mark. Most hold none, and skip the search.
    filter: [[u64; FILTER_WORDS]; 2],
}

impl Marks {
    pub fn new(spots: impl IntoIterator<Item = Spot>) -> Self {
        let mut rows: Vec<Spot> = spots.into_iter().collect();
        rows.sort_unstable();
        rows.dedup();
        let mut columns: Vec<Spot> = rows.iter().map(|at| Spot::new(at.y(), at.x())).collect();
        columns.sort_unstable();
        let sorted = [rows, columns];
        let filter = sorted.each_ref().map(|spots| {
            let mut filter = [0; FILTER_WORDS];
            for spot in spots {
                let (word, bit) = filter_bit(spot.y());
                filter[word] |= bit;
            }
            filter
        });
        Self { sorted, filter }
    }

    pub fn spots(&self) -> &[Spot] {
        &self.sorted[Axis::Rows as usize]
    }

    #[inline]
    fn may_hold(&self, axis: Axis, line: i32) -> bool {
        let (word, bit) = filter_bit(line);
        self.filter[axis as usize][word] & bit != 0
    }

    /// False only if neither its row nor its column holds a mark.
    #[inline]
    pub fn is_in_line(&self, spot: Spot) -> bool {
        self.may_hold(Axis::Rows, spot.y()) | self.may_hold(Axis::Columns, spot.x())
    }

    /// Its place among [`Self::spots`].
    #[inline]
    pub fn find(&self, spot: Spot) -> Option<usize> {
        let likely = self.may_hold(Axis::Rows, spot.y()) && self.may_hold(Axis::Columns, spot.x());
        likely.then(|| self.spots().binary_search(&spot).ok())?
    }

    #[inline]
    pub fn contains(&self, spot: Spot) -> bool {
        self.find(spot).is_some()
    }

    /// The marked positions of a line on either side: the last below `position`, and the first
    /// at or above it.
    #[inline]
    pub fn beside(&self, axis: Axis, line: i32, position: i32) -> (Option<i32>, Option<i32>) {
        if !self.may_hold(axis, line) {
            return (None, None);
        }
        let sorted = &self.sorted[axis as usize];
        let split = sorted.partition_point(|&mark| mark < Spot::new(position, line));
        let on_line = |mark: &Spot| (mark.y() == line).then(|| mark.x());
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
