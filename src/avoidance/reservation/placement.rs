//! Brings the table in step with the world: with edits, with new and moved entities, and with
//! their paths.

use super::holders::GridHolders;
use crate::avoidance::rules::CrowdId;
use crate::avoidance::rules::CrowdRules;
use crate::avoidance::rules::PerCrowd;
use crate::avoidance::rules::Standing;
use crate::ecs::place::Basis;
use crate::smoothing::join::SAME_POINT;
use crate::topology::shape::CellShape;
use bevy::{
    ecs::{entity::EntityHashMap, query::QueryData},
    prelude::*,
};

use super::{
    free_cells::FreeCells,
    holder::{Escape, Holder, HolderId, HolderSpec},
    holders::{CellHolder, CellHolders},
    route::Route,
    table::centring,
    traffic::Traffic,
};
use crate::{
    agent::{
        components::{Agent, Drive, Pinned},
        escape::{is_barred, way_out},
        progress::Progress,
        walk::IN_PLACE,
    },
    ecs::{
        place::{Ancestry, Places},
        serial::Serial,
        warnings::Warnings,
    },
    grid::nav_grid::NavGrid,
    request::{
        grid_state::ActiveGrids, inbox::OrderInbox, obstacle::Obstacle, order::Order, path::Path,
        state::Cause,
    },
    topology::area,
};

#[derive(QueryData)]
pub struct HolderMember {
    entity: Entity,
    serial: &'static Serial,
    progress: &'static Progress,
    agent: Option<&'static Agent>,
    order: Option<(&'static Order, Ref<'static, Path>)>,
    transform: &'static Transform,
    basis: Basis<'static>,
    rules: Option<&'static CrowdRules>,
    is_pinned: Has<Pinned>,
    is_obstacle: Has<Obstacle>,
}

pub fn place_holders(
    active: ActiveGrids,
    mut holders: ResMut<CellHolders>,
    members: Query<HolderMember, With<CellHolder>>,
    places: Places,
    (mut inbox, warnings): (ResMut<OrderInbox>, Res<Warnings>),
) {
    let CellHolders { crowds, others } = &mut *holders;
    crowds.retain(|id, it| !it.ids.is_empty() && active.get(id.grid).is_some());
    for (id, crowd) in crowds.iter_mut() {
        active
            .get(id.grid)
            .into_iter()
            .for_each(|(grid, _)| crowd.catch_up(grid));
    }
    // A crowd is taken out while it is sorted, so that a new one can be added meanwhile.
    let mut placings = PerCrowd::from_iter(crowds.iter_mut().filter_map(|(id, it)| {
        Some((id, Placing::new(active.get(id.grid)?.0, std::mem::take(it))))
    }));
    for member in &members {
        let id = CrowdId::of(member.basis, member.rules);
        if let Some(placing) = placings.get_mut(id) {
            placing.sort(member, &places, &warnings);
        } else if let Some((grid, _)) = active.get(id.grid) {
            let crowd = GridHolders {
                version: Some(grid.version()),
                ..default()
            };
            placings
                .get_or_insert_with(id, || Placing::new(grid, crowd))
                .sort(member, &places, &warnings);
        }
    }
    for (id, placing) in placings.iter_mut() {
        for (_, member) in &placing.newcomers {
            match id == CrowdId::default() {
                true => others.remove(&member.entity),
                false => others.insert(member.entity, id),
            };
        }
        let belongs = |entity| {
            members
                .get(entity)
                .is_ok_and(|it| CrowdId::of(it.basis, it.rules) == id)
        };
        placing.finish(belongs, &mut inbox, &warnings);
        *crowds.get_or_insert_with(id, default) = std::mem::take(&mut placing.holders);
    }
}

/// The holders of one crowd, sorted by what they need in this tick.
struct Placing<'a, 'w, 's> {
    grid: &'a NavGrid,
    holders: GridHolders,
    newcomers: Vec<(Vec2, HolderMemberItem<'w, 's>)>,
    rerouted: Vec<(HolderId, HolderMemberItem<'w, 's>)>,
    /// How many need nothing.
    kept: usize,
    ways_out: EntityHashMap<Vec<IVec2>>,
}

impl<'a, 'w, 's> Placing<'a, 'w, 's> {
    fn new(grid: &'a NavGrid, holders: GridHolders) -> Self {
        Self {
            grid,
            holders,
            newcomers: Vec::new(),
            rerouted: Vec::new(),
            kept: 0,
            ways_out: default(),
        }
    }

    #[inline]
    fn sort(&mut self, member: HolderMemberItem<'w, 's>, places: &Places, warnings: &Warnings) {
        let Self {
            grid,
            holders,
            newcomers,
            rerouted,
            kept,
            ways_out,
        } = self;
        let id = holders.ids.get(&member.entity).copied();
        match id.filter(|&id| member.is_in_place(&holders.traffic.table[id], grid, places)) {
            Some(id) if member.needs_step_out(&mut holders.traffic.table[id], grid) => {
                let way = holders.traffic.table[id].way_out.take();
                ways_out.extend(way.map(|way| (member.entity, way.cells)));
                newcomers.push((member.point(grid, places), member));
            }
            Some(id) if member.has_new_path(&holders.traffic.table[id]) => {
                rerouted.push((id, member))
            }
            Some(id) => {
                member.update(id, &mut holders.traffic, grid, warnings);
                *kept += 1;
            }
            None => newcomers.push((member.point(grid, places), member)),
        }
    }

    fn finish(
        &mut self,
        belongs: impl Fn(Entity) -> bool,
        inbox: &mut OrderInbox,
        warnings: &Warnings,
    ) {
        let Self {
            grid,
            holders,
            newcomers,
            rerouted,
            kept,
            ways_out,
        } = self;
        // Ids and tickets decide who goes first, so they are given out in a stable order. Bodies that
        // the game moves choose first, since they cannot be put elsewhere.
        newcomers.sort_by_key(|(_, member)| (member.walking_agent().is_some(), *member.serial));
        rerouted.sort_by_key(|(_, member)| *member.serial);
        newcomers
            .iter()
            .for_each(|(_, member)| _ = holders.release(member.entity));
        if *kept + rerouted.len() < holders.ids.len() {
            // Some have been disabled, or put on another layer.
            let all = holders.traffic.table.iter().map(|(_, it)| it.entity);
            let gone: Vec<_> = all.filter(|&entity| !belongs(entity)).collect();
            gone.into_iter().for_each(|it| _ = holders.release(it));
        }
        rerouted
            .iter()
            .for_each(|(id, member)| member.update(*id, &mut holders.traffic, grid, warnings));
        // Those who can stay where they are go before those who must look for a cell.
        for mut search in [None, Some(FreeCells::default())] {
            holders.note_unplaced(newcomers, grid);
            newcomers.retain(|(point, member)| {
                let way = ways_out.get(&member.entity);
                let Some(id) = holders.place(member, *point, way, grid, search.as_mut()) else {
                    return true;
                };
                member.update(id, &mut holders.traffic, grid, warnings);
                let holder = &holders.traffic.table[id];
                let is_off_route = match &holder.route {
                    Some(route) => route.cells[route.passed] != holder.at,
                    None => member.order.as_ref().is_some_and(|(_, path)| {
                        holder.has_left(path) && member.walking_agent().is_some()
                    }),
                };
                if is_off_route && grid.walker_at(holder.spec.walker).is_walkable(holder.at) {
                    inbox.invalidate(member.entity, Cause::OffPath);
                }
                false
            });
        }
        holders.note_unplaced(newcomers, grid);
        let Traffic { fields, table, .. } = &mut holders.traffic;
        fields.join_outdated(table);
        if let Some((_, member)) = newcomers
            .iter()
            .find(|(point, it)| it.walking_agent().is_some() && point.is_finite())
        {
            warnings.once(
                member.entity,
                "waits to be a CellHolder: no cell near it is free, so make room",
            );
        }
    }
}

impl HolderMemberItem<'_, '_> {
    fn walking_agent(&self) -> Option<&Agent> {
        self.agent.filter(|_| !self.is_obstacle)
    }

    /// Where the entity is, in its walker's cell space.
    fn point(&self, grid: &NavGrid, places: &Places) -> Vec2 {
        let shown = || {
            self.progress
                .walker(grid)
                .projection()
                .to_cell_space(places.position(self.transform, self.basis))
        };
        self.agent
            .and_then(|agent| agent.link_exit)
            .map_or_else(shown, |exit| exit.as_vec2())
    }

    fn is_in_place(&self, holder: &Holder, grid: &NavGrid, places: &Places) -> bool {
        let walker = self.progress.walker(grid);
        let is_same_spec =
            (holder.spec.walker, holder.spec.size) == (self.progress.kind(grid), walker.size());
        if self.walking_agent().is_none() {
            return is_same_spec
                && holder.step.is_none()
                && holder.at == holder.spec.shape.cell_at(self.point(grid, places));
        }
        is_same_spec
            && (places.position(self.transform, self.basis) == holder.shown
                || holder.point().distance(self.point(grid, places)) <= IN_PLACE)
    }

    /// Drops a way out of a wall that no longer holds, and says whether the holder needs a new step.
    fn needs_step_out(&self, holder: &mut Holder, grid: &NavGrid) -> bool {
        let Some(agent) = self.walking_agent() else {
            return false;
        };
        let graph = self.progress.walker(grid).graph();
        let is_open = |cell| graph.is_walkable(cell);
        let Some(way) = &holder.way_out else {
            return !is_open(holder.at);
        };
        // It keeps to an open exit, or a nearer one that opens and shuts would turn it back for ever.
        let cell = holder.cell();
        if !is_open(cell)
            && way.cells.last().is_some_and(|&exit| is_open(exit))
            && way.surroundings == agent.surroundings
            && (way.surroundings.is_none() || !is_barred(graph.into(), &grid.map, cell, &way.cells))
        {
            return holder.step.is_none();
        }
        holder.way_out = None;
        cell != holder.at || !is_open(cell)
    }

    fn has_new_path(&self, holder: &Holder) -> bool {
        let order = self
            .order
            .as_ref()
            .filter(|_| self.walking_agent().is_some());
        order.is_some_and(|(order, path)| {
            path.is_changed()
                || match &holder.route {
                    Some(route) => holder.has_newer_path && !route.is_detour,
                    None => !path.is_walked() || order.state().awaits_end(),
                }
        })
    }

    /// Gives its holder its pace and its path.
    fn update(&self, id: HolderId, traffic: &mut Traffic, grid: &NavGrid, warnings: &Warnings) {
        match self.agent {
            Some(_) if self.is_obstacle => warnings.once(
                self.entity,
                "cannot walk as a CellHolder because it is an Obstacle too: remove the Obstacle",
            ),
            Some(agent) if agent.drive == Drive::Game => warnings.once(
                self.entity,
                "is moved by its CellHolder although it is steering_only: remove one of the two",
            ),
            _ => {}
        }
        let is_own = |(_, path): &&(_, Ref<Path>)| {
            (traffic.table[id].route.is_some() && !path.is_changed())
                || path.plan.kind == traffic.table[id].spec.walker
        };
        match self.order.as_ref().filter(is_own) {
            Some((order, path)) if self.has_new_path(&traffic.table[id]) => {
                let (at, ticket) = (traffic.table[id].at, traffic.next_ticket());
                let standing = Standing::new(self.rules, traffic.table[id].spec.size as f32);
                let route = Route::new(
                    path,
                    order,
                    self.progress.walker(grid),
                    at,
                    ticket,
                    standing,
                );
                traffic.reroute(id, route);
            }
            Some(_) if self.walking_agent().is_some() => {}
            _ => traffic.table[id].route = None,
        }
        let holder = &mut traffic.table[id];
        let speed = self
            .walking_agent()
            .map_or(0.0, |agent| agent.usable_speed(self.entity, warnings));
        let is_in_wall = !self.progress.walker(grid).graph().is_walkable(holder.at);
        // No field leads out of a wall, and each search for one would ask for a new path.
        holder.route.take_if(|_| is_in_wall);
        let is_on_stairs = self.agent.is_some_and(|agent| agent.climb.is_some());
        let stands = speed == 0.0
            || is_on_stairs
            || is_in_wall
            || (self.is_pinned && holder.route.is_none());
        holder.spec.is_fixed = stands;
        holder.set_standing(Standing::new(self.rules, holder.spec.size as f32));
        // One that is told to stand ends its step first, at the pace that it had.
        if let Some(agent) = self.agent.filter(|_| speed > 0.0) {
            (holder.spec.gait, holder.spec.at_links) = (agent.gait, agent.at_links);
            holder.set_step_seconds(grid.layout().cell_length() / speed);
            holder.take_limits(agent);
        }
    }
}

impl GridHolders {
    fn note_unplaced(&mut self, newcomers: &[(Vec2, HolderMemberItem)], grid: &NavGrid) {
        let footprints = newcomers.iter().filter_map(|(point, member)| {
            Some(area::footprint(
                grid.movement().shape().cell_in_reach(*point)?,
                member.progress.walker(grid).size(),
            ))
        });
        self.traffic.table.unplaced = footprints.flat_map(area::cells).collect();
    }

    /// Gives a newcomer its cell, or with a `search` the nearest free one that it could walk to. One
    /// in a wall goes on along `old_way` if that has a free exit.
    fn place<'a>(
        &mut self,
        member: &HolderMemberItem,
        point: Vec2,
        old_way: Option<&Vec<IVec2>>,
        grid: &'a NavGrid,
        search: Option<&mut FreeCells<'a>>,
    ) -> Option<HolderId> {
        let (walker, table) = (member.progress.walker(grid), &mut self.traffic.table);
        let (cell, size) = (grid.movement().shape().cell_in_reach(point)?, walker.size());
        let (own, shape) = (area::footprint(cell, size), walker.graph().shape());
        let is_clear = |cells| table.is_free(cells) && !table.meets_unplaced(own, cells);
        let is_free = |cell| is_clear(area::footprint(cell, size));
        let old_way = old_way.filter(|way| way.last().is_some_and(|&exit| is_free(exit)));
        let mut escape = None;
        let (at, start) = match member.walking_agent() {
            None => (is_free(cell).then_some(cell)?, None),
            Some(agent) => {
                let stays = agent.is_paused() || (member.is_pinned && member.order.is_none());
                let way = match walker.is_walkable(cell) {
                    true => Some(vec![cell]),
                    false if stays && agent.surroundings.is_some() => None,
                    false if old_way.is_some() => old_way.cloned(),
                    false => way_out(
                        walker.graph().into(),
                        &grid.map,
                        point,
                        agent.surroundings.as_ref(),
                        |exit, away| (!is_free(exit), away),
                    ),
                };
                // It leaves a wall one cell at a time. With nowhere to go, it keeps others off its cells.
                let mut way = way.unwrap_or_default();
                if way.len() > 1 && way[0].as_vec2().abs_diff_eq(point, SAME_POINT) {
                    way.remove(0);
                }
                let next = way.first().map(|&next| {
                    let beside = match shape {
                        CellShape::Square => cell + (next - cell).signum(),
                        CellShape::Hex => shape
                            .crossings(point, next.as_vec2())
                            .nth(1)
                            .map_or(next, |it| it.cell),
                    };
                    if is_free(beside) { beside } else { next }
                });
                let is_last_try = search.is_some();
                let at = next.filter(|&next| is_free(next)).or_else(|| {
                    let start = next.filter(|&next| walker.is_walkable(next))?;
                    search?.nearest(grid, member.progress.kind(grid), start, is_free)
                });
                let at = at.or((is_last_try && is_free(cell)).then_some(cell))?;
                // Past cells that others hold it jumps, so that no two are ever seen together.
                let swept = own.union(area::footprint(at, size));
                let walks = (Some(at) == next || at == cell)
                    && at.chebyshev_distance(cell) <= 1
                    && is_clear(swept);
                if walks && Some(at) == next && !walker.is_walkable(cell) {
                    escape = Some(Box::new(Escape {
                        cells: if walker.is_walkable(at) {
                            vec![at]
                        } else {
                            way
                        },
                        surroundings: agent.surroundings.clone(),
                    }));
                }
                (at, (walks && next.is_some()).then_some(point))
            }
        };
        let steps = |start: Vec2| {
            grid.layout().span(start - at.as_vec2()).length() / grid.layout().cell_length()
        };
        let step = start
            .filter(|&start| steps(start) > 0.0)
            .map(|start| centring(shape, start, steps(start)));
        let id = table.add(Holder::new(
            member.entity,
            HolderSpec::new(member.progress.kind(grid), size, shape),
            at,
            step,
        ));
        table[id].way_out = escape;
        area::cells(own).for_each(|cell| _ = table.unplaced.remove(&cell));
        self.ids.insert(member.entity, id);
        Some(id)
    }
}
