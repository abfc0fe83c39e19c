//! Distances to a few far cells, which give estimates that know about walls (Goldberg and
//! Harrelson's ALT, 2005).
//!
//! The bound holds while no edge is shorter than the difference between its ends' distances. Cells
//! that close or grow dearer cannot break that. Where one opens or grows cheaper, distances are
//! lowered from there, and a landmark is left out of estimates until its turn has come.

mod ruler;
mod survey;
pub mod table;

use std::collections::VecDeque;

use self::{
    ruler::Lane,
    survey::Survey,
    table::{MOST_LANES, Table},
};
use crate::{
    graph::{
        Graph,
        regions::Regions,
        spot::{Directions, Spot},
    },
    meter::{Meter, Progress, ready},
    search::open_list::OpenList,
    threads,
};

/// The eased cells that one flood repairs.
const REPAIR_BATCH: usize = 64;
/// Past this many eased cells, building anew is cheaper than repairing.
const MOST_EASED: usize = 1 << 14;
const CLEARED_PER_STEP: usize = 64;
const CLEARING_BATCH: usize = 4096;

#[derive(Clone, Default)]
pub struct Landmarks {
    table: Table,
    stage: Stage,
    landmarks: Vec<Landmark>,
    /// A bit for each landmark that estimates may use.
    usable: u32,
    /// Cells that some landmark has yet to be repaired at.
    eased: VecDeque<Spot>,
    open: OpenList,
}

#[derive(Clone, Default)]
enum Stage {
    #[default]
    Absent,
    Surveying(Survey),
    /// Zeroing the table, up to this entry. The memory is first touched here, a little at a time.
    Clearing(usize),
    /// Between floods; this lane is the next to be looked at.
    Ready(usize),
    Flooding {
        lane: usize,
        repairs: usize,
    },
}

#[derive(Clone)]
struct Landmark {
    spot: Spot,
    measured: bool,
    /// How many of the eased cells its distances take into account.
    repaired: usize,
}

impl Landmarks {
    /// How many landmarks fit into `bytes`, beside the survey that chooses them.
    pub fn lanes_within(graph: &Graph, bytes: usize) -> usize {
        let fits = |&lanes: &usize| Table::bytes_for(graph, lanes + 1) <= bytes;
        (1..=MOST_LANES).rfind(fits).unwrap_or(0)
    }

    /// The table, and a bit for each lane of it that holds.
    #[inline]
    pub fn usable(&self) -> Option<(&Table, u32)> {
        (self.usable != 0).then_some((&self.table, self.usable))
    }

    pub fn is_absent(&self) -> bool {
        matches!(self.stage, Stage::Absent)
    }

    pub fn bytes(&self) -> usize {
        self.table.bytes()
    }

    /// Stops using the table. Its memory is kept for the next one.
    pub fn discard(&mut self) {
        self.stage = Stage::Absent;
        self.landmarks.clear();
        self.eased.clear();
        self.usable = 0;
    }

    /// Begins a new table, which [`Self::upkeep`] fills.
    pub fn begin(&mut self, graph: &Graph, regions: &Regions, lanes: usize) {
        self.discard();
        if self.table.lanes() != lanes {
            self.table = Table::new(graph, lanes);
        }
        self.stage = Stage::Surveying(Survey::new(graph, regions, &mut self.open));
    }

    /// Takes note that a cell opened, grew cheaper or gained a link.
    pub fn ease(&mut self, graph: &Graph, spot: Spot) {
        if self.landmarks.is_empty() {
            return;
        }
        if !self.table.ruler.suits(graph) || self.eased.len() == MOST_EASED {
            return self.discard();
        }
        let settled = matches!(self.stage, Stage::Ready(_));
        if !settled || !affected_by(graph, spot).all(|at| self.table.holds_at(graph, at)) {
            self.eased.push_back(spot);
            self.usable = 0;
        }
    }

    pub fn upkeep(&mut self, graph: &Graph, meter: &mut Meter) -> Progress {
        loop {
            ready!(self.lay_out(graph, meter));
            match self.stage {
                Stage::Ready(turn) => {
                    let count = self.landmarks.len();
                    let mut lanes = (turn..turn + count).map(|lane| lane % count);
                    match lanes.find(|lane| self.usable >> lane & 1 == 0) {
                        None => return Progress::Done(()),
                        Some(_) if meter.is_spent() => return Progress::Paused,
                        Some(lane) => self.begin_flood(graph, lane),
                    }
                }
                Stage::Flooding { lane, repairs } => {
                    let ruler = self.table.ruler;
                    ready!(
                        self.table
                            .lane(graph, lane)
                            .flood(ruler, &mut self.open, meter)
                    );
                    self.end_flood(lane, repairs);
                }
                _ => return Progress::Done(()),
            }
        }
    }

    /// Chooses the landmarks and clears the table.
    fn lay_out(&mut self, graph: &Graph, meter: &mut Meter) -> Progress {
        if let Stage::Surveying(survey) = &mut self.stage {
            let lanes = self.table.lanes();
            self.table.ruler = ready!(survey.advance(graph, lanes, &mut self.open, meter));
            let unmeasured = |&spot| Landmark {
                spot,
                measured: false,
                repaired: 0,
            };
            self.landmarks = survey.chosen.iter().map(unmeasured).collect();
            self.stage = Stage::Clearing(0);
        }
        while let Stage::Clearing(done) = self.stage {
            if meter.is_spent() {
                return Progress::Paused;
            }
            let mut batches = self.table.entries_mut()[done..].chunks_mut(CLEARING_BATCH);
            self.stage = batches.next().map_or(Stage::Ready(0), |batch| {
                batch.fill(0);
                meter.spend(batch.len().div_ceil(CLEARED_PER_STEP) as u64);
                Stage::Clearing(done + batch.len())
            });
        }
        Progress::Done(())
    }

    fn begin_flood(&mut self, graph: &Graph, lane: usize) {
        let landmark = &self.landmarks[lane];
        let mut distances = self.table.lane(graph, lane);
        let mut repairs = self.eased.len() - landmark.repaired;
        self.open.reset(1);
        if landmark.measured {
            repairs = repairs.min(REPAIR_BATCH);
            let eased = self.eased.range(landmark.repaired..).take(repairs);
            for spot in eased.flat_map(|&spot| affected_by(graph, spot)) {
                distances.revisit(spot, &mut self.open);
            }
        } else {
            distances.plant(landmark.spot, &mut self.open);
        }
        self.stage = Stage::Flooding { lane, repairs };
    }

    fn end_flood(&mut self, lane: usize, repairs: usize) {
        let landmark = &mut self.landmarks[lane];
        landmark.measured = true;
        landmark.repaired += repairs;
        self.usable |= u32::from(landmark.repaired == self.eased.len()) << lane;
        let repaired = self.landmarks.iter().map(|landmark| landmark.repaired);
        let done_by_all = repaired.min().unwrap_or(0);
        self.eased.drain(..done_by_all);
        for landmark in &mut self.landmarks {
            landmark.repaired -= done_by_all;
        }
        self.stage = Stage::Ready(lane + 1);
    }

    /// Does all outstanding work now, measuring new landmarks on all threads.
    pub fn finish(&mut self, graph: &Graph) {
        Meter::finish(|meter| self.lay_out(graph, meter));
        if matches!(self.stage, Stage::Ready(_)) {
            let lanes = 0..self.landmarks.len();
            let unmeasured: Vec<_> = lanes.filter(|&at| !self.landmarks[at].measured).collect();
            self.measure(graph, &unmeasured);
        }
        Meter::finish(|meter| self.upkeep(graph, meter));
    }

    fn measure(&mut self, graph: &Graph, lanes: &[usize]) {
        let (ruler, stride) = (self.table.ruler, self.table.lanes());
        let landmarks = &self.landmarks;
        let table = std::sync::Mutex::new(self.table.entries_mut());
        threads::for_each_on_all_cores(lanes.iter(), |&lane| {
            let (mut nearness, mut open) = (vec![0; graph.spot_count()], OpenList::default());
            let mut distances = Lane {
                graph,
                nearness: &mut nearness,
                stride: 1,
            };
            distances.plant(landmarks[lane].spot, &mut open);
            Meter::finish(|meter| distances.flood(ruler, &mut open, meter));
            let mut table = table.lock().expect("no holder panics");
            for (entry, near) in table[lane..].iter_mut().step_by(stride).zip(nearness) {
                *entry = near;
            }
        });
        for &lane in lanes {
            self.end_flood(lane, self.eased.len() - self.landmarks[lane].repaired);
        }
    }
}

/// The open cells with an edge that may have changed with `spot`: diagonals pass beside it too.
fn affected_by(graph: &Graph, spot: Spot) -> impl Iterator<Item = Spot> {
    let beside = Directions::ALL.map(move |direction| spot.step(direction));
    let linked = graph.links().touching(spot).map(|hop| hop.there);
    let all = beside.chain(linked).chain([spot]);
    all.filter(|&at| graph.is_open(at))
}
