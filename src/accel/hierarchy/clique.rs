//! The cheapest ways across one chunk, from gate to gate, packed tightly.

use crate::topology::direction::Direction;

/// A chunk with more gates than this takes longer to prepare than it saves.
pub const MOST_GATES: usize = 1 << PLACE_BITS;
const PLACE_BITS: u32 = 9;
/// A shortcut has a bit for [`Shortcut::leads_on`], then the place of its gate, then its cost.
const COST_SHIFT: u32 = 1 + PLACE_BITS;

const DIRECTIONS: u8 = 8;
/// A byte of a route below this is a [`StepRun`]. Any other ends a shortcut, and says how many of its
/// last runs the next one does not share.
const END: u8 = 24 * DIRECTIONS;
/// This byte drops the most runs that any can, and ends nothing.
const DROP: u8 = u8::MAX;

/// A straight stretch of a shortcut, as a direction and a number of steps in one byte.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct StepRun(u8);

impl StepRun {
    pub fn single(direction: Direction) -> Self {
        Self(direction.index() as u8)
    }

    #[inline]
    pub fn direction(self) -> Direction {
        Direction::EAST.turned((self.0 % DIRECTIONS) as i8)
    }

    #[inline]
    pub fn steps(self) -> i32 {
        i32::from(self.0 / DIRECTIONS) + 1
    }

    /// Both runs as one, if they go the same way and fit.
    #[inline]
    pub fn joined(self, next: Self) -> Option<Self> {
        let joined = self.0.checked_add(next.steps() as u8 * DIRECTIONS)?;
        (joined < END && self.direction() == next.direction()).then_some(Self(joined))
    }
}

pub fn is_one_step(runs: &[StepRun]) -> bool {
    matches!(runs, [only] if only.steps() == 1)
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Shortcut {
    /// The place on the rim of the gate that it leads to.
    pub to: usize,
    pub units: u64,
    /// Some cheapest way across the chunk goes on from that gate by more than a single step.
    pub leads_on: bool,
}

/// Where a gate's entries begin.
#[derive(Clone, Copy, Default)]
struct Offsets {
    /// Its shortcuts of a single step come first, and then the others.
    shortcuts: u32,
    longer: u32,
    routes: u32,
}

/// A shortcut is left out where a way that costs no more passes another gate.
#[derive(Clone)]
pub struct Clique {
    /// For each gate, and one more at the end.
    offsets: Box<[Offsets]>,
    /// Each shortcut takes `width` bytes. Eight can be read from the start of any.
    shortcuts: Box<[u8]>,
    width: usize,
    /// The costs are stored divided by this.
    divisor: u64,
    routes: Box<[u8]>,
}

/// A clique that is being filled, gate by gate.
#[derive(Clone, Default)]
pub struct CliqueDraft {
    offsets: Vec<Offsets>,
    shortcuts: Vec<Shortcut>,
    routes: Vec<u8>,
}

impl CliqueDraft {
    pub fn gates(&self) -> usize {
        self.offsets.len()
    }

    pub fn add_gate(&mut self, ways: &mut [(&[StepRun], Shortcut)]) {
        // In this order, neighbours begin alike.
        ways.sort_unstable_by_key(|&(runs, _)| (!is_one_step(runs), runs));
        self.add_offsets(ways.partition_point(|(runs, _)| is_one_step(runs)));
        let mut shared = 0;
        for (index, &(runs, shortcut)) in ways.iter().enumerate() {
            self.shortcuts.push(shortcut);
            self.routes.extend(runs[shared..].iter().map(|run| run.0));
            let next = ways.get(index + 1).map_or(runs, |next| next.0);
            shared = runs.iter().zip(next).take_while(|(a, b)| a == b).count();
            let (dropped, most) = (runs.len() - shared, usize::from(DROP - END));
            self.routes.push(END + (dropped % most) as u8);
            self.routes
                .extend(std::iter::repeat_n(DROP, dropped / most));
        }
    }

    fn add_offsets(&mut self, single_steps: usize) {
        let shortcuts = self.shortcuts.len() as u32;
        self.offsets.push(Offsets {
            shortcuts,
            longer: shortcuts + single_steps as u32,
            routes: self.routes.len() as u32,
        });
    }

    /// `divisor` divides the cost of every shortcut.
    pub fn finish(mut self, divisor: u64) -> Clique {
        self.add_offsets(0);
        let bits = |it: &Shortcut| {
            (it.units / divisor) << COST_SHIFT | (it.to as u64) << 1 | u64::from(it.leads_on)
        };
        let packed: Vec<_> = self.shortcuts.iter().map(bits).collect();
        let width = packed.iter().fold(1, |all, it| all | it).ilog2() as usize / 8 + 1;
        let bytes = packed
            .iter()
            .flat_map(|it| it.to_le_bytes().into_iter().take(width));
        Clique {
            offsets: self.offsets.into(),
            shortcuts: bytes.chain([0; size_of::<u64>()]).collect(),
            width,
            divisor,
            routes: self.routes.into(),
        }
    }
}

impl Clique {
    pub fn gates(&self) -> usize {
        self.offsets.len() - 1
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.offsets) + self.shortcuts.len() + self.routes.len()
    }

    /// The shortcuts from the gate at this place, or only those of a single step.
    #[inline(always)]
    pub fn shortcuts(
        &self,
        place: usize,
        all: bool,
    ) -> impl ExactSizeIterator<Item = Shortcut> + use<'_> {
        let own = self.offsets[place];
        let end = if all {
            self.offsets[place + 1].shortcuts
        } else {
            own.longer
        };
        let (width, divisor, mask) = (self.width, self.divisor, u64::MAX >> (64 - 8 * self.width));
        let bytes = &*self.shortcuts;
        (own.shortcuts as usize..end as usize).map(move |index| {
            let word = bytes[index * width..]
                .first_chunk()
                .expect("the bytes are padded");
            let bits = u64::from_le_bytes(*word) & mask;
            Shortcut {
                to: (bits >> 1) as usize % MOST_GATES,
                units: (bits >> COST_SHIFT) * divisor,
                leads_on: bits & 1 == 1,
            }
        })
    }

    /// Shows `visit` each shortcut from a gate with its runs, until it gives a result.
    #[inline]
    pub fn find_route<T>(
        &self,
        place: usize,
        runs: &mut Vec<StepRun>,
        mut visit: impl FnMut(Shortcut, &[StepRun]) -> Option<T>,
    ) -> Option<T> {
        let mut shortcuts = self.shortcuts(place, true);
        let [first, end] = [place, place + 1].map(|it| self.offsets[it].routes as usize);
        runs.clear();
        for &byte in &self.routes[first..end] {
            let Some(dropped) = byte.checked_sub(END) else {
                runs.push(StepRun(byte));
                continue;
            };
            if byte != DROP
                && let Some(found) = visit(shortcuts.next()?, runs)
            {
                return Some(found);
            }
            runs.truncate(runs.len() - usize::from(dropped));
        }
        None
    }

    /// Whether both have the same shortcuts, even if by other routes.
    pub fn costs_as(&self, other: &Self) -> bool {
        let sorted = |clique: &Self, place| {
            let mut all: Vec<_> = clique
                .shortcuts(place, true)
                .map(|it| (it.to, it.units))
                .collect();
            all.sort_unstable();
            all
        };
        self.gates() == other.gates()
            && (0..self.gates()).all(|it| sorted(self, it) == sorted(other, it))
    }
}
