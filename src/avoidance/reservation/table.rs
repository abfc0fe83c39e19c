//! Who holds which cell.

use crate::topology::shape::CellShape;
use std::ops::{Index, IndexMut};

use bevy::{
    math::{IRect, IVec2, Vec2},
    platform::collections::{HashMap, HashSet},
};

use super::{
    holder::{Holder, HolderId, HolderStep, StepKind},
    route::Route,
};
use crate::topology::area;

/// The side of the blocks of cells by which fixed holders are listed, as a power of two.
const BLOCK_BITS: i32 = 3;

/// Every holder has a footprint of its own to stand on or step to. It may start to enter a cell
/// that another is still leaving.
#[derive(Default)]
pub struct ReservationTable {
    holders: Vec<Option<Holder>>,
    vacancies: Vec<HolderId>,
    owners: HashMap<IVec2, HolderId>,
    leavers: HashMap<IVec2, HolderId>,
    /// The cells under bodies that have yet to be given a place. Nobody else may enter those.
    pub unplaced: HashSet<IVec2>,
    fixed_blocks: HashSet<IVec2>,
}

impl ReservationTable {
    /// One more than the highest id.
    pub fn id_count(&self) -> usize {
        self.holders.len()
    }

    pub fn get(&self, id: HolderId) -> Option<&Holder> {
        self.holders.get(id)?.as_ref()
    }

    pub fn iter(&self) -> impl Iterator<Item = (HolderId, &Holder)> {
        let slots = self.holders.iter().enumerate();
        slots.filter_map(|(id, slot)| Some((id, slot.as_ref()?)))
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (HolderId, &mut Holder)> {
        let slots = self.holders.iter_mut().enumerate();
        slots.filter_map(|(id, slot)| Some((id, slot.as_mut()?)))
    }

    /// Who stands on the cell or is stepping to it.
    pub fn owner(&self, cell: IVec2) -> Option<HolderId> {
        self.owners.get(&cell).copied()
    }

    /// The owners of these cells, some of them more than once.
    pub fn owners(&self, cells: IRect) -> impl Iterator<Item = HolderId> {
        area::cells(cells).filter_map(|cell| self.owner(cell))
    }

    pub fn leaver(&self, cell: IVec2) -> Option<HolderId> {
        self.leavers.get(&cell).copied()
    }

    /// The owners and leavers of these cells, some of them more than once.
    pub fn users(&self, cells: IRect) -> impl Iterator<Item = HolderId> {
        let both = area::cells(cells).flat_map(|cell| [self.owner(cell), self.leaver(cell)]);
        both.flatten()
    }

    /// Whether someone on these cells will not make way.
    pub fn has_fixed_owner(&self, cells: IRect) -> bool {
        area::cells(cells).any(|cell| match self.owner(cell) {
            Some(id) => self[id].spec.is_fixed,
            None => self.unplaced.contains(&cell),
        })
    }

    /// Whether someone on these cells will not make way for this route.
    pub fn bars(&self, route: &Route, cells: IRect) -> bool {
        area::cells(cells).any(|cell| match self.owner(cell) {
            Some(id) => self[id].bars(route),
            None => self.unplaced.contains(&cell),
        })
    }

    /// Lists the blocks for [`Self::may_have_fixed_owner`].
    pub fn note_fixed(&mut self) {
        let mut standings = self.holders.iter().flatten().map(|it| it.standing);
        let first = standings.next();
        let are_alike = standings.all(|it| Some(it) == first);
        let fixed = self
            .holders
            .iter()
            .flatten()
            .filter(|it| it.spec.is_fixed || (!are_alike && it.step.is_none()));
        let footprints = fixed.map(|holder| holder.footprint(holder.at));
        let unplaced = self.unplaced.iter().copied().map(area::single);
        self.fixed_blocks.clear();
        self.fixed_blocks
            .extend(footprints.chain(unplaced).flat_map(blocks));
    }

    /// A quick test for many cells, which may say yes wrongly.
    pub fn may_have_fixed_owner(&self, cells: IRect) -> bool {
        blocks(cells).any(|block| self.fixed_blocks.contains(&block))
    }

    /// Whether a move from one footprint to another enters a cell under a body that has no place.
    pub fn meets_unplaced(&self, from: IRect, to: IRect) -> bool {
        !self.unplaced.is_empty()
            && area::cells(to).any(|cell| !from.contains(cell) && self.unplaced.contains(&cell))
    }

    pub fn is_free(&self, cells: IRect) -> bool {
        self.users(cells).next().is_none()
    }

    /// Adds a holder whose footprint is free.
    pub fn add(&mut self, holder: Holder) -> HolderId {
        let id = self.vacancies.pop().unwrap_or_else(|| {
            self.holders.push(None);
            self.holders.len() - 1
        });
        self.holders[id] = Some(holder);
        self.mark(id);
        id
    }

    pub fn remove(&mut self, id: HolderId) -> Option<Holder> {
        self.unmark(id);
        self.vacancies.push(id);
        self.holders[id].take()
    }

    /// Starts steps that were planned together, so that one may enter the cell that another leaves.
    pub fn start_steps(&mut self, steps: &[(HolderId, IVec2, HolderStep)]) {
        steps.iter().for_each(|&(id, ..)| self.unmark(id));
        for &(id, to, step) in steps {
            (self[id].at, self[id].step) = (to, Some(step));
            self.mark(id);
        }
        for &(id, ..) in steps {
            let follows = self.leaders(id).next().is_some();
            if let Some(step) = self[id].step.as_mut().filter(|_| follows) {
                step.follows = true;
            }
        }
    }

    /// The holders that are leaving the cells that `id` is entering.
    pub fn leaders(&self, id: HolderId) -> impl Iterator<Item = HolderId> {
        let leavers =
            area::cells(self[id].footprint(self[id].at)).filter_map(|cell| self.leaver(cell));
        leavers.filter(move |&leaver| leaver != id)
    }

    pub fn finish_step(&mut self, id: HolderId) {
        let left = self[id].leaving().into_iter().flat_map(area::cells);
        left.for_each(|cell| _ = self.leavers.remove(&cell));
        (self[id].step, self[id].waypoint) = (None, None);
    }

    /// The holders that are entering the cells that `id` is leaving.
    pub fn followers(&self, id: HolderId) -> impl Iterator<Item = HolderId> {
        let left = self[id].leaving();
        let owners = left.into_iter().flat_map(|cells| self.owners(cells));
        owners.filter(move |&owner| owner != id)
    }

    /// Sends a holder that has not reached the border back to its cell, and its followers too.
    pub fn turn_back(&mut self, first: HolderId) {
        let mut queue = vec![first];
        let mut steps: Vec<(HolderId, IVec2, HolderStep)> = Vec::new();
        while let Some(id) = queue.pop() {
            let is_new = steps.iter().all(|&(other, ..)| other != id);
            if let Some(step) = self[id].step.filter(|step| is_new && !step.is_centring()) {
                let seconds = step.progress * step.seconds;
                steps.push((
                    id,
                    step.from,
                    centring(self[id].spec.shape, self[id].point(), seconds),
                ));
                queue.extend(self.followers(id));
            }
        }
        self.start_steps(&steps);
    }

    fn mark(&mut self, id: HolderId) {
        let holder = &self[id];
        let left = holder.leaving();
        let owned = area::cells(holder.footprint(holder.at));
        self.owners.extend(owned.map(|cell| (cell, id)));
        let left = left.into_iter().flat_map(area::cells);
        self.leavers.extend(left.map(|cell| (cell, id)));
    }

    fn unmark(&mut self, id: HolderId) {
        self.finish_step(id);
        let owned = self[id].footprint(self[id].at);
        area::cells(owned).for_each(|cell| _ = self.owners.remove(&cell));
    }
}

fn blocks(cells: IRect) -> impl Iterator<Item = IVec2> {
    area::cells(IRect::from_corners(
        cells.min >> BLOCK_BITS,
        cells.max >> BLOCK_BITS,
    ))
}

/// The step from any point to the centre of the holder's own cell.
pub fn centring(shape: CellShape, point: Vec2, seconds: f32) -> HolderStep {
    HolderStep::new(shape.cell_at(point), StepKind::Centre(point), seconds)
}

impl Index<HolderId> for ReservationTable {
    type Output = Holder;

    fn index(&self, id: HolderId) -> &Holder {
        self.holders[id].as_ref().expect("the id is in use")
    }
}

impl IndexMut<HolderId> for ReservationTable {
    fn index_mut(&mut self, id: HolderId) -> &mut Holder {
        self.holders[id].as_mut().expect("the id is in use")
    }
}
