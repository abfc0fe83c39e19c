//! Maps and the queries asked of them.

pub mod generated;
pub mod patches;
pub mod public;
pub mod script;
mod terrain;
pub mod world;

use bevy::math::IVec2;
use bevy_gridpath::prelude::{CornerCutting, GridMovement};
use fastrand::Rng;
use pathfinding::prelude::dijkstra_reach;

use crate::contestants::pathfinding::{AStar, Node, STRAIGHT};

pub use terrain::{PLAIN, Terrain, WALL, square};

/// The rule that published lengths assume.
pub const STANDARD_MOVEMENT: GridMovement = GridMovement::EightWay(CornerCutting::Never);

const FEWEST_WARM_UPS: usize = 1000;

#[derive(Clone, Copy, Debug)]
pub struct Query {
    pub start: IVec2,
    pub goal: IVec2,
    /// The optimal cost, where the scenario gives it.
    pub published: Option<f64>,
}

impl Query {
    pub fn new(start: IVec2, goal: IVec2) -> Self {
        Self {
            start,
            goal,
            published: None,
        }
    }
}

/// One map with its queries.
pub struct Workload {
    pub name: String,
    pub terrain: Terrain,
    pub timed: Vec<Query>,
    /// Other queries of the same kind, so that no timed one has been asked before.
    pub warm_up: Vec<Query>,
}

impl Workload {
    /// Times `count` evenly spaced queries of `pool`, and keeps the rest for warming up.
    pub fn new(name: String, terrain: Terrain, pool: &[Query], count: usize, seed: u64) -> Self {
        let count = count.min(pool.len());
        let (mut timed, mut warm_up) = (Vec::new(), Vec::new());
        for (index, &query) in pool.iter().enumerate() {
            let middle_of_next_stretch = (2 * timed.len() + 1) * pool.len() / (2 * count);
            if index == middle_of_next_stretch {
                timed.push(query);
            } else {
                warm_up.push(query);
            }
        }
        // Scenarios are sorted by length, and a game's requests are not.
        let mut rng = Rng::with_seed(seed);
        rng.shuffle(&mut timed);
        rng.shuffle(&mut warm_up);
        Self {
            name,
            terrain,
            timed,
            warm_up,
        }
    }

    /// Draws `count` queries to time, and more to warm up with.
    pub fn drawn(
        name: String,
        terrain: Terrain,
        count: usize,
        mut draw: impl FnMut(&Terrain) -> Query,
    ) -> Self {
        let mut draw_all = |count| (0..count).map(|_| draw(&terrain)).collect();
        let (timed, warm_up) = (draw_all(count), draw_all(count.max(FEWEST_WARM_UPS)));
        Self {
            name,
            terrain,
            timed,
            warm_up,
        }
    }

    /// The same map with queries of up to `reach` cells. That is measured along the path: in a maze,
    /// a goal just behind a wall is a long walk.
    pub fn shortened(self, reach: u32, count: usize, seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let (starts, graph) = (self.terrain.largest_region(), AStar::new(&self.terrain));
        Self::drawn(self.name, self.terrain, count, |_| {
            let (start, distance) = (starts[rng.usize(..starts.len())], rng.u32(1..reach));
            let ring = dijkstra_reach(&Node::new(start), |&node| graph.successors(node))
                .skip_while(|item| item.total_cost < distance * STRAIGHT)
                .take_while(|item| item.total_cost < (distance + 1) * STRAIGHT);
            let ring: Vec<_> = ring.map(|item| item.node.cell()).collect();
            Query::new(start, rng.choice(ring).unwrap_or(start))
        })
    }

    /// Changes costs or the movement rule, after which published lengths no longer hold.
    pub fn alter(&mut self, change: impl FnOnce(&mut Terrain)) {
        change(&mut self.terrain);
        for query in self.timed.iter_mut().chain(&mut self.warm_up) {
            query.published = None;
        }
    }
}
