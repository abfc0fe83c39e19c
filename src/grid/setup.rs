//! Making a grid, and the changes that concern all of it.

use crate::map::addresses::Addresses;
use bevy::math::{IVec2, Vec3, uvec2};

use super::nav_grid::{NavGrid, WalkerKind};
use crate::{
    accel::layer::NavLayer,
    map::{
        cells::{Map, Tile},
        error::GridError,
        journal::{Effect, Journal, Revision},
        profile::Profile,
        terrain::{Ground, Walker},
        {layout::GridLayout, projection::GridProjection},
    },
    search::scratch::ScratchPool,
    topology::movement::GridMovement,
};

const DEFAULT_TABLE_MEMORY: usize = 128 << 20;

impl NavGrid {
    /// An open grid of cost 1, with cells of size 1, centred on the world's origin.
    ///
    /// # Panics
    ///
    /// Where [`try_new`](Self::try_new) returns an error.
    #[track_caller]
    pub fn new(width: u32, height: u32) -> Self {
        or_panic(Self::try_new(width, height))
    }

    /// Like [`new`](Self::new). A grid has from 1 to 16,384 cells a side, and at most 2^26 in all.
    pub fn try_new(width: u32, height: u32) -> Result<Self, GridError> {
        Self::from_map(Map::new(Addresses::new(IVec2::ZERO, uvec2(width, height))?))
    }

    /// Makes a grid by asking `ground` about each cell.
    pub fn from_fn(
        width: u32,
        height: u32,
        mut ground: impl FnMut(IVec2) -> Ground,
    ) -> Result<Self, GridError> {
        let mut map = Map::new(Addresses::new(IVec2::ZERO, uvec2(width, height))?);
        for cell in map.addresses().cells() {
            *map.tile_mut(cell) = Tile::new(ground(cell))?;
        }
        Self::from_map(map)
    }

    /// Reads rows as they are typed, so the last is y = 0. Zero is open, and all else a wall.
    pub fn from_matrix(rows: &[impl AsRef<[u8]>]) -> Result<Self, GridError> {
        let expected = rows.first().map_or(0, |row| row.as_ref().len());
        let mut lengths = (1..).zip(rows.iter().map(|row| row.as_ref().len()));
        if let Some((row, found)) = lengths.find(|&(_, found)| found != expected) {
            return Err(GridError::RaggedRow {
                row,
                found,
                expected,
            });
        }
        let [width, height] =
            [expected, rows.len()].map(|side| side.try_into().unwrap_or(u32::MAX));
        Self::from_fn(width, height, |cell| {
            let row = &rows[rows.len() - 1 - cell.y as usize];
            match row.as_ref()[cell.x as usize] {
                0 => Ground::OPEN,
                _ => Ground::Closed,
            }
        })
    }

    pub(crate) fn from_map(map: Map) -> Result<Self, GridError> {
        let (layout, walker) = (GridLayout::default(), Walker::default());
        let profile = Profile::new(&walker, &map.terrains)?;
        let layer = NavLayer::new(&map, profile, ScratchPool::default());
        Ok(Self {
            projection: GridProjection::new(layout, &map)?,
            layout,
            map,
            kinds: vec![WalkerKind {
                name: None,
                walker,
                layer,
                tables_since: Revision::default(),
            }],
            journal: Journal::default(),
            table_memory: DEFAULT_TABLE_MEMORY,
        })
    }

    /// Sets which steps walkers may take.
    #[must_use]
    pub fn with_movement(mut self, movement: GridMovement) -> Self {
        self.set_movement(movement);
        self
    }

    /// Makes both axes of the layout this long. That is the distance between the centres of neighbours.
    ///
    /// # Panics
    ///
    /// If the size is not finite and above zero.
    #[must_use]
    #[track_caller]
    pub fn with_cell_size(self, size: f32) -> Self {
        let mut layout = self.layout;
        layout.x_axis = layout.x_axis.normalize() * size.max(0.0);
        layout.y_axis = layout.y_axis.normalize() * size.max(0.0);
        self.with_layout(layout)
    }

    /// Puts the centre of cell (0, 0) at `origin`.
    ///
    /// # Panics
    ///
    /// If the origin is not finite.
    #[must_use]
    #[track_caller]
    pub fn with_origin(self, origin: Vec3) -> Self {
        let layout = self.layout.with_origin(origin);
        self.with_layout(layout)
    }

    /// Sets the axes, for 3D or isometric games. An origin set before stays unless the layout has
    /// its own.
    ///
    /// # Panics
    ///
    /// Where [`set_layout`](Self::set_layout) returns an error.
    #[must_use]
    #[track_caller]
    pub fn with_layout(mut self, mut layout: GridLayout) -> Self {
        layout.origin = layout.origin.or(self.layout.origin);
        or_panic(self.set_layout(layout));
        self
    }

    /// Sets the length of a diagonal step, from 1 to 2. The default is √2.
    ///
    /// # Panics
    ///
    /// Where [`set_diagonal_cost`](Self::set_diagonal_cost) returns an error.
    #[must_use]
    #[track_caller]
    pub fn with_diagonal_cost(mut self, cost: f32) -> Self {
        or_panic(self.set_diagonal_cost(cost));
        self
    }

    /// Numbers the cells so that the lowest, leftmost one is `first`, which may be below zero.
    ///
    /// # Panics
    ///
    /// Where [`set_first_cell`](Self::set_first_cell) returns an error.
    #[must_use]
    #[track_caller]
    pub fn with_first_cell(mut self, first: IVec2) -> Self {
        or_panic(self.set_first_cell(first));
        self
    }

    /// Caps the memory of speed-up tables; the default is 128 MiB, which the kinds of walker share.
    /// With zero there are none, and which of several cheapest paths wins depends on the grid
    /// alone.
    #[must_use]
    pub fn with_table_memory(mut self, bytes: usize) -> Self {
        self.table_memory = bytes;
        self.drop_tables();
        self
    }

    /// Changes which steps walkers may take. Every order is planned again.
    pub fn set_movement(&mut self, movement: GridMovement) {
        if std::mem::replace(&mut self.map.movement, movement) != movement {
            self.projection.shape = movement.shape();
            self.rebuild();
        }
    }

    /// Changes the length of a diagonal step, from 1 to 2. Every order is planned again.
    pub fn set_diagonal_cost(&mut self, cost: f32) -> Result<(), GridError> {
        if !(1.0..=2.0).contains(&cost) {
            return Err(GridError::BadDiagonalCost { cost });
        }
        if std::mem::replace(&mut self.map.diagonal_cost, cost) != cost {
            self.rebuild();
        }
        Ok(())
    }

    /// Moves the cells in the world. Every order is planned again.
    pub fn set_layout(&mut self, layout: GridLayout) -> Result<(), GridError> {
        self.projection = GridProjection::new(layout, &self.map)?;
        if std::mem::replace(&mut self.layout, layout) != layout {
            self.journal = Journal::default();
        }
        Ok(())
    }

    /// Renumbers the cells. All must lie within ±32,768.
    pub fn set_first_cell(&mut self, first: IVec2) -> Result<(), GridError> {
        if first != self.bounds().min {
            self.map.set_first_cell(first)?;
            self.projection = GridProjection::new(self.layout, &self.map)?;
            self.rebuild();
        }
        Ok(())
    }

    /// Names a kind of ground, and says what it is to walkers that do not mention it. Naming one
    /// again changes that.
    pub fn add_terrain(&mut self, name: &str, ground: Ground) -> Result<(), GridError> {
        let terrains = &mut self.map.terrains;
        let before = terrains.id(name).map(|id| terrains.cost(id));
        terrains.define(name, ground)?;
        for kind in &mut self.kinds {
            kind.layer.graph.profile = Profile::new(&kind.walker, &self.map.terrains)?;
        }
        if before.is_ok_and(|before| ground.parse() != Ok(before)) {
            self.publish_terrain(self.map.terrains.id(name)?);
        }
        Ok(())
    }

    /// Names a kind of walker, for
    /// [`SearchOptions::with_walker`](crate::SearchOptions::with_walker) and
    /// [`PathRequest::with_walker`](crate::PathRequest::with_walker). Naming one again replaces it.
    ///
    /// A grid has at most 1,024 kinds, and its cells times its kinds are at most 2^28.
    pub fn add_walker(&mut self, name: &str, walker: Walker) -> Result<(), GridError> {
        let known = self.kind_named(Some(name));
        if known.is_ok_and(|index| self.kinds[index].walker == walker) {
            return Ok(());
        }
        if known.is_err() {
            self.map.addresses().check_walkers(self.kinds.len() + 1)?;
        }
        let profile = Profile::new(&walker, &self.map.terrains)?;
        let kind = WalkerKind {
            layer: NavLayer::new(&self.map, profile, self.kinds[0].layer.pool.clone()),
            tables_since: Revision::default(),
            name: Some(name.to_owned()),
            walker,
        };
        if let Ok(index) = known {
            self.kinds[index] = kind;
            self.journal = Journal::default();
        } else {
            self.kinds.push(kind);
            self.journal
                .record(self.map.addresses().span(), Effect::DECREASED);
            // The new walker gets its share of the memory.
            self.drop_tables();
        }
        Ok(())
    }

    fn drop_tables(&mut self) {
        for kind in &mut self.kinds {
            kind.layer.drop_tables();
        }
    }

    /// Makes every graph again. To its readers, this is then another grid.
    pub(super) fn rebuild(&mut self) {
        for kind in &mut self.kinds {
            let NavLayer { graph, pool, .. } = &kind.layer;
            kind.layer = NavLayer::new(&self.map, graph.profile.clone(), pool.clone());
        }
        self.journal = Journal::default();
    }
}

#[track_caller]
pub(super) fn or_panic<T>(result: Result<T, GridError>) -> T {
    match result {
        Ok(value) => value,
        Err(error) => panic!("{error}"),
    }
}
