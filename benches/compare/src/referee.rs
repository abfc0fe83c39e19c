//! Walks every path, and compares its cost with the optimum.

use anyhow::{Context, Result, ensure};

use crate::{
    contestants::{Contestant, Route},
    maps::{Query, Terrain},
};

/// Published lengths are rounded to this.
const PUBLISHED_TOLERANCE: f64 = 0.01;
/// What `bevy_gridpath` promises.
const RELATIVE_TOLERANCE: f64 = 1e-5;

pub fn agree(a: f64, b: f64) -> bool {
    (a - b).abs() <= RELATIVE_TOLERANCE * a.abs()
}

/// How good one contestant's answers were. Every query has a path.
#[derive(Clone, Copy, Default)]
pub struct Quality {
    pub queries: usize,
    missed: usize,
    /// Paths with a step that the movement rule forbids.
    illegal: usize,
    cost: f64,
    optimal_cost: f64,
}

impl Quality {
    /// Adds an answer, and fails if an exact contestant got it wrong. Where no length is
    /// published, the first exact contestant sets the `optimum`, and the others must match it.
    pub fn judge(
        &mut self,
        contestant: Contestant,
        terrain: &Terrain,
        query: &Query,
        route: Option<&Route>,
        optimum: &mut Option<f64>,
    ) -> Result<()> {
        let wrong = || format!("wrong answer by {contestant} to {query:?}");
        self.queries += 1;
        let Some(Route {
            cells,
            claimed_cost,
        }) = route
        else {
            self.missed += 1;
            return (!contestant.is_exact()).then_some(()).with_context(wrong);
        };
        let steps = || cells.windows(2).map(|pair| (pair[0], pair[1]));
        let ends = (cells.first(), cells.last()) == (Some(&query.start), Some(&query.goal));
        let legal = ends && steps().all(|(from, to)| terrain.allows(from, to));
        let open = steps().filter(|&(_, to)| terrain.is_open(to));
        let cost: f64 = open.map(|(from, to)| terrain.step_cost(from, to)).sum();
        if contestant.is_exact() {
            ensure!(legal, "{}: not a legal walk", wrong());
            let off_published = query
                .published
                .filter(|length| (cost - length).abs() > PUBLISHED_TOLERANCE);
            let others = [
                off_published,
                *claimed_cost,
                Some(*optimum.get_or_insert(cost)),
            ];
            for other in others.into_iter().flatten() {
                ensure!(
                    agree(cost, other),
                    "{}: it costs {cost}, not {other}",
                    wrong()
                );
            }
        }
        self.illegal += usize::from(!legal);
        self.cost += cost;
        self.optimal_cost += optimum.or(query.published).unwrap_or(f64::NAN);
        Ok(())
    }

    /// What its paths cost over what the cheapest legal ones do, and its faults.
    pub fn describe(&self) -> String {
        let mut text = format!("{:.3}", self.cost / self.optimal_cost);
        for (count, fault) in [(self.illegal, "illegal"), (self.missed, "not found")] {
            if count > 0 {
                text += &format!(", {count}/{} {fault}", self.queries);
            }
        }
        text
    }
}
