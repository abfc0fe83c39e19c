//! Changes to some cells. Each costs in proportion to the cells that it changes.

use crate::map::edge::Edge;
use bevy::math::{IRect, IVec2};

use super::nav_grid::NavGrid;
use crate::{
    map::{
        cells::Map,
        cost,
        error::GridError,
        journal::{Edit, Effect},
        limits::MAX_LINK_COST,
        link::Link,
        terrain::TerrainId,
    },
    topology::area,
};

/// The journal remembers the earlier costs for an edit of at most this many cells.
const MOST_REMEMBERED_CELLS: u64 = 256;
/// A terrain on more cells than this is published as one edit of the whole grid.
const MOST_SINGLE_CELLS: usize = 1024;

impl NavGrid {
    /// Puts up a wall or takes it down. The cell keeps its cost.
    pub fn set_blocked(&mut self, cell: IVec2, blocked: bool) -> Result<(), GridError> {
        self.set_blocked_rect(area::single(cell), blocked)
    }

    /// Sets what it costs to enter a cell: from 0.01 to 250, kept to two decimals.
    pub fn set_cost(&mut self, cell: IVec2, cost: f32) -> Result<(), GridError> {
        self.set_cost_rect(area::single(cell), cost)
    }

    /// Gives a cell a terrain that was named with [`add_terrain`](Self::add_terrain).
    pub fn set_terrain(&mut self, cell: IVec2, terrain: &str) -> Result<(), GridError> {
        self.set_terrain_rect(area::single(cell), terrain)
    }

    /// [`set_blocked`](Self::set_blocked) for every cell of `area`, both corners included.
    pub fn set_blocked_rect(&mut self, area: IRect, blocked: bool) -> Result<(), GridError> {
        // Even on ground that nobody can enter, a wall changes what is in sight.
        let effect = if blocked {
            Effect::CLOSED
        } else {
            Effect::DECREASED
        };
        self.edit(area, effect, |map, cell| {
            let tile = map.tile_mut(cell);
            std::mem::replace(tile, tile.with_wall(blocked)) != *tile
        })
    }

    /// [`set_cost`](Self::set_cost) for every cell of `area`, both corners included.
    pub fn set_cost_rect(&mut self, area: IRect, cost: f32) -> Result<(), GridError> {
        let cost = cost::parse(cost)?;
        self.edit(area, Effect::NONE, |map, cell| {
            let tile = map.tile_mut(cell);
            std::mem::replace(tile, tile.with_cost(cost)) != *tile
        })
    }

    /// [`set_terrain`](Self::set_terrain) for every cell of `area`, both corners included.
    pub fn set_terrain_rect(&mut self, area: IRect, terrain: &str) -> Result<(), GridError> {
        let terrain = self.map.terrains.id(terrain)?;
        self.edit(area, Effect::NONE, |map, cell| {
            let changed = map.terrain(cell) != terrain;
            map.set_terrain(cell, terrain);
            changed
        })
    }

    /// Says what lies between two cells that share a side. A diagonal has two ways round its corner:
    /// [`Never`](crate::CornerCutting::Never) needs both free of edges, and the other rules one. A
    /// large walker cannot stand across a thin wall.
    ///
    /// ```
    /// # use bevy::prelude::*;
    /// # use bevy_gridpath::prelude::*;
    /// let mut grid = NavGrid::new(2, 1);
    /// grid.set_edge(ivec2(0, 0), ivec2(1, 0), Edge::OneWay)?;
    /// assert!(grid.is_connected(ivec2(0, 0), ivec2(1, 0)));
    /// assert!(!grid.is_connected(ivec2(1, 0), ivec2(0, 0)));
    /// # Ok::<(), GridError>(())
    /// ```
    pub fn set_edge(&mut self, from: IVec2, to: IVec2, edge: Edge) -> Result<(), GridError> {
        self.map.check(area::single(from))?;
        self.map.check(area::single(to))?;
        let side = self.movement().shape().side_between(from, to);
        let side = side.ok_or(GridError::NotNeighbours { from, to })?;
        let (mut effect, area) = (Effect::NONE, IRect::from_corners(from, to));
        for ((cell, side), is_barred) in [(from, side), (to, side.opposite())]
            .into_iter()
            .zip(edge.bars())
        {
            if self.map.set_barred(cell, side, is_barred) {
                effect |= if is_barred {
                    Effect::CLOSED
                } else {
                    Effect::DECREASED
                };
            }
        }
        if effect != Effect::NONE {
            for kind in &mut self.kinds {
                kind.layer.update_sides(&self.map, area);
                kind.layer.update(&self.map, area, |_| {});
            }
            self.journal.push(Edit {
                effect,
                edge: Some([from, to]),
                ..Edit::unknown(area)
            });
        }
        Ok(())
    }

    /// Edits each cell with `apply`, which says whether it changed the cell. `hidden` is the effect
    /// of a change that no graph shows.
    fn edit(
        &mut self,
        area: IRect,
        mut hidden: Effect,
        mut apply: impl FnMut(&mut Map, IVec2) -> bool,
    ) -> Result<(), GridError> {
        let area = area::ordered(area);
        self.map.check(area)?;
        let changed = area::cells(area).filter(|&cell| {
            let changed = apply(&mut self.map, cell);
            if changed && self.map.is_under_obstacle(cell) {
                // No graph shows it, but the obstacle's own entity walks there.
                hidden = Effect::ALL;
            }
            changed
        });
        if let Some(changed) = area::around(changed) {
            self.publish(changed, hidden);
        }
        Ok(())
    }

    /// Brings the graphs in step with the map, and tells readers of the journal.
    pub(super) fn publish(&mut self, area: IRect, mut effect: Effect) {
        let (journal, is_small) = (
            &mut self.journal,
            area::count(area) <= MOST_REMEMBERED_CELLS,
        );
        let mut restores = is_small.then(|| journal.revision());
        for (index, kind) in self.kinds.iter_mut().enumerate() {
            effect |= kind.layer.update(&self.map, area, |change| {
                let cell = (index, change.node.xy());
                if is_small && change.effect().decreased {
                    restores = restores.min(journal.last_as_cheap(cell, change.after));
                } else if is_small {
                    journal.note_rise(cell, change.before);
                }
            });
        }
        journal.push(Edit {
            effect,
            restores,
            ..Edit::unknown(area)
        });
    }

    /// Publishes the cells of a terrain whose ground has changed: one by one if they are few, so
    /// that paths elsewhere are left alone.
    pub(super) fn publish_terrain(&mut self, terrain: TerrainId) {
        let cells = self
            .map
            .addresses()
            .cells()
            .filter(|&cell| self.map.terrain(cell) == terrain);
        let cells: Vec<_> = cells.take(MOST_SINGLE_CELLS + 1).collect();
        if cells.len() > MOST_SINGLE_CELLS {
            return self.publish(self.map.addresses().span(), Effect::NONE);
        }
        for cell in cells {
            let hidden = if self.map.is_under_obstacle(cell) {
                Effect::ALL
            } else {
                Effect::NONE
            };
            self.publish(area::single(cell), hidden);
        }
    }

    /// Adds a link. It replaces any other that leads the same way between its two cells.
    pub fn add_link(&mut self, link: Link) -> Result<(), GridError> {
        for cell in [link.from, link.to] {
            self.map.check(area::single(cell))?;
            if self.is_blocked(cell) {
                return Err(GridError::LinkIntoWall { cell });
            }
        }
        if link.from == link.to {
            return Err(GridError::LinkToItself { cell: link.from });
        }
        if !(0.0..=MAX_LINK_COST).contains(&link.cost) {
            return Err(GridError::BadLinkCost { cost: link.cost });
        }
        if self.map.links.get(link.from, link.to) != Some(&link) {
            for (from, to) in link.ways() {
                self.remove_link(from, to);
            }
            self.map.links.push(link);
            self.relink(link, Some(cost::link_units(link.cost)), Effect::DECREASED);
        }
        Ok(())
    }

    /// Removes the link that leads from one cell to the other, both ways if it has two.
    pub fn remove_link(&mut self, from: IVec2, to: IVec2) -> Option<Link> {
        let link = self.map.links.remove(from, to)?;
        // Another between the same cells may take its place, at a higher cost.
        let mut effect = Effect::CLOSED;
        effect |= Effect::COSTLIER;
        self.relink(link, None, effect);
        Some(link)
    }

    fn relink(&mut self, link: Link, units: Option<u64>, effect: Effect) {
        for (from, to) in link.ways() {
            for kind in &mut self.kinds {
                kind.layer.set_link(from, to, units);
            }
            self.journal.record(area::single(from), effect);
        }
    }

    /// Covers the cells of `area` with one more obstacle.
    pub(crate) fn add_obstacle(&mut self, area: IRect) {
        self.map.count_obstacle(area, 1);
        self.publish(area, Effect::CLOSED);
    }

    pub(crate) fn remove_obstacle(&mut self, area: IRect) {
        self.map.count_obstacle(area, -1);
        self.publish(area, Effect::DECREASED);
    }

    /// Frees the cells of every obstacle, before they are all added again.
    pub(crate) fn clear_obstacles(&mut self) {
        let mut cells: Vec<IVec2> = self.map.obstacles.drain().map(|(cell, _)| cell).collect();
        cells.sort_unstable_by_key(|cell| (cell.y, cell.x));
        for cell in cells {
            self.publish(area::single(cell), Effect::DECREASED);
        }
    }
}
