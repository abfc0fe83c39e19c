//! Picks the best of all the cells within reach: to flee, to wander, or to get near a goal.

use super::{
    Question,
    error::{PathError, check_amount},
    flood::Flood,
    goal::Goal,
    nearest::distance_squared,
};
use crate::{
    graph::{Graph, distance::Metric, links::Flow, spot::Spot, view::View},
    map::cost,
    meter::{Meter, Progress, ready},
    search::{Reached, Verdict, steps::Pruning},
};

/// A threat's walks are measured up to this many times the range of the flight.
const THREAT_RANGES: u64 = 3;

pub struct Rating {
    pub flood: Flood,
    threat: Option<Threat>,
    /// The lowest score so far. Cells come in order of cost, so a tie goes to the cheapest.
    best: (u64, Spot),
    start: Spot,
}

struct Threat {
    spot: Spot,
    flood: Flood,
    limit: u64,
}

impl Rating {
    pub fn new(question: Question, start: Spot) -> Result<Box<Self>, PathError> {
        let graph = &question.atlas.graph;
        let mut limit = question.options.cost_limit();
        if let Goal::AwayFrom { range, .. } | Goal::Wander { range, .. } = *question.goal {
            limit = limit.min(cost::limit_to_units(check_amount(range)?));
        }
        let mut rating = Box::new(Self {
            flood: Flood::new(graph, [start], Flow::Forward, limit),
            threat: None,
            best: (u64::MAX, start),
            start,
        });
        if !matches!(question.goal, Goal::Wander { .. }) {
            // Unpruned, it misses no cell where the threat or an edit bars the canonical way.
            rating.flood.pruning = Pruning::None;
        }
        if let Goal::AwayFrom { threat, .. } = *question.goal {
            let spot = graph.spot(threat).ok_or(PathError::OutOfBounds)?;
            let limit = limit.min(u64::MAX / (2 * THREAT_RANGES)) * THREAT_RANGES;
            let flood = Flood::new(graph, [spot], Flow::Forward, limit);
            rating.threat = Some(Threat { spot, flood, limit });
        }
        Ok(rating)
    }

    /// The best cell so far.
    pub fn best(&self) -> Spot {
        self.best.1
    }

    pub fn advance(&mut self, question: Question, view: View, meter: &mut Meter) -> Progress {
        let graph = view.graph;
        if let Some(threat) = &mut self.threat {
            ready!(threat.flood.fill(graph.into(), meter));
        }
        self.flood.visit(view, meter, |&Reached { spot, g, .. }| {
            let score = match (&self.threat, question.goal) {
                (Some(threat), _) => match threat.distance(graph, spot) {
                    distance if distance < g => return Verdict::Skip,
                    distance => u64::MAX - distance,
                },
                (_, Goal::Wander { .. }) if spot == self.start => u64::MAX,
                (_, &Goal::Wander { seed, .. }) => lot(seed, graph.index(spot)),
                (_, goal) => nearness(graph, goal, spot),
            };
            if score < self.best.0 {
                self.best = (score, spot);
            }
            Verdict::Expand
        })
    }
}

impl Threat {
    fn distance(&self, graph: &Graph, spot: Spot) -> u64 {
        let beyond = || self.limit + Metric::of(graph).across((spot.xy() - self.spot.xy()).abs());
        self.flood.settled(spot).map_or_else(beyond, |node| node.g)
    }
}

/// Lower is nearer.
pub fn nearness(graph: &Graph, goal: &Goal, spot: Spot) -> u64 {
    let distance = |area| distance_squared(graph.cell(spot), graph.profile.size, area);
    goal.areas().map(distance).min().unwrap_or(u64::MAX)
}

/// A random number for each seed and cell, whatever the order in which cells come.
fn lot(seed: u64, cell: usize) -> u64 {
    let draw = |seed| fastrand::Rng::with_seed(seed).u64(..);
    draw(draw(seed) ^ draw(!(cell as u64)))
}
