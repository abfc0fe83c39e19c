//! Makes a smoothed search result into a [`Path`] that begins where its entity is by now.

use crate::{
    graph::view::View,
    grid::nav_grid::NavGrid,
    query::goal::Goal,
    request::{
        invalidation::bounds::{Gain, PathBounds},
        path::Path,
        path_request::{Destination, PathRequest},
        resolve::{Origin, ResolvedRequest},
    },
    search::cell_path::CellPath,
    smoothing::{clearance::Disc, polyline::Polyline},
};

pub struct AssembledPath {
    pub path: Path,
    pub bounds: PathBounds,
    /// False if the entity has walked too far from this path to get onto it.
    pub is_joined: bool,
}

/// `line` runs from the centre of the first cell to that of the last.
pub fn assemble(
    grid: &NavGrid,
    view: View,
    request: &PathRequest,
    resolved: &ResolvedRequest,
    cells: CellPath,
    mut line: Polyline,
) -> AssembledPath {
    let &ResolvedRequest {
        kind,
        origin,
        radius,
        steps_by_cells,
        ..
    } = resolved;
    let (projection, body) = (grid.walker_at(kind).projection(), Disc { view, radius });
    let exact_end = match (&request.destination, &resolved.goal) {
        (&Destination::Point(point), Goal::Cell(_)) if !cells.is_partial() && !steps_by_cells => {
            Some(point)
        }
        _ => None,
    };
    if let Some(point) = exact_end {
        line.join_end(body, request.smoothing, projection.to_cell_space(point));
    }
    let mut is_joined = true;
    match origin {
        _ if steps_by_cells => {}
        _ if origin.cell() == cells.start() => {
            line.join_start(body, request.smoothing, origin.point())
        }
        Origin::Walking(point) => is_joined = line.rejoin(body, request.smoothing, point),
        _ => {}
    }
    let mut path = Path::new(grid, kind, radius, cells, line);
    path.plan.exact_end =
        exact_end.map(|point| projection.plane().at_height_of(point, projection.origin));
    let gain = match request.destination {
        Destination::Along(_) => Gain::None,
        _ => Gain::towards(&resolved.goal, view.graph),
    };
    AssembledPath {
        bounds: PathBounds::new(&path.plan, view.graph, gain),
        path,
        is_joined,
    }
}
