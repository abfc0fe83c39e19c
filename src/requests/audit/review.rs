//! What one edit does to what is left of one path.

use std::cell::LazyCell;

use bevy::math::{IRect, IVec2, Vec2};

use super::stake::{LARGEST_GUARDED_RADIUS, Prospect};
use crate::{
    graph::Graph,
    grid::NavGrid,
    map::{area, journal::Edit, line},
    requests::{
        order::Need,
        path::{End, Path, Stretch},
    },
    route::cell_path::{CellPath, Leg, move_cost, moves_of},
    smoothing::clearance::LEAST_RADIUS,
};

/// From a cell's centre to its edge, less a little, so that a body may touch it.
const HALF_CELL: f32 = 0.499;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Finding {
    Sound,
    /// A way through these cells may be cheaper.
    Improvable(IRect),
    /// It can be walked, but may no longer be a cheapest one.
    Dearer,
    /// It no longer leads to the goal, and has been cut before any wall.
    Broken,
}

impl Finding {
    pub fn need(self) -> Need {
        match self {
            Self::Sound => Need::Nothing,
            Self::Improvable(area) => Need::Recheck(area),
            Self::Dearer | Self::Broken => Need::Replan,
        }
    }

    pub fn or_worse(self, other: Self) -> Self {
        match (self, other) {
            (Self::Broken, _) | (_, Self::Sound) => self,
            _ => other,
        }
    }
}

/// Whether a way through `edited` could cost less than the path does.
#[inline]
pub fn may_gain(grid: &NavGrid, path: &Path, edited: IRect) -> bool {
    let walker = path.walker(grid);
    let graph = &walker.atlas.graph;
    let edited = cells_affected(graph, edited);
    let goal = match path.stake.prospect {
        Prospect::Settled => return false,
        Prospect::Unlimited => return true,
        Prospect::Zone(zone) if area::overlap(zone, edited).is_some() => return true,
        Prospect::Cells(goal) | Prospect::Zone(goal) => goal,
    };
    let start = area::single(path.cells.start());
    let here = area::single(area::cell_at(walker.projection().to_cell_space(path.at)));
    let here = area::overlap(area::widened(here, 1), graph.bounds()).unwrap_or(start);
    let ways = [(start, here), (here, edited), (edited, goal)];
    let least: u64 = ways
        .iter()
        .map(|&(from, to)| graph.lower_bound(from, to))
        .sum();
    least < path.cells.units
}

/// Whether a cell has opened on the path's way out of a wall.
pub fn is_escape_outdated(grid: &NavGrid, path: &Path) -> bool {
    let (walker, Stretch { index, to, .. }) = (path.walker(grid), path.leg());
    let here = walker.projection().to_cell_space(path.at);
    index == 1 && reenters_wall(&walker.atlas.graph, here, to)
}

/// Whether a line goes from an open cell into a closed one.
pub fn reenters_wall(graph: &Graph, from: Vec2, to: Vec2) -> bool {
    let crossed = line::crossings(from, to).filter(|crossing| crossing.is_entered(from, to));
    let open = crossed.map(|crossing| graph.is_walkable(crossing.cell));
    open.skip_while(|&open| !open).any(|open| !open)
}

/// Whether any move of the path could depend on a cell of `edited`.
pub fn passes(grid: &NavGrid, path: &Path, edited: IRect) -> bool {
    let near = cells_affected(&path.walker(grid).atlas.graph, edited);
    let start = path.cells.start().as_vec2();
    moves_near(&path.cells, start, near).next().is_some()
}

/// The cells on which a walker's moves depend on a cell of `edited`.
#[inline]
fn cells_affected(graph: &Graph, edited: IRect) -> IRect {
    area::widened(area::anchors(edited, graph.profile.size), 1)
}

/// Judges an edit that closed cells or made them dearer.
pub fn harm(grid: &NavGrid, path: &mut Path, Edit { area, effect }: Edit) -> Finding {
    let walker = path.walker(grid);
    let graph = &walker.atlas.graph;
    let (here, edited) = (
        walker.projection().to_cell_space(path.at),
        area::anchors(area, graph.profile.size),
    );
    let mut finding = Finding::Sound;
    if effect.dearer {
        let crosses = |stretch: Stretch| line::entry(stretch.from, stretch.to, edited, HALF_CELL);
        if path.stretches(here).find_map(crosses).is_some()
            || moves_near(&path.cells, here, edited).next().is_some()
        {
            finding = Finding::Dearer;
        }
    }
    if !effect.closed {
        return finding;
    }
    let stop = path.stretches(here).find_map(|stretch| {
        let point = last_safe_point(graph, path, stretch, edited)?;
        Some((stretch.index, point))
    });
    let illegal = moves_near(&path.cells, here, area::widened(edited, 1))
        .find(|&(_, from, to, leg)| move_cost(graph, from, to, leg).is_none());
    let shifts_goal = matches!(path.stake.prospect, Prospect::Zone(zone) if area::overlap(zone, edited).is_some());
    if let Some((index, point)) = stop {
        path.cut(grid, index, point);
    }
    if let Some((legs, cell, ..)) = illegal {
        path.cells.cut(graph, legs, cell);
    }
    if stop.is_some() || illegal.is_some() || shifts_goal {
        path.end = End::Open;
        finding = Finding::Broken;
    }
    finding
}

/// Where to stop, if the stretch runs into a closed cell of `edited`.
#[inline]
fn last_safe_point(graph: &Graph, path: &Path, stretch: Stretch, edited: IRect) -> Option<Vec2> {
    let Stretch { index, from, to } = stretch;
    let margin = HALF_CELL + path.radius.clamp(LEAST_RADIUS, LARGEST_GUARDED_RADIUS);
    let near = line::entry(from, to, edited, margin)?;
    if path.line().is_link_exit(index) && from != to {
        let [entrance, exit] = [path.line().points[index - 1], to].map(area::cell_at);
        let works =
            graph.is_walkable(entrance) && move_cost(graph, entrance, exit, Leg::Link).is_some();
        return (!works).then_some(from);
    }
    let far = 1.0 - line::entry(to, from, edited, margin).unwrap_or(0.0);
    let wall = line::crossings(from.lerp(to, near), from.lerp(to, far)).find_map(|crossing| {
        let beside = area::widened(area::single(crossing.cell), margin.ceil() as i32);
        area::cells(area::overlap(beside, edited)?)
            .filter(|&cell| !graph.is_walkable(cell))
            .filter_map(|cell| Some((line::entry(from, to, area::single(cell), margin)?, cell)))
            .min_by(|a, b| a.0.total_cmp(&b.0))
    });
    // A whole cell short of the wall, so that it need not step back to turn.
    let stop = line::entry(from, to, area::single(wall?.1), margin.max(1.0))?;
    Some(from.lerp(to, stop))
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
    let legs = cells.legs().enumerate().map(|(index, (from, to, leg))| {
        let to = if leg == Leg::Link { from } else { to };
        let fraction = line::nearest_fraction(from.as_vec2(), to.as_vec2(), here);
        let nearest = from.as_vec2().lerp(to.as_vec2(), fraction);
        let done = (fraction * (to - from).abs().max_element() as f32).round() as i32;
        (nearest.distance_squared(here), (index, done))
    });
    legs.min_by(|a, b| a.0.total_cmp(&b.0))
        .unwrap_or_default()
        .1
}
