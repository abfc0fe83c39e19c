//! Which bodies must be located again: those under an edit, and those that the game has moved.

use bevy::{ecs::system::SystemParam, prelude::*};

use super::{
    last_open::LastOpen,
    progress::{LastWrites, Progress, WayOut},
};
use crate::{
    ecs::{changed::for_each_changed, grid_frame::GridFrame},
    grid::nav_grid::NavGrid,
    map::{
        journal::{Edit, GridVersion},
        projection::GridProjection,
    },
    request::carry::CarryRuns,
};

/// The edits of one grid since its bodies were last located.
pub struct GridEdits<'a> {
    pub grid: &'a NavGrid,
    pub edits: Vec<Edit>,
    pub is_new_grid: bool,
    /// A request may have named the kind before the grid had it.
    has_new_kind: bool,
    /// It holds every point at which a body of any size touches a cell that has closed.
    near_closed: Option<Rect>,
    projection: GridProjection,
}

impl<'a> GridEdits<'a> {
    /// `None` if there are none.
    pub fn new(grid: &'a NavGrid, last_open: &LastOpen) -> Option<Self> {
        let before = Some(last_open.version().unwrap_or(GridVersion::NO_GRID))
            .filter(|&it| it != grid.version())?;
        let edits = Some(grid.edits_since(before)).filter(|it| !it.is_empty())?;
        let closed = edits
            .iter()
            .filter(|edit| edit.effect.closed)
            .map(|edit| edit.area);
        let closed = closed.reduce(|a, b| a.union(b));
        Some(Self {
            grid,
            edits,
            is_new_grid: !before.shares_history(grid.version()),
            has_new_kind: last_open.kinds() != grid.kinds.len(),
            near_closed: closed.map(|it| it.as_rect().inflate(grid.largest_body() as f32)),
            projection: grid.default_walker().projection(),
        })
    }

    #[inline]
    pub fn concern(&self, progress: &Progress, shown: impl FnOnce() -> Vec3) -> bool {
        let is_hit = self.near_closed.is_some_and(|near| {
            let shown = shown();
            near.contains(self.projection.to_cell_space(shown))
                && self.is_walled_over(progress, shown)
        });
        self.is_new_grid || self.has_new_kind || is_hit || progress.is_watched
    }

    fn is_walled_over(&self, progress: &Progress, shown: Vec3) -> bool {
        let walker = progress.walker(self.grid);
        let point = walker.projection().to_cell_space(progress.position(shown));
        !walker.is_walkable(walker.graph().shape().cell_at(point))
    }
}

type Unparented = (With<Progress>, Without<ChildOf>, Without<GridFrame>);
/// No change tick tells that a parent has moved.
type AlwaysDue = Or<((With<ChildOf>, Without<GridFrame>), With<WayOut>)>;

#[derive(SystemParam)]
pub struct MovedBodies<'w, 's> {
    roots: Query<'w, 's, (Entity, Ref<'static, Transform>), Unparented>,
    on_local_grids:
        Query<'w, 's, (Entity, Ref<'static, Transform>), (With<Progress>, With<GridFrame>)>,
    frames: Query<'w, 's, (Entity, Ref<'static, GridFrame>), With<Progress>>,
    always_due: Query<'w, 's, Entity, (With<Progress>, AlwaysDue)>,
    last_writes: Res<'w, LastWrites>,
    carry_runs: Res<'w, CarryRuns>,
}

impl MovedBodies<'_, '_> {
    /// Lists those that the game may have moved, and those on their way out of a wall.
    pub fn list(&self, due: &mut Vec<Entity>) {
        let ([fast, slow], [carried, carried_before]) = (self.last_writes.0, self.carry_runs.0);
        for_each_changed(&self.roots, [fast, slow], |entity| due.push(entity));
        for_each_changed(
            &self.on_local_grids,
            [fast, slow, carried, carried_before],
            |entity| due.push(entity),
        );
        for_each_changed(&self.frames, [], |entity| due.push(entity));
        due.extend(&self.always_due);
    }
}
