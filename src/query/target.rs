//! A goal checked against a graph: the cells on which a search may stop.

use crate::topology::shape::CellShape;
use bevy::math::{IRect, IVec2, ivec2};

use super::{goal::Goal, path_query::PathQuery};
use crate::{
    graph::{cell_set::CellSet, node::NodeId, walker_graph::Graph},
    map::sight::Sight,
    search::error::{PathError, check_amount},
    topology::{
        area,
        direction::{Direction, Directions},
    },
};

/// A zone of more cells than this is not listed, and so gets no help from regions or landmarks.
pub const MOST_LISTED_CELLS: u64 = 1024;

pub enum Target {
    Cell(NodeId),
    Cells(Box<CellSet>),
    InSight(Box<SightTarget>),
}

/// The cells near one cell from which it is seen. Sight is tested only where a search arrives.
pub struct SightTarget {
    cell: IVec2,
    distance: f32,
    /// The rectangle of nodes that may be near enough.
    pub zone: IRect,
    /// The open cells that are near enough, unless the zone is large.
    pub candidates: Vec<NodeId>,
}

impl Target {
    /// Leaves out cells that are closed, or not `in_reach`.
    #[inline]
    pub fn new(query: PathQuery, in_reach: impl Fn(NodeId) -> bool) -> Result<Self, PathError> {
        let graph = &query.layer.graph;
        let inside = |cell| graph.node(cell).ok_or(PathError::OutOfBounds);
        let several = |nodes| reachable(query, nodes, &in_reach).map(Self::any_of);
        match *query.goal {
            Goal::Cell(cell) => {
                let node = inside(cell)?;
                if !query.is_standable(node) {
                    return Err(PathError::GoalBlocked);
                }
                in_reach(node)
                    .then_some(Self::Cell(node))
                    .ok_or(PathError::Unreachable)
            }
            Goal::AnyOf(ref cells) if !cells.is_empty() => {
                let nodes: Result<_, _> = cells.iter().copied().map(inside).collect();
                several(nodes?)
            }
            Goal::NextTo(_) | Goal::NextToAny(_) if query.goal.area(0).is_some() => {
                let mut nodes = Vec::new();
                for thing in query.goal.areas() {
                    let thing = graph.addresses().clip(thing);
                    nodes.extend(beside(query, thing.ok_or(PathError::OutOfBounds)?));
                }
                several(nodes)
            }
            Goal::Within { cell, distance } => {
                inside(cell)?;
                SightTarget::new(query, cell, check_amount(distance)?, &in_reach).map(Self::InSight)
            }
            _ => Err(PathError::NoGoals),
        }
    }

    pub fn any_of(nodes: Vec<NodeId>) -> Self {
        match nodes[..] {
            [only] => Self::Cell(only),
            _ => Self::Cells(Box::new(CellSet::new(nodes))),
        }
    }

    /// The nodes that may be goals. None are listed for a large zone.
    #[inline]
    pub fn nodes(&self) -> &[NodeId] {
        match self {
            Self::Cell(goal) => std::slice::from_ref(goal),
            Self::Cells(goals) => goals.nodes(),
            Self::InSight(sight) => &sight.candidates,
        }
    }

    /// Whether a search is likely to be too short to gain from tables.
    #[inline]
    pub fn is_near(&self, start: NodeId) -> bool {
        const NEAR: u32 = 24;
        self.nodes()
            .iter()
            .any(|goal| goal.xy().chebyshev_distance(start.xy()) <= NEAR)
    }

    #[inline]
    pub fn holds(&self, query: PathQuery, node: NodeId) -> bool {
        match self {
            Self::Cell(goal) => *goal == node,
            Self::Cells(goals) => goals.contains(node),
            Self::InSight(sight) => sight.zone.contains(node.xy()) && sight.is_seen(query, node),
        }
    }
}

impl SightTarget {
    fn new(
        query: PathQuery,
        cell: IVec2,
        distance: f32,
        in_reach: impl Fn(NodeId) -> bool,
    ) -> Result<Box<Self>, PathError> {
        let graph = &query.layer.graph;
        let under = area::anchors(area::single(cell), graph.profile.size);
        let cells = area::widened(under, graph.shape().along_axis(distance) as i32)
            .intersect(graph.addresses().floor_around(cell));
        let mut sight = Box::new(Self {
            cell,
            distance,
            zone: graph.nodes_of(cells),
            candidates: Vec::new(),
        });
        if area::count(cells) <= MOST_LISTED_CELLS {
            let nodes = area::cells(cells).map(|cell| graph.node_within(cell));
            let near = nodes.filter(|&node| sight.eye(graph, node).is_some());
            sight.candidates = reachable(query, near.collect(), in_reach)?;
        }
        Ok(sight)
    }

    /// The cell under the body that is nearest to the thing, if that is near enough.
    fn eye(&self, graph: &Graph, node: NodeId) -> Option<IVec2> {
        let body = area::footprint(graph.cell(node), graph.profile.size);
        let eye = graph.shape().nearest(body, self.cell);
        // The margin lets a distance of `SQRT_2` reach a diagonal neighbour.
        let reach = self.distance * (1.0 + 4.0 * f32::EPSILON);
        (graph.shape().length_squared(eye - self.cell) as f32 <= reach * reach).then_some(eye)
    }

    fn is_seen(&self, query: PathQuery, node: NodeId) -> bool {
        let own_obstacle = query.overrides.and_then(|overrides| overrides.own_obstacle);
        let eye = self.eye(&query.layer.graph, node);
        eye.is_some_and(|eye| query.map.sight(eye, self.cell, own_obstacle) == Sight::Clear)
    }
}

fn reachable(
    query: PathQuery,
    mut nodes: Vec<NodeId>,
    in_reach: impl Fn(NodeId) -> bool,
) -> Result<Vec<NodeId>, PathError> {
    nodes.retain(|&node| query.is_standable(node));
    if nodes.is_empty() {
        return Err(PathError::GoalBlocked);
    }
    nodes.retain(|&node| in_reach(node));
    if nodes.is_empty() {
        return Err(PathError::Unreachable);
    }
    Ok(nodes)
}

/// The nodes on which a body touches `thing`.
fn beside(query: PathQuery, thing: IRect) -> Vec<NodeId> {
    let graph = &query.layer.graph;
    let overlapping = area::anchors(thing, graph.profile.size);
    let IRect { min, max } = area::widened(overlapping, 1);
    let rows = (min.x..=max.x).flat_map(|x| [ivec2(x, min.y), ivec2(x, max.y)]);
    let columns = (min.y + 1..max.y).flat_map(|y| [ivec2(min.x, y), ivec2(max.x, y)]);
    let nodes = rows.chain(columns).filter_map(|cell| graph.node(cell));
    nodes
        .filter(|&node| is_beside(query, thing, node))
        .collect()
}

/// Whether a body on this node, which is no more than a cell from `thing`, touches it.
pub fn is_beside(query: PathQuery, thing: IRect, node: NodeId) -> bool {
    let graph = &query.layer.graph;
    let (cell, overlapping) = (graph.cell(node), area::anchors(thing, graph.profile.size));
    if overlapping.contains(cell) {
        return false;
    }
    let is_inward = |step: Direction| overlapping.contains(cell + step.offset());
    let nearest = Direction::towards(cell.clamp(overlapping.min, overlapping.max) - cell);
    let inward = match graph.shape() {
        CellShape::Square => Directions::NONE.with(nearest),
        CellShape::Hex => Directions::such_that(is_inward),
    };
    let open = graph.open_neighbours(node) | query.view().open_neighbours(node) | inward;
    let mut steps = graph.rules.moves(open) & inward & !graph.barriers().at(node).barred;
    steps.any(|step| {
        !graph
            .profile
            .straddles_wall(query.map, cell + step.offset())
    })
}
