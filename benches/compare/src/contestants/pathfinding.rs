//! A* from `pathfinding`, given its best: four-byte nodes, integer costs, the tightest plain
//! estimate, legal moves worked out in advance, and no allocation per node.

use std::iter;

use bevy::math::{IVec2, ivec2};
use bevy_gridpath::prelude::GridMovement;
use pathfinding::prelude::astar;

use super::{Pathfinder, Route, one_by_one};
use crate::maps::{Query, Terrain, square};

/// 577 / 408 is √2 to two parts in a million.
pub const STRAIGHT: u32 = 408;
pub const DIAGONAL: u32 = 577;

pub const STEPS: [(IVec2, u32); 8] = [
    (ivec2(1, 0), STRAIGHT),
    (ivec2(0, 1), STRAIGHT),
    (ivec2(-1, 0), STRAIGHT),
    (ivec2(0, -1), STRAIGHT),
    (ivec2(1, 1), DIAGONAL),
    (ivec2(-1, 1), DIAGONAL),
    (ivec2(-1, -1), DIAGONAL),
    (ivec2(1, -1), DIAGONAL),
];

/// Both coordinates in one word, which hashes in one round.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Node(u32);

impl Node {
    pub fn new(cell: IVec2) -> Self {
        Self((cell.y << u16::BITS | cell.x) as u32)
    }

    pub fn cell(self) -> IVec2 {
        ivec2((self.0 as u16).into(), (self.0 >> u16::BITS) as i32)
    }
}

pub struct AStar {
    pub terrain: Terrain,
    /// For each cell, a bit for each of the [`STEPS`] that may be taken from it.
    moves: Vec<u8>,
    /// What the estimate charges for one cell along both axes.
    diagonal_estimate: u32,
}

impl AStar {
    pub fn new(terrain: &Terrain) -> Self {
        Self {
            moves: terrain
                .cells()
                .map(|cell| legal_moves(terrain, cell))
                .collect(),
            terrain: terrain.clone(),
            diagonal_estimate: match terrain.movement {
                GridMovement::FourWay => 2 * STRAIGHT,
                GridMovement::EightWay(_) => DIAGONAL,
                GridMovement::Hex => unreachable!("`WorldAStar` searches hexes"),
            },
        }
    }

    pub fn path(&self, start: IVec2, goal: IVec2) -> Option<(Vec<Node>, u32)> {
        let end = Node::new(goal);
        let estimate = |node: &Node| self.estimate(node.cell(), goal);
        astar(
            &Node::new(start),
            |&node| self.successors(node),
            estimate,
            |&node| node == end,
        )
    }

    /// Greedy search, as any path will do.
    pub fn connects(&self, start: IVec2, goal: IVec2) -> bool {
        let end = Node::new(goal);
        let free_steps = |&node: &Node| self.steps(node).map(|(next, _)| (Node::new(next), 0));
        let estimate = |node: &Node| self.estimate(node.cell(), goal);
        astar(&Node::new(start), free_steps, estimate, |&node| node == end).is_some()
    }

    #[inline]
    pub fn successors(&self, node: Node) -> impl Iterator<Item = (Node, u32)> + use<'_> {
        self.steps(node)
            .map(|(next, length)| (Node::new(next), length * u32::from(self.terrain[next])))
    }

    #[inline]
    pub fn predecessors(&self, node: Node) -> impl Iterator<Item = (Node, u32)> + use<> {
        let cost = u32::from(self.terrain[node.cell()]);
        self.steps(node)
            .map(move |(previous, length)| (Node::new(previous), length * cost))
    }

    /// Each cell one legal step away, with the length of that step.
    #[inline]
    fn steps(&self, node: Node) -> impl Iterator<Item = (IVec2, u32)> + use<> {
        let cell = node.cell();
        let mut moves = self.moves[self.terrain.index_of(cell)];
        iter::from_fn(move || {
            let (step, length) = *STEPS.get(moves.trailing_zeros() as usize)?;
            moves &= moves - 1;
            Some((cell + step, length))
        })
    }

    /// The octile distance, or on a four-way grid the Manhattan distance.
    #[inline]
    pub fn estimate(&self, cell: IVec2, goal: IVec2) -> u32 {
        let gap = (goal - cell).abs().as_uvec2();
        let (short, long) = (gap.min_element(), gap.max_element());
        short * self.diagonal_estimate + (long - short) * STRAIGHT
    }
}

impl Pathfinder for AStar {
    fn find(&mut self, queries: &[Query]) -> (Vec<Option<Route>>, f64) {
        let find = |query: &Query| self.path(query.start, query.goal);
        one_by_one(queries, find, |_, (nodes, units)| Route {
            cells: nodes.into_iter().map(Node::cell).collect(),
            claimed_cost: Some(cost(units)),
        })
    }

    fn write(&mut self, cells: &[(IVec2, u8)]) {
        for &(cell, cost) in cells {
            if self.terrain[cell] == cost {
                continue;
            }
            self.terrain[cell] = cost;
            for near in square(cell, 1).filter(|&near| self.terrain.is_open(near)) {
                self.moves[self.terrain.index_of(near)] = legal_moves(&self.terrain, near);
            }
        }
    }
}

pub fn cost(units: u32) -> f64 {
    f64::from(units) / f64::from(STRAIGHT)
}

fn legal_moves(terrain: &Terrain, cell: IVec2) -> u8 {
    let legal = STEPS
        .iter()
        .map(|&(step, _)| terrain.allows(cell, cell + step));
    legal
        .rev()
        .fold(0, |moves, legal| moves << 1 | u8::from(legal))
}
