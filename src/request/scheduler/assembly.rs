//! Makes a smoothed search result into a [`Path`] that begins where its entity is by now.

use bevy::math::Vec2;

use crate::{
    graph::view::View,
    grid::nav_grid::NavGrid,
    query::goal::Goal,
    request::{
        invalidation::bounds::{Gain, PathBounds, Proof},
        path::Path,
        path_request::{Destination, PathRequest},
        resolve::{Origin, ResolvedRequest},
    },
    search::cell_path::CellPath,
    smoothing::{clearance::Disc, mode::Smoothing, polyline::Polyline},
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
    let exact_end = match (resolved.point, &resolved.goal) {
        (Some(point), Goal::Cell(_)) if !cells.is_partial() && !steps_by_cells => Some(point),
        _ => None,
    };
    if let Some(point) = exact_end {
        line.join_end(body, request.smoothing, projection.to_cell_space(point));
    }
    let mut is_joined = true;
    match origin {
        _ if steps_by_cells => {}
        _ if origin.cell(view.shape()) == cells.start() => {
            line.join_start(body, request.smoothing, origin.point())
        }
        Origin::Walking(point) => is_joined = line.rejoin(body, request.smoothing, point),
        _ => {}
    }
    if let Some(target) = resolved
        .pursued
        .filter(|_| !steps_by_cells && is_close_behind(&cells))
    {
        let is_there = cells.start() == cells.end() && origin.cell(view.shape()) == cells.start();
        lead_on(&mut line, body, request.smoothing, is_there, target);
    }
    let mut path = Path::new(grid, kind, radius, cells, line);
    path.plan.exact_end =
        exact_end.map(|point| projection.plane().at_height_of(point, projection.origin));
    let gain = match request.destination {
        Destination::Along(_) => Gain::None,
        _ if resolved.guide.is_some() => Gain::None,
        _ => Gain::towards(resolved.aim(), view.graph),
    };
    path.plan.shifting_goal = matches!(gain, Gain::ToZone(_)).then(|| resolved.aim().clone());
    let is_unhindered = request.options.hindrances.is_empty() && resolved.preferred.is_none();
    let proof = Proof::new(grid.walker_at(kind), is_unhindered);
    AssembledPath {
        bounds: PathBounds::new(&path.plan, view.graph, gain, proof),
        path,
        is_joined,
    }
}

/// Whether a chaser's path is so short that its target has not got away.
pub fn is_close_behind(cells: &CellPath) -> bool {
    const MOST_MOVES: usize = 2;
    !cells.is_partial() && cells.moves().nth(MOST_MOVES).is_none()
}

/// Lengthens a line by up to a cell towards a target, so that a chaser can keep pace with it until the
/// target enters its next cell. The follower keeps the distance. A chaser that `is_there` need not go
/// to the centre of its cell first.
fn lead_on(line: &mut Polyline, body: Disc, smoothing: Smoothing, is_there: bool, target: Vec2) {
    let last = if is_there { 0 } else { line.points.len() - 1 };
    let (end, span) = (line.points[last], target - line.points[last]);
    let lead = match smoothing.on(body.view.graph) {
        Smoothing::AnyAngle => span,
        _ if span.x.abs() >= span.y.abs() => span.with_y(0.0),
        _ => span.with_x(0.0),
    };
    let further = end + lead.clamp_length_max(1.0);
    if body.clears(end, further) {
        line.points.truncate(last + 1);
        line.points.push(further);
    }
}
