//! A goal checked against a graph: the cells on which a search may stop.

use bevy::math::{IRect, IVec2, ivec2};

use super::{
    Question,
    error::{PathError, check_amount},
    goal::Goal,
};
use crate::{
    graph::{
        Graph,
        marks::Marks,
        spot::{Direction, Spot},
    },
    map::{Map, area, sight::Sight},
};

/// A zone of more cells than this is not listed, and so gets no help from regions or landmarks.
pub const MOST_LISTED_CELLS: u64 = 1024;

pub enum Target {
    Cell(Spot),
    Cells(Box<Marks>),
    Sighted(Box<Sighted>),
}

/// The cells near one cell from which it is seen. Sight is tested only where a search arrives.
pub struct Sighted {
    cell: IVec2,
    distance: f32,
    /// In spots.
    pub zone: IRect,
    /// The open cells that are near enough, unless the zone is large.
    pub candidates: Vec<Spot>,
}

impl Target {
    /// Leaves out cells that are closed, or not `in_reach`.
    #[inline]
    pub fn new(question: Question, in_reach: impl Fn(Spot) -> bool) -> Result<Self, PathError> {
        let graph = &question.atlas.graph;
        let inside = |cell| graph.spot(cell).ok_or(PathError::OutOfBounds);
        let several = |spots| reachable(graph, spots, &in_reach).map(Self::any_of);
        match *question.goal {
            Goal::Cell(cell) => {
                let spot = inside(cell)?;
                if !graph.is_open(spot) {
                    return Err(PathError::GoalBlocked);
                }
                in_reach(spot)
                    .then_some(Self::Cell(spot))
                    .ok_or(PathError::Unreachable)
            }
            Goal::AnyOf(ref cells) if !cells.is_empty() => several(
                cells
                    .iter()
                    .copied()
                    .map(inside)
                    .collect::<Result<_, _>>()?,
            ),
            Goal::NextTo(_) | Goal::NextToAny(_) if question.goal.area(0).is_some() => {
                let mut spots = Vec::new();
                for thing in question.goal.areas() {
                    let thing = area::overlap(thing, graph.bounds());
                    spots.extend(beside(graph, thing.ok_or(PathError::OutOfBounds)?));
                }
                several(spots)
            }
            Goal::Within { cell, distance } => {
                inside(cell)?;
                Sighted::new(graph, cell, check_amount(distance)?, &in_reach).map(Self::Sighted)
            }
            _ => Err(PathError::NoGoals),
        }
    }

    pub fn any_of(spots: Vec<Spot>) -> Self {
        match spots[..] {
            [only] => Self::Cell(only),
            _ => Self::Cells(Box::new(Marks::new(spots))),
        }
    }

    #[inline]
    pub fn holds(&self, question: Question, spot: Spot) -> bool {
        match self {
            Self::Cell(goal) => *goal == spot,
            Self::Cells(goals) => goals.contains(spot),
            Self::Sighted(sighted) => {
                let graph = &question.atlas.graph;
                sighted.zone.contains(spot.xy()) && sighted.is_seen(question.map, graph, spot)
            }
        }
    }
}

impl Sighted {
    fn new(
        graph: &Graph,
        cell: IVec2,
        distance: f32,
        in_reach: impl Fn(Spot) -> bool,
    ) -> Result<Box<Self>, PathError> {
        let under = area::anchors(area::single(cell), graph.profile.size);
        let cells = area::widened(under, distance as i32).intersect(graph.bounds());
        let mut sighted = Box::new(Self {
            cell,
            distance,
            zone: IRect::from_corners(cells.min - graph.offset(), cells.max - graph.offset()),
            candidates: Vec::new(),
        });
        if area::count(cells) <= MOST_LISTED_CELLS {
            let spots = area::cells(cells).map(|cell| graph.spot_within(cell));
            let near = spots.filter(|&spot| sighted.eye(graph, spot).is_some());
            sighted.candidates = reachable(graph, near.collect(), in_reach)?;
        }
        Ok(sighted)
    }

    /// The cell under the body that is nearest to the thing, if that is near enough.
    fn eye(&self, graph: &Graph, spot: Spot) -> Option<IVec2> {
        let body = area::footprint(graph.cell(spot), graph.profile.size);
        let eye = self.cell.clamp(body.min, body.max);
        // The slack lets a distance of `SQRT_2` reach a diagonal neighbour.
        let reach = self.distance * (1.0 + 4.0 * f32::EPSILON);
        (eye.distance_squared(self.cell) as f32 <= reach * reach).then_some(eye)
    }

    fn is_seen(&self, map: &Map, graph: &Graph, spot: Spot) -> bool {
        let eye = self.eye(graph, spot);
        eye.is_some_and(|eye| map.sight(eye, self.cell) == Sight::Clear)
    }
}

fn reachable(
    graph: &Graph,
    mut spots: Vec<Spot>,
    in_reach: impl Fn(Spot) -> bool,
) -> Result<Vec<Spot>, PathError> {
    spots.retain(|&spot| graph.is_open(spot));
    if spots.is_empty() {
        return Err(PathError::GoalBlocked);
    }
    spots.retain(|&spot| in_reach(spot));
    if spots.is_empty() {
        return Err(PathError::Unreachable);
    }
    Ok(spots)
}

/// The spots on which a body touches `thing`.
fn beside(graph: &Graph, thing: IRect) -> Vec<Spot> {
    let overlapping = area::anchors(thing, graph.profile.size);
    let IRect { min, max } = area::widened(overlapping, 1);
    let rows = (min.x..=max.x).flat_map(|x| [ivec2(x, min.y), ivec2(x, max.y)]);
    let columns = (min.y + 1..max.y).flat_map(|y| [ivec2(min.x, y), ivec2(max.x, y)]);
    let touching = |cell: IVec2| {
        let spot = graph.spot(cell)?;
        let inward = Direction::towards(cell.clamp(overlapping.min, overlapping.max) - cell);
        let moves = graph.rules.moves(graph.open_neighbours(spot).with(inward));
        moves.has(inward).then_some(spot)
    };
    rows.chain(columns).filter_map(touching).collect()
}
