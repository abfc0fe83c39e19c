//! Everything that one search reads.

use crate::{graph::overrides::OverridesBuilder, work::sorter::Turns};
use bevy::math::{IRect, IVec2};

use super::{goal::Goal, options::SearchOptions};
use crate::{
    accel::layer::NavLayer,
    graph::{node::NodeId, overrides::Overrides, view::View},
    grid::{nav_grid::NavGrid, walker_view::WalkerView},
    map::cells::Map,
    search::error::PathError,
    work::sorter::SHORT_LIST,
};

/// What a search is asked, and of which grid. A sliced search gets it again in each turn.
#[derive(Clone, Copy)]
pub struct PathQuery<'a> {
    pub map: &'a Map,
    pub layer: &'a NavLayer,
    pub goal: &'a Goal,
    pub options: &'a SearchOptions,
    pub overrides: Option<&'a Overrides>,
}

impl<'a> PathQuery<'a> {
    /// A query without overrides. [`Self::with`] adds those of [`Self::overrides_from`].
    #[inline]
    pub fn new(walker: WalkerView<'a>, goal: &'a Goal, options: &'a SearchOptions) -> Self {
        Self {
            map: &walker.grid.map,
            layer: walker.layer,
            goal,
            options,
            overrides: None,
        }
    }

    #[inline]
    pub fn with(self, overrides: &'a Option<Box<Overrides>>) -> Self {
        Self {
            overrides: overrides.as_deref(),
            ..self
        }
    }

    #[inline]
    pub fn view(&self) -> View<'a> {
        View {
            graph: &self.layer.graph,
            overrides: self.overrides,
        }
    }

    /// The cells that the options change on the way from `start`, and those of an own obstacle.
    #[inline]
    pub fn overrides_from(
        &self,
        start: IVec2,
        own_obstacle: Option<IRect>,
    ) -> Option<Box<Overrides>> {
        if self.options.hindrances.is_empty()
            && self.options.avoided_edges.is_empty()
            && own_obstacle.is_none()
        {
            return None;
        }
        let excepted = self.goal.cells().iter().copied().chain([start]);
        let (graph, surcharges) = (&self.layer.graph, self.options.surcharges());
        self.overrides_builder(own_obstacle, Turns::One)
            .build(graph, surcharges, excepted)
    }

    /// One that has the own obstacle and the avoided edges.
    pub fn overrides_builder(&self, own_obstacle: Option<IRect>, turns: Turns) -> OverridesBuilder {
        let graph = &self.layer.graph;
        let mut builder = OverridesBuilder::new(self.map, graph, own_obstacle, turns);
        self.options
            .avoided_edges
            .iter()
            .for_each(|&edge| builder.avoid_edge(graph, edge));
        builder
    }

    /// Whether [`Self::overrides_from`] would take too long for one turn.
    pub fn has_many_overrides(&self, own_obstacle: Option<IRect>) -> bool {
        let (cells, size) = (self.options.hindrances.len(), self.layer.graph.profile.size);
        (cells > 0 || own_obstacle.is_some())
            && (cells + self.goal.cells().len()) * size.pow(2) as usize > SHORT_LIST
    }

    /// Checks the options and the start.
    #[inline]
    pub fn checked_start(&self, start: IVec2) -> Result<NodeId, PathError> {
        self.options.check()?;
        let node = self.layer.graph.node(start).ok_or(PathError::OutOfBounds)?;
        let is_open = self.view().is_open(node);
        is_open.then_some(node).ok_or(PathError::StartBlocked)
    }

    /// A test that fails only for cells that are cut off from `start`, and for none unless it
    /// `asks_regions`.
    #[inline]
    pub fn reach_from(self, start: NodeId, asks_regions: bool) -> impl Fn(NodeId) -> bool + 'a {
        let regions =
            (asks_regions && self.layer.regions.are_labelled()).then_some(&self.layer.regions);
        let test = regions.map(|regions| regions.may_reach_from(self.view(), start));
        move |node| test.as_ref().is_none_or(|test| test(node))
    }

    /// Whether a goal may lie on the cell. This includes cells that only the options close.
    #[inline]
    pub fn is_standable(&self, node: NodeId) -> bool {
        self.layer.graph.is_open(node) || self.view().is_open(node)
    }
}

impl NavGrid {
    #[inline]
    pub(crate) fn walker_for(&self, options: &SearchOptions) -> Result<WalkerView<'_>, PathError> {
        Ok(self.walker_at(self.kind_named(options.walker.as_deref())?))
    }
}
