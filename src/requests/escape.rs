//! The way out for an agent that is in a wall, or off the grid.

use bevy::math::{FloatOrd, IRect, IVec2, Vec2};

use super::audit::review::reenters_wall;
use crate::{
    grid::walker_view::WalkerView,
    map::{area, line},
};

/// When an older wall bars the nearest exits, others are looked for this many cells around.
const FURTHEST_DETOUR: i32 = 24;

/// How an agent came to be in a wall.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    /// If older walls shut it in, it stays.
    WalledOver,
    /// It has no side that it came from, so it leaves in any case.
    PutThere,
}

/// Of the open cells nearest to `point` that it can be left for without crossing another wall, the
/// one with the lowest `rating`. That is given each cell with its squared distance.
pub fn exit<R: Ord>(
    walker: WalkerView,
    point: Vec2,
    cause: Cause,
    rating: impl Fn(IVec2, FloatOrd) -> R,
) -> Option<IVec2> {
    let cell = area::cell_in_reach(point)?;
    let rating = |&exit: &IVec2| rating(exit, FloatOrd(exit.as_vec2().distance_squared(point)));
    let nearest = walker.all_nearest_walkable(cell).min_by_key(rating)?;
    let around = area::widened(area::single(cell), FURTHEST_DETOUR);
    let Some(wall) = Wall::over(walker, cell, around) else {
        return Some(nearest);
    };
    if !around.contains(nearest) || wall.leads(point, nearest) {
        return Some(nearest);
    }
    let mut exits: Vec<_> = area::cells(around)
        .filter(|&exit| walker.is_walkable(exit))
        .collect();
    exits.sort_by_cached_key(rating);
    let clean = exits.into_iter().find(|&exit| wall.leads(point, exit));
    clean.or((cause == Cause::PutThere).then_some(nearest))
}

/// The wall that has come down on an agent: all that closed along with its cell, or since.
struct Wall<'a> {
    walker: WalkerView<'a>,
    areas: Vec<IRect>,
}

impl<'a> Wall<'a> {
    /// `None` if the cell has been closed for as long as is known.
    fn over(walker: WalkerView<'a>, cell: IVec2, around: IRect) -> Option<Self> {
        let size = walker.atlas.graph.profile.size;
        let closed = walker
            .grid
            .journal
            .closed_along_with(area::footprint(cell, size))?;
        let areas = closed.filter_map(|closed| area::overlap(area::anchors(closed, size), around));
        Some(Self {
            walker,
            areas: areas.collect(),
        })
    }

    fn gives_way(&self, cell: IVec2) -> bool {
        let grid = self.walker.grid;
        // An obstacle's area also takes in the older walls under it.
        let is_older = || grid.is_blocked(cell) && grid.map.is_under_obstacle(cell);
        self.walker.is_walkable(cell)
            || (self.areas.iter().any(|area| area.contains(cell)) && !is_older())
    }

    /// Whether the straight way from `point` to `exit` crosses no other wall, nor this one twice.
    fn leads(&self, point: Vec2, exit: IVec2) -> bool {
        if reenters_wall(&self.walker.atlas.graph, point, exit.as_vec2()) {
            return false;
        }
        let slips_between_walls = self.walker.grid.movement().allows_diagonal(0);
        let mut last = area::cell_at(point);
        line::crossings(point, exit.as_vec2())
            .skip(1)
            .all(|crossing| {
                let (from, to) = (std::mem::replace(&mut last, crossing.cell), crossing.cell);
                let sides = [from.with_x(to.x), from.with_y(to.y)];
                self.gives_way(to)
                    && (slips_between_walls || sides.iter().any(|&side| self.gives_way(side)))
            })
    }
}
