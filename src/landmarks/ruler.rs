//! The metric in which landmark distances are measured, and the flood that measures them.
//!
//! A step costs what the cell *entered* costs, so distances depend on direction. Splitting each
//! step's cost between its two cells, and giving the halves at a path's ends back as a *potential*,
//! makes them symmetric at almost no loss. One table then bounds the way to a landmark and from it.

use crate::{
    graph::{
        Graph,
        spot::{Direction, Spot},
    },
    map::cost::{Cost, STRAIGHT},
    meter::{Meter, Progress, ready},
    search::{
        Arrival, ByCost, Ledger, Ranking, Reached, Search, Successors, Verdict, open_list::OpenList,
    },
};

/// Tables hold this less the distance, so that zeroed memory means "as far as can be".
pub const AT_LANDMARK: u16 = u16::MAX;
const MOST_TICKS_PER_STEP: u64 = 256;

/// Measures in *ticks*, rounding every step down so that distances stay lower bounds.
#[derive(Clone, Copy, Default)]
pub struct Ruler {
    /// The units in a tick.
    pub tick: u64,
    /// The potential of a cell for each hundredth of its cost.
    share: u64,
}

impl Ruler {
    pub fn with_ticks_per_step(graph: &Graph, ticks: u64) -> Self {
        // A link may cost less than the potentials of its ends differ.
        let share = if graph.links().is_empty() {
            STRAIGHT / 2
        } else {
            0
        };
        let tick = STRAIGHT * u64::from(graph.commonest()) / ticks;
        Self { tick, share }
    }

    /// The ruler that loses least to rounding and still reaches across this many common steps.
    pub fn spanning(graph: &Graph, steps: u64) -> Self {
        let most = (u64::from(AT_LANDMARK) / steps.max(1)).clamp(1, MOST_TICKS_PER_STEP);
        let cost = u64::from(graph.commonest());
        let diagonal = graph.rules.movement.allows_diagonal(2);
        let lengths = [
            STRAIGHT,
            if diagonal {
                graph.diagonal_length()
            } else {
                STRAIGHT
            },
        ];
        let rulers = (most.div_ceil(2)..=most).map(|ticks| Self::with_ticks_per_step(graph, ticks));
        let loss = |ruler: &Self| {
            lengths
                .map(|length| length * cost % ruler.tick)
                .iter()
                .sum::<u64>()
        };
        rulers.rev().min_by_key(loss).expect("at least one")
    }

    /// Whether distances measured by it can hold for this graph.
    pub fn suits(self, graph: &Graph) -> bool {
        self.share == 0 || graph.links().is_empty()
    }

    #[inline]
    pub fn potential(self, cost: Cost) -> u64 {
        self.share * u64::from(cost)
    }

    /// Calls `visit` with each cell joined to `spot`, and the ticks between them.
    #[inline]
    pub fn for_each_edge(self, graph: &Graph, spot: Spot, mut visit: impl FnMut(Spot, u64)) {
        let here = graph.cost(spot);
        let ticks = |direction, there: Cost| {
            let units = graph.length(direction) * u64::from(here.min(there));
            (units + self.potential(here.abs_diff(there))) / self.tick
        };
        if graph.is_uneven(spot) {
            for direction in graph.moves(spot) {
                let next = spot.step(direction);
                visit(next, ticks(direction, graph.cost(next)));
            }
            for hop in graph.links().touching(spot) {
                if graph.is_open(hop.there) {
                    visit(hop.there, hop.units / self.tick);
                }
            }
        } else {
            let even = [0, 1].map(|turn| ticks(Direction::EAST.turned(turn), here));
            for direction in graph.moves(spot) {
                visit(
                    spot.step(direction),
                    even[usize::from(direction.is_diagonal())],
                );
            }
        }
    }
}

/// One landmark's entries in a table.
pub struct Lane<'a> {
    pub graph: &'a Graph,
    /// Begins at the lane's entry for spot 0.
    pub nearness: &'a mut [u16],
    pub stride: usize,
}

impl Lane<'_> {
    #[inline]
    fn entry(&mut self, spot: Spot) -> &mut u16 {
        &mut self.nearness[self.graph.index(spot) * self.stride]
    }

    /// Makes `spot` a landmark of this lane.
    pub fn plant(&mut self, spot: Spot, open: &mut OpenList) {
        *self.entry(spot) = AT_LANDMARK;
        self.revisit(spot, open);
    }

    /// Has the next flood pass on the distance that `spot` already holds.
    pub fn revisit(&mut self, spot: Spot, open: &mut OpenList) {
        open.push((AT_LANDMARK - *self.entry(spot)).into(), spot);
    }

    /// Lowers distances until no edge is shorter than the difference between its ends.
    pub fn flood(&mut self, ruler: Ruler, open: &mut OpenList, meter: &mut Meter) -> Progress {
        let graph = self.graph;
        let mut search = Search {
            open,
            ledger: self,
            ranking: &ByCost,
        };
        ready!(search.run(&Edges { graph, ruler }, meter, |reached| {
            if graph.is_open(reached.spot) {
                Verdict::<()>::Expand
            } else {
                Verdict::Skip
            }
        }));
        Progress::Done(())
    }
}

impl Ledger for Lane<'_> {
    #[inline(always)]
    fn improve(&mut self, spot: Spot, g: u64, _: Spot, _: Arrival) -> bool {
        let entry = self.entry(spot);
        let nearer = g < u64::from(AT_LANDMARK - *entry);
        if nearer {
            *entry = AT_LANDMARK - g as u16;
        }
        nearer
    }

    #[inline]
    fn close(&mut self, spot: Spot, key: u64) -> Option<Reached> {
        let g = u64::from(AT_LANDMARK - *self.entry(spot));
        (g == key).then_some(Reached {
            spot,
            g,
            key,
            arrival: Arrival::Start,
        })
    }
}

struct Edges<'a> {
    graph: &'a Graph,
    ruler: Ruler,
}

impl Successors for Edges<'_> {
    #[inline]
    fn expand<L: Ledger, R: Ranking>(&self, from: Reached, search: &mut Search<L, R>) -> u64 {
        self.ruler
            .for_each_edge(self.graph, from.spot, |next, ticks| {
                search.offer(next, from.g + ticks, from.spot, Arrival::Start);
            });
        0
    }
}
