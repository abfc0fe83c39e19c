//! Entities that block the cells under them.

use crate::topology::shape::CellShape;
use bevy::prelude::*;

use super::grid_state::ActiveGrid;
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
    had_parent: bool,
    was_on_grid: bool,
}

/// Counts the runs of [`cover_cells`]. An obstacle that has missed one was disabled.
#[derive(Resource, Default)]
pub struct ObstacleRuns(u64);

pub fn cover_cells(
    ActiveGrid { grid, mut state }: ActiveGrid,
    mut runs: ResMut<ObstacleRuns>,
    mut obstacles: Query<(
        Entity,
        &Serial,
        Ref<Obstacle>,
        Ref<Transform>,
        Option<&ChildOf>,
        &mut LastSeen,
    )>,
    places: Places,
) {
    let Some(mut grid) = grid else {
        state.covered_grid = None;
        return;
    };
    let before = state.covered_grid.replace(grid.version());
    if !before.is_some_and(|before| before.shares_history(grid.version())) {
        // A copy of a grid comes with the obstacles that the original had.
        grid.bypass_change_detection().clear_obstacles();
        state.obstacles.clear();
    }
    // New land may lie under any of them.
    let is_new_grid = !before.is_some_and(|before| before.is_same_grid(grid.version()));
    runs.0 += 1;
    let (mut moved, mut on_grid) = (Vec::new(), 0);
    for (entity, &serial, obstacle, transform, parent, mut seen) in &mut obstacles {
        let was_away = std::mem::replace(&mut seen.run, runs.0) + 1 != runs.0;
        let had_parent = std::mem::replace(&mut seen.had_parent, parent.is_some());
        if is_new_grid
            || was_away
            || had_parent
            || parent.is_some()
            || obstacle.is_changed()
            || transform.is_changed()
        {
            let area = obstacle.cells_at(&grid, places.position(&transform, parent));
            seen.was_on_grid = area.is_some();
            moved.extend((area != state.obstacle(entity)).then_some((serial, entity, area)));
        }
        on_grid += usize::from(seen.was_on_grid);
    }
    moved.sort_by_key(|&(serial, ..)| serial);
    let mut freed = Vec::new();
    for (_, entity, area) in moved {
        freed.extend(state.obstacles.remove(&entity));
        if let Some(area) = area {
            grid.add_obstacle(area);
            state.obstacles.insert(entity, area);
        }
    }
    if state.obstacles.len() > on_grid {
        let gone = state
            .obstacles
            .extract_if(|&entity, _| !obstacles.contains(entity));
        freed.extend(gone.map(|(_, area)| area));
    }
    // Last, so that cells which stay covered never open in between.
    freed.sort_by_key(|area| [area.min, area.max].map(|corner| corner.to_array()));
    freed
        .into_iter()
        .for_each(|area| grid.remove_obstacle(area));
}
