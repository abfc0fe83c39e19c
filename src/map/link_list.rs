//! A map's links, found by their ends.

use bevy::{platform::collections::HashMap, prelude::*};

use super::link::Link;

#[derive(Clone, Default)]
pub struct LinkList {
    links: Vec<Link>,
    /// The place in `links` for each entrance and exit.
    places: HashMap<(IVec2, IVec2), usize>,
}

impl LinkList {
    pub fn all(&self) -> &[Link] {
        &self.links
    }

    /// The link that leads from one cell to the other.
    pub fn get(&self, from: IVec2, to: IVec2) -> Option<&Link> {
        Some(&self.links[*self.places.get(&(from, to))?])
    }

    /// No other link may lead one of its ways.
    pub fn push(&mut self, link: Link) {
        self.places
            .extend(link.ways().map(|way| (way, self.links.len())));
        self.links.push(link);
    }

    pub fn remove(&mut self, from: IVec2, to: IVec2) -> Option<Link> {
        let place = *self.places.get(&(from, to))?;
        let link = self.links.swap_remove(place);
        link.ways().for_each(|way| _ = self.places.remove(&way));
        let moved = self.links.get(place).into_iter().flat_map(Link::ways);
        self.places.extend(moved.map(|way| (way, place)));
        Some(link)
    }

    pub fn shift(&mut self, by: IVec2) {
        for link in std::mem::take(self).links {
            self.push(Link {
                from: link.from + by,
                to: link.to + by,
                ..link
            });
        }
    }
}
