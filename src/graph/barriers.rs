//! The steps that thin walls and one-way edges bar.

use std::collections::BTreeSet;

use bevy::prelude::*;

use super::node::NodeId;
use crate::topology::{
    direction::{Direction, Directions},
    movement::GridMovement,
    shape::CellShape,
};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Barrier {
    /// The steps that may not leave the cell, whatever is open.
    pub barred: Directions,
    /// An edge lies among the cell and its neighbours, so no rule of pruning holds.
    pub is_near: bool,
}

#[derive(Clone)]
pub struct Barriers {
    /// For each node, row by row. Empty until there is an edge.
    cells: Vec<Barrier>,
    extent: IVec2,
    movement: GridMovement,
    /// The nodes that may not be left across a side by which they may be entered.
    one_way: BTreeSet<NodeId>,
}

impl Barriers {
    pub fn new(extent: IVec2, movement: GridMovement) -> Self {
        Self {
            cells: Vec::new(),
            extent,
            movement,
            one_way: BTreeSet::new(),
        }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.cells)
    }

    /// False only if no step is barred.
    #[inline]
    pub fn exist(&self) -> bool {
        !self.cells.is_empty()
    }

    #[inline]
    fn index(&self, node: NodeId) -> usize {
        node.y() as usize * self.extent.x as usize + node.x() as usize
    }

    #[inline(always)]
    pub fn at(&self, node: NodeId) -> Barrier {
        match self.exist() {
            true => self.cells[self.index(node)],
            false => Barrier::default(),
        }
    }

    /// The barred steps that cross a side.
    pub fn sides(&self, node: NodeId) -> Directions {
        self.at(node).barred & self.movement.shape().sides()
    }

    /// The neighbours from which the step to `node` is barred.
    pub fn inward(&self, node: NodeId) -> Directions {
        match self.at(node).is_near {
            true => {
                Directions::such_that(|step| self.at(node.step(step)).barred.has(step.opposite()))
            }
            false => Directions::NONE,
        }
    }

    pub fn has_one_way(&self) -> bool {
        !self.one_way.is_empty()
    }

    /// Every step that cannot be taken back begins on one of these, or beside it.
    pub fn one_way(&self) -> impl Iterator<Item = NodeId> {
        self.one_way.iter().copied()
    }

    /// The node and its neighbours need [`Self::derive`] after this.
    pub fn set_sides(&mut self, node: NodeId, sides: Directions) {
        self.cells
            .resize(self.extent.element_product() as usize, Barrier::default());
        let index = self.index(node);
        self.cells[index].barred = sides;
    }

    /// Works out what follows for a node from the barred sides around it.
    pub fn derive(&mut self, node: NodeId) -> Barrier {
        let own = self.sides(node);
        let around: [_; 8] =
            std::array::from_fn(|turn| self.sides(node.step(Direction::EAST.turned(turn as i8))));
        let stays_near = |step: Direction| {
            let mut ends = around[step.index()].map(|side| step.offset() + side.offset());
            ends.any(|end| end.abs().max_element() <= 1)
        };
        let is_free =
            |first: Direction, second| !own.has(first) && !around[first.index()].has(second);
        let is_barred = |step: Direction| {
            let (left, right) = (step.turned(1), step.turned(-1));
            let (one, other) = (is_free(left, right), is_free(right, left));
            step.is_diagonal()
                && !if self.movement.allows_diagonal(1) {
                    one || other
                } else {
                    one && other
                }
        };
        let barrier = Barrier {
            barred: match self.movement.shape() {
                CellShape::Square => own | Directions::such_that(is_barred),
                CellShape::Hex => own,
            },
            is_near: own != Directions::NONE || { Directions::ALL }.any(stays_near),
        };
        match { own }.any(|side| !around[side.index()].has(side.opposite())) {
            true => self.one_way.insert(node),
            false => self.one_way.remove(&node),
        };
        let index = self.index(node);
        self.cells[index] = barrier;
        barrier
    }
}
