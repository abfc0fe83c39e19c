//! The map that is searched, with its start and its goal.

use std::{collections::BTreeMap, path::Path};

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use crate::common::tiles::cells_in;

pub const MUD_COST: f32 = 5.0;

#[derive(Resource)]
pub struct Course {
    pub grid: NavGrid,
    pub start: IVec2,
    pub goal: IVec2,
    /// The map's name and size, or why a dropped file was refused.
    pub caption: String,
    pub sample: Option<Sample>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sample {
    Marsh,
    Rooms,
    Blank,
    Large,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Brush {
    #[default]
    Wall,
    Cost(f32),
    Erase,
}

#[derive(Component, Clone, Copy, PartialEq)]
pub enum Pin {
    Start,
    Goal,
}

impl Course {
    pub fn sample(sample: Sample) -> Self {
        let legend = Legend::default().with('~', Ground::Cost(MUD_COST));
        let drawn = |text: &[u8]| Self::from_text(text, &legend);
        let course = match sample {
            Sample::Marsh => drawn(include_bytes!("maps/marsh.txt")),
            Sample::Rooms => drawn(include_bytes!("maps/rooms.txt")),
            Sample::Blank => Ok(Self::new(NavGrid::new(36, 24), ivec2(4, 9), ivec2(31, 14))),
            Sample::Large => Self::with_far_ends(scatter_walls(512)),
        };
        let mut course = course.expect("the samples are valid maps");
        course.sample = Some(sample);
        course.caption += ", or drop a map file here";
        course
    }

    /// Reads a drawing, a 0/1 matrix or a Moving AI map.
    pub fn open(file: &Path) -> Result<Self, String> {
        let name = file.file_name().unwrap_or(file.as_os_str()).display();
        let text = std::fs::read(file).map_err(|error| error.to_string());
        let course = text.and_then(|text| Self::from_text(&text, &Legend::default()));
        let mut course = course.map_err(|error| format!("Cannot open {name}: {error}"))?;
        course.caption = format!("{name}, {}", course.caption);
        Ok(course)
    }

    fn new(grid: NavGrid, start: IVec2, goal: IVec2) -> Self {
        Self {
            caption: format!("{} x {}", grid.size().x, grid.size().y),
            sample: None,
            grid,
            start,
            goal,
        }
    }

    fn from_text(text: &[u8], legend: &Legend) -> Result<Self, String> {
        let map = TextMap::parse_bytes(text, legend).map_err(|error| error.to_string())?;
        let (start, goal) = (map.marker('S'), map.marker('G'));
        if let (Some(start), Some(goal)) = (start, goal) {
            return Ok(Self::new(map.grid, start, goal));
        }
        let mut course = Self::with_far_ends(map.grid)?;
        course.start = start.unwrap_or(course.start);
        course.goal = goal.unwrap_or(course.goal);
        Ok(course)
    }

    /// Puts the start and the goal at opposite ends of the largest region.
    fn with_far_ends(grid: NavGrid) -> Result<Self, String> {
        // A copy, so that every search on the course has to find a sealed goal out for itself.
        let mut labelled = grid.clone().with_table_memory(0);
        labelled.prepare();
        let mut regions = BTreeMap::<_, Vec<IVec2>>::new();
        for cell in cells_in(grid.bounds()) {
            if let Some(region) = labelled.region(cell) {
                regions.entry(region).or_default().push(cell);
            }
        }
        let largest = regions.into_values().max_by_key(Vec::len);
        let mut cells = largest.ok_or("every cell is a wall")?;
        // A little way in from the ends, where the pins are easy to see and to grab.
        let inset = cells.len() / 12;
        cells.sort_by_key(|cell| cell.x * 2 + cell.y);
        Ok(Self::new(
            grid,
            cells[inset],
            cells[cells.len() - 1 - inset],
        ))
    }

    pub fn cell_of(&self, pin: Pin) -> IVec2 {
        match pin {
            Pin::Start => self.start,
            Pin::Goal => self.goal,
        }
    }

    /// Pins stay off the walls.
    pub fn move_pin(&mut self, pin: Pin, cell: IVec2) {
        match pin {
            _ if !self.grid.is_walkable(cell) => {}
            Pin::Start => self.start = cell,
            Pin::Goal => self.goal = cell,
        }
    }

    /// Walls stay off the pins.
    pub fn paint(&mut self, brush: Brush, cell: IVec2) -> Result<(), GridError> {
        let cost = match brush {
            Brush::Wall if cell == self.start || cell == self.goal => return Ok(()),
            Brush::Wall => return self.grid.set_blocked(cell, true),
            Brush::Cost(cost) => cost,
            Brush::Erase => 1.0,
        };
        self.grid.set_blocked(cell, false)?;
        self.grid.set_cost(cell, cost)
    }
}

fn scatter_walls(side: u32) -> NavGrid {
    let mut grid = NavGrid::new(side, side);
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..side {
        let corner = ivec2(random.i32(0..side as i32), random.i32(0..side as i32));
        let length = random.i32(12..64);
        let reach = [ivec2(length, 3), ivec2(3, length)][random.usize(..2)];
        let wall = IRect::from_corners(corner, corner + reach).intersect(grid.bounds());
        grid.set_blocked_rect(wall, true)
            .expect("the wall was cut to the grid");
    }
    grid
}
