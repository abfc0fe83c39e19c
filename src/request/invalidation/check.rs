//! What one edit does to what is left of one path.

use crate::{
    map::journal::{Edit, Effect},
    smoothing::contact::{barred, crosses_edge, first_contact},
    topology::{
        direction::{Direction, Directions},
        shape::CellShape,
    },
};
use bevy::math::FloatExt;
use std::ops::Range;
use std::{cell::LazyCell, ops::DerefMut};

use bevy::math::{IRect, IVec2, Vec2};

use super::{bounds::LARGEST_GUARDED_RADIUS, via::Remainder};
use crate::{
    graph::{metric::Metric, view::View, walker_graph::Graph},
    grid::nav_grid::NavGrid,
    map::cost::STRAIGHT,
    request::{
        cursor::Segment,
        path::{Path, Plan},
        setbacks::Setbacks,
    },
    search::cell_path::{CellPath, Leg, move_cost, moves_of},
    smoothing::clearance::LEAST_RADIUS,
    topology::{area, line},
};

/// From a cell's centre to its edge, less a little, so that a body may touch it.
const HALF_CELL: f32 = 0.499;
/// A line that stays further than this from a cell's centre does not even cut its corner.
pub const TOUCHING: f32 = HALF_CELL + LEAST_RADIUS;

/// The cell that the entity is on, and about what the path costs from there.
pub fn remainder(graph: &Graph, path: &Path) -> Remainder {
    let (cells, view, point) = (&path.plan.cells, View::from(graph), path.point());
    let (from, (leg, done)) = (view.cell_at(point), progress(cells, point));
    let behind = cells
        .legs()
        .take(leg)
        .map(|(from, to, leg)| moves_of(from, to, leg).count());
    let mut ahead = cells
        .moves()
        .skip(behind.sum::<usize>() + done as usize)
        .peekable();
    let nearest = ahead.peek().map_or(cells.end(), |&(from, ..)| from);
    let costs = ahead.map(|(from, to, leg)| move_cost(view, from, to, leg));
    let mut units = costs.sum::<Option<u64>>().unwrap_or(cells.units);
    // A smoothed line runs beside the cells.
    let ground = view.cost_at(from).max(view.cost_at(nearest));
    units += u64::from(from.manhattan_distance(nearest)) * STRAIGHT * u64::from(ground);
    if graph.links().is_empty() {
        let walked = Metric::of(view).across(from - cells.start());
        units = units.min(cells.units.saturating_sub(walked));
    }
    Remainder { from, units }
}

/// Whether any move of the path could depend on a cell of `edited`.
pub fn passes(grid: &NavGrid, plan: &Plan, edited: IRect) -> bool {
    let near = cells_affected(grid.walker_at(plan.kind).graph(), edited);
    moves_near(&plan.cells, plan.cells.start().as_vec2(), near)
        .next()
        .is_some()
}

/// The cells on which a walker's moves depend on a cell of `edited`.
#[inline]
pub fn cells_affected(graph: &Graph, edited: IRect) -> IRect {
    area::widened(area::anchors(edited, graph.profile.size), 1)
}

/// Whether what is left of the line or of the cells enters `edited`.
pub fn enters(graph: &Graph, path: &Path, edited: IRect) -> bool {
    let edited = area::anchors(edited, graph.profile.size);
    path.segments_ahead().any(|it| {
        line::entry(it.from, it.to, edited, HALF_CELL + graph.shape().overhang()).is_some()
    }) || moves_near(&path.plan.cells, path.point(), edited)
        .next()
        .is_some()
}

/// Cuts the line and the cells before anything that the edit has closed. If the path is broken, gives a
/// cell near the break.
pub fn cut_at_walls(
    view: View,
    path: &mut impl DerefMut<Target = Path>,
    edit: &Edit,
    setbacks: &Setbacks,
) -> Option<IVec2> {
    let edited = area::anchors(edit.area, view.graph.profile.size);
    let stop = path.segments_ahead().find_map(|it| {
        Some((
            it.index,
            last_safe_point(view, &path.plan, it, edit, setbacks)?,
        ))
    });
    let illegal = moves_near(&path.plan.cells, path.point(), area::widened(edited, 1))
        .filter(|&(_, from, to, _)| area::overlap(IRect::from_corners(from, to), edited).is_some())
        .find(|&(_, from, to, leg)| move_cost(view, from, to, leg).is_none());
    if let Some((index, point)) = stop {
        path.cut(index, Some(point));
    }
    if let Some((legs, cell, ..)) = illegal {
        path.plan.cells.cut(view, legs, cell);
    }
    stop.map(|(_, point)| view.cell_at(point))
        .or(illegal.map(|(_, cell, ..)| cell))
}

/// Where to stop, if the segment runs into something that the edit has closed.
#[inline]
fn last_safe_point(
    view: View,
    plan: &Plan,
    segment: Segment,
    edit: &Edit,
    setbacks: &Setbacks,
) -> Option<Vec2> {
    let edited = area::anchors(edit.area, view.graph.profile.size);
    let Segment { index, from, to } = segment;
    let (shape, radius) = (
        view.shape(),
        plan.radius.clamp(LEAST_RADIUS, LARGEST_GUARDED_RADIUS),
    );
    let margin = HALF_CELL + shape.overhang() + shape.along_axis(radius);
    let near = line::entry(from, to, edited, margin)?;
    if plan.line.is_link_exit(index) && from != to {
        let [entrance, exit] = [plan.line.points[index - 1], to].map(area::cell_at);
        let works =
            view.is_walkable(entrance) && move_cost(view, entrance, exit, Leg::Link).is_some();
        return (!works).then_some(from);
    }
    let far = 1.0 - line::entry(to, from, edited, margin).unwrap_or(0.0);
    // An edit that stands for many may hold edges too.
    let may_have_edges =
        edit.edge.is_some() || (edit.effect == Effect::ALL && view.graph.barriers().exist());
    if (shape == CellShape::Hex || may_have_edges)
        && let stop = stop_before_sides(view, segment, near..far, radius, edited, setbacks)
        && (stop.is_some() || shape == CellShape::Hex)
    {
        // A closed square may come before that edge.
        let earlier = |&to: &Vec2| {
            let edit = Edit {
                edge: None,
                effect: Effect::CLOSED,
                ..*edit
            };
            last_safe_point(view, plan, Segment { to, ..segment }, &edit, setbacks)
        };
        return stop
            .as_ref()
            .filter(|_| shape == CellShape::Square)
            .and_then(earlier)
            .or(stop);
    }
    // A new line may pass as near, so a door that keeps brushing it would stop the entity for ever.
    let is_harmless = |cell| {
        setbacks.distrusts(area::footprint(cell, view.graph.profile.size))
            && is_passed(view, segment, cell)
    };
    let wall = line::crossings(from.lerp(to, near), from.lerp(to, far)).find_map(|crossing| {
        let beside = area::widened(area::single(crossing.cell), margin.ceil() as i32);
        area::cells(area::overlap(beside, edited)?)
            .filter(|&cell| !view.is_walkable(cell) && !is_harmless(cell))
            .filter_map(|cell| Some((line::entry(from, to, area::single(cell), margin)?, cell)))
            .min_by(|a, b| a.0.total_cmp(&b.0))
    });
    // A whole cell short of the wall, so that it need not step back to turn.
    let stop = line::entry(from, to, area::single(wall?.1), margin.max(1.0))?;
    Some(from.lerp(to, stop))
}

/// The same for edges and closed hexes, along the part of the segment that is near them.
fn stop_before_sides(
    view: View,
    Segment { from, to, .. }: Segment,
    near: Range<f32>,
    radius: f32,
    edited: IRect,
    setbacks: &Setbacks,
) -> Option<Vec2> {
    let (shape, [first, last]) = (
        view.shape(),
        [near.start, near.end].map(|it| from.lerp(to, it)),
    );
    let is_closed_hex = |cell| shape == CellShape::Hex && !view.is_walkable(cell);
    let solid = |cell| match edited.contains(cell) {
        true if is_closed_hex(cell) => Directions::ALL,
        true => barred(view, cell),
        false => Directions::NONE,
    };
    let enters_wall = shape
        .crossings(first, last)
        .any(|it| edited.contains(it.cell) && is_closed_hex(it.cell));
    let is_barred = enters_wall || crosses_edge(view, from, to);
    // Even a step from centre to centre comes this near to the sides that it passes.
    let radius = radius.min(shape.ends_of(Direction::EAST)[1].y - LEAST_RADIUS);
    let contact = first_contact(view, first, last, radius, solid).or(enters_wall.then_some(0.0))?;
    // As with squares, a distrusted place that only brushes the line does not break it.
    let stop = near.start.lerp(near.end, contact) - HALF_CELL / from.distance(to);
    (is_barred || !setbacks.distrusts(edited)).then(|| from.lerp(to, stop.max(0.0)))
}

/// Whether a point on the segment stays out of a closed cell, and cuts its corner only as a step may.
fn is_passed(view: View, Segment { from, to, .. }: Segment, cell: IVec2) -> bool {
    let entry = |margin| line::entry(from, to, area::single(cell), margin);
    let is_legal_cut = |fraction| {
        let opposite = cell
            + (from.lerp(to, fraction) - cell.as_vec2())
                .signum()
                .as_ivec2();
        view.graph
            .rules
            .movement
            .allows_diagonal(view.is_walkable(opposite).into())
    };
    entry(HALF_CELL).is_none() && entry(TOUCHING).is_none_or(is_legal_cut)
}

/// The moves past `here` that begin or end in `area`, each with the index of its leg.
#[inline]
fn moves_near(
    cells: &CellPath,
    here: Vec2,
    area: IRect,
) -> impl Iterator<Item = (usize, IVec2, IVec2, Leg)> {
    let progress = LazyCell::new(move || progress(cells, here));
    let legs = cells.legs().enumerate();
    let near = legs.filter(move |(_, (from, to, _))| {
        area::overlap(IRect::from_corners(*from, *to), area).is_some()
    });
    let moves = near.flat_map(|(index, (from, to, leg))| {
        (0..)
            .zip(moves_of(from, to, leg))
            .map(move |(done, step)| ((index, done), step))
    });
    moves
        .filter(move |(place, (from, to, _))| {
            (area.contains(*from) || area.contains(*to)) && *place >= *progress
        })
        .map(|((index, _), (from, to, leg))| (index, from, to, leg))
}

/// The leg that is nearest to `here`, and how many of its moves lie behind.
fn progress(cells: &CellPath, here: Vec2) -> (usize, i32) {
    let mut best = (f32::INFINITY, 0, 0.0);
    for (index, (from, to, leg)) in cells.legs().enumerate() {
        let to = if leg == Leg::Link { from } else { to };
        let (from, to) = (from.as_vec2(), to.as_vec2());
        // Most legs are told apart by the box around them.
        if here
            .max(from.min(to))
            .min(from.max(to))
            .distance_squared(here)
            < best.0
        {
            let fraction = line::nearest_fraction(from, to, here);
            let distance = from.lerp(to, fraction).distance_squared(here);
            if distance < best.0 {
                best = (distance, index, fraction * (to - from).abs().max_element());
            }
        }
    }
    (best.1, best.2.round() as i32)
}
