//! Notices the agents that an edit or the game has left in a wall, and gives each its way out.

use super::components::AtLinks;
use super::{
    last_open::LastOpenByGrid,
    to_locate::{GridEdits, MovedBodies},
};
use crate::ecs::per_grid::PerGrid;
use crate::ecs::place::{Basis, grid_of};
use crate::request::walks_as::{WalksAs, kind_of, walker_name};
use crate::{graph::links::Flow, grid::walker_view::WalkerView};
use std::cmp::Reverse;

use bevy::{ecs::query::QueryData, prelude::*};

use super::{
    components::{Agent, Drive},
    escape::{Surroundings, is_barred, still_leads_out, way_out},
    last_open::LastOpen,
    progress::{Cruise, CruiseMode, Led, Progress, Unlocated, WayOut},
};
use crate::{
    ecs::{
        place::{Ancestry, Places},
        warnings::Warnings,
    },
    graph::view::View,
    grid::nav_grid::NavGrid,
    request::{
        grid_state::ActiveGrids,
        inbox::OrderInbox,
        mover::Mover,
        path::Path,
        path_request::PathRequest,
        state::{Cause, OrderInput},
    },
    search::cell_path::CellPath,
    smoothing::polyline::Polyline,
};

#[derive(QueryData)]
#[query_data(mutable)]
pub struct Located {
    entity: Entity,
    progress: &'static mut Progress,
    agent: Option<(&'static mut Agent, &'static mut Mover, &'static mut Cruise)>,
    path: Option<&'static mut Path>,
    request: Option<&'static PathRequest>,
    walks_as: Option<&'static WalksAs>,
    transform: &'static Transform,
    basis: Basis<'static>,
    way_out: Option<&'static WayOut>,
    is_led: Has<Led>,
}

/// Looks at the agents that edits may concern. With `AND_MOVED`, it also looks at those that the
/// game has moved or given a request, and at those on their way out of a wall.
pub fn locate<const AND_MOVED: bool>(
    active: ActiveGrids,
    (mut last_open, mut unlocated): (ResMut<LastOpenByGrid>, ResMut<Unlocated>),
    mut bodies: ParamSet<(
        Query<(Entity, &Progress, &Transform, Basis)>,
        Query<Located>,
    )>,
    moved: MovedBodies,
    places: Places,
    (mut inbox, warnings): (ResMut<OrderInbox>, Res<Warnings>),
    mut commands: Commands,
) {
    let mut due = std::mem::take(&mut unlocated.0);
    let last_open = &mut last_open.0;
    let edited = active
        .iter()
        .filter_map(|(id, grid, _)| Some((id, GridEdits::new(grid, last_open.entry(id))?)));
    let edited = PerGrid::from_iter(edited);
    active.grids.drop_gone(last_open);
    if !edited.is_empty() {
        bodies
            .p0()
            .iter()
            .for_each(|(entity, progress, transform, basis)| {
                if let Some(edits) = edited.get(grid_of(basis))
                    && edits.concern(progress, || places.position(transform, basis))
                {
                    due.push(entity);
                }
            });
    }
    if AND_MOVED {
        let mut bodies = bodies.p1();
        for &(entity, _) in inbox.iter().filter(|it| it.1 == OrderInput::Requested) {
            if let Ok(mut body) = bodies.get_mut(entity) {
                body.progress
                    .bypass_change_detection()
                    .headway
                    .note_new_order();
            }
        }
        due.extend(
            inbox
                .iter()
                .filter(|(_, input)| {
                    matches!(
                        input,
                        OrderInput::Requested | OrderInput::Invalidated(Cause::WalkerChanged)
                    )
                })
                .map(|&(entity, _)| entity),
        );
        moved.list(&mut due);
    }
    // A second look at a new agent would take it for an old one.
    due.sort_unstable();
    due.dedup();
    let mut bodies = bodies.p1();
    for entity in due {
        let Ok(mut body) = bodies.get_mut(entity) else {
            continue;
        };
        let id = grid_of(body.basis);
        let Some((grid, state)) = active.get(id) else {
            continue;
        };
        let is_new_grid = edited.get(id).is_some_and(|it| it.is_new_grid);
        body.update_kind(grid, &warnings);
        let shown = places.position(body.transform, body.basis);
        let history = last_open
            .get(id)
            .filter(|_| !is_new_grid || !body.progress.is_new());
        if body.relocate(grid, shown, state.obstacle(entity), history, &mut commands) {
            body.path.into_iter().for_each(|mut path| path.halt());
            inbox.invalidate(entity, Cause::OffPath);
        }
    }
    for (id, it) in edited.iter() {
        last_open.entry(id).update(it.grid, &it.edits);
    }
}

/// Ends a crossing that can no longer be made. Says whether the agent has left stairs for that.
fn review_link(
    agent: &mut Agent,
    walker: WalkerView,
    view: View,
    shown: Vec3,
    is_same_grid: bool,
) -> bool {
    let Some(exit) = agent.link_exit else {
        return false;
    };
    let Some(climb) = &mut agent.climb else {
        // The exit may have closed while it waits, and another level may have no such link.
        let has_link = view
            .graph
            .node(exit)
            .is_some_and(|it| !view.graph.links().at(it, Flow::Backward).is_empty());
        agent
            .link_exit
            .take_if(|_| !has_link || !view.is_walkable(exit));
        return false;
    };
    let is_link = |from, to| walker.grid.map.links.get(from, to).is_some();
    let is_there = (is_same_grid && walker.grid.map.contains(exit))
        || is_link(climb.from, exit)
        || is_link(exit, climb.from);
    let is_on_it = agent.at_links == AtLinks::Wait
        || climb.passes(walker, exit, shown, agent.drive == Drive::Game);
    if !(is_there && is_on_it) {
        (agent.climb, agent.link_exit) = (None, None);
        return true;
    }
    // It turns back, as it cannot stand between floors.
    if !view.is_walkable(exit) && view.is_walkable(climb.from) {
        agent.link_exit = Some(std::mem::replace(&mut climb.from, exit));
    }
    false
}

impl LocatedItem<'_, '_> {
    fn update_kind(&mut self, grid: &NavGrid, warnings: &Warnings) {
        let doors = self.agent.as_ref().and_then(|it| it.0.doors.as_ref());
        for error in doors
            .iter()
            .flat_map(|it| &it.terrains)
            .filter_map(|it| grid.map.terrains.id(it).err())
        {
            warnings.once(
                self.entity,
                &format!("never waits before its terrain: {error}"),
            );
        }
        let name = walker_name(self.request, self.walks_as);
        let named = kind_of(grid, name, self.entity, warnings)
            .ok()
            .filter(|_| self.request.is_some() || name.is_some());
        let progress = self.progress.bypass_change_detection();
        progress.named_kind = named.or(progress.named_kind);
    }

    /// Says whether the agent's path no longer begins where it must.
    fn relocate(
        &mut self,
        grid: &NavGrid,
        shown: Vec3,
        obstacle: Option<IRect>,
        history: Option<&LastOpen>,
        commands: &mut Commands,
    ) -> bool {
        let is_same_grid = history
            .and_then(LastOpen::version)
            .is_some_and(|it| it.shares_history(grid.version()));
        let progress = self.progress.bypass_change_detection();
        let is_loaded = progress.is_new();
        let was_moved = std::mem::take(&mut progress.was_displaced) || progress.was_moved(shown);
        progress.note_position(shown);
        let Some((agent, mover, cruise)) = &mut self.agent else {
            return false;
        };
        let (agent, kind, walker) = (
            agent.bypass_change_detection(),
            progress.kind(grid),
            progress.walker(grid),
        );
        let overrides = walker.ignoring(obstacle);
        let view = View::new(walker.graph(), &overrides);
        let has_left_link = review_link(agent, walker, view, shown, is_same_grid || is_loaded);
        let point = agent.link_exit.map_or_else(
            || walker.projection().to_cell_space(progress.position(shown)),
            |exit| exit.as_vec2(),
        );
        let cell = view.cell_at(point);
        let reopened = view.reopened().iter();
        let reopened = reopened.map(|&(node, _)| (kind, view.graph.cell(node)));
        let was_reopened = std::mem::replace(&mut progress.reopened, reopened.collect());
        let is_on_open_cell = view.is_walkable(cell) || !point.is_finite();

        agent
            .surroundings
            .take_if(|it| is_on_open_cell || it.was_open(cell) != Some(true));
        let mut has_new_surroundings = false;
        if !is_on_open_cell && agent.surroundings.is_none() {
            let remembered = history.and_then(|it| {
                let mut surroundings = Surroundings::from_rows(cell, it.for_kind(grid, kind)?);
                let reopened = was_reopened.iter().filter(|it| it.0 == kind);
                reopened.for_each(|&(_, cell)| surroundings.open(cell));
                Some(surroundings).filter(|it| it.was_open(cell) == Some(true))
            });
            // One that was put onto an obstacle leaves without entering a wall.
            let is_ground = |cell| walker.graph().profile.suits_ground(&grid.map, cell);
            agent.surroundings =
                remembered.or_else(|| is_ground(cell).then(|| Surroundings::new(cell, is_ground)));
            has_new_surroundings = agent.surroundings.is_some();
        }
        // An exit that keeps opening and closing would otherwise turn it back for ever.
        let is_on_its_way = |WayOut(path): &WayOut| {
            (!was_moved || agent.drive == Drive::Game)
                && !has_new_surroundings
                && path.plan.kind == kind
                && still_leads_out(view, path, point)
                && (agent.surroundings.is_none()
                    || !is_barred(
                        view,
                        &grid.map,
                        cell,
                        &Vec::from_iter(path.segments_ahead().map(|it| view.cell_at(it.to))),
                    ))
        };
        if !is_on_open_cell
            && !self.is_led
            && is_same_grid
            && self.way_out.is_some_and(is_on_its_way)
        {
            return false;
        }
        // The game may keep an idle agent off the grid, or on ground that suits a kind it has not named.
        let wants_out = self.request.is_some()
            || agent.surroundings.is_some()
            || (grid.map.contains(cell)
                && (progress.named_kind.is_some() || grid.map.is_solid(cell, obstacle)));
        let to_goal = |exit: IVec2| {
            Some(
                self.request?
                    .goal_cell()?
                    .as_i64vec2()
                    .chebyshev_distance(exit.as_i64vec2()),
            )
        };
        // A body that has only strayed from a path that still holds goes on along that path.
        let on_path = |exit| {
            let path = self.path.as_ref().filter(|it| !it.plan.cells.is_partial());
            Reverse(path.and_then(|path| path.cells().position(|cell| cell == exit)))
        };
        let way = match is_on_open_cell {
            // Only on its exit does it go on to the centre. Under a door that flaps, that would undo each step.
            true => self
                .way_out
                .filter(|it| !was_moved && it.0.plan.line.points.last() == Some(&cell.as_vec2()))
                .map(|_| vec![cell]),
            false if wants_out => way_out(
                view,
                &grid.map,
                point,
                agent.surroundings.as_ref(),
                |exit, away| (on_path(exit), away, to_goal(exit)),
            ),
            false => None,
        };
        let start = way
            .as_ref()
            .and_then(|way| way.last().copied())
            .or(agent.link_exit);
        let is_in_wall = !is_on_open_cell || way.is_some();
        let was_in_wall = std::mem::replace(&mut progress.is_in_wall, is_in_wall);
        progress.is_watched = is_in_wall || agent.link_exit.is_some() || obstacle.is_some();
        match way.filter(|_| !self.is_led) {
            Some(way) => {
                let points = [point]
                    .into_iter()
                    .chain(way.iter().map(|cell| cell.as_vec2()))
                    .collect();
                let path = Path::new(
                    grid,
                    kind,
                    0.0,
                    CellPath::at(cell, 0),
                    Polyline {
                        points,
                        links: Vec::new(),
                    },
                );
                commands.entity(self.entity).try_insert(WayOut(path));
            }
            None if self.way_out.is_some() => {
                commands.entity(self.entity).try_remove::<WayOut>();
                agent.velocity = Vec3::ZERO;
            }
            None => {}
        }
        if is_in_wall || was_in_wall {
            cruise.mode = CruiseMode::Off;
        }
        let start = start.map(|cell| cell.as_vec2() + walker.centre_offset());
        let has_new_start = std::mem::replace(&mut mover.start, start) != start && start.is_some();
        let has_new_gait = std::mem::replace(&mut mover.steps_by_cells, self.is_led) != self.is_led;
        has_left_link || has_new_start || has_new_gait || (is_in_wall && !was_in_wall)
    }
}
