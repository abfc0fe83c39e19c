//! A graph's links, indexed by either end.

use super::spot::Spot;

/// One way of a link, seen from one of its ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Hop {
    pub here: Spot,
    pub there: Spot,
    pub units: u64,
}

/// Whether a search follows moves, or traces them back from where they end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    Forward,
    Backward,
}

#[derive(Clone, Default)]
pub struct Links {
    /// Sorted, for each [`Flow`].
    hops: [Vec<Hop>; 2],
}

impl Links {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.hops[0].is_empty()
    }

    pub fn all(&self) -> &[Hop] {
        &self.hops[Flow::Forward as usize]
    }

    /// The hops that leave `spot`, or that enter it.
    pub fn at(&self, spot: Spot, flow: Flow) -> &[Hop] {
        let hops = &self.hops[flow as usize];
        let rest = &hops[hops.partition_point(|hop| hop.here < spot)..];
        &rest[..rest.partition_point(|hop| hop.here == spot)]
    }

    /// The hops that leave or enter `spot`.
    pub fn touching(&self, spot: Spot) -> impl Iterator<Item = &Hop> {
        let leaving = self.at(spot, Flow::Forward);
        leaving.iter().chain(self.at(spot, Flow::Backward))
    }

    pub fn cost(&self, from: Spot, to: Spot) -> Option<u64> {
        let mut leaving = self.at(from, Flow::Forward).iter();
        leaving.find(|hop| hop.there == to).map(|hop| hop.units)
    }

    /// Adds, reprices or removes the hop from one spot to another.
    pub fn set(&mut self, from: Spot, to: Spot, units: Option<u64>) {
        for (hops, (here, there)) in self.hops.iter_mut().zip([(from, to), (to, from)]) {
            let place = hops.binary_search_by_key(&(here, there), |hop| (hop.here, hop.there));
            if let Ok(index) = place {
                hops.remove(index);
            }
            if let Some(units) = units {
                let (Ok(index) | Err(index)) = place;
                hops.insert(index, Hop { here, there, units });
            }
        }
    }

    pub fn has_one_way(&self) -> bool {
        let mut hops = self.all().iter();
        hops.any(|hop| self.cost(hop.there, hop.here).is_none())
    }
}
