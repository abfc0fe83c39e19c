//! Keeps entities in step with the local grids that they are on, as those move.

use bevy::{
    ecs::{change_detection::Tick as ChangeTick, query::QueryData, system::SystemChangeTick},
    prelude::*,
};

use super::{mover::Mover, path::Path};
use crate::{
    ecs::{
        grid_frame::{GridFrame, Pose},
        local_grid::{GridPose, LocalGrid, OnGrid},
        place::{Ancestry, Places},
    },
    grid::nav_grid::NavGrid,
};

/// So many grids may each be carried by the one before.
const DEEPEST_NESTING: usize = 8;
/// An entity that the game has moved less far than this along the grid has only changed its height.
/// In cells.
const SAME_PLACE: f32 = 1e-3;

/// The last two runs of [`carry`], the latest first. Transforms with these ticks are its own work.
#[derive(Resource, Default)]
pub struct CarryRuns(pub [ChangeTick; 2]);

#[derive(QueryData)]
#[query_data(mutable)]
pub struct GridMember {
    on_grid: &'static OnGrid,
    /// It counts as changed when the entity's place on the grid has.
    frame: &'static mut GridFrame,
    transform: Option<&'static mut Transform>,
    parent: Option<&'static ChildOf>,
    path: Option<&'static mut Path>,
    mover: Option<&'static Mover>,
    is_grid: Has<LocalGrid>,
}

pub fn carry(
    mut grids: Query<(Entity, &LocalGrid, &mut GridPose)>,
    children: Query<(Entity, Ref<ChildOf>, &OnGrid)>,
    (mut detached, on_grids): (RemovedComponents<ChildOf>, Query<&OnGrid>),
    mut entities: ParamSet<(Places, Query<GridMember>)>,
    (mut runs, ticks): (ResMut<CarryRuns>, SystemChangeTick),
) {
    let since = runs.0[0];
    runs.0 = [ticks.this_run(), since];
    let is_recent = |tick: ChangeTick| tick.is_newer_than(since, ticks.this_run());
    let mut mark = |&OnGrid(grid): &OnGrid| {
        grids
            .get_mut(grid)
            .into_iter()
            .for_each(|(.., mut pose)| pose.is_dirty = true);
    };
    detached
        .read()
        .filter_map(|it| on_grids.get(it).ok())
        .for_each(&mut mark);
    // Any ancestor of these may have moved.
    let mut nested = Vec::new();
    children.iter().for_each(|(entity, parent, on_grid)| {
        if parent.parent() != on_grid.0 {
            nested.push((entity, ChildOf(parent.parent()), on_grid.0));
        } else if is_recent(parent.last_changed()) {
            mark(on_grid);
        }
    });

    for round in 0..DEEPEST_NESTING {
        let (places, mut has_any_changed) = (entities.p0(), false);
        for (entity, grid, mut pose) in &mut grids {
            let to_world = places.grid_to_world(entity);
            let has_changed = std::mem::take(&mut pose.is_dirty) || to_world != pose.to_world;
            pose.has_changed = has_changed || (round > 0 && pose.has_changed);
            if has_changed {
                (pose.to_world, pose.scale) = (to_world, scale(&places, entity, grid));
                has_any_changed = true;
            }
        }
        let frames = nested
            .iter()
            .map(|(entity, parent, grid)| (*entity, places.grid_to_parent(*grid, Some(parent))));
        let frames = Vec::from_iter(frames);

        let (mut members, mut has_carried_grid) = (entities.p1(), false);
        if has_any_changed {
            // Neighbouring rows are mostly of one grid.
            let mut last: Option<(Entity, &LocalGrid, &GridPose)> = None;
            members.iter_mut().for_each(|mut member| {
                let id = member.on_grid.0;
                last = last
                    .filter(|&(it, ..)| it == id)
                    .or_else(|| grids.get(id).ok());
                let Some((_, grid, pose)) = last.filter(|(.., pose)| pose.has_changed) else {
                    return;
                };
                if let Some(path) = &mut member.path {
                    path.bypass_change_detection().place(pose);
                }
                has_carried_grid |= match member.parent {
                    None => member.follow(grid, (pose.to_world, false), is_recent),
                    Some(it) if it.parent() == id => {
                        member.follow(grid, (Pose::default(), true), is_recent)
                    }
                    Some(_) => false,
                };
            });
        }
        for (entity, frame) in frames {
            if let Ok(mut member) = members.get_mut(entity)
                && let Ok((_, grid, _)) = grids.get(member.on_grid.0)
            {
                has_carried_grid |= member.follow(grid, frame, is_recent);
            }
        }
        if !has_carried_grid {
            break;
        }
    }
}

/// It is taken from the scales alone, so that no turn of the grid rounds it.
fn scale(places: &Places, entity: Entity, grid: &NavGrid) -> f32 {
    let scale: Vec3 = places
        .lineage(Some(entity))
        .map(|(_, it)| it.scale)
        .product();
    let area = |scale: Vec3| {
        (grid.layout().x_axis * scale)
            .cross(grid.layout().y_axis * scale)
            .length()
    };
    Some((area(scale) / area(Vec3::ONE)).sqrt())
        .filter(|it| it.is_normal())
        .unwrap_or(1.0)
}

impl GridMemberItem<'_, '_> {
    /// Takes the grid's new place. Says whether that has moved another grid.
    #[inline]
    fn follow(
        &mut self,
        grid: &NavGrid,
        (to_parent, is_descendant): (Pose, bool),
        is_recent: impl Fn(ChangeTick) -> bool,
    ) -> bool {
        let has_same_parent = self.frame.is_for(self.parent);
        let Some(transform) = &mut self.transform else {
            return false;
        };
        if (has_same_parent && self.frame.to_parent == to_parent) || !to_parent.affine.is_finite() {
            return false;
        }
        let translation = transform.translation;
        let was_moved = translation != self.frame.shown;
        // The game chose such a position with the grid where it is now.
        let is_placed_anew = !has_same_parent
            || (was_moved
                && is_recent(transform.last_changed())
                && !is_only_raised(&self.frame, grid, translation));
        let local = self.frame.position(translation);
        if is_descendant
            || is_placed_anew
            || !local.is_finite()
            || !self.mover.is_some_and(|it| it.is_carried)
        {
            *self.frame = GridFrame::new(self.on_grid.0, self.parent, to_parent, translation);
            return false;
        }
        if was_moved {
            self.frame.set_changed();
        }
        let frame = self.frame.bypass_change_detection();
        let before = std::mem::replace(&mut frame.to_parent, to_parent).rotation;
        transform.translation = frame.show(local);
        if before != to_parent.rotation {
            transform.rotation =
                (to_parent.rotation * before.conjugate() * transform.rotation).normalize();
        }
        self.is_grid
    }
}

/// Games sort sprites by their z in every frame, and those must still move with their grid.
fn is_only_raised(frame: &GridFrame, grid: &NavGrid, translation: Vec3) -> bool {
    let shift = frame.to_parent.affine.matrix3.inverse() * (translation - frame.shown);
    grid.default_walker()
        .projection()
        .span_to_cell_space(shift)
        .length()
        < SAME_PLACE
}
