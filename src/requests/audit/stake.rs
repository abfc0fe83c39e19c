//! The part of the grid in which a path has an interest.

use bevy::math::{IRect, IVec2};

use super::footprint::Footprint;
use crate::{graph::Graph, map::area, requests::path::Path, route::goal::Goal};

/// Walls further than this from a line never break it, however large the radius. In cells.
pub const LARGEST_GUARDED_RADIUS: f32 = 4.0;

/// What an opening could do for a path.
#[derive(Clone, Copy, Debug, Default)]
pub enum Prospect {
    /// Nothing: it was not chosen for its cost.
    #[default]
    Settled,
    /// Make a shorter way to one of these cells.
    Cells(IRect),
    /// That, and edits among these cells change which of them count as the goal.
    Zone(IRect),
    /// Anything, since it ends short.
    Unlimited,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Stake {
    /// The cells on which a wall or a higher cost could matter.
    pub footprint: Footprint,
    pub prospect: Prospect,
    /// Its first leg leads out of a wall.
    pub escapes: bool,
}

impl Prospect {
    pub fn of(goal: &Goal, graph: &Graph) -> Self {
        let around = |thing, margin| {
            let zone = area::widened(area::anchors(thing, graph.profile.size), margin);
            Self::Zone(zone.intersect(graph.bounds()))
        };
        match *goal {
            Goal::Cell(cell) => Self::Cells(area::single(cell)),
            Goal::AnyOf(ref cells) => {
                area::around(cells.iter().copied()).map_or(Self::Settled, Self::Cells)
            }
            Goal::NextTo(_) | Goal::NextToAny(_) => {
                let things = goal.areas().reduce(|a, b| a.union(b));
                things.map_or(Self::Settled, |things| around(things, 1))
            }
            Goal::Within { cell, distance } => around(area::single(cell), distance as i32),
            Goal::AwayFrom { .. } | Goal::Wander { .. } => Self::Settled,
        }
    }
}

impl Stake {
    pub fn new(path: &Path, graph: &Graph, prospect: Prospect) -> Self {
        let prospect = if path.cells.is_partial() {
            Prospect::Unlimited
        } else {
            prospect
        };
        let points = &path.line().points;
        let mut last = area::cell_at(points[0]);
        let line = points.iter().map(|&point| {
            let cell = area::cell_at(point);
            (std::mem::replace(&mut last, cell), cell)
        });
        let legs = line.chain(path.cells.legs().map(|(from, to, _)| (from, to)));
        let zone = match prospect {
            Prospect::Zone(zone) => Some(zone),
            _ => None,
        };
        // An agent that is pushed about may be a little way off its line.
        let margin = path.radius.min(LARGEST_GUARDED_RADIUS) as i32 + 3;
        let body = IVec2::splat(graph.profile.size - 1);
        let areas = legs
            .map(|(from, to)| IRect::from_corners(from, to))
            .chain(zone);
        let areas = areas.map(|IRect { min, max }| IRect {
            min: min - margin,
            max: max + margin + body,
        });
        Self {
            footprint: Footprint::new(graph.bounds(), areas),
            prospect,
            escapes: false,
        }
    }
}
