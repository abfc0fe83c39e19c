//! Draws links, paths, goals and failures.

use super::{pen::DrawnGrids, settings::GridPathGizmos};
use crate::{
    ecs::{local_grid::OnGrid, per_grid::GridId},
    request::grid_change::FixedPoint,
};
use crate::{
    grid::walker_view::WalkerView,
    request::walks_as::{WalksAs, walker_name},
};
use bevy::prelude::*;

use super::{colours, pen::Pen, settings::GridPathDebug};
use crate::{
    agent::components::Agent,
    query::goal::Goal,
    request::{
        path::Path,
        path_request::{Destination, PathRequest},
        state::PathStatus,
    },
};

pub fn draw_links(
    grids: DrawnGrids,
    mut gizmos: Gizmos<GridPathGizmos>,
    settings: Res<GridPathDebug>,
) {
    for id in grids.ids().filter(|_| settings.links) {
        let Some(mut pen) = grids.pen(id, &mut gizmos) else {
            continue;
        };
        for (from, to) in pen.grid.links().iter().flat_map(|link| link.ways()) {
            pen.arrow(from.as_vec2(), to.as_vec2(), colours::LINK);
        }
    }
}

type DrawnOrder<'a> = (
    &'a PathRequest,
    &'a PathStatus,
    Option<&'a Path>,
    Option<&'a GlobalTransform>,
    Has<Agent>,
    Option<&'a OnGrid>,
    Option<&'a FixedPoint>,
    Option<&'a WalksAs>,
);

/// A goal, in cell space.
#[derive(Clone, Copy)]
enum GoalMark {
    Point(Vec2),
    Cells(IRect),
}

pub fn draw(
    grids: DrawnGrids,
    mut gizmos: Gizmos<GridPathGizmos>,
    settings: Res<GridPathDebug>,
    orders: Query<DrawnOrder>,
    places: Query<&GlobalTransform>,
) {
    for (request, status, path, place, walks, on_grid, fixed, walks_as) in &orders {
        let Some(mut pen) = grids.pen(GridId::new(on_grid), &mut gizmos) else {
            continue;
        };
        let grid = pen.grid;
        let walker = grid.walker_at(
            grid.kind_named(walker_name(Some(request), walks_as))
                .unwrap_or(0),
        );
        let given = request.start.filter(|_| !walks);
        let here = given.map(|cell| cell.as_vec2() + walker.centre_offset());
        let here = here.or(place.map(|place| pen.point(place.translation())));
        let goals = goals_of(&pen, walker, request, path, fixed, &places);
        let colour = match status {
            PathStatus::Searching => colours::SEARCHING,
            PathStatus::Found => colours::FOUND,
            PathStatus::Partial => colours::PARTIAL,
            PathStatus::Failed(_) => colours::FAILED,
        };
        if let Some(path) = path.filter(|_| settings.paths) {
            let (first, rest) = match walks {
                true => (here, path.waypoints_ahead()),
                false => (None, path.waypoints()),
            };
            let rest = rest.iter().map(|&waypoint| pen.point(waypoint));
            let line: Vec<_> = first.into_iter().chain(rest).collect();
            pen.line(line, colour);
        }
        match status {
            PathStatus::Failed(_) if settings.failures => draw_failure(&mut pen, here, &goals),
            PathStatus::Failed(_) => {}
            _ if settings.goals => goals.into_iter().for_each(|goal| match goal {
                GoalMark::Point(point) => pen.ring(point, colour),
                GoalMark::Cells(cells) => pen.frame(cells, colour),
            }),
            _ => {}
        }
    }
}

fn draw_failure(pen: &mut Pen, here: Option<Vec2>, goals: &[GoalMark]) {
    for goal in goals {
        let there = match *goal {
            GoalMark::Point(point) => point,
            GoalMark::Cells(cells) => cells.as_rect().center(),
        };
        pen.cross(there, colours::FAILED);
        pen.line(here.into_iter().chain([there]), colours::FAILED);
    }
    if let Some(here) = here {
        pen.cross(here, colours::FAILED);
    }
}

fn goals_of(
    pen: &Pen,
    walker: WalkerView,
    request: &PathRequest,
    path: Option<&Path>,
    fixed: Option<&FixedPoint>,
    places: &Query<&GlobalTransform>,
) -> Vec<GoalMark> {
    let on = |cell: IVec2| GoalMark::Point(cell.as_vec2() + walker.centre_offset());
    let at = |position| GoalMark::Point(pen.point(position));
    match &request.destination {
        &Destination::Point(position) => {
            vec![at(fixed.map_or(position, |it| {
                pen.to_world.transform_point3(it.local)
            }))]
        }
        &Destination::Chase(target) => {
            Vec::from_iter(places.get(target).ok().map(|place| at(place.translation())))
        }
        Destination::Along(path) => vec![on(path.end())],
        &Destination::Goal(Goal::Cell(cell)) if request.within.is_none() => vec![on(cell)],
        &Destination::Goal(Goal::Cell(cell) | Goal::Within { cell, .. }) => {
            vec![GoalMark::Point(cell.as_vec2())]
        }
        Destination::Goal(Goal::AnyOf(cells)) => cells.iter().copied().map(on).collect(),
        Destination::Goal(goal @ (Goal::NextTo(_) | Goal::NextToAny(_))) => {
            goal.areas().map(GoalMark::Cells).collect()
        }
        // The search picks these.
        Destination::Goal(Goal::AwayFrom { .. } | Goal::Wander { .. }) => {
            Vec::from_iter(path.map(|path| on(path.cell_path().end())))
        }
    }
}
