//! The one best-first loop, and the parts that it is made from.
//!
//! A*, jump point search, Dijkstra's floods and the landmark tables are all [`Search::run`], given
//! other [`Successors`], another [`Ranking`] and another [`Ledger`].

pub mod jumps;
pub mod nodes;
pub mod open_list;
pub mod scratch;
pub mod steps;
mod turns;

use self::open_list::OpenList;
use crate::{
    graph::spot::{Direction, Spot},
    meter::{Meter, Progress},
};

/// The last move of the best way to a cell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Arrival {
    #[default]
    Start,
    Step(Direction),
    Link,
}

/// A cell taken from the open list.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reached {
    pub spot: Spot,
    pub g: u64,
    pub key: u64,
    pub arrival: Arrival,
}

/// Remembers the best way found to each cell.
pub trait Ledger {
    /// Records a way to `spot` if it is better than the one known, and says whether it was.
    fn improve(&mut self, spot: Spot, g: u64, parent: Spot, arrival: Arrival) -> bool;

    /// Closes a cell, unless this entry of the open list has been superseded.
    fn close(&mut self, spot: Spot, key: u64) -> Option<Reached>;
}

/// Orders the open list: the lowest key comes first.
pub trait Ranking {
    fn key(&self, spot: Spot, g: u64) -> u64;
}

/// Dijkstra's ranking.
pub struct ByCost;

impl Ranking for ByCost {
    #[inline]
    fn key(&self, _: Spot, g: u64) -> u64 {
        g
    }
}

pub trait Successors {
    /// Offers the cells that follow `from`. Returns the steps of work beyond the first.
    fn expand<L: Ledger, R: Ranking>(&self, from: Reached, search: &mut Search<L, R>) -> u64;
}

/// What to do with a cell that has just been closed.
pub enum Verdict<T> {
    Expand,
    Skip,
    Stop(T),
}

/// A search in progress. All its state is borrowed, so it can be put together again to resume.
pub struct Search<'a, L, R> {
    pub open: &'a mut OpenList,
    pub ledger: &'a mut L,
    pub ranking: &'a R,
}

impl<L: Ledger, R: Ranking> Search<'_, L, R> {
    pub fn start_at(&mut self, spot: Spot) {
        self.offer(spot, 0, spot, Arrival::Start);
    }

    #[inline(always)]
    pub fn offer(&mut self, spot: Spot, g: u64, parent: Spot, arrival: Arrival) {
        if self.ledger.improve(spot, g, parent, arrival) {
            self.open.push(self.ranking.key(spot, g), spot);
        }
    }

    /// Expands cells until `judge` stops it, or with `None` until none is left.
    #[inline]
    pub fn run<T>(
        &mut self,
        successors: &impl Successors,
        meter: &mut Meter,
        mut judge: impl FnMut(&Reached) -> Verdict<T>,
    ) -> Progress<Option<T>> {
        while !meter.is_spent() {
            let Some((key, spot)) = self.open.pop() else {
                return Progress::Done(None);
            };
            let Some(reached) = self.ledger.close(spot, key) else {
                continue;
            };
            meter.spend(1);
            match judge(&reached) {
                Verdict::Expand => meter.spend(successors.expand(reached, self)),
                Verdict::Skip => {}
                Verdict::Stop(result) => return Progress::Done(Some(result)),
            }
        }
        Progress::Paused
    }
}
