//! The cells as the game has described them.

use bevy::{
    math::{IRect, IVec2, UVec2},
    platform::collections::HashMap,
};

use super::{
    cost,
    cost::Cost,
    error::GridError,
    limits::{MAX_CELLS, MAX_SIDE, most_walkers},
    link::Link,
    terrain::{Ground, TerrainId, Terrains},
};
use crate::topology::{area, area::MAX_COORDINATE, movement::GridMovement};

/// A cell's own cost and wall, in two bytes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Tile(u16);

impl Tile {
    const WALL: u16 = 1 << 15;
    pub const OPEN: Self = Self(cost::ONE);

    pub fn new(ground: Ground) -> Result<Self, GridError> {
        match ground.parse()? {
            cost::CLOSED => Ok(Self::OPEN.with_wall(true)),
            cost => Ok(Self(cost)),
        }
    }

    pub fn cost(self) -> Cost {
        self.0 & !Self::WALL
    }

    pub fn is_wall(self) -> bool {
        self.0 & Self::WALL != 0
    }

    pub fn with_cost(self, cost: Cost) -> Self {
        Self(self.0 & Self::WALL | cost)
    }

    pub fn with_wall(self, wall: bool) -> Self {
        Self(self.cost() | if wall { Self::WALL } else { 0 })
    }
}

/// Everything the game has said about its cells. Methods that take a cell expect it in bounds.
#[derive(Clone)]
pub struct Map {
    bounds: IRect,
    /// What has been added to the number of each cell since the map was made.
    pub renumbered_by: IVec2,
    tiles: Vec<Tile>,
    /// Empty until a cell is given a terrain.
    terrain: Vec<TerrainId>,
    /// How many obstacles cover each covered cell.
    pub obstacles: HashMap<IVec2, u32>,
    pub terrains: Terrains,
    pub links: Vec<Link>,
    pub movement: GridMovement,
    pub diagonal_cost: f32,
}

impl Map {
    pub fn new(first: IVec2, size: UVec2) -> Result<Self, GridError> {
        Ok(Self {
            bounds: checked_bounds(first, size)?,
            renumbered_by: IVec2::ZERO,
            tiles: vec![Tile::OPEN; size.element_product() as usize],
            terrain: Vec::new(),
            obstacles: HashMap::default(),
            terrains: Terrains::default(),
            links: Vec::new(),
            movement: GridMovement::default(),
            diagonal_cost: std::f32::consts::SQRT_2,
        })
    }

    pub fn bounds(&self) -> IRect {
        self.bounds
    }

    pub fn size(&self) -> UVec2 {
        area::size(self.bounds)
    }

    pub fn check(&self, cell: IVec2) -> Result<(), GridError> {
        let bounds = self.bounds;
        let inside = bounds.contains(cell).then_some(());
        inside.ok_or(GridError::OutOfBounds { cell, bounds })
    }

    pub fn tile(&self, cell: IVec2) -> Tile {
        self.tiles[area::index(self.bounds, cell)]
    }

    pub fn tile_mut(&mut self, cell: IVec2) -> &mut Tile {
        &mut self.tiles[area::index(self.bounds, cell)]
    }

    pub fn terrain(&self, cell: IVec2) -> TerrainId {
        let terrain = self.terrain.get(area::index(self.bounds, cell));
        terrain.copied().unwrap_or_default()
    }

    pub fn set_terrain(&mut self, cell: IVec2, terrain: TerrainId) {
        if self.terrain(cell) != terrain {
            self.terrain.resize(self.tiles.len(), TerrainId::default());
            self.terrain[area::index(self.bounds, cell)] = terrain;
        }
    }

    /// Whether a wall, an obstacle or the edge of the grid is there. The cell may be out of bounds.
    /// One obstacle on `own_obstacle` does not count.
    #[inline]
    pub fn is_solid(&self, cell: IVec2, own_obstacle: Option<IRect>) -> bool {
        let own = || u32::from(own_obstacle.is_some_and(|own| own.contains(cell)));
        !self.bounds.contains(cell)
            || self.tile(cell).is_wall()
            || (self.is_under_obstacle(cell) && self.obstacles[&cell] > own())
    }

    #[inline]
    pub fn is_under_obstacle(&self, cell: IVec2) -> bool {
        !self.obstacles.is_empty() && self.obstacles.contains_key(&cell)
    }

    /// Adds to the number of obstacles on each cell of `area`.
    pub fn count_obstacle(&mut self, area: IRect, change: i32) {
        for cell in area::cells(area) {
            let count = self.obstacles.entry(cell).or_default();
            *count = count.saturating_add_signed(change);
            if *count == 0 {
                self.obstacles.remove(&cell);
            }
        }
    }

    /// Renumbers the cells so that the lowest, leftmost one is `first`.
    pub fn renumber(&mut self, first: IVec2) -> Result<(), GridError> {
        let bounds = checked_bounds(first, self.size())?;
        let shift = first - self.bounds.min;
        self.bounds = bounds;
        self.renumbered_by += shift;
        self.obstacles.clear();
        for link in &mut self.links {
            link.from += shift;
            link.to += shift;
        }
        Ok(())
    }

    /// Adds open cells until the map covers `area`.
    pub fn grow(&mut self, area: IRect) -> Result<(), GridError> {
        let bounds = self.bounds.union(area);
        let mut grown = Self::new(bounds.min, area::size(bounds))?;
        for cell in area::cells(self.bounds) {
            *grown.tile_mut(cell) = self.tile(cell);
            grown.set_terrain(cell, self.terrain(cell));
        }
        (self.bounds, self.tiles, self.terrain) = (grown.bounds, grown.tiles, grown.terrain);
        Ok(())
    }
}

/// The corner cells of a grid, if it is within the limits.
pub fn checked_bounds(first: IVec2, size: UVec2) -> Result<IRect, GridError> {
    if size.min_element() == 0 {
        return Err(GridError::Empty { size });
    }
    if size.max_element() > MAX_SIDE || size.as_u64vec2().element_product() > MAX_CELLS {
        return Err(GridError::TooLarge { size });
    }
    let last = first.saturating_add(size.as_ivec2() - 1);
    if first.min_element() < -MAX_COORDINATE || last.max_element() > MAX_COORDINATE {
        return Err(GridError::TooFarOut { first });
    }
    Ok(IRect::from_corners(first, last))
}

/// Whether a grid of these bounds may have this many kinds of walker.
pub fn check_walkers(bounds: IRect, count: usize) -> Result<(), GridError> {
    let (size, limit) = (area::size(bounds), most_walkers(area::count(bounds)));
    if count > limit {
        return Err(GridError::TooManyWalkers { count, size, limit });
    }
    Ok(())
}
