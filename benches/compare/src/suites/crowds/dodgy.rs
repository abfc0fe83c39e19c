//! `dodgy_2d` in a bare loop, with no ECS, paths or walls: each agent heads straight for its goal.
//!
//! Its own `Simulator` compares every pair of agents, so here it gets a grid of buckets instead.

use std::borrow::Cow;

use bevy::prelude::*;
use dodgy_2d::{Agent, AvoidanceOptions};

use super::run::{Crowd, RADIUS, SPEED};
use crate::{contestants::app::FRAME, maps::Query};

/// How far ahead it looks, in seconds. With the shorter it has the neighbours that a soft body has.
pub const HORIZONS: [f32; 2] = [1.0, 0.3];
/// As for a soft body.
const NEAR_GOAL: f32 = 0.1;

pub struct Orca {
    agents: Vec<Agent>,
    /// Until it has arrived. Then it only makes way.
    goals: Vec<Option<dodgy_2d::Vec2>>,
    options: AvoidanceOptions,
    range: f32,
    /// The positions and indices of the agents, bucket by bucket.
    sorted: Vec<(dodgy_2d::Vec2, usize)>,
    /// Where each bucket starts in that.
    starts: Vec<usize>,
    /// In buckets.
    size: IVec2,
}

impl Orca {
    pub fn new(ground: UVec2, queries: &[Query], horizon: f32) -> Self {
        let point = |cell: IVec2| dodgy_2d::Vec2::from(cell.as_vec2().to_array());
        let agent = |query: &Query| Agent {
            position: point(query.start),
            velocity: default(),
            radius: RADIUS,
            avoidance_responsibility: 1.0,
        };
        // The distance that its `Simulator` works out for neighbours.
        let range = SPEED * horizon + 2.0 * RADIUS;
        let size = (ground.as_vec2() / range).as_ivec2() + 3;
        Self {
            agents: queries.iter().map(agent).collect(),
            goals: queries
                .iter()
                .map(|query| Some(point(query.goal)))
                .collect(),
            options: AvoidanceOptions {
                obstacle_margin: RADIUS,
                time_horizon: horizon,
                obstacle_time_horizon: horizon,
            },
            range,
            sorted: vec![default(); queries.len()],
            starts: vec![0; size.element_product() as usize + 1],
            size,
        }
    }

    /// Never one on the border, so that it has eight neighbours.
    fn bucket(&self, agent: &Agent) -> usize {
        let place = (Vec2::from(agent.position.to_array()) / self.range).as_ivec2() + 1;
        let place = place.clamp(IVec2::ONE, self.size - 2);
        (place.y * self.size.x + place.x) as usize
    }

    fn sort(&mut self) {
        self.starts.fill(0);
        let buckets: Vec<_> = self.agents.iter().map(|it| self.bucket(it)).collect();
        buckets.iter().for_each(|&bucket| self.starts[bucket] += 1);
        for bucket in 1..self.starts.len() {
            self.starts[bucket] += self.starts[bucket - 1];
        }
        for (index, bucket) in buckets.into_iter().enumerate() {
            self.starts[bucket] -= 1;
            self.sorted[self.starts[bucket]] = (self.agents[index].position, index);
        }
    }
}

impl Crowd for Orca {
    fn frame(&mut self) {
        let (seconds, width) = (FRAME.as_secs_f32(), self.size.x as usize);
        self.sort();
        let mut neighbours = Vec::new();
        let velocities = self.agents.iter().enumerate().map(|(index, agent)| {
            neighbours.clear();
            let middle = self.bucket(agent);
            for row in [middle - width, middle, middle + width] {
                for &(position, other) in &self.sorted[self.starts[row - 1]..self.starts[row + 2]] {
                    let apart = position.distance_squared(agent.position);
                    if other != index && apart <= self.range * self.range {
                        neighbours.push(Cow::Borrowed(&self.agents[other]));
                    }
                }
            }
            let way = self.goals[index].unwrap_or(agent.position) - agent.position;
            let wanted = (way / seconds).clamp_length_max(SPEED);
            agent.compute_avoiding_velocity(&neighbours, &[], wanted, SPEED, seconds, &self.options)
        });
        let velocities: Vec<_> = velocities.collect();
        for ((agent, goal), velocity) in self.agents.iter_mut().zip(&mut self.goals).zip(velocities)
        {
            agent.velocity = velocity;
            agent.position += velocity * seconds;
            goal.take_if(|goal| goal.distance_squared(agent.position) <= NEAR_GOAL * NEAR_GOAL);
        }
    }

    fn points(&self) -> Vec<Vec2> {
        self.agents
            .iter()
            .map(|it| it.position.to_array().into())
            .collect()
    }

    fn arrivals(&self) -> usize {
        self.goals.iter().filter(|goal| goal.is_none()).count()
    }
}
