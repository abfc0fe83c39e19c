//! Moves the holders through one tick: walk, choose the next steps, and walk on.

use super::gathering;
use crate::avoidance::reservation::holder::Holder;
use crate::map::cells::Map;
use crate::map::link::LinkCrossing;
use bevy::math::{IVec2, Vec2};

use super::{
    field_queue::{FieldQueue, Searched},
    holder::{HolderId, HolderStep, StepKind},
    pibt::{Blocked, Decisions, Pibt},
    route::{FieldLane, FieldState, Route},
    table::ReservationTable,
};
use crate::{
    agent::{components::AtLinks, events::AgentEvent},
    graph::walker_graph::Graph,
    grid::nav_grid::NavGrid,
    request::state::{Cause, OrderInput},
    work::{budget::WorkBudget, random::Random},
};

/// The most steps that a holder takes in one tick.
const MOST_ROUNDS: usize = 64;
/// How long a holder may find no way before it is stuck, and then between its tries at a new one.
const PATIENCE_SECONDS: f32 = 2.0;
/// So many swaps without progress count as that long a wait.
const PATIENCE_SWAPS: f32 = 32.0;
/// Stalls take far longer than this, so the routes are read for them only this often. In seconds.
const STALL_INTERVAL: f32 = 0.25;
/// A vehicle stops and turns at each bend, so it may take this many times as long to get on.
const VEHICLE_PATIENCE: f32 = 4.0;

/// What is reported to a holder's entity.
#[derive(Clone, Copy)]
pub enum HolderReport {
    Event(AgentEvent),
    Input(OrderInput),
    /// Others keep it from the exit of a link, so it needs a way without that cell.
    ExitHeld(IVec2),
}

const OFF_PATH: HolderReport = HolderReport::Input(OrderInput::Invalidated(Cause::OffPath));

#[derive(Default)]
pub struct Traffic {
    pub table: ReservationTable,
    pub reports: Vec<(HolderId, HolderReport)>,
    decisions: Decisions,
    pub fields: FieldQueue,
    /// The holders between cells that have time left in this tick.
    stepping: Vec<HolderId>,
    /// The holders at rest that have a route.
    ready: Vec<HolderId>,
    /// How long a row the holders that have gathered somewhere would make.
    gathered: usize,
    tickets: u64,
    unwatched_seconds: f32,
    random: Random,
}

impl Traffic {
    pub fn next_ticket(&mut self) -> u64 {
        self.tickets += 1;
        self.tickets
    }

    /// Gives a holder a new route. One on a detour puts off a route that fixed holders bar too, or a
    /// goal that keeps moving would keep it searching and turning back.
    pub fn reroute(&mut self, id: HolderId, mut route: Route) {
        self.table[id].waypoint = None;
        let holder = &self.table[id];
        if let Some(old) = &holder.route {
            route.is_detour = old.is_detour_for(&route, holder.at);
            // The last cell may be held by the target itself.
            let mut on_the_way = route.cells.iter().rev().skip(1);
            if route.is_detour
                && on_the_way.any(|&cell| self.table.has_fixed_owner(holder.footprint(cell)))
            {
                self.table[id].has_newer_path = true;
                return;
            }
            route.take_over_from(old, holder.at, holder.has_newer_path);
        }
        self.table[id]
            .gathered_at
            .take_if(|goal| *goal != route.end());
        (self.table[id].route, self.table[id].has_newer_path) = (Some(Box::new(route)), false);
        self.fields.drop_search(id);
    }

    pub fn tick(&mut self, seconds: f32, grid: &NavGrid) {
        let graphs = &grid.graphs();
        self.ready.clear();
        self.gathered = 0;
        for (id, holder) in self.table.iter_mut() {
            (holder.time_left, holder.heading) = (seconds, Vec2::ZERO);
            self.gathered += holder.gathered_at.map_or(0, |_| holder.spec.size as usize);
            if holder.throttle.is_some() {
                holder.time_left *= throttled(holder, seconds, grid);
            }
            if holder.step.is_some() {
                self.stepping.push(id);
            } else if holder.route.is_some() {
                self.ready.push(id);
            }
        }
        self.unwatched_seconds += seconds;
        if self.unwatched_seconds >= STALL_INTERVAL {
            self.note_stalls();
        }
        self.walk();
        for round in 0..MOST_ROUNDS {
            self.end_routes(graphs);
            self.choose_steps(graphs, &grid.map);
            self.note_delay(if round == 0 { seconds } else { 0.0 });
            self.start_steps(grid);
            if self.walk() == 0 {
                break;
            }
        }
    }

    fn end_routes(&mut self, graphs: &[&Graph]) {
        let gathered = gathering::arrivals(&self.table, &self.ready, self.gathered, graphs);
        for &id in &self.ready {
            let holder = &mut self.table[id];
            let route = holder.route.as_ref();
            if let Some(route) = route.filter(|it| {
                holder.is_ready() && (it.is_walked(holder.at) || gathered.contains(&id))
            }) {
                holder.gathered_at = route.gathers.then(|| route.end());
                // Nobody pushes the holder off its goal before the game has seen it there.
                (holder.route, holder.time_left) = (None, 0.0);
                let report = (id, HolderReport::Input(OrderInput::ReachedEnd));
                self.reports
                    .extend((!holder.has_newer_path).then_some(report));
            }
        }
    }

    pub fn make_fields(&mut self, graphs: &[&Graph], budget: &mut WorkBudget) {
        while let Some(Searched { id, from, field }) =
            self.fields.next_field(&mut self.table, graphs, budget)
        {
            let holder = &self.table[id];
            let may_push = field.ignores_fixed
                && self
                    .table
                    .iter()
                    .any(|(_, it)| it.standing.outweighs(holder.standing));
            let is_taken = |route: &Route| self.table.bars(route, holder.footprint(route.end()));
            if holder.has_newer_path {
                // From here, a path may be clear.
                self.reports.push((id, OFF_PATH));
            } else if field.ignores_fixed && holder.route.as_deref().is_some_and(is_taken) {
                let input = OrderInput::Invalidated(Cause::GoalTaken);
                self.reports.push((id, HolderReport::Input(input)));
            }
            let holder = &mut self.table[id];
            if let Some(route) = &mut holder.route {
                route.field_state = FieldState::Current;
                if field.ignores_fixed
                    && !std::mem::replace(&mut route.pushes_heavier, true)
                    && may_push
                {
                    route.outdate();
                } else if field.end < route.passed {
                    // The holder has outrun the search.
                    route.outdate();
                } else if route.field.insert(field).cost(from).is_some() {
                    route.advance(holder.at);
                } else {
                    // There is no way at all, so another search at once would fail too.
                    route.is_detour = false;
                    self.reports.push((id, OFF_PATH));
                }
            }
        }
    }

    fn choose_steps(&mut self, graphs: &[&Graph], map: &Map) {
        let tickets = self.ready.iter().filter_map(|&id| {
            let holder = Some(&mut self.table[id]).filter(|holder| holder.is_ready())?;
            let route = holder.route.as_mut()?;
            let is_guided = route.find_guidance(holder.at, graphs[holder.spec.walker]);
            is_guided.then_some((route.ticket, id))
        });
        let mut queue: Vec<_> = tickets.collect();
        queue.sort_unstable();
        let mut pibt = Pibt {
            table: &self.table,
            graphs,
            map,
            decisions: &mut self.decisions,
            random: &mut self.random,
            leader: 0,
        };
        pibt.run(queue.into_iter().map(|(_, id)| id));
        for (id, door) in self.decisions.at_doors.drain(..) {
            self.table[id].spec.is_fixed = true;
            self.reports
                .push((id, HolderReport::Event(AgentEvent::TerrainReached(door))));
        }
    }

    fn note_delay(&mut self, seconds: f32) {
        for &(id, swap) in &self.decisions.swaps {
            if let Some(route) = &mut self.table[id].route {
                if route.swap.is_none() {
                    route.delay.seconds += PATIENCE_SECONDS / PATIENCE_SWAPS;
                }
                route.swap = swap;
            }
        }
        let mut overdue = Vec::new();
        for &(id, why) in &self.decisions.blocked {
            let at = self.table[id].at;
            let Some(route) = &mut self.table[id].route else {
                continue;
            };
            let field = route.field.as_ref();
            let has_no_way = field.is_some_and(|it| it.ignores_fixed || it.cost(at).is_none());
            if why == Blocked::Fixed && !has_no_way {
                route.outdate();
            } else if why <= Blocked::DeadEnd || has_no_way {
                route.delay.seconds += seconds;
            }
            overdue.extend((route.delay.seconds >= PATIENCE_SECONDS).then_some(id));
        }
        overdue.into_iter().for_each(|id| self.set_back(id));
    }

    fn note_stalls(&mut self) {
        let seconds = std::mem::take(&mut self.unwatched_seconds);
        let mut stalled = Vec::new();
        for (id, holder) in self.table.iter_mut() {
            let is_turning = holder.throttle.is_some() && holder.step.is_some_and(|it| !it.follows);
            if let Some(route) = holder.route.as_mut().filter(|_| !holder.spec.is_fixed) {
                let (left, seconds) = (
                    route.cells_left(),
                    if is_turning {
                        seconds / VEHICLE_PATIENCE
                    } else {
                        seconds
                    },
                );
                let has_stalled = route
                    .stall
                    .watch(holder.at, left, seconds, holder.step_seconds);
                if has_stalled {
                    stalled.push(id);
                    route.is_wary = true;
                    // It can keep to a path only if it is on one.
                    let is_off_path = route.cells[route.passed] != holder.at;
                    self.reports.extend(is_off_path.then_some((id, OFF_PATH)));
                }
            }
        }
        stalled.into_iter().for_each(|id| self.set_back(id));
    }

    /// Makes a holder that has waited for too long try afresh. The first time, it is stuck.
    fn set_back(&mut self, id: HolderId) {
        // The holders that this one has delayed now go first.
        let (ticket, at) = (self.next_ticket(), self.table[id].at);
        let Some(route) = &mut self.table[id].route else {
            return;
        };
        let exit = route
            .next_from(at)
            .filter(|_| route.link_entrances.contains(&route.passed));
        self.reports
            .extend(exit.map(|it| (id, HolderReport::ExitHeld(it))));
        if route.delay.setbacks == 0 {
            self.reports
                .push((id, HolderReport::Event(AgentEvent::Stuck)));
        }
        (route.ticket, route.swap) = (ticket, None);
        route.is_detour &= route.field_state == FieldState::Queued(FieldLane::Wide);
        route.delay.seconds = 0.0;
        route.delay.setbacks += 1;
        route.outdate();
    }

    fn start_steps(&mut self, grid: &NavGrid) {
        let mut steps = Vec::with_capacity(self.decisions.steps.len());
        for &(id, choice) in &self.decisions.steps {
            let holder = &mut self.table[id];
            let (from, to, kind) = (holder.at, choice.to, choice.kind);
            if let Some(route) = &mut holder.route {
                route.advance(to);
            }
            let mut step = HolderStep::new(from, kind, holder.step_seconds);
            let (graph, layout) = (grid.walker_at(holder.spec.walker).graph(), grid.layout());
            let [leaving, entering] =
                [from, to].map(|cell| holder.spec.gait.drag(graph.into(), cell));
            let length = layout.span(step.span(to)).length() / layout.cell_length();
            step.seconds *= length * leaving.midpoint(entering);
            let link = (kind == StepKind::Link)
                .then(|| grid.map.links.get(from, to))
                .flatten();
            step.is_stairs = link.is_some_and(|it| it.crossing == LinkCrossing::Walk);
            steps.push((id, to, step));
        }
        self.table.start_steps(&steps);
        self.stepping.extend(steps.iter().map(|&(id, ..)| id));

        self.ready.retain(|&id| self.table[id].step.is_none());
    }

    /// Spends the time that the holders have left on their steps. Returns how many ended.
    fn walk(&mut self) -> usize {
        self.find_reaches();
        let earlier = self.ready.len();
        for id in self.stepping.drain(..) {
            let holder = &mut self.table[id];
            let cell = holder.cell();
            let Some(step) = &mut holder.step else {
                continue;
            };
            let (gain, has_ended) = (step.reach - step.progress, step.reach == 1.0);
            let stride = step.span(holder.at) * gain;
            if holder.heading == Vec2::ZERO {
                holder.heading = stride;
            } else if let Some(way) = stride.try_normalize() {
                holder.heading = way * (holder.heading.length() + stride.length());
            }
            holder.time_left = if has_ended {
                holder.time_left - gain * step.seconds
            } else {
                0.0
            };
            step.progress = step.reach;
            let (is_link, is_stairs) = (step.kind == StepKind::Link, step.is_stairs);
            if holder.cell() != cell {
                // Until now another was leaving the exit, and could have turned the holder back.
                if is_link {
                    let (from, to) = (cell, holder.at);
                    let event = AgentEvent::LinkReached { from, to };
                    self.reports.push((id, HolderReport::Event(event)));
                    holder.spec.is_fixed |= is_stairs || holder.spec.at_links == AtLinks::Wait;
                }
                let event = AgentEvent::CellEntered(holder.cell());
                self.reports.push((id, HolderReport::Event(event)));
            }
            if has_ended {
                self.table.finish_step(id);

                self.ready.push(id);
            }
        }
        self.ready.len() - earlier
    }

    /// Moves each step's `reach` as far as time allows, and no further than that of a holder whose
    /// cell it is entering.
    fn find_reaches(&mut self) {
        let mut followers = Vec::new();
        for &id in &self.stepping {
            let holder = &mut self.table[id];
            if let Some(step) = holder.step.as_mut().filter(|_| holder.time_left > 0.0) {
                step.reach = (step.progress + holder.time_left / step.seconds).min(1.0);
                followers.extend(step.follows.then_some(id));
            }
        }
        while let Some(id) = followers.pop() {
            let leaders = self.table.leaders(id);
            let steps = leaders.filter_map(|leader| self.table[leader].step);
            let limit = steps.fold(1.0, |limit, step| step.reach.min(limit));
            if let Some(step) = &mut self.table[id].step
                && step.reach > limit.max(step.progress)
            {
                step.reach = limit.max(step.progress);
                followers.extend(self.table.followers(id));
            }
        }
    }
}

/// The share of this tick for which a holder with limits walks at its top speed.
fn throttled(holder: &mut Holder, seconds: f32, grid: &NavGrid) -> f32 {
    let (layout, Some(throttle)) = (grid.layout(), &mut holder.throttle) else {
        return 1.0;
    };
    let Some(step) = holder.step else {
        throttle.momentum.speed = 0.0;
        return 0.0;
    };
    let onward = holder
        .route
        .as_ref()
        .filter(|_| !holder.spec.is_fixed && step.kind == StepKind::Walk);
    let steps =
        1.0 - step.progress + onward.map_or(0, |it| it.straight_steps(step.from, holder.at)) as f32;
    let (span, normal) = (
        layout.span(step.span(holder.at)),
        grid.default_walker().projection().plane().normal(),
    );
    throttle.share(span * steps, span.length() / step.seconds, seconds, normal)
}
