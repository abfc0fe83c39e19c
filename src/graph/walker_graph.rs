//! One kind of walker's view of the map: its costs, its moves, and where its jumps stop.

use super::barriers::Barriers;
use crate::{
    map::{addresses::Addresses, numbering::Numbering},
    topology::shape::CellShape,
};
use std::collections::BTreeMap;

use bevy::math::{IRect, IVec2};

use super::{
    bitboard::{Bitboard, LineAxis},
    links::Links,
    node::NodeId,
    rules::Rules,
    stops::{Jump, Stops},
};
use crate::{
    map::{
        cells::Map,
        cost,
        cost::{CLOSED, Cost, STRAIGHT},
        journal::Effect,
        profile::{CostSweep, Profile},
    },
    topology::{
        area,
        direction::{Direction, Directions},
    },
};

/// The flag, stored with the cost, of a cell that has a link, an edge near it, or an open neighbour
/// of another cost.
const UNEVEN: u16 = 1 << 15;

/// A cell whose cost an edit changed.
#[derive(Clone, Copy)]
pub struct Change {
    pub node: NodeId,
    pub before: Cost,
    pub after: Cost,
}

impl Change {
    pub fn effect(self) -> Effect {
        match (self.before, self.after) {
            (_, CLOSED) => Effect::CLOSED,
            (before, after) if before == CLOSED || after < before => Effect::DECREASED,
            _ => Effect::COSTLIER,
        }
    }
}

/// One kind of walker's costs and moves. An edit of the map updates only the cells beside it.
#[derive(Clone)]
pub struct Graph {
    pub profile: Profile,
    pub rules: &'static Rules,
    pub numbering: Numbering,
    /// The lengths of a straight step and of a diagonal one.
    lengths: [u64; 2],
    costs: Vec<u16>,
    neighbours: Vec<Directions>,
    /// The closed cells, for each [`LineAxis`].
    closed: [Bitboard; 2],
    stops: Stops,
    /// By rows, the cells that begin a stretch: their cost differs from that to their west, or one of
    /// the two is near an edge.
    seams: Bitboard,
    links: Links,
    barriers: Barriers,
    /// How many open cells have each cost.
    histogram: BTreeMap<Cost, u32>,
    cheapest: Cost,
    open_cells: u64,
    uneven_cells: u64,
    /// Over all open cells, the straight directions in which a jump ends there.
    stop_count: i64,
}

impl Graph {
    pub fn new(map: &Map, profile: Profile) -> Self {
        let diagonal = match map.movement.shape() {
            CellShape::Square => (f64::from(map.diagonal_cost) * STRAIGHT as f64).round() as u64,
            CellShape::Hex => STRAIGHT,
        };
        let mut graph = Self::all_closed(map.numbering, profile, Rules::of(map.movement), diagonal);
        graph.update(map, map.addresses().span(), |_| {});
        if map.has_edges() {
            graph.update_sides(map, map.addresses().span());
        }
        for link in map.links.all() {
            for (from, to) in link.ways() {
                graph.set_link(from, to, Some(cost::link_units(link.cost)));
            }
        }
        graph
    }

    /// A copy whose cells have other nodes.
    pub fn renumbered(&self, numbering: Numbering) -> Self {
        let mut graph =
            Self::all_closed(numbering, self.profile.clone(), self.rules, self.lengths[1]);
        let addresses = self.addresses();
        for floor in addresses.parts(addresses.span()) {
            graph.set_costs(floor, |_, cell| self.cost(self.node_within(cell)), |_| {});
        }
        for cell in addresses.cells().take_while(|_| self.barriers.exist()) {
            graph.set_sides(
                graph.node_within(cell),
                self.barriers.sides(self.node_within(cell)),
            );
        }
        for edge in self.links.all() {
            graph.set_link(
                self.cell(edge.here),
                self.cell(edge.there),
                Some(edge.units),
            );
        }
        graph
    }

    fn all_closed(
        numbering: Numbering,
        profile: Profile,
        rules: &'static Rules,
        diagonal: u64,
    ) -> Self {
        let extent = numbering.extent();
        let rows = Bitboard::new(extent.y, extent.x);
        Self {
            profile,
            rules,
            numbering,
            lengths: [STRAIGHT, diagonal],
            costs: vec![CLOSED; numbering.count()],
            neighbours: vec![Directions::NONE; numbering.count()],
            closed: [rows.clone(), Bitboard::new(extent.x, extent.y)],
            stops: Stops::new(extent),
            seams: rows,
            links: Links::default(),
            barriers: Barriers::new(extent, rules.movement),
            histogram: BTreeMap::new(),
            cheapest: cost::ONE,
            open_cells: 0,
            uneven_cells: 0,
            stop_count: 0,
        }
    }

    /// Reads the cells of `edited` from the map again, and reports each whose cost changed.
    pub fn update(&mut self, map: &Map, edited: IRect, mut report: impl FnMut(Change)) {
        for anchors in self
            .addresses()
            .parts(area::anchors(edited, self.profile.size))
        {
            let mut sweep = CostSweep::new(anchors);
            self.set_costs(
                anchors,
                |profile, cell| sweep.cost(profile, map, cell),
                &mut report,
            );
        }
    }

    /// Reads the edges of `edited` from the map again. Gives the nodes whose barred sides changed.
    pub fn update_sides(&mut self, map: &Map, edited: IRect) -> Vec<NodeId> {
        let anchors = self
            .addresses()
            .parts(area::anchors(edited, self.profile.size));
        let changed = anchors.flat_map(area::cells).filter_map(|cell| {
            let node = self.node_within(cell);
            self.set_sides(node, self.profile.barred(map, cell))
                .then_some(node)
        });
        changed.collect()
    }

    /// Says whether that changes anything.
    pub fn set_sides(&mut self, node: NodeId, sides: Directions) -> bool {
        let differs = self.barriers.sides(node) != sides;
        if differs {
            self.barriers.set_sides(node, sides);
            let cell = area::single(self.cell(node));
            // Also in the spare room, which the grid may grow into.
            let inside = IRect {
                min: IVec2::ONE,
                max: self.extent() - 2,
            };
            for place in area::cells(area::widened(area::single(node.xy()), 1).intersect(inside)) {
                self.barriers.derive(NodeId::at(place));
            }
            // A cell's stretch also depends on whether the one to its west is near an edge.
            self.derive_around(area::widened(cell, 1));
        }
        differs
    }

    pub fn set_cost(&mut self, node: NodeId, cost: Cost) {
        self.set_costs(area::single(self.cell(node)), |_, _| cost, |_| {});
    }

    fn set_costs(
        &mut self,
        anchors: IRect,
        mut cost: impl FnMut(&Profile, IVec2) -> Cost,
        mut report: impl FnMut(Change),
    ) {
        // Neighbouring cells mostly change alike, so the histogram takes them in batches.
        let mut batch = (CLOSED, CLOSED, 0);
        area::cells(anchors).for_each(|cell| {
            let node = self.node_within(cell);
            let (before, after) = (self.cost(node), cost(&self.profile, cell));
            if before == after {
                return;
            }
            let index = self.index(node);
            self.costs[index] = self.costs[index] & UNEVEN | after;
            if (batch.0, batch.1) != (before, after) {
                self.recount(std::mem::replace(&mut batch, (before, after, 0)));
            }
            batch.2 += 1;
            report(Change {
                node,
                before,
                after,
            });
        });
        if batch.2 > 0 {
            self.recount(batch);
            self.cheapest = *self.histogram.keys().next().unwrap_or(&cost::ONE);
            self.derive_around(anchors);
        }
    }

    fn derive_around(&mut self, cells: IRect) {
        if let Some(beside) = self.addresses().clip(area::widened(cells, 1)) {
            area::cells(self.nodes_of(beside)).for_each(|place| self.derive(NodeId::at(place)));
        }
    }

    /// Adds, reprices or removes one way of a link. Both cells are in bounds.
    pub fn set_link(&mut self, from: IVec2, to: IVec2, units: Option<u64>) -> [NodeId; 2] {
        let ends = [from, to].map(|cell| self.node_within(cell));
        self.links.set(ends[0], ends[1], units);
        ends.into_iter().for_each(|end| self.derive(end));
        ends
    }

    fn recount(&mut self, (before, after, cells): (Cost, Cost, u32)) {
        if let Some(count) = self.histogram.get_mut(&before) {
            *count -= cells;
            self.open_cells -= u64::from(cells);
            if *count == 0 {
                self.histogram.remove(&before);
            }
        }
        if after != CLOSED {
            *self.histogram.entry(after).or_default() += cells;
            self.open_cells += u64::from(cells);
        }
    }

    /// Works out everything about a cell that follows from its cost and its neighbours' costs.
    #[inline]
    fn derive(&mut self, node: NodeId) {
        let (index, cost) = (self.index(node), self.cost(node));
        let [below, level, above] = self
            .rows_around(index)
            .map(|middle| &self.costs[middle - 1..middle + 2]);
        let around = [
            level[2], above[2], above[1], above[0], level[0], below[0], below[1], below[2],
        ]
        .map(|cell| cell & !UNEVEN);
        let open = Directions::such_that(|step| around[step.index()] != CLOSED);
        let alike = Directions::such_that(|step| around[step.index()] == cost);
        let linked = !self.links.is_empty() && self.links.touching(node).next().is_some();
        let is_near_edge = self.is_near_edge(node);
        let uneven = cost != CLOSED && (open != alike || linked || is_near_edge);

        self.uneven_cells += u64::from(uneven);
        self.uneven_cells -= u64::from(self.is_uneven(node));
        self.costs[index] = cost | if uneven { UNEVEN } else { 0 };
        self.neighbours[index] = open;
        let (x, y) = (node.x(), node.y());
        self.closed[0].set(y, x, cost == CLOSED);
        self.closed[1].set(x, y, cost == CLOSED);
        let follows_edge = is_near_edge || self.is_near_edge(node.step(Direction::WEST));
        self.seams
            .set(y, x, !alike.has(Direction::WEST) || follows_edge);
        let stops = if uneven {
            Directions::ALL
        } else {
            self.rules.forced(open)
        };
        self.stop_count += self.stops.set(node, (cost != CLOSED).then_some(stops));
    }

    #[inline]
    pub fn addresses(&self) -> Addresses {
        self.numbering.addresses
    }

    #[inline]
    pub fn shape(&self) -> CellShape {
        self.rules.movement.shape()
    }

    /// The width and height in nodes, borders included.
    #[inline]
    pub fn extent(&self) -> IVec2 {
        self.numbering.extent()
    }

    #[inline]
    pub fn node(&self, cell: IVec2) -> Option<NodeId> {
        NodeId::of(&self.numbering, cell)
    }

    /// The node of a cell known to be in bounds.
    #[inline]
    pub fn node_within(&self, cell: IVec2) -> NodeId {
        debug_assert!(self.addresses().contains(cell));
        NodeId::at(self.numbering.place(cell))
    }

    /// The rectangle of nodes for one of cells that are in bounds.
    #[inline]
    pub fn nodes_of(&self, cells: IRect) -> IRect {
        IRect {
            min: self.numbering.place(cells.min),
            max: self.numbering.place(cells.max),
        }
    }

    #[inline]
    pub fn cell(&self, node: NodeId) -> IVec2 {
        self.numbering.cell(node.xy())
    }

    /// Numbers the nodes row by row.
    #[inline]
    pub fn index(&self, node: NodeId) -> usize {
        self.numbering.index(node.xy())
    }

    #[inline]
    fn rows_around(&self, index: usize) -> [usize; 3] {
        let width = self.extent().x as usize;
        [index - width, index, index + width]
    }

    pub fn bytes(&self) -> usize {
        let boards = self.closed.iter().chain([&self.seams]).map(Bitboard::bytes);
        size_of_val(&*self.costs)
            + size_of_val(&*self.neighbours)
            + boards.sum::<usize>()
            + self.stops.bytes()
            + self.barriers.bytes()
    }

    pub fn node_count(&self) -> usize {
        self.costs.len()
    }

    #[inline]
    pub fn cost(&self, node: NodeId) -> Cost {
        self.costs[self.index(node)] & !UNEVEN
    }

    #[inline]
    pub fn is_open(&self, node: NodeId) -> bool {
        !self.closed[0].get(node.y(), node.x())
    }

    pub fn is_walkable(&self, cell: IVec2) -> bool {
        self.node(cell).is_some_and(|node| self.is_open(node))
    }

    /// Whether the steps from a cell are the same, at the same costs, in another state of this graph.
    #[inline]
    pub fn is_alike_around(&self, other: &Self, node: NodeId) -> bool {
        self.barriers.at(node) == other.barriers.at(node)
            && self
                .rows_around(self.index(node))
                .into_iter()
                .all(|middle| {
                    let [ours, theirs] = [self, other].map(|it| &it.costs[middle - 1..middle + 2]);
                    (0..3).fold(0, |differ, at| differ | ours[at] ^ theirs[at]) & !UNEVEN == 0
                })
    }

    /// Whether the cell has a link, an edge near it, or an open neighbour of another cost.
    #[inline]
    pub fn is_uneven(&self, node: NodeId) -> bool {
        self.costs[self.index(node)] & UNEVEN != 0
    }

    #[inline]
    pub fn open_neighbours(&self, node: NodeId) -> Directions {
        self.neighbours[self.index(node)]
    }

    #[inline]
    pub fn moves(&self, node: NodeId) -> Directions {
        self.rules.moves(self.open_neighbours(node)) & !self.barriers.at(node).barred
    }

    /// The neighbours from which a step leads to `node`.
    #[inline]
    pub fn moves_into(&self, node: NodeId) -> Directions {
        self.rules.moves(self.open_neighbours(node)) & !self.barriers.inward(node)
    }

    #[inline]
    pub fn barriers(&self) -> &Barriers {
        &self.barriers
    }

    #[inline]
    pub fn is_near_edge(&self, node: NodeId) -> bool {
        self.barriers.at(node).is_near
    }

    /// Whether some link or step cannot be taken back.
    pub fn has_one_way(&self) -> bool {
        self.links.has_one_way() || self.barriers.has_one_way()
    }

    #[inline]
    pub fn length(&self, direction: Direction) -> u64 {
        self.lengths[usize::from(direction.is_diagonal())]
    }

    #[inline]
    pub fn diagonal_length(&self) -> u64 {
        self.lengths[1]
    }

    #[inline]
    pub fn closed(&self, axis: LineAxis) -> &Bitboard {
        &self.closed[axis as usize]
    }

    /// Jumps in a straight direction, to the next cell that is closed, uneven or a jump point.
    #[inline(always)]
    pub fn jump(&self, from: NodeId, direction: Direction) -> Jump {
        self.stops.jump(from, direction)
    }

    /// The first and last x of the stretch of one cost in which an open node lies.
    #[inline]
    pub fn stretch(&self, node: NodeId) -> (i32, i32) {
        let (x, y) = (node.x(), node.y());
        (self.seams.previous(y, x), self.seams.next(y, x + 1) - 1)
    }

    #[inline]
    pub fn links(&self) -> &Links {
        &self.links
    }

    #[inline]
    pub fn cheapest(&self) -> Cost {
        self.cheapest
    }

    /// Each cost, with the number of open cells that have it.
    pub fn cost_histogram(&self) -> impl Iterator<Item = (Cost, u32)> {
        self.histogram.iter().map(|(&cost, &cells)| (cost, cells))
    }

    #[inline]
    pub fn has_one_cost(&self) -> bool {
        self.histogram.len() <= 1
    }

    pub fn open_cells(&self) -> u64 {
        self.open_cells
    }

    /// How many open cells a straight jump passes on average, if it meets no wall.
    pub fn mean_jump(&self) -> u64 {
        Direction::STRAIGHT.len() as u64 * self.open_cells / self.stop_count.max(1) as u64
    }

    /// The greatest number that divides all costs.
    pub fn cost_divisor(&self) -> u64 {
        let gcd = |mut a: Cost, &(mut b): &Cost| {
            while b > 0 {
                (a, b) = (b, a % b);
            }
            a
        };
        self.histogram.keys().fold(self.cheapest, gcd).into()
    }

    pub fn uneven_cells(&self) -> u64 {
        self.uneven_cells
    }
}
