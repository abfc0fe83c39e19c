//! Where a holder is going, and what progress it makes.

use std::sync::Arc;

use bevy::{ecs::entity::Entity, math::IVec2};

use super::{
    local_field::{FieldCosts, LocalField},
    stall::Stall,
};
use crate::avoidance::rules::Standing;
use crate::{
    graph::{metric::Metric, overrides::Overrides, view::View, walker_graph::Graph},
    grid::walker_view::WalkerView,
    query::{goal::Goal, path_query::PathQuery},
    request::{
        order::Order,
        path::Path,
        path_request::{Destination, PathRequest},
    },
    search::cell_path::Leg,
    topology::area,
};

/// A field is renewed when no more than this many of its cells of the path are left.
const RENEW_WITHIN: usize = 8;

/// The size of a field.
#[derive(Clone, Copy)]
pub struct Reach {
    /// How many cells of the path its window covers.
    length: usize,
    /// How far the window extends beyond them.
    margin: i32,
}

impl Reach {
    const NEXT_CELL: Self = Self::new(1, 1);

    pub const fn new(length: usize, margin: i32) -> Self {
        Self { length, margin }
    }
}

pub struct Route {
    /// Every cell of the path.
    pub cells: Vec<IVec2>,
    /// The indices in `cells` of the cells from which a link is taken, ascending.
    pub link_entrances: Vec<usize>,
    pub overrides: Option<Box<Overrides>>,
    request: Arc<PathRequest>,
    /// The game gave the path.
    is_prescribed: bool,
    /// Edits or a stall have held it up. A shorter way may be a door that keeps shutting, and only
    /// the order learns to avoid those.
    pub is_wary: bool,
    /// The holder seeks or walks a long way round fixed holders.
    pub is_detour: bool,
    /// The entity that it chases.
    pub target: Option<Entity>,
    pub standing: Standing,
    /// There is no way round the heavier holders, so they must make way after all.
    pub pushes_heavier: bool,
    /// It may end beside the holders that have come to its last cell before.
    pub gathers: bool,
    /// The index of the last cell of `cells` that the holder has reached or passed.
    pub passed: usize,
    pub field: Option<LocalField>,
    pub field_state: FieldState,
    /// The priority: the holder with the lowest ticket chooses its step first.
    pub ticket: u64,
    pub swap: Option<Swap>,
    pub delay: Delay,
    pub stall: Stall,
    /// How often edits had blocked the order's path when this one was found.
    blockages: u32,
}

/// A swap with another holder, while it is under way.
#[derive(Clone, Copy)]
pub struct Swap {
    pub partner: usize,
    /// Where the partner should be. If others have moved it, the swap is cancelled.
    pub at: IVec2,
    /// The partner is on the junction. Until then, the two are backing out.
    pub is_passing: bool,
}

/// The state of a route's field.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FieldState {
    Current,
    Outdated,
    Queued(FieldLane),
}

/// Where a holder waits for its field.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum FieldLane {
    /// For a search in the smallest window.
    #[default]
    Near,
    /// For one in any window, as the smallest holds no way.
    Wide,
}

impl FieldLane {
    pub fn other(self) -> Self {
        match self {
            Self::Near => Self::Wide,
            Self::Wide => Self::Near,
        }
    }
}

/// What has gone wrong since the holder last got further along its path.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Delay {
    pub seconds: f32,
    /// How often the holder has waited for too long.
    pub setbacks: u32,
}

impl Route {
    /// The route of a holder on `at`.
    pub fn new(
        path: &Path,
        order: &Order,
        walker: WalkerView,
        at: IVec2,
        ticket: u64,
        standing: Standing,
    ) -> Self {
        let request = &*order.request;
        let cells: Vec<_> = path.cells().collect();
        let away = |&index: &usize| (cells[index] - at).as_i64vec2().length_squared();
        let nearest = (0..cells.len()).min_by_key(away).unwrap_or(0);
        let gap = area::gap(area::single(cells[0]), area::single(at));
        let is_beside_start = gap.max_element() <= 1 && cells[nearest] != at;
        let moves = path.plan.cells.moves().enumerate();
        let links = moves.filter(|(_, (.., leg))| *leg == Leg::Link);
        let goal = Goal::Cell(cells[cells.len() - 1]);
        let query = PathQuery::new(walker, &goal, &request.options);
        let passed = if is_beside_start { 0 } else { nearest };
        Self {
            link_entrances: links.map(|(index, _)| index).collect(),
            overrides: query.overrides_from(cells[0], None),
            request: order.request.clone(),
            is_prescribed: matches!(request.destination, Destination::Along(_)),
            is_wary: order.setbacks.avoids_any(),
            is_detour: false,
            target: request.target(),
            standing,
            pushes_heavier: false,
            gathers: request.within.is_none()
                && matches!(
                    request.destination,
                    Destination::Point(_) | Destination::Goal(Goal::Cell(_))
                ),
            passed,
            stall: Stall::new(at, cells.len() - passed),
            cells,
            field: None,
            field_state: FieldState::Outdated,
            ticket,
            swap: None,
            delay: Delay::default(),
            blockages: order.setbacks.in_a_row,
        }
    }

    /// Keeps the old route's priority. For the same goal, or a path that `has_waited` for a detour to
    /// end, it keeps the delay and the swap too. A holder on `at` that has not moved stays stalled,
    /// even if its goal keeps changing.
    pub fn take_over_from(&mut self, old: &Self, at: IVec2, has_waited: bool) {
        self.ticket = old.ticket;
        if old.end() == self.end() || has_waited {
            (self.delay, self.swap) = (old.delay, old.swap);
            self.is_wary |= old.is_wary;
            self.pushes_heavier = old.pushes_heavier;
        }
        // The order itself tells of a holder that edits keep turning back.
        let was_blocked = self.blockages > old.blockages;
        if !was_blocked && (old.end() == self.end() || old.stall.is_at(at)) {
            self.stall = old.stall;
        }
    }

    /// Whether this is a detour that also brings a holder on `at` nearer to the goal of `new`.
    pub fn is_detour_for(&self, new: &Self, at: IVec2) -> bool {
        let from_goal = |cell| new.end().chebyshev_distance(cell);
        let is_same_chase = new.target.is_some() && new.target == self.target;
        self.is_detour
            && !new.is_prescribed
            && new.request.options == self.request.options
            && (is_same_chase || from_goal(self.end()) < from_goal(at))
    }

    /// Whether the holder stays on its path even where there is a shorter way.
    pub fn keeps_to_path(&self) -> bool {
        self.is_wary || self.is_prescribed
    }

    /// Whether there is no way round the holders that will not make way.
    pub fn is_barred(&self) -> bool {
        self.field.as_ref().is_some_and(|it| it.ignores_fixed)
    }

    pub fn cells_left(&self) -> usize {
        self.cells.len() - self.passed
    }

    /// How many more steps like this one follow it in a straight line.
    pub fn straight_steps(&self, from: IVec2, at: IVec2) -> usize {
        /// No holder needs more to brake.
        const MOST: usize = 256;
        let ahead = self.cells[self.passed..].array_windows().take(MOST);
        ahead
            .take_while(|&&[a, b]| self.cells[self.passed] == at && b - a == at - from)
            .count()
    }

    /// The next cell of the route, for a holder that is on it.
    pub fn next_from(&self, at: IVec2) -> Option<IVec2> {
        let next = self.cells.get(self.passed + 1).copied();
        next.filter(|_| self.cells[self.passed] == at)
    }

    /// Whether the holder has left this cell by a link. Going back there would make it take that link again.
    pub fn has_left_by_link(&self, cell: IVec2) -> bool {
        self.link_entrances
            .iter()
            .any(|&it| it < self.passed && self.cells[it] == cell)
    }

    pub fn view<'a>(&'a self, graph: &'a Graph) -> View<'a> {
        View::new(graph, &self.overrides)
    }

    pub fn end(&self) -> IVec2 {
        self.cells[self.cells.len() - 1]
    }

    pub fn is_walked(&self, at: IVec2) -> bool {
        self.passed + 1 == self.cells.len() && at == self.end()
    }

    pub fn cost(&self, cell: IVec2) -> Option<u64> {
        self.field.as_ref()?.cost(cell)
    }

    /// A field that leads straight to the first cell that is far enough ahead and not held, unless the
    /// path ends or takes a link before it.
    pub fn straight_field(
        &self,
        at: IVec2,
        graph: &Graph,
        reach: Reach,
        is_held: impl Fn(IVec2) -> bool,
    ) -> LocalField {
        let mut entrances = self.link_entrances.iter();
        let entrance = entrances.find(|&&index| index >= self.passed);
        let last = entrance.map_or(self.cells.len() - 1, |&index| index);
        let (end, link_exit) =
            match (self.passed + reach.length..last).find(|&index| !is_held(self.cells[index])) {
                Some(end) => (end, None),
                None => (last, entrance.map(|&index| self.cells[index + 1])),
            };
        let (view, to) = (View::from(graph), self.cells[end]);
        let stretch = self.cells[self.passed..=end].iter().copied();
        let covered = area::around(stretch.chain([at])).unwrap_or_default();
        let metric = Metric::of(view).at_cost(view.cost_at(to));
        LocalField {
            window: area::widened(covered, reach.margin)
                .intersect(graph.addresses().floor_around(to)),
            costs: FieldCosts::Straight { to, metric },
            end,
            link_exit,
            ignores_fixed: false,
        }
    }

    /// Says whether a holder on `at` can choose a step. One that waits for a field heads for the next
    /// cell of its path meanwhile, unless that way is known to be barred.
    pub fn find_guidance(&mut self, at: IVec2, graph: &Graph) -> bool {
        let leads_on = self.field.as_ref().is_some_and(|it| it.leads_on_from(at));
        if self.field_state != FieldState::Current && !leads_on {
            if self.field_state == FieldState::Queued(FieldLane::Wide) {
                return false;
            }
            self.field = Some(self.straight_field(at, graph, Reach::NEXT_CELL, |_| false));
        }
        true
    }

    pub fn outdate(&mut self) {
        if self.field_state == FieldState::Current {
            self.field_state = FieldState::Outdated;
        }
    }

    /// Takes note of the cell that the holder is now on or stepping to.
    pub fn advance(&mut self, at: IVec2) {
        let Some(field) = &self.field else {
            return;
        };
        let Some(cost) = field.cost(at) else {
            return self.outdate();
        };
        let before = self.passed;
        if field.link_exit == Some(at) {
            (self.passed, self.field) = (field.end + 1, None);
            self.outdate();
        } else {
            let is_level =
                |&index: &usize| field.cost(self.cells[index]).is_none_or(|it| it >= cost);
            let on_route = (before..=field.end)
                .take(2)
                .find(|&index| self.cells[index] == at);
            let level = || (before + 1..=field.end).take_while(is_level).last();
            self.passed = on_route.or_else(level).unwrap_or(before);
            let goes_on = field.link_exit.is_none() && field.end + 1 < self.cells.len();
            if goes_on && self.passed + RENEW_WITHIN >= field.end {
                self.outdate();
            }
        }
        if self.passed > before {
            self.delay = Delay::default();
        }
    }
}
