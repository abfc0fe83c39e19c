//! Long lists, gone through and sorted in turns.

use std::{
    cmp::Reverse,
    collections::{BinaryHeap, binary_heap::PeekMut},
    task::Poll,
    vec,
};

use super::budget::WorkBudget;

/// A list of up to this many items is handled in one go, which takes some tens of microseconds.
pub const SHORT_LIST: usize = 1024;
const BATCH: usize = 16;

/// Whether a job has to be able to pause.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Turns {
    One,
    Many,
}

/// Hands `take` the items that are not `done`, a few at a time. It returns its steps.
#[inline]
pub fn in_batches<T>(
    items: &[T],
    done: &mut usize,
    budget: &mut WorkBudget,
    mut take: impl FnMut(&[T]) -> usize,
) -> Poll<()> {
    for batch in items[*done..].chunks(BATCH) {
        if budget.is_spent() {
            return Poll::Pending;
        }
        budget.spend(take(batch) as u64);
        *done += batch.len();
    }
    Poll::Ready(())
}

/// A merge sort that drops duplicates.
pub struct Sorter<T> {
    turns: Turns,
    loose: Vec<T>,
    runs: Vec<vec::IntoIter<T>>,
    /// The least item of each run, with the run's index.
    heads: BinaryHeap<Reverse<(T, usize)>>,
    /// Whole once [`Self::finish`] is ready.
    pub sorted: Vec<T>,
}

impl<T: Copy + Ord> Sorter<T> {
    pub fn new(turns: Turns) -> Self {
        Self {
            turns,
            loose: Vec::new(),
            runs: Vec::new(),
            heads: BinaryHeap::new(),
            sorted: Vec::new(),
        }
    }

    /// Returns how many items that were.
    #[inline]
    pub fn extend(&mut self, items: impl IntoIterator<Item = T>) -> usize {
        let before = self.loose.len();
        self.loose.extend(items);
        let count = self.loose.len() - before;
        if self.turns == Turns::Many && self.loose.len() >= SHORT_LIST {
            self.end_run();
        }
        count
    }

    fn sort_loose(&mut self) -> Vec<T> {
        let mut items = std::mem::take(&mut self.loose);
        items.sort_unstable();
        items.dedup();
        items
    }

    fn end_run(&mut self) {
        let mut run = self.sort_loose().into_iter();
        let head = run.next().map(|item| Reverse((item, self.runs.len())));
        self.heads.extend(head);
        self.runs.push(run);
    }

    /// May be called again once it is ready, but nothing may be added.
    pub fn finish(&mut self, budget: &mut WorkBudget) -> Poll<()> {
        match (self.loose.is_empty(), self.runs.is_empty()) {
            (true, _) => {}
            (false, true) => self.sorted = self.sort_loose(),
            (false, false) => self.end_run(),
        }
        // Growing would copy the whole list in one turn.
        if self.sorted.is_empty() {
            let left = self.runs.iter().map(ExactSizeIterator::len);
            self.sorted.reserve(left.sum::<usize>() + self.heads.len());
        }
        while let Some(mut head) = self.heads.peek_mut() {
            if budget.is_spent() {
                return Poll::Pending;
            }
            budget.spend(1);
            let Reverse((item, run)) = *head;
            if self.sorted.last() != Some(&item) {
                self.sorted.push(item);
            }
            match self.runs[run].next() {
                Some(next) => *head = Reverse((next, run)),
                None => {
                    PeekMut::pop(head);
                    self.runs[run] = vec::IntoIter::default();
                }
            }
        }
        Poll::Ready(())
    }
}
