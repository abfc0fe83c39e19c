//! What every contestant goes through on a map: set up, warm up on other queries, answer the timed
//! ones, take edits.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use fastrand::Rng;

use crate::{
    contestants::{Contestant, Pathfinder},
    maps::{Terrain, WALL, Workload},
    measure::{heap_in_use, timed},
    options::Options,
    referee::Quality,
};

/// Before the timed queries, so that the caches hold what a running game's would.
pub const WARM_UP: Duration = Duration::from_millis(10);
/// The cells that are closed and opened again for the time per edit.
const EDITED_CELLS: usize = 3;

/// What one contestant did on one map. Times are in seconds.
#[derive(Clone, Copy, Default)]
pub struct Outcome {
    pub per_query: f64,
    pub set_up: f64,
    pub per_edit: f64,
    pub bytes_per_cell: Option<f64>,
    pub quality: Quality,
}

pub struct Results {
    pub contestants: Vec<Contestant>,
    /// A map's name, and its outcomes in the order of `contestants`.
    pub maps: Vec<(String, Vec<Outcome>)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Course {
    Queries,
    QueriesAndEdits,
}

impl Results {
    /// Has each contestant that was asked for `run` on each named map.
    pub fn gather<'a, M>(
        options: &Options,
        offered: &[Contestant],
        maps: impl IntoIterator<Item = (&'a String, M)>,
        mut run: impl FnMut(&[Contestant], M) -> Result<Vec<Outcome>>,
    ) -> Result<Self> {
        let mut contestants = offered.to_vec();
        contestants.retain(|&contestant| options.enters(contestant));
        let run = |(name, map): (&String, M)| {
            let outcomes = run(&contestants, map).with_context(|| format!("on {name}"))?;
            Ok((name.clone(), outcomes))
        };
        let maps = maps.into_iter().map(run).collect::<Result<_>>()?;
        Ok(Self { contestants, maps })
    }

    pub fn column(&self, contestant: Contestant) -> Option<usize> {
        self.contestants
            .iter()
            .position(|&other| other == contestant)
    }
}

pub fn race(
    options: &Options,
    offered: &[Contestant],
    workloads: &[Workload],
    course: Course,
) -> Result<Results> {
    let named = workloads.iter().map(|workload| (&workload.name, workload));
    Results::gather(options, offered, named, |contestants, workload| {
        let terrain = &workload.terrain;
        let mut optima = vec![None; workload.timed.len()];
        let mut finder: Option<Box<dyn Pathfinder>> = None;
        let mut outcome = Outcome::default();
        let run = |&contestant: &Contestant| {
            finder.take_if(|finder| !finder.switch_to(contestant));
            let finder = finder.get_or_insert_with(|| set_up(contestant, terrain, &mut outcome));
            let mut warm_up = workload.warm_up.chunks(finder.batch_size()).cycle();

            let start = Instant::now();
            for batch in warm_up.by_ref().take_while(|_| start.elapsed() < WARM_UP) {
                finder.find(batch);
            }
            outcome.quality = Quality::default();
            let (mut total, mut optima) = (0.0, optima.iter_mut());
            for batch in workload.timed.chunks(finder.batch_size()) {
                let (routes, seconds) = finder.find(batch);
                total += seconds;
                for ((query, route), optimum) in batch.iter().zip(routes).zip(&mut optima) {
                    outcome
                        .quality
                        .judge(contestant, terrain, query, route.as_ref(), optimum)?;
                }
            }
            outcome.per_query = total / workload.timed.len() as f64;
            if course == Course::QueriesAndEdits {
                outcome.per_edit = time_edits(&mut **finder, terrain, options.seed);
            }
            Ok(outcome)
        };
        contestants.iter().map(run).collect()
    })
}

fn set_up(contestant: Contestant, terrain: &Terrain, outcome: &mut Outcome) -> Box<dyn Pathfinder> {
    let before = heap_in_use();
    let (finder, seconds) = timed(|| contestant.set_up(terrain));
    let held = heap_in_use()
        .zip(before)
        .map(|(now, before)| now.saturating_sub(before));
    outcome.bytes_per_cell = held.map(|held| held as f64 / terrain.size.element_product() as f64);
    outcome.set_up = seconds;
    finder
}

/// Closes random open cells one at a time, then opens them again.
fn time_edits(finder: &mut dyn Pathfinder, terrain: &Terrain, seed: u64) -> f64 {
    let cells = Rng::with_seed(seed).choose_multiple(terrain.open_cells(), EDITED_CELLS);
    let closings = cells.iter().map(|&cell| (cell, WALL));
    let openings = cells.iter().map(|&cell| (cell, terrain[cell]));
    let edits: Vec<_> = closings.chain(openings).collect();
    timed(|| edits.iter().for_each(|&edit| finder.write(&[edit]))).1 / edits.len() as f64
}
