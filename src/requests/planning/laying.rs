//! Makes a finished search into a [`Path`] that begins where its entity is by now.

use bevy::prelude::*;

use super::{
    brief::{Brief, Origin},
    job::{Job, Route},
};
use crate::{
    graph::view::View,
    grid::NavGrid,
    map::area,
    requests::{
        audit::stake::{Prospect, Stake},
        path::{End, Path},
        request::Destination,
    },
    route::{cell_path::CellPath, error::PathError, goal::Goal},
    smoothing::{clearance::Body, join::Rejoining, line::Line},
};

pub enum Outcome {
    Found(Path),
    /// The entity has walked too far from this path to get onto it.
    Missed(Path),
    /// With the way out, for a follower that is in a wall.
    Failed(PathError, Option<Path>),
}

impl Job {
    /// `now` is where the entity is, if time has passed since the job was made.
    pub fn lay(
        &self,
        grid: &NavGrid,
        result: Result<Route, PathError>,
        now: Option<Result<Origin, PathError>>,
    ) -> Outcome {
        let (brief, origin) = match (&self.brief, now) {
            (&Err(error), _) | (_, Some(Err(error))) => return Outcome::Failed(error, None),
            (Ok(brief), Some(Ok(origin))) => (brief, origin),
            (Ok(brief), None) => (brief, brief.origin),
        };
        let walker = grid.walker_at(brief.kind);
        let (graph, projection, here) = (
            &walker.atlas.graph,
            walker.projection(),
            origin.point(walker),
        );
        let (cell, smoothing) = (area::cell_at(here), self.request.smoothing);
        let escapes = cell != self.start && cell == area::cell_at(brief.origin.point(walker));
        let Route {
            cells,
            mut line,
            overlay,
        } = match result {
            Ok(route) => route,
            Err(error) => {
                let way_out = (escapes && walker.is_walkable(self.start)).then(|| {
                    let mut line = Line::at(here, 1);
                    line.points.push(self.start.as_vec2());
                    let mut path = place(grid, brief, origin, CellPath::at(self.start, 0), line);
                    (path.end, path.stake) =
                        (End::Escape, Stake::new(&path, graph, Prospect::Settled));
                    path.stake.escapes = true;
                    path
                });
                return Outcome::Failed(error, way_out);
            }
        };
        let (overlay, radius) = (overlay.as_deref(), brief.radius);
        let body = Body {
            view: View { graph, overlay },
            radius,
        };
        let exact_end = match (&self.request.destination, &brief.goal) {
            (&Destination::Point(point), Goal::Cell(_)) if !cells.is_partial() => Some(point),
            _ => None,
        };
        if let Some(point) = exact_end {
            line.join_end(body, smoothing, projection.to_cell_space(point));
        }
        let mut rejoining = Rejoining::Joined;
        if cell == self.start {
            line.join_start(body, smoothing, here);
        } else if escapes {
            line.replace_start(0, &[here]);
        } else if matches!(origin, Origin::Follower(..)) {
            rejoining = line.rejoin(body, smoothing, here);
        }
        let mut path = place(grid, brief, origin, cells, line);
        if let Some(point) = exact_end {
            path.end_on(projection.plane().at_height_of(point, path.waypoints()[0]));
        }
        let prospect = match self.request.destination {
            Destination::Along(_) => Prospect::Settled,
            _ => Prospect::of(&brief.goal, graph),
        };
        path.stake = Stake::new(&path, graph, prospect);
        path.stake.escapes = escapes;
        match rejoining {
            Rejoining::Joined => Outcome::Found(path),
            Rejoining::TooFar => Outcome::Missed(path),
        }
    }
}

fn place(grid: &NavGrid, brief: &Brief, origin: Origin, cells: CellPath, line: Line) -> Path {
    let mut path = Path::new(grid, brief.kind, cells, line, brief.radius);
    if let Origin::Follower(_, footing) = origin {
        path.footing = footing;
    }
    path
}
