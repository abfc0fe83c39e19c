//! Gets a holder past another that it has pushed into a dead end.
//!
//! It backs out to a junction with the other in tow, steps aside, and pushes it out of the way.
//! The manoeuvre is the swap of LaCAM* (Okumura, 2023). Here it starts when a push has failed.

use bevy::math::IVec2;

use super::{
    choices::{self, Merit},
    holder::{Id, Mobility},
    round::{Hindrance, Round},
};
use crate::map::area;

/// The furthest that a holder looks along a corridor.
const LONGEST_CORRIDOR: usize = 256;

#[derive(Clone, Copy)]
pub struct Tow {
    pub towed: Id,
    /// Where the towed holder should be. If others have moved it, the manoeuvre is off.
    at: IVec2,
    phase: Phase,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    BackingOut,
    /// The towed holder is on the junction.
    Passing,
}

impl Round<'_> {
    pub fn towed_by(&self, id: Id) -> Option<Id> {
        let tow = self.board[id].errand.as_ref()?.tow?;
        let towed = self.board.get(tow.towed)?;
        let is_in_tow = towed.at == tow.at && towed.build.mobility == Mobility::Free;
        is_in_tow.then_some(tow.towed)
    }

    /// Plans to tow whoever is on `wanted`, if there is a junction to back out to.
    pub fn start_towing(&mut self, id: Id, wanted: IVec2) {
        let (board, holder) = (self.board, &self.board[id]);
        let mut owners = area::cells(holder.footprint(wanted)).filter_map(|cell| board.owner(cell));
        if let Some(towed) = owners.find(|&owner| owner != id)
            && self.has_junction_behind(id, wanted)
        {
            let (at, phase) = (board[towed].at, Phase::BackingOut);
            self.decisions
                .tows
                .push((id, Some(Tow { towed, at, phase })));
        }
    }

    /// Takes the turn of a holder that is towing.
    pub fn go_on_towing(&mut self, id: Id) -> Option<Result<(), Hindrance>> {
        let tow = self.board[id].errand.as_ref()?.tow?;
        if self.towed_by(id).is_none() {
            self.decisions.tows.push((id, None));
            return None;
        }
        let result = match tow.phase {
            _ if self.board[tow.towed].step.is_some() => {
                self.stay(id, Hindrance::Busy);
                return Some(Err(Hindrance::Busy));
            }
            Phase::BackingOut => self.back_out(id, tow),
            Phase::Passing => {
                let choices = choices::onward(self, id);
                self.take_first(id, &choices, 0).map(|()| None)
            }
        };
        match result {
            Ok(next) => self.decisions.tows.push((id, next)),
            Err(why) if why <= Hindrance::DeadEnd => self.decisions.tows.push((id, None)),
            Err(why) if self.is_undecided(tow.towed) => self.stay(tow.towed, why),
            Err(_) => {}
        }
        Some(result.map(drop))
    }

    fn back_out(&mut self, id: Id, tow: Tow) -> Result<Option<Tow>, Hindrance> {
        let (board, towed) = (self.board, tow.towed);
        let here = board[id].at;
        let ahead = here + (tow.at - here).signum();
        let exits = self.exits(id, ahead, here);
        let mut choices = choices::all(self.graphs[board[id].build.walker], &board[id]);
        choices.retain(|choice| exits.contains(&choice.to));
        choices
            .iter_mut()
            .for_each(|choice| choice.merit = Merit::Aside);
        self.random.shuffle(&mut choices);
        choices.sort_by_key(|choice| board.owner(choice.to).is_some());

        // The towed holder claims its cell first, or one that is pushed might take it.
        let at = tow.at + here - ahead;
        let mut follow = choices::all(self.graphs[board[towed].build.walker], &board[towed]);
        follow.retain(|choice| choice.to == at);
        let mut owners =
            area::cells(board[towed].footprint(at)).filter_map(|cell| board.owner(cell));
        let is_clear = owners.all(|owner| owner == id || owner == towed);
        let follow = follow
            .pop()
            .filter(|_| is_clear)
            .ok_or(Hindrance::DeadEnd)?;
        if !self.is_undecided(towed) {
            return Err(Hindrance::Traffic);
        }
        self.obstruction(towed, follow).map_or(Ok(()), Err)?;
        let earlier_steps = self.decisions.steps.len();
        self.claim(towed, follow);
        self.take_first(id, &choices, 0)
            .inspect_err(|_| self.withdraw(earlier_steps))?;
        let phase = if exits.len() > 1 {
            Phase::Passing
        } else {
            Phase::BackingOut
        };
        Ok(Some(Tow { towed, at, phase }))
    }

    fn has_junction_behind(&self, id: Id, ahead: IVec2) -> bool {
        let (mut last, mut cell) = (ahead, self.board[id].at);
        for _ in 0..LONGEST_CORRIDOR {
            match self.exits(id, last, cell)[..] {
                [] => break,
                [only] => (last, cell) = (cell, only),
                _ => return true,
            }
        }
        false
    }

    /// The ways on from `cell` that have room for one more, coming from `last`.
    fn exits(&self, id: Id, last: IVec2, cell: IVec2) -> Vec<IVec2> {
        let mut exits = self.ways_on(id, last, cell);
        exits.retain(|&exit| self.has_room(id, cell, exit));
        exits
    }

    /// Whether a corridor has a free cell or a junction before it ends.
    fn has_room(&self, id: Id, mut last: IVec2, mut cell: IVec2) -> bool {
        for _ in 0..LONGEST_CORRIDOR {
            if self.board.owner(cell).is_none_or(|owner| owner == id) {
                break;
            }
            match self.ways_on(id, last, cell)[..] {
                [] => return false,
                [only] => (last, cell) = (cell, only),
                _ => break,
            }
        }
        true
    }

    fn ways_on(&self, id: Id, last: IVec2, cell: IVec2) -> Vec<IVec2> {
        let holder = &self.board[id];
        let graph = self.graphs[holder.build.walker];
        let moves = graph
            .spot(cell)
            .into_iter()
            .flat_map(|spot| graph.moves(spot));
        let is_open =
            |&next: &IVec2| next != last && !self.board.has_fixed_owner(holder.footprint(next));
        moves
            .map(|direction| cell + direction.offset())
            .filter(is_open)
            .collect()
    }
}
