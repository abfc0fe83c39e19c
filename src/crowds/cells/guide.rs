//! The cost to go from the cells round a stretch of a path.
//!
//! A holder that is pushed off its path needs it to find the way on. A search back from the goal
//! would keep memory for the whole map in each holder, so this one starts some cells ahead and
//! stays in a window, which grows only if the holder cannot be reached within it.

use bevy::math::{IRect, IVec2};

use super::{board::Board, errand::Errand};
use crate::{
    graph::{Graph, links::Flow, spot::Spot},
    map::{area, cost::STRAIGHT},
    meter::{Meter, Progress, ready},
    search::{
        Arrival, ByCost, Ledger, Reached, Search, Verdict,
        open_list::OpenList,
        steps::{Pruning, Steps},
    },
};

/// How many cells of the path a window covers, and how far it extends beyond them, at each try.
const WINDOWS: [(usize, i32); 4] = [(24, 3), (32, 8), (64, 32), (256, 128)];
/// The search goes on for this many steps past the holder, as it may be pushed back.
const STEPS_BEHIND: u64 = 3;
/// Clearing this many cells of a window is one step of work.
const CELLS_PER_STEP: usize = 32;

const UNSEEN: u64 = u64::MAX;
/// No cost improves on it.
const BARRED: u64 = 0;
const AT_LINK_EXIT: u64 = 1;
const AT_END: u64 = 2;

#[derive(Default)]
pub struct Guide {
    pub window: IRect,
    costs: Vec<u64>,
    /// The index in the path of the cell that it leads to.
    pub end: usize,
    /// Where the path goes next, if that is over a link.
    pub link_exit: Option<IVec2>,
    pub course: Course,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Course {
    #[default]
    RoundFixedHolders,
    /// There is no way round them, so the holder walks up to them and waits.
    ThroughFixedHolders,
}

impl Guide {
    pub fn cost(&self, cell: IVec2) -> Option<u64> {
        if self.link_exit == Some(cell) {
            return Some(AT_LINK_EXIT);
        }
        let cost = self.costs[self.index(cell)?];
        (cost != BARRED && cost != UNSEEN).then_some(cost)
    }

    #[inline]
    fn index(&self, cell: IVec2) -> Option<usize> {
        let (offset, width) = (cell - self.window.min, self.window.width() + 1);
        let inside = self.window.contains(cell);
        inside.then(|| (offset.y * width + offset.x) as usize)
    }
}

/// The making of one guide, which can pause.
#[derive(Default)]
pub struct Survey {
    guide: Guide,
    open: OpenList,
    /// An index into [`WINDOWS`].
    attempt: usize,
    /// The cost at which the search stops, once it has come to the holder.
    horizon: Option<u64>,
}

impl Survey {
    pub fn reset(&mut self) {
        self.attempt = 0;
        self.guide = Guide::default();
    }

    /// If no window holds a way from `at`, the guide has no cost for that cell.
    pub fn run(
        &mut self,
        (at, errand): (IVec2, &Errand),
        graph: &Graph,
        board: &Board,
        meter: &mut Meter,
    ) -> Progress<Guide> {
        loop {
            let is_fresh = self.guide.costs.is_empty();
            if is_fresh {
                self.open_window(at, errand, graph, board);
                meter.spend((self.guide.costs.len() / CELLS_PER_STEP) as u64);
            }
            let end = errand.route[self.guide.end];
            let mut search = Search {
                open: &mut self.open,
                ledger: &mut Window {
                    guide: &mut self.guide,
                    graph,
                    board,
                    at,
                },
                ranking: &ByCost,
            };
            if is_fresh && let Some(end) = graph.spot(end).filter(|&end| graph.is_open(end)) {
                search.offer(end, AT_END, end, Arrival::Start);
            }
            let steps = Steps {
                view: errand.view(graph),
                flow: Flow::Backward,
                pruning: Pruning::None,
            };
            let horizon = &mut self.horizon;
            ready!(search.run(&steps, meter, |reached| {
                if graph.cell(reached.spot) == at {
                    let step = STRAIGHT * u64::from(graph.cost(reached.spot));
                    *horizon = Some(reached.g + STEPS_BEHIND * step);
                }
                match *horizon {
                    Some(horizon) if reached.g > horizon => Verdict::Stop(()),
                    _ => Verdict::Expand,
                }
            }));
            if self.guide.cost(at).is_some() || self.try_another_way(errand, end).is_none() {
                return Progress::Done(std::mem::take(&mut self.guide));
            }
        }
    }

    fn open_window(&mut self, at: IVec2, errand: &Errand, graph: &Graph, board: &Board) {
        let (length, margin) = WINDOWS[self.attempt];
        let is_held = |cell| board.has_fixed_owner(area::footprint(cell, graph.profile.size));
        let (end, link_exit) = errand.stretch(length, is_held);
        let stretch = errand.route[errand.passed..=end].iter().copied();
        let covered = area::around(stretch.chain([at])).unwrap_or_default();
        let guide = &mut self.guide;
        guide.window = area::widened(covered, margin).intersect(graph.bounds());
        guide
            .costs
            .resize(area::count(guide.window) as usize, UNSEEN);
        (guide.end, guide.link_exit) = (end, link_exit);
        self.horizon = None;
        self.open.reset(STRAIGHT * u64::from(graph.cheapest()) / 2);
    }

    fn try_another_way(&mut self, errand: &Errand, end: IVec2) -> Option<()> {
        let end_is_final = self.guide.link_exit.is_some() || end == errand.end();
        let end_is_shut = self
            .guide
            .index(end)
            .is_none_or(|end| self.guide.costs[end] != AT_END);
        if self.attempt + 1 < WINDOWS.len() && !(end_is_final && end_is_shut) {
            self.attempt += 1;
        } else if self.guide.course == Course::RoundFixedHolders {
            (self.attempt, self.guide.course) = (0, Course::ThroughFixedHolders);
        } else {
            return None;
        }
        self.guide.costs.clear();
        Some(())
    }
}

/// Keeps a search within a guide's window, and out of the cells of fixed holders.
struct Window<'a> {
    guide: &'a mut Guide,
    graph: &'a Graph,
    board: &'a Board,
    at: IVec2,
}

impl Ledger for Window<'_> {
    #[inline]
    fn improve(&mut self, spot: Spot, g: u64, _: Spot, _: Arrival) -> bool {
        let cell = self.graph.cell(spot);
        let Some(index) = self.guide.index(cell) else {
            return false;
        };
        let known = self.guide.costs[index];
        let is_shut = known == UNSEEN
            && self.guide.course == Course::RoundFixedHolders
            && cell != self.at
            && self
                .board
                .has_fixed_owner(area::footprint(cell, self.graph.profile.size));
        self.guide.costs[index] = if is_shut { BARRED } else { known.min(g) };
        !is_shut && g < known
    }

    #[inline]
    fn close(&mut self, spot: Spot, key: u64) -> Option<Reached> {
        let index = self.guide.index(self.graph.cell(spot))?;
        (self.guide.costs[index] == key).then_some(Reached {
            spot,
            g: key,
            key,
            arrival: Arrival::Start,
        })
    }
}
