//! Entities that block the cells under them.

use crate::ecs::{
    grid_frame::GridFrame,
    per_grid::{GridId, PerGrid},
    place::grid_of,
};
use crate::topology::shape::CellShape;
use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;

use super::grid_state::ActiveGrids;
use crate::{
    ecs::{
        place::{Ancestry, Places},
        serial::Serial,
    },
    grid::nav_grid::NavGrid,
};

/// Blocks the cells under its entity for everyone else, and frees them when it moves, goes or
/// is disabled.
/// Obstacles may overlap each other and walls. The default covers one cell. The grid shows a
/// change once the plugin has run.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default, Clone, PartialEq)]
#[require(Transform, Serial, LastSeen)]
#[type_path = "bevy_gridpath::requests::obstacle"]
pub struct Obstacle {
    /// In cells, centred on the entity. Rotation and scale do not change it.
    pub size: UVec2,
}

impl Default for Obstacle {
    fn default() -> Self {
        Self::new(UVec2::ONE)
    }
}

impl Obstacle {
    /// Covers this many cells along the grid's x and y.
    pub fn new(size: UVec2) -> Self {
        Self { size }
    }

    /// The cells that it covers at this position.
    pub(crate) fn cells_at(self, grid: &NavGrid, position: Vec3) -> Option<IRect> {
        let (middle, size) = (grid.world_to_point(position), self.size.as_dvec2());
        let first = match grid.movement().shape() {
            CellShape::Square => (middle.as_dvec2() - size / 2.0 + 1.0).floor(),
            shape => shape
                .cell_at(middle - (size.as_vec2() - 1.0) / 2.0)
                .as_dvec2(),
        };
        let area = IRect {
            min: first.as_ivec2(),
            max: (first + size - 1.0).as_ivec2(),
        };
        grid.map
            .addresses()
            .clip(area)
            .filter(|_| middle.is_finite())
    }
}

/// The run of [`cover_cells`] that last saw the obstacle, and what it found.
#[derive(Component, Default)]
pub struct LastSeen {
    run: u64,
    grid: GridId,
    had_parent: bool,
    was_on_grid: bool,
}

/// Counts the runs of [`cover_cells`]. An obstacle that has missed one was disabled.
#[derive(Resource, Default)]
pub struct ObstacleRuns(u64);

/// What one run finds on one grid.
#[derive(Default)]
struct Coverage {
    /// New land may lie under any obstacle.
    is_new_grid: bool,
    moved: Vec<(Serial, Entity, Option<IRect>)>,
    /// How many obstacles cover any of its cells.
    count: usize,
}

pub fn cover_cells(
    ActiveGrids {
        mut grids,
        mut state,
    }: ActiveGrids,
    mut runs: ResMut<ObstacleRuns>,
    mut obstacles: Query<(
        Entity,
        &Serial,
        Ref<Obstacle>,
        Ref<Transform>,
        Option<&ChildOf>,
        Option<Ref<GridFrame>>,
        &mut LastSeen,
    )>,
    places: Places,
) {
    let states = &mut state.grids;
    let found = Vec::from_iter(grids.ids()).into_iter().filter_map(|id| {
        let (grid, state) = (grids.get_mut(id), states.entry(id));
        let before = std::mem::replace(
            &mut state.covered_grid,
            grid.as_ref().map(|it| it.version()),
        );
        let mut grid = grid?;
        if !before.is_some_and(|before| before.shares_history(grid.version())) {
            // A copy of a grid comes with the obstacles that the original had.
            grid.bypass_change_detection().clear_obstacles();
            state.obstacles.clear();
        }
        let is_new_grid = !before.is_some_and(|before| before.is_same_grid(grid.version()));
        let has_work = !obstacles.is_empty() || !state.obstacles.is_empty();
        has_work.then(|| {
            (
                id,
                Coverage {
                    is_new_grid,
                    ..default()
                },
            )
        })
    });
    let mut found = PerGrid::from_iter(found);
    runs.0 += 1;
    for (entity, &serial, obstacle, transform, parent, frame, mut seen) in &mut obstacles {
        let basis = (parent, frame.as_deref());
        let id = grid_of(basis);
        let Some(coverage) = found.get_mut(id) else {
            continue;
        };
        let was_away = std::mem::replace(&mut seen.run, runs.0) + 1 != runs.0;
        let was_elsewhere = std::mem::replace(&mut seen.grid, id) != id;
        // On a local grid, the frame tells of any move of an ancestor.
        let has_parent = parent.is_some() && frame.is_none();
        let had_parent = std::mem::replace(&mut seen.had_parent, has_parent);
        if (coverage.is_new_grid
            || was_away
            || was_elsewhere
            || had_parent
            || has_parent
            || obstacle.is_changed()
            || transform.is_changed()
            || frame.as_ref().is_some_and(|it| it.is_changed()))
            && let Some(grid) = grids.get(id)
        {
            let area = obstacle.cells_at(grid, places.position(&transform, basis));
            seen.was_on_grid = area.is_some();
            coverage.moved.extend(
                (area != states.entry(id).obstacle(entity)).then_some((serial, entity, area)),
            );
        }
        coverage.count += usize::from(seen.was_on_grid);
    }
    for (id, coverage) in found.iter_mut() {
        let is_there = |entity| {
            obstacles
                .get(entity)
                .is_ok_and(|(.., seen)| seen.grid == id && seen.run == runs.0)
        };
        if let Some(grid) = grids.get_mut(id) {
            coverage.apply(grid, &mut states.entry(id).obstacles, is_there);
        }
    }
}

impl Coverage {
    fn apply(
        &mut self,
        mut grid: Mut<NavGrid>,
        covered: &mut EntityHashMap<IRect>,
        is_there: impl Fn(Entity) -> bool,
    ) {
        self.moved.sort_by_key(|&(serial, ..)| serial);
        let mut freed = Vec::new();
        for &(_, entity, area) in &self.moved {
            freed.extend(covered.remove(&entity));
            if let Some(area) = area {
                grid.add_obstacle(area);
                covered.insert(entity, area);
            }
        }
        if covered.len() > self.count {
            let gone = covered.extract_if(|&entity, _| !is_there(entity));
            freed.extend(gone.map(|(_, area)| area));
        }
        // Last, so that cells which stay covered never open in between.
        freed.sort_by_key(|area| [area.min, area.max].map(|corner| corner.to_array()));
        freed
            .into_iter()
            .for_each(|area| grid.remove_obstacle(area));
    }
}
