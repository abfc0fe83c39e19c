//! Which turns can lie on a cheapest path where costs differ.
//!
//! A turn is left out if the cell before has a cheaper way to the same place. A sweeping step is
//! also left out if another way is as cheap and ends in a scanning step, and as a tie never removes
//! one of those, some cheapest way to each cell is always left.

use crate::{
    graph::{node::NodeId, walker_graph::Graph},
    map::cost::STRAIGHT,
    topology::{
        direction::{Direction, Directions},
        movement::GridMovement,
    },
};

/// The steps worth taking from an uneven cell with no edge near it, after arriving in this direction.
#[inline]
pub fn across_costs(graph: &Graph, node: NodeId, arrival: Direction) -> Directions {
    let open = graph.open_neighbours(node);
    if graph.rules.movement == GridMovement::Hex {
        return graph.rules.onward(arrival, open);
    }
    let cost = |turn: i8| u64::from(graph.cost(node.step(arrival.turned(turn))));
    let (here, diagonal) = (u64::from(graph.cost(node)), graph.diagonal_length());
    let mut kept = 0;
    let mut keep =
        |turn: i8, worthwhile| kept |= u8::from(worthwhile) << arrival.turned(turn).index();
    for side in [1, -1] {
        let (slant, beside, behind) = (side, 2 * side, 3 * side);
        if graph.rules.movement == GridMovement::FourWay {
            keep(beside, cost(behind) > here);
        } else if arrival.is_diagonal() {
            let around = STRAIGHT * (cost(behind) + cost(beside));
            keep(beside, around > diagonal * (here + cost(beside)));
        } else {
            let (through, past) = (STRAIGHT * here, diagonal * cost(beside));
            keep(beside, past >= through + STRAIGHT * cost(beside));
            let ahead = cost(slant);
            keep(slant, past + STRAIGHT * ahead > through + diagonal * ahead);
        }
    }
    Directions(graph.rules.onward(arrival, open).0 | kept & graph.rules.moves(open).0)
}

/// The steps that turn by at most a right angle. After a sharper turn, the cell before is always
/// one cheaper step from the same place.
#[inline]
pub fn gentle(arrival: Direction) -> Directions {
    const FROM_EAST: u8 = 0b1100_0111;
    Directions(FROM_EAST.rotate_left(arrival.index() as u32))
}
