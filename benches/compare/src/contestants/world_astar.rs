//! A* from `pathfinding` on a [`World`] of one cost, with the same advantages as on a terrain.

use std::iter;

use ::pathfinding::prelude::{astar, bfs_reach};
use bevy::{platform::collections::HashMap, prelude::*};
use bevy_gridpath::prelude::*;

use super::pathfinding::{DIAGONAL, STEPS, STRAIGHT};
use crate::maps::world::{LINK_COST, World};

/// The bits of x, and of y, in a [`Node`].
const BITS: u32 = 14;
/// Marks the moves of a cell at which a link starts on some floor.
const HAS_LINK: u16 = 1 << STEPS.len();

/// A place in one word, which hashes in one round.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Node(i32);

impl Node {
    fn new(place: IVec3) -> Self {
        Self((((place.z << BITS) + place.y) << BITS) + place.x)
    }

    pub fn place(self) -> IVec3 {
        let mask = (1 << BITS) - 1;
        ivec3(self.0 & mask, self.0 >> BITS & mask, self.0 >> (2 * BITS))
    }
}

pub struct WorldAStar<'a> {
    world: &'a World,
    /// For each cell, a bit for each of the `steps` that may be taken from it.
    moves: Vec<u16>,
    /// What each adds to a node, and its length.
    steps: [(i32, u32); STEPS.len()],
    /// No two links share an end.
    exits: HashMap<Node, Node>,
    /// The links that lead across the map, and so lower the estimate.
    teleporters: Vec<[IVec3; 2]>,
}

impl<'a> WorldAStar<'a> {
    pub fn new(world: &'a World) -> Self {
        let (terrain, is_hex) = (&world.terrain, world.terrain.movement == GridMovement::Hex);
        let legal_moves = |cell| {
            let legal = STEPS
                .iter()
                .map(|&(step, _)| terrain.is_open(cell) && world.allows(cell, cell + step));
            legal
                .rev()
                .fold(0, |moves, legal| moves << 1 | u16::from(legal))
        };
        let mut moves: Vec<_> = terrain.cells().map(legal_moves).collect();
        let ways = world.links.iter().flat_map(|&[a, b]| [[a, b], [b, a]]);
        for [entrance, _] in ways.clone() {
            moves[terrain.index_of(entrance.xy())] |= HAS_LINK;
        }
        Self {
            world,
            moves,
            steps: STEPS.map(|(step, length)| {
                (
                    Node::new(step.extend(0)).0,
                    if is_hex { STRAIGHT } else { length },
                )
            }),
            exits: ways
                .clone()
                .map(|[a, b]| (Node::new(a), Node::new(b)))
                .collect(),
            teleporters: ways.filter(|[a, b]| a.xy() != b.xy()).collect(),
        }
    }

    pub fn path(&self, start: IVec3, goal: IVec3) -> Option<(Vec<Node>, u32)> {
        let end = Node::new(goal);
        let estimate = |node: &Node| {
            let place = node.place();
            let through = |&[entrance, exit]: &[IVec3; 2]| {
                self.distance(place, entrance) + LINK_COST * STRAIGHT + self.distance(exit, goal)
            };
            self.teleporters
                .iter()
                .map(through)
                .fold(self.distance(place, goal), u32::min)
        };
        astar(
            &Node::new(start),
            |&node| self.successors(node),
            estimate,
            |&node| node == end,
        )
    }

    /// For each of these places and all that they reach, a number that connected places share.
    pub fn regions(&self, places: impl Iterator<Item = IVec3>) -> HashMap<IVec3, usize> {
        let mut regions = HashMap::new();
        for (region, place) in places.enumerate() {
            if !regions.contains_key(&place) {
                let reached = bfs_reach(Node::new(place), |&node| {
                    self.successors(node).map(|(next, _)| next)
                });
                regions.extend(reached.map(|node| (node.place(), region)));
            }
        }
        regions
    }

    #[inline]
    fn successors(&self, node: Node) -> impl Iterator<Item = (Node, u32)> {
        let mut moves = self.moves[self.world.terrain.index_of(node.place().xy())];
        iter::from_fn(move || {
            let index = moves.lowest_one()? as usize;
            moves &= moves - 1;
            match self.steps.get(index) {
                Some(&(step, length)) => Some((Node(node.0 + step), length)),
                None => Some((*self.exits.get(&node)?, LINK_COST * STRAIGHT)),
            }
        })
    }

    /// The hex or octile distance, and the stairs that must be climbed.
    #[inline]
    fn distance(&self, from: IVec3, to: IVec3) -> u32 {
        let span = to - from;
        let gap = span.abs().as_uvec3();
        let (short, long) = (gap.x.min(gap.y), gap.x.max(gap.y));
        match self.world.terrain.movement {
            GridMovement::Hex => long.max((span.x + span.y).unsigned_abs()) * STRAIGHT,
            _ => short * DIAGONAL + (long - short + gap.z * LINK_COST) * STRAIGHT,
        }
    }
}
