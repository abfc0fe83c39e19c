//! Brings the board in step with the world: with edits, with new and moved entities, and with
//! their paths.

use std::collections::VecDeque;

use bevy::{ecs::query::QueryData, platform::collections::HashSet, prelude::*};

use super::{
    CellHolder, CellHolders,
    board::{Board, centring},
    errand::Errand,
    holder::{Build, Holder, Id, Mobility, StepKind},
};
use crate::{
    agents::{
        agent::{Agent, Drive},
        events::{Report, Reports},
        steering::IN_PLACE,
    },
    crowds::{IdleWalker, Mistake, Pinned, Warnings, speed_of, walker_of},
    grid::{NavGrid, walker_view::WalkerView},
    map::area,
    requests::{
        audit::review::reenters_wall,
        escape::{self, Cause},
        obstacle::Obstacle,
        path::{Ahead, End, Footing, Path},
        place::{Hierarchy, Places},
        request::PathRequest,
    },
    route::cell_path::{Leg, move_cost},
};

/// The most cells that are looked at for a free one.
const WIDEST_SEARCH: usize = 1 << 14;

#[derive(QueryData)]
#[query_data(mutable)]
pub struct Member {
    entity: Entity,
    agent: Option<&'static Agent>,
    request: Option<&'static PathRequest>,
    path: Option<&'static mut Path>,
    transform: &'static Transform,
    parent: Option<&'static ChildOf>,
    idle_walker: Option<&'static IdleWalker>,
    is_pinned: Has<Pinned>,
    is_obstacle: Has<Obstacle>,
}

/// An entity that needs a place on the board.
pub struct Newcomer {
    entity: Entity,
    point: Vec2,
    walker: usize,
    mover: Mover,
}

/// Those whom the game moves choose first, since they cannot be put elsewhere.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Mover {
    Game,
    Plugin,
}

pub fn seat_all(
    grid: Res<NavGrid>,
    mut holders: ResMut<CellHolders>,
    mut members: Query<Member, With<CellHolder>>,
    places: Places,
    mut reports: ResMut<Reports>,
    mut warnings: Local<Warnings>,
) {
    holders.catch_up(&grid);
    let (mut newcomers, mut seated) = (Vec::new(), 0);
    for mut member in &mut members {
        match member.keep_seat(&mut holders, &grid, &places, &mut warnings) {
            Ok(id) => {
                member.update(id, &mut holders, &grid);
                seated += 1;
            }
            Err(newcomer) => newcomers.push(newcomer),
        }
    }
    if seated < holders.ids.len() {
        // Some have been disabled.
        let all = holders.traffic.board.iter().map(|(_, it)| it.entity);
        let gone: Vec<_> = all.filter(|&entity| !members.contains(entity)).collect();
        gone.into_iter().for_each(|it| _ = holders.release(it));
    }
    // Those who can stay where they are go before those who must look for a cell.
    newcomers.sort_by_key(|newcomer| newcomer.mover);
    for widest in [1, WIDEST_SEARCH] {
        newcomers.retain(|newcomer| {
            let (Some(id), Ok(mut member)) = (
                holders.seat(newcomer, &grid, widest),
                members.get_mut(newcomer.entity),
            ) else {
                return true;
            };
            member.update(id, &mut holders, &grid);
            let at = holders.traffic.board[id].at;
            let errand = holders.traffic.board[id].errand.as_ref();
            let is_on_route = errand.is_some_and(|errand| errand.route[errand.passed] == at);
            if member.path.is_some() && newcomer.mover == Mover::Plugin && !is_on_route {
                reports.0.push((member.entity, Report::Strayed));
            }
            false
        });
    }
    holders.traffic.queue_unguided();
    if let Some(homeless) = newcomers
        .iter()
        .find(|it| it.mover == Mover::Plugin && it.point.is_finite())
    {
        warnings.tell(homeless.entity, Mistake::NoRoom);
    }
}

impl MemberItem<'_, '_> {
    fn walking_agent(&self) -> Option<&Agent> {
        self.agent.filter(|_| !self.is_obstacle)
    }

    /// Its place on the board, unless it has none or has to give that up.
    fn keep_seat(
        &self,
        holders: &mut CellHolders,
        grid: &NavGrid,
        places: &Places,
        warnings: &mut Warnings,
    ) -> Result<Id, Newcomer> {
        let (entity, path) = (self.entity, self.path.as_deref());
        let id = holders.ids.get(&entity).copied();
        let holder = id.map(|id| &holders.traffic.board[id]);
        let last = holder.map_or(0, |holder| holder.build.walker);
        let walker = walker_of(grid, (entity, path, self.idle_walker), last, warnings);
        let view = grid.walker_at(walker);
        let position = match path {
            Some(path) if path.footing == Footing::InLink => path.at,
            _ => places.position(self.transform, self.parent),
        };
        let point = view.projection().to_cell_space(position);
        let mover = match self.agent {
            Some(_) if self.is_obstacle => {
                warnings.tell(entity, Mistake::Obstacle);
                Mover::Game
            }
            Some(agent) => {
                if agent.drive == Drive::Game {
                    warnings.tell(entity, Mistake::SteeringOnly);
                }
                Mover::Plugin
            }
            None => Mover::Game,
        };
        if let (Some(id), Some(holder)) = (id, holder)
            && holder.build.walker == walker
            && match mover {
                Mover::Game => holder.step.is_none() && holder.at == area::cell_at(point),
                Mover::Plugin => {
                    let is_in_link = holder.step.is_some_and(|step| step.kind == StepKind::Link);
                    (is_in_link
                        || position == holder.shown
                        || holder.point().distance(point) <= IN_PLACE)
                        && holder.build.size == view.atlas.graph.profile.size
                        && view.is_walkable(holder.at)
                }
            }
        {
            return Ok(id);
        }
        holders.release(entity);
        Err(Newcomer {
            entity,
            point,
            walker,
            mover,
        })
    }

    /// Gives its holder its pace and its path.
    fn update(&mut self, id: Id, holders: &mut CellHolders, grid: &NavGrid) {
        let traffic = &mut holders.traffic;
        let Some(&Agent { gait, at_links, .. }) = self.walking_agent() else {
            let holder = &mut traffic.board[id];
            (holder.build.mobility, holder.errand) = (Mobility::Fixed, None);
            return;
        };
        match (&mut self.path, self.request) {
            (Some(path), Some(request)) => {
                let is_unread = traffic.board[id].errand.is_none()
                    && (path.ahead != Ahead::Nothing || path.end != End::Open);
                if path.is_changed() || is_unread {
                    let path = path.bypass_change_detection();
                    path.lay_on_cells(grid);
                    let ticket = traffic.next_ticket();
                    let holder = &mut traffic.board[id];
                    let graph = &path.walker(grid).atlas.graph;
                    let mut errand = Errand::new(path, request, graph, holder.at, ticket);
                    if let Some(old) = &holder.errand {
                        errand.take_over_from(old);
                    }
                    holder.errand = Some(Box::new(errand));
                    traffic.drop_survey(id);
                }
            }
            _ => traffic.board[id].errand = None,
        }
        let (holder, speed) = (&mut traffic.board[id], self.agent.map_or(0.0, speed_of));
        let stands = speed == 0.0 || (self.is_pinned && holder.errand.is_none());
        holder.build.mobility = if stands {
            Mobility::Fixed
        } else {
            Mobility::Free
        };
        (holder.build.gait, holder.build.at_links) = (gait, at_links);
        // One that is told to stand ends its step first, at the pace that it had.
        if speed > 0.0 {
            holder.set_step_seconds(grid.layout().cell_length() / speed);
        }
    }
}

impl CellHolders {
    /// Takes account of the edits since the last tick.
    fn catch_up(&mut self, grid: &NavGrid) {
        let before = self.version.replace(grid.version());
        if before == self.version {
            return;
        }
        let Some(before) = before.filter(|before| before.is_same_grid(grid.version())) else {
            *self = Self::default();
            self.version = Some(grid.version());
            return;
        };
        let edits = grid.journal.since(before);
        let edited: Vec<_> = edits.map_or(vec![grid.bounds()], |edits| {
            edits.map(|edit| edit.area).collect()
        });
        let (mut cut_off, mut misled) = (Vec::new(), Vec::new());
        for (id, holder) in self.traffic.board.iter_mut() {
            let graph = &grid.walker_at(holder.build.walker).atlas.graph;
            if let Some(step) = holder.step
                && step.kind == StepKind::Walk
                && !step.is_past_border()
                && move_cost(graph, step.from, holder.at, Leg::Walk).is_none()
            {
                cut_off.push(id);
            }
            // A cell has opened on its way out of a wall, so it is seated anew.
            if let Some(StepKind::Centre(_)) = holder.step.map(|step| step.kind)
                && reenters_wall(graph, holder.point(), holder.at.as_vec2())
            {
                misled.push(holder.entity);
            }
            if let Some(errand) = &mut holder.errand
                && let Some(guide) = &errand.guide
            {
                let seen = area::widened(guide.window, holder.build.size);
                if edited.iter().any(|&it| area::overlap(it, seen).is_some()) {
                    errand.outdate();
                }
            }
        }
        for id in cut_off {
            self.traffic.board.turn_back(id);
        }
        misled.into_iter().for_each(|it| _ = self.release(it));
    }

    /// Gives a newcomer the nearest free cell of the first `widest` that it could walk to.
    fn seat(&mut self, newcomer: &Newcomer, grid: &NavGrid, widest: usize) -> Option<Id> {
        let &Newcomer {
            entity,
            point,
            walker,
            mover,
        } = newcomer;
        let (view, board) = (grid.walker_at(walker), &mut self.traffic.board);

        let (cell, size) = (area::cell_in_reach(point)?, view.atlas.graph.profile.size);
        let (at, step) = match mover {
            Mover::Game => (
                board.is_free(area::footprint(cell, size)).then_some(cell)?,
                None,
            ),
            Mover::Plugin => {
                let open = if view.is_walkable(cell) {
                    cell
                } else {
                    let is_held = |open| !board.is_free(area::footprint(open, size));
                    escape::exit(view, point, Cause::PutThere, |open, away| {
                        (is_held(open), away)
                    })?
                };
                // With nowhere to go from a wall, it keeps others off the cells that it is on.
                let stays = widest == WIDEST_SEARCH && board.is_free(area::footprint(cell, size));
                let at = nearest_free(board, view, open, widest).or(stays.then_some(cell))?;
                // Past cells that others hold it jumps, so that no two are ever seen together.
                let way = area::footprint(cell, size).union(area::footprint(at, size));
                let is_clear = at == open
                    && area::overlap(way, grid.bounds()).is_none_or(|way| board.is_free(way));
                let start = if is_clear { point } else { at.as_vec2() };
                let steps =
                    grid.layout().span(start - at.as_vec2()).length() / grid.layout().cell_length();
                (at, (steps > 0.0).then(|| centring(start, steps)))
            }
        };
        let id = board.add(Holder::new(entity, Build::new(walker, size), at, step));
        self.ids.insert(entity, id);
        Some(id)
    }
}

fn nearest_free(board: &Board, view: WalkerView, start: IVec2, widest: usize) -> Option<IVec2> {
    let graph = &view.atlas.graph;
    let (mut queue, mut seen) = (VecDeque::from([start]), HashSet::from([start]));
    for _ in 0..widest {
        let cell = queue.pop_front()?;
        if board.is_free(area::footprint(cell, graph.profile.size)) {
            return Some(cell);
        }
        let beside = graph
            .moves(graph.spot_within(cell))
            .map(|way| cell + way.offset());
        queue.extend(beside.filter(|&next| seen.insert(next)));
    }
    None
}
