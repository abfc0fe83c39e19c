//! The cell to which a chased target keeps coming back.
//!
//! A target that goes to and fro could turn its chaser back with every step. So the chaser heads for
//! one of those cells, and waits for the target there.

use bevy::math::IVec2;

use crate::query::goal::Goal;

/// A target that stays within this many cells of a place is only pacing.
pub const PACING_RANGE: u32 = 3;
/// A target is expected back on a cell once it has come back this often.
const RETURNS: u8 = 2;
/// A cell is given up after this many searches without a return. The number doubles each time, so
/// that a longer round is noticed too.
const FIRST_PATIENCE: u8 = 4;
const MOST_PATIENCE: u8 = 64;

pub struct ReturnPoint {
    cell: IVec2,
    /// The chaser's goal while the target is on the cell.
    goal: Goal,
    returns: u8,
    /// The searches since the target was last there.
    absence: u8,
    patience: u8,
}

impl ReturnPoint {
    /// What is known after a search for a target on `cell`.
    pub fn after(known: Option<Box<Self>>, cell: IVec2, goal: &Goal) -> Box<Self> {
        let patience = match known.filter(|it| it.is_near(cell)) {
            Some(mut known) if known.cell == cell => {
                let has_returned = std::mem::take(&mut known.absence) > 0;
                known.returns = known.returns.saturating_add(has_returned.into());
                known.goal.clone_from(goal);
                return known;
            }
            Some(mut known) if known.absence < known.patience => {
                known.absence += 1;
                return known;
            }
            Some(known) => MOST_PATIENCE.min(2 * known.patience),
            None => FIRST_PATIENCE,
        };
        Box::new(Self {
            cell,
            goal: goal.clone(),
            returns: 0,
            absence: 0,
            patience,
        })
    }

    /// The goal to head for, if a target that is on `cell` is expected back.
    pub fn goal(&self, cell: IVec2) -> Option<&Goal> {
        (self.is_known() && self.cell != cell && self.is_near(cell)).then_some(&self.goal)
    }

    pub fn is_known(&self) -> bool {
        self.returns >= RETURNS
    }

    fn is_near(&self, cell: IVec2) -> bool {
        self.cell.chebyshev_distance(cell) <= PACING_RANGE
    }
}
