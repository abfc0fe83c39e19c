//! Decides whether a search keeps its weight.
//!
//! A weight saves work where the way is straight. Behind a wall it opens the same cells again and
//! again, and an exact search is quicker.

/// A search is looked at after this many steps, or after a part more than it has had.
const STEPS_PER_LOOK: u64 = 256;
const LOOK_DIVISOR: u64 = 8;
/// It loses its weight if it reopens a cell in every so many steps.
const STEPS_PER_REOPENING: u64 = 16;

#[derive(Clone, Copy)]
pub enum Weight {
    AsAsked,
    OnTrial { steps: u64, next_look: u64 },
    Dropped,
}

impl Weight {
    pub const NEW_TRIAL: Self = Self::OnTrial {
        steps: 0,
        next_look: STEPS_PER_LOOK,
    };

    #[inline]
    pub fn steps_to_look(self) -> u64 {
        match self {
            Self::OnTrial { steps, next_look } => next_look - steps,
            _ => u64::MAX,
        }
    }

    /// Counts steps, and says whether a look was due. The weight is dropped only if there are
    /// enough steps left to begin again.
    pub fn judge(&mut self, spent: u64, reopenings: u64, steps_left: u64) -> bool {
        let Self::OnTrial { steps, next_look } = self else {
            return false;
        };
        *steps += spent;
        if steps < next_look {
            return false;
        }
        *next_look = *steps + STEPS_PER_LOOK.max(*steps / LOOK_DIVISOR);
        if reopenings * STEPS_PER_REOPENING > *steps && steps_left > *steps {
            *self = Self::Dropped;
        }
        true
    }
}
