//! Which cells reach each other by steps that can be taken back, in a form that is quick to repair.
//!
//! The graph is cut into tiles, which are gathered into ever larger blocks. Each square knows its
//! connected pieces. After an edit one tile is read again, and each block around it is joined again
//! only if the rim of the square below has changed.

pub mod rim;
mod squares;

use crate::topology::{area, shape::CellShape};
use bevy::math::IRect;
use std::{collections::VecDeque, task::Poll};

use bevy::math::{IVec2, ivec2};

use self::{
    rim::{Joiner, Piece, Rim},
    squares::{BLOCK_SIDE, Block, LabelledTile, TILE_SIDE},
};
use super::{node::NodeId, walker_graph::Graph};
use crate::{topology::direction::Directions, work::budget::WorkBudget};

/// The work of a square with no parts, and the parts that add a step to it.
const STEPS_PER_SQUARE: u64 = 8;
const PARTS_PER_STEP: u64 = 4;
/// About what a tile costs, with its share of the blocks around it.
const STEPS_PER_TILE: u64 = 64;
/// No square has more pieces than this for each cell along its side.
const PIECES_PER_SIDE_CELL: u32 = TILE_SIDE as u32 + 3;

/// A piece, by a number that no other piece of any square has.
pub type PieceId = u32;

#[derive(Clone)]
pub struct Labels {
    /// From the tiles up to one square that holds everything.
    tiers: Vec<Tier>,
    tiles: Vec<LabelledTile>,
    joiner: Joiner,
}

/// The squares of one size. Its lists grow as the squares are first made, which is in order.
#[derive(Clone)]
struct Tier {
    size: IVec2,
    first_id: PieceId,
    ids_per_square: u32,
    rims: Vec<Rim>,
    /// Empty for the tiles.
    blocks: Vec<Block>,
    due: VecDeque<u32>,
    is_due: Vec<bool>,
}

impl Tier {
    #[inline]
    fn index(&self, place: IVec2) -> usize {
        (place.y * self.size.x + place.x) as usize
    }

    fn place(&self, index: usize) -> IVec2 {
        ivec2(index as i32 % self.size.x, index as i32 / self.size.x)
    }

    #[inline]
    fn id(&self, place: IVec2, piece: Piece) -> PieceId {
        self.first_id + self.index(place) as u32 * self.ids_per_square + piece
    }

    fn make_due(&mut self, place: IVec2) {
        let index = self.index(place);
        if !std::mem::replace(&mut self.is_due[index], true) {
            self.due.push_back(index as u32);
        }
    }
}

impl Labels {
    /// Labels in which every square is due.
    pub fn new(graph: &Graph) -> Self {
        let (mut tiers, mut side, mut first_id) = (Vec::<Tier>::new(), TILE_SIDE, 0);
        while tiers.last().is_none_or(|top| top.size != IVec2::ONE) {
            let size = (graph.extent() + (side - 1)) / side;
            let (count, ids_per_square) = (
                size.element_product() as u32,
                side as u32 * PIECES_PER_SIDE_CELL,
            );
            tiers.push(Tier {
                size,
                first_id,
                ids_per_square,
                rims: Vec::with_capacity(count as usize),
                blocks: Vec::new(),
                due: (0..count).collect(),
                is_due: vec![true; count as usize],
            });
            first_id += count * ids_per_square;
            side *= BLOCK_SIDE;
        }
        Self {
            tiles: Vec::with_capacity(tiers[0].due.len()),
            tiers,
            joiner: Joiner::default(),
        }
    }

    /// About the steps that [`Self::repair`] takes. Zero only if no square is due.
    pub fn price(&self) -> u64 {
        let due = self.tiers.iter().map(|tier| tier.due.len() as u64);
        due.sum::<u64>() * STEPS_PER_TILE
    }

    /// Whether every tile has been read at least once.
    pub fn has_read_all(&self) -> bool {
        self.tiles.len() == self.tiers[0].is_due.len()
    }

    /// Takes note that a cell opened or closed, which the graph already shows.
    pub fn flipped(&mut self, graph: &Graph, node: NodeId, is_alone: bool) {
        let index = self.tiers[0].index(tile_of(node));
        let within = node.xy() % TILE_SIDE;
        let is_inner = within.min_element() > 0 && within.max_element() < TILE_SIDE - 1;
        let is_plain = graph.shape() == CellShape::Square && !graph.is_near_edge(node);
        if !(is_alone
            && is_inner
            && is_plain
            && (self.tiers[0].is_due[index] || leaves_pieces(graph, &self.tiles[index], node)))
        {
            self.outdate(node);
        }
    }

    /// Makes every tile due that has the node.
    pub fn outdate(&mut self, node: NodeId) {
        let tiles = IRect {
            min: (node.xy() - 1) / TILE_SIDE,
            max: tile_of(node),
        };
        area::cells(tiles).for_each(|place| self.tiers[0].make_due(place));
    }

    /// Makes the squares that are due again, from the bottom up.
    pub fn repair(&mut self, graph: &Graph, budget: &mut WorkBudget) -> Poll<()> {
        for height in 0..self.tiers.len() {
            let (below, rest) = self.tiers.split_at_mut(height);
            let (tier, above) = rest.split_first_mut().expect("the height is in range");
            while let Some(&index) = tier.due.front() {
                if budget.is_spent() {
                    return Poll::Pending;
                }
                let (index, joiner) = (index as usize, &mut self.joiner);
                let place = tier.place(index);
                tier.due.pop_front();
                tier.is_due[index] = false;
                joiner.clear();
                let parts = if let Some(below) = below.last() {
                    let rim_at = |within| {
                        let inner: IVec2 = place * BLOCK_SIDE + within;
                        (inner.cmplt(below.size).all()).then(|| &below.rims[below.index(inner)])
                    };
                    put(&mut tier.blocks, index, Block::join(rim_at, joiner)).parts()
                } else {
                    put(
                        &mut self.tiles,
                        index,
                        LabelledTile::read(graph, place, joiner),
                    )
                    .parts()
                };
                budget.spend(STEPS_PER_SQUARE + parts as u64 / PARTS_PER_STEP);
                if tier.rims.get(index) != Some(&joiner.rim) {
                    put(&mut tier.rims, index, joiner.rim.clone());
                    if let Some(above) = above.first_mut() {
                        above.make_due(place / BLOCK_SIDE);
                    }
                }
            }
        }
        Poll::Ready(())
    }

    /// The pieces that hold an open cell, from that of its tile up to the whole of its component.
    #[inline]
    fn pieces_around(&self, node: NodeId) -> impl Iterator<Item = PieceId> {
        let mut place = tile_of(node);
        let mut piece = self.tiles[self.tiers[0].index(place)].piece(node);
        self.tiers.iter().map_while(move |tier| {
            if !tier.blocks.is_empty() {
                let inner = place;
                place = (place.as_uvec2() / BLOCK_SIDE as u32).as_ivec2();
                piece = tier.blocks[tier.index(place)].piece(inner, piece?);
            }
            Some(tier.id(place, piece?))
        })
    }

    /// The component of an open cell: all the cells that it reaches without a link.
    #[inline]
    pub fn component(&self, node: NodeId) -> PieceId {
        let whole = self.pieces_around(node).last();
        whole.expect("an open cell has a piece")
    }

    /// The lowest, leftmost cell of a component.
    pub fn first_cell(&self, graph: &Graph, component: PieceId) -> Option<NodeId> {
        let height = self
            .tiers
            .iter()
            .rposition(|tier| tier.first_id <= component)?;
        let (tier, number) = (&self.tiers[height], component - self.tiers[height].first_id);
        self.first_cell_of(
            graph,
            height,
            tier.place((number / tier.ids_per_square) as usize),
            &[number % tier.ids_per_square],
        )
    }

    /// The same for some pieces of one square. It reads only the lowest row of squares that has any.
    fn first_cell_of(
        &self,
        graph: &Graph,
        height: usize,
        place: IVec2,
        pieces: &[Piece],
    ) -> Option<NodeId> {
        let index = self.tiers[height].index(place);
        let Some(block) = self.tiers[height].blocks.get(index) else {
            let (tile, is_wanted) = (&self.tiles[index], |piece| {
                pieces.binary_search(&piece).is_ok()
            });
            return tile
                .open_runs(graph, place)
                .map(|it| it.0)
                .find(|&first| tile.piece(first).is_some_and(is_wanted));
        };
        let first_in = |within| {
            let inner = place * BLOCK_SIDE + within;
            let pieces = Some(block.inner_pieces(inner, pieces)).filter(|it| !it.is_empty())?;
            self.first_cell_of(graph, height - 1, inner, &pieces)
        };
        (0..BLOCK_SIDE).find_map(|y| (0..BLOCK_SIDE).filter_map(|x| first_in(ivec2(x, y))).min())
    }

    /// Whether two open cells are on one component. For near cells, small squares decide it.
    #[inline]
    pub fn share_component(&self, a: NodeId, b: NodeId) -> bool {
        let mut pairs = self.pieces_around(a).zip(self.pieces_around(b));
        pairs.any(|(a, b)| a == b)
    }

    /// Visits the first cell and the number of cells of each piece of each tile.
    pub fn each_tile_piece(&self, graph: &Graph, mut visit: impl FnMut(NodeId, u32)) {
        let mut pieces = Vec::new();
        for (index, tile) in self.tiles.iter().enumerate() {
            pieces.resize(tile.parts(), None);
            for (first, cells) in tile.open_runs(graph, self.tiers[0].place(index)) {
                let piece = tile.piece(first).expect("an open cell has a piece");
                pieces[piece as usize].get_or_insert((first, 0)).1 += cells;
            }
            for (first, cells) in pieces.drain(..).flatten() {
                visit(first, cells);
            }
        }
    }
}

#[inline]
fn tile_of(node: NodeId) -> IVec2 {
    node.xy() / TILE_SIDE
}

fn put<T>(list: &mut Vec<T>, index: usize, item: T) -> &T {
    match list.get_mut(index) {
        Some(old) => *old = item,
        None => list.push(item),
    }
    &list[index]
}

/// Whether a tile is still right after a cell inside it opened or closed. A cell keeps its piece
/// while it is closed, so an obstacle that crosses open ground needs no repair.
fn leaves_pieces(graph: &Graph, tile: &LabelledTile, node: NodeId) -> bool {
    let (open, connecting) = (graph.open_neighbours(node), graph.rules.connecting());
    if graph.is_open(node) {
        let (own, mut steps) = (tile.piece(node), Directions(open.0 & connecting.0));
        return steps.0 != 0 && steps.all(|step| tile.piece(node.step(step)) == own);
    }
    let arc_starts = Directions::such_that(|step| open.has(step) && !open.has(step.turned(-1)));
    let arcs = arc_starts.filter(|&start| connecting.has(start) || open.has(start.turned(1)));
    arcs.count() <= 1
}
