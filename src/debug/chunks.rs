//! Draws the ground in square chunks, so that a frame's work has a limit on a grid of any size.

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
    mut pen: Pen,
    settings: Res<GridPathDebug>,
    cameras: Query<(&Camera, &GlobalTransform)>,
    mut cache: Local<ChunkCache>,
) {
    if !pen.gizmos.config.enabled {
        return;
    }
    if settings.walls {
        let addresses = pen.grid.map.addresses();
        addresses
            .parts(addresses.span())
            .for_each(|floor| pen.frame(floor, colours::WALL));
    }
    let grid = &*pen.grid;
    let kind = grid.kind_named(settings.walker.as_deref());
    if cache.settings.as_ref() != Some(&settings) {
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
            floors
                .clone()
                .filter_map(|floor| CameraView::of(grid, floor, camera, eye))
        })
        .collect();
    if cameras.is_empty() {
        views.extend(floors.map(|floor| CameraView::everything(grid, floor)));
    }
    let shown = cache.within_limit(in_sight(&views, grid.map.addresses()));
    cache.refresh(&shown, grid.walker_at(kind), &settings);
    for chunk in shown.iter().filter_map(|place| cache.chunks.get(place)) {
        for &(from, to, colour) in &chunk.lines {
            pen.gizmos.line(from, to, colour);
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
    fn within_limit(&mut self, mut places: Vec<IVec2>) -> Vec<IVec2> {
        let kept = places.iter().filter_map(|at| self.chunks.remove_entry(at));
        self.chunks = kept.collect();
        let mut lines = 0;
        places.retain(|place| {
            let has_room = lines < MOST_LINES;
            lines += self.chunks.get(place).map_or(0, |chunk| chunk.lines.len());
            has_room
        });
        places
    }

    /// Builds some missing or outdated chunks, those that have waited longest first.
    fn refresh(&mut self, places: &[IVec2], walker: WalkerView, settings: &GridPathDebug) {
        let grid = walker.grid;
        let version = grid.version();
        self.frame += 1;
        self.chunks
            .retain(|_, chunk| chunk.version.is_same_grid(version));
        let known = |place: &IVec2| self.chunks.get(place);
        let mut due = places.to_vec();
        due.retain(|place| known(place).is_none_or(|chunk| chunk.version != version));
        due.sort_by_key(|place| known(place).map(|chunk| chunk.built_in));
        for place in due.into_iter().take(MOST_BUILDS_A_FRAME) {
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
