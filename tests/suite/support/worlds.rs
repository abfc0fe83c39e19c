//! What random grids have besides square cells on one floor.

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use super::{Floors, HEX, Random, cells, sides, single};

/// What all the grids of a case have. Each kind often has what the kinds before it have, too.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum WorldKind {
    Plain,
    Edges,
    Hexes,
    Floors,
    Growing,
}

impl WorldKind {
    pub const ALL: [Self; 5] = [
        Self::Plain,
        Self::Edges,
        Self::Hexes,
        Self::Floors,
        Self::Growing,
    ];
}

impl Random {
    /// A plain world draws no number for this.
    fn has(&mut self, kind: WorldKind) -> bool {
        self.world == kind || (self.world > kind && self.one_in(3))
    }

    /// Gives a plain grid what this kind of world has.
    pub fn vary(&mut self, mut grid: NavGrid) -> NavGrid {
        self.most_side = grid.size().max_element() * 5 / 4 + 12;
        if self.has(WorldKind::Hexes) {
            let orientation = self.pick(&[HexOrientation::Pointy, HexOrientation::Flat]);
            let regular = vec2(1.0, 2.0 / 3.0_f32.sqrt());
            let size = if orientation == HexOrientation::Flat {
                regular.yx()
            } else {
                regular
            };
            grid = grid
                .with_movement(HEX)
                .with_layout(GridLayout::hex(orientation, size));
        }
        if self.has(WorldKind::Floors) {
            grid = grid.with_floors(self.u32(2..=3), 2.0);
            self.build_upper_floors(&mut grid);
        }
        self.has_edges = self.has(WorldKind::Edges);
        if self.has_edges {
            let count = Floors::from(&grid).cells().count() * self.pick(&[0, 1, 4, 15, 40]) / 100;
            (0..count).for_each(|_| self.set_edges(&mut grid, 1));
            (0..self.u32(..6)).for_each(|_| self.set_edges(&mut grid, self.most_side));
        }
        if self.world == WorldKind::Growing {
            (0..self.u32(..3)).for_each(|_| self.grow(&mut grid));
        }
        grid
    }

    fn build_upper_floors(&mut self, grid: &mut NavGrid) {
        let floors = Floors::from(&*grid);
        for floor in 1..floors.count {
            let (area, walls) = (floors.floor(floor), self.pick(&[0, 5, 25]));
            for cell in cells(area) {
                grid.set_blocked(cell, self.u32(..100) < walls).unwrap();
            }
            grid.set_cost_rect(self.rect(area, area.size() + 1), self.cost())
                .unwrap();
            for _ in 0..self.pick(&[0, 1, 2, 4, 4]) {
                let top = self.cell(area);
                let foot = self.cell(single(top).inflate(3).intersect(area)) - floors.lift(1);
                for end in [foot, top] {
                    grid.set_blocked(end, false).unwrap();
                }
                grid.add_link(Link::two_way(foot, top, self.pick(&[0.5, 4.0])).walked())
                    .unwrap();
            }
        }
    }

    /// Two cells that share a side, unless the second is outside the grid.
    pub fn side(&mut self, grid: &NavGrid) -> [IVec2; 2] {
        let from = self.cell(grid);
        [from, from + self.pick(sides(grid.movement()))]
    }

    /// A run of up to `most` equal edges, such as a fence or a ledge.
    fn set_edges(&mut self, grid: &mut NavGrid, most: u32) {
        let ([first, second], floors) = (self.side(grid), Floors::from(&*grid));
        let edge = self.pick(&[
            Edge::Wall,
            Edge::Wall,
            Edge::OneWay,
            Edge::OneWay,
            Edge::Open,
        ]);
        let (across, along) = (
            second - first,
            if first.y == second.y {
                IVec2::Y
            } else {
                IVec2::X
            },
        );
        for from in (0..self.u32(1..=most)).map(|done| first + along * done as i32) {
            // A fence between hexes zigzags.
            let zigzags = grid.movement() == HEX && most > 1;
            let is_next = |&&side: &&IVec2| zigzags && (side - across).abs() == along;
            let zigzag = sides(HEX).iter().filter(is_next);
            for to in zigzag.chain([&across]).map(|side| from + side) {
                if floors.contains(from) && floors.contains(to) {
                    grid.set_edge(from, to, edge).unwrap();
                }
            }
        }
    }

    /// Adds land on one side or on two.
    fn grow(&mut self, grid: &mut NavGrid) {
        let room = self.most_side.saturating_sub(grid.size().max_element()) as i32;
        let margin = self.pick(&[1, 1, 3, room]).min(room);
        let (bounds, shift) = (
            grid.bounds(),
            self.cell(single(IVec2::ZERO).inflate(margin)),
        );
        let area = IRect::from_corners(bounds.min + shift, bounds.max + shift);
        let ground = [Ground::OPEN, Ground::Closed, Ground::Cost(self.cost())];
        grid.grow_with(area, self.pick(&ground)).unwrap();
    }

    /// Sometimes makes an edit that only this kind of world has, and says so.
    pub fn edit_world(&mut self, grid: &mut NavGrid) -> bool {
        if self.world == WorldKind::Growing && self.one_in(3) {
            self.grow(grid);
        } else if self.has_edges && self.bool() {
            let most = self.pick(&[1, 1, 4, self.most_side]);
            self.set_edges(grid, most);
        } else if self.has_edges && self.one_in(3) {
            let is_barred = |it: &[IVec2; 2]| grid.edge(it[0], it[1]) == Some(Edge::Wall);
            let found = (0..200).map(|_| self.side(grid)).find(is_barred);
            if let Some([from, to]) = found {
                grid.set_edge(from, to, Edge::Open).unwrap();
            }
        } else {
            return false;
        }
        true
    }
}
