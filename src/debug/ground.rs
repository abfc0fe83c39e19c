//! Turns cells into strokes: outlines and hatching, merged into long lines.

use crate::{
    map::cells::Map,
    topology::{
        direction::{Direction, Directions},
        shape::CellShape,
    },
};
use bevy::prelude::*;

use super::{colours, settings::GridPathDebug};
use crate::{grid::walker_view::WalkerView, map::cost, topology::area};

/// From a cell's centre to its side, in cells.
const SIDE: f32 = 0.5;
/// From a cell's centre to the outline of its region, which keeps clear of that of the walls.
const INSIDE: f32 = 0.375;
/// From a cell's centre to the tip of the arrowhead of an edge that leads into it.
const ARROW_TIP: f32 = 0.25;
const HATCH_ALPHA: f32 = 0.4;

/// A straight line in cell space.
pub struct Stroke {
    pub from: Vec2,
    pub to: Vec2,
    pub colour: Color,
}

/// The strokes of these cells. Those of neighbouring areas join up.
pub fn strokes(walker: WalkerView, cells: IRect, parts: &GridPathDebug) -> Vec<Stroke> {
    let (grid, graph) = (walker.grid, &walker.layer.graph);
    let open = |cell| graph.node(cell).filter(|&node| graph.is_open(node));
    let mut list = StrokeList {
        cells,
        shape: graph.shape(),
        strokes: Vec::new(),
    };
    if parts.costs {
        let cost = |cell| Some(graph.cost(open(cell)?)).filter(|&cost| cost != cost::ONE);
        let costs = Patches::new(cells, cost, colours::of_cost);
        list.hatch(&costs, ivec2(1, -1));
        list.outline(&costs, SIDE);
    }
    if parts.walls {
        let closed = |cell| match open(cell) {
            _ if grid.is_blocked(cell) => Some(colours::WALL),
            None if grid.map.contains(cell) => Some(colours::CLOSED),
            _ => None,
        };
        let walls = Patches::new(cells, closed, |colour| colour);
        list.hatch(&walls, IVec2::ONE);
        list.outline(&walls, SIDE);
        list.edges(&grid.map);
    }
    if parts.regions {
        let region = |cell| Some(walker.layer.regions.id(walker.graph(), open(cell)?));
        list.outline(&Patches::new(cells, region, colours::of_region), INSIDE);
    }
    list.strokes
}

/// What kind of patch each cell of an area, and of the ring around it, belongs to.
struct Patches<K> {
    area: IRect,
    kinds: Vec<Option<K>>,
    colour: fn(K) -> Color,
}

impl<K: Copy> Patches<K> {
    fn new(cells: IRect, kind: impl Fn(IVec2) -> Option<K>, colour: fn(K) -> Color) -> Self {
        let area = area::widened(cells, 1);
        let kinds = area::cells(area).map(kind).collect();
        Self {
            area,
            kinds,
            colour,
        }
    }

    fn at(&self, cell: IVec2) -> Option<K> {
        self.kinds[area::index(self.area, cell)]
    }
}

struct StrokeList {
    cells: IRect,
    shape: CellShape,
    strokes: Vec<Stroke>,
}

impl StrokeList {
    fn hatch<K: Copy>(&mut self, patches: &Patches<K>, along: IVec2) {
        let half = match self.shape {
            CellShape::Square => along.as_vec2() * SIDE,
            // From corner to corner, or from side to side.
            CellShape::Hex => along.as_vec2() / if along.x == along.y { 3.0 } else { 2.0 },
        };
        for cell in in_lines(self.cells, along) {
            if let Some(kind) = patches.at(cell) {
                let colour = (patches.colour)(kind).with_alpha(HATCH_ALPHA);
                self.add(cell.as_vec2() - half, cell.as_vec2() + half, colour);
            }
        }
    }

    /// Draws around each patch, `reach` from the centres of its outermost cells.
    fn outline<K: Copy + PartialEq>(&mut self, patches: &Patches<K>, reach: f32) {
        if self.shape == CellShape::Hex {
            for (cell, kind) in area::cells(self.cells).filter_map(|it| Some((it, patches.at(it)?)))
            {
                for side in
                    Directions::HEX.filter(|side| patches.at(cell + side.offset()) != Some(kind))
                {
                    let [from, to] = self.side(cell, side, reach);
                    self.add(from, to, (patches.colour)(kind));
                }
            }
            return;
        }
        for outwards in [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y] {
            let along = outwards.perp();
            for cell in in_lines(self.cells, along) {
                let Some(kind) = patches.at(cell) else {
                    continue;
                };
                let same = |step: IVec2| patches.at(cell + step) == Some(kind);
                if same(outwards) {
                    continue;
                }
                let end = |way: IVec2| {
                    let length = match (same(way), same(way + outwards)) {
                        (false, _) => reach,
                        (true, false) => SIDE,
                        (true, true) => 1.0 - reach,
                    };
                    cell.as_vec2() + outwards.as_vec2() * reach + way.as_vec2() * length
                };
                self.add(end(-along), end(along), (patches.colour)(kind));
            }
        }
    }

    /// Draws a line for a thin wall, and for a one-way edge an arrowhead that points across it.
    fn edges(&mut self, map: &Map) {
        for cell in area::cells(self.cells) {
            for side in map.barred(cell) {
                let [from, to] = self.side(cell, side, SIDE);
                if !map.walled(cell).has(side) {
                    let tip = cell.as_vec2() + side.offset().as_vec2() * ARROW_TIP;
                    self.add(from, tip, colours::LINK);
                    self.add(tip, to, colours::LINK);
                } else if side.index() < side.opposite().index() {
                    self.add(from, to, colours::WALL);
                }
            }
        }
    }

    /// The ends of a side of a cell, moved to `reach` from its centre.
    fn side(&self, cell: IVec2, side: Direction, reach: f32) -> [Vec2; 2] {
        self.shape
            .ends_of(side)
            .map(|end| cell.as_vec2() + self.shape.to_cell_space(end) * reach / SIDE)
    }

    /// Lengthens the last stroke if this one continues it.
    fn add(&mut self, from: Vec2, to: Vec2, colour: Color) {
        match self.strokes.last_mut() {
            Some(last)
                if (last.to, last.colour) == (from, colour)
                    && (last.to - last.from).perp_dot(to - from) == 0.0 =>
            {
                last.to = to;
            }
            _ => self.strokes.push(Stroke { from, to, colour }),
        }
    }
}

/// Every cell of the area, line after line in one direction.
fn in_lines(cells: IRect, along: IVec2) -> impl Iterator<Item = IVec2> {
    let starts = area::cells(cells).filter(move |&cell| !cells.contains(cell - along));
    starts.flat_map(move |start| {
        let line = (0..).map(move |steps| start + along * steps);
        line.take_while(move |&cell| cells.contains(cell))
    })
}
