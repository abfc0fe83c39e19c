//! Smoothing as a direct call.

use bevy::math::Vec3;

use super::{mode::Smoothing, smoother::Smoother};
use crate::{
    grid::{nav_grid::NavGrid, walker_view::WalkerView},
    search::cell_path::CellPath,
    work::budget::WorkBudget,
};

impl NavGrid {
    /// The waypoints that the default walker would follow along `path`, for a body of this radius
    /// in cells. [`WalkerView::smooth`](crate::WalkerView::smooth) serves other walkers.
    pub fn smooth(&self, path: &CellPath, smoothing: Smoothing, radius: f32) -> Vec<Vec3> {
        self.default_walker().smooth(path, smoothing, radius)
    }
}

impl WalkerView<'_> {
    /// The waypoints that this walker would follow along `path`, from the first cell's centre, for
    /// a body of this radius in cells. A path that leaves the grid has none.
    pub fn smooth(&self, path: &CellPath, smoothing: Smoothing, radius: f32) -> Vec<Vec3> {
        let (graph, projection) = (&self.layer.graph, self.projection());
        if !path.lies_in(graph) {
            return Vec::new();
        }
        let mut smoother = Smoother::new(graph, path, smoothing, radius);
        let line = WorkBudget::finish(|budget| smoother.advance(graph.into(), path, budget));
        let points = line.points.iter();
        points.map(|&point| projection.to_world(point)).collect()
    }
}
