//! The grid as one kind of walker sees it.

use bevy::math::{IRect, IVec2, Vec3};

use super::nav_grid::NavGrid;
use crate::{
    accel::layer::NavLayer,
    graph::{overrides::Overrides, walker_graph::Graph},
    map::projection::GridProjection,
    search::error::PathError,
};

/// The grid as one kind of walker sees it. It comes from [`NavGrid::walker`].
#[derive(Clone, Copy)]
pub struct WalkerView<'a> {
    pub(crate) grid: &'a NavGrid,
    pub(crate) layer: &'a NavLayer,
}

impl NavGrid {
    /// The view of a walker that was named with [`add_walker`](Self::add_walker).
    pub fn walker(&self, name: &str) -> Result<WalkerView<'_>, PathError> {
        Ok(self.walker_at(self.kind_named(Some(name))?))
    }

    /// The cells on each side of the largest kind of walker.
    pub(crate) fn largest_body(&self) -> i32 {
        let sizes = self.kinds.iter().map(|kind| kind.walker.size());
        sizes.max().unwrap_or(1) as i32
    }

    #[inline]
    pub(crate) fn default_walker(&self) -> WalkerView<'_> {
        self.walker_at(0)
    }

    #[inline]
    pub(crate) fn walker_at(&self, kind: usize) -> WalkerView<'_> {
        WalkerView {
            grid: self,
            layer: &self.kinds[kind].layer,
        }
    }
}

impl<'a> WalkerView<'a> {
    #[inline]
    pub(crate) fn graph(&self) -> &'a Graph {
        &self.layer.graph
    }

    /// The cells on each side of the walker's body.
    #[inline]
    pub(crate) fn size(&self) -> i32 {
        self.graph().profile.size
    }

    /// From the centre of the walker's cell to the centre of its body, along each axis.
    #[inline]
    pub(crate) fn centre_offset(&self) -> f32 {
        (self.size() - 1) as f32 / 2.0
    }

    /// The overrides for an entity whose own obstacle covers these cells.
    #[inline]
    pub(crate) fn ignoring(&self, own_obstacle: Option<IRect>) -> Option<Box<Overrides>> {
        let (map, graph) = (&self.grid.map, self.graph());
        own_obstacle.and_then(|_| Overrides::new(map, graph, std::iter::empty(), [], own_obstacle))
    }

    /// Whether the walker can stand there. False outside the grid.
    pub fn is_walkable(&self, cell: IVec2) -> bool {
        self.layer.graph.is_walkable(cell)
    }

    /// Where the walker stands on a cell: in the middle of its footprint.
    pub fn cell_to_world(&self, cell: IVec2) -> Vec3 {
        self.projection().to_world(cell.as_vec2())
    }

    /// The cell on which the walker stands at a position. `None` outside the grid.
    pub fn world_to_cell(&self, position: Vec3) -> Option<IVec2> {
        let point = self.projection().to_cell_space(position);
        let cell = point
            .is_finite()
            .then(|| self.graph().shape().cell_at(point))?;
        self.grid.map.contains(cell).then_some(cell)
    }

    #[inline]
    pub(crate) fn projection(&self) -> GridProjection {
        self.grid.projection.for_body(self.layer.graph.profile.size)
    }
}
