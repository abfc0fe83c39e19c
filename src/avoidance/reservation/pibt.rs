//! Chooses the next step of every holder that is at rest.
//!
//! This is priority inheritance with backtracking (Okumura, Machida, Défago and Tamura, 2022): a
//! holder claims its best cell, and whoever is there must find another, or the claim is withdrawn.
//! Holders need not move in time with each other here, so one that is between cells is waited for.

use bevy::{math::IVec2, platform::collections::HashMap};

use super::{
    choices::{Choice, StepRank},
    holder::{BodyMove, HolderId, StepKind},
    route::{Delay, Swap},
    table::ReservationTable,
};
use crate::avoidance::reservation::route::Route;
use crate::map::cells::Map;
use crate::{graph::walker_graph::Graph, topology::area, work::random::Random};

/// The longest line of holders that one step may push, which bounds the recursion.
const LONGEST_PUSH: usize = 128;

/// Why a step cannot be taken. Of several reasons, the greatest counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Blocked {
    /// A fixed holder has the cell.
    Fixed,
    /// The holders in the way have nowhere to go.
    DeadEnd,
    /// Others have the right of way for now.
    Traffic,
    /// Someone in the way is about to finish a step.
    Busy,
}

#[derive(Clone, Copy)]
enum Decision {
    Undecided,
    Goes { to: IVec2, leader: HolderId },
    Stays { why: Blocked, leader: HolderId },
}

/// The memory of a [`Pibt`], and what it decided.
#[derive(Default)]
pub struct Decisions {
    by_holder: Vec<Decision>,
    claims: HashMap<IVec2, HolderId>,
    pub steps: Vec<(HolderId, Choice)>,
    pub swaps: Vec<(HolderId, Option<Swap>)>,
    pub blocked: Vec<(HolderId, Blocked)>,
    /// Those who have come to a door, and its cell.
    pub at_doors: Vec<(HolderId, IVec2)>,
}

pub struct Pibt<'a> {
    pub table: &'a ReservationTable,
    pub graphs: &'a [&'a Graph],
    pub map: &'a Map,
    pub decisions: &'a mut Decisions,
    /// Breaks ties.
    pub random: &'a mut Random,
    /// The holder whose turn it is. Every holder that it pushes inherits its priority.
    pub leader: HolderId,
}

impl Pibt<'_> {
    /// Decides one round. `queue` holds the holders that have a route, highest priority first.
    pub fn run(&mut self, queue: impl Iterator<Item = HolderId>) {
        let decisions = &mut *self.decisions;
        let holders = self.table.id_count();
        decisions.by_holder.clear();
        decisions.by_holder.resize(holders, Decision::Undecided);
        decisions.claims.clear();
        decisions.steps.clear();
        decisions.swaps.clear();
        decisions.blocked.clear();
        for id in queue {
            if self.is_undecided(id) {
                self.leader = id;
                if let Err(why) = self.lead(id) {
                    self.decisions.blocked.push((id, why));
                }
            }
        }
    }

    pub fn is_undecided(&self, id: HolderId) -> bool {
        matches!(self.decisions.by_holder[id], Decision::Undecided)
    }

    fn lead(&mut self, id: HolderId) -> Result<(), Blocked> {
        if let Some(result) = self.go_on_swapping(id) {
            return result;
        }
        let choices = self.onward_steps(id);
        let door = choices
            .first()
            .filter(|it| matches!(it.kind, StepKind::Walk | StepKind::Link))
            .and_then(|it| self.table[id].door_before(self.map, it.to));
        if let Some(door) = door {
            self.decisions.at_doors.push((id, door));
            self.stay(id, Blocked::Traffic);
            return Err(Blocked::Traffic);
        }
        let result = self.take_first(id, &choices, 0);
        match (result, choices.first()) {
            (Err(Blocked::DeadEnd), Some(best)) => self
                .nudge(id, best.to)
                .unwrap_or_else(|| self.start_swapping(id, best.to)),
            // The holder may wait for long, and must not block others meanwhile.
            (Err(Blocked::Fixed), _) => self.decisions.by_holder[id] = Decision::Undecided,
            _ => {}
        }
        result
    }

    /// Where a large walker is involved, one step may not be enough to make way. Then the holder
    /// waits, while someone on `wanted` takes a step away from there.
    fn nudge(&mut self, id: HolderId, wanted: IVec2) -> Option<()> {
        let table = self.table;
        let footprint = table[id].footprint(wanted);
        let owners = table.owners(footprint);
        let is_stuck = table[id].route.as_ref()?.delay.setbacks > 0;
        let is_large = |other: HolderId| table[other].spec.size > 1;
        for other in owners.filter(|&other| other != id && (is_large(id) || is_large(other))) {
            if !table[other].is_ready() {
                continue;
            }
            // Holders that could not get right out of the way may yet move a little.
            for (each, turn) in self.decisions.by_holder.iter_mut().enumerate() {
                if each != id && matches!(turn, Decision::Stays { leader, .. } if *leader == id) {
                    *turn = Decision::Undecided;
                }
            }
            let away = |anchor| {
                let theirs = table[other].footprint(anchor);
                (theirs.min + theirs.max).distance_squared(footprint.min + footprint.max)
            };
            let mut choices = self.steps_aside(other);
            // The way out of a corner may lead nearer first.
            let any_way = is_stuck && self.random.below(2) == 0;
            choices.retain(|choice| any_way || away(choice.to) > away(table[other].at));
            if self.is_undecided(other) && self.take_first(other, &choices, 1).is_ok() {
                return Some(());
            }
        }
        None
    }

    /// Takes the first of the choices that is possible, or else stays.
    pub fn take_first(
        &mut self,
        id: HolderId,
        choices: &[Choice],
        depth: usize,
    ) -> Result<(), Blocked> {
        let mut why = Blocked::Fixed;
        let mut worth_waiting_for = StepRank::Worst;
        for choice in choices {
            if choice.rank > worth_waiting_for {
                break;
            }
            let Err(blocked) = self.take(id, *choice, depth) else {
                return Ok(());
            };
            if blocked == Blocked::Busy {
                worth_waiting_for = choice.rank;
            }
            why = why.max(blocked);
        }
        self.stay(id, why);
        Err(why)
    }

    pub fn stay(&mut self, id: HolderId, why: Blocked) {
        let leader = self.leader;
        self.decisions.by_holder[id] = Decision::Stays { why, leader };
    }

    /// Claims a footprint and pushes away whoever is on it. On failure all of these steps are
    /// withdrawn.
    pub fn take(&mut self, id: HolderId, choice: Choice, depth: usize) -> Result<(), Blocked> {
        let table = self.table;
        let footprint = table[id].footprint(choice.to);
        if let Some(blocked) = self.obstruction(id, choice) {
            return Err(blocked);
        }
        let earlier_steps = self.decisions.steps.len();
        self.claim(id, choice);
        for owner in table.owners(footprint) {
            let pushed = match self.decisions.by_holder[owner] {
                Decision::Goes { .. } => Ok(()),
                Decision::Stays { why, leader } => Err(self.inherited(why, leader)),
                Decision::Undecided if depth == LONGEST_PUSH => Err(Blocked::Traffic),
                Decision::Undecided => {
                    let choices = self.steps_aside(owner);
                    self.take_first(owner, &choices, depth + 1)
                }
            };
            if let Err(blocked) = pushed {
                self.withdraw(earlier_steps);
                return Err(blocked.max(Blocked::DeadEnd));
            }
        }
        Ok(())
    }

    /// What rules out a step before anyone is pushed.
    pub fn obstruction(&self, id: HolderId, choice: Choice) -> Option<Blocked> {
        let (table, holder) = (self.table, &self.table[id]);
        let own = BodyMove {
            from: holder.footprint(holder.at),
            to: holder.footprint(choice.to),
        };
        let route = table[self.leader].route.as_ref();
        let is_barred = match (route, choice.kind) {
            (Some(route), StepKind::Walk) => table.bars(route, own.to),
            // There is no way round a target on a link's exit, so that one is pushed.
            _ => {
                table.has_fixed_owner(own.to)
                    || table
                        .owners(own.to)
                        .any(|it| table[it].standing.team != holder.standing.team)
            }
        };
        // Those who wait for one way to open would otherwise keep pushing each other from the front.
        let waits_too = |route: &Route| {
            table.owners(own.to).any(|it| {
                it != id
                    && table[it]
                        .route
                        .as_ref()
                        .is_some_and(|it| it.is_barred() && it.end() == route.end())
            })
        };
        if is_barred
            || route.is_some_and(|it| it.is_barred() && waits_too(it))
            || table.meets_unplaced(own.from, own.to)
        {
            return Some(Blocked::Fixed);
        }
        if choice.kind == StepKind::Walk && holder.door_before(self.map, choice.to).is_some() {
            return Some(Blocked::DeadEnd);
        }
        let swept = match choice.kind {
            StepKind::Link => own.to,
            _ => own.from.union(own.to),
        };
        let is_tight = route.is_some_and(|route| route.delay != Delay::default());
        let claimants = area::cells(own.to).filter_map(|cell| self.decisions.claims.get(&cell));
        let users = table.users(swept).chain(claimants.copied());
        let reasons = users.filter(|&other| other != id).filter_map(|other| {
            let them = &table[other];
            let (from, to, blocked) = match (them.step, self.decisions.by_holder[other]) {
                (Some(step), _) => (step.from, them.at, self.while_stepping(other)),
                (_, Decision::Goes { to, leader }) => {
                    (them.at, to, self.inherited(Blocked::DeadEnd, leader))
                }
                _ => return None,
            };
            let theirs = BodyMove {
                from: them.footprint(from),
                to: them.footprint(to),
            };
            let kept = match them.step {
                Some(step) if step.is_centring() => theirs.to.union(theirs.from),
                _ => theirs.to,
            };
            let is_taken = area::overlap(own.to, kept).is_some();
            (is_taken || own.collides_with(theirs, is_tight)).then_some(blocked)
        });
        reasons.max()
    }

    /// A holder between cells is worth waiting for unless it is much slower than the leader.
    fn while_stepping(&self, id: HolderId) -> Blocked {
        if self.table[id].seconds_until_rest() <= self.table[self.leader].step_seconds {
            Blocked::Busy
        } else {
            Blocked::Traffic
        }
    }

    /// What was decided in an earlier leader's turn may change in the next round.
    fn inherited(&self, why: Blocked, leader: HolderId) -> Blocked {
        if leader == self.leader {
            why
        } else {
            Blocked::Traffic
        }
    }

    pub fn claim(&mut self, id: HolderId, choice: Choice) {
        let (to, leader) = (choice.to, self.leader);
        self.decisions.by_holder[id] = Decision::Goes { to, leader };
        self.decisions.steps.push((id, choice));
        let cells = area::cells(self.table[id].footprint(to));
        self.decisions.claims.extend(cells.map(|cell| (cell, id)));
    }

    pub fn withdraw(&mut self, kept_steps: usize) {
        let decisions = &mut *self.decisions;
        for (id, choice) in decisions.steps.drain(kept_steps..) {
            decisions.by_holder[id] = Decision::Undecided;
            let cells = area::cells(self.table[id].footprint(choice.to));
            cells.for_each(|cell| _ = decisions.claims.remove(&cell));
        }
    }

    /// Where a holder will be after this round, as far as is decided.
    pub fn destination(&self, id: HolderId) -> IVec2 {
        match self.decisions.by_holder[id] {
            Decision::Goes { to, .. } => to,
            _ => self.table[id].at,
        }
    }
}
