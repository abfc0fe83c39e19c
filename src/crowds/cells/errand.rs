//! Where a holder is going, and how it is getting on.

use bevy::math::IVec2;

use super::{guide::Guide, swap::Tow};
use crate::{
    graph::{
        Graph,
        view::{Overlay, View},
    },
    map::area,
    requests::{
        path::Path,
        request::{Destination, PathRequest},
    },
};

/// A guide is renewed when no more than this many of its cells of the path are left.
const RENEW_WITHIN: usize = 8;

pub struct Errand {
    /// Every cell of the path.
    pub route: Vec<IVec2>,
    /// The indices in `route` of the cells from which a link is taken, ascending.
    pub link_entrances: Vec<usize>,
    pub overlay: Option<Box<Overlay>>,
    pub chooser: Chooser,
    /// The index of the last cell of `route` that the holder has drawn level with.
    pub passed: usize,
    pub guide: Option<Guide>,
    pub upkeep: Upkeep,
    /// The lowest chooses its step first.
    pub ticket: u64,
    pub tow: Option<Tow>,
    pub trouble: Trouble,
}

/// Who chose a route.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Chooser {
    Search,
    /// It is kept to even where there is a shorter way.
    Game,
}

/// The state of an order's guide.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Upkeep {
    Current,
    Outdated,
    Queued,
}

/// What has gone wrong since the holder last got further along its path.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Trouble {
    pub seconds: f32,
    /// How often its patience has run out.
    pub setbacks: u32,
}

impl Errand {
    /// For a holder on `at`. The path has been laid on its cells.
    pub fn new(path: &Path, request: &PathRequest, graph: &Graph, at: IVec2, ticket: u64) -> Self {
        let route: Vec<_> = path.cells().collect();
        let away = |&index: &usize| (route[index] - at).as_i64vec2().length_squared();
        let nearest = (0..route.len()).min_by_key(away).unwrap_or(0);
        let is_on_route = route[nearest] == at;
        let is_at_start = area::gap(area::single(route[0]), area::single(at)).max_element() <= 1;
        Self {
            link_entrances: path
                .line()
                .links
                .iter()
                .map(|&exit| exit as usize - 1)
                .collect(),
            overlay: request
                .options
                .overlay(graph, [path.cells.start(), path.cells.end()]),
            chooser: match request.destination {
                Destination::Along(_) => Chooser::Game,
                _ => Chooser::Search,
            },
            passed: if is_at_start && !is_on_route {
                0
            } else {
                nearest
            },
            route,
            guide: None,
            upkeep: Upkeep::Outdated,
            ticket,
            tow: None,
            trouble: Trouble::default(),
        }
    }

    /// A new path costs a holder neither its place in the queue nor its patience.
    pub fn take_over_from(&mut self, old: &Self) {
        self.ticket = old.ticket;
        if old.end() == self.end() {
            (self.trouble, self.tow) = (old.trouble, old.tow);
        }
    }

    /// The next cell of the route, for a holder that is on it.
    pub fn next_from(&self, at: IVec2) -> Option<IVec2> {
        let next = self.route.get(self.passed + 1).copied();
        next.filter(|_| self.route[self.passed] == at)
    }

    pub fn view<'a>(&'a self, graph: &'a Graph) -> View<'a> {
        View {
            graph,
            overlay: self.overlay.as_deref(),
        }
    }

    pub fn end(&self) -> IVec2 {
        self.route[self.route.len() - 1]
    }

    pub fn is_walked(&self, at: IVec2) -> bool {
        self.passed + 1 == self.route.len() && at == self.end()
    }

    pub fn cost(&self, cell: IVec2) -> Option<u64> {
        self.guide.as_ref()?.cost(cell)
    }

    /// The index of the first cell that is at least `length` ahead and not held, unless the path
    /// ends or takes a link before it; and where that link leads.
    pub fn stretch(
        &self,
        length: usize,
        is_held: impl Fn(IVec2) -> bool,
    ) -> (usize, Option<IVec2>) {
        let entrance = self
            .link_entrances
            .iter()
            .find(|&&index| index >= self.passed);
        let last = entrance.map_or(self.route.len() - 1, |&index| index);
        match (self.passed + length..last).find(|&index| !is_held(self.route[index])) {
            Some(end) => (end, None),
            None => (last, entrance.map(|&index| self.route[index + 1])),
        }
    }

    pub fn outdate(&mut self) {
        if self.upkeep == Upkeep::Current {
            self.upkeep = Upkeep::Outdated;
        }
    }

    /// Takes note of the cell that the holder is now on or stepping to.
    pub fn advance(&mut self, at: IVec2) {
        let Some(guide) = &self.guide else {
            return;
        };
        let Some(cost) = guide.cost(at) else {
            return self.outdate();
        };
        let before = self.passed;
        if guide.link_exit == Some(at) {
            (self.passed, self.guide) = (guide.end + 1, None);
            self.outdate();
        } else {
            let is_level =
                |&index: &usize| guide.cost(self.route[index]).is_none_or(|it| it >= cost);
            let on_route = (before..=guide.end)
                .take(2)
                .find(|&index| self.route[index] == at);
            let level = || (before + 1..=guide.end).take_while(is_level).last();
            self.passed = on_route.or_else(level).unwrap_or(before);
            let goes_on = guide.link_exit.is_none() && guide.end + 1 < self.route.len();
            if goes_on && self.passed + RENEW_WITHIN >= guide.end {
                self.outdate();
            }
        }
        if self.passed > before {
            self.trouble = Trouble::default();
        }
    }
}
