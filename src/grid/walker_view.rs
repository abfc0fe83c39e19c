//! The grid as one kind of walker sees it.

use bevy::math::{IVec2, Vec3};

use super::NavGrid;
use crate::{
    graph::regions::Connection,
    map::{area, layout::Projection},
    meter::Meter,
    route::{
        Question, atlas::Atlas, error::PathError, goal::Goal, nearest::NearestScan,
        options::SearchOptions, planner::answer,
    },
};

/// The grid as one kind of walker sees it. It comes from [`NavGrid::walker`].
#[derive(Clone, Copy)]
pub struct WalkerView<'a> {
    pub(crate) grid: &'a NavGrid,
    pub(crate) atlas: &'a Atlas,
}

impl NavGrid {
    /// The view of a walker that was named with [`add_walker`](Self::add_walker).
    pub fn walker(&self, name: &str) -> Result<WalkerView<'_>, PathError> {
        Ok(self.walker_at(self.kind_named(Some(name))?))
    }

    #[inline]
    pub(crate) fn walker_for(&self, options: &SearchOptions) -> Result<WalkerView<'_>, PathError> {
        Ok(self.walker_at(self.kind_named(options.walker.as_deref())?))
    }

    #[inline]
    pub(crate) fn default_walker(&self) -> WalkerView<'_> {
        self.walker_at(0)
    }

    #[inline]
    pub(crate) fn walker_at(&self, kind: usize) -> WalkerView<'_> {
        WalkerView {
            grid: self,
            atlas: &self.kinds[kind].atlas,
        }
    }
}

impl WalkerView<'_> {
    /// Whether it can stand there. False outside the grid.
    pub fn is_walkable(&self, cell: IVec2) -> bool {
        self.atlas.graph.is_walkable(cell)
    }

    /// Where it stands on a cell: in the middle of its footprint.
    pub fn cell_to_world(&self, cell: IVec2) -> Vec3 {
        self.projection().to_world(cell.as_vec2())
    }

    /// The cell on which it stands at a position. `None` outside the grid.
    pub fn world_to_cell(&self, position: Vec3) -> Option<IVec2> {
        let point = self.projection().to_cell_space(position);
        let cell = point.is_finite().then(|| area::cell_at(point))?;
        self.grid.bounds().contains(cell).then_some(cell)
    }

    /// Whether it can get from one cell to the other. This searches only while regions cannot tell.
    pub fn is_connected(&self, from: IVec2, to: IVec2) -> bool {
        let Atlas { graph, regions, .. } = self.atlas;
        if !graph.is_walkable(from) || !graph.is_walkable(to) {
            return false;
        }
        let question = Question {
            map: &self.grid.map,
            atlas: self.atlas,
            goal: &Goal::Cell(to),
            options: &SearchOptions::DEFAULT,
        };
        regions.connection(graph.spot_within(from), graph.spot_within(to)) == Connection::Joined
            || answer(question, from, None).is_ok()
    }

    /// The cell nearest in a straight line on which it can stand. `cell` may be outside the grid.
    pub fn nearest_walkable(&self, cell: IVec2) -> Option<IVec2> {
        self.all_nearest_walkable(cell).next()
    }

    pub(crate) fn all_nearest_walkable(&self, cell: IVec2) -> impl Iterator<Item = IVec2> {
        let graph = &self.atlas.graph;
        let (mut scan, goal) = (NearestScan::new(1), Goal::Cell(cell));
        let spots = Meter::finish(|meter| scan.advance(graph.into(), &goal, |_| true, meter));
        spots.into_iter().map(|spot| graph.cell(spot))
    }

    #[inline]
    pub(crate) fn projection(&self) -> Projection {
        self.grid.projection.for_body(self.atlas.graph.profile.size)
    }
}
