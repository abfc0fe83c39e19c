//! Draws the ground in square chunks, so that a frame's work has a limit on a grid of any size.

use super::{pen::DrawnGrids, settings::GridPathGizmos};
use crate::ecs::per_grid::PerGrid;
use crate::map::addresses::Addresses;
use bevy::{
    platform::collections::{HashMap, HashSet},
    prelude::*,
};

use super::{camera::CameraView, colours, ground, pen::Pen, settings::GridPathDebug};
use crate::{grid::walker_view::WalkerView, map::journal::GridVersion, topology::area};

const CHUNK_SIDE: i32 = 32;
/// How far from the middle of a view anything is drawn, in chunks.
const REACH: i32 = 16;
const MOST_BUILDS_A_FRAME: usize = 16;
const MOST_LINES: usize = 100_000;

struct DrawnChunk {
    lines: Vec<(Vec3, Vec3, LinearRgba)>,
    version: GridVersion,
    built_in: u64,
}

#[derive(Default)]
pub struct ChunkCache {
    chunks: HashMap<IVec2, DrawnChunk>,
    settings: Option<GridPathDebug>,
    frame: u64,
}

pub fn draw(
    grids: DrawnGrids,
    mut gizmos: Gizmos<GridPathGizmos>,
    settings: Res<GridPathDebug>,
    cameras: Query<(&Camera, &GlobalTransform)>,
    mut caches: Local<PerGrid<ChunkCache>>,
) {
    if !gizmos.config.enabled {
        return;
    }
    caches.retain(|id, _| grids.pen(id, &mut gizmos).is_some());
    let mut allowance = Allowance {
        builds: MOST_BUILDS_A_FRAME,
        lines: MOST_LINES,
    };
    for id in grids.ids() {
        if let Some(pen) = grids.pen(id, &mut gizmos) {
            draw_grid(pen, &settings, cameras, caches.entry(id), &mut allowance);
        }
    }
}

/// What is left of one frame's work, which all grids share.
struct Allowance {
    builds: usize,
    lines: usize,
}

fn draw_grid(
    mut pen: Pen,
    settings: &GridPathDebug,
    cameras: Query<(&Camera, &GlobalTransform)>,
    cache: &mut ChunkCache,
    allowance: &mut Allowance,
) {
    if settings.walls {
        let addresses = pen.grid.map.addresses();
        addresses
            .parts(addresses.span())
            .for_each(|floor| pen.frame(floor, colours::WALL));
    }
    let (grid, to_world) = (pen.grid, pen.to_world);
    let kind = grid.kind_named(settings.walker.as_deref());
    if cache.settings.as_ref() != Some(settings) {
        cache.settings = Some(settings.clone());
        cache.chunks.clear();
        if let (Err(error), Some(name)) = (kind, &settings.walker) {
            log::warn!("the debug overlay cannot show the walker {name:?}: {error}");
        }
    }
    let (Ok(kind), true) = (kind, settings.walls || settings.costs || settings.regions) else {
        return;
    };

    let active = cameras.iter().filter(|(camera, _)| camera.is_active);
    let floors = 0..grid.floors() as i32;
    let mut views: Vec<_> = active
        .flat_map(|(camera, eye)| {
            let eye = GlobalTransform::from(to_world.inverse() * eye.affine());
            floors
                .clone()
                .filter_map(move |floor| CameraView::of(grid, floor, camera, &eye))
        })
        .collect();
    if cameras.is_empty() {
        views.extend(floors.map(|floor| CameraView::everything(grid, floor)));
    }
    let shown = cache.within_limit(in_sight(&views, grid.map.addresses()), &mut allowance.lines);
    cache.refresh(
        &shown,
        grid.walker_at(kind),
        settings,
        &mut allowance.builds,
    );
    for chunk in shown.iter().filter_map(|place| cache.chunks.get(place)) {
        for &(from, to, colour) in &chunk.lines {
            pen.gizmos.line(
                to_world.transform_point3(from),
                to_world.transform_point3(to),
                colour,
            );
        }
    }
}

/// The chunks that can be seen, from the middle of the views outwards.
fn in_sight(views: &[CameraView], addresses: Addresses) -> Vec<IVec2> {
    let chunk_of = |cell: IVec2| cell.div_euclid(IVec2::splat(CHUNK_SIDE));
    let mut ranked = Vec::new();
    for sight in views {
        let seen =
            IRect::from_corners(area::cell_at(sight.area.min), area::cell_at(sight.area.max));
        let lift = addresses.lift(sight.floor);
        let Some(seen) = area::overlap(area::moved(seen, lift), addresses.floor(sight.floor))
        else {
            continue;
        };
        let focus = chunk_of(
            area::cell_at(sight.focus)
                .saturating_add(lift)
                .clamp(seen.min, seen.max),
        );
        let seen = IRect::from_corners(chunk_of(seen.min), chunk_of(seen.max));
        let near = seen.intersect(area::widened(area::single(focus), REACH));
        ranked.extend(area::cells(near).map(|place| (place.distance_squared(focus), place)));
    }
    ranked.sort_by_key(|&(distance, _)| distance);
    let mut listed = HashSet::new();
    let places = ranked.into_iter().map(|(_, place)| place);
    places.filter(|&place| listed.insert(place)).collect()
}

impl ChunkCache {
    /// Forgets the chunks out of sight, and returns as many of the others as may be drawn.
    fn within_limit(&mut self, mut places: Vec<IVec2>, lines_left: &mut usize) -> Vec<IVec2> {
        let kept = places.iter().filter_map(|at| self.chunks.remove_entry(at));
        self.chunks = kept.collect();
        places.retain(|place| {
            let has_room = *lines_left > 0;
            *lines_left = lines_left
                .saturating_sub(self.chunks.get(place).map_or(0, |chunk| chunk.lines.len()));
            has_room
        });
        places
    }

    /// Builds some missing or outdated chunks, those that have waited longest first.
    fn refresh(
        &mut self,
        places: &[IVec2],
        walker: WalkerView,
        settings: &GridPathDebug,
        builds_left: &mut usize,
    ) {
        let grid = walker.grid;
        let version = grid.version();
        self.frame += 1;
        self.chunks
            .retain(|_, chunk| chunk.version.is_same_grid(version));
        let known = |place: &IVec2| self.chunks.get(place);
        let mut due = places.to_vec();
        due.retain(|place| known(place).is_none_or(|chunk| chunk.version != version));
        due.sort_by_key(|place| known(place).map(|chunk| chunk.built_in));
        due.truncate(*builds_left);
        *builds_left -= due.len();
        for place in due {
            let cells = area::footprint(place * CHUNK_SIDE, CHUNK_SIDE);
            let cells = cells.intersect(grid.map.addresses().floor_around(cells.min));
            let strokes = ground::strokes(walker, cells, settings).into_iter();
            let lines = strokes.map(|stroke| {
                let [from, to] = [stroke.from, stroke.to].map(|end| grid.point_to_world(end));
                (from, to, stroke.colour.into())
            });
            let chunk = DrawnChunk {
                lines: lines.collect(),
                version,
                built_in: self.frame,
            };
            self.chunks.insert(place, chunk);
        }
    }
}
