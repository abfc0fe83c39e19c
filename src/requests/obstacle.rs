//! Entities that block the cells under them.

use bevy::{
    ecs::{entity_disabling::Disabled, lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};

use super::place::{Hierarchy, Places};
use crate::{
    grid::NavGrid,
    map::{area, journal::GridVersion},
};

/// Blocks the cells under its entity for everyone else, and frees them when it moves, goes or
/// is disabled.
/// Obstacles may overlap each other and walls. The default covers one cell. The grid shows a
/// change once the plugin has run.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default, Clone, PartialEq)]
#[require(Transform, Covered, Vigil)]
#[component(on_remove = uncover)]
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

    fn area(self, grid: &NavGrid, position: Vec3) -> Option<IRect> {
        let (middle, size) = (grid.world_to_point(position), self.size.as_dvec2());
        let first = (middle.as_dvec2() - size / 2.0 + 1.0).floor();
        let area = IRect {
            min: first.as_ivec2(),
            max: (first + size - 1.0).as_ivec2(),
        };
        area::overlap(area, grid.bounds()).filter(|_| middle.is_finite())
    }
}

/// The cells that the grid counts for this obstacle.
#[derive(Component, Default)]
pub struct Covered(Option<(IRect, GridVersion)>);

impl Covered {
    pub fn on(&self, grid: &NavGrid) -> Option<IRect> {
        let (area, version) = self.0?;
        version.is_same_grid(grid.version()).then_some(area)
    }

    pub fn of(world: &World, entity: Entity) -> Option<IRect> {
        world.get::<Self>(entity)?.on(world.get_resource()?)
    }
}

/// When an obstacle is looked at. One that has a parent or is disabled can change unannounced.
#[derive(Component, Default, Clone, Copy, PartialEq, Eq)]
pub enum Vigil {
    #[default]
    OnChange,
    Always,
}

#[derive(Resource, Default)]
pub struct Coverage {
    /// The grid that the obstacles were last put on.
    grid: Option<GridVersion>,
    removed: Vec<Covered>,
}

fn uncover(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let covered = world
        .get_mut::<Covered>(entity)
        .and_then(|mut it| it.0.take());
    if let (Some(covered), Some(mut coverage)) = (covered, world.get_resource_mut::<Coverage>()) {
        coverage.removed.push(Covered(Some(covered)));
    }
}

pub fn cover_cells(
    grid: Option<ResMut<NavGrid>>,
    mut coverage: ResMut<Coverage>,
    mut obstacles: Query<(
        Ref<Obstacle>,
        Ref<Transform>,
        Option<&ChildOf>,
        Has<Disabled>,
        &mut Vigil,
        &mut Covered,
    )>,

    places: Places,
) {
    let mut freed = std::mem::take(&mut coverage.removed);
    let Some(mut grid) = grid else {
        coverage.grid = None;
        return;
    };
    let before = coverage.grid.replace(grid.version());
    let is_new = !before.is_some_and(|before| before.is_same_grid(grid.version()));
    if is_new {
        // A copy of a grid comes with the obstacles that the original had.
        grid.bypass_change_detection().clear_obstacles();
        freed.clear();
        obstacles.iter_mut().for_each(|(.., mut it)| it.0 = None);
    }

    for (obstacle, transform, parent, is_disabled, mut vigil, mut covered) in &mut obstacles {
        let changed = obstacle.is_changed() || transform.is_changed();
        let due = if parent.is_some() || is_disabled {
            Vigil::Always
        } else {
            Vigil::OnChange
        };
        if changed || is_new || due == Vigil::Always || *vigil == Vigil::Always {
            *vigil = due;
            let area = obstacle
                .area(&grid, places.position(&transform, parent))
                .filter(|_| !is_disabled);
            if area != covered.on(&grid) {
                area.inspect(|&area| grid.add_obstacle(area));
                let now = Covered(area.map(|area| (area, grid.version())));
                freed.push(std::mem::replace(&mut covered, now));
            }
        }
    }
    // Last, so that cells which stay covered never open in between.
    for covered in freed {
        covered
            .on(&grid)
            .inspect(|&area| grid.remove_obstacle(area));
    }
}
