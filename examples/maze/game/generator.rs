//! Makes a maze from a seed, as the same text that an author would type.
//!
//! The rooms are first joined in a tree. Doors on the way to the exit cut that tree into zones,
//! and each zone holds the key to the next. Loops stay within a zone, so no door can be bypassed.

use bevy::prelude::*;
use fastrand::Rng;

use super::level::{EXIT, FLOOR, GATE, GUARD, Lock, MUD, START, WALL};

/// From one room to the next: two cells of floor and one of wall.
const PITCH: i32 = 3;
const ROOM_CELLS: [IVec2; 4] = [ivec2(0, 0), ivec2(1, 0), ivec2(0, 1), ivec2(1, 1)];
/// Levels stop growing here, at 229 by 115 cells.
const LARGEST_LEVEL: u32 = 100;
/// The chance that digging goes on from the newest room. Less gives more, shorter branches.
const WINDING: f32 = 0.8;
const LOOP_CHANCE: f32 = 0.4;
const GATE_CHANCE: f32 = 0.3;
const ROOMS_PER_PUDDLE: usize = 14;
const ROOMS_PER_GUARD: usize = 28;
/// No guard begins within this many rooms of the start.
const SAFE_ROOMS: u32 = 4;

/// Each level has one more column or row of rooms than the one before.
pub fn generate(seed: u64, number: u32) -> String {
    let columns_and_rows = 14 + number.min(LARGEST_LEVEL) as i32;
    let rows = columns_and_rows / 3;
    let rng = Rng::with_seed(Rng::with_seed(seed).u64(..) ^ u64::from(number));
    let mut maze = Maze::solid(ivec2(columns_and_rows - rows, rows), rng);
    maze.dig_tree();
    maze.lock(&Lock::ALL[..(1 + number as usize / 4).min(Lock::ALL.len())]);
    maze.dig_loops();
    maze.post_guards();
    maze.pour_mud();
    let rows = maze.cells.iter().rev();
    rows.flat_map(|row| row.iter().chain(&['\n'])).collect()
}

#[derive(Clone, Copy)]
struct Room {
    /// Its column and row among the rooms.
    place: IVec2,
    /// The index of the room that it was dug from. The first room is its own parent.
    parent: usize,
    /// How many doors lie between it and the start.
    zone: usize,
}

struct Maze {
    rng: Rng,
    /// Columns and rows of rooms.
    size: IVec2,
    /// In the order of digging, so parents come first.
    rooms: Vec<Room>,
    /// Rows of symbols, from the bottom up.
    cells: Vec<Vec<char>>,
}

impl Maze {
    fn solid(size: IVec2, rng: Rng) -> Self {
        let cells = size * PITCH + 1;
        Self {
            rng,
            size,
            rooms: Vec::new(),
            cells: vec![vec![WALL; cells.x as usize]; cells.y as usize],
        }
    }

    fn dig_tree(&mut self) {
        let start = ivec2(0, self.rng.i32(0..self.size.y));
        let mut growing = vec![self.dig_room(start, 0)];
        while !growing.is_empty() {
            let pick = match self.rng.f32() < WINDING {
                true => growing.len() - 1,
                false => self.rng.usize(..growing.len()),
            };
            let from = self.rooms[growing[pick]].place;
            let mut sides = IVec2::AXES.map(|axis| [from + axis, from - axis]).concat();
            sides.retain(|&side| self.is_undug(side));
            if let Some(next) = self.rng.choice(sides) {
                self.fill(doorway(from, next), FLOOR);
                growing.push(self.dig_room(next, growing[pick]));
            } else {
                growing.remove(pick);
            }
        }
    }

    /// Places the start and the exit, the doors between them, and a key before each door.
    fn lock(&mut self, locks: &[Lock]) {
        let far_side = (0..self.rooms.len()).filter(|&i| self.rooms[i].place.x == self.size.x - 1);
        let ways = far_side.map(|room| self.way_to(room));
        let way_out = ways.max_by_key(Vec::len).unwrap_or_default();
        self.put(way_out[0], START);
        self.put(way_out[way_out.len() - 1], EXIT);

        let stretch = way_out.len() / (locks.len() + 1);
        let doors: Vec<_> = (1..=locks.len()).map(|n| way_out[n * stretch]).collect();
        let mut detours = vec![0; self.rooms.len()];
        for index in 1..self.rooms.len() {
            let parent = self.rooms[index].parent;
            self.rooms[index].zone = self.rooms[parent].zone + usize::from(doors.contains(&index));
            if !way_out.contains(&index) {
                detours[index] = detours[parent] + 1;
            }
        }
        for (zone, (lock, door)) in locks.iter().zip(doors).enumerate() {
            let Room { place, parent, .. } = self.rooms[door];
            self.fill(doorway(self.rooms[parent].place, place), lock.door_symbol());
            let in_zone = (0..self.rooms.len()).filter(|&i| self.rooms[i].zone == zone);
            let remotest = in_zone.max_by_key(|&i| detours[i]).unwrap_or(parent);
            self.put(remotest, lock.key_symbol());
        }
    }

    /// Gates go only here, off the tree, so a shut one never bars the only way.
    fn dig_loops(&mut self) {
        let mut rooms = self.rooms.clone();
        rooms.sort_by_key(|room| (room.place.y, room.place.x));
        let beside = rooms.iter().zip(&rooms[1..]);
        let above = rooms.iter().zip(&rooms[self.size.x as usize..]);
        for (a, b) in beside.chain(above) {
            let cells = doorway(a.place, b.place);
            let adjoin = a.place.manhattan_distance(b.place) == 1 && a.zone == b.zone;
            if adjoin && self.can_lose(cells) && self.rng.f32() < LOOP_CHANCE {
                let gated = self.rng.f32() < GATE_CHANCE;
                self.fill(cells, if gated { GATE } else { FLOOR });
            }
        }
    }

    /// Whether a wall stands here, and the posts at its ends would not be left standing alone.
    fn can_lose(&self, [first, second]: [IVec2; 2]) -> bool {
        let is_wall = |cell| self.at(cell) == Some(WALL);
        let along = second - first;
        let is_held = |post: IVec2, away: IVec2| {
            [away, away.perp(), -away.perp()]
                .into_iter()
                .any(|side| is_wall(post + side))
        };
        is_wall(first) && is_held(first - along, -along) && is_held(second + along, along)
    }

    fn post_guards(&mut self) {
        let start = self.rooms[0].place;
        let is_far = |&i: &usize| self.rooms[i].place.manhattan_distance(start) > SAFE_ROOMS;
        let far = (0..self.rooms.len()).filter(is_far).collect::<Vec<_>>();
        let count = self.rooms.len() / ROOMS_PER_GUARD;
        for room in self.rng.choose_multiple(far, count) {
            self.put(room, GUARD);
        }
    }

    fn pour_mud(&mut self) {
        for _ in 0..self.rooms.len() / ROOMS_PER_PUDDLE {
            let room = self.rooms[self.rng.usize(1..self.rooms.len())];
            let mut cell = corner(room.place);
            for _ in 0..16 {
                let step = IVec2::AXES[self.rng.usize(..2)] * [-1, 1][self.rng.usize(..2)];
                if matches!(self.at(cell + step), Some(FLOOR | MUD)) {
                    cell += step;
                    self.fill([cell], MUD);
                }
            }
        }
    }

    fn dig_room(&mut self, place: IVec2, parent: usize) -> usize {
        self.fill(ROOM_CELLS.map(|cell| corner(place) + cell), FLOOR);
        self.rooms.push(Room {
            place,
            parent,
            zone: 0,
        });
        self.rooms.len() - 1
    }

    fn is_undug(&self, place: IVec2) -> bool {
        self.at(corner(place)) == Some(WALL)
    }

    /// The rooms from the start to this one.
    fn way_to(&self, room: usize) -> Vec<usize> {
        let back = |&room: &usize| (room != 0).then(|| self.rooms[room].parent);
        let mut way: Vec<_> = std::iter::successors(Some(room), back).collect();
        way.reverse();
        way
    }

    /// Puts a symbol on a free cell of a room.
    fn put(&mut self, room: usize, symbol: char) {
        let mut cells = ROOM_CELLS.map(|cell| corner(self.rooms[room].place) + cell);
        self.rng.shuffle(&mut cells);
        let free = cells.into_iter().find(|&cell| self.at(cell) == Some(FLOOR));
        self.fill(free, symbol);
    }

    fn at(&self, cell: IVec2) -> Option<char> {
        let cell = UVec2::try_from(cell).ok()?;
        self.cells
            .get(cell.y as usize)?
            .get(cell.x as usize)
            .copied()
    }

    fn fill(&mut self, cells: impl IntoIterator<Item = IVec2>, symbol: char) {
        for cell in cells {
            self.cells[cell.y as usize][cell.x as usize] = symbol;
        }
    }
}

/// The lowest, leftmost cell of a room.
fn corner(place: IVec2) -> IVec2 {
    place * PITCH + 1
}

/// The two cells between neighbouring rooms.
fn doorway(a: IVec2, b: IVec2) -> [IVec2; 2] {
    let through = (b - a).abs();
    let first = corner(a.max(b)) - through;
    [first, first + through.yx()]
}
