//! One kind of walker's view of the map: its costs, its moves, and where its jumps stop.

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

/// The flag, stored with the cost, of a cell that has a link, or an open neighbour of another cost.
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
    bounds: IRect,
    /// The cell of node (0, 0).
    offset: IVec2,
    stride: usize,
    /// The lengths of a straight step and of a diagonal one.
    lengths: [u64; 2],
    costs: Vec<u16>,
    neighbours: Vec<Directions>,
    /// The closed cells, for each [`LineAxis`].
    closed: [Bitboard; 2],
    stops: Stops,
    /// By rows, the cells whose cost differs from that of the cell to their west.
    seams: Bitboard,
    links: Links,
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
        let bounds = map.bounds();
        let padded = map.size().as_ivec2() + 2;
        let rows = Bitboard::new(padded.y, padded.x);
        let columns = Bitboard::new(padded.x, padded.y);
        let diagonal = (f64::from(map.diagonal_cost) * STRAIGHT as f64).round() as u64;
        let mut graph = Self {
            profile,
            rules: Rules::of(map.movement),
            bounds,
            offset: bounds.min - 1,
            stride: padded.x as usize,
            lengths: [STRAIGHT, diagonal],
            costs: vec![CLOSED; padded.element_product() as usize],
            neighbours: vec![Directions(0); padded.element_product() as usize],
            closed: [rows.clone(), columns],
            stops: Stops::new(padded),
            seams: rows,
            links: Links::default(),
            histogram: BTreeMap::new(),
            cheapest: cost::ONE,
            open_cells: 0,
            uneven_cells: 0,
            stop_count: 0,
        };
        graph.update(map, bounds, |_| {});
        for link in &map.links {
            for (from, to) in link.ways() {
                graph.set_link(from, to, Some(cost::link_units(link.cost)));
            }
        }
        graph
    }

    /// Reads the cells of `edited` from the map again, and reports each whose cost changed.
    pub fn update(&mut self, map: &Map, edited: IRect, report: impl FnMut(Change)) {
        if let Some(anchors) = area::overlap(area::anchors(edited, self.profile.size), self.bounds)
        {
            let mut sweep = CostSweep::new(anchors);
            self.set_costs(
                anchors,
                |profile, cell| sweep.cost(profile, map, cell),
                report,
            );
        }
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
            let beside = area::widened(anchors, 1).intersect(self.bounds);
            area::cells(beside).for_each(|cell| self.derive(self.node_within(cell)));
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
        let [below, level, above] = [index - self.stride, index, index + self.stride]
            .map(|middle| &self.costs[middle - 1..middle + 2]);
        let around = [
            level[2], above[2], above[1], above[0], level[0], below[0], below[1], below[2],
        ]
        .map(|cell| cell & !UNEVEN);
        let open = Directions::such_that(|step| around[step.index()] != CLOSED);
        let alike = Directions::such_that(|step| around[step.index()] == cost);
        let linked = !self.links.is_empty() && self.links.touching(node).next().is_some();
        let uneven = cost != CLOSED && (open != alike || linked);

        self.uneven_cells += u64::from(uneven);
        self.uneven_cells -= u64::from(self.is_uneven(node));
        self.costs[index] = cost | if uneven { UNEVEN } else { 0 };
        self.neighbours[index] = open;
        let (x, y) = (node.x(), node.y());
        self.closed[0].set(y, x, cost == CLOSED);
        self.closed[1].set(x, y, cost == CLOSED);
        self.seams.set(y, x, !alike.has(Direction::WEST));
        let stops = if uneven {
            Directions::ALL
        } else {
            self.rules.forced(open)
        };
        self.stop_count += self.stops.set(node, (cost != CLOSED).then_some(stops));
    }

    #[inline]
    pub fn bounds(&self) -> IRect {
        self.bounds
    }

    /// The cell of node (0, 0).
    #[inline]
    pub fn offset(&self) -> IVec2 {
        self.offset
    }

    /// The width and height in nodes, border included.
    #[inline]
    pub fn extent(&self) -> IVec2 {
        self.bounds.size() + 3
    }

    #[inline]
    pub fn node(&self, cell: IVec2) -> Option<NodeId> {
        self.bounds.contains(cell).then(|| self.node_within(cell))
    }

    /// The node of a cell known to be in bounds.
    #[inline]
    pub fn node_within(&self, cell: IVec2) -> NodeId {
        debug_assert!(self.bounds.contains(cell));
        NodeId::new(cell.x - self.offset.x, cell.y - self.offset.y)
    }

    #[inline]
    pub fn cell(&self, node: NodeId) -> IVec2 {
        node.xy() + self.offset
    }

    /// Numbers the nodes row by row.
    #[inline]
    pub fn index(&self, node: NodeId) -> usize {
        node.y() as usize * self.stride + node.x() as usize
    }

    pub fn bytes(&self) -> usize {
        let boards = self.closed.iter().chain([&self.seams]).map(Bitboard::bytes);
        size_of_val(&*self.costs)
            + size_of_val(&*self.neighbours)
            + boards.sum::<usize>()
            + self.stops.bytes()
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

    /// Whether a cell and its neighbours cost the same in another state of this graph.
    #[inline]
    pub fn is_alike_around(&self, other: &Self, node: NodeId) -> bool {
        let index = self.index(node);
        [index - self.stride, index, index + self.stride]
            .into_iter()
            .all(|middle| {
                let [ours, theirs] = [self, other].map(|it| &it.costs[middle - 1..middle + 2]);
                (0..3).fold(0, |differ, at| differ | ours[at] ^ theirs[at]) & !UNEVEN == 0
            })
    }

    /// Whether the cell has a link, or an open neighbour of another cost.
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
        self.rules.moves(self.open_neighbours(node))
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
