//! A graph as one query sees it, with some cells closed or more costly.

use crate::topology::shape::CellShape;
use bevy::math::IVec2;
use bevy::math::Vec2;

use super::{bitboard::LineAxis, node::NodeId, overrides::Overrides, walker_graph::Graph};
use crate::{
    map::cost::{CLOSED, Cost},
    topology::direction::Directions,
};

#[derive(Clone, Copy)]
pub struct View<'a> {
    pub graph: &'a Graph,
    pub overrides: Option<&'a Overrides>,
}

impl<'a> From<&'a Graph> for View<'a> {
    fn from(graph: &'a Graph) -> Self {
        Self::new(graph, &None)
    }
}

impl<'a> View<'a> {
    #[inline(always)]
    pub fn new(graph: &'a Graph, overrides: &'a Option<Box<Overrides>>) -> Self {
        Self {
            graph,
            overrides: overrides.as_deref(),
        }
    }

    #[inline(always)]
    pub fn is_open(&self, node: NodeId) -> bool {
        match self.overrides {
            None => self.graph.is_open(node),
            Some(_) => self.cost(node) != CLOSED,
        }
    }

    /// The cell may be out of bounds.
    #[inline]
    pub fn is_walkable(&self, cell: IVec2) -> bool {
        self.graph.node(cell).is_some_and(|node| self.is_open(node))
    }

    /// The cells that are closed in the graph and open to this query.
    #[inline]
    pub fn reopened(&self) -> &'a [(NodeId, Cost)] {
        self.overrides.map_or(&[], Overrides::reopened)
    }

    /// No open cell costs less.
    #[inline]
    pub fn cheapest(&self) -> Cost {
        let costs = self.reopened().iter().map(|&(_, cost)| cost);
        costs.fold(self.graph.cheapest(), Cost::min)
    }

    /// Whether all open cells cost the same, apart from surcharges.
    #[inline]
    pub fn has_one_cost(&self) -> bool {
        let mut costs = self.reopened().iter().map(|&(_, cost)| cost);
        self.graph.has_one_cost() && costs.all(|cost| cost == self.graph.cheapest())
    }

    #[inline(always)]
    pub fn cost(&self, node: NodeId) -> Cost {
        let cost = self.graph.cost(node);
        self.overrides
            .map_or(cost, |overrides| overrides.applied(node, cost))
    }

    /// The cell may be out of bounds.
    #[inline(always)]
    pub fn cost_at(&self, cell: IVec2) -> Cost {
        self.graph.node(cell).map_or(CLOSED, |node| self.cost(node))
    }

    /// Whether the overrides change this cell or a neighbour.
    #[inline]
    pub fn is_altered(&self, node: NodeId) -> bool {
        self.overrides
            .is_some_and(|over| over.fringe.contains(node))
    }

    #[inline]
    pub fn open_neighbours(&self, node: NodeId) -> Directions {
        if self.is_altered(node) {
            Directions::such_that(|step| self.cost(node.step(step)) != CLOSED)
        } else {
            self.graph.open_neighbours(node)
        }
    }

    #[inline]
    pub fn moves(&self, node: NodeId) -> Directions {
        self.graph.rules.moves(self.open_neighbours(node)) & !self.barred(node)
    }

    /// The neighbours from which a step leads to `node`.
    pub fn moves_into(&self, node: NodeId) -> Directions {
        let barred = self.graph.barriers().inward(node) | self.avoided(node);
        self.graph.rules.moves(self.open_neighbours(node)) & !barred
    }

    /// The steps that edges bar, whatever is open.
    #[inline(always)]
    pub fn barred(&self, node: NodeId) -> Directions {
        self.graph.barriers().at(node).barred | self.avoided(node)
    }

    #[inline(always)]
    fn avoided(&self, node: NodeId) -> Directions {
        self.overrides
            .map_or(Directions::NONE, |it| it.avoided_steps(node))
    }

    /// Whether an edge may bar a step among the cell and its neighbours.
    #[inline]
    pub fn is_near_edge(&self, node: NodeId) -> bool {
        self.graph.is_near_edge(node)
            || (self.overrides.is_some_and(Overrides::avoids_steps) && self.is_altered(node))
    }

    #[inline]
    pub fn shape(&self) -> CellShape {
        self.graph.shape()
    }

    /// The cell that holds a point of cell space.
    #[inline]
    pub fn cell_at(&self, point: Vec2) -> IVec2 {
        self.shape().cell_at(point)
    }

    /// Whether a line holds a cell that is closed or has a surcharge, from `first` to `last`.
    #[inline(always)]
    pub fn is_obstructed(&self, axis: LineAxis, line: i32, first: i32, last: i32) -> bool {
        match self.overrides {
            None => self.graph.closed(axis).any(line, first, last),
            Some(overrides) => overrides.obstructs(self.graph, axis, line, first, last),
        }
    }

    /// The first and last x of the stretch of one cost in which an open node lies.
    #[inline(always)]
    pub fn stretch(&self, node: NodeId) -> (i32, i32) {
        let stretch = self.graph.stretch(node);
        self.overrides
            .map_or(stretch, |overrides| overrides.narrowed(node, stretch))
    }
}
