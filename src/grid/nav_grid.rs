//! [`NavGrid`]: the map with every walker's graph and tables, kept in step with edits.

use crate::{map::edge::Edge, topology::area};
use std::task::{Poll, ready};

#[cfg(feature = "serde")]
use bevy::reflect::{ReflectDeserialize, ReflectSerialize};
use bevy::{
    ecs::{reflect::ReflectResource, resource::Resource},
    math::{IRect, IVec2, UVec2, Vec2, Vec3},
    reflect::Reflect,
};

use crate::{
    accel::layer::NavLayer,
    graph::walker_graph::Graph,
    map::{
        cells::Map,
        cost,
        journal::{Edit, GridVersion, Journal, Revision},
        link::Link,
        terrain::Walker,
        {layout::GridLayout, projection::GridProjection},
    },
    search::error::PathError,
    topology::movement::GridMovement,
    work::budget::WorkBudget,
};

/// The cells that paths run on. It is the resource that the plugin reads, and a plain value that
/// works without an `App`.
///
/// Cells are `IVec2`, with x to the right and y up. An `IRect` of cells includes both corners.
/// Edit it at any time: there is nothing to rebuild.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gridpath::prelude::*;
/// let mut grid = NavGrid::new(5, 5).with_movement(GridMovement::FourWay);
/// grid.set_blocked_rect(IRect::new(2, 0, 2, 3), true)?;
/// let path = grid.find_path(ivec2(0, 0), ivec2(4, 0))?;
/// assert_eq!(path.cost(), 12.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Resource, Clone, Reflect)]
#[reflect(opaque, Resource, Clone, Debug)]
#[cfg_attr(feature = "serde", reflect(Serialize, Deserialize))]
#[type_path = "bevy_gridpath::grid"]
#[doc(alias("navmesh", "tilemap", "AStarGrid2D"))]
pub struct NavGrid {
    pub(crate) map: Map,
    pub(super) layout: GridLayout,
    pub(super) projection: GridProjection,
    /// The kinds of walker. The first is the default one.
    pub(crate) kinds: Vec<WalkerKind>,
    pub(super) journal: Journal,
    pub(crate) table_memory: usize,
}

#[derive(Clone)]
pub(crate) struct WalkerKind {
    pub name: Option<String>,
    pub walker: Walker,
    pub layer: NavLayer,
    /// The layer's tables describe every state of the grid from this one on.
    pub tables_since: Revision,
}

impl WalkerKind {
    /// Runs a job that may replace the layer's tables.
    fn tend<T>(&mut self, now: Revision, job: impl FnOnce(&mut NavLayer) -> T) -> T {
        let (edition, result) = (self.layer.edition, job(&mut self.layer));
        if self.layer.edition != edition {
            self.tables_since = now;
        }
        result
    }
}

impl std::fmt::Debug for NavGrid {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let mut fields = formatter.debug_struct("NavGrid");
        fields.field("bounds", &self.bounds());
        fields.field("movement", &self.movement());
        fields.finish_non_exhaustive()
    }
}

impl NavGrid {
    /// The width and height of a floor, in cells.
    pub fn size(&self) -> UVec2 {
        area::size(self.bounds())
    }

    /// From the lowest, leftmost cell to the highest, rightmost one, on floor 0.
    pub fn bounds(&self) -> IRect {
        self.map.addresses().bounds
    }

    /// Which steps walkers may take.
    pub fn movement(&self) -> GridMovement {
        self.map.movement
    }

    /// The length of a diagonal step.
    pub fn diagonal_cost(&self) -> f32 {
        self.map.diagonal_cost
    }

    /// Where the cells lie in the world.
    pub fn layout(&self) -> GridLayout {
        self.layout
    }

    /// A value that differs after every edit that changed something.
    pub fn version(&self) -> GridVersion {
        self.journal.version()
    }

    /// Whether the default walker can stand there. False outside the grid.
    pub fn is_walkable(&self, cell: IVec2) -> bool {
        self.default_walker().is_walkable(cell)
    }

    /// Whether the cell is a wall. Obstacles and closed terrain are not walls.
    pub fn is_blocked(&self, cell: IVec2) -> bool {
        self.map.contains(cell) && self.map.tile(cell).is_wall()
    }

    /// The cell's own cost, which a wall keeps too. Its terrain's cost multiplies it.
    pub fn cost(&self, cell: IVec2) -> Option<f32> {
        let inside = self.map.contains(cell);
        inside.then(|| cost::to_f32(self.map.tile(cell).cost()))
    }

    /// The name of the cell's terrain.
    pub fn terrain(&self, cell: IVec2) -> Option<&str> {
        let inside = self.map.contains(cell);
        inside.then(|| self.map.terrains.name(self.map.terrain(cell)))
    }

    /// What a step from one cell to the other meets. A one-way edge that leads the other way reads
    /// as a wall. `None` unless they are cells that share a side.
    pub fn edge(&self, from: IVec2, to: IVec2) -> Option<Edge> {
        let side = self.movement().shape().side_between(from, to)?;
        let edge = match (
            self.map.barred(from).has(side),
            self.map.barred(to).has(side.opposite()),
        ) {
            (true, _) => Edge::Wall,
            (false, true) => Edge::OneWay,
            (false, false) => Edge::Open,
        };
        (self.map.contains(from) && self.map.contains(to)).then_some(edge)
    }

    /// Every link, in no particular order.
    pub fn links(&self) -> &[Link] {
        self.map.links.all()
    }

    /// The centre of a cell.
    pub fn cell_to_world(&self, cell: IVec2) -> Vec3 {
        self.default_walker().cell_to_world(cell)
    }

    /// The cell under a position. Its height only decides the floor. `None` outside the grid.
    pub fn world_to_cell(&self, position: Vec3) -> Option<IVec2> {
        self.default_walker().world_to_cell(position)
    }

    /// Places a point of cell space, in which cell centres have whole coordinates.
    pub fn point_to_world(&self, point: Vec2) -> Vec3 {
        self.projection.to_world(point)
    }

    /// The point of cell space under a position, inside the grid or not.
    pub fn world_to_point(&self, position: Vec3) -> Vec2 {
        self.projection.to_cell_space(position)
    }

    /// Finishes regions and speed-up tables now, on all cores, as on a loading screen. Without it
    /// answers are the same, and the plugin builds tables by itself once enough searches have run.
    pub fn prepare(&mut self) {
        let share = self.table_memory / self.kinds.len();
        for kind in &mut self.kinds {
            kind.tend(self.journal.revision(), |layer| layer.prepare(share));
        }
    }

    /// The memory that speed-up tables hold.
    pub fn table_bytes(&self) -> usize {
        let tables = self.kinds.iter().flat_map(|kind| &kind.layer.tables);
        tables.map(|it| it.bytes()).sum()
    }

    /// The cell under a position, inside the grid or not.
    pub(crate) fn cell_under(&self, position: Vec3) -> IVec2 {
        self.projection.shape.cell_at(self.world_to_point(position))
    }

    /// Each kind of walker's graph.
    pub(crate) fn graphs(&self) -> Vec<&Graph> {
        self.kinds.iter().map(|kind| &kind.layer.graph).collect()
    }

    pub(crate) fn edits_since(&self, version: GridVersion) -> Vec<Edit> {
        self.journal.since(version, self.map.addresses().span())
    }

    /// Works on regions and tables. `turn` rotates which walker comes first.
    pub(crate) fn upkeep(&mut self, turn: usize, budget: &mut WorkBudget) -> Poll<()> {
        let count = self.kinds.len();
        for index in 0..count {
            let (kind, share) = (
                &mut self.kinds[(turn + index) % count],
                self.table_memory / count,
            );
            ready!(kind.tend(self.journal.revision(), |layer| layer.upkeep(share, budget)));
        }
        Poll::Ready(())
    }

    /// The index of a walker in `kinds`.
    #[inline]
    pub(crate) fn kind_named(&self, name: Option<&str>) -> Result<usize, PathError> {
        let mut names = self.kinds.iter().map(|kind| kind.name.as_deref());
        let index = names.position(|known| known == name);
        index.ok_or(PathError::UnknownWalker)
    }
}
