//! Chooses the next step of every holder that is at rest.
//!
//! This is priority inheritance with backtracking (Okumura, Machida, Défago and Tamura, 2022): a
//! holder claims its best cell, and whoever is there must find another, or the claim is withdrawn.
//! Holders need not move in time with each other here, so one that is between cells is waited for.

use bevy::{math::IVec2, platform::collections::HashMap};

use super::{
    board::Board,
    choices::{self, Choice, Merit},
    errand::Trouble,
    holder::{Id, StepKind, Sweep, Turning},
    swap::Tow,
};
use crate::{graph::Graph, map::area};

/// The longest line of holders that one step may push, which bounds the recursion.
const LONGEST_PUSH: usize = 128;

/// Why a step cannot be taken. Of several reasons, the greatest counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hindrance {
    /// A fixed holder has the cell.
    Fixed,
    /// Those in the way have nowhere to go.
    DeadEnd,
    /// Others have the right of way for now.
    Traffic,
    /// Someone in the way is about to finish a step.
    Busy,
}

#[derive(Clone, Copy)]
enum Turn {
    Undecided,
    Goes { to: IVec2, leader: Id },
    Stays { why: Hindrance, leader: Id },
}

/// The memory of a [`Round`], and what it decided.
#[derive(Default)]
pub struct Decisions {
    turns: Vec<Turn>,
    claims: HashMap<IVec2, Id>,
    pub steps: Vec<(Id, Choice)>,
    pub tows: Vec<(Id, Option<Tow>)>,
    pub hindered: Vec<(Id, Hindrance)>,
}

pub struct Round<'a> {
    pub board: &'a Board,
    pub graphs: &'a [&'a Graph],
    pub decisions: &'a mut Decisions,
    /// Breaks ties.
    pub random: &'a mut fastrand::Rng,
    /// The holder whose own turn it is. Everyone whom it pushes inherits its priority.
    pub leader: Id,
}

impl Round<'_> {
    /// `queue` holds those who have a way to go, the first to choose first.
    pub fn play(&mut self, queue: impl Iterator<Item = Id>) {
        let decisions = &mut *self.decisions;
        decisions.turns.clear();
        decisions
            .turns
            .resize(self.board.id_count(), Turn::Undecided);
        decisions.claims.clear();
        decisions.steps.clear();
        decisions.tows.clear();
        decisions.hindered.clear();
        for id in queue {
            if self.is_undecided(id) {
                self.leader = id;
                if let Err(why) = self.lead(id) {
                    self.decisions.hindered.push((id, why));
                }
            }
        }
    }

    pub fn is_undecided(&self, id: Id) -> bool {
        matches!(self.decisions.turns[id], Turn::Undecided)
    }

    fn lead(&mut self, id: Id) -> Result<(), Hindrance> {
        if let Some(result) = self.go_on_towing(id) {
            return result;
        }
        let choices = choices::onward(self, id);
        let result = self.take_first(id, &choices, 0);
        match (result, choices.first()) {
            (Err(Hindrance::DeadEnd), Some(best)) => self
                .nudge(id, best.to)
                .unwrap_or_else(|| self.start_towing(id, best.to)),
            // It may wait for long, and must not block others meanwhile.
            (Err(Hindrance::Fixed), _) => self.decisions.turns[id] = Turn::Undecided,
            _ => {}
        }
        result
    }

    /// Where a large walker is involved, one step may not be enough to make way. Then the holder
    /// waits, while someone on `wanted` takes a step away from there.
    fn nudge(&mut self, id: Id, wanted: IVec2) -> Option<()> {
        let board = self.board;
        let footprint = board[id].footprint(wanted);
        let owners = area::cells(footprint).filter_map(|cell| board.owner(cell));
        let is_stuck = board[id].errand.as_ref()?.trouble.setbacks > 0;
        let is_large = |other: Id| board[other].build.size > 1;
        for other in owners.filter(|&other| other != id && (is_large(id) || is_large(other))) {
            if !board[other].is_ready() {
                continue;
            }
            // Those who could not get right out of the way may yet move a little.
            for (each, turn) in self.decisions.turns.iter_mut().enumerate() {
                if each != id && matches!(turn, Turn::Stays { leader, .. } if *leader == id) {
                    *turn = Turn::Undecided;
                }
            }
            let away = |anchor| {
                let theirs = board[other].footprint(anchor);
                (theirs.min + theirs.max).distance_squared(footprint.min + footprint.max)
            };
            let mut choices = choices::aside(self, other);
            // The way out of a corner may lead nearer first.
            let any_way = is_stuck && self.random.bool();
            choices.retain(|choice| any_way || away(choice.to) > away(board[other].at));
            if self.is_undecided(other) && self.take_first(other, &choices, 1).is_ok() {
                return Some(());
            }
        }
        None
    }

    /// Takes the first of the choices that can be had, or else stays.
    pub fn take_first(
        &mut self,
        id: Id,
        choices: &[Choice],
        depth: usize,
    ) -> Result<(), Hindrance> {
        let mut why = Hindrance::Fixed;
        let mut worth_waiting_for = Merit::Worst;
        for choice in choices {
            if choice.merit > worth_waiting_for {
                break;
            }
            let Err(hindrance) = self.take(id, *choice, depth) else {
                return Ok(());
            };
            if hindrance == Hindrance::Busy {
                worth_waiting_for = choice.merit;
            }
            why = why.max(hindrance);
        }
        self.stay(id, why);
        Err(why)
    }

    pub fn stay(&mut self, id: Id, why: Hindrance) {
        let leader = self.leader;
        self.decisions.turns[id] = Turn::Stays { why, leader };
    }

    /// Claims a footprint and pushes away whoever is on it. On failure no step of theirs stands.
    pub fn take(&mut self, id: Id, choice: Choice, depth: usize) -> Result<(), Hindrance> {
        let board = self.board;
        let footprint = board[id].footprint(choice.to);
        if let Some(hindrance) = self.obstruction(id, choice) {
            return Err(hindrance);
        }
        let earlier_steps = self.decisions.steps.len();
        self.claim(id, choice);
        for owner in area::cells(footprint).filter_map(|cell| board.owner(cell)) {
            let pushed = match self.decisions.turns[owner] {
                Turn::Goes { .. } => Ok(()),
                Turn::Stays { why, leader } => Err(self.inherited(why, leader)),
                Turn::Undecided if depth == LONGEST_PUSH => Err(Hindrance::Traffic),
                Turn::Undecided => {
                    let choices = choices::aside(self, owner);
                    self.take_first(owner, &choices, depth + 1)
                }
            };
            if let Err(hindrance) = pushed {
                self.withdraw(earlier_steps);
                return Err(hindrance.max(Hindrance::DeadEnd));
            }
        }
        Ok(())
    }

    /// What rules out a step before anyone is pushed.
    pub fn obstruction(&self, id: Id, choice: Choice) -> Option<Hindrance> {
        let (board, holder) = (self.board, &self.board[id]);
        let sweep = Sweep {
            from: holder.footprint(holder.at),
            to: holder.footprint(choice.to),
        };
        if board.has_fixed_owner(sweep.to) {
            return Some(Hindrance::Fixed);
        }
        let swept = match choice.kind {
            StepKind::Link => sweep.to,
            _ => sweep.from.union(sweep.to),
        };
        let turning = match &board[self.leader].errand {
            Some(errand) if errand.trouble != Trouble::default() => Turning::Tight,
            _ => Turning::Wide,
        };
        let claimants = area::cells(sweep.to).filter_map(|cell| self.decisions.claims.get(&cell));
        let others = board
            .users(swept)
            .chain(claimants.copied())
            .filter(|&other| other != id);
        let hindrances = others.filter_map(|other| {
            let them = &board[other];
            let (from, to, hindrance) = match (them.step, self.decisions.turns[other]) {
                (Some(step), _) => (step.from, them.at, self.while_stepping(other)),
                (_, Turn::Goes { to, leader }) => {
                    (them.at, to, self.inherited(Hindrance::DeadEnd, leader))
                }
                _ => return None,
            };
            let theirs = Sweep {
                from: them.footprint(from),
                to: them.footprint(to),
            };
            let kept = match them.step {
                Some(step) if step.is_centring() => theirs.to.union(theirs.from),
                _ => theirs.to,
            };
            let is_taken = area::overlap(sweep.to, kept).is_some();
            (is_taken || sweep.collides_with(theirs, turning)).then_some(hindrance)
        });
        hindrances.max()
    }

    /// A holder between cells is worth waiting for unless it is much slower than the leader.
    fn while_stepping(&self, id: Id) -> Hindrance {
        if self.board[id].seconds_until_rest() <= self.board[self.leader].step_seconds {
            Hindrance::Busy
        } else {
            Hindrance::Traffic
        }
    }

    /// What was decided in an earlier leader's turn may be otherwise in the next round.
    fn inherited(&self, why: Hindrance, leader: Id) -> Hindrance {
        if leader == self.leader {
            why
        } else {
            Hindrance::Traffic
        }
    }

    pub fn claim(&mut self, id: Id, choice: Choice) {
        let (to, leader) = (choice.to, self.leader);
        self.decisions.turns[id] = Turn::Goes { to, leader };
        self.decisions.steps.push((id, choice));
        let cells = area::cells(self.board[id].footprint(to));
        self.decisions.claims.extend(cells.map(|cell| (cell, id)));
    }

    pub fn withdraw(&mut self, kept_steps: usize) {
        let decisions = &mut *self.decisions;
        for (id, choice) in decisions.steps.drain(kept_steps..) {
            decisions.turns[id] = Turn::Undecided;
            let cells = area::cells(self.board[id].footprint(choice.to));
            cells.for_each(|cell| _ = decisions.claims.remove(&cell));
        }
    }

    /// Where a holder will be after this round, as far as is decided.
    pub fn destination(&self, id: Id) -> IVec2 {
        match self.decisions.turns[id] {
            Turn::Goes { to, .. } => to,
            _ => self.board[id].at,
        }
    }
}
