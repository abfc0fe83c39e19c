//! A level, read from a text map. Authored and generated levels both come this way.

use std::fmt;

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

pub const WALL: char = '#';
pub const FLOOR: char = '.';
pub const MUD: char = '~';
pub const START: char = 'S';
pub const EXIT: char = 'G';
pub const GUARD: char = '!';
pub const GATE: char = '=';

const MUD_COST: f32 = 3.0;
/// The board is drawn as one image, and every graphics card takes one this large.
pub const MAX_SIDE: u32 = 2048;
/// How many guards a map gets when it is not one of this game's.
const BORROWED_MAP_GUARDS: usize = 8;

/// A key and the doors that it opens. They share a shape as well as a colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lock {
    Round,
    Triangle,
    Square,
}

impl Lock {
    pub const ALL: [Self; 3] = [Self::Round, Self::Triangle, Self::Square];

    pub fn key_symbol(self) -> char {
        ['a', 'b', 'c'][self as usize]
    }

    pub fn door_symbol(self) -> char {
        self.key_symbol().to_ascii_uppercase()
    }
}

/// What the game adds to the characters that every text map has.
pub fn legend() -> Legend {
    let locks = Lock::ALL.map(|lock| [lock.key_symbol(), lock.door_symbol()]);
    let markers = locks.into_iter().flatten().chain([GUARD, GATE]);
    let legend = Legend::default().with(MUD, Ground::Cost(MUD_COST));
    markers.fold(legend, |legend, marker| {
        legend.with_marker(marker, Ground::OPEN)
    })
}

/// A level as it begins. As a resource, it is the one being played.
#[derive(Resource, Clone)]
pub struct Level {
    /// Walls and mud. Doors and gates are entities, which stand on open cells.
    pub grid: NavGrid,
    pub start: IVec2,
    pub exit: IVec2,
    pub keys: Vec<(Lock, IVec2)>,
    pub doors: Vec<(Lock, IVec2)>,
    pub gates: Vec<IVec2>,
    pub guards: Vec<IVec2>,
}

/// Why a map is no level.
#[derive(Debug, PartialEq, Eq)]
pub enum LevelError {
    TooLarge,
    NoFloor,
    NoWayOut,
}

impl Level {
    /// A map without a start or an exit, such as a Moving AI one, is given them.
    pub fn new(map: &TextMap) -> Result<Self, LevelError> {
        let grid = map.grid.clone();
        if grid.size().max_element() > MAX_SIDE {
            return Err(LevelError::TooLarge);
        }
        let start = map.marker(START).or_else(|| roomy_cell(&grid));
        let start = start.ok_or(LevelError::NoFloor)?;
        let mut guards: Vec<_> = map.markers(GUARD).collect();
        let exit = map.marker(EXIT).unwrap_or_else(|| {
            let cells = cells_within(&grid, start, f32::MAX, &default());
            let spacing = cells.len().div_ceil(BORROWED_MAP_GUARDS + 1).max(64);
            if guards.is_empty() {
                guards.extend(cells.iter().step_by(spacing).skip(1));
            }
            cells.last().copied().unwrap_or(start)
        });
        let locks = |symbol: fn(Lock) -> char| {
            let cells = |lock| map.markers(symbol(lock)).map(move |cell| (lock, cell));
            Lock::ALL.into_iter().flat_map(cells).collect()
        };
        let level = Self {
            keys: locks(Lock::key_symbol),
            doors: locks(Lock::door_symbol),
            gates: map.markers(GATE).collect(),
            grid,
            start,
            exit,
            guards,
        };
        let solvable = level.start != level.exit && level.can_be_solved();
        solvable.then_some(level).ok_or(LevelError::NoWayOut)
    }

    /// Takes every key within reach, again and again, until the exit is within reach too.
    fn can_be_solved(&self) -> bool {
        let mut shut = self.doors.clone();
        loop {
            let options = SearchOptions::default().avoiding(shut.iter().map(|door| door.1));
            let reaches = |cell: IVec2| {
                let path = self.grid.find_path_with(self.start, cell, &options);
                path.is_ok()
            };
            if reaches(self.exit) {
                return true;
            }
            let fits_a_door = |lock| shut.iter().any(|door| door.0 == lock);
            let mut keys = self.keys.iter();
            let Some(&(lock, _)) = keys.find(|key| fits_a_door(key.0) && reaches(key.1)) else {
                return false;
            };
            shut.retain(|door| door.0 != lock);
        }
    }
}

/// The cells that cost at most `cost` to walk to, nearest first.
pub fn cells_within(grid: &NavGrid, from: IVec2, cost: f32, options: &SearchOptions) -> Vec<IVec2> {
    let range = grid.movement_range(from, cost, options);
    let mut cells: Vec<_> = range.iter().flat_map(MovementRange::cells).collect();
    cells.sort_by(|a, b| a.1.total_cmp(&b.1));
    cells.into_iter().map(|(cell, _)| cell).collect()
}

/// Of a few cells across the map, the one with most room round it: not one in a sealed pocket.
fn roomy_cell(grid: &NavGrid) -> Option<IVec2> {
    let spots = (1..8).map(|eighths| grid.size().as_ivec2() * eighths / 8);
    let open = spots.filter_map(|spot| grid.nearest_walkable(spot));
    open.max_by_key(|&cell| cells_within(grid, cell, 40.0, &default()).len())
}

impl fmt::Display for LevelError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::TooLarge => write!(f, "the game draws at most {MAX_SIDE} cells a side"),
            Self::NoFloor => write!(f, "the map has no open cell to start on"),
            Self::NoWayOut => write!(
                f,
                "no way leads from the start ({START}) to an exit ({EXIT}): \
                 check that each key lies before its door"
            ),
        }
    }
}

impl std::error::Error for LevelError {}
