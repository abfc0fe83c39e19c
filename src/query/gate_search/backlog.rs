//! Offers that are far from being a search's best.
//!
//! Most offers of a search over gates are never expanded. They wait here, in no order, which costs
//! much less than a place in the store and in the open list.

use crate::{
    graph::node::NodeId,
    search::best_first::{Arrival, NodeStore, PriorityFn, Search},
};

/// Offers are admitted up to one part in this above the lowest key.
const ADMITTED_DIVISOR: u64 = 64;
const USUAL_OFFERS: usize = 1024;

#[derive(Clone, Copy)]
pub struct Offer {
    pub node: NodeId,
    pub parent: NodeId,
    pub g: u64,
    pub key: u64,
    pub arrival: Arrival,
}

pub struct Backlog {
    offers: Vec<Offer>,
    /// All keys here are above this, and none in the open list is.
    limit: u64,
}

impl Backlog {
    pub fn new(limit: u64) -> Self {
        Self {
            offers: Vec::with_capacity(USUAL_OFFERS),
            limit,
        }
    }

    #[inline(always)]
    pub fn offer<L: NodeStore, R: PriorityFn>(&mut self, offer: Offer, search: &mut Search<L, R>) {
        if offer.key <= self.limit {
            offer.enter(search);
        } else {
            self.offers.push(offer);
        }
    }

    /// Refills an open list that is empty. Returns how many offers there were, if any.
    pub fn admit<L: NodeStore, R: PriorityFn>(
        &mut self,
        search: &mut Search<L, R>,
    ) -> Option<usize> {
        let (lowest, count) = (
            self.offers.iter().map(|it| it.key).min()?,
            self.offers.len(),
        );
        self.limit = lowest + lowest / ADMITTED_DIVISOR;
        self.offers
            .extract_if(.., |it| it.key <= self.limit)
            .for_each(|it| it.enter(search));
        Some(count)
    }
}

impl Offer {
    #[inline(always)]
    fn enter<L: NodeStore, R: PriorityFn>(self, search: &mut Search<L, R>) {
        if search
            .store
            .improve(self.node, self.g, self.parent, self.arrival)
        {
            search.open.push(self.key, self.node);
        }
    }
}
