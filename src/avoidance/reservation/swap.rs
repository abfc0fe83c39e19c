//! Gets a holder past another that it has pushed into a dead end.
//!
//! The holder backs out to a junction while its partner follows, steps aside, and pushes the
//! partner out of the way. The manoeuvre is the swap of LaCAM* (Okumura, 2023). Here it starts when
//! a push has failed.

use bevy::math::IVec2;

use super::{
    choices::{StepRank, legal_steps},
    holder::HolderId,
    pibt::{Blocked, Pibt},
    route::Swap,
};

/// The furthest that a holder looks along a corridor.
const LONGEST_CORRIDOR: usize = 256;

impl Pibt<'_> {
    pub fn partner_of(&self, id: HolderId) -> Option<HolderId> {
        let swap = self.table[id].route.as_ref()?.swap?;
        let partner = self.table.get(swap.partner)?;
        let is_in_swap = partner.at == swap.at && !partner.spec.is_fixed;
        is_in_swap.then_some(swap.partner)
    }

    /// Plans to swap with whoever is on `wanted`, if there is a junction to back out to.
    pub fn start_swapping(&mut self, id: HolderId, wanted: IVec2) {
        let (table, holder) = (self.table, &self.table[id]);
        let mut owners = table.owners(holder.footprint(wanted));
        if let Some(partner) = owners.find(|&owner| owner != id)
            && self.has_junction_behind(id, wanted)
        {
            let swap = Swap {
                partner,
                at: table[partner].at,
                is_passing: false,
            };
            self.decisions.swaps.push((id, Some(swap)));
        }
    }

    /// Takes the turn of a holder that is swapping.
    pub fn go_on_swapping(&mut self, id: HolderId) -> Option<Result<(), Blocked>> {
        let swap = self.table[id].route.as_ref()?.swap?;
        if self.partner_of(id).is_none() {
            self.decisions.swaps.push((id, None));
            return None;
        }
        if self.table[swap.partner].step.is_some() {
            self.stay(id, Blocked::Busy);
            return Some(Err(Blocked::Busy));
        }
        let result = if swap.is_passing {
            let choices = self.onward_steps(id);
            self.take_first(id, &choices, 0).map(|()| None)
        } else {
            self.back_out(id, swap)
        };
        match result {
            Ok(next) => self.decisions.swaps.push((id, next)),
            Err(why) if why <= Blocked::DeadEnd => self.decisions.swaps.push((id, None)),
            Err(why) if self.is_undecided(swap.partner) => self.stay(swap.partner, why),
            Err(_) => {}
        }
        Some(result.map(drop))
    }

    fn back_out(&mut self, id: HolderId, swap: Swap) -> Result<Option<Swap>, Blocked> {
        let (table, partner) = (self.table, swap.partner);
        let here = table[id].at;
        let ahead = here + (swap.at - here).signum();
        let exits = self.exits(id, ahead, here);
        let mut choices = legal_steps(self.graphs[table[id].spec.walker], &table[id]);
        choices.retain(|choice| exits.contains(&choice.to));
        for choice in &mut choices {
            choice.rank = StepRank::Aside;
        }
        self.random.shuffle(&mut choices);
        choices.sort_by_key(|choice| table.owner(choice.to).is_some());

        // The partner claims its cell first, or one that is pushed might take it.
        let at = swap.at + here - ahead;
        let mut follow = legal_steps(self.graphs[table[partner].spec.walker], &table[partner]);
        follow.retain(|choice| choice.to == at);
        let mut owners = table.owners(table[partner].footprint(at));
        let is_clear = owners.all(|owner| owner == id || owner == partner);
        let follow = follow.pop().filter(|_| is_clear).ok_or(Blocked::DeadEnd)?;
        if !self.is_undecided(partner) {
            return Err(Blocked::Traffic);
        }
        self.obstruction(partner, follow).map_or(Ok(()), Err)?;
        let earlier_steps = self.decisions.steps.len();
        self.claim(partner, follow);
        self.take_first(id, &choices, 0)
            .inspect_err(|_| self.withdraw(earlier_steps))?;
        Ok(Some(Swap {
            partner,
            at,
            is_passing: exits.len() > 1,
        }))
    }

    fn has_junction_behind(&self, id: HolderId, ahead: IVec2) -> bool {
        let (mut last, mut cell) = (ahead, self.table[id].at);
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
    fn exits(&self, id: HolderId, last: IVec2, cell: IVec2) -> Vec<IVec2> {
        let mut exits = self.ways_on(id, last, cell);
        exits.retain(|&exit| self.has_room(id, cell, exit));
        exits
    }

    /// Whether a corridor has a free cell or a junction before it ends.
    fn has_room(&self, id: HolderId, mut last: IVec2, mut cell: IVec2) -> bool {
        for _ in 0..LONGEST_CORRIDOR {
            if self.table.owner(cell).is_none_or(|owner| owner == id) {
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

    fn ways_on(&self, id: HolderId, last: IVec2, cell: IVec2) -> Vec<IVec2> {
        let holder = &self.table[id];
        let graph = self.graphs[holder.spec.walker];
        let moves = graph.node(cell).map(|node| graph.moves(node));
        let cells = moves.unwrap_or_default().map(|step| cell + step.offset());
        let is_open = |next| !self.table.has_fixed_owner(holder.footprint(next));
        cells
            .filter(|&next| next != last && is_open(next))
            .collect()
    }
}
