//! The cells as the game has described them.

use super::{addresses::Addresses, link_list::LinkList, numbering::Numbering};
use crate::topology::direction::{Direction, Directions};
use bevy::{
    math::{IRect, IVec2},
    platform::collections::HashMap,
};

use super::{
    cost,
    cost::Cost,
    error::GridError,
    terrain::{Ground, TerrainId, Terrains},
};
use crate::topology::{area, movement::GridMovement};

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
    pub numbering: Numbering,
    /// From one floor to the next, in world units.
    pub floor_height: f32,
    /// What has been added to the number of each cell since the map was made.
    pub renumbered_by: IVec2,
    tiles: Vec<Tile>,
    /// Empty until a cell is given a terrain.
    terrain: Vec<TerrainId>,
    /// For each cell, the sides across which edges let nobody leave. Empty until there is an edge.
    barred: Vec<Directions>,
    /// How many obstacles cover each covered cell.
    pub obstacles: HashMap<IVec2, u32>,
    pub terrains: Terrains,
    pub links: LinkList,
    pub movement: GridMovement,
    pub diagonal_cost: f32,
}

impl Map {
    pub fn new(addresses: Addresses) -> Self {
        let numbering = Numbering::new(addresses);
        Self {
            numbering,
            floor_height: 1.0,
            renumbered_by: IVec2::ZERO,
            tiles: vec![Tile::OPEN; numbering.count()],
            terrain: Vec::new(),
            barred: Vec::new(),
            obstacles: HashMap::default(),
            terrains: Terrains::default(),
            links: LinkList::default(),
            movement: GridMovement::default(),
            diagonal_cost: std::f32::consts::SQRT_2,
        }
    }

    #[inline]
    pub fn addresses(&self) -> Addresses {
        self.numbering.addresses
    }

    #[inline]
    pub fn contains(&self, cell: IVec2) -> bool {
        self.addresses().contains(cell)
    }

    /// Whether both corners are cells of one floor.
    pub fn check(&self, area: IRect) -> Result<(), GridError> {
        let bounds = self.addresses().floor_around(area.min);
        let outside = [area.min, area.max]
            .into_iter()
            .find(|&it| !bounds.contains(it));
        outside.map_or(Ok(()), |cell| Err(GridError::OutOfBounds { cell, bounds }))
    }

    #[inline]
    fn index(&self, cell: IVec2) -> usize {
        debug_assert!(self.contains(cell));
        self.numbering.index(self.numbering.place(cell))
    }

    #[inline]
    pub fn tile(&self, cell: IVec2) -> Tile {
        self.tiles[self.index(cell)]
    }

    pub fn tile_mut(&mut self, cell: IVec2) -> &mut Tile {
        let index = self.index(cell);
        &mut self.tiles[index]
    }

    #[inline]
    pub fn terrain(&self, cell: IVec2) -> TerrainId {
        self.terrain
            .get(self.index(cell))
            .copied()
            .unwrap_or_default()
    }

    pub fn set_terrain(&mut self, cell: IVec2, terrain: TerrainId) {
        if self.terrain(cell) != terrain {
            let index = self.index(cell);
            self.terrain.resize(self.tiles.len(), TerrainId::default());
            self.terrain[index] = terrain;
        }
    }

    /// False only if no cell has an edge.
    #[inline]
    pub fn has_edges(&self) -> bool {
        !self.barred.is_empty()
    }

    /// The sides across which edges let nobody leave a cell, which may be out of bounds.
    #[inline]
    pub fn barred(&self, cell: IVec2) -> Directions {
        match self.has_edges() && self.contains(cell) {
            true => self.barred[self.index(cell)] & self.movement.shape().sides(),
            false => Directions::NONE,
        }
    }

    /// Those of the barred sides that are thin walls.
    #[inline]
    pub fn walled(&self, cell: IVec2) -> Directions {
        let is_mutual = |side: &Direction| self.barred(cell + side.offset()).has(side.opposite());
        self.barred(cell)
            .filter(is_mutual)
            .fold(Directions::NONE, Directions::with)
    }

    /// Says whether that changes anything.
    pub fn set_barred(&mut self, cell: IVec2, side: Direction, is_barred: bool) -> bool {
        let differs = self.barred(cell).has(side) != is_barred;
        if differs {
            let index = self.index(cell);
            self.barred.resize(self.tiles.len(), Directions::NONE);
            self.barred[index].0 ^= Directions::NONE.with(side).0;
        }
        differs
    }

    /// Whether a wall, an obstacle or the edge of the grid is there. The cell may be out of bounds.
    /// One obstacle on `own_obstacle` does not count.
    #[inline]
    pub fn is_solid(&self, cell: IVec2, own_obstacle: Option<IRect>) -> bool {
        let own = || u32::from(own_obstacle.is_some_and(|own| own.contains(cell)));
        !self.contains(cell)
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

    /// Changes every address, so that the lowest, leftmost cell is `first`.
    pub fn set_first_cell(&mut self, first: IVec2) -> Result<(), GridError> {
        let old = self.addresses();
        let addresses = old.with_bounds(first, area::size(old.bounds))?;
        self.renumber(Numbering::new(old));
        self.numbering = Numbering::new(addresses);
        self.renumbered_by += first - old.bounds.min;
        self.obstacles.clear();
        self.links.shift(first - old.bounds.min);
        Ok(())
    }

    /// Stores the cells in other places. Any others that `numbering` has are open.
    pub fn renumber(&mut self, numbering: Numbering) {
        fn copied<T: Copy>(old: &Numbering, new: &Numbering, list: &[T], blank: T) -> Vec<T> {
            if list.is_empty() {
                return Vec::new();
            }
            let mut copy = vec![blank; new.count()];
            old.copy_to(new, 1, list, &mut copy);
            copy
        }
        let old = std::mem::replace(&mut self.numbering, numbering);
        self.tiles = copied(&old, &numbering, &self.tiles, Tile::OPEN);
        self.terrain = copied(&old, &numbering, &self.terrain, TerrainId::default());
        self.barred = copied(&old, &numbering, &self.barred, Directions::NONE);
    }
}
